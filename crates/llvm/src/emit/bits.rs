//! Treats a list of parts as one little-endian string of bits.

use super::{Emitter, Parts, single};
use crate::types::limb_types;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Operand, Type};

impl Emitter<'_> {
    /// The bits of a float as an integer.
    pub fn as_int(&mut self, part: Operand) -> Operand {
        self.convert(Bitcast, Type::Int(self.type_of(part).bits() as u8), part)
    }

    /// Cuts the string into new parts of the given types. Bits past its end are zero.
    pub fn repack(&mut self, parts: &[Operand], types: impl Iterator<Item = Type>) -> Parts {
        // `used` bits of the first of `rest` have been taken.
        let (mut rest, mut used) = (parts, 0);
        let mut cut = |ty: Type| {
            if let [first, others @ ..] = rest
                && used == 0
                && self.type_of(*first) == ty
            {
                rest = others;
                return *first;
            }
            let int = Type::Int(ty.bits() as u8);
            let (mut result, mut filled) = (Operand::int(int, 0), 0);
            while let ([first, others @ ..], true) = (rest, filled < ty.bits()) {
                let source = self.as_int(*first);
                let piece = self.op_int(LShr, source, used.into());
                let piece = self.fit(Zext, int, piece);
                let piece = self.op_int(Shl, piece, filled.into());
                result = self.op(Or, &[result, piece]);
                let left = self.type_of(source).bits() - used;
                let taken = left.min(ty.bits() - filled);
                filled += taken;
                (rest, used) = if taken == left { (others, 0) } else { (rest, used + taken) };
            }
            self.convert(Bitcast, ty, result)
        };
        types.map(&mut cut).collect()
    }

    /// Truncates an integer of any width, or widens it by `extension`.
    pub fn resize(&mut self, extension: Opcode, bits: u32, a: &[Operand]) -> Parts {
        if bits <= 64 {
            return single(self.fit(extension, Type::Int(bits as u8), a[0]));
        }
        let mut limbs = Parts::from(a);
        let top = a.len() - 1;
        if bits > self.width(a) {
            limbs[top] = self.fit(extension, Type::I64, a[top]);
        }
        let count = bits.div_ceil(64) as usize;
        if count > a.len() {
            let fill = self.fill(extension, limbs[top]);
            limbs.resize(count, fill);
        }
        limbs
            .into_iter()
            .zip(limb_types(bits))
            .map(|(limb, ty)| self.fit(extension, ty, limb))
            .collect()
    }

    /// The limb that `extension` puts above the 64-bit limb `top`.
    pub(super) fn fill(&mut self, extension: Opcode, top: Operand) -> Operand {
        if extension == Sext { self.op_int(AShr, top, 63) } else { Operand::int(Type::I64, 0) }
    }

    /// `number`, sign-extended to the type of `like`.
    pub fn constant_like(&mut self, like: &[Operand], number: i64) -> Parts {
        self.resize(Sext, self.width(like), &[Operand::int(Type::I64, number)])
    }

    /// Reverses the order of the groups of `group` bits.
    pub fn reverse(&mut self, a: &[Operand], group: u8) -> Parts {
        let bits = self.width(a);
        let count = bits.div_ceil(group.into()) as usize;
        let mut groups = self.repack(a, std::iter::repeat_n(Type::Int(group), count));
        groups.reverse();
        self.repack(&groups, limb_types(bits))
    }
}
