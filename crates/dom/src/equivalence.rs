//! Control equivalence: one block dominates the other, which post-dominates it.

use crate::DomTree;
use vliw_ir::{BlockId, SecondaryMap};

/// Classes of blocks of which all run or none does. A member inside a loop may run more often than
/// one outside it.
#[derive(Clone, Debug)]
pub struct ControlEquivalence {
    leader: SecondaryMap<BlockId, Option<BlockId>>,
}

impl ControlEquivalence {
    pub fn new(dominators: &DomTree, post_dominators: &DomTree) -> ControlEquivalence {
        let mut leader = SecondaryMap::<BlockId, Option<BlockId>>::new();
        // The members of a class form a chain in which each is the next one's immediate dominator
        // or has it as immediate post-dominator, unless a loop with several exits lies between.
        for &block in dominators.preorder() {
            let above = dominators.idom(block);
            if let Some(above) = above.filter(|&above| post_dominators.dominates(block, above)) {
                leader[block] = leader[above];
            }
            let first = *leader[block].get_or_insert(block);
            let below = post_dominators.idom(block);
            let below = below.filter(|&below| post_dominators.idom(below).is_some());
            if let Some(below) = below.filter(|&below| dominators.dominates(block, below)) {
                leader[below] = Some(first);
            }
        }
        ControlEquivalence { leader }
    }

    /// The member of `block`'s class that dominates the others.
    pub fn leader(&self, block: BlockId) -> BlockId {
        self.leader[block].unwrap_or(block)
    }

    pub fn are_equivalent(&self, a: BlockId, b: BlockId) -> bool {
        self.leader(a) == self.leader(b)
    }
}
