//! Runs compiled code on the simulator and holds it against the interpreter.

use crate::custom::spelled_out;
use crate::{Compiled, Error, Options, PASSES, compile};
use vliw_emit::Image;
use vliw_ir::{Module, Properties};
use vliw_report::RunReport;
use vliw_sim::{Cause, Fault, MachineOptions, Run, RunOptions};

/// A result and what was printed on the way.
type Observed = (i64, Vec<u8>);

fn is_selected(module: &Module) -> bool {
    module.functions.iter().any(|function| function.properties.contains(Properties::SELECTED))
}

impl Compiled<'_> {
    /// Simulates the program, and checks that it does what its source does.
    pub fn run(&self, run: &RunOptions, machine: &MachineOptions) -> Result<RunReport, Error> {
        let image = self.image()?;
        Ok(RunReport::new(&self.functions, &image, &self.run_image(&image, run, machine)?))
    }

    /// As [`Compiled::run`], with the simulator's full counts.
    pub fn run_image(
        &self,
        image: &Image,
        run: &RunOptions,
        machine: &MachineOptions,
    ) -> Result<Run, Error> {
        let simulate = || vliw_sim::simulate(image, self.target, run, machine);
        // Machine code that was read from a file has no source to be held against.
        if is_selected(&self.source) {
            return Ok(simulate()?);
        }
        let expected = vliw_sim::interpret(&spelled_out(&self.source, self.target), run)?;
        let expected = (expected.result, expected.stdout);
        match simulate() {
            Ok(done) if (done.result, &done.stdout) == (expected.0, &expected.1) => Ok(done),
            Err(fault) if is_limit(&fault) => Err(fault.into()),
            _ => Err(self.blame(&expected, run, machine)),
        }
    }

    /// A program without `main` is a library, and has nothing to run unless an entry is named.
    pub(crate) fn should_run(&self, run: &RunOptions) -> bool {
        run.entry != RunOptions::default().entry || self.source.function(&run.entry).is_some()
    }

    fn observe(&self, run: &RunOptions, machine: &MachineOptions) -> Result<Observed, Error> {
        if !is_selected(&self.module) {
            return Ok(vliw_sim::interpret(&spelled_out(&self.module, self.target), run)
                .map(|done| (done.result, done.stdout))?);
        }
        Ok(vliw_sim::simulate(&self.image()?, self.target, run, machine)
            .map(|done| (done.result, done.stdout))?)
    }

    /// Runs the program after each pass in turn, to name the first that changed what it does.
    fn blame(&self, expected: &Observed, run: &RunOptions, machine: &MachineOptions) -> Error {
        if let Err(mistake) = self.target.test_expansions() {
            return mistake.into();
        }
        let first = self
            .options
            .start_after
            .as_ref()
            .and_then(|name| PASSES.iter().position(|pass| pass.name == name))
            .map_or(0, |at| at + 1);
        let mut is_padded = false;
        let wrong = PASSES[first..].iter().find_map(|pass| {
            is_padded |= pass.name == "pad";
            let options = Options {
                stop_after: Some(pass.name.into()),
                profile: None,
                ..self.options.clone()
            };
            let machine = MachineOptions {
                check_timing: machine.check_timing && is_padded,
                ..machine.clone()
            };
            let message = match compile(&self.source, self.target, &options)
                .and_then(|stage| stage.observe(run, &machine))
            {
                Ok(seen) if seen == *expected => return None,
                Ok(seen) if seen.0 == expected.0 => "the program's output has changed".into(),
                Ok(seen) => {
                    format!("the result is {}, where the interpreter gives {}", seen.0, expected.0)
                }
                Err(error) => error.to_string(),
            };
            Some((pass.name, message))
        });
        let (pass, message) =
            wrong.unwrap_or(("simulate", "two runs of the same code differ".into()));
        Error::Internal { pass: pass.into(), function: None, message }
    }
}

/// Whether the simulator stopped at a limit of the run, or could not do what it was asked.
fn is_limit(fault: &Fault) -> bool {
    matches!(
        fault.cause,
        Cause::CycleLimit(_) | Cause::MemoryLimit(_) | Cause::StackOverflow | Cause::Misuse(_)
    )
}
