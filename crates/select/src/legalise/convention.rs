//! The calling convention and the fixed part of the stack frame.
//!
//! From the stack pointer up, a frame holds the callee's area and outgoing arguments, the slots,
//! then the allocator's spills, and last the homes of a variadic function's register arguments.

use super::{Args, Legaliser};
use crate::{Result, unsupported};
use smallvec::{SmallVec, smallvec};
use vliw_ir::{Access, FrameNumber, Function, Op, Opcode, Operand, Reg, Region, Type, Value};
use vliw_target::{Convention, Location, Role, Target};

/// The most bytes of arguments that a runtime routine takes.
const ROUTINE_ARGUMENTS: u32 = 24;

pub struct Layout {
    /// The offset of each slot.
    pub slots: Vec<u64>,
    /// The first offset above them.
    top: u64,
    /// The offset of the place through which bits cross between files, once that is needed.
    crossing: Option<u64>,
}

/// Where a result travels, or one word of a result that takes two.
#[derive(Clone, Copy)]
enum Way {
    Register(Reg),
    /// In this argument slot, for lack of registers.
    Stack(u32),
}

/// The ways of each result, as the caller or the callee names them, and the first slot left over.
fn result_ways(target: &Target, types: &[Type], in_caller: bool) -> (Vec<SmallVec<[Way; 2]>>, u32) {
    let convention = &target.convention;
    let mut words =
        if in_caller { &convention.results_received } else { &convention.results }.iter();
    let (mut floats, mut next) =
        (convention.float_results.iter(), convention.arguments.len() as u32);
    let ways = |ty: &Type| {
        if let Some(&reg) = ty.is_float().then(|| floats.next()).flatten() {
            return smallvec![Way::Register(reg)];
        }
        let way = |_| match words.next() {
            Some(&reg) => Way::Register(reg),
            None => {
                next += 1;
                Way::Stack(next - 1)
            }
        };
        (0..ty.bytes().div_ceil(target.word.bytes())).map(way).collect()
    };
    (types.iter().map(ways).collect(), next)
}

/// Places the slots, and records how much stack the function uses so far.
pub fn lay_out_frame(function: &mut Function, target: &Target) -> Layout {
    let convention = &target.convention;
    let in_registers = convention.arguments.len() as u32;
    let slots_of = |types: &[Type], named: usize| convention.locate(types, named, target.word).1;
    let mut has_frame = function.variadic
        || slots_of(&function.param_types, usize::MAX) > in_registers
        || result_ways(target, &function.result_types, false).1 > in_registers;
    let mut outgoing = in_registers;
    for call in function.ops().filter(|op| op.opcode == Opcode::Call) {
        let types: Vec<Type> = call.args[1..].iter().map(|&arg| function.type_of(arg)).collect();
        outgoing = outgoing.max(slots_of(&types, call.named_args.map_or(usize::MAX, usize::from)));
        let results: Vec<Type> =
            call.results.iter().map(|&result| function.values[result].ty).collect();
        outgoing = outgoing.max(result_ways(target, &results, true).1);
        has_frame |= call.named_args.is_some();
    }
    let room = outgoing.max(ROUTINE_ARGUMENTS / target.word.bytes());
    let mut top = convention.slot_offset(room, target.word) as u64;
    let mut is_used = vec![false; function.slots.len()];
    for operand in function.ops().flat_map(Op::operands) {
        if let Operand::Slot(slot) = operand {
            is_used[vliw_ir::EntityRef::index(slot)] = true;
        }
    }
    let place = |(slot, &is_used): (&vliw_ir::Slot, &bool)| {
        let align = u64::from(slot.align.max(1));
        let offset = top.next_multiple_of(align.min(Convention::STACK_ALIGNMENT));
        if is_used {
            top = offset + slot.size + if align > Convention::STACK_ALIGNMENT { align } else { 0 };
        }
        offset
    };
    let slots = function.slots.values().zip(&is_used).map(place).collect();
    if has_frame || outgoing > in_registers || is_used.contains(&true) {
        function.frame.stack_used = top.max(Convention::STACK_ALIGNMENT);
    }
    Layout { slots, top, crossing: None }
}

