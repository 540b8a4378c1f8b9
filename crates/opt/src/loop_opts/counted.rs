//! Counted loops, in the one shape that selection turns into a hardware loop:
//!
//! ```text
//! body(.., n):  ..;  m = add n, -1;  p = ne m, 0;  if p goto body(.., m) {counted};  goto exit
//! ```
//!
//! Nothing else reads `n`, `m` or `p`, and `n` fits the machine's counter.

use super::edit::{back_edge, last_edge, read_outside, simple_loops, substitute};
use super::expand::{Expander, Next, Site};
use crate::basic_blocks::append_jump;
use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Builder, EntitySet, Flags, Function, Guard, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Trips, View};

/// The chance that a count is too large for the counter.
const RARELY: f32 = 1e-6;

/// The parameter that counts the trips of `block`, if it is a counted loop.
pub fn counter(function: &Function, block: BlockId) -> Option<Value> {
    let block = &function.blocks[block];
    let [.., decrement, _, back, _] = &block.ops[..] else { return None };
    back.flags.contains(Flags::COUNTED).then(|| decrement.args.first()?.value())?
}

/// Rewrites every simple loop whose trips are known on entry, and returns each with the most trips
/// that it can make. `bounds` has that number for loops on which an earlier pass put one.
pub fn count_loops(
    function: &mut Function,
    mut evolution: Evolution,
    bounds: &[(BlockId, u64)],
) -> Vec<(BlockId, u64)> {
    let bounds: FxHashMap<_, _> = bounds.iter().copied().collect();
    let mut found = Vec::new();
    for (id, block) in simple_loops(function, &evolution) {
        let bounded = |trips: Trips| Trips {
            most: trips.most.min(*bounds.get(&block).unwrap_or(&u64::MAX)),
            ..trips
        };
        found.extend(evolution.trips(function, id).map(|trips| (id, block, bounded(trips))));
    }
    if found.is_empty() {
        return Vec::new();
    }
    let mut expander = Expander::new(function, evolution);
    let read_outside = read_outside(expander.function, &expander.evolution.definitions);
    let mut finals = Vec::new();
    found.retain(|(id, block, trips)| {
        let is_needed =
            !close_forms(&mut expander, (*id, *block), trips, &read_outside, &mut finals);
        is_needed || !drop_if_idle(expander.function, *block)
    });
    found.iter().for_each(|(id, block, trips)| count(&mut expander, *id, *block, trips));
    expander.finish();
    use_final_values(function, finals);
    crate::clean_up(function);
    vliw_loops::update_frequencies(function);
    found.into_iter().map(|(_, block, trips)| (block, trips.most)).collect()
}

fn count(expander: &mut Expander, id: LoopId, block: BlockId, trips: &Trips) {
    let word = expander.evolution.word;
    let (left, first) =
        (expander.function.new_value(word), expander.value_before(id, &trips.count));
    let mut site = Site::new(block);
    let fewer = expander.emit(&mut site, Opcode::Add, word, &[left.into(), expander.int(-1)]);
    let goes_on = expander.emit(&mut site, Opcode::Ne, word, &[fewer.into(), expander.int(0)]);
    expander.add_param(id, left, first, Next::Given(fewer.into()));
    let ops = &mut expander.function.blocks[block].ops;
    let position = ops.len() - 2;
    let back = &mut ops[position];
    back.guard = Some(Guard::when(goes_on));
    back.flags |= Flags::COUNTED;
    let longest = 1.0 - 1.0 / trips.most.min(1 << 20) as f32;
    let chance = &mut back.edges[0].probability;
    *chance = if first.bits().is_some() { Some(longest) } else { chance.map(|p| p.min(longest)) };
    site.ops.iter_mut().for_each(|op| op.line = ops[position].line);
    ops.splice(position..position, site.ops);
}

/// Each value that is read after its loop and has a closed form, with the loop and that form.
type Finals = Vec<(Value, BlockId, Operand)>;

/// Says whether every value that is read after the loop has a closed form.
fn close_forms(
    expander: &mut Expander,
    (id, block): (LoopId, BlockId),
    trips: &Trips,
    read_outside: &EntitySet<Value>,
    finals: &mut Finals,
) -> bool {
    let known = finals.len();
    let read = super::edit::defined_in(expander.function, block, read_outside);
    for &value in &read {
        let (ty, evolution) = (expander.function.values[value].ty, &mut expander.evolution);
        if evolution.follows(ty)
            && let Some(induction) = evolution.induction(value.into(), View::Low, block, id)
            && let Some(step) = induction.step.as_constant()
        {
            let last = &induction.start + &(&(trips.count.clone() + -1) * step);
            let last = last.wrapped(evolution.word);
            let last = expander.before(id, |expander, site| expander.narrow_value(site, &last, ty));
            finals.push((value, block, last));
        }
    }
    finals.len() == known + read.len()
}

