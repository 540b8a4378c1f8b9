//! Pruned SSA form with block parameters (Cytron et al., TOPLAS 13(4), 1991).
//!
//! Only variables that break the SSA rules are renamed, so code that is nearly in SSA form is cheap.

mod placement;
mod rename;
mod slots;

pub use slots::promote_slots;

use crate::basic_blocks::{branch_to_returns, with_basic_blocks};
use crate::{remove_dead_code, switches};
use vliw_cfg::{Cfg, remove_unreachable};
use vliw_dom::DomTree;
use vliw_ir::{Function, Properties, Value};

/// Puts a function in SSA form and keeps in values what it kept in private stack slots.
///
/// `if p: x = op` becomes a guarded definition of a new value and a `select` between that and the
/// old `x`. The `select` remains only where something can read the old value.
pub fn build_ssa(function: &mut Function) {
    if !function.properties.contains(Properties::SSA) {
        branch_to_returns(function);
        construct(function, |_| true);
        function.properties |= Properties::SSA;
    }
    promote_slots(function);
}

/// Restores SSA form after code was copied without renaming its results and parameters: each use
/// reads the definition that ran last. Hyperblocks are allowed. Unreachable blocks are removed.
pub fn repair_ssa(function: &mut Function) {
    construct(function, |_| false);
}

/// `keeps_old` says of a variable whether it keeps its value when a definition's guard is false.
fn construct(function: &mut Function, keeps_old: impl Fn(Value) -> bool) {
    remove_unreachable(function);
    let mut made_selects = false;
    with_basic_blocks(function, |function| {
        let cfg = Cfg::new(function);
        let tree = DomTree::new(&cfg);
        let variables = placement::variables(function, &tree, &keeps_old);
        if !variables.is_empty() {
            let params = placement::parameters(function, &cfg, &tree, &variables, &keeps_old);
            made_selects = rename::rename(function, &tree, &variables, &params, &keeps_old);
        }
    });
    if made_selects {
        remove_dead_code(function);
    }
    switches::clear_table_arguments(function);
}
