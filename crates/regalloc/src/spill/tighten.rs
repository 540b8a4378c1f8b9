//! Undoes what fitting did to spill code, for a block that is giving up its schedule.
//!
//! Fitting moves fills up and stores down, which lengthens values that cannot be spilled again. Here
//! each goes back as near to its use or definition as dependences allow. Two pieces of one
//! web may have passed each other for good, so every piece may also be spilled once more.

use super::web::slot_of;
use super::{History, LAST_GENERATION};
use vliw_ir::{Flags, Op};

pub(crate) fn tighten(ops: &mut [Op], history: &mut History) {
    let is_fetch = |op: &Op| history.fetches.contains(op.id);
    let is_store = |op: &Op| history.stores.contains(op.id);
    if !ops.iter().any(|op| op.place.is_some() && (is_fetch(op) || is_store(op))) {
        return;
    }
    sink(ops, is_fetch);
    for index in 0..ops.len() {
        if is_store(&ops[index]) {
            raise(&mut ops[..=index], is_fetch);
        }
    }
    sink(ops, is_fetch);
    for &value in ops.iter().flat_map(|op| &op.results) {
        let piece = &mut history.pieces[value];
        piece.generation = piece.generation.min(LAST_GENERATION - u8::from(!piece.is_address));
    }
}

fn sink(ops: &mut [Op], is_fetch: impl Fn(&Op) -> bool) {
    for index in (0..ops.len()).rev() {
        if is_fetch(&ops[index]) {
            let passed =
                ops[index + 1..].iter().position(|later| depends(&ops[index], later)).unwrap_or(0);
            ops[index..=index + passed].rotate_left(1);
        }
    }
}

/// Moves the last operation up, with whatever only serves it, such as its address.
fn raise(ops: &mut [Op], is_fetch: impl Fn(&Op) -> bool) {
    let mut group = ops.len() - 1..ops.len();
    while let Some(above) = group.start.checked_sub(1) {
        if !ops[group.clone()].iter().any(|member| depends(&ops[above], member)) {
            ops[above..group.end].rotate_left(1);
            group.end -= 1;
        } else if !is_fetch(&ops[above]) || ops[above].flags.contains(Flags::FILL) {
            return;
        }
        group.start = above;
    }
}

fn depends(earlier: &Op, later: &Op) -> bool {
    let feeds = |a: &Op, b: &Op| {
        b.uses().chain(b.results.iter().copied()).any(|value| a.results.contains(&value))
    };
    let same_slot = slot_of(earlier).is_some() && slot_of(earlier) == slot_of(later);
    let stores = (earlier.flags | later.flags).contains(Flags::SPILL);
    feeds(earlier, later)
        || feeds(later, earlier)
        || (same_slot && stores)
        || !earlier.edges.is_empty()
        || !later.edges.is_empty()
}
