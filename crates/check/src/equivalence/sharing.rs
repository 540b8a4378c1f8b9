//! A shortcut: where the output first reads a predicate from before the segment, claims that it is
//! the one that the reference reads, and goes on with that. Both sides then reason in the same
//! atoms, which keeps conditions small.

use super::{Method, Walk};
use crate::error::{Cause, Site, Verdict};
use crate::symbolic::{Cond, Side, Term};
use vliw_ir::{Op, Type};
use vliw_target::expr::Expr;

const SIDE: Side = Side::Output;

impl Walk<'_> {
    pub(super) fn share_predicates(&mut self, site: Site, op: &Op) -> Verdict {
        for (value, position) in self.state.predicates(SIDE, op) {
            let Some(location) = self.state.locate(SIDE, value) else { continue };
            let actual = self.state.store(SIDE).get(location);
            let held = match actual {
                Term::Truth(cond) => self.state.terms.as_entry(cond).map(|own| own.0),
                _ => Some(actual),
            };
            if self.method != Method::Fast || !matches!(held, Some(Term::Entry(SIDE, _))) {
                continue;
            }
            let Some(index) = self.counterpart(site, op)? else { return Ok(()) };
            let Some((when, expected)) = self.expected_predicate(op, index, position) else {
                continue;
            };
            let cause = position.map_or(Cause::WrongCondition, Cause::WrongOperand);
            self.claim_equal(when, expected, actual, site.blame(cause))?;
            let shared = self.state.terms.choice(when, expected, actual);
            self.state.store(SIDE).set(location, shared);
        }
        Ok(())
    }

    /// When the reference's instance depends on its guard or operand, and what it reads there.
    fn expected_predicate(
        &mut self,
        op: &Op,
        index: usize,
        position: Option<usize>,
    ) -> Option<(Cond, Term)> {
        let guard = self.instances[index].guard;
        let Some(at) = position else {
            let negated = op.guard.is_some_and(|own| own.negated);
            return (guard != Cond::TRUE)
                .then_some((Cond::TRUE, Term::Truth(guard.negated_if(negated))));
        };
        let expected = *self.instances[index].args.get(at)?;
        let matters = self.matters(op, index, at);
        Some((self.and(guard, matters), expected))
    }

    /// Predicate logic may leave a later operand unread, and its register to another value.
    fn matters(&mut self, op: &Op, index: usize, at: usize) -> Cond {
        let Some(instr) = self.target.instr(op).filter(|_| at > 0) else { return Cond::TRUE };
        let Some(logic @ Expr::Op { ty: Type::I1, .. }) = instr.pattern() else {
            return Cond::TRUE;
        };
        let mut args = self.instances[index].args.clone();
        let [low, high] = [Cond::FALSE, Cond::TRUE].map(|truth| {
            args[at] = Term::Truth(truth);
            let result = self.state.evaluate(instr, logic, [&args, &[]], 0);
            self.state.terms.truth(result)
        });
        self.state.terms.conditions.xor(low, high)
    }

    /// The instance of the same instruction in a trip that has begun.
    fn counterpart(&mut self, site: Site, op: &Op) -> Verdict<Option<usize>> {
        let is_near = |home| home == site.block || self.routes.is_pipelined(home);
        let original = self.plan.namesake(op).filter(|own| {
            own.op.opcode == op.opcode
                && op.edges.is_empty()
                && is_near(own.home)
                && !self.is_idle(site, op)
        });
        let Some(original) = original else { return Ok(None) };
        let trip = self.find_trip(site, op, original.home)?;
        Ok(trip
            .filter(|&trip| self.cursor.trips[trip].begun)
            .map(|trip| self.instance_index(trip, original)))
    }
}
