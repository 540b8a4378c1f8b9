//! Fills delay slots.
//!
//! Until now a transfer has stood in the cycle after which control moves. Here it gets a slot in
//! the wide instruction that many cycles earlier, so that those in between become its delay slots.
//! Where it cannot go so far up, idle cycles are added. No two operations come closer, except for
//! results that land in time anyway, so what `pad` has settled stays right.

use crate::flight::cluster_of;
use crate::pad::shift;
use std::ops::Range;
use vliw_ir::{Flags, Function, Op, Place, Value};
use vliw_target::{Role, Target, Wide};

pub fn fill_delay_slots(function: &mut Function, target: &Target) {
    if target.issue.most_delay_slots == 0 {
        return;
    }
    let link = target.convention.link.and_then(|link| function.find_register(link));
    for &block in &function.layout {
        let mut filler =
            Filler { target, link, ops: &mut function.blocks[block].ops, open: 0, added: 0 };
        (0..filler.ops.len()).for_each(|index| filler.visit(index));
    }
}

struct Filler<'a> {
    target: &'a Target,
    link: Option<Value>,
    ops: &'a mut [Op],
    /// The first cycle after the last transfer.
    open: u32,
    /// The cycles added so far, by which the operations still to visit must move.
    added: u32,
}

impl Filler<'_> {
    fn visit(&mut self, index: usize) {
        shift(&mut self.ops[index..index + 1], self.added);
        let op = &self.ops[index];
        if op.instr().is_none() || !self.target.role(op).is_some_and(Role::transfers_control) {
            return;
        }
        let delay = self.target.delay_slots(op);
        if delay > 0 && !op.flags.contains(Flags::DELAYED) {
            let planned = op.cycle();
            let effect = self.issue(index, delay) + delay;
            self.added += effect - planned;
            shift(&mut self.ops[index..index + 1], effect - planned);
            self.ops[index].flags |= Flags::DELAYED;
        }
        self.open = self.ops[index].cycle() + 1;
    }

    /// The operations above the transfer at `index` that are in `cycles`.
    fn during(&self, index: usize, cycles: Range<u32>) -> Range<usize> {
        let [start, end] = [cycles.start, cycles.end]
            .map(|at| self.ops[..index].partition_point(|op| op.cycle() < at));
        start..end
    }

    /// Seats the transfer at `index`, and returns the cycle in which it issues.
    fn issue(&mut self, index: usize, delay: u32) -> u32 {
        let planned = self.ops[index].cycle();
        let wanted = planned.saturating_sub(delay).max(self.open);
        let earliest = self.earliest(index, wanted);
        let last = self.during(index, planned..planned + 1);
        let reads = |value: &Value| self.reads_on_issue(index, value);
        let is_overwritten = self.ops[last.clone()].iter().any(|op| op.results.iter().any(reads));
        if (!is_overwritten || earliest + delay == planned)
            && self.seat(index, self.during(index, earliest..earliest + 1))
        {
            return earliest;
        }
        // What overwrites an operand must stay in the cycle after which control moves.
        if is_overwritten {
            shift(&mut self.ops[last], delay);
            self.seat(index, 0..0);
            return planned;
        }
        // A narrow machine has no room beside another operation, but can have the two change places.
        let passed = self.during(index, earliest..planned);
        if passed.end == index && self.ops[passed.clone()].iter().all(|op| self.can_wait(index, op))
        {
            return self.seat_alone(index, passed, earliest);
        }
        let later =
            (earliest + 1..=planned).find(|&at| self.seat(index, self.during(index, at..at + 1)));
        later.unwrap_or_else(|| {
            self.seat_alone(index, self.during(index, planned..planned + 1), planned)
        })
    }

    /// The first cycle from `wanted` on in which the transfer sees its operands and the registers'
    /// final names, and after which nothing names the link that it is about to write.
    fn earliest(&self, index: usize, wanted: u32) -> u32 {
        let transfer = &self.ops[index];
        let is_read = |value: &Value| self.reads_on_issue(index, value);
        let bound = |op: &Op| match op.results.iter().any(is_read) && op.cycle() < transfer.cycle()
        {
            true => op.cycle() + 1,
            false if matches!(self.target.role(op), Some(Role::Window | Role::ResetRotation)) => {
                transfer.cycle().min(op.cycle() + 1)
            }
            false if self.meets_link(index, op) => op.cycle(),
            false => 0,
        };
        self.ops[self.during(index, wanted..u32::MAX)].iter().map(bound).fold(wanted, u32::max)
    }

    /// A call's arguments are read only after its delay slots.
    fn reads_on_issue(&self, index: usize, value: &Value) -> bool {
        let transfer = &self.ops[index];
        let named = self.target.instr(transfer).map_or(0, |instr| instr.args.len());
        transfer.guard.is_some_and(|guard| guard.value == *value)
            || transfer.args[..named].contains(&(*value).into())
            || (Some(*value) == self.link && self.target.role(transfer) == Some(Role::Return))
    }

    fn meets_link(&self, index: usize, op: &Op) -> bool {
        let mut named = op.uses().chain(op.results.iter().copied());
        self.target.role(&self.ops[index]) == Some(Role::Call)
            && named.any(|value| Some(value) == self.link)
    }

    /// Whether `op` can issue a cycle later with no harm to what follows the transfer at `index`.
    fn can_wait(&self, index: usize, op: &Op) -> bool {
        let (target, issue) = (self.target, &self.target.issue);
        let lands = |result: usize| {
            let class = target.producer_class(op, result);
            issue.classes[class].interlocked
                || op.cycle() + issue.longest_latency(class) <= self.ops[index].cycle()
        };
        target.role(op).is_none()
            && issue.classes[target.class(op)].busy.is_empty()
            && !self.meets_link(index, op)
            && (0..op.results.len()).all(lands)
    }

    /// Gives the transfer cycle `at` to itself, by moving the operations `passed` one cycle down.
    fn seat_alone(&mut self, index: usize, passed: Range<usize>, at: u32) -> u32 {
        shift(&mut self.ops[passed], 1);
        self.seat(index, 0..0);
        at
    }

    /// Packs the transfer at `index` with the operations `row`, each in its old cluster, if they fit.
    fn seat(&mut self, index: usize, row: Range<usize>) -> bool {
        let (target, members) = (self.target, row.chain([index]));
        let mut wide = Wide::default();
        let add =
            |op: &Op| wide.add(&target.issue, &target.request(op), cluster_of(target, op), (0, 0));
        if !members.clone().map(|member| &self.ops[member]).all(add) {
            return false;
        }
        for (position, member) in members.enumerate() {
            let cycle = self.ops[member].cycle();
            self.ops[member].place =
                Some(Place { cycle, format: wide.format(), slot: Some(wide.slot(position)) });
        }
        true
    }
}
