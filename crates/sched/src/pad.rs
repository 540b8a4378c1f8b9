//! Adds the idle cycles that latencies across blocks need.
//!
//! A result that is not interlocked is always waited for. One that is gets idle cycles only where
//! the hardware's stall would be longer and is likely. Waiting for a loop happens before it.

use crate::flight::{self, Flight, Flights, cluster_of, cycle_of};
use std::collections::BTreeSet;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, Op};
use vliw_target::Target;

pub fn pad(function: &mut Function, target: &Target) {
    crate::ports::wait_for_ports(function, target);
    let issue = &target.issue;
    let stalls_exactly = issue
        .interlocks
        .is_some_and(|steps| [steps.step, steps.guard_step, steps.branch_step] == [1; 3]);
    if stalls_exactly && issue.classes.values().all(|class| class.interlocked) {
        return;
    }
    let cfg = Cfg::new(function);
    let late = back_edge_flights(function, target, &cfg);
    let mut flights = Flights::default();
    for &block in cfg.reverse_postorder() {
        let arriving: Vec<Flight> =
            flights.arriving(block).iter().chain(late.arriving(block)).copied().collect();
        if !function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates) {
            pad_block(function, target, block, arriving.clone());
            wait_before_loop(function, target, block, &arriving);
        }
        flights.depart_with(function, target, block, &arriving, |_| true);
    }
}

/// What may come round each loop, judged before any padding, which only makes things earlier.
fn back_edge_flights(function: &Function, target: &Target, cfg: &Cfg) -> Flights {
    let mut all = Flights::default();
    let has_loop = cfg.edges().any(|(from, to)| cfg.rank(to) <= cfg.rank(from));
    let mut pending: BTreeSet<usize> =
        (0..cfg.reverse_postorder().len()).filter(|_| has_loop).collect();
    while let Some(rank) = pending.pop_first() {
        let learnt = all.depart(function, target, cfg.reverse_postorder()[rank]);
        pending.extend(learnt.into_iter().map(|next| cfg.rank(next)));
    }
    let mut late = Flights::default();
    for &block in cfg.reverse_postorder() {
        let goes_back = |next: BlockId| cfg.rank(next) <= cfg.rank(block);
        if cfg.successors(block).iter().any(|&next| goes_back(next)) {
            late.depart_with(function, target, block, all.arriving(block), goes_back);
        }
    }
    late
}

pub(crate) fn shift(ops: &mut [Op], cycles: u32) {
    ops.iter_mut().filter_map(|op| op.place.as_mut()).for_each(|place| place.cycle += cycles);
}

/// The idle cycles to put before `wide` for the sake of `flight`.
fn wait(function: &Function, target: &Target, block: BlockId, wide: &[Op], flight: &Flight) -> u32 {
    let late = |op: &Op| {
        i64::from(flight.ready_for(function, target, op, cluster_of(target, op))) - cycle_of(op)
    };
    let late = wide.iter().map(late).max().unwrap_or(0).max(0) as u32;
    let Some(steps) =
        target.issue.interlocks.filter(|_| target.issue.classes[flight.class].interlocked)
    else {
        return late;
    };
    let stall = late.next_multiple_of(steps.step) as f32 * flight.frequency;
    if stall >= late as f32 * function.blocks[block].frequency { late } else { 0 }
}

fn pad_block(function: &mut Function, target: &Target, block: BlockId, mut flights: Vec<Flight>) {
    let lengths: Vec<usize> = function.blocks[block].wide_instructions().map(<[Op]>::len).collect();
    let mut ops = std::mem::take(&mut function.blocks[block].ops);
    let (mut start, mut delay) = (0, 0);
    for length in lengths {
        let wide = &mut ops[start..start + length];
        shift(wide, delay);
        let more = flights
            .iter()
            .map(|flight| wait(function, target, block, wide, flight))
            .max()
            .unwrap_or(0);
        shift(wide, more);
        flight::launch(function, target, wide, function.blocks[block].frequency, &mut flights);
        (start, delay) = (start + length, delay + more);
    }
    function.blocks[block].ops = ops;
}

/// Delays a block's final jump if it enters a loop, which would otherwise wait on every trip.
fn wait_before_loop(function: &mut Function, target: &Target, block: BlockId, arriving: &[Flight]) {
    let body = &function.blocks[block];
    let Some([edge]) = body.ops.last().map(|op| &op.edges[..]) else { return };
    let next = &function.blocks[edge.block];
    let rotates = next.kernel.is_some_and(|kernel| kernel.rotates);
    if edge.block == block || !(rotates || next.frequency > 2.0 * body.frequency) {
        return;
    }
    let mut leaving = Vec::new();
    flight::departures(function, target, block, arriving, |_, flights| leaving = flights.to_vec());
    // A kernel reads its counters from its first cycle on, and other registers under changing names.
    let unprotected =
        leaving.iter().filter(|flight| rotates && !target.issue.classes[flight.class].interlocked);
    let drained = unprotected.map(|flight| {
        (flight.issued + i64::from(target.issue.longest_latency(flight.class))) as u32
    });
    let cycles = drained.fold(flight::lateness(function, target, &next.ops, &leaving), u32::max);
    let ops = &mut function.blocks[block].ops;
    let last = ops.len() - 1;
    shift(&mut ops[last..], cycles);
}
