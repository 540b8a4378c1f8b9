//! Marks first definitions, walking each block backwards with the condition under which each
//! guarded value is still needed.

use crate::liveness::{Code, is_conditional};
use crate::{Action, Condition, Mode, Partition};
use vliw_cfg::Groups;
use vliw_ir::{BlockId, EntityRef, Op, Value};
use vliw_target::Order;

#[derive(Clone, Copy)]
struct State {
    /// The block of which the rest speaks.
    block: Option<BlockId>,
    needed: Condition,
    /// Whether some write of it in the block is guarded. No other value is followed.
    followed: bool,
}

/// For each block with a partition graph and each operation, one bit for each result that it kills.
pub(crate) fn mark(code: &Code, live_in: &Groups<BlockId, Value>) -> Vec<Vec<u64>> {
    let mut kills = vec![Vec::new(); code.function.blocks.len()];
    let mut states = Vec::new();
    for &block in &code.function.layout {
        if let Some(partition) = code.partition(block) {
            let nothing = State { block: None, needed: Condition::NEVER, followed: false };
            states.resize(code.function.values.len(), nothing);
            let mut marker = Marker { code, live_in, block, partition, states: &mut states };
            let mut bits = marker.plain_kills();
            if code.mode != Mode::Plain {
                marker.add_covered(&mut bits);
            }
            kills[block.index()] = bits;
        }
    }
    kills
}

struct Marker<'a> {
    code: &'a Code<'a>,
    live_in: &'a Groups<BlockId, Value>,
    block: BlockId,
    partition: &'a Partition,
    states: &'a mut [State],
}

impl Marker<'_> {
    /// Writes that always happen, and the earliest write of each value that enters the block dead.
    fn plain_kills(&mut self) -> Vec<u64> {
        let (code, block) = (self.code, self.block);
        let ops = &code.function.blocks[block].ops;
        let mut kills = vec![0; ops.len()];
        for (index, op) in ops.iter().enumerate() {
            for (&value, position) in op.results.iter().zip(0..) {
                let state = &mut self.states[value.index()];
                let earliest = state.block.replace(block) != Some(block);
                state.needed = Condition::NEVER;
                state.followed = (state.followed && !earliest) || is_conditional(op);
                let trusted = code.mode != Mode::Plain || code.temporaries.contains(value);
                let dead = || self.live_in[block].binary_search(&value).is_err();
                let first = code.surely_writes(block, index, op, value) == Condition::ALWAYS
                    || (earliest && trusted && dead() && !code.rotates(block, value));
                kills[index] |= u64::from(first).unbounded_shl(position);
            }
        }
        kills
    }

    fn followed(&mut self, value: Value) -> Option<&mut Condition> {
        let state = &mut self.states[value.index()];
        (state.block == Some(self.block) && state.followed).then_some(&mut state.needed)
    }

    /// Adds the writes that, with those after them, cover every read.
    fn add_covered(&mut self, kills: &mut [u64]) {
        let (code, block, partition, live_in) =
            (self.code, self.block, self.partition, self.live_in);
        let (ops, conditions) = (&code.function.blocks[block].ops, partition.conditions());
        let reads_first = code.target.issue.order == Order::ReadsFirst;
        for event in code.events.of(block).iter().rev() {
            let index = event.op as usize;
            match event.action {
                Action::Finish => {
                    for &value in ops[index].edges.iter().flat_map(|edge| &live_in[edge.block]) {
                        if let Some(needed) = self.followed(value) {
                            *needed = conditions.union(*needed, partition.executed(index));
                        }
                    }
                }
                Action::Write(value, position) => {
                    let Some(needed) = self.followed(value) else { continue };
                    let written = code.surely_writes(block, index, &ops[index], value);
                    *needed = conditions.difference(*needed, written);
                    let first = *needed == Condition::NEVER
                        && !code.rotates(block, value)
                        && !(reads_first && is_read_beside(&ops[index..], value));
                    kills[index] |= u64::from(first).unbounded_shl(position.into());
                }
                Action::Read(value, arg) => {
                    if let Some(needed) = self.followed(value) {
                        *needed = conditions.union(*needed, partition.needed(index, arg));
                    }
                }
            }
        }
    }
}

/// Whether an operation that is listed after the first of `ops`, in its cycle, reads `value`. Under
/// a disjoint guard it may want the earlier value, and a mark must hold in listed order too.
fn is_read_beside(ops: &[Op], value: Value) -> bool {
    let is_beside = |op: &&Op| op.place.is_some() && op.cycle() == ops[0].cycle();
    ops[1..].iter().take_while(is_beside).any(|op| op.uses().any(|own| own == value))
}
