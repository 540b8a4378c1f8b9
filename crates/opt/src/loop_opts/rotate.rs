//! Moves the test of a `while` loop to its end, with a copy before the loop.

use super::copy::copy_blocks;
use super::edit::last_edge;
use vliw_cfg::Cfg;
use vliw_ir::{Function, Opcode};
use vliw_loops::{LoopTree, preheader};

const LONGEST_TEST: usize = 16;

/// Says whether any loop was rotated; SSA form must then be repaired.
pub fn rotate_loops(function: &mut Function, cfg: &Cfg, loops: &LoopTree) -> bool {
    let mut rotated = false;
    for id in loops.loops() {
        let (header, leaves) = (loops.header(id), |block| {
            cfg.successors(block).iter().any(|&to| !loops.contains(id, to))
        });
        let ops = &function.blocks[header].ops;
        let is_test = ops.len() <= LONGEST_TEST
            && ops.iter().all(|op| op.opcode < Opcode::Call || op.opcode == Opcode::Jump)
            && cfg.successors(header).len() == 2;
        if let Some(entry) = preheader(function, cfg, loops, id)
            && is_test
            && leaves(header)
            && !loops.latches(id).iter().any(|&latch| leaves(latch))
        {
            last_edge(function, entry).block = copy_blocks(function, &[header], 1.0)[&header];
            rotated = true;
        }
    }
    rotated
}
