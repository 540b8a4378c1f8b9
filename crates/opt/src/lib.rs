//! Optimisation of generic IR. Each pass is a plain function; all but [`build_ssa`] and
//! [`resolve_fmuladd`] need SSA form and keep it.

mod alignment;
mod basic_blocks;
mod duplicate;
mod fmuladd;
mod if_convert;
mod inline;
mod layout;
mod loop_opts;
mod regions;
mod rotate;
mod simplify;
mod ssa;
mod switches;
mod unused;

pub use alignment::align_for_pairs;
pub use fmuladd::resolve_fmuladd;
pub use if_convert::if_convert;
pub use inline::inline;
pub use layout::lay_out;
pub use loop_opts::{LoopOptions, after_if_conversion, before_if_conversion};
pub use regions::{GlobalFacts, stamp_regions};
pub use rotate::rotate_loops;
pub use simplify::{clean_up, remove_dead_code, simplify, simplify_control};
pub use ssa::{build_ssa, promote_slots, repair_ssa};
pub use switches::lower_switches;
pub use unused::remove_unused;

use vliw_ir::Function;
use vliw_target::Target;

/// The passes between inlining and if-conversion, in order.
pub fn optimise(function: &mut Function, globals: &GlobalFacts, target: &Target) {
    stamp_regions(function, globals);
    simplify(function);
    if rotate_loops(function) {
        simplify(function);
    }
    lower_switches(function, target.has_jump_tables());
}
