//! The pressure model: how many registers of each file a loop needs for the values that it names.
//!
//! A value that merely lives across the loop is not counted, since spilling it costs the loop
//! nothing. Whatever lengthens a lifetime into a loop, be it hoisting or a common subexpression, pays
//! only while the loop has a register to spare, or if it saves more than a reload would cost.

use rustc_hash::FxHashSet;
use vliw_ir::{BlockId, EntityRef, Function, Op, Opcode, Value};
use vliw_target::Target;

/// Registers kept back for spill addresses and for what scheduling adds.
const HEADROOM: i64 = 2;

pub struct Pressure {
    /// For each file, the registers left over. It is negative if the loop must spill.
    spare: Vec<i64>,
    /// The values from outside that the loop reads, in order of first use.
    pub invariants: Vec<Value>,
}

impl Pressure {
    /// `budgets` has the usable registers of each file.
    pub fn new(
        function: &Function,
        blocks: &[BlockId],
        is_outside: impl Fn(Value) -> bool,
        budgets: &[u32],
    ) -> Pressure {
        let mut pressure = Pressure {
            spare: budgets.iter().map(|&budget| i64::from(budget) - HEADROOM).collect(),
            invariants: Vec::new(),
        };
        let mut seen = FxHashSet::default();
        let uses = blocks.iter().flat_map(|&block| &function.blocks[block].ops).flat_map(Op::uses);
        pressure.invariants = uses
            .filter(|&value| {
                function.values[value].reg.is_none() && is_outside(value) && seen.insert(value)
            })
            .collect();
        let mut peak = vec![0; budgets.len()];
        for &block in blocks {
            peak.iter_mut()
                .zip(local_peak(function, block, &seen, budgets.len()))
                .for_each(|(most, own)| *most = own.max(*most));
        }
        pressure.spare.iter_mut().zip(peak).for_each(|(spare, peak)| *spare -= peak);
        pressure.invariants.clone().into_iter().for_each(|value| pressure.take(function, value, 1));
        pressure
    }

    pub fn spare(&self, function: &Function, value: Value) -> i64 {
        self.spare[file(function, value)]
    }

    /// Records that `count` more values like `value` are live throughout the loop.
    pub fn take(&mut self, function: &Function, value: Value, count: i64) {
        self.spare[file(function, value)] -= count;
    }

    /// Whether keeping the result of `op` in a register beats computing it again on each trip.
    pub fn is_worth_keeping(&self, function: &Function, target: &Target, op: &Op) -> bool {
        self.spare(function, op.result()) > 0 || !is_cheap(target, op)
    }
}

/// Whether `op` is no slower than the reload of a spilled value.
pub fn is_cheap(target: &Target, op: &Op) -> bool {
    target.issue.classes[target.class(op)].latency
        <= target.estimate(Opcode::Load, target.word).latency
}

fn file(function: &Function, value: Value) -> usize {
    function.values[value].file.map_or(0, EntityRef::index)
}

/// The most values of each file, invariants aside, that are live at once in source order.
fn local_peak(
    function: &Function,
    block: BlockId,
    invariants: &FxHashSet<Value>,
    files: usize,
) -> Vec<i64> {
    let (mut live, mut count, mut peak) = (FxHashSet::default(), vec![0i64; files], vec![0; files]);
    for op in function.blocks[block].ops.iter().rev() {
        for &result in &op.results {
            count[file(function, result)] -= i64::from(live.remove(&result));
        }
        for value in op
            .uses()
            .filter(|&value| function.values[value].reg.is_none() && !invariants.contains(&value))
        {
            let file = file(function, value);
            count[file] += i64::from(live.insert(value));
            peak[file] = count[file].max(peak[file]);
        }
    }
    peak
}
