//! Trips through blocks of the reference, and the operations that the output owes for them.

use super::plan::Original;
use super::{Phase, Walk};
use crate::error::{Blame, Cause, Site, Verdict};
use crate::symbolic::{Cond, Term};
use smallvec::SmallVec;
use vliw_ir::{BlockId, Op};
use vliw_target::Role;

/// One execution of an operation, as the side that ran it first saw it.
#[derive(Clone, Default)]
pub struct Instance {
    /// In the reference, its guard. In the output, the condition under which it may fault.
    pub guard: Cond,
    /// That the reference took no earlier exit of the block.
    pub reach: Cond,
    pub args: SmallVec<[Term; 3]>,
    pub results: SmallVec<[Term; 2]>,
}

/// The number of the debt for an operation, or for the check of a load.
pub fn debt(position: usize, is_check: bool) -> usize {
    2 * position + usize::from(is_check)
}

/// A set of debts.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Debts(SmallVec<[u64; 2]>);

impl Debts {
    pub fn contains(&self, debt: usize) -> bool {
        self.0.get(debt / 64).is_some_and(|word| word >> (debt % 64) & 1 != 0)
    }

    pub fn insert(&mut self, debt: usize) {
        self.0.resize(self.0.len().max(debt / 64 + 1), 0);
        self.0[debt / 64] |= 1 << (debt % 64);
    }

    pub fn remove(&mut self, debt: usize) {
        if self.contains(debt) {
            self.0[debt / 64] ^= 1 << (debt % 64);
            self.trim();
        }
    }

    /// Keeps the debts below `limit`.
    pub fn truncate(&mut self, limit: usize) {
        self.0.truncate(limit / 64 + 1);
        self.0.get_mut(limit / 64).into_iter().for_each(|word| *word &= (1 << (limit % 64)) - 1);
        self.trim();
    }

