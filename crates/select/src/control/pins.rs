//! Chooses the destinations that stay prepared throughout a call-free loop.

use super::{allowed, falls_through};
use rustc_hash::FxHashMap;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, Opcode, Reg, SecondaryMap};
use vliw_loops::{LoopId, LoopTree};
use vliw_target::{RegSet, Role, Target};

/// Loops that nest deeper than this inside another are only looked at on their own.
const TALLEST: u32 = 4;

#[derive(Default)]
pub struct Pins {
    /// The pins of each loop that has any. Such loops do not nest.
    loops: Vec<Vec<(Reg, BlockId)>>,
    loop_of: SecondaryMap<BlockId, Option<usize>>,
}

impl Pins {
    pub fn new(
        function: &Function,
        target: &Target,
        cfg: &Cfg,
        follower: &SecondaryMap<BlockId, Option<BlockId>>,
    ) -> Pins {
        let mut pins = Pins::default();
        let Some(prepare) = target.role_form(Role::Prepare, false) else { return pins };
        let forms =
            [Role::Jump, Role::Loop, Role::RotatingLoop].map(|role| target.role_form(role, true));
        let registers = forms
            .into_iter()
            .flatten()
            .fold(allowed(target, prepare, true), |set, id| set & allowed(target, id, false));
        let loops = LoopTree::new(cfg);
        let mut order: Vec<LoopId> = loops.loops().collect();
        order.sort_by_key(|&id| loops.depth(id));
        let mut height = SecondaryMap::<LoopId, u32>::new();
        for &id in order.iter().rev() {
            loops
                .parent(id)
                .into_iter()
                .for_each(|parent| height[parent] = height[parent].max(height[id] + 1));
        }
        for id in order {
            let header = loops.header(id);
            if pins.loop_of[header].is_some()
                || height[id] > TALLEST
                || !can_pin(function, cfg, &loops, id)
            {
                continue;
            }
            // The epilogues of a pipelined loop keep its pins, for their common way out.
            let is_epilogue = |&(_, to): &(BlockId, BlockId)| {
                function.blocks[to].pipelined_from.is_some()
                    && function.blocks[to].pipelined_from == function.blocks[header].pipelined_from
                    && cfg.predecessors(to).len() == 1
            };
            let epilogues = loops.exits(cfg, id).filter(is_epilogue).map(|exit| exit.1);
            let blocks: Vec<BlockId> = loops.blocks(id).iter().copied().chain(epilogues).collect();
            let (wanted, has_computed) = destinations(function, target, &blocks, follower);
            let fits = wanted.len() + usize::from(has_computed) <= registers.len();
            if fits || loops.is_innermost(id) {
                let count = if fits { wanted.len() } else { registers.len().saturating_sub(1) };
                blocks.iter().for_each(|&block| pins.loop_of[block] = Some(pins.loops.len()));
                pins.loops.push(registers.iter().zip(wanted).take(count).collect());
            }
        }
        pins
    }

    fn of(&self, block: BlockId) -> &[(Reg, BlockId)] {
        self.loop_of[block].map_or(&[], |index| &self.loops[index])
    }

    /// What must be prepared on the way from `from` to `to`.
    pub fn on_entry(&self, from: BlockId, to: BlockId) -> &[(Reg, BlockId)] {
        if self.loop_of[from] == self.loop_of[to] { &[] } else { self.of(to) }
    }

    /// The register that holds `label` at a jump to it from `block`.
    pub fn holding(&self, block: BlockId, label: BlockId) -> Option<Reg> {
        let entered = self.on_entry(block, label);
        let pins = if entered.is_empty() { self.of(block) } else { entered };
        pins.iter().find(|pin| pin.1 == label).map(|pin| pin.0)
    }

    pub fn held_in(&self, block: BlockId) -> RegSet {
        self.of(block).iter().map(|pin| pin.0).collect()
    }

    pub fn held_on(&self, from: BlockId, to: BlockId) -> RegSet {
        self.on_entry(from, to).iter().map(|pin| pin.0).collect()
    }
}

/// A loop can keep pins if it has no calls and is entered by plain jumps, none of them from a
/// neighbouring loop whose own pins the prepares would destroy.
fn can_pin(function: &Function, cfg: &Cfg, loops: &LoopTree, id: LoopId) -> bool {
    let header = loops.header(id);
    let mut entries = cfg.predecessors(header).iter().filter(|&&block| !loops.contains(id, block));
    let is_plain = |&block: &BlockId| {
        let body = &function.blocks[block];
        let mut jumps =
            body.ops.iter().filter(|op| op.edges.iter().any(|edge| edge.block == header));
        let is_outside = loops.loop_of(block).is_none_or(|own| loops.contains(own, header));
        is_outside
            && body.kernel.is_none()
            && jumps.all(|op| op.edges.len() == 1 && op.opcode != Opcode::JumpTable)
    };
    let has_call =
        |&block: &BlockId| function.blocks[block].ops.iter().any(|op| op.opcode == Opcode::Call);
    loops.is_reducible(id) && entries.all(is_plain) && !loops.blocks(id).iter().any(has_call)
}

/// The destinations of a loop's jumps, the most often taken first, and whether one is computed.
fn destinations(
    function: &Function,
    target: &Target,
    blocks: &[BlockId],
    follower: &SecondaryMap<BlockId, Option<BlockId>>,
) -> (Vec<BlockId>, bool) {
    // The jump that enters the loop may need the header even if no other does.
    let mut taken = FxHashMap::<BlockId, f32>::from_iter([(blocks[0], 0.0)]);
    let mut has_computed = false;
    for &block in blocks {
        let body = &function.blocks[block];
        for op in
            body.ops.iter().filter(|op| !op.edges.is_empty() && !falls_through(op, follower[block]))
        {
            has_computed |= op.opcode == Opcode::JumpTable;
            // A loop instruction may have no form with a label.
            let weight = if target.role(op) == Some(Role::Jump) {
                op.edges[0].probability.unwrap_or(1.0)
            } else {
                1e6
            };
            if op.opcode != Opcode::JumpTable {
                *taken.entry(op.edges[0].block).or_default() += body.frequency * weight;
            }
        }
    }
    let mut wanted: Vec<(BlockId, f32)> = taken.into_iter().collect();
    wanted.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    (wanted.into_iter().map(|pair| pair.0).collect(), has_computed)
}
