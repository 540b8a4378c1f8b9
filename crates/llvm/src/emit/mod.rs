//! Builds operations on values that are lists of scalar parts. Nothing here reads text.
//!
//! Constants and identities fold as they are built. That gives constant expressions their values,
//! and lets splitting be written in its general form without leaving work on zeros behind.

mod bits;
mod float;
mod integer;
mod memory;
mod wide;

pub use memory::Location;

use smallvec::SmallVec;
use vliw_ir::Opcode::{self, *};
use vliw_ir::eval::{Datum, evaluate};
use vliw_ir::{Builder, Flags, Module, Operand, Type};

/// The scalars of one value, in order of address.
pub type Parts = SmallVec<[Operand; 2]>;

pub struct Emitter<'f> {
    pub builder: Builder<'f>,
    pub pointer: Type,
}

pub fn single(part: Operand) -> Parts {
    smallvec::smallvec![part]
}

impl Emitter<'_> {
    pub fn type_of(&self, operand: Operand) -> Type {
        self.builder.function.type_of(operand)
    }

    /// The total width of the parts.
    pub fn width(&self, parts: &[Operand]) -> u32 {
        parts.iter().map(|&part| self.type_of(part).bits()).sum()
    }

    /// An operation at the type of its last operand.
    pub fn op(&mut self, opcode: Opcode, args: &[Operand]) -> Operand {
        self.flagged(opcode, Flags::empty(), args)
    }

    pub fn flagged(&mut self, opcode: Opcode, flags: Flags, args: &[Operand]) -> Operand {
        let ty = self.type_of(args[args.len() - 1]);
        fold(opcode, ty, args).unwrap_or_else(|| {
            let result = self.builder.op(opcode, ty, args);
            self.builder.last().flags = flags;
            result.into()
        })
    }

    /// `a OP number`.
    pub fn op_int(&mut self, opcode: Opcode, a: Operand, number: i64) -> Operand {
        self.op(opcode, &[a, Operand::int(self.type_of(a), number)])
    }

    pub fn convert(&mut self, opcode: Opcode, to: Type, a: Operand) -> Operand {
        match (opcode, a) {
            _ if self.type_of(a) == to => a,
            (Zext | Trunc | Bitcast, Operand::Const(_, bits)) => {
                Operand::Const(to, bits & to.mask())
            }
            (Sext, Operand::Const(from, bits)) => Operand::int(to, from.signed(bits)),
            _ => self.builder.convert(opcode, self.type_of(a), to, a),
        }
    }

    /// Truncates an integer, or widens it by `extension`.
    pub fn fit(&mut self, extension: Opcode, to: Type, a: Operand) -> Operand {
        self.convert(if to.bits() < self.type_of(a).bits() { Trunc } else { extension }, to, a)
    }

    pub fn select(&mut self, condition: Operand, a: &[Operand], b: &[Operand]) -> Parts {
        let pick = |(&a, &b)| match (a, b) {
            (_, Operand::Const(Type::I1, 0)) => self.op(And, &[condition, a]),
            (Operand::Const(Type::I1, 1), _) => self.op(Or, &[condition, b]),
            _ => self.op(Select, &[condition, a, b]),
        };
        a.iter().zip(b).map(pick).collect()
    }

    pub fn call(&mut self, callee: Operand, args: &[Operand], results: &[Type]) -> Parts {
        self.builder.call(callee, args, results).into_iter().map(Operand::Value).collect()
    }

    /// Calls a routine of the C library or the runtime.
    pub fn call_named(
        &mut self,
        module: &mut Module,
        name: &str,
        args: &[Operand],
        results: &[Type],
    ) -> Parts {
        self.call(Operand::Symbol(module.declare(name, true), 0), args, results)
    }
}

fn fold(opcode: Opcode, ty: Type, args: &[Operand]) -> Option<Operand> {
    use Operand::{Const, Symbol};
    if ty.is_int() && args.iter().all(|arg| arg.bits().is_some()) {
        let data: SmallVec<[Datum; 3]> =
            args.iter().filter_map(|a| a.bits()).map(Datum::bits).collect();
        let result = evaluate(opcode, ty, ty, &data).ok().filter(|result| result.is_defined())?;
        return Some(Const(opcode.result_type(ty), result.bits));
    }
    Some(match (opcode, args) {
        (Add | Or | Xor | Sub | Shl | LShr | AShr, &[a, Const(_, 0)])
        | (Add | Or | Xor, &[Const(_, 0), a])
        | (Mul, &[a, Const(_, 1)])
        | (Select, &[Const(_, 1), a, _] | &[Const(_, 0), _, a])
        | (Freeze, &[a @ (Const(..) | Symbol(..) | Operand::Slot(_))]) => a,
        (Mul | UMulHi | And, &[_, zero @ Const(_, 0)] | &[zero @ Const(_, 0), _]) => zero,
        (Ult, [_, Const(_, 0)]) => Operand::bool(false),
        (Ult, [a, b]) if a == b => Operand::bool(false),
        (Select, &[_, a, b]) if a == b => a,
        (Fshl, &[a, _, Const(_, count)]) | (Fshr, &[_, a, Const(_, count)])
            if count.is_multiple_of(ty.bits().into()) =>
        {
            a
        }
        (
            Add,
            &[Symbol(symbol, offset), Const(_, bits)] | &[Const(_, bits), Symbol(symbol, offset)],
        ) => Symbol(symbol, offset.wrapping_add(ty.signed(bits))),
        (Sub, &[Symbol(symbol, offset), Const(_, bits)]) => {
            Symbol(symbol, offset.wrapping_sub(ty.signed(bits)))
        }
        (Sub, &[Symbol(a, from), Symbol(b, to)]) if a == b => {
            Operand::int(ty, from.wrapping_sub(to))
        }
        _ => return None,
    })
}
