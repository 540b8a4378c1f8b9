//! Loads and stores in sizes and alignments that the machine has, stack addresses and jump tables.

use super::{Kind, Legaliser};
use crate::{Result, unsupported};
use smallvec::{SmallVec, smallvec};
use vliw_ir::{Access, EntityRef, InstrId, Op, Opcode, Operand, Region, SlotId, Type};
use vliw_target::Convention;
use vliw_target::expr::Expr;

/// The naturally aligned pieces of an access: each one's offset and facts.
fn pieces(whole: Access) -> impl Iterator<Item = (u8, Access)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let left = whole.bytes.checked_sub(offset).filter(|&left| left > 0)?;
        let bytes = whole.align.clamp(1, 1 << left.ilog2());
        let align = if offset == 0 { whole.align.max(bytes) } else { bytes };
        let mut piece = Access { bytes, align, ..whole };
        piece.affine.iter_mut().for_each(|affine| affine.offset += i32::from(offset));
        offset += bytes;
        Some((offset - bytes, piece))
    })
}

/// The `bytes` of an access from `offset` on.
fn part(whole: Access, offset: u8, bytes: u8) -> Access {
    let mut part = Access { bytes, align: whole.align.min(4), ..whole };
    part.affine.iter_mut().for_each(|affine| affine.offset += i32::from(offset));
    part
}

