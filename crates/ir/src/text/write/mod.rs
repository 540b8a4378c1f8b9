//! Prints modules, functions and operations. What the reader would assume is left out.

mod attributes;
mod data;
mod function;
mod operation;

use crate::{Function, Linkage, MachineNames, Module, Op, Symbol};
use function::FunctionPrinter;
use std::fmt::{self, Display};

/// The text of `module`, from which [`parse`](crate::parse) gets it back.
pub fn print(module: &Module, names: Option<&dyn MachineNames>) -> String {
    let speller = Speller { module: Some(module), names };
    let mut text = format!("pointer {}\n", module.pointer);
    let defined = module.defined_symbols();
    for (symbol, data) in module.symbols.iter().filter(|&(symbol, _)| !defined.contains(symbol)) {
        let kind = if data.is_function { "func" } else { "global" };
        text += &format!("{}extern {kind} {}\n", speller.linkage(symbol), speller.symbol(symbol));
    }
    for global in &module.globals {
        text += &speller.global(global, module.pointer);
    }
    for function in &module.functions {
        text += "\n";
        text += &FunctionPrinter::new(speller, function, true).text();
    }
    text
}

/// The text of one function, without the positions in its source file.
pub fn print_function(
    module: &Module,
    function: &Function,
    names: Option<&dyn MachineNames>,
) -> String {
    FunctionPrinter::new(Speller { module: Some(module), names }, function, false).text()
}

/// The text of one operation, for a message. Without `module`, symbols appear as numbers.
pub fn print_op(
    module: Option<&Module>,
    function: &Function,
    op: &Op,
    names: Option<&dyn MachineNames>,
) -> String {
    FunctionPrinter::new(Speller { module, names }, function, false).op(op)
}

/// Symbols, instructions and registers appear as numbers.
impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &FunctionPrinter::new(Speller { module: None, names: None }, self, false).text(),
        )
    }
}

/// Knows the names of things, as far as it has been told them.
#[derive(Clone, Copy)]
struct Speller<'a> {
    module: Option<&'a Module>,
    names: Option<&'a dyn MachineNames>,
}

impl<'a> Speller<'a> {
    fn symbol(self, symbol: Symbol) -> String {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
        match self.module.and_then(|module| module.symbols.get(symbol)).map(|data| &data.name) {
            Some(name) if !name.is_empty() && name.bytes().all(is_plain) => format!("@{name}"),
            Some(name) => format!("@{}", quoted(name.as_bytes())),
            None => format!("@{symbol}"),
        }
    }

    fn linkage(self, symbol: Symbol) -> &'static str {
        match self.module.and_then(|module| module.symbols.get(symbol)).map(|data| data.linkage) {
            Some(Linkage::Private) => "private ",
            Some(Linkage::Weak) => "weak ",
            _ => "",
        }
    }

    /// The target's name for `thing`, or its number.
    fn machine<T: Display + Copy>(
        self,
        thing: T,
        name: impl FnOnce(&'a dyn MachineNames, T) -> &'a str,
    ) -> String {
        self.names.map_or_else(|| thing.to_string(), |names| name(names, thing).to_owned())
    }
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

fn with_offset(base: &str, offset: i64) -> String {
    if offset == 0 { base.to_owned() } else { format!("{base}{offset:+}") }
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}
