//! Neighbours and depth-first orders of the blocks that the entry reaches.

use crate::Groups;
use vliw_ir::{Block, BlockId, EntityRef, EntitySet, Function, Opcode};

const UNREACHED: u32 = u32::MAX;

/// A snapshot of a function's control flow. Unreachable blocks have no neighbours and are nobody's.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Groups<BlockId, BlockId>,
    predecessors: Groups<BlockId, BlockId>,
    reverse_postorder: Vec<BlockId>,
    /// Each block in preorder, with the block from which the search reached it.
    spanning_tree: Vec<(BlockId, BlockId)>,
    rank: Vec<u32>,
    leaving: Vec<BlockId>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut edges = Vec::with_capacity(2 * function.layout.len());
        let mut latest_source = vec![None; function.blocks.len()];
        for &from in &function.layout {
            for to in function.blocks[from].successors() {
                if latest_source[to.index()].replace(from) != Some(from) {
                    edges.push((from, to));
                }
            }
        }
        let mut cfg = Cfg::from_edges(function.entry(), function.blocks.len(), edges);
        let reached = cfg.reverse_postorder.iter().copied();
        cfg.leaving = reached.filter(|&block| leaves_function(&function.blocks[block])).collect();
        cfg
    }

    fn from_edges(entry: BlockId, limit: usize, mut edges: Vec<(BlockId, BlockId)>) -> Cfg {
        let mut successors = Groups::new(&edges);
        let mut rank = vec![UNREACHED; limit];
        let (mut spanning_tree, mut postorder) = (vec![(entry, entry)], Vec::new());
        let mut stack = vec![(entry, successors[entry].iter())];
        rank[entry.index()] = 0;
        // Taking successors last to first puts them first to last in reverse postorder.
        while let Some((block, pending)) = stack.last_mut() {
            if let Some(&next) = pending.rfind(|next| rank[next.index()] == UNREACHED) {
                rank[next.index()] = 0;
                spanning_tree.push((next, *block));
                stack.push((next, successors[next].iter()));
            } else {
                postorder.push(*block);
                stack.pop();
            }
        }
        postorder.reverse();
        postorder.iter().zip(0..).for_each(|(block, number)| rank[block.index()] = number);
        if edges.extract_if(.., |(from, _)| rank[from.index()] == UNREACHED).count() > 0 {
            successors = Groups::new(&edges);
        }
        edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        let (predecessors, leaving) = (Groups::new(&edges), Vec::new());
        Cfg { successors, predecessors, reverse_postorder: postorder, spanning_tree, rank, leaving }
    }

    /// The graph with every edge turned round. Its entry is [`Cfg::stop`], which follows each
    /// block that leaves the function and one block of each loop that never ends.
    pub fn reversed(&self) -> Cfg {
        let mut edges: Vec<_> = self.edges().map(|(from, to)| (to, from)).collect();
        edges.extend(self.leaving.iter().map(|&block| (self.stop(), block)));
        let mut reaches_stop = EntitySet::new();
        let mut work = self.leaving.clone();
        let mut candidates = self.reverse_postorder.iter().rev();
        loop {
            while let Some(block) = work.pop() {
                if reaches_stop.insert(block) {
                    work.extend(self.predecessors(block));
                }
            }
            let Some(&stuck) = candidates.find(|&&block| !reaches_stop.contains(block)) else {
                return Cfg::from_edges(self.stop(), self.block_limit() + 1, edges);
            };
            edges.push((self.stop(), stuck));
            work.push(stuck);
        }
    }

    pub fn entry(&self) -> BlockId {
        self.reverse_postorder[0]
    }

    /// The imaginary block at which every path ends.
    pub fn stop(&self) -> BlockId {
        BlockId::new(self.block_limit())
    }

    /// Every block's index is below this.
    pub fn block_limit(&self) -> usize {
        self.rank.len()
    }

    /// In order of exit, without repeats.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block]
    }

    /// In layout order, without repeats, even where a block has several edges to this one.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// Each pair of a block and a successor.
    pub fn edges(&self) -> impl Iterator<Item = (BlockId, BlockId)> + '_ {
        let from = |&block| self.successors(block).iter().map(move |&to| (block, to));
        self.reverse_postorder.iter().flat_map(from)
    }

    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The blocks in depth-first preorder, each with its parent. The entry is its own parent.
    pub fn spanning_tree(&self) -> &[(BlockId, BlockId)] {
        &self.spanning_tree
    }

    /// The position of a reachable block in reverse postorder.
    pub fn rank(&self, block: BlockId) -> usize {
        self.rank[block.index()] as usize
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank.get(block.index()).is_some_and(|&rank| rank != UNREACHED)
    }

    /// Whether the edge closes a cycle of the depth-first search.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank(to) <= self.rank(from)
    }
}

fn leaves_function(block: &Block) -> bool {
    block.ops.last().is_none_or(|op| op.edges.is_empty())
        || block.ops.iter().any(|op| matches!(op.opcode, Opcode::Return | Opcode::Trap))
}
