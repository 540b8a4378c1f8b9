//! Saves and restores the preserved registers that a function writes.
//!
//! This code goes in before the last round of colouring, like any other. A saved register is live
//! from the entry to its save and from its restore to the return, and is free in between.

use super::stack::{self, after_window};
use crate::Error;
use crate::edits::Edits;
use vliw_ir::{BlockId, FileId, Function, Op, Operand, Reg, Type, Value};
use vliw_target::{RegSet, Role, Target};

fn is_predicate(target: &Target, reg: Reg) -> bool {
    target.home(Type::I1) == Some(target.registers[reg].file)
}

/// The allocatable registers of `file`, but for preserved ones that the machine has no way to save.
pub(crate) fn usable_registers(target: &Target, file: FileId) -> RegSet {
    let roles = [Role::SavePredicates, Role::RestorePredicates];
    let can_save = target.home(Type::I1) != Some(file)
        || roles.iter().all(|&role| target.with_role(role).is_some());
    let all = target.files[file].allocatable;
    if can_save { all } else { all - target.convention.preserved }
}

/// Saves `registers`, and adds to `saved` all that this covers. Returns the blocks that changed.
pub(crate) fn save_preserved(
    function: &mut Function,
    target: &Target,
    registers: RegSet,
    saved: &mut RegSet,
) -> Result<Vec<BlockId>, Error> {
    let is_return = |op: &Op| target.role(op) == Some(Role::Return);
    let returns_of = |&block: &BlockId| {
        (0..)
            .zip(&function.blocks[block].ops)
            .filter(|(_, op)| is_return(op))
            .map(move |(index, _)| (block, index))
    };
    let returns = function.layout.iter().flat_map(returns_of).collect();
    let mut saver = Saver { function, target, returns, edits: Edits::default() };
    for reg in registers.iter() {
        if saved.contains(reg) {
            continue;
        }
        *saved = *saved
            | if is_predicate(target, reg) {
                saver.predicates(reg)?
            } else {
                saver.in_memory(reg)?
            };
    }
    Ok(saver.edits.apply(saver.function))
}

struct Saver<'a> {
    function: &'a mut Function,
    target: &'a Target,
    returns: Vec<(BlockId, u32)>,
    edits: Edits,
}

impl Saver<'_> {
    fn in_memory(&mut self, reg: Reg) -> Result<RegSet, Error> {
        let (target, file) = (self.target, self.target.registers[reg].file);
        let (value, offset) =
            (target.register(self.function, reg), stack::reserve(self.function, target, file));
        let save = target
            .spill(self.function, value, offset)
            .ok_or_else(|| Error::lacks(target, "save", file))?;
        let restore = |function: &mut Function| target.fill(function, value, offset);
        self.enclose(&[value], save, restore)
            .ok_or_else(|| Error::lacks(target, "restore", file))?;
        Ok([reg].into_iter().collect())
    }

    /// All the preserved predicates go into one word.
    fn predicates(&mut self, any: Reg) -> Result<RegSet, Error> {
        let (target, file) = (self.target, self.target.registers[any].file);
        let roles =
            target.with_role(Role::SavePredicates).zip(target.with_role(Role::RestorePredicates));
        let (save, restore) = roles.ok_or_else(|| Error::lacks(target, "save", file))?;
        let covered = target.convention.preserved & target.files[file].allocatable;
        let values: Vec<Value> =
            covered.iter().map(|reg| target.register(self.function, reg)).collect();
        let word = self.function.new_value_in(target.word, target.general());
        let mut save = target.role_op(self.function, save, &[word], &[]);
        let read = target.files[file].allocatable;
        save.args.extend(read.iter().map(|reg| Operand::from(target.register(self.function, reg))));
        self.enclose(&values, [save], |function| {
            Some([target.role_op(function, restore, &values, &[word.into()])])
        });
        Ok(covered)
    }

    fn enclose<Ops: IntoIterator<Item = Op>>(
        &mut self,
        values: &[Value],
        save: Ops,
        restore: impl Fn(&mut Function) -> Option<Ops>,
    ) -> Option<()> {
        let length = after_window(self.function, self.target);
        self.edits.insert_after(self.function.entry(), length, save);
        for &(block, index) in &self.returns {
            let mut ops: Vec<Op> = restore(self.function)?.into_iter().collect();
            let leave = &mut self.function.blocks[block].ops[index as usize];
            leave.args.extend(values.iter().map(|&value| Operand::from(value)));
            ops.last_mut()?.guard = leave.guard;
            self.edits.insert_before(block, index, ops);
        }
        Some(())
    }
}
