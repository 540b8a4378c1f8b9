//! Settles the sizes of the frame and the window, and writes them into the code.

use super::stack::moves_stack;
use super::{Outline, window_part, window_registers};
use crate::Error;
use vliw_ir::{BlockId, Function, Operand, Type};
use vliw_target::{Convention, Location, RegSet, Role, Target};

/// `named` holds the registers that the allocated code names. Returns the blocks that lost operations.
pub(crate) fn finish(
    function: &mut Function,
    target: &Target,
    outline: &Outline,
    mut named: RegSet,
) -> Result<Vec<BlockId>, Error> {
    let mut shortened = Vec::new();
    function.frame.stack_size = stack_size(function, target);
    if function.frame.stack_size == 0 {
        shortened = remove_frame(function, target);
        named.remove(target.convention.stack_pointer);
    }
    if let Some(window) = &target.window {
        let [locals, outgoing] = [&window.locals, &window.outgoing]
            .map(|part| window_part(function, target, part, named));
        (function.frame.locals, function.frame.outgoing) = (locals, outgoing);
        let is_leaf =
            window.least == 0 && !outline.calls && !outline.rotates && !outline.keeps_window_state;
        if is_leaf && remove_window(function, target, named) {
            shortened.push(function.entry());
        }
    }
    write_numbers(function, target)?;
    Ok(shortened)
}

fn stack_size(function: &Function, target: &Target) -> u64 {
    let homes = if function.variadic { -target.convention.slot_offset(0, target.word) } else { 0 };
    (function.frame.stack_used + homes.max(0) as u64).next_multiple_of(Convention::STACK_ALIGNMENT)
}

fn remove_frame(function: &mut Function, target: &Target) -> Vec<BlockId> {
    let mut shortened = Vec::new();
    for block in function.layout.clone() {
        if function.blocks[block].ops.iter().any(|op| moves_stack(function, target, op)) {
            let mut ops = std::mem::take(&mut function.blocks[block].ops);
            ops.retain(|op| !moves_stack(function, target, op));
            function.blocks[block].ops = ops;
            shortened.push(block);
        }
    }
    shortened
}

/// A leaf can live in the registers that its caller set aside for its parameters.
fn remove_window(function: &mut Function, target: &Target, named: RegSet) -> bool {
    let convention = &target.convention;
    let (locations, _) = convention.locate(&function.param_types, usize::MAX, target.word);
    let slot = |location: &Location| {
        if let Location::Slot(slot) = *location { Some(slot as usize + 1) } else { None }
    };
    let passed = locations
        .iter()
        .filter_map(slot)
        .filter(|&count| count <= convention.parameters.len())
        .max();
    let own: RegSet = convention.parameters[..passed.unwrap_or(0)].iter().copied().collect();
    let entry = function.entry();
    let index =
        function.blocks[entry].ops.iter().position(|op| target.role(op) == Some(Role::Window));
    let Some(index) = index.filter(|_| ((named & window_registers(target)) - own).is_empty())
    else {
        return false;
    };
    function.blocks[entry].ops.remove(index);
    true
}

fn write_numbers(function: &mut Function, target: &Target) -> Result<(), Error> {
    let (frame, mut fits) = (function.frame.clone(), true);
    function.for_each_op_mut(|op| {
        let specs = op.instr().map_or(&[][..], |instr| &target.instrs[instr].args);
        for (index, arg) in op.args.iter_mut().enumerate() {
            let Operand::Frame(which, offset) = *arg else { continue };
            let number = target.frame_number(&frame, which) + i64::from(offset);
            *arg = Operand::int(Type::I64, number);
            let spec = specs.get(index).filter(|spec| spec.frame.is_none());
            fits &= i32::try_from(number).is_ok()
                && spec.is_none_or(|spec| spec.immediate(*arg).is_some());
        }
    });
    if fits { Ok(()) } else { Err(Error::LargeFrame { bytes: frame.stack_size }) }
}
