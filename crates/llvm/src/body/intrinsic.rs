//! Intrinsics that are hints, touch memory or work across lanes. They are matched by name alone,
//! since their signatures change between versions of LLVM.

use super::call::Argument;
use super::{Body, Typed};
use crate::emit::{Location, Parts, single};
use crate::syntax::{Result, fail};
use crate::types::Ty;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Access, Operand, Type};

/// Calls that tell the optimiser something and do nothing.
const HINTS: &[&str] = &[
    "lifetime.",
    "dbg.",
    "assume",
    "experimental.noalias.scope.decl",
    "invariant.",
    "prefetch",
    "va_end",
    "donothing",
    "sideeffect",
    "var.annotation",
    "fake.use",
    "pseudoprobe",
    "clear_cache",
];

/// The name without the types that are appended to it, as in `memcpy.p0.p0.i64`.
fn stem(name: &str) -> &str {
    let is_type = |word: &str| word.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    let length: usize =
        name.split('.').take_while(|word| !is_type(word)).map(|word| word.len() + 1).sum();
    &name[..length.saturating_sub(1)]
}

impl Body<'_, '_> {
    /// Reads the arguments of `llvm.NAME`.
    pub(super) fn intrinsic(&mut self, name: &str, result: Ty) -> Result<Parts> {
        if HINTS.iter().any(|hint| name.starts_with(hint)) {
            self.unit.cursor.skip()?;
            return self.zero(result);
        }
        let (name, arguments) = (stem(name), self.arguments()?);
        if let Some(operation) = name.strip_prefix("vector.reduce.") {
            return self.reduction(operation, &arguments);
        }
        Ok(match (name, &arguments[..]) {
            (
                "expect"
                | "expect.with.probability"
                | "ssa.copy"
                | "annotation"
                | "ptr.annotation"
                | "arithmetic.fence"
                | "launder.invariant.group"
                | "strip.invariant.group",
                [first, ..],
            ) => first.value.parts.clone(),
            ("is.constant", _) => single(Operand::bool(false)),
            ("objectsize", [_, least, ..]) => {
                let unknown = if self.integer(&least.value)?.bits() == Some(1) { 0 } else { -1 };
                let bits = self.lane_bits(result, false)?;
                self.emit.resize(Sext, bits, &[Operand::int(Type::I64, unknown)])
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                self.emit.call_named(&mut self.unit.module, "abort", &[], &[])
            }
            ("stacksave", []) => single(self.save_stack()),
            ("ptrmask", [pointer, mask]) => {
                let mask = self.emit.fit(Zext, self.emit.pointer, self.integer(&mask.value)?);
                single(self.emit.op(And, &[self.address(&pointer.value)?, mask]))
            }
            ("load.relative", [table, offset]) => {
                single(self.load_relative(&table.value, &offset.value)?)
            }
            ("frexp" | "modf", [number]) => self.split_number(name, &number.value)?,
            _ if self.effect(name, &arguments)? => Parts::new(),
            _ => self.lanewise_intrinsic(name, result, &arguments)?,
        })
    }

    /// Translates an intrinsic that only writes memory, and says whether it is one.
    fn effect(&mut self, name: &str, arguments: &[Argument]) -> Result<bool> {
        let pointer = self.emit.pointer;
        match (name.trim_end_matches(".inline"), arguments) {
            (routine @ ("memcpy" | "memmove"), [to, from, bytes, volatile]) => {
                let (to, from) = (self.block_at(to, volatile)?, self.block_at(from, volatile)?);
                let bytes = self.integer(&bytes.value)?;
                self.emit.copy_block(&mut self.unit.module, routine, to, from, bytes);
            }
            ("memset", [to, byte, bytes, volatile]) => {
                let to = self.block_at(to, volatile)?;
                let (byte, bytes) = (self.integer(&byte.value)?, self.integer(&bytes.value)?);
                self.emit.fill_block(&mut self.unit.module, to, byte, bytes);
            }
            ("va_start", [list]) if self.emit.builder.function.variadic => {
                let first = self.emit.builder.op(VaStart, pointer, &[]);
                self.set_va_list(self.address(&list.value)?, first.into())?;
            }
            ("va_copy", [to, from]) => {
                let next = self.emit.builder.load(
                    pointer,
                    self.address(&from.value)?,
                    Access::of(pointer),
                );
                self.set_va_list(self.address(&to.value)?, next)?;
            }
            ("stackrestore", [top]) => self.restore_stack(self.address(&top.value)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn block_at(&self, pointer: &Argument, volatile: &Argument) -> Result<Location> {
        let volatile = self.integer(&volatile.value)?.bits() != Some(0);
        Ok(Location { address: self.address(&pointer.value)?, align: pointer.align, volatile })
    }

    /// The table's 32-bit entries have been turned back into pointers.
    fn load_relative(&mut self, table: &Typed, offset: &Typed) -> Result<Operand> {
        let pointer = self.emit.pointer;
        let offset = self.emit.fit(Sext, pointer, self.integer(offset)?);
        let offset = self.emit.op_int(Shl, offset, 1);
        let address =
            self.emit.flagged(Add, vliw_ir::Flags::POINTER, &[self.address(table)?, offset]);
        Ok(self.emit.builder.load(pointer, address, Access::of(pointer)))
    }

    /// `frexp` or `modf`, whose second result the C function returns through a pointer.
    fn split_number(&mut self, name: &str, number: &Typed) -> Result<Parts> {
        self.lane_bits(number.ty, true)?;
        let second = if name == "frexp" { Type::I32 } else { self.emit.type_of(number.parts[0]) };
        let slot = self.slot(8, 8)?;
        let mut parts = self.call_libm(name, &[&number.parts, &[slot]])?;
        parts.push(self.emit.builder.load(second, slot, Access::of(second)));
        Ok(parts)
    }

    /// Combines the lanes in order, after the starting value if there is one.
    fn reduction(&mut self, operation: &str, arguments: &[Argument]) -> Result<Parts> {
        let opcode = operation.parse::<Opcode>().ok();
        let known = |opcode: &Opcode| {
            matches!(opcode, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd | FMul)
        };
        let (Some(opcode), [start @ .., vector]) = (opcode.filter(known), arguments) else {
            fail!("`llvm.vector.reduce.{operation}` is not supported; compile with -fno-vectorize");
        };
        let (lane, size) = self.lane_of(&vector.value)?;
        self.lane_bits(lane, matches!(opcode, FAdd | FMul))?;
        start.iter().try_for_each(|start| self.check_type(start.value.ty, lane))?;
        let lanes = arguments.iter().flat_map(|argument| argument.value.parts.chunks(size));
        Ok(lanes
            .map(Parts::from)
            .reduce(|a, b| self.emit.binary(opcode, &a, &b))
            .unwrap_or_default())
    }
}
