//! Whether each wide instruction can issue: its format, slots, ports and forbidden pairs.

use super::Code;
use crate::error::{Cause, Site, Verdict};
use smallvec::SmallVec;
use vliw_ir::{BlockId, Op, Opcode, Operand};
use vliw_target::{ClassId, Order, Ports, Role, UnitId};

/// What the operations so far have taken of one cycle.
#[derive(Default)]
struct Booking {
    format: Option<u16>,
    slots: u64,
    seats: SmallVec<[(ClassId, UnitId); 8]>,
    ports: Ports,
    literals: SmallVec<[Operand; 4]>,
    /// Whether a `window` instruction, a `reset_rotation`, or a call or return is among them.
    opens_window: bool,
    resets: bool,
    changes_window: bool,
}

/// `next` follows `block` in the layout.
pub(super) fn check(code: Code<'_>, block: BlockId, next: Option<BlockId>) -> Verdict {
    let ops = &code.function.blocks[block].ops;
    let mut issued = Vec::with_capacity(ops.len());
    for (index, op) in ops.iter().enumerate() {
        let (site, now) = (Site { block, index }, op.cycle());
        let before = index.checked_sub(1).map(|index| ops[index].cycle());
        site.ensure(before <= Some(now), Cause::BadPlace)?;
        if let Some((place, slot)) = op.place.and_then(|place| Some((place, place.slot?))) {
            issued.extend(
                code.lead(op).map(|lead| (now.saturating_sub(lead), index, place.format, slot)),
            );
        } else {
            let falls = op.opcode == Opcode::Jump && op.guard.is_none() && index + 1 == ops.len();
            site.ensure(falls && before < Some(now), Cause::BadPlace)?;
            site.ensure(Some(op.edges[0].block) == next || !code.finished, Cause::BadFallThrough)?;
        }
    }
    issued.sort_unstable();
    book(code, block, &issued)
}

/// `issued` has the cycle of issue, the index, the format and the slot of each operation, in order.
fn book(code: Code<'_>, block: BlockId, issued: &[(u32, usize, u16, u8)]) -> Verdict {
    let (mut booking, mut before) = (Booking::default(), None);
    // Ports that earlier operations still hold, and in which cycle.
    let mut busy: Vec<(u32, Ports)> = Vec::new();
    for &(now, index, format, slot) in issued {
        let (site, op) = (Site { block, index }, &code.function.blocks[block].ops[index]);
        if before.replace(now) != Some(now) {
            booking = Booking::default();
            busy.retain(|held| held.0 >= now);
            busy.iter().filter(|held| held.0 == now).for_each(|held| booking.take(&held.1, 1));
        }
        let class = booking.seat(code, op, format, slot).map_err(|cause| site.blame(cause))?;
        site.ensure(booking.supply(code, op), Cause::Overbooked)?;
        site.ensure(booking.suits_roles(code.target.role(op)), Cause::Conflict)?;
        busy.extend((now + 1..).zip(code.target.issue.classes[class].busy.iter().copied()));
    }
    Ok(())
}

impl Booking {
    fn take(&mut self, ports: &Ports, times: u8) {
        for (used, more) in self.ports.iter_mut().zip(ports) {
            *used = used.saturating_add(more.saturating_mul(times));
        }
    }

    fn seat(&mut self, code: Code<'_>, op: &Op, format: u16, slot: u8) -> Result<ClassId, Cause> {
        let (issue, class) = (&code.target.issue, code.target.class(op));
        let shape = issue.formats.get(usize::from(format));
        let shape = shape.filter(|shape| usize::from(slot) < shape.slots.len());
        if !shape.is_some_and(|shape| shape.accepts(slot, class))
            || *self.format.get_or_insert(format) != format
            || self.slots >> slot & 1 != 0
        {
            return Err(Cause::BadSlot);
        }
        if issue.order == Order::BySlot && self.slots >> slot != 0 {
            return Err(Cause::BadPlace);
        }
        let seat = (class, issue.unit(format, slot));
        let is_forbidden = |&[a, b]: &[_; 2]| {
            (a == seat && self.seats.contains(&b)) || (b == seat && self.seats.contains(&a))
        };
        if issue.conflicts.iter().any(is_forbidden) {
            return Err(Cause::Conflict);
        }
        self.slots |= 1 << slot;
        self.seats.push(seat);
        Ok(class)
    }

    fn supply(&mut self, code: Code<'_>, op: &Op) -> bool {
        let (issue, request) = (&code.target.issue, code.target.request(op));
        self.take(&request.ports, 1);
        for (literal, size) in request.literals {
            if !self.literals.contains(&literal) {
                self.literals.push(literal);
                self.take(&issue.literal_ports, size);
            }
        }
        self.seats.len() <= issue.most_operations as usize
            && self.ports.iter().zip(&issue.capacity).all(|(used, most)| used <= most)
    }

    fn suits_roles(&mut self, role: Option<Role>) -> bool {
        let follows_reset = self.resets && role.is_some_and(Role::transfers_control);
        self.opens_window |= role == Some(Role::Window);
        self.resets |= role == Some(Role::ResetRotation);
        self.changes_window |= matches!(role, Some(Role::Call | Role::Return));
        !(follows_reset || (self.opens_window && self.changes_window))
    }
}
