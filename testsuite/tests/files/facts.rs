//! The directives that are about the code itself.

use super::calls::Calls;
use super::directives::{Directive, File};
use super::driver::{Build, Program};
use vliw::ir::{Function, Op};
use vliw::modulo::{Form, Pipelined};
use vliw::report::{FunctionReport, explain};
use vliw::{Error, Options, Target};

type Verdict = Result<(), String>;

/// Two trip counts that fill any pipeline, and differ by a multiple of the usual numbers of copies.
const STEADY_TRIPS: [i64; 2] = [256, 424];

fn require(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(message()) }
}

pub fn check(file: &File, directive: &Directive, program: &Program, build: &Build) -> Verdict {
    let Directive { key, text, function, line, .. } = *directive;
    let explained = || explain(std::slice::from_ref(build.report(function)));
    match key {
        "expect" => expect(text, build.report(function)),
        "explain" => require(explained().contains(text), explained),
        "has" | "lacks" => {
            let code = assembly(build, function)?;
            let wrong = text.split('|').find(|own| code.contains(own.trim()) != (key == "has"));
            wrong.map_or(Ok(()), |own| Err(format!("wrong about `{}`\n{code}", own.trim())))
        }
        "cycles" => {
            let mut calls =
                file.directives("run", program.machine).map(|run| Calls::parse(run.text));
            let calls = calls.find(|calls| calls.function == function).ok_or("it is never run")?;
            let cycles = cycles_per_trip(program, build, &calls)?;
            require(cycles == text, || format!("a trip takes {cycles} cycles\n{}", explained()))
        }
        "place" => {
            let code = build.compiled.module.function(function).expect("it was compiled");
            require(is_placed(code, line, text), || {
                format!("not `{text}`\n{}", assembly(build, function).unwrap_or_default())
            })
        }
        _ => Ok(()),
    }
}

fn expect(facts: &str, report: &FunctionReport) -> Verdict {
    facts.split_whitespace().try_for_each(|fact| {
        let explained = || explain(std::slice::from_ref(report));
        require(holds(fact, report), || format!("`{fact}` does not hold\n{}", explained()))
    })
}

/// Facts about a compilation with more options than the file's `own`.
pub fn under(directive: &Directive, own: &str, program: &mut Program) -> Verdict {
    let (more, facts) = directive.text.split_once("->").ok_or("`->` is missing")?;
    let options = Options::from_pairs(&format!("{own} {more}"));
    let build = options.and_then(|options| program.compile(options));
    expect(facts, build.map_err(|error| error.to_string())?.report(directive.function))
}

/// The file is refused at the directive's line, with its text in the message.
pub fn refusal(file: &File, directive: &Directive, target: &Target) -> Verdict {
    let program = vliw::parse(file.text, file.name, target);
    match program.and_then(|program| vliw::compile(&program, target, &Options::default())) {
        Err(Error::Source(error)) => {
            let is_there = error.file == file.name && error.line == directive.line;
            require(is_there && error.message.contains(directive.text), || error.to_string())
        }
        Err(error) => Err(error.to_string()),
        Ok(_) => Err("it is accepted".into()),
    }
}

fn holds(fact: &str, report: &FunctionReport) -> bool {
    let pipelined = || report.loops.iter().filter_map(|own| own.outcome.as_ref().ok());
    let count = |test: fn(&Pipelined) -> bool| pipelined().filter(|own| test(own)).count() as u32;
    let (name, number) = fact.split_once('=').map_or((fact, None), |(name, number)| {
        (name, Some(number.parse::<u32>().expect("a fact's value is a number")))
    });
    let actual = match name {
        "ii" => return pipelined().any(|own| Some(own.ii) == number),
        "pipelined" => count(|_| true),
        "rotating" => count(|own| own.form == Form::Rotating),
        "expanded" => count(|own| matches!(own.form, Form::Explicit { copies: 2.. })),
        "speculative" => count(|own| own.speculative),
        "spills" => report.allocation.spills,
        _ => panic!("there is no fact `{name}`"),
    };
    number.map_or(actual > 0, |number| actual == number)
}

/// The part of the listing from the function's label to the next function's.
fn assembly(build: &Build, function: &str) -> Result<String, String> {
    let all = build.compiled.assembly().map_err(|error| error.to_string())?;
    let labels = |line: &str, name: &str| line.strip_suffix(':') == Some(name);
    let is_other =
        |line: &str| build.compiled.functions.iter().any(|report| labels(line, &report.name));
    let lines = all.lines().skip_while(|line| !labels(line, function)).skip(1);
    let lines = Vec::from_iter(lines.take_while(|line| !is_other(line)));
    require(!lines.is_empty(), || format!("`{function}` is not in the assembly"))?;
    Ok(lines.join("\n"))
}

fn cycles_per_trip(program: &Program, build: &Build, calls: &Calls) -> Result<String, String> {
    let cycles = |trips| program.measure(build, calls, trips).map_err(|fault| fault.to_string());
    let [few, many] = STEADY_TRIPS;
    let more = cycles(many)?.cycles as f64 - cycles(few)?.cycles as f64;
    Ok(((100.0 * more / (many - few) as f64).round() / 100.0).to_string())
}

/// Where the operations of `line` issue, against those of the line above.
fn is_placed(function: &Function, line: u32, place: &str) -> bool {
    let cycle = |op: &Op| op.place.expect("the code is scheduled").cycle;
    let any_pair = |test: &dyn Fn(&Op, &Op) -> bool| {
        function.layout.iter().map(|&block| &function.blocks[block].ops).any(|ops| {
            let own = ops.iter().filter(|op| op.line == line);
            own.into_iter()
                .any(|op| ops.iter().any(|other| other.line + 1 == line && test(op, other)))
        })
    };
    let rises = any_pair(&|op, exit| {
        !exit.edges.is_empty() && op.guard.is_none() && cycle(op) < cycle(exit)
    });
    match place {
        "rises" => rises,
        "stays" => !rises && function.ops().any(|op| op.line == line),
        "beside" => any_pair(&|op, other| {
            let both_guarded = op.guard.is_some() && other.guard.is_some();
            both_guarded && cycle(op) == cycle(other)
        }),
        _ => panic!("there is no place `{place}`"),
    }
}
