//! Colouring by simplification (Chaitin, 1982; Briggs, Cooper and Torczon, TOPLAS 1994).
//!
//! A node with fewer neighbours than registers to choose from is set aside, to be coloured last.
//! When there is none, the one with the least spill cost for its degree goes.

use super::select::select;
use crate::{Allocator, Colouring, Node, Problem};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use vliw_ir::EntityRef;

/// Optimistic: a node that goes is spilled only if its neighbours then take all its registers.
pub struct Briggs;

/// Pessimistic: a node that goes is spilled.
pub struct Chaitin;

impl Allocator for Briggs {
    fn name(&self) -> &str {
        "briggs"
    }

    fn colour(&self, problem: Problem<'_>) -> Colouring {
        select(problem, Simplifier::new(problem).run(|_| true).into_iter().rev())
    }
}

impl Allocator for Chaitin {
    fn name(&self) -> &str {
        "chaitin"
    }

    fn colour(&self, problem: Problem<'_>) -> Colouring {
        let unspillable = |node| (problem.spill_cost)(node).is_infinite();
        select(problem, Simplifier::new(problem).run(unspillable).into_iter().rev())
    }
}

struct Simplifier<'a> {
    problem: Problem<'a>,
    /// For each node, how many more neighbours must go before it can; none once it has gone.
    excess: Vec<i32>,
    degree: Vec<u32>,
    /// Nodes that can go: the short-lived, then those with needs or wishes, which so choose first.
    ready: [Vec<Node>; 2],
    is_choosy: Vec<bool>,
    /// Candidates for spilling, by a ratio that may be out of date and then too low.
    candidates: Option<BinaryHeap<Reverse<(u32, Node)>>>,
}

impl<'a> Simplifier<'a> {
    fn new(problem: Problem<'a>) -> Simplifier<'a> {
        let graph = problem.graph;
        let degree: Vec<u32> =
            graph.nodes.keys().map(|node| graph.neighbours(node).len() as u32).collect();
        let mut is_choosy: Vec<bool> =
            graph.nodes.values().map(|data| data.confined || data.global).collect();
        graph.wishes.iter().for_each(|wish| is_choosy[wish.0.index()] = true);
        let excess = graph
            .nodes
            .values()
            .zip(&degree)
            .map(|(data, &degree)| degree as i32 + 1 - data.allowed.len() as i32);
        let (excess, mut ready): (Vec<i32>, [Vec<Node>; 2]) =
            (excess.collect(), Default::default());
        for node in graph.nodes.keys().filter(|node| excess[node.index()] <= 0) {
            ready[usize::from(is_choosy[node.index()])].push(node);
        }
        Simplifier { problem, excess, degree, ready, is_choosy, candidates: None }
    }

    /// The nodes in the order of their going, but for those that went unsafely and are not `kept`.
    fn run(mut self, kept: impl Fn(Node) -> bool) -> Vec<Node> {
        let mut stack = Vec::with_capacity(self.excess.len());
        for _ in 0..self.excess.len() {
            let safe = self.ready.iter_mut().find_map(Vec::pop);
            let node = safe.unwrap_or_else(|| self.cheapest());
            stack.extend((safe.is_some() || kept(node)).then_some(node));
            self.excess[node.index()] = 0;
            for &other in self.problem.graph.neighbours(node) {
                self.degree[other.index()] -= 1;
                self.excess[other.index()] -= 1;
                if self.excess[other.index()] == 0 {
                    self.ready[usize::from(self.is_choosy[other.index()])].push(other);
                }
            }
        }
        stack
    }

    fn cheapest(&mut self) -> Node {
        // Floats that are not negative order as their bits do.
        let ratio = |node: Node| {
            ((self.problem.spill_cost)(node) / (self.degree[node.index()] + 1) as f32).to_bits()
        };
        let remains = |node: &Node| self.excess[node.index()] > 0;
        let candidates = self.candidates.get_or_insert_with(|| {
            self.problem
                .graph
                .nodes
                .keys()
                .filter(remains)
                .map(|node| Reverse((ratio(node), node)))
                .collect()
        });
        loop {
            let Reverse((recorded, node)) = candidates.pop().expect("a node remains");
            match remains(&node).then(|| ratio(node)) {
                Some(now) if now == recorded => return node,
                Some(now) => candidates.push(Reverse((now, node))),
                None => {}
            }
        }
    }
}
