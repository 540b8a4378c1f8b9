//! Where the walk is cut into segments, and the ghost locations that carry instances across.

use super::kernel::Pipeline;
use super::plan::Original;
use super::proof::{Arrival, Segment};
use super::trips::{Instance, Trips};
use super::{Cursor, Phase, Walk};
use crate::error::{Cause, Site, Verdict};
use crate::symbolic::{Cond, Location, Mark, Side, Term};
use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, EntityRef, PrimaryMap, Reg};

/// A segment holds no longer chain of blocks, so that its conditions stay small.
const DEEPEST: u32 = 16;

/// All that a segment assumes of its entry.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Cut {
    at: Site,
    next: BlockId,
    trips: Trips,
    iteration: Option<(BlockId, i64)>,
    pipeline: Option<Pipeline>,
    rotated: bool,
    true_predicates: Vec<Reg>,
}

/// Whose instance some ghost locations hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    /// The trip with this position among those that are open at a cut.
    Trip(usize),
    /// The latest execution, on this side, of an operation that has left its block.
    Moved(Side),
}

#[derive(Default)]
pub struct Cuts {
    /// Each cut, and one transfer that leads to it.
    all: PrimaryMap<Segment, (Cut, Site)>,
    known: FxHashMap<Cut, Segment>,
    /// `None` before the function's entry.
    pub current: Option<Segment>,
    /// By original: the first of the locations for its guard, operands and results.
    ghosts: FxHashMap<(u32, Owner), Location>,
}

