//! The dominator tree, numbered so that a dominance query takes constant time.

use crate::lengauer_tarjan::immediate_dominators;
use std::ops::Range;
use vliw_cfg::{Cfg, Groups};
use vliw_ir::{BlockId, EntityRef};

/// Unreachable blocks are not in the tree: they neither dominate nor are dominated.
#[derive(Clone, Debug)]
pub struct DomTree {
    idom: Vec<Option<BlockId>>,
    children: Groups<BlockId, BlockId>,
    preorder: Vec<BlockId>,
    /// The part of `preorder` that each block dominates.
    span: Vec<Range<u32>>,
}

impl DomTree {
    pub fn new(cfg: &Cfg) -> DomTree {
        let idom = immediate_dominators(cfg);
        let with_parent = |&block: &BlockId| Some((idom[block.index()]?, block));
        let links: Vec<_> = cfg.reverse_postorder().iter().filter_map(with_parent).collect();
        let mut size = vec![1; idom.len()];
        for (parent, child) in links.iter().rev() {
            size[parent.index()] += size[child.index()];
        }
        let mut span = vec![0..0; idom.len()];
        let mut preorder = vec![cfg.entry(); links.len() + 1];
        span[cfg.entry().index()] = 0..1;
        for &(parent, child) in &links {
            let start = span[parent.index()].end;
            span[parent.index()].end += size[child.index()];
            span[child.index()] = start..start + 1;
            preorder[start as usize] = child;
        }
        DomTree { idom, children: Groups::new(&links), preorder, span }
    }

    /// The tree of post-dominators, whose root is [`Cfg::stop`].
    pub fn post_dominators(cfg: &Cfg) -> DomTree {
        DomTree::new(&cfg.reversed())
    }

    /// The immediate dominator.
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.idom[block.index()]
    }

    /// In reverse postorder.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block]
    }

    /// All blocks, each followed at once by those it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// `block` and all that it dominates, in preorder.
    pub fn subtree(&self, block: BlockId) -> &[BlockId] {
        let span = &self.span[block.index()];
        &self.preorder[span.start as usize..span.end as usize]
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let below = &self.span[below.index()];
        below.start < below.end && self.span[above.index()].contains(&below.start)
    }

    pub fn strictly_dominates(&self, above: BlockId, below: BlockId) -> bool {
        above != below && self.dominates(above, below)
    }

    /// `block`, its immediate dominator, and so on up to the root.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(Some(block), |&block| self.idom(block))
    }

    /// The lowest block that dominates both, if both are reachable.
    pub fn common_dominator(&self, a: BlockId, b: BlockId) -> Option<BlockId> {
        self.ancestors(a).find(|&above| self.dominates(above, b))
    }
}
