//! Gives a single-block loop the ending that loop branches have: `if stay goto itself; goto exit`.

use super::is_speculable;
use super::predicates::Emitter;
use crate::basic_blocks::{final_branch, invert_branch};
use vliw_ir::{BlockId, EntitySet, Opcode, Value};

/// If the block being emitted ends with an unconditional jump to `header`, which it is, moves its
/// last side exit to the end and guards what must not run on the way out. The values in `guarded`
/// may be defined only because that exit was not taken.
pub fn end_with_test(emitter: &mut Emitter, header: BlockId, guarded: &EntitySet<Value>) {
    let ops = &mut emitter.builder.ops;
    let Some((last, body)) = ops.split_last() else { return };
    let Some(position) = body.iter().rposition(|op| !op.edges.is_empty()) else { return };
    let can_guard =
        body[position + 1..].iter().all(|op| op.opcode.is_computation() || op.access.is_some());
    let loops_back = last.opcode == Opcode::Jump && last.edges[0].block == header;
    if !loops_back || !can_guard || body[position].edges[0].block == header {
        return;
    }
    let mut below = ops.split_off(position);
    let (exit, back_edge) = (below.remove(0), below.pop());
    let stay = exit.guard.map(|guard| !guard);
    let mut skipped = rustc_hash::FxHashSet::default();
    for mut op in below {
        let needs_staying = |value| skipped.contains(&value) || guarded.contains(value);
        if !is_speculable(&op) || op.uses().any(needs_staying) {
            op.guard = emitter.both(stay, op.guard);
            skipped.extend(op.results.iter().copied());
        }
        emitter.emit(op);
    }
    emitter.builder.ops.extend([Some(exit), back_edge].into_iter().flatten());
    if let Some((exit, back_edge)) = final_branch(&mut emitter.builder.ops) {
        invert_branch(exit, back_edge);
    }
}
