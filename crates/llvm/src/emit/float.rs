//! Floating operations that have no single opcode.

use super::{Emitter, Parts, single};
use crate::syntax::{Result, fail};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Module, Operand, Type};

impl Emitter<'_> {
    /// `SToF` or `UToF` from any width.
    pub fn int_to_float(
        &mut self,
        module: &mut Module,
        opcode: Opcode,
        to: Type,
        a: &[Operand],
    ) -> Result<Parts> {
        if let [a] = *a {
            return Ok(single(self.convert(opcode, to, a)));
        }
        let limbs = self.two_limbs(if opcode == SToF { Sext } else { Zext }, a)?;
        Ok(self.call_named(module, &format!("__vliw_{}128_{to}", opcode.name()), &limbs, &[to]))
    }

    /// `FToS` or `FToU` to any width.
    pub fn float_to_int(
        &mut self,
        module: &mut Module,
        opcode: Opcode,
        bits: u32,
        a: Operand,
    ) -> Result<Parts> {
        match bits {
            ..=64 => Ok(single(self.convert(opcode, Type::Int(bits as u8), a))),
            65..=128 => {
                let a = self.convert(FConvert, Type::F64, a);
                let limbs = self.call_named(module, "__vliw_ftoi128", &[a], &[Type::I64; 2]);
                Ok(self.resize(Zext, bits, &limbs))
            }
            _ => fail!("converting to integers wider than 128 bits is not supported"),
        }
    }

    /// The same, but clamped to the integer's range, and zero for a NaN.
    pub fn float_to_int_saturating(
        &mut self,
        module: &mut Module,
        opcode: Opcode,
        bits: u32,
        a: Operand,
    ) -> Result<Parts> {
        let (ty, signed) = (self.type_of(a), opcode == FToS);
        let [least, greatest] = self.limits(if signed { Sext } else { Zext }, bits);
        let end = 2f64.powi((bits - u32::from(signed)) as i32);
        let low = self.op(FOle, &[a, Operand::float(ty, if signed { -end } else { 0.0 })]);
        let high = self.op(FOge, &[a, Operand::float(ty, end)]);
        let nan = self.op(FUno, &[a, a]);
        let mut result = self.float_to_int(module, opcode, bits, a)?;
        let zero = self.constant_like(&result, 0);
        for (condition, limit) in [(low, least), (high, greatest), (nan, zero)] {
            result = self.select(condition, &limit, &result);
        }
        Ok(result)
    }

    /// The bits of `a` without its sign.
    fn magnitude(&mut self, a: Operand) -> Operand {
        let bits = self.as_int(a);
        self.op_int(And, bits, (self.type_of(a).mask() >> 1) as i64)
    }

    pub fn copy_sign(&mut self, a: Operand, sign: Operand) -> Operand {
        let ty = self.type_of(a);
        let (magnitude, sign) = (self.magnitude(a), self.as_int(sign));
        let sign = self.op_int(And, sign, 1 << (ty.bits() - 1));
        let bits = self.op(Or, &[magnitude, sign]);
        self.convert(Bitcast, ty, bits)
    }

    /// Whether `a` is in one of the classes that the mask of `llvm.is.fpclass` picks.
    pub fn is_in_classes(&mut self, a: Operand, mask: u64) -> Operand {
        let ty = self.type_of(a);
        let normal: i64 = 1 << if ty == Type::F32 { 23 } else { 52 };
        let largest = (ty.mask() >> 1) as i64;
        let infinity = largest & -normal;
        let quiet = infinity + normal / 2;
        // The mask's bits for the negative and positive forms, and the range of magnitudes.
        let classes = [
            (0, 0, infinity + 1, quiet - 1),
            (1, 1, quiet, largest),
            (2, 9, infinity, infinity),
            (3, 8, normal, infinity - 1),
            (4, 7, 1, normal - 1),
            (5, 6, 0, 0),
        ];
        let mut found = Operand::bool(false);
        for (negative, positive, first, last) in classes {
            let (bits, first_bits) = match (mask >> negative & 1, mask >> positive & 1) {
                (0, 0) => continue,
                (0, _) => (self.as_int(a), first),
                (_, 0) => (self.as_int(a), first | !largest),
                _ => (self.magnitude(a), first),
            };
            let above = self.op_int(Sub, bits, first_bits);
            let inside = self.op_int(Ule, above, last - first);
            found = self.op(Or, &[found, inside]);
        }
        found
    }
}
