//! The one packer: whether some operations fit one wide instruction, and in which slots.
//!
//! Counted ports are sums. Slots are a bipartite matching (Kuhn's augmenting paths) in the shortest
//! format that has one; slot order and forbidden pairs, where they arise, need a bounded search.

use crate::issue::{MOST_UNITS, Ports};
use crate::{ClassId, Format, Issue, Order};
use smallvec::SmallVec;
use vliw_ir::{EntityRef, Operand};

/// Steps that the search for an ordered assignment may take in one format.
const SEARCH_STEPS: u32 = 2000;

/// What one operation needs of its wide instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub class: ClassId,
    /// The ports of the class and of a guard.
    pub ports: Ports,
    /// Each literal and its size, in units of the machine's literal.
    pub literals: SmallVec<[(Operand, u8); 1]>,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    class: ClassId,
    cluster: Option<u8>,
    /// One bit for each member that must have an earlier slot.
    after: u32,
}

type Slots = [u8; MOST_UNITS];

/// A wide instruction being filled. Members are numbered in the order of their addition.
#[derive(Clone, Debug, Default)]
pub struct Wide {
    members: SmallVec<[Member; 8]>,
    literals: SmallVec<[Operand; 4]>,
    ports: Ports,
    format: u16,
    /// Formats before this one have already failed for fewer members.
    first_viable: u16,
    slots: Slots,
}

impl Wide {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn format(&self) -> u16 {
        self.format
    }

    /// The slot of a member. It may change, within the member's cluster, as others are added.
    pub fn slot(&self, member: usize) -> u8 {
        self.slots[member]
    }

    /// Whether `ports` are still free.
    pub fn has_ports(&self, issue: &Issue, ports: &Ports) -> bool {
        within(&sum(&self.ports, ports, 1), &issue.capacity)
    }

    /// Takes ports for an operation of an earlier cycle that is still busy.
    pub fn hold(&mut self, ports: &Ports) {
        self.ports = sum(&self.ports, ports, 1);
    }

    /// Undoes [`Wide::hold`].
    pub fn release(&mut self, ports: &Ports) {
        self.ports.iter_mut().zip(ports).for_each(|(used, freed)| *used -= freed);
    }

    /// Takes out a member, which had `request`; those after it move down by one. `others` are the
    /// requests of the members that stay.
    pub fn remove<'a>(
        &mut self,
        issue: &Issue,
        member: usize,
        request: &Request,
        others: impl Iterator<Item = &'a Request> + Clone,
    ) {
        self.release(&request.ports);
        for &(literal, size) in &request.literals {
            let is_shared =
                others.clone().any(|other| other.literals.iter().any(|own| own.0 == literal));
            if let Some(index) =
                self.literals.iter().position(|&own| own == literal).filter(|_| !is_shared)
            {
                self.literals.swap_remove(index);
                self.release(&sum(&Ports::default(), &issue.literal_ports, size));
            }
        }
        self.members.remove(member);
        self.slots.copy_within(member + 1.., member);
        let below = (1 << member) - 1;
        self.members
            .iter_mut()
            .for_each(|other| other.after = other.after & below | other.after >> 1 & !below);
        self.first_viable = 0;
    }

    /// Adds an operation if it fits. On a machine that acts in slot order it must follow the
    /// members in the bit set `after` and precede those in `before`.
    pub fn add(
        &mut self,
        issue: &Issue,
        request: &Request,
        cluster: Option<u8>,
        (after, before): (u32, u32),
    ) -> bool {
        let mut ports = sum(&self.ports, &request.ports, 1);
        let known = self.literals.len();
        for &(literal, size) in &request.literals {
            if !self.literals.contains(&literal) {
                self.literals.push(literal);
                ports = sum(&ports, &issue.literal_ports, size);
            }
        }
        if self.len() < issue.width_limit() && within(&ports, &issue.capacity) {
            let ordered = issue.order == Order::BySlot;
            let mut members = self.members.clone();
            for index in bits(if ordered { before } else { 0 }) {
                members[index].after |= 1 << self.len();
            }
            let after = if ordered { after } else { 0 };
            members.push(Member { class: request.class, cluster, after });
            if let Some((format, slots)) = self.first_fit(issue, &members) {
                (self.members, self.ports, self.format, self.slots) =
                    (members, ports, format, slots);
                self.first_viable = format;
                return true;
            }
        }
        self.literals.truncate(known);
        false
    }

    fn first_fit(&self, issue: &Issue, members: &[Member]) -> Option<(u16, Slots)> {
        let units = issue.classes[members[members.len() - 1].class].units;
        let rivals =
            members.iter().filter(|member| issue.classes[member.class].units & !units == 0);
        if rivals.count() > units.count_ones() as usize {
            return None;
        }
        let mut formats = (0..).zip(&issue.formats).skip(self.first_viable.into());
        formats.find_map(|(index, format)| Some((index, assign(issue, format, members)?)))
    }
}

