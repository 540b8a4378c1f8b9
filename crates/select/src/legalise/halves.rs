//! Integers wider than a word, as two words.
//!
//! Such an integer is a constant, or a value that no operation defines and that only stands for its
//! halves. So the expansions that hold at any type serve it too, and only the basic operations are
//! written here (Warren, *Hacker's Delight*, sections 2-16, 2-17 and 8-1).

use super::{Kind, Legaliser};
use crate::Result;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Operand, Type};

/// The low word, then the high one.
pub type Halves = [Operand; 2];

const HALF: Type = Type::I32;
const ZERO: Operand = Operand::Const(HALF, 0);

impl Legaliser<'_> {
    pub(super) fn is_split(&self, ty: Type) -> bool {
        ty.is_int() && ty.bits() > self.word.bits()
    }

    /// The type of all the registers that an integer of type `ty` takes.
    pub(super) fn whole(&self, ty: Type) -> Type {
        if self.is_split(ty) { Type::I64 } else { self.word }
    }

    pub(super) fn halves(&self, operand: Operand) -> Halves {
        match operand {
            Operand::Const(_, bits) => {
                [bits, bits >> 32].map(|half| Operand::int(HALF, half as i64))
            }
            _ => operand
                .value()
                .and_then(|value| self.pairs.get(&value).copied())
                .unwrap_or([operand, ZERO]),
        }
    }

    pub(super) fn pair(&mut self, [low, high]: Halves) -> Operand {
        if let Some((low, high)) = low.bits().zip(high.bits()) {
            return Operand::Const(Type::I64, high << 32 | low & HALF.mask());
        }
        let value = self.b.function.new_value(Type::I64);
        self.pairs.insert(value, [low, high]);
        value.into()
    }

    /// Computes an operation that reads or yields a split integer.
    pub(super) fn split(&mut self, kind: Kind, args: &[Operand]) -> Result<Operand> {
        let Kind { opcode, ty, from } = kind;
        let [a, b] = [args[0], args[args.len().min(2) - 1]].map(|arg| self.halves(arg));
        let halves = match opcode {
            Trunc if self.is_split(ty) => a,
            Trunc => return self.convert(Trunc, HALF, ty, a[0]),
            // The one bit of this high half is in a word, where `i1` would mean a predicate.
            Zext | Sext if from == Type::Int(33) => {
                let top = self.binary_int(Shl, HALF, a[1], 31)?;
                [a[0], self.binary_int(if opcode == Sext { AShr } else { LShr }, HALF, top, 31)?]
            }
            Zext | Sext if self.is_split(from) => {
                [a[0], self.convert(opcode, Type::Int(from.bits() as u8 - 32), HALF, a[1])?]
            }
            Zext | Sext => {
                let low = self.convert(opcode, from, HALF, args[0])?;
                [low, if opcode == Sext { self.sign(low)? } else { ZERO }]
            }
            Select => self.select_halves(args[0], b, self.halves(args[2]))?,
            And | Or | Xor => [self.half(opcode, a[0], b[0])?, self.half(opcode, a[1], b[1])?],
            _ if ty != Type::I64 || self.target.expansion(opcode, ty, from).is_some() => {
                return self.expand(kind, args);
            }
            Add | Sub => self.add_halves(opcode, a, b)?,
            Mul => self.multiply_halves(a, b)?,
            Shl | LShr | AShr => self.shift_halves(opcode, a, b[0])?,
            Fshl | Fshr if args[2].bits().is_some() => {
                self.funnel_halves(opcode, a, b, args[2].bits().unwrap_or(0))?
            }
            Popcnt | Clz | Ctz => [self.count_halves(opcode, a)?, ZERO],
            Bswap => [self.unary_half(Bswap, a[1])?, self.unary_half(Bswap, a[0])?],
            _ if opcode.is_compare() => return self.compare_halves(opcode, a, b),
            _ => return self.expand(kind, args),
        };
        Ok(self.pair(halves))
    }

    fn half(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Result<Operand> {
        if opcode == And && [a, b].contains(&ZERO) {
            Ok(ZERO)
        } else {
            self.binary(opcode, HALF, a, b)
        }
    }

    fn unary_half(&mut self, opcode: Opcode, a: Operand) -> Result<Operand> {
        self.convert(opcode, HALF, HALF, a)
    }

    fn funnel_half(
        &mut self,
        opcode: Opcode,
        high: Operand,
        low: Operand,
        count: Operand,
    ) -> Result<Operand> {
        self.emit(Kind { opcode, ty: HALF, from: HALF }, &[high, low, count])
    }

    /// The high half that extends `low` with its sign.
    fn sign(&mut self, low: Operand) -> Result<Operand> {
        let sign = self.binary_int(AShr, HALF, low, 31)?;
        self.sign_extended.insert([low, sign]);
        Ok(sign)
    }

    fn select_halves(&mut self, condition: Operand, a: Halves, b: Halves) -> Result<Halves> {
        Ok([self.select(HALF, condition, a[0], b[0])?, self.select(HALF, condition, a[1], b[1])?])
    }

    fn add_halves(&mut self, opcode: Opcode, a: Halves, b: Halves) -> Result<Halves> {
        let (low, high) = (self.half(opcode, a[0], b[0])?, self.half(opcode, a[1], b[1])?);
        let carries = match opcode {
            _ if b[0] == ZERO => return Ok([low, high]),
            Add => self.half(Ult, low, b[0])?,
            _ => self.half(Ult, a[0], b[0])?,
        };
        let carry = self.convert(Zext, Type::I1, HALF, carries)?;
        Ok([low, self.half(opcode, high, carry)?])
    }

    fn multiply_halves(&mut self, a: Halves, b: Halves) -> Result<Halves> {
        let is_short = |halves: Halves| match halves.map(Operand::signed) {
            [Some(low), Some(high)] => high == low >> 31,
            _ => self.sign_extended.contains(&halves),
        };
        let are_short = is_short(a) && is_short(b);
        let low = self.half(Mul, a[0], b[0])?;
        if are_short {
            return Ok([low, self.half(SMulHi, a[0], b[0])?]);
        }
        let (first, second) = (self.half(Mul, a[0], b[1])?, self.half(Mul, a[1], b[0])?);
        let (across, carried) = (self.half(Add, first, second)?, self.half(UMulHi, a[0], b[0])?);
        Ok([low, self.half(Add, carried, across)?])
    }

    /// Shifts by the count modulo 32, and moves a whole word further if the count has 32 in it.
    fn shift_halves(
        &mut self,
        opcode: Opcode,
        [low, high]: Halves,
        count: Operand,
    ) -> Result<Halves> {
        let (bits, words) =
            (self.binary_int(And, HALF, count, 31)?, self.binary_int(And, HALF, count, 32)?);
        let is_far = self.half(Ne, words, ZERO)?;
        let (near, far) = if opcode == Shl {
            let moved = self.half(Shl, low, bits)?;
            ([moved, self.funnel_half(Fshl, high, low, bits)?], [ZERO, moved])
        } else {
            let moved = self.half(opcode, high, bits)?;
            let fill = if opcode == AShr { self.sign(high)? } else { ZERO };
            ([self.funnel_half(Fshr, high, low, bits)?, moved], [moved, fill])
        };
        self.select_halves(is_far, far, near)
    }

    fn funnel_halves(
        &mut self,
        opcode: Opcode,
        a: Halves,
        b: Halves,
        count: u64,
    ) -> Result<Halves> {
        let count = (count % 64) as usize;
        let right = if opcode == Fshr { count } else { 64 - count };
        let (words, bits) =
            (&[b[0], b[1], a[0], a[1], ZERO][right / 32..], Operand::int(HALF, right as i64 % 32));
        Ok([
            self.funnel_half(Fshr, words[1], words[0], bits)?,
            self.funnel_half(Fshr, words[2], words[1], bits)?,
        ])
    }

    fn count_halves(&mut self, opcode: Opcode, [low, high]: Halves) -> Result<Operand> {
        let [first, second] = if opcode == Clz { [high, low] } else { [low, high] };
        let (own, rest) = (self.unary_half(opcode, first)?, self.unary_half(opcode, second)?);
        let both = self.half(Add, own, rest)?;
        if opcode == Popcnt {
            return Ok(both);
        }
        let is_empty = self.half(Eq, first, ZERO)?;
        self.select(HALF, is_empty, both, own)
    }

    fn compare_halves(&mut self, opcode: Opcode, a: Halves, b: Halves) -> Result<Operand> {
        let (on_high, on_low) = match opcode {
            Eq | Ne => {
                let (low, high) = (self.half(Xor, a[0], b[0])?, self.half(Xor, a[1], b[1])?);
                let differences = self.half(Or, low, high)?;
                return self.half(opcode, differences, ZERO);
            }
            Slt | Sge | Ult | Uge if b[0] == ZERO => return self.half(opcode, a[1], b[1]),
            Slt => (Slt, Ult),
            Sle => (Slt, Ule),
            Sgt => (Sgt, Ugt),
            Sge => (Sgt, Uge),
            Ult | Ule => (Ult, opcode),
            _ => (Ugt, opcode),
        };
        let (decided, is_tie) = (self.half(on_high, a[1], b[1])?, self.half(Eq, a[1], b[1])?);
        let low = self.half(on_low, a[0], b[0])?;
        let by_low = self.binary(And, Type::I1, is_tie, low)?;
        self.binary(Or, Type::I1, decided, by_low)
    }
}

