//! The graph of a problem, and the edits that reductions make to it.

use crate::matrix::View;
use crate::{Cost, Dense, Matrix};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
entity_impl!(Node, "node");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct EdgeId(u32);
entity_impl!(EdgeId, "edge");

#[derive(Clone, Debug)]
pub(crate) struct NodeData {
    pub costs: Vec<Cost>,
    /// May list edges that were detached.
    edges: Vec<EdgeId>,
    pub degree: u32,
    /// How many of its edges do more than repel.
    pub awkward: u32,
    pub urgency: Option<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    ends: [Node; 2],
    pub matrix: Matrix,
    attached: bool,
}

impl Edge {
    pub fn other(&self, near: Node) -> Node {
        self.ends[usize::from(self.ends[0] == near)]
    }

    pub fn from(&self, near: Node) -> View<'_> {
        View { matrix: &self.matrix, near_is_first: self.ends[0] == near }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub(crate) nodes: PrimaryMap<Node, NodeData>,
    pub(crate) edges: PrimaryMap<EdgeId, Edge>,
}

impl Problem {
    /// Adds a node with a cost for each of its options, of which there is at least one.
    pub fn add_node(&mut self, costs: Vec<Cost>) -> Node {
        assert!(!costs.is_empty(), "a node needs an option");
        self.nodes.push(NodeData { costs, edges: Vec::new(), degree: 0, awkward: 0, urgency: None })
    }

    /// When the solver has to guess, it decides the most urgent node. The default is its degree.
    pub fn set_urgency(&mut self, node: Node, urgency: f32) {
        self.nodes[node].urgency = Some(urgency);
    }

    /// Adds an edge between two different nodes. Edges between the same nodes add up.
    pub fn add_edge(&mut self, first: Node, second: Node, matrix: Matrix) {
        assert_ne!(first, second, "an edge joins two nodes");
        let awkward = u32::from(!matrix.only_repels());
        let edge = self.edges.push(Edge { ends: [first, second], matrix, attached: true });
        for end in [first, second] {
            let node = &mut self.nodes[end];
            node.edges.push(edge);
            (node.degree, node.awkward) = (node.degree + 1, node.awkward + awkward);
        }
    }

    /// What it costs if each node takes `choice(node)`.
    pub fn cost(&self, choice: impl Fn(Node) -> usize) -> Cost {
        let nodes = self.nodes.iter().map(|(node, data)| data.costs[choice(node)]);
        nodes
            .chain(
                self.edges
                    .values()
                    .map(|edge| edge.matrix.cost(choice(edge.ends[0]), choice(edge.ends[1]))),
            )
            .sum()
    }

    pub(crate) fn edges_of(&self, node: Node) -> impl Iterator<Item = EdgeId> + '_ {
        self.nodes[node].edges.iter().copied().filter(|&edge| self.edges[edge].attached)
    }

    pub(crate) fn detach(&mut self, edge: EdgeId) {
        let edge = &mut self.edges[edge];
        edge.attached = false;
        for end in edge.ends {
            self.nodes[end].degree -= 1;
            self.nodes[end].awkward -= u32::from(!edge.matrix.only_repels());
        }
    }

    /// Leaves one edge at most between any two nodes.
    pub(crate) fn merge_parallel_edges(&mut self) {
        let mut seen: Vec<Option<(Node, EdgeId)>> = vec![None; self.nodes.len()];
        for node in self.nodes.keys() {
            for edge in self.edges_of(node).collect::<Vec<_>>() {
                let other = self.edges[edge].other(node);
                let mut kept = edge;
                if let Some((_, earlier)) = seen[other.index()].filter(|seen| seen.0 == node) {
                    kept = self.merge(earlier, edge);
                }
                seen[other.index()] = Some((node, kept));
            }
        }
    }

    /// Replaces two edges between the same nodes by their sum.
    fn merge(&mut self, a: EdgeId, b: EdgeId) -> EdgeId {
        let [first, second] = self.edges[a].ends;
        let (x, y) = (self.edges[a].from(first), self.edges[b].from(first));
        let sum = match (x.matrix, y.matrix) {
            (Matrix::Same(x), Matrix::Same(y)) => Matrix::Same(x + y),
            _ => {
                let [rows, columns] = [first, second].map(|end| self.nodes[end].costs.len());
                Matrix::Dense(Arc::new(Dense::new(rows, columns, |row, column| {
                    x.cost(row, column) + y.cost(row, column)
                })))
            }
        };
        self.detach(a);
        self.detach(b);
        self.add_edge(first, second, sum);
        EdgeId::new(self.edges.len() - 1)
    }

    /// Adds `matrix` to what already joins the two, and simplifies the result.
    pub(crate) fn join(&mut self, first: Node, second: Node, matrix: Matrix) {
        let (near, far) = if self.nodes[first].edges.len() < self.nodes[second].edges.len() {
            (first, second)
        } else {
            (second, first)
        };
        let existing = self.edges_of(near).find(|&edge| self.edges[edge].other(near) == far);
        self.add_edge(first, second, matrix);
        let added = EdgeId::new(self.edges.len() - 1);
        let edge = existing.map_or(added, |existing| self.merge(existing, added));
        self.simplify(edge);
    }

    /// Detaches an edge if its cost is a sum of one term for each end. Returns whether it did.
    pub(crate) fn simplify(&mut self, id: EdgeId) -> bool {
        let edge = &mut self.edges[id];
        let [first, second] =
            self.nodes.get_disjoint_mut(edge.ends).expect("an edge joins two nodes");
        let matters = match &mut edge.matrix {
            Matrix::Same(cost) => {
                *cost != 0.0
                    && first
                        .costs
                        .iter()
                        .zip(&second.costs)
                        .skip(1)
                        .any(|(a, b)| (a + b).is_finite())
            }
            // A shared table is copied only if that gets rid of the edge.
            Matrix::Dense(shared) if Arc::strong_count(shared) > 1 => {
                let (mut a, mut b) = (first.costs.clone(), second.costs.clone());
                let matters = Dense::clone(shared).normalise(&mut a, &mut b);
                if !matters {
                    (first.costs, second.costs) = (a, b);
                }
                matters
            }
            Matrix::Dense(own) => Arc::make_mut(own).normalise(&mut first.costs, &mut second.costs),
        };
        if !matters {
            self.detach(id);
        }
        !matters
    }
}
