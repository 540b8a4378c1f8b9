//! Chooses the regions. Each grows from its first block downwards: by a whole innermost loop or a
//! hammock where the cost model favours that, and otherwise by the likeliest successor.

use super::clock::Clock;
use super::cost::{merged_cycles, pipelined_cycles, separate_cycles};
use super::hammock::{Graph, MOST_BLOCKS, MOST_OPS};
use super::shape::{MOST_MEMBERS, Shape};
use crate::duplicate::duplicate_target;
use vliw_cfg::{Cfg, EdgeRef, edges, merge_edges};
use vliw_ir::{BlockId, EntitySet, Function, Opcode, SecondaryMap};
use vliw_loops::LoopTree;

/// A hammock is tried without the blocks that run less than each of these shares of the time.
const COLD_SHARES: [f32; 2] = [0.01, 0.2];
/// A successor is appended below a side exit if it follows at least this share of the time.
const LIKELY: f32 = 0.3;
/// The most operations in a block that is duplicated.
const LARGEST_TAIL: usize = 16;
/// A function may grow by a quarter through duplication, and by this many operations more.
const ALLOWANCE: usize = 100;
/// A region stops growing at this many operations, which bounds the scheduler's work.
const LARGEST_REGION: usize = 300;

pub struct Region {
    /// In topological order. Only the first has edges from outside.
    pub members: Vec<BlockId>,
    pub is_in_innermost_loop: bool,
}

pub struct Plan {
    pub regions: Vec<Region>,
    /// Whether blocks were copied, so that SSA form needs repair.
    pub duplicated: bool,
}

struct Formation<'a, 'b> {
    function: &'a mut Function,
    clock: &'a mut Clock<'b>,
    graph: Graph<'a>,
    /// How many more operations may be duplicated.
    budget: usize,
    duplicated: bool,
}

pub fn choose_regions(function: &mut Function, clock: &mut Clock) -> Plan {
    let loops = LoopTree::new(&Cfg::new(function));
    let (mut ranks, mut entries) = (SecondaryMap::new(), SecondaryMap::new());
    loops.order().iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    function.ops().flat_map(|op| &op.edges).for_each(|edge| entries[edge.block] += 1);
    let graph = Graph { loops: &loops, ranks, entries, has_guards: clock.has_guards };
    let budget = function.ops().count() / 4 + ALLOWANCE;
    let mut formation = Formation { function, clock, graph, budget, duplicated: false };
    let (mut regions, mut taken) = (Vec::new(), EntitySet::new());
    for &seed in loops.order() {
        if !taken.contains(seed) {
            let members = formation.grow(seed);
            taken.extend(members.iter().copied());
            let is_in_innermost_loop = loops.loop_of(seed).is_some_and(|id| loops.is_innermost(id));
            regions.push(Region { members, is_in_innermost_loop });
        }
    }
    Plan { regions, duplicated: formation.duplicated }
}

impl Formation<'_, '_> {
    fn grow(&mut self, seed: BlockId) -> Vec<BlockId> {
        let mut members = vec![seed];
        if let Some(shape) = self.whole_loop(seed) {
            members.extend(self.commit(shape));
            return members;
        }
        let mut size = self.function.blocks[seed].ops.len();
        while members.len() + MOST_BLOCKS <= MOST_MEMBERS && size < LARGEST_REGION {
            let top = members[members.len() - 1];
            let mut exits = self.function.blocks[top].ops.iter().filter(|op| !op.edges.is_empty());
            if !exits.all(|op| op.opcode == Opcode::Jump) {
                break;
            }
            let Some(shape) = self.best_hammock(seed, top).or_else(|| self.trace(seed, top)) else {
                break;
            };
            let (is_last, added) = (shape.stub, self.commit(shape));
            size += added.iter().map(|&block| self.function.blocks[block].ops.len()).sum::<usize>();
            members.extend(added);
            if is_last {
                break;
            }
        }
        members
    }

