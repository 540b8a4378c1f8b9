//! Outside programs.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

/// How much of a tool's error output is shown. One bad line of input often comes with hundreds.
const COMPLAINT_LINES: usize = 4;

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tools/")
}

/// The Cargo that built this task, at the top of the repository.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let name =
        Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let done = command.output().with_context(|| format!("cannot run {name}"))?;
    let [stdout, stderr] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let complaint =
        || Vec::from_iter(stderr.lines().take(COMPLAINT_LINES).map(str::trim)).join(" ");
    ensure!(done.status.success(), "{name} failed: {}", complaint());
    Ok(stdout.into_owned())
}
