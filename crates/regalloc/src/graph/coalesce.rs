//! Conservative coalescing (Briggs, Cooper and Torczon, TOPLAS 1994).
//!
//! The ends of a copy merge only if the result has fewer neighbours of significant degree than it
//! has registers to choose from, so merging never causes a spill. Biased colouring gets a second try
//! at the other copies, and at those to and from machine registers and halves of pairs.

use crate::{Graph, Node, NodeData};
use vliw_ir::{EntityRef, PrimaryMap};

/// Copies whose ends have more neighbours than this are left to biased colouring.
const MOST_NEIGHBOURS: u32 = 2048;

pub(crate) fn coalesce(graph: &mut Graph) {
    let mut copies = graph.copies.clone();
    copies.retain(|copy| !graph.nodes[copy.0].paired && !graph.nodes[copy.1].paired);
    copies.sort_by(|a, b| b.2.total_cmp(&a.2));
    if copies.is_empty() {
        return;
    }
    let set = |(node, data): (Node, &NodeData)| Set {
        leader: node,
        next: node,
        degree: graph.neighbours(node).len() as u32,
        choices: data.allowed.len() as u32,
        seen: 0,
    };
    let sets = graph.nodes.iter().map(set).collect();
    let mut merger = Merger { graph, sets, stamp: 0, around: Vec::new() };
    let merged = copies.iter().filter(|copy| merger.try_merge(copy.0, copy.1)).count();
    if merged > 0 {
        merger.contract();
    }
}

#[derive(Clone, Copy)]
struct Set {
    leader: Node,
    /// The members of a set form a ring.
    next: Node,
    degree: u32,
    choices: u32,
    seen: u32,
}

struct Merger<'a> {
    graph: &'a mut Graph,
    sets: PrimaryMap<Node, Set>,
    stamp: u32,
    /// The neighbours of the pair being tried, and whether both ends touch each.
    around: Vec<(Node, bool)>,
}

fn members(sets: &PrimaryMap<Node, Set>, leader: Node) -> Vec<Node> {
    std::iter::successors(Some(leader), |&node| {
        Some(sets[node].next).filter(|&next| next != leader)
    })
    .collect()
}

impl Merger<'_> {
    /// Adds the neighbours of a set to `around`. Those last seen at `other` touch both ends.
    fn gather(&mut self, leader: Node, other: Option<u32>) -> u32 {
        self.stamp += 1;
        let mut member = leader;
        loop {
            for &neighbour in self.graph.neighbours(member) {
                let neighbour = self.sets[neighbour].leader;
                let seen = std::mem::replace(&mut self.sets[neighbour].seen, self.stamp);
                if seen != self.stamp {
                    self.around.push((neighbour, Some(seen) == other));
                }
            }
            member = self.sets[member].next;
            if member == leader {
                return self.stamp;
            }
        }
    }

    fn try_merge(&mut self, a: Node, b: Node) -> bool {
        let (a, b) = (self.sets[a].leader, self.sets[b].leader);
        let (a, b) = if self.sets[a].degree < self.sets[b].degree { (b, a) } else { (a, b) };
        if a == b || self.sets[a].degree > MOST_NEIGHBOURS {
            return false;
        }
        self.around.clear();
        let first = self.gather(a, None);
        if self.sets[b].seen == first {
            return false;
        }
        let own = self.around.len();
        let second = self.gather(b, Some(first));
        // A shared neighbour is listed twice, and would lose an edge.
        let sets = &self.sets;
        let only_first = self.around[..own].iter().filter(|(node, _)| sets[*node].seen != second);
        let all = only_first.chain(&self.around[own..]);
        let degree = all.clone().count() as u32;
        let significant = all
            .filter(|&&(node, shared)| sets[node].degree - u32::from(shared) >= sets[node].choices);
        let allowed = self.graph.nodes[a].allowed & self.graph.nodes[b].allowed;
        let choices = allowed.len();
        if significant.count() >= choices {
            return false;
        }
        for &(node, shared) in &self.around[own..] {
            self.sets[node].degree -= u32::from(shared);
        }
        members(&self.sets, b).into_iter().for_each(|member| self.sets[member].leader = a);
        (self.sets[a].next, self.sets[b].next) = (self.sets[b].next, self.sets[a].next);
        (self.sets[a].degree, self.sets[a].choices) = (degree, choices as u32);
        let (x, y) = (&self.graph.nodes[a], &self.graph.nodes[b]);
        self.graph.nodes[a] = NodeData {
            allowed,
            first: x.first.min(y.first),
            last: x.last.max(y.last),
            global: x.global || y.global,
            confined: x.confined || y.confined,
            awaits_schedule: x.awaits_schedule || y.awaits_schedule,
            paired: false,
        };
        true
    }

    /// Makes each set one node.
    fn contract(mut self) {
        let (mut nodes, mut leaders) = (PrimaryMap::new(), Vec::new());
        let mut numbers: Vec<Option<Node>> = vec![None; self.sets.len()];
        let mut number = |set: &Set| {
            *numbers[set.leader.index()].get_or_insert_with(|| {
                leaders.push(set.leader);
                nodes.push(self.graph.nodes[set.leader].clone())
            })
        };
        let renamed: PrimaryMap<Node, Node> = self.sets.values().map(&mut number).collect();
        let (mut starts, mut neighbours) =
            (vec![0], Vec::with_capacity(self.graph.neighbours.len()));
        for leader in leaders {
            self.around.clear();
            self.gather(leader, None);
            neighbours.extend(self.around.iter().map(|&(node, _)| renamed[node]));
            starts.push(neighbours.len() as u32);
        }
        let graph = self.graph;
        (graph.nodes, graph.starts, graph.neighbours) = (nodes, starts, neighbours);
        for value in &graph.values {
            let node = &mut graph.node_of[value.index()];
            *node = renamed[node.unwrap()].into();
        }
        graph
            .copies
            .iter_mut()
            .for_each(|copy| (copy.0, copy.1) = (renamed[copy.0], renamed[copy.1]));
        graph.copies.retain(|copy| copy.0 != copy.1);
        graph.wishes.iter_mut().for_each(|wish| wish.0 = renamed[wish.0]);
        graph.pairs.as_flattened_mut().iter_mut().for_each(|half| *half = renamed[*half]);
        graph.index_pairs();
    }
}
