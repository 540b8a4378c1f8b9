//! Insertions and deletions, gathered against fixed positions and applied in one pass.

use vliw_ir::{BlockId, Function, Op};

/// Where new operations go. At one gap, what follows an operation precedes what leads to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    AfterPrevious,
    Before,
    Instead,
}

#[derive(Default)]
pub(crate) struct Edits {
    list: Vec<((BlockId, u32, Side), Option<Op>)>,
}

impl Edits {
    pub fn insert_before(&mut self, block: BlockId, index: u32, ops: impl IntoIterator<Item = Op>) {
        self.list.extend(ops.into_iter().map(|op| ((block, index, Side::Before), Some(op))));
    }

    /// Inserts right after the first `count` operations.
    pub fn insert_after(&mut self, block: BlockId, count: u32, ops: impl IntoIterator<Item = Op>) {
        self.list.extend(ops.into_iter().map(|op| ((block, count, Side::AfterPrevious), Some(op))));
    }

    pub fn delete(&mut self, block: BlockId, index: u32) {
        self.list.push(((block, index, Side::Instead), None));
    }

    /// Returns the blocks that changed. New operations have no place, and their neighbour's line.
    pub fn apply(mut self, function: &mut Function) -> Vec<BlockId> {
        self.list.sort_by_cached_key(|edit| edit.0);
        let mut changed: Vec<BlockId> = self.list.iter().map(|((block, ..), _)| *block).collect();
        changed.dedup();
        let mut edits = self.list.into_iter().peekable();
        for &block in &changed {
            let old = std::mem::take(&mut function.blocks[block].ops);
            let mut ops = Vec::with_capacity(old.len() + 4);
            for (index, op) in (0..).zip(old) {
                let mut kept = true;
                while let Some((_, new)) =
                    edits.next_if(|((own, at, _), _)| (*own, *at) == (block, index))
                {
                    kept &= new.is_some();
                    ops.extend(new.map(|new| Op { place: None, line: op.line, ..new }));
                }
                ops.extend(kept.then_some(op));
            }
            function.blocks[block].ops = ops;
        }
        debug_assert!(edits.next().is_none(), "nothing can follow a block's last exit");
        changed
    }
}
