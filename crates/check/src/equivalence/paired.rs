//! Runs an operation of the output that has an original, and raises the claims that pair them.

use super::evaluate::accumulator;
use super::plan::Original;
use super::trips::{Instance, debt};
use super::{Method, Walk};
use crate::error::{Blame, Cause, Site, Verdict};
use crate::symbolic::{Cond, Head, Location, Side, Term};
use smallvec::SmallVec;
use vliw_ir::{Flags, Op, Operand};
use vliw_target::{RegSet, Role};

const SIDE: Side = Side::Output;

/// An operation of the output that is being run.
#[derive(Clone, Copy)]
pub struct Acting<'a> {
    pub site: Site,
    pub op: &'a Op,
    pub guard: Cond,
}

impl<'a> Walk<'a> {
    /// Runs a computation, load, store or check. Returns when its trip may not need it.
    pub(super) fn run_copy(
        &mut self,
        acting: Acting<'a>,
        original: &Original<'_>,
    ) -> Verdict<Cond> {
        let Acting { site, op, guard } = acting;
        if self.is_idle(site, op) {
            // What an idle stage reads may be a deferred fault.
            if self.marks_every_operation()
                && !op.flags.contains(Flags::SPECULATIVE)
                && !original.effect
            {
                self.claim_exclusive(guard, Cond::TRUE, site.blame(Cause::MayFault))?;
            }
            return self.run_stray(acting, Some(original)).map(|()| Cond::FALSE);
        }
        let is_check = self.plan.is_check(op, original);
        let is_at_home =
            site.block == original.home && if is_check { original.checked } else { original.local };
        let is_away = !is_at_home && !self.routes.is_pipelined(original.home);
        let trip = match is_away && !original.effect {
            true => None,
            false => self.find_trip(site, op, original.home)?,
        };
        if is_check {
            return self.run_check(acting, original, trip).map(|()| Cond::FALSE);
        }
        let mut results = match trip {
            Some(trip) if self.can_pay(trip, original) => self.pay(acting, original, trip)?,
            Some(trip) if !self.cursor.trips[trip].begun && !original.effect => {
                self.lead_trip(acting, original, trip)?
            }
            None if original.hoisted && is_away => self.run_hoisted(acting, original)?,
            None if original.sunk => {
                let index = self.run_sunk(acting, &op.args, original)?;
                self.instances[index].results.clone()
            }
            _ => return self.run_stray(acting, Some(original)).map(|()| Cond::TRUE),
        };
        if self.needs_check(op, original) {
            results[0] = self.state.terms.apply(Head::Unchecked, &results[..1]);
            if let Some(trip) = trip.filter(|_| original.checked) {
                self.cursor.trips[trip].debts.insert(debt(original.position, true));
            }
        }
        self.state.post_paired(SIDE, op, guard, &results);
        Ok(match trip.filter(|_| op.flags.contains(Flags::SPECULATIVE)) {
            Some(trip) if self.cursor.trips[trip].begun => {
                !self.executed(self.instance_index(trip, original))
            }
            trip => Cond::constant(trip.is_some()),
        })
    }

    /// An operation without an effect may run again, as long as its instance is remembered.
    fn can_pay(&self, trip: usize, original: &Original<'_>) -> bool {
        let is_known = !self.instances[self.instance_index(trip, original)].results.is_empty();
        self.cursor.trips[trip].begun
            && (self.owes(trip, original, false) || (is_known && !original.effect))
    }

    fn pay(
        &mut self,
        acting: Acting<'a>,
        original: &Original<'_>,
        trip: usize,
    ) -> Verdict<SmallVec<[Term; 2]>> {
        let index = self.instance_index(trip, original);
        self.claim_operands(acting, &acting.op.args, index)?;
        self.claim_timing(acting, original, trip)?;
        if !self.owes(trip, original, false) {
            self.claim_repeatable(trip, original, acting.site)?;
        }
        for is_check in [false, true] {
            self.cursor.trips[trip].debts.remove(debt(original.position, is_check));
        }
        Ok(self.instances[index].results.clone())
    }

