//! Multiplication by a constant as shifts and adds, found by branch and bound (Bernstein,
//! "Multiplication by integer constants", 1986) with the machine's own costs.

use super::Legaliser;
use crate::Result;
use vliw_ir::{Opcode, Operand, Type};
use vliw_target::Target;
use vliw_target::expr::Expr;

const SEARCH_STEPS: u32 = 600;

/// From `t`, a multiple of `x`, to a larger one.
#[derive(Clone, Copy)]
enum Step {
    Shift(u32),
    /// `(t << n) + x`, or minus `x`.
    WithOperand(u32, Opcode),
    /// `(t << n) + t`, or minus `t`.
    WithItself(u32, Opcode),
    Negate,
}

struct Search {
    /// The largest shift that an add does in the same instruction.
    free_shift: u32,
    steps_left: u32,
    path: Vec<Step>,
    best: Option<Vec<Step>>,
    /// Only sequences cheaper than this are of interest.
    bound: u32,
}

impl Search {
    /// Works from the constant down to 1, so `path` lists the last step first.
    fn descend(&mut self, factor: i128, cost: u32) {
        if factor == 1 && cost < self.bound {
            (self.best, self.bound) = (Some(self.path.clone()), cost);
        }
        if factor == 1 || cost + 1 >= self.bound || self.steps_left == 0 {
            return;
        }
        self.steps_left -= 1;
        if factor == -1 {
            return self.attempt(Step::Negate, 1, cost);
        }
        if factor % 2 == 0 {
            let zeros = factor.trailing_zeros();
            return self.attempt(Step::Shift(zeros), factor >> zeros, cost);
        }
        for (opcode, sign) in [(Opcode::Add, 1), (Opcode::Sub, -1)] {
            for shift in (1..factor.unsigned_abs().ilog2() + 2).rev() {
                let divisor = (1 << shift) + sign;
                if divisor > 1
                    && (factor as i64) % (divisor as i64).max(2) == 0
                    && factor % divisor == 0
                {
                    self.attempt(Step::WithItself(shift, opcode), factor / divisor, cost);
                }
            }
            let zeros = (factor - sign).trailing_zeros();
            self.attempt(Step::WithOperand(zeros, opcode), (factor - sign) >> zeros, cost);
        }
    }

    fn attempt(&mut self, step: Step, rest: i128, cost: u32) {
        let price = match step {
            Step::Shift(_) | Step::Negate => 1,
            Step::WithOperand(shift, opcode) | Step::WithItself(shift, opcode) => {
                2 - u32::from(opcode == Opcode::Add && shift <= self.free_shift)
            }
        };
        self.path.push(step);
        self.descend(rest, cost + price);
        self.path.pop();
    }
}

/// The largest `n` of a one-cycle `add(shl(a, n), b)`.
pub fn free_shift(target: &Target) -> u32 {
    let largest = target.rooted_at(Opcode::Add).iter().filter_map(|&id| {
        let instr = &target.instrs[id];
        let Expr::Op { args, .. } = instr.pattern()? else { return None };
        let count = args.iter().find_map(|arg| match arg {
            Expr::Op { opcode: Opcode::Shl, args, .. } => Some(&args[1]),
            _ => None,
        });
        let &Expr::Input(count) = count? else { return None };
        let is_quick = target.issue.classes[instr.class].latency == 1;
        instr.args[count].range.as_ref().filter(|_| is_quick).map(|range| *range.end() as u32)
    });
    largest.max().unwrap_or(0)
}

impl Legaliser<'_> {
    pub(super) fn multiply_by_constant(
        &mut self,
        ty: Type,
        x: Operand,
        factor: Operand,
    ) -> Result<Option<Operand>> {
        let Some(factor) = factor.bits().map(|bits| ty.signed(bits)) else { return Ok(None) };
        if factor == 0 {
            return Ok(Some(Operand::int(ty, 0)));
        }
        let has_multiplier = !self.target.rooted_at(Opcode::Mul).is_empty();
        let latency =
            if has_multiplier { self.target.estimate(Opcode::Mul, ty).latency } else { 40 };
        let free_shift = free_shift(self.target);
        let bound = (latency / 2).max(1) + 1;
        let mut search =
            Search { free_shift, steps_left: SEARCH_STEPS, path: Vec::new(), best: None, bound };
        search.descend(factor.into(), 0);
        let Some(steps) = search.best else { return Ok(None) };
        let apply = |t: Operand, step: Step| match step {
            Step::Shift(count) => self.binary_int(Opcode::Shl, ty, t, count.into()),
            Step::Negate => self.binary(Opcode::Sub, ty, Operand::int(ty, 0), t),
            Step::WithOperand(count, opcode) | Step::WithItself(count, opcode) => {
                let shifted = self.binary_int(Opcode::Shl, ty, t, count.into())?;
                self.binary(
                    opcode,
                    ty,
                    shifted,
                    if let Step::WithItself(..) = step { t } else { x },
                )
            }
        };
        steps.into_iter().rev().try_fold(x, apply).map(Some)
    }
}
