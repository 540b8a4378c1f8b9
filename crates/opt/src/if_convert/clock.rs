//! A rough schedule of one merged block: each operation issues as soon as its operands are ready.

use rustc_hash::FxHashMap;
use vliw_ir::{Op, Opcode, Operand, SecondaryMap, Type, Value};
use vliw_target::{Estimate, Target};

pub struct Clock<'a> {
    target: &'a Target,
    estimates: FxHashMap<(Opcode, Type), Estimate>,
    pub has_guards: bool,
    pub issue_width: f32,
    pub guard_latency: u32,
    pub branch_cost: u32,
    pub prepare_latency: u32,
    /// When each value is ready, and in which run that was set. Older values are ready at once.
    ready: SecondaryMap<Value, (u32, u32)>,
    run: u32,
}

impl<'a> Clock<'a> {
    pub fn new(target: &'a Target) -> Self {
        Clock {
            target,
            estimates: FxHashMap::default(),
            has_guards: target.has_guards(),
            issue_width: target.issue_width() as f32,
            guard_latency: target.guard_latency(),
            branch_cost: target.branch_cost(),
            prepare_latency: target.prepare_latency(),
            ready: SecondaryMap::new(),
            run: 0,
        }
    }

    pub fn restart(&mut self) {
        self.run += 1;
    }

    pub fn estimate(&mut self, opcode: Opcode, ty: Type) -> Estimate {
        *self.estimates.entry((opcode, ty)).or_insert_with(|| self.target.estimate(opcode, ty))
    }

    pub fn ready(&self, operand: impl Into<Operand>) -> u32 {
        let known = operand.into().value().map(|value| self.ready[value]);
        known.filter(|&(_, run)| run == self.run).map_or(0, |(time, _)| time)
    }

    pub fn set_ready(&mut self, value: Value, time: u32) {
        self.ready[value] = (time, self.run);
    }

    /// The first cycle in which an operation can be guarded by a predicate that is ready at `time`.
    pub fn guard_usable(&self, time: u32) -> u32 {
        if time == 0 { 0 } else { time - 1 + self.guard_latency }
    }

    /// When `op` has its operands and its own guard.
    pub fn earliest(&self, op: &Op) -> u32 {
        let condition = (op.opcode == Opcode::Select).then(|| op.args[0]);
        let predicates = op.guard.map(|guard| guard.value.into()).into_iter().chain(condition);
        let guarded = predicates.map(|predicate| self.guard_usable(self.ready(predicate)));
        op.args.iter().map(|&arg| self.ready(arg)).chain(guarded).max().unwrap_or(0)
    }

    /// Issues `op` in cycle `start`, and returns when its results are ready.
    pub fn issue(&mut self, op: &Op, start: u32) -> u32 {
        let latency = match op.opcode {
            Opcode::Xor if op.ty == Type::I1 && op.args[1].bits().is_some() => 0,
            Opcode::Store => 1,
            opcode => self.estimate(opcode, op.ty).latency,
        };
        op.results.iter().for_each(|&result| self.set_ready(result, start + latency));
        start + latency
    }
}
