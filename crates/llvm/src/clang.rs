//! Compiles C to LLVM IR with clang.
//!
//! Host triples differ in `va_list`, `long double` and how structures are passed, so C is always
//! compiled for one triple of the right pointer width, against the headers in `include/`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use vliw_ir::{SourceError, Type};

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
}

const HEADERS: &[(&str, &str)] = headers! {
    "alloca.h" "assert.h" "ctype.h" "errno.h" "fcntl.h" "inttypes.h" "limits.h" "locale.h" "math.h"
    "setjmp.h" "signal.h" "stdio.h" "stdlib.h" "string.h" "strings.h" "sys/types.h" "time.h"
    "unistd.h"
};

const FLAGS: &str = "-O2 -nostdlibinc -fsigned-char -fno-math-errno -Xclang -mlong-double-64 \
    -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -gline-tables-only -fdebug-compilation-dir=. \
    -Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion \
    -Wno-error=incompatible-function-pointer-types -Wno-error=incompatible-pointer-types \
    -Wno-error=return-type -S -emit-llvm -o - -x c";

/// The versions of clang whose output can be imported.
const VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct COptions {
    /// `i64` or `i32`.
    pub pointer: Type,
    pub include_dirs: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl Default for COptions {
    fn default() -> Self {
        COptions { pointer: Type::I64, include_dirs: Vec::new(), defines: Vec::new() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "C input needs clang 15 or later, and none is on the PATH; install it, or pass a .ll or .vir file"
    )]
    ClangMissing,
    #[error("cannot run clang: {0}")]
    Io(#[from] io::Error),
    #[error("clang cannot compile {file}:\n{diagnostics}")]
    Rejected { file: String, diagnostics: String },
    /// The file as a whole, or a part of it whose line is not known, cannot be imported.
    #[error("{file}: {message}")]
    Unsupported { file: String, message: String },
    #[error(transparent)]
    Source(#[from] SourceError),
}

/// The textual LLVM IR of the C file at `path`.
pub fn compile_c(path: &Path, options: &COptions) -> Result<String, Error> {
    let file = path.display().to_string();
    let target = match options.pointer {
        Type::I64 => ["--target=riscv64-unknown-elf", "-march=rv64gc", "-mabi=lp64d"],
        Type::I32 => ["--target=riscv32-unknown-elf", "-march=rv32gc", "-mabi=ilp32d"],
        other => {
            let message = format!("C needs pointers of i32 or i64, not {other}");
            return Err(Error::Unsupported { file, message });
        }
    };
    let headers = write_headers()?;
    let output = run_clang(|command| {
        command.args(target).args(FLAGS.split_whitespace()).arg("-isystem").arg(headers.path());
        for directory in &options.include_dirs {
            command.arg("-I").arg(as_operand(directory));
        }
        command.args(options.defines.iter().map(|define| format!("--define-macro={define}")));
        command.arg(as_operand(path)).env_remove("CPATH").env_remove("C_INCLUDE_PATH");
    })?;
    if !output.status.success() {
        let diagnostics = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
        return Err(Error::Rejected { file, diagnostics });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The first line of `--version` of the clang that [`compile_c`] runs.
pub fn clang_version() -> Result<String, Error> {
    let output = run_clang(|command| _ = command.arg("--version"))?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
}

/// Keeps a path from being read as an option or a response file.
fn as_operand(path: &Path) -> PathBuf {
    let special = path.to_string_lossy().starts_with(['-', '@']);
    if special { Path::new(".").join(path) } else { path.to_owned() }
}

fn write_headers() -> io::Result<tempfile::TempDir> {
    let directory = tempfile::tempdir()?;
    std::fs::create_dir(directory.path().join("sys"))?;
    for (name, text) in HEADERS {
        std::fs::write(directory.path().join(name), text)?;
    }
    Ok(directory)
}

/// Runs `clang`, or else the newest `clang-NN`.
fn run_clang(configure: impl Fn(&mut Command)) -> Result<Output, Error> {
    let numbered = VERSIONS.rev().map(|version| format!("clang-{version}"));
    for program in std::iter::once("clang".to_owned()).chain(numbered) {
        let mut command = Command::new(program);
        configure(command.stdin(Stdio::null()));
        match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            output => return Ok(output?),
        }
    }
    Err(Error::ClangMissing)
}
