//! Tries a description out: its expansions on numbers, then a set of small programs that together
//! need every generic operation and every part of the calling convention.

mod operations;

use crate::{Error, MachineOptions, Options, RunOptions, compile, parse};
use rayon::prelude::*;
use std::fmt;
use vliw_target::Target;

macro_rules! programs {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../conformance/", $name, ".vir")))),*] };
}

const PROGRAMS: [(&str, &str); 7] =
    programs!["loops", "pressure", "switches", "unaligned", "calls", "pointers", "variadics"];

/// How many of the programs that share a cause are named.
const NAMED: usize = 4;

/// What a valid description was seen to do.
#[derive(Clone, Debug)]
pub struct Conformance {
    pub name: String,
    pub instructions: usize,
    pub expansions: usize,
    /// The programs that ran as they do on the interpreter.
    pub passed: usize,
    /// Each cause for which programs were refused, with their names. Empty for a complete machine.
    pub lacks: Vec<(String, Vec<String>)>,
}

/// Fails on a wrong expansion, and on any program that compiles to wrong code.
pub fn check_target(target: &Target) -> Result<Conformance, Error> {
    target.test_expansions()?;
    let mut programs = operations::programs();
    programs.extend(PROGRAMS.map(|(name, text)| (name.to_owned(), text.to_owned())));
    let outcomes: Vec<_> =
        programs.par_iter().map(|(name, text)| run(target, name, text)).collect();
    let (instructions, expansions) = (target.instrs.len(), target.expansions.len());
    let mut report = Conformance {
        name: target.name.clone(),
        instructions,
        expansions,
        passed: 0,
        lacks: Vec::new(),
    };
    for ((name, _), outcome) in programs.into_iter().zip(outcomes) {
        match outcome {
            Ok(()) => report.passed += 1,
            Err(Error::Source(refusal)) => report.note(&refusal.message, name),
            Err(Error::Internal { pass, function, message }) => {
                return Err(Error::Internal {
                    pass,
                    function,
                    message: format!("in the program `{name}`: {message}"),
                });
            }
            Err(other) => return Err(other),
        }
    }
    Ok(report)
}

fn run(target: &Target, name: &str, text: &str) -> Result<(), Error> {
    let program = parse(text, &format!("{name}.vir"), target)?;
    let options = Options { keep: vec!["main".into()], ..Options::default() };
    compile(&program, target, &options)?
        .run(&RunOptions::default(), &MachineOptions::default())
        .map(drop)
}

impl Conformance {
    /// `refusal` starts with the function that it concerns.
    fn note(&mut self, refusal: &str, program: String) {
        let cause = refusal.split_once(": ").map_or(refusal, |parts| parts.1);
        match self.lacks.iter_mut().find(|lack| lack.0 == cause) {
            Some(lack) => lack.1.push(program),
            None => self.lacks.push((cause.to_owned(), vec![program])),
        }
    }
}

impl fmt::Display for Conformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Conformance { name, instructions, expansions, passed, lacks } = self;
        let refused: usize = lacks.iter().map(|lack| lack.1.len()).sum();
        writeln!(
            f,
            "{name}: valid, with {instructions} instructions and {expansions} tested expansions"
        )?;
        writeln!(
            f,
            "{passed} of {} conformance programs run, all with the right result",
            passed + refused
        )?;
        if refused > 0 {
            writeln!(
                f,
                "It is a partial machine. The others are refused, as is any program with the same need:"
            )?;
        }
        lacks.iter().try_for_each(|(cause, programs)| {
            let (named, others) = programs.split_at(programs.len().min(NAMED));
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            writeln!(f, "  {cause} ({}{more})", named.join(", "))
        })
    }
}
