//! How far each operation is from the end of its block, which is its priority in list scheduling.

use crate::Problem;
use rustc_hash::FxHashMap;
use vliw_deps::Node;
use vliw_ir::EntityRef;

/// A class that issues more than this many operations in a cycle is seldom the limit.
const SCARCE: f32 = 2.0;

/// The longest path to the end. A likely exit counts as an end of its own, and a result that
/// nothing here reads is read soon after the block.
///
/// If `crowded`, operations also queue for scarce units, as if the block were scheduled backwards.
/// What feeds such a queue then goes early enough to keep its units busy.
pub fn heights(problem: &Problem<'_>, crowded: bool) -> Vec<u32> {
    let (graph, target) = (problem.graph, problem.target);
    let mut order: Vec<Node> = graph.nodes().collect();
    if crowded {
        let mut depths = vec![0; graph.len()];
        for edge in graph.edges() {
            let depth = depths[edge.from.index()] + u32::from(edge.latency.near);
            depths[edge.to.index()] = depth.max(depths[edge.to.index()]);
        }
        order.sort_by_key(|node| depths[node.index()]);
    }
    let (mut heights, mut tallest) = (vec![0; graph.len()], 0);
    let mut taken = FxHashMap::<_, f32>::default();
    for node in order.into_iter().rev() {
        let op = &problem.ops[node.index()];
        let class = &target.issue.classes[target.class(op)];
        let below = graph.successors(node).iter();
        let below = below.map(|edge| heights[edge.to.index()] + u32::from(edge.latency.near));
        let own = match op.edges.first().and_then(|edge| edge.probability) {
            Some(chance) => (tallest as f32 * (2.0 * chance).min(1.0)) as u32,
            None if op.results.is_empty() => 0,
            None => class.latency.saturating_sub(1),
        };
        let mut height = below.fold(own, u32::max);
        let throughput = target.throughput(target.class(op));
        if crowded && throughput <= SCARCE && op.edges.is_empty() {
            let row = |height: u32| (class.units, class.ports, height);
            while taken.get(&row(height)).is_some_and(|&count| count >= throughput) {
                height += 1;
            }
            *taken.entry(row(height)).or_default() += 1.0;
        }
        (heights[node.index()], tallest) = (height, tallest.max(height));
    }
    heights
}
