//! Floating computations: on the host's hardware when every operand has the operation's format,
//! else in software.

use super::{Datum, Kind, wide};
use crate::Opcode::{self, *};
use crate::Type;
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// Whether `datum.bits` is already in the format of `ty`.
#[inline]
pub fn is_native(datum: Datum, ty: Type) -> bool {
    matches!(
        (datum.kind, ty),
        (Kind::Bits | Kind::F32, Type::F32) | (Kind::Bits | Kind::F64, Type::F64)
    )
}

macro_rules! native {
    ($name:ident, $float:ty, $bits:ty, $ty:expr) => {
        #[inline]
        fn $name(opcode: Opcode, args: &[Datum]) -> Datum {
            let arg = |index: usize| <$float>::from_bits(args[index].bits as $bits);
            let result = match opcode {
                FNeg => return Datum::typed($ty, (-arg(0)).to_bits().into()),
                FAbs => return Datum::typed($ty, arg(0).abs().to_bits().into()),
                FAdd => arg(0) + arg(1),
                FSub => arg(0) - arg(1),
                FMul => arg(0) * arg(1),
                FDiv => arg(0) / arg(1),
                FSqrt => arg(0).sqrt(),
                Fma | FMulAdd => arg(0).mul_add(arg(1), arg(2)),
                _ if opcode.is_compare() => return relation(opcode, arg(0).partial_cmp(&arg(1))),
                _ => return wide::evaluate(opcode, $ty, args),
            };
            Datum::typed($ty, if result.is_nan() { <$float>::NAN } else { result }.to_bits().into())
        }
    };
}

native!(single, f32, u32, Type::F32);
native!(double, f64, u64, Type::F64);

#[inline]
pub fn evaluate(opcode: Opcode, ty: Type, from: Type, args: &[Datum]) -> Datum {
    match opcode {
        Bitcast => Datum::typed(ty, args[0].to_bits(from)),
        FConvert => wide::convert(args[0], from, ty),
        SToF => wide::from_int(from.signed(args[0].bits).into(), ty),
        UToF => wide::from_int((args[0].bits & from.mask()).into(), ty),
        FToS | FToU => wide::to_int(args[0], from, ty, opcode == FToS),
        _ if !args.iter().all(|&arg| is_native(arg, ty)) => wide::evaluate(opcode, ty, args),
        _ if ty == Type::F32 => single(opcode, args),
        _ => double(opcode, args),
    }
}

/// The value of a floating compare whose operands have the given order.
#[inline]
pub fn relation(opcode: Opcode, order: Option<Ordering>) -> Datum {
    let holds = match order {
        None => opcode >= FUeq,
        Some(Less) => matches!(opcode, FOne | FOlt | FOle | FOrd | FUne | FUlt | FUle),
        Some(Equal) => matches!(opcode, FOeq | FOle | FOge | FOrd | FUeq | FUle | FUge),
        Some(Greater) => matches!(opcode, FOne | FOgt | FOge | FOrd | FUne | FUgt | FUge),
    };
    Datum::bits(holds.into())
}
