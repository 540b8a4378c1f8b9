//! Settles where loop invariants are computed, now that they are instructions and have files.
//!
//! Those that selection made (constants, extensions, moves between files, the first steps of
//! expansions) leave the loop. Cheap ones that earlier passes hoisted or shared come back into a loop
//! that is short of registers. The [`Pressure`] model decides both.

use super::is_pure;
use super::pressure::{Pressure, is_cheap};
use rustc_hash::FxHashSet;
use vliw_cfg::Cfg;
use vliw_ir::{
    BlockId, EntityRef, EntitySet, FileId, Function, Op, Opcode, SecondaryMap, Type, Value,
};
use vliw_loops::{LoopId, LoopTree};
use vliw_target::{File, Target};

/// One loop may fill this share of a file with what is hoisted out of it, since the rest may rotate.
const SHARE: usize = 4;
/// Nothing leaves a loop with this many levels inside it: the value would be live through them all.
const TOO_TALL: u32 = 8;

#[derive(Default)]
pub struct Moved {
    /// The preheaders that gained operations.
    pub preheaders: Vec<BlockId>,
    /// Whether anything was computed again, which may leave its first computation dead.
    pub recomputed: bool,
}

struct Placer<'a> {
    function: &'a mut Function,
    target: &'a Target,
    loops: &'a LoopTree,
    homes: SecondaryMap<Value, Option<BlockId>>,
    /// Values whose register is overwritten or handed on, so that hoisting one only adds a copy.
    consumed: EntitySet<Value>,
}

/// `budgets` has the usable registers of each file, or is `None` to ignore pressure.
pub fn place(function: &mut Function, target: &Target, budgets: Option<&[u32]>) -> Moved {
    let cfg = Cfg::new(function);
    let (loops, mut moved) = (LoopTree::new(&cfg), Moved::default());
    if loops.loops().len() == 0 {
        return moved;
    }
    let mut placer = Placer {
        homes: SecondaryMap::with_capacity(function.values.len()),
        function,
        target,
        loops: &loops,
        consumed: EntitySet::new(),
    };
    let mut own_blocks = SecondaryMap::<LoopId, Vec<BlockId>>::new();
    for &block in cfg.reverse_postorder() {
        placer.note(block);
        loops.loop_of(block).into_iter().for_each(|id| own_blocks[id].push(block));
    }
    let mut has_call = SecondaryMap::<LoopId, bool>::new();
    let mut heights = SecondaryMap::<LoopId, u32>::new();
    for id in loops.loops().rev() {
        let (blocks, height) = (&own_blocks[id], heights[id]);
        loops
            .parent(id)
            .into_iter()
            .for_each(|parent| heights[parent] = heights[parent].max(height + 1));
        if height >= TOO_TALL {
            continue;
        }
        has_call[id] |= blocks
            .iter()
            .flat_map(|&block| &placer.function.blocks[block].ops)
            .any(|op| op.opcode == Opcode::Call);
        loops.parent(id).into_iter().for_each(|parent| has_call[parent] |= has_call[id]);
        let mut pressure = budgets.map(|budgets| {
            Pressure::new(placer.function, blocks, |value| placer.is_outside(id, value), budgets)
        });
        if let Some(pressure) = &mut pressure {
            moved.recomputed |= placer.recompute(blocks, pressure);
        }
        if let Some(preheader) = vliw_loops::preheader(placer.function, &cfg, &loops, id) {
            let room = target
                .files
                .iter()
                .map(|(file_id, file)| room(target, file_id, file, has_call[id]))
                .collect();
            moved
                .preheaders
                .extend(placer.hoist(id, blocks, preheader, room, pressure).then_some(preheader));
        }
    }
    moved
}

/// How many values of a file may be hoisted. Across a call only a window keeps them for free.
fn room(target: &Target, id: FileId, file: &File, has_call: bool) -> usize {
    let in_window = target.window.as_ref().is_some_and(|window| window.file == id);
    match (has_call, in_window) {
        (false, _) => file.allocatable.len() / SHARE,
        (true, true) => file.allocatable.len() / (2 * SHARE),
        (true, false) => 0,
    }
}

