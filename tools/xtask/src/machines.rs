//! `cargo xtask machines`: runs the kernels on random machines, with the checker on.

use crate::build::Build;
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use vliw::Target;
use vliw_testsuite::{kernels, machines};

#[derive(clap::Args)]
pub struct Args {
    /// How many machines to try
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// The seed of the first; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Compiler options, as in "order=after pipeline=off"
    #[arg(long, default_value = "")]
    options: String,
    /// Also run the conformance set of `vliw target check`
    #[arg(long)]
    conformance: bool,
    /// Print the description of the first machine instead
    #[arg(long)]
    show: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.show {
        print!("{}", machines::description(args.seed));
        return Ok(());
    }
    let (kernels, progress) = (kernels::all(), ProgressBar::new(args.count));
    let is_right = |offset: &u64| {
        let seed = args.seed.wrapping_add(*offset);
        let failures =
            failures(args, seed, &kernels).unwrap_or_else(|error| vec![format!("{error:#}")]);
        progress.suspend(|| failures.iter().for_each(|failure| println!("seed {seed}: {failure}")));
        progress.inc(1);
        failures.is_empty()
    };
    let right = (0..args.count).into_par_iter().filter(is_right).count() as u64;
    progress.finish_and_clear();
    ensure!(
        right == args.count,
        "{} of {} machines failed; --seed N --show prints one",
        args.count - right,
        args.count
    );
    println!("all {right} machines run the {} kernels right", kernels.len());
    Ok(())
}

fn failures(args: &Args, seed: u64, kernels: &[kernels::Kernel]) -> Result<Vec<String>> {
    let target = Target::parse(&machines::description(seed), "random.ron")?;
    let failure = |kernel: &kernels::Kernel| {
        let error = Build::new(kernel, &target, &args.options)
            .and_then(|build| build.simulate(false))
            .err()?;
        Some(format!("{}: {error:#}", kernel.name))
    };
    let mut failures: Vec<String> = kernels.iter().filter_map(failure).collect();
    if args.conformance {
        match vliw::check_target(&target) {
            Ok(report) => failures.extend(
                report.lacks.iter().map(|(cause, programs)| format!("{}: {cause}", programs[0])),
            ),
            Err(error) => failures.push(error.to_string()),
        }
    }
    Ok(failures)
}
