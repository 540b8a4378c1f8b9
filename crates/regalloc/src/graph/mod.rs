//! The interference graph of one register file, as adjacency lists in one allocation.
//!
//! Machine registers are not nodes. They appear as the set that each node may take, and as wishes.

mod build;
mod coalesce;
mod nodes;

pub(crate) use build::{Excess, build, build_within};
pub(crate) use coalesce::coalesce;

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use vliw_ir::{BlockId, EntityRef, EntitySet, Groups, PrimaryMap, Reg, Value};
use vliw_target::{PairRule, RegSet};

/// A web, or several that were coalesced. Nodes are numbered in the order of the code.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
entity_impl!(Node, "node");

#[derive(Clone, Debug)]
pub struct NodeData {
    pub allowed: RegSet,
    /// The first and last operation that name it, counted through the layout.
    pub first: u32,
    pub last: u32,
    /// Whether it is live into some block.
    pub global: bool,
    /// Whether it is live across a call or a rotating loop.
    pub confined: bool,
    /// Whether it is written in a loop that is still to be scheduled.
    pub awaits_schedule: bool,
    /// Whether it is a half of one of [`Graph::pairs`].
    pub paired: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Node, NodeData>,
    /// Copies between nodes, with their frequencies.
    pub copies: Vec<(Node, Node, f32)>,
    /// Copies to or from a machine register, with their frequencies.
    pub wishes: Vec<(Node, Reg, f32)>,
    /// The nodes that must be register pairs, the low half first, and the rule for those.
    pub pairs: Vec<[Node; 2]>,
    pub rule: Option<PairRule>,
    /// For a half, each other half and whether that is the low one.
    mates: Option<Groups<Node, (Node, bool)>>,
    /// Each value of the file, in the order of the code.
    values: Vec<Value>,
    node_of: Vec<PackedOption<Node>>,
    /// The blocks whose operations name a node.
    names_nodes: EntitySet<BlockId>,
    starts: Vec<u32>,
    neighbours: Vec<Node>,
}

impl Graph {
    /// The nodes that must not share a register with `node`, each once.
    #[inline]
    pub fn neighbours(&self, node: Node) -> &[Node] {
        &self.neighbours[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }

    /// The nodes that `node` must make a pair with, whether each is the low half, and the rule.
    pub fn mates(&self, node: Node) -> impl Iterator<Item = (Node, bool, &PairRule)> {
        let own = self.mates.as_ref().zip(self.rule.as_ref()).filter(|_| self.nodes[node].paired);
        own.into_iter().flat_map(move |(mates, rule)| {
            mates[node].iter().map(move |&(mate, is_low)| (mate, is_low, rule))
        })
    }

    /// Lists each of `pairs` once, and notes it at both its halves.
    fn index_pairs(&mut self) {
        self.pairs.sort_unstable();
        self.pairs.dedup();
        let both = |&[low, high]: &[Node; 2]| [(low, (high, false)), (high, (low, true))];
        let ends: Vec<_> = self.pairs.iter().flat_map(both).collect();
        ends.iter().for_each(|end| self.nodes[end.0].paired = true);
        self.mates = (!ends.is_empty()).then(|| Groups::new(&ends));
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.len() / 2
    }

    #[inline]
    pub fn node_of(&self, value: Value) -> Option<Node> {
        self.node_of.get(value.index())?.expand()
    }

    /// Each value of the file, with its node.
    pub fn values(&self) -> impl Iterator<Item = (Value, Node)> + '_ {
        self.values.iter().filter_map(|&value| Some((value, self.node_of(value)?)))
    }

    /// Sets the edges from `pairs`, which may repeat.
    fn connect(&mut self, pairs: &[(Node, Node)]) {
        let count = self.nodes.len();
        let mut ends = vec![0u32; count + 1];
        for &(a, b) in pairs {
            ends[a.index() + 1] += 1;
            ends[b.index() + 1] += 1;
        }
        (1..=count).for_each(|index| ends[index] += ends[index - 1]);
        let mut all = vec![Node::default(); 2 * pairs.len()];
        for &(a, b) in pairs {
            for (from, to) in [(a, b), (b, a)] {
                all[ends[from.index()] as usize] = to;
                ends[from.index()] += 1;
            }
        }
        let mut seen_from = vec![u32::MAX; count];
        let (mut read, mut kept) = (0, 0);
        self.starts = Vec::with_capacity(count + 1);
        for (node, &end) in (0..).zip(&ends[..count]) {
            self.starts.push(kept as u32);
            for index in read..end as usize {
                let other = all[index];
                all[kept] = other;
                kept += usize::from(std::mem::replace(&mut seen_from[other.index()], node) != node);
            }
            read = end as usize;
        }
        self.starts.push(kept as u32);
        all.truncate(kept);
        self.neighbours = all;
    }
}
