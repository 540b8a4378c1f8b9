//! Calls and returns.
//!
//! Only the registers that a call lists reach its callee, and only those that it lists as results
//! come back. Every other scratch register becomes undefined on the way in and on the way out.

use super::addresses::{Callee, code_address};
use super::decode::{Code, Step};
use super::places::{OUTGOING, SHARED};
use super::registers::Cell;
use super::scoreboard::{Stamp, Writer};
use super::{Checked, JUNK, Machine, broken};
use crate::Cause;
use smallvec::SmallVec;
use vliw_ir::eval::Datum;
use vliw_target::Convention;

/// What a return must find again.
pub struct Caller<'a> {
    /// The calling routine and its operation, unless this is the call of the entry function.
    site: Option<(&'a Code<'a>, &'a Step<'a>)>,
    /// The number of the wide instruction to return to.
    resume: usize,
    stack_pointer: u64,
}

impl Caller<'_> {
    fn link(&self) -> Datum {
        Datum::bits(code_address(self.resume))
    }
}

/// Cells on their way across a call or return, each with its index.
type Carried = SmallVec<[(usize, Cell); 8]>;

impl<'a> Machine<'a> {
    /// Returns the program's result if the call ends it.
    pub(super) fn call(&mut self, step: &'a Step<'a>, address: u64) -> Checked<Option<i64>> {
        if !self.stack_pointer().is_multiple_of(Convention::STACK_ALIGNMENT) {
            return broken("the stack pointer is misaligned at a call");
        }
        let code = match self.program.addresses.callee(address) {
            Callee::Routine(index) => &self.program.routines[index],
            Callee::Host(function) => return self.call_host(function),
            Callee::Missing => return Err(Cause::NotAFunction(address).into()),
        };
        let mut passed = Carried::new();
        for &(place, _) in &step.inputs[1..] {
            let index = self.registers.locate(place)?;
            passed.push((index, self.registers.cells[index]));
        }
        let (shared, outgoing) = (self.registers.extent(SHARED), self.registers.extent(OUTGOING));
        self.enter(code, Some((self.code, step)), outgoing.len())?;
        for (index, cell) in passed {
            if outgoing.contains(&index) {
                let local = self.registers.window().start + index - outgoing.start;
                self.registers.cells[local] = cell;
            } else if shared.contains(&index) {
                self.registers.cells[index] = cell;
            }
        }
        self.define_spare_parameters();
        self.link(step.writer).map(|()| None)
    }

    /// Starts `code` with `inherited` registers in its window.
    pub(super) fn enter(
        &mut self,
        code: &'a Code<'a>,
        site: Option<(&'a Code<'a>, &'a Step<'a>)>,
        inherited: usize,
    ) -> Checked<()> {
        let (stack_pointer, memory) = (self.stack_pointer(), &self.process.memory);
        if stack_pointer < memory.stack_floor() || self.registers.bytes() as u64 > memory.limit() {
            return Err(Cause::StackOverflow.into());
        }
        self.callers.push(Caller { site, resume: self.at + 1, stack_pointer });
        self.saved.extend(code.preserved.iter().map(|&index| self.registers.cells[index].datum));
        self.registers.undefine(code.scratch.iter().copied());
        self.registers.push(code, self.program.homes.private, inherited);
        self.counters.enter(code.index, self.callers.len(), self.registers.board.elapsed());
        (self.code, self.at) = (code, code.start);
        Ok(())
    }

    /// A variadic function stores all its parameter registers, not knowing which were passed.
    fn define_spare_parameters(&mut self) {
        let spare = self.target.convention.parameters.iter().filter(|_| self.code.routine.variadic);
        for &reg in spare {
            let home = self.program.homes.of[reg];
            let index = self.registers.extent(home.bank()).start + home.offset();
            if let Some(cell) = self.registers.cells.get_mut(index) {
                cell.datum = if cell.datum.is_defined() { cell.datum } else { Datum::bits(JUNK) };
            }
        }
    }

