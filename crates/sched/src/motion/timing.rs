//! A quick estimate of a block's schedule, from its data dependences and its size.

use rustc_hash::FxHashMap;
use vliw_ir::{Op, Value};
use vliw_target::{Role, Target, Use};

/// The state of a block after some of its operations.
#[derive(Default)]
pub struct Timing {
    /// When each value written so far is ready, and whether it is surely written.
    written: FxHashMap<Value, (u32, bool)>,
    /// Nothing starts before the last call, and no load before the last store or exit.
    floor: u32,
    memory_floor: u32,
    /// The start of the latest operation.
    pub last: u32,
    pub operations: u32,
}

pub fn latency(target: &Target, op: &Op) -> u32 {
    let class = target.class(op);
    target.issue.latency(class, class, Use::Plain, false)
}

impl Timing {
    /// The timing of `ops`, which end with the exit at hand.
    pub fn until_exit(target: &Target, ops: &[Op], is_last: bool) -> Timing {
        let mut timing = Timing::default();
        let (exit, before) = ops.split_last().expect("there is an exit");
        before.iter().for_each(|op| timing.step(target, op));
        let decided =
            timing.start(exit) + target.branch_cost().saturating_sub(1 + target.guard_latency());
        let decided = if exit.guard.is_some() && target.branch_cost() == 1 {
            decided.saturating_sub(1)
        } else {
            decided
        };
        timing.last = if is_last { timing.last.max(decided) } else { decided.max(timing.floor) };
        timing
    }

    pub fn start(&self, op: &Op) -> u32 {
        let floor =
            if op.access.is_some() { self.memory_floor.max(self.floor) } else { self.floor };
        op.uses()
            .filter_map(|value| self.written.get(&value))
            .map(|entry| entry.0)
            .fold(floor, u32::max)
    }

    /// Whether `op` would read something that only some paths through the block have written.
    pub fn reads_partial(&self, op: &Op) -> bool {
        op.uses().any(|value| self.written.get(&value).is_some_and(|entry| !entry.1))
    }

    pub fn step(&mut self, target: &Target, op: &Op) {
        let start = self.start(op);
        for &result in &op.results {
            let is_total =
                op.guard.is_none() || self.written.get(&result).is_some_and(|entry| entry.1);
            self.written.insert(result, (start + latency(target, op), is_total));
        }
        (self.last, self.operations) = (self.last.max(start), self.operations + 1);
        if target.role(op) == Some(Role::Call) {
            (self.floor, self.operations) = (self.last + 1, 0);
        } else if vliw_deps::stores(target, op) {
            self.memory_floor = self.memory_floor.max(start);
        }
    }

    /// Whether `op` could issue by the exit, in a slot that would be idle.
    pub fn has_room(&self, target: &Target, op: &Op) -> bool {
        let slots = (self.last + 1).saturating_sub(self.floor) * target.issue_width();
        self.start(op) <= self.last && self.operations + 2 < slots
    }
}
