//! The reservation table: a wide instruction for each cycle, or for each cycle modulo `ii`.

use crate::{Edge, Graph, Node};
use smallvec::SmallVec;
use vliw_ir::{EntityRef, Place};
use vliw_target::{Issue, Request, Wide};

/// When and in which cluster an operation issues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    pub time: u32,
    pub cluster: Option<u8>,
}

#[derive(Clone, Default)]
struct Row {
    wide: Wide,
    members: SmallVec<[Node; 8]>,
}

pub struct Snapshot {
    node: Node,
    seat: Seat,
    rows: SmallVec<[(usize, Row); 1]>,
}

#[derive(Clone)]
pub struct Table<'a> {
    issue: &'a Issue,
    graph: &'a Graph,
    requests: &'a [Request],
    ii: Option<u32>,
    rows: Vec<Row>,
    seats: Vec<Option<Seat>>,
}

impl<'a> Table<'a> {
    pub fn new(
        issue: &'a Issue,
        graph: &'a Graph,
        requests: &'a [Request],
        ii: Option<u32>,
    ) -> Self {
        let rows = vec![Row::default(); ii.unwrap_or(0) as usize];
        Table { issue, graph, requests, ii, rows, seats: vec![None; requests.len()] }
    }

    #[inline]
    pub fn seat(&self, node: Node) -> Option<Seat> {
        self.seats[node.index()]
    }

    fn row_of(&self, time: u32) -> usize {
        self.ii.map_or(time, |ii| time % ii) as usize
    }

    /// When `node` takes its slot. In a loop, a transfer with delay slots books the row that it
    /// will move up to, since no cycle can be added there for free.
    fn issue_time(&self, node: Node, time: u32) -> u32 {
        let delay = self.issue.classes[self.requests[node.index()].class].delay_slots;
        self.ii.map_or(time, |ii| time + (ii - 1) * delay)
    }

    /// The operations that issue together with one at `time`.
    pub fn members(&self, time: u32) -> &[Node] {
        self.rows.get(self.row_of(time)).map_or(&[], |row| &row.members)
    }