    /// Writes the link and the window state of the call that has just been made.
    pub(super) fn link(&mut self, writer: Writer) -> Checked<()> {
        let stamp = Stamp { cycle: self.registers.board.now - 1, writer };
        let state = self.target.window.as_ref().and_then(|window| window.state);
        let link = self.callers.last().map_or(Datum::UNDEFINED, Caller::link);
        for (reg, datum) in [(self.target.convention.link, link), (state, self.window_state())] {
            if let Some(reg) = reg {
                let index = self.registers.locate(self.place(reg))?;
                self.registers.cells[index] = Cell { datum, stamp };
            }
        }
        Ok(())
    }

    /// A word that differs between the calls in progress.
    fn window_state(&self) -> Datum {
        Datum::bits((JUNK ^ self.callers.len() as u64) & self.target.word.mask())
    }

    /// Where a return would go now.
    pub(super) fn return_address(&mut self, step: &Step) -> Checked<Datum> {
        match self.target.convention.link {
            Some(link) => self.implicit(step, link),
            None => Ok(self.callers.last().map_or(Datum::UNDEFINED, Caller::link)),
        }
    }

    /// Checks that a return goes where its call came from, into that call's window.
    pub(super) fn check_linkage(&mut self, step: &Step) -> Checked<()> {
        let is_prepared = !step.inputs.is_empty();
        let address = if is_prepared { self.operand(step, 0)? } else { self.return_address(step)? };
        if Some(address) != self.callers.last().map(Caller::link) {
            return broken("the return address is not that of the call");
        }
        let state = self.target.window.as_ref().and_then(|window| window.state);
        match state.map(|state| self.implicit(step, state)).transpose()? {
            Some(state) if state != self.window_state() => {
                broken("the window state is not restored")
            }
            _ => Ok(()),
        }
    }

    /// Returns the program's result if the entry function is left.
    pub(super) fn leave(&mut self) -> Checked<Option<i64>> {
        self.counters.leave(self.callers.len(), self.registers.board.elapsed());
        let Some(caller) = self.callers.pop() else { return broken("there is no caller") };
        self.allocated_stack = self.allocated_stack.and(Some(caller.stack_pointer));
        if self.stack_pointer() != caller.stack_pointer {
            return broken("the stack pointer is not restored at a return");
        }
        self.check_preserved()?;
        let Some((code, step)) = caller.site else { return self.entry_result().map(Some) };
        let window = self.registers.window();
        self.registers.pop();
        (self.code, self.at, self.effects.window_delay) = (code, caller.resume, None);
        let outgoing = self.registers.extent(OUTGOING);
        let mut received = Carried::new();
        for place in step.outputs.iter().filter_map(|output| output.place) {
            let index = self.registers.locate(place)?;
            let is_renamed = outgoing.contains(&index);
            let source = if is_renamed { window.start + index - outgoing.start } else { index };
            received.push((index, self.registers.cells[source]));
        }
        self.registers.cells.truncate(window.start);
        self.destroy_scratch();
        received.into_iter().for_each(|(index, cell)| self.registers.cells[index] = cell);
        Ok(None)
    }

    /// What a call does to the registers of the running routine.
    pub(super) fn destroy_scratch(&mut self) {
        self.registers.undefine(self.code.scratch.iter().copied());
        self.registers.undefine(self.registers.extent(OUTGOING));
    }

    fn check_preserved(&mut self) -> Checked<()> {
        let start = self.saved.len() - self.code.preserved.len();
        let mut pairs = self.code.preserved.iter().zip(self.saved.drain(start..));
        let cells = &self.registers.cells;
        match pairs.find(|&(&index, old)| old.is_defined() && cells[index].datum != old) {
            None => Ok(()),
            Some((&index, _)) => {
                let homes = self.program.homes.of.iter();
                let own = homes.filter(|(_, home)| (home.bank(), home.offset()) == (SHARED, index));
                let name: String = own.map(|(reg, _)| &*self.target.registers[reg].name).collect();
                broken(format!("preserved register `{name}` is not restored at a return"))
            }
        }
    }
}
