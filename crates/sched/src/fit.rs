//! Fits new operations, such as spill code, into a block that already has a schedule.

use crate::{block, speculate};
use smallvec::smallvec;
use vliw_deps::{Graph, Node, Scope, Seat, Table};
use vliw_ir::{BlockId, EntityRef, Function, Op, Value};
use vliw_target::Target;

/// Gives each operation without a place a free slot near where it is listed, or a new cycle. The
/// old wide instructions keep their order, and nothing crosses an exit.
pub fn fit(function: &mut Function, target: &Target, block: BlockId) {
    let follower = function.layout.iter().skip_while(|&&other| other != block).nth(1).copied();
    let mut ops = std::mem::take(&mut function.blocks[block].ops);
    let mut written: Vec<Value> = ops.iter().flat_map(|op| op.results.iter().copied()).collect();
    written.sort_unstable();
    written.dedup();
    let edges = vliw_deps::dependences(Scope {
        function,
        target,
        ops: &ops,
        live_at: &|_| smallvec![&written[..]],
        speculate: false,
        crosses_calls: false,
    });
    let (graph, requests) = (Graph::new(ops.len(), &edges), block::requests(target, &ops));
    let mut table = Table::new(&target.issue, &graph, &requests, None);
    let slotted = block::slotted(&ops, follower);
    // The old cycle being placed, the first new cycle that it may take, and the first for the next.
    let (mut current, mut floor, mut next_floor, mut after_exit) = (None, 0u32, 0, 0);
    for (index, op) in ops.iter().enumerate().take(slotted) {
        if let Some(place) = op.place.filter(|place| Some(place.cycle) != current) {
            (current, floor) = (Some(place.cycle), next_floor);
        }
        let lead =
            if op.place.is_some() { 0 } else { target.issue.classes[target.class(op)].latency };
        let least =
            if op.edges.is_empty() { floor.saturating_sub(lead).max(after_exit) } else { floor };
        let time = seat(&mut table, target, Node::new(index), op, least);
        next_floor = next_floor.max(if op.place.is_some() { time + 1 } else { 0 });
        after_exit = if op.edges.is_empty() { after_exit } else { time + 1 };
    }
    block::assign_places(&mut ops, slotted, &table);
    speculate::settle(target, &mut ops, &[]);
    block::sort(&mut ops, target);
    function.blocks[block].ops = ops;
}

/// Seats `node` as early as it fits, in its old cluster if that is no later.
fn seat(table: &mut Table<'_>, target: &Target, node: Node, op: &Op, least: u32) -> u32 {
    let old = op
        .place
        .and_then(|place| target.issue.units[target.issue.unit(place.format, place.slot?)].cluster);
    let mut seats: Vec<Seat> = table
        .clusters(node)
        .iter()
        .map(|&cluster| Seat { time: table.earliest(node, cluster), cluster })
        .collect();
    seats.sort_by_key(|seat| seat.cluster != old);
    let first = seats.iter().map(|seat| seat.time).min().unwrap_or(0).max(least);
    let fits = |&time: &u32| {
        seats.iter().any(|seat| seat.time <= time && table.place(node, Seat { time, ..*seat }))
    };
    (first..u32::MAX).find(fits).expect("an empty cycle takes any one operation")
}
