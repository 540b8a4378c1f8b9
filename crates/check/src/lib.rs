//! The independent checker: a proof, for each function, that the code after pipelining, scheduling
//! and allocation (the *output*) is legal and does what the code after selection (the *reference*)
//! did. It shares no reasoning with those passes.
//!
//! # Legality
//!
//! Each operation, wide instruction, window and exposed latency is held against the description.
//!
//! # Equivalence
//!
//! This is translation validation by simulation (Necula, PLDI 2000), with its invariants found
//! backwards as in Rideau and Leroy (CC 2010).
//!
//! **State.** Both functions run side by side on symbolic values. A location holds a term: its
//! entry value, a constant, the result of an operation, or a choice between terms under a
//! condition. Conditions are decision diagrams, so reasoning about guards is exact. The output
//! leads the walk; the reference runs a whole block whenever the output enters it, and each such
//! *trip* lists the operations that the output still owes. A pipelined loop has several trips open.
//!
//! **Transfer.** Copies, constants, selects, predicate logic, spills, fills and rotation are just
//! evaluated, so they may be added, dropped or moved at will. Any other operation is *paired* with
//! one execution of its original. Whichever side runs it first makes a new symbol for its result;
//! the other takes that symbol, and raises the claims that justify this:
//!
//! - wherever the reference executes it, the operands are equal;
//! - an effect or a branch happens on both sides or on neither, and a fault only in the reference;
//! - it passes no earlier access that is still owed and may overlap, unless they never both act.
//!
//! A wrong pairing only makes a claim fail, which is why ids and the pipeliner's marks need no trust.
//!
//! **Joins and loops.** The walk is cut into tree-shaped *segments* at joins. A cut is a point of
//! both functions together with what is owed there; the operands of owed operations cross it in
//! ghost locations. A claim that its segment cannot settle is about entry values. It is restated
//! in every segment that leads there, until it is settled, is already assumed, or fails at the
//! function's entry. The surviving claims are an inductive invariant, so the proof holds for every
//! path and trip count. A rotating kernel is unrolled while it fills, cut in its steady state, and
//! drained from each of those states.
//!
//! # What it does not prove
//!
//! It trusts the description, the reference's facts about memory, and that the reference reads no
//! unwritten value. It knows no arithmetic beyond adding and or-ing constants, so it rejects a pass
//! that changes an instruction. On a machine that marks every speculative operation, it follows
//! deferred faults only within a segment.

mod equivalence;
mod error;
mod legality;
mod rings;
mod symbolic;

pub use error::{Cause, CheckError};

use vliw_ir::{Function, Properties};
use vliw_target::Target;

/// Proves `output` right. If it is scheduled and allocated, it must be ready to run.
pub fn check(reference: &Function, output: &Function, target: &Target) -> Result<(), CheckError> {
    let finished = output.properties.contains(Properties::SCHEDULED | Properties::ALLOCATED);
    prove(reference, output, target, finished)
}

/// Like [`check`], for code that later passes have yet to place, lay out or pad.
pub fn check_unfinished(
    reference: &Function,
    output: &Function,
    target: &Target,
) -> Result<(), CheckError> {
    prove(reference, output, target, false)
}

fn prove(
    reference: &Function,
    output: &Function,
    target: &Target,
    finished: bool,
) -> Result<(), CheckError> {
    legality::check(output, target, finished)
        .and_then(|rivals| equivalence::check(reference, output, target, &rivals))
        .map_err(|blame| CheckError::new(output, target, blame))
}