    /// Gives equal sets equal words.
    fn trim(&mut self) {
        self.0.truncate(self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The positions of the operations that have a debt in both sets, in order.
    pub fn shared<'a>(&'a self, other: &'a Debts) -> impl Iterator<Item = usize> + 'a {
        self.0.iter().zip(&other.0).enumerate().flat_map(|(index, (a, b))| {
            let mut word = a & b;
            std::iter::from_fn(move || {
                let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some((64 * index + lowest) / 2)
            })
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Trip {
    pub block: BlockId,
    /// False while the reference has not begun it; the output may still have started.
    pub begun: bool,
    pub debts: Debts,
    /// Where its instances start; it has one for each operation of the block.
    pub base: usize,
}

impl Trip {
    /// Whether exactly one side has finished with an operation.
    pub fn crosses(&self, original: &Original<'_>) -> bool {
        let owes = |is_check| self.debts.contains(debt(original.position, is_check));
        if self.begun { owes(false) || owes(true) } else { original.local && !owes(false) }
    }
}

/// Oldest first.
pub type Trips = SmallVec<[Trip; 1]>;

impl Walk<'_> {
    /// Room for the instances of one trip.
    pub(super) fn reserve_instances(&mut self, block: BlockId) -> usize {
        let base = self.instances.len();
        self.instances.resize_with(base + self.plan.originals_of(block).len(), Instance::default);
        base
    }

    /// The trip that `op` belongs to, going by its hint. In a pipelined loop it may be a new one.
    pub(super) fn find_trip(
        &mut self,
        site: Site,
        op: &Op,
        block: BlockId,
    ) -> Verdict<Option<usize>> {
        let trips = &self.cursor.trips;
        let first = trips.iter().position(|trip| trip.block == block);
        if !self.routes.is_pipelined(block) {
            return Ok(first);
        }
        let latest = match (self.cursor.pipeline, self.cursor.iteration) {
            (Some(pipeline), _) => pipeline.latest_iteration(),
            (_, Some((body, iteration))) if body == block => iteration,
            _ => -1,
        };
        let begun = trips.iter().filter(|trip| trip.block == block && trip.begun).count();
        // Whatever its stage, a loop branch ends the trip that began last.
        let ahead = if op.edges.is_empty() { i64::from(op.iteration) - latest } else { 0 };
        let Ok(age) = usize::try_from(begun as i64 - 1 + ahead) else {
            return Ok(None);
        };
        let trip = first.unwrap_or(trips.len()) + age;
        site.ensure(trip < self.routes.most_trips(), Cause::OutOfStep)?;
        while self.cursor.trips.len() <= trip {
            let (debts, base) =
                (self.plan.bodies[block].debts.clone(), self.reserve_instances(block));
            self.cursor.trips.push(Trip { block, begun: false, debts, base });
        }
        Ok(Some(trip).filter(|&trip| self.cursor.trips[trip].block == block))
    }

    /// Learns how a block of an explicit pipeline numbers iterations: its next exit belongs to the
    /// trip that the reference is in, or is about to begin.
    pub(super) fn number_iterations(&mut self) {
        let (own, at) = (&self.output.blocks[self.cursor.at.block], self.cursor.at.index);
        let Some(body) = own.pipelined_from else { return };
        let decides = |op: &&Op| op.guard.is_some() || self.target.role(op) == Some(Role::Loop);
        if let Some(exit) = own.ops[at..].iter().filter(|op| !op.edges.is_empty()).find(decides) {
            let is_ahead = matches!(self.cursor.phase, Phase::Before { .. });
            self.cursor.iteration = Some((body, i64::from(exit.iteration) - i64::from(is_ahead)));
        }
    }

    /// Claims that a load that runs a second time follows no write that the reference has after it.
    pub(super) fn claim_repeatable(
        &mut self,
        trip: usize,
        original: &Original<'_>,
        site: Site,
    ) -> Verdict {
        let (touches, mut done) = (&self.state.terms.touches, Vec::new());
        let touch = &touches[original.number as usize];
        for (distance, later) in (0..).zip(&self.cursor.trips[trip..]) {
            let body = &self.plan.bodies[later.block];
            let is_done = |&at: &usize| {
                (distance > 0 || at > original.position)
                    && !later.debts.contains(debt(at, false))
                    && touch.orders(&touches[body.originals.start + at], Some(distance))
            };
            done.extend(
                body.barriers.shared(&body.barriers).filter(is_done).map(|at| later.base + at),
            );
        }
        let own = self.executed(self.instance_index(trip, original));
        done.into_iter().try_for_each(|instance| {
            let acts = self.executed(instance);
            self.claim_exclusive(acts, own, site.blame(Cause::MemoryOrder))
        })
    }

    /// Where the instance of `original` in a trip is kept.
    pub(super) fn instance_index(&self, trip: usize, original: &Original<'_>) -> usize {
        self.cursor.trips[trip].base + original.position
    }

    pub(super) fn owes(&self, trip: usize, original: &Original<'_>, is_check: bool) -> bool {
        self.cursor.trips[trip].debts.contains(debt(original.position, is_check))
    }

    /// The condition under which the reference executes an instance of a trip that it has begun.
    pub(super) fn executed(&mut self, instance: usize) -> Cond {
        self.acts(self.instances[instance].guard, self.instances[instance].reach)
    }

    /// On the present path, when an operation of the reference is reached with its guard true.
    pub(super) fn acts(&mut self, guard: Cond, reach: Cond) -> Cond {
        let is_reached = self.state.terms.conditions.implies(self.cursor.path, reach);
        if is_reached { guard } else { self.and(guard, reach) }
    }

    /// Claims that `original`, which acts in `trip` only `when`, passes nothing that it must follow.
    /// Within a trip that has not begun this waits, as the reference's guards are not yet known.
    pub(super) fn claim_order(
        &mut self,
        trip: usize,
        original: &Original<'_>,
        when: Cond,
        site: Site,
    ) -> Verdict {
        let (plan, touches) = (self.plan, &self.state.terms.touches);
        let (body, touch) = (&plan.bodies[original.home], &touches[original.number as usize]);
        if !body.accesses.contains(debt(original.position, false)) {
            return Ok(());
        }
        let mut passed = SmallVec::<[(usize, usize); 4]>::new();
        for (index, earlier) in self.cursor.trips[..=trip].iter().enumerate() {
            let other = &plan.bodies[earlier.block];
            let rivals = if touch.is_effect() { &other.accesses } else { &other.barriers };
            let limit = match (index == trip, earlier.begun) {
                (true, true) => original.position,
                (true, false) => 0,
                (false, _) => usize::MAX,
            };
            let distance = (earlier.block == original.home).then_some((trip - index) as u32);
            let owed = earlier.debts.shared(rivals).take_while(|&position| position < limit);
            let orders = |at: &usize| touches[other.originals.start + at].orders(touch, distance);
            passed.extend(owed.filter(orders).map(|at| (index, at)));
        }
        passed.into_iter().try_for_each(|(earlier, at)| {
            let acts = self.pass_over(earlier, at);
            self.claim_exclusive(acts, when, site.blame(Cause::MemoryOrder))
        })
    }

    /// When an owed access that is being passed may still act. A pipeline drops a load on the paths
    /// where it is dead, so that is written off: if it does run, it counts as run again, which asks
    /// for its order then. A guarded one must stay known while the loop goes on.
    fn pass_over(&mut self, trip: usize, position: usize) -> Cond {
        let Trip { block, begun, base, .. } = self.cursor.trips[trip];
        if !begun {
            return Cond::TRUE;
        }
        let original = &self.plan.originals_of(block)[position];
        let has_ended = matches!(self.cursor.phase, Phase::Before { next, .. } if next != block);
        let is_load = !original.effect && !self.owes(trip, original, true);
        if is_load && (has_ended || original.op.guard.is_none()) {
            self.cursor.trips[trip].debts.remove(debt(position, false));
            return Cond::FALSE;
        }
        self.executed(base + position)
    }

    /// Claims that, `when` control leaves at `site`, no effect is owed and nothing that ran ahead of
    /// its trip may have faulted. The trips of the loop `kept` go on.
    pub(super) fn claim_paid(&mut self, when: Cond, kept: Option<BlockId>, site: Site) -> Verdict {
        let mut open = SmallVec::<[(usize, Blame); 4]>::new();
        for trip in self.cursor.trips.iter().filter(|trip| Some(trip.block) != kept) {
            let originals = self.plan.originals_of(trip.block);
            if trip.begun {
                let effects = trip.debts.shared(&trip.debts).filter(|&at| originals[at].effect);
                open.extend(effects.map(|at| (trip.base + at, site.blame(Cause::MissingEffect))));
            } else {
                open.extend(originals.iter().filter(|own| trip.crosses(own)).map(|own| {
                    (trip.base + own.position, own.copy.unwrap_or(site).blame(Cause::MayFault))
                }));
            }
        }
        open.into_iter().try_for_each(|(instance, blame)| {
            let acts = self.executed(instance);
            self.claim_exclusive(acts, when, blame)
        })
    }

    /// Forgets the trips of blocks other than `kept`, and the oldest of its own that owe nothing.
    pub(super) fn forget_trips(&mut self, kept: Option<BlockId>) {
        self.cursor.iteration.take_if(|own| Some(own.0) != kept);
        self.cursor.trips.retain(|trip| Some(trip.block) == kept);
        self.forget_paid_trips();
    }

    pub(super) fn forget_paid_trips(&mut self) {
        let trips = &mut self.cursor.trips;
        let paid = trips.iter().take_while(|trip| trip.begun && trip.debts.is_empty()).count();
        trips.drain(..paid);
    }

    /// Gives up the debts of trips that have left every stage. Their results were dead, and their
    /// effects must be under guards that are never true.
    pub(super) fn write_off_old_trips(&mut self, site: Site) -> Verdict {
        let begun = self.cursor.trips.iter().filter(|trip| trip.begun).count();
        for trip in 0..begun.saturating_sub(self.routes.most_stages) {
            let Trip { block, base, .. } = self.cursor.trips[trip];
            let debts = std::mem::take(&mut self.cursor.trips[trip].debts);
            let originals = self.plan.originals_of(block);
            for at in debts.shared(&debts).filter(|&at| originals[at].effect) {
                let acts = self.executed(base + at);
                self.claim_exclusive(acts, Cond::TRUE, site.blame(Cause::MissingEffect))?;
            }
        }
        Ok(())
    }
}
