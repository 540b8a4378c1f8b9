//! The machine's rule for what the operations of one cycle see of each other.

use std::ops::Range;
use vliw_ir::Op;
use vliw_target::{Order, Target};

/// Cuts `ops` into runs that read all their operands, then write all their results, then leave the
/// block. A run is a wide instruction on a machine that reads first, and otherwise one operation.
pub fn steps<'a>(
    target: &Target,
    ops: &'a [Op],
) -> impl DoubleEndedIterator<Item = Range<usize>> + use<'a> {
    let wide = target.issue.order == Order::ReadsFirst;
    let joins = move |index: usize| {
        let places = || ops[index - 1].place.zip(ops.get(index)?.place);
        wide && index > 0 && places().is_some_and(|(a, b)| a.cycle == b.cycle)
    };
    (0..ops.len()).filter(move |&start| !joins(start)).map(move |start| {
        start..(start + 1..ops.len()).find(|&end| !joins(end)).unwrap_or(ops.len())
    })
}
