//! Where the host meets the calling convention: it calls the entry function, and answers calls of
//! the C library.

use super::places::Place;
use super::registers::Registers;
use super::scoreboard::Writer;
use super::{Checked, JUNK, Machine, broken};
use crate::Cause;
use crate::host::{HostArgs, HostFunction, Reply};
use crate::memory::{Memory, STACK_TOP};
use vliw_ir::eval::{Datum, Kind};
use vliw_ir::{Reg, Type};
use vliw_target::{Convention, Location, Role, Target};

/// What every host function costs, from the cycle after its call through its return.
const HOST_CYCLES: u64 = 20;

/// The words that a value of type `ty` fills, lowest first.
fn split(bits: u64, ty: Type, word: Type) -> impl Iterator<Item = Datum> {
    let count = ty.bytes().div_ceil(word.bytes());
    (0..count).map(move |index| Datum::bits(bits >> (index * word.bits()) & word.mask()))
}

/// The inverse of [`split`].
fn join<E>(ty: Type, word: Type, mut part: impl FnMut(u32) -> Result<u64, E>) -> Result<u64, E> {
    let mut indices = 0..ty.bytes().div_ceil(word.bytes());
    indices
        .try_fold(0, |bits, index| Ok(bits | (part(index)? & word.mask()) << (index * word.bits())))
}

impl Machine<'_> {
    /// Calls the entry function.
    pub(super) fn start(&mut self, args: &[Datum]) -> Checked<()> {
        let Target { convention, word, window, .. } = self.target;
        let types = &self.code.routine.param_types;
        let (locations, slots) = convention.locate(types, types.len(), *word);
        let area = convention.slot_offset(slots.max(convention.arguments.len() as u32), *word);
        let top =
            STACK_TOP.saturating_sub((area as u64).next_multiple_of(Convention::STACK_ALIGNMENT));
        match self.target.with_role(Role::AllocateStack) {
            Some(_) => self.allocated_stack = Some(top),
            None => self.registers.poke(self.place(convention.stack_pointer), Datum::bits(top))?,
        }
        let inherited =
            window.as_ref().map(|own| convention.arguments.len().max(own.least as usize));
        self.enter(self.code, None, inherited.unwrap_or(0))?;
        for ((location, &ty), &datum) in locations.into_iter().zip(types).zip(args) {
            match location {
                Location::Float(reg) => self.set_float(reg, datum, ty)?,
                Location::Slot(first) => {
                    for (slot, part) in (first..).zip(split(datum.to_bits(ty), ty, *word)) {
                        self.pass_in_slot(slot, part)?;
                    }
                }
            }
        }
        self.link(Writer::default())
    }

    fn pass_in_slot(&mut self, slot: u32, part: Datum) -> Checked<()> {
        let Target { convention, word, .. } = self.target;
        if let Some(&reg) = convention.parameters.get(slot as usize) {
            return self.registers.poke(self.place(reg), part);
        }
        let address = self.stack_pointer().wrapping_add_signed(convention.slot_offset(slot, *word));
        Ok(self.process.memory.store(address, word.bytes(), 1, part.bits)?)
    }

    fn set_float(&mut self, reg: Reg, datum: Datum, ty: Type) -> Checked<()> {
        let file = &self.target.files[self.target.registers[reg].file];
        let keeps_format = file.holds.contains(&Type::F80);
        let datum = if keeps_format { datum } else { Datum::bits(datum.to_bits(ty)) };
        self.registers.poke(self.place(reg), datum)
    }

    /// The first result of the entry function, which is returning.
    pub(super) fn entry_result(&self) -> Checked<i64> {
        let Target { convention, word, .. } = self.target;
        let Some(&ty) = self.code.routine.result_types.first() else { return Ok(0) };
        let read = |reg: Option<&Reg>, ty: Type| {
            let Some(&reg) = reg else { return broken("the result has no register") };
            let datum = self.registers.peek(self.place(reg))?;
            Ok(Cause::unless_defined(datum, "the result").and(Ok(datum.to_bits(ty)))?)
        };
        let bits = match convention.float_results.first().filter(|_| ty.is_float()) {
            Some(reg) => read(Some(reg), ty)?,
            None => join(ty, *word, |index| read(convention.results.get(index as usize), *word))?,
        };
        Ok(ty.signed(bits))
    }

    /// Returns the program's result if the call ends it.
    pub(super) fn call_host(&mut self, function: HostFunction) -> Checked<Option<i64>> {
        let (program, code) = (self.program, self.code);
        let mut args = Passed {
            target: self.target,
            registers: &self.registers,
            place: &|reg| program.homes.place(reg, &code.rings),
            stack_pointer: self.stack_pointer(),
            types: Vec::new(),
            named: usize::MAX,
        };
        let reply = self.process.host.call(function, &mut self.process.memory, &mut args)?;
        self.destroy_scratch();
        match reply {
            Reply::Exit(result) => return Ok(Some(result)),
            Reply::Integer(number) => self.receive(Datum::bits(number as u64), Type::I64)?,
            Reply::Float(datum) if datum.kind == Kind::F32 => self.receive(datum, Type::F32)?,
            Reply::Float(datum) => self.receive(datum, Type::F64)?,
        }
        let state = self.target.window.as_ref().and_then(|window| window.state);
        for reg in self.target.convention.link.into_iter().chain(state) {
            self.registers.poke(self.place(reg), Datum::bits(JUNK & self.target.word.mask()))?;
        }
        self.registers.board.now += HOST_CYCLES;
        self.at += 1;
        Ok(None)
    }

    fn receive(&mut self, datum: Datum, ty: Type) -> Checked<()> {
        let Target { convention, word, .. } = self.target;
        if let Some(&reg) = convention.float_results.first().filter(|_| ty.is_float()) {
            return self.set_float(reg, datum, ty);
        }
        for (&reg, part) in
            convention.results_received.iter().zip(split(datum.to_bits(ty), ty, *word))
        {
            // A caller that wants no result need not have the register in its window.
            _ = self.registers.poke(self.place(reg), part);
        }
        Ok(())
    }
}

/// The arguments of a call, as its callee finds them.
struct Passed<'a> {
    target: &'a Target,
    registers: &'a Registers<'a>,
    place: &'a dyn Fn(Reg) -> Place,
    stack_pointer: u64,
    /// The types of those that have been read.
    types: Vec<Type>,
    named: usize,
}

impl Passed<'_> {
    fn register(&self, reg: Reg, ty: Type) -> Result<u64, Cause> {
        let datum = self.registers.peek((self.place)(reg)).map_err(|cause| *cause)?;
        Cause::unless_defined(datum, "an argument").and(Ok(datum.to_bits(ty)))
    }
}

impl HostArgs for Passed<'_> {
    fn next(&mut self, ty: Type, memory: &Memory) -> Result<u64, Cause> {
        let Target { convention, word, .. } = self.target;
        let index = self.types.len();
        self.types.push(ty);
        let first = match convention.locate(&self.types, self.named, *word).0[index] {
            Location::Float(reg) => return self.register(reg, ty),
            Location::Slot(first) => first,
        };
        let on_stack = index >= self.named && convention.variadics_on_stack;
        join(ty, *word, |part| match convention.arguments.get((first + part) as usize) {
            Some(&reg) if !on_stack => self.register(reg, *word),
            _ => {
                let offset = convention.slot_offset(first + part, *word);
                memory.load(self.stack_pointer.wrapping_add_signed(offset), word.bytes(), 1)
            }
        })
    }

    fn begin_variadic(&mut self) {
        self.named = self.types.len();
    }
}
