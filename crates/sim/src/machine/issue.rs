//! The main loop: one wide instruction after another.

use super::addresses::code_number;
use super::decode::{Action, Step};
use super::trace::Tracer;
use super::{Checked, Machine, broken};
use crate::Cause;
use vliw_ir::eval::Datum;
use vliw_ir::{Flags, Type};
use vliw_target::{Order, Staging, Use};

/// What the open cycle does once it has issued.
#[derive(Default)]
pub struct Effects {
    /// The transfer of control, and the index of its step.
    pub transfer: Option<(Transfer, usize)>,
    /// A transfer that has issued, and how many of its delay slots are still to run.
    delayed: Option<((Transfer, usize), u32)>,
    pub rotates: bool,
    pub resets_rotation: bool,
    /// The cycles left until the window that an instruction has asked for is open.
    pub window_delay: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Transfer {
    Jump(u64),
    Call(u64),
    Return,
    /// A failed check, whose penalty has been paid.
    Recover(u64),
}

impl Machine<'_> {
    /// Runs to the end of the program and returns its result.
    pub(super) fn run(&mut self, cycle_limit: u64, mut tracer: Option<Tracer>) -> Checked<i64> {
        let (program, by_slot) = (self.program, self.target.issue.order == Order::BySlot);
        loop {
            let (at, opened) = (self.at, self.registers.board.now);
            let Some(wide) = program.cycles[at].wide else {
                return broken("control runs past the end of the function");
            };
            if self.registers.board.elapsed() >= cycle_limit {
                return Err(Cause::CycleLimit(cycle_limit).into());
            }
            for index in program.cycles[at].steps.clone() {
                self.step = Some(index);
                self.execute(&program.steps[index], index)?;
                if by_slot && self.effects.transfer.is_some() {
                    break;
                }
            }
            let stall = self.registers.close_cycle()?;
            self.complete_stores()?;
            if let Some(tracer) = &mut tracer {
                tracer.cycle(self, stall)?;
            }
            self.registers.board.now += 1 + u64::from(wide.idle);
            self.rename(opened + stall);
            let end = match self.due_transfer()? {
                Some((transfer, step)) => self.transfer(transfer, step)?,
                None => {
                    self.at += 1;
                    None
                }
            };
            let counts = &mut self.counters.wides[at];
            counts.issues += 1;
            counts.stalls += stall;
            counts.cycles += self.registers.board.now - opened;
            if let Some(result) = end {
                return Ok(result);
            }
        }
    }

    #[inline(always)]
    fn execute(&mut self, step: &Step, index: usize) -> Checked<()> {
        if let Some(most) = step.held_above
            && self.prologue_counter()? > most.into()
        {
            return Ok(());
        }
        if let Some((predicate, negated)) = step.guard {
            let guard = self.registers.read(predicate, step.reader, Use::Guard)?;
            if !guard.is_defined() {
                return self.execute_blindly(step, guard);
            }
            if (guard.bits & 1 != 0) == negated {
                return if step.clears { self.clear_predicates(step) } else { Ok(()) };
            }
        }
        self.counters.steps[index] += 1;
        if step.contends {
            self.registers.board.contend(step.reader.class);
        }
        match step.action {
            Action::Compute(instr) => self.compute(step, instr),
            Action::Role(role) => self.perform(step, role, index),
        }
    }

    /// The transfer that moves control now that a cycle has ended.
    #[inline(always)]
    fn due_transfer(&mut self) -> Checked<Option<(Transfer, usize)>> {
        let (transfer, left) = match (self.effects.transfer.take(), self.effects.delayed.take()) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => return broken("a transfer is taken in a delay slot"),
            (None, Some((transfer, left))) => (transfer, left - 1),
            (Some(transfer), None) => {
                let step = &self.program.steps[transfer.1];
                let delay = self.target.issue.classes[step.reader.class].delay_slots;
                (transfer, if step.source.flags.contains(Flags::DELAYED) { delay } else { 0 })
            }
        };
        self.effects.delayed = (left > 0).then_some((transfer, left));
        Ok((left == 0).then_some(transfer))
    }

    fn prologue_counter(&self) -> Checked<u64> {
        let staging = self.target.loops.and_then(|loops| loops.pipelining);
        let Some((_, Staging::Suppression { prologue })) = staging else { return Ok(0) };
        let contents = self.registers.peek(self.place(prologue.register))?;
        Ok(prologue.decode(Cause::unless_defined(contents, "the prologue counter")?))
    }

    fn clear_predicates(&mut self, step: &Step) -> Checked<()> {
        let mut predicates = step.outputs.iter().filter(|output| output.ty == Type::I1);
        predicates.try_for_each(|output| self.deliver(step, output, Datum::bits(0)))
    }

    /// Applies what the cycle that issued at `issued` did to the names of registers.
    #[inline]
    fn rename(&mut self, issued: u64) {
        if std::mem::take(&mut self.effects.rotates) {
            self.registers.rotate(&self.code.rings);
        }
        if std::mem::take(&mut self.effects.resets_rotation) {
            self.registers.reset_rotation(&self.code.rings);
        }
        if let Some(delay) = self.effects.window_delay {
            let left = delay.saturating_sub(self.registers.board.now - issued);
            self.effects.window_delay = (left > 0).then_some(left);
            if left == 0 {
                self.registers.open_window(self.code);
            }
        }
    }

    /// Returns the program's result if the transfer ends it.
    fn transfer(&mut self, transfer: Transfer, index: usize) -> Checked<Option<i64>> {
        let step = &self.program.steps[index];
        self.step = Some(index);
        if !matches!(transfer, Transfer::Recover(_)) {
            let penalty = self.target.issue.classes[step.reader.class].taken_penalty;
            self.registers.board.now += u64::from(penalty);
        }
        match transfer {
            Transfer::Call(address) => self.call(step, address),
            Transfer::Return => self.leave(),
            Transfer::Jump(address) | Transfer::Recover(address) => {
                let own = self.code.start..self.code.start + self.code.routine.code.len();
                let Some(number) = code_number(address).filter(|number| own.contains(number))
                else {
                    return broken(format!("a jump to {address:#x} leaves the function"));
                };
                self.at = number;
                Ok(None)
            }
        }
    }
}
