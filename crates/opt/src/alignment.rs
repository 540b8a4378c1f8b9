//! Proves addresses aligned enough for a register pair, and aligns objects so that they can be.

use crate::GlobalFacts;
use vliw_ir::{Function, Module, Operand};
use vliw_loops::{Atom, Evolution, Polynomial};
use vliw_target::{Convention, Target};

/// Aligns each global and stack slot that could hold a pair of its elements as that pair must be.
pub fn align_for_pairs(module: &mut Module, target: &Target) {
    let widest = target.widest_pair().min(Convention::STACK_ALIGNMENT as u32);
    let raise = |size: u64, align: &mut u32| {
        if 4 * u64::from(*align) >= widest.into() && size >= widest.into() {
            *align = widest.max(*align);
        }
    };
    module.globals.iter_mut().for_each(|global| raise(global.size, &mut global.align));
    let slots = module.functions.iter_mut().flat_map(|function| function.slots.values_mut());
    slots.for_each(|slot| raise(slot.size, &mut slot.align));
}

/// A power of two that divides `address`.
pub(crate) fn known_alignment(
    function: &Function,
    evolution: &Evolution,
    globals: &GlobalFacts,
    address: &Polynomial,
) -> u8 {
    let of_atom = |&atom| match *evolution.atom(atom) {
        Atom::Leaf { operand: Operand::Slot(slot), .. } => function.slots[slot].align,
        Atom::Leaf { operand: Operand::Symbol(symbol, 0), .. } => {
            globals.size_and_align(symbol).map_or(1, |(_, align)| align)
        }
        _ => 1,
    };
    let terms = address.terms().iter().map(|term| {
        let zeros = term.factors.iter().map(|atom| of_atom(atom).max(1).trailing_zeros());
        zeros.sum::<u32>() + term.coefficient.trailing_zeros()
    });
    1 << terms
        .fold(address.constant.trailing_zeros(), u32::min)
        .min(Convention::STACK_ALIGNMENT.ilog2())
}
