//! The spill area, and the operations that open and close the stack frame.

use vliw_ir::{BlockId, FileId, Function, Op};
use vliw_target::{Role, Target};

/// Adds a slot for a register of `file` to the frame, and returns its offset.
pub(crate) fn reserve(function: &mut Function, target: &Target, file: FileId) -> u32 {
    let bytes = u64::from(target.spill_bytes(file));
    let used = function.frame.stack_used.max(target.convention.stack_arguments_at.into());
    let offset = used.next_multiple_of(bytes);
    function.frame.stack_used = offset + bytes;
    u32::try_from(offset).unwrap_or(u32::MAX)
}

pub(crate) fn moves_stack(function: &Function, target: &Target, op: &Op) -> bool {
    op.results
        .first()
        .is_some_and(|&result| function.values[result].reg == Some(target.convention.stack_pointer))
}

/// The first place in the entry block at which registers can be used.
pub(crate) fn after_window(function: &Function, target: &Target) -> u32 {
    let ops = &function.blocks[function.entry()].ops;
    ops.iter()
        .position(|op| target.role(op) == Some(Role::Window))
        .map_or(0, |index| index as u32 + 1)
}

/// A scheduler may have opened the frame late or closed it early. This moves those operations, if
/// need be, so that the new uses of the stack pointer in `block` lie between them.
pub(crate) fn enclose_stack_users(function: &mut Function, target: &Target, block: BlockId) {
    let Some(pointer) = function.find_register(target.convention.stack_pointer) else { return };
    let mut ops = std::mem::take(&mut function.blocks[block].ops);
    let moves: Vec<usize> =
        (0..ops.len()).filter(|&index| moves_stack(function, target, &ops[index])).collect();
    let (opening, closing) = moves.split_at(moves.len().min((block == function.entry()).into()));
    for &index in closing.iter().rev() {
        let returns = |op: &Op| target.role(op) == Some(Role::Return);
        let distance = ops[index..].iter().position(returns).unwrap_or(1);
        if ops[index + 1..index + distance]
            .iter()
            .any(|op| op.uses().any(|value| value == pointer) || op.access.is_some())
        {
            ops[index].place = None;
            ops[index..index + distance].rotate_left(1);
        }
    }
    if let &[index] = opening
        && let Some(first) =
            ops[..index].iter().position(|op| op.uses().any(|value| value == pointer))
    {
        // A large frame's size is put in a register first.
        let size: Vec<_> = ops[index].uses().filter(|&value| value != pointer).collect();
        let opens =
            |op: &Op| op.results.iter().any(|&result| result == pointer || size.contains(&result));
        ops[first..=index].iter_mut().filter(|op| opens(op)).for_each(|op| op.place = None);
        ops[first..=index].sort_by_key(|op| !opens(op));
    }
    function.blocks[block].ops = ops;
}
