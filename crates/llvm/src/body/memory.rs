//! Addresses, loads, stores and stack allocation.

use super::arithmetic::Keywords;
use super::{Body, Typed};
use crate::emit::{Location, single};
use crate::syntax::{Result, fail};
use crate::types::{Shape, Ty};
use smallvec::SmallVec;
use vliw_ir::Opcode::*;
use vliw_ir::{Access, Flags, Operand, Slot};

const MAX_SLOT_BYTES: u64 = 1 << 31;

impl Body<'_, '_> {
    pub(super) fn element_address(&mut self, _: &str, keywords: Keywords) -> Result<Typed> {
        let pointee = self.ty()?;
        let mut operands = SmallVec::<[Typed; 4]>::new();
        while self.unit.cursor.eat_comma() {
            self.unit.cursor.eat("inrange");
            let operand = self.typed()?;
            self.lane_bits(operand.ty, false)?;
            operands.push(operand);
        }
        let types = &mut self.unit.types;
        let Some(base) =
            operands.first().filter(|base| *types.shape(types.lanes(base.ty).1) == Shape::Pointer)
        else {
            fail!("`getelementptr` needs a pointer");
        };
        let vector =
            operands.iter().find(|operand| matches!(types.shape(operand.ty), Shape::Vector(..)));
        let ty = types.with_lane(vector.unwrap_or(base).ty, Shape::Pointer)?;
        let flags = if keywords.inbounds { Flags::NSW } else { Flags::empty() };
        let operands: SmallVec<[&Typed; 4]> = operands.iter().collect();
        self.per_lane(ty, &operands, |body, lanes| {
            body.index(pointee, flags, lanes[0][0], &lanes[1..]).map(single)
        })
    }

    /// Adds the variable indices to `address` in turn, and then all the constant ones at once.
    fn index(
        &mut self,
        mut ty: Ty,
        flags: Flags,
        mut address: Operand,
        indices: &[&[Operand]],
    ) -> Result<Operand> {
        let (types, emit, mut offset) = (&self.unit.types, &mut self.emit, 0i64);
        for (position, index) in indices.iter().enumerate() {
            match (types.shape(ty), index[0].bits()) {
                _ if position == 0 => {}
                (&(Shape::Array(_, element) | Shape::Vector(_, element)), _) => ty = element,
                (_, Some(field)) => {
                    let (member, at) = types.member(ty, field)?;
                    (ty, offset) = (member, offset.wrapping_add(at as i64));
                    continue;
                }
                _ => fail!("`{}` cannot take a variable index", types.describe(ty)),
            }
            let (index, size) = (emit.fit(Sext, emit.pointer, index[0]), types.size(ty));
            if let Some(index) = index.signed() {
                offset = offset.wrapping_add(index.wrapping_mul(size as i64));
                continue;
            }
            let (scale, by) = if size.is_power_of_two() {
                (Shl, size.ilog2().into())
            } else {
                (Mul, size as i64)
            };
            let bytes = emit.flagged(scale, flags, &[index, Operand::int(emit.pointer, by)]);
            address = emit.flagged(Add, Flags::POINTER, &[address, bytes]);
        }
        Ok(emit.offset(address, offset))
    }

    /// Reads the address of a load or store of a `ty`, and what follows it.
    fn location(&mut self, ty: Ty, keywords: Keywords) -> Result<Location> {
        let address = self.next_typed()?;
        let cursor = &mut self.unit.cursor;
        if keywords.atomic {
            if cursor.text == "syncscope" {
                cursor.skip_attribute()?;
            }
            if !cursor.eat("monotonic") && !cursor.eat("unordered") {
                fail!(
                    "`{}` atomics are not supported; the only atomics are relaxed loads and stores",
                    cursor.text
                );
            }
        }
        let align = match cursor.eat_comma() {
            true => cursor.expect("align").and_then(|()| cursor.alignment())?,
            false => self.unit.types.align(ty),
        };
        Ok(Location {
            address: self.address(&address)?,
            align,
            volatile: keywords.volatile || keywords.atomic,
        })
    }

    pub(super) fn load(&mut self) -> Result<Typed> {
        let (keywords, ty) = (self.flags()?, self.ty()?);
        let at = self.location(ty, keywords)?;
        Ok(Typed { ty, parts: self.emit.load(at, self.unit.types.parts(ty)?) })
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (keywords, value) = (self.flags()?, self.typed()?);
        let at = self.location(value.ty, keywords)?;
        self.emit.store(at, self.unit.types.parts(value.ty)?, &value.parts);
        Ok(())
    }

    pub(super) fn slot(&mut self, size: u64, align: u64) -> Result<Operand> {
        if size.max(align) >= MAX_SLOT_BYTES {
            fail!("a local variable takes 2 GiB or more; allocate it with malloc");
        }
        Ok(Operand::Slot(self.emit.builder.function.slots.push(Slot { size, align: align as u32 })))
    }

    pub(super) fn alloca(&mut self) -> Result<Typed> {
        self.flags()?;
        let (ty, pointer) = (self.ty()?, self.emit.pointer);
        let (mut count, mut align) = (Operand::int(pointer, 1), self.unit.types.align(ty));
        while self.unit.cursor.eat_comma() {
            if self.unit.cursor.eat("align") {
                align = self.unit.cursor.alignment()?;
            } else {
                let value = self.typed()?;
                count = self.emit.fit(Zext, pointer, self.integer(&value)?);
            }
        }
        let size = self.unit.types.size(ty);
        let parts = match count.bits() {
            Some(count) if self.blocks.in_entry() => {
                single(self.slot(size.saturating_mul(count), align)?)
            }
            _ => {
                self.allocates = true;
                let args = [
                    self.emit.op_int(Mul, count, size as i64),
                    Operand::int(pointer, align as i64),
                ];
                self.emit.call_named(&mut self.unit.module, "__vliw_alloca", &args, &[pointer])
            }
        };
        Ok(Typed { ty: self.unit.types.intern(Shape::Pointer)?, parts })
    }

    pub(super) fn save_stack(&mut self) -> Operand {
        self.emit.call_named(&mut self.unit.module, "__vliw_stack_save", &[], &[self.emit.pointer])
            [0]
    }

    pub(super) fn restore_stack(&mut self, top: Operand) {
        self.emit.call_named(&mut self.unit.module, "__vliw_stack_restore", &[top], &[]);
    }

    /// Points the `va_list` at `list`, which is a plain pointer, to `next`.
    pub(super) fn set_va_list(&mut self, list: Operand, next: Operand) -> Result<()> {
        let triple = self.unit.triple;
        if triple.starts_with("x86_64") || triple.starts_with("aarch64") {
            fail!(
                "the `va_list` of {triple} is not supported; pass the .c file itself, or compile with --target=riscv64"
            );
        }
        self.emit.builder.store(self.emit.pointer, list, next, Access::of(self.emit.pointer));
        Ok(())
    }

    pub(super) fn va_arg(&mut self) -> Result<Typed> {
        let (list, pointer) = (self.typed()?, self.emit.pointer);
        self.expect(",")?;
        let (list, ty, slot) = (self.address(&list)?, self.ty()?, u64::from(pointer.bytes()));
        if self.unit.types.size(ty) > slot {
            return self.wrong_type(ty, "a `va_arg` no wider than a pointer");
        }
        let address = self.emit.builder.load(pointer, list, Access::of(pointer));
        let next = self.emit.offset(address, slot as i64);
        self.set_va_list(list, next)?;
        let at = Location { address, align: slot, volatile: false };
        Ok(Typed { ty, parts: self.emit.load(at, self.unit.types.parts(ty)?) })
    }
}
