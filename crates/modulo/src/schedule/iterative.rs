//! Iterative modulo scheduling (Rau, MICRO-27, 1994): operations are seated in order of height, and
//! one that finds no room takes it from others, which are seated again later.

use super::Problem;
use crate::bounds::weight;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use vliw_deps::{Node, Seat, Table};
use vliw_ir::EntityRef;

/// Seatings for each operation before an interval is given up.
const BUDGET: usize = 8;

struct Search<'a, 'b> {
    problem: &'b Problem<'a>,
    table: Table<'a>,
    earliest: &'b [u32],
    priorities: Vec<(i64, Reverse<Node>)>,
    waiting: BinaryHeap<(i64, Reverse<Node>)>,
    /// Where each operation was last seated, so that it never takes the same place by force twice.
    previous: Vec<Option<u32>>,
}

pub fn schedule<'a>(problem: &Problem<'a>, earliest: &[u32]) -> Option<Table<'a>> {
    let priorities = priorities(problem);
    let waiting = priorities.iter().copied().collect();
    let mut search = Search {
        problem,
        table: problem.table(),
        earliest,
        priorities,
        waiting,
        previous: vec![None; earliest.len()],
    };
    for _ in 0..BUDGET * earliest.len() + 16 {
        let Some((_, Reverse(node))) = search.waiting.pop() else { return Some(search.table) };
        search.seat(node)?;
    }
    None
}

/// The longest path to the end of the iteration. The back edge has only one row, so it goes first.
fn priorities(problem: &Problem<'_>) -> Vec<(i64, Reverse<Node>)> {
    let mut heights = vec![0; problem.graph.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for edge in problem.graph.edges().rev() {
            let height = heights[edge.to.index()] + weight(edge, problem.ii);
            if height > heights[edge.from.index()] {
                heights[edge.from.index()] = height;
                changed |= edge.to <= edge.from;
            }
        }
    }
    heights[problem.back_edge().index()] = i64::MAX;
    problem.graph.nodes().map(|node| (heights[node.index()], Reverse(node))).collect()
}

impl Search<'_, '_> {
    fn seat(&mut self, node: Node) -> Option<()> {
        let (problem, table) = (self.problem, &mut self.table);
        let first = |&cluster: &Option<u8>| Seat {
            time: table.earliest(node, cluster).max(self.earliest[node.index()]),
            cluster,
        };
        let mut firsts: SmallVec<[Seat; 2]> = table.clusters(node).iter().map(first).collect();
        firsts.sort_by_key(|seat| (seat.time, Reverse(table.affinity(node, seat.cluster))));
        let start = firsts[0].time;
        let seats = || {
            (start..start + problem.ii + 1).flat_map(|time| {
                firsts
                    .iter()
                    .filter(move |first| first.time <= time)
                    .map(move |first| Seat { time, ..*first })
            })
        };
        let last = firsts
            .iter()
            .map(|first| table.latest(node, first.cluster).unwrap_or(i64::MAX))
            .max()?;
        let mut in_time = seats().take_while(|seat| i64::from(seat.time) <= last);
        let free = in_time.find(|&seat| problem.try_seat(table, node, seat));
        let fresh = self.previous[node.index()]
            .filter(|&time| time >= start)
            .map_or(start, |time| time + 1);
        let seat = match free.or_else(|| {
            seats().find(|&seat| problem.allows(node, seat.time) && table.place(node, seat))
        }) {
            Some(seat) => seat,
            None => {
                let time = (fresh..).find(|&time| problem.allows(node, time))?;
                self.force(node, Seat { time, ..firsts[0] })?
            }
        };
        self.previous[node.index()] = Some(seat.time);
        self.unseat_late_successors(node, seat);
        Some(())
    }

    fn unseat(&mut self, node: Node) {
        self.table.remove(node);
        self.waiting.push(self.priorities[node.index()]);
    }

    /// Unseats the one least urgent operation that makes room, or else as many as it takes.
    fn force(&mut self, node: Node, seat: Seat) -> Option<Seat> {
        let class = &self.problem.issue.classes[self.problem.requests[node.index()].class];
        let reach = class.busy.len() as u32 + class.delay_slots;
        let rows = seat.time + self.problem.ii * reach - reach
            ..=seat.time + self.problem.ii * reach + reach;
        let mut rivals: Vec<Node> =
            rows.flat_map(|time| self.table.members(time)).copied().collect();
        rivals.sort_by_key(|rival| self.priorities[rival.index()]);
        rivals.dedup();
        for &rival in &rivals {
            let held = self.table.snapshot(rival);
            self.table.remove(rival);
            if self.table.place(node, seat) {
                self.waiting.push(self.priorities[rival.index()]);
                return Some(seat);
            }
            self.table.restore(held);
        }
        rivals.into_iter().find_map(|rival| {
            self.unseat(rival);
            self.table.place(node, seat).then_some(seat)
        })
    }

    fn unseat_late_successors(&mut self, node: Node, seat: Seat) {
        for edge in self.problem.graph.successors(node).iter().filter(|edge| edge.to != node) {
            let is_late = |next: Seat| {
                next.time + self.problem.ii * edge.distance
                    < seat.time + edge.latency.between(seat.cluster, next.cluster)
            };
            if self.table.seat(edge.to).is_some_and(is_late) {
                self.unseat(edge.to);
            }
        }
    }
}
