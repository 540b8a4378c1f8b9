//! The contents of the registers. Every access by an operation goes through the scoreboard.

use super::decode::{Code, Program};
use super::places::{LOCALS, OUTGOING, PRIVATE, Place, RINGS, Ring, SHARED};
use super::scoreboard::{Reader, Scoreboard, Stamp, Writer};
use super::{Checked, JUNK, broken};
use std::ops::Range;
use vliw_ir::eval::Datum;
use vliw_ir::{EntityRef, Type};
use vliw_target::{Order, Target, Use};

#[derive(Clone, Copy)]
pub struct Cell {
    pub datum: Datum,
    pub stamp: Stamp,
}

impl From<Datum> for Cell {
    fn from(datum: Datum) -> Cell {
        Cell { datum, stamp: Stamp::default() }
    }
}

/// A copy made field by field. The host stalls on one wide load of fields that it has just stored.
#[inline(always)]
pub fn fields(datum: &Datum) -> Datum {
    Datum { bits: datum.bits, high: datum.high, kind: datum.kind }
}

#[derive(Clone, Copy, Default)]
struct Bank {
    base: usize,
    size: usize,
    /// How far a ring has turned. It is below `size`, or 0.
    shift: usize,
}

pub struct Registers<'a> {
    pub board: Scoreboard<'a>,
    /// The shared bank, then the window and the private bank of each call in progress.
    pub cells: Vec<Cell>,
    banks: Vec<Bank>,
    /// The banks of the callers.
    outer: Vec<Bank>,
    reads_first: bool,
    /// The writes of the open cycle. Where operands are read first, they have yet to happen.
    writes: Vec<(usize, Datum, Writer)>,
}

impl<'a> Registers<'a> {
    /// Scratch registers start undefined, and the others with junk that a callee can save.
    pub fn new(target: &'a Target, program: &Program, strict: bool) -> Self {
        let mut cells = vec![Cell::from(Datum::UNDEFINED); program.homes.shared];
        for (reg, register) in &target.registers {
            let (home, file) = (program.homes.of[reg], &target.files[register.file]);
            let width = if file.widest == Type::F80 { Type::I64 } else { file.widest };
            let junk = Datum::bits(JUNK.rotate_left(reg.index() as u32) & width.mask());
            if home.bank() == SHARED && !target.convention.scratch.contains(reg) {
                cells[home.offset()].datum = register.constant.unwrap_or(junk);
            }
        }
        cells.extend(program.constants.iter().copied().map(Cell::from));
        let mut banks = vec![Bank::default(); RINGS + target.files.len()];
        banks[SHARED].size = cells.len();
        let board = Scoreboard::new(&target.issue, strict);
        let reads_first = target.issue.order == Order::ReadsFirst;
        Registers { board, cells, banks, outer: Vec::new(), reads_first, writes: Vec::new() }
    }

    /// The index in `cells` that `place` names at present.
    #[inline(always)]
    pub fn locate(&self, place: Place) -> Checked<usize> {
        let Bank { base, size, shift } = self.banks[place.bank()];
        if place.offset() >= size {
            return broken("a register lies outside the window");
        }
        let turned = place.offset() + shift;
        Ok(base + if turned >= size { turned - size } else { turned })
    }

    /// The contents of a register, without waiting for them.
    #[inline]
    pub fn peek(&self, place: Place) -> Checked<Datum> {
        Ok(fields(&self.cells[self.locate(place)?].datum))
    }

    /// Sets a register between cycles.
    pub fn poke(&mut self, place: Place, datum: Datum) -> Checked<()> {
        let index = self.locate(place)?;
        self.cells[index] = datum.into();
        Ok(())
    }

    #[inline(always)]
    pub fn read(&mut self, place: Place, reader: Reader, used_as: Use) -> Checked<Datum> {
        let cell = &self.cells[self.locate(place)?];
        self.board.read(&cell.stamp, reader, used_as)?;
        Ok(fields(&cell.datum))
    }

