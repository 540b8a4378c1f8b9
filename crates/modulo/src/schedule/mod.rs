//! Modulo scheduling at one interval.
//!
//! Invariant: for each edge `a -> b`, `time[b] + ii * distance >= time[a] + latency`; no row of the
//! table is overbooked; the back edge is in the last row; and some operation is in stage 0.

mod exact;
mod iterative;
mod tighten;

use vliw_deps::{Graph, Node, Seat, Table};
use vliw_ir::{EntityRef, Place};
use vliw_target::{Issue, Request};

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub issue: &'a Issue,
    pub graph: &'a Graph,
    /// The last is the back edge.
    pub requests: &'a [Request],
    pub ii: u32,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub ii: u32,
    pub times: Vec<u32>,
    /// Within the kernel.
    pub places: Vec<Place>,
}

/// Why there is no schedule at an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// None exists.
    Proved,
    GaveUp,
}

impl Schedule {
    pub fn stage(&self, op: usize) -> u32 {
        self.times[op] / self.ii
    }

    pub fn stages(&self) -> u32 {
        self.times.iter().max().map_or(1, |last| last / self.ii + 1)
    }
}

impl<'a> Problem<'a> {
    fn back_edge(&self) -> Node {
        Node::new(self.requests.len() - 1)
    }

    fn table(&self) -> Table<'a> {
        Table::new(self.issue, self.graph, self.requests, Some(self.ii))
    }

    fn allows(&self, node: Node, time: u32) -> bool {
        node != self.back_edge() || time % self.ii == self.ii - 1
    }

    /// Seats `node` at `time` if that suits its seated neighbours and there is room.
    fn try_seat(&self, table: &mut Table<'_>, node: Node, seat: Seat) -> bool {
        self.allows(node, seat.time)
            && table.earliest(node, seat.cluster) <= seat.time
            && table.latest(node, seat.cluster).is_none_or(|latest| i64::from(seat.time) <= latest)
            && table.place(node, seat)
    }

    /// A quick search, and if that fails an exact one of at most `steps` steps, which it uses up.
    pub fn solve(&self, steps: &mut u32) -> Result<Schedule, Miss> {
        let earliest =
            crate::bounds::earliest_times(self.graph, self.ii).map_err(|_| Miss::Proved)?;
        let mut table = match iterative::schedule(self, &earliest) {
            Some(table) => table,
            None => exact::schedule(self, steps)?,
        };
        tighten::tighten(self, &mut table);
        let mut times: Vec<u32> =
            self.graph.nodes().filter_map(|node| Some(table.seat(node)?.time)).collect();
        let idle = times.iter().min().map_or(0, |first| first / self.ii * self.ii);
        times.iter_mut().for_each(|time| *time -= idle);
        Ok(Schedule {
            ii: self.ii,
            times,
            places: self.graph.nodes().map(|node| table.place_of(node)).collect(),
        })
    }
}
