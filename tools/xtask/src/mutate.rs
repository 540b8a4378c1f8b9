//! `cargo xtask mutate`: damages correct output for every built-in machine, and counts what the
//! checker rejects. Whatever it accepts must still run correctly.

use anyhow::{Result, ensure};
use comfy_table::{Table, presets};
use rayon::prelude::*;
use std::collections::BTreeMap;
use vliw_testsuite::mutation::{self, Mutation, Subject, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// How many programs to compile for each machine
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// The seed of the first; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How often to try each kind of mutation on each program
    #[arg(long, default_value_t = 5)]
    rounds: u32,
}

pub fn run(args: &Args) -> Result<()> {
    // Rejected, harmless and missed mutants of each kind.
    let mut counts = BTreeMap::<Mutation, [usize; 3]>::new();
    for (machine, _) in vliw::targets::BUILT_IN {
        let target = vliw::load_target(machine)?;
        let kernels = mutation::kernels(&target, true);
        let trials = |offset: u64| {
            let seed = args.seed.wrapping_add(offset);
            let subject = Subject::new(seed, &kernels, &target);
            let subject = subject
                .inspect_err(|error| println!("seed {seed} on {machine} is left out: {error}"));
            subject.ok().map(|subject| (seed, subject.trials(seed, args.rounds), subject.title))
        };
        let all: Vec<_> = (0..args.count).into_par_iter().filter_map(trials).collect();
        for (seed, trials, title) in all {
            for (kind, verdict) in trials {
                let column = match verdict {
                    Verdict::Rejected(_) => 0,
                    Verdict::Harmless => 1,
                    Verdict::Missed(what) => {
                        println!("seed {seed}, {kind:?} in {title}: {what}");
                        2
                    }
                };
                counts.entry(kind).or_default()[column] += 1;
            }
        }
    }
    let totals = [0, 1, 2].map(|column| counts.values().map(|row| row[column]).sum::<usize>());
    let rows = counts.iter().map(|(kind, row)| (format!("{kind:?}"), *row));
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.set_header(["mutation", "rejected", "accepted, runs right", "accepted, runs wrong"]);
    for (name, row) in rows.chain([("all".into(), totals)]) {
        table.add_row([name].into_iter().chain(row.map(|count| count.to_string())));
    }
    println!("{table}");
    ensure!(totals[2] == 0, "the checker accepted {} mutants that run wrong", totals[2]);
    Ok(())
}
