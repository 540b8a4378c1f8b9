//! Replaces a short loop of constant length by its trips, so that the loop around it pipelines.

use super::Context;
use super::copy::{copy_blocks, size};
use vliw_ir::{BlockId, Function, Opcode};
use vliw_loops::{Evolution, LoopId};

const MOST_TRIPS: u64 = 32;
/// A loop that can end early is a search, of which the later trips seldom run.
const MOST_SEARCHING_TRIPS: u64 = 6;
/// The operations that the trips may come to: when that makes the outer loop innermost, when it
/// does not, and when there is no outer loop.
const BUDGETS: [usize; 3] = [420, 200, 100];

/// Says whether any loop was unrolled; SSA form must then be repaired.
pub fn unroll_fully(function: &mut Function, evolution: &mut Evolution, context: &Context) -> bool {
    let innermost: Vec<_> =
        evolution.loops.loops().filter(|&id| evolution.loops.is_innermost(id)).collect();
    let short = |id| Some((id, constant_trips(function, evolution, context, id)?));
    let found: Vec<_> = innermost.into_iter().filter_map(short).collect();
    for &(id, trips) in &found {
        unroll(function, evolution.loops.blocks(id), evolution.loops.latches(id)[0], trips);
    }
    !found.is_empty()
}

fn constant_trips(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    id: LoopId,
) -> Option<u64> {
    let trips = evolution.latch_trips(function, id)?.count.as_constant()? as u64;
    let most =
        if evolution.trips(function, id).is_some() { MOST_TRIPS } else { MOST_SEARCHING_TRIPS };
    let (loops, blocks) = (&evolution.loops, evolution.loops.blocks(id));
    let budget = match loops.parent(id).map(|parent| loops.blocks(parent)) {
        Some(nest)
            if nest.len() < 32
                && nest.iter().all(|&b| {
                    loops.loop_headed_by(b).is_none() || b == nest[0] || b == blocks[0]
                }) =>
        {
            BUDGETS[0]
        }
        Some(_) => BUDGETS[1],
        None => BUDGETS[2],
    };
    let calls = blocks
        .iter()
        .flat_map(|&block| &function.blocks[block].ops)
        .any(|op| op.opcode == Opcode::Call);
    let fits =
        || size(function, blocks) * trips as usize <= budget.min(6 * context.general_registers());
    (trips == 1 || ((2..=most).contains(&trips) && !calls && fits())).then_some(trips)
}

/// The original blocks make the first trip.
fn unroll(function: &mut Function, blocks: &[BlockId], latch: BlockId, trips: u64) {
    let copies: Vec<_> = (1..trips).map(|_| copy_blocks(function, blocks, 1.0)).collect();
    let ends = copies.iter().map(|copy| (copy[&blocks[0]], copy[&latch]));
    let ends: Vec<_> = std::iter::once((blocks[0], latch)).chain(ends).collect();
    for (trip, &(header, latch)) in ends.iter().enumerate() {
        let next = ends.get(trip + 1).map(|&(header, _)| header);
        let ops = &mut function.blocks[latch].ops;
        ops.retain(|op| op.edges.iter().all(|edge| (edge.block == header) == next.is_some()));
        if let Some(jump) = ops.last_mut() {
            let edge = &mut jump.edges[0];
            (jump.guard, edge.block, edge.probability) =
                (None, next.unwrap_or(edge.block), Some(1.0));
        }
    }
}
