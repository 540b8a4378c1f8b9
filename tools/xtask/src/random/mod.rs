//! `cargo xtask random`: compiles random programs for every built-in machine, each under options
//! drawn from its seed, and holds the results against the interpreter's.

mod shrink;

use crate::build::Build;
use crate::oracle::{self, Referee};
use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use vliw::{RunOptions, Target};
use vliw_testsuite::kernels::Kernel;
use vliw_testsuite::random;

/// Far above what a random program takes. A shrunk one may never end.
const STEP_LIMIT: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many of them also run on the referee
    #[arg(long, default_value_t = 0)]
    referee: u64,
    /// A machine's name or file, instead of all the built-in ones
    #[arg(long)]
    target: Option<String>,
    /// Compiler options, as in "order=after pipeline=off", instead of drawn ones
    #[arg(long)]
    options: Option<String>,
    /// Use programs that load and store neighbouring numbers, for a machine with register pairs
    #[arg(long)]
    pairs: bool,
    /// Write the first failing program to this file, as small as it can be made
    #[arg(long, value_name = "FILE")]
    shrink: Option<PathBuf>,
}

/// One program on one machine.
struct Case<'a> {
    seed: u64,
    pairs: bool,
    /// As `--target` names it.
    machine: &'a str,
    target: &'a Target,
    options: String,
    referee: Option<&'a Referee>,
}

pub fn run(args: &Args) -> Result<()> {
    let machines = crate::build::machines(args.target.as_deref());
    let targets: Vec<Target> =
        machines.iter().map(|name| vliw::load_target(name)).collect::<Result<_, _>>()?;
    let referee = (args.referee > 0).then(Referee::build).transpose()?;
    let progress = ProgressBar::new(args.count);
    let failures_of = |offset: u64| {
        let seed = args.seed.wrapping_add(offset);
        let text = program(seed, args.pairs);
        let cases = machines.iter().zip(&targets).map(|(&machine, target)| {
            let options = args.options.clone().unwrap_or_else(|| random::options(seed));
            let referee =
                referee.as_ref().filter(|_| offset < args.referee && machine == oracle::MACHINE);
            Case { seed, pairs: args.pairs, machine, target, options, referee }
        });
        let failures =
            Vec::from_iter(cases.filter_map(|case| Some((case.check(&text).err()?, case))));
        for (error, case) in &failures {
            progress.suspend(|| println!("{}\n    {error:#}", case.command()));
        }
        progress.inc(1);
        failures
    };
    let failures: Vec<_> = (0..args.count).into_par_iter().flat_map_iter(failures_of).collect();
    progress.finish_and_clear();
    if let Some((path, (error, case))) = args.shrink.as_ref().zip(failures.first()) {
        let text = case.shrunk(error)?;
        std::fs::write(path, &text).with_context(|| format!("cannot write {}", path.display()))?;
        println!("wrote {} lines to {}", text.lines().count(), path.display());
    }
    let total = args.count * targets.len() as u64;
    ensure!(failures.is_empty(), "{} of {total} builds failed", failures.len());
    println!("all {total} builds agree with the interpreter");
    Ok(())
}

fn program(seed: u64, pairs: bool) -> String {
    if pairs { random::pair_program(seed) } else { random::program(seed) }
}

/// The program with the result that the interpreter gives.
pub fn interpret(seed: u64, text: &str, target: &Target) -> Result<Kernel> {
    let name = format!("seed{seed}");
    let path = PathBuf::from(&name).with_extension("vir");
    let program = vliw::parse(text, &path.display().to_string(), target)?;
    let options = vliw::Options { stop_after: Some("ssa".into()), ..Default::default() };
    // The compiler decides whether `fmuladd` fuses on this machine.
    let source = vliw::compile(&program, target, &options)?.source;
    let run = RunOptions { step_limit: STEP_LIMIT, ..RunOptions::default() };
    let expected = vliw::sim::interpret(&source, &run)?.result;
    Ok(Kernel { name, path, text: text.to_owned(), expected })
}

impl Case<'_> {
    fn command(&self) -> String {
        let Case { seed, machine, options, .. } = self;
        let referee = if self.referee.is_some() { " --referee 1" } else { "" };
        let pairs = if self.pairs { " --pairs" } else { "" };
        let [machine, options] = [*machine, options].map(|text| text.replace('\'', r"'\''"));
        format!(
            "cargo xtask random --count 1 --seed {seed}{pairs}{referee} --target '{machine}' --options '{options}'"
        )
    }

    fn check(&self, text: &str) -> Result<()> {
        let attempt = || self.check_kernel(&interpret(self.seed, text, self.target)?);
        panic::catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| Err(anyhow!("a panic")))
    }

    fn check_kernel(&self, kernel: &Kernel) -> Result<()> {
        let build = Build::new(kernel, self.target, &self.options)?;
        let run = |defer_loads| match self.referee {
            Some(referee) => referee.compare(&build, defer_loads).map(drop),
            None => build.simulate(defer_loads).map(drop),
        };
        run(false)?;
        let recovers =
            build.image.routines.iter().flat_map(|own| own.code.values()).any(|wide| wide.recovery);
        if recovers { run(true).context("with loads deferred") } else { Ok(()) }
    }

    /// A small program that fails as this one does.
    fn shrunk(&self, error: &anyhow::Error) -> Result<String> {
        let program = vliw::parse(&program(self.seed, self.pairs), "random.vir", self.target)?;
        let fails = |text: &str| self.check(text).is_err_and(|other| kind(&other) == kind(error));
        let text = shrink::shrink(program, fails);
        let error = self.check(&text).err().context("the failure does not survive printing")?;
        let header = format!("From: {}\n{error:#}", self.command());
        Ok(header.lines().map(|line| format!("; {line}\n")).chain([text]).collect())
    }
}

/// The words of an error without those that a smaller program would change: names, numbers, code.
fn kind(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    let prose = message.split('`').enumerate().filter(|(index, _)| index % 2 == 0 || *index == 1);
    let words = prose.flat_map(|(_, text)| text.split_whitespace());
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit())).take(16).collect()
}
