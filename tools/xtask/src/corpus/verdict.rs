//! Judges one program on every machine.

use super::program::{Native, Program};
use crate::oracle::{self, Referee};
use anyhow::{Result, anyhow, ensure};
use std::panic::{self, AssertUnwindSafe};
use vliw::ir::{Module, Operand};
use vliw::sim::Cause;
use vliw::{Compiled, Error, MachineOptions, Options, RunOptions, Target};

/// Several times what the longest program takes.
const CYCLE_LIMIT: u64 = 500_000_000;

/// How a program that needs no C library may still end.
const ENDINGS: [&str; 2] = ["abort", "exit"];

#[derive(Clone)]
pub enum Verdict {
    Pass {
        on_referee: bool,
        /// Functions that were compiled more simply for the checker's sake.
        simplified: usize,
    },
    /// The compiler or the simulator said what it cannot do.
    Refused(String),
    /// A wrong result, a fault, an internal error or a panic.
    Wrong(String),
    /// clang does not compile the program, or it fails natively.
    LeftOut,
}

pub struct Judge {
    pub targets: Vec<Target>,
    pub options: Options,
    pub referee: Option<Referee>,
}

impl Judge {
    /// One verdict for each target.
    pub fn verdicts(&self, program: &Program) -> Result<Vec<Verdict>> {
        let all = |verdict| Ok(vec![verdict; self.targets.len()]);
        let expected =
            if program.native == Native::Output { program.native_output()? } else { None };
        if program.native == Native::Output && expected.is_none() {
            return all(Verdict::LeftOut);
        }
        // The built-in machines have pointers of one width, so they can share the import.
        let verdicts = match program.load(&self.targets[0]) {
            Ok(module) => {
                let judge = |target| self.verdict(&module, target, expected.as_deref());
                Vec::from_iter(self.targets.iter().map(judge))
            }
            Err(error) if error.is::<Error>() => all(failure(&error))?,
            Err(error) => match error.downcast_ref() {
                Some(vliw_llvm::Error::Rejected { .. }) if program.native == Native::Excuse => {
                    return all(Verdict::LeftOut);
                }
                _ => return Err(error),
            },
        };
        let passes = verdicts.iter().all(|verdict| matches!(verdict, Verdict::Pass { .. }));
        if !passes && program.native == Native::Excuse && program.native_output()?.is_none() {
            return all(Verdict::LeftOut);
        }
        Ok(verdicts)
    }

    fn verdict(&self, module: &Module, target: &Target, expected: Option<&[u8]>) -> Verdict {
        let attempt = || {
            let compiled = vliw::compile(module, target, &self.options)?;
            simulate(&compiled, expected)?;
            let referee = self.referee.as_ref().filter(|_| target.name == oracle::MACHINE);
            let referee = referee.filter(|_| !needs_library(&compiled.module));
            let consulted = referee.map(|referee| consult(referee, &compiled)).transpose()?;
            let simplified = compiled.functions.iter().filter(|own| !own.unproved.is_empty());
            Ok(Verdict::Pass { on_referee: consulted.is_some(), simplified: simplified.count() })
        };
        panic::catch_unwind(AssertUnwindSafe(attempt))
            .unwrap_or_else(|_| Err(anyhow!("a panic")))
            .unwrap_or_else(|error| failure(&error))
    }
}

fn simulate(compiled: &Compiled, expected: Option<&[u8]>) -> Result<()> {
    let run = RunOptions { step_limit: CYCLE_LIMIT, ..RunOptions::default() };
    let machine = MachineOptions { cycle_limit: CYCLE_LIMIT, ..MachineOptions::default() };
    let image = compiled.image()?;
    let is_right = |stdout: &[u8]| expected.is_none_or(|expected| expected == stdout);
    match vliw::sim::simulate(&image, compiled.target, &run, &machine) {
        Ok(done) if done.result == 0 && is_right(&done.stdout) => Ok(()),
        Err(fault) if matches!(fault.cause, Cause::CycleLimit(_)) => {
            Err(Error::Fault(fault).into())
        }
        _ => {
            // This run is held against the interpreter, and so names the pass at fault.
            let done = compiled.run_image(&image, &run, &machine)?;
            ensure!(done.result == 0, "the result is {}, on the interpreter too", done.result);
            Err(anyhow!("the output is not the native one, on the interpreter too"))
        }
    }
}

fn needs_library(module: &Module) -> bool {
    let operands = module.functions.iter().flat_map(|own| own.ops()).flat_map(|op| op.operands());
    let in_code = operands.filter_map(|operand| match operand {
        Operand::Symbol(symbol, _) => Some(symbol),
        _ => None,
    });
    let in_data = module.globals.iter().flat_map(|own| &own.relocations).map(|own| own.symbol);
    let defined = module.defined_symbols();
    in_code
        .chain(in_data)
        .any(|used| !defined.contains(used) && !ENDINGS.contains(&module.name(used)))
}

fn consult(referee: &Referee, compiled: &Compiled) -> Result<()> {
    referee.run(&compiled.assembly()?, false)?.require(0)
}

fn failure(error: &anyhow::Error) -> Verdict {
    let message = format!("{error:#}");
    match error.downcast_ref() {
        Some(Error::Source(_)) => Verdict::Refused(message),
        Some(Error::Fault(fault)) if matches!(fault.cause, Cause::UnknownSymbol(_)) => {
            Verdict::Refused(message)
        }
        _ => Verdict::Wrong(message),
    }
}
