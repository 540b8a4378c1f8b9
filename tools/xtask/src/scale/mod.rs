//! `cargo xtask scale`: checks that compile time and memory grow in step with a function's size.
//!
//! Each compilation is a process of its own, so that its memory can be measured and an overflow of
//! its stack is seen. The cost of compiling an empty function is taken off every figure.

mod shapes;

use crate::usage::Usage;
use anyhow::{Result, ensure};
use clap::ValueEnum;
use shapes::Shape;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const GROWTH: usize = 10;
/// A pass is listed if it grows too fast and takes this share of the larger compilation.
const NOTABLE_SHARE: f64 = 0.05;

#[derive(clap::Args)]
pub struct Args {
    /// All of them, if none is named
    shapes: Vec<Shape>,
    /// Operations in the smaller function
    #[arg(long, default_value_t = 10_000)]
    size: usize,
    /// A machine's name or file, instead of all the built-in ones
    #[arg(long)]
    target: Option<String>,
    /// The best of so many runs counts
    #[arg(long, default_value_t = 1)]
    runs: u32,
    /// How many times the time and memory the larger function may take
    #[arg(long, default_value_t = 15.0)]
    most: f64,
    /// Print the smaller function of each shape, and compile nothing
    #[arg(long)]
    print: bool,
    /// Be the process that is measured, and write the time of each pass to this file
    #[arg(long, hide = true)]
    times: Option<PathBuf>,
}

struct Cost {
    usage: Usage,
    /// Wall time, in seconds.
    passes: Vec<(String, f64)>,
}

pub fn run(args: &Args) -> Result<()> {
    let shapes = if args.shapes.is_empty() { Shape::value_variants() } else { &args.shapes };
    let machines = crate::build::machines(args.target.as_deref());
    if args.print {
        shapes.iter().for_each(|shape| print!("{}", shape.function(args.size)));
        return Ok(());
    }
    if let Some(path) = &args.times {
        let times = compile(&shapes[0].function(args.size), machines[0])?;
        return Ok(fs::write(path, serde_json::to_string(&times)?)?);
    }
    let mut failures = 0;
    for machine in machines {
        let empty = measure(Shape::LongBlock, 0, machine, 3)?;
        for &shape in shapes {
            let small = measure(shape, args.size, machine, args.runs)?;
            let large = measure(shape, GROWTH * args.size, machine, args.runs)?;
            print!("{machine:8} {:13}", shape.to_string());
            failures += usize::from(!report(empty.usage, &small, &large, args.most));
        }
    }
    ensure!(
        failures == 0,
        "{failures} shapes cost over {} times as much at {GROWTH} times the size",
        args.most
    );
    Ok(())
}

fn compile(text: &str, machine: &str) -> Result<Vec<(&'static str, f64)>> {
    let target = vliw::load_target(machine)?;
    let program = vliw::parse(text, "shape.vir", &target)?;
    // With a number of jobs the work is on a pool's thread, whose stack is the small one.
    let compiled =
        vliw::compile(&program, &target, &vliw::Options { jobs: 1, ..Default::default() })?;
    compiled.assembly()?;
    Ok(compiled.times.iter().map(|(pass, time)| (*pass, time.as_secs_f64())).collect())
}

fn measure(shape: Shape, size: usize, machine: &str, runs: u32) -> Result<Cost> {
    let times = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["scale", &shape.to_string(), "--size", &size.to_string(), "--target", machine]);
    let usage = Usage::best_of(runs, command.arg("--times").arg(times.path()))?;
    Ok(Cost { usage, passes: serde_json::from_str(&fs::read_to_string(times.path())?)? })
}

/// Prints the growth, and says whether it is within bounds.
fn report(empty: Usage, small: &Cost, large: &Cost, most: f64) -> bool {
    let growth =
        |of: fn(Usage) -> f64| (of(large.usage) - of(empty)) / (of(small.usage) - of(empty));
    let (time, memory) = (growth(|usage| usage.cpu), growth(|usage| usage.memory));
    let Usage { cpu, wall, memory: peak } = large.usage;
    print!("time {time:5.1}x to {cpu:6.2} s, memory {memory:5.1}x to {peak:4.0} MB");
    for ((pass, before), (_, after)) in small.passes.iter().zip(&large.passes) {
        if *after > most * before && *after > NOTABLE_SHARE * wall {
            print!("; {pass} {:.0}x ({:.0}%)", after / before, 100.0 * after / wall);
        }
    }
    println!();
    time <= most && memory <= most
}
