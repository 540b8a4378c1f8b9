//! A complete search for a modulo schedule, within a budget of steps.
//!
//! Only times within a strongly connected component constrain each other: a whole component can
//! always be moved on by whole stages. So each operation of a recurrence tries the times that the
//! longest paths from and to its seated fellows allow (Huff, 1993), every other operation tries each
//! row, and the stages are settled afterwards. Exhausting the search proves that no schedule exists.

use super::{Miss, Problem};
use crate::bounds::{components, weight};
use vliw_deps::{Graph, Node, Seat, Table};
use vliw_ir::EntityRef;

/// The largest recurrence whose longest paths are worked out.
const LARGEST: usize = 96;
const NO_PATH: i64 = i64::MIN / 4;

struct Search<'a, 'b> {
    problem: &'b Problem<'a>,
    /// With only the edges inside components.
    table: Table<'b>,
    order: Vec<Node>,
    components: &'b [Vec<Node>],
    /// Each operation's component, and its position in it.
    homes: Vec<(usize, usize)>,
    /// For each component, the longest path between each two of its operations.
    paths: Vec<Vec<Vec<i64>>>,
    /// A multiple of the interval that leaves room for times before a component's first operation.
    origin: u32,
    steps: &'b mut u32,
}

pub fn schedule<'a>(problem: &Problem<'a>, steps: &mut u32) -> Result<Table<'a>, Miss> {
    let components = components(problem.graph);
    if *steps == 0 || components.iter().any(|component| component.len() > LARGEST) {
        return Err(Miss::GaveUp);
    }
    let mut homes = vec![(0, 0); problem.graph.len()];
    for (index, component) in components.iter().enumerate() {
        component
            .iter()
            .enumerate()
            .for_each(|(position, node)| homes[node.index()] = (index, position));
    }
    let inner: Vec<_> = problem
        .graph
        .edges()
        .filter(|edge| homes[edge.from.index()].0 == homes[edge.to.index()].0)
        .copied()
        .collect();
    let inner = Graph::new(problem.graph.len(), &inner);
    let paths: Vec<_> = components
        .iter()
        .map(|component| longest_paths(&inner, component, &homes, problem.ii))
        .collect();
    let reach = paths
        .iter()
        .flatten()
        .flatten()
        .map(|length| length.unsigned_abs())
        .filter(|&length| length < 1 << 30)
        .max()
        .unwrap_or(0);
    let table = Table::new(problem.issue, &inner, problem.requests, Some(problem.ii));
    let order = search_order(problem, &components, &homes, &paths);
    let origin = (reach as u32).next_multiple_of(problem.ii);
    let mut search =
        Search { problem, table, order, components: &components, homes, paths, origin, steps };
    match search.extend(0) {
        true => search.settle_stages().ok_or(Miss::GaveUp),
        false => Err(if *search.steps > 0 { Miss::Proved } else { Miss::GaveUp }),
    }
}

/// Floyd and Warshall.
fn longest_paths(
    graph: &Graph,
    component: &[Node],
    homes: &[(usize, usize)],
    ii: u32,
) -> Vec<Vec<i64>> {
    let mut paths = vec![vec![NO_PATH; component.len()]; component.len()];
    for edge in component.iter().flat_map(|&node| graph.successors(node)) {
        let path = &mut paths[homes[edge.from.index()].1][homes[edge.to.index()].1];
        *path = weight(edge, ii).max(*path);
    }
    for via in 0..component.len() {
        let onward = paths[via].clone();
        for row in &mut paths {
            let to_via = row[via];
            row.iter_mut().zip(&onward).for_each(|(path, rest)| *path = (*path).max(to_via + rest));
        }
    }
    paths
}

/// The back edge, then recurrences with the least slack, then the scarcest classes, like by like.
fn search_order(
    problem: &Problem<'_>,
    components: &[Vec<Node>],
    homes: &[(usize, usize)],
    paths: &[Vec<Vec<i64>>],
) -> Vec<Node> {
    let mut order: Vec<Node> = problem.graph.nodes().collect();
    order.sort_by_key(|&node| {
        let ((component, position), request) =
            (homes[node.index()], &problem.requests[node.index()]);
        let is_free = components[component].len() == 1;
        let slack = if is_free { 0 } else { -paths[component][position][position] };
        let class =
            (problem.issue.classes[request.class].units.count_ones(), request.class, request.ports);
        (node != problem.back_edge(), is_free, slack, is_free.then_some(class), node)
    });
    order
}

impl<'a> Search<'a, '_> {
    /// The times that `order[depth]` has to try.
    fn window(&self, depth: usize) -> std::ops::RangeInclusive<i64> {
        let node = self.order[depth];
        let (component, own) = self.homes[node.index()];
        let paths = &self.paths[component];
        let fellows =
            self.components[component].iter().enumerate().filter_map(|(other, &fellow)| {
                let time = i64::from(self.table.seat(fellow)?.time);
                Some((time + paths[other][own], time - paths[own][other]))
            });
        let origin = i64::from(self.origin);
        let (first, last) =
            fellows.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1))).unwrap_or_else(|| {
                // Free operations with equal needs are interchangeable, so they take rows in order.
                let is_twin = |&before: &Node| {
                    let is_free =
                        |node: Node| self.components[self.homes[node.index()].0].len() == 1;
                    is_free(node)
                        && is_free(before)
                        && self.problem.requests[before.index()]
                            == self.problem.requests[node.index()]
                };
                let twin = depth.checked_sub(1).map(|before| self.order[before]).filter(is_twin);
                (
                    twin.and_then(|twin| self.table.seat(twin))
                        .map_or(origin, |seat| seat.time.into()),
                    origin + i64::from(self.problem.ii) - 1,
                )
            });
        first..=last
    }

    fn extend(&mut self, depth: usize) -> bool {
        let Some(&node) = self.order.get(depth) else { return true };
        for time in self.window(depth) {
            for &cluster in self.table.clusters(node) {
                let Some(left) = self.steps.checked_sub(1) else { return false };
                *self.steps = left;
                if self.problem.try_seat(&mut self.table, node, Seat { time: time as u32, cluster })
                {
                    if self.extend(depth + 1) {
                        return true;
                    }
                    self.table.remove(node);
                }
            }
        }
        false
    }

    /// Moves each component to the first stage after all that it depends on.
    fn settle_stages(&self) -> Option<Table<'a>> {
        let (ii, mut table) = (i64::from(self.problem.ii), self.problem.table());
        let mut seats: Vec<Option<Seat>> = vec![None; self.order.len()];
        for component in self.components {
            let mut shift = i64::MIN;
            for &node in component {
                let own = self.table.seat(node)?;
                let needed = self.problem.graph.predecessors(node).iter().filter_map(|edge| {
                    let before = seats[edge.from.index()]?;
                    // One cycle more than latency 0 needs, so that no slot order is added.
                    let latency = edge.latency.between(before.cluster, own.cluster).max(1);
                    Some(i64::from(before.time + latency) - ii * i64::from(edge.distance))
                });
                shift = shift.max(needed.fold(0, i64::max) - i64::from(own.time));
            }
            for &node in component {
                let own = self.table.seat(node)?;
                seats[node.index()] = Some(Seat {
                    time: (i64::from(own.time) + (shift + ii - 1).div_euclid(ii) * ii) as u32,
                    ..own
                });
            }
        }
        self.order
            .iter()
            .all(|&node| seats[node.index()].is_some_and(|seat| table.place(node, seat)))
            .then_some(table)
    }
}
