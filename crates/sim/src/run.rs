//! What a run is given and what it gives back.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arguments {
    /// The words after the program's name. `main`, and any entry that takes an `i32` and a pointer,
    /// gets them as `argc` and `argv`; for another entry they must be integers.
    Strings(Vec<String>),
    /// One for each parameter. A floating parameter gets the nearest number.
    Integers(Vec<i64>),
}

#[derive(Clone, Debug)]
pub struct RunOptions {
    pub entry: String,
    pub args: Arguments,
    pub stdin: Vec<u8>,
    pub step_limit: u64,
    /// Bytes for globals, heap and stack together. Output has as much again.
    pub memory_limit: u64,
}

impl Default for RunOptions {
    fn default() -> Self {
        RunOptions {
            entry: "main".to_owned(),
            args: Arguments::Strings(Vec::new()),
            stdin: Vec::new(),
            step_limit: 2_000_000_000,
            memory_limit: 256 << 20,
        }
    }
}

impl RunOptions {
    /// The default options, but for a call of `entry` with `args`.
    pub fn call(entry: &str, args: &[i64]) -> Self {
        let args = Arguments::Integers(args.to_vec());
        RunOptions { entry: entry.to_owned(), args, ..RunOptions::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The bits of the entry's first result, sign-extended from its type; or the argument of
    /// `exit`; or 0.
    pub result: i64,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Operations reached, whether or not their guards held.
    pub steps: u64,
}
