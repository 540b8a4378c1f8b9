//! Gives each tested function a caller that reads arguments and arrays from standard input, so that
//! the compiler knows none of them, and writes results and arrays to standard output. It repeats
//! until the input ends, since starting a simulation costs more than a call.

use super::calls::{self, Argument, Calls, Expected, MEMORY_BYTES};
use super::directives::File;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::LazyLock;
use vliw::emit::Image;
use vliw::ir::{Function, Module, Type};
use vliw::modulo::LoopReport;
use vliw::sim::{self, Cause, Fault};
use vliw::{Compiled, Error, MachineOptions, Options, Run, RunOptions, Target};

/// How many trips of a loop one pass of its kernel may stand for.
const LARGEST_UNROLLING: u32 = 4;
/// Room for each argument's bits and offset mask, and later for the results.
const EXCHANGE_BYTES: usize = 512;

/// Calls in one simulation.
const BATCH: usize = 24;

/// The first result and the output.
type Observed = Result<(i64, Vec<u8>), Fault>;

pub struct Program<'a> {
    pub machine: &'a str,
    target: &'a Target,
    module: Module,
    /// The functions that the file defines.
    functions: Vec<String>,
    /// What the interpreter made of each call so far.
    reference: HashMap<(String, Vec<Argument>), Observed>,
}

pub struct Build<'a> {
    pub compiled: Compiled<'a>,
    image: Image,
}

fn caller(name: &str, function: &Function) -> String {
    let mut text = format!(
        "func call.{name}() -> i64 {{\nfirst = 0\nnext:
         n: word = call @read(0:i32, @exchange, {EXCHANGE_BYTES}:word)
         if eq n, 0: return first
         n = call @read(0:i32, @memory, {MEMORY_BYTES}:word)\n"
    );
    for (index, ty) in function.param_types.iter().enumerate() {
        let (p, at) = (format!("p{index}"), 16 * index);
        _ = match *ty {
            Type::I64 => writeln!(
                text,
                "{p} = load.i64 [@exchange + {at}]\nmask = load.i64 [@exchange + {at} + 8]
                 base = and.i64 mask, @memory\n{p} = add.i64 {p}, base"
            ),
            _ if ty.is_float() => writeln!(text, "{p} = load.{ty} [@exchange + {at}]"),
            _ => writeln!(text, "w = load.i64 [@exchange + {at}]\n{p} = trunc.{ty} w"),
        };
    }
    let list = |letter: char, count: usize| {
        Vec::from_iter((0..count).map(|index| format!("{letter}{index}"))).join(", ")
    };
    let (results, params) =
        (list('r', function.result_types.len()), list('p', function.param_types.len()));
    let equals = if results.is_empty() { "" } else { "=" };
    _ = writeln!(text, "{results} {equals} call @{name}({params})");
    for (index, ty) in function.result_types.iter().enumerate().rev() {
        let r = format!("r{index}");
        _ = match *ty {
            Type::I64 => writeln!(text, "first = {r}"),
            // The sign and payload of a NaN are the machine's own business.
            _ if ty.is_float() => writeln!(
                text,
                "if funo {r}, {r}: {r} = nan\nwide = {} {r}\nfirst = bitcast.i64 wide",
                if *ty == Type::F32 { "fconvert.f64" } else { "copy" }
            ),
            _ => writeln!(text, "first = sext.i64 {r}"),
        };
        _ = writeln!(text, "store [@exchange + 8*{index}], first");
    }
    for (global, bytes) in [("exchange", EXCHANGE_BYTES), ("memory", MEMORY_BYTES)] {
        _ = writeln!(text, "n = call @write(1:i32, @{global}, {bytes}:word)");
    }
    text + "goto next\n}\n"
}

fn run_options(function: &str, lists: &[Vec<Argument>]) -> RunOptions {
    static MEMORY: LazyLock<Vec<u8>> = LazyLock::new(calls::memory);
    let mut stdin = Vec::new();
    for arguments in lists {
        let end = stdin.len() + EXCHANGE_BYTES;
        let words = arguments.iter().flat_map(|&(bits, is_offset)| [bits, -i64::from(is_offset)]);
        stdin.extend(words.flat_map(i64::to_le_bytes));
        stdin.extend_from_slice(&[0; EXCHANGE_BYTES][..end - stdin.len()]);
        stdin.extend_from_slice(&MEMORY);
    }
    RunOptions {
        stdin,
        step_limit: 1 << 20,
        memory_limit: 1 << 20,
        ..RunOptions::call(&format!("call.{function}"), &[])
    }
}

