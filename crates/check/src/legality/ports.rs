//! Ports that stay busy across a transfer of control, on a machine that does not wait for them.

use super::Code;
use crate::error::{Cause, Site, Verdict};
use std::collections::BTreeMap;
use vliw_ir::{BlockId, SecondaryMap};
use vliw_target::Role;

/// A cycle of a block, and a port.
type Use = (u32, usize);

/// How many of each may be taken.
type Taken = BTreeMap<Use, u8>;

pub(super) fn check(code: Code<'_>) -> Verdict {
    let issue = &code.target.issue;
    if issue.interlocks.is_some() || issue.classes.values().all(|class| class.busy.is_empty()) {
        return Ok(());
    }
    let (mut inherited, mut work) = (SecondaryMap::<_, Taken>::new(), code.function.layout.clone());
    while let Some(block) = work.pop() {
        for (next, place, count) in follow(code, block, inherited[block].clone())? {
            let known = inherited[next].entry(place).or_default();
            if *known < count {
                *known = count;
                work.extend((work.last() != Some(&next)).then_some(next));
            }
        }
    }
    Ok(())
}

/// Books the block's operations on top of `taken`. Returns what its successors inherit.
fn follow(code: Code<'_>, block: BlockId, mut taken: Taken) -> Verdict<Vec<(BlockId, Use, u8)>> {
    let (target, mut bequests) = (code.target, Vec::new());
    let mut index = 0;
    for wide in code.function.blocks[block].wide_instructions() {
        for (index, op) in (index..).zip(wide).filter(|(_, op)| op.instr().is_some()) {
            let (class, now) = (&target.issue.classes[target.class(op)], op.cycle());
            for (port, &count) in class.ports.iter().enumerate() {
                if let Some(used) = taken.get_mut(&(now, port)) {
                    *used = used.saturating_add(count);
                    let fits = *used <= target.issue.capacity[port];
                    Site { block, index }.ensure(fits, Cause::PortBusy)?;
                }
            }
            for (later, ports) in (now + 1..).zip(&class.busy) {
                for (port, &count) in ports.iter().enumerate().filter(|(_, count)| **count > 0) {
                    let used = taken.entry((later, port)).or_default();
                    *used = used.saturating_add(count);
                }
            }
        }
        for (index, op) in (index..).zip(wide) {
            let start = op.cycle() + code.transfer_cost(op);
            let left = || taken.range((start, 0)..);
            let leaves = matches!(target.role(op), Some(Role::Call | Role::Return));
            Site { block, index }.ensure(!leaves || left().next().is_none(), Cause::PortBusy)?;
            for edge in &op.edges {
                bequests
                    .extend(left().map(|(at, &count)| (edge.block, (at.0 - start, at.1), count)));
            }
        }
        index += wide.len();
    }
    Ok(bequests)
}
