//! A function's header, declarations and labels.

use super::draft::{Draft, DraftOp, Origin};
use super::{Modifiers, Reader, Result, Token, WrittenType};
use crate::{Edge, EntityRef, Function, OpId, Opcode, Properties, Value};

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, modifiers: &Modifiers) -> Result<Draft<'a>> {
        let symbol = self.define(modifiers.linkage, true)?;
        let mut function = Function::new(symbol, self.module.pointer, &[], &[]);
        function.source = self.cursor.file.to_owned();
        (function.noinline, function.properties) = (modifiers.noinline, modifiers.properties);
        let mut draft = Draft::new(function, self.cursor.line());
        self.signature(&mut draft)?;
        self.cursor.require("{")?;
        while self.cursor.next_line() && self.cursor.text() != "}" {
            self.statement(&mut draft)?;
            self.cursor.end_line()?;
        }
        self.close(&mut draft)?;
        self.cursor.require("}")?;
        Ok(draft)
    }

    fn signature(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.arguments(|reader| reader.parameter(draft))?;
        if self.cursor.eat("->") {
            draft.signature.results = match self.cursor.text() {
                "(" => self.arguments(Self::ty)?,
                _ => self.list(Self::ty)?,
            };
        }
        let plain = |types: &[WrittenType]| types.iter().map(|written| written.ty).collect();
        draft.function.param_types = plain(&draft.signature.params);
        draft.function.result_types = plain(&draft.signature.results);
        Ok(())
    }

    /// Reads a list in parentheses, which may be empty.
    pub(super) fn arguments<T>(
        &mut self,
        read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.parenthesised(|reader| match reader.cursor.text() {
            ")" => Ok(Vec::new()),
            _ => reader.list(read),
        })
    }

    fn parameter(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        if draft.function.variadic {
            return self.cursor.fail("`...` must come last");
        } else if self.cursor.eat("...") {
            draft.function.variadic = true;
            return Ok(());
        }
        let mut value = None;
        if self.cursor.text_at(1) == ":" {
            value = Some(self.variable(draft)?);
            self.cursor.advance();
        }
        let restrict = self.cursor.eat("restrict");
        let ty = self.ty()?;
        if let Some(value) = value {
            self.declare(draft, value, ty)?;
            draft.last_block().params.push(value);
        }
        draft.signature.params.push(ty);
        draft.function.restrict.push(restrict);
        Ok(())
    }

    /// Reads a variable that is being assigned or declared, with its optional `: type/file`.
    pub(super) fn definition(&mut self, draft: &mut Draft<'a>) -> Result<Value> {
        let value = self.variable(draft)?;
        draft.variables[value].introduced = true;
        if self.cursor.eat(":") {
            let ty = self.ty()?;
            self.declare(draft, value, ty)?;
        }
        Ok(value)
    }

    /// Gives `value` its type, and the register file that may come next.
    fn declare(&mut self, draft: &mut Draft<'a>, value: Value, ty: WrittenType) -> Result<()> {
        let variable = &mut draft.variables[value];
        if let (Origin::Named(name), Some(old)) = (variable.origin, variable.declared)
            && old.ty != ty.ty
        {
            return self.cursor.fail(format!("`{name}` is already declared as {}", old.ty));
        }
        (variable.declared, variable.introduced) = (Some(ty), true);
        if self.cursor.peek() == Token::File {
            let name = &self.cursor.advance()[1..];
            variable.file = Some(self.look_up("register file", name, |m| m.find_file(name))?);
        }
        Ok(())
    }

    fn statement(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let cursor = &mut self.cursor;
        let is_label = cursor.peek() == Token::Word
            && (cursor.text_at(1) == "(" || cursor.text_at(1) == ":" && cursor.operands_end_at(2));
        if is_label {
            return self.label(draft);
        } else if matches!(cursor.text_at(1), "=" | "," | ":") {
            return self.operation(draft);
        } else if cursor.eat("var") {
            self.list(|reader| reader.definition(draft))?;
        } else if cursor.eat("slot") {
            self.slot(draft)?;
        } else if cursor.eat("source") {
            (draft.function.source, draft.has_source) = (self.utf8_string()?, true);
        } else if cursor.eat("frame") {
            self.attributes(|reader, name| {
                reader.frame_attribute(name, &mut draft.function.frame)
            })?;
        } else if cursor.eat("last_id") {
            let id = self.op_id()?;
            draft.function.reserve_op_id(id);
        } else {
            self.operation(draft)?;
        }
        Ok(())
    }

    pub(super) fn op_id(&mut self) -> Result<OpId> {
        match self.number::<u32>()? {
            id if u64::from(id) < super::MAX_SKIPPED => Ok(OpId::new(id as usize)),
            id => self.cursor.fail(format!("{id} is too large for an operation's id")),
        }
    }

    fn slot(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let name = match self.cursor.peek() {
            Token::Slot => &self.cursor.advance()[1..],
            _ => self.cursor.expect(Token::Word, "the slot's name")?,
        };
        let slot = draft.function.slots.push(self.slot_shape()?);
        match draft.slots.insert(name, slot) {
            Some(_) => self.cursor.fail(format!("slot `{name}` is declared twice")),
            None => Ok(()),
        }
    }

    fn label(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let (line, name) = (self.cursor.line(), self.cursor.advance());
        let block = draft.block(name, line);
        if std::mem::replace(&mut draft.blocks[block].defined, true) {
            return self.cursor.fail(format!("label `{name}` is defined twice"));
        }
        if self.cursor.text() == "(" {
            draft.blocks[block].params = self.arguments(|reader| reader.definition(draft))?;
        }
        self.cursor.require(":")?;
        self.attributes(|reader, name| reader.block_attribute(name, draft, block))?;
        let opens = draft.layout.len() == 1 && draft.last_block().ops.is_empty();
        draft.opens_with_label |= opens;
        if opens || falls_off(draft) {
            let mut jump = DraftOp::new(Opcode::Jump, line);
            jump.op.edges.push(Edge::new(block, Vec::new()));
            draft.push(jump);
        }
        draft.layout.push(block);
        Ok(())
    }

    fn close(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        if falls_off(draft) && self.cursor.text() == "}" {
            if !draft.signature.results.is_empty() {
                return self.cursor.fail("the function ends without returning its result");
            }
            draft.push(DraftOp::new(Opcode::Return, self.cursor.line()));
        }
        name_entry(draft);
        if let Some(block) = draft.blocks.values().find(|block| block.is_target && !block.defined) {
            let message = format!("there is no label `{}`", block.name);
            return Err(self.cursor.error_at(block.line, message));
        }
        for variable in draft.variables.values().filter(|variable| !variable.introduced) {
            if let Origin::Named(name) = variable.origin {
                let global = self.module.lookup(name).map(|_| format!("; the global is `@{name}`"));
                let message = format!("`{name}` is never assigned{}", global.unwrap_or_default());
                return Err(self.cursor.error_at(variable.line, message));
            }
        }
        Ok(())
    }
}

/// Whether control can pass the last operation. Only the target knows that of machine code.
fn falls_off(draft: &mut Draft) -> bool {
    let selected = draft.function.properties.contains(Properties::SELECTED);
    !selected && !draft.last_block().ops.last().is_some_and(|last| last.op.always_exits())
}

/// Makes a label that opens the body the entry block, unless something jumps to it.
fn name_entry(draft: &mut Draft) {
    let [entry, first, ..] = draft.layout[..] else { return };
    let jumps = draft.ops().flat_map(|draft| &draft.op.edges).filter(|edge| edge.block == first);
    let only_falls_in = jumps.count() == 1 && draft.opens_with_label;
    if only_falls_in
        && (draft.blocks[entry].params.is_empty() || draft.blocks[first].params.is_empty())
    {
        let params = std::mem::take(&mut draft.blocks[entry].params);
        draft.blocks[first].params.extend(params);
        draft.layout.remove(0);
    }
}
