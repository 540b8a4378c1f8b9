//! Which instructions of a machine have run.

use vliw_ir::{EntitySet, InstrId};
use vliw_sim::Run;
use vliw_target::{Role, Target};

/// The options under which [`kernels::instructions`](crate::kernels::instructions) reach them all.
pub const OPTIONS: [&str; 2] = ["order=both", "pipeline=off"];

pub struct Coverage<'a> {
    target: &'a Target,
    ran: EntitySet<InstrId>,
}

impl<'a> Coverage<'a> {
    pub fn new(target: &'a Target) -> Self {
        Coverage { target, ran: EntitySet::new() }
    }

    pub fn add(&mut self, run: &Run) {
        self.ran.extend(run.instructions.iter().filter(|(_, count)| **count > 0).map(|(id, _)| id));
    }

    /// The text and meaning of each instruction that has not run, but for the trap, which no run
    /// survives.
    pub fn missing(&self) -> Vec<String> {
        let instrs = self.target.instrs.iter().filter(|&(id, _)| !self.ran.contains(id));
        let missing =
            instrs.map(|(_, instr)| instr).filter(|instr| instr.role() != Some(Role::Trap));
        missing.map(|instr| format!("`{}`, which does `{}`", instr.asm, instr.does)).collect()
    }
}
