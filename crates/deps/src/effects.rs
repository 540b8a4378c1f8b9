//! What operations do to memory and whether they can fault.

use vliw_ir::{Flags, Op};
use vliw_target::{Role, Target};

pub fn stores(target: &Target, op: &Op) -> bool {
    target.instr(op).is_some_and(|instr| instr.stores)
}

/// The least distance in trips, from `least` on, at which `later` must stay after `earlier`.
pub fn must_order(target: &Target, earlier: &Op, later: &Op, least: u32) -> Option<u32> {
    let (first, second) = earlier.access.as_ref().zip(later.access.as_ref())?;
    if first.volatile && second.volatile {
        return Some(least);
    }
    (stores(target, earlier) || stores(target, later))
        .then(|| first.first_overlap(second, least))?
}

/// Whether the machine defers faults with no need of a check.
pub fn defers_freely(target: &Target) -> bool {
    target.speculation.is_some() && target.with_role(Role::Check).is_none()
}

/// Whether an operation without effects may run where its block would not have reached it.
pub fn can_run_early(target: &Target, op: &Op, speculate: bool) -> bool {
    let may_fault = target.instr(op).is_some_and(|instr| instr.may_fault);
    let marks_all = target.speculation.as_ref().is_some_and(|own| own.marks_every_operation);
    !may_fault
        || op.flags.contains(Flags::SPECULATIVE)
        || op.access.is_some_and(|access| access.safe)
        || (speculate && marks_all && defers_freely(target))
}
