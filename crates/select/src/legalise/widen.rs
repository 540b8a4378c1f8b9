//! Canonical forms, and narrow operations in terms of wider ones.

use super::{Args, Kind, Legaliser};
use crate::Result;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Flags, Operand, Type};

const TRUE: Operand = Operand::Const(Type::I1, 1);

impl Legaliser<'_> {
    /// Forms that patterns never see, whatever the machine has.
    pub(super) fn rewrite(&mut self, kind: Kind, args: &[Operand]) -> Result<Option<Operand>> {
        let (Kind { opcode, ty, from }, word) = (kind, self.word);
        let shares_words = |ty: Type| self.target.home(ty) == Some(self.target.general());
        let a = args[0];
        Ok(Some(match opcode {
            Target(_) => return Ok(None),
            Zext | Sext | Trunc | Bitcast | FConvert if from == ty => a,
            Zext | Sext if from == Type::I1 => {
                let set = Operand::int(word, if opcode == Zext { 1 } else { -1 });
                self.select(word, a, set, Operand::int(word, 0))?
            }
            Zext => self.binary_int(And, word, a, from.mask() as i64)?,
            Sext if ty != word => self.convert(Sext, from, word, a)?,
            Trunc if ty == Type::I1 => {
                let bit = self.binary_int(And, word, a, 1)?;
                self.binary_int(Ne, word, bit, 0)?
            }
            Trunc => a,
            Bitcast if shares_words(from) && shares_words(ty) => a,
            _ if ty == Type::I1 && !opcode.is_conversion() => return self.logic(opcode, args),
            Select if ty != word && shares_words(ty) => {
                self.select(word, a, self.any_extend(ty, args[1]), self.any_extend(ty, args[2]))?
            }
            _ if opcode.commutes(ty) && a.bits().is_some() && args[1].bits().is_none() => {
                let mut swapped = Args::from(args);
                swapped.swap(0, 1);
                self.emit(kind, &swapped)?
            }
            Mul => return self.multiply_by_constant(ty, a, args[1]),
            Sub if args[1].bits().is_some() => {
                let negated = args[1].bits().unwrap_or(0).wrapping_neg();
                self.binary_int(Add, ty, a, negated as i64)?
            }
            Fshl | Fshr => return self.constant_funnel(kind, args),
            _ => return Ok(None),
        }))
    }

    /// Leaves only `and`, `or` and negation on predicates.
    fn logic(&mut self, opcode: Opcode, args: &[Operand]) -> Result<Option<Operand>> {
        let bit = Type::I1;
        let constant = args.iter().position(|arg| arg.bits().is_some());
        let (condition, if_true, if_false) = match (opcode, constant) {
            (And | Or, Some(at)) => {
                let decides = (args[at] == TRUE) == (opcode == Or);
                return Ok(Some(args[if decides { at } else { 1 - at }]));
            }
            (And | Or, None) => return self.guarded_logic(opcode, args[0], args[1]),
            (Xor, Some(1)) => return Ok(None),
            (Xor, Some(_)) => return self.binary(Xor, bit, args[1], args[0]).map(Some),
            (Xor, None) => (args[0], self.binary(Xor, bit, args[1], TRUE)?, args[1]),
            (Select, _) => (args[0], args[1], args[2]),
            _ => return self.logic_in_words(opcode, args).map(Some),
        };
        let negated = self.binary(Xor, bit, condition, TRUE)?;
        let first = self.binary(And, bit, condition, if_true)?;
        let second = self.binary(And, bit, negated, if_false)?;
        self.binary(Or, bit, first, second).map(Some)
    }

    /// Logic takes no guard, so one that protects its operands becomes a term of its own.
    fn guarded_logic(&mut self, opcode: Opcode, a: Operand, b: Operand) -> Result<Option<Operand>> {
        let is_partial =
            |operand: Operand| operand.value().is_some_and(|value| self.partial.contains(value));
        let Some(guard) = self.b.guard.filter(|_| is_partial(a) || is_partial(b)) else {
            return Ok(None);
        };
        let bit = Type::I1;
        self.unguarded(|this| {
            let reached =
                this.binary(Xor, bit, guard.value.into(), Operand::bool(guard.negated))?;
            let first = this.binary(And, bit, reached, a)?;
            if opcode == And {
                return this.binary(And, bit, first, b).map(Some);
            }
            let negated = this.binary(Xor, bit, first, TRUE)?;
            let undecided = this.binary(And, bit, reached, negated)?;
            let second = this.binary(And, bit, undecided, b)?;
            this.binary(Or, bit, first, second).map(Some)
        })
    }

    fn logic_in_words(&mut self, opcode: Opcode, args: &[Operand]) -> Result<Operand> {
        let extension = if is_signed(opcode) { Sext } else { Zext };
        let word = self.word;
        match opcode {
            Popcnt | Bswap | Abs | Fshl | Shl | LShr | AShr => Ok(args[0]),
            Fshr => Ok(args[1]),
            Clz | Ctz => self.binary(Xor, Type::I1, args[0], TRUE),
            _ => {
                let wide = args.iter().map(|&arg| self.convert(extension, Type::I1, word, arg));
                let wide = wide.collect::<Result<Args>>()?;
                let result = self.emit(Kind { opcode, ty: word, from: word }, &wide)?;
                if opcode.is_compare() {
                    Ok(result)
                } else {
                    self.convert(Trunc, word, Type::I1, result)
                }
            }
        }
    }

    /// A funnel shift by a constant, in the direction and width that the machine has.
    fn constant_funnel(&mut self, kind: Kind, args: &[Operand]) -> Result<Option<Operand>> {
        let (ty, word) = (kind.ty, self.word);
        let (width, room) = (i64::from(ty.bits()), i64::from(word.bits() - ty.bits()));
        let Some(count) = args[2].bits() else { return Ok(None) };
        let count = ((count & ty.mask()) % width as u64) as i64;
        if count == 0 {
            return Ok(Some(args[usize::from(kind.opcode == Fshr)]));
        }
        let right = if kind.opcode == Fshr { count } else { width - count };
        let form = |opcode, ty, low, count| {
            (Kind { opcode, ty, from: ty }, [args[0], low, Operand::int(ty, count)])
        };
        for (kind, args) in [form(Fshr, ty, args[1], right), form(Fshl, ty, args[1], width - right)]
        {
            if self.is_covered(kind, &args) {
                return Ok(Some(self.push(kind, &args)));
            }
        }
        let (wide, probe) = form(Fshr, word, Operand::Undef(word), room + right);
        if self.is_covered(wide, &probe) {
            let low = self.binary_int(Shl, word, args[1], room)?;
            return Ok(Some(self.push(wide, &[self.any_extend(ty, args[0]), low, probe[2]])));
        }
        let high = self.binary_int(Shl, ty, args[0], width - right)?;
        let low = self.binary_int(LShr, ty, args[1], right)?;
        self.binary(Or, ty, high, low).map(Some)
    }

    /// `operand` as a word whose upper bits do not matter. Small negative constants stay small.
    pub(super) fn any_extend(&self, ty: Type, operand: Operand) -> Operand {
        match operand.bits() {
            Some(bits) if ty.is_int() => Operand::int(self.whole(ty), ty.signed(bits)),
            Some(bits) if self.target.home(ty) == Some(self.target.general()) => {
                Operand::Const(self.word, bits)
            }
            _ => operand,
        }
    }

    /// Extends a value that is not negative wherever it matters, so that either extension will do.
    pub(super) fn extend_unsigned(&mut self, from: Type, value: Operand) -> Result<Operand> {
        if value.value().is_none() || from == Type::I1 || from.bits() >= self.word.bits() {
            return self.convert(Zext, from, self.whole(from), value);
        }
        let extended = self.b.binary(And, self.word, value, Operand::Const(self.word, from.mask()));
        self.b.last().flags = Flags::NNEG;
        Ok(extended)
    }

    /// The narrowest type above `narrow` at which `at(type)` is an operation that the machine has.
    fn wider(&self, narrow: Type, at: impl Fn(Type) -> Kind, args: &[Operand]) -> Type {
        let kind = at(Type::I32);
        let has = self.is_covered(kind, args)
            || self.target.expansion(kind.opcode, kind.ty, kind.from).is_some();
        if narrow.bits() < 32 && has { Type::I32 } else { self.whole(narrow) }
    }

    /// Does an operation on integers narrower than a word at a wider type.
    pub(super) fn widen(&mut self, kind: Kind, args: &[Operand]) -> Result<Option<Operand>> {
        let Kind { opcode, ty, from } = kind;
        let narrow = if matches!(opcode, SToF | UToF) { from } else { ty };
        let word = self.whole(narrow);
        if narrow.is_float() || narrow == word {
            return Ok(None);
        }
        let room = i64::from(word.bits() - narrow.bits());
        let extension = if is_signed(opcode) { Sext } else { Zext };
        let on_word = |opcode: Opcode| Kind { opcode, ty: word, from: word };
        Ok(Some(match opcode {
            Add | Sub | And | Or | Xor => self.binary(
                opcode,
                word,
                self.any_extend(ty, args[0]),
                self.any_extend(ty, args[1]),
            )?,
            Mul | Shl => {
                let wide = self.wider(ty, |ty| Kind { opcode, ty, from: ty }, args);
                let b = if opcode == Shl {
                    self.extend_unsigned(ty, args[1])?
                } else {
                    self.any_extend(ty, args[1])
                };
                self.binary(opcode, wide, self.any_extend(ty, args[0]), b)?
            }
            SMulHi | UMulHi => {
                let [a, b] = [0, 1].map(|index| self.convert(extension, ty, word, args[index]));
                if room < narrow.bits().into() {
                    let a = self.binary_int(Shl, word, a?, room)?;
                    return self.binary(opcode, word, a, b?).map(Some);
                }
                let product = self.binary(Mul, word, a?, b?)?;
                self.binary_int(
                    if opcode == SMulHi { AShr } else { LShr },
                    word,
                    product,
                    ty.bits().into(),
                )?
            }
            Popcnt | Clz | Bswap => {
                let a = self.convert(Zext, ty, word, args[0])?;
                let wide = self.emit(on_word(opcode), &[a])?;
                let undo = if opcode == Bswap { LShr } else { Sub };
                self.binary_int(undo, word, wide, if opcode == Popcnt { 0 } else { room })?
            }
            Ctz => {
                let fenced = self.binary_int(Or, word, args[0], 1 << ty.bits())?;
                self.emit(on_word(Ctz), &[fenced])?
            }
            SToF | UToF => {
                let wide = self.wider(from, |from| Kind { opcode: SToF, ty, from }, args);
                let a = self.convert(extension, from, word, args[0])?;
                self.convert(SToF, wide, ty, a)?
            }
            FToS | FToU => {
                let wide = self.wider(ty, |ty| Kind { opcode: FToS, ty, from }, args);
                let result = self.convert(FToS, from, wide, args[0])?;
                if ty == Type::I1 { self.convert(Trunc, wide, ty, result)? } else { result }
            }
            _ if args.len() != 2 => return Ok(None),
            _ => {
                let wide = self.wider(ty, |ty| Kind { opcode, ty, from: ty }, args);
                let a = self.convert(extension, ty, word, args[0])?;
                let b = match opcode {
                    LShr | AShr => self.extend_unsigned(ty, args[1])?,
                    _ => self.convert(extension, ty, word, args[1])?,
                };
                self.binary(opcode, wide, a, b)?
            }
        }))
    }
}

/// Whether an operation reads its integer operands as signed.
fn is_signed(opcode: Opcode) -> bool {
    matches!(opcode, SMulHi | SDiv | SRem | AShr | SMin | SMax | Slt | Sle | Sgt | Sge | SToF)
}
