//! Hyperblocks seen as basic blocks, for passes that reason by dominance.

use vliw_ir::{BlockId, Builder, EntityRef, Function, Op, Opcode, Operand};

/// Cuts blocks so that only exits follow an exit. New blocks have the highest numbers.
pub fn split_at_exits(function: &mut Function) {
    let is_cut = |pair: &[Op]| !pair[0].edges.is_empty() && pair[1].edges.is_empty();
    for block in std::mem::take(&mut function.layout) {
        function.layout.push(block);
        let ops = &function.blocks[block].ops;
        let cuts: Vec<usize> = (1..ops.len()).filter(|&at| is_cut(&ops[at - 1..=at])).collect();
        let pieces: Vec<BlockId> = cuts.iter().map(|_| function.add_block()).collect();
        // From the end, so that each operation moves once.
        for (&at, &piece) in cuts.iter().zip(&pieces).rev() {
            function.blocks[piece].ops = function.blocks[block].ops.split_off(at);
        }
        let mut before = block;
        for piece in pieces {
            let exits = function.blocks[before].ops.iter().filter_map(|op| op.edges.first());
            let stays: f32 = exits.map(|edge| 1.0 - edge.probability.unwrap_or(0.0)).product();
            function.blocks[piece].frequency = function.blocks[before].frequency * stays;
            append_jump(function, before, piece, Vec::new());
            before = piece;
        }
    }
}

/// Gives each guarded return or trap a block of its own, so that every way out of a loop is an edge.
pub fn branch_to_returns(function: &mut Function) {
    let leaves = |op: &Op| op.guard.is_some() && matches!(op.opcode, Opcode::Return | Opcode::Trap);
    for block in function.layout.clone() {
        if !function.blocks[block].ops.iter().any(leaves) {
            continue;
        }
        for mut op in std::mem::take(&mut function.blocks[block].ops) {
            let mut home = block;
            if leaves(&op)
                && let Some(guard) = op.guard.take()
            {
                home = function.add_block();
                let mut builder = Builder { line: op.line, ..Builder::new(function) };
                builder.jump_if(guard, home, Vec::new());
                builder.finish(block);
            }
            function.blocks[home].ops.push(op);
        }
    }
}

/// Runs `pass` on basic blocks, then joins the pieces again. It must not add blocks, nor send
/// another edge to a piece.
pub fn with_basic_blocks(function: &mut Function, pass: impl FnOnce(&mut Function)) {
    let limit = function.blocks.len();
    split_at_exits(function);
    pass(function);
    if function.blocks.len() == limit {
        return;
    }
    let mut whole = function.entry();
    for block in std::mem::take(&mut function.layout) {
        if block.index() < limit {
            function.layout.push(block);
            whole = block;
        } else {
            let mut ops = std::mem::take(&mut function.blocks[block].ops);
            function.blocks[whole].ops.pop();
            function.blocks[whole].ops.append(&mut ops);
        }
    }
    let blocks = std::mem::take(&mut function.blocks);
    function.blocks = blocks.into_iter().take(limit).map(|(_, block)| block).collect();
}

/// Ends `block` with an unguarded jump.
pub fn append_jump(function: &mut Function, block: BlockId, target: BlockId, args: Vec<Operand>) {
    let mut builder = Builder::new(function);
    builder.jump(target, args).edges[0].probability = Some(1.0);
    builder.finish(block);
}

/// Turns `if p goto A; goto B` into `if !p goto B; goto A`.
pub fn invert_branch(first: &mut Op, second: &mut Op) {
    first.guard = first.guard.map(|guard| !guard);
    std::mem::swap(&mut first.edges, &mut second.edges);
    let taken = second.edges[0].probability;
    first.edges[0].probability = taken.map(|taken| 1.0 - taken);
    second.edges[0].probability = taken.map(|_| 1.0);
}

/// The last two operations of a block, if they are a guarded and an unguarded jump.
pub fn final_branch(ops: &mut [Op]) -> Option<(&mut Op, &mut Op)> {
    let [.., first, second] = ops else { return None };
    let jumps = [&first, &second].iter().all(|op| op.opcode == Opcode::Jump);
    (jumps && first.guard.is_some()).then_some((first, second))
}
