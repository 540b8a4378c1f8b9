//! `cargo xtask allocation`: the tables of `docs/allocation.md`, from the yardstick programs.

use crate::build::Build;
use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use rayon::prelude::*;
use std::collections::BTreeSet;
use vliw::Target;
use vliw::ir::{Function, Value};
use vliw::liveness::Mode;
use vliw::regalloc::demand;
use vliw_testsuite::kernels::{self, Kernel};
use vliw_testsuite::random;

const MODES: [Mode; 4] = [Mode::Plain, Mode::FirstDef, Mode::FirstDefExact, Mode::Partition];

#[derive(Clone, Copy, clap::ValueEnum)]
enum Topic {
    Spill,
    Allocator,
    Order,
    Liveness,
}

#[derive(clap::Args)]
pub struct Args {
    /// The option to vary
    topic: Topic,
    /// A machine's name or file, instead of all the built-in ones
    #[arg(long)]
    target: Option<String>,
    /// Limits on the general registers; 0 for none
    #[arg(long, value_delimiter = ',', default_value = "12,16")]
    general: Vec<u32>,
    /// Instead of the yardstick, this many random programs that use register pairs
    #[arg(long, value_name = "COUNT")]
    pairs: Option<u64>,
    /// Also print each program's figures
    #[arg(long)]
    programs: bool,
}

