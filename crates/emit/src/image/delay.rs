//! Moves each delayed transfer up to the cycle in which it issues.

use super::{Flaw, flaw};
use std::borrow::Cow;
use std::ops::RangeInclusive;
use vliw_ir::{Block, Flags};
use vliw_target::Target;

/// The cycles of a block that are delay slots, in order. Each needs a wide instruction of its own.
#[derive(Default)]
pub(super) struct Slots(Vec<RangeInclusive<u32>>);

impl Slots {
    pub fn contains(&self, cycle: u32) -> bool {
        let next = self.0.partition_point(|slots| *slots.end() < cycle);
        self.0.get(next).is_some_and(|slots| slots.contains(&cycle))
    }

    /// The first cycle after them all.
    pub fn end(&self) -> u32 {
        self.0.last().map_or(0, |slots| slots.end() + 1)
    }
}

pub(super) fn in_issue_order<'a>(
    block: &'a Block,
    target: &Target,
) -> Result<(Cow<'a, Block>, Slots), Flaw> {
    let (mut moved, mut slots) = (Cow::Borrowed(block), Slots::default());
    for (index, op) in
        block.ops.iter().enumerate().filter(|(_, op)| op.flags.contains(Flags::DELAYED))
    {
        let delay = target.instr(op).map_or(0, |_| target.delay_slots(op));
        let place = moved.to_mut().ops[index].place.as_mut();
        let Some(place) = place.filter(|place| delay > 0 && place.cycle >= slots.end() + delay)
        else {
            return flaw(op.line, "a delayed transfer has no room for its slots");
        };
        slots.0.push(place.cycle - delay + 1..=place.cycle);
        place.cycle -= delay;
    }
    if let Cow::Owned(block) = &mut moved {
        block.ops.sort_by_key(|op| op.place.map(|place| place.cycle));
    }
    Ok((moved, slots))
}
