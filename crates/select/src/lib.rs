//! From generic SSA to the machine's own instructions, driven by the description alone.
//!
//! [`select`] leaves the code that `docs/machine-code.md` describes. Transfers of control stay
//! generic until [`lower_control`], since the pipeliner still adds and moves blocks.

mod balance;
mod bits;
mod branches;
mod chains;
mod control;
mod counted;
mod cover;
mod fields;
mod leave_ssa;
mod legalise;
mod limits;
mod recurrences;
mod tidy;

pub use control::lower_control;
pub use legalise::RUNTIME_ROUTINES;

use vliw_ir::{Flags, Function, Op, Properties, Symbol};
use vliw_target::Target;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Finds one of the [`RUNTIME_ROUTINES`] by name.
    pub routine: &'a (dyn Fn(&str) -> Option<Symbol> + Sync),
    /// Whether the frame may be too large for an immediate.
    pub large_frame: bool,
    /// For each file, how many registers may be used; `None` to take no notice of pressure.
    pub budgets: Option<&'a [u32]>,
}

/// Something that the program needs and the machine lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this machine has no way to {what}")]
pub struct Unsupported {
    pub what: String,
    /// The line of the source that needs it, or 0.
    pub line: u32,
}

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported(what: impl Into<String>, line: u32) -> Unsupported {
    Unsupported { what: what.into(), line }
}

/// Selects instructions for a function in SSA form that has no switches, and leaves SSA.
pub fn select(function: &mut Function, target: &Target, options: Options<'_>) -> Result<()> {
    vliw_cfg::remove_unreachable(function);
    legalise::unguard(function, target);
    vliw_loops::ensure_preheaders(function);
    branches::split_conditions(function, target);
    fields::localise_fields(function, target);
    let stubs = leave_ssa::split_rare_exits(function);
    let order = vliw_cfg::Cfg::new(function).reverse_postorder().to_vec();
    let mut promises = legalise::legalise(function, target, &order, options)?;
    counted::use_loop_counter(function, target);
    let mut bits = bits::remove_extensions(function, target, &order, &mut promises);
    let lengths = balance::balance(function, target, &mut bits);
    cover::cover(function, target, &order, &bits, &lengths, options.large_frame)?;
    tidy::tidy(function, target, options.budgets);
    leave_ssa::leave_ssa(function, target, &stubs)?;
    pass_faults_on(function, target);
    chains::merge_chains(function);
    limits::meet_limits(function, target)?;
    function.properties = Properties::WIDENED | Properties::SELECTED;
    Ok(())
}

/// Where an operation runs ahead of its guard, whatever else has no guard may meet its deferred fault.
fn pass_faults_on(function: &mut Function, target: &Target) {
    for block in function.blocks.values_mut() {
        if block.ops.iter().any(|op| op.flags.contains(Flags::SPECULATIVE)) {
            let is_safe = |op: &&mut Op| {
                op.guard.is_none() && target.instr(op).is_some_and(|instr| !instr.may_fault)
            };
            block.ops.iter_mut().filter(is_safe).for_each(|op| target.mark_speculative(op));
        }
    }
}
