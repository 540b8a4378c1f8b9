//! `cargo xtask corpus`: compiles and runs other people's programs on every built-in machine.

pub mod program;
pub mod suites;
mod verdict;

use crate::oracle::Referee;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use comfy_table::{Table, presets};
use indicatif::ProgressBar;
use program::Program;
use rayon::prelude::*;
use std::num::NonZeroUsize;
use suites::Suite;
use verdict::{Judge, Verdict};

/// How many of a hundred torture tests may be refused. No program of another suite may be.
const REFUSED_PERCENT: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// All of them, if none is named
    suites: Vec<Suite>,
    /// Only every Nth torture test and Csmith program
    #[arg(long, value_name = "N", default_value = "1")]
    slice: NonZeroUsize,
    /// The position of the slice's first program
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Only the programs of these names
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Compiler options, as in "order=after pipeline=off"
    #[arg(long, default_value = "")]
    options: String,
    /// A machine's name or file, instead of the built-in ones with 64-bit pointers
    #[arg(long)]
    target: Option<String>,
    /// Make LLVM IR with this command, as in "clang-15 --target=aarch64-linux-gnu -O0 -g"
    #[arg(long, value_name = "COMMAND")]
    clang: Option<String>,
}

#[derive(Default)]
struct Tally {
    pass: usize,
    on_referee: usize,
    refused: usize,
    wrong: usize,
    left_out: usize,
    simplified: usize,
}

impl Tally {
    fn add(mut self, verdict: &Verdict) -> Tally {
        match verdict {
            Verdict::Pass { on_referee, simplified } => {
                self.simplified += simplified;
                self.pass += 1;
                self.on_referee += usize::from(*on_referee);
            }
            Verdict::Refused(_) => self.refused += 1,
            Verdict::Wrong(_) => self.wrong += 1,
            Verdict::LeftOut => self.left_out += 1,
        }
        self
    }

    fn is_good(&self, suite: Suite) -> bool {
        let percent = if suite == Suite::Torture { REFUSED_PERCENT } else { 0 };
        let may_leave_out = suite.is_large() && self.pass > 0;
        self.wrong + self.simplified == 0
            && 100 * self.refused <= percent * (self.pass + self.refused)
            && (self.left_out == 0 || may_leave_out)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
    let targets =
        crate::build::wide_machines(args.target.as_deref()).into_iter().map(vliw::load_target);
    let judge = Judge {
        targets: targets.collect::<Result<_, _>>()?,
        options: vliw::Options::from_pairs(&args.options)?,
        referee: suites.contains(&Suite::Torture).then(Referee::build).transpose()?,
    };
    let mut programs = Vec::new();
    for &suite in suites {
        programs.extend(choose(suite, args)?.into_iter().map(|name| (suite, name)));
    }
    let verdicts = judge_all(&programs, &judge, args)?;
    let (mut table, mut is_good) = (Table::new(), true);
    table.load_preset(presets::ASCII_MARKDOWN);
    table.set_header("suite,machine,pass,on referee,refused,wrong,left out,simplified".split(','));
    for &suite in suites {
        let rows = programs.iter().zip(&verdicts).filter(|(program, _)| program.0 == suite);
        for (index, target) in judge.targets.iter().enumerate() {
            let tally = rows.clone().map(|(_, row)| &row[index]).fold(Tally::default(), Tally::add);
            let Tally { pass, on_referee, refused, wrong, left_out, simplified } = tally;
            let counts = [pass, on_referee, refused, wrong, left_out, simplified];
            let names = [suite.to_string(), target.name.clone()];
            table.add_row(names.into_iter().chain(counts.map(|count| count.to_string())));
            is_good &= tally.is_good(suite);
        }
    }
    println!("{table}");
    ensure!(is_good, "some programs are wrong or simplified, or too many are refused or left out");
    Ok(())
}

fn choose(suite: Suite, args: &Args) -> Result<Vec<String>> {
    let (offset, step) = if suite.is_large() { (args.offset, args.slice.get()) } else { (0, 1) };
    let mut names = Vec::from_iter(suite.names()?.into_iter().skip(offset).step_by(step));
    names.retain(|name| args.only.is_empty() || args.only.contains(name));
    ensure!(!names.is_empty(), "no program of `{suite}` is chosen");
    Ok(names)
}

/// For each program, a verdict for each machine. Failures are printed as they are found.
fn judge_all(
    programs: &[(Suite, String)],
    judge: &Judge,
    args: &Args,
) -> Result<Vec<Vec<Verdict>>> {
    let progress = ProgressBar::new(programs.len() as u64);
    let judge_one = |(suite, name): &(Suite, String)| {
        let program = Program { clang: args.clang.clone(), ..suite.program(name)? };
        let verdicts = judge.verdicts(&program).with_context(|| format!("in {name}"))?;
        for (target, verdict) in judge.targets.iter().zip(&verdicts) {
            let (word, cause) = match verdict {
                Verdict::Refused(cause) => ("refused", cause),
                Verdict::Wrong(cause) => ("WRONG", cause),
                Verdict::Pass { .. } | Verdict::LeftOut => continue,
            };
            progress.suspend(|| println!("{word}: {suite} {name} on {}: {cause}", target.name));
        }
        progress.inc(1);
        Ok(verdicts)
    };
    let verdicts = programs.par_iter().with_max_len(1).map(judge_one).collect();
    progress.finish_and_clear();
    verdicts
}