impl Placer<'_> {
    fn note(&mut self, block: BlockId) {
        let body = &self.function.blocks[block];
        let results = body
            .ops
            .iter()
            .flat_map(|op| &op.results)
            .filter(|&&result| self.function.values[result].reg.is_none());
        results.chain(&body.params).for_each(|&value| self.homes[value] = Some(block));
        for op in &body.ops {
            let passed = op.edges.iter().flat_map(|edge| &edge.args).filter_map(|arg| arg.value());
            self.consumed.extend(passed.chain(op.otherwise));
        }
    }

    fn is_outside(&self, id: LoopId, value: Value) -> bool {
        self.homes[value].is_none_or(|home| !self.loops.contains(id, home))
    }

    /// Returns whether anything moved.
    fn hoist(
        &mut self,
        id: LoopId,
        blocks: &[BlockId],
        preheader: BlockId,
        mut room: Vec<usize>,
        mut pressure: Option<Pressure>,
    ) -> bool {
        let mut hoisted = Vec::new();
        for &block in blocks {
            if self.function.blocks[block].frequency
                <= 1.2 * self.function.blocks[preheader].frequency
            {
                continue;
            }
            let mut ops = std::mem::take(&mut self.function.blocks[block].ops);
            hoisted.extend(ops.extract_if(.., |op: &mut Op| {
                let [result] = op.results[..] else { return false };
                let (function, data) = (&*self.function, self.function.values[result]);
                let room = &mut room[data.file.map_or(0, EntityRef::index)];
                // What is overwritten gains by leaving only if it is more than a constant or a move.
                let is_computed = |value: Value| {
                    !self.target.is_constant(function, value)
                        && function.values[value].file == data.file
                };
                let gains = *room > 0
                    && data.ty != Type::I1
                    && (!self.consumed.contains(result) || op.uses().any(is_computed));
                let is_invariant = || {
                    op.uses().all(|value| self.is_outside(id, value))
                        && is_pure(function, self.target, op)
                };
                let moves = gains
                    && is_invariant()
                    && pressure
                        .as_ref()
                        .is_none_or(|model| model.is_worth_keeping(function, self.target, op));
                if moves {
                    pressure.iter_mut().for_each(|model| model.take(function, result, 1));
                    (*room, self.homes[result]) = (*room - 1, Some(preheader));
                }
                moves
            }));
            self.function.blocks[block].ops = ops;
        }
        let (any, ops) = (!hoisted.is_empty(), &mut self.function.blocks[preheader].ops);
        ops.splice(ops.len() - 1..ops.len() - 1, hoisted);
        any
    }

    /// Computes invariants again inside the loop, from others that it needs anyway, while it is short
    /// of registers. Returns whether it did.
    fn recompute(&mut self, blocks: &[BlockId], pressure: &mut Pressure) -> bool {
        /// How far from the end of its block a definition is looked for.
        const REACH: usize = 128;
        let mut kept = FxHashSet::from_iter(pressure.invariants.iter().copied());
        let (mut needed, mut any) = (FxHashSet::default(), false);
        for value in std::mem::take(&mut pressure.invariants) {
            let home = self.homes[value]
                .filter(|_| pressure.spare(self.function, value) < 0 && !needed.contains(&value));
            let mut ops = home
                .into_iter()
                .flat_map(|home| self.function.blocks[home].ops.iter().rev().take(REACH));
            let is_at_hand = |operand: Value| {
                kept.contains(&operand) || self.function.values[operand].reg.is_some()
            };
            let is_free = |op: &&Op| {
                op.guard.is_none()
                    && op.uses().all(is_at_hand)
                    && is_pure(self.function, self.target, op)
                    && is_cheap(self.target, op)
            };
            let Some(op) = ops.find(|op| op.results[..] == [value]).filter(is_free).cloned() else {
                continue;
            };
            needed.extend(op.uses());
            kept.remove(&value);
            blocks.iter().for_each(|&block| self.copy_into(block, &op));
            pressure.take(self.function, value, -1);
            any = true;
        }
        any
    }

    /// Puts a copy of `op` before the first use of its result in `block`, for all uses there.
    fn copy_into(&mut self, block: BlockId, op: &Op) {
        let old = op.result();
        let Some(first) = self.function.blocks[block]
            .ops
            .iter()
            .position(|user| user.uses().any(|value| value == old))
        else {
            return;
        };
        let mut copy = Op { id: self.function.new_op_id(), ..op.clone() };
        let new = self.function.new_value_like(old);
        (copy.results[0], self.homes[new]) = (new, Some(block));
        let ops = &mut self.function.blocks[block].ops;
        ops[first..]
            .iter_mut()
            .for_each(|user| user.map_uses(|value| if value == old { new } else { value }));
        ops.insert(first, copy);
    }
}
