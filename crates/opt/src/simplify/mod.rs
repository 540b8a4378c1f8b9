//! Scalar optimisation in a fixed number of sweeps.
//!
//! Floating-point results never change, and volatile accesses stay as they are. No operation comes
//! to read a value whose definition was skipped by its guard.

mod algebra;
mod control;
mod dead_code;
mod divide;
mod expr;
mod hoist;
mod memory;
mod numbering;
mod sink;

pub use control::simplify_control;
pub use dead_code::remove_dead_code;

use crate::basic_blocks::{split_at_exits, with_basic_blocks};
use vliw_cfg::{Cfg, remove_unreachable};
use vliw_ir::{Function, Opcode, Operand};
use vliw_loops::LoopTree;

/// All scalar optimisations, for code that has not been if-converted. It leaves basic blocks with
/// frequencies, and a preheader for each reducible loop.
pub fn simplify(function: &mut Function) {
    split_at_exits(function);
    define_frozen_values(function);
    simplify_control(function);
    if numbering::number_values(function) {
        simplify_control(function);
        numbering::number_values(function);
    }
    remove_dead_code(function);
    simplify_control(function);
    vliw_loops::ensure_preheaders(function);
    vliw_loops::update_frequencies(function);
    if function.layout.len() > 1 {
        let cfg = Cfg::new(function);
        let loops = LoopTree::new(&cfg);
        hoist::hoist_invariants(function, &cfg, &loops);
        sink::sink_to_cold_blocks(function, &cfg);
    }
}

/// Folds, numbers values and removes dead code, also in hyperblocks and widened code. Blocks keep
/// their numbers and are never merged, but those that a constant guard cuts off are removed. In
/// widened code it only removes operations.
pub fn clean_up(function: &mut Function) {
    remove_unreachable(function);
    with_basic_blocks(function, |function| _ = numbering::number_values(function));
    remove_dead_code(function);
}

/// A `freeze` becomes a copy, so a function that has one gets zeros for its undefined operands.
fn define_frozen_values(function: &mut Function) {
    if function.ops().any(|op| op.opcode == Opcode::Freeze) {
        function.for_each_op_mut(|op| {
            for operand in op.operands_mut() {
                if let Operand::Undef(ty) = *operand {
                    *operand = Operand::Const(ty, 0);
                }
            }
        });
    }
}
