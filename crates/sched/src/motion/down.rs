//! Downward motion: off the hot path, into the rare exit that alone needs a result.

use super::{Motion, is_movable, is_open, results};
use vliw_ir::{BlockId, Op, Value};

/// An exit that is taken less often than this takes its own work along.
const RARE: f32 = 0.25;
/// How far above an exit operations are looked for, and the longest block that takes them.
const REACH: usize = 48;

impl Motion<'_> {
    pub(super) fn sink_from(&mut self, block: BlockId) {
        let mut at = 0;
        while at + 1 < self.function.blocks[block].ops.len() {
            if let [edge] = &self.function.blocks[block].ops[at].edges[..] {
                let to = edge.block;
                let is_rare = edge.probability.is_some_and(|chance| chance < RARE);
                let is_private =
                    || self.cfg.predecessors(to) == [block] && self.edge(block, to).is_some();
                if is_rare
                    && is_open(self.function, to)
                    && self.function.blocks[to].ops.len() <= REACH
                    && is_private()
                {
                    at -= self.sink(block, at, to);
                }
            }
            at += 1;
        }
    }

    /// Moves into `to` what only it reads, from above the exit at `exit`. Returns how many moved.
    fn sink(&mut self, block: BlockId, exit: usize, to: BlockId) -> usize {
        let mut moved = 0;
        for index in (exit.saturating_sub(REACH)..exit).rev() {
            let ops = &self.function.blocks[block].ops;
            let (op, crossed) = (&ops[index], &ops[index + 1..=exit - moved]);
            if self.target.role(op) == Some(vliw_target::Role::Call) {
                break;
            }
            let uses_there = |value: Value| {
                self.function.blocks[to]
                    .ops
                    .iter()
                    .flat_map(Op::uses)
                    .filter(|&used| used == value)
                    .count() as u32
            };
            let is_theirs = |&value: &Value| {
                self.counts[value].definitions == 1 && uses_there(value) == self.counts[value].uses
            };
            let keeps_operands = || {
                crossed.iter().all(|other| op.uses().all(|value| !other.results.contains(&value)))
            };
            if op.access.is_none()
                && is_movable(self.function, self.target, op)
                && results(self.function, self.target, op).iter().all(is_theirs)
                && keeps_operands()
            {
                let op = self.function.blocks[block].ops.remove(index);
                self.function.blocks[to].ops.insert(0, op);
                moved += 1;
            }
        }
        moved
    }
}