    /// Pays for a call, return, trap or loop branch, all but its operands. Returns its instance.
    pub(super) fn pay_transfer(
        &mut self,
        acting: Acting<'a>,
    ) -> Verdict<(&'a Original<'a>, usize)> {
        let extra = acting.site.blame(Cause::ExtraEffect);
        let original = self.plan.original(acting.op).ok_or(extra)?;
        let trip = self.find_trip(acting.site, acting.op, original.home)?;
        let trip = trip.filter(|&trip| self.can_pay(trip, original)).ok_or(extra)?;
        // Later passes, and the simulator, learn from its lists which registers a transfer needs.
        let lists = self
            .state
            .listed(Side::Reference, original.op)
            .into_iter()
            .zip(self.state.listed(SIDE, acting.op));
        let is_listed = |(wanted, own): (RegSet, RegSet)| (wanted - own).is_empty();
        acting.site.ensure(lists.into_iter().all(is_listed), Cause::WrongArgument)?;
        self.claim_timing(acting, original, trip)?;
        self.cursor.trips[trip].debts.remove(debt(original.position, false));
        Ok((original, self.instance_index(trip, original)))
    }

    /// Claims that an operation acts when it may, and in the right order.
    fn claim_timing(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
        trip: usize,
    ) -> Verdict {
        let risk = self.risk(acting, Some(original))?;
        if !original.effect && risk == Cond::FALSE && original.op.access.is_none() {
            return Ok(());
        }
        let executed = self.executed(self.instance_index(trip, original));
        if original.effect {
            self.claim_same(executed, acting.guard, acting.site.blame(Cause::WrongCondition))?;
        } else {
            self.claim_exclusive(risk, !executed, acting.site.blame(Cause::MayFault))?;
        }
        if self.plan.moves_loads && self.state.terms.touches[original.number as usize].is_effect() {
            self.note_write(original.number);
        }
        self.claim_order(trip, original, executed, acting.site)
    }

    pub(super) fn claim_operands(
        &mut self,
        acting: Acting<'_>,
        args: &[Operand],
        index: usize,
    ) -> Verdict {
        let own = self.target.instr(acting.op).and_then(accumulator).map(|own| own.1);
        for (at, &arg) in args.iter().enumerate().filter(|&(at, _)| Some(at) != own) {
            let (expected, actual) = (self.instances[index].args[at], self.state.read(SIDE, arg));
            if expected != actual {
                let blame = acting.site.blame(Cause::WrongOperand(at));
                let location = arg.value().and_then(|value| self.state.locate(SIDE, value));
                self.claim_operand(index, expected, actual, location, blame)?;
            }
        }
        Ok(())
    }

    /// Claims that two terms are equal whenever the reference executes an instance.
    pub(super) fn claim_operand(
        &mut self,
        index: usize,
        expected: Term,
        actual: Term,
        holder: Option<Location>,
        blame: Blame,
    ) -> Verdict {
        let Instance { guard, reach, .. } = self.instances[index];
        let scope = self.scope(reach, blame);
        self.proof.equal(&mut self.state.terms, scope, guard, expected, actual)?;
        // Later reads then need no claim. This loses the old term if the new one is undefined.
        let is_certain = guard == Cond::TRUE && scope.context == self.cursor.path;
        if let Some(holder) = holder.filter(|_| is_certain && self.method == Method::Fast) {
            self.state.store(SIDE).set(holder, expected);
        }
        Ok(())
    }

    /// The instance of an operation that the reference has yet to run.
    pub(super) fn lead(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
    ) -> Verdict<Instance> {
        let args = self.state.read_args(SIDE, acting.op);
        for (at, &arg) in original.op.args.iter().enumerate() {
            if self.state.is_fixed(Side::Reference, arg) {
                let blame = acting.site.blame(Cause::WrongOperand(at));
                let expected = self.state.read(Side::Reference, arg);
                self.claim_equal(acting.guard, expected, args[at], blame)?;
            }
        }
        let (guard, results) =
            (self.risk(acting, Some(original))?, self.state.new_results(original.op));
        Ok(Instance { guard, reach: Cond::TRUE, args, results })
    }

