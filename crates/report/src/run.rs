//! The outcome of a simulation.

use crate::{FunctionReport, LoopSummary};
use serde::Serialize;
use std::fmt;
use vliw_emit::Image;
use vliw_sim::Run;

/// The object that `vliw run --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct RunReport {
    pub result: i64,
    pub stdout: String,
    pub cycles: u64,
    pub measured_cycles: u64,
    pub stalls: u64,
    /// The cycles spent in software-pipelined loops.
    pub pipelined_cycles: u64,
    pub operations: u64,
    pub wide_instructions: usize,
    pub spills: u32,
    pub fills: u32,
    pub executed_spill_ops: u64,
    pub loops: Vec<LoopSummary>,
}

impl RunReport {
    pub fn new(functions: &[FunctionReport], image: &Image, run: &Run) -> RunReport {
        let (spills, fills) = spills_and_fills(functions);
        RunReport {
            result: run.result,
            stdout: String::from_utf8_lossy(&run.stdout).into_owned(),
            cycles: run.cycles,
            measured_cycles: run.measured_cycles,
            stalls: run.stalls,
            pipelined_cycles: run.pipelined_cycles(image),
            operations: run.operations,
            wide_instructions: wide_instructions(image),
            spills,
            fills,
            executed_spill_ops: run.executed_spill_ops,
            loops: LoopSummary::all(functions),
        }
    }
}

pub(crate) fn wide_instructions(image: &Image) -> usize {
    image.routines.iter().map(|routine| routine.code.len()).sum()
}

pub(crate) fn spills_and_fills(functions: &[FunctionReport]) -> (u32, u32) {
    let stats = functions.iter().map(|function| &function.allocation);
    stats.fold((0, 0), |(spills, fills), own| (spills + own.spills, fills + own.fills))
}

/// Everything but what the program itself printed.
impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |part: u64| part as f64 / self.cycles.max(1) as f64;
        writeln!(f, "result  {}", self.result)?;
        write!(f, "cycles  {}", self.cycles)?;
        if self.measured_cycles > 0 {
            write!(f, " ({} in the measured function)", self.measured_cycles)?;
        }
        writeln!(
            f,
            ", {:.2} operations each, {:.0}% in pipelined loops",
            share(self.operations),
            100.0 * share(self.pipelined_cycles)
        )?;
        writeln!(
            f,
            "code    {} wide instructions, {} spills, {} fills",
            self.wide_instructions, self.spills, self.fills
        )?;
        if self.loops.is_empty() {
            return Ok(());
        }
        let mut table = crate::table(["loop", "II", "ResMII", "RecMII", "stages", ""]);
        for one in &self.loops {
            let numbers = [one.ii, one.res_mii, one.rec_mii, one.stages]
                .map(|number| if number == 0 { "-".into() } else { number.to_string() });
            let note = one
                .reason
                .as_ref()
                .map_or(String::new(), |reason| format!("not pipelined: {reason}"));
            table.add_row(
                [format!("{}:{}", one.function, one.line)].into_iter().chain(numbers).chain([note]),
            );
        }
        writeln!(f, "\n{}", table.trim_fmt())
    }
}