impl Topic {
    /// The option and its values, with the baseline first.
    fn choices(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Topic::Spill => ("spill", &["local", "everywhere", "region", "split", "best"]),
            Topic::Allocator => ("allocator", &["briggs", "chaitin", "pbqp"]),
            Topic::Order => ("order", &["both", "before", "after", "integrated"]),
            Topic::Liveness => {
                ("liveness", &["plain", "first-def", "first-def-exact", "partition"])
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Figures {
    cycles: f64,
    spill_ops: f64,
    seconds: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let machines = crate::build::wide_machines(args.target.as_deref());
    let (option, values) = args.topic.choices();
    let mut rows = Vec::new();
    for machine in machines {
        let target = vliw::load_target(machine)?;
        let programs = programs(args.pairs, &target)?;
        for &limit in &args.general {
            let limit =
                if limit == 0 { String::new() } else { format!("registers=general={limit}") };
            let column = |value| {
                let options = format!("{option}={value} {limit}");
                let measured = |kernel: &Kernel| {
                    measure(kernel, &target, &options)
                        .with_context(|| format!("{} with {options}", kernel.name))
                };
                programs.par_iter().map(measured).collect::<Result<Vec<_>>>()
            };
            let columns = values.iter().map(column).collect::<Result<Vec<_>>>()?;
            if args.programs {
                print_programs(&programs, values, &columns);
            }
            let general = limit.rsplit_once('=').map_or("all", |(_, count)| count);
            for (value, column) in values.iter().zip(&columns) {
                rows.push(
                    [machine, general, value]
                        .map(String::from)
                        .into_iter()
                        .chain(summary(column, &columns[0]))
                        .collect(),
                );
            }
        }
        if matches!(args.topic, Topic::Liveness) {
            print_demand(&programs, &target, args.programs)?;
        }
    }
    print(
        &["machine", "general", option, "cycles", "spill operations", "in all", "allocation, ms"],
        rows,
    );
    Ok(())
}

fn programs(pairs: Option<u64>, target: &Target) -> Result<Vec<Kernel>> {
    let program = |seed| crate::random::interpret(seed, &random::pair_program(seed), target);
    match pairs {
        Some(count) => (0..count).map(program).collect(),
        None => Ok(kernels::yardstick().into_iter().map(|(kernel, _)| kernel).collect()),
    }
}

fn measure(kernel: &Kernel, target: &Target, options: &str) -> Result<Figures> {
    let build = Build::new(kernel, target, options)?;
    let run = build.simulate(false)?;
    let times = build.compiled.times.iter().filter(|(pass, _)| *pass == "allocate");
    let seconds = times.map(|(_, time)| time.as_secs_f64()).sum();
    Ok(Figures {
        cycles: run.measured_cycles as f64,
        spill_ops: run.executed_spill_ops as f64,
        seconds,
    })
}

/// Geometric means of the ratios to the baseline; for spill operations, of the programs in which the
/// baseline has any.
fn summary(column: &[Figures], baseline: &[Figures]) -> [String; 4] {
    let pairs = || column.iter().zip(baseline);
    let cycles = mean(pairs().map(|(own, base)| own.cycles / base.cycles));
    let spilling = pairs().filter(|(_, base)| base.spill_ops > 0.0);
    let spill_ops = mean(spilling.map(|(own, base)| own.spill_ops.max(1.0) / base.spill_ops));
    let total = |figure: fn(&Figures) -> f64| column.iter().map(figure).sum::<f64>();
    [
        format!("{cycles:.3}"),
        if spill_ops.is_nan() { "-".into() } else { format!("{spill_ops:.2}") },
        total(|own| own.spill_ops).to_string(),
        format!("{:.0}", 1e3 * total(|own| own.seconds)),
    ]
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number.ln(), count + 1.0));
    f64::exp(sum / count)
}

fn print_programs(programs: &[Kernel], values: &[&str], columns: &[Vec<Figures>]) {
    let row = |(index, kernel): (usize, &Kernel)| {
        let cells = columns
            .iter()
            .map(|column| format!("{} / {}", column[index].cycles, column[index].spill_ops));
        [kernel.name.clone()].into_iter().chain(cells).collect()
    };
    print(
        &[&["cycles / spill operations"], values].concat(),
        programs.iter().enumerate().map(row).collect(),
    );
}

/// The general registers and interference edges of the scheduled functions that have guards.
fn print_demand(programs: &[Kernel], target: &Target, each: bool) -> Result<()> {
    let options = vliw::Options {
        stop_after: Some("schedule".into()),
        pipeline: false,
        ..Default::default()
    };
    let (mut rows, mut totals) = (Vec::new(), [(0, [[0; 2]; MODES.len()]); 2]);
    for kernel in programs {
        let program = vliw::parse(&kernel.text, &kernel.path.display().to_string(), target)?;
        let module = vliw::compile(&program, target, &options)?.module;
        for function in &module.functions {
            let Some(guards) = guards(function, target) else { continue };
            let figures = MODES.map(|mode| {
                let own = demand(function, target, mode, target.general());
                [own.registers, own.graph.edge_count()]
            });
            let (count, sums) = &mut totals[guards as usize];
            *count += 1;
            sums.as_flattened_mut()
                .iter_mut()
                .zip(figures.as_flattened())
                .for_each(|(sum, own)| *sum += own);
            let name = format!("{}: {}, {guards:?}", kernel.name, module.name(function.symbol));
            rows.extend(each.then_some((name, figures)));
        }
    }
    let kinds = [Guards::Updates, Guards::Temporaries].into_iter().zip(totals);
    rows.extend(kinds.map(|(guards, (count, sums))| (format!("{count} with {guards:?}"), sums)));
    let row = |(name, figures): (String, [[usize; 2]; MODES.len()])| {
        let cells = figures.map(|[registers, edges]| format!("{registers} / {edges}"));
        [name].into_iter().chain(cells).collect()
    };
    let corner = format!("{}: registers / edges", target.name);
    print(
        &[&[corner.as_str()], Topic::Liveness.choices().1].concat(),
        rows.into_iter().map(row).collect(),
    );
    Ok(())
}

/// What a function writes to general registers under guards.
#[derive(Clone, Copy, Debug)]
enum Guards {
    /// Only values that it also writes without one, as a select does. No analysis shortens those.
    Updates,
    /// Also a value that it never writes without one.
    Temporaries,
}

fn guards(function: &Function, target: &Target) -> Option<Guards> {
    let written = |guarded: bool| -> BTreeSet<Value> {
        let ops = function.ops().filter(|op| op.guard.is_some() == guarded);
        let is_general = |value: &Value| {
            let data = function.values[*value];
            data.file == Some(target.general()) && data.reg.is_none()
        };
        ops.flat_map(|op| op.results.iter().copied()).filter(is_general).collect()
    };
    let (guarded, plain) = (written(true), written(false));
    let guards = if guarded.is_subset(&plain) { Guards::Updates } else { Guards::Temporaries };
    (!guarded.is_empty()).then_some(guards)
}

fn print(header: &[&str], rows: Vec<Vec<String>>) {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    println!("{table}\n");
}
