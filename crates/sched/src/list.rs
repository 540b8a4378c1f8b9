//! Cycle-by-cycle list scheduling (Gibbons and Muchnick, 1986): by critical path, then scarcest
//! resource, then source order. Near a pressure limit only operations that free registers go ahead
//! of their turn (Goodman and Hsu, 1988).

use crate::heights::heights;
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

/// A block of this size that runs this often is also tried with heights that count scarce units.
const SECOND_TRY: std::ops::Range<usize> = 16..1500;
const HOT: f32 = 4.0;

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
        let heights = heights(problem, false);
        let is_hot = problem.function.blocks[problem.block].frequency >= HOT;
        let spare = (is_hot && SECOND_TRY.contains(&problem.slotted)).then(|| table.clone());
        let cycles = run(problem, &heights, table);
        if let Some(mut other) = spare.filter(|_| heights.iter().all(|height| height + 1 < cycles))
            && let crowded = self::heights(problem, true)
            && crowded != heights
            && run(problem, &crowded, &mut other) < cycles
        {
            *table = other;
        }
    }
}

/// Returns the number of cycles.
fn run(problem: &Problem<'_>, heights: &[u32], table: &mut Table<'_>) -> u32 {
    let (graph, target) = (problem.graph, problem.target);
    let units = |node: Node| target.throughput(target.class(&problem.ops[node.index()])) as u32;
    let priority = |node: Node| (heights[node.index()], Reverse(units(node)), Reverse(node));
    let mut state = State {
        problem,
        priorities: graph.nodes().map(priority).collect(),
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
    cycle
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
