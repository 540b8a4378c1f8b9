//! Unroll-and-jam (Carr and Kennedy, TOPLAS 16(6), 1994): one inner loop does the work of several
//! trips of the outer one. They share its set-up and the loads that they have in common, and their
//! recurrences run side by side. Each floating-point operation keeps its operands.

mod legality;
mod nest;

use super::Context;
use super::copy::{Names, is_warm};
use super::cost::{Body, SET_UP, interval};
use super::edit::{expected_trips, read_outside};
use super::expand::Expander;
use super::grouping::{Grouped, Grouping, Odds, can_group};
use super::overlap::{Ledger, Test};
use crate::basic_blocks::append_jump;
use legality::Proof;
use nest::{Carried, Inner, Nest};
use vliw_ir::{BlockId, Builder, Flags, Function, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Trips};

pub const LARGEST_FACTOR: u32 = 8;
const FACTORS: [u32; 4] = [1, 2, 4, LARGEST_FACTOR];
/// An inner loop of unknown length is taken to be short, which is when jamming matters most.
const SHORT: f32 = 12.0;
/// The most instructions of a jammed inner loop.
const MOST_INSTRUCTIONS: u32 = 100;
const LIGHT: u32 = 6;
/// A larger factor must bring the cycles of an outer trip below this share.
const WORTHWHILE: f32 = 0.9;
const CLEARLY_WORTHWHILE: f32 = 0.85;

/// Returns the analysis if nothing changed; otherwise SSA form must be repaired. Each loop that is
/// left with the odd trips is added to `left_over`, with its factor. With a smaller `most`, only the
/// loops that the largest factor left with many are jammed again.
pub fn jam_nests(
    function: &mut Function,
    evolution: Evolution,
    context: &Context,
    most: u32,
    left_over: &mut Vec<(BlockId, u32)>,
) -> Option<Evolution> {
    let loops = evolution.loops.loops().filter(|&id| nest::has_shape(&evolution, id));
    let mut loops: Vec<_> = loops.filter(|&id| is_warm(function, &evolution, id)).collect();
    let is_left_over = |id| left_over.contains(&(evolution.loops.header(id), LARGEST_FACTOR));
    loops.retain(|&id| most == LARGEST_FACTOR || is_left_over(id));
    if loops.is_empty() {
        return Some(evolution);
    }
    let (outside, mut ledger) =
        (read_outside(function, &evolution.definitions), Ledger::new(function));
    let (mut expander, mut planned) = (Expander::new(function, evolution), Vec::new());
    for id in loops {
        let Expander { function, evolution, .. } = &mut expander;
        if let Some((trips, step)) = outer_trips(function, evolution, id)
            && let Some(nest) = Nest::new(function, evolution, id, &outside)
            && let Some(mut proof) = Proof::new(function, evolution, &nest, &trips, &ledger)
            && let Some(factor) = best_factor(function, evolution, context, (&nest, &trips), &proof)
            && let factor = factor.min(most)
            && proof.mark_rows(factor).is_some()
        {
            let expected = expected_trips(function, evolution.loops.latches(id)[0], &trips);
            ledger.close(proof.bits);
            let tests = proof.tests.iter().cloned().chain(step).collect();
            left_over.push((evolution.loops.header(id), factor));
            let grouping = Grouping::new(&mut expander, id, &trips.count, [factor; 2], tests);
            planned.extend(
                grouping.map(|grouping| {
                    (nest, proof, grouping, Odds { trips: expected, declined: 0.05 })
                }),
            );
        }
    }
    let evolution = expander.finish();
    if planned.is_empty() {
        return Some(evolution);
    }
    // A later loop's count may now read values that only an earlier loop read before.
    let outside = read_outside(function, &evolution.definitions);
    for (nest, proof, grouping, odds) in planned {
        let jammed = jam(function, &nest, &proof, grouping.factor);
        grouping.connect(function, jammed, odds, &outside);
    }
    None
}

/// The trips of the outer loop, and the test on its step that they may depend on.
fn outer_trips(
    function: &Function,
    evolution: &mut Evolution,
    id: LoopId,
) -> Option<(Trips, Option<Test>)> {
    let known = evolution.trips(function, id).map(|trips| (trips, None));
    let found = known.or_else(|| {
        let (trips, step) = evolution.trips_if_ascending(function, id)?;
        Some((trips, Some(Test(Opcode::Slt, step, 1.into()))))
    });
    found.filter(|(trips, _)| can_group(trips, evolution.word))
}

fn best_factor(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    (nest, trips): (&Nest, &Trips),
    proof: &Proof,
) -> Option<u32> {
    let mut cycles = [0.0; FACTORS.len()];
    for inner in &nest.inners {
        let own = inner_cycles(function, evolution, context, (nest, inner), proof);
        cycles.iter_mut().zip(own).for_each(|(total, more)| *total += more);
    }
    let is_long = |factor: u32| {
        trips.most >= u64::from(3 * factor) || trips.count.divided(factor.into()).is_some()
    };
    let choices = FACTORS
        .into_iter()
        .zip(cycles)
        .filter(|&(factor, _)| is_long(factor) && (factor < LARGEST_FACTOR || !proof.has_rows()));
    // The largest factor leaves many odd trips, so it must gain more.
    let share = |factor: u32| if factor < LARGEST_FACTOR { WORTHWHILE } else { CLEARLY_WORTHWHILE };
    let best =
        choices.reduce(|best, other| if other.1 < share(other.0) * best.1 { other } else { best });
    best.map(|(factor, _)| factor).filter(|&factor| factor > 1)
}

