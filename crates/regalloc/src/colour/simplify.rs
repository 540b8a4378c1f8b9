//! Colouring by simplification (Chaitin, 1982; Briggs, Cooper and Torczon, TOPLAS 1994).
//!
//! A node with fewer neighbours than registers to choose from is set aside, to be coloured last.
//! When there is none, the one with the least spill cost for its degree goes.
//!
//! A register pair goes as one. What counts is how many choices a neighbour can block: a pair takes
//! two from a single node, and a node or a pair takes one from a pair (Bokhanko's dissertation,
//! section 2.3.2; Smith, Ramsey and Holloway, PLDI 2004).

use super::select::select;
use crate::{Allocator, Colouring, Node, NodeData, Problem};
use rustc_hash::{FxHashMap, FxHashSet};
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
    /// For each node, how many more choices must be unblocked before it can go; none once it has.
    /// The low half of a pair stands for both.
    excess: Vec<i32>,
    degree: Vec<u32>,
    /// The pair that a node goes with. Any further pairs that it is in are left to luck.
    pairs: FxHashMap<Node, [Node; 2]>,
    /// Nodes that can go: the short-lived, then those with needs or wishes, which so choose first.
    ready: [Vec<Node>; 2],
    is_choosy: Vec<bool>,
    /// Candidates for spilling, by a ratio that may be out of date and then too low.
    candidates: Option<BinaryHeap<Reverse<(u32, Node)>>>,
}

impl<'a> Simplifier<'a> {
    fn new(problem: Problem<'a>) -> Simplifier<'a> {
        let graph = problem.graph;
        let is_choosy = |data: &NodeData| data.confined || data.global || data.paired;
        let mut own = Simplifier {
            problem,
            excess: graph.nodes.values().map(|data| 1 - data.allowed.len() as i32).collect(),
            degree: graph.nodes.keys().map(|node| graph.neighbours(node).len() as u32).collect(),
            pairs: FxHashMap::default(),
            ready: Default::default(),
            is_choosy: graph.nodes.values().map(is_choosy).collect(),
            candidates: None,
        };
        graph.wishes.iter().for_each(|wish| own.is_choosy[wish.0.index()] = true);
        own.note_pairs();
        for node in graph.nodes.keys() {
            if own.leader(node) == node {
                own.excess[node.index()] += own.degree[node.index()] as i32;
                let ready = &mut own.ready[usize::from(own.is_choosy[node.index()])];
                ready.extend((own.excess[node.index()] <= 0).then_some(node));
            }
        }
        own
    }

    fn note_pairs(&mut self) {
        let graph = self.problem.graph;
        let Some(rule) = &graph.rule else { return };
        let mut whole = Vec::new();
        for &halves in &graph.pairs {
            if halves.iter().all(|half| !self.pairs.contains_key(half)) {
                self.pairs.extend(halves.map(|half| (half, halves)));
                whole.push(halves);
            }
        }
        for halves @ [low, high] in whole {
            let around = halves.iter().flat_map(|&half| graph.neighbours(half));
            let blockers: FxHashSet<Node> = around.map(|&other| self.leader(other)).collect();
            let choices = rule.choices(graph.nodes[low].allowed, graph.nodes[high].allowed);
            self.degree[low.index()] =
                blockers.iter().filter(|&&other| other != low).count() as u32;
            (self.excess[low.index()], self.excess[high.index()]) = (1 - choices as i32, 0);
        }
    }

    fn leader(&self, node: Node) -> Node {
        self.pairs.get(&node).map_or(node, |halves| halves[0])
    }

    /// The nodes in the order of their going, but for those that went unsafely and are not `kept`.
    fn run(mut self, kept: impl Fn(Node) -> bool) -> Vec<Node> {
        let (graph, mut stack) = (self.problem.graph, Vec::with_capacity(self.excess.len()));
        let mut unblocked_pairs = Vec::new();
        for _ in 0..self.excess.len() - self.pairs.len() / 2 {
            let safe = self.ready.iter_mut().find_map(Vec::pop);
            let node = safe.unwrap_or_else(|| self.cheapest());
            self.excess[node.index()] = 0;
            unblocked_pairs.clear();
            for half in self.pairs.get(&node).map(|halves| halves[1]).into_iter().chain([node]) {
                stack.extend((safe.is_some() || kept(half)).then_some(half));
                for &other in graph.neighbours(half) {
                    match self.pairs.get(&other) {
                        None => self.unblock(other),
                        Some(&[low, _]) if low == node || unblocked_pairs.contains(&low) => {}
                        Some(&[low, _]) => self.unblock(*unblocked_pairs.push_mut(low)),
                    }
                }
            }
        }
        stack
    }

    #[inline]
    fn unblock(&mut self, node: Node) {
        self.degree[node.index()] -= 1;
        self.excess[node.index()] -= 1;
        if self.excess[node.index()] == 0 {
            self.ready[usize::from(self.is_choosy[node.index()])].push(node);
        }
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
