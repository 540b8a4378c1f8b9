//! Transfers with delay slots.
//!
//! The proof takes a transfer to act in the cycle of its place. The machine issues it earlier, which
//! is the same if that is after the last transfer, nothing on the way changes what it reads, and
//! nothing in the slots of a call names the link.

use super::Code;
use crate::error::{Cause, Site, Verdict};
use vliw_ir::{BlockId, Flags, Op};
use vliw_target::Role;

impl Code<'_> {
    /// How many cycles before its place `op` issues. `None` while that is still to be arranged.
    pub(super) fn lead(self, op: &Op) -> Option<u32> {
        let has_slot = op.place.is_some_and(|place| place.slot.is_some());
        let delay = if has_slot { self.target.delay_slots(op) } else { 0 };
        ((delay > 0) == op.flags.contains(Flags::DELAYED)).then_some(delay)
    }
}

pub(super) fn check(code: Code<'_>, block: BlockId) -> Verdict {
    let (target, ops) = (code.target, &code.function.blocks[block].ops);
    let is_link = |value| {
        code.function.values[value].reg.is_some_and(|reg| Some(reg) == target.convention.link)
    };
    // The first cycle after the last transfer.
    let mut open = 0;
    for (index, op) in ops.iter().enumerate().filter(|_| target.issue.most_delay_slots > 0) {
        let (site, role) = (Site { block, index }, target.role(op));
        site.ensure(code.lead(op).is_some() || !code.finished, Cause::BadDelay)?;
        if let Some(lead @ 1..) = code.lead(op) {
            site.ensure(op.cycle() >= open + lead, Cause::BadDelay)?;
            let issued = op.cycle() - lead;
            for other in ops[..index].iter().rev().take_while(|other| other.cycle() >= issued) {
                let is_stale = other.cycle() < op.cycle()
                    && code.reads(op).any(|read| other.results.contains(&read.0));
                site.ensure(!is_stale, Cause::EarlyRead)?;
                let names_link = other.uses().chain(other.results.iter().copied()).any(is_link);
                site.ensure(
                    role != Some(Role::Call) || other.cycle() == issued || !names_link,
                    Cause::BadDelay,
                )?;
            }
        }
        if role.is_some_and(Role::transfers_control) {
            open = op.cycle() + 1;
        }
    }
    Ok(())
}