    #[inline(always)]
    pub fn write(&mut self, place: Place, datum: Datum, writer: Writer) -> Checked<()> {
        let index = self.locate(place)?;
        self.writes.push((index, fields(&datum), writer));
        if self.reads_first { Ok(()) } else { self.commit(index, datum, writer) }
    }

    #[inline(always)]
    fn commit(&mut self, index: usize, datum: Datum, writer: Writer) -> Checked<()> {
        let cell = &mut self.cells[index];
        self.board.write(&cell.stamp, writer)?;
        *cell = Cell { datum: fields(&datum), stamp: Stamp { cycle: self.board.now, writer } };
        Ok(())
    }

    /// Issues the open cycle and completes its writes. Returns the cycles that it waited.
    #[inline]
    pub fn close_cycle(&mut self) -> Checked<u64> {
        let stall = self.board.issue()?;
        if self.reads_first {
            for write in 0..self.writes.len() {
                let (index, datum, writer) = self.writes[write];
                self.commit(index, datum, writer)?;
            }
        } else if stall > 0 {
            for &(index, ..) in &self.writes {
                self.cells[index].stamp.cycle = self.board.now;
            }
        }
        self.writes.clear();
        Ok(stall)
    }

    /// The cells of a bank.
    pub fn extent(&self, bank: usize) -> Range<usize> {
        self.banks[bank].base..self.banks[bank].base + self.banks[bank].size
    }

    /// The cells of the running call's window, however much of it is open.
    pub fn window(&self) -> Range<usize> {
        self.banks[LOCALS].base..self.banks[PRIVATE].base
    }

    pub fn undefine(&mut self, indices: impl IntoIterator<Item = usize>) {
        indices.into_iter().for_each(|index| self.cells[index].datum = Datum::UNDEFINED);
    }

    /// Starts a call with undefined registers, of whose window only `inherited` are open.
    pub fn push(&mut self, code: &Code, stacked: usize, inherited: usize) {
        self.outer.extend_from_slice(&self.banks);
        let (base, frame) = (self.cells.len(), &code.routine.frame);
        let window = inherited.max(frame.locals as usize + frame.outgoing as usize);
        let private = stacked + code.routine.virtuals.len();
        self.cells.resize(base + window + private, Datum::UNDEFINED.into());
        self.banks[PRIVATE] = Bank { base: base + window, size: private, shift: 0 };
        self.banks[LOCALS] = Bank { base, size: inherited, shift: 0 };
        self.banks[OUTGOING] = Bank { base: base + frame.locals as usize, size: 0, shift: 0 };
        self.lay_rings(&code.rings);
    }

    /// Gives the caller its banks back. The callee's cells stay until they are truncated.
    pub fn pop(&mut self) {
        let start = self.outer.len() - self.banks.len();
        self.banks.copy_from_slice(&self.outer[start..]);
        self.outer.truncate(start);
    }

    /// The host memory that the calls in progress take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[self.banks[SHARED].size..]) + size_of_val(&self.outer[..])
    }

    pub fn open_window(&mut self, code: &Code) {
        self.banks[LOCALS].size = code.routine.frame.locals as usize;
        self.banks[OUTGOING].size = code.routine.frame.outgoing as usize;
        self.lay_rings(&code.rings);
    }

    fn lay_rings(&mut self, rings: &[Ring]) {
        for ring in rings {
            let under = self.banks[ring.first.bank()];
            let size = if under.size == 0 { 0 } else { ring.size };
            self.banks[ring.bank()] =
                Bank { base: under.base + ring.first.offset(), size, shift: 0 };
        }
    }

    pub fn rotate(&mut self, rings: &[Ring]) {
        for ring in rings {
            let Bank { size, shift, .. } = &mut self.banks[ring.bank()];
            *shift =
                if *shift < ring.step { *shift + *size } else { *shift }.saturating_sub(ring.step);
        }
    }

    /// What the rings held is lost, since its new name depends on the number of passes.
    pub fn reset_rotation(&mut self, rings: &[Ring]) {
        self.lay_rings(rings);
        rings.iter().for_each(|ring| self.undefine(self.extent(ring.bank())));
    }
}
