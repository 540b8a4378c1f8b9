//! Profiles replace guesses, survive a file, and are refused when stale.

use std::sync::Arc;
use vliw::{Options, Profile, RunOptions};

/// The inner loop runs once or twice, which no static rule can know.
const SHORT: &str = "
global data: f64[8]
noinline func scale(n: i64, p: ptr) {
    i = 0
next:
    x = load.f64 [p + 8*i]
    x = fmul x, 3.0
    x = fadd x, 1.0
    store [p + 8*i], x
    i = add i, 1 {nsw}
    if slt i, n goto next
}
func main() -> i32 {
    k = 0
again:
    call @scale(1, @data)
    k = add k, 1
    if slt k, 50 goto again
    return 0
}";

#[test]
fn a_profile_keeps_a_short_loop_out_of_a_deep_pipeline() {
    let target = vliw::load_target("itanium").unwrap();
    let program = vliw::parse(SHORT, "short.vir", &target).unwrap();
    let recorded = Profile::record(&program, &RunOptions::default()).unwrap();
    let read = Profile::from_json(&recorded.to_json(), "short.profile").unwrap();
    let cycles = [None, Some(Arc::new(read))].map(|profile| {
        let compiled =
            vliw::compile(&program, &target, &Options { profile, ..Options::default() }).unwrap();
        compiled.run(&Default::default(), &Default::default()).unwrap().cycles
    });
    assert!(cycles[1] < cycles[0], "{cycles:?}");
}

#[test]
fn a_stale_or_broken_profile_is_refused_with_its_cause() {
    let target = vliw::load_target("elbrus").unwrap();
    let parse = |source: &str| vliw::parse(source, "short.vir", &target).unwrap();
    let json = Profile::record(&parse(SHORT), &RunOptions::default()).unwrap().to_json();
    let options = Options {
        profile: Some(Arc::new(Profile::from_json(&json, "old.profile").unwrap())),
        ..Options::default()
    };
    for (source, cause) in [
        (SHORT.replace("fadd", "fsub"), "old.profile:1: the profile is stale: `scale` has changed"),
        (SHORT.replace("scale", "shift"), "`shift` did not exist"),
    ] {
        let error = vliw::compile(&parse(&source), &target, &options).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let error = |text: &str| Profile::from_json(text, "p").unwrap_err().to_string();
    assert!(error("{\n nonsense").starts_with("p:2: this is not a profile"));
    assert!(error(&json.replace("\"version\":1", "\"version\":9")).contains("version 9"));
}
