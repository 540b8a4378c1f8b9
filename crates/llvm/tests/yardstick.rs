//! Whole programs, as clang wrote them, return what their native builds do.

use crate::programs::run;
use std::fs;

#[test]
fn every_program_returns_its_baseline_result() {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testsuite/kernels/yardstick");
    let baseline = fs::read_to_string(format!("{directory}/baseline.tsv")).unwrap();
    for row in baseline.lines().skip(1) {
        let columns: Vec<&str> = row.split('\t').collect();
        let text = fs::read_to_string(format!("{directory}/{}.ll", columns[0])).unwrap();
        assert_eq!(run(&text, "main", &[]).to_string(), columns[1], "{}", columns[0]);
    }
}
