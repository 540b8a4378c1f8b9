//! The rules on the types of generic operations.

use super::{Check, Verifier, ensure};
use crate::{Op, Opcode, Operand, Properties, Type};
use std::fmt::Arguments;

impl Verifier<'_> {
    pub(super) fn types(self, op: &Op) -> Check {
        let function = self.function;
        suits_opcode(op, self.claims(Properties::WIDENED))?;
        if let Some(guard) = op.guard {
            self.agrees(guard.value.into(), Type::I1, format_args!("the guard"))?;
        }
        for (index, &arg) in op.args.iter().enumerate() {
            let wanted = match op.opcode {
                Opcode::Call if index > 0 => continue,
                Opcode::Call => function.pointer,
                Opcode::Return => function.result_types[index],
                opcode => opcode.operand_type(index, op.ty, op.from, function.pointer),
            };
            self.agrees(arg, wanted, format_args!("operand {}", index + 1))?;
        }
        if op.opcode != Opcode::Call {
            for (&result, ty) in op.results.iter().zip([op.opcode.result_type(op.ty), Type::I1]) {
                self.agrees(result.into(), ty, format_args!("the variable assigned"))?;
            }
        }
        for edge in &op.edges {
            let params = &function.blocks[edge.block].params;
            for (index, (&arg, &param)) in edge.args.iter().zip(params).enumerate() {
                self.agrees(
                    arg,
                    function.values[param].ty,
                    format_args!("argument {}", index + 1),
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn agrees(self, operand: Operand, wanted: Type, what: Arguments) -> Check {
        let found = self.function.type_of(operand);
        let widened = self.claims(Properties::WIDENED) && found.is_int() == wanted.is_int();
        ensure!(found == wanted || widened, "{what} has type {found}, but {wanted} is needed");
        Ok(())
    }
}

fn suits_opcode(op: &Op, widened: bool) -> Check {
    let (ty, from, name) = (op.ty, op.from, op.opcode.name());
    let integers = ty.is_int() && from.is_int();
    if op.opcode.is_conversion() {
        let converts = match op.opcode {
            Opcode::Zext | Opcode::Sext => integers && (widened || from <= ty),
            Opcode::Trunc => integers && (widened || from >= ty),
            Opcode::FConvert => from.is_float() && ty.is_float(),
            Opcode::SToF | Opcode::UToF => from.is_int() && ty.is_float(),
            Opcode::FToS | Opcode::FToU => from.is_float() && ty.is_int(),
            _ => from.bits() == ty.bits() || widened,
        };
        ensure!(converts, "`{name}` cannot make {ty} from {from}");
        return Ok(());
    }
    let suits = match op.opcode {
        Opcode::Copy | Opcode::Freeze | Opcode::Select => true,
        Opcode::Call | Opcode::Jump | Opcode::Return | Opcode::Trap => return Ok(()),
        Opcode::Load | Opcode::Store => ty != Type::F80,
        Opcode::Bswap => ty.is_int() && ty.bits().is_multiple_of(8),
        opcode => ty.is_float() == (opcode.is_float_arithmetic() || opcode.is_float_compare()),
    };
    ensure!(suits, "`{name}` does not work on {ty}");
    ensure!(from == ty, "only a conversion has a `from` type");
    Ok(())
}
