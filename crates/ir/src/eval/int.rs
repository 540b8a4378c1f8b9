//! Integer computations at any width from 1 to 64 bits.

use super::{Datum, DivisionByZero};
use crate::Opcode::{self, *};
use crate::Type;

#[inline(always)]
pub fn evaluate(
    opcode: Opcode,
    ty: Type,
    from: Type,
    args: &[Datum],
) -> Result<Datum, DivisionByZero> {
    let (mask, width) = (ty.mask(), u64::from(ty.bits()));
    let arg = |index: usize| args.get(index).map_or(0, |arg| arg.bits & mask);
    let (a, b) = (arg(0), arg(1));
    let (sa, sb) = (ty.signed(a), ty.signed(b));
    let joined = || u128::from(a) << width | u128::from(b);
    let field = || Type::Int(arg(2).clamp(1, width - b) as u8);
    let bits = match opcode {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        SMulHi => ((i128::from(sa) * i128::from(sb)) >> width) as u64,
        UMulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SDiv | UDiv | SRem | URem if b == 0 => return Err(DivisionByZero),
        SDiv => sa.wrapping_div(sb) as u64,
        UDiv => a / b,
        SRem => sa.wrapping_rem(sb) as u64,
        URem => a % b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl | LShr | AShr | UExtract | SExtract | Deposit if b >= width => {
            return Ok(Datum::UNDEFINED);
        }
        Shl => a << b,
        LShr => a >> b,
        AShr => (sa >> b) as u64,
        Fshl => (joined() << (arg(2) % width) >> width) as u64,
        Fshr => (joined() >> (arg(2) % width)) as u64,
        SMin => sa.min(sb) as u64,
        SMax => sa.max(sb) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        Abs => sa.unsigned_abs(),
        Popcnt => a.count_ones().into(),
        Clz => u64::from(a.leading_zeros()) - (64 - width),
        Ctz => u64::from(a.trailing_zeros()).min(width),
        Bswap => a.swap_bytes() >> (64 - width),
        UExtract => a >> b & field().mask(),
        SExtract => field().signed(a >> b) as u64,
        Deposit => (a & field().mask()) << b,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Slt => (sa < sb).into(),
        Sle => (sa <= sb).into(),
        Sgt => (sa > sb).into(),
        Sge => (sa >= sb).into(),
        Ult => (a < b).into(),
        Ule => (a <= b).into(),
        Ugt => (a > b).into(),
        Uge => (a >= b).into(),
        Zext | Trunc | Bitcast => args[0].bits & from.mask(),
        Sext => from.signed(args[0].bits) as u64,
        _ => return Ok(Datum::UNDEFINED),
    };
    Ok(Datum::bits(bits & mask))
}