impl<'a> Program<'a> {
    pub fn new(file: &File, machine: &'a str, target: &'a Target) -> Result<Program<'a>, Error> {
        let own = vliw::parse(file.text, file.name, target)?;
        let functions = own.functions.iter().map(|function| own.name(function.symbol).to_owned());
        let called: BTreeSet<&str> =
            file.directives("run", machine).map(|run| Calls::parse(run.text).function).collect();
        let mut text = format!("{}\nglobal exchange: i8[{EXCHANGE_BYTES}] align 16\n", file.text);
        _ = writeln!(text, "global memory: i8[{MEMORY_BYTES}] align 16");
        for name in called {
            let function = own.function(name);
            text += &caller(name, function.unwrap_or_else(|| panic!("`{name}` is not defined")));
        }
        let module = vliw::parse(&text, file.name, target)?;
        let (functions, reference) = (functions.collect(), HashMap::new());
        Ok(Program { machine, target, module, functions, reference })
    }

    pub fn compile(&self, options: Options) -> Result<Build<'a>, Error> {
        let options = Options { keep: self.functions.clone(), verify_each: true, ..options };
        let compiled = vliw::compile(&self.module, self.target, &options)?;
        Ok(Build { image: compiled.image()?, compiled })
    }

    fn parameters(&self, function: &str) -> Vec<Type> {
        self.module.function(function).expect("a called function exists").param_types.clone()
    }

    /// Simulates the first of `calls`.
    pub fn measure(&self, build: &Build, calls: &Calls, trips: i64) -> Result<Run, Fault> {
        let lists = calls.argument_lists(&self.parameters(calls.function), trips);
        let run = run_options(calls.function, &lists[..1]);
        sim::simulate(&build.image, self.target, &run, &MachineOptions::default())
    }

    pub fn check_calls(&mut self, build: &Build, text: &str) -> Result<(), String> {
        let calls = Calls::parse(text);
        let types = self.parameters(calls.function);
        let counts = if calls.has_trips() { build.trip_counts(calls.function) } else { vec![0] };
        let mut lists = Vec::new();
        for trips in counts {
            for arguments in calls.argument_lists(&types, trips) {
                self.interpret(build, calls.function, &arguments, calls.expected(trips))?;
                lists.push(arguments);
            }
        }
        let simulate = |lists: &[Vec<Argument>]| self.simulate(build, calls.function, lists);
        for batch in lists.chunks(if calls.expected(0) == Expected::Fault { 1 } else { BATCH }) {
            simulate(batch).or_else(|message| {
                batch.chunks(1).try_for_each(|one| {
                    simulate(one).map_err(|own| format!("{}: {own}", show(&one[0])))
                })?;
                Err(message)
            })?;
        }
        Ok(())
    }

    /// Records what the interpreter makes of a call, which must be as the file expects.
    fn interpret(
        &mut self,
        build: &Build,
        function: &str,
        arguments: &[Argument],
        expected: Expected,
    ) -> Result<(), String> {
        let key = (function.into(), arguments.to_vec());
        let reference = self.reference.entry(key).or_insert_with(|| {
            let run = run_options(function, &[arguments.to_vec()]);
            sim::interpret(&build.compiled.source, &run).map(|done| (done.result, done.stdout))
        });
        let seen = match (&*reference, expected) {
            (Err(_), Expected::Fault) | (Ok(_), Expected::Same) => return Ok(()),
            (Ok((result, _)), Expected::Result((value, _))) if *result == value => return Ok(()),
            (Ok((result, _)), _) => format!("returns {result}"),
            (Err(fault), _) => format!("stops: {fault}"),
        };
        Err(format!("{}: the interpreter {seen}", show(arguments)))
    }

    /// Holds a batch of calls against what was recorded for each.
    fn simulate(
        &self,
        build: &Build,
        function: &str,
        lists: &[Vec<Argument>],
    ) -> Result<(), String> {
        let run = run_options(function, lists);
        let reference = &lists.iter().try_fold((0, Vec::new()), |(_, mut all), arguments| {
            let recorded = &self.reference[&(function.into(), arguments.clone())];
            let (result, output) = recorded.as_ref().map_err(Fault::clone)?;
            all.extend_from_slice(output);
            Ok((*result, all))
        });
        let can_defer = self.target.with_role(vliw::target::Role::Check).is_some();
        for defer_loads in [false].into_iter().chain(can_defer.then_some(true)) {
            let machine =
                MachineOptions { defer_loads, cycle_limit: 1 << 24, ..Default::default() };
            let seen = sim::simulate(&build.image, self.target, &run, &machine);
            let loads = if defer_loads { "with deferred loads, " } else { "" };
            compare(reference, seen).map_err(|message| format!("{loads}{message}"))?;
        }
        Ok(())
    }
}

fn show(arguments: &[Argument]) -> String {
    format!("with {:?}", Vec::from_iter(arguments.iter().map(|argument| argument.0)))
}

fn compare(reference: &Observed, seen: Result<Run, Fault>) -> Result<(), String> {
    match (reference, seen) {
        (Ok((result, _)), Ok(run)) if run.result != *result => {
            Err(format!("the result is {}, not {result}", run.result))
        }
        (Ok((_, output)), Ok(run)) if run.stdout != *output => {
            let at = output.iter().zip(&run.stdout).take_while(|(a, b)| a == b).count();
            Err(format!("memory differs at offset {}", at as i64 - EXCHANGE_BYTES as i64))
        }
        (Ok(_), Ok(_)) => Ok(()),
        (Err(fault), Ok(_)) => Err(format!("this fault is lost: {fault}")),
        (Err(wanted), Err(fault))
            if fault.cause == wanted.cause || matches!(fault.cause, Cause::Deferred(_)) =>
        {
            Ok(())
        }
        (_, Err(fault)) => Err(fault.to_string()),
    }
}

impl Build<'_> {
    pub fn report(&self, function: &str) -> &vliw::report::FunctionReport {
        let found = self.compiled.functions.iter().find(|report| report.name == function);
        found.unwrap_or_else(|| panic!("`{function}` was not compiled"))
    }

    /// Every count up to two more than the deepest pipeline's stages, then a sample of the counts
    /// that fill an unrolled one, with every remainder.
    fn trip_counts(&self, function: &str) -> Vec<i64> {
        let stages = |own: &LoopReport| own.outcome.as_ref().map_or(1, |done| done.stages);
        let all = self.report(function).loops.iter().map(stages).max().unwrap_or(1) + 2;
        let sample = (all + 1..all * LARGEST_UNROLLING + 16).step_by(5);
        (0..=all).chain(sample).map(i64::from).collect()
    }
}