/// For each factor, what an inner loop costs one outer trip; infinity if it would be too large.
fn inner_cycles(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    (nest, inner): (&Nest, &Inner),
    proof: &Proof,
) -> [f32; FACTORS.len()] {
    let references: Vec<_> =
        proof.references.iter().filter(|own| own.block == inner.block).cloned().collect();
    let mut body = Body::new(function, evolution, &context.estimator, inner.block);
    inner.chains().for_each(|chain| body.cut_recurrence(chain));
    // Versioning will part the arrays that are not known to be one.
    let mut parted = references.clone();
    parted.iter_mut().for_each(|own| {
        own.access.alias_type = own.access.affine.map_or(0, |affine| affine.base + 1);
        own.access.least_stride = u16::MAX;
    });
    let shared = references.iter().filter(|own| nest.is_common(evolution, inner, &own.form));
    let shared: Vec<_> = shared.map(|own| own.position).collect();
    let is_chained = references.iter().any(|own| own.is_store && shared.contains(&own.position));
    let shared = body.with_dependents(shared);
    let trips = match inner.trips.count.as_constant() {
        Some(_) => inner.trips.most as f32,
        None => expected_trips(function, inner.block, &inner.trips).min(SHORT),
    };
    let room = MOST_INSTRUCTIONS.min(context.general_registers() as u32);
    let is_light = !shared.is_empty() && body.instructions() <= LIGHT;
    let near = body.timing(&parted);
    FACTORS.map(|factor| {
        let mut body = body.clone();
        let sums_far = factor > 1 && body.place_products(factor);
        let timing = if sums_far { body.timing(&parted) } else { near };
        let resources =
            body.resources(|position| if shared.contains(&position) { 1 } else { factor });
        let depth = timing.depth * if is_chained { (2 + factor) as f32 / 3.0 } else { 1.0 };
        let floor = if context.options.pipeline { timing.recurrence } else { depth };
        let cycles = ((trips - 1.0) * interval(resources, floor) + depth.max(resources) + SET_UP)
            / factor as f32;
        // The largest factor serves to hide a recurrence, or where the copies share their loads.
        let is_idle = factor < LARGEST_FACTOR
            || sums_far
            || resources <= 1.25 * timing.recurrence
            || is_light;
        if factor == 1 || (is_idle && factor * body.instructions() <= room) {
            cycles
        } else {
            f32::INFINITY
        }
    })
}

/// Blocks that make `factor` trips of the outer loop.
fn jam(function: &mut Function, nest: &Nest, proof: &Proof, factor: u32) -> Grouped {
    let header = function.add_block();
    let mut copies: Vec<Names> = (0..factor).map(|_| Names::default()).collect();
    let fresh = |&param: &Value| function.add_param(header, function.values[param].ty).into();
    let starts: Vec<Operand> = nest.params.iter().map(fresh).collect();
    let mut block = header;
    for (section, ops) in nest.straights.iter().enumerate() {
        let mut args = starts.clone();
        for (copy, names) in copies.iter_mut().enumerate() {
            for (index, &param) in nest.params.iter().enumerate() {
                if section == if nest.is_late[index] { nest.inners.len() } else { 0 } {
                    names.bind(function, block, param, args[index]);
                }
            }
            names.append(function, block, &proof.marked(ops, copy));
            args = names.operands(&nest.nexts);
        }
        if let Some(inner) = nest.inners.get(section) {
            block = jam_inner(function, inner, proof, &mut copies, &starts, block);
        }
    }
    Grouped { header, latch: block, names: copies.pop().unwrap_or_default() }
}

/// Adds a loop after `head`, and returns the empty block that follows it.
fn jam_inner(
    function: &mut Function,
    inner: &Inner,
    proof: &Proof,
    copies: &mut [Names],
    starts: &[Operand],
    head: BlockId,
) -> BlockId {
    let (body, tail) = (function.add_block(), function.add_block());
    let data = function.blocks[inner.block].clone();
    let (work, back) = (&data.ops[..data.ops.len() - 2], &data.ops[data.ops.len() - 2]);
    let mut work: Vec<Op> = work.to_vec();
    inner.chains().flatten().for_each(|&position| work[position].flags = Flags::empty());
    let (mut firsts, mut nexts) = (Vec::new(), Vec::new());
    for copy in 0..copies.len() {
        for (index, (kind, first)) in inner.carried.iter().enumerate() {
            let (param, next) = (data.params[index], back.edges[0].args[index]);
            let inherited = copy.checked_sub(1).and_then(|previous| match kind {
                Carried::Own => None,
                Carried::Common => Some(copies[0].value(param).into()),
                Carried::Threaded { .. } => Some(copies[previous].operand(next)),
            });
            if let Some(value) = inherited {
                copies[copy].bind(function, body, param, value);
                continue;
            }
            let new = copies[copy].fresh(function, param);
            function.blocks[body].params.push(new);
            let threaded = if let Carried::Threaded { outer, .. } = kind {
                Some(starts[*outer])
            } else {
                None
            };
            firsts.push(threaded.unwrap_or(copies[copy].operand(*first)));
            nexts.push((if threaded.is_some() { copies.len() - 1 } else { copy }, next));
        }
        copies[copy].append(function, body, &proof.marked(&work, copy));
    }
    append_jump(function, head, body, firsts);
    let mut builder = Builder::new(function);
    let jump = builder
        .jump(body, nexts.into_iter().map(|(copy, next)| copies[copy].operand(next)).collect());
    (jump.guard, jump.line, jump.edges[0].probability) =
        (back.guard, back.line, back.edges[0].probability);
    jump.guard.iter_mut().for_each(|guard| guard.value = copies[0].value(guard.value));
    builder.finish(body);
    append_jump(function, body, tail, Vec::new());
    tail
}
