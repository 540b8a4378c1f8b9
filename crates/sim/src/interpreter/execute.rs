//! The inner loop: the steps of one function, up to its next call or return.

use super::Frame;
use super::decode::{Code, Exit, NO_RESULT, Step};
use crate::Cause;
use crate::memory::Memory;
use vliw_ir::eval::{Datum, DivisionByZero, evaluate, needs_refining};
use vliw_ir::{Opcode, Properties, Type};

pub struct Executor<'a> {
    pub registers: &'a mut [Datum],
    pub memory: &'a mut Memory,
    pub scratch: &'a mut Vec<Datum>,
    pub pointer: Type,
}

impl Executor<'_> {
    /// Returns the call or return that it stopped at, or `None` when it has no steps left.
    pub(super) fn run<'c>(
        mut self,
        frame: &mut Frame<'c>,
        steps_left: &mut u64,
    ) -> Result<Option<&'c Step>, Cause> {
        let code = frame.code;
        while *steps_left > 0 {
            let step = &code.steps[frame.next];
            frame.next += 1;
            *steps_left -= 1;
            if let Some((register, skip_on)) = step.guard {
                let guard = self.registers[register as usize];
                if !guard.is_defined() || (guard.bits & 1 == 1) == skip_on {
                    self.skip(code, step, guard)?;
                    continue;
                }
            }
            let exits = || &code.details[step.detail as usize].exits;
            match step.opcode {
                Opcode::Load => self.registers[step.result as usize] = self.load(step)?,
                Opcode::Store => self.store(step)?,
                Opcode::Jump => frame.next = self.leave(&exits()[0]),
                Opcode::Switch | Opcode::JumpTable => {
                    frame.next = self.leave(self.choose(code, step)?);
                }
                Opcode::Call | Opcode::Return => return Ok(Some(step)),
                Opcode::VaStart => {
                    self.registers[step.result as usize] = Datum::bits(frame.variadic)
                }
                Opcode::Trap => return Err(Cause::Trap),
                Opcode::Recip | Opcode::RSqrt => self.estimate(code, step)?,
                _ => {
                    self.registers[step.result as usize] = match self.compute(step) {
                        Ok(result) => result,
                        Err(_) if step.speculative => Datum::DEFERRED,
                        Err(error) => return Err(error.into()),
                    }
                }
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn arg(&self, step: &Step, index: usize) -> Datum {
        self.registers[step.args[index] as usize]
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
    fn compute(&self, step: &Step) -> Result<Datum, DivisionByZero> {
        let (a, b) = (self.arg(step, 0), self.arg(step, 1));
        macro_rules! specialise {
            (integer: $($integer:ident)*; double: $($double:ident)*; unary: $($unary:ident)*) => {
                match (step.opcode, step.ty, step.from) {
                    $((Opcode::$integer, ty @ Type::Int(_), _) => {
                        evaluate(Opcode::$integer, ty, ty, &[a, b])
                    })*
                    $((Opcode::$double, Type::F64, _) => {
                        evaluate(Opcode::$double, Type::F64, Type::F64, &[a, b])
                    })*
                    $((Opcode::$unary, ty @ Type::Int(_), from @ Type::Int(_)) => {
                        evaluate(Opcode::$unary, ty, from, &[a])
                    })*
                    _ => self.compute_any(step),
                }
            };
        }
        specialise! {
            integer: Add Sub Mul And Or Xor Shl LShr AShr Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge;
            double: FAdd FSub FMul;
            unary: Copy Zext Sext Trunc
        }
    }

    #[inline(never)]
    fn compute_any(&self, step: &Step) -> Result<Datum, DivisionByZero> {
        let args = [0, 1, 2].map(|index| self.arg(step, index));
        evaluate(step.opcode, step.ty, step.from, &args[..step.arity.into()])
    }

    fn estimate(&mut self, code: &Code, step: &Step) -> Result<(), Cause> {
        let args = [0, 1].map(|index| self.arg(step, index));
        self.registers[step.result as usize] = self.compute_any(step)?;
        let second = code.details[step.detail as usize].results[1];
        self.registers[second as usize] = needs_refining(step.ty, &args[..step.arity.into()]);
        Ok(())
    }

    #[inline(always)]
    fn address(&self, step: &Step) -> Result<u64, Cause> {
        Ok(Cause::unless_defined(self.arg(step, 0), "the address")? & self.pointer.mask())
    }

    #[inline(always)]
    fn load(&self, step: &Step) -> Result<Datum, Cause> {
        let load = |address| self.memory.load(address, step.ty.bytes(), step.align.into());
        match self.address(step).and_then(load) {
            Ok(bits) => Ok(Datum::typed(step.ty, bits & step.ty.mask())),
            Err(_) if step.speculative => Ok(Datum::DEFERRED),
            Err(cause) => Err(cause),
        }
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
        if exit.overlapping {
            self.scratch.clear();
            self.scratch.extend(exit.moves.iter().map(|&(_, from)| self.registers[from as usize]));
            for (&(to, _), &datum) in exit.moves.iter().zip(&*self.scratch) {
                self.registers[to as usize] = datum;
            }
        } else {
            for &(to, from) in &exit.moves {
                self.registers[to as usize] = self.registers[from as usize];
            }
        }
        exit.step
    }
}
