//! The allocator of the `integrated` baseline (Bokhanko's dissertation, section 2.1.2).

use crate::{Allocator, Colouring, Problem};
use vliw_ir::EntityRef;

/// Gives each value, in the order of the schedule, the first register that is free. It sees one
/// block at a time, so values pass between blocks in memory.
pub struct FirstFree;

impl Allocator for FirstFree {
    fn name(&self) -> &str {
        "first-free"
    }

    fn wants_coalescing(&self) -> bool {
        false
    }

    fn colour(&self, Problem { graph, palette, spill_cost }: Problem<'_>) -> Colouring {
        let mut registers = vec![None; graph.nodes.len()];
        for (node, data) in &graph.nodes {
            if !data.global || spill_cost(node).is_infinite() {
                let free = graph.pairable(node, graph.free(node, &registers), &registers);
                registers[node.index()] =
                    palette.registers.iter().map(|&(reg, _)| reg).find(|&reg| free.contains(reg));
            }
        }
        Colouring { registers, optimal: false }
    }
}