/// Conversions between floating values and split integers, each rounded once.
pub fn conversion(Kind { opcode, ty, from }: Kind) -> Option<String> {
    const HIGH: &str = "trunc.i64.i32(lshr.i64(a, 32))";
    Some(match (opcode, ty, from) {
        (SToF | UToF, Type::F64, Type::I64) => format!(
            "d = fadd(fmul({}.i32.f64({HIGH}), 4294967296), utof.i32.f64(trunc.i64.i32(a)))",
            opcode.name()
        ),
        // The leading 32 bits, with a sticky one for the rest, times a power of two.
        (UToF, _, Type::I64) => format!(
            "n = clz.i64(a); a = shl.i64(a, and.i64(n, 63));
             t = or.i32({HIGH}, zext.i1.i32(ne.i32(trunc.i64.i32(a), 0)));
             d = fmul(utof.i32.f32(t), bitcast.i32.f32(shl.i32(sub.i32(159, trunc.i64.i32(n)), 23)))"
        ),
        (SToF, _, Type::I64) => {
            format!("m = utof.i64.{ty}(abs.i64(a)); d = select(slt.i64(a, 0), fneg(m), m)")
        }
        (FToU, Type::I64, _) => format!(
            "h = ftou.{from}.i32(fmul.{from}(a, 2.3283064365386963e-10));
             l = ftou.{from}.i32(fsub.{from}(a, fmul.{from}(utof.i32.{from}(h), 4294967296)));
             d = or(shl(zext.i32.i64(h), 32), zext.i32.i64(l))"
        ),
        (FToS, Type::I64, _) => format!(
            "m = ftou.{from}.i64(fabs.{from}(a)); d = select(folt.{from}(a, 0), sub(0, m), m)"
        ),
        _ => return None,
    })
}