impl Legaliser<'_> {
    /// Makes sure that the function has a frame with room for all that is laid out.
    fn open_frame(&mut self) {
        self.b.function.frame.stack_used = self.frame.top.max(Convention::STACK_ALIGNMENT);
    }

    pub(super) fn crossing_place(&mut self) -> u64 {
        let offset = *self.frame.crossing.get_or_insert(self.frame.top.next_multiple_of(8));
        self.frame.top = offset + 8;
        self.open_frame();
        offset
    }

    fn copy_from(&mut self, reg: Reg, ty: Type) -> Operand {
        let register = self.target.register(self.b.function, reg);
        self.b.op(Opcode::Copy, ty, &[register.into()]).into()
    }

    fn copy_to(&mut self, reg: Reg, ty: Type, value: Operand) -> Value {
        let register = self.target.register(self.b.function, reg);
        self.b.push(Opcode::Copy, ty, &[value]).results.push(register);
        register
    }

    /// Reads a value of type `ty` from a register of any file.
    fn take(&mut self, reg: Reg, ty: Type) -> Result<Operand> {
        let carrier = self.carrier(ty)?;
        if carrier == self.word || self.target.registers[reg].file != self.target.general() {
            return Ok(self.copy_from(reg, carrier));
        }
        let bits = self.copy_from(reg, self.word);
        self.convert(Opcode::Bitcast, Type::Int(ty.bits() as u8), ty, bits)
    }

    /// Writes all the values at once, so that no other code comes between the copies.
    fn give(&mut self, moves: &[(Reg, Type, Operand)]) -> Result<Vec<Operand>> {
        let mut prepare = |&(reg, ty, value): &(Reg, Type, Operand)| match self.target.registers
            [reg]
            .file
        {
            file if file == self.target.general() => Ok((reg, self.word, self.bits_of(ty, value)?)),
            _ => Ok((reg, ty, self.attainable(value)?)),
        };
        let prepared = moves.iter().map(&mut prepare).collect::<Result<Vec<_>>>()?;
        Ok(prepared
            .into_iter()
            .map(|(reg, ty, value)| self.copy_to(reg, ty, value).into())
            .collect())
    }

    /// Where this function's caller put a slot, or where its register may be stored.
    fn incoming_address(&mut self, slot: u32) -> Result<Operand> {
        let offset = self.target.convention.slot_offset(slot, self.word);
        self.stack_address(Operand::Frame(FrameNumber::StackSize, offset as i32))
    }

    fn outgoing_address(&mut self, slot: u32) -> Result<Operand> {
        self.open_frame();
        self.stack_address(Operand::int(
            self.word,
            self.target.convention.slot_offset(slot, self.word),
        ))
    }

    /// The type of each part in which a value of type `ty` travels, and their number.
    fn parts(&self, ty: Type, in_words: bool) -> (Type, u32) {
        if in_words && ty.bits() > self.word.bits() { (self.word, 2) } else { (ty, 1) }
    }

    /// Joins the parts of each value, once all have left their registers.
    fn join_all(&mut self, types: &[Type], parts: &[Args]) -> Result<Vec<Operand>> {
        types.iter().zip(parts).map(|(&ty, parts)| self.join_words(ty, parts)).collect()
    }

    fn parameter_in(&mut self, slot: u32, ty: Type) -> Result<Operand> {
        if let Some(&reg) = self.target.convention.parameters.get(slot as usize) {
            return self.take(reg, ty);
        }
        let (ty, address) = (self.in_memory(ty), self.incoming_address(slot)?);
        self.load(ty, address, Access { safe: true, ..Access::of(ty) })
    }

    fn in_memory(&self, ty: Type) -> Type {
        if ty.is_int() { self.word } else { ty }
    }

    pub(super) fn parameters(&mut self) -> Result<Vec<Operand>> {
        let (convention, word) = (&self.target.convention, self.word);
        let types = self.b.function.param_types.clone();
        let (locations, unnamed) = convention.locate(&types, usize::MAX, word);
        let mut arrived = Vec::new();
        for (&ty, location) in types.iter().zip(locations) {
            arrived.push(match location {
                Location::Float(reg) => smallvec![self.take(reg, ty)?],
                Location::Slot(first) => {
                    let (part, count) = self.parts(ty, true);
                    (first..first + count)
                        .map(|slot| self.parameter_in(slot, part))
                        .collect::<Result<_>>()?
                }
            });
        }
        let homeless = if self.b.function.variadic { unnamed as usize } else { usize::MAX };
        for (slot, &reg) in (0..).zip(&convention.parameters).skip(homeless) {
            let (value, address) = (self.copy_from(reg, word), self.incoming_address(slot)?);
            self.store(word, address, value, Access::of(word))?;
        }
        self.join_all(&types, &arrived)
    }

    pub(super) fn variable_arguments(&mut self, result: Value) -> Result<()> {
        let unnamed =
            self.target.convention.locate(&self.b.function.param_types, usize::MAX, self.word).1;
        self.replaced[result] = Some(self.incoming_address(unnamed)?);
        Ok(())
    }

    fn typed(&mut self, args: &[Operand]) -> Result<Vec<(Type, Operand)>> {
        args.iter().map(|&arg| Ok((self.b.function.type_of(arg), self.pack(arg)?))).collect()
    }

    pub(super) fn call(&mut self, op: &Op) -> Result<()> {
        let mut callee = self.operand(op.args[0])?;
        if !matches!(callee, Operand::Symbol(_, 0)) && self.target.convention.function_descriptors {
            callee = self.load(
                self.word,
                callee,
                Access { region: Region::Constant, ..Access::of(self.word) },
            )?;
        }
        let args = self.typed(&op.args[1..])?;
        let types: Vec<Type> =
            op.results.iter().map(|&result| self.b.function.values[result].ty).collect();
        let results = self.lower_call(callee, &args, op.named_args, &types)?;
        self.receive(&op.results, &results)
    }

    pub(super) fn lower_call(
        &mut self,
        callee: Operand,
        args: &[(Type, Operand)],
        named: Option<u8>,
        results: &[Type],
    ) -> Result<Vec<Operand>> {
        let (target, convention) = (self.target, &self.target.convention);
        let is_direct = matches!(callee, Operand::Symbol(_, 0));
        if target.with_role(Role::Call).is_none()
            || !(is_direct || target.role_form(Role::Call, true).is_some())
        {
            return Err(unsupported(
                if is_direct { "call a function" } else { "call through a pointer" },
                self.b.line,
            ));
        }
        let types: Vec<Type> = args.iter().map(|arg| arg.0).collect();
        let (locations, slots) =
            convention.locate(&types, named.map_or(usize::MAX, usize::from), self.word);
        let mut moves = Vec::new();
        for (index, (&(ty, value), location)) in args.iter().zip(locations).enumerate() {
            let slot = match location {
                Location::Float(reg) => {
                    moves.push((reg, ty, value));
                    continue;
                }
                Location::Slot(slot) => slot,
            };
            let is_variable = named.is_some_and(|named| index + 1 >= named.into());
            for (slot, (ty, value)) in (slot..).zip(self.words(ty, value)?) {
                let reg = convention.arguments.get(slot as usize);
                moves.extend(reg.map(|&reg| (reg, ty, value)));
                if reg.is_none() || (is_variable && convention.variadics_on_stack) {
                    let (ty, address) = (self.in_memory(ty), self.outgoing_address(slot)?);
                    self.store(ty, address, value, Access::of(ty))?;
                }
            }
        }
        // The callee stores every argument register, and a stale one may hold a deferred fault.
        let unpassed = convention
            .arguments
            .iter()
            .skip(slots as usize)
            .filter(|_| named.is_some() && target.speculation.is_some());
        moves.extend(unpassed.map(|&reg| (reg, self.word, Operand::int(self.word, 0))));
        let registers = self.give(&moves)?;
        let (ways, _) = result_ways(target, results, true);
        let in_register = |way: &Way| if let Way::Register(reg) = *way { Some(reg) } else { None };
        let state = convention
            .link
            .into_iter()
            .chain(target.window.as_ref().and_then(|window| window.state));
        let written = ways
            .iter()
            .flatten()
            .filter_map(in_register)
            .chain(state)
            .map(|reg| target.register(self.b.function, reg))
            .collect();
        let call = self.b.push(Opcode::Call, target.word, &[callee]);
        call.args.extend(registers);
        call.results = written;
        // A call destroys most registers, so nothing computed before it is worth keeping.
        self.known.clear();
        let mut received = Vec::new();
        for (&ty, ways) in results.iter().zip(&ways) {
            let (part, _) = self.parts(ty, ways.len() > 1);
            received
                .push(ways.iter().map(|&way| self.result_in(way, part)).collect::<Result<_>>()?);
        }
        self.join_all(results, &received)
    }

    fn result_in(&mut self, way: Way, ty: Type) -> Result<Operand> {
        match way {
            Way::Register(reg) => self.take(reg, ty),
            Way::Stack(slot) => {
                let (ty, address) = (self.in_memory(ty), self.outgoing_address(slot)?);
                self.load(ty, address, Access::of(ty))
            }
        }
    }

    pub(super) fn leave(&mut self, op: &Op) -> Result<()> {
        let results = self.typed(&op.args)?;
        let types: Vec<Type> = results.iter().map(|result| result.0).collect();
        let mut moves = Vec::new();
        for (ways, (ty, value)) in
            result_ways(self.target, &types, false).0.into_iter().zip(results)
        {
            let parts =
                if ways.len() > 1 { self.words(ty, value)? } else { smallvec![(ty, value)] };
            for (way, (ty, value)) in ways.into_iter().zip(parts) {
                match way {
                    Way::Register(reg) => moves.push((reg, ty, value)),
                    Way::Stack(slot) => {
                        let (ty, address) = (self.in_memory(ty), self.incoming_address(slot)?);
                        self.store(ty, address, value, Access::of(ty))?;
                    }
                }
            }
        }
        let registers = self.give(&moves)?;
        self.b.ret(&registers);
        Ok(())
    }
}
