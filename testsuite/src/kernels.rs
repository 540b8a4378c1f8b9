//! The programs in `kernels/`. Each has a function `kernel` that is never inlined and a `main` that
//! returns a checksum, and makes no host call.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Kernel {
    /// The name of the file, without its extension.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
    /// From the line `; run: main() == N`, or from the baseline.
    pub expected: i64,
}

/// What GCC makes of a yardstick program on the referee.
pub struct Baseline {
    pub o2_cycles: u64,
    pub best_cycles: u64,
    pub best_bytes: u64,
}

pub fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")
}

/// The small `.vir` kernels, in order of name. They run the same for either pointer width.
pub fn all() -> Vec<Kernel> {
    in_folder(&directory())
}

/// `.vir` programs that together need every instruction of the built-in machines, and give each
/// awkward operands.
pub fn instructions() -> Vec<Kernel> {
    in_folder(&directory().join("instructions"))
}

/// The LLVM IR of the C programs that are measured against GCC. Their pointers have 64 bits.
pub fn yardstick() -> Vec<(Kernel, Baseline)> {
    with_baseline("yardstick")
}

/// More of the same kinds, on which the compiler is not tuned.
pub fn held_out() -> Vec<(Kernel, Baseline)> {
    with_baseline("held_out")
}

fn with_baseline(name: &str) -> Vec<(Kernel, Baseline)> {
    let folder = directory().join(name);
    let table = fs::read_to_string(folder.join("baseline.tsv")).expect("there is a baseline");
    let program = |row: &str| {
        let columns = Vec::from_iter(row.split('\t'));
        let number = |column: usize| columns[column].parse::<i64>().expect("a figure is a number");
        let [o2_cycles, best_cycles, best_bytes] = [2, 3, 4].map(|column| number(column) as u64);
        let kernel = read(folder.join(columns[0]).with_extension("ll"), Some(number(1)));
        (kernel, Baseline { o2_cycles, best_cycles, best_bytes })
    };
    table.lines().skip(1).map(program).collect()
}

fn in_folder(folder: &Path) -> Vec<Kernel> {
    let entries = fs::read_dir(folder).expect("the kernels are beside the crate");
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "vir"));
    paths.sort();
    paths.into_iter().map(|path| read(path, None)).collect()
}

fn read(path: PathBuf, expected: Option<i64>) -> Kernel {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let text = fs::read_to_string(&path).expect("a kernel is text");
    let stated =
        || text.lines().find_map(|line| line.strip_prefix("; run: main() == ")?.parse().ok());
    let expected = expected.or_else(stated);
    let expected = expected.unwrap_or_else(|| panic!("{name} does not state its result"));
    Kernel { name, path, text, expected }
}
