//! A function definition, from `define` to its closing brace.

use super::{Body, Typed};
use crate::syntax::{Kind, Name, Result, fail, unescape};
use crate::types::Ty;
use crate::unit::{Unit, debug_node};
use vliw_ir::{Function, Op, Opcode, Properties, Symbol};

pub fn define_function(unit: &mut Unit) -> Result<()> {
    unit.subprogram = debug_node(&unit.cursor);
    unit.source = unit.subprogram.and_then(|node| Some(unit.metadata.locations(node).next()?.0));
    unit.cursor.expect("define")?;
    let modifiers = unit.modifiers()?;
    let result = unit.types.parse(&mut unit.cursor)?;
    let name = unit.cursor.name(Kind::Global)?;
    let results: Vec<_> = unit.types.parts(result)?.iter().map(|part| part.ty).collect();
    let mut function = Function::new(Symbol::default(), unit.module.pointer, &[], &results);
    function.properties = Properties::SSA;
    function.source = match unit.source {
        Some(file) => String::from_utf8_lossy(&unescape(file)).into_owned(),
        None => unit.file.to_owned(),
    };
    let mut body = Body::new(unit, &mut function, name);
    body.parameters()?;
    body.function_attributes()?;
    body.statements()?;
    body.finish()?;
    if !modifiers.external {
        function.symbol = unit.define(name, modifiers.linkage, true)?;
        unit.module.functions.push(function);
    }
    Ok(())
}

impl<'a> Body<'_, 'a> {
    fn parameters(&mut self) -> Result<()> {
        self.expect("(")?;
        let mut first = true;
        while self.unit.cursor.next_item(std::mem::take(&mut first), ")")? {
            if self.unit.cursor.eat("...") {
                self.emit.builder.function.variadic = true;
                continue;
            }
            let ty = self.ty()?;
            let restrict = self.parameter_attributes()?.noalias;
            let value = self.block_parameter(self.emit.builder.function.entry(), ty)?;
            let function = &mut *self.emit.builder.function;
            for &part in &value.parts {
                function.param_types.push(function.type_of(part));
                function.restrict.push(restrict);
            }
            let name = self.unit.cursor.name_if(Kind::Local);
            self.define(name, value)?;
        }
        Ok(())
    }

    pub(super) fn block_parameter(&mut self, block: vliw_ir::BlockId, ty: Ty) -> Result<Typed> {
        let value = self.fresh(ty)?;
        let params = &mut self.emit.builder.function.blocks[block].params;
        params.extend(value.parts.iter().filter_map(|part| part.value()));
        Ok(value)
    }

    fn function_attributes(&mut self) -> Result<()> {
        self.emit.builder.function.noinline =
            self.unit.has_attribute(&self.unit.cursor, &["noinline"]);
        while self.unit.cursor.text != "{" && !self.unit.cursor.line_ended() {
            self.unit.cursor.skip()?;
        }
        self.expect("{")
    }

    fn statements(&mut self) -> Result<()> {
        loop {
            self.unit.statement = self.unit.cursor.clone();
            let (label, open) = (self.unit.cursor.label(), self.blocks.current.is_some());
            if open && (label.is_some() || self.unit.cursor.text == "}") {
                fail!("the block before this line does not end in a branch or return");
            }
            if label.is_none() && self.blocks.has_entry() && self.unit.cursor.eat("}") {
                return Ok(());
            }
            if !open {
                self.start_block(label)?;
            } else if self.unit.cursor.text.starts_with("#dbg") {
                self.unit.cursor.skip_line();
            } else {
                self.emit.builder.line =
                    if self.unit.source.is_some() { 0 } else { self.unit.cursor.line };
                self.instruction()?;
                self.end_block_at_terminator();
            }
        }
    }

    fn finish(mut self) -> Result<()> {
        self.connect_blocks()?;
        let awaited = self.locals.iter().filter_map(|(&name, local)| Some((local.awaited?, name)));
        if let Some((line, name)) = awaited.min() {
            return self.undefined(line, name);
        }
        if self.allocates {
            self.release_on_return();
        }
        let function = self.emit.builder.function;
        let entry = function.entry();
        function.blocks[entry].ops.splice(0..0, self.prologue);
        Ok(())
    }

    pub(super) fn undefined(&mut self, line: u32, name: Name<'a>) -> Result<()> {
        self.unit.statement.line = line;
        fail!("`%{name}` is not defined in `@{}`", self.name)
    }

    /// Notes the top of the runtime's second stack on entry, and goes back to it at each return.
    fn release_on_return(&mut self) {
        let top = self.save_stack();
        self.prologue.append(&mut self.emit.builder.ops);
        for block in self.emit.builder.function.layout.clone() {
            let returns = |op: &mut Op| op.opcode == Opcode::Return;
            if let Some(exit) = self.emit.builder.function.blocks[block].ops.pop_if(returns) {
                self.restore_stack(top);
                self.emit.builder.ops.push(exit);
                self.emit.builder.finish(block);
            }
        }
    }
}
