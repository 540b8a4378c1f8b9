//! Mixed-format arithmetic with a single rounding.
//!
//! Each result is first rounded to odd in quadruple precision, which makes the second rounding
//! exact (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008).

use super::{Datum, Kind, float};
use crate::Opcode::{self, *};
use crate::Type;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

/// Significant bits of a reciprocal estimate.
const ESTIMATE_BITS: u32 = 16;

fn change<A: FloatConvert<B>, B: Float>(value: A) -> B {
    if value.is_nan() { B::NAN } else { value.convert(&mut false).value }
}

/// The exact value of `datum`, whose format is `ty` unless it knows its own.
fn read(datum: Datum, ty: Type) -> Quad {
    let bits = u128::from(datum.bits);
    match (datum.kind, ty) {
        (Kind::F80, _) => change(X87DoubleExtended::from_bits(u128::from(datum.high) << 64 | bits)),
        (Kind::F32, _) | (Kind::Bits, Type::F32) => change(Single::from_bits(bits & 0xffff_ffff)),
        _ => change(Double::from_bits(bits)),
    }
}

fn round(value: Quad, ty: Type) -> Datum {
    match ty {
        Type::F32 => Datum::typed(ty, change::<Quad, Single>(value).to_bits() as u64),
        Type::F64 => Datum::typed(ty, change::<Quad, Double>(value).to_bits() as u64),
        _ => {
            let bits = change::<Quad, X87DoubleExtended>(value).to_bits();
            Datum { bits: bits as u64, high: (bits >> 64) as u16, kind: Kind::F80 }
        }
    }
}

fn to_odd(truncated: StatusAnd<Quad>) -> Quad {
    let inexact = truncated.status.contains(Status::INEXACT);
    Quad::from_bits(truncated.value.to_bits() | u128::from(inexact))
}

pub fn convert(datum: Datum, from: Type, to: Type) -> Datum {
    round(read(datum, from), to)
}

pub fn from_int(number: i128, ty: Type) -> Datum {
    round(Quad::from_i128(number).value, ty)
}

pub fn to_int(datum: Datum, from: Type, to: Type, signed: bool) -> Datum {
    let whole = read(datum, from).to_i128_r(128, Round::TowardZero, &mut false);
    let bits = whole.value as u64 & to.mask();
    let kept = if signed { to.signed(bits).into() } else { i128::from(bits) };
    // Division in an extended format meets 2^63 for the least integer over -1. Such hardware gives
    // the least integer, which is the wrapped quotient.
    let wraps = (from, to) == (Type::F80, Type::I64) && whole.value == 1 << 63;
    match (kept == whole.value || wraps) && !whole.status.contains(Status::INVALID_OP) {
        true => Datum::bits(bits),
        false => Datum::UNDEFINED,
    }
}

/// Whether the operands of an estimate leave something to refine.
pub fn is_ordinary(args: &[Datum], ty: Type) -> bool {
    let negative_root = args.len() == 1 && read(args[0], ty).is_negative();
    !negative_root && args.iter().all(|&arg| read(arg, ty).is_finite_non_zero())
}

pub fn evaluate(opcode: Opcode, ty: Type, args: &[Datum]) -> Datum {
    let arg = |index: usize| read(args[index], ty);
    let exact = match opcode {
        FNeg => -arg(0),
        FAbs => arg(0).abs(),
        FAdd => to_odd(arg(0).add_r(arg(1), Round::TowardZero)),
        FSub => to_odd(arg(0).sub_r(arg(1), Round::TowardZero)),
        FMul => to_odd(arg(0).mul_r(arg(1), Round::TowardZero)),
        Fma | FMulAdd => to_odd(arg(0).mul_add_r(arg(1), arg(2), Round::TowardZero)),
        Recip if is_ordinary(args, ty) => estimate(arg(1)),
        RSqrt if is_ordinary(args, ty) => estimate(host_root(arg(0))),
        RSqrt => host_root(arg(0)),
        FDiv | Recip => to_odd(arg(0).div_r(arg(1), Round::TowardZero)),
        FSqrt if ty != Type::F80 => host_root(arg(0)),
        _ if opcode.is_compare() => return float::relation(opcode, arg(0).partial_cmp(&arg(1))),
        _ => return Datum::UNDEFINED,
    };
    round(exact, ty)
}

/// The reciprocal of the middle of one of 256 intervals, as a hardware table gives it.
fn estimate(divisor: Quad) -> Quad {
    let keep = |bits: u32| !0u128 << (Quad::PRECISION as u32 - bits);
    let middle = |value: Quad, bits: u32| value.to_bits() & keep(bits) | (!keep(bits) + 1) >> 1;
    let reciprocal = (Quad::from_u128(1).value / Quad::from_bits(middle(divisor, 9))).value;
    Quad::from_bits(middle(reciprocal, ESTIMATE_BITS))
}

/// The square root in double precision.
fn host_root(value: Quad) -> Quad {
    let root = f64::from_bits(round(value, Type::F64).bits).sqrt();
    change(Double::from_bits(root.to_bits().into()))
}
