use crate::{ANSWER, FAULT, Folder, SUM, json};
use serde_json::{Value, json};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn by_default_compares_the_orders_with_and_without_pipelining() {
    let folder = Folder::with(&[("sum.vir", SUM)]);
    let (text, progress) = folder.ends(0, "compare sum.vir --format json");
    assert_eq!(progress, "", "a pipe gets no progress bar");
    let rows = json(&text)["rows"].as_array().unwrap().clone();
    let variants = Value::from_iter(rows.iter().map(|row| row["variant"].clone()));
    let expected = json!([["before", "on"], ["after", "on"], ["before", "off"], ["after", "off"]]);
    assert_eq!(variants, expected);
    for row in &rows {
        let [order, pipeline] = [0, 1].map(|axis| row["variant"][axis].as_str().unwrap());
        let run = json(
            &folder.succeeds(&format!("run sum.vir --json --order {order} --pipeline {pipeline}")),
        );
        for field in
            ["result", "cycles", "wide_instructions", "spills", "fills", "executed_spill_ops"]
        {
            assert_eq!(row[field], run[field], "{field}");
        }
    }
    let ratio = number(&rows[3]["cycles"]) / number(&rows[2]["cycles"]);
    assert!((number(&rows[3]["ratios"]["cycles"]) - ratio).abs() < 1e-9);
}

#[test]
fn an_option_that_is_given_is_not_varied() {
    let report = json(
        &Folder::with(&[("a.vir", ANSWER)]).succeeds("compare a.vir --pipeline off --format json"),
    );
    assert_eq!(report["axes"], json!([{"name": "order", "values": ["before", "after"]}]));
    assert!(report["options"].as_array().unwrap().contains(&json!("pipeline=off")));
}

#[test]
fn a_failing_cell_loses_no_other_and_sets_the_status() {
    let files = [("a.vir", ANSWER), ("broken.vir", "func"), ("fault.vir", FAULT), ("sum.vir", SUM)];
    let line = "compare . -t elbrus -t itanium --vary registers=all,general=16 --format json";
    let (text, errors) = Folder::with(&files).ends(1, line);
    assert!(errors.contains("broken.vir:1") && errors.contains("8 of 16 cells failed"), "{errors}");
    let report = json(&text);
    let (rows, mean) = (&report["rows"], &report["means"][0]);
    assert_eq!(
        [&rows[0]["result"], &rows[8]["cycles"], &rows[12]["result"]],
        [&json!(42), &json!(null), &json!(1225)]
    );
    let expected = (number(&rows[0]["cycles"]) * number(&rows[12]["cycles"])).sqrt();
    assert_eq!(mean["program"], "mean of 2");
    assert!((number(&mean["cycles"]) - expected).abs() < 1e-6);
}

#[test]
fn a_folder_gives_one_file_of_each_name_and_a_library_is_only_compiled() {
    let library = "define i32 @f() {\n ret i32 1\n}";
    let folder = Folder::with(&[("f.ll", library), ("f.c", "not C"), ("notes.txt", "")]);
    let rows = &json(&folder.succeeds("compare . --vary spill=best --format json"))["rows"];
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert!(rows[0]["cycles"].is_null() && number(&rows[0]["wide_instructions"]) > 0.0);
    folder.ends(1, "compare . --entry missing");
}

#[test]
fn records_the_hash_of_the_description() {
    let folder = Folder::with(&[("a.vir", ANSWER)]);
    let source = folder.succeeds("target show elbrus --source");
    folder.write("same.ron", &source);
    folder.write("other.ron", &(source + "\n"));
    let report =
        json(&folder.succeeds("compare a.vir -t elbrus -t same.ron -t other.ron --format json"));
    let hash = |at: usize| report["targets"][at]["sha256"].as_str().unwrap();
    assert!(hash(0).len() == 64 && hash(0) == hash(1) && hash(0) != hash(2));
}

#[test]
fn senseless_axes_are_refused() {
    let folder = Folder::with(&[("a.vir", ANSWER)]);
    for axis in [
        "order",
        "order=before,",
        "order=after,after",
        "order=sideways",
        "order=both --vary order=after",
    ] {
        assert_eq!(folder.ends(2, &format!("compare a.vir --vary {axis}")).0, "");
    }
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let folder =
        Folder::with(&[("<script>.vir", ANSWER), ("=1+1.vir", ANSWER), ("a,\"b.vir", ANSWER)]);
    let csv = folder.succeeds("compare . --format csv --html out.html");
    let names = Vec::from_iter(
        csv.lines().skip(1).step_by(4).filter_map(|line| line.split(",elbrus").next()),
    );
    assert_eq!(names[..3], ["<script>", "'=1+1", "\"a,\"\"b\""]);
    let page = folder.read("out.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn a_misspelt_axis_gets_the_names_of_the_options() {
    let folder = Folder::with(&[("a.vir", ANSWER)]);
    folder.fails("compare a.vir --vary ordr=before,after", 1, &["one of order, "]);
}
