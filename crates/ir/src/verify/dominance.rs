//! The rules of SSA form. Blocks are cut at their exits into stretches, whose dominator tree then
//! tells which definitions reach past a side exit.

use super::{Check, Verifier, ensure};
use crate::{BlockId, Function, SecondaryMap, SourceError, Value};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use std::ops::Range;

/// A stretch, and a position in its block: 0 for the parameters, then one for each operation.
type Point = (usize, usize);

impl Verifier<'_> {
    pub(super) fn dominance(self) -> Result<(), SourceError> {
        let function = self.function;
        let (graph, first_stretch) = stretches(function);
        let subtrees = dominator_subtrees(&graph);
        let points = |block: BlockId| {
            let mut stretch = first_stretch[block];
            function.blocks[block].ops.iter().zip(1..).map(move |(op, position)| {
                let point = (stretch, position);
                stretch += usize::from(!op.edges.is_empty());
                (op, point)
            })
        };
        let mut definitions: SecondaryMap<Value, Option<Point>> = SecondaryMap::new();
        let is_virtual = |value: Value| function.values[value].reg.is_none();
        let mut define = |values: &[Value], point: Point| -> Check {
            for &value in values.iter().filter(|&&value| is_virtual(value)) {
                ensure!(definitions[value].replace(point).is_none(), "{value} is defined twice");
            }
            Ok(())
        };
        for &block in &function.layout {
            self.whole(define(&function.blocks[block].params, (first_stretch[block], 0)))?;
            points(block).try_for_each(|(op, point)| self.at(op, define(&op.results, point)))?;
        }
        let reaches = |value: Value, (stretch, position): Point| -> Check {
            let (home, at) =
                definitions[value].ok_or_else(|| format!("{value} has no definition"))?;
            let dominates = match &subtrees[stretch] {
                _ if home == stretch => at < position,
                Some(inner) => subtrees[home].as_ref().is_some_and(|s| s.contains(&inner.start)),
                None => true,
            };
            ensure!(dominates, "the definition of {value} does not dominate its use");
            Ok(())
        };
        for (op, point) in function.layout.iter().flat_map(|&block| points(block)) {
            let mut uses = op.uses().filter(|&value| is_virtual(value));
            self.at(op, uses.try_for_each(|value| reaches(value, point)))?;
        }
        Ok(())
    }
}

/// The graph of stretches, whose node 0 is the entry, and the first stretch of each block.
fn stretches(function: &Function) -> (DiGraph<(), ()>, SecondaryMap<BlockId, usize>) {
    let (mut graph, mut first) = (DiGraph::new(), SecondaryMap::new());
    let exits =
        |block: BlockId| function.blocks[block].ops.iter().filter(|op| !op.edges.is_empty());
    for &block in &function.layout {
        first[block] = graph.add_node(()).index();
        exits(block).for_each(|_| _ = graph.add_node(()));
    }
    for &block in &function.layout {
        for (op, stretch) in exits(block).zip(first[block]..) {
            for target in op.edges.iter().map(|edge| first[edge.block]).chain([stretch + 1]) {
                graph.add_edge(NodeIndex::new(stretch), NodeIndex::new(target), ());
            }
        }
    }
    (graph, first)
}

/// For each node that can be reached, a range that starts at its own number and holds those of the
/// nodes it dominates.
fn dominator_subtrees(graph: &DiGraph<(), ()>) -> Vec<Option<Range<usize>>> {
    let root = NodeIndex::new(0);
    let dominators = simple_fast(graph, root);
    let (mut search, mut order) = (DfsPostOrder::new(graph, root), Vec::new());
    let mut sizes = vec![1; graph.node_count()];
    while let Some(node) = search.next(graph) {
        if let Some(parent) = dominators.immediate_dominator(node) {
            sizes[parent.index()] += sizes[node.index()];
            order.push((node.index(), parent.index()));
        }
    }
    let mut subtrees = vec![None; sizes.len()];
    let mut next = vec![1; sizes.len()];
    subtrees[0] = Some(0..sizes[0]);
    for (node, parent) in order.into_iter().rev() {
        let start = next[parent];
        next[parent] += sizes[node];
        (subtrees[node], next[node]) = (Some(start..start + sizes[node]), start + 1);
    }
    subtrees
}
