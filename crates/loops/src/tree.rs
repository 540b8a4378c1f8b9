//! The loop tree. A loop's blocks are a slice of one order, so deep nests take linear space.

use crate::havlak;
use std::ops::Range;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntityRef, PrimaryMap, SecondaryMap};

/// A loop of a [`LoopTree`]. Outer loops have lower numbers than the loops inside them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
cranelift_entity::entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    reducible: bool,
    innermost: bool,
    latches: Vec<BlockId>,
    span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct LoopTree {
    loops: PrimaryMap<LoopId, Loop>,
    loop_of: SecondaryMap<BlockId, Option<LoopId>>,
    order: Vec<BlockId>,
    position: SecondaryMap<BlockId, usize>,
}

impl LoopTree {
    pub fn new(cfg: &Cfg) -> LoopTree {
        let nesting = havlak::nesting(cfg);
        let mut tree = LoopTree {
            loops: PrimaryMap::new(),
            loop_of: SecondaryMap::with_capacity(cfg.block_limit()),
            order: cfg.reverse_postorder().to_vec(),
            position: SecondaryMap::with_default(usize::MAX),
        };
        for &block in cfg.reverse_postorder() {
            let found = nesting[block.index()];
            let parent = found.enclosing.and_then(|header| tree.loop_of[header]);
            tree.loop_of[block] = match found.is_header {
                true => Some(tree.add_loop(cfg, block, parent, !found.irreducible)),
                false => parent,
            };
        }
        tree.arrange(cfg);
        tree
    }

    fn add_loop(
        &mut self,
        cfg: &Cfg,
        header: BlockId,
        parent: Option<LoopId>,
        reducible: bool,
    ) -> LoopId {
        let sources = cfg.predecessors(header).iter().copied();
        let latches = sources.filter(|&from| cfg.is_back_edge(from, header)).collect();
        let depth = parent.map_or(0, |parent| self.depth(parent)) + 1;
        if let Some(parent) = parent {
            self.loops[parent].innermost = false;
        }
        let span = 0..0;
        self.loops.push(Loop { header, parent, depth, reducible, innermost: true, latches, span })
    }

    /// Sorts reverse postorder so that each loop is contiguous.
    fn arrange(&mut self, cfg: &Cfg) {
        let mut size = SecondaryMap::<LoopId, usize>::new();
        self.order.iter().filter_map(|&block| self.loop_of[block]).for_each(|id| size[id] += 1);
        for id in self.loops().rev() {
            if let Some(parent) = self.parent(id) {
                size[parent] += size[id];
            }
        }
        let mut outside = 0;
        for &block in cfg.reverse_postorder() {
            let headed = self.loop_headed_by(block);
            let within = headed.map_or(self.loop_of[block], |id| self.parent(id));
            let next = within.map_or(&mut outside, |id| &mut self.loops[id].span.end);
            let position = *next;
            *next += headed.map_or(1, |id| size[id]);
            if let Some(id) = headed {
                self.loops[id].span = position..position + 1;
            }
            self.order[position] = block;
            self.position[block] = position;
        }
    }

    /// Every loop, outer ones before those inside them.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The reachable blocks. Each loop is contiguous, and only back edges go backwards.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id].header
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self, id: LoopId) -> u32 {
        self.loops[id].depth
    }

    /// Whether the header is the only way in.
    pub fn is_reducible(&self, id: LoopId) -> bool {
        self.loops[id].reducible
    }

    pub fn is_innermost(&self, id: LoopId) -> bool {
        self.loops[id].innermost
    }

    /// Its part of [`LoopTree::order`]: the header first, inner loops included.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.order[self.loops[id].span.clone()]
    }

    /// The sources of the back edges.
    pub fn latches(&self, id: LoopId) -> &[BlockId] {
        &self.loops[id].latches
    }

    /// Each pair of a block inside and a successor outside.
    pub fn exits(&self, cfg: &Cfg, id: LoopId) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = |&from| cfg.successors(from).iter().map(move |&to| (from, to));
        self.blocks(id).iter().flat_map(edges).filter(move |&(_, to)| !self.contains(id, to))
    }

    /// Whether `block` is in the loop or one inside it. A block newer than the tree is in none.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loops[id].span.contains(&self.position[block])
    }

    /// The innermost loop that contains `block`.
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of[block]
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of[block].filter(|&id| self.header(id) == block)
    }

    /// The number of loops round `block`.
    pub fn block_depth(&self, block: BlockId) -> u32 {
        self.loop_of[block].map_or(0, |id| self.depth(id))
    }

    /// The loops round `block`, innermost first.
    pub fn enclosing(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.loop_of[block], |&id| self.parent(id))
    }
}
