//! The one evaluator of generic computations, shared by the constant folder, the interpreter and
//! the simulator. Floating point is bit-exact, and every NaN it makes is the same quiet one.

mod float;
mod int;
mod wide;

use crate::{Opcode, Operand, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Plain bits, which a floating operation reads in its own format.
    #[default]
    Bits,
    F32,
    F64,
    F80,
    /// Junk: never assigned, or the result of an operation outside its domain.
    Undefined,
    /// A fault that a speculative operation put off.
    Deferred,
}

/// A value at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Datum {
    pub bits: u64,
    /// The sign and exponent of an `f80`.
    pub high: u16,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("integer division by zero")]
pub struct DivisionByZero;

impl Datum {
    pub const UNDEFINED: Datum = Datum { bits: 0, high: 0, kind: Kind::Undefined };
    pub const DEFERRED: Datum = Datum { bits: 0, high: 0, kind: Kind::Deferred };

    #[inline]
    pub const fn bits(bits: u64) -> Datum {
        Datum { bits, high: 0, kind: Kind::Bits }
    }

    /// The value of a constant operand, or of bytes loaded at type `ty`.
    #[inline]
    pub const fn typed(ty: Type, bits: u64) -> Datum {
        let kind = match ty {
            Type::Int(_) => Kind::Bits,
            Type::F32 => Kind::F32,
            Type::F64 | Type::F80 => Kind::F64,
        };
        Datum { bits, high: 0, kind }
    }

    #[inline]
    pub fn is_defined(self) -> bool {
        self.kind < Kind::Undefined
    }

    /// The bits of this value in the format of `ty`, as a store of that type writes them.
    #[inline]
    pub fn to_bits(self, ty: Type) -> u64 {
        if ty.is_int() || float::is_native(self, ty) || !self.is_defined() {
            self.bits & ty.mask()
        } else {
            wide::convert(self, ty, ty).bits
        }
    }
}

/// The first result of a computation (see [`Opcode::is_computation`]).
///
/// A floating operand in another format than the operation's is used exactly as it is, and the
/// result is rounded once. `FMulAdd` is taken as fused.
#[inline(always)]
pub fn evaluate(
    opcode: Opcode,
    ty: Type,
    from: Type,
    args: &[Datum],
) -> Result<Datum, DivisionByZero> {
    if !args.iter().all(|arg| arg.is_defined()) {
        return Ok(propagate(opcode, ty, args));
    }
    Ok(match opcode {
        Opcode::Copy | Opcode::Freeze => pass(ty, args[0]),
        Opcode::Select => pass(ty, args[2 - (args[0].bits & 1) as usize]),
        _ if ty.is_float() || from.is_float() => float::evaluate(opcode, ty, from, args),
        _ => return int::evaluate(opcode, ty, from, args),
    })
}

/// The second result of an estimate: [`Opcode::RSqrt`] for one operand, [`Opcode::Recip`] for two.
pub fn needs_refining(ty: Type, args: &[Datum]) -> Datum {
    match args.iter().find(|arg| !arg.is_defined()) {
        Some(_) => Datum::bits(0),
        None => Datum::bits(wide::is_ordinary(args, ty).into()),
    }
}

/// Folds a computation whose operands are all constants, unless it faults or is undefined.
pub fn fold(opcode: Opcode, ty: Type, from: Type, args: &[Operand]) -> Option<Operand> {
    if !opcode.is_computation() || opcode.is_estimate() || ty == Type::F80 {
        return None;
    }
    let mut data = [Datum::default(); 3];
    for (datum, arg) in data.iter_mut().zip(args) {
        let Operand::Const(ty, bits) = *arg else { return None };
        *datum = Datum::typed(ty, bits);
    }
    let result = evaluate(opcode, ty, from, &data[..args.len()]).ok()?;
    let ty = opcode.result_type(ty);
    result.is_defined().then(|| Operand::Const(ty, result.to_bits(ty)))
}

#[inline(always)]
fn pass(ty: Type, datum: Datum) -> Datum {
    if ty.is_int() { Datum { bits: datum.bits & ty.mask(), ..datum } } else { datum }
}

/// The result when some operand is undefined or deferred.
#[cold]
fn propagate(opcode: Opcode, ty: Type, args: &[Datum]) -> Datum {
    let first = args[0].is_defined().then_some(args[0].bits & 1);
    match (opcode, first) {
        (Opcode::Freeze, _) if args[0].kind == Kind::Undefined => Datum::typed(ty, 0),
        (Opcode::Select, Some(condition)) => pass(ty, args[2 - condition as usize]),
        (Opcode::And, Some(0)) if ty == Type::I1 => Datum::bits(0),
        (Opcode::Or, Some(1)) if ty == Type::I1 => Datum::bits(1),
        _ if args.iter().any(|arg| arg.kind == Kind::Deferred) => Datum::DEFERRED,
        _ => Datum::UNDEFINED,
    }
}
