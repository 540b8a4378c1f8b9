//! Immediate dominators in O(m log n) (Lengauer and Tarjan, TOPLAS 1(1), 1979, the simple form).
//!
//! Blocks are named by their depth-first preorder numbers throughout.

use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntityRef};

const NONE: usize = usize::MAX;

/// The forest of processed blocks, with compressed paths.
struct Forest {
    ancestor: Vec<usize>,
    /// The block of least semidominator on the compressed path.
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    fn eval(&mut self, start: usize) -> usize {
        let mut node = start;
        while self.ancestor[node] != NONE && self.ancestor[self.ancestor[node]] != NONE {
            self.path.push(node);
            node = self.ancestor[node];
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestor[node];
            if self.semi[self.best[above]] < self.semi[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start]
    }
}

/// The immediate dominator of each block, by block index.
pub fn immediate_dominators(cfg: &Cfg) -> Vec<Option<BlockId>> {
    let order = cfg.spanning_tree();
    let count = order.len();
    let mut number = vec![NONE; cfg.block_limit()];
    order.iter().enumerate().for_each(|(node, (block, _))| number[block.index()] = node);
    let (best, semi) = ((0..count).collect(), (0..count).collect());
    let mut forest = Forest { ancestor: vec![NONE; count], best, semi, path: Vec::new() };
    let (mut bucket, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    let mut idom = vec![0; count];
    for node in (1..count).rev() {
        let (block, parent) = (order[node].0, number[order[node].1.index()]);
        for predecessor in cfg.predecessors(block) {
            let best = forest.eval(number[predecessor.index()]);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        next_in_bucket[node] = std::mem::replace(&mut bucket[forest.semi[node]], node);
        forest.ancestor[node] = parent;
        let mut waiting = std::mem::replace(&mut bucket[parent], NONE);
        while waiting != NONE {
            let best = forest.eval(waiting);
            idom[waiting] = if forest.semi[best] < forest.semi[waiting] { best } else { parent };
            waiting = next_in_bucket[waiting];
        }
    }
    let mut result = vec![None; cfg.block_limit()];
    for node in 1..count {
        if idom[node] != forest.semi[node] {
            idom[node] = idom[idom[node]];
        }
        result[order[node].0.index()] = Some(order[idom[node]].0);
    }
    result
}
