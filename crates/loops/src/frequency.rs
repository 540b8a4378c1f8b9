//! Block frequencies from edge probabilities (Wu and Larus, MICRO-27, 1994).
//!
//! Unlike the paper, a finished loop counts as one node of its parent, so each block is visited
//! once however deep the nest. A side entry of an irreducible loop counts as one at its header.

use crate::{LoopId, LoopTree, probability};
use vliw_cfg::{Cfg, Groups};
use vliw_ir::{Block, BlockId, Function, SecondaryMap};

/// The trips of a loop that seems never to end.
const MOST_TRIPS: f32 = 4096.0;
/// Keeps sums of frequencies finite and ratios defined.
const FREQUENCY_RANGE: (f32, f32) = (1e-12, 1e18);

/// Estimates every missing [`Edge::probability`](vliw_ir::Edge::probability), then sets each
/// reachable block's frequency.
pub fn update_frequencies(function: &mut Function) {
    let loops = LoopTree::new(&Cfg::new(function));
    probability::estimate_missing(function, &loops);
    let mut flow = Flow { loops: &loops, mass: SecondaryMap::new(), inner: SecondaryMap::new() };
    let (mut nested, mut outermost) = (Vec::new(), Vec::new());
    for &block in loops.order() {
        match flow.level(block) {
            Some(id) => nested.push((id, block)),
            None => outermost.push(block),
        }
    }
    let members = Groups::new(&nested);
    for id in loops.loops().rev() {
        flow.inner[id] = flow.solve_loop(function, id, &members[id]);
    }
    flow.mass[function.entry()] = 1.0;
    flow.spread(function, None, &outermost, &mut Vec::new());
    for &block in loops.order() {
        let level = flow.level(block);
        let base = level.map_or(1.0, |id| function.blocks[loops.header(id)].frequency);
        let trips = loops.loop_headed_by(block).map_or(1.0, |id| flow.inner[id].trips);
        let (least, most) = FREQUENCY_RANGE;
        function.blocks[block].frequency = (base * flow.mass[block] * trips).clamp(least, most);
    }
}

/// What happens each time a loop is entered.
#[derive(Clone, Default)]
struct Summary {
    trips: f32,
    exits: Vec<(BlockId, f32)>,
}

struct Flow<'a> {
    loops: &'a LoopTree,
    /// Arrivals at a block for each trip of the loop at whose level it stands.
    mass: SecondaryMap<BlockId, f32>,
    inner: SecondaryMap<LoopId, Summary>,
}

impl Flow<'_> {
    /// The loop in which `block` is a node. A header stands for its loop in the parent.
    fn level(&self, block: BlockId) -> Option<LoopId> {
        self.loops.enclosing(block).find(|&id| self.loops.header(id) != block)
    }

    fn solve_loop(&mut self, function: &Function, id: LoopId, members: &[BlockId]) -> Summary {
        let mut exits = Vec::new();
        for (target, chance) in chances(&function.blocks[self.loops.header(id)]) {
            self.send(Some(id), target, chance, &mut exits);
        }
        self.spread(function, Some(id), members, &mut exits);
        let leaving: f32 = exits.iter().map(|&(_, mass)| mass).sum();
        exits.iter_mut().for_each(|(_, mass)| *mass /= leaving.max(f32::MIN_POSITIVE));
        Summary { trips: (1.0 / leaving).clamp(1.0, MOST_TRIPS), exits }
    }

    fn spread(
        &mut self,
        function: &Function,
        level: Option<LoopId>,
        members: &[BlockId],
        exits: &mut Vec<(BlockId, f32)>,
    ) {
        for &block in members {
            let mass = self.mass[block];
            if let Some(inner) = self.loops.loop_headed_by(block) {
                for (target, chance) in std::mem::take(&mut self.inner[inner].exits) {
                    self.send(level, target, mass * chance, exits);
                }
            } else {
                for (target, chance) in chances(&function.blocks[block]) {
                    self.send(level, target, mass * chance, exits);
                }
            }
        }
    }

    fn send(
        &mut self,
        level: Option<LoopId>,
        target: BlockId,
        mass: f32,
        exits: &mut Vec<(BlockId, f32)>,
    ) {
        match level {
            Some(id) if !self.loops.contains(id, target) => exits.push((target, mass)),
            Some(id) if self.loops.header(id) == target => {}
            _ => {
                let entered = self.loops.enclosing(target).take_while(|&id| Some(id) != level);
                self.mass[entered.last().map_or(target, |id| self.loops.header(id))] += mass;
            }
        }
    }
}

/// The target of each edge, and the chance that the block is left along it.
fn chances(block: &Block) -> impl Iterator<Item = (BlockId, f32)> {
    let exits = block.ops.iter().filter(|op| !op.edges.is_empty());
    let reached = exits.scan(1.0, |reach: &mut f32, op| {
        let taken: f32 = op.edges.iter().filter_map(|edge| edge.probability).sum();
        Some((op, std::mem::replace(reach, *reach * (1.0 - taken).max(0.0))))
    });
    reached.flat_map(|(op, reach)| {
        op.edges.iter().map(move |edge| (edge.block, reach * edge.probability.unwrap_or(0.0)))
    })
}
