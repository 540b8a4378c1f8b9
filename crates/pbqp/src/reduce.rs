//! The reductions, and the pass back that makes the choices.
//!
//! R0, R1 and R2 remove a node with that many edges and leave its least cost with its neighbours.
//! R0 also takes a node that only repels and has more cheapest options than neighbours, since one of
//! them will be left. RN is the guess: it fixes the option that is cheapest in the neighbourhood.
//!
//! R2 makes a table, so it has a budget that is linear in the problem. Past that, RN takes over.

use crate::graph::EdgeId;
use crate::matrix::cheapest;
use crate::{Cost, Dense, Matrix, Node, Problem};
use cranelift_entity::EntityRef;
use std::sync::Arc;

/// The cells of all the tables that R2 may make: so many, and so many for each option of each node.
const CELLS: usize = 1 << 16;
const CELLS_PER_OPTION: usize = 4;

#[derive(Clone, Debug)]
pub struct Solution {
    choices: Vec<usize>,
    /// True if no guess was made, so that nothing is cheaper. Even then the cost may be infinite.
    pub optimal: bool,
}

impl Solution {
    pub fn choice(&self, node: Node) -> usize {
        self.choices[node.index()]
    }
}

impl Problem {
    pub fn solve(mut self) -> Solution {
        self.merge_parallel_edges();
        let mut by_urgency: Vec<Node> = self.nodes.keys().collect();
        let urgency =
            |node: &Node| self.nodes[*node].urgency.unwrap_or(self.nodes[*node].degree as f32);
        by_urgency.sort_by(|a, b| urgency(b).total_cmp(&urgency(a)));
        let count = self.nodes.len();
        let options: usize = self.nodes.values().map(|node| node.costs.len()).sum();
        let mut solver = Solver {
            last_guess: 0,
            cells_left: CELLS + CELLS_PER_OPTION * options,
            pending: self.nodes.keys().collect(),
            problem: self,
            is_removed: vec![false; count],
            ties: vec![None; count],
            removed: Vec::new(),
            solution: Solution { choices: vec![0; count], optimal: true },
        };
        for node in by_urgency {
            solver.reduce_exactly();
            solver.simplify_around(node);
            solver.reduce_exactly();
            if !solver.is_removed[node.index()] {
                solver.guess(node);
            }
        }
        solver.choose()
    }
}

struct Solver {
    problem: Problem,
    cells_left: usize,
    /// Ties go to the option after this one.
    last_guess: usize,
    /// Nodes that changed since they were last looked at.
    pending: Vec<Node>,
    is_removed: Vec<bool>,
    /// For each node, how many of its options are cheapest, if that is still known.
    ties: Vec<Option<u32>>,
    /// The nodes whose choice waits, in order of removal, with the edges that they had then.
    removed: Vec<(Node, Vec<EdgeId>)>,
    solution: Solution,
}

impl Solver {
    fn reduce_exactly(&mut self) {
        while let Some(node) = self.pending.pop() {
            if self.is_removed[node.index()] {
                continue;
            }
            let is_carefree = self.is_carefree(node);
            if !is_carefree && !self.can_fold(node) {
                continue;
            }
            let edges = self.remove(node);
            match edges[..] {
                _ if is_carefree => {}
                [edge] => self.fold_into_neighbour(node, edge),
                [a, b] => self.fold_into_edge(node, a, b),
                _ => {}
            }
            self.removed.push((node, edges));
        }
    }

    /// Whether R0, R1 or R2 applies. If it is R2, its table is charged to the budget.
    fn can_fold(&mut self, node: Node) -> bool {
        let problem = &self.problem;
        if problem.nodes[node].degree != 2 {
            return problem.nodes[node].degree < 2;
        }
        let options = |edge: EdgeId| problem.nodes[problem.edges[edge].other(node)].costs.len();
        let cells = problem.edges_of(node).map(options).product();
        self.cells_left.checked_sub(cells).map(|left| self.cells_left = left).is_some()
    }

    fn is_carefree(&mut self, node: Node) -> bool {
        let data = &self.problem.nodes[node];
        let ties = || {
            let best = cheapest(&data.costs, 0);
            let equal = data.costs.iter().filter(|&&cost| cost == data.costs[best]).count();
            if best == 0 { u32::MAX } else { equal as u32 }
        };
        data.awkward == 0 && *self.ties[node.index()].get_or_insert_with(ties) > data.degree
    }

