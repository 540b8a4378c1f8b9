//! What a simulation counts.

use super::Machine;
use super::decode::Program;
use vliw_emit::{Image, Label};
use vliw_ir::{Flags, InstrId, Opcode, PrimaryMap};

/// A run that reached its end.
#[derive(Clone, Debug)]
pub struct Run {
    /// As [`Outcome::result`](crate::Outcome::result).
    pub result: i64,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// From the entry function's first cycle through that of its return.
    pub cycles: u64,
    /// The same for the outermost calls of the measured function, or 0 if none is named.
    pub measured_cycles: u64,
    /// Cycles in which a wide instruction waited.
    pub stalls: u64,
    /// Operations that took effect, so neither nops nor those with a false guard.
    pub operations: u64,
    /// How many of those were spills or fills.
    pub executed_spill_ops: u64,
    /// For each routine of the image, the counts of each wide instruction.
    pub profile: Vec<PrimaryMap<Label, WideCounts>>,
    /// How often each instruction of the target took effect.
    pub instructions: PrimaryMap<InstrId, u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WideCounts {
    pub issues: u64,
    pub stalls: u64,
    /// Its issues and stalls, and the idle cycles, branch penalties and host calls that follow it.
    pub cycles: u64,
}

impl Run {
    /// The cycles spent in software-pipelined loops, prologues and epilogues included.
    pub fn pipelined_cycles(&self, image: &Image) -> u64 {
        let wides = image.routines.iter().flat_map(|routine| routine.code.values());
        let counts = self.profile.iter().flat_map(PrimaryMap::values);
        wides.zip(counts).filter(|(wide, _)| wide.pipelined).map(|(_, counts)| counts.cycles).sum()
    }
}

pub struct Counters {
    /// By index in [`Program::cycles`], and in [`Program::steps`].
    pub wides: Vec<WideCounts>,
    pub steps: Vec<u64>,
    measured_routine: Option<usize>,
    measured_cycles: u64,
    /// The depth and the start of the outermost running call of that routine.
    measuring: Option<(usize, u64)>,
}

impl Counters {
    pub fn new(program: &Program, measured_routine: Option<usize>) -> Counters {
        let wides = vec![WideCounts::default(); program.cycles.len()];
        let steps = vec![0; program.steps.len()];
        Counters { wides, steps, measured_routine, measured_cycles: 0, measuring: None }
    }

    pub fn enter(&mut self, routine: usize, depth: usize, now: u64) {
        if self.measured_routine == Some(routine) {
            self.measuring.get_or_insert((depth, now));
        }
    }

    /// Ends the call at `depth`, and all deeper ones.
    pub fn leave(&mut self, depth: usize, now: u64) {
        if let Some((_, start)) = self.measuring.take_if(|(own, _)| *own >= depth) {
            self.measured_cycles += now - start;
        }
    }
}

impl Machine<'_> {
    pub(super) fn report(mut self, result: i64) -> Run {
        let cycles = self.registers.board.elapsed();
        self.counters.leave(0, cycles);
        let Counters { wides, steps, measured_cycles, .. } = self.counters;
        let mut instructions: PrimaryMap<_, _> = self.target.instrs.keys().map(|_| 0).collect();
        let mut executed_spill_ops = 0;
        for (step, &count) in self.program.steps.iter().zip(&steps) {
            if let Opcode::Target(instr) = step.source.opcode {
                instructions[instr] += count;
            }
            if step.source.flags.intersects(Flags::SPILL | Flags::FILL) {
                executed_spill_ops += count;
            }
        }
        let routines = self.program.routines.iter();
        let profile = routines.map(|code| &wides[code.start..][..code.routine.code.len()]);
        let outcome = self.process.host.outcome(result, steps.iter().sum());
        Run {
            result,
            stdout: outcome.stdout,
            stderr: outcome.stderr,
            cycles,
            measured_cycles,
            stalls: wides.iter().map(|counts| counts.stalls).sum(),
            operations: outcome.steps,
            executed_spill_ops,
            profile: profile.map(|counts| counts.iter().copied().collect()).collect(),
            instructions,
        }
    }
}
