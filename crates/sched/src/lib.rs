//! Acyclic scheduling: packs each block's operations into wide instructions.
//!
//! Blocks are scheduled in reverse postorder, and results that are still in flight at an exit are
//! carried into its target, so no block has to drain. [`pad`] settles what that leaves open.

mod block;
mod delay;
mod fit;
mod flight;
mod heights;
mod list;
mod motion;
mod pad;
mod ports;
mod pressure;
mod speculate;

pub use block::Problem;
pub use delay::fill_delay_slots;
pub use fit::fit;
pub use list::ListScheduler;
pub use motion::{cycles_per_trip, move_code};
pub use pad::pad;
pub use speculate::split_load;

use flight::Flights;
use vliw_cfg::Cfg;
use vliw_deps::Table;
use vliw_ir::{BlockId, Function, Op, Properties};
use vliw_liveness::Liveness;
use vliw_target::{Order, Target};

/// A strategy for one block. It is not trusted: the checker validates what it does.
pub trait Scheduler: Send + Sync {
    fn name(&self) -> &str;

    /// Seats every node of `problem.nodes()` in `table`.
    fn schedule(&self, problem: &Problem<'_>, table: &mut Table<'_>);
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub scheduler: &'a dyn Scheduler,
    /// For each file, the number of live values that the schedule should stay under. Empty for no limit.
    pub pressure_limits: &'a [u32],
    /// Whether operations that can fault may move above exits.
    pub speculate: bool,
    /// Whether a computation that would delay a call may go after it, keeping its operands live.
    pub crosses_calls: bool,
}

/// Schedules every block that has no schedule. Those in `retry` get a new one if that is shorter.
pub fn schedule(
    function: &mut Function,
    target: &Target,
    liveness: &Liveness,
    options: Options<'_>,
    retry: &[BlockId],
) {
    let cfg = Cfg::new(function);
    let mut flights = Flights::default();
    let followers = block::followers(function);
    for &block in cfg.reverse_postorder() {
        let body = &function.blocks[block];
        let old = body.is_scheduled().then(|| {
            (retry.binary_search(&block).is_ok() && body.kernel.is_none()).then(|| body.ops.clone())
        });
        let may_change = match &old {
            None => true,
            Some(None) => false,
            Some(Some(_)) => linearise(&mut function.blocks[block].ops, target),
        };
        if may_change {
            let old_cycles = function.blocks[block].cycles();
            let context = block::Context {
                liveness,
                live_in: &|block| liveness.live_in(block),
                options,
                arriving: flights.arriving(block),
                follower: followers[block],
            };
            block::schedule_block(function, target, block, &context);
            if let Some(Some(ops)) = old.filter(|_| function.blocks[block].cycles() > old_cycles) {
                function.blocks[block].ops = ops;
            }
        }
        flights.depart(function, target, block);
    }
    function.properties |= Properties::SCHEDULED;
}

/// Reorders each wide instruction so that reading it one operation at a time gives the same
/// result. Returns false, and changes nothing, if some wide instruction swaps registers.
pub fn linearise(ops: &mut Vec<Op>, target: &Target) -> bool {
    if target.issue.order == Order::BySlot {
        return true;
    }
    let cycle = |index: usize| ops[index].place.map(|place| place.cycle);
    let is_transfer = |op: &Op| {
        !op.edges.is_empty()
            || target
                .role(op)
                .is_some_and(|role| role.transfers_control() || role == vliw_target::Role::Trap)
    };
    let precedes = |a: &Op, b: &Op| {
        a.uses().any(|value| b.results.contains(&value)) || (is_transfer(b) && !is_transfer(a))
    };
    let indices: Vec<usize> = (0..ops.len()).collect();
    let mut order = Vec::with_capacity(ops.len());
    for wide in indices.chunk_by(|&a, &b| cycle(a).is_some() && cycle(a) == cycle(b)) {
        let mut waiting = wide.to_vec();
        while !waiting.is_empty() {
            let is_free = |&index: &usize| {
                waiting.iter().all(|&other| other == index || !precedes(&ops[other], &ops[index]))
            };
            let Some(next) = waiting.iter().position(is_free) else { return false };
            order.push(waiting.remove(next));
        }
    }
    block::permute(ops, &order);
    true
}
