//! Slots, ports, hazards within a cycle, and latencies that the hardware does not wait for.

use crate::Case;
use vliw_check::Cause;

const COUNTED: &str = "block0:
    #setwd &frame(window_size), &frame(locals), &frame(outgoing) {id 1}
    %lsr = #rwd %r0 {id 2}
    goto block1 {id 3}
block1:
    v1: i64/general = #ldd %r1, 0 {bytes 8, region constant, id 4}
    #std %r2, 0, v1 {bytes 8, id 5}
    %lsr = #alc &block1, %lsr -> block1 {id 6}
    goto block2 {id 7}
block2:
    return {id 8}";

const FINISHED: &str = "frame {locals 8, outgoing 8}
block0:
    #setwd 16, 8, 8 {cycle 0, slot 9, id 1}
    %lsr = #rwd %r0 {cycle 1, slot 0, id 2}
    %ctpr1 = #disp &block1 {cycle 1, slot 8, id 10}
    goto block1 {cycle 2, id 3}
block1:
    %r3 = #ldd %r1, 0 {bytes 8, cycle 0, slot 3, id 4}
    #std %r2, 0, %r3 {bytes 8, cycle 3, slot 2, id 5}
    %lsr = #alc %ctpr1, %lsr -> block1 {cycle 3, slot 10, id 6}
    goto block2 {cycle 4, id 7}
block2:
    %ctpr3 = #return {cycle 0, slot 8, id 11}
    #ct__2 %ctpr3 {cycle 6, slot 10, id 8}";

fn finished() -> Case {
    Case::new("elbrus", COUNTED, "scheduled allocated", FINISHED)
}

#[test]
fn each_operation_needs_a_slot_of_its_class() {
    let case = finished();
    case.rejects(&[("cycle 0, slot 3", "cycle 0, slot 1")], Cause::BadSlot);
    case.rejects(&[("cycle 0, slot 3", "cycle 3, slot 2")], Cause::BadSlot);
    case.rejects(&[("cycle 0, slot 3", "cycle 3, slot 3")], Cause::Conflict);
    case.rejects(&[("cycle 0, slot 3", "cycle 4, slot 3")], Cause::BadPlace);
}

#[test]
fn operands_must_suit_the_instruction() {
    let case = finished();
    case.rejects(&[("#ldd %r1", "#ldd 32")], Cause::BadOperand(0));
    case.rejects(&[("%ctpr3 = #return", "%ctpr2 = #return")], Cause::BadResult(0));
    case.rejects(&[("%ctpr1 = #disp", "if %pred0: %ctpr1 = #disp")], Cause::BadModifier);
    case.rejects(&[("#setwd 16", "#setwd 18")], Cause::BadOperand(0));
}

#[test]
fn literals_take_ports_unless_they_are_equal() {
    let fill = |literals: [u64; 3]| {
        let op = |at: usize| {
            format!(
                "%r{} = #addd {} {{cycle 1, slot {at}, id 2{at}}}\n",
                at + 4,
                literals[at] << 40
            )
        };
        (0..3).map(op).collect::<String>() + "#std"
    };
    finished().accepts(&[("#std", &fill([1, 2, 1]))]);
    finished().rejects(&[("#std", &fill([1, 2, 3]))], Cause::Overbooked);
}

#[test]
fn only_a_result_without_an_interlock_must_be_waited_for() {
    let (case, early) = (
        finished(),
        [("cycle 3, slot 2", "cycle 1, slot 2"), ("cycle 3, slot 10", "cycle 1, slot 10")],
    );
    case.rejects(&early, Cause::EarlyRead);
    case.accepts(&[early[0], early[1], ("{cycle 2, id 3}", "{cycle 4, id 3}")]);
    case.rejects(&[("cycle 1, slot 0", "cycle 0, slot 0")], Cause::WindowNotReady);
}

#[test]
fn a_wide_instruction_reads_before_it_writes() {
    finished().rejects(&[("cycle 0, slot 3", "cycle 3, slot 0")], Cause::WrongOperand(2));
}

#[test]
fn a_prepared_branch_must_hold_its_label() {
    finished().rejects(&[("#disp &block1", "#disp &block2")], Cause::WrongDestination);
}

#[test]
fn two_writes_share_a_cycle_only_under_exclusive_guards() {
    let write = |guard: &str, slot: u8| {
        format!("if {guard}: %r4 = #addd 1 {{cycle 2, slot {slot}, id 3{slot}}}\n")
    };
    let both = |second: &str| {
        let compare = "%pred1 = #cmpedb %r1, %r2 {cycle 1, slot 0, id 20}\n";
        format!("{compare}{}{}#std", write("%pred1", 0), write(second, 1))
    };
    finished().accepts(&[("#std", &both("!%pred1"))]);
    finished().rejects(&[("#std", &both("%pred2"))], Cause::EarlyWrite);
}

#[test]
fn opposite_guards_exclude_each_other_whatever_their_register_holds() {
    let writes = |second: &str| {
        format!(
            "%pred1 = #cmpedb undef:i64, %r2 {{cycle 1, slot 0, id 20}}
             if %pred1: %r4 = #addd 1 {{cycle 2, slot 0, id 21}}
             if {second}: %r4 = #addd 1 {{cycle 2, slot 1, id 22}}\n#std"
        )
    };
    finished().accepts(&[("#std", &writes("!%pred1"))]);
    finished().rejects(&[("#std", &writes("%pred1"))], Cause::EarlyWrite);
}

#[test]
fn a_port_stays_busy_across_blocks_without_interlocks() {
    let code = "block0:
        %f2 = #fdivd %f0, %f1 {cycle 0, slot 2, id 1}
        goto block1 {cycle 10, id 2}
    block1:
        %f3 = #fdivd %f1, %f0 {cycle 4, slot 2, id 3}
        #return %r63 {delayed, cycle 30, slot 0, id 4}";
    let case = Case::new("embedded", code, "scheduled allocated", code);
    case.rejects(&[("cycle 4", "cycle 3")], Cause::PortBusy);
}
