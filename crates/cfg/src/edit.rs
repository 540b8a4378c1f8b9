//! Changes to control flow. Each makes an existing [`Cfg`] stale.

use crate::Cfg;
use vliw_ir::{BlockId, Builder, Edge, Function, Operand};

/// The place of an [`Edge`]: number `edge` of operation number `op` of `block`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EdgeRef {
    pub block: BlockId,
    pub op: usize,
    pub edge: usize,
}

impl EdgeRef {
    pub fn get(self, function: &Function) -> &Edge {
        &function.blocks[self.block].ops[self.op].edges[self.edge]
    }

    pub fn get_mut(self, function: &mut Function) -> &mut Edge {
        &mut function.blocks[self.block].ops[self.op].edges[self.edge]
    }

    /// Estimated executions for each call. An exit with no probability counts as never taken
    /// before this edge, and as always taken if it is this edge.
    pub fn frequency(self, function: &Function) -> f32 {
        let block = &function.blocks[self.block];
        let passed = block.ops[..self.op].iter().flat_map(|op| &op.edges);
        let reach: f32 = passed.map(|edge| 1.0 - edge.probability.unwrap_or(0.0)).product();
        block.frequency * reach * self.get(function).probability.unwrap_or(1.0)
    }
}

/// The edges that leave `block`, in order.
pub fn edges(function: &Function, block: BlockId) -> impl Iterator<Item = (EdgeRef, &Edge)> {
    function.blocks[block].ops.iter().enumerate().flat_map(move |(op, exit)| {
        exit.edges.iter().enumerate().map(move |(edge, data)| (EdgeRef { block, op, edge }, data))
    })
}

/// Removes the blocks that the entry does not reach, and says whether there were any.
pub fn remove_unreachable(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let before = function.layout.len();
    for block in function.layout.extract_if(.., |block| !cfg.is_reachable(*block)) {
        function.blocks[block].ops = Vec::new();
        function.blocks[block].params = Vec::new();
    }
    function.layout.len() < before
}

/// Puts a new block, last in the layout, on an edge. It holds one jump, with the edge's arguments.
///
/// Labels of the old target among the exit's own operands follow the edge; a branch that was
/// prepared by another operation is the caller's to fix.
pub fn split_edge(function: &mut Function, at: EdgeRef) -> BlockId {
    let middle = function.add_block();
    function.blocks[middle].frequency = at.frequency(function);
    let edge = at.get_mut(function);
    let (target, args) =
        (std::mem::replace(&mut edge.block, middle), std::mem::take(&mut edge.args));
    let exit = &mut function.blocks[at.block].ops[at.op];
    for label in exit.args.iter_mut().filter(|arg| **arg == Operand::Label(target)) {
        *label = Operand::Label(middle);
    }
    let line = exit.line;
    let mut builder = Builder { line, ..Builder::new(function) };
    builder.jump(target, args).edges[0].probability = Some(1.0);
    builder.finish(middle);
    middle
}

/// Sends edges that share a target through one new block, last in the layout, which passes their
/// arguments on.
pub fn merge_edges(function: &mut Function, merged: &[EdgeRef]) -> BlockId {
    let (target, block) = (merged[0].get(function).block, function.add_block());
    let originals = function.blocks[target].params.clone();
    let params: Vec<_> = originals.iter().map(|&param| function.new_value_like(param)).collect();
    let mut builder = Builder::new(function);
    let args = params.iter().copied().map(Operand::Value).collect();
    builder.jump(target, args).edges[0].probability = Some(1.0);
    builder.finish(block);
    function.blocks[block].params = params;
    redirect(function, merged, block);
    block
}

/// Makes `moved` the only edges to the new block `target`.
pub fn redirect(function: &mut Function, moved: &[EdgeRef], target: BlockId) {
    function.blocks[target].frequency = moved.iter().map(|at| at.frequency(function)).sum();
    moved.iter().for_each(|at| at.get_mut(function).block = target);
}
