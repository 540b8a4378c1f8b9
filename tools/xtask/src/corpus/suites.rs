//! Where the programs come from. Nothing of theirs is kept in the repository.

use super::program::{Native, Program, cache, is_fresh, save};
use crate::tool;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use vliw::COptions;

const GCC_SOURCE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";
const TORTURE_TESTS: &str = "gcc-12.2.0/gcc/testsuite/gcc.c-torture/execute";
const CSMITH_HEADERS: &str = "/usr/include/csmith";
/// Enough that 500 programs are left without those that never end.
const CSMITH_SEEDS: u32 = 570;
/// A pointer to a member of a packed structure is misaligned, which C leaves undefined.
const CSMITH_FLAGS: [&str; 3] = ["--no-packed-struct", "--max-funcs", "4"];

/// A C library inside a crate. Its driver is `testsuite/drivers/NAME.c`.
struct Library {
    name: &'static str,
    package: &'static str,
    version: &'static str,
    folder: &'static str,
    /// The C files in `folder` that are programs of their own.
    omit: &'static str,
    defines: &'static str,
}

#[rustfmt::skip]
const LIBRARIES: [Library; 5] = [
    Library { name: "zlib", package: "libz-sys", version: "1.1.33", folder: "src/zlib", omit: "", defines: "Z_HAVE_UNISTD_H" },
    Library { name: "bzip2", package: "bzip2-sys", version: "0.1.13", folder: "bzip2-1.0.8", omit: "bzip2 bzip2recover dlltest mk251 spewG unzcrash", defines: "BZ_NO_STDIO" },
    Library { name: "lz4", package: "lz4-sys", version: "1.11.1", folder: "liblz4/lib", omit: "", defines: "" },
    Library { name: "lua", package: "lua-src", version: "551.1.1", folder: "lua-5.4.9", omit: "", defines: "" },
    Library { name: "sqlite", package: "libsqlite3-sys", version: "0.41.0", folder: "sqlite3", omit: "wasm32-wasi-vfs", defines: "SQLITE_OS_OTHER=1 SQLITE_THREADSAFE=0 SQLITE_OMIT_LOAD_EXTENSION SQLITE_TEMP_STORE=3" },
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Suite {
    /// zlib, bzip2 and LZ4, each on 100 kB
    Compressors,
    /// The whole interpreter, on a short script
    Lua,
    /// The whole library, on a few queries
    Sqlite,
    /// gcc.c-torture/execute
    Torture,
    /// Random C programs
    Csmith,
    /// A no_std function
    Rust,
}

impl Suite {
    pub fn is_large(self) -> bool {
        matches!(self, Suite::Torture | Suite::Csmith)
    }

    /// The names of its programs, in a fixed order.
    pub fn names(self) -> Result<Vec<String>> {
        Ok(match self {
            Suite::Compressors => ["zlib", "bzip2", "lz4"].map(String::from).into(),
            Suite::Lua | Suite::Sqlite => vec![self.to_string()],
            Suite::Torture => c_files(&torture_tests()?)?.iter().map(|path| stem(path)).collect(),
            Suite::Csmith => (1..=CSMITH_SEEDS).map(|seed| seed.to_string()).collect(),
            Suite::Rust => vec!["primes".into()],
        })
    }

    pub fn program(self, name: &str) -> Result<Program> {
        let (source, include_dirs, native) = match self {
            Suite::Compressors | Suite::Lua | Suite::Sqlite => return library(name),
            Suite::Torture => (torture_tests()?.join(format!("{name}.c")), vec![], Native::Excuse),
            Suite::Csmith => (csmith(name)?, vec![CSMITH_HEADERS.into()], Native::Output),
            Suite::Rust => (drivers().join(format!("{name}.rs")), vec![], Native::Unused),
        };
        let (c, cache) =
            (COptions { include_dirs, ..COptions::default() }, cache(&self.to_string())?);
        Ok(Program { name: name.into(), sources: vec![source], c, cache, native, clang: None })
    }
}

pub fn drivers() -> PathBuf {
    tool::root().join("testsuite/drivers")
}

/// `zlib`, `bzip2`, `lz4`, `lua` or `sqlite`, with a `main` that puts it to work.
pub fn library(name: &str) -> Result<Program> {
    let library = LIBRARIES.iter().find(|library| library.name == name);
    let library = library.with_context(|| format!("there is no library `{name}`"))?;
    let folder = fetch(library)?.join(library.folder);
    let mut sources = c_files(&folder)?;
    sources.retain(|path| !library.omit.split(' ').any(|omitted| omitted == stem(path)));
    sources.push(drivers().join(format!("{name}.c")));
    let defines = library.defines.split_whitespace().map(String::from).collect();
    let c = COptions { include_dirs: vec![folder], defines, ..COptions::default() };
    let (cache, native) = (cache(name)?, Native::Output);
    Ok(Program { name: name.into(), sources, c, cache, native, clang: None })
}

/// The folder of a library's crate, which cargo copies there for a package that depends on it.
fn fetch(&Library { package, version, .. }: &Library) -> Result<PathBuf> {
    let folder = cache(&format!("crates/{package}-{version}"))?;
    let done = folder.join("fetched");
    if !done.exists() {
        let manifest = format!(
            "[workspace]\n[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
             [dependencies]\n{package} = '={version}'\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        tool::output(Command::new(env!("CARGO")).args(["vendor", "--quiet"]).current_dir(&folder))?;
        save(&done, "")?;
    }
    Ok(folder.join("vendor").join(package))
}

fn torture_tests() -> Result<PathBuf> {
    let folder = cache("gcc")?;
    let done = folder.join("unpacked");
    if !done.exists() {
        tool::output(
            Command::new("tar").args(["-xf", GCC_SOURCE, TORTURE_TESTS]).current_dir(&folder),
        )
        .context("the torture tests need Debian's gcc-12-source")?;
        save(&done, "")?;
    }
    Ok(folder.join(TORTURE_TESTS))
}

fn csmith(seed: &str) -> Result<PathBuf> {
    let path = cache("csmith")?.join(format!("{seed}.c"));
    if !is_fresh(&path, &[]) {
        // Csmith leaves a file in the folder where it runs.
        let folder = tempfile::tempdir()?;
        let mut command = Command::new("csmith");
        command.args(["--seed", seed]).args(CSMITH_FLAGS).current_dir(folder.path());
        save(
            &path,
            tool::output(&mut command).context("this needs Debian's csmith and libcsmith-dev")?,
        )?;
    }
    Ok(path)
}

fn c_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
