//! The calling convention and the fixed part of the stack frame.
//!
//! From the stack pointer up, a frame holds the callee's area and outgoing arguments, the slots,
//! then the allocator's spills, and last the homes of a variadic function's register arguments.

use super::Legaliser;
use crate::{Result, unsupported};
use vliw_ir::{Access, FrameNumber, Function, Op, Opcode, Operand, Reg, Region, Type, Value};
use vliw_target::{Convention, Location, Role, Target};

/// Returns the offset of each slot, and records how much stack the function uses so far.
pub fn lay_out_frame(function: &mut Function, target: &Target) -> Vec<u64> {
    let convention = &target.convention;
    let in_registers = convention.arguments.len() as u32;
    let slots_of = |types: &[Type], named: usize| convention.locate(types, named, target.word).1;
    let mut has_frame =
        function.variadic || slots_of(&function.param_types, usize::MAX) > in_registers;
    let mut outgoing = in_registers;
    for call in function.ops().filter(|op| op.opcode == Opcode::Call) {
        let types: Vec<Type> = call.args[1..].iter().map(|&arg| function.type_of(arg)).collect();
        outgoing = outgoing.max(slots_of(&types, call.named_args.map_or(usize::MAX, usize::from)));
        has_frame |= call.named_args.is_some();
    }
    let mut top = convention.slot_offset(outgoing, target.word) as u64;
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
    let offsets = function.slots.values().zip(&is_used).map(place).collect();
    if has_frame || outgoing > in_registers || is_used.contains(&true) {
        function.frame.stack_used = top.max(Convention::STACK_ALIGNMENT);
    }
    offsets
}

impl Legaliser<'_> {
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
            _ => Ok((reg, ty, value)),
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
                Location::Float(reg) => self.take(reg, ty)?,
                Location::Slot(slot) => match convention.parameters.get(slot as usize) {
                    Some(&reg) => self.take(reg, ty)?,
                    None => {
                        let (ty, address) = (self.in_memory(ty), self.incoming_address(slot)?);
                        self.load(ty, address, Access { safe: true, ..Access::of(ty) })?
                    }
                },
            });
        }
        let homeless = if self.b.function.variadic { unnamed as usize } else { usize::MAX };
        for (slot, &reg) in (0..).zip(&convention.parameters).skip(homeless) {
            let (value, address) = (self.copy_from(reg, word), self.incoming_address(slot)?);
            self.store(word, address, value, Access::of(word))?;
        }
        Ok(arrived)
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
            let reg = convention.arguments.get(slot as usize);
            moves.extend(reg.map(|&reg| (reg, ty, value)));
            let is_variable = named.is_some_and(|named| index + 1 >= named.into());
            if reg.is_none() || (is_variable && convention.variadics_on_stack) {
                let offset = Operand::int(self.word, convention.slot_offset(slot, self.word));
                let (ty, address) = (self.in_memory(ty), self.stack_address(offset)?);
                self.store(ty, address, value, Access::of(ty))?;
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
        let returned = self.result_registers(results, true)?;
        let state = convention
            .link
            .into_iter()
            .chain(target.window.as_ref().and_then(|window| window.state));
        let written = returned
            .iter()
            .copied()
            .chain(state)
            .map(|reg| target.register(self.b.function, reg))
            .collect();
        let call = self.b.push(Opcode::Call, target.word, &[callee]);
        call.args.extend(registers);
        call.results = written;
        // A call destroys most registers, so nothing computed before it is worth keeping.
        self.known.clear();
        returned.iter().zip(results).map(|(&reg, &ty)| self.take(reg, ty)).collect()
    }

    fn result_registers(&self, types: &[Type], in_caller: bool) -> Result<Vec<Reg>> {
        let registers = self.target.convention.result_registers(types, in_caller);
        registers.ok_or_else(|| unsupported(format!("return {} values", types.len()), self.b.line))
    }

    pub(super) fn leave(&mut self, op: &Op) -> Result<()> {
        let results = self.typed(&op.args)?;
        let types: Vec<Type> = results.iter().map(|result| result.0).collect();
        let registers = self.result_registers(&types, false)?;
        let moves: Vec<_> =
            registers.into_iter().zip(results).map(|(reg, (ty, value))| (reg, ty, value)).collect();
        let registers = self.give(&moves)?;
        self.b.ret(&registers);
        Ok(())
    }
}
