//! Whole programs.

use super::{optimise, target};
use crate::support::{checked_run, parse};
use vliw_sim::{RunOptions, interpret};

#[test]
fn the_yardstick_keeps_its_results() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/kernels/yardstick");
    for line in std::fs::read_to_string(format!("{folder}/baseline.tsv")).unwrap().lines().skip(1) {
        let [name, expected, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let text = std::fs::read_to_string(format!("{folder}/{name}.ll")).unwrap();
        let mut module = vliw_llvm::import(&text, name).unwrap();
        module.functions.iter_mut().for_each(|function| vliw_opt::resolve_fmuladd(function, true));
        for target in ["itanium", "elbrus"].map(target) {
            let outcome = interpret(&optimise(&module, target, |_| true), &RunOptions::default());
            assert_eq!(outcome.unwrap().result.to_string(), expected, "{name} on {}", target.name);
        }
    }
}

#[test]
fn kernels_and_random_programs_keep_their_results() {
    let kernels = vliw_testsuite::kernels::all().into_iter().map(|kernel| kernel.text.to_owned());
    let seeds = 0..super::seeds(30);
    for (number, text) in kernels.chain(seeds.map(vliw_testsuite::random::program)).enumerate() {
        let mut module = parse(&text);
        module.functions.iter_mut().for_each(|function| vliw_opt::resolve_fmuladd(function, true));
        let optimised = optimise(&module, target(["itanium", "elbrus"][number % 2]), |_| true);
        let [expected, found] =
            [module, optimised].map(|module| checked_run(&module, &RunOptions::default()).unwrap());
        assert_eq!(found, expected, "program {number}");
    }
}
