//! `vliw run`: results, faults and limits.

use crate::Folder;
use serde_json::Value;

#[test]
fn a_program_that_ends_exits_with_0_whatever_it_returns() {
    let folder = Folder::new();
    assert!(folder.succeeds("run sum.vir").starts_with("hello\nresult  45\ncycles  "));
    folder.write("exit.vir", "func main() -> i32 {\n call @exit(3:i32)\n return 0\n}");
    assert!(folder.succeeds("run exit.vir").starts_with("result  3\n"));
}

#[test]
fn an_entry_takes_integer_arguments() {
    let folder = Folder::new();
    folder.write("f.vir", "func f(a: i64, b: i64) -> i64 {\n d = sub a, b\n return d\n}");
    assert!(folder.succeeds("run f.vir --entry f -- 5 -7").starts_with("result  12\n"));
    folder.fails("run f.vir --entry f -- 5", 1, &["takes 2 arguments"]);
    folder.fails("run f.vir", 1, &["main"]);
}

#[test]
fn json_is_one_object_with_the_documented_fields() {
    let folder = Folder::new();
    for target in ["elbrus", "itanium"] {
        let text =
            folder.succeeds(&format!("run sum.vir --target {target} --measure kernel --json"));
        let report: Value = serde_json::from_str(&text).unwrap();
        assert_eq!((&report["result"], &report["stdout"]), (&45.into(), &"hello\n".into()));
        let number = |object: &Value, field: &str| object[field].as_u64().expect(field);
        assert!((10..number(&report, "cycles")).contains(&number(&report, "measured_cycles")));
        assert!(number(&report, "wide_instructions") > 0);
        assert_eq!(
            ["spills", "fills", "executed_spill_ops"].map(|own| number(&report, own)),
            [0; 3]
        );
        let mut loops = report["loops"].as_array().unwrap().iter();
        let kernel = loops.find(|own| own["pipelined"] == true).unwrap();
        assert_eq!(kernel["function"], "kernel");
        assert_eq!(kernel["proved_minimal"], true);
        assert_eq!(number(kernel, "ii"), number(kernel, "res_mii").max(number(kernel, "rec_mii")));
        assert!(number(kernel, "rotating") >= number(kernel, "max_live"));
    }
}

#[test]
fn a_fault_exits_with_1_and_names_its_line() {
    let folder = Folder::new();
    for (statement, cause) in [
        ("x = load [8]", "out of bounds"),
        ("x = sdiv 1, zero", "division by zero"),
        ("x = call @nowhere()", "`nowhere` is neither defined"),
        ("x = call @main()", "stack overflowed"),
    ] {
        let text = format!("func main() -> i32 {{\n zero = 0\n {statement}\n return x\n}}");
        folder.write("fault.vir", &text);
        folder.fails("run fault.vir --json --max-memory 1", 1, &["fault.vir:3:", cause]);
    }
}

#[test]
fn a_run_stops_at_its_limits() {
    let folder = Folder::new();
    folder.write("spin.vir", "func main() {\nagain:\n goto again\n}");
    folder.fails("run spin.vir --max-cycles 1000", 1, &["did not end within the limit"]);
    folder.fails("run sum.vir --max-cycles 10 --json", 1, &["limit of 10 cycles"]);
    let large = "global large: i8[2000000]
                 func main() -> i8 {\n x = load [@large + 1999999] {volatile}\n return x\n}";
    folder.write("large.vir", large);
    folder.succeeds("run large.vir --max-memory 4");
    folder.fails("run large.vir --max-memory 1", 1, &["limit of 1048576 bytes"]);
}
