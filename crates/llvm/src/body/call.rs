//! Calls, their arguments, and the one kind of inline assembly that needs no assembler.

use super::constant::begins_constant;
use super::{Body, Typed};
use crate::emit::{Location, Parts};
use crate::syntax::{Kind, Name, Result, fail};
use crate::types::{Shape, Ty};
use vliw_ir::Operand;

#[derive(Default)]
pub struct ParameterAttributes {
    pub noalias: bool,
    align: Option<u64>,
    byval: Option<Ty>,
}

pub struct Argument {
    pub value: Typed,
    /// Of the memory it points to.
    pub align: u64,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn parameter_attributes(&mut self) -> Result<ParameterAttributes> {
        let mut attributes = ParameterAttributes::default();
        loop {
            let cursor = &mut self.unit.cursor;
            if cursor.kind != Kind::String && begins_constant(cursor.text) {
                return Ok(attributes);
            } else if cursor.eat("align") {
                attributes.align = Some(cursor.alignment()?);
            } else if cursor.eat("byval") {
                cursor.expect("(")?;
                attributes.byval = Some(self.ty()?);
                self.expect(")")?;
            } else {
                attributes.noalias |= cursor.skip_attribute()? == "noalias";
            }
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Argument>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while self.unit.cursor.next_item(arguments.is_empty(), ")")? {
            let (ty, attributes) = (self.ty()?, self.parameter_attributes()?);
            let mut value = Typed { ty, parts: self.value(ty)? };
            if let Some(pointee) = attributes.byval {
                value.parts[0] =
                    self.private_copy(self.address(&value)?, pointee, attributes.align)?;
            }
            arguments.push(Argument { value, align: attributes.align.unwrap_or(1) });
        }
        Ok(arguments)
    }

    /// The caller copies a `byval` argument, so to the callee it is an ordinary pointer.
    fn private_copy(&mut self, address: Operand, ty: Ty, align: Option<u64>) -> Result<Operand> {
        let (size, align) = (self.unit.types.size(ty), align.unwrap_or(self.unit.types.align(ty)));
        let from = Location { address, align, volatile: false };
        let to = Location { address: self.slot(size, align)?, ..from };
        let bytes = Operand::int(self.emit.pointer, size as i64);
        self.emit.copy_block(&mut self.unit.module, "memcpy", to, from, bytes);
        Ok(to.address)
    }

    pub(super) fn call(&mut self) -> Result<Typed> {
        self.flags()?;
        let written = self.ty()?;
        let (result, named) = match *self.unit.types.shape(written) {
            Shape::Function { result, named, variadic } => (result, variadic.then_some(named)),
            _ => (written, None),
        };
        let parts = match self.unit.cursor.text.strip_prefix("@llvm.") {
            Some(name) => self.unit.cursor.skip().and_then(|()| self.intrinsic(name, result))?,
            None if self.unit.cursor.eat("asm") => self.empty_assembly(result)?,
            None => self.ordinary_call(result, named)?,
        };
        let types = self.unit.types.parts(result)?.iter().map(|part| part.ty);
        if !types.eq(parts.iter().map(|&part| self.emit.type_of(part))) {
            fail!("this call cannot yield a `{}`", self.unit.types.describe(result));
        }
        self.skip_call_attributes()?;
        Ok(Typed { ty: result, parts })
    }

    /// Passes attributes and operand bundles, but not an instruction on the same line.
    fn skip_call_attributes(&mut self) -> Result<()> {
        const ENDS: &str =
            ", } br switch indirectbr ret unreachable store call tail musttail notail";
        let cursor = &mut self.unit.cursor;
        while !cursor.line_ended() && cursor.kind != Kind::Local {
            if cursor.kind != Kind::Hash && ENDS.split(' ').any(|end| end == cursor.text) {
                break;
            }
            cursor.skip()?;
        }
        Ok(())
    }

    fn ordinary_call(&mut self, result: Ty, named: Option<usize>) -> Result<Parts> {
        let (name, pointer) = (self.unit.cursor.text, self.unit.types.intern(Shape::Pointer)?);
        let (callee, arguments) = (self.value(pointer)?[0], self.arguments()?);
        if matches!(name, "@sqrt" | "@sqrtf" | "@fabs" | "@fabsf")
            && self.unit.is_pure_declaration(Name::Text(&name[1..]))
        {
            return self.lanewise_intrinsic(&name[1..5], result, &arguments);
        }
        let args: Vec<Operand> =
            arguments.iter().flat_map(|argument| &argument.value.parts).copied().collect();
        let results: Vec<_> = self.unit.types.parts(result)?.iter().map(|part| part.ty).collect();
        let parts = self.emit.call(callee, &args, &results);
        if let Some(named) = named {
            self.emit.builder.last().named_args = Some(self.named_parts(&arguments, named)?);
        }
        Ok(parts)
    }

    fn named_parts(&self, arguments: &[Argument], named: usize) -> Result<u8> {
        let Some((named, variable)) = arguments.split_at_checked(named) else {
            fail!("this call needs at least {named} arguments");
        };
        // The callee would round the address up, which pointer-sized slots do not allow for.
        if variable.iter().any(|argument| self.unit.types.align(argument.value.ty) > 8) {
            fail!("a variable argument aligned to 16 bytes is not supported; pass a pointer to it");
        }
        let count: usize = named.iter().map(|argument| argument.value.parts.len()).sum();
        u8::try_from(count)
            .or_else(|_| fail!("a variadic function has more than 255 named arguments"))
    }

    /// An empty template only hides values from the optimiser: each output is its tied input.
    fn empty_assembly(&mut self, result: Ty) -> Result<Parts> {
        let cursor = &mut self.unit.cursor;
        while cursor.kind == Kind::Word {
            cursor.advance();
        }
        if !cursor.string()?.trim().is_empty() {
            fail!("inline assembly is not supported; write it in C, or in a .vir file");
        }
        cursor.expect(",")?;
        let constraints = cursor.string()?.split(',');
        let takes_argument = |text: &&str| !text.starts_with(['=', '~']) || text.contains('*');
        let mut parts = self.zero(result)?;
        for (constraint, input) in constraints.filter(takes_argument).zip(self.arguments()?) {
            let Ok(output) = constraint.parse() else { continue };
            let range = match self.unit.types.shape(result) {
                Shape::Struct { .. } => self.unit.types.member_parts(result, output)?.1,
                _ => 0..parts.len(),
            };
            let types = self.unit.types.parts(result)?[range.clone()].iter().map(|part| part.ty);
            parts[range].copy_from_slice(&self.emit.repack(&input.value.parts, types));
        }
        Ok(parts)
    }
}
