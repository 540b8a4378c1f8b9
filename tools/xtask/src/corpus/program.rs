//! A third-party program, with its LLVM IR and its native output cached under `target/corpus`.

use crate::tool;
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use vliw::ir::Module;
use vliw::{COptions, Target};

/// Old C, which clang otherwise refuses, and `char` as the importer has it.
const LENIENT_FLAGS: &str = "-w -fsigned-char -Wno-implicit-function-declaration -Wno-implicit-int \
    -Wno-int-conversion -Wno-incompatible-function-pointer-types -Wno-incompatible-pointer-types \
    -Wno-return-type";

pub struct Program {
    pub name: String,
    /// C or Rust. One of them has `main`, which returns 0 if all is well.
    pub sources: Vec<PathBuf>,
    pub c: COptions,
    pub cache: PathBuf,
    pub native: Native,
    /// A clang and its flags, instead of the importer's own.
    pub clang: Option<String>,
}

/// What the native build is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Native {
    /// The program must print the same.
    Output,
    /// The program checks itself, and a failure counts only if the native build passes.
    Excuse,
    /// The program checks itself.
    Unused,
}

/// The cache folder called `name`.
pub fn cache(name: &str) -> Result<PathBuf> {
    let folder = tool::root().join("target/corpus").join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// Whether `product` exists and none of `sources` has changed since it was made.
pub fn is_fresh(product: &Path, sources: &[PathBuf]) -> bool {
    let time = |path: &Path| fs::metadata(path).and_then(|data| data.modified()).ok();
    time(product).is_some_and(|made| sources.iter().all(|source| time(source) <= Some(made)))
}

/// Writes a file whole or not at all, so that an interrupted run leaves a sound cache.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let draft = path.with_added_extension("part");
    fs::write(&draft, contents)?;
    Ok(fs::rename(draft, path)?)
}

impl Program {
    /// The whole program, linked.
    pub fn load(&self, target: &Target) -> Result<Module> {
        Ok(vliw::load(&self.llvm_files()?, target, &self.c)?)
    }

    /// The LLVM IR of each source.
    pub fn llvm_files(&self) -> Result<Vec<PathBuf>> {
        self.sources.par_iter().map(|source| self.llvm_ir(source)).collect()
    }

    fn llvm_ir(&self, source: &PathBuf) -> Result<PathBuf> {
        let is_driver = source.starts_with(super::suites::drivers());
        let stem =
            if is_driver { "driver".as_ref() } else { source.file_stem().unwrap_or_default() };
        let dialect = self.clang.as_deref().unwrap_or_default();
        let folder = self.cache.join(dialect.replace(|c: char| !c.is_alphanumeric(), "_"));
        let path = folder.join(stem).with_added_extension("ll");
        if is_fresh(&path, std::slice::from_ref(source)) {
            return Ok(path);
        }
        let text = if source.extension().is_some_and(|extension| extension == "rs") {
            let flags = "--edition=2024 --crate-type=lib --emit=llvm-ir=- -O -Cpanic=abort";
            tool::output(Command::new("rustc").args(flags.split(' ')).arg(source))?
        } else if let Some(clang) = &self.clang {
            self.compile_with(clang, source)?
        } else {
            vliw_llvm::compile_c(source, &self.c)?
        };
        fs::create_dir_all(folder)?;
        save(&path, text).map(|()| path)
    }

    fn compile_with(&self, clang: &str, source: &Path) -> Result<String> {
        let mut words = clang.split_whitespace();
        let mut command = Command::new(words.next().context("--clang names no program")?);
        command.args(words).args(LENIENT_FLAGS.split_whitespace()).args(self.preprocessor_flags());
        command.args(["-S", "-emit-llvm", "-o", "-", "-nostdlibinc", "-isystem"]);
        command.arg(tool::root().join("crates/llvm/include")).arg(source);
        let rejected = |error: anyhow::Error| vliw_llvm::Error::Rejected {
            file: source.display().to_string(),
            diagnostics: format!("{error:#}"),
        };
        Ok(tool::output(&mut command).map_err(rejected)?)
    }

    /// The arguments that give clang this program's include folders and macros.
    pub fn preprocessor_flags(&self) -> impl Iterator<Item = String> {
        let folders = self.c.include_dirs.iter().map(|folder| format!("-I{}", folder.display()));
        folders.chain(self.c.defines.iter().map(|define| format!("-D{define}")))
    }

    /// What the native build prints, or `None` if it cannot be built, fails or does not end.
    pub fn native_output(&self) -> Result<Option<Vec<u8>>> {
        let [passed, failed] =
            ["out", "failed"].map(|end| self.cache.join(&self.name).with_added_extension(end));
        if !is_fresh(&passed, &self.sources) && !is_fresh(&failed, &self.sources) {
            match self.run_natively()? {
                Some(output) => save(&passed, output)?,
                None => save(&failed, "")?,
            }
        }
        Ok(is_fresh(&passed, &self.sources).then(|| fs::read(passed)).transpose()?)
    }

    fn run_natively(&self) -> Result<Option<Vec<u8>>> {
        let folder = tempfile::tempdir()?;
        let executable = folder.path().join("program");
        // An excuse must come from the optimiser whose output is being compiled.
        let level = if self.native == Native::Excuse { "-O2" } else { "-O0" };
        let mut clang = Command::new("clang-19");
        clang.arg(level).args(self.preprocessor_flags()).args(&self.sources);
        clang.args(LENIENT_FLAGS.split_whitespace()).args(["-lm", "-o"]).arg(&executable);
        if !clang.output().context("cannot run clang-19")?.status.success() {
            return Ok(None);
        }
        let mut run = Command::new("prlimit");
        run.args(["--cpu=1", "--core=0"]).arg(executable).current_dir(folder.path());
        let done = run.output().context("cannot run prlimit")?;
        Ok(done.status.success().then_some(done.stdout))
    }
}
