//! Arithmetic on integers of several 64-bit limbs (Knuth, TAOCP volume 2, section 4.3.1).

use super::{Emitter, Parts};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Operand, Type};

const ZERO: Operand = Operand::Const(Type::I64, 0);

impl Emitter<'_> {
    /// Any binary operation but a division, on integers wider than 64 bits.
    pub(super) fn wide_binary(&mut self, opcode: Opcode, a: &[Operand], b: &[Operand]) -> Parts {
        if matches!(opcode, And | Or | Xor) {
            return a.iter().zip(b).map(|(&a, &b)| self.op(opcode, &[a, b])).collect();
        }
        let (bits, whole) = (self.width(a), a.len() as u32 * 64);
        let extension = if opcode == AShr { Sext } else { Zext };
        let (a, b) = (self.resize(extension, whole, a), self.resize(Zext, whole, b));
        let limbs = match opcode {
            Add | Sub => self.carry_chain(opcode, &a, &b),
            Mul => self.long_multiply(&a, &b),
            _ => self.long_shift(opcode, extension, a, b[0]),
        };
        self.resize(Zext, bits, &limbs)
    }

    fn carry_chain(&mut self, opcode: Opcode, a: &[Operand], b: &[Operand]) -> Parts {
        let mut carry = Operand::bool(false);
        let mut limbs = Parts::new();
        for (&x, &y) in a.iter().zip(b) {
            let partial = self.op(opcode, &[x, y]);
            let carry_in = self.convert(Zext, Type::I64, carry);
            let limb = self.op(opcode, &[partial, carry_in]);
            limbs.push(limb);
            if limbs.len() < a.len() {
                let tests = match opcode {
                    Add => [[partial, x], [limb, partial]],
                    _ => [[x, y], [partial, carry_in]],
                };
                let carries = tests.map(|test| self.op(Ult, &test));
                carry = self.op(Or, &carries);
            }
        }
        limbs
    }

    fn long_multiply(&mut self, a: &[Operand], b: &[Operand]) -> Parts {
        let mut sum = Parts::from_elem(ZERO, a.len());
        for (row, &x) in a.iter().enumerate() {
            for (half, start) in [(Mul, row), (UMulHi, row + 1)] {
                let factors = &b[..a.len() - start];
                let products: Parts = factors.iter().map(|&y| self.op(half, &[x, y])).collect();
                let upper = self.carry_chain(Add, &sum[start..], &products);
                sum[start..].copy_from_slice(&upper);
            }
        }
        sum
    }

    /// A barrel shifter: whole limbs move first, one stage for each bit of the count.
    fn long_shift(
        &mut self,
        opcode: Opcode,
        extension: Opcode,
        mut limbs: Parts,
        count: Operand,
    ) -> Parts {
        let (length, fill) = (limbs.len(), self.fill(extension, limbs[limbs.len() - 1]));
        // Reversed, a left shift too moves limbs toward the front.
        if opcode == Shl {
            limbs.reverse();
        }
        for step in (0..).map(|stage| 1 << stage).take_while(|&step| step < length) {
            let bit = self.op_int(And, count, step as i64 * 64);
            let moves = self.op_int(Ne, bit, 0);
            let moved: Parts =
                (step..step + length).map(|from| *limbs.get(from).unwrap_or(&fill)).collect();
            limbs = self.select(moves, &moved, &limbs);
        }
        let count = self.op_int(And, count, 63);
        for index in 0..length {
            limbs[index] = match limbs[index..] {
                [limb, next, ..] if opcode == Shl => self.op(Fshl, &[limb, next, count]),
                [limb, next, ..] => self.op(Fshr, &[next, limb, count]),
                _ => self.op(opcode, &[limbs[index], count]),
            };
        }
        if opcode == Shl {
            limbs.reverse();
        }
        limbs
    }

    /// Compares two floats, or two integers of any width.
    pub fn compare(&mut self, relation: Opcode, a: &[Operand], b: &[Operand]) -> Operand {
        let top = a.len() - 1;
        let unsigned = match relation {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            other => other,
        };
        let at = |index| if index == top { relation } else { unsigned };
        let mut result = self.op(at(0), &[a[0], b[0]]);
        for index in 1..=top {
            let pair = [a[index], b[index]];
            let upper = self.op(at(index), &pair);
            result = match relation {
                Eq => self.op(And, &[result, upper]),
                Ne => self.op(Or, &[result, upper]),
                _ => {
                    let tie = self.op(Eq, &pair);
                    self.select(tie, &[result], &[upper])[0]
                }
            };
        }
        result
    }

    /// `Popcnt`, `Clz` or `Ctz` at any width.
    pub fn count_bits(&mut self, opcode: Opcode, a: &[Operand]) -> Parts {
        // The limb where counting starts comes last, and so decides unless it is zero.
        let mut limbs = Parts::from(a);
        if opcode == Ctz {
            limbs.reverse();
        }
        let ty = self.type_of(a[0]);
        let mut total = Operand::int(ty, 0);
        for limb in limbs {
            if opcode != Popcnt && total.bits() != Some(0) {
                let empty = self.op_int(Eq, limb, 0);
                total = self.op(Select, &[empty, total, Operand::int(ty, 0)]);
            }
            let count = self.op(opcode, &[limb]);
            let count = self.fit(Zext, ty, count);
            total = self.op(Add, &[total, count]);
        }
        self.resize(Zext, self.width(a), &[total])
    }
}
