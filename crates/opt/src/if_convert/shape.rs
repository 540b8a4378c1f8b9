//! The control flow inside a region: which edges stay, and which blocks share a predicate.

use smallvec::SmallVec;
use vliw_cfg::edges;
use vliw_ir::{BlockId, Function};

/// Sets of members are bit masks.
pub const MOST_MEMBERS: usize = 64;

/// A region with one entry. An edge to a later member is internal; any other is an exit.
#[derive(Clone)]
pub struct Shape {
    /// In topological order.
    pub members: Vec<BlockId>,
    /// Whether the last member only stands for the point where the edges to it meet.
    pub stub: bool,
    /// For each member, the chance that it runs once the region is entered.
    pub flows: Vec<f32>,
    /// For each member, the first that runs exactly when it does, unless an exit is taken between.
    pub leaders: Vec<usize>,
    /// For each member, the members with an edge to it.
    pub sources: Vec<u64>,
}

impl Shape {
    pub fn new(function: &Function, members: Vec<BlockId>, stub: bool) -> Shape {
        let count = members.len();
        let (flows, sources) = (vec![0.0; count], vec![0; count]);
        let mut shape = Shape { members, stub, flows, leaders: vec![0; count], sources };
        let mut targets = SmallVec::<[u64; 8]>::from_elem(0, count);
        shape.flows[0] = 1.0;
        for index in 0..count - 1 {
            let mut flow = shape.flows[index];
            for (_, edge) in edges(function, shape.members[index]) {
                let taken = flow * edge.probability.unwrap_or(0.5);
                flow -= taken;
                if let Some(target) = shape.target(index, edge.block) {
                    shape.flows[target] += taken;
                    shape.sources[target] |= 1 << index;
                    targets[index] |= 1 << target;
                }
            }
        }
        shape.find_leaders(&targets);
        shape
    }

    /// The position that an edge from member `from` leads to, unless it is an exit.
    pub fn target(&self, from: usize, block: BlockId) -> Option<usize> {
        let later = self.members[from + 1..].iter().position(|&member| member == block);
        later.map(|distance| from + 1 + distance)
    }

    /// A member's leader is its highest dominator from which no internal path gets past it.
    fn find_leaders(&mut self, targets: &[u64]) {
        let mut dominators = SmallVec::<[u64; 8]>::from_elem(1, targets.len());
        for index in 1..targets.len() {
            let sources = (0..index).filter(|source| self.sources[index] >> source & 1 == 1);
            let above = sources.fold(u64::MAX, |common, source| common & dominators[source]);
            dominators[index] = above | 1 << index;
            let mut bypassing = u64::MAX << index << 1;
            for earlier in (0..index).rev() {
                bypassing |= u64::from(targets[earlier] & bypassing != 0) << earlier;
            }
            let highest = (dominators[index] & !bypassing).trailing_zeros() as usize;
            self.leaders[index] = if highest == index { index } else { self.leaders[highest] };
        }
    }

    /// The members whose operations belong to the region.
    pub fn bodies(&self) -> &[BlockId] {
        &self.members[..self.members.len() - usize::from(self.stub)]
    }

    /// The region without the members from which no path leads to the last.
    pub fn without_dead_ends(self, function: &Function) -> Shape {
        let count = self.members.len();
        let add_sources = |set: u64, index: usize| match set >> index & 1 {
            1 => set | self.sources[index],
            _ => set,
        };
        let useful = (0..count).rev().fold(1 << (count - 1), add_sources);
        if useful.count_ones() as usize == count {
            return self;
        }
        let members = (0..count).filter(|index| useful >> index & 1 == 1);
        Shape::new(function, members.map(|index| self.members[index]).collect(), self.stub)
    }
}
