//! Where a value that is written under guards is live, in each mode.

use crate::{parse, target};
use vliw_ir::{EntityRef, Value};
use vliw_liveness::{Liveness, Mode};

const MODES: [Mode; 4] = [Mode::Plain, Mode::FirstDef, Mode::FirstDefExact, Mode::Partition];

/// For each mode, whether `v0` is live round the back edge of a loop with this body.
fn live_round_loop(body: &str) -> [bool; 4] {
    let target = target("elbrus");
    let text = format!(
        "var v0: i64/general\n block0:\n jump -> block1\n block1:
         v1: i1/predicate = #cmpldb %r0, 1\n v2: i1/predicate = #cmpldb %r0, 2\n {body}
         if v2: jump -> block1\n jump -> block2\n block2:\n return"
    );
    let function = parse(&target, &text);
    MODES.map(|mode| {
        Liveness::new(&function, &target, mode).is_live_in(function.layout[1], Value::new(0))
    })
}

#[test]
fn a_value_set_under_complementary_guards_is_not_live_round_the_back_edge() {
    let body = "if v1: v0 = #addd 1\n if !v1: v0 = #addd 2\n %r0 = #addd v0";
    assert_eq!(live_round_loop(body), [true, false, false, false]);
}

#[test]
fn nested_guards_need_the_partition_graph() {
    let body = "v3: i1/predicate = #pass v1, v2\n if v1: v0 = #addd 1\n if v3: %r0 = #addd v0";
    assert_eq!(live_round_loop(body), [true, true, false, false]);
}

#[test]
fn a_guarded_write_over_a_value_that_is_read_is_no_first_definition() {
    assert_eq!(live_round_loop("if v1: v0 = #addd 1\n if v2: %r0 = #addd v0"), [true; 4]);
}

#[test]
fn a_redefined_predicate_is_a_new_predicate() {
    let body = "if v1: v0 = #addd 1\n v1 = #cmpldb %r1, 1\n if v1: %r0 = #addd v0";
    assert_eq!(live_round_loop(body), [true; 4]);
}

#[test]
fn the_unpicked_arm_of_a_select_is_not_read() {
    let select =
        |arms: &str| live_round_loop(&format!("if v1: v0 = #addd 1\n %r0 = #merged {arms}"));
    assert_eq!(select("v1, v0, 0"), [true, false, false, false]);
    assert_eq!(select("v1, 0, v0"), [true; 4]);
}

#[test]
fn an_exit_covers_the_guards_that_it_takes() {
    let body = "if !v1: v0 = #addd 1\n if v1: jump -> block2\n %r0 = #addd v0";
    assert_eq!(live_round_loop(body), [true, false, false, false]);
}

#[test]
fn two_hyperblocks_that_each_set_a_value_leave_it_dead_above_them() {
    let target = target("itanium");
    let arm = |p: &str, q: &str| {
        format!(
            "{p}: i1/predicate, {q}: i1/predicate = #cmp.lt %r2, %r3\n if {p}: v0 = #mov 1\n if {q}: v0 = #mov 2\n jump -> block4"
        )
    };
    let text = format!(
        "var v0: i64/general\n block0:\n jump -> block1\n block1:\n if %p6: jump -> block2\n jump -> block3
         block2:\n {}\n block3:\n {}\n block4:\n %r2 = #mov v0\n jump -> block1",
        arm("v1", "v2"),
        arm("v3", "v4")
    );
    let function = parse(&target, &text);
    let liveness = Liveness::new(&function, &target, Mode::FirstDef);
    let live: Vec<bool> =
        function.layout.iter().map(|&block| liveness.is_live_in(block, Value::new(0))).collect();
    assert_eq!(live, [false, false, false, false, true]);
    assert!(liveness.kills(function.layout[2], 1, 0) && !liveness.kills(function.layout[2], 2, 0));
}

#[test]
fn a_value_is_not_live_above_every_write_of_it() {
    let target = target("elbrus");
    let text = "block0:\n if %pred0: jump -> block2\n jump -> block1\n block1:\n v0: i64/general = #addd 1\n jump -> block2
        block2:\n if !%pred0: %r0 = #addd v0\n return";
    let function = parse(&target, text);
    let liveness = Liveness::new(&function, &target, Mode::FirstDef);
    let live: Vec<bool> =
        function.layout.iter().map(|&block| liveness.is_live_in(block, Value::new(0))).collect();
    assert_eq!(live, [false, false, true]);
}

#[test]
fn a_write_listed_before_a_read_of_the_earlier_value_is_no_first_definition() {
    let target = target("elbrus");
    let kills = |read: &str| {
        let text = format!(
            "v0: i64/general = #addd 1 {{cycle 0, slot 0}}
             if %pred0: v0 = #addd__2 v0, 2 {{cycle 1, slot 0}}
             if !%pred0: %r0 = #addd {read} {{cycle 1, slot 1}}
             if %pred0: %r0 = #addd v0 {{cycle 2, slot 0}}\n return {{cycle 3}}"
        );
        let function = parse(&target, &text);
        Liveness::new(&function, &target, Mode::Partition).kills(function.entry(), 1, 0)
    };
    assert_eq!([kills("v0"), kills("3")], [false, true]);
}