    /// Detaches the edges of `node`, and returns them.
    fn remove(&mut self, node: Node) -> Vec<EdgeId> {
        self.is_removed[node.index()] = true;
        let edges: Vec<EdgeId> = self.problem.edges_of(node).collect();
        for &edge in &edges {
            self.problem.detach(edge);
            self.pending.push(self.problem.edges[edge].other(node));
        }
        edges
    }

    /// R1.
    fn fold_into_neighbour(&mut self, node: Node, edge: EdgeId) {
        let edge = &self.problem.edges[edge];
        let other = edge.other(node);
        let [own, neighbour] =
            self.problem.nodes.get_disjoint_mut([node, other]).expect("an edge joins two nodes");
        edge.from(other).add_least(&own.costs, &mut neighbour.costs);
        self.ties[other.index()] = None;
    }

    /// R2. The inner step is linear for an edge with no table, so such an edge takes that part.
    fn fold_into_edge(&mut self, node: Node, a: EdgeId, b: EdgeId) {
        let Problem { nodes, edges } = &self.problem;
        let (outer, inner) = if matches!(edges[a].matrix, Matrix::Same(_)) {
            (&edges[b], &edges[a])
        } else {
            (&edges[a], &edges[b])
        };
        let (first, second) = (outer.other(node), inner.other(node));
        let (rows, columns) = (nodes[first].costs.len(), nodes[second].costs.len());
        let (mut table, mut own) = (vec![0.0; rows * columns], Vec::new());
        for (option, row) in table
            .chunks_mut(columns)
            .enumerate()
            .filter(|(option, _)| nodes[first].costs[*option].is_finite())
        {
            own.clone_from(&nodes[node].costs);
            outer.from(node).add_given(option, &mut own);
            inner.from(second).add_least(&own, row);
        }
        let dense = Dense { columns, costs: table };
        self.problem.join(first, second, Matrix::Dense(Arc::new(dense)));
        (self.ties[first.index()], self.ties[second.index()]) = (None, None);
    }

    fn simplify_around(&mut self, node: Node) {
        for edge in self.problem.edges_of(node).collect::<Vec<_>>() {
            let ends = [node, self.problem.edges[edge].other(node)];
            let is_dense = matches!(self.problem.edges[edge].matrix, Matrix::Dense(_));
            if self.problem.simplify(edge) || is_dense {
                ends.iter().for_each(|end| self.ties[end.index()] = None);
                self.pending.extend(ends);
            }
        }
    }

    /// RN.
    fn guess(&mut self, node: Node) {
        let edges = self.remove(node);
        let Problem { nodes, edges: all } = &mut self.problem;
        let mut local: Vec<Cost> = nodes[node].costs.clone();
        for edge in edges.iter().map(|&edge| &all[edge]) {
            edge.from(node).add_least(&nodes[edge.other(node)].costs, &mut local);
        }
        // A neighbour that is already hopeless says nothing of which option is better.
        let is_hopeless = local.iter().all(|cost| cost.is_infinite());
        let costs = if is_hopeless { &nodes[node].costs } else { &local };
        let choice = cheapest(costs, (self.last_guess + 1) % costs.len());
        self.last_guess = choice;
        for edge in edges.iter().map(|&edge| &all[edge]) {
            let other = edge.other(node);
            edge.from(other).add_given(choice, &mut nodes[other].costs);
            self.ties[other.index()] = None;
        }
        (self.solution.choices[node.index()], self.solution.optimal) = (choice, false);
    }

    /// Ties go to the option after the one last taken, which spreads the choices out.
    fn choose(mut self) -> Solution {
        let mut last = 0;
        for (node, edges) in self.removed.into_iter().rev() {
            let costs = &mut self.problem.nodes[node].costs;
            for edge in edges.iter().map(|&edge| &self.problem.edges[edge]) {
                edge.from(node).add_given(self.solution.choice(edge.other(node)), costs);
            }
            last = cheapest(costs, (last + 1) % costs.len());
            self.solution.choices[node.index()] = last;
        }
        self.solution
    }
}