    /// The clusters that can issue `node`; just `None` if its units are in none.
    pub fn clusters(&self, node: Node) -> &'a [Option<u8>] {
        &self.issue.classes[self.requests[node.index()].class].clusters
    }

    /// The first time that the seated predecessors of `node` allow it in `cluster`.
    pub fn earliest(&self, node: Node, cluster: Option<u8>) -> u32 {
        let times =
            self.graph.predecessors(node).iter().filter(|edge| edge.from != node).filter_map(
                |edge| {
                    let seat = self.seat(edge.from)?;
                    let ready = seat.time + edge.latency.between(seat.cluster, cluster);
                    Some(ready.saturating_sub(edge.distance.saturating_mul(self.ii.unwrap_or(0))))
                },
            );
        times.max().unwrap_or(0)
    }

    /// The last time that the seated successors of `node` allow it in `cluster`. It may be negative.
    pub fn latest(&self, node: Node, cluster: Option<u8>) -> Option<i64> {
        let times =
            self.graph.successors(node).iter().filter(|edge| edge.to != node).filter_map(|edge| {
                let seat = self.seat(edge.to)?;
                let needed = i64::from(seat.time)
                    + i64::from(edge.distance) * i64::from(self.ii.unwrap_or(0));
                Some(needed - i64::from(edge.latency.between(cluster, seat.cluster)))
            });
        times.min()
    }

    /// How many of the neighbours of `node`, or of the other producers for its consumers, are in
    /// `cluster`, counting those for which the cluster matters.
    pub fn affinity(&self, node: Node, cluster: Option<u8>) -> usize {
        let costly = |edge: &&Edge| edge.latency.far > edge.latency.near;
        let producers = |node: Node| {
            self.graph.predecessors(node).iter().filter(costly).take(3).map(|edge| edge.from)
        };
        let consumers = self.graph.successors(node).iter().filter(costly).take(3);
        let around =
            consumers.flat_map(|edge| producers(edge.to).chain([edge.to])).chain(producers(node));
        around.filter(|&other| self.seat(other).is_some_and(|seat| seat.cluster == cluster)).count()
    }

    /// The members of the row that must have earlier and later slots than `node` at `time`.
    fn order(&self, node: Node, time: u32) -> (u32, u32) {
        let (members, ii) = (self.members(time), u64::from(self.ii.unwrap_or(0)));
        if members.is_empty() || self.issue.order == vliw_target::Order::ReadsFirst {
            return (0, 0);
        }
        let bit = |other: Node, is_simultaneous: &dyn Fn(u64) -> bool| {
            let index = self
                .seat(other)
                .filter(|seat| is_simultaneous(seat.time.into()))
                .and_then(|_| members.iter().position(|&member| member == other));
            index.map_or(0, |index| 1 << index)
        };
        let time = u64::from(time);
        let after = self
            .graph
            .predecessors(node)
            .iter()
            .map(|edge| bit(edge.from, &|at| at == time + ii * u64::from(edge.distance)));
        let before = self
            .graph
            .successors(node)
            .iter()
            .map(|edge| bit(edge.to, &|at| at + ii * u64::from(edge.distance) == time));
        // A loop's back edge, its last node, ends the cycle for the slots after its own.
        let back = self.ii.map(|_| Node::new(self.requests.len() - 1));
        let all = if back == Some(node) { u32::MAX >> (32 - members.len()) } else { 0 };
        let last =
            members.iter().position(|&member| Some(member) == back).map_or(0, |index| 1 << index);
        (after.fold(all, |set, bit| set | bit), before.fold(last, |set, bit| set | bit))
    }

    /// Seats `node` if the resources allow. Latencies are the caller's business.
    pub fn place(&mut self, node: Node, seat: Seat) -> bool {
        let request = &self.requests[node.index()];
        let busy = &self.issue.classes[request.class].busy;
        let later = |table: &Self, cycle: usize| table.row_of(seat.time + 1 + cycle as u32);
        if self.ii.is_none() {
            self.rows.resize_with(self.rows.len().max(later(self, busy.len())), Row::default);
        }
        let laps = self.ii.is_some_and(|ii| busy.len() >= ii as usize);
        if laps
            || !busy.iter().enumerate().all(|(cycle, ports)| {
                self.rows[later(self, cycle)].wide.has_ports(self.issue, ports)
            })
        {
            return false;
        }
        let (order, row) =
            (self.order(node, seat.time), self.row_of(self.issue_time(node, seat.time)));
        if !self.rows[row].wide.add(self.issue, request, seat.cluster, order) {
            return false;
        }
        self.rows[row].members.push(node);
        for (cycle, ports) in busy.iter().enumerate() {
            let row = later(self, cycle);
            self.rows[row].wide.hold(ports);
        }
        self.seats[node.index()] = Some(seat);
        true
    }

    /// What it takes to undo the removal of a seated `node`, if nothing else changes meanwhile.
    pub fn snapshot(&self, node: Node) -> Snapshot {
        let seat = self.seat(node).expect("the node is seated");
        let busy = self.issue.classes[self.requests[node.index()].class].busy.len() as u32;
        let issued = self.issue_time(node, seat.time);
        let rows = (issued..=issued + busy).map(|time| self.row_of(time));
        Snapshot { node, seat, rows: rows.map(|row| (row, self.rows[row].clone())).collect() }
    }

    pub fn restore(&mut self, snapshot: Snapshot) {
        self.seats[snapshot.node.index()] = Some(snapshot.seat);
        snapshot.rows.into_iter().for_each(|(index, row)| self.rows[index] = row);
    }

    pub fn remove(&mut self, node: Node) {
        let Some(seat) = self.seats[node.index()].take() else { return };
        let (request, row) =
            (&self.requests[node.index()], self.row_of(self.issue_time(node, seat.time)));
        let Row { wide, members } = &mut self.rows[row];
        let index =
            members.iter().position(|&member| member == node).expect("a seated node is in its row");
        members.remove(index);
        wide.remove(
            self.issue,
            index,
            request,
            members.iter().map(|member| &self.requests[member.index()]),
        );
        for (cycle, ports) in (1..).zip(&self.issue.classes[request.class].busy) {
            let row = self.row_of(seat.time + cycle);
            self.rows[row].wide.release(ports);
        }
    }

    /// The final place of a seated operation; with an `ii`, within the kernel.
    pub fn place_of(&self, node: Node) -> Place {
        let time = self.seat(node).expect("every operation is seated").time;
        let cycle = self.row_of(time);
        let Row { wide, members } = &self.rows[self.row_of(self.issue_time(node, time))];
        let slot =
            members.iter().position(|&member| member == node).map(|member| wide.slot(member));
        Place { cycle: cycle as u32, format: wide.format(), slot }
    }
}
