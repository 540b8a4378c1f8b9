//! The command line's grammar.

use crate::compare::Compare;
use crate::target::TargetCommand;
use crate::views::{Explain, Graph};
use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use std::path::{Path, PathBuf};
use vliw::{COptions, Error, MachineOptions, Options, Profile, RunOptions, Target};

/// The interpreter's limit, for each cycle of the simulator's: more than any cycle does.
const STEPS_PER_CYCLE: u64 = 64;

/// A retargetable back end for VLIW and EPIC machines
#[derive(Parser)]
#[command(name = "vliw", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// The grammar for completion scripts. It also lists the values that only the library checks.
    pub fn with_choices() -> clap::Command {
        let with_values = |arg: clap::Arg| {
            let values = match arg.get_long().unwrap_or_default() {
                "start-after" | "stop-after" => {
                    vliw::PASSES.iter().map(|pass| pass.name.into()).collect()
                }
                name => Options::default().values(name),
            };
            if values.is_empty() {
                arg
            } else {
                arg.value_parser(PossibleValuesParser::new(values))
            }
        };
        Arguments::command().mut_subcommands(|command| command.mut_args(with_values))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile to assembly, or to the IR after any pass
    Compile(Compile),
    /// Compile, simulate, check the result against the interpreter, and count cycles
    Run(Run),
    /// Measure programs under several strategies or on several machines
    Compare(Compare),
    /// Say how each loop was pipelined, or why it was not; draw the whole schedule
    Explain(Explain),
    /// Write one of the back end's graphs for Graphviz
    Graph(Graph),
    /// List, show, check and start machine descriptions
    #[command(subcommand)]
    Target(TargetCommand),
    /// Print a script that completes this command's arguments in a shell
    Completions { shell: clap_complete::Shell },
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
    /// Print one JSON object, with the program's output in it
    #[arg(long)]
    pub json: bool,
    /// First show what each cycle issued and why it stalled (with --json, on standard error)
    #[arg(long)]
    pub trace: bool,
    /// Also write how often each branch was taken, for --profile
    #[arg(long, value_name = "OUT")]
    pub profile_out: Option<PathBuf>,
    #[command(flatten)]
    pub build: Build,
    #[command(flatten)]
    pub execution: Execution,
}

/// What every command that simulates takes.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Execution {
    /// The function to call
    #[arg(long, default_value = "main", value_name = "FUNCTION")]
    entry: String,
    /// Also count the cycles inside this function and its callees
    #[arg(long, value_name = "FUNCTION")]
    measure: Option<String>,
    /// A file to give the program as its standard input
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Stop a program that runs longer
    #[arg(long, default_value_t = 2_000_000_000, value_name = "N")]
    max_cycles: u64,
    /// Memory for globals, heap and stack together
    #[arg(long, default_value_t = 256, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..=1024))]
    max_memory: u64,
    /// The entry function's arguments: `argv` for main, else integers
    #[arg(last = true, value_name = "ARG")]
    args: Vec<String>,
}

/// One program and one machine.
#[derive(Args)]
pub struct Build {
    /// .vir, .ll or .c files, which are linked into one program
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A built-in machine or the path of a RON file
    #[arg(short, long, default_value = vliw::targets::DEFAULT, value_name = "T")]
    target: String,
    /// Take the input as the output of this pass
    #[arg(long, value_name = "PASS")]
    start_after: Option<String>,
    /// Print each pass's time on standard error
    #[arg(long)]
    pub time_passes: bool,
    #[command(flatten)]
    pub common: Common,
}

/// What every command that compiles takes.
#[derive(Args)]
pub struct Common {
    /// Override one field of the description
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// A directory to search for C headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// A C macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Take branch chances from this output of `run --profile-out`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Verify the IR after every pass
    #[arg(long)]
    verify_each: bool,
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
    /// Lengthen lifetimes only where registers allow
    #[arg(long, value_name = "on|off")]
    pressure_aware: Option<String>,
    /// Prove each function legal, and equal to its selected code
    #[arg(long, value_name = "on|off")]
    check: Option<String>,
    /// Use only N registers of general, float or predicate
    #[arg(long, value_name = "FILE=N")]
    registers: Vec<String>,
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::Read { path: path.display().to_string(), cause })
}

impl Strategy {
    fn given(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [
            ("order", self.order.as_slice()),
            ("allocator", self.allocator.as_slice()),
            ("spill", self.spill.as_slice()),
            ("liveness", self.liveness.as_slice()),
            ("if-convert", self.if_convert.as_slice()),
            ("pipeline", self.pipeline.as_slice()),
            ("global-schedule", self.global_schedule.as_slice()),
            ("pressure-aware", self.pressure_aware.as_slice()),
            ("check", self.check.as_slice()),
            ("registers", &self.registers),
        ];
        all.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
    }
}

impl Build {
    pub fn program(&self, target: &Target) -> Result<vliw::ir::Module, Error> {
        vliw::load(&self.files, target, &self.common.c_options())
    }

    pub fn target(&self) -> Result<Target, Error> {
        vliw::load_target_with(&self.target, &self.common.set)
    }

    pub fn options(&self) -> Result<Options, Error> {
        Ok(Options { start_after: self.start_after.clone(), ..self.common.options()? })
    }
}

impl Execution {
    /// The functions that must not be inlined away.
    pub fn functions(&self) -> impl Iterator<Item = String> {
        self.measure.iter().chain([&self.entry]).cloned()
    }

    pub fn options(&self) -> Result<(RunOptions, MachineOptions), Error> {
        let run = RunOptions {
            entry: self.entry.clone(),
            args: vliw::sim::Arguments::Strings(self.args.clone()),
            stdin: self.stdin.as_deref().map(read).transpose()?.unwrap_or_default(),
            step_limit: self.max_cycles.saturating_mul(STEPS_PER_CYCLE),
            memory_limit: self.max_memory << 20,
        };
        let (measure, cycle_limit) = (self.measure.clone(), self.max_cycles);
        Ok((run, MachineOptions { measure, cycle_limit, ..MachineOptions::default() }))
    }
}

impl Common {
    pub fn options(&self) -> Result<Options, Error> {
        let jobs = self.jobs.map_or(0, usize::from);
        let mut options = Options { verify_each: self.verify_each, jobs, ..Options::default() };
        self.strategy.given().try_for_each(|(name, value)| options.set(name, value))?;
        if let Some(path) = &self.profile {
            let (text, file) = (read(path)?, path.display().to_string());
            options.profile =
                Some(Profile::from_json(&String::from_utf8_lossy(&text), &file)?.into());
        }
        Ok(options)
    }

    pub fn chooses(&self, option: &str) -> bool {
        self.strategy.given().any(|(name, _)| name == option)
    }

    pub fn c_options(&self) -> COptions {
        COptions {
            include_dirs: self.include.clone(),
            defines: self.define.clone(),
            ..COptions::default()
        }
    }
}
