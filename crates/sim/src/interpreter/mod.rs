//! The interpreter of generic IR, which defines what a program means.
//!
//! Undefined and deferred values flow through computations, calls and edges. They stop the run
//! only as a guard, branch condition, address, stored value, host argument or final result.

mod calls;
mod decode;
mod execute;

use crate::host::HostFunction;
use crate::loader::Process;
use crate::memory::{CODE, STACK_TOP};
use crate::{Cause, Fault, Location, Outcome, RunOptions};
use decode::Code;
use std::cell::OnceCell;
use vliw_ir::eval::Datum;
use vliw_ir::{EntityRef, Function, Linkage, Module, Properties, Symbol};

/// The distance between the addresses that stand for functions and external symbols.
const SYMBOL_SPACING: u64 = 256;

/// Runs a module that [`vliw_ir::verify`] accepts.
pub fn interpret(module: &Module, options: &RunOptions) -> Result<Outcome, Fault> {
    execute(&Program::new(module), options)
}

/// How often a function was called, and how often each of its edges was taken, in layout order.
#[derive(Clone, Debug)]
pub struct EdgeCounts {
    pub calls: u64,
    pub edges: Vec<u64>,
}

/// Runs a module as [`interpret`] does, and returns the counts of each of its functions.
pub fn count_edges(module: &Module, options: &RunOptions) -> Result<Vec<EdgeCounts>, Fault> {
    let program = Program::new(module);
    execute(&program, options)?;
    let counts = |function: &Function| match &program.callees[function.symbol.index()] {
        Callee::Defined(_, code) if let Some(code) = code.get() => {
            let exits = code.details.iter().flat_map(|detail| &detail.exits);
            EdgeCounts {
                calls: code.calls.get(),
                edges: exits.map(|exit| exit.taken.get()).collect(),
            }
        }
        _ => EdgeCounts {
            calls: 0,
            edges: function.ops().flat_map(|op| &op.edges).map(|_| 0).collect(),
        },
    };
    Ok(module.functions.iter().map(counts).collect())
}

fn execute(program: &Program<'_>, options: &RunOptions) -> Result<Outcome, Fault> {
    let module = program.module;
    if module.functions.iter().any(|function| {
        function.properties.contains(Properties::SELECTED)
            || function.ops().any(|op| op.instr().is_some())
    }) {
        return Err(Cause::Misuse("the interpreter cannot run machine code".into()).into());
    }
    let missing = || Cause::Misuse(format!("the program has no function `{}`", options.entry));
    let entry = module.function(&options.entry).ok_or_else(missing)?;
    let address = |symbol| program.address(symbol);
    let mut process =
        Process::load(module.pointer, &module.symbols, &module.globals, options, address)?;
    let passed = process.arguments(options, &entry.param_types)?;
    let Callee::Defined(_, code) = &program.callees[entry.symbol.index()] else {
        return Err(missing().into());
    };
    let code = code.get_or_init(|| Code::new(entry, &process.addresses));
    let frame = Frame { code, next: 0, base: 0, stack: STACK_TOP, variadic: 0 };
    let (callers, registers, steps_left) = (Vec::new(), Vec::new(), options.step_limit);
    let mut machine = Machine { program, process, frame, callers, registers, passed, steps_left };
    match machine.run(options.step_limit) {
        Ok(result) => {
            Ok(machine.process.host.outcome(result, options.step_limit - machine.steps_left))
        }
        Err(cause) => {
            let location = machine.location();
            Err(machine.process.host.fault(program.explain(cause), location))
        }
    }
}

enum Callee<'a> {
    /// Decoded when it is first called.
    Defined(&'a Function, OnceCell<Code<'a>>),
    Host(HostFunction),
    Missing,
}

struct Program<'a> {
    module: &'a Module,
    /// By symbol.
    callees: Vec<Callee<'a>>,
}

impl<'a> Program<'a> {
    fn new(module: &'a Module) -> Self {
        let host = |name: &str| HostFunction::named(name).map_or(Callee::Missing, Callee::Host);
        let mut callees: Vec<_> = module.symbols.values().map(|data| host(&data.name)).collect();
        for function in &module.functions {
            callees[function.symbol.index()] = Callee::Defined(function, OnceCell::new());
        }
        Program { module, callees }
    }

    fn address(&self, symbol: Symbol) -> u64 {
        match (&self.callees[symbol.index()], self.module.symbols[symbol].linkage) {
            (Callee::Missing, Linkage::Weak) => 0,
            _ => CODE + symbol.index() as u64 * SYMBOL_SPACING,
        }
    }

    /// The symbol at or just below `address`.
    fn symbol_near(&self, address: u64) -> Option<Symbol> {
        let index = address.checked_sub(CODE)? / SYMBOL_SPACING;
        (index < self.callees.len() as u64).then(|| Symbol::new(index as usize))
    }

    /// Names the external symbol behind a bad address.
    fn explain(&self, cause: Cause) -> Cause {
        if let Cause::OutOfBounds { address, .. } | Cause::NotAFunction(address) = cause
            && let Some(symbol) = self.symbol_near(address)
            && let Callee::Missing = self.callees[symbol.index()]
        {
            return Cause::UnknownSymbol(self.module.name(symbol).to_owned());
        }
        cause
    }
}

/// One call in progress.
#[derive(Clone, Copy)]
struct Frame<'a> {
    code: &'a Code<'a>,
    /// The index of the step after the one being executed.
    next: usize,
    /// Where its registers start.
    base: usize,
    /// The lowest address of its slots.
    stack: u64,
    /// The address of its variable arguments.
    variadic: u64,
}

struct Machine<'a, 'm> {
    program: &'a Program<'m>,
    process: Process,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    /// The registers of all frames.
    registers: Vec<Datum>,
    /// Arguments or results on their way.
    passed: Vec<Datum>,
    steps_left: u64,
}

impl Machine<'_, '_> {
    fn location(&self) -> Location {
        let Frame { code, next, .. } = self.frame;
        let line = code.function.ops().nth(next.saturating_sub(1)).map_or(0, |op| op.line);
        let function = self.program.module.name(code.function.symbol).to_owned();
        Location { function, file: code.function.source.clone(), line, instruction: None }
    }
}