    /// The innermost loop that `header` starts, if it can be one block and should be.
    fn whole_loop(&mut self, header: BlockId) -> Option<Shape> {
        let (loops, function) = (self.graph.loops, &*self.function);
        let id = loops.loop_headed_by(header)?;
        let mut members = loops.blocks(id).to_vec();
        let blocks = || members.iter().map(|&block| &function.blocks[block]);
        let plausible = loops.is_innermost(id)
            && loops.is_reducible(id)
            && (2..MOST_BLOCKS).contains(&members.len())
            && blocks().map(|block| block.ops.len()).sum::<usize>() <= MOST_OPS
            && blocks().all(|block| self.graph.is_convertible(block));
        if !plausible {
            return None;
        }
        let stub = self.edges_to(&members, header).len() > 1;
        members.extend(stub.then_some(header));
        let shape = Shape::new(function, members, stub);
        let separate = separate_cycles(function, &shape, self.clock);
        (pipelined_cycles(function, &shape, self.clock) <= separate).then_some(shape)
    }

    fn best_hammock(&mut self, seed: BlockId, top: BlockId) -> Option<Shape> {
        let mut tried = Vec::new();
        for least in COLD_SHARES {
            let mut shape = self.graph.hammock(self.function, seed, top, least)?;
            if shape.members != tried {
                shape.stub = !self.can_append(seed, &shape.members);
                if self.pays(&shape) {
                    return Some(shape);
                }
                tried = shape.members;
            }
        }
        None
    }

    /// Whether one block is faster than superblocks, and than reaching the join by side exits.
    fn pays(&mut self, shape: &Shape) -> bool {
        let (function, count) = (&*self.function, shape.members.len());
        let merged = merged_cycles(function, shape, self.clock);
        if merged > separate_cycles(function, shape, self.clock) {
            return false;
        }
        if count <= 3 {
            return true;
        }
        let arms = Shape::new(function, shape.members[..count - 1].to_vec(), false);
        let join = Shape::new(function, vec![shape.members[count - 1]], shape.stub);
        let after = shape.flows[count - 1] * merged_cycles(function, &join, self.clock);
        merged <= merged_cycles(function, &arms, self.clock) + after
    }

    /// `top` and the likeliest successor that can follow it in a superblock.
    fn trace(&self, seed: BlockId, top: BlockId) -> Option<Shape> {
        let least = LIKELY * self.function.blocks[top].frequency;
        let successors =
            edges(self.function, top).map(|(at, e)| (e.block, at.frequency(self.function)));
        let (next, _) = successors
            .filter(|&(next, frequency)| frequency >= least && self.can_append(seed, &[top, next]))
            .filter(|&(next, _)| self.edges_to(&[top], next).len() == 1)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Shape::new(self.function, vec![top, next], false))
    }

    /// Whether the last of `members`, or a copy of it, can join the others in a region.
    fn can_append(&self, seed: BlockId, members: &[BlockId]) -> bool {
        let (&last, above) = members.split_last().expect("a region has members");
        let block = &self.function.blocks[last];
        // Copying a block with successors of its own would turn those into joins.
        let ends_there = |next| self.graph.entries[next] > 1 || !self.graph.is_ahead(seed, next);
        let is_worth_copying = || {
            block.ops.len() <= LARGEST_TAIL.min(self.budget)
                && block.ops.iter().all(|op| {
                    !matches!(
                        op.opcode,
                        Opcode::Call | Opcode::JumpTable | Opcode::Switch | Opcode::Trap
                    )
                })
                && block.successors().all(ends_there)
        };
        self.graph.is_ahead(seed, last)
            && (self.edges_to(above, last).len() == self.graph.entries[last] || is_worth_copying())
    }

    fn edges_to(&self, sources: &[BlockId], target: BlockId) -> Vec<EdgeRef> {
        let all = sources.iter().flat_map(|&block| edges(self.function, block));
        all.filter(|(_, edge)| edge.block == target).map(|(at, _)| at).collect()
    }

    /// Gives the shape a last member that is its alone, and returns the members below the first.
    fn commit(&mut self, shape: Shape) -> Vec<BlockId> {
        let mut members = shape.members;
        let last = members.pop().expect("a region has members");
        let arriving = self.edges_to(&members, last);
        let own = if shape.stub {
            merge_edges(self.function, &arriving)
        } else if arriving.len() < self.graph.entries[last] {
            self.budget -= self.function.blocks[last].ops.len();
            self.duplicated = true;
            duplicate_target(self.function, &arriving)
        } else {
            last
        };
        if own != last {
            self.graph.entries[last] -= arriving.len();
            self.function.blocks[own].successors().for_each(|next| self.graph.entries[next] += 1);
        }
        members.remove(0);
        members.push(own);
        members
    }
}
