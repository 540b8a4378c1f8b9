//! Operations that move above exits, past stores and between blocks.

use crate::Case;
use vliw_check::Cause;

const DIAMOND: &str = "var v1: i1/predicate
    var v2: i64/general
    var v3: i64/general
    var v4: i64/general
block0:
    v1 = #cmpedb %r0, %r1 {id 1}
    v2 = #subd %r0, 1 {id 2}
    if v1 goto block2 {id 3}
    goto block1 {id 4}
block1:
    v2 = #subd %r1, 2 {id 5}
    #std %r2, 0, v2 {bytes 8, region private 1, id 6}
    goto block2 {id 7}
block2:
    v3 = #xord v2, 3 {id 8}
    v4 = #ldd %r0, 0 {bytes 8, region private 2, id 9}
    if v1 goto block4 {id 10}
    goto block3 {id 11}
block3:
    #std v4, 0, v3 {bytes 8, id 12}
    goto block4 {id 13}
block4:
    return {id 14}";

const XOR: &str = "    v3 = #xord v2, 3 {id 8}\n";
const LOAD: &str = "    v4 = #ldd %r0, 0 {bytes 8, region private 2, id 9}\n";

fn diamond(aliases: bool) -> Case {
    let text = DIAMOND.replace("private 1", if aliases { "private 2" } else { "private 1" });
    Case::new("elbrus", &text, "", &text)
}

#[test]
fn an_operation_rises_past_a_join_only_with_compensation() {
    let case = diamond(false);
    let above = ("    if v1 goto block2", &*format!("{XOR}    if v1 goto block2"));
    let beside = ("    goto block2 {id 7}", &*format!("{XOR}    goto block2 {{id 7}}"));
    case.accepts(&[(XOR, ""), above, beside]);
    case.rejects(&[(XOR, ""), above], Cause::WrongOperand(0));
    // The way round block1 needs no copy of its own until it can lead to block3.
    case.accepts(&[(XOR, ""), beside]);
    let text = DIAMOND.replace("if v1 goto block4", "if %pred0 goto block4");
    Case::new("elbrus", &text, "", &text).rejects(&[(XOR, ""), beside], Cause::WrongOperand(0));
}

#[test]
fn a_load_rises_past_stores_that_cannot_touch_it() {
    let above = ("block0:\n", &*format!("block0:\n{LOAD}"));
    diamond(false).accepts(&[(LOAD, ""), above]);
    diamond(true).rejects(&[(LOAD, ""), above], Cause::MemoryOrder);
}

#[test]
fn operations_sink_while_their_operands_last() {
    let (case, both) = (diamond(true), format!("block3:\n{XOR}{LOAD}"));
    case.accepts(&[(XOR, ""), (LOAD, ""), ("block3:\n", &both)]);
    let spoilt = format!("block3:\n    v2 = #addd 0 {{id 20}}\n{XOR}");
    case.rejects(&[(XOR, ""), ("block3:\n", &spoilt)], Cause::WrongOperand(0));
}

const BELOW_AN_EXIT: &str = "var v1: i1/predicate
    var v2: i64/general
block0:
    v1, %p0 = #cmp.eq %r32, %r0 {id 1}
    if v1 goto block1 {id 2}
    v2 = #ld8 %r32 {bytes 8, id 3}
    #st8 %r33, v2 {bytes 8, id 4}
    #st8 %r34, %r0 {bytes 8, id 5}
    goto block1 {id 6}
block1:
    return {id 7}";

#[test]
fn a_load_above_an_exit_needs_its_flag_and_its_check() {
    let check = "    v2 = #chk.s v2, undef:i64, %r32 {bytes 8, id 3}\n";
    let output = BELOW_AN_EXIT
        .replace("    v2 = #ld8 %r32 {bytes 8, id 3}\n", check)
        .replace("block0:\n", "block0:\n    v2 = #ld8 %r32 {speculative, bytes 8, id 3}\n");
    let case = Case::new("itanium", BELOW_AN_EXIT, "", &output);
    case.rejects(&[(check, "")], Cause::WrongOperand(1));
    case.rejects(&[("speculative, ", "")], Cause::MayFault);
    case.rejects(&[("undef:i64, %r32", "undef:i64, %r33")], Cause::WrongOperand(0));
}

