//! Whole programs, as clang wrote them.

use std::fs;

#[test]
fn every_yardstick_program_imports() {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/kernels/yardstick");
    let baseline = fs::read_to_string(format!("{directory}/baseline.tsv")).unwrap();
    for row in baseline.lines().skip(1) {
        let name = row.split('\t').next().unwrap();
        let text = fs::read_to_string(format!("{directory}/{name}.ll")).unwrap();
        let module = vliw_llvm::import(&text, name).unwrap();
        assert!(module.function("kernel").unwrap().noinline, "{name}");
    }
}
