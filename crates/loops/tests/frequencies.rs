//! Frequencies follow from given probabilities, and from estimates where there are none.

use vliw_ir::Type;

fn frequencies(body: &str) -> Vec<f32> {
    let text = format!("func f(p: i1, n: i32) {{\n{body}\n}}");
    let mut function =
        vliw_ir::parse(&text, "test.vir", Type::I64, None).unwrap().functions.remove(0);
    vliw_loops::update_frequencies(&mut function);
    let rounded = |&block: &_| (function.blocks[block].frequency * 100.0).round() / 100.0;
    function.layout.iter().map(rounded).collect()
}

#[test]
fn nested_loops_multiply() {
    let body = "goto outer
        outer:
            if p goto latch chance 0.5
        inner:
            if p goto inner chance 0.75
        latch:
            if p goto outer chance 0.9
        done:
            return";
    assert_eq!(frequencies(body), [1.0, 10.0, 20.0, 10.0, 1.0]);
}

#[test]
fn traps_are_avoided_loops_go_on_and_values_differ() {
    let body = "if p goto fail
        again:
            if eq n, 3 goto special else latch
        special:
            goto latch
        latch:
            if p goto again
        done:
            return
        fail:
            trap";
    assert_eq!(frequencies(body), [1.0, 24.99, 8.75, 24.99, 1.0, 0.0]);
}
