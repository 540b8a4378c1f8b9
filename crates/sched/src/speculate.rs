//! Control speculation: flags what was moved above an exit, and adds checks where the machine
//! needs them (Mahlke et al., "Sentinel scheduling", 1992).

use rustc_hash::FxHashMap;
use vliw_ir::{Flags, Function, Op, Opcode, Operand, Value};
use vliw_target::{Role, Target};

/// Makes `load` speculative and returns its check, if the machine has one that suits.
pub fn split_load(function: &Function, target: &Target, load: &mut Op) -> Option<Op> {
    let is_plain = target
        .instr(load)
        .is_some_and(|instr| instr.loads && !instr.stores && instr.results.len() == 1);
    let value = *load.results.first()?;
    let keeps_address = load.uses().all(|used| used != value);
    if !is_plain
        || !keeps_address
        || load.is_volatile()
        || function.values[value].reg.is_some()
        || vliw_deps::can_run_early(target, load, false)
    {
        return None;
    }
    let opcode = Opcode::Target(target.speculation.as_ref().and(target.check_for(function, load))?);
    let args = [value.into(), Operand::Undef(target.word)]
        .into_iter()
        .chain(load.args.iter().copied())
        .collect();
    let check = Op { opcode, args, ..load.clone() };
    load.flags |= Flags::SPECULATIVE;
    Some(check)
}

/// Lets `op` run where its block is not reached, if that can be done. The inner value is the check
/// that must then stand in its place.
pub fn run_early(
    function: &Function,
    target: &Target,
    op: &mut Op,
    speculate: bool,
) -> Option<Option<Op>> {
    if vliw_deps::can_run_early(target, op, false) {
        return Some(None);
    }
    let check = speculate.then(|| split_load(function, target, op))?;
    target.mark_speculative(op);
    vliw_deps::can_run_early(target, op, false).then_some(check)
}

/// Splits the loads that only an exit holds back. Returns their positions; each check is next.
pub fn split_loads(function: &Function, target: &Target, ops: &mut Vec<Op>) -> Vec<usize> {
    let has_side_exit = ops.iter().rev().skip(2).any(|op| !op.edges.is_empty());
    if !has_side_exit || target.with_role(Role::Check).is_none() {
        return Vec::new();
    }
    let mut ready = FxHashMap::<Value, u32>::default();
    // The first cycle after the last exit, and after the last store, if resources were no limit.
    let (mut open, mut stored, mut reached) = (0, 0, 1.0);
    let mut split = Vec::new();
    let mut checks = Vec::new();
    for (index, op) in ops.iter_mut().enumerate() {
        let start = op.uses().filter_map(|value| ready.get(&value)).max().copied().unwrap_or(0);
        let latency = target.issue.classes[target.class(op)].latency;
        let gains = op.access.is_some() && start.max(stored) < open && reached > 0.3;
        let check = gains.then(|| split_load(function, target, op)).flatten();
        let done = if check.is_some() {
            open.max(start + latency)
        } else if op.access.is_some() {
            start.max(open) + latency
        } else {
            start + latency
        };
        ready.extend(op.results.iter().map(|&result| (result, done)));
        if vliw_deps::stores(target, op) || target.role(op) == Some(Role::Call) {
            stored = start.max(open);
        }
        if let Some(edge) = op.edges.first() {
            (open, reached) = (open.max(start), reached * (1.0 - edge.probability.unwrap_or(0.5)));
        }
        split.extend(check.is_some().then_some(index + checks.len()));
        checks.extend(check.map(|check| (index, check)));
    }
    if !checks.is_empty() {
        let (old, mut checks) = (std::mem::take(ops), checks.into_iter().peekable());
        ops.reserve(old.len() + checks.len());
        for (index, op) in old.into_iter().enumerate() {
            ops.push(op);
            ops.extend(checks.next_if(|check| check.0 == index).map(|check| check.1));
        }
    }
    split
}

/// Given placed operations in source order, makes speculative exactly what rose above an exit.
pub fn settle(target: &Target, ops: &mut Vec<Op>, split: &[usize]) {
    let cycle = |op: &Op| op.cycle();
    let mut last_exit = None;
    let mut needless = vec![false; if split.is_empty() { 0 } else { ops.len() }];
    for (index, op) in ops.iter_mut().enumerate() {
        let has_risen = last_exit.is_some_and(|exit| cycle(op) <= exit);
        if !op.edges.is_empty() {
            last_exit = Some(cycle(op));
        } else if split.binary_search(&index).is_ok() {
            op.flags.set(Flags::SPECULATIVE, has_risen);
            needless[index + 1] = !has_risen;
        } else if has_risen
            && !vliw_deps::can_run_early(target, op, false)
            && vliw_deps::can_run_early(target, op, true)
            && !vliw_deps::stores(target, op)
            && !op.is_volatile()
        {
            op.flags |= Flags::SPECULATIVE;
        }
    }
    let mut needless = needless.into_iter();
    ops.retain(|_| needless.next() != Some(true));
    let is_tainted = ops.iter().any(|op| {
        op.flags & (Flags::SPECULATIVE | Flags::SPILL | Flags::FILL) == Flags::SPECULATIVE
    });
    let last_side_exit =
        ops.iter().rev().skip(1).filter(|op| !op.edges.is_empty()).map(cycle).max();
    if let Some(exit) = last_side_exit.filter(|_| is_tainted) {
        let pure = |op: &&mut Op| cycle(op) <= exit && vliw_deps::can_run_early(target, op, false);
        ops.iter_mut().filter(pure).for_each(|op| target.mark_speculative(op));
    }
}
