//! Algebraic identities and canonical forms. Constants stand second, and a negation is `xor p, 1`
//! unless a guard or a `select` absorbs it.

use super::expr::Expr;
use super::numbering::Numbering;
use vliw_ir::Opcode::*;
use vliw_ir::{Flags, Guard, Operand, Type, eval};

pub enum Rewrite {
    Result(Operand),
    Compute(Expr),
}

impl Numbering<'_> {
    /// One step toward a simpler form of a computation whose operands are not all constants.
    pub fn rewrite(&mut self, expr: Expr) -> Option<Rewrite> {
        if let Some(operand) = self.identity(&expr) {
            return Some(Rewrite::Result(operand));
        }
        if self.widened {
            return None;
        }
        let [a, b, _] = expr.args;
        if a.bits().is_some() && b.bits().is_none() && expr.swapped().is_some() {
            let flags = expr.flags - Flags::POINTER;
            return expr.swapped().map(|swapped| Rewrite::Compute(Expr { flags, ..swapped }));
        }
        let simpler = match expr.opcode {
            Select => self.select(expr),
            Zext | Sext | Trunc => self.conversion(expr),
            opcode if opcode.is_compare() => self.compare(expr),
            opcode if opcode.is_division() => return self.divide(expr).map(Rewrite::Result),
            Add | FAdd | FSub if b.bits().is_none() => self.negated_term(expr),
            _ if expr.ty.is_int() => self.with_constant(expr, b.bits()?),
            _ => None,
        };
        simpler.map(Rewrite::Compute)
    }

    /// The result, if it is an operand or a constant.
    fn identity(&self, expr: &Expr) -> Option<Operand> {
        let ([a, b, c], ones) = (expr.args, expr.ty.mask());
        let is_undefined = |operand| matches!(operand, Operand::Undef(_));
        Some(match (expr.opcode, a.bits(), b.bits()) {
            (Freeze, ..) if is_undefined(a) => Operand::Const(expr.ty, 0),
            (Copy | Freeze, ..) => a,
            (Select, Some(condition), _) => expr.args[2 - (condition & 1) as usize],
            (Select, ..) if b == c || (is_undefined(c) && !self.is_guarded(b)) => b,
            (Select, ..) if is_undefined(b) && !self.is_guarded(c) => c,
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv, _, Some(1)) => a,
            (Mul | And, _, Some(0)) | (Or, Some(0), _) => b,
            (And | Shl | LShr | AShr, Some(0), _) => a,
            (And, _, Some(bits)) | (Or, Some(bits), _) if bits == ones => a,
            (Or, _, Some(bits)) | (And, Some(bits), _) if bits == ones => b,
            (And | Or | SMin | SMax | UMin | UMax, ..) if a == b => a,
            (Sub | Xor, ..) if a == b => expr.int(0),
            (Eq | Sle | Sge | Ule | Uge, ..) if a == b => Operand::bool(true),
            (Ne | Slt | Sgt | Ult | Ugt, ..) if a == b => Operand::bool(false),
            (Ult | Uge, _, Some(0)) => Operand::bool(expr.opcode == Uge),
            (Add, _, Some(_)) if !self.widened => {
                let Operand::Symbol(symbol, offset) = a else { return None };
                let offset = offset.checked_add(b.signed()?)?;
                Operand::Symbol(symbol, i32::try_from(offset).ok()?.into())
            }
            _ => return None,
        })
    }

    /// Integer arithmetic whose second operand is the constant `bits`.
    fn with_constant(&self, expr: Expr, bits: u64) -> Option<Expr> {
        let (a, sign) = (expr.args[0], 1 << (expr.ty.bits() - 1));
        // Negating or shifting by the least number wraps where the original did not.
        let flags = if bits == sign { expr.flags - Flags::NSW } else { expr.flags };
        Some(match expr.opcode {
            Sub => {
                let sum = expr.with(Add, &[a, expr.int(bits.wrapping_neg())]);
                Expr { flags: flags - Flags::NUW, ..sum }
            }
            Mul if bits.is_power_of_two() => {
                Expr { flags, ..expr.with(Shl, &[a, expr.int(bits.ilog2().into())]) }
            }
            Mul if bits == expr.ty.mask() => expr.with(Sub, &[expr.int(0), a]),
            Add | Mul | And | Or | Xor | Shl | LShr | AShr => return self.reassociate(expr, bits),
            _ => return None,
        })
    }

    /// `a + x * -y` as `a - x * y`, and the reverse. Rounding is symmetric, so floats keep their bits.
    fn negated_term(&mut self, expr: Expr) -> Option<Expr> {
        let (opposite, sides) = match expr.opcode {
            Add if !expr.flags.contains(Flags::POINTER) => (Sub, 0..2),
            FAdd => (FSub, 0..2),
            FSub => (FAdd, 1..2),
            _ => return None,
        };
        let (side, product) =
            sides.rev().find_map(|side| Some((side, self.positive(expr.args[side])?)))?;
        let product = self.build(product);
        Some(expr.with(opposite, &[expr.args[1 - side], product]))
    }

    /// The product that `operand` is the negation of, if one of its factors is plainly negative.
    fn positive(&self, operand: Operand) -> Option<Expr> {
        let product = self.definition(operand).filter(|own| own.guard.is_none())?;
        let [a, b, _] = product.args;
        let factors = match product.opcode {
            Mul => [a, Operand::int(product.ty, b.signed()?.checked_neg().filter(|&own| own > 0)?)],
            FMul => [[a, b], [b, a]]
                .into_iter()
                .find_map(|[a, b]| Some([a, self.made_by(FNeg, b)?.args[0]]))?,
            _ => return None,
        };
        Some(product.with(product.opcode, &factors))
    }

    /// `(x OP first) OP second` as one operation.
    fn reassociate(&self, expr: Expr, second: u64) -> Option<Expr> {
        let inner = self.made_by(expr.opcode, expr.args[0])?;
        let (first, ty) = (inner.args[1].bits()?, expr.ty);
        let mut flags = expr.flags & inner.flags & Flags::POINTER;
        let both = if matches!(expr.opcode, Shl | LShr | AShr) {
            expr.int(first.checked_add(second).filter(|&sum| sum < ty.bits().into())?)
        } else {
            eval::fold(expr.opcode, ty, ty, &[inner.args[1], expr.args[1]])?
        };
        if expr.opcode == Add {
            flags |= expr.flags & inner.flags & Flags::NUW;
            if ty.signed(first).checked_add(ty.signed(second)) == both.signed() {
                flags |= expr.flags & inner.flags & Flags::NSW;
            }
        }
        Some(Expr { flags, ..expr.with(expr.opcode, &[inner.args[0], both]) })
    }

    fn select(&mut self, expr: Expr) -> Option<Expr> {
        let [condition, a, b] = expr.args;
        if let Some(inner) = self.negation_of(condition) {
            return Some(expr.with(Select, &[inner, b, a]));
        }
        let guard = Guard::when(condition.value()?);
        let arms = [self.picked_by(Some(guard), a), self.picked_by(Some(!guard), b)];
        if arms != [a, b] {
            return Some(expr.with(Select, &[condition, arms[0], arms[1]]));
        }
        let (opcode, other, negate) = match (expr.ty, a.bits(), b.bits()) {
            (Type::I1, Some(1), _) => (Or, b, false),
            (Type::I1, _, Some(0)) => (And, a, false),
            (Type::I1, Some(0), _) => (And, b, true),
            (Type::I1, _, Some(1)) => (Or, a, true),
            _ => return self.nested_select(expr),
        };
        let first = if negate { self.build(negation(expr, condition)) } else { condition };
        Some(expr.with(opcode, &[first, other]))
    }

    /// `p ? (q ? a : b) : b` is `p && q ? a : b`, which is one step shorter from `a` and `b`.
    fn nested_select(&mut self, expr: Expr) -> Option<Expr> {
        let [outer, a, b] = expr.args;
        let (inner, shared, outer_negated) =
            [(a, b, false), (b, a, true)].into_iter().find_map(|(arm, shared, negated)| {
                let inner = self.made_by(Select, arm)?;
                inner.args[1..].contains(&shared).then_some((*inner, shared, negated))
            })?;
        let inner_negated = inner.args[1] == shared;
        let outer = if outer_negated { self.build(negation(expr, outer)) } else { outer };
        let mut condition = inner.args[0];
        if inner_negated {
            // The inner condition need only be defined where the inner select ran.
            condition = self.build(negation(inner, condition));
        }
        let both = self.build(Expr { ty: Type::I1, ..expr }.with(And, &[outer, condition]));
        Some(expr.with(Select, &[both, inner.args[1 + usize::from(inner_negated)], shared]))
    }

    /// A conversion of a conversion.
    fn conversion(&self, expr: Expr) -> Option<Expr> {
        let inner = self.definition(expr.args[0])?;
        let opcode = match (inner.opcode, expr.opcode) {
            (Zext | Sext, Trunc) if inner.from == expr.ty => Copy,
            (Zext | Sext, Trunc) if inner.from.bits() > expr.ty.bits() => Trunc,
            (Zext | Sext | Trunc, Trunc) | (Zext, Zext | Sext) | (Sext, Sext) => inner.opcode,
            _ => return None,
        };
        Some(Expr { from: inner.from, ..expr.with(opcode, &inner.args[..1]) })
    }

    fn compare(&mut self, expr: Expr) -> Option<Expr> {
        let [a, b, _] = expr.args;
        if let (Eq | Ne, Some(bits @ (0 | 1))) = (expr.opcode, b.bits()) {
            let widened = self.made_by(Zext, a).filter(|zext| zext.from == Type::I1);
            let truth =
                if expr.ty == Type::I1 { Some(a) } else { widened.map(|zext| zext.args[0]) };
            if let Some(truth) = truth {
                let flip = Operand::bool((expr.opcode == Eq) == (bits == 0));
                return Some(Expr { ty: Type::I1, ..expr }.with(Xor, &[truth, flip]));
            }
        }
        if let Some(wide) = self.range_test(expr) {
            return Some(wide);
        }
        let opcode = expr.opcode.negated()?;
        let opposite = self.look_up(Expr { opcode, ..expr })?;
        Some(negation(expr, opposite.into()))
    }
}

impl Numbering<'_> {
    /// `x - low < count` on narrow integers, as a test of the extended `x`, which a load gives for
    /// free. It is the same unless the range wraps.
    fn range_test(&mut self, expr: Expr) -> Option<Expr> {
        let (ty, wide) = (expr.ty, Type::I32);
        let count = expr.args[1].bits().filter(|_| matches!(expr.opcode, Ult | Ugt | Ule | Uge))?;
        let sum = *self.made_by(Add, expr.args[0]).filter(|_| matches!(ty.bits(), 8 | 16))?;
        let low = sum.args[1].bits()?.wrapping_neg() & ty.mask();
        (low + count <= ty.mask()).then_some(())?;
        let widened = Expr { ty: wide, ..expr };
        let extended = self.build(Expr { from: ty, ..widened.with(Zext, &[sum.args[0]]) });
        let offset = self.build(widened.with(Add, &[extended, widened.int(low.wrapping_neg())]));
        Some(widened.with(expr.opcode, &[offset, widened.int(count)]))
    }
}

/// The negation of `predicate`, under the guard of `context`.
fn negation(context: Expr, predicate: Operand) -> Expr {
    Expr { ty: Type::I1, ..context }.with(Xor, &[predicate, Operand::bool(true)])
}
