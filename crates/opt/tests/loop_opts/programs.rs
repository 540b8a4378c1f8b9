//! Whole programs.

use super::{optimise, target};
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
