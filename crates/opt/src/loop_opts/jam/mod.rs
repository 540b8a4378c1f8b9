//! Unroll-and-jam (Carr and Kennedy, TOPLAS 16(6), 1994): one inner loop does the work of several
//! trips of the outer one. They share its set-up and the loads that they have in common, and their
//! recurrences run side by side. Each floating-point operation keeps its operands.

mod legality;
mod nest;

use super::Context;
use super::copy::{Names, is_warm};
use super::cost::{Body, SET_UP, interval};
use super::edit::{expected_trips, read_outside, simple_loops};
use super::expand::Expander;
use super::grouping::{Grouped, Grouping, Odds, can_group};
use super::overlap::Bits;
use crate::basic_blocks::append_jump;
use legality::Proof;
use nest::{Inner, Nest};
use vliw_ir::{BlockId, Builder, Flags, Function, Op, Operand, Value};
use vliw_loops::Evolution;

const LARGEST_FACTOR: u32 = 4;
/// The most instructions of a jammed inner loop.
const MOST_INSTRUCTIONS: u32 = 64;
/// A larger factor must bring the cycles of an outer trip below this share.
const WORTHWHILE: f32 = 0.88;

/// Returns the analysis if nothing changed; otherwise SSA form must be repaired. Each loop that is
/// left with the odd trips is added to `bounds`.
pub fn jam_nests(
    function: &mut Function,
    evolution: Evolution,
    context: &Context,
    bounds: &mut Vec<(BlockId, u64)>,
) -> Option<Evolution> {
    let mut loops = simple_loops(function, &evolution);
    loops.retain(|&(id, _)| nest::has_shape(&evolution, id) && is_warm(function, &evolution, id));
    if loops.is_empty() {
        return Some(evolution);
    }
    let (outside, mut bits) =
        (read_outside(function, &evolution.definitions), Bits::unused(function));
    let (mut expander, mut planned) = (Expander::new(function, evolution), Vec::new());
    for (id, _) in loops {
        let (Expander { function, evolution, .. }, mut left) = (&mut expander, bits);
        if let Some(nest) = Nest::new(function, evolution, id, &outside)
            && can_group(&nest.outer_trips, evolution.word)
            && let Some(mut proof) = Proof::new(function, evolution, &nest, &mut left)
            && let Some(factor) = best_factor(function, evolution, context, &nest, &proof)
            && proof.mark_rows(factor, &mut left).is_some()
        {
            let trips = expected_trips(function, nest.blocks[2], &nest.outer_trips);
            let (count, tests) = (&nest.outer_trips.count, proof.tests.clone());
            let grouping = Grouping::new(&mut expander, nest.outer, count, [factor; 2], tests);
            bounds.push((nest.blocks[0], u64::MAX));
            planned.extend(
                grouping.map(|grouping| (nest, proof, grouping, Odds { trips, declined: 0.05 })),
            );
            bits = left;
        }
    }
    let evolution = Some(expander.finish()).filter(|_| planned.is_empty());
    for (nest, proof, grouping, odds) in planned {
        let jammed = jam(function, &nest, &proof, grouping.factor);
        grouping.connect(function, jammed, odds, &outside);
    }
    evolution
}

fn best_factor(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    nest: &Nest,
    proof: &Proof,
) -> Option<u32> {
    let block = nest.blocks[1];
    let references: Vec<_> =
        proof.references.iter().filter(|reference| reference.block == block).cloned().collect();
    let mut body = Body::new(function, evolution, &context.estimator, block);
    nest.chains().for_each(|chain| body.cut_recurrence(chain));
    let timing = body.timing(&references);
    let shared = references.iter().filter(|reference| nest.is_common(evolution, &reference.form));
    let shared: Vec<_> = shared.map(|reference| reference.position).collect();
    let is_chained = references
        .iter()
        .any(|reference| reference.is_store && shared.contains(&reference.position));
    let trips = expected_trips(function, block, &nest.inner_trips);
    let cycles = |factor: u32| {
        let resources =
            body.resources(|position| if shared.contains(&position) { 1 } else { factor });
        let depth = timing.depth * if is_chained { (2 + factor) as f32 / 3.0 } else { 1.0 };
        let floor = if context.options.pipeline { timing.recurrence } else { depth };
        (trips * interval(resources, floor) + depth + SET_UP) / factor as f32
    };
    let fits = |&factor: &u32| {
        let room = MOST_INSTRUCTIONS.min(context.general_registers() as u32 * 2 / 3);
        let outer = &nest.outer_trips;
        let is_long =
            outer.most >= u64::from(3 * factor) || outer.count.divided(factor.into()).is_some();
        is_long && factor * body.instructions() <= room
    };
    let better = |best: u32, factor: u32| {
        if cycles(factor) < WORTHWHILE * cycles(best) { factor } else { best }
    };
    Some([2, LARGEST_FACTOR].into_iter().filter(fits).fold(1, better)).filter(|&factor| factor > 1)
}

/// Three blocks that make `factor` trips of the outer loop.
fn jam(function: &mut Function, nest: &Nest, proof: &Proof, factor: u32) -> Grouped {
    let [head, body, tail] = [(); 3].map(|()| function.add_block());
    let mut copies: Vec<Names> = (0..factor).map(|_| Names::default()).collect();
    let fresh = |&param: &Value| function.add_param(head, function.values[param].ty).into();
    let starts: Vec<Operand> = nest.params.iter().map(fresh).collect();
    for (block, ops, late) in [(head, &nest.head, false), (tail, &nest.tail, true)] {
        let mut args = starts.clone();
        for (copy, names) in copies.iter_mut().enumerate() {
            for (index, &param) in nest.params.iter().enumerate() {
                if nest.is_late[index] == late {
                    names.bind(function, block, param, args[index]);
                }
            }
            names.append(function, block, &proof.marked(ops, copy));
            args = names.operands(&nest.nexts);
        }
        if !late {
            jam_inner(function, nest, proof, &mut copies, &starts, [head, body, tail]);
        }
    }
    Grouped { header: head, latch: tail, names: copies.pop().unwrap_or_default() }
}

fn jam_inner(
    function: &mut Function,
    nest: &Nest,
    proof: &Proof,
    copies: &mut [Names],
    starts: &[Operand],
    [head, body, tail]: [BlockId; 3],
) {
    let data = function.blocks[nest.blocks[1]].clone();
    let (work, back) = (&data.ops[..data.ops.len() - 2], &data.ops[data.ops.len() - 2]);
    let mut work: Vec<Op> = work.to_vec();
    nest.chains().flatten().for_each(|&position| work[position].flags = Flags::empty());
    let (mut firsts, mut nexts) = (Vec::new(), Vec::new());
    for copy in 0..copies.len() {
        for (index, (kind, first)) in nest.inner.iter().enumerate() {
            let (param, next) = (data.params[index], back.edges[0].args[index]);
            let inherited = copy.checked_sub(1).and_then(|previous| match kind {
                Inner::Own => None,
                Inner::Common => Some(copies[0].value(param).into()),
                Inner::Threaded { .. } => Some(copies[previous].operand(next)),
            });
            if let Some(value) = inherited {
                copies[copy].bind(function, body, param, value);
                continue;
            }
            let new = copies[copy].fresh(function, param);
            function.blocks[body].params.push(new);
            let threaded =
                if let Inner::Threaded { outer, .. } = kind { Some(starts[*outer]) } else { None };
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
}
