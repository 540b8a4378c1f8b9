//! Settles claims: within their segment where possible, else in every segment that leads to it.
//!
//! A claim that is already assumed at a segment's entry is not restated, which is the induction
//! step for loops.

use super::state::State;
use crate::error::{Blame, Cause, Verdict};
use crate::symbolic::{Cond, Location, Mark, Node, Side, Term, Terms};
use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;
use vliw_ir::{EntityRef, Groups, SecondaryMap};
use vliw_target::Role;

/// With how many computed terms one value of the reference may be equated at a segment's entry.
const MOST_SUITORS: u8 = 16;

/// A tree of paths from one cut to others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Segment(u32);
entity_impl!(Segment);

/// The end of a path, at a cut.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// `None` for the call of the function.
    pub from: Option<Segment>,
    pub path: Cond,
    pub marks: [Mark; 2],
    pub turns: i64,
}

/// Where a claim has to hold, and whose fault it is otherwise.
#[derive(Clone, Copy)]
pub struct Scope {
    pub segment: Option<Segment>,
    pub context: Cond,
    pub blame: Blame,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    /// The reference's term, then the output's.
    Equal(Term, Term),
    Never(Cond),
}

/// A claim about a segment's entry, which has to hold `when` a condition does.
#[derive(Clone, Copy)]
struct Goal {
    claim: Claim,
    when: Cond,
    blame: Blame,
}

/// What a segment assumes of its entry, and the part of that which is still to be restated.
#[derive(Clone, Default)]
struct Assumptions {
    all: FxHashMap<Claim, Cond>,
    new: Vec<Goal>,
    /// How many computed terms each value of the reference has been equated with.
    suitors: FxHashMap<Term, u8>,
}

impl Assumptions {
    /// Whether `claim` is one of an endless series. A loop of the output may overwrite a register
    /// whose value the reference keeps but never reads, and each trip then yields a new term.
    fn diverges(&mut self, claim: Claim) -> Option<Term> {
        let Claim::Equal(expected, Term::Node(_)) = claim else { return None };
        if self.all.contains_key(&claim) {
            return None;
        }
        let count = self.suitors.entry(expected).or_default();
        *count = count.saturating_add(1);
        (*count > MOST_SUITORS).then_some(expected)
    }
}

pub struct Proof {
    /// Whether a claim is handed on with its whole condition. That asks less, and is slower.
    careful: bool,
    fuel: usize,
    arrivals: Vec<(Segment, Arrival)>,
    assumed: SecondaryMap<Segment, Assumptions>,
    /// The segments with new assumptions. The last goes first, as claims travel towards the entry.
    waiting: BinaryHeap<Segment>,
    /// Pairs of terms to compare. The largest goes first, so each is taken apart once.
    pairs: BinaryHeap<(Term, Term, Cond)>,
}

impl Proof {
    pub fn new(careful: bool, fuel: usize) -> Proof {
        let (arrivals, assumed, waiting, pairs) = Default::default();
        Proof { careful, fuel, arrivals, assumed, waiting, pairs }
    }

    pub fn arrive(&mut self, segment: Segment, arrival: Arrival) {
        self.arrivals.push((segment, arrival));
    }

    pub fn never(&mut self, terms: &mut Terms, scope: Scope, cond: Cond) -> Verdict {
        let relevant = terms.conditions.and(cond, scope.context);
        if relevant == Cond::FALSE {
            return Ok(());
        }
        let anywhere = if self.careful { Cond::TRUE } else { terms.project(cond) };
        match if anywhere == Cond::TRUE { terms.project(relevant) } else { anywhere } {
            Cond::FALSE => Ok(()),
            // Only a segment that no run reaches could still save the claim.
            Cond::TRUE if !self.careful => Err(scope.blame),
            cond => self.assume(terms, scope, Claim::Never(cond), Cond::TRUE),
        }
    }

    #[inline]
    pub fn equal(
        &mut self,
        terms: &mut Terms,
        scope: Scope,
        when: Cond,
        expected: Term,
        actual: Term,
    ) -> Verdict {
        if is_trivial(expected, actual) {
            return Ok(());
        }
        self.compare(terms, scope, when, expected, actual)?;
        while let Some((expected, actual, mut when)) = self.pairs.pop() {
            while self.pairs.peek().is_some_and(|next| (next.0, next.1) == (expected, actual)) {
                let more = self.pairs.pop().map_or(when, |next| next.2);
                when = terms.conditions.or(when, more);
            }
            self.compare(terms, scope, when, expected, actual)?;
        }
        Ok(())
    }