impl Legaliser<'_> {
    pub(super) fn access(&mut self, op: &Op) -> Result<()> {
        let access = op.access.unwrap_or(Access::of(op.ty));
        self.carrier(op.ty)?;
        let address = self.operand(op.args[0])?;
        if op.opcode == Opcode::Load {
            let loaded = self.load(op.ty, address, access)?;
            return self.receive(&op.results, &[loaded]);
        }
        let mut value = self.pack(op.args[1])?;
        if !op.ty.bits().is_multiple_of(8) && op.ty != Type::I1 {
            value = self.convert(Opcode::Zext, op.ty, self.whole(op.ty), value)?;
        }
        self.store(op.ty, address, value, access)
    }

    /// Whether one instruction moves a floating value of type `ty` to or from memory.
    fn moves_float(&self, opcode: Opcode, ty: Type, access: Access) -> bool {
        let mut patterns =
            self.target.rooted_at(opcode).iter().filter_map(|&id| self.target.instrs[id].pattern());
        ty.is_float()
            && access.align >= access.bytes
            && patterns.any(|pattern| matches!(pattern, Expr::Op { ty: own, .. } if *own == ty))
    }

    pub(super) fn load(&mut self, ty: Type, address: Operand, access: Access) -> Result<Operand> {
        if self.moves_float(Opcode::Load, ty, access) {
            let loaded = self.b.load(ty, address, access);
            return Ok(loaded.value().map_or(loaded, |value| self.widen_value(value)));
        }
        if u32::from(access.bytes) > self.word.bytes() {
            let above = self.binary_int(Opcode::Add, self.word, address, 4)?;
            let low = self.load(self.word, address, part(access, 0, 4))?;
            let high = self.load(self.word, above, part(access, 4, access.bytes - 4))?;
            return self.join_words(ty, &[low, high]);
        }
        let (word, mut whole) = (self.word, None);
        for (offset, piece) in pieces(access) {
            let address = self.binary_int(Opcode::Add, word, address, offset.into())?;
            let loaded = self.b.op(Opcode::Load, Type::Int(8 * piece.bytes), &[address]);
            self.b.last().access = Some(piece);
            let loaded = self.widen_value(loaded);
            let placed = self.binary_int(Opcode::Shl, word, loaded, 8 * i64::from(offset))?;
            whole =
                Some(whole.map_or(Ok(placed), |low| self.binary(Opcode::Or, word, placed, low))?);
        }
        let whole = whole.expect("an access has at least one byte");
        if ty.is_int() {
            Ok(whole)
        } else {
            self.convert(Opcode::Bitcast, Type::Int(8 * access.bytes), ty, whole)
        }
    }

    pub(super) fn store(
        &mut self,
        ty: Type,
        address: Operand,
        value: Operand,
        access: Access,
    ) -> Result<()> {
        if self.moves_float(Opcode::Store, ty, access) && !self.is_unattainable(value) {
            self.b.store(ty, address, value, access);
            return Ok(());
        }
        if u32::from(access.bytes) > self.word.bytes() {
            let (words, above) =
                (self.words(ty, value)?, self.binary_int(Opcode::Add, self.word, address, 4)?);
            self.store(self.word, address, words[0].1, part(access, 0, 4))?;
            return self.store(self.word, above, words[1].1, part(access, 4, access.bytes - 4));
        }
        let (word, bits) = (self.word, self.bits_of(ty, value)?);
        for (offset, piece) in pieces(access) {
            let address = self.binary_int(Opcode::Add, word, address, offset.into())?;
            let part = self.binary_int(Opcode::LShr, word, bits, 8 * i64::from(offset))?;
            self.b.store(Type::Int(8 * piece.bytes), address, part, piece);
        }
        Ok(())
    }

    /// A carried value of type `ty` in a general register.
    pub(super) fn bits_of(&mut self, ty: Type, value: Operand) -> Result<Operand> {
        match value.bits() {
            _ if ty.is_int() => Ok(value),
            Some(bits) => Ok(Operand::Const(self.word, bits)),
            None => self.convert(Opcode::Bitcast, ty, Type::Int(ty.bits() as u8), value),
        }
    }

    /// A carried value in parts that each fit a general register, with their types.
    pub(super) fn words(
        &mut self,
        ty: Type,
        value: Operand,
    ) -> Result<SmallVec<[(Type, Operand); 2]>> {
        if ty.bits() <= self.word.bits() {
            return Ok(smallvec![(ty, value)]);
        }
        let bits =
            if ty.is_int() { value } else { self.convert(Opcode::Bitcast, ty, Type::I64, value)? };
        Ok(self.halves(bits).into_iter().map(|half| (self.word, half)).collect())
    }

    /// The inverse of [`Legaliser::words`].
    pub(super) fn join_words(&mut self, ty: Type, parts: &[Operand]) -> Result<Operand> {
        let &[low, high] = parts else { return Ok(parts[0]) };
        let bits = self.pair([low, high]);
        if ty.is_int() { Ok(bits) } else { self.convert(Opcode::Bitcast, Type::I64, ty, bits) }
    }

    /// Moves bits between files that no instruction joins, through a place in the frame.
    pub(super) fn through_memory(
        &mut self,
        from: Type,
        ty: Type,
        value: Operand,
    ) -> Result<Operand> {
        let access = Access { safe: true, region: Region::Private(u32::MAX), ..Access::of(ty) };
        let (float, opcode) =
            if ty.is_float() { (ty, Opcode::Load) } else { (from, Opcode::Store) };
        if !self.moves_float(opcode, float, access) {
            return Err(unsupported(format!("do `{}.{float}`", opcode.name()), self.b.line));
        }
        let offset = Operand::int(self.word, self.crossing_place() as i64);
        let address = self.stack_address(offset)?;
        self.store(from, address, value, access)?;
        self.load(ty, address, access)
    }

    /// Whether `operand` is a floating constant that no instruction can put in its register.
    fn is_unattainable(&self, operand: Operand) -> bool {
        let Operand::Const(ty @ (Type::F32 | Type::F64), _) = operand else { return false };
        let (target, from) = (self.target, Type::Int(ty.bits() as u8));
        let file = target.home(ty).filter(|&file| file != target.general());
        let takes_literal = |&id: &InstrId| {
            let instr = &target.instrs[id];
            instr.is_copy() && instr.results[0].file == file && instr.args[0].literal
        };
        file.is_some()
            && !target.rooted_at(Opcode::Copy).iter().any(takes_literal)
            && !self.is_covered(Kind { opcode: Opcode::Bitcast, ty, from }, &[Operand::Undef(from)])
    }

    /// `operand`, or a value loaded with it if it is such a constant.
    pub(super) fn attainable(&mut self, operand: Operand) -> Result<Operand> {
        match operand {
            Operand::Const(ty, bits) if self.is_unattainable(operand) => {
                let from = Type::Int(ty.bits() as u8);
                self.unguarded(|this| this.through_memory(from, ty, Operand::Const(from, bits)))
            }
            _ => Ok(operand),
        }
    }

    /// The stack pointer plus `offset`, which may be a number of the frame.
    pub(super) fn stack_address(&mut self, offset: Operand) -> Result<Operand> {
        let pointer = self.target.register(self.b.function, self.target.convention.stack_pointer);
        self.unguarded(|this| this.binary(Opcode::Add, this.word, pointer.into(), offset))
    }

    pub(super) fn slot_address(&mut self, slot: SlotId) -> Result<Operand> {
        let (offset, align) =
            (self.frame.slots[slot.index()], u64::from(self.b.function.slots[slot].align));
        if align <= Convention::STACK_ALIGNMENT {
            return self.stack_address(Operand::int(self.word, offset as i64));
        }
        let above = self.stack_address(Operand::int(self.word, (offset + align - 1) as i64))?;
        self.unguarded(|this| this.binary_int(Opcode::And, this.word, above, -(align as i64)))
    }

    pub(super) fn jump_table(&mut self, mut op: Op) -> Result<()> {
        let (word, ty) = (self.word, self.b.function.type_of(op.args[0]));
        let index = self.operand(op.args[0])?;
        let resize = if self.is_split(ty) { Opcode::Trunc } else { Opcode::Zext };
        let index = self.convert(resize, ty, word, index)?;
        let offset = self.binary_int(Opcode::Shl, word, index, word.bytes().ilog2().into())?;
        let entry = self.binary(Opcode::Add, word, offset, Operand::Table(op.id))?;
        op.args[0] =
            self.load(word, entry, Access { region: Region::Constant, ..Access::of(word) })?;
        (op.ty, op.from) = (word, word);
        self.b.ops.push(op);
        Ok(())
    }
}
