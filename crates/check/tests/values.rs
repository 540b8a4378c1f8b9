//! Guards, shared registers and spill code.

use crate::Case;
use vliw_check::Cause;

const ARMS: &str = "block0:
    v1: i1/predicate, v2: i1/predicate = #cmp.eq %r32, %r33 {id 1}
    if v1: v3: i64/general = #add 1, %r32 {id 2}
    if v2: v4: i64/general = #add 2, %r33 {id 3}
    goto block1 {id 4}
block1:
    if v1: #st8 %r34, v3 {bytes 8, id 5}
    if v2: #st8 %r34, v4 {bytes 8, id 6}
    goto block2 {id 7}
block2:
    return {id 8}";

fn shared_arms() -> Case {
    let names = [
        ("v1: i1/predicate, v2: i1/predicate", "%p6, %p7"),
        ("v3: i64/general", "v3"),
        ("v4: i64/general", "v4"),
        ("v1", "%p6"),
        ("v2", "%p7"),
        ("v3", "%r14"),
        ("v4", "%r14"),
    ];
    let output = names.iter().fold(ARMS.to_owned(), |text, (old, new)| text.replace(old, new));
    Case::new("itanium", ARMS, "allocated", &output)
}

#[test]
fn two_arms_share_a_register_only_while_their_guards_stay() {
    let case = shared_arms();
    case.rejects(&[("if %p7: %r14", "%r14")], Cause::WrongOperand(1));
    case.accepts(&[("if %p6: %r14", "%r14")]);
    case.rejects(&[("if %p6: #st8", "#st8")], Cause::WrongCondition);
    case.rejects(&[("%p6, %p7 =", "%p7, %p6 =")], Cause::WrongOperand(1));
}

#[test]
fn exclusive_stores_may_swap_but_none_may_go() {
    let case = shared_arms();
    let first = "    if %p6: #st8 %r34, %r14 {bytes 8, id 5}\n";
    case.accepts(&[(first, ""), ("    goto block2", &format!("{first}    goto block2"))]);
    case.rejects(&[(first, "")], Cause::MissingEffect);
}

#[test]
fn a_failure_names_the_operation() {
    let error = shared_arms().check(&[("#add 2, %r33", "#add 2, %r32")]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "in block0, `if %p7: %r14 = #add 2, %r32 {id 3}`: \
         operand 2 may not hold the value that the reference reads"
    );
}

const ACROSS_A_CALL: &str = "block0:
    #setwd &frame(window_size), &frame(locals), &frame(outgoing) {id 1}
    %r8 = #getsp &frame(negated_stack_size) {id 2}
    v1: i1/predicate = #cmpedb %r0, %r1 {id 3}
    v2: i64/general = #subd %r0, %r1 {id 4}
    goto block1 {id 5}
block1:
    call @g() {id 6}
    if v1: #std %r2, 0, v2 {bytes 8, id 7}
    if !v1 goto block1 {id 8}
    goto block2 {id 9}
block2:
    return {id 10}";

const SPILLED: &str = "frame {stack_used 80, stack_size 80, locals 10, outgoing 8}
block0:
    #setwd 18, 10, 8 {id 1}
    %r8 = #getsp -80 {id 2}
    %pred0 = #cmpedb %r0, %r1 {id 3}
    %b0 = #merged %pred0, 1, 0 {id 20}
    #std %r8, 64, %b0 {spill, bytes 8, region spill, affine 0 64, id 21}
    %b0 = #subd %r0, %r1 {id 4}
    if %pred0: #std %r8, 72, %b0 {spill, bytes 8, region spill, affine 0 72, id 22}
    goto block1 {id 5}
block1:
    call @g() {id 6}
    %b1 = #ldd %r8, 64 {fill, bytes 8, region spill, affine 0 64, id 23}
    %pred1 = #cmpedb %b1, 1 {id 24}
    %b2 = #ldd %r8, 72 {fill, bytes 8, region spill, affine 0 72, id 25}
    if %pred1: #std %r2, 0, %b2 {bytes 8, id 7}
    if %pred1 goto block2 {id 8}
    goto block1 {id 9}
block2:
    return {id 10}";

#[test]
fn words_and_predicates_come_back_from_their_slots() {
    let case = Case::new("elbrus", ACROSS_A_CALL, "allocated", SPILLED);
    case.rejects(&[("if %pred0: #std", "if !%pred0: #std")], Cause::WrongOperand(2));
    case.rejects(&[("%pred0, 1, 0", "%pred0, 0, 1")], Cause::WrongCondition);
    case.rejects(&[("%r2, 0, %b2", "%r2, 0, %b0")], Cause::WrongOperand(2));
    case.rejects(&[("#ldd %r8, 72", "#ldd %r8, 64")], Cause::WrongSlot);
    case.rejects(&[("stack_size 80", "stack_size 64"), ("-80", "-64")], Cause::WrongSlot);
    case.rejects(&[("%b2 = #ldd", "%b9 = #ldd")], Cause::OutsideWindow);
}

#[test]
fn a_preserved_register_must_be_restored() {
    let case = shared_arms();
    let preserved = [("%p6,", "%p1,"), ("if %p6", "if %p1"), ("if %p6", "if %p1")];
    case.rejects(&preserved, Cause::NotPreserved);
}

#[test]
fn any_value_will_do_for_one_that_the_reference_never_wrote() {
    let reference = "block0:
        v1: i1/predicate, %p0 = #cmp.eq %r32, %r33 {id 1}
        if v1: v2: i64/general = #add 1, %r32 {id 2}
        if v1: v3: i1/predicate, %p0 = #cmp.lt %r32, %r34 {id 3}
        goto block1 {id 4}
    block1:
        if v3: #st8 %r34, v2 {bytes 8, id 5}
        goto block1 {id 6}";
    let start = "block0:
        v2: i64/general = #sub %r32, %r33 {id 10}
        v3: i1/predicate, %p0 = #cmp.ltu %r32, %r33 {id 11}";
    let names = [("v2: i64/general", "v2"), ("v3: i1/predicate", "v3"), ("block0:", start)];
    let output = names.iter().fold(reference.to_owned(), |text, (old, new)| text.replace(old, new));
    Case::new("itanium", reference, "", &output);
}
