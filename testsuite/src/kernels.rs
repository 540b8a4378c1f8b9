//! The programs in `kernels/*.vir`. Each has a `noinline` function `kernel` and a `main` that
//! returns a checksum, makes no host call, and runs the same for either pointer width.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Kernel {
    /// The name of the file, without its extension.
    pub name: String,
    pub text: String,
    /// From the line `; run: main() == N`.
    pub expected: i64,
}

pub fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")
}

/// In order of name.
pub fn all() -> Vec<Kernel> {
    let entries = fs::read_dir(directory()).expect("the kernels are beside the crate");
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "vir"));
    paths.sort();
    paths.iter().map(|path| read(path)).collect()
}

fn read(path: &Path) -> Kernel {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let text = fs::read_to_string(path).expect("a kernel is text");
    let expected =
        text.lines().find_map(|line| line.strip_prefix("; run: main() == ")?.parse().ok());
    let expected = expected.unwrap_or_else(|| panic!("{name} does not state its result"));
    Kernel { name, text, expected }
}
