//! Records on each access what the dependence graph and the schedulers may assume of its address.

use super::references::{Reference, references};
use crate::GlobalFacts;
use crate::alignment::known_alignment;
use vliw_ir::{Access, Affine, Function, Op, Opcode, Operand};
use vliw_loops::{Definitions, Evolution};

/// How many definitions are looked through for an object and an index.
const DEEPEST: u32 = 6;

/// Sets [`Access::affine`], and raises [`Access::align`], wherever accesses can meet in a block. No
/// two blocks share a base number.
pub fn stamp_addresses(function: &mut Function, evolution: &mut Evolution, globals: &GlobalFacts) {
    let mut used = 0;
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let second = function.blocks[block].ops.iter().filter(|op| op.access.is_some()).nth(1);
        if second.is_none() && !super::edit::repeats(function, block) {
            continue;
        }
        let found = references(function, evolution, block);
        for Reference { position, access, form, .. } in &found {
            let affine = access.affine.map(|affine| Affine { base: affine.base + used, ..affine });
            let align = access.align.max(known_alignment(function, evolution, globals, form));
            function.blocks[block].ops[*position].access =
                Some(Access { affine, align, ..*access });
        }
        used += found.len() as u32;
    }
}

/// Sets [`Access::safe`] on loads from a table that no index can overrun.
pub fn stamp_safe_loads(function: &mut Function, definitions: &Definitions, globals: &GlobalFacts) {
    let slots = function.slots.clone();
    function.for_each_op_mut(|op| {
        let Op { opcode: Opcode::Load, access: Some(access), args, .. } = op else { return };
        let Some((object, reach)) = reach(definitions, args[0], DEEPEST) else { return };
        let (size, align) = match object {
            Operand::Slot(slot) => (slots[slot].size, slots[slot].align),
            Operand::Symbol(symbol, _) => globals.size_and_align(symbol).unwrap_or_default(),
            _ => return,
        };
        let bytes = u64::from(access.bytes);
        let is_aligned = (reach.bits | u64::from(align)).is_multiple_of(bytes);
        access.safe |= !access.volatile && is_aligned && reach.most.saturating_add(bytes) <= size;
    });
}

/// The offsets that an address can have in its object.
#[derive(Clone, Copy)]
struct Reach {
    most: u64,
    /// Every offset is a multiple of the lowest of these bits.
    bits: u64,
}

fn reach(definitions: &Definitions, address: Operand, depth: u32) -> Option<(Operand, Reach)> {
    match address {
        Operand::Slot(_) => return Some((address, Reach { most: 0, bits: 0 })),
        Operand::Symbol(_, offset) => {
            return u64::try_from(offset).ok().map(|most| (address, Reach { most, bits: most }));
        }
        _ => {}
    }
    let sum =
        definitions.get(address).filter(|def| def.opcode == Some(Opcode::Add) && !def.guarded)?;
    let (object, reach) = reach(definitions, sum.args[0], depth.checked_sub(1)?)?;
    let index = Some(sum.args[1]).filter(|&index| is_defined(definitions, index, DEEPEST))?;
    let scaled = definitions.get(index).and_then(|def| match def.opcode? {
        Opcode::Shl => 1u64.checked_shl(def.args[1].bits()?.try_into().ok()?),
        Opcode::Mul | Opcode::And => def.args[1].bits(),
        _ => None,
    });
    let most = reach.most.checked_add(definitions.magnitude(index))?;
    Some((object, Reach { most, bits: reach.bits | index.bits().or(scaled).unwrap_or(1) }))
}

/// Whether an integer has a value even where the program would not have used it.
fn is_defined(definitions: &Definitions, operand: Operand, depth: u32) -> bool {
    use Opcode::*;
    let Some(def) = definitions.get(operand) else { return operand.bits().is_some() };
    let of = |index: usize| is_defined(definitions, def.args[index], depth - 1);
    match def.opcode.filter(|_| depth > 0 && !def.guarded) {
        Some(Load) => true,
        Some(Zext | Sext | Trunc) => of(0),
        Some(Add | Sub | Mul | And | Or | Xor) => of(0) && of(1),
        Some(Shl | LShr | AShr) => {
            of(0) && def.args[1].bits().is_some_and(|n| n < def.ty.bits().into())
        }
        _ => false,
    }
}
