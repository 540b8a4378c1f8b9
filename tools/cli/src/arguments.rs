//! The command line's grammar.

use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;
use vliw::{COptions, Error, Options};

/// A retargetable back end for VLIW and EPIC machines
#[derive(Parser)]
#[command(name = "vliw", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile to assembly, or to the IR after any pass
    Compile(Compile),
    /// Compile, simulate, check the result against the interpreter, and count cycles
    Run(Run),
    /// Say how each loop was pipelined, or why it was not
    Explain(Build),
    /// List, show and check machine descriptions
    #[command(subcommand)]
    Target(TargetCommand),
}

#[derive(Subcommand)]
pub enum TargetCommand {
    /// List the built-in machines
    List,
    /// Show a machine's registers, classes and instructions
    Show {
        /// A built-in name or the path of a RON file
        target: String,
        /// Print a built-in machine's RON text instead, to copy and change
        #[arg(long)]
        source: bool,
    },
    /// Validate a description
    Check {
        /// A built-in name or the path of a RON file
        target: String,
    },
}

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    pub build: Build,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to write [default: asm, or ir with --stop-after]
    #[arg(long)]
    pub emit: Option<Emit>,
    /// Stop after this pass
    #[arg(long, value_name = "PASS")]
    pub stop_after: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    Asm,
    Ir,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub build: Build,
    /// The function to call
    #[arg(long, default_value = "main", value_name = "FUNCTION")]
    pub entry: String,
    /// Also count the cycles inside this function and its callees
    #[arg(long, value_name = "FUNCTION")]
    pub measure: Option<String>,
    /// Print one JSON object, with the program's output in it
    #[arg(long)]
    pub json: bool,
    /// A file to give the program as its standard input
    #[arg(long, value_name = "FILE")]
    pub stdin: Option<PathBuf>,
    /// Stop a program that runs longer
    #[arg(long, default_value_t = 2_000_000_000, value_name = "N")]
    pub max_cycles: u64,
    /// Memory for globals, heap and stack together
    #[arg(long, default_value_t = 256, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..=1024))]
    pub max_memory: u64,
    /// The entry function's arguments: `argv` for main, else integers
    #[arg(last = true, value_name = "ARG")]
    pub args: Vec<String>,
}

/// What every command that compiles takes.
#[derive(Args)]
pub struct Build {
    /// .vir, .ll or .c files, which are linked into one program
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A built-in machine or the path of a RON file
    #[arg(short, long, default_value = vliw::targets::DEFAULT, value_name = "T")]
    pub target: String,
    /// A directory to search for C headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A C macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Take the input as the output of this pass
    #[arg(long, value_name = "PASS")]
    start_after: Option<String>,
    /// Verify the IR after every pass
    #[arg(long)]
    verify_each: bool,
    /// Print each pass's time on standard error
    #[arg(long)]
    pub time_passes: bool,
    /// Threads [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    strategy: Strategy,
}

#[derive(Args)]
#[command(next_help_heading = "Strategy (the first value is the default)")]
struct Strategy {
    /// When scheduling runs, relative to allocation: both, before, after, integrated
    #[arg(long)]
    order: Option<String>,
    /// The global register allocator: briggs, chaitin, pbqp
    #[arg(long)]
    allocator: Option<String>,
    /// Where spill code goes: best, everywhere, local, region, split
    #[arg(long)]
    spill: Option<String>,
    /// What liveness knows of guards: partition, first-def-exact, first-def, plain
    #[arg(long, value_name = "MODE")]
    liveness: Option<String>,
    /// Turn branches into guards
    #[arg(long, value_name = "on|off")]
    if_convert: Option<String>,
    /// Software-pipeline loops
    #[arg(long, value_name = "on|off")]
    pipeline: Option<String>,
    /// Move operations across branches
    #[arg(long, value_name = "on|off")]
    global_schedule: Option<String>,
    /// Use only N registers of general, float or predicate
    #[arg(long, value_name = "FILE=N")]
    registers: Vec<String>,
}

impl Build {
    pub fn options(&self) -> Result<Options, Error> {
        let own = &self.strategy;
        let jobs = self.jobs.map_or(0, usize::from);
        let mut options = Options {
            start_after: self.start_after.clone(),
            verify_each: self.verify_each,
            jobs,
            ..Options::default()
        };
        let given = [
            ("order", own.order.as_slice()),
            ("allocator", own.allocator.as_slice()),
            ("spill", own.spill.as_slice()),
            ("liveness", own.liveness.as_slice()),
            ("if-convert", own.if_convert.as_slice()),
            ("pipeline", own.pipeline.as_slice()),
            ("global-schedule", own.global_schedule.as_slice()),
            ("registers", &own.registers),
        ];
        for (name, values) in given {
            values.iter().try_for_each(|value| options.set(name, value))?;
        }
        Ok(options)
    }

    pub fn c_options(&self) -> COptions {
        COptions {
            include_dirs: self.include.clone(),
            defines: self.define.clone(),
            ..COptions::default()
        }
    }
}
