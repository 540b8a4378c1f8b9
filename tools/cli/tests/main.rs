//! The `vliw` command as a script sees it: exit status, standard output and standard error.

mod compare;
mod input;
mod output;
mod run;
mod views;

use std::process::Command;
use tempfile::TempDir;

/// Prints a line, and returns 45 after a loop that can be pipelined.
const PROGRAM: &str = "const greeting = c\"hello\"
global table: i32[] = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9

noinline func kernel(n: i32, a: ptr) -> i32 {
    sum = 0
    i = 0
loop:
    x = load [a + 4*i]
    sum = add sum, x
    i = add i, 1 {nsw}
    if slt i, n goto loop chance 0.99
    return sum
}

func main() -> i32 {
    n: i32 = call @puts(@greeting)
    sum = call @kernel(10, @table)
    return sum
}
";

const LLVM_PROGRAM: &str = "define i32 @main() {
    %x = add i32 40, 2
    ret i32 %x
}
";

/// A counted loop with a conditional update. `main` returns 1225.
const SUM: &str = "
global numbers: i64[100]
noinline func kernel(x: ptr, n: i32) -> i64 {
    sum = 0:i64
    i = 0
loop:
    old = load.i64 [x + 8*i]
    wide = sext.i64 i
    new = add old, wide
    if sge new, 50 goto skip
    sum = add sum, new
    store [x + 8*i], sum
skip:
    i = add i, 1 {nsw}
    if slt i, n goto loop
    return sum
}
func main() -> i64 {
    result = call @kernel(@numbers, 100)
    return result
}";

const ANSWER: &str = "func main() -> i32 {\n x = mul 6, 7\n return x\n}";
const FAULT: &str = "func main() -> i32 {\n x = load.i32 [0]\n return x\n}";

/// A scratch directory that holds `sum.vir`, to run the command in.
struct Folder(TempDir);

#[derive(Debug, PartialEq)]
struct Finished {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Folder {
        Folder::with(&[("sum.vir", PROGRAM)])
    }

    /// One that holds these files instead.
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn vliw(&self, arguments: &str) -> Finished {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vliw"));
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output();
        let std::process::Output { status, stdout, stderr } = output.unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { status: status.code().expect("no signal ends it"), stdout, stderr }
    }

    /// The standard output and standard error of a command that must end with `status`.
    #[track_caller]
    fn ends(&self, status: i32, arguments: &str) -> (String, String) {
        let finished = self.vliw(arguments);
        assert_eq!(finished.status, status, "vliw {arguments}: {}", finished.stderr);
        (finished.stdout, finished.stderr)
    }

    /// The standard output of a command that must succeed quietly.
    #[track_caller]
    fn succeeds(&self, arguments: &str) -> String {
        let finished = self.vliw(arguments);
        assert_eq!((finished.status, &*finished.stderr), (0, ""), "vliw {arguments}");
        finished.stdout
    }

    /// The command ends with `status`, prints no result, and has all of `parts` in its message.
    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let finished = self.vliw(arguments);
        let is_clear = parts.iter().all(|part| finished.stderr.contains(part));
        let is_right = finished.status == status && finished.stdout.is_empty() && is_clear;
        assert!(is_right, "vliw {arguments}: {finished:#?}");
    }
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
