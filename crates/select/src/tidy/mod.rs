//! Clean-up of selected code that is still in SSA form.

mod invariants;
mod pairs;
mod post_increment;
mod pressure;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vliw_ir::{BlockId, EntitySet, Flags, Function, Op, Operand, SecondaryMap, Value};
use vliw_target::Target;

pub fn tidy(function: &mut Function, target: &Target, budgets: Option<&[u32]>) {
    remove_dead(function, target);
    merge_repeats(function, target, &function.layout.clone());
    let moved = invariants::place(function, target, budgets);
    merge_repeats(function, target, &moved.preheaders);
    if pairs::merge(function, target, budgets) || moved.recomputed {
        remove_dead(function, target);
    }
    let uses = count_uses(function);
    post_increment::fuse(function, target, &uses);
    discard_unread(function, target, &uses);
}

/// Whether an operation's results depend on its operands alone, and nothing else happens.
fn is_pure(function: &Function, target: &Target, op: &Op) -> bool {
    let is_virtual = |value: Value| function.values[value].reg.is_none();
    let is_steady = |value: Value| {
        let reg = function.values[value].reg;
        reg.is_none()
            || reg == Some(target.convention.stack_pointer)
            || target.is_constant(function, value)
    };
    target.instr(op).is_some_and(|instr| instr.role().is_none() && !instr.may_fault)
        && op.uses().all(is_steady)
        && op
            .results
            .iter()
            .all(|&result| is_virtual(result) || target.is_constant(function, result))
}

fn count_uses(function: &Function) -> SecondaryMap<Value, u32> {
    let mut uses = SecondaryMap::with_capacity(function.values.len());
    function.ops().flat_map(Op::uses).for_each(|value| uses[value] += 1);
    uses
}

/// Mark and sweep, so that dead cycles through block parameters go too.
fn remove_dead(function: &mut Function, target: &Target) {
    let mut sources: Vec<(Value, Value)> = Vec::new();
    let mut pending: Vec<Value> = Vec::new();
    let is_needed = |function: &Function, op: &Op| {
        let writes_register = |&result: &Value| {
            function.values[result].reg.is_some() && !target.is_constant(function, result)
        };
        target.instr(op).is_none_or(|instr| instr.role().is_some() || instr.stores)
            || op.is_volatile()
            || op.results.iter().any(writes_register)
    };
    for op in function.ops() {
        let guard = op.guard.map(|guard| guard.value);
        let inputs =
            || op.args.iter().filter_map(|arg| arg.value()).chain(guard).chain(op.otherwise);
        if is_needed(function, op) {
            pending.extend(inputs());
        } else {
            sources.extend(
                op.results.iter().flat_map(|&result| inputs().map(move |input| (result, input))),
            );
        }
        for edge in &op.edges {
            let pairs = function.blocks[edge.block].params.iter().zip(&edge.args);
            sources.extend(pairs.filter_map(|(&param, arg)| Some((param, arg.value()?))));
        }
    }
    let sources = vliw_cfg::Groups::new(&sources);
    let mut live = EntitySet::with_capacity(function.values.len());
    while let Some(value) = pending.pop() {
        if !target.is_constant(function, value) && live.insert(value) {
            pending.extend(&sources[value]);
        }
    }
    for block in function.layout.clone() {
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        ops.retain(|op| {
            op.results.iter().any(|&result| live.contains(result)) || is_needed(function, op)
        });
        for edge in ops.iter_mut().flat_map(|op| &mut op.edges) {
            let mut params = function.blocks[edge.block].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
        }
        function.blocks[block].ops = ops;
    }
    function
        .blocks
        .values_mut()
        .for_each(|block| block.params.retain(|&param| live.contains(param)));
}

/// Value numbering within each of `blocks`, and within it between calls.
fn merge_repeats(function: &mut Function, target: &Target, blocks: &[BlockId]) {
    let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
    let mut any = false;
    for &block in blocks {
        let mut known =
            FxHashMap::<(_, SmallVec<[Operand; 3]>, _, _, Flags), SmallVec<[Value; 2]>>::default();
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        let passed = ops
            .iter()
            .flat_map(|op| &op.edges)
            .flat_map(|edge| &edge.args)
            .filter_map(|arg| arg.value());
        let overwritten: FxHashSet<Value> =
            ops.iter().filter_map(|op| op.otherwise).chain(passed).collect();
        ops.retain_mut(|op| {
            op.map_uses(|value| replaced[value].unwrap_or(value));
            if op.opcode == vliw_ir::Opcode::Call {
                known = FxHashMap::default();
            }
            // A value that is about to be overwritten would only be copied again.
            if !is_pure(function, target, op)
                || op.results.iter().any(|&result| {
                    overwritten.contains(&result) || target.is_constant(function, result)
                })
            {
                return true;
            }
            let key = (op.opcode, op.args.clone(), op.guard, op.otherwise, op.flags);
            let first = known.entry(key).or_insert_with(|| op.results.clone());
            let is_repeat = *first != op.results;
            op.results
                .iter()
                .zip(first)
                .filter(|_| is_repeat)
                .for_each(|(&result, &mut first)| replaced[result] = Some(first));
            any |= is_repeat;
            !is_repeat
        });
        function.blocks[block].ops = ops;
    }
    if any {
        function.for_each_op_mut(|op| op.map_uses(|value| replaced[value].unwrap_or(value)));
    }
}

/// Sends results that nothing reads to the register that ignores writes.
fn discard_unread(function: &mut Function, target: &Target, uses: &SecondaryMap<Value, u32>) {
    for block in function.layout.clone() {
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        for result in
            ops.iter_mut().filter(|op| op.results.len() > 1).flat_map(|op| &mut op.results)
        {
            let data = function.values[*result];
            if let Some(discard) = data
                .file
                .and_then(|file| target.files[file].discard)
                .filter(|_| data.reg.is_none() && uses[*result] == 0)
            {
                *result = target.register(function, discard);
            }
        }
        function.blocks[block].ops = ops;
    }
}
