//! Cycle-by-cycle list scheduling (Gibbons and Muchnick, 1986): by critical path, then scarcest
//! resource, then source order. Near a pressure limit only operations that free registers go ahead
//! of their turn (Goodman and Hsu, 1988).

use crate::pressure::Pressure;
use crate::{Problem, Scheduler};
use smallvec::SmallVec;
use std::cmp::Reverse;
use vliw_deps::{Node, Seat, Table};
use vliw_ir::EntityRef;

/// How far past the first unscheduled operation the scheduler looks, which bounds its work.
const WINDOW: usize = 384;
/// Refusals after which a cycle counts as full.
const PATIENCE: u32 = 12;

pub struct ListScheduler;

struct Candidate {
    node: Node,
    /// The first cycle for each cluster, the most wanted cluster first.
    seats: SmallVec<[Seat; 2]>,
}

struct State<'a> {
    problem: &'a Problem<'a>,
    priorities: Vec<(u32, Reverse<u32>, Reverse<Node>)>,
    unseated_predecessors: Vec<u32>,
    /// In order of falling priority.
    ready: Vec<Candidate>,
    /// Operations before this are in the window.
    horizon: usize,
    oldest: usize,
    pressure: Option<Pressure>,
}

impl Scheduler for ListScheduler {
    fn name(&self) -> &str {
        "list"
    }

    fn schedule(&self, problem: &Problem<'_>, table: &mut Table<'_>) {
        let graph = problem.graph;
        let mut state = State {
            problem,
            priorities: priorities(problem),
            unseated_predecessors: graph
                .nodes()
                .map(|node| graph.predecessors(node).len() as u32)
                .collect(),
            ready: Vec::new(),
            horizon: 0,
            oldest: 0,
            pressure: Pressure::new(problem),
        };
        state.advance_window(table);
        let mut cycle = 0;
        while state.oldest < problem.slotted {
            state.fill(cycle, table);
            cycle += 1;
        }
    }
}

/// The longest path to the end. A likely exit counts as an end of its own, and a result that
/// nothing here reads is read soon after the block.
fn priorities(problem: &Problem<'_>) -> Vec<(u32, Reverse<u32>, Reverse<Node>)> {
    let (graph, target) = (problem.graph, problem.target);
    let mut heights = vec![0; graph.len()];
    let mut tallest = 0;
    for node in graph.nodes().rev() {
        let op = &problem.ops[node.index()];
        let below = graph
            .successors(node)
            .iter()
            .map(|edge| heights[edge.to.index()] + u32::from(edge.latency.near));
        let own = match op.edges.first().and_then(|edge| edge.probability) {
            Some(chance) => (tallest as f32 * (2.0 * chance).min(1.0)) as u32,
            None if op.results.is_empty() => 0,
            None => target.issue.classes[target.class(op)].latency.saturating_sub(1),
        };
        heights[node.index()] = below.fold(own, u32::max);
        tallest = tallest.max(heights[node.index()]);
    }
    let units = |node: Node| target.throughput(target.class(&problem.ops[node.index()])) as u32;
    graph.nodes().map(|node| (heights[node.index()], Reverse(units(node)), Reverse(node))).collect()
}

impl State<'_> {
    fn advance_window(&mut self, table: &Table<'_>) {
        while self.oldest < self.problem.slotted && table.seat(Node::new(self.oldest)).is_some() {
            self.oldest += 1;
        }
        while self.horizon < self.problem.slotted.min(self.oldest + WINDOW) {
            self.horizon += 1;
            self.offer(Node::new(self.horizon - 1), table);
        }
    }

    fn offer(&mut self, node: Node, table: &Table<'_>) {
        if self.unseated_predecessors[node.index()] > 0 || node.index() >= self.horizon {
            return;
        }
        let seat = |&cluster: &Option<u8>| Seat {
            time: table.earliest(node, cluster).max(self.problem.arrival(node, cluster)),
            cluster,
        };
        let seats = table.clusters(node).iter().map(seat).collect();
        let at = self.ready.partition_point(|other| {
            self.priorities[other.node.index()] > self.priorities[node.index()]
        });
        self.ready.insert(at, Candidate { node, seats });
    }

    fn fill(&mut self, cycle: u32, table: &mut Table<'_>) {
        let (mut index, mut refusals) = (0, 0);
        let mut refused = SmallVec::<[Node; 8]>::new();
        while index < self.ready.len() && refusals < PATIENCE {
            let Candidate { node, seats } = &self.ready[index];
            let node = *node;
            let mut open: SmallVec<[Option<u8>; 2]> =
                seats.iter().filter(|seat| seat.time <= cycle).map(|seat| seat.cluster).collect();
            let waits =
                |pressure: &Pressure| node.index() != self.oldest && pressure.would_exceed(node);
            index += 1;
            if open.is_empty()
                || refused.contains(&node)
                || self.pressure.as_ref().is_some_and(waits)
            {
                continue;
            }
            if open.len() > 1 {
                open.sort_by_cached_key(|&cluster| Reverse(table.affinity(node, cluster)));
            }
            if open.into_iter().any(|cluster| table.place(node, Seat { time: cycle, cluster })) {
                self.ready.remove(index - 1);
                self.seated(node, table);
                index = 0;
            } else {
                refused.push(node);
                refusals +=
                    u32::from(node.index() != self.oldest && !table.members(cycle).is_empty());
            }
        }
    }

    fn seated(&mut self, node: Node, table: &Table<'_>) {
        self.pressure.iter_mut().for_each(|pressure| pressure.issue(node));
        for edge in self.problem.graph.successors(node) {
            self.unseated_predecessors[edge.to.index()] -= 1;
            self.offer(edge.to, table);
        }
        self.advance_window(table);
    }
}
