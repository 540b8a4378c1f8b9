//! Instructions whose meaning is an expression, and the flow of undefined and deferred values.

use super::decode::{Action, Output, Step};
use super::recipe::Primitive;
use super::registers::fields;
use super::{Checked, JUNK, Machine};
use crate::Cause;
use vliw_ir::eval::{self, Datum, Kind};
use vliw_ir::{InstrId, Opcode, Type};
use vliw_target::Use;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn compute(&mut self, step: &Step, instr: InstrId) -> Checked<()> {
        let Some(primitive) = &self.program.recipes.of[instr].whole else {
            return self.compute_in_steps(step, instr);
        };
        let mut args = [Datum::bits(0); 3];
        for (arg, &(place, used_as)) in args.iter_mut().zip(&step.inputs) {
            *arg = self.registers.read(place, step.reader, used_as)?;
        }
        let result = self.primitive(step, primitive, &args)?;
        let Some(output) = step.outputs.first() else { return Ok(()) };
        self.deliver(step, output, result)
    }

    fn compute_in_steps(&mut self, step: &Step, instr: InstrId) -> Checked<()> {
        for (value, &(place, used_as)) in self.values.iter_mut().zip(&step.inputs) {
            *value = self.registers.read(place, step.reader, used_as)?;
        }
        self.follow(step, instr)
    }

    /// Follows the recipe of `instr`, whose operands have been read.
    #[inline(always)]
    fn follow(&mut self, step: &Step, instr: InstrId) -> Checked<()> {
        let recipe = &self.program.recipes.of[instr];
        for primitive in &recipe.primitives {
            let args = [0, 1, 2].map(|arg| fields(&self.values[primitive.args[arg] as usize]));
            self.values[primitive.result as usize] = self.primitive(step, primitive, &args)?;
        }
        if let Some((element, align)) = recipe.pair.filter(|_| !step.speculative) {
            let address = self.values[element as usize].bits & self.target.word.mask();
            if !address.is_multiple_of(align) {
                return Err(Cause::Misaligned { address, align }.into());
            }
        }
        for (output, &element) in step.outputs.iter().zip(&recipe.outputs) {
            self.deliver(step, output, fields(&self.values[element as usize]))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn primitive(
        &mut self,
        step: &Step,
        primitive: &Primitive,
        args: &[Datum; 3],
    ) -> Checked<Datum> {
        let &Primitive { opcode, ty, from, arity, result, .. } = primitive;
        let args = &args[..arity.into()];
        match opcode {
            Opcode::Load => return self.load(args[0], ty, step.speculative),
            Opcode::Store => {
                return self.store(args[0], args[1], ty, step.speculative).and(Ok(args[1]));
            }
            Opcode::Recip | Opcode::RSqrt => {
                self.values[result as usize + 1] = eval::needs_refining(ty, args);
            }
            _ => {}
        }
        match eval::evaluate(opcode, ty, from, args) {
            Ok(datum) if datum.kind != Kind::Undefined => Ok(fields(&datum)),
            // Outside its domain an instruction still gives some bits.
            Ok(_) if args.iter().all(|arg| arg.is_defined()) => {
                Ok(Datum::typed(ty, JUNK & ty.mask()))
            }
            Ok(datum) if opcode.is_division() && !step.speculative => {
                Ok(Cause::unless_defined(args[1], "the divisor").and(Ok(datum))?)
            }
            Ok(datum) => Ok(datum),
            Err(_) if step.speculative => Ok(Datum::DEFERRED),
            Err(error) => Err(Cause::from(error).into()),
        }
    }

    /// Writes a result in the form that its register holds.
    #[inline(always)]
    pub(super) fn deliver(&mut self, step: &Step, output: &Output, datum: Datum) -> Checked<()> {
        let datum = match datum.kind {
            Kind::Bits => Datum::bits(datum.bits | output.junk),
            Kind::Undefined => datum,
            Kind::Deferred => self.pass_on_deferred(step, output)?,
            _ if output.keeps_format => datum,
            _ => Datum::bits(datum.to_bits(output.ty) | output.junk),
        };
        let Some(place) = output.place else { return Ok(()) };
        self.registers.write(place, fields(&datum), output.writer)
    }

    #[cold]
    fn pass_on_deferred(&self, step: &Step, output: &Output) -> Checked<Datum> {
        match self.target.speculation.as_ref().is_some_and(|own| own.marks_every_operation) {
            true if !step.speculative => Err(Cause::Deferred("an operand").into()),
            false if output.ty == Type::I1 => Ok(Datum::bits(0)),
            _ => Ok(Datum::DEFERRED),
        }
    }

    /// An operation whose guard is junk may or may not happen, so whatever it writes is junk too.
    /// Only a speculative one may be in that position.
    #[cold]
    pub(super) fn execute_blindly(&mut self, step: &Step, guard: Datum) -> Checked<()> {
        let (Action::Compute(instr), true) = (step.action, step.speculative) else {
            return Ok(Cause::unless_defined(guard, "the guard").map(drop)?);
        };
        if !self.target.instrs[instr].stores {
            return step.outputs.iter().try_for_each(|output| self.deliver(step, output, guard));
        }
        for (value, &(place, used_as)) in self.values.iter_mut().zip(&step.inputs) {
            let is_data = used_as == Use::Data;
            *value = if is_data { guard } else { self.registers.peek(place)? };
        }
        self.follow(step, instr)
    }
}
