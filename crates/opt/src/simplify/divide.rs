//! Division by a constant through multiplication (Granlund and Montgomery, PLDI 1994).

use super::expr::Expr;
use super::numbering::Numbering;
use vliw_ir::Opcode::{self, *};
use vliw_ir::Operand;

/// Emits operations with the type and guard of `division`.
struct Sequence<'a, 'b> {
    numbering: &'a mut Numbering<'b>,
    division: Expr,
}

impl Numbering<'_> {
    /// The result of a division or remainder by a constant other than zero.
    pub fn divide(&mut self, division: Expr) -> Option<Operand> {
        let [dividend, divisor, _] = division.args;
        let bits = divisor.bits().filter(|&bits| bits != 0)?;
        let mut sequence = Sequence { numbering: self, division };
        let quotient = match division.opcode {
            URem if bits.is_power_of_two() => return Some(sequence.by(And, dividend, bits - 1)),
            UDiv | URem => sequence.unsigned(dividend, bits),
            _ => sequence.signed(dividend, division.ty.signed(bits)),
        };
        if matches!(division.opcode, UDiv | SDiv) {
            return Some(quotient);
        }
        let product = sequence.op(Mul, quotient, divisor);
        Some(sequence.op(Sub, dividend, product))
    }
}

/// The least `shift`, and its `multiplier`, such that `n * multiplier >> (width + shift)` is
/// `n / divisor` for each `n` up to `2^precision`. The multiplier may need `width + 1` bits.
fn magic(divisor: u64, width: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let candidate = |shift: u32| {
        let below_power = u128::MAX >> (128 - width - shift);
        let error = divisor - 1 - below_power % divisor;
        (error <= 1 << (width + shift - precision)).then_some((below_power / divisor + 1, shift))
    };
    (0..=width).find_map(candidate).expect("a shift of the divisor's length always serves")
}

impl Sequence<'_, '_> {
    fn op(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        self.numbering.build(self.division.with(opcode, &[a, b]))
    }

    fn by(&mut self, opcode: Opcode, a: Operand, number: impl Into<u64>) -> Operand {
        self.op(opcode, a, self.division.int(number.into()))
    }

    fn unsigned(&mut self, dividend: Operand, divisor: u64) -> Operand {
        if divisor.is_power_of_two() {
            return self.by(LShr, dividend, divisor.ilog2());
        }
        let width = self.division.ty.bits();
        let (multiplier, shift) = magic(divisor, width, width);
        let high = self.by(UMulHi, dividend, multiplier as u64);
        if multiplier >> width == 0 {
            return self.by(LShr, high, shift);
        }
        // The multiplier's top bit adds the dividend, halved first so that the sum cannot carry.
        let difference = self.op(Sub, dividend, high);
        let half = self.by(LShr, difference, 1u32);
        let sum = self.op(Add, half, high);
        self.by(LShr, sum, shift - 1)
    }

    fn signed(&mut self, dividend: Operand, divisor: i64) -> Operand {
        let (width, size) = (self.division.ty.bits(), divisor.unsigned_abs());
        let sign = self.by(AShr, dividend, width - 1);
        let quotient = if size == 1 {
            dividend
        } else if size.is_power_of_two() {
            let bias = match size {
                2 => self.by(LShr, dividend, width - 1),
                _ => self.by(LShr, sign, width - size.ilog2()),
            };
            let biased = self.op(Add, dividend, bias);
            self.by(AShr, biased, size.ilog2())
        } else {
            let (multiplier, shift) = magic(size, width, width - 1);
            let mut high = self.by(SMulHi, dividend, multiplier as u64);
            if multiplier >> (width - 1) != 0 {
                high = self.op(Add, high, dividend);
            }
            let floor = self.by(AShr, high, shift);
            self.op(Sub, floor, sign)
        };
        if divisor < 0 { self.op(Sub, self.division.int(0), quotient) } else { quotient }
    }
}
