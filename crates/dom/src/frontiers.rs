//! Dominance frontiers (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", 2001).

use crate::DomTree;
use vliw_cfg::{Cfg, Groups};
use vliw_ir::{BlockId, EntityRef};

/// For each block, the blocks where its dominance ends. On a reversed graph these are the
/// branches on which the block is control dependent.
#[derive(Clone, Debug)]
pub struct Frontiers(Groups<BlockId, BlockId>);

impl Frontiers {
    pub fn new(cfg: &Cfg, tree: &DomTree) -> Frontiers {
        let mut pairs = Vec::new();
        let mut latest_join = vec![None; cfg.block_limit()];
        for &join in cfg.reverse_postorder() {
            for &predecessor in cfg.predecessors(join) {
                let fresh = tree.ancestors(predecessor).take_while(|&block| {
                    Some(block) != tree.idom(join)
                        && latest_join[block.index()].replace(join) != Some(join)
                });
                pairs.extend(fresh.map(|block| (block, join)));
            }
        }
        Frontiers(Groups::new(&pairs))
    }

    /// In reverse postorder.
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.0[block]
    }
}