    fn lead_trip(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
        trip: usize,
    ) -> Verdict<SmallVec<[Term; 2]>> {
        let index = self.instance_index(trip, original);
        self.instances[index] = self.lead(acting, original)?;
        self.claim_order(trip, original, acting.guard, acting.site)?;
        self.cursor.trips[trip].debts.remove(debt(original.position, false));
        Ok(self.instances[index].results.clone())
    }

    /// A check may run its load again, so it is held to the same claims.
    fn run_check(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
        trip: Option<usize>,
    ) -> Verdict {
        let Acting { site, op, guard } = acting;
        let index = match trip {
            Some(trip) if self.cursor.trips[trip].begun && self.owes(trip, original, true) => {
                let index = self.instance_index(trip, original);
                self.claim_operands(acting, &op.args[2..], index)?;
                self.claim_timing(acting, original, trip)?;
                self.cursor.trips[trip].debts.remove(debt(original.position, true));
                index
            }
            None if original.hoisted => self.check_hoisted(acting, original)?,
            None if original.sunk => self.run_sunk(acting, &op.args[2..], original)?,
            _ => return self.run_stray(acting, Some(original)),
        };
        let loaded = self.instances[index].results[0];
        let expected = self.state.terms.apply(Head::Unchecked, &[loaded]);
        let actual = self.state.read(SIDE, op.args[0]);
        self.claim_operand(index, expected, actual, None, site.blame(Cause::WrongOperand(0)))?;
        self.state.post_result(SIDE, op, guard, op.result(), loaded);
        Ok(())
    }

    /// Runs an operation that stands for no execution in the reference. It must be harmless.
    pub(super) fn run_stray(
        &mut self,
        acting: Acting<'_>,
        original: Option<&Original<'_>>,
    ) -> Verdict {
        let Acting { site, op, guard } = acting;
        let stores = self.target.instr(op).is_some_and(|instr| instr.stores);
        if stores || original.is_some_and(|original| original.effect) {
            self.claim_exclusive(guard, Cond::TRUE, site.blame(Cause::ExtraEffect))?;
        }
        let risk = self.risk(acting, original)?;
        self.claim_exclusive(risk, Cond::TRUE, site.blame(Cause::MayFault))?;
        for &result in &op.results {
            self.state.post_result(SIDE, op, guard, result, Term::Junk);
        }
        Ok(())
    }

    /// The condition under which an operation can raise a fault.
    pub(super) fn risk(
        &self,
        acting: Acting<'_>,
        original: Option<&Original<'_>>,
    ) -> Verdict<Cond> {
        let Some(instr) = self.target.instr(acting.op) else { return Ok(Cond::FALSE) };
        let is_speculative = |op: &Op| op.flags.contains(Flags::SPECULATIVE);

        let defers = is_speculative(acting.op) && (self.marks_every_operation() || instr.loads);
        let access = original.and_then(|original| original.op.access);
        let is_safe = instr.loads && access.is_some_and(|access| access.safe);
        let faults = (instr.may_fault && !defers && !is_safe) || instr.role() == Some(Role::Check);
        let must_defer = instr.may_fault && original.is_some_and(|own| is_speculative(own.op));
        acting.site.ensure(!(faults && must_defer), Cause::MayFault)?;
        Ok(if faults { acting.guard } else { Cond::FALSE })
    }

    fn needs_check(&self, op: &Op, original: &Original<'_>) -> bool {
        (op.flags - original.op.flags).contains(Flags::SPECULATIVE)
            && self.target.instr(op).is_some_and(|instr| instr.loads)
            && !self.marks_every_operation()
    }
}
