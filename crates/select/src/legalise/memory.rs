//! Loads and stores in sizes and alignments that the machine has, stack addresses and jump tables.

use super::Legaliser;
use crate::Result;
use vliw_ir::{Access, EntityRef, Op, Opcode, Operand, Region, SlotId, Type};
use vliw_target::Convention;
use vliw_target::expr::Expr;

/// The naturally aligned pieces of an access: each one's offset and facts.
fn pieces(whole: Access) -> impl Iterator<Item = (u8, Access)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let left = whole.bytes.checked_sub(offset).filter(|&left| left > 0)?;
        let bytes = whole.align.clamp(1, 1 << left.ilog2());
        let mut piece = Access { bytes, align: bytes, ..whole };
        piece.affine.iter_mut().for_each(|affine| affine.offset += i32::from(offset));
        offset += bytes;
        Some((offset - bytes, piece))
    })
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
            value = self.convert(Opcode::Zext, op.ty, self.word, value)?;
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
        if self.moves_float(Opcode::Store, ty, access) {
            self.b.store(ty, address, value, access);
            return Ok(());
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

    /// The stack pointer plus `offset`, which may be a number of the frame.
    pub(super) fn stack_address(&mut self, offset: Operand) -> Result<Operand> {
        let pointer = self.target.register(self.b.function, self.target.convention.stack_pointer);
        self.unguarded(|this| this.binary(Opcode::Add, this.word, pointer.into(), offset))
    }

    pub(super) fn slot_address(&mut self, slot: SlotId) -> Result<Operand> {
        let (offset, align) =
            (self.slot_offsets[slot.index()], u64::from(self.b.function.slots[slot].align));
        if align <= Convention::STACK_ALIGNMENT {
            return self.stack_address(Operand::int(self.word, offset as i64));
        }
        let above = self.stack_address(Operand::int(self.word, (offset + align - 1) as i64))?;
        self.unguarded(|this| this.binary_int(Opcode::And, this.word, above, -(align as i64)))
    }

    pub(super) fn jump_table(&mut self, mut op: Op) -> Result<()> {
        let (word, ty) = (self.word, self.b.function.type_of(op.args[0]));
        let index = self.operand(op.args[0])?;
        let index = self.convert(Opcode::Zext, ty, word, index)?;
        let offset = self.binary_int(Opcode::Shl, word, index, word.bytes().ilog2().into())?;
        let entry = self.binary(Opcode::Add, word, offset, Operand::Table(op.id))?;
        op.args[0] =
            self.load(word, entry, Access { region: Region::Constant, ..Access::of(word) })?;
        (op.ty, op.from) = (word, word);
        self.b.ops.push(op);
        Ok(())
    }
}
