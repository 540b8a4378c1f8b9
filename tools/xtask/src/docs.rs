//! `cargo xtask docs`: runs the commands that the README and the manual show.
//!
//! Each page gets a scratch folder with the kernels and descriptions of the checkout. A fenced block
//! marked `file=NAME` is saved there, and the lines of `sh` blocks and the `$ ` lines of `console`
//! blocks run there in turn. A line must succeed, unless it ends in `# fails`. Lines that build or
//! install are listed as not run: they are what CI and the other tasks do. Of a line that starts
//! another task, only the arguments are checked.

use crate::tool::{self, root};
use anyhow::{Context, Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const COPIED: [&str; 3] = ["testsuite/files", "testsuite/kernels", "targets"];
/// The same binary, which the scratch folder cannot build.
const THROUGH_CARGO: &str = "cargo run -q --bin vliw --";
const NOT_RUN: [&str; 5] = ["cargo", "RUSTC_BOOTSTRAP=1", "git", "sudo", "apt-get"];

#[derive(clap::Args)]
pub struct Args {
    /// Only these pages [default: README.md and docs/*.md]
    pages: Vec<PathBuf>,
    /// Use the `vliw` that is already built
    #[arg(long)]
    no_build: bool,
}

#[derive(Debug, PartialEq)]
enum Step {
    Save { name: String, text: String },
    Run(String),
}

pub fn run(args: &Args) -> Result<()> {
    if !args.no_build {
        tool::output(tool::cargo().args(["build", "--quiet", "--package", "vliw-cli"]))?;
    }
    let pages = if args.pages.is_empty() { all_pages()? } else { args.pages.clone() };
    let mut failures = 0;
    for page in pages {
        println!("{}", page.strip_prefix(root()).unwrap_or(&page).display());
        failures += run_page(&page).with_context(|| page.display().to_string())?;
    }
    ensure!(failures == 0, "{failures} command(s) failed");
    Ok(())
}

fn all_pages() -> Result<Vec<PathBuf>> {
    let mut pages = Vec::new();
    for folder in [root().to_owned(), root().join("docs")] {
        pages.extend(folder.read_dir()?.flatten().map(|entry| entry.path()));
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    Ok(pages)
}

/// The number of commands that failed.
fn run_page(page: &Path) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    for folder in COPIED {
        let parent = scratch.path().join(folder).with_file_name("");
        fs::create_dir_all(&parent)?;
        tool::output(Command::new("cp").arg("-R").arg(root().join(folder)).arg(parent))?;
    }
    let mut failures = 0;
    for step in steps(&fs::read_to_string(page)?) {
        match step {
            Step::Save { name, text } => {
                let path = scratch.path().join(name);
                fs::create_dir_all(path.with_file_name(""))?;
                fs::write(path, text)?;
            }
            Step::Run(line) => failures += usize::from(!run_line(&line, scratch.path())?),
        }
    }
    Ok(failures)
}

fn run_line(line: &str, folder: &Path) -> Result<bool> {
    let line: &str = &match line.strip_prefix("cargo xtask ") {
        Some(task) => {
            format!("xtask {} --help", task.split(['#', '>']).next().unwrap_or(task).trim())
        }
        None => line.replace(THROUGH_CARGO, "vliw"),
    };
    if line
        .split_whitespace()
        .next()
        .is_some_and(|program| NOT_RUN.contains(&program) || program.starts_with(".ci/"))
    {
        println!("  not run  {line}");
        return Ok(true);
    }
    let built = std::env::current_exe()?.with_file_name("");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([built].into_iter().chain(std::env::split_paths(&inherited)))?;
    let mut bash = Command::new("bash");
    let output = bash
        .args(["-eo", "pipefail", "-c", line])
        .env("PATH", path)
        .current_dir(folder)
        .output()?;
    let is_right = output.status.success() != line.ends_with("# fails");
    println!("  {}  {line}", if is_right { "ok     " } else { "FAILED " });
    if !is_right {
        println!("{}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(is_right)
}

fn steps(page: &str) -> Vec<Step> {
    let (mut steps, mut block) = (Vec::new(), None);
    for event in Parser::new(page) {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                block = Some((info, String::new()))
            }
            (Event::Start(Tag::CodeBlock(_)), _) => block = Some(("".into(), String::new())),
            (Event::Text(more), Some((_, text))) => text.push_str(&more),
            (Event::End(TagEnd::CodeBlock), _) => {
                steps.extend(
                    block.take().into_iter().flat_map(|(info, text)| block_steps(&info, text)),
                );
            }
            _ => {}
        }
    }
    steps
}

/// A call of `vliw` runs whatever its block is marked as, so that none is overlooked.
fn block_steps(info: &str, text: String) -> Vec<Step> {
    if let Some(name) = info.split_whitespace().find_map(|word| word.strip_prefix("file=")) {
        return vec![Step::Save { name: name.into(), text }];
    }
    let command = |line: &str| {
        let is_command =
            matches!(info, "sh" | "bash") || (info != "toml" && line.starts_with("vliw "));
        let line = line.strip_prefix("$ ").or(is_command.then_some(line))?.trim();
        (!line.is_empty() && !line.starts_with('#')).then(|| Step::Run(line.into()))
    };
    text.replace("\\\n", "").lines().filter_map(command).collect()
}

#[test]
fn finds_files_and_commands() {
    let page = "`vliw inline`\n```c file=a.c\nint x;\n```\n```sh\n# why\nvliw run \\\n a.c\n```\n\
        ```console\n$ vliw target list\nelbrus\n```\n\n    vliw bare\n";
    let run = |line: &str| Step::Run(line.into());
    let saved = Step::Save { name: "a.c".into(), text: "int x;\n".into() };
    assert_eq!(
        steps(page),
        [saved, run("vliw run  a.c"), run("vliw target list"), run("vliw bare")]
    );
}
