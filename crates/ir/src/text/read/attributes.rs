//! The `{name value, ...}` lists that hold the rarer fields of operations, blocks and frames.

use super::draft::{Draft, DraftOp};
use super::{Reader, Result, Token};
use crate::{Access, Affine, BlockId, Flags, Frame, Kernel, Place, Region};

impl<'a> Reader<'a> {
    /// Reads a list, if one comes next. `read` gets each name and reads what follows it.
    pub(super) fn attributes(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        if !self.cursor.eat("{") {
            return Ok(());
        }
        self.list(|reader| {
            let name = reader.cursor.expect(Token::Word, "an attribute")?;
            read(reader, name)
        })?;
        self.cursor.require("}")
    }

    fn unknown_attribute(&self, name: &str, owner: &str) -> Result<()> {
        self.cursor.fail(format!("`{name}` is not an attribute of {owner}"))
    }

    fn at_attribute_end(&self) -> bool {
        matches!(self.cursor.text(), "," | "}")
    }

    pub(super) fn op_attribute(
        &mut self,
        name: &str,
        draft: &mut Draft<'a>,
        new: &mut DraftOp,
    ) -> Result<()> {
        const START: Place = Place { cycle: 0, format: 0, slot: None };
        let op = &mut new.op;
        match name {
            "type" => new.ty = Some(self.ty()?),
            "from" => new.from = Some(self.ty()?.ty),
            "otherwise" => op.otherwise = Some(self.variable(draft)?),
            "named" => op.named_args = Some(self.number()?),
            "hold" => op.hold = Some(self.number()?),
            "iteration" => op.iteration = self.number()?,
            "cycle" => op.place.get_or_insert(START).cycle = self.number()?,
            "format" => op.place.get_or_insert(START).format = self.number()?,
            "slot" => op.place.get_or_insert(START).slot = Some(self.number()?),
            "id" => new.id = Some(self.op_id()?),
            "line" => new.source_line = Some(self.number()?),
            "bytes" => new.bytes = Some(self.number()?),
            "align" => new.align = Some(self.number()?),
            _ => match Flags::from_name(&name.to_uppercase()) {
                Some(flag) => op.flags |= flag,
                None => self.access_attribute(name, op.access.get_or_insert_default())?,
            },
        }
        Ok(())
    }

    fn access_attribute(&mut self, name: &str, access: &mut Access) -> Result<()> {
        match name {
            "volatile" => access.volatile = true,
            "safe" => access.safe = true,
            "region" => access.region = self.region()?,
            "alias" => access.alias_type = self.number()?,
            "field" => access.field = Some((self.number()?, self.number()?)),
            "group" => access.group = self.number()?,
            "test" => access.test = self.number()?,
            "apart" => access.apart = self.number()?,
            "least_stride" => access.least_stride = self.number()?,
            "affine" => {
                let (base, offset) = (self.number()?, self.number()?);
                let stride = if self.at_attribute_end() { None } else { Some(self.number()?) };
                access.affine = Some(Affine { base, offset, stride });
            }
            _ => return self.unknown_attribute(name, "an operation"),
        }
        Ok(())
    }

    fn region(&mut self) -> Result<Region> {
        Ok(match self.cursor.peek() {
            Token::Symbol | Token::QuotedSymbol => Region::Global(self.symbol()?),
            _ if self.cursor.eat("parameter") => Region::Parameter,
            _ if self.cursor.eat("escaped") => Region::Escaped(self.number()?),
            _ if self.cursor.eat("private") => Region::Private(self.number()?),
            _ if self.cursor.eat("constant") => Region::Constant,
            _ if self.cursor.eat("spill") => Region::Spill,
            _ => return self.cursor.expected("a region"),
        })
    }

    pub(super) fn block_attribute(
        &mut self,
        name: &str,
        draft: &mut Draft<'a>,
        block: BlockId,
    ) -> Result<()> {
        match name {
            "frequency" => draft.blocks[block].frequency = Some(self.real()?),
            "kernel" => {
                let (stages, rotates) = (self.number()?, self.cursor.eat("rotates"));
                draft.blocks[block].kernel = Some(Kernel { stages, rotates });
            }
            "pipelined_from" => {
                let label = self.cursor.expect(Token::Word, "a label")?;
                draft.blocks[block].pipelined_from = Some(draft.block(label, self.cursor.line()));
            }
            _ => return self.unknown_attribute(name, "a block"),
        }
        Ok(())
    }

    pub(super) fn frame_attribute(&mut self, name: &str, frame: &mut Frame) -> Result<()> {
        match name {
            "stack_used" => frame.stack_used = self.number()?,
            "stack_size" => frame.stack_size = self.number()?,
            "locals" => frame.locals = self.number()?,
            "outgoing" => frame.outgoing = self.number()?,
            "rotating" => {
                while !self.at_attribute_end() {
                    frame.rotating.push(self.number()?);
                }
            }
            _ => return self.unknown_attribute(name, "a frame"),
        }
        Ok(())
    }
}
