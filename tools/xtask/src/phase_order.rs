//! `cargo xtask phase-order`: scheduling before register allocation against scheduling after it.
//! It repeats the experiment of table 2.1 of Bokhanko's dissertation, and prints Markdown.

use crate::corpus::suites;
use anyhow::{Result, ensure};
use comfy_table::{CellAlignment, Table, presets};
use indicatif::ProgressBar;
use std::cmp::Ordering;
use vliw::report::{Comparison, Metric, Row};
use vliw::{Experiment, MachineOptions, Program, parse_axis};

const LIBRARIES: [&str; 3] = ["zlib", "bzip2", "lz4"];

const HEADER: [&str; 9] = [
    "Program",
    "Wide, before",
    "after",
    "ratio",
    "Spill ops, before",
    "after",
    "Cycles, before",
    "after",
    "ratio",
];

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "elbrus")]
    target: String,
    /// How many general registers are few
    #[arg(long, default_value_t = 16)]
    few: u32,
}

/// A program's rows with scheduling before and after allocation, all else equal.
struct Pair<'a> {
    before: &'a Row,
    after: &'a Row,
}

pub fn run(args: &Args) -> Result<()> {
    let mut programs = Vec::new();
    for (kernel, _) in vliw_testsuite::kernels::yardstick() {
        programs.push(Program {
            name: kernel.name,
            files: vec![kernel.path],
            ..Program::default()
        });
    }
    let yardstick = measure(args, programs, Some("kernel"))?;
    let library = |&name: &&str| {
        let files = suites::library(name)?.llvm_files()?;
        Ok(Program { name: name.into(), files, ..Program::default() })
    };
    let libraries = measure(args, LIBRARIES.iter().map(library).collect::<Result<_>>()?, None)?;
    for mean in pairs(&yardstick.means) {
        let alike = |pair: &Pair<'_>| pair.before.variant == mean.before.variant;
        let [small, large] =
            [&yardstick, &libraries].map(|own| Vec::from_iter(pairs(&own.rows).filter(alike)));
        println!(
            "### {}\n",
            yardstick.setup.describe(&mean.before.variant).replace("order=before ", "")
        );
        println!("{}\n", table([&mean].into_iter().chain(&large)));
        println!("{}\n", tally(&Vec::from_iter(small.iter().chain(&large))));
    }
    let failures = Vec::from_iter(yardstick.failures().chain(libraries.failures()));
    for (row, failure) in &failures {
        eprintln!(
            "{} {}: {}",
            row.program,
            yardstick.setup.describe(&row.variant),
            failure.message
        );
    }
    ensure!(
        failures.is_empty(),
        "{} cell(s) failed, and their programs are left out",
        failures.len()
    );
    Ok(())
}

fn measure(args: &Args, programs: Vec<Program>, function: Option<&str>) -> Result<Comparison> {
    let mut experiment = Experiment {
        programs,
        targets: vec![args.target.clone()],
        machine: MachineOptions { measure: function.map(Into::into), ..MachineOptions::default() },
        ..Experiment::default()
    };
    experiment.axes.push(parse_axis(&format!("registers=all,general={}", args.few))?);
    let bar = ProgressBar::no_length();
    let comparison = experiment.run(|_, count| {
        bar.set_length(count as u64);
        bar.inc(1);
    })?;
    bar.finish_and_clear();
    Ok(comparison)
}

fn pairs(rows: &[Row]) -> impl Iterator<Item = Pair<'_>> {
    let all = rows.as_chunks().0.iter().map(|[before, after]| Pair { before, after });
    all.filter(|pair| pair.before.failure.is_none() && pair.after.failure.is_none())
}

fn wide(row: &Row) -> f64 {
    row.figures[Metric::WideInstructions].unwrap_or_default()
}

fn spill_ops(row: &Row) -> f64 {
    [Metric::Spills, Metric::Fills].iter().filter_map(|&metric| row.figures[metric]).sum()
}

fn cycles(row: &Row) -> f64 {
    row.figures[Metric::MeasuredCycles].or(row.figures[Metric::Cycles]).unwrap_or_default()
}

impl Pair<'_> {
    fn ratio(&self, figure: fn(&Row) -> f64) -> f64 {
        figure(self.after) / figure(self.before)
    }
}

fn table<'a>(pairs: impl Iterator<Item = &'a Pair<'a>>) -> Table {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(HEADER);
    for pair in pairs {
        let both = |figure: fn(&Row) -> f64| {
            [pair.before, pair.after].map(|row| format!("{:.0}", figure(row)))
        };
        let ratio = |figure| [format!("{:.3}", pair.ratio(figure))];
        let name = [pair.before.program.replace("mean of", "yardstick of")];
        table.add_row(
            [&name[..], &both(wide), &ratio(wide), &both(spill_ops), &both(cycles), &ratio(cycles)]
                .concat(),
        );
    }
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}

/// How many single programs bear out each part of the claim.
fn tally(pairs: &[&Pair<'_>]) -> String {
    let count = |figure: fn(&Row) -> f64| {
        [Ordering::Greater, Ordering::Less].map(|wanted| {
            pairs
                .iter()
                .filter(|pair| figure(pair.after).total_cmp(&figure(pair.before)) == wanted)
                .count()
        })
    };
    let ([slower, faster], [larger, smaller], [more, fewer]) =
        (count(cycles), count(wide), count(spill_ops));
    format!(
        "Of {} programs, scheduling after makes {slower} slower and {faster} faster, {larger} larger and\n\
         {smaller} smaller; it spills less in {fewer} and more in {more}.",
        pairs.len()
    )
}
