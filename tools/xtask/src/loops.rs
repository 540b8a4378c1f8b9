//! `cargo xtask loops`: how many of the yardstick's loops are pipelined, how well, and to what gain.

use crate::build::Build;
use anyhow::{Context, Result, ensure};
use comfy_table::{Table, presets};
use rayon::prelude::*;
use vliw::Target;
use vliw::modulo::{Declined, Form, LoopReport};
use vliw_testsuite::kernels::{self, Kernel};

/// The machines that the goals are set for.
const MACHINES: [&str; 2] = ["elbrus", "itanium"];
/// The most that pipelining may slow a program, as a ratio of cycles.
const WORST_SLOWDOWN: f64 = 1.02;

struct Goal {
    name: &'static str,
    percent: usize,
    /// Whether a loop meets the goal, or `None` if the goal is not about it.
    judge: fn(&LoopReport) -> Option<bool>,
}

const GOALS: [Goal; 3] = [
    Goal {
        name: "call-free loops that are pipelined, or no slower as they are",
        percent: 90,
        judge: |report| match report.outcome {
            Err(Declined::Call { .. }) => None,
            Ok(_) | Err(Declined::NoGain { .. }) => Some(true),
            Err(_) => Some(false),
        },
    },
    Goal {
        name: "pipelined loops at max(ResMII, RecMII), or proved unable to reach it",
        percent: 97,
        judge: |report| {
            let done = report.outcome.as_ref().ok()?;
            Some(done.proved_minimal || done.ii == report.res_mii.max(report.rec_mii))
        },
    },
    Goal {
        name: "rotating kernels within MaxLive + 1 rotation steps",
        percent: 95,
        judge: |report| {
            let done = report.outcome.as_ref().ok()?;
            (done.form == Form::Rotating).then_some(done.excess <= 1)
        },
    },
];

#[derive(clap::Args)]
pub struct Args {
    /// Compiler options, as in "order=after"
    #[arg(long, default_value = "")]
    options: String,
}

struct Program {
    name: String,
    /// Each innermost loop, with its function's name.
    loops: Vec<(String, LoopReport)>,
    /// The kernel's cycles with and without pipelining.
    on: u64,
    off: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let mut are_met = true;
    for machine in MACHINES {
        let target = vliw::load_target(machine)?;
        let programs = kernels::yardstick().into_par_iter().map(|(kernel, _)| {
            measure(&kernel, &target, &args.options).context(kernel.name.clone())
        });
        let programs: Vec<Program> = programs.collect::<Result<_>>()?;
        println!("# {machine}\n");
        are_met &= print_cycles(&programs);
        for goal in &GOALS {
            are_met &= print_share(goal, &programs);
        }
        println!();
    }
    ensure!(are_met, "a goal is missed");
    Ok(())
}

fn measure(kernel: &Kernel, target: &Target, options: &str) -> Result<Program> {
    let on = Build::new(kernel, target, options)?;
    let off = Build::new(kernel, target, &format!("{options} pipeline=off"))?;
    let loops = on.compiled.functions.iter().flat_map(|function| {
        function.loops.iter().map(|report| (function.name.clone(), report.clone()))
    });
    Ok(Program {
        name: kernel.name.clone(),
        loops: loops.collect(),
        on: on.simulate(false)?.measured_cycles,
        off: off.simulate(false)?.measured_cycles,
    })
}

/// Returns whether no program is slowed too much.
fn print_cycles(programs: &[Program]) -> bool {
    let ratio = |program: &Program| program.on as f64 / program.off as f64;
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(["program", "on", "off", "on / off"]);
    table.add_rows(programs.iter().map(|own| {
        [own.name.clone(), own.on.to_string(), own.off.to_string(), format!("{:.3}", ratio(own))]
    }));
    let mean = programs.iter().map(|own| ratio(own).ln()).sum::<f64>() / programs.len() as f64;
    println!("{table}\n\ngeometric mean of on / off: {:.3}", mean.exp());
    let slowed = Vec::from_iter(programs.iter().filter(|own| ratio(own) > WORST_SLOWDOWN));
    slowed.iter().for_each(|program| println!("  {} is slower pipelined", program.name));
    slowed.is_empty()
}

/// Lists the loops that miss `goal`, and returns whether enough meet it.
fn print_share(goal: &Goal, programs: &[Program]) -> bool {
    let (mut all, mut misses) = (0, Vec::new());
    for program in programs {
        for (function, report) in &program.loops {
            let Some(is_met) = (goal.judge)(report) else { continue };
            all += 1;
            if !is_met {
                misses.push(format!("{}, `{function}`: {}", program.name, describe(report)));
            }
        }
    }
    let met = all - misses.len();
    let share = 100.0 * met as f64 / all as f64;
    println!("{}: {met} of {all}, {share:.1}% (goal {}%)", goal.name, goal.percent);
    misses.iter().for_each(|miss| println!("  {miss}"));
    all > 0 && 100 * met >= goal.percent * all
}

fn describe(report: &LoopReport) -> String {
    let fate = match &report.outcome {
        Ok(done) => format!(
            "II {} for bounds {} and {}; {} rotating registers for {} live",
            done.ii, report.res_mii, report.rec_mii, done.rotating, done.max_live
        ),
        Err(why) => why.to_string(),
    };
    format!("line {}, {} operations: {fate}", report.line, report.operations)
}
