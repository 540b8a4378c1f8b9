//! The cycle simulator. It runs an [`Image`] as the description says, and knows nothing else.
//!
//! It is stricter than hardware, because its job is to find the compiler's mistakes: whatever the
//! convention leaves open is undefined, and whatever the machine leaves open is a fault.
//! `docs/simulator.md` lists the rules.

mod addresses;
mod calls;
mod compute;
mod convention;
mod decode;
mod issue;
mod memory;
mod places;
mod recipe;
mod registers;
mod report;
mod roles;
mod scoreboard;
mod trace;

pub use report::{Run, WideCounts};

use crate::loader::Process;
use crate::{Cause, Fault, Location, RunOptions};
use addresses::Addresses;
use calls::Caller;
use decode::{Code, Program};
use registers::Registers;
use report::Counters;
use std::io::Write;
use trace::Tracer;
use vliw_emit::{Image, Printer};
use vliw_ir::eval::Datum;
use vliw_target::{Role, Target};

#[derive(Clone, Debug)]
pub struct MachineOptions {
    /// The function whose cycles, with those of its callees, are also counted apart.
    pub measure: Option<String>,
    pub cycle_limit: u64,
    /// On a machine with checks: whether every speculative load defers, as hardware may at any time.
    pub defer_loads: bool,
    /// Whether to fault on a result that is read too early and not interlocked. Code that is
    /// unfinished is never checked for that, and code that is not yet padded should not be.
    pub check_timing: bool,
}

impl Default for MachineOptions {
    fn default() -> Self {
        let cycle_limit = 2_000_000_000;
        MachineOptions { measure: None, cycle_limit, defer_loads: false, check_timing: true }
    }
}

/// Runs `image`. [`RunOptions::step_limit`] is not used: the limit is in cycles.
pub fn simulate(
    image: &Image,
    target: &Target,
    run: &RunOptions,
    options: &MachineOptions,
) -> Result<Run, Fault> {
    execute(image, target, run, options, None)
}

/// Like [`simulate`], and writes what each cycle issued and why it waited.
pub fn simulate_traced(
    image: &Image,
    target: &Target,
    run: &RunOptions,
    options: &MachineOptions,
    trace: &mut dyn Write,
) -> Result<Run, Fault> {
    execute(image, target, run, options, Some(Tracer::new(image, target, trace)))
}

fn execute(
    image: &Image,
    target: &Target,
    run: &RunOptions,
    options: &MachineOptions,
    tracer: Option<Tracer>,
) -> Result<Run, Fault> {
    let data = &image.data;
    let find = |name: &str| {
        let index = image.routines.iter().position(|own| data.name(own.symbol) == name);
        index.ok_or_else(|| Cause::Misuse(format!("the program has no function `{name}`")))
    };
    let (entry, measured) = (find(&run.entry)?, options.measure.as_deref().map(find).transpose()?);
    let addresses = Addresses::new(image, target);
    let pointer = |symbol| addresses.pointer(symbol);
    let mut process = Process::load(data.pointer, &data.symbols, &data.globals, run, pointer)?;
    process.memory.set_tables(addresses.tables());
    let args = process.arguments(run, &image.routines[entry].param_types)?;
    let program = Program::new(image, target, addresses, &process.addresses)?;
    let timed = options.check_timing && image.is_finished();
    let mut machine = Machine {
        target,
        program: &program,
        registers: Registers::new(target, &program, timed),
        values: program.recipes.initial_values(),
        counters: Counters::new(&program, measured),
        memory: memory::DataMemory::default(),
        defer_loads: options.defer_loads && target.with_role(Role::Check).is_some(),
        code: &program.routines[entry],
        at: program.routines[entry].start,
        step: None,
        effects: issue::Effects::default(),
        callers: Vec::new(),
        saved: Vec::new(),
        allocated_stack: None,
        process,
    };
    match machine.start(&args).and_then(|()| machine.run(options.cycle_limit, tracer)) {
        Ok(result) => Ok(machine.report(result)),
        Err(cause) => Err(machine.fault(*cause)),
    }
}

/// The cause is boxed to keep the results of the inner loop in registers.
type Checked<T> = Result<T, Box<Cause>>;

#[cold]
fn broken<T>(rule: impl Into<String>) -> Checked<T> {
    Err(Cause::Rule(rule.into()).into())
}

/// What stands for bits that could be anything. It is odd and far from any valid address.
const JUNK: u64 = 0xdead_beef_baad_f00d;

struct Machine<'a> {
    target: &'a Target,
    program: &'a Program<'a>,
    process: Process,
    memory: memory::DataMemory,
    registers: Registers<'a>,
    /// The operands, constants and intermediate results of [`recipe::Recipes`].
    values: Vec<Datum>,
    counters: Counters,
    defer_loads: bool,
    /// The running routine.
    code: &'a Code<'a>,
    /// An index in [`Program::cycles`].
    at: usize,
    /// The operation being executed, or last executed, as an index in [`Program::steps`].
    step: Option<usize>,
    effects: issue::Effects,
    /// One for each call in progress, the entry function's included.
    callers: Vec<Caller<'a>>,
    /// What each of those calls found in the preserved registers that its routine writes.
    saved: Vec<Datum>,
    /// The top of the stack, on a machine that keeps it out of the registers.
    allocated_stack: Option<u64>,
}

impl Machine<'_> {
    fn fault(self, cause: Cause) -> Fault {
        let Program { image, addresses, cycles, steps, .. } = self.program;
        let overflowed = self.stack_pointer() < self.process.memory.stack_floor();
        let cause = match cause {
            Cause::OutOfBounds { .. } if overflowed => Cause::StackOverflow,
            cause => addresses.explain(cause),
        };
        let cycle = &cycles[self.at];
        let step = self.step.filter(|step| cycle.steps.contains(step)).map(|step| &steps[step]);
        let routine = &image.routines[cycle.routine];
        let instruction = step.zip(cycle.wide).map(|(step, wide)| {
            let mut text = String::new();
            Printer::new(image, self.target).operation(&mut text, cycle.routine, wide, step.source);
            format!("`{text}`, {} of {}", step.source.id, wide.block)
        });
        let location = Location {
            function: image.data.name(routine.symbol).to_owned(),
            file: routine.source.clone(),
            line: step.map_or(0, |step| step.source.line),
            instruction,
        };
        self.process.host.fault(cause, location)
    }
}
