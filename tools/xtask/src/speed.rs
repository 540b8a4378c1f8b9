//! `cargo xtask speed`: times the compiler beside llc, and the simulator beside the referee.
//!
//! Both compilers read one file of textual LLVM IR, made from the same sources with the same flags
//! but for the triple, and write assembly.

use crate::corpus::program::{Program, is_fresh, save};
use crate::corpus::suites;
use crate::oracle::{MACHINE, Referee};
use crate::tool;
use crate::usage::Usage;
use anyhow::{Context, Result};
use comfy_table::{Table, presets};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use vliw_testsuite::kernels;

const OUR_TRIPLE: &str = "riscv64-unknown-elf";
const THEIR_TRIPLE: &str = "hexagon";
const CLANG_FLAGS: &str = "-O2 -w -nostdlibinc -fsigned-char -fno-math-errno -Xclang \
    -mlong-double-64 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -c -emit-llvm";

/// How often the simulated kernel is repeated, so that loading it does not count.
const REPEATS: u32 = 1000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_values = ["bzip2", "zlib", "lua", "sqlite"])]
    programs: Vec<String>,
    /// The `vliw` to time, instead of a release build of this tree
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// The best of so many runs counts
    #[arg(long, default_value_t = 3)]
    runs: u32,
}

struct Stopwatch {
    vliw: PathBuf,
    runs: u32,
    table: Table,
}

pub fn run(args: &Args) -> Result<()> {
    let vliw = args.binary.clone().map_or_else(build_release, Ok)?;
    let mut watch = Stopwatch { vliw, runs: args.runs, table: Table::new() };
    watch.table.load_preset(presets::ASCII_MARKDOWN);
    watch.table.set_header([
        "work",
        "tool",
        "CPU ms",
        "wall ms",
        "MB",
        "faster, CPU",
        "faster, wall",
    ]);
    for name in &args.programs {
        watch.library(&suites::library(name)?)?;
    }
    watch.start_up()?;
    watch.simulator()?;
    println!("{}", watch.table);
    Ok(())
}

fn build_release() -> Result<PathBuf> {
    let arguments = "build --release --quiet --package vliw-cli --target-dir target".split(' ');
    tool::output(Command::new(env!("CARGO")).args(arguments).current_dir(tool::root()))?;
    Ok(tool::root().join("target/release/vliw"))
}

/// The whole of `program` as one file of LLVM IR.
fn linked(program: &Program, triple: &str) -> Result<PathBuf> {
    let path = program.cache.join(triple).with_extension("ll");
    if is_fresh(&path, &program.sources) {
        return Ok(path);
    }
    let folder = tempfile::tempdir()?;
    let compile = |(index, source): (usize, &PathBuf)| {
        let bitcode = folder.path().join(format!("{index}.bc"));
        let mut clang = Command::new("clang-19");
        clang.args(["-target", triple]).args(CLANG_FLAGS.split_whitespace());
        clang.arg("-isystem").arg(tool::root().join("crates/llvm/include"));
        tool::output(clang.args(program.preprocessor_flags()).arg(source).arg("-o").arg(&bitcode))?;
        Ok(bitcode)
    };
    let parts: Vec<_> =
        program.sources.par_iter().enumerate().map(compile).collect::<Result<_>>()?;
    save(&path, tool::output(Command::new("llvm-link-19").arg("-S").args(parts))?)?;
    Ok(path)
}

impl Stopwatch {
    /// Times `command` and adds its row, with its speed relative to `rival`.
    fn time(
        &mut self,
        work: &str,
        tool: &str,
        mut command: Command,
        rival: Option<Usage>,
    ) -> Result<Usage> {
        eprintln!("{work}: {tool}");
        let usage = Usage::best_of(self.runs, &mut command)?;
        let Usage { cpu, wall, memory } = usage;
        let figures = [1e3 * cpu, 1e3 * wall, memory].map(|figure| format!("{figure:.1}"));
        let ratios = rival.into_iter().flat_map(|rival| [rival.cpu / cpu, rival.wall / wall]);
        let ratios = ratios.map(|ratio| format!("{ratio:.2}"));
        self.table.add_row([work, tool].map(String::from).into_iter().chain(figures).chain(ratios));
        Ok(usage)
    }

    fn vliw(&self, verb: &str, file: &Path, machine: &str, options: &[&str]) -> Command {
        let mut command = Command::new(&self.vliw);
        command.arg(verb).arg(file).args(["--target", machine]).args(options);
        command
    }

    /// Times llc on one file, and every machine of ours on the other. Returns the machines' costs.
    fn compilers(
        &mut self,
        work: &str,
        theirs: &Path,
        ours: &Path,
    ) -> Result<Vec<(&'static str, Usage)>> {
        let mut llc = Command::new("llc-19");
        llc.args(["-O2", "-mtriple", THEIR_TRIPLE, "-o", "-"]).arg(theirs);
        let llc = self.time(work, "llc", llc, None)?;
        let time = |machine| {
            let command = self.vliw("compile", ours, machine, &["--jobs", "1"]);
            Ok((machine, self.time(work, machine, command, Some(llc))?))
        };
        crate::build::wide_machines(None).into_iter().map(time).collect()
    }

    fn library(&mut self, program: &Program) -> Result<()> {
        let (theirs, ours) = (linked(program, THEIR_TRIPLE)?, linked(program, OUR_TRIPLE)?);
        let costs = self.compilers(&program.name, &theirs, &ours)?;
        for (machine, one_thread) in costs.into_iter().filter(|_| program.name == "lua") {
            let command = self.vliw("compile", &ours, machine, &["--jobs", "2"]);
            self.time("lua, two threads against one", machine, command, Some(one_thread))?;
        }
        Ok(())
    }

    fn start_up(&mut self) -> Result<()> {
        let (empty, kernel) =
            (tempfile::NamedTempFile::new()?, kernels::directory().join("daxpy.vir"));
        self.compilers("daxpy, against llc on nothing", empty.path(), &kernel).map(drop)
    }

    /// Finished machine code is run as it is, with no compilation and no interpreter beside it.
    fn simulator(&mut self) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [source, code, assembly] =
            ["source.vir", "code.vir", "code.s"].map(|name| folder.path().join(name));
        let kernel = fs::read_to_string(kernels::directory().join("matrix_multiply.vir"))?;
        let repeat = format!(
            "func main() -> i32 {{\nn: i32 = {REPEATS}\nagain:\nsum = call @once()\nn = sub n, 1\n\
             if ne n, 0 goto again\nreturn sum\n}}\n"
        );
        fs::write(&source, kernel.replace("func main(", "noinline func once(") + &repeat)?;
        for (path, form) in [(&code, "ir"), (&assembly, "asm")] {
            fs::write(
                path,
                tool::output(&mut self.vliw("compile", &source, MACHINE, &["--emit", form]))?,
            )?;
        }
        let last = vliw::PASSES.last().context("there are no passes")?.name;
        let work = "running matrix_multiply";
        let referee = self.time(work, "referee", Referee::build()?.command(&assembly), None)?;
        let command = self.vliw("run", &code, MACHINE, &["--start-after", last]);
        self.time(work, "simulator", command, Some(referee)).map(drop)
    }
}