    fn compare(
        &mut self,
        terms: &mut Terms,
        scope: Scope,
        when: Cond,
        expected: Term,
        actual: Term,
    ) -> Verdict {
        self.fuel = self.fuel.checked_sub(1).ok_or(scope.blame.site.blame(Cause::TooComplex))?;
        let relevant = terms.conditions.and(when, scope.context);
        if relevant == Cond::FALSE || is_trivial(expected, actual) {
            return Ok(());
        }
        let mut split =
            |picks: Cond, then: (Term, Term), otherwise: (Term, Term), terms: &mut Terms| {
                for (picks, (expected, actual)) in [(picks, then), (!picks, otherwise)] {
                    self.pairs.push((expected, actual, terms.conditions.and(when, picks)));
                }
            };
        match (terms.node(expected), terms.node(actual)) {
            _ if matches!(expected, Term::Truth(_)) || matches!(actual, Term::Truth(_)) => {
                let (expected, actual) = (terms.truth(expected), terms.truth(actual));
                return self.compare_truths(terms, scope, when, expected, actual);
            }
            (Some(Node::Choice(picks, a, b)), Some(Node::Choice(same, c, d))) if picks == same => {
                split(picks, (a, c), (b, d), terms);
            }
            (Some(Node::Choice(picks, a, b)), _) => split(picks, (a, actual), (b, actual), terms),
            (_, Some(Node::Choice(picks, a, b))) => {
                split(picks, (expected, a), (expected, b), terms)
            }
            _ if scope.segment.is_some()
                && terms.is_portable(expected)
                && terms.is_portable(actual) =>
            {
                let when = self.hand_on(terms, when, relevant);
                return self.assume(terms, scope, Claim::Equal(expected, actual), when);
            }
            (Some(Node::Apply(head, a)), Some(Node::Apply(same, b))) if head == same => {
                self.pairs.extend(a.into_iter().zip(b).map(|(a, b)| (a, b, when)));
            }
            // The output has the wrong value, which is right if the reference's is undefined. That
            // may have crossed the cut in a ghost location of either side.
            _ if scope.segment.is_some() && matches!(expected, Term::Entry(..)) => {
                let when = terms.project(relevant);
                return self.assume(terms, scope, Claim::Equal(expected, Term::Junk), when);
            }
            _ => return self.never(terms, scope, when),
        }
        Ok(())
    }

    fn compare_truths(
        &mut self,
        terms: &mut Terms,
        scope: Scope,
        when: Cond,
        expected: Cond,
        actual: Cond,
    ) -> Verdict {
        if let Some((expected, actual)) = terms.as_entry(expected).zip(terms.as_entry(actual))
            && expected.1 == actual.1
        {
            self.pairs.push((expected.0, actual.0, when));
            return Ok(());
        }
        let differ = terms.conditions.xor(expected, actual);
        let differ = terms.conditions.and(when, differ);
        self.never(terms, scope, differ)
    }

    /// The condition under which to assume an equality. `relevant` is `when` on the present path.
    fn hand_on(&self, terms: &mut Terms, when: Cond, relevant: Cond) -> Cond {
        terms.project(if self.careful { relevant } else { when })
    }

    fn assume(&mut self, terms: &mut Terms, scope: Scope, claim: Claim, when: Cond) -> Verdict {
        let segment = scope.segment.ok_or(scope.blame)?;
        // The series is cut short by the stronger claim that the reference's value is undefined.
        let (claim, blame) = match self.assumed[segment].diverges(claim) {
            Some(expected) => {
                (Claim::Equal(expected, Term::Junk), scope.blame.site.blame(Cause::TooComplex))
            }
            None => (claim, scope.blame),
        };
        let Assumptions { all, new, .. } = &mut self.assumed[segment];
        let assumed = all.entry(claim).or_insert(Cond::FALSE);
        let wider = terms.conditions.or(*assumed, when);
        if std::mem::replace(assumed, wider) != wider {
            self.waiting.extend(new.is_empty().then_some(segment));
            new.push(Goal { claim, when, blame });
        }
        Ok(())
    }

    /// Restates each assumption at every arrival, until none is left.
    pub fn finish(&mut self, state: &mut State<'_>) -> Verdict {
        let arrivals = Groups::new(&self.arrivals);
        let histories = state.stores.each_ref().map(|store| store.history());
        let allocates_stack = state.target.with_role(Role::AllocateStack).is_some();
        let mut terms =
            std::mem::replace(&mut state.terms, Terms::new(state.target.word, Vec::new(), 0));
        while let Some(segment) = self.waiting.pop() {
            let goals = std::mem::take(&mut self.assumed[segment].new);
            for arrival in &arrivals[segment] {
                let entry = |side: Side, mut location: Location| {
                    if arrival.from.is_none() {
                        return state.initial(side, location, allocates_stack);
                    }
                    if let Some(reg) = state
                        .register_at(location)
                        .filter(|_| arrival.turns != 0 && side == Side::Output)
                    {
                        location = Location::new(state.rings.turn(reg, -arrival.turns).index());
                    }
                    histories[side as usize].get(location, arrival.marks[side as usize])
                };
                for &Goal { claim, when, blame } in &goals {
                    let scope = Scope { segment: arrival.from, context: arrival.path, blame };
                    let verdict = self.restate(&mut terms, scope, claim, when, &entry);
                    blame.site.ensure(!terms.conditions.is_exhausted(), Cause::TooComplex)?;
                    verdict?;
                }
            }
        }
        state.terms = terms;
        Ok(())
    }

    fn restate(
        &mut self,
        terms: &mut Terms,
        scope: Scope,
        claim: Claim,
        when: Cond,
        entry: &impl Fn(Side, Location) -> Term,
    ) -> Verdict {
        match claim {
            Claim::Never(cond) => {
                self.fuel =
                    self.fuel.checked_sub(1).ok_or(scope.blame.site.blame(Cause::TooComplex))?;
                let cond = terms.substitute_in(cond, entry);
                self.never(terms, scope, cond)
            }
            Claim::Equal(expected, actual) => {
                let [expected, actual] =
                    [expected, actual].map(|term| terms.substitute(term, entry));
                let when = terms.substitute_in(when, entry);
                self.equal(terms, scope, when, expected, actual)
            }
        }
    }
}

fn is_trivial(expected: Term, actual: Term) -> bool {
    expected == Term::Undefined || (expected == actual && actual != Term::Junk)
}
