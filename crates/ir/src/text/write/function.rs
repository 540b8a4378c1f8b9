//! Prints a function's header, declarations and labels.

use super::{Speller, attributes, commas, quoted};
use crate::{BlockId, EntitySet, Function, Properties, Type, Value};

pub struct FunctionPrinter<'a> {
    pub(super) speller: Speller<'a>,
    pub(super) function: &'a Function,
    /// The source line of the operation printed last, if positions are printed.
    pub(super) line: Option<u32>,
    /// The values whose type the text so far settles.
    typed: EntitySet<Value>,
}

impl<'a> FunctionPrinter<'a> {
    pub(super) fn new(speller: Speller<'a>, function: &'a Function, positions: bool) -> Self {
        FunctionPrinter { speller, function, line: positions.then_some(0), typed: EntitySet::new() }
    }

    pub(super) fn is_selected(&self) -> bool {
        self.function.properties.contains(Properties::SELECTED)
    }

    pub fn text(mut self) -> String {
        let function = self.function;
        let entry = &function.blocks[function.entry()];
        let types = entry.params.iter().map(|&param| function.values[param].ty);
        let names_params = types.eq(function.param_types.iter().copied());
        let mut text = self.header(names_params) + &self.declarations();
        for &id in &function.layout {
            let (block, is_entry) = (&function.blocks[id], id == function.entry());
            let params = if is_entry && names_params { &[] } else { &block.params[..] };
            let label = self.label(id, params);
            if !is_entry || self.is_selected() || label != "block0:\n" {
                text += &label;
            }
            for op in &block.ops {
                text += &format!("    {}\n", self.op(op));
            }
        }
        text + "}\n"
    }

    fn header(&mut self, names_params: bool) -> String {
        let function = self.function;
        let mut text = self.speller.linkage(function.symbol).to_owned();
        if function.noinline {
            text += "noinline ";
        }
        for (name, _) in function.properties.iter_names() {
            text += &(name.to_lowercase() + " ");
        }
        let params = function.param_types.iter().enumerate().map(|(index, ty)| {
            let restrict =
                if function.restrict.get(index) == Some(&true) { "restrict " } else { "" };
            if !names_params {
                return format!("{restrict}{ty}");
            }
            let value = function.blocks[function.entry()].params[index];
            self.typed.insert(value);
            format!("{}: {restrict}{}", self.value(value), self.type_and_file(value))
        });
        let params = commas(params.chain(function.variadic.then(|| "...".to_owned())));
        text += &format!("func {}({params})", self.speller.symbol(function.symbol));
        if !function.result_types.is_empty() {
            text += &format!(" -> {}", commas(function.result_types.iter().map(Type::to_string)));
        }
        text + " {\n"
    }

    fn declarations(&mut self) -> String {
        let (function, mut lines) = (self.function, Vec::new());
        if self.line.is_some() {
            lines.push(format!("source {}", quoted(function.source.as_bytes())));
        }
        if function.frame != Default::default() {
            lines.push(format!("frame{}", attributes::of_frame(&function.frame)));
        }
        if self.is_selected() && function.op_id_limit() > 0 {
            lines.push(format!("last_id {}", function.op_id_limit() - 1));
        }
        for (id, slot) in &function.slots {
            lines.push(format!("slot ${id}: i8[{}] align {}", slot.size, slot.align));
        }
        for value in self.values_to_declare() {
            self.typed.insert(value);
            lines.push(format!("var {}: {}", self.value(value), self.type_and_file(value)));
        }
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    /// The values that nothing assigns, and the registers that the code does not fully describe.
    fn values_to_declare(&self) -> Vec<Value> {
        let function = self.function;
        let (assigned, mut used) = (function.assigned_values(), EntitySet::new());
        used.extend(function.ops().flat_map(|op| op.uses()));
        let needs_declaring = |&value: &Value| {
            let data = function.values[value];
            let Some(reg) = data.reg else {
                return used.contains(value) && !assigned.contains(value);
            };
            let names = self.speller.names;
            let usual = names.and_then(|names| names.find_reg(names.reg_name(reg)));
            usual.is_some_and(|(_, file, ty)| (Some(file), ty) != (data.file, data.ty))
                || !used.contains(value) && !assigned.contains(value)
        };
        let mut values: Vec<Value> = function.values.keys().filter(needs_declaring).collect();
        values.sort_by_key(|&value| function.values[value].reg);
        values
    }

    fn label(&mut self, id: BlockId, params: &[Value]) -> String {
        let list = commas(params.iter().map(|&param| self.definition(param, None)));
        let list = if params.is_empty() { list } else { format!("({list})") };
        format!("{id}{list}:{}\n", attributes::of_block(&self.function.blocks[id]))
    }

    pub(super) fn value(&self, value: Value) -> String {
        match self.function.values.get(value).and_then(|data| data.reg) {
            Some(reg) => {
                format!("%{}", self.speller.machine(reg, |names, reg| names.reg_name(reg)))
            }
            None => value.to_string(),
        }
    }

    /// A value that is being assigned, with its type unless that is `implied` or has been given.
    pub(super) fn definition(&mut self, value: Value, implied: Option<Type>) -> String {
        let data = self.function.values[value];
        let is_clear = data.reg.is_some() || data.file.is_none() && implied == Some(data.ty);
        match self.typed.insert(value) && !is_clear {
            true => format!("{value}: {}", self.type_and_file(value)),
            false => self.value(value),
        }
    }

    fn type_and_file(&self, value: Value) -> String {
        let data = self.function.values[value];
        let file =
            data.file.map(|file| self.speller.machine(file, |names, id| names.file_name(id)));
        file.map_or_else(|| data.ty.to_string(), |file| format!("{}/{file}", data.ty))
    }
}
