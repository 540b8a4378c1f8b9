//! Finds the blocks between a branch and the join where its paths meet again.

use super::is_speculable;
use super::shape::Shape;
use vliw_ir::{Block, BlockId, Function, Opcode, SecondaryMap};
use vliw_loops::LoopTree;

/// More paths than this would exhaust the predicate registers.
pub const MOST_BLOCKS: usize = 24;
/// The most operations that one hammock puts under guards.
pub const MOST_OPS: usize = 400;

/// The control-flow graph while tail duplication changes it. Copies never become branch targets of
/// later regions, so only the original blocks need ranks and loops.
pub struct Graph<'a> {
    pub loops: &'a LoopTree,
    pub ranks: SecondaryMap<BlockId, usize>,
    /// The number of edges to each block.
    pub entries: SecondaryMap<BlockId, usize>,
    pub has_guards: bool,
}

impl Graph<'_> {
    /// Whether a region that starts with `seed` could take in `block`.
    pub fn is_ahead(&self, seed: BlockId, block: BlockId) -> bool {
        self.loops.loop_of(block) == self.loops.loop_of(seed)
            && self.loops.loop_headed_by(block).is_none()
    }

    /// Whether `block` can run on paths that do not pass through it.
    pub fn is_convertible(&self, block: &Block) -> bool {
        block.ops.iter().all(|op| match op.opcode {
            Opcode::Jump => true,
            _ if !self.has_guards => is_speculable(op) && op.guard.is_none(),
            opcode => opcode.is_computation() || opcode.is_pure() || op.access.is_some(),
        })
    }

    /// The largest hammock below `top` whose blocks run at least `least` times as often as `top`.
    /// Other blocks are reached by side exits. The join may have edges from elsewhere too.
    pub fn hammock(
        &self,
        function: &Function,
        seed: BlockId,
        top: BlockId,
        least: f32,
    ) -> Option<Shape> {
        let header = self.loops.loop_of(seed).map(|id| self.loops.header(id));
        let least = least * function.blocks[top].frequency;
        // The targets not yet decided on, each with its number of edges from the members.
        let mut pending: Vec<(BlockId, usize)> = Vec::new();
        let (mut members, mut ops, mut join) = (vec![top], 0, None);
        let mut added = Some(top);
        while members.len() < MOST_BLOCKS && ops < MOST_OPS {
            for next in added.take().into_iter().flat_map(|b| function.blocks[b].successors()) {
                let wanted = self.is_ahead(seed, next) && function.blocks[next].frequency >= least;
                match pending.iter_mut().find(|(block, _)| *block == next) {
                    Some((_, count)) => *count += 1,
                    None if wanted || Some(next) == header => pending.push((next, 1)),
                    None => {}
                }
            }
            pending.sort_by_key(|&(b, _)| (Some(b) != header, std::cmp::Reverse(self.ranks[b])));
            let Some((block, count)) = pending.pop() else { break };
            if count > 1 {
                join = Some((members.len(), block));
            }
            if pending.is_empty() {
                break;
            }
            if count == self.entries[block] && self.is_convertible(&function.blocks[block]) {
                ops += function.blocks[block].ops.len();
                members.push(block);
                added = Some(block);
            }
        }
        let (length, join) = join?;
        members.truncate(length);
        members.push(join);
        Some(Shape::new(function, members, false).without_dead_ends(function))
    }
}
