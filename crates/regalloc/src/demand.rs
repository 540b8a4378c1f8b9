//! How many registers a function would need if the machine had enough, for comparing the modes of
//! liveness.

use crate::rounds::Code;
use crate::{Graph, Node, Palette, graph};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use vliw_ir::{EntityRef, FileId, Function};
use vliw_liveness::{Liveness, Mode};
use vliw_target::{RegSet, Target};

pub struct Demand {
    /// The colours that smallest-last colouring takes (Matula and Beck, 1983). Calls, parameters and
    /// rotating registers are left out.
    pub registers: usize,
    /// It has a node for each value, and is not coalesced.
    pub graph: Graph,
}

/// What the values of `file` need in selected code that is not yet allocated.
pub fn demand(function: &Function, target: &Target, mode: Mode, file: FileId) -> Demand {
    let liveness = Liveness::new(function, target, mode);
    let code = Code { function, target, liveness: &liveness, mode, rematerialises: false };
    let palette =
        Palette { file, registers: Vec::new(), set: RegSet::default(), passing: RegSet::default() };
    let graph = graph::build(code, &palette);
    let mut colours = vec![None; graph.nodes.len()];
    for node in smallest_last(&graph) {
        let mut taken = vec![false; graph.neighbours(node).len() + 1];
        for colour in graph.neighbours(node).iter().filter_map(|other| colours[other.index()]) {
            taken.get_mut::<usize>(colour).into_iter().for_each(|taken| *taken = true);
        }
        colours[node.index()] = taken.iter().position(|&taken| !taken);
    }
    Demand { registers: colours.into_iter().flatten().max().map_or(0, |last| last + 1), graph }
}

fn smallest_last(graph: &Graph) -> impl Iterator<Item = Node> {
    let mut degrees: Vec<_> =
        graph.nodes.keys().map(|node| Some(graph.neighbours(node).len())).collect();
    let mut heap: BinaryHeap<_> =
        degrees.iter().copied().zip(graph.nodes.keys()).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, node))) = heap.pop() {
        if degrees[node.index()].take().is_none() {
            continue;
        }
        order.push(node);
        for &other in graph.neighbours(node) {
            if let Some(degree) = &mut degrees[other.index()] {
                *degree -= 1;
                heap.push(Reverse((Some(*degree), other)));
            }
        }
    }
    order.into_iter().rev()
}