fn sum(a: &Ports, b: &Ports, times: u8) -> Ports {
    std::array::from_fn(|port| a[port].saturating_add(b[port].saturating_mul(times)))
}

fn within(ports: &Ports, capacity: &Ports) -> bool {
    ports.iter().zip(capacity).fold(true, |fits, (used, most)| fits & (used <= most))
}

/// The indices of the set bits, lowest first.
fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn assign(issue: &Issue, format: &Format, members: &[Member]) -> Option<Slots> {
    if members.len() > format.slots.len() {
        return None;
    }
    let mut choices = [0; MOST_UNITS];
    for (choice, member) in choices.iter_mut().zip(members).rev() {
        let cluster =
            member.cluster.map_or(!0, |cluster| format.cluster_slots[usize::from(cluster)]);
        *choice = format.class_slots[member.class.index()] & cluster;
        if *choice == 0 {
            return None;
        }
    }
    let slots = matching(&choices[..members.len()])?;
    let mut search = Search { issue, format, members, choices, slots, steps: SEARCH_STEPS };
    let all = (1u64 << members.len()) - 1;
    let agreed =
        (0..members.len()).all(|member| search.agrees(member, all as u32 & !(1 << member)));
    (agreed || search.place(all as u32, 0, 0)).then_some(search.slots)
}

fn matching(choices: &[u32]) -> Option<Slots> {
    fn augment(
        member: usize,
        choices: &[u32],
        owners: &mut Slots,
        taken: &mut u32,
        seen: &mut u32,
    ) -> bool {
        let free = bits(choices[member] & !*taken).next();
        let slot = free.or_else(|| {
            let fresh = choices[member] & !*seen;
            *seen |= fresh;
            bits(fresh).find(|&slot| augment(owners[slot].into(), choices, owners, taken, seen))
        });
        slot.inspect(|&slot| (owners[slot], *taken) = (member as u8, *taken | 1 << slot)).is_some()
    }
    let (mut owners, mut taken) = ([0; MOST_UNITS], 0);
    if !(0..choices.len()).all(|member| augment(member, choices, &mut owners, &mut taken, &mut 0)) {
        return None;
    }
    let mut slots = [0; MOST_UNITS];
    bits(taken).for_each(|slot| slots[usize::from(owners[slot])] = slot as u8);
    Some(slots)
}

struct Search<'a> {
    issue: &'a Issue,
    format: &'a Format,
    members: &'a [Member],
    choices: [u32; MOST_UNITS],
    slots: Slots,
    steps: u32,
}

impl Search<'_> {
    /// Whether `member`'s slot suits the members in `others`.
    fn agrees(&self, member: usize, others: u32) -> bool {
        let seat = |member: usize| {
            (self.members[member].class, self.format.slots[usize::from(self.slots[member])].unit)
        };
        let follows = |a: usize, b: usize| self.members[a].after >> b & 1 != 0;
        bits(others).all(|other| {
            let earlier = self.slots[member] < self.slots[other];
            let forbidden = |pair: &[_; 2]| {
                *pair == [seat(member), seat(other)] || *pair == [seat(other), seat(member)]
            };
            !(if earlier { follows(member, other) } else { follows(other, member) })
                && !self.issue.conflicts.iter().any(forbidden)
        })
    }

    /// Seats the members in `waiting`, the one with the fewest choices first.
    fn place(&mut self, waiting: u32, placed: u32, taken: u32) -> bool {
        let fewest =
            bits(waiting).min_by_key(|&member| (self.choices[member] & !taken).count_ones());
        let Some(member) = fewest else { return true };
        bits(self.choices[member] & !taken).any(|slot| {
            self.slots[member] = slot as u8;
            self.steps = self.steps.saturating_sub(1);
            self.steps > 0
                && self.agrees(member, placed)
                && self.place(waiting & !(1 << member), placed | 1 << member, taken | 1 << slot)
        })
    }
}

impl Issue {
    fn width_limit(&self) -> usize {
        (self.most_operations as usize).min(MOST_UNITS)
    }
}
