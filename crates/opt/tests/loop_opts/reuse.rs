//! Values kept in registers, reductions and unrolling.

use super::addresses::for_each;
use super::{Kernel, count, counted_loops, hot_loop, target};
use vliw_ir::Opcode;

#[test]
fn a_recurrence_through_memory_at_several_distances_needs_no_load() {
    let body = "w = load.i64 [a + 8*i - 16]\n x = load.i64 [a + 8*i - 56]\n y = load.i64 [a + 8*i - 120]\n z = load.i64 [a + 8*i - 128]\n\
                w = xor w, x\n y = add y, z\n w = mul w, y\n store [a + 8*i], w";
    assert_eq!(count(hot_loop(&for_each(body).checked("itanium")), Opcode::Load), 0);
}

#[test]
fn a_recurrence_down_a_column_needs_no_load() {
    let body = "w = srem n, 5\n w = sub w, 2\n k = mul i, w\n x = load.i64 [a + 4*k - 4*w] {align 4}\n x = mul x, x\n store [a + 4*k], x {align 4}";
    assert_eq!(count(hot_loop(&for_each(body).checked("itanium")), Opcode::Load), 0);
}

#[test]
fn a_narrower_store_in_between_keeps_the_load() {
    let body = "store [a + 8*i - 4], 7:i8\n x = load.i64 [a + 8*i - 8]\n x = mul x, x\n store [a + 8*i], x";
    assert_eq!(count(hot_loop(&for_each(body).checked("itanium")), Opcode::Load), 1);
}

#[test]
fn a_stencil_loads_each_element_once() {
    let body = "x = load.i64 [a + 8*i - 8]\n y = load.i64 [a + 8*i]\n z = load.i64 [a + 8*i + 8]\n x = sub x, y\n x = xor x, z\n store [b + 8*i], x";
    let function = for_each(body).checked("itanium");
    assert_eq!(count(hot_loop(&function), Opcode::Load), count(hot_loop(&function), Opcode::Store));
}

#[test]
fn a_sum_in_memory_lives_in_a_register() {
    let body = "x = load.i64 [a + 8*i]\n t = load.i64 [b]\n t = mul t, x\n store [b], t\n if slt t, 0: store [b], x";
    assert_eq!(count(hot_loop(&for_each(body).checked("elbrus")), Opcode::Store), 0);
}

#[test]
fn a_store_that_may_not_happen_stays_in_its_loop() {
    let kernel = for_each("x = load.i64 [a + 8*i]\n if eq x, 5: store [0], x");
    assert!(count(hot_loop(&kernel.checked("elbrus")), Opcode::Store) > 0);
}

#[test]
fn a_reduction_comes_last_in_its_sum() {
    let body = "x = load.i64 [a + 8*i]\n y = load.i64 [b + 8*i]\n s = add s, x\n s = sub s, y\n s = add s, 9";
    let function = for_each(body).checked("itanium");
    for body in counted_loops(&function) {
        let back = &body.ops[body.ops.len() - 2].edges[0];
        for (&param, next) in body.params.iter().zip(&back.args) {
            let step = body.ops.iter().find(|op| op.results.first().copied() == next.value());
            assert!(step.unwrap().args.contains(&param.into()), "{function}");
        }
    }
}

#[test]
fn a_long_sum_becomes_a_tree() {
    let terms = (1..8)
        .map(|k| format!("x = load.i64 [a + {}]\n s = {} s, x\n", 8 * k, ["add", "sub"][k % 2]));
    let function =
        Kernel::with_body(&format!("s = load.i64 [a]\n{} return s", terms.collect::<String>()))
            .checked("itanium");
    let mut depth = vec![0; function.values.len()];
    for op in function.ops().filter(|op| matches!(op.opcode, Opcode::Add | Opcode::Sub)) {
        depth[op.result().as_u32() as usize] =
            1 + op.uses().map(|used| depth[used.as_u32() as usize]).max().unwrap();
    }
    assert_eq!(depth.into_iter().max(), Some(3));
}

#[test]
fn a_short_body_is_unrolled_to_fill_the_machine() {
    let kernel = for_each("x = load.i8 [a + i]\n y = zext.i64 x\n s = add s, y");
    kernel.check(target("elbrus"), 0..70, &[0]);
    let function = kernel.checked("elbrus");
    assert!(counted_loops(&function).iter().any(|body| count(body, Opcode::Load) > 1));
}
