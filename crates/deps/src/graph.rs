//! The dependence graph.

use crate::Latency;
use cranelift_entity::entity_impl;
use vliw_ir::Groups;

/// An operation, by its position in the list that the graph was built from.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
entity_impl!(Node, "n");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A read after a write.
    #[default]
    Data,
    /// A write after a read.
    Anti,
    /// A write after a write.
    Output,
    Memory,
    /// The operation may not rise above a transfer of control or a change of the frame.
    Control,
    /// The operation must have happened when control leaves.
    Completion,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub kind: Kind,
    pub latency: Latency,
    /// In trips round a loop.
    pub distance: u32,
}

pub struct Graph {
    nodes: usize,
    into: Groups<Node, Edge>,
    out_of: Groups<Node, Edge>,
}

impl Graph {
    pub fn new(nodes: usize, edges: &[Edge]) -> Graph {
        let by = |end: fn(&Edge) -> Node| Groups::by_key(edges, end, |edge| *edge);
        Graph { nodes, into: by(|edge| edge.to), out_of: by(|edge| edge.from) }
    }

    pub fn len(&self) -> usize {
        self.nodes
    }

    pub fn is_empty(&self) -> bool {
        self.nodes == 0
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + use<> {
        (0..self.nodes as u32).map(Node::from_u32)
    }

    pub fn edges(&self) -> impl DoubleEndedIterator<Item = &Edge> {
        self.nodes().flat_map(|node| self.successors(node))
    }

    pub fn predecessors(&self, node: Node) -> &[Edge] {
        &self.into[node]
    }

    pub fn successors(&self, node: Node) -> &[Edge] {
        &self.out_of[node]
    }
}
