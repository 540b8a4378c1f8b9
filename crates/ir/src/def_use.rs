//! The def-use graph: where each value is assigned and where it is read. It is built in linear
//! time, for code in SSA form or not, and goes stale when operations move.

use crate::{BlockId, Function, Groups, Op, Value};

/// An operation, or the start of a block, where its parameters are assigned. Within a block, sites
/// compare in code order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub block: BlockId,
    /// One more than the index of the operation.
    position: u32,
}

impl Site {
    /// The index of the operation in its block; `None` for the block's parameters.
    pub fn index(self) -> Option<usize> {
        (self.position as usize).checked_sub(1)
    }

    pub fn op(self, function: &Function) -> Option<&Op> {
        self.index().map(|index| &function.blocks[self.block].ops[index])
    }
}

pub struct DefUse {
    definitions: Groups<Value, Site>,
    uses: Groups<Value, Site>,
}

impl DefUse {
    pub fn new(function: &Function) -> DefUse {
        let (mut definitions, mut uses) = (Vec::new(), Vec::new());
        for &block in &function.layout {
            let start = Site { block, position: 0 };
            definitions.extend(function.blocks[block].params.iter().map(|&param| (param, start)));
            for (op, position) in function.blocks[block].ops.iter().zip(1..) {
                let site = Site { block, position };
                definitions.extend(op.results.iter().map(|&result| (result, site)));
                uses.extend(op.uses().map(|value| (value, site)));
            }
        }
        DefUse { definitions: Groups::new(&definitions), uses: Groups::new(&uses) }
    }

    /// In layout order.
    pub fn definitions(&self, value: Value) -> &[Site] {
        &self.definitions[value]
    }

    /// The definition of a value that has exactly one.
    pub fn definition(&self, value: Value) -> Option<Site> {
        if let [only] = self.definitions[value] { Some(only) } else { None }
    }

    /// In layout order. An operation appears once for each time that it reads the value.
    pub fn uses(&self, value: Value) -> &[Site] {
        &self.uses[value]
    }
}
