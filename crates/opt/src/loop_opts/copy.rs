//! Copies of blocks and of operations.

use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Builder, Function, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId};

/// The chance of a copy that is made only for correctness, and the least that counts as warm.
pub const RARE: f32 = 0.01;
const COLD: f32 = 1.5 * RARE;

/// Copies `blocks` without renaming a value, so SSA form must be repaired afterwards. Edges between
/// them lead to the copies. The copies take `share` of the frequencies, which the originals keep.
pub fn copy_blocks(
    function: &mut Function,
    blocks: &[BlockId],
    share: f32,
) -> FxHashMap<BlockId, BlockId> {
    let copies: FxHashMap<_, _> =
        blocks.iter().map(|&block| (block, function.add_block())).collect();
    for block in blocks {
        let mut data = function.blocks[*block].clone();
        data.frequency *= share;
        for op in &mut data.ops {
            op.id = function.new_op_id();
            op.edges
                .iter_mut()
                .for_each(|edge| edge.block = *copies.get(&edge.block).unwrap_or(&edge.block));
        }
        function.blocks[copies[block]] = data;
    }
    copies
}

pub fn size(function: &Function, blocks: &[BlockId]) -> usize {
    blocks.iter().map(|&block| function.blocks[block].ops.len()).sum()
}

/// The names that values have in one copy of a loop's body.
#[derive(Default)]
pub struct Names(FxHashMap<Value, Value>);

impl Names {
    pub fn value(&self, value: Value) -> Value {
        *self.0.get(&value).unwrap_or(&value)
    }

    pub fn operand(&self, operand: Operand) -> Operand {
        operand.value().map_or(operand, |value| self.value(value).into())
    }

    pub fn operands(&self, operands: &[Operand]) -> Vec<Operand> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    pub fn fresh(&mut self, function: &mut Function, value: Value) -> Value {
        let new = function.new_value_like(value);
        self.0.insert(value, new);
        new
    }

    /// Gives a parameter the value `arg`, at the end of `block`.
    pub fn bind(&mut self, function: &mut Function, block: BlockId, param: Value, arg: Operand) {
        let new = self.fresh(function, param);
        assign(function, block, new, arg);
    }

    /// Appends renamed copies of `ops` to `block`.
    pub fn append(&mut self, function: &mut Function, block: BlockId, ops: &[Op]) {
        for op in ops {
            let mut op = Op { id: function.new_op_id(), ..op.clone() };
            op.map_uses(|value| self.value(value));
            op.results.iter_mut().for_each(|result| *result = self.fresh(function, *result));
            function.blocks[block].ops.push(op);
        }
    }
}

/// Appends `value = copy source` to `block`.
pub fn assign(function: &mut Function, block: BlockId, value: Value, source: Operand) {
    let mut builder = Builder::new(function);
    let ty = builder.function.values[value].ty;
    builder.push(Opcode::Copy, ty, &[source]).results.push(value);
    builder.finish(block);
}

/// Whether a loop is reached often enough to deserve copies, leaving aside the trips of its nest.
pub fn is_warm(function: &Function, evolution: &Evolution, id: LoopId) -> bool {
    let (loops, frequency) = (&evolution.loops, |block: BlockId| function.blocks[block].frequency);
    let chances = loops.enclosing(loops.header(id)).take(8).map(|id| {
        let around = loops.parent(id).map_or(1.0, |parent| frequency(loops.header(parent)));
        evolution.preheader(id).map_or(0.0, frequency) / around
    });
    chances.product::<f32>() > COLD
}
