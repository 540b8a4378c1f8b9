use crate::{ANSWER, FAULT, Folder, SUM, json};
use std::collections::BTreeSet;

/// The value of each `name="..."` in `text`.
fn attributes<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    text.split(&format!(" {name}=\"")).skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

#[test]
fn the_page_links_a_rotating_value_to_its_use_under_another_name() {
    let folder = Folder::with(&[("sum.vir", SUM)]);
    for target in ["elbrus", "itanium"] {
        folder.succeeds(&format!("explain sum.vir -t {target} --html out.html"));
        let page = folder.read("out.html");
        let cycles = &json(&folder.succeeds(&format!("run sum.vir -t {target} --json")))["cycles"];
        assert!(page.contains(&format!("<b>{cycles}</b>")));
        assert!(
            !page.contains(" src=")
                && attributes(&page, "href").iter().all(|own| own.starts_with('#'))
        );

        let kernel = page.split("<section").find(|own| own.contains("Modulo reservation")).unwrap();
        let load = kernel.split("<td").find(|cell| cell.contains("\nload")).unwrap();
        let [defined, used] = ["data-defines", "data-uses"].map(|name| attributes(load, name)[0]);
        let loaded =
            defined.split(' ').find(|own| used.split(' ').all(|other| other != *own)).unwrap();
        let user = kernel.split("<td").find(|cell| {
            attributes(cell, "data-uses").iter().any(|all| all.split(' ').any(|own| own == loaded))
        });
        assert!(user.unwrap().contains("add"), "{user:?}");
        let is_renamed = |value: &str| {
            let tag = format!("<b data-value=\"{value}\">");
            let names = kernel.split(&tag).skip(1).filter_map(|rest| rest.split('<').next());
            BTreeSet::from_iter(names).len() > 1
        };
        assert!(attributes(kernel, "data-defines").into_iter().any(is_renamed), "{target}");
    }
}

#[test]
fn a_program_that_faults_still_has_a_page() {
    let folder = Folder::with(&[("fault.vir", FAULT)]);
    folder.succeeds("explain fault.vir --html out.html");
    let page = folder.read("out.html");
    assert!(page.contains("Cycles were not counted") && page.contains("data-defines"));
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let program = "define i32 @\"<script>\\22\"() {\n ret i32 1\n}";
    let folder = Folder::with(&[("<script>.ll", program)]);
    folder.succeeds("explain <script>.ll --html out.html");
    let page = folder.read("out.html");
    assert!(page.contains("&lt;script&gt;&quot;"));
    assert_eq!(page.matches("<script").count(), 1, "only our own");
    assert!(folder.succeeds("graph control-flow <script>.ll").contains(r#"label="<script>\"""#));
}

#[test]
fn graphs_show_what_the_passes_see() {
    let guarded = "func f(x: ptr, a: i64, b: i64) {
        p = slt a, b\n if p: store [x], a\n if !p: store [x + 8], b\n return\n}";
    let folder = Folder::with(&[("sum.vir", SUM), ("guarded.vir", guarded)]);
    let graph = |line: &str| folder.succeeds(&format!("graph {line}"));
    assert!(graph("control-flow sum.vir --function kernel").contains("penwidth=3"));
    assert!(!graph("control-flow sum.vir --stop-after ssa").contains("penwidth"));
    assert!(graph("dependence sum.vir").contains(" anti\""));
    assert_eq!(graph("partition guarded.vir").matches("disjoint").count(), 1);
    let interference = graph("interference sum.vir --pipeline off");
    assert!(interference.contains("kernel: general") && interference.contains("dir=none]"));
    folder.ends(2, "graph interference sum.vir --stop-after pad");
    folder.ends(2, "graph dependence sum.vir --function missing");
    folder.ends(2, "graph dependence sum.vir --block 999");
}

#[test]
fn a_trace_shows_results_and_leaves_json_alone() {
    let folder = Folder::with(&[("a.vir", ANSWER)]);
    assert!(folder.succeeds("run a.vir --trace").contains("0x2a"));
    let (report, trace) = folder.ends(0, "run a.vir --trace --json");
    assert!(json(&report)["result"] == 42 && trace.contains("main+0"));
}

#[test]
fn completions_know_the_options() {
    let script = Folder::with(&[]).succeeds("completions bash");
    assert!(script.contains("--vary") && script.contains("both before after integrated"));
    assert!(script.contains("ssa inline simplify"));
}

#[test]
fn a_trace_accounts_for_empty_cycles() {
    let trace = Folder::with(&[("a.vir", ANSWER)]).succeeds("run a.vir --trace");
    assert!(trace.contains(" idle\n"), "a return is prepared six cycles ahead: {trace}");
}

#[test]
fn a_profile_is_read_back_unless_the_program_has_changed() {
    let folder = Folder::with(&[("sum.vir", SUM), ("a.vir", ANSWER)]);
    folder.succeeds("run sum.vir --profile-out sum.json");
    assert_eq!(json(&folder.succeeds("run sum.vir --profile sum.json --json"))["result"], 1225);
    assert!(folder.ends(1, "run a.vir --profile sum.json").1.contains("sum.json"));
}
