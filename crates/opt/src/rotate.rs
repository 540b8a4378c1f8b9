//! Loop rotation: a loop that is tested at the top becomes a test and a loop tested at the bottom.

use crate::duplicate::duplicate_target;
use vliw_cfg::{Cfg, edges};
use vliw_ir::{Function, Opcode};
use vliw_loops::{LoopId, LoopTree};

/// The most operations that are copied for one loop.
const LARGEST_TEST: usize = 16;

/// Needs basic blocks and preheaders, and does not keep the latter. Says whether any loop turned.
pub fn rotate_loops(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = LoopTree::new(&cfg);
    let mut rotated = false;
    for id in loops.loops() {
        if is_tested_at_top(function, &cfg, &loops, id)
            && let Some(preheader) = vliw_loops::preheader(function, &cfg, &loops, id)
        {
            let entry: Vec<_> = edges(function, preheader).map(|(at, _)| at).collect();
            duplicate_target(function, &entry);
            rotated = true;
        }
    }
    if rotated {
        crate::repair_ssa(function);
    }
    rotated
}

fn is_tested_at_top(function: &Function, cfg: &Cfg, loops: &LoopTree, id: LoopId) -> bool {
    let header = loops.header(id);
    let leaves = |block| cfg.successors(block).iter().any(|&next| !loops.contains(id, next));
    let mut inside = cfg.successors(header).iter().filter(|&&next| loops.contains(id, next));
    // A test that leads straight into an inner loop would fuse the two.
    let one_body = inside.next().is_some_and(|&body| loops.loop_of(body) == Some(id))
        && inside.next().is_none();
    let ops = &function.blocks[header].ops;
    one_body
        && leaves(header)
        && !loops.latches(id).iter().any(|&latch| leaves(latch))
        && ops.len() <= LARGEST_TEST
        && ops.iter().all(|op| op.edges.is_empty() || op.opcode == Opcode::Jump)
}
