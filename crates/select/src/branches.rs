//! Splits a branch on `a or b` into two branches, on a machine that takes several in a cycle but
//! spends a cycle on predicate logic.

use rustc_hash::FxHashMap;
use vliw_ir::{Flags, Function, Guard, Op, Opcode, SecondaryMap, Type, Value};
use vliw_target::{Role, Target};

/// The most branches that one condition becomes.
const MOST_TERMS: usize = 4;

/// The operands of each `and` and `or` of predicates that has one reader, and whether it is an `or`.
type Logic = FxHashMap<Value, ([Value; 2], bool)>;

pub fn split_conditions(function: &mut Function, target: &Target) {
    let jump = target.role_form(Role::Jump, false).map(|id| target.instrs[id].class);
    let is_cheap = jump.is_some_and(|class| target.throughput(class) >= 2.0);
    if !is_cheap || target.branch_cost() > 1 || !function.ops().any(is_logic) {
        return;
    }
    let mut uses = SecondaryMap::<Value, u32>::with_capacity(function.values.len());
    function.ops().flat_map(Op::uses).for_each(|value| uses[value] += 1);
    for block in function.layout.clone() {
        if !function.blocks[block].ops.iter().any(is_logic) {
            continue;
        }
        let mut logic = Logic::default();
        let mut ops = std::mem::take(&mut function.blocks[block].ops).into_iter().peekable();
        while let Some(op) = ops.next() {
            if is_logic(&op) && uses[op.result()] == 1 {
                let operands = op.args[0].value().zip(op.args[1].value());
                logic.extend(
                    operands.map(|(a, b)| (op.result(), ([a, b], op.opcode == Opcode::Or))),
                );
            }
            let last =
                ops.peek().filter(|next| next.opcode == Opcode::Jump && next.guard.is_none());
            let repeats = |op: &Op| op.edges[0].block == block;
            let split = match op.guard.filter(|_| is_branch(&op)) {
                Some(guard) if !repeats(&op) && terms(&logic, guard).len() > 1 => {
                    branches(function, &op, &terms(&logic, guard), 0.0)
                }
                Some(guard) if let Some(last) = last.filter(|last| !repeats(last)) => {
                    conjunction(function, op, last, terms(&logic, !guard))
                }
                _ => vec![op],
            };
            function.blocks[block].ops.extend(split);
        }
    }
}

fn is_logic(op: &Op) -> bool {
    matches!(op.opcode, Opcode::And | Opcode::Or) && op.ty == Type::I1 && op.guard.is_none()
}

fn is_branch(op: &Op) -> bool {
    op.opcode == Opcode::Jump && !op.flags.contains(Flags::COUNTED)
}

/// Guards of which one holds exactly when `guard` does. Each is defined if those before it fail.
fn terms(logic: &Logic, guard: Guard) -> Vec<Guard> {
    let (mut terms, mut index) = (vec![guard], 0);
    while let Some(&Guard { value, negated }) = terms.get(index) {
        match logic.get(&value).filter(|own| own.1 != negated && terms.len() < MOST_TERMS) {
            Some((operands, _)) => {
                terms.splice(index..=index, operands.map(|value| Guard { value, negated }));
            }
            None => index += 1,
        }
    }
    terms
}

/// A copy of `jump` for each term. They share the chance that it has, or else `chance`.
fn branches(function: &mut Function, jump: &Op, terms: &[Guard], chance: f32) -> Vec<Op> {
    let chance = jump.guard.and(jump.edges[0].probability).unwrap_or(chance);
    let each = 1.0 - (1.0 - chance).powf(1.0 / terms.len() as f32);
    let branch = |&guard: &Guard| {
        let mut op = Op { id: function.new_op_id(), guard: Some(guard), ..jump.clone() };
        op.edges[0].probability = Some(each);
        op
    };
    terms.iter().map(branch).collect()
}

/// `if a and b goto X; goto Y` as `if not a goto Y; if b goto X; goto Y`.
fn conjunction(function: &mut Function, mut op: Op, last: &Op, failures: Vec<Guard>) -> Vec<Op> {
    let fails = 1.0 - op.edges[0].probability.unwrap_or(0.5);
    let mut ops = branches(function, last, &failures, fails);
    if let Some(own) = ops.pop() {
        op.guard = own.guard.map(|guard| !guard);
        op.edges[0].probability = own.edges[0].probability.map(|chance| 1.0 - chance);
    }
    ops.push(op);
    ops
}
