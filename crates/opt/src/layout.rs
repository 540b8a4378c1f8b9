//! Block order: each loop is contiguous, and a block is followed by its likeliest successor that
//! has nothing better to follow (after Pettis and Hansen, PLDI 1990, top-down).

use crate::basic_blocks::{final_branch, invert_branch};
use vliw_cfg::{Cfg, edges};
use vliw_ir::{BlockId, EntitySet, Flags, Function, Opcode, SecondaryMap};
use vliw_loops::{LoopId, LoopTree};

/// Orders the blocks and turns final branches so that they fall through where they can, and else
/// take the likelier way first. A block that ends with a branch to itself ends
/// `if condition goto itself; goto exit`.
pub fn lay_out(function: &mut Function) {
    vliw_cfg::remove_unreachable(function);
    vliw_loops::update_frequencies(function);
    let cfg = Cfg::new(function);
    let loops = LoopTree::new(&cfg);
    function.layout = order(function, &cfg, &loops);
    for (index, &block) in function.layout.iter().enumerate() {
        let next = function.layout.get(index + 1).copied();
        if let Some((first, second)) = final_branch(&mut function.blocks[block].ops) {
            let (taken, other) = (first.edges[0].block, second.edges[0].block);
            let is_unlikely = first.edges[0].probability.is_some_and(|chance| chance < 0.5);
            let better =
                other == block || (Some(other) != next && (Some(taken) == next || is_unlikely));
            if better && taken != block && !first.flags.contains(Flags::COUNTED) {
                invert_branch(first, second);
            }
        }
    }
}

fn order(function: &Function, cfg: &Cfg, loops: &LoopTree) -> Vec<BlockId> {
    let mut best_source = SecondaryMap::<BlockId, (f32, BlockId)>::with_default((-1.0, cfg.stop()));
    for &block in loops.order() {
        for (target, frequency) in fall_throughs(function, block) {
            if !cfg.is_back_edge(block, target) && frequency >= best_source[target].0 {
                best_source[target] = (frequency, block);
            }
        }
    }
    let (mut layout, mut placed) = (Vec::new(), EntitySet::new());
    // The loops that have been entered and not finished, each with its blocks yet to be looked at,
    // and the length of the layout once all are placed.
    let mut open: Vec<(Option<LoopId>, _, _)> = vec![(None, loops.order().iter(), usize::MAX)];
    while let Some((level, rest, end)) = open.last_mut() {
        if layout.len() == *end {
            open.pop();
            continue;
        }
        let follows = |&(target, _): &(BlockId, f32)| {
            let within = loops.enclosing(target).find(|&id| loops.header(id) != target);
            let source = best_source[target].1;
            within == *level && !placed.contains(target) && placed.contains(source)
        };
        let successors = layout.last().into_iter().flat_map(|&last| fall_throughs(function, last));
        let likeliest = successors.filter(follows).max_by(|a, b| a.1.total_cmp(&b.1));
        let next = likeliest.map(|(target, _)| target);
        let Some(block) = next.or_else(|| rest.find(|&&block| !placed.contains(block)).copied())
        else {
            open.pop();
            continue;
        };
        let enter = |id| (Some(id), loops.blocks(id).iter(), layout.len() + loops.blocks(id).len());
        open.extend(loops.loop_headed_by(block).map(enter));
        placed.insert(block);
        layout.push(block);
    }
    layout
}

/// The targets that `block` could fall into, with the frequencies of those edges.
fn fall_throughs(function: &Function, block: BlockId) -> impl Iterator<Item = (BlockId, f32)> {
    let ops = &function.blocks[block].ops;
    let jumps = ops.iter().rev().take(2).take_while(|op| op.opcode == Opcode::Jump).count();
    let last = edges(function, block).filter(move |(at, _)| at.op + jumps >= ops.len());
    last.map(|(at, edge)| (edge.block, at.frequency(function)))
}
