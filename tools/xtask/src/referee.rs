//! `cargo xtask referee`: holds the description, the printer and the simulator against the referee.

use crate::build::Build;
use crate::oracle::{MACHINE, Referee, Verdict};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use vliw::sim::Cause;
use vliw::{Run, Target};
use vliw_testsuite::coverage::{self, Coverage};
use vliw_testsuite::kernels::{self, Kernel};

#[derive(clap::Args)]
pub struct Args {
    /// Only the programs whose names contain this; instructions are then not counted
    filter: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (referee, target) = (Referee::build()?, vliw::load_target(MACHINE)?);
    let yardstick = kernels::yardstick().into_iter().map(|(kernel, _)| kernel);
    let mut programs =
        Vec::from_iter(yardstick.chain(kernels::all()).chain(kernels::instructions()));
    programs.retain(|kernel| kernel.name.contains(args.filter.as_deref().unwrap_or_default()));
    ensure!(!programs.is_empty(), "no program has such a name");
    let options = coverage::OPTIONS.into_iter().chain(["order=before", "order=after"]);
    let cases =
        programs.iter().flat_map(|kernel| options.clone().map(move |options| (kernel, options)));
    let cases = Vec::from_iter(cases);
    let outcomes: Vec<_> = cases
        .par_iter()
        .map(|&(kernel, options)| check(&referee, &target, kernel, options))
        .collect();
    let (mut runs, mut failures) = (Vec::new(), 0);
    for ((kernel, options), outcome) in cases.iter().zip(outcomes) {
        match outcome {
            Ok(both) => runs.extend(both),
            Err(error) => {
                println!("{} ({options}): {error:#}", kernel.name);
                failures += 1;
            }
        }
    }
    summarise(&runs);
    if args.filter.is_none() {
        check_trap(&referee, &target)?;
        check_coverage(&runs, &target)?;
    }
    ensure!(failures == 0, "{failures} of {} builds failed", cases.len());
    Ok(())
}

/// Runs one build as it is, and again with every speculative load deferred.
fn check(
    referee: &Referee,
    target: &Target,
    kernel: &Kernel,
    options: &str,
) -> Result<[(Run, Verdict); 2]> {
    let build = Build::new(kernel, target, options)?;
    Ok([
        referee.compare(&build, false)?,
        referee.compare(&build, true).context("with loads deferred")?,
    ])
}

fn summarise(runs: &[(Run, Verdict)]) {
    let gap = |(run, verdict): &(Run, Verdict)| {
        run.cycles.abs_diff(verdict.cycles) as f64 / verdict.cycles as f64
    };
    let (equal, widest) = (runs.iter().filter(|run| gap(run) == 0.0), runs.iter().map(gap));
    println!(
        "{} runs gave the right result on both; {} took equal cycles, and the widest gap is {:.3}%",
        runs.len(),
        equal.count(),
        widest.fold(0.0, f64::max) * 100.0
    );
}

/// The one instruction that no run survives.
fn check_trap(referee: &Referee, target: &Target) -> Result<()> {
    let text = "func main() -> i32 {\n trap\n}".to_owned();
    let kernel = Kernel { name: "trap".into(), path: "trap.vir".into(), text, expected: 0 };
    let build = Build::new(&kernel, target, "")?;
    let simulated =
        vliw::sim::simulate(&build.image, target, &Default::default(), &Default::default());
    ensure!(
        simulated.is_err_and(|fault| fault.cause == Cause::Trap),
        "the simulator passes a trap"
    );
    let stopped = referee.run(&build.assembly(), false).err().map(|error| error.to_string());
    ensure!(
        stopped.is_some_and(|why| why.contains("break instruction")),
        "the referee passes a trap"
    );
    Ok(())
}

fn check_coverage(runs: &[(Run, Verdict)], target: &Target) -> Result<()> {
    let mut coverage = Coverage::new(target);
    runs.iter().for_each(|(run, _)| coverage.add(run));
    let missing = coverage.missing();
    missing.iter().for_each(|instr| println!("never ran: {instr}"));
    ensure!(missing.is_empty(), "{} instructions never ran", missing.len());
    println!("all {} instructions of `{MACHINE}` have run", target.instrs.len());
    Ok(())
}
