//! Operands and results that only some registers can be.
//!
//! Afterwards the limits on each value leave the allocator a real choice. Where they would not, the
//! value is copied to or from one that lives only next to the operation: a machine register if the
//! limit is narrow, so that schedulers see the competition for it, and a new value otherwise.

use crate::{Result, unsupported};
use rustc_hash::FxHashMap;
use vliw_ir::{EntitySet, Function, Op, Operand, Value};
use vliw_target::{OperandSpec, RegSet, Target};

/// A limit to fewer registers than this is narrow.
const ROOMY: usize = 4;

struct Limiter<'a> {
    function: &'a mut Function,
    target: &'a Target,
    /// The registers that each value can still take.
    allowed: FxHashMap<Value, RegSet>,
    /// The scratch registers that do not rotate.
    spare: RegSet,
    is_read: EntitySet<Value>,
    /// Counts the machine registers taken, so that neighbours get different ones.
    turn: usize,
}

pub fn meet_limits(function: &mut Function, target: &Target) -> Result<()> {
    if !function.ops().any(|op| needs_attention(function, target, op)) {
        return Ok(());
    }
    let rings = target.files.values().filter_map(|file| file.rotation.as_ref());
    let spare =
        target.convention.scratch - rings.flat_map(|ring| ring.registers.iter().copied()).collect();
    let mut is_read = EntitySet::new();
    is_read.extend(function.ops().flat_map(Op::uses));
    let mut limiter =
        Limiter { function, target, allowed: FxHashMap::default(), spare, is_read, turn: 0 };
    for block in limiter.function.layout.clone() {
        let mut ops = Vec::new();
        for op in std::mem::take(&mut limiter.function.blocks[block].ops) {
            match needs_attention(limiter.function, target, &op) {
                true => limiter.enclose(op, &mut ops)?,
                false => ops.push(op),
            }
        }
        limiter.function.blocks[block].ops = ops;
    }
    Ok(())
}

/// The limit of `spec`, unless `value` is a register within it.
fn unmet(function: &Function, target: &Target, spec: &OperandSpec, value: Value) -> Option<RegSet> {
    match function.values[value].reg {
        Some(reg) if target.registers[reg].file == spec.file? => {
            spec.among.filter(|among| !among.contains(reg))
        }
        _ => target.limit(spec),
    }
}

fn needs_attention(function: &Function, target: &Target, op: &Op) -> bool {
    let Some(instr) = target.instr(op).filter(|instr| instr.role().is_none()) else { return false };
    let read = instr.args.iter().zip(&op.args).filter_map(|(spec, arg)| Some((spec, arg.value()?)));
    let mut named = read.chain(instr.results.iter().zip(op.results.iter().copied()));
    named.any(|(spec, value)| unmet(function, target, spec, value).is_some())
}

impl Limiter<'_> {
    /// Appends `op` to `ops`, between the copies that it needs.
    fn enclose(&mut self, mut op: Op, ops: &mut Vec<Op>) -> Result<()> {
        let Some(instr) = self.target.instr(&op) else { return Ok(()) };
        let mut taken = RegSet::default();
        for (index, spec) in instr.args.iter().enumerate() {
            let Some(value) = op.args[index].value() else { continue };
            if let Some(near) = self.stand_in(&op, spec, value, &mut taken)? {
                ops.push(self.copy(&op, near, value)?);
                op.args[index] = Operand::Value(near);
            }
        }
        let (mut taken, mut afterwards) = (RegSet::default(), Vec::new());
        for (index, spec) in instr.results.iter().enumerate() {
            let value = op.results[index];
            let near = match spec.tied {
                Some(arg) => op.args[arg].value().filter(|&near| near != value),
                None => self.stand_in(&op, spec, value, &mut taken)?,
            };
            let Some(near) = near else { continue };
            if self.is_read.contains(value) && !self.target.is_constant(self.function, value) {
                afterwards.push(self.copy(&op, value, near)?);
            }
            op.results[index] = near;
        }
        ops.push(op);
        ops.append(&mut afterwards);
        Ok(())
    }

    /// The value that `op` names instead of `value`, if that itself will not do.
    fn stand_in(
        &mut self,
        op: &Op,
        spec: &OperandSpec,
        value: Value,
        taken: &mut RegSet,
    ) -> Result<Option<Value>> {
        let Some((limit, file)) = unmet(self.function, self.target, spec, value).zip(spec.file)
        else {
            return Ok(None);
        };
        let is_special = self.target.files[file].holds.is_empty();
        let usable = if is_special { limit } else { limit & self.target.files[file].allocatable };
        if !is_special && usable.len() >= ROOMY && self.function.values[value].reg.is_none() {
            let allowed = self.allowed.entry(value).or_insert(usable);
            if (*allowed & usable).len() >= ROOMY {
                *allowed = *allowed & usable;
                return Ok(None);
            }
        }
        let free = (usable & self.spare) - *taken;
        let reg = free
            .iter()
            .nth(self.turn % free.len().max(1))
            .filter(|_| is_special || usable.len() < ROOMY);
        match reg {
            Some(reg) => {
                self.turn += 1;
                taken.insert(reg);
                Ok(Some(self.target.register(self.function, reg)))
            }
            None if is_special || usable.len() == 1 => {
                Err(unsupported(format!("give `{}` a register of its own", spec.name), op.line))
            }
            None => Ok(Some(self.function.new_value_like(value))),
        }
    }

    fn copy(&mut self, op: &Op, to: Value, from: Value) -> Result<Op> {
        let copy = self.target.copy(self.function, to, from.into());
        let copy =
            copy.ok_or_else(|| unsupported("move a value to or from a limited operand", op.line))?;
        Ok(Op { guard: op.guard, line: op.line, ..copy })
    }
}