/// Removes the back edge of a loop that has no effect, and says whether it did.
fn drop_if_idle(function: &mut Function, block: BlockId) -> bool {
    let ops = &mut function.blocks[block].ops;
    let back = ops.len() - 2;
    let is_idle = !ops[..back].iter().any(Op::has_effect);
    ops.drain(back..back + usize::from(is_idle));
    is_idle
}

/// The closed form of one loop's value may be a value of an earlier loop, so they resolve in order.
fn use_final_values(function: &mut Function, finals: Finals) {
    let (mut replacements, mut homes) = (FxHashMap::default(), FxHashMap::default());
    let mut bodies = EntitySet::new();
    for (value, block, last) in finals {
        let earlier = last.value().and_then(|last| replacements.get(&last).copied());
        replacements.insert(value, earlier.unwrap_or(last));
        homes.insert(value, block);
        bodies.insert(block);
    }
    for &block in function.layout.iter().filter(|_| !homes.is_empty()) {
        let ops = &mut function.blocks[block].ops;
        let inside = if bodies.contains(block) { ops.len() - 1 } else { 0 };
        for operand in ops[..inside].iter_mut().flat_map(|op| op.operands_mut()) {
            let foreign =
                operand.value().filter(|value| homes.get(value).is_some_and(|&home| home != block));
            *operand = foreign.map_or(*operand, |value| replacements[&value]);
        }
        ops[inside..].iter_mut().for_each(|op| substitute(op, &replacements));
    }
}

/// Wraps a counted loop in another that feeds it `strip` trips at a time; `strip` is a power of two.
/// The odd trips come first, so the usual count costs two masks and one branch that is not taken.
pub fn strip_mine(function: &mut Function, entry: BlockId, block: BlockId, strip: u64) {
    let params = function.blocks[block].params.clone();
    let counter = counter(function, block);
    let Some(index) = params.iter().position(|&param| Some(param) == counter) else { return };
    let word = function.pointer;
    let frequency = function.blocks[entry].frequency;
    let [outer, after, again] = [frequency, frequency, frequency * RARELY].map(|frequency| {
        let new = function.add_block();
        function.blocks[new].frequency = frequency;
        new
    });
    let starts: Vec<Operand> =
        params.iter().map(|&p| function.add_param(outer, function.values[p].ty).into()).collect();
    let rest = function.add_param(outer, word);

    let mut args = std::mem::take(&mut last_edge(function, entry).args);
    function.blocks[entry].ops.pop();
    let mut builder = Builder::new(function);
    let repeats = builder.binary_int(Opcode::Add, word, args[index], -1);
    let later = builder.binary_int(Opcode::And, word, repeats, -(strip as i64));
    args[index] = builder.binary(Opcode::Sub, word, args[index], later);
    args.push(later);
    builder.finish(entry);
    append_jump(function, entry, outer, args);
    append_jump(function, outer, block, starts.clone());

    let exit = function.blocks[block].ops.pop();
    append_jump(function, block, after, Vec::new());
    let mut builder = Builder::new(function);
    let more = builder.op(Opcode::Ne, word, &[rest.into(), Operand::int(word, 0)]);
    builder.jump_if(Guard::when(more), again, Vec::new()).edges[0].probability = Some(RARELY);
    builder.ops.extend(exit);
    builder.finish(after);

    let mut args = resume(function, block, again, &starts, index);
    let mut builder = Builder::new(function);
    args[index] = Operand::int(word, strip as i64);
    args.push(builder.binary_int(Opcode::Add, word, rest, -(strip as i64)));
    builder.finish(again);
    append_jump(function, again, outer, args);
}

/// The parameters for the next strip. Pointers are recomputed in `again`, which saves copying them
/// out of the loop each time.
fn resume(
    function: &mut Function,
    block: BlockId,
    again: BlockId,
    starts: &[Operand],
    counter: usize,
) -> Vec<Operand> {
    let (mut nexts, word) = (back_edge(function, block).args.clone(), function.pointer);
    for (index, next) in nexts.iter_mut().enumerate().filter(|&(index, _)| index != counter) {
        let data = &function.blocks[block];
        let step = data.ops.iter().find_map(|op| {
            let steps = op.opcode == Opcode::Add && op.ty == word && *next == op.result().into();
            (steps && op.args[0] == data.params[index].into()).then(|| op.args[1].signed())?
        });
        if let Some(step) = step {
            let mut builder = Builder::new(function);
            let moved = builder.binary_int(Opcode::Mul, word, starts[counter], step);
            *next = builder.binary(Opcode::Add, word, starts[index], moved);
            builder.finish(again);
        }
    }
    nexts
}
