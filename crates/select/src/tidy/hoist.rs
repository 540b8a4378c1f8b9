//! Moves out of loops the invariants that selection made: constants, extensions, moves between
//! files and the first steps of expansions.

use super::is_pure;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntityRef, EntitySet, Function, Op, Opcode, SecondaryMap, Type, Value};
use vliw_loops::{LoopId, LoopTree};
use vliw_target::Target;

/// One loop may fill this share of a file with what is hoisted out of it.
const SHARE: u32 = 4;

/// Returns the preheaders that gained operations.
pub fn hoist(function: &mut Function, target: &Target, limits: &[Option<u32>]) -> Vec<BlockId> {
    let cfg = Cfg::new(function);
    let loops = LoopTree::new(&cfg);
    if loops.loops().len() == 0 {
        return Vec::new();
    }
    let mut homes = SecondaryMap::<Value, Option<BlockId>>::with_capacity(function.values.len());
    let mut overwritten = EntitySet::new();
    let mut has_call = SecondaryMap::<LoopId, bool>::new();
    let mut own_blocks = SecondaryMap::<LoopId, Vec<BlockId>>::new();
    for &block in cfg.reverse_postorder() {
        let body = &function.blocks[block];
        let results = body
            .ops
            .iter()
            .flat_map(|op| &op.results)
            .filter(|&&result| function.values[result].reg.is_none());
        results.chain(&body.params).for_each(|&value| homes[value] = Some(block));
        for op in &body.ops {
            let passed = op.edges.iter().flat_map(|edge| &edge.args).filter_map(|arg| arg.value());
            passed.chain(op.otherwise).for_each(|value| _ = overwritten.insert(value));
        }
        if let Some(id) = loops.loop_of(block) {
            has_call[id] |= body.ops.iter().any(|op| op.opcode == Opcode::Call);
            own_blocks[id].push(block);
        }
    }
    let mut order: Vec<LoopId> = loops.loops().collect();
    order.sort_by_key(|&id| std::cmp::Reverse(loops.depth(id)));
    let mut gained = Vec::new();
    for id in order {
        if let Some(parent) = loops.parent(id) {
            has_call[parent] |= has_call[id];
        }
        let Some(preheader) = vliw_loops::preheader(function, &cfg, &loops, id) else { continue };
        let mut room = room(target, limits, has_call[id]);
        let mut hoisted = Vec::new();
        for &block in &own_blocks[id] {
            if function.blocks[block].frequency <= 1.2 * function.blocks[preheader].frequency {
                continue;
            }
            let mut ops = std::mem::take(&mut function.blocks[block].ops);
            hoisted.extend(ops.extract_if(.., |op: &mut Op| {
                let is_outside =
                    |value: Value| homes[value].is_none_or(|home| !loops.contains(id, home));
                let [result] = op.results[..] else { return false };
                let (data, is_free) = (
                    function.values[result],
                    !overwritten.contains(result) || op.uses().next().is_some(),
                );
                let room = &mut room[data.file.map_or(0, EntityRef::index)];
                let moves = *room > 0
                    && data.ty != Type::I1
                    && is_free
                    && op.uses().all(is_outside)
                    && is_pure(function, target, op);
                if moves {
                    (*room, homes[result]) = (*room - 1, Some(preheader));
                }
                moves
            }));
            function.blocks[block].ops = ops;
        }
        gained.extend((!hoisted.is_empty()).then_some(preheader));
        let ops = &mut function.blocks[preheader].ops;
        ops.splice(ops.len() - 1..ops.len() - 1, hoisted);
    }
    gained
}

/// For each file, how many values may be hoisted. Across a call only a window keeps them for free.
fn room(target: &Target, limits: &[Option<u32>], has_call: bool) -> Vec<u32> {
    let room = |(id, file): (vliw_ir::FileId, &vliw_target::File)| {
        let usable = limits
            .get(id.index())
            .copied()
            .flatten()
            .unwrap_or(u32::MAX)
            .min(file.allocatable.len() as u32);
        let in_window = target.window.as_ref().is_some_and(|window| window.file == id);
        match (has_call, in_window) {
            (false, _) => usable / SHARE,
            (true, true) => usable / (2 * SHARE),
            (true, false) => 0,
        }
    };
    target.files.iter().map(room).collect()
}
