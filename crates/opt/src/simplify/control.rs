//! Control-flow clean-up: jumps skip empty blocks, pointless branches go, straight lines merge.

use crate::basic_blocks::final_branch;
use vliw_cfg::{Cfg, remove_unreachable};
use vliw_ir::{BlockId, Builder, Edge, Function, Opcode, Operand, SecondaryMap, Value};

/// Works on hyperblocks too, but makes none: a block with a side exit is not extended. It removes
/// empty preheaders.
pub fn simplify_control(function: &mut Function) {
    if function.layout.len() > 1 {
        thread_empty_blocks(function);
        remove_unreachable(function);
        merge_straight_lines(function);
    }
}

fn thread_empty_blocks(function: &mut Function) {
    let mut uses = SecondaryMap::<Value, usize>::new();
    function.ops().flat_map(|op| op.uses()).for_each(|value| uses[value] += 1);
    // Successors come first, so a chain of empty blocks is skipped in one step.
    let mut skippable = SecondaryMap::<BlockId, bool>::new();
    for &block in Cfg::new(function).reverse_postorder().iter().rev() {
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        for op in &mut ops {
            for edge in op.edges.iter_mut().filter(|edge| skippable[edge.block]) {
                let onward = skip(function, edge);
                if op.opcode != Opcode::JumpTable || onward.args.is_empty() {
                    edge.args.iter().filter_map(|arg| arg.value()).for_each(|v| uses[v] -= 1);
                    onward.args.iter().filter_map(|arg| arg.value()).for_each(|v| uses[v] += 1);
                    *edge = onward;
                }
            }
        }
        while let Some((first, second)) = final_branch(&mut ops)
            && first.edges[0].block == second.edges[0].block
            && first.edges[0].args == second.edges[0].args
        {
            ops.swap_remove(ops.len() - 2);
        }
        function.blocks[block].ops = ops;
        skippable[block] = only_jump(function, block).is_some_and(|edge| {
            let passed =
                |param: Value| edge.args.iter().filter(|&&arg| arg == param.into()).count();
            let params = &function.blocks[block].params;
            edge.block != block && params.iter().all(|&param| uses[param] == passed(param))
        });
    }
}

fn only_jump(function: &Function, block: BlockId) -> Option<&Edge> {
    match &function.blocks[block].ops[..] {
        [op] if op.opcode == Opcode::Jump => op.edges.first(),
        _ => None,
    }
}

/// `edge`, continued through the empty block that it leads to.
fn skip(function: &Function, edge: &Edge) -> Edge {
    let empty = &function.blocks[edge.block];
    let onward = &empty.ops[0].edges[0];
    let substitute = |&arg: &Operand| {
        let position = empty.params.iter().position(|&param| arg == param.into());
        position.map_or(arg, |index| edge.args[index])
    };
    let args = onward.args.iter().map(substitute).collect();
    Edge { block: onward.block, args, probability: edge.probability }
}

fn merge_straight_lines(function: &mut Function) {
    let mut entries = SecondaryMap::<BlockId, usize>::new();
    function.ops().flat_map(|op| &op.edges).for_each(|edge| entries[edge.block] += 1);
    for &block in Cfg::new(function).reverse_postorder() {
        let mut searched = 0;
        while let Some((last, body)) = function.blocks[block].ops.split_last()
            && last.opcode == Opcode::Jump
            && entries[last.edges[0].block] == 1
            && body[searched..].iter().all(|op| op.edges.is_empty())
        {
            searched = body.len();
            absorb_successor(function, block);
        }
    }
    function.layout.retain(|&block| !function.blocks[block].ops.is_empty());
}

/// Replaces the final jump of `block` with its target, whose parameters become copies.
fn absorb_successor(function: &mut Function, block: BlockId) {
    let Some(jump) = function.blocks[block].ops.pop() else { return };
    let Edge { block: next, args, .. } = &jump.edges[0];
    let params = std::mem::take(&mut function.blocks[*next].params);
    let mut ops = std::mem::take(&mut function.blocks[*next].ops);
    let mut builder = Builder::new(function);
    for (param, &arg) in params.into_iter().zip(args) {
        let ty = builder.function.values[param].ty;
        builder.push(Opcode::Copy, ty, &[arg]).results.push(param);
    }
    builder.ops.append(&mut ops);
    builder.finish(block);
}
