//! The referee (`tools/referee`) and the binutils that it needs, as programs to run.

use crate::build::Build;
use crate::tool::output;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use vliw::Run;

/// The built-in machine that the referee models.
pub const MACHINE: &str = "itanium";

/// How far the simulator's cycles may be from the referee's.
const TOLERANCE: f64 = 0.02;

pub struct Referee {
    program: PathBuf,
}

/// The parts of `referee --json` that are used.
#[derive(Deserialize)]
pub struct Verdict {
    result32: i64,
    pub cycles: u64,
    pub measured: Option<Measured>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
pub struct Measured {
    pub cycles: u64,
}

impl Verdict {
    /// Fails unless the result is `expected` and the assembler had nothing to say.
    pub fn require(&self, expected: i64) -> Result<()> {
        let result = self.result32;
        ensure!(result == expected, "the result on the referee is {result}, not {expected}");
        self.warnings.first().map_or(Ok(()), |warning| bail!("the assembler warns: {warning}"))
    }
}

/// Calls `work` with the path of a file that holds `assembly`, in a folder of its own.
fn with_file<T>(assembly: &str, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("program.s");
    fs::write(&path, assembly)?;
    work(&path)
}

impl Referee {
    pub fn build() -> Result<Referee> {
        output(Command::new("ia64-linux-gnu-as").arg("--version"))
            .context("the referee needs IA-64 binutils (Debian: binutils-ia64-linux-gnu)")?;
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("referee");
        let arguments = ["build", "--release", "--quiet", "--target-dir", "target"];
        output(Command::new(env!("CARGO")).args(arguments).current_dir(&folder))?;
        Ok(Referee { program: folder.join("target/release/referee") })
    }

    /// The command that runs the assembly at `path`.
    pub fn command(&self, path: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(path);
        command
    }

    pub fn run(&self, assembly: &str, defer_loads: bool) -> Result<Verdict> {
        let flags = ["--json"].into_iter().chain(defer_loads.then_some("--defer-loads"));
        let json = with_file(assembly, |path| output(self.command(path).args(flags)))?;
        Ok(serde_json::from_str(&json)?)
    }

    /// Runs `build` here and on the simulator. Both must give its result in the same time, and the
    /// assembler must have nothing to say.
    pub fn compare(&self, build: &Build, defer_loads: bool) -> Result<(Run, Verdict)> {
        let (run, verdict) =
            (build.simulate(defer_loads)?, self.run(&build.assembly(), defer_loads)?);
        verdict.require(build.expected)?;
        let measured = verdict.measured.as_ref().map_or(0, |measured| measured.cycles);
        for (ours, theirs) in [(run.cycles, verdict.cycles), (run.measured_cycles, measured)] {
            let is_close = ours.abs_diff(theirs) as f64 <= TOLERANCE * theirs as f64;
            ensure!(is_close, "the simulator counts {ours} cycles, and the referee {theirs}");
        }
        Ok((run, verdict))
    }
}

/// The size of the code sections that `assembly` makes.
pub fn code_bytes(assembly: &str) -> Result<u64> {
    let sections = with_file(assembly, |path| {
        let object = path.with_extension("o");
        output(
            Command::new("ia64-linux-gnu-as").args(["-xexplicit", "-o"]).arg(&object).arg(path),
        )?;
        output(Command::new("ia64-linux-gnu-size").arg("-A").arg(&object))
    })?;
    let code = sections.lines().filter(|line| line.starts_with(".text"));
    code.map(|line| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<u64>()?)).sum()
}
