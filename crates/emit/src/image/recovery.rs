//! The recovery code of checks.
//!
//! A check that fails leaves its wide instruction at its slot. Its recovery code repeats the load,
//! runs the operations of the later slots, and jumps to the next cycle. A later check among those
//! operations goes to its own recovery code, so each check adds three wide instructions at most.

use super::{Argument, Flaw, Label, Operation, WideInstruction, flaw};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use vliw_ir::{EntityRef, Flags, Function, InstrId, Op, OpId, Opcode, PrimaryMap};
use vliw_target::{Role, Target, Wide};

/// A check's operands are the value, the label, and then those of its load.
const LABEL: usize = 1;

pub(super) fn append(
    code: &mut PrimaryMap<Label, WideInstruction>,
    function: &Function,
    target: &Target,
) -> Result<(), Flaw> {
    if target.with_role(Role::Check).is_none() {
        return Ok(());
    }
    let is_load = |op: &&Op| target.instr(op).is_some_and(|instr| instr.loads);
    let speculative = function.ops().filter(|op| op.flags.contains(Flags::SPECULATIVE));
    let loads: FxHashMap<OpId, &Op> = speculative.filter(is_load).map(|op| (op.id, op)).collect();
    let end = code.len();
    for label in (0..end).map(Label::new) {
        // Backwards, so that the copy of a later check already has its label.
        for index in (0..code[label].operations.len()).rev() {
            if code[label].operations[index].role(target) != Some(Role::Check) {
                continue;
            }
            code[label].operations[index].args[LABEL] = Argument::Label(code.next_key());
            let next = Some(Label::new(label.index() + 1)).filter(|next| next.index() < end);
            for wide in recovery(&code[label], index, next, &loads, target)? {
                code.push(WideInstruction { recovery: true, idle: 0, ..wide });
            }
        }
    }
    Ok(())
}

fn recovery(
    wide: &WideInstruction,
    index: usize,
    next: Option<Label>,
    loads: &FxHashMap<OpId, &Op>,
    target: &Target,
) -> Result<Vec<WideInstruction>, Flaw> {
    let check = &wide.operations[index];
    let repeats = |&id: &InstrId| {
        let instr = &target.instrs[id];
        instr.results.len() == 1 && instr.args.len() < check.args.len() - LABEL
    };
    let Some(load) = loads.get(&check.id).and_then(|load| load.instr()).filter(repeats) else {
        return flaw(check.line, "a check needs the id and operands of a load with one result");
    };
    let Some(jump) = target.role_form(Role::Jump, false) else {
        return flaw(check.line, "recovery code needs an instruction that does `jump(label)`");
    };
    let plain = Operation { guard: None, flags: Flags::empty(), hold: None, ..check.clone() };
    let reload = Operation { args: check.args[LABEL + 1..].into(), ..plain.clone() };
    let mut code = vec![alone(load, reload, wide, target)];
    if index + 1 < wide.operations.len() {
        code.push(WideInstruction { operations: wide.operations[index + 1..].into(), ..*wide });
    }
    if let Some(next) = next {
        let args = smallvec![Argument::Label(next)];
        code.push(alone(jump, Operation { results: smallvec![], args, ..plain }, wide, target));
    }
    Ok(code)
}

/// A wide instruction like `model` that holds only instruction `id`, with the operands of `op`.
fn alone(id: InstrId, op: Operation, model: &WideInstruction, target: &Target) -> WideInstruction {
    let opcode = Opcode::Target(id);
    let mut packed = Wide::default();
    let request = target.request(&Op::new(op.id, opcode, target.word));
    packed.add(&target.issue, &request, None, (0, 0));
    let operations = vec![Operation { opcode, slot: Some(packed.slot(0)), ..op }];
    WideInstruction { format: packed.format(), operations, ..*model }
}
