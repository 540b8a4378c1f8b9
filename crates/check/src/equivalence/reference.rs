//! Runs one block of the reference, from top to bottom, whichever exit is later taken.

use super::evaluate::accumulator;
use super::plan::Original;
use super::trips::{Instance, Trip, debt};
use super::{Phase, Walk};
use crate::error::{Cause, Verdict};
use crate::symbolic::{Cond, Mark, Side, Term};
use vliw_ir::{BlockId, Op, Opcode};
use vliw_target::Role;

const SIDE: Side = Side::Reference;

/// A branch of the reference.
#[derive(Clone, Copy)]
pub struct Exit<'a> {
    pub op: &'a Op,
    pub position: usize,
    /// When it is taken: `guard` and `reach`, which says that no earlier exit was.
    pub taken: Cond,
    pub guard: Cond,
    pub reach: Cond,
    /// The code address, for a jump through a table.
    pub address: Option<Term>,
    /// The reference's state there.
    pub stop: Mark,
}

impl<'a> Walk<'a> {
    /// Undoes what the reference did after the exit that it took.
    pub(super) fn catch_up(&mut self) {
        if let Phase::Before { stop, .. } = &mut self.cursor.phase
            && let Some(stop) = stop.take()
        {
            self.state.store(SIDE).revert(stop);
        }
    }

    pub(super) fn begin_trip(&mut self, block: BlockId) -> Verdict {
        let (plan, base) = (self.plan, self.reserve_instances(block));
        let trips = &mut self.cursor.trips;
        let trip = trips.iter().position(|trip| !trip.begun).unwrap_or_else(|| {
            trips.push(Trip { block, begun: false, debts: plan.bodies[block].debts.clone(), base });
            trips.len() - 1
        });
        let early = std::mem::replace(&mut trips[trip].base, base);
        trips[trip].begun = true;
        if self.routes.is_pipelined(block) && self.cursor.pipeline.is_none() {
            self.cursor.iteration.get_or_insert((block, -1)).1 += 1;
        }
        let (first, mut reach) = (self.exits.len(), Cond::TRUE);
        for original in plan.originals_of(block) {
            let (op, guard) = (original.op, self.state.guard(SIDE, original.op));
            let mut leaves = guard;
            if original.evaluated {
                if self.state.predicates(SIDE, op).next().is_some() {
                    let args = self.state.read_args(SIDE, op);
                    self.instances[base + original.position] =
                        Instance { guard, reach, args, ..Instance::default() };
                }
                self.state.post_evaluated(SIDE, op, guard);
            } else {
                leaves = self.run_paired(original, (trip, early), guard, reach)?;
            }
            self.state.commit(SIDE);
            if !op.edges.is_empty() {
                self.add_exit(original, leaves, reach, first);
            }
            if !op.edges.is_empty()
                || matches!(self.target.role(op), Some(Role::Return | Role::Trap))
            {
                reach = self.and(reach, !leaves);
            }
        }
        self.cursor.phase = Phase::Inside { block, exits: first..self.exits.len() };
        Ok(())
    }

    /// The block's exits start at `first`.
    fn add_exit(
        &mut self,
        original: &Original<'a>,
        mut guard: Cond,
        mut reach: Cond,
        first: usize,
    ) {
        let (op, taken) = (original.op, self.and(reach, guard));
        // The second half of a two-way branch has a guard in all but name.
        if let Some(&last) = self.exits[first..].last().filter(|_| guard == Cond::TRUE)
            && self.and(last.reach, !last.guard) == taken
        {
            (guard, reach) = (!last.guard, last.reach);
        }
        let address = (op.opcode == Opcode::JumpTable).then(|| self.state.read(SIDE, op.args[0]));
        let (position, stop) = (original.position, self.state.store(SIDE).mark());
        self.exits.push(Exit { op, position, taken, guard, reach, address, stop });
    }

    /// Returns the condition under which it leaves, if it is a transfer. `early` is where the
    /// instances are that the output ran before this trip began.
    fn run_paired(
        &mut self,
        original: &Original<'_>,
        (trip, early): (usize, usize),
        guard: Cond,
        reach: Cond,
    ) -> Verdict<Cond> {
        let (op, index) = (original.op, self.instance_index(trip, original));
        let args = self.state.read_args(SIDE, op);
        self.instances[index] = Instance { guard, reach, args, ..Instance::default() };

        let mut results = if let Some(results) = self.results_by_value(original, index) {
            results
        } else if original.hoisted {
            let ahead = self.load_moved(Side::Output, original);
            if original.checked {
                self.cursor.trips[trip].debts.insert(debt(original.position, true));
            }
            self.follow_output(original, trip, ahead)?
        } else if original.local && !self.owes(trip, original, false) {
            self.follow_output(original, trip, self.instances[early + original.position].clone())?
        } else {
            self.state.new_results(op)
        };
        let mut leaves = guard;
        match self.target.role(op) {
            Some(Role::Call) => self.state.finish_call(SIDE, op, guard, &results),
            Some(Role::Loop) => {
                self.state.post_paired(SIDE, op, guard, &results);
                results.push(self.state.terms.fresh_truth());
                leaves = self.state.terms.truth(results[op.results.len()]);
            }
            _ => self.state.post_paired(SIDE, op, guard, &results),
        }
        self.instances[index].results = results;
        if original.sunk {
            self.save_sunk(original, index);
        }
        Ok(leaves)
    }

    /// Raises the claims for an operation that the output has already run, and takes its results.
    fn follow_output(
        &mut self,
        original: &Original<'_>,
        trip: usize,
        ahead: Instance,
    ) -> Verdict<smallvec::SmallVec<[Term; 2]>> {
        let (index, site) =
            (self.instance_index(trip, original), original.copy.unwrap_or(self.cursor.at));
        let Instance { guard, reach, .. } = self.instances[index];
        let own = self.target.instr(original.op).and_then(accumulator).map(|own| own.1);
        for (at, &arg) in original.op.args.iter().enumerate() {
            if Some(at) != own && !self.state.is_fixed(SIDE, arg) {
                let scope = self.scope(reach, site.blame(Cause::WrongOperand(at)));
                let expected = self.instances[index].args[at];
                self.proof.equal(&mut self.state.terms, scope, guard, expected, ahead.args[at])?;
            }
        }
        let executed = self.executed(index);
        self.claim_exclusive(ahead.guard, !executed, site.blame(Cause::MayFault))?;
        self.claim_order(trip, original, executed, site)?;
        if original.hoisted && original.op.access.is_some() {
            let (then, now) = (ahead.args[original.op.args.len()], self.memory_seen_by(original));
            self.claim_equal(executed, now, then, site.blame(Cause::MemoryOrder))?;
        }
        Ok(ahead.results)
    }
}
