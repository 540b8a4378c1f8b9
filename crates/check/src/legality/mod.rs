//! The machine's rules, which concern the output alone.
//!
//! Two operations that would clash if both acted are not an error here. They are returned as
//! [`Rivals`], and the equivalence proof, which knows the guards, shows that they never both act.

mod delay;
mod hazards;
mod issue;
mod latency;
mod operands;
mod ports;
mod window;

use crate::error::{Blame, Cause, Site, Verdict};
use vliw_ir::{Function, Op, Properties};
use vliw_target::Target;

/// Two operations of one block whose guards must never both be true.
#[derive(Clone, Copy)]
pub struct Rivals {
    pub first: usize,
    /// The later one, and what is wrong if both act.
    pub second: Blame,
}

/// The code under test.
#[derive(Clone, Copy)]
struct Code<'a> {
    function: &'a Function,
    target: &'a Target,
    /// Whether no pass is still to come.
    finished: bool,
}

impl<'a> Code<'a> {
    fn is_allocated(&self) -> bool {
        self.function.properties.contains(Properties::ALLOCATED)
    }

    /// The cycles from a transfer to the first operation at its destination.
    fn transfer_cost(&self, op: &Op) -> u32 {
        let classes = &self.target.issue.classes;
        op.instr().map_or(0, |_| 1 + classes[self.target.class(op)].taken_penalty)
    }

    fn sites(self) -> impl Iterator<Item = (Site, &'a Op)> {
        self.function.layout.iter().flat_map(move |&block| {
            let ops = self.function.blocks[block].ops.iter().enumerate();
            ops.map(move |(index, op)| (Site { block, index }, op))
        })
    }
}

pub fn check(function: &Function, target: &Target, finished: bool) -> Verdict<Vec<Rivals>> {
    let code = Code { function, target, finished };
    let mut rivals = Vec::new();
    for (site, op) in code.sites() {
        operands::check(code, site.block, op).map_err(|cause| site.blame(cause))?;
        site.ensure(!finished || op.place.is_some(), Cause::BadPlace)?;
    }
    for (position, &block) in function.layout.iter().enumerate() {
        if function.blocks[block].is_scheduled() {
            delay::check(code, block)?;
            issue::check(code, block, function.layout.get(position + 1).copied())?;
            hazards::check(code, block, &mut rivals)?;
        }
    }
    window::check(code)?;
    if finished {
        latency::check(code, &mut rivals)?;
        ports::check(code)?;
    }
    Ok(rivals)
}
