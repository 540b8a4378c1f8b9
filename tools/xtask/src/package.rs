//! `cargo xtask package`: installs the last commit in each supported way, removes the sources, and
//! makes each binary do the main job.

use crate::tool::{self, root};
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;

const WAYS: [&str; 3] = ["path", "git", "crates"];

/// It needs the embedded headers and runtime, and returns 42.
const PROGRAM: &str = "#include <stdlib.h>
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int numbers[] = {90, 42, 7};
int main(void) { qsort(numbers, 3, sizeof(int), order); return numbers[1]; }
";

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (scratch, clone) = (scratch.path(), scratch.path().join("sources/clone"));
    tool::output(Command::new("git").args(["clone", "--quiet"]).arg(root()).arg(&clone))?;
    tool::output(install(scratch, "path").arg("--path").arg(clone.join("tools/cli")))?;
    tool::output(
        install(scratch, "git")
            .arg("--git")
            .arg(format!("file://{}", clone.display()))
            .arg("vliw-cli"),
    )?;
    install_crates(scratch, &clone)?;
    fs::remove_dir_all(scratch.join("sources"))?;
    for way in WAYS {
        exercise(&scratch.join(way))?;
        println!("installed from {way}: ok");
    }
    Ok(())
}

/// The builds share their dependencies and are not optimised, which is not what is being tested.
fn install(scratch: &Path, way: &str) -> Command {
    let mut cargo = tool::cargo();
    cargo.args(["install", "--quiet", "--debug", "--root"]).arg(scratch.join(way));
    cargo.env("CARGO_TARGET_DIR", root().join("target/installs")).env("CARGO_INCREMENTAL", "0");
    cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    cargo
}

/// Builds from the unpacked `.crate` files alone, each standing in for its published version.
fn install_crates(scratch: &Path, clone: &Path) -> Result<()> {
    let (packed, unpacked) = (scratch.join("sources/packed"), scratch.join("sources"));
    let package = ["package", "--quiet", "--workspace", "--no-verify", "--target-dir"];
    tool::output(tool::cargo().args(package).arg(&packed).current_dir(clone))?;
    let mut cargo = install(scratch, "crates");
    let version = env!("CARGO_PKG_VERSION");
    for entry in packed.join("package").read_dir()?.flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        let Some(name) = file.strip_suffix(&format!("-{version}.crate")) else { continue };
        tool::output(Command::new("tar").arg("-xf").arg(entry.path()).arg("-C").arg(&unpacked))?;
        let folder = unpacked.join(format!("{name}-{version}"));
        match name {
            "vliw-cli" => cargo.arg("--path").arg(folder),
            _ => cargo.arg("--config").arg(format!("patch.crates-io.{name}.path={folder:?}")),
        };
    }
    tool::output(&mut cargo).map(drop)
}

fn exercise(folder: &Path) -> Result<()> {
    fs::write(folder.join("sort.c"), PROGRAM)?;
    let vliw = |line: &str| {
        tool::output(
            Command::new(folder.join("bin/vliw")).args(line.split(' ')).current_dir(folder),
        )
    };
    for target in ["elbrus", "itanium"] {
        let report: serde_json::Value =
            serde_json::from_str(&vliw(&format!("run sort.c --json -t {target}"))?)?;
        ensure!(report["result"] == 42, "wrong result on {target}: {report}");
    }
    for command in ["explain", "compare"] {
        vliw(&format!("{command} sort.c --html {command}.html"))?;
        let page = fs::read_to_string(folder.join(command).with_extension("html"))?;
        ensure!(page.contains("<svg"), "`{command}` drew nothing");
    }
    Ok(())
}
