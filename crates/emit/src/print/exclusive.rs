//! Declarations for an assembler that checks dependences within a cycle.
//!
//! Two operations of one cycle may clash over a register only if their guards exclude each other.
//! The checker has proved that they do; the assembler cannot, and has to be told.

use super::Printer;
use crate::{Argument, Operation, Storage, WideInstruction};
use vliw_target::{Role, Target, Use};

impl Printer<'_> {
    pub(super) fn declare_exclusive_guards(
        &self,
        out: &mut String,
        routine: usize,
        wide: &WideInstruction,
    ) {
        if self.exclusive_guards.is_empty() {
            return;
        }
        let mut guarded = wide.operations.iter().filter_map(|op| Some((op, op.guard?.0)));
        while let Some((first, p)) = guarded.next() {
            for (second, q) in guarded.clone() {
                if p != q && clashes(first, second, self.target) {
                    let [p, q] = [p, q].map(|guard| self.storage(routine, guard));
                    out.push('\t');
                    self.exclusive_guards.fill(out, &[&p, &q]);
                    out.push('\n');
                }
            }
        }
    }
}

/// Whether `second` writes a result of `first`, or reads it before it is ready.
fn clashes(first: &Operation, second: &Operation, target: &Target) -> bool {
    let Some((producer, consumer)) = first.instr(target).zip(second.instr(target)) else {
        return false;
    };
    let is_real = |result: Storage| match result {
        Storage::Register(reg) => target.registers[reg].constant.is_none(),
        Storage::Virtual(_) => false,
    };
    let mut results = producer.results.iter().zip(&first.results);
    producer.role() != Some(Role::Check)
        && results.any(|(spec, &result)| {
            let is_late = |used_as: Use| {
                target.issue.latency(spec.timed_as, consumer.class, used_as, false) > 0
            };
            let mut args = consumer.args.iter().zip(&second.args);
            let read = args.find(|(_, arg)| **arg == Argument::Storage(result));
            let written = || second.results.contains(&result);
            is_real(result) && read.map_or_else(written, |(arg, _)| is_late(arg.used_as))
        })
}
