//! The inner loop: the steps of one function, up to its next call or return.

use super::Frame;
use super::decode::{Code, Exit, NO_RESULT, Register, Step};
use crate::Cause;
use crate::memory::Memory;
use vliw_ir::eval::{Datum, DivisionByZero, evaluate, needs_refining};
use vliw_ir::{Opcode, Properties, Type};

/// The call or return that was reached, or `None` when no steps are left.
type Stop<'c> = Result<Option<&'c Step>, Cause>;

pub struct Executor<'a> {
    pub registers: &'a mut [Datum],
    pub memory: &'a mut Memory,
    pub scratch: &'a mut Vec<Datum>,
    pub pointer: Type,
}

impl Executor<'_> {
    pub(super) fn run<'c>(self, frame: &mut Frame<'c>, steps_left: &mut u64) -> Stop<'c> {
        // Working on copies lets the two counters stay in the host's registers.
        let (mut local_frame, mut local_steps) = (*frame, *steps_left);
        let stop = self.run_steps(&mut local_frame, &mut local_steps);
        (frame.next, *steps_left) = (local_frame.next, local_steps);
        stop
    }

    #[inline(always)]
    fn run_steps<'c>(mut self, frame: &mut Frame<'c>, steps_left: &mut u64) -> Stop<'c> {
        let code = frame.code;
        while *steps_left > 0 {
            let step = &code.steps[frame.next];
            frame.next += 1;
            *steps_left -= 1;
            if let Some((register, skip_on)) = step.guard {
                let guard = self.get(register);
                if !guard.is_defined() || (guard.bits & 1 == 1) == skip_on {
                    self.skip(code, step, guard)?;
                    continue;
                }
            }
            let exits = || &code.details[step.detail as usize].exits;
            match step.opcode {
                Opcode::Load => self.load(step)?,
                Opcode::Store => self.store(step)?,
                Opcode::Jump => frame.next = self.leave(&exits()[0]),
                Opcode::Switch | Opcode::JumpTable => {
                    frame.next = self.leave(self.choose(code, step)?);
                }
                Opcode::Call | Opcode::Return => return Ok(Some(step)),
                Opcode::VaStart => self.set(step.result, Datum::bits(frame.variadic)),
                Opcode::Trap => return Err(Cause::Trap),
                Opcode::Recip | Opcode::RSqrt => self.estimate(code, step)?,
                _ => self.compute(step)?,
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn arg(&self, step: &Step, index: usize) -> Datum {
        self.get(step.args[index])
    }

    /// Field by field, as is `set`: a wide read of narrow writes would stall the host's processor.
    #[inline(always)]
    fn get(&self, register: Register) -> Datum {
        let Datum { bits, high, kind } = self.registers[register as usize];
        Datum { bits, high, kind }
    }

    #[inline(always)]
    fn set(&mut self, register: Register, datum: Datum) {
        let target = &mut self.registers[register as usize];
        (target.bits, target.high, target.kind) = (datum.bits, datum.high, datum.kind);
    }

    /// Passes a step whose guard is false or bad.
    #[inline(always)]
    fn skip(&mut self, code: &Code, step: &Step, guard: Datum) -> Result<(), Cause> {
        let has_result = step.result != NO_RESULT;
        if !(step.speculative && has_result) {
            Cause::unless_defined(guard, "the guard")?;
        }
        if has_result && (!guard.is_defined() || code.function.properties.contains(Properties::SSA))
        {
            let junk =
                if guard.is_defined() { Datum::UNDEFINED } else { Datum { bits: 0, ..guard } };
            self.registers[step.result as usize] = junk;
            let results = &code.details[step.detail as usize].results;
            results.iter().for_each(|&result| self.registers[result as usize] = junk);
        }
        Ok(())
    }

    /// Each common operation gets its own copy of the evaluator, in which all else folds away.
    #[inline(always)]
    fn compute(&mut self, step: &Step) -> Result<(), DivisionByZero> {
        let (a, b) = (self.arg(step, 0), self.arg(step, 1));
        macro_rules! specialise {
            (integer: $($integer:ident)*; double: $($double:ident)*; unary: $($unary:ident)*) => {
                match (step.opcode, step.ty, step.from) {
                    $((Opcode::$integer, ty @ Type::Int(_), _) => {
                        self.set(step.result, evaluate(Opcode::$integer, ty, ty, &[a, b])?)
                    })*
                    $((Opcode::$double, Type::F64, _) => {
                        self.set(step.result, evaluate(Opcode::$double, Type::F64, Type::F64, &[a, b])?)
                    })*
                    $((Opcode::$unary, ty @ Type::Int(_), from @ Type::Int(_)) => {
                        self.set(step.result, evaluate(Opcode::$unary, ty, from, &[a])?)
                    })*
                    _ => self.compute_any(step)?,
                }
            };
        }
        specialise! {
            integer: Add Sub Mul And Or Xor Shl LShr AShr Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge;
            double: FAdd FSub FMul;
            unary: Copy Zext Sext Trunc
        }
        Ok(())
    }

    #[inline(never)]
    fn compute_any(&mut self, step: &Step) -> Result<(), DivisionByZero> {
        let args = [self.arg(step, 0), self.arg(step, 1), self.arg(step, 2)];
        match evaluate(step.opcode, step.ty, step.from, &args[..step.arity.into()]) {
            Err(_) if step.speculative => self.set(step.result, Datum::DEFERRED),
            result => self.set(step.result, result?),
        }
        Ok(())
    }

    fn estimate(&mut self, code: &Code, step: &Step) -> Result<(), Cause> {
        let args = [0, 1].map(|index| self.arg(step, index));
        self.compute_any(step)?;
        let second = code.details[step.detail as usize].results[1];
        self.registers[second as usize] = needs_refining(step.ty, &args[..step.arity.into()]);
        Ok(())
    }

    #[inline(always)]
    fn address(&self, step: &Step) -> Result<u64, Cause> {
        Ok(Cause::unless_defined(self.arg(step, 0), "the address")? & self.pointer.mask())
    }

    #[inline(always)]
    fn load(&mut self, step: &Step) -> Result<(), Cause> {
        let load = |address| self.memory.load(address, step.ty.bytes(), step.align.into());
        match self.address(step).and_then(load) {
            Ok(bits) => self.set(step.result, Datum::typed(step.ty, bits & step.ty.mask())),
            Err(_) if step.speculative => self.set(step.result, Datum::DEFERRED),
            Err(cause) => return Err(cause),
        }
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, step: &Step) -> Result<(), Cause> {
        let (address, datum) = (self.address(step)?, self.arg(step, 1));
        Cause::unless_defined(datum, "the stored value")?;
        self.memory.store(address, step.ty.bytes(), step.align.into(), datum.to_bits(step.ty))
    }

    fn choose<'c>(&self, code: &'c Code, step: &Step) -> Result<&'c Exit, Cause> {
        let bits =
            Cause::unless_defined(self.arg(step, 0), "the value switched on")? & step.ty.mask();
        let detail = &code.details[step.detail as usize];
        let index = match detail.cases.binary_search_by_key(&bits, |case| case.0) {
            _ if step.opcode == Opcode::JumpTable => usize::try_from(bits).unwrap_or(usize::MAX),
            Ok(case) => detail.cases[case].1,
            Err(_) => 0,
        };
        detail.exits.get(index).ok_or(Cause::NoTableEntry(bits))
    }

    /// Passes the arguments of an edge, all at once, and returns the step that it leads to.
    #[inline(always)]
    fn leave(&mut self, exit: &Exit) -> usize {
        exit.taken.set(exit.taken.get() + 1);
        if exit.overlapping {
            self.scratch.clear();
            self.scratch.extend(exit.moves.iter().map(|&(_, from)| self.registers[from as usize]));
            for (&(to, _), &datum) in exit.moves.iter().zip(&*self.scratch) {
                self.registers[to as usize] = datum;
            }
        } else {
            for &(to, from) in &exit.moves {
                self.set(to, self.get(from));
            }
        }
        exit.step
    }
}
