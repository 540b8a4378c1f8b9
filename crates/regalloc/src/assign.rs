//! Renames values to their registers, deletes the copies that this makes idle, and settles the frame.

use crate::frame::{self, Outline};
use crate::{Error, Stats};
use vliw_ir::{EntityRef, Flags, Function, Properties, Reg, Value};
use vliw_target::Target;

pub(crate) fn assign(
    function: &mut Function,
    target: &Target,
    outline: &Outline,
    registers: &[(Value, Reg)],
    stats: &mut Stats,
) -> Result<(), Error> {
    let mut names: Vec<Value> = function.values.keys().collect();
    let mut named = outline.named | outline.saved;
    for &(value, reg) in registers {
        names[value.index()] = target.register(function, reg);
        named.insert(reg);
    }
    for block in function.layout.clone() {
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        let before = ops.len();
        ops.retain_mut(|op| {
            op.map_values(|value| names[value.index()]);
            stats.spills += u32::from(op.flags.contains(Flags::SPILL));
            stats.fills += u32::from(op.flags.contains(Flags::FILL));
            target.as_copy(function, op).is_none_or(|(to, from)| to != from)
        });
        stats.copies_removed += (before - ops.len()) as u32;
        stats.shortened.extend((ops.len() < before).then_some(block));
        function.blocks[block].ops = ops;
    }
    stats.shortened.extend(frame::finish(function, target, outline, named)?);
    stats.shortened.retain(|&block| function.blocks[block].is_scheduled());
    stats.shortened.sort_unstable();
    stats.shortened.dedup();
    let used = outline.named | registers.iter().map(|&(_, reg)| reg).collect();
    for (file, own) in &target.files {
        stats.files[file.index()].registers = (used & own.allocatable).len() as u32;
    }
    function.properties |= Properties::ALLOCATED;
    Ok(())
}
