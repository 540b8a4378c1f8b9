//! Gives each tested function a caller that reads its arguments from standard input, so that the
//! compiler knows none of them, and writes its results and all arrays to standard output.

use super::calls::{self, Argument, Calls, Expected, MEMORY_BYTES};
use super::directives::File;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use vliw::emit::Image;
use vliw::ir::{Function, Module, Type};
use vliw::modulo::LoopReport;
use vliw::sim::{self, Cause, Fault};
use vliw::{Compiled, Error, MachineOptions, Options, Run, RunOptions, Target};

/// How many trips of a loop one pass of its kernel may stand for.
const LARGEST_UNROLLING: u32 = 4;
/// Room for each argument's bits and offset mask, and later for the results.
const EXCHANGE_BYTES: usize = 512;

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
    let mut text = format!("func call.{name}() -> i64 {{\n");
    _ = writeln!(text, "n: word = call @read(0:i32, @exchange, {EXCHANGE_BYTES}:word)");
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
    _ = writeln!(text, "{results} {equals} call @{name}({params})\nfirst = 0");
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
    text + "return first\n}\n"
}

fn run_options(function: &str, arguments: &[Argument]) -> RunOptions {
    let words = arguments.iter().flat_map(|&(bits, is_offset)| [bits, -i64::from(is_offset)]);
    RunOptions {
        stdin: words.flat_map(i64::to_le_bytes).collect(),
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
        let mut module = vliw::parse(&text, file.name, target)?;
        module.globals.last_mut().expect("the arrays come last").bytes = calls::memory();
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
        let run = run_options(calls.function, &lists[0]);
        sim::simulate(&build.image, self.target, &run, &MachineOptions::default())
    }

    pub fn check_calls(&mut self, build: &Build, text: &str) -> Result<(), String> {
        let calls = Calls::parse(text);
        let types = self.parameters(calls.function);
        let counts = if calls.has_trips() { build.trip_counts(calls.function) } else { vec![0] };
        for trips in counts {
            for arguments in calls.argument_lists(&types, trips) {
                let bits = Vec::from_iter(arguments.iter().map(|argument| argument.0));
                self.check_call(build, calls.function, arguments, calls.expected(trips))
                    .map_err(|message| format!("{}{bits:?}: {message}", calls.function))?;
            }
        }
        Ok(())
    }

    fn check_call(
        &mut self,
        build: &Build,
        function: &str,
        arguments: Vec<Argument>,
        expected: Expected,
    ) -> Result<(), String> {
        let run = run_options(function, &arguments);
        let reference = self.reference.entry((function.into(), arguments)).or_insert_with(|| {
            sim::interpret(&build.compiled.source, &run).map(|done| (done.result, done.stdout))
        });
        match (&*reference, expected) {
            (Err(_), Expected::Fault) | (Ok(_), Expected::Same) => {}
            (Ok((result, _)), Expected::Result((value, _))) if *result == value => {}
            (Ok((result, _)), _) => return Err(format!("the interpreter returns {result}")),
            (Err(fault), _) => return Err(format!("the interpreter stops: {fault}")),
        }
        let can_defer = self.target.with_role(vliw::target::Role::Check).is_some();
        for defer_loads in [false].into_iter().chain(can_defer.then_some(true)) {
            let machine =
                MachineOptions { defer_loads, cycle_limit: 1 << 20, ..Default::default() };
            let seen = sim::simulate(&build.image, self.target, &run, &machine);
            let loads = if defer_loads { "with deferred loads, " } else { "" };
            compare(reference, seen).map_err(|message| format!("{loads}{message}"))?;
        }
        Ok(())
    }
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
