//! Tail duplication of one block.

use vliw_cfg::{EdgeRef, redirect};
use vliw_ir::{BlockId, Function};

/// Gives edges that share a target a copy of it. The copy defines the same values, so the function
/// needs [`repair_ssa`](crate::repair_ssa) afterwards.
pub fn duplicate_target(function: &mut Function, edges: &[EdgeRef]) -> BlockId {
    let (original, copy) = (edges[0].get(function).block, function.add_block());
    let mut block = function.blocks[original].clone();
    block.ops.iter_mut().for_each(|op| op.id = function.new_op_id());
    function.blocks[copy] = block;
    redirect(function, edges, copy);
    let remaining = function.blocks[original].frequency - function.blocks[copy].frequency;
    function.blocks[original].frequency = remaining.max(f32::MIN_POSITIVE);
    copy
}
