//! `cargo xtask bench`: the yardstick programs' cycles and code size, beside GCC's.

use crate::build::Build;
use crate::oracle::{self, Referee};
use anyhow::{Context, Result, ensure};
use comfy_table::{CellAlignment, Table, presets};
use rayon::prelude::*;
use vliw::Target;
use vliw::target::RegSet;
use vliw_testsuite::kernels::{self, Baseline, Kernel};

/// The machine that has no referee, and is measured on the simulator.
const SIMULATED: &str = "elbrus";

const HEADER: [&str; 10] = [
    "program",
    "cycles",
    "GCC -O2",
    "GCC best",
    "-O2 / ours",
    "best / ours",
    "bytes",
    "GCC bytes",
    "ours / GCC",
    "Elbrus cycles",
];

#[derive(clap::Args)]
pub struct Args {
    /// Only the programs whose names contain this
    filter: Option<String>,
    /// Measure the twelve programs that the compiler is not tuned on
    #[arg(long)]
    held_out: bool,
    /// Compiler options, as in "order=after pipeline=off"
    #[arg(long, default_value = "")]
    options: String,
}

/// A line of the table: one program, or the geometric means of several.
struct Row {
    name: String,
    /// Our cycles, GCC's at -O2 and at its best, our bytes, GCC's, and our simulated cycles.
    figures: [f64; 6],
}

pub fn run(args: &Args) -> Result<()> {
    let referee = Referee::build()?;
    let targets = [vliw::load_target(oracle::MACHINE)?, vliw::load_target(SIMULATED)?];
    let mut programs = if args.held_out { kernels::held_out() } else { kernels::yardstick() };
    programs.retain(|(kernel, _)| kernel.name.contains(args.filter.as_deref().unwrap_or_default()));
    ensure!(!programs.is_empty(), "no program has such a name");
    let rows = programs.par_iter().map(|(kernel, gcc)| {
        measure(&referee, &targets, kernel, gcc, &args.options).context(kernel.name.clone())
    });
    let rows: Vec<Row> = rows.collect::<Result<_>>()?;
    let groups = rows.chunk_by(|a, b| group(a) == group(b));
    let means = groups.map(|rows| mean(group(&rows[0]), rows)).chain([mean("all", &rows)]);
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(HEADER);
    table.add_rows(rows.iter().map(cells).chain(means.map(|row| cells(&row))));
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    println!("{table}");
    Ok(())
}

fn measure(
    referee: &Referee,
    targets: &[Target; 2],
    kernel: &Kernel,
    gcc: &Baseline,
    options: &str,
) -> Result<Row> {
    let build = Build::new(kernel, &targets[0], options)?;
    let (_, verdict) = referee.compare(&build, false)?;
    let cycles = verdict.measured.context("the referee measured nothing")?.cycles;
    require_tight_frames(&build)?;
    let bytes = oracle::code_bytes(&build.assembly())?;
    let simulated = Build::new(kernel, &targets[1], options)?.simulate(false)?.measured_cycles;
    let figures = [cycles, gcc.o2_cycles, gcc.best_cycles, bytes, gcc.best_bytes, simulated];
    Ok(Row { name: kernel.name.clone(), figures: figures.map(|figure| figure as f64) })
}

/// The timing model charges nothing for a window, so each must hold only registers that are named.
fn require_tight_frames(build: &Build) -> Result<()> {
    let target = build.compiled.target;
    let locals = &target.window.as_ref().context("the machine has no window")?.locals;
    for function in &build.compiled.module.functions {
        let values = function.ops().flat_map(|op| op.uses().chain(op.results.iter().copied()));
        let named: RegSet = values.filter_map(|value| function.values[value].reg).collect();
        let needed = named | target.rotating_registers(function);
        let mut frame =
            locals.iter().take(function.frame.locals as usize).skip(function.param_types.len());
        ensure!(
            frame.all(|&reg| needed.contains(reg)),
            "a frame has a register that nothing names"
        );
    }
    Ok(())
}

fn group(row: &Row) -> &str {
    row.name.split('_').next().unwrap_or_default()
}

fn mean(name: &str, rows: &[Row]) -> Row {
    let figures = std::array::from_fn(|column| {
        (rows.iter().map(|row| row.figures[column].ln()).sum::<f64>() / rows.len() as f64).exp()
    });
    Row { name: format!("geometric mean, {name}"), figures }
}

fn cells(row: &Row) -> [String; HEADER.len()] {
    let [cycles, o2, best, bytes, gcc_bytes, simulated] = row.figures;
    let (whole, ratio) =
        (|figure: f64| format!("{figure:.0}"), |figure: f64| format!("{figure:.2}"));
    [
        row.name.clone(),
        whole(cycles),
        whole(o2),
        whole(best),
        ratio(o2 / cycles),
        ratio(best / cycles),
        whole(bytes),
        whole(gcc_bytes),
        ratio(bytes / gcc_bytes),
        whole(simulated),
    ]
}
