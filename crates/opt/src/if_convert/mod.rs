//! If-conversion of acyclic regions into hyperblocks (Mahlke et al., MICRO-25, 1992).
//!
//! Invariant: an operation that executes never reads a value whose definition its guard skipped,
//! except as the unpicked arm of a `select` or the second operand of `and.i1` or `or.i1`. Calls,
//! switches and returns are never given a guard.

mod clock;
mod cost;
mod emit;
mod formation;
mod hammock;
mod loop_end;
mod predicates;
mod shape;

use crate::basic_blocks::split_at_exits;
use crate::{clean_up, repair_ssa, simplify_control};
use vliw_ir::{Function, Op};
use vliw_target::Target;

/// Merges blocks where that is estimated to be faster on `target`. It leaves frequencies, and a
/// preheader for each reducible loop.
pub fn if_convert(function: &mut Function, target: &Target) {
    split_at_exits(function);
    simplify_control(function);
    if function.layout.len() > 1 {
        vliw_loops::update_frequencies(function);
        let mut clock = clock::Clock::new(target);
        let plan = formation::choose_regions(function, &mut clock);
        if plan.duplicated {
            repair_ssa(function);
        }
        emit::merge_regions(function, &plan.regions, &mut clock);
        clean_up(function);
        simplify_control(function);
        vliw_loops::ensure_preheaders(function);
    }
    vliw_loops::update_frequencies(function);
}

/// Whether `op` may run where the program would not have run it.
fn is_speculable(op: &Op) -> bool {
    op.opcode.is_pure() || (!op.has_effect() && op.access.is_some_and(|access| access.safe))
}
