//! Takes the test that skips an inner loop out of the loops in which it never changes.
//!
//! The test is the first branch that those loops reach, so making it earlier adds no behaviour.

use super::copy::{RARE, copy_blocks, size};
use super::edit::branch_before;
use vliw_ir::{BlockId, EntitySet, Function, Guard, Opcode};
use vliw_loops::{Evolution, LoopId};

/// The most operations of a nest that is copied.
const LARGEST: usize = 400;

/// Says whether any nest was copied; SSA form must then be repaired.
pub fn unswitch_nests(function: &mut Function, evolution: &Evolution) -> bool {
    let (loops, mut done) = (&evolution.loops, EntitySet::new());
    for id in loops.loops().filter(|&id| !loops.is_innermost(id)) {
        let blocks = loops.blocks(id);
        if let Some(entry) =
            evolution.preheader(id).filter(|_| !done.contains(blocks[0]) && blocks.len() < LARGEST)
            && let Some(enters) = invariant_guard(function, evolution, id)
            && size(function, blocks) <= LARGEST
        {
            let copies = copy_blocks(function, blocks, RARE);
            blocks.iter().for_each(|&block| decide(function, block, enters));
            blocks.iter().for_each(|block| decide(function, copies[block], !enters));
            branch_before(function, entry, !enters, copies[&blocks[0]], RARE);
            done.extend(blocks.iter().copied());
        }
    }
    !done.is_empty()
}

/// The condition under which the loop's first branch enters an inner loop, if that is invariant.
fn invariant_guard(function: &Function, evolution: &Evolution, id: LoopId) -> Option<Guard> {
    let loops = &evolution.loops;
    let straight = |&block: &BlockId| match *evolution.cfg.successors(block) {
        [next] if loops.contains(id, next) => Some(next),
        _ => None,
    };
    let path = |from: BlockId| std::iter::successors(Some(from), straight).take(8);
    let last = path(loops.header(id)).last()?;
    let mut ops = path(loops.header(id)).flat_map(|block| &function.blocks[block].ops);
    let [.., first, second] = &function.blocks[last].ops[..] else { return None };
    let guard =
        first.guard.filter(|_| first.opcode == Opcode::Jump && second.opcode == Opcode::Jump)?;
    let is_fixed = !loops.contains(id, evolution.definitions[guard.value].block);
    let is_first = ops.find(|op| op.opcode >= Opcode::Call && !op.always_exits())?.id == first.id;
    let enters =
        |to: BlockId| path(to).any(|block| loops.block_depth(block) > loops.block_depth(last));
    match [first, second].map(|op| enters(op.edges[0].block)) {
        _ if !is_fixed || !is_first => None,
        [true, false] => Some(guard),
        [false, true] => Some(!guard),
        _ => None,
    }
}

/// Folds the branches of `block` that `holds` decides.
fn decide(function: &mut Function, block: BlockId, holds: Guard) {
    let ops = &mut function.blocks[block].ops;
    ops.retain(|op| op.opcode != Opcode::Jump || op.guard != Some(!holds));
    if let Some(taken) =
        ops.iter().position(|op| op.opcode == Opcode::Jump && op.guard == Some(holds))
    {
        ops.truncate(taken + 1);
        (ops[taken].guard, ops[taken].edges[0].probability) = (None, Some(1.0));
    }
}
