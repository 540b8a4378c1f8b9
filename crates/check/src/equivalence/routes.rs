//! A guess at how the output's blocks stand to the reference's.
//!
//! An *anchor* is a block of the reference that the pipeliner left alone. The others belong to a
//! pipelined loop, or lie on the way to one or to an anchor.

use vliw_ir::{BlockId, EntitySet, Function, SecondaryMap};

pub struct Routes {
    anchors: EntitySet<BlockId>,
    /// The reference's loops that were pipelined.
    pipelined: EntitySet<BlockId>,
    /// The block of the reference that each block is part of or leads to.
    goals: SecondaryMap<BlockId, Option<BlockId>>,
    entries: SecondaryMap<BlockId, u32>,
    pub most_stages: usize,
}

impl Routes {
    pub fn new(reference: &Function, output: &Function) -> Routes {
        let kernels = output.layout.iter().filter_map(|&block| output.blocks[block].kernel);
        let mut routes = Routes {
            most_stages: kernels.map(|kernel| kernel.stages as usize).max().unwrap_or(1),
            anchors: EntitySet::new(),
            pipelined: EntitySet::new(),
            goals: SecondaryMap::with_capacity(output.blocks.len()),
            entries: SecondaryMap::with_capacity(output.blocks.len()),
        };
        for &block in &reference.layout {
            if output.blocks.get(block).is_some_and(|own| own.pipelined_from.is_none()) {
                routes.anchors.insert(block);
                routes.goals[block] = Some(block);
            }
        }
        for &block in &output.layout {
            let own = &output.blocks[block];
            routes.pipelined.extend(own.pipelined_from);
            own.successors().for_each(|next| routes.entries[next] += 1);
        }
        let mut seen = EntitySet::new();
        output.layout.iter().for_each(|&block| routes.find_goal(output, block, &mut seen));
        routes
    }

    /// Follows blocks with one way out until one has a goal of its own.
    fn find_goal(&mut self, output: &Function, mut block: BlockId, seen: &mut EntitySet<BlockId>) {
        let mut passed = Vec::new();
        while self.goals[block].is_none() && seen.insert(block) {
            passed.push(block);
            let mut successors = output.blocks[block].successors();
            let (Some(next), None) = (successors.next(), successors.next()) else { break };
            block = next;
        }
        let goal = self.goals[block].or(output.blocks[block].pipelined_from);
        passed.into_iter().for_each(|block| self.goals[block] = goal);
    }

    /// More trips than any pipeline has open at once.
    pub fn most_trips(&self) -> usize {
        4 + 2 * self.most_stages
    }

    pub fn is_anchor(&self, block: BlockId) -> bool {
        self.anchors.contains(block)
    }

    pub fn is_pipelined(&self, body: BlockId) -> bool {
        self.pipelined.contains(body)
    }

    pub fn goal(&self, block: BlockId) -> Option<BlockId> {
        self.goals[block]
    }

    pub fn is_join(&self, block: BlockId) -> bool {
        self.entries[block] > 1
    }
}
