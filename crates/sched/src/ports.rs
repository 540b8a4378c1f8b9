//! Waits for ports that an earlier block left busy, on a machine that does not wait by itself.
//!
//! Idle cycles only free ports sooner, so what is held at each block's start is worked out once,
//! before any is added. Nothing is held on entry to a callee, a caller or a rotating kernel.

use crate::pad::shift;
use vliw_ir::{BlockId, Function, Op, SecondaryMap};
use vliw_target::{Ports, Role, Target};

/// The ports that are taken in each cycle of a block.
#[derive(Clone, Default)]
struct Held(Vec<Ports>);

impl Held {
    /// Combines `ports` with those of the cycles from `start` on. Returns whether that changed any.
    fn join(&mut self, start: usize, ports: &[Ports], combine: fn(u8, u8) -> u8) -> bool {
        self.0.resize(self.0.len().max(start + ports.len()), Ports::default());
        let pairs = self.0[start..].iter_mut().flatten().zip(ports.iter().flatten());
        pairs.fold(false, |changed, (own, &more)| {
            let new = combine(*own, more);
            changed | (std::mem::replace(own, new) != new)
        })
    }

    fn issue(&mut self, target: &Target, op: &Op) {
        let busy = op.instr().map_or(&[][..], |_| &target.issue.classes[target.class(op)].busy);
        if !busy.is_empty() {
            self.join(op.cycle() as usize + 1, busy, u8::saturating_add);
        }
    }

    fn from(&self, cycle: usize) -> &[Ports] {
        self.0.get(cycle..).unwrap_or_default()
    }
}

/// The cycle in which a transfer's destination starts.
fn arrival(op: &Op) -> usize {
    op.cycle() as usize + usize::from(op.instr().is_some())
}

fn rotates(function: &Function, block: BlockId) -> bool {
    function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates)
}

pub fn wait_for_ports(function: &mut Function, target: &Target) {
    let issue = &target.issue;
    if issue.interlocks.is_some() || issue.classes.values().all(|class| class.busy.is_empty()) {
        return;
    }
    let mut entries = held_at_entries(function, target);
    for block in function.layout.clone() {
        if !rotates(function, block) {
            pad_block(function, target, block, std::mem::take(&mut entries[block]));
        }
    }
}

fn held_at_entries(function: &Function, target: &Target) -> SecondaryMap<BlockId, Held> {
    let (mut entries, mut work) = (SecondaryMap::<_, Held>::new(), function.layout.clone());
    while let Some(block) = work.pop() {
        let mut held = entries[block].clone();
        for op in &function.blocks[block].ops {
            held.issue(target, op);
            let left = held.from(arrival(op));
            let learns = |&next: &BlockId| !left.is_empty() && entries[next].join(0, left, u8::max);
            work.extend(op.edges.iter().map(|edge| edge.block).filter(learns));
        }
    }
    entries
}

fn pad_block(function: &mut Function, target: &Target, block: BlockId, mut held: Held) {
    let mut ops = std::mem::take(&mut function.blocks[block].ops);
    let drains = |op: &Op| {
        matches!(target.role(op), Some(Role::Call | Role::Return))
            || op.edges.iter().any(|edge| rotates(function, edge.block))
    };
    let mut delay = 0;
    for wide in ops.chunk_by_mut(|a, b| a.cycle() == b.cycle()) {
        shift(wide, delay);
        while wide.iter().any(|op| drains(op) && !held.from(arrival(op)).is_empty())
            || is_overbooked(target, wide, &held)
        {
            shift(wide, 1);
            delay += 1;
        }
        wide.iter().for_each(|op| held.issue(target, op));
    }
    function.blocks[block].ops = ops;
}

fn is_overbooked(target: &Target, wide: &[Op], held: &Held) -> bool {
    let Some(&taken) = held.from(wide[0].cycle() as usize).first() else { return false };
    let mut all = Held(vec![taken]);
    for op in wide.iter().filter(|op| op.instr().is_some()) {
        all.join(0, &[target.request(op).ports], u8::saturating_add);
    }
    all.0[0].iter().zip(&target.issue.capacity).any(|(used, most)| used > most)
}
