//! Whole programs give the same result after every pass.

use crate::support::{checked_run, parse, run_pipeline, target};
use vliw_ir::Module;
use vliw_sim::RunOptions;
use vliw_target::Target;

fn keeps_its_result(name: &str, mut module: Module, target: &Target) {
    let run = |module: &Module| checked_run(module, &RunOptions::default());
    let expected = Ok(run(&module).unwrap());
    run_pipeline(&mut module, target, |pass, module| {
        assert_eq!(run(module), expected, "{name} after {pass}");
    });
}

#[test]
fn random_programs() {
    let targets = [target("itanium"), target("elbrus")];
    for (seed, target) in (0..100).zip(targets.iter().cycle()) {
        let module = parse(&vliw_testsuite::random::program(seed));
        keeps_its_result(&format!("seed {seed}"), module, target);
    }
}

#[test]
fn kernels() {
    let target = target("elbrus");
    for kernel in vliw_testsuite::kernels::all() {
        keeps_its_result(&kernel.name, parse(&kernel.text), &target);
    }
}

#[test]
fn a_machine_without_guards_gets_none() {
    let mut target = target("elbrus");
    target.guards = None;
    for seed in 100..140 {
        let module = parse(&vliw_testsuite::random::program(seed));
        keeps_its_result(&format!("seed {seed}"), module, &target);
    }
    let mut module = parse(include_str!("files/if_convert.vir"));
    run_pipeline(&mut module, &target, |_, _| {});
    let mut ops = module.functions.iter().flat_map(|function| function.ops());
    assert!(ops.all(|op| op.guard.is_none() || !op.edges.is_empty()));
    assert_eq!(module.function("diamond").unwrap().layout.len(), 1);
}
