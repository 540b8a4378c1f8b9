//! Finds the values of a loop of one block that depend on themselves from trip to trip.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Op, Value};

const LARGEST_OVERLAPPED: usize = 250;

/// Whether `ops` are a counted loop that is likely to be pipelined, so that of all its paths only
/// the recurrences matter.
pub fn will_overlap(ops: &[Op]) -> bool {
    ops.len() <= LARGEST_OVERLAPPED
        && ops.iter().any(|op| op.instr().is_some() && !op.edges.is_empty())
}

/// For each value on a recurrence, the number of that recurrence.
pub fn recurrences(block: BlockId, params: &[Value], ops: &[Op]) -> FxHashMap<Value, usize> {
    let mut graph = DiGraph::<Value, ()>::new();
    let defined = params.iter().chain(ops.iter().flat_map(|op| &op.results));
    let nodes: FxHashMap<Value, NodeIndex> =
        defined.map(|&value| (value, graph.add_node(value))).collect();
    let mut connect = |from: Value, to: &Value| {
        nodes.get(&from).map(|&from| graph.add_edge(from, nodes[to], ()));
    };
    for op in ops {
        op.results.iter().for_each(|result| op.uses().for_each(|used| connect(used, result)));
        for edge in op.edges.iter().filter(|edge| edge.block == block) {
            let passed = edge.args.iter().zip(params);
            passed.for_each(|(arg, param)| arg.value().map_or((), |arg| connect(arg, param)));
        }
    }
    let cycles = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|own| own.len() > 1);
    let members =
        cycles.enumerate().flat_map(|(number, own)| own.into_iter().zip(std::iter::repeat(number)));
    members.map(|(node, number)| (graph[node], number)).collect()
}
