//! Loads, stores and block moves. Every access that leaves here is of 1, 2, 4 or 8 bytes.

use super::{Emitter, Parts};
use crate::types::Part;
use smallvec::SmallVec;
use vliw_ir::Opcode::*;
use vliw_ir::{Access, Flags, Module, Operand, Type};

/// A block move that needs more accesses than this on either side becomes a call.
const MAX_INLINE_PIECES: u64 = 16;

/// An address, and what is known of accesses through it.
#[derive(Clone, Copy)]
pub struct Location {
    pub address: Operand,
    pub align: u64,
    pub volatile: bool,
}

type Pieces = SmallVec<[(u64, Type); 2]>;

/// Covers `bytes` bytes from `offset` with integers of at most `widest` bytes.
fn pieces(mut offset: u64, bytes: u64, widest: u64) -> Pieces {
    let (end, mut pieces) = (offset + bytes, Pieces::new());
    while offset < end {
        let size = 1 << (end - offset).min(widest).ilog2();
        pieces.push((offset, Type::Int(size as u8 * 8)));
        offset += size;
    }
    pieces
}

/// Groups the parts that share bytes, each group with the accesses that cover it.
fn groups(layout: &[Part]) -> impl Iterator<Item = (&[Part], Pieces)> {
    layout.chunk_by(|_, next| !next.bit.is_multiple_of(8)).map(|group| {
        let (offset, bits) =
            (group[0].bit / 8, group.iter().map(|part| part.ty.bits()).sum::<u32>());
        match group {
            [part] if part.ty.is_float() => (group, smallvec::smallvec![(offset, part.ty)]),
            _ => (group, pieces(offset, bits.div_ceil(8).into(), 8)),
        }
    })
}

impl Emitter<'_> {
    pub fn offset(&mut self, address: Operand, bytes: i64) -> Operand {
        self.flagged(Add, Flags::POINTER, &[address, Operand::int(self.pointer, bytes)])
    }

    fn access(&mut self, at: Location, (offset, ty): (u64, Type)) -> (Operand, Access) {
        let align = 1 << (at.align | offset | 128).trailing_zeros();
        let access = Access { align, volatile: at.volatile, ..Access::of(ty) };
        (self.offset(at.address, offset as i64), access)
    }

    fn load_pieces(&mut self, at: Location, pieces: &Pieces) -> Parts {
        let load = |&piece: &(u64, Type)| {
            let (address, access) = self.access(at, piece);
            self.builder.load(piece.1, address, access)
        };
        pieces.iter().map(load).collect()
    }

    fn store_pieces(&mut self, at: Location, pieces: &Pieces, values: &[Operand]) {
        for (&piece, &value) in pieces.iter().zip(values) {
            let (address, access) = self.access(at, piece);
            self.builder.store(piece.1, address, value, access);
        }
    }

    pub fn load(&mut self, at: Location, layout: &[Part]) -> Parts {
        let mut parts = Parts::new();
        for (group, pieces) in groups(layout) {
            let loaded = self.load_pieces(at, &pieces);
            parts.extend(self.repack(&loaded, group.iter().map(|part| part.ty)));
        }
        parts
    }

    pub fn store(&mut self, at: Location, layout: &[Part], mut parts: &[Operand]) {
        for (group, pieces) in groups(layout) {
            let values = self.repack(&parts[..group.len()], pieces.iter().map(|piece| piece.1));
            self.store_pieces(at, &pieces, &values);
            parts = &parts[group.len()..];
        }
    }

    fn inline_pieces(&self, bytes: Operand, align: u64) -> Option<Pieces> {
        let widest = align.min(self.pointer.bytes().into());
        let bytes = bytes.bits().filter(|&bytes| bytes <= MAX_INLINE_PIECES * widest)?;
        Some(pieces(0, bytes, widest))
    }

    /// `routine` is `memcpy` or `memmove`. All loads come first, which serves both.
    pub fn copy_block(
        &mut self,
        module: &mut Module,
        routine: &str,
        to: Location,
        from: Location,
        bytes: Operand,
    ) {
        if let Some(pieces) = self.inline_pieces(bytes, to.align.min(from.align)) {
            let values = self.load_pieces(from, &pieces);
            return self.store_pieces(to, &pieces, &values);
        }
        let args = [to.address, from.address, self.fit(Zext, self.pointer, bytes)];
        self.call_named(module, routine, &args, &[self.pointer]);
    }

    pub fn fill_block(&mut self, module: &mut Module, to: Location, byte: Operand, bytes: Operand) {
        let Some(pieces) = self.inline_pieces(bytes, to.align) else {
            let args =
                [to.address, self.fit(Zext, Type::I32, byte), self.fit(Zext, self.pointer, bytes)];
            self.call_named(module, "memset", &args, &[self.pointer]);
            return;
        };
        let widest = self.fit(Zext, pieces.first().map_or(Type::I8, |piece| piece.1), byte);
        let pattern = self.op_int(Mul, widest, 0x0101_0101_0101_0101);
        let values: Parts = pieces.iter().map(|piece| self.fit(Zext, piece.1, pattern)).collect();
        self.store_pieces(to, &pieces, &values);
    }
}
