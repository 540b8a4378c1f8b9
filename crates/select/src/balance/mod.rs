//! Takes shifts off the units that shift by a constant, where a hot block waits for those units.
//!
//! Each shift has slower [`forms`] that use other units. They are tried one at a time, the shifts
//! with most slack first, and a form stays if it improves a rough schedule of the block.

mod forms;
mod rough;

use crate::bits::Bits;
use crate::recurrences::{recurrences, will_overlap};
use forms::{Form, Shift, Shifters};
use rough::{Rough, Step, Unit};
use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Function, Op, Opcode, SecondaryMap, Value};
use vliw_target::Target;

const HOT: f32 = 2.0;
/// The most that a block's operations times its shifts may come to, which bounds the work.
const MOST_WORK: usize = 250_000;
const SWEEPS: usize = 2;

/// Returns, for each balanced block, the cycles for which its shifts now need the narrow units.
pub fn balance(
    function: &mut Function,
    target: &Target,
    bits: &mut Bits,
) -> SecondaryMap<BlockId, f32> {
    let mut lengths = SecondaryMap::new();
    let Some(shifters) = Shifters::new(target) else { return lengths };
    for block in function.layout.clone() {
        let body = &function.blocks[block];
        let count = body.ops.iter().filter(|op| shifters.is_constant_shift(op)).count();
        let narrow = count + body.ops.iter().filter(|op| is_short_product(bits, op)).count();
        let is_bound = count > 0 && narrow > 1 && shifters.is_bound_by(narrow, body.ops.len());
        if body.frequency < HOT || !is_bound || count * body.ops.len() > MOST_WORK {
            continue;
        }
        let results = body
            .ops
            .iter()
            .enumerate()
            .flat_map(|(at, op)| op.results.iter().map(move |&own| (own, at)));
        let positions: FxHashMap<Value, usize> = results.collect();
        let mut shifts = forms::find(&body.ops, &positions, bits, &shifters);
        let mut rough = model(function, target, bits, block, &positions, &shifters);
        choose(&mut rough, &mut shifts, &shifters);
        let left = rough.count(Unit::Narrow) - (narrow - count);
        lengths[block] = (left + 1) as f32 / shifters.units[Unit::Narrow as usize] as f32;
        let values = function.values.len();
        forms::rewrite(function, block, &shifts, &shifters);
        function.values.keys().skip(values).for_each(|value| bits.forget(value));
    }
    lengths
}

fn is_short_product(bits: &Bits, op: &Op) -> bool {
    op.opcode == Opcode::Mul && bits.is_short_product(op)
}

/// Whether a load may have to wait for a store of the trip before.
fn repeats_through_memory(ops: &[Op]) -> bool {
    let all =
        |opcode: Opcode| ops.iter().filter(move |op| op.opcode == opcode).flat_map(|op| &op.access);
    all(Opcode::Store)
        .any(|store| all(Opcode::Load).any(|load| store.first_overlap(load, 1) == Some(1)))
}

fn model(
    function: &Function,
    target: &Target,
    bits: &Bits,
    block: BlockId,
    positions: &FxHashMap<Value, usize>,
    shifters: &Shifters,
) -> Rough {
    let (body, ops) = (&function.blocks[block], &function.blocks[block].ops);

    let cycles = (will_overlap(ops) && !repeats_through_memory(ops))
        .then(|| recurrences(block, &body.params, ops));
    let cycle_of = |value: Option<&Value>| match &cycles {
        Some(cycles) => cycles.get(value?).copied(),
        None => Some(0),
    };
    let inputs = |op: &Op| {
        let own = cycle_of(op.results.first())?;
        let used = op.uses().filter(|used| cycle_of(Some(used)) == Some(own));
        Some(used.filter_map(|used| positions.get(&used).copied()).collect())
    };
    let is_folded = |op: &Op| {
        let is_small_shift = op.opcode == Opcode::Shl && op.args[1].bits().is_some();
        op.opcode == Opcode::Sext || is_small_shift || !op.edges.is_empty()
    };
    let steps = |op: &Op| match op.opcode {
        _ if shifters.is_constant_shift(op) => [Step::of(Unit::Narrow)].into_iter().collect(),
        _ if is_short_product(bits, op) => {
            [Step { unit: Unit::Narrow, ..shifters.by_register }].into_iter().collect()
        }
        _ if is_folded(op) => Default::default(),
        opcode => [Step { after: target.estimate(opcode, op.ty).latency, ..Step::of(Unit::Any) }]
            .into_iter()
            .collect(),
    };
    Rough {
        units: shifters.units,
        steps: ops.iter().map(steps).collect(),
        inputs: ops.iter().map(inputs).collect(),
    }
}

fn choose(rough: &mut Rough, shifts: &mut [Shift], shifters: &Shifters) {
    let paths = rough.paths();
    shifts.sort_by_key(|shift| shift.members.iter().map(|&at| paths[at]).max());
    let mut best = rough.length();
    let mut kept: Vec<Form> = shifts.iter().map(|shift| shift.form).collect();
    for index in (0..SWEEPS).flat_map(|_| 0..shifts.len()).collect::<Vec<_>>() {
        let cycles = best.0;
        for form in shifts[index].forms(shifters) {
            let shift = &mut shifts[index];
            let old = std::mem::replace(&mut shift.form, form);
            shift.describe(rough, shifters);
            match rough.length() {
                length if length < best => best = length,
                _ => shift.form = old,
            }
        }
        shifts[index].describe(rough, shifters);
        if best.0 < cycles {
            kept = shifts.iter().map(|shift| shift.form).collect();
        }
    }
    // What came after the last whole cycle that was won only adds operations.
    for (shift, form) in shifts.iter_mut().zip(kept) {
        shift.form = form;
        shift.describe(rough, shifters);
    }
}
