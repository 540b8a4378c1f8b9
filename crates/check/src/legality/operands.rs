//! Whether each operation, taken alone, is an instruction that the machine has.

use super::Code;
use crate::error::Cause;
use vliw_ir::{BlockId, Flags, Op, Opcode, Operand, Type, Value};
use vliw_target::{Instr, OperandSpec, Role};

pub(super) fn check(code: Code<'_>, block: BlockId, op: &Op) -> Result<(), Cause> {
    let require = |holds: bool, cause: Cause| if holds { Ok(()) } else { Err(cause) };
    require(is_well_formed(code, op), Cause::NotAnInstruction)?;
    require(has_legal_modifiers(code, op), Cause::BadModifier)?;
    if code.is_allocated() {
        let mut values = op.uses().chain(op.results.iter().copied());
        require(values.all(|value| code.function.values[value].reg.is_some()), Cause::Unallocated)?;
    }
    let Some(instr) = code.target.instr(op) else { return Ok(()) };
    for (index, (spec, &arg)) in instr.args.iter().zip(&op.args).enumerate() {
        require(accepts(code, instr, spec, arg), Cause::BadOperand(index))?;
    }
    for (index, (spec, &result)) in instr.results.iter().zip(&op.results).enumerate() {
        require(accepts_value(code, spec, result), Cause::BadResult(index))?;
        require(spec.tied.is_none_or(|arg| op.args[arg] == result.into()), Cause::BrokenTie)?;
        require(!is_reserved(code, result), Cause::Reserved)?;
    }
    require(code.target.pair(op).is_none_or(|pair| is_pair(code, block, pair)), Cause::BrokenPair)
}

/// In a rotating kernel the two must also move together, or not at all.
fn is_pair(code: Code<'_>, block: BlockId, halves: [Value; 2]) -> bool {
    let Code { function, target, .. } = code;
    let [Some(low), Some(high)] = halves.map(|half| function.values[half].reg) else { return true };
    let file = target.registers[low].file;
    let rotates = function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates);
    let moves = |reg| rotates && target.rotating_registers(function).contains(reg);
    target.pair_rule(file).allows(low, high)
        && moves(low) == moves(high)
        && (!moves(low) || target.files[file].rotates_pairs())
}

fn is_well_formed(code: Code<'_>, op: &Op) -> bool {
    let role = code.target.role(op);
    let branches = matches!(role, Some(Role::Jump | Role::Loop | Role::RotatingLoop));
    let has_operands = match code.target.instr(op) {
        Some(instr) => op.args.len() >= instr.args.len() && op.results.len() >= instr.results.len(),
        None if op.place.is_some_and(|place| place.slot.is_none()) => true,
        None => {
            let needs_destination = matches!(op.opcode, Opcode::Call | Opcode::JumpTable);
            role.is_some_and(|role| code.target.with_role(role).is_some())
                && !code.finished
                && !(needs_destination && op.args.is_empty())
        }
    };
    has_operands && branches != op.edges.is_empty() && (role.is_some() || op.instr().is_some())
}

fn has_legal_modifiers(code: Code<'_>, op: &Op) -> bool {
    let target = code.target;
    let guard = op.guard.is_none_or(|guard| {
        let can_guard = target.is_guardable(op)
            || (target.role(op) == Some(Role::Jump) && !target.has_guards());
        let can_negate = target.negates_guards() || (op.instr().is_none() && !code.is_allocated());
        can_guard
            && (!guard.negated || can_negate)
            && code.function.values[guard.value].file == target.home(Type::I1)
    });
    let can_clear = || target.instr(op).is_some_and(|instr| instr.clearing.is_some());
    guard
        && (!op.flags.contains(Flags::CLEARS) || can_clear())
        && (!op.flags.contains(Flags::SPECULATIVE) || target.speculation.is_some())
}

fn accepts_value(code: Code<'_>, spec: &OperandSpec, value: Value) -> bool {
    let data = code.function.values[value];
    data.file == spec.file
        && spec.among.zip(data.reg).is_none_or(|(among, reg)| among.contains(reg))
}

fn accepts(code: Code<'_>, instr: &Instr, spec: &OperandSpec, arg: Operand) -> bool {
    match (arg, spec.frame) {
        (Operand::Frame(number, 0), Some(wanted)) => number == wanted,
        (_, Some(wanted)) => {
            arg.signed() == Some(code.target.frame_number(&code.function.frame, wanted))
        }
        (Operand::Value(value), _) => accepts_value(code, spec, value),
        (Operand::Const(..), _) => {
            let range = spec.range.as_ref().zip(arg.signed());
            spec.literal || range.is_some_and(|(range, number)| range.contains(&number))
        }
        // Until control is lowered, a loop branch names its header even if it must be prepared.
        (Operand::Label(_), _) => {
            spec.label
                || (!code.is_allocated() && instr.role().is_some_and(Role::transfers_control))
        }
        (Operand::Symbol(..), _) => spec.label || spec.literal,
        (Operand::Table(_), _) => spec.literal,
        (Operand::Frame(..), _) => spec.literal || spec.range.is_some(),
        (Operand::Undef(_), _) => spec.label || spec.file.is_some(),
        (Operand::Slot(_), _) => false,
    }
}

/// Whether `value` is an ordinary register that belongs to neither the allocator nor the convention.
fn is_reserved(code: Code<'_>, value: Value) -> bool {
    let (target, convention) = (code.target, &code.target.convention);
    code.function.values[value].reg.is_some_and(|reg| {
        let file = &target.files[target.registers[reg].file];
        !file.holds.is_empty()
            && !file.allocatable.contains(reg)
            && target.registers[reg].constant.is_none()
            && reg != convention.stack_pointer
            && Some(reg) != convention.link
    })
}
