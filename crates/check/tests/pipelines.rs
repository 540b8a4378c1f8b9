//! Both forms of pipelined loop.

use crate::Case;
use vliw_check::Cause;

/// Copies `%r0` words from `%r1` to `%r2`, and leaves the last one's offset in `%r0`.
const COPY: &str = "var v1: i64/general
    var v2: i64/general
block0:
    %lsr = #rwd %r0 {id 1}
    v1 = #addd -8 {id 2}
    goto block1 {id 3}
block1:
    v1 = #addd__2 v1, 8 {id 4}
    v2 = #ldd %r1, v1 {bytes 8, affine 1 0 8, id 5}
    #std %r2, v1, v2 {bytes 8, affine 1 OFFSET 8, id 6}
    %lsr = #alc &block1, %lsr -> block1 {id 7}
    goto block2 {id 8}
block2:
    %r0 = #addd v1 {id 9}
    return %r0 {id 10}";

/// Three stages: the addition and the load are in the second.
const ROTATING: &str = "frame {rotating 8 0}
block0:
    v9: i64/general = #ord %r0, 562958543355904 {id 20}
    %lsr = #rwd v9 {id 1}
    %b4 = #addd -8 {id 2}
    goto block1 {id 3}
block1: {kernel 3 rotates, pipelined_from block1}
    %b4 = #addd__2 %b6, 8 {speculative, hold 1, iteration -1, id 4}
    #std %r2, %b6, %b3 {iteration -2, bytes 8, id 6}
    %b1 = #ldd %r1, %b4 {speculative, iteration -1, bytes 8, id 5}
    %lsr = #alc__2 &block1, %lsr -> block1 {id 7}
    goto block3 {id 8}
block3: {pipelined_from block1}
    v1: i64/general = #addd %b8 {id 21}
    #setbn &frame(locals), &frame(outgoing) {id 22}
    goto block2 {id 23}
block2:
    %r0 = #addd v1 {id 9}
    return %r0 {id 10}";

const EXPLICIT: &str = "var v1: i64/general
    var v2: i64/general
    var v3: i64/general
    var v4: i64/general
block0:
    %lsr = #rwd %r0 {id 1}
    v1 = #addd -8 {id 2}
    goto block1 {id 3}
block1: {pipelined_from block1}
    v3 = #addd__2 v1, 8 {id 4}
    v4 = #ldd %r1, v3 {bytes 8, id 5}
    goto block3 {id 20}
block3: {kernel 2, pipelined_from block1}
    v1 = #addd v3 {id 21}
    v2 = #addd v4 {id 22}
    v3 = #addd__2 v1, 8 {iteration 1, id 4}
    v4 = #ldd %r1, v3 {speculative, iteration 1, bytes 8, id 5}
    #std %r2, v1, v2 {bytes 8, id 6}
    %lsr = #alc &block3, %lsr -> block3 {id 7}
    goto block2 {id 8}
block2:
    %r0 = #addd v1 {id 9}
    return %r0 {id 10}";

/// The store is `offset` bytes ahead of the load.
fn copy(offset: i32, output: &str) -> Case {
    Case::new("elbrus", &COPY.replace("OFFSET", &offset.to_string()), "", output)
}

#[test]
fn a_rotating_kernel_fills_and_drains_for_every_trip_count() {
    let case = copy(16, ROTATING);
    case.rejects(&[("hold 1, ", "")], Cause::WrongOperand(0));
    case.rejects(&[("hold 1", "hold 0")], Cause::WrongOperand(1));
    case.rejects(&[("#addd %b8", "#addd %b6")], Cause::WrongArgument);
    case.rejects(&[("%b6, %b3", "%b6, %b1")], Cause::WrongOperand(2));
    case.rejects(&[("{speculative, iteration -1", "{iteration -1")], Cause::MayFault);
    case.rejects(&[("562958543355904", "562954248388608")], Cause::WrongCounter);
    case.rejects(&[("    #setbn &frame(locals), &frame(outgoing) {id 22}\n", "")], Cause::Rotated);
}

#[test]
fn an_explicit_pipeline_runs_ahead_only_where_it_may() {
    let mut case = copy(16, EXPLICIT);
    case.rejects(&[("speculative, ", "")], Cause::MayFault);
    case.rejects(&[("%r0 = #addd v1", "%r0 = #addd v3")], Cause::WrongArgument);
    case.reference = COPY.replace("OFFSET", "8");
    case.rejects(&[], Cause::MemoryOrder);
}
