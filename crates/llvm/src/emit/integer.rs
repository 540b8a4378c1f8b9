//! Integer operations at any width. The overflow tests are from Warren, Hacker's Delight, 2-13.

use super::{Emitter, Parts, single};
use crate::syntax::{Result, fail};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Flags, Module, Operand, Type};

impl Emitter<'_> {
    /// Any binary operation but a wide division.
    pub fn binary(&mut self, opcode: Opcode, a: &[Operand], b: &[Operand]) -> Parts {
        let relation = match (opcode, a, b) {
            (_, &[a], &[b]) => return single(self.op(opcode, &[a, b])),
            (SMin, ..) => Slt,
            (SMax, ..) => Sgt,
            (UMin, ..) => Ult,
            (UMax, ..) => Ugt,
            _ => return self.wide_binary(opcode, a, b),
        };
        let first = self.compare(relation, a, b);
        self.select(first, a, b)
    }

    /// Any binary operation.
    pub fn arithmetic(
        &mut self,
        module: &mut Module,
        opcode: Opcode,
        flags: Flags,
        a: &[Operand],
        b: &[Operand],
    ) -> Result<Parts> {
        if let (&[a], &[b]) = (a, b) {
            return Ok(single(self.flagged(opcode, flags, &[a, b])));
        }
        if !opcode.is_division() {
            return Ok(self.binary(opcode, a, b));
        }
        let signed = matches!(opcode, SDiv | SRem);
        let extension = if signed { Sext } else { Zext };
        let args = [self.two_limbs(extension, a)?, self.two_limbs(extension, b)?].concat();
        let routine = format!("__vliw_{}128", opcode.name());
        let result = self.call_named(module, &routine, &args, &[Type::I64; 2]);
        Ok(self.resize(Zext, self.width(a), &result))
    }

    /// An operand for one of the runtime's 128-bit routines.
    pub(super) fn two_limbs(&mut self, extension: Opcode, a: &[Operand]) -> Result<Parts> {
        if a.len() > 2 {
            fail!("dividing or converting integers wider than 128 bits is not supported");
        }
        Ok(self.resize(extension, 128, a))
    }

    fn is_negative(&mut self, a: &[Operand]) -> Operand {
        self.op_int(Slt, a[a.len() - 1], 0)
    }

    pub fn absolute(&mut self, a: &[Operand]) -> Parts {
        if a.len() == 1 {
            return single(self.op(Abs, a));
        }
        let (negative, zero) = (self.is_negative(a), self.constant_like(a, 0));
        let negated = self.binary(Sub, &zero, a);
        self.select(negative, &negated, a)
    }

    /// `Fshl` or `Fshr`.
    pub fn funnel_shift(
        &mut self,
        opcode: Opcode,
        a: &[Operand],
        b: &[Operand],
        count: &[Operand],
    ) -> Result<Parts> {
        let bits = self.width(a);
        if bits <= 64 {
            return Ok(single(self.op(opcode, &[a[0], b[0], count[0]])));
        }
        if !bits.is_power_of_two() && count[1..].iter().any(|limb| limb.bits() != Some(0)) {
            fail!("rotating an `i{bits}` by a variable count is not supported");
        }
        let count = match bits.is_power_of_two() {
            true => self.op_int(And, count[0], i64::from(bits) - 1),
            false => self.op_int(URem, count[0], bits.into()),
        };
        let width = Operand::int(Type::I64, bits.into());
        let down = if opcode == Fshl { self.op(Sub, &[width, count]) } else { count };
        let joined = self.repack(&[b, a].concat(), crate::types::limb_types(2 * bits));
        let down = self.resize(Zext, 2 * bits, &[down]);
        let shifted = self.binary(LShr, &joined, &down);
        Ok(self.resize(Zext, bits, &shifted))
    }

    /// The wrapped result of `Add`, `Sub` or `Mul`, and whether it differs from the exact result
    /// of the operands widened by `extension`.
    pub fn overflowing(
        &mut self,
        opcode: Opcode,
        extension: Opcode,
        a: &[Operand],
        b: &[Operand],
    ) -> (Parts, Operand) {
        if opcode == Mul {
            let bits = self.width(a);
            let [a, b] = [a, b].map(|factor| self.resize(extension, 2 * bits, factor));
            let exact = self.binary(Mul, &a, &b);
            let result = self.resize(Zext, bits, &exact);
            let widened = self.resize(extension, 2 * bits, &result);
            return (result, self.compare(Ne, &exact, &widened));
        }
        let result = self.binary(opcode, a, b);
        let overflow = match (extension, opcode) {
            (Zext, Add) => self.compare(Ult, &result, a),
            (Zext, _) => self.compare(Ult, a, b),
            _ => {
                let fell = self.compare(if opcode == Add { Slt } else { Sgt }, &result, a);
                let negative = self.is_negative(b);
                self.op(Xor, &[fell, negative])
            }
        };
        (result, overflow)
    }

    /// The least and greatest integers of `bits` bits; signed if `extension` is `Sext`.
    pub(super) fn limits(&mut self, extension: Opcode, bits: u32) -> [Parts; 2] {
        let [zero, one, ones] =
            [0, 1, -1].map(|n| self.resize(Sext, bits, &[Operand::int(Type::I64, n)]));
        if extension == Zext {
            return [zero, ones];
        }
        let greatest = if bits == 1 { zero } else { self.binary(LShr, &ones, &one) };
        [self.binary(Xor, &greatest, &ones), greatest]
    }

    pub fn saturating(
        &mut self,
        opcode: Opcode,
        extension: Opcode,
        a: &[Operand],
        b: &[Operand],
    ) -> Parts {
        let (result, overflow) = self.overflowing(opcode, extension, a, b);
        let [least, greatest] = self.limits(extension, self.width(a));
        let low =
            if extension == Sext { self.is_negative(a) } else { Operand::bool(opcode == Sub) };
        let limit = self.select(low, &least, &greatest);
        self.select(overflow, &limit, &result)
    }

    /// -1, 0 or 1 in `bits` bits, as `a` is below, at or above `b` by the relation `less`.
    pub fn three_way(&mut self, less: Opcode, bits: u32, a: &[Operand], b: &[Operand]) -> Parts {
        let [above, below] = [(b, a), (a, b)].map(|(a, b)| {
            let holds = self.compare(less, a, b);
            self.resize(Zext, bits, &[holds])
        });
        self.binary(Sub, &above, &below)
    }
}
