//! Unrolls a loop whose resource bound is a fraction of a cycle, or that a reduction holds back.
//!
//! The odd trips cost a second pipeline, so the unrolled loop runs only when it repays that.

use super::Context;
use super::copy::{Names, is_warm};
use super::cost::{Body, SET_UP, interval};
use super::edit::{back_edge, expected_trips, read_outside, simple_loops};
use super::expand::Expander;
use super::grouping::{Grouped, Grouping, Odds, can_group};
use super::reduction::reduction;
use super::references::{MOST_REFERENCES, references};
use vliw_ir::{BlockId, EntitySet, Function, Operand, Value};
use vliw_loops::{Evolution, LoopId, Trips};

const MOST_INSTRUCTIONS: u32 = 48;
/// A larger factor must bring the cycles of a trip below this share.
const WORTHWHILE: f32 = 0.85;

struct Plan {
    factor: u32,
    /// The fewest trips for which the unrolled loop is faster.
    least: u32,
}

/// Returns the analysis if nothing changed; otherwise SSA form must be repaired. Each loop that is
/// left with the odd trips is added to `bounds`, with the most that it can make. The nests
/// that jamming `left_over` are not worth it.
pub fn unroll_loops(
    function: &mut Function,
    evolution: Evolution,
    context: &Context,
    left_over: &[(BlockId, u32)],
    bounds: &mut Vec<(BlockId, u64)>,
) -> Option<Evolution> {
    let loops = simple_loops(function, &evolution);
    if loops.is_empty() {
        return Some(evolution);
    }
    let outside = read_outside(function, &evolution.definitions);
    let (mut expander, mut planned) = (Expander::new(function, evolution), Vec::new());
    for (id, block) in loops {
        let Expander { function, evolution, .. } = &mut expander;
        let around = evolution.loops.parent(id).map(|outer| evolution.loops.header(outer));
        if !left_over.iter().any(|&(header, _)| Some(header) == around)
            && is_warm(function, evolution, id)
            && let Some(trips) =
                evolution.trips(function, id).filter(|trips| can_group(trips, evolution.word))
            && let Some(Plan { factor, least }) =
                plan(function, evolution, context, (id, &trips), &outside)
        {
            let expected = expected_trips(function, block, &trips);
            let declined = if expected < least as f32 { 0.5 } else { 0.2 };
            let odds = Odds { trips: expected.max(2.0 * least as f32), declined };
            planned.extend(
                Grouping::new(&mut expander, id, &trips.count, [factor, least], Vec::new())
                    .map(|new| (new, odds)),
            );
            bounds.push((block, least.into()));
        }
    }
    let evolution = expander.finish();
    if planned.is_empty() {
        return Some(evolution);
    }
    // A later loop's count may now read values that only an earlier loop read before.
    let outside = read_outside(function, &evolution.definitions);
    for (grouping, odds) in planned {
        let unrolled = repeat(function, grouping.latch(), grouping.factor);
        grouping.connect(function, unrolled, odds, &outside);
    }
    None
}

fn plan(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    (id, trips): (LoopId, &Trips),
    outside: &EntitySet<Value>,
) -> Option<Plan> {
    let block = evolution.loops.header(id);
    let data = Some(&function.blocks[block]).filter(|data| data.ops.len() <= MOST_REFERENCES)?;
    let references = references(function, evolution, block);
    // Copies of an access with an unknown step would have different bases, and so seem to overlap.
    if references.iter().any(|own| own.access.least_stride > 0) {
        return None;
    }
    let mut body = Body::new(function, evolution, &context.estimator, block);
    let chains = (0..data.params.len()).filter_map(|index| reduction(data, index, outside));
    let mut fold = 0.0f32;
    for chain in chains.filter(|chain| !chain.is_empty()) {
        let op = &data.ops[chain[0]];
        fold = fold.max(context.estimator.plain(op.opcode, op.ty).latency as f32);
        body.cut_recurrence(&chain);
    }
    let timing = body.timing(&references);
    let cycles = |factor: u32| {
        let (resources, copies) = (body.resources(|_| factor), factor as f32);
        let recurrence = fold.max(timing.recurrence * copies);
        let floor = if context.options.pipeline { recurrence } else { recurrence + timing.depth };
        interval(resources, floor) / copies
    };
    let fits = |factor: &u32| {
        factor * body.instructions()
            <= MOST_INSTRUCTIONS.min(context.general_registers() as u32 / 2)
    };
    let better = |best: u32, factor: u32| {
        if cycles(factor) < WORTHWHILE * cycles(best) { factor } else { best }
    };
    let factor =
        Some([2, 4].into_iter().filter(fits).fold(1, better)).filter(|&factor| factor > 1)?;
    let is_whole = trips.count.divided(factor.into()).is_some();
    let price = if is_whole || !context.options.pipeline { 2.0 } else { timing.depth + SET_UP };
    let least = ((price / (cycles(1) - cycles(factor))) as u32).max(2 * factor);
    (trips.most >= least.into()).then_some(Plan { factor, least })
}

/// A block that makes `factor` trips of `block`.
fn repeat(function: &mut Function, block: BlockId, factor: u32) -> Grouped {
    let (data, nexts) = (function.blocks[block].clone(), back_edge(function, block).args.clone());
    let new = function.add_block();
    let fresh = |&param: &Value| function.add_param(new, function.values[param].ty).into();
    let mut args: Vec<Operand> = data.params.iter().map(fresh).collect();
    let mut names = Names::default();
    for _ in 0..factor {
        data.params
            .iter()
            .zip(args)
            .for_each(|(&param, arg)| names.bind(function, new, param, arg));
        names.append(function, new, &data.ops[..data.ops.len() - 2]);
        args = names.operands(&nexts);
    }
    Grouped { header: new, latch: new, names }
}