#[test]
fn stores_keep_their_order_and_their_side_of_an_exit() {
    let (case, store) = (
        Case::new("itanium", BELOW_AN_EXIT, "", BELOW_AN_EXIT),
        "    #st8 %r34, %r0 {bytes 8, id 5}\n",
    );
    case.rejects(
        &[(store, ""), ("    #st8 %r33", &format!("{store}    #st8 %r33"))],
        Cause::MemoryOrder,
    );
    case.rejects(
        &[(store, ""), ("    if v1", &format!("{store}    if v1"))],
        Cause::WrongCondition,
    );
}

const TWO_BLOCK_LOOP: &str = "var v1: i64/general
    var v2: i1/predicate
block0:
    goto block1 {id 1}
block1:
    v1 = #xord %r0, 3 {id 2}
    %r0 = #subd v1, 1 {id 3}
    goto block2 {id 4}
block2:
    v2 = #cmpedb %r0, %r1 {id 5}
    if v2 goto block1 {id 6}
    goto block3 {id 7}
block3:
    return %r0 {id 8}";

#[test]
fn an_operation_rises_round_a_loop_into_its_own_block() {
    let (case, xor) =
        (Case::new("elbrus", TWO_BLOCK_LOOP, "", TWO_BLOCK_LOOP), "    v1 = #xord %r0, 3 {id 2}\n");
    let before = ("block0:\n", &*format!("block0:\n{xor}"));
    let after = ("    goto block2", &*format!("{xor}    goto block2"));
    case.accepts(&[(xor, ""), before, after]);
    case.rejects(&[(xor, ""), before], Cause::WrongOperand(0));
    case.rejects(&[(xor, ""), after], Cause::WrongOperand(0));
}

#[test]
fn a_store_above_an_exit_that_excludes_it_is_not_seen_beyond_that_exit() {
    let (store, exit) =
        ("if !v1: #std %r2, 0, %r1 {bytes 8, id 3}\n", "if v1 goto block1 {id 2}\n");
    let load = "%r0 = #ldd %r2, 0 {bytes 8, safe, id 5}\n";
    let code = |above: &str, first: &str, second: &str| {
        format!(
            "block0:\n v1: i1/predicate = #cmpedb %r0, %r1 {{id 1}}\n {above}{first}{second}
             return {{id 4}}\n block1:\n {}return %r0 {{id 6}}",
            if above.is_empty() { load } else { "" }
        )
    };
    let mut case = Case::new("elbrus", &code("", exit, store), "", &code(load, store, exit));
    case.reference = code("", &store.replace("!v1", "v1"), exit);
    case.rejects(&[("if !v1: #std", "if v1: #std")], Cause::MemoryOrder);
}

#[test]
fn the_copies_for_two_ways_out_may_stand_in_either_order() {
    let reference = "var v1: i64/general
    block0:
        v1 = #addd %r0 {id 1}
        if %pred0 goto block1 {id 2}
        v1 = #addd %r1 {id 3}
        goto block1 {id 4}
    block1:
        %r0 = #xord v1, 3 {id 5}
        return %r0 {id 6}";
    let output = "var v2: i64/general
    block0:
        v2 = #xord %r1, 3 {id 5}
        %r0 = #xord %r0, 3 {id 5}
        if %pred0 goto block1 {id 2}
        %r0 = #addd v2 {id 7}
        goto block1 {id 4}
    block1:
        return %r0 {id 6}";
    let case = Case::new("elbrus", reference, "", output);
    case.rejects(&[("#xord %r1", "#xord %r2")], Cause::WrongOperand(0));
    case.rejects(&[("#xord %r1, 3", "#xord %r1, 4")], Cause::WrongOperand(1));
    case.rejects(&[("#addd v2", "#addd %r0")], Cause::WrongOperand(0));
}
