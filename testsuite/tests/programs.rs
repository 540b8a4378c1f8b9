//! Whole programs through the whole pipeline.

use crate::machines::{self, BUILT_IN};
use vliw::{Compiled, MachineOptions, Options, PASSES, Run, RunOptions, Target};
use vliw_testsuite::kernels::{self, Kernel};
use vliw_testsuite::random;

const ORDERS: [&str; 3] = ["order=both", "order=before", "order=after"];

fn compile<'a>(text: &str, name: &str, target: &'a Target, options: &Options) -> Compiled<'a> {
    vliw::parse(text, name, target)
        .and_then(|program| vliw::compile(&program, target, options))
        .unwrap_or_else(|error| panic!("{name} on {}: {error}", target.name))
}

fn build<'a>(kernel: &Kernel, target: &'a Target, options: &Options) -> Compiled<'a> {
    compile(&kernel.text, &kernel.path.display().to_string(), target, options)
}

/// Fails unless `compiled` returns what `kernel` states.
fn run(kernel: &Kernel, compiled: &Compiled, context: &str) -> Run {
    let context = format!("{} on {}, {context}", kernel.name, compiled.target.name);
    let (image, machine) = (compiled.image().unwrap(), MachineOptions::default());
    let run = vliw::sim::simulate(&image, compiled.target, &RunOptions::default(), &machine)
        .unwrap_or_else(|fault| panic!("{context}: {fault}"));
    assert_eq!(run.result, kernel.expected, "{context}");
    run
}

fn run_in_every_order(kernels: &[Kernel], machine: &str) {
    let target = machines::named(machine);
    for kernel in kernels {
        for order in ORDERS {
            run(kernel, &build(kernel, &target, &Options::from_pairs(order).unwrap()), order);
        }
    }
}

fn yardstick() -> Vec<Kernel> {
    let programs = Vec::from_iter(kernels::yardstick().into_iter().map(|(kernel, _)| kernel));
    assert_eq!(programs.len(), 24);
    programs
}

fn named(name: &str) -> Kernel {
    kernels::all().into_iter().chain(yardstick()).find(|kernel| kernel.name == name).unwrap()
}

#[test]
fn the_yardstick_returns_its_baseline_on_elbrus() {
    run_in_every_order(&yardstick(), "elbrus");
}

#[test]
fn the_yardstick_returns_its_baseline_on_itanium() {
    run_in_every_order(&yardstick(), "itanium");
}

#[test]
fn kernels_return_what_they_state() {
    let kernels = Vec::from_iter(kernels::all().into_iter().chain(kernels::instructions()));
    BUILT_IN.iter().for_each(|machine| run_in_every_order(&kernels, machine));
}

/// Under the seed's own options, none of which may be given up for the checker's sake.
fn run_random(seed: u64, target: &Target) {
    let pairs = random::options(seed);
    let options = Options { verify_each: true, ..Options::from_pairs(&pairs).unwrap() };
    let name = format!("seed {seed} ({pairs}) on {}", target.name);
    let machine = MachineOptions { defer_loads: seed % 2 == 1, ..Default::default() };
    let compiled = compile(&random::program(seed), &name, target, &options);
    assert!(compiled.functions.iter().all(|report| report.unproved.is_empty()), "{name}");
    if let Err(error) = compiled.run(&RunOptions::default(), &machine) {
        panic!("{name}: {error}");
    }
}

#[test]
fn random_programs_agree_with_the_interpreter() {
    for target in BUILT_IN.map(machines::named) {
        (0..60).for_each(|seed| run_random(seed, &target));
    }
}

#[test]
fn random_programs_that_are_hard_to_prove_are_proved() {
    let seeds = [
        (102, "itanium"),    // A guarded constant crosses a cut.
        (308, "embedded"),   // A load rises round a loop into its own block.
        (4170, "elbrus"),    // A cycle reads and writes one value under disjoint guards.
        (6306, "itanium"),   // A later stage reads what neither of two guards wrote.
        (7864, "itanium"),   // A store that never acts sinks below a pipeline's back edge.
        (10281, "embedded"), // An epilogue drops a dead load.
        (13472, "embedded"), // So does the trip of the store that passes it.
        (15373, "elbrus"),   // Disjoint guards are stale in a stage that has not filled.
        (16252, "embedded"), // The next trip's copy runs before the original's block.
        (20002, "itanium"),  // A prologue's load sinks below its exit.
    ];
    seeds.into_iter().for_each(|(seed, machine)| run_random(seed, &machines::named(machine)));
}

#[test]
fn a_changed_description_changes_the_schedule() {
    let intervals = |kernel: &Kernel, target: &Target| {
        let compiled = build(kernel, target, &Options::default());
        run(kernel, &compiled, "edited");
        let report = compiled.functions.iter().find(|report| report.name == "kernel").unwrap();
        let pipelined = report.loops.iter().filter_map(|own| own.outcome.as_ref().ok());
        pipelined.map(|done| done.ii).min()
    };
    let changes = [
        ("dot", "itanium", r#""f0-f1", latency: 4"#, r#""f0-f1", latency: 5"#, [4, 5]),
        ("dot", "elbrus", r#"alc4", latency: 6"#, r#"alc4", latency: 7"#, [4, 5]),
        ("daxpy", "itanium", r#""m0-m3", latency: 6"#, r#""m0", latency: 6"#, [1, 2]),
        ("daxpy", "elbrus", r#""alc0 alc2 alc3 alc5""#, r#""alc0""#, [1, 2]),
    ];
    for (name, machine, old, new, expected) in changes {
        let targets = [machines::named(machine), machines::edited(machine, &[(old, new)])];
        let kernel = named(name);
        assert_eq!(targets.map(|target| intervals(&kernel, &target)), expected.map(Some), "{new}");
    }
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    for target in BUILT_IN.map(machines::named) {
        for seed in 100..106 {
            let text = random::program(seed);
            let [one, two] = [1, 2].map(|jobs| {
                let options = Options { jobs, ..Options::default() };
                compile(&text, "random.vir", &target, &options).assembly().unwrap()
            });
            assert!(one == two, "seed {seed} on {}", target.name);
        }
    }
}

#[test]
fn a_program_printed_after_any_pass_can_be_continued() {
    let kernels = ["daxpy", "string_length", "bytecode", "gcd", "dsp_adpcm"].map(named);
    for target in BUILT_IN.map(machines::named) {
        for (kernel, pass) in kernels.iter().flat_map(|own| PASSES.iter().map(move |p| (own, p))) {
            let name = Some(pass.name.to_owned());
            let stop = Options { stop_after: name.clone(), ..Options::default() };
            let start = Options { start_after: name, ..Options::default() };
            let text = build(kernel, &target, &stop).ir();
            let file = format!("{} after {}", kernel.name, pass.name);
            run(kernel, &compile(&text, &file, &target, &start), pass.name);
        }
    }
}
