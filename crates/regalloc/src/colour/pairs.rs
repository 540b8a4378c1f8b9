//! Register pairs in a partial colouring (Bokhanko's dissertation, section 2.3.2).

use crate::{Graph, Node};
use vliw_ir::{EntityRef, Reg};
use vliw_target::RegSet;

impl Graph {
    /// The registers that `node` may take and that no neighbour has.
    pub fn free(&self, node: Node, registers: &[Option<Reg>]) -> RegSet {
        let taken = self.neighbours(node).iter().filter_map(|other| registers[other.index()]);
        self.nodes[node].allowed - taken.collect()
    }

    /// Those of `free` that make a pair with each mate of `node`, or that leave a waiting one a
    /// register to do so.
    pub fn pairable(&self, node: Node, mut free: RegSet, registers: &[Option<Reg>]) -> RegSet {
        for (mate, is_low, rule) in self.mates(node) {
            free = match registers[mate.index()] {
                Some(reg) => free & rule.mates(reg, is_low),
                None => {
                    let open = self.free(mate, registers);
                    let has_mate = |&reg: &Reg| !(rule.mates(reg, !is_low) & open).is_empty();
                    free.iter().filter(has_mate).collect()
                }
            };
        }
        free
    }
}

/// Moves the halves of each pair that an allocator broke. One that finds no register is left without.
pub(crate) fn mend(graph: &Graph, registers: &mut [Option<Reg>]) {
    let Some(rule) = &graph.rule else { return };
    for &halves in &graph.pairs {
        let [Some(low), Some(high)] = halves.map(|half| registers[half.index()]) else { continue };
        if rule.allows(low, high) {
            continue;
        }
        halves.iter().for_each(|half| registers[half.index()] = None);
        for (half, old) in halves.into_iter().zip([low, high]) {
            let free = graph.pairable(half, graph.free(half, registers), registers);
            registers[half.index()] = free.contains(old).then_some(old).or(free.iter().next());
        }
    }
}
