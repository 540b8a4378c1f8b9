//! Turns a guarded call, return or trap into a branch, since each stands for a sequence of
//! instructions that must all run or none.
//!
//! On a machine whose jumps alone take guards, so it does all that could fault or has an effect.
//! The rest just loses its guard, since its result was undefined under a false one.

use vliw_ir::{BlockId, Builder, Function, Op, Opcode, Operand};
use vliw_target::Target;

pub fn unguard(function: &mut Function, target: &Target) {
    if !target.has_guards() {
        let is_safe = |op: &Op| !op.has_effect() && op.access.is_some_and(|access| access.safe);
        function.for_each_op_mut(|op| {
            op.guard = op.guard.filter(|_| !op.opcode.is_pure() && !is_safe(op))
        });
    }
    let is_guarded = |op: &Op| {
        let is_sequence = matches!(op.opcode, Opcode::Call | Opcode::Return | Opcode::Trap);
        op.guard.is_some() && (is_sequence || (!target.has_guards() && op.edges.is_empty()))
    };
    let (mut inline, mut cold) = (Vec::new(), Vec::new());
    for mut block in function.layout.clone() {
        inline.push(block);
        if !function.blocks[block].ops.iter().any(is_guarded) {
            continue;
        }
        let frequency = function.blocks[block].frequency;
        for mut op in std::mem::take(&mut function.blocks[block].ops) {
            let Some(guard) = op.guard.filter(|_| is_guarded(&op)) else {
                function.blocks[block].ops.push(op);
                continue;
            };
            let own = function.add_block();
            (op.guard, function.blocks[own].frequency) = (None, frequency / 2.0);
            let mut builder = Builder { line: op.line, ..Builder::new(function) };
            builder.jump_if(guard, own, Vec::new()).edges[0].probability = Some(0.5);
            builder.finish(block);
            cold.push(own);
            if !op.always_exits() {
                block = *inline.push_mut(rejoin(function, op, block, own));
                function.blocks[block].frequency = frequency;
            } else {
                function.blocks[own].ops.push(op);
            }
        }
    }
    inline.append(&mut cold);
    function.layout = inline;
}

/// Puts `op` in the block `own`, and returns a block where that and `skipping` meet again.
fn rejoin(function: &mut Function, mut op: Op, skipping: BlockId, own: BlockId) -> BlockId {
    let join = function.add_block();
    function.blocks[join].params = op.results.to_vec();
    let undefined =
        op.results.iter().map(|&result| Operand::Undef(function.values[result].ty)).collect();
    op.results.iter_mut().for_each(|result| *result = function.new_value_like(*result));
    let results = op.results.iter().map(|&result| result.into()).collect();
    let mut builder = Builder { line: op.line, ..Builder::new(function) };
    builder.jump(join, undefined);
    builder.finish(skipping);
    builder.ops.push(op);
    builder.jump(join, results);
    builder.finish(own);
    join
}
