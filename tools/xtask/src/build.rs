//! A test program, compiled and ready for the simulator or the referee.

use anyhow::{Result, ensure};
use vliw::emit::Image;
use vliw::{Compiled, MachineOptions, Options, Run, RunOptions, Target};
use vliw_testsuite::kernels::Kernel;

/// The function whose cycles are measured, as the referee does by default.
const MEASURED: &str = "kernel";

/// The machine that `--target` names, or else all the built-in ones.
pub fn machines(chosen: Option<&str>) -> Vec<&str> {
    let built_in = || vliw::targets::BUILT_IN.iter().map(|entry| entry.0).collect();
    chosen.map_or_else(built_in, |name| vec![name])
}

/// Likewise, without the built-in machines that cannot take LLVM IR with 64-bit pointers.
pub fn wide_machines(chosen: Option<&str>) -> Vec<&str> {
    let is_wide =
        |name: &&str| vliw::load_target(name).is_ok_and(|target| target.word.bits() == 64);
    machines(chosen).into_iter().filter(|name| chosen.is_some() || is_wide(name)).collect()
}

pub struct Build<'a> {
    pub compiled: Compiled<'a>,
    pub image: Image,
    pub expected: i64,
}

impl<'a> Build<'a> {
    /// `options` are `name=value` pairs.
    pub fn new(kernel: &Kernel, target: &'a Target, options: &str) -> Result<Build<'a>> {
        let program = vliw::parse(&kernel.text, &kernel.path.display().to_string(), target)?;
        let keep = vec!["main".into(), MEASURED.into()];
        let options = Options { keep, ..Options::from_pairs(options)? };
        let compiled = vliw::compile(&program, target, &options)?;
        Ok(Build { image: compiled.image()?, compiled, expected: kernel.expected })
    }

    /// Fails unless the run gives the expected result.
    pub fn simulate(&self, defer_loads: bool) -> Result<Run> {
        let measure = self.compiled.module.function(MEASURED).map(|_| MEASURED.into());
        let machine = MachineOptions { measure, defer_loads, ..MachineOptions::default() };
        let run = self.compiled.run_image(&self.image, &RunOptions::default(), &machine)?;
        ensure!(run.result == self.expected, "the result is {}, not {}", run.result, self.expected);
        Ok(run)
    }

    pub fn assembly(&self) -> String {
        vliw::emit::assembly(&self.image, self.compiled.target)
    }
}
