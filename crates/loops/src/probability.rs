//! Static branch prediction (after Ball and Larus, PLDI 1993). The first rule that applies decides:
//! paths that must trap are avoided, loops go on, values are seldom equal or negative, and loops
//! are entered.

use crate::LoopTree;
use vliw_ir::{
    BlockId, EntitySet, Function, Guard, Op, Opcode, Operand, SecondaryMap, Type, Value,
};

/// The weights of an edge that leads to a trap, leaves a loop (for each of two) or enters one, against 1.
const DOOMED: f32 = 0.0005;
const LEAVING: f32 = 1.0 / 24.0;
const ENTERING: f32 = 2.0;
/// The chance that two values are equal, or that one is negative.
const SPECIAL_CASE: f32 = 0.35;

/// Gives a probability to every reachable edge that has none.
pub fn estimate_missing(function: &mut Function, loops: &LoopTree) {
    if function.ops().flat_map(|op| &op.edges).all(|edge| edge.probability.is_some()) {
        return;
    }
    let doomed = doomed_blocks(function, loops);
    let mut truth = SecondaryMap::<Value, f32>::with_default(0.5);
    for op in loops.order().iter().flat_map(|&block| &function.blocks[block].ops) {
        if let Some(chance) = chance_of_truth(op, &truth) {
            truth[op.result()] = chance;
        }
    }
    let entrances = entrances(function, loops);
    for &block in loops.order() {
        let weight = |target: BlockId| match loops.loop_of(block) {
            _ if doomed.contains(target) => DOOMED,
            Some(id) if !loops.contains(id, target) => {
                let left = loops.enclosing(block).take(2).filter(|&id| !loops.contains(id, target));
                LEAVING.powi(left.count() as i32)
            }
            _ if entrances.contains(target) => ENTERING,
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
            let holds =
                op.guard.map_or(
                    0.5,
                    |Guard { value, negated }| {
                        if negated { 1.0 - truth[value] } else { truth[value] }
                    },
                );
            let taken = match below {
                None => 1.0,
                Some(rest) if here.min(rest) < 1.0 && here != rest => here / (here + rest),
                Some(rest) if holds == 0.5 => here / (here + rest),
                Some(_) => holds,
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

/// The blocks that lead nowhere but into a loop.
fn entrances(function: &Function, loops: &LoopTree) -> EntitySet<BlockId> {
    let enters = |block: BlockId, next: BlockId| {
        loops.loop_headed_by(next).is_some_and(|id| !loops.contains(id, block))
    };
    let mut entrances = EntitySet::new();
    entrances.extend(loops.order().iter().copied().filter(|&block| {
        let mut successors = function.blocks[block].successors();
        successors.next().is_some_and(|next| enters(block, next)) && successors.next().is_none()
    }));
    entrances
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

fn chance_of_truth(op: &Op, truth: &SecondaryMap<Value, f32>) -> Option<f32> {
    let [a, b] = op.args[..] else { return None };
    let of = |operand: Operand| operand.value().map_or(0.5, |value| truth[value]);
    Some(match (op.opcode, b.signed()) {
        (Opcode::And, _) if op.ty == Type::I1 => of(a).min(of(b)),
        (Opcode::Or, _) if op.ty == Type::I1 => of(a).max(of(b)),
        (Opcode::Xor, Some(-1)) if op.ty == Type::I1 => 1.0 - of(a),
        (Opcode::Eq | Opcode::FOeq | Opcode::FUeq | Opcode::FUno, _)
        | (Opcode::Slt, Some(0 | 1))
        | (Opcode::Sle, Some(-1 | 0)) => SPECIAL_CASE,
        (Opcode::Ne | Opcode::FOne | Opcode::FUne | Opcode::FOrd, _)
        | (Opcode::Sge, Some(0 | 1))
        | (Opcode::Sgt, Some(-1 | 0)) => 1.0 - SPECIAL_CASE,
        _ => return None,
    })
}
