//! Appends a block to the one that alone falls into it, such as a preheader to the test that guards
//! its loop, so that the scheduler can overlap the two.

use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, Opcode, SecondaryMap};
use vliw_loops::LoopTree;

pub fn merge_chains(function: &mut Function) {
    let loops = LoopTree::new(&Cfg::new(function));
    let mut entries = SecondaryMap::<BlockId, u32>::new();
    function.ops().flat_map(|op| &op.edges).for_each(|edge| entries[edge.block] += 1);
    let mut layout: Vec<BlockId> = Vec::with_capacity(function.layout.len());
    for block in std::mem::take(&mut function.layout) {
        let falls_in = |&&before: &&BlockId| {
            let body = &function.blocks[before];

            let jumps = body
                .ops
                .last()
                .is_some_and(|op| op.opcode == Opcode::Jump && op.edges[0].block == block);
            jumps && entries[block] == 1 && loops.loop_of(before) == loops.loop_of(block)
        };
        let Some(&before) = layout.last().filter(falls_in) else {
            layout.push(block);
            continue;
        };
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        function.blocks[before].ops.pop();
        function.blocks[before].ops.append(&mut ops);
    }
    function.layout = layout;
}
