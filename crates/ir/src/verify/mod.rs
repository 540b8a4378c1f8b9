//! The verifier. It trusts no analysis, and reports the first broken rule with its source line.
//!
//! In every function:
//! - the layout names each block once, edges stay inside it, and none leads to the entry;
//! - a block ends with an unguarded exit, and has no other;
//! - each value, slot and label exists, and each variable that is read is assigned somewhere;
//! - an operation has as many operands, results and edges as its opcode asks, an edge as many
//!   arguments as its block has parameters, and exactly loads and stores have an access;
//! - an operation's type suits its opcode, and operands and results have the types it implies.
//!
//! What [`Properties`] add or waive:
//! - `SSA`: a value has one definition, and it dominates the uses. A definition below an exit does
//!   not reach that exit's target. Machine registers are exempt.
//! - `WIDENED`: any integer type stands for any other, and so does any floating type.
//! - `SELECTED`: each value has a file; target instructions may appear, of which only the operands
//!   and edges are checked; types are not checked; a jump may read registers.
//! - `SCHEDULED`: each operation has a place, in order of cycle.
//! - `ALLOCATED`: each value is a machine register.
//!
//! In a module, each symbol has at most one definition, of its own kind, and a global's contents
//! fit it. A call need not agree with its callee, since C programs do not always.

mod dominance;
mod structure;
mod types;

use crate::{
    EntitySet, Function, Global, Module, Op, Operand, Properties, SourceError, Symbol, print_op,
};

/// Returns the message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

type Check = Result<(), String>;

pub fn verify(module: &Module) -> Result<(), SourceError> {
    let mut defined = EntitySet::new();
    for global in &module.globals {
        let checked = check_symbol(module, global.symbol, false, &mut defined);
        let checked = checked.and_then(|()| check_global(module, global));
        checked.map_err(|message| SourceError::new("module", 0, message))?;
    }
    for function in &module.functions {
        let verifier = Verifier { module: Some(module), function };
        verifier.whole(check_symbol(module, function.symbol, true, &mut defined))?;
        verifier.each_op(|op| check_references(module, op))?;
        verifier.run()?;
    }
    Ok(())
}

/// Checks all that needs no knowledge of the module.
pub fn verify_function(function: &Function) -> Result<(), SourceError> {
    Verifier { module: None, function }.run()
}

fn check_symbol(
    module: &Module,
    symbol: Symbol,
    is_function: bool,
    defined: &mut EntitySet<Symbol>,
) -> Check {
    let data = module.symbols.get(symbol).ok_or(format!("{symbol} does not exist"))?;
    ensure!(defined.insert(symbol), "`{}` is defined twice", data.name);
    ensure!(data.is_function == is_function, "`{}` is both a function and a global", data.name);
    Ok(())
}

fn check_global(module: &Module, global: &Global) -> Check {
    let (name, mut end) = (module.name(global.symbol), 0);
    ensure!(global.align.is_power_of_two(), "the alignment of `{name}` is not a power of two");
    for relocation in &global.relocations {
        ensure!(module.symbols.is_valid(relocation.symbol), "`{name}` points to no symbol");
        ensure!(relocation.offset >= end, "the pointers in `{name}` are out of order");
        end = relocation.offset.saturating_add(module.pointer.bytes().into());
    }
    ensure!(end.max(global.bytes.len() as u64) <= global.size, "`{name}` overflows its size");
    Ok(())
}

fn check_references(module: &Module, op: &Op) -> Check {
    for operand in op.operands() {
        if let Operand::Symbol(symbol, _) = operand {
            ensure!(module.symbols.is_valid(symbol), "{symbol} does not exist");
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Verifier<'a> {
    module: Option<&'a Module>,
    function: &'a Function,
}

impl Verifier<'_> {
    fn run(self) -> Result<(), SourceError> {
        self.structure()?;
        if !self.claims(Properties::SELECTED) {
            self.each_op(|op| self.types(op))?;
        }
        if self.claims(Properties::SSA) {
            self.dominance()?;
        }
        Ok(())
    }

    fn claims(self, property: Properties) -> bool {
        self.function.properties.contains(property)
    }

    fn error(self, line: u32, message: &str) -> SourceError {
        let data = self.module.and_then(|module| module.symbols.get(self.function.symbol));
        let place = data.map(|data| format!("in `{}`: ", data.name)).unwrap_or_default();
        SourceError::new(&self.function.source, line, place + message)
    }

    /// Locates a check of the function as a whole.
    fn whole(self, check: Check) -> Result<(), SourceError> {
        let line = || self.function.blocks.values().flat_map(|block| &block.ops).next();
        check.map_err(|message| self.error(line().map_or(0, |op| op.line), &message))
    }

    /// Locates a check of one operation.
    fn at(self, op: &Op, check: Check) -> Result<(), SourceError> {
        check.map_err(|message| {
            let values = &self.function.values;
            if !op.uses().chain(op.results.iter().copied()).all(|value| values.is_valid(value)) {
                return self.error(op.line, &message);
            }
            let text = print_op(self.module, self.function, op, None);
            self.error(op.line, &format!("{message}, in `{text:.200}`"))
        })
    }

    fn each_op(self, mut check: impl FnMut(&Op) -> Check) -> Result<(), SourceError> {
        let blocks = self.function.layout.iter().filter_map(|&id| self.function.blocks.get(id));
        blocks.flat_map(|block| &block.ops).try_for_each(|op| self.at(op, check(op)))
    }
}
