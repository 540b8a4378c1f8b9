//! Registers that two operations of one wide instruction both name.
//!
//! No register is written twice. Where operations act in slot order, none is read after a write
//! unless the latency is 0; elsewhere such a read sees the old value, which the proof follows.

use super::{Code, Rivals};
use crate::error::{Cause, Site, Verdict};
use smallvec::SmallVec;
use vliw_ir::{BlockId, Flags, Op, Type, Value};
use vliw_target::{ClassId, Order, Role, Use};

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub value: Value,
    pub class: ClassId,
    /// Whether it happens only under the operation's guard.
    pub guarded: bool,
}

impl<'a> Code<'a> {
    /// Whether the transfer itself reads or writes a register that it lists without naming it.
    /// It only hands on the others.
    fn is_own(&self, op: &Op, value: Value) -> bool {
        let target = self.target;
        let reg = self.function.values[value].reg;
        let state = target.window.as_ref().and_then(|window| window.state);
        match target.role(op) {
            Some(Role::Jump | Role::Call | Role::Return) => {
                reg.is_some() && (reg == target.convention.link || reg == state)
            }
            _ => true,
        }
    }

    /// The values that `op` itself reads, and what for.
    pub(super) fn reads(self, op: &'a Op) -> impl Iterator<Item = (Value, Use)> + 'a {
        let instr = self.target.instr(op);
        let specs = instr.map_or(&[][..], |instr| &instr.args);
        // Only a check's recovery code, which runs later, reads the load's operands.
        let is_check = instr.is_some_and(|instr| instr.role() == Some(Role::Check));
        let args = op.args.iter().enumerate().filter_map(move |(index, arg)| {
            let value = arg.value()?;
            let unnamed = || (!is_check && self.is_own(op, value)).then_some(Use::Plain);
            Some((value, specs.get(index).map(|spec| spec.used_as).or_else(unnamed)?))
        });
        op.guard.map(|guard| (guard.value, Use::Guard)).into_iter().chain(args)
    }

    pub(super) fn writes(self, op: &'a Op) -> impl Iterator<Item = Write> + 'a {
        let is_check = self.target.role(op) == Some(Role::Check);
        let written = op.results.iter().enumerate().filter(move |&(_, &value)| {
            !is_check && !self.target.is_constant(self.function, value) && self.is_own(op, value)
        });
        written.map(move |(index, &value)| {
            let clears =
                op.flags.contains(Flags::CLEARS) && self.function.values[value].ty == Type::I1;
            let class = self.target.producer_class(op, index);
            Write { value, class, guarded: op.guard.is_some() && !clears }
        })
    }
}

/// Records that the operation at `site` clashes with the one at `first` if both act.
pub(super) fn clash(
    rivals: &mut Vec<Rivals>,
    first: usize,
    site: Site,
    both_guarded: bool,
    cause: Cause,
) -> Verdict {
    rivals.push(Rivals { first, second: site.blame(cause) });
    site.ensure(both_guarded, cause)
}

pub(super) fn check(code: Code<'_>, block: BlockId, rivals: &mut Vec<Rivals>) -> Verdict {
    let (target, ops) = (code.target, &code.function.blocks[block].ops);
    let by_slot = target.issue.order == Order::BySlot;
    let mut written: SmallVec<[(usize, Write); 16]> = SmallVec::new();
    for (index, op) in ops.iter().enumerate().filter(|(_, op)| op.instr().is_some()) {
        let site = Site { block, index };
        if written.last().is_some_and(|last| ops[last.0].cycle() != op.cycle()) {
            written.clear();
        }
        let is_ready = |write: &Write, used_as: Use| {
            by_slot && target.issue.latency(write.class, target.class(op), used_as, false) == 0
        };
        for (value, used_as) in code.reads(op).filter(|_| by_slot) {
            for (first, write) in written.iter().filter(|(_, write)| write.value == value) {
                if !is_ready(write, used_as) {
                    let is_guard = op.guard.is_none_or(|guard| guard.value == value);
                    clash(rivals, *first, site, write.guarded && !is_guard, Cause::EarlyRead)?;
                }
            }
        }
        let is_predicate = |value: Value| code.function.values[value].ty == Type::I1;
        let saves_all = by_slot && target.role(op) == Some(Role::SavePredicates);
        let is_early = saves_all && written.iter().any(|(_, write)| is_predicate(write.value));
        site.ensure(!is_early, Cause::EarlyRead)?;
        for own in code.writes(op) {
            for (first, write) in written.iter().filter(|(_, write)| write.value == own.value) {
                let updates = target.ties(op).any(|tie| op.results[tie.0] == own.value);
                if !(updates && is_ready(write, Use::Tied)) {
                    let both = write.guarded && own.guarded && *first != index;
                    clash(rivals, *first, site, both, Cause::EarlyWrite)?;
                }
            }
            written.push((index, own));
        }
    }
    Ok(())
}