impl Walk<'_> {
    /// At the start of a fork: ends the segment here, or lets the reference enter its next block.
    pub(super) fn arrive(&mut self, at_cut: bool) -> Verdict {
        let Cursor { at: Site { block, .. }, from, .. } = self.cursor;
        let is_anchor = self.routes.is_anchor(block);
        self.number_iterations();
        let Phase::Before { next, .. } = self.cursor.phase else {
            return from.ensure(!is_anchor, Cause::WrongDestination);
        };
        from.ensure(!is_anchor || block == next, Cause::WrongDestination)?;
        let is_pipelined = self.output.blocks[block].pipelined_from == Some(next);
        let enters = is_anchor || is_pipelined;
        if enters {
            let kept = is_pipelined.then_some(next);
            self.claim_paid(Cond::TRUE, kept, from)?;
            self.write_off_old_trips(from)?;
            self.forget_trips(kept);
            from.ensure(self.cursor.trips.len() < self.routes.most_trips(), Cause::OutOfStep)?;
            self.start_pipeline()?;
        }
        let is_due = match self.cursor.pipeline {
            Some(pipeline) => pipeline.is_steady(),
            None => is_pipelined || self.routes.is_join(block) || self.cursor.depth > DEEPEST,
        };
        if is_due && !at_cut {
            self.cut();
        } else if enters {
            self.catch_up();
            self.begin_trip(next)?;
        }
        Ok(())
    }

    /// Ends the present path with an arrival at a cut.
    pub(super) fn cut(&mut self) {
        let Phase::Before { next, stop } = self.cursor.phase else { return };
        self.forget_paid_trips();
        let (plan, mut trips) = (self.plan, std::mem::take(&mut self.cursor.trips));
        for (position, trip) in trips.iter_mut().enumerate() {
            for original in plan.originals_of(trip.block).iter().filter(|own| trip.crosses(own)) {
                let instance = self.instances[trip.base + original.position].clone();
                self.save(Side::Output, original, Owner::Trip(position), &instance);
            }
            trip.base = 0;
        }
        let Cursor { at, from, path, iteration, pipeline, rotated, .. } = self.cursor;
        let true_predicates = self.true_stage_predicates();
        let cut = Cut { at, next, trips, iteration, pipeline, rotated, true_predicates };
        let all = &mut self.cuts.all;
        let segment =
            *self.cuts.known.entry(cut).or_insert_with_key(|cut| all.push((cut.clone(), from)));
        let [now, output] = self.state.marks();
        let (marks, turns) = ([stop.unwrap_or(now), output], self.state.turns);
        self.proof.arrive(segment, Arrival { from: self.cuts.current, path, marks, turns });
        self.cursor.path = Cond::FALSE;
    }

    /// Moves to the entry of the next segment, if there is one.
    pub(super) fn start_segment(&mut self) -> bool {
        let segment = Segment::new(self.cuts.current.map_or(0, |last| last.index() + 1));
        let Some((cut, from)) = self.cuts.all.get(segment).cloned() else { return false };
        let Cut { at, next, mut trips, iteration, pipeline, rotated, true_predicates } = cut;
        self.cuts.current = Some(segment);
        self.state.roll_back([Mark::default(); 2], 0);
        self.instances.clear();
        self.exits.clear();
        for reg in true_predicates {
            self.state.set_register(Side::Output, reg, Cond::TRUE, Term::Truth(Cond::TRUE));
        }
        let plan = self.plan;
        for (position, trip) in trips.iter_mut().enumerate() {
            trip.base = self.reserve_instances(trip.block);
            for original in plan.originals_of(trip.block).iter().filter(|own| trip.crosses(own)) {
                let mut instance = self.load(Side::Output, original, Owner::Trip(position));
                if trip.begun && original.op.guard.is_none() {
                    instance.guard = Cond::TRUE;
                }
                self.instances[trip.base + original.position] = instance;
            }
        }
        let phase = Phase::Before { next, stop: None };
        self.cursor = Cursor {
            at,
            from,
            path: Cond::TRUE,
            depth: 0,
            phase,
            trips,
            iteration,
            pipeline,
            rotated,
            doubts: Default::default(),
        };
        true
    }

    /// The locations for a guard, the operands, a view of memory and the results.
    fn ghosts(
        &mut self,
        side: Side,
        original: &Original<'_>,
        owner: Owner,
    ) -> impl Fn(usize) -> Location + use<> {
        let store = self.state.store(side);
        let first = *self.cuts.ghosts.entry((original.number, owner)).or_insert_with(|| {
            let first = store.add_location();
            (0..=original.op.args.len() + original.op.results.len())
                .for_each(|_| _ = store.add_location());
            first
        });
        move |field| Location::new(first.index() + field)
    }

    fn save(&mut self, side: Side, original: &Original<'_>, owner: Owner, instance: &Instance) {
        let (ghost, op) = (self.ghosts(side, original, owner), original.op);
        self.state.store(side).set(ghost(0), Term::Truth(instance.guard));
        for (at, &term) in instance.args.iter().enumerate() {
            if !op.args.get(at).is_some_and(|&arg| self.state.is_fixed(Side::Reference, arg)) {
                self.state.store(side).set(ghost(1 + at), term);
            }
        }
        for (at, &term) in instance.results.iter().take(op.results.len()).enumerate() {
            self.state.store(side).set(ghost(2 + op.args.len() + at), term);
        }
    }

    fn load(&mut self, side: Side, original: &Original<'_>, owner: Owner) -> Instance {
        let (ghost, op, state) = (self.ghosts(side, original, owner), original.op, &mut self.state);
        let guard = state.store(side).get(ghost(0));
        let mut instance = Instance { guard: state.terms.truth(guard), ..Instance::default() };
        for (at, &arg) in op.args.iter().enumerate() {
            instance.args.push(match state.is_fixed(Side::Reference, arg) {
                true => state.read(Side::Reference, arg),
                false => state.store(side).get(ghost(1 + at)),
            });
        }
        let (store, view) = (state.store(side), 1 + op.args.len());
        let has_view = op.access.is_some() && matches!(owner, Owner::Moved(_));
        instance.args.extend(has_view.then(|| store.get(ghost(view))));
        instance.results.extend((1..=op.results.len()).map(|at| store.get(ghost(view + at))));
        instance
    }

    pub(super) fn save_moved(&mut self, side: Side, original: &Original<'_>, instance: &Instance) {
        self.save(side, original, Owner::Moved(side), instance);
    }

    pub(super) fn load_moved(&mut self, side: Side, original: &Original<'_>) -> Instance {
        self.load(side, original, Owner::Moved(side))
    }
}
