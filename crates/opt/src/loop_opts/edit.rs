//! Small edits that several loop passes make.

use crate::basic_blocks::{final_branch, invert_branch};
use rustc_hash::FxHashMap;
use vliw_ir::{
    BlockId, Builder, Edge, EntityRef, EntitySet, Function, Guard, Op, Opcode, Operand, Value,
};
use vliw_loops::{Definitions, Evolution, LoopId, Trips};

/// The edge of the jump that ends `block`.
pub fn last_edge(function: &mut Function, block: BlockId) -> &mut Edge {
    let jump = function.blocks[block].ops.last_mut().expect("a block ends in an exit");
    &mut jump.edges[0]
}

pub fn insert_before_exit(function: &mut Function, block: BlockId, new: Vec<Op>) {
    let ops = &mut function.blocks[block].ops;
    let end = ops.len() - 1;
    ops.splice(end..end, new);
}

/// Makes a block that is a whole loop end in `if p goto itself; goto exit`, where it can. Says whether
/// the loop is *simple*: it ends so, has no other exit and calls nothing.
pub fn make_simple(function: &mut Function, block: BlockId) -> bool {
    let ops = &mut function.blocks[block].ops;
    let Some((first, second)) = final_branch(ops) else { return false };
    if second.edges[0].block == block {
        invert_branch(first, second);
    }
    let repeats = first.edges[0].block == block && second.edges[0].block != block;
    repeats && ops[..ops.len() - 2].iter().all(|op| op.opcode < Opcode::Call)
}

/// The back edge of a simple loop.
pub fn back_edge(function: &mut Function, block: BlockId) -> &mut Edge {
    let ops = &mut function.blocks[block].ops;
    let position = ops.len() - 2;
    &mut ops[position].edges[0]
}

/// Replaces values by operands in `op`. A guard can only be replaced by another value.
pub fn substitute(op: &mut Op, replacements: &FxHashMap<Value, Operand>) {
    if let Some(guard) = &mut op.guard {
        guard.value =
            replacements.get(&guard.value).and_then(|new| new.value()).unwrap_or(guard.value);
    }
    for operand in op.operands_mut() {
        *operand =
            operand.value().and_then(|old| replacements.get(&old).copied()).unwrap_or(*operand);
    }
}

/// The values that another block reads, or that their own passes on after a final branch.
pub fn read_outside(function: &Function, definitions: &Definitions) -> EntitySet<Value> {
    let mut read = EntitySet::new();
    for &block in &function.layout {
        let is_foreign =
            |&value: &Value| definitions.get(value.into()).is_some_and(|def| def.block != block);
        let ops = &function.blocks[block].ops;
        read.extend(ops.iter().flat_map(Op::uses).filter(is_foreign));
        if let [.., branch, exit] = &ops[..]
            && !branch.edges.is_empty()
        {
            read.extend(exit.uses());
        }
    }
    read
}

/// Makes a preheader go to `other`, with the same arguments, when `guard` holds.
pub fn branch_before(
    function: &mut Function,
    entry: BlockId,
    guard: Guard,
    other: BlockId,
    chance: f32,
) {
    let args = last_edge(function, entry).args.clone();
    let mut builder = Builder::new(function);
    builder.jump_if(guard, other, args).edges[0].probability = Some(chance);
    let ops = builder.ops;
    insert_before_exit(function, entry, ops);
}

/// The innermost loops that have a preheader and [the simple shape](make_simple).
pub fn simple_loops(function: &mut Function, evolution: &Evolution) -> Vec<(LoopId, BlockId)> {
    let single = evolution.loops.loops().filter_map(|id| match *evolution.loops.blocks(id) {
        [block] => evolution.preheader(id).map(|_| (id, block)),
        _ => None,
    });
    single.filter(|&(_, block)| make_simple(function, block)).collect()
}

/// The trips that a loop is expected to make each time it is entered.
pub fn expected_trips(function: &Function, latch: BlockId, trips: &Trips) -> f32 {
    let ops = &function.blocks[latch].ops;
    let chance = ops[ops.len() - 2].edges[0].probability.unwrap_or(0.95);
    let guess = if trips.count.as_constant().is_some() { f32::MAX } else { 1.0 / (1.0 - chance) };
    guess.min(trips.most as f32).min(1e6)
}

/// The blocks of a loop, with those from number `added` on that split one of its back edges since.
pub fn blocks_now(
    function: &Function,
    evolution: &Evolution,
    id: LoopId,
    added: usize,
) -> Vec<BlockId> {
    let old = evolution.loops.blocks(id);
    let successors = old.iter().flat_map(|&block| function.blocks[block].successors());
    let stays = |block: BlockId| {
        function.blocks[block].successors().all(|to| evolution.loops.contains(id, to))
    };
    old.iter()
        .copied()
        .chain(successors.filter(|&block| block.index() >= added && stays(block)))
        .collect()
}

/// The parameters and results of `block` that are among `chosen`.
pub fn defined_in(function: &Function, block: BlockId, chosen: &EntitySet<Value>) -> Vec<Value> {
    let data = &function.blocks[block];
    let defined = data.params.iter().chain(data.ops.iter().flat_map(|op| &op.results));
    defined.copied().filter(|&value| chosen.contains(value)).collect()
}

/// Whether `block` has an edge to itself.
pub fn repeats(function: &Function, block: BlockId) -> bool {
    function.blocks[block].successors().any(|next| next == block)
}
