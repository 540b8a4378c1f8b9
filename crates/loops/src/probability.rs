//! Static branch prediction (after Ball and Larus, PLDI 1993). The first rule that applies decides:
//! paths that must trap are avoided, loops go on, and values are seldom equal or negative.

use crate::LoopTree;
use vliw_ir::{BlockId, EntitySet, Function, Op, Opcode, SecondaryMap, Value};

/// The weights of an edge that leads to a trap and of one that leaves a loop, against 1.
const DOOMED: f32 = 0.001;
const LEAVING: f32 = 1.0 / 24.0;
/// The chance that two values are equal, or that one is negative.
const SPECIAL_CASE: f32 = 0.35;

/// Gives a probability to every reachable edge that has none.
pub fn estimate_missing(function: &mut Function, loops: &LoopTree) {
    if function.ops().flat_map(|op| &op.edges).all(|edge| edge.probability.is_some()) {
        return;
    }
    let doomed = doomed_blocks(function, loops);
    let mut truth = SecondaryMap::<Value, f32>::with_default(0.5);
    for op in function.ops().filter(|op| op.opcode.is_compare()) {
        truth[op.result()] = chance_of_truth(op);
    }
    for &block in loops.order() {
        let weight = |target: BlockId| match loops.loop_of(block) {
            _ if doomed.contains(target) => DOOMED,
            Some(id) if !loops.contains(id, target) => LEAVING,
            _ => 1.0,
        };
        // The weight of the best way on, below the operation at hand.
        let mut below = None;
        for op in function.blocks[block].ops.iter_mut().rev() {
            let here = op.edges.iter().map(|edge| weight(edge.block)).reduce(f32::max);
            let Some(here) = here else {
                below = below.or(Some(if op.opcode == Opcode::Trap { DOOMED } else { LEAVING }));
                continue;
            };
            let taken = match (below, op.guard) {
                (None, _) => 1.0,
                (Some(rest), Some(guard)) if rest == here && guard.negated => {
                    1.0 - truth[guard.value]
                }
                (Some(rest), Some(guard)) if rest == here => truth[guard.value],
                (Some(rest), _) => here / (here + rest),
            };
            share(op, taken, weight);
            below = Some(here.max(below.unwrap_or(0.0)));
        }
    }
}

/// Shares what the known edges leave of `total` among the others, by weight.
fn share(op: &mut Op, total: f32, weight: impl Fn(BlockId) -> f32) {
    let known: f32 = op.edges.iter().filter_map(|edge| edge.probability).sum();
    let missing = op.edges.iter().filter(|edge| edge.probability.is_none());
    let scale = (total - known).max(0.0) / missing.map(|edge| weight(edge.block)).sum::<f32>();
    for edge in &mut op.edges {
        edge.probability.get_or_insert((scale * weight(edge.block)).min(1.0));
    }
}

/// The blocks from which every path traps, as one does after a call that never returns.
fn doomed_blocks(function: &Function, loops: &LoopTree) -> EntitySet<BlockId> {
    let mut doomed = EntitySet::new();
    for &id in loops.order().iter().rev() {
        let block = &function.blocks[id];
        let ends_badly = |op: &Op| op.opcode == Opcode::Trap || !op.edges.is_empty();
        if block.ops.last().is_some_and(ends_badly)
            && block.successors().all(|next| doomed.contains(next))
        {
            doomed.insert(id);
        }
    }
    doomed
}

fn chance_of_truth(compare: &Op) -> f32 {
    match (compare.opcode, compare.args[1].signed()) {
        (Opcode::Eq | Opcode::FOeq | Opcode::FUeq | Opcode::FUno, _)
        | (Opcode::Slt, Some(0 | 1))
        | (Opcode::Sle, Some(-1 | 0)) => SPECIAL_CASE,
        (Opcode::Ne | Opcode::FOne | Opcode::FUne | Opcode::FOrd, _)
        | (Opcode::Sge, Some(0 | 1))
        | (Opcode::Sgt, Some(-1 | 0)) => 1.0 - SPECIAL_CASE,
        _ => 0.5,
    }
}
