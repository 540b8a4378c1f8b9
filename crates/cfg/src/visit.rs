//! Lets petgraph's algorithms run on a [`Cfg`].

use crate::Cfg;
use petgraph::{Directed, Direction, visit};
use std::collections::HashSet;
use std::{iter::Copied, slice::Iter};
use vliw_ir::{BlockId, EntityRef};

impl visit::GraphBase for Cfg {
    type NodeId = BlockId;
    type EdgeId = (BlockId, BlockId);
}

impl visit::GraphProp for Cfg {
    type EdgeType = Directed;
}

impl visit::NodeCount for Cfg {
    fn node_count(&self) -> usize {
        self.reverse_postorder().len()
    }
}

impl visit::NodeIndexable for Cfg {
    fn node_bound(&self) -> usize {
        self.block_limit()
    }

    fn to_index(&self, block: BlockId) -> usize {
        block.index()
    }

    fn from_index(&self, index: usize) -> BlockId {
        BlockId::new(index)
    }
}

impl visit::Visitable for Cfg {
    type Map = HashSet<BlockId>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl<'a> visit::IntoNodeIdentifiers for &'a Cfg {
    type NodeIdentifiers = Copied<Iter<'a, BlockId>>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        self.reverse_postorder().iter().copied()
    }
}

impl<'a> visit::IntoNeighbors for &'a Cfg {
    type Neighbors = Copied<Iter<'a, BlockId>>;

    fn neighbors(self, block: BlockId) -> Self::Neighbors {
        self.successors(block).iter().copied()
    }
}

impl<'a> visit::IntoNeighborsDirected for &'a Cfg {
    type NeighborsDirected = Copied<Iter<'a, BlockId>>;

    fn neighbors_directed(self, block: BlockId, direction: Direction) -> Self::NeighborsDirected {
        match direction {
            Direction::Outgoing => self.successors(block).iter().copied(),
            Direction::Incoming => self.predecessors(block).iter().copied(),
        }
    }
}
