//! The `.vir` text format, which `docs/ir.md` describes.
//!
//! Reading what was printed gives the same module at every stage of the pipeline. Only the
//! numbers of symbols, of the values that stand for registers and, before selection, of operations
//! may change.

mod read;
mod write;

pub use read::parse;
pub use write::{print, print_function, print_op};

use crate::{Access, Function, Op, Opcode, Type};

/// The type that a literal has as operand `index` of `op`, unless it states its own.
fn implied_operand_type(function: &Function, op: &Op, index: usize) -> Option<Type> {
    match op.opcode {
        Opcode::Return => function.result_types.get(index).copied(),
        Opcode::Switch => Some(op.ty),
        Opcode::Target(_) => Some(function.pointer),
        Opcode::Call | Opcode::Jump => None,
        opcode if opcode.is_conversion() => None,
        opcode => Some(opcode.operand_type(index, op.ty, op.from, function.pointer)),
    }
}

/// Whether the type of such an operation means nothing, and so is the pointer type.
fn is_typeless(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Call | Opcode::Jump | Opcode::Return | Opcode::Trap)
}

/// The access that `op` has when no attribute says otherwise.
fn implied_access(op: &Op) -> Option<Access> {
    matches!(op.opcode, Opcode::Load | Opcode::Store).then(|| Access::of(op.ty))
}

fn natural_alignment(bytes: u8) -> u8 {
    bytes.checked_next_power_of_two().unwrap_or(1)
}
