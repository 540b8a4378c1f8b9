//! Conditions as reduced ordered decision diagrams with complement edges (Bryant 1986; Brace,
//! Rudell and Bryant 1990). Equal conditions are equal numbers.
//!
//! The newest atom is tested first, so adding a branch's outcome to a path takes one step.

use rustc_hash::FxHashMap;
use std::ops::Not;

/// Twice the index of a decision, plus one if it is negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(u32);

impl Cond {
    pub const TRUE: Cond = Cond(0);
    pub const FALSE: Cond = Cond(1);

    pub fn constant(truth: bool) -> Cond {
        Cond::TRUE.negated_if(!truth)
    }

    pub fn is_constant(self) -> bool {
        self <= Cond::FALSE
    }

    pub fn negated_if(self, negate: bool) -> Cond {
        Cond(self.0 ^ u32::from(negate))
    }

    fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Not for Cond {
    type Output = Cond;

    fn not(self) -> Cond {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Decision {
    /// Counted from 1.
    pub atom: u32,
    pub then: Cond,
    pub otherwise: Cond,
}

enum Task {
    Split(Cond, Cond),
    Join(Cond, Cond, u32),
}

pub struct Conditions {
    /// The most conjunctions that may be computed.
    budget: usize,
    decisions: Vec<Decision>,
    /// For each atom, the condition that it is true.
    literals: Vec<Cond>,
    unique: FxHashMap<Decision, Cond>,
    conjunctions: FxHashMap<(Cond, Cond), Cond>,
    tasks: Vec<Task>,
    answers: Vec<Cond>,
}

impl Conditions {
    pub fn new(budget: usize) -> Conditions {
        Conditions {
            budget,
            decisions: vec![Decision::default()],
            literals: vec![Cond::TRUE],
            unique: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
            tasks: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Once this is true, answers are arbitrary.
    pub fn is_exhausted(&self) -> bool {
        self.conjunctions.len() > self.budget
    }

    pub fn new_atom(&mut self) -> Cond {
        let atom = self.literals.len() as u32;
        let literal = self.push(Decision { atom, then: Cond::TRUE, otherwise: Cond::FALSE });
        self.literals.push(literal);
        literal
    }

    pub fn literal(&self, atom: u32) -> Cond {
        self.literals[atom as usize]
    }

    /// The first test of a condition.
    pub fn decision(&self, cond: Cond) -> Decision {
        let Decision { atom, then, otherwise } = self.decisions[cond.0 as usize / 2];
        let [then, otherwise] = [then, otherwise].map(|arm| arm.negated_if(cond.is_negated()));
        Decision { atom, then, otherwise }
    }

    fn push(&mut self, decision: Decision) -> Cond {
        self.decisions.push(decision);
        Cond(2 * (self.decisions.len() as u32 - 1))
    }

    fn decide(&mut self, atom: u32, then: Cond, otherwise: Cond) -> Cond {
        if then == otherwise {
            return then;
        }
        let negate = then.is_negated();
        let [then, otherwise] = [then, otherwise].map(|arm| arm.negated_if(negate));
        let decision = Decision { atom, then, otherwise };
        let plain = if (then, otherwise) == (Cond::TRUE, Cond::FALSE) {
            self.literal(atom)
        } else if let Some(&known) = self.unique.get(&decision) {
            known
        } else {
            let new = self.push(decision);
            self.unique.insert(decision, new);
            new
        };
        plain.negated_if(negate)
    }

    /// Takes other work of the size of one conjunction out of the budget.
    pub fn charge(&mut self) {
        self.budget = self.budget.saturating_sub(1);
    }

    #[inline]
    fn known_conjunction(&self, a: Cond, b: Cond) -> Option<Cond> {
        match (a.min(b), a.max(b)) {
            (Cond::TRUE, other) => Some(other),
            (Cond::FALSE, _) => Some(Cond::FALSE),
            _ if a == b => Some(a),
            _ if a == !b || self.is_exhausted() => Some(Cond::FALSE),
            pair => self.conjunctions.get(&pair).copied(),
        }
    }

    #[inline]
    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.known_conjunction(a, b).unwrap_or_else(|| self.conjoin(a, b))
    }

    fn conjoin(&mut self, a: Cond, b: Cond) -> Cond {
        self.split(a, b);
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Split(a, b) => match self.known_conjunction(a, b) {
                    Some(answer) => self.answers.push(answer),
                    None => self.split(a, b),
                },
                Task::Join(a, b, atom) => {
                    let (then, otherwise) = (self.answer(), self.answer());
                    let answer = self.decide(atom, then, otherwise);
                    self.conjunctions.insert((a.min(b), a.max(b)), answer);
                    self.answers.push(answer);
                }
            }
        }
        self.answer()
    }

    fn answer(&mut self) -> Cond {
        self.answers.pop().expect("each task leaves an answer")
    }

    fn split(&mut self, a: Cond, b: Cond) {
        let (first, second) = (self.decision(a), self.decision(b));
        let atom = first.atom.max(second.atom);
        let arms = |cond: Cond, top: Decision| match top.atom == atom {
            true => (top.then, top.otherwise),
            false => (cond, cond),
        };
        let (x, y) = (arms(a, first), arms(b, second));
        self.tasks.extend([Task::Join(a, b, atom), Task::Split(x.0, y.0), Task::Split(x.1, y.1)]);
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Cond, b: Cond) -> Cond {
        self.select(a, !b, b)
    }

    pub fn select(&mut self, picks: Cond, then: Cond, otherwise: Cond) -> Cond {
        let (then, otherwise) = (self.and(picks, then), self.and(!picks, otherwise));
        self.or(then, otherwise)
    }

    pub fn implies(&mut self, a: Cond, b: Cond) -> bool {
        self.and(a, !b) == Cond::FALSE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_are_equal_exactly_when_their_truth_tables_are() {
        let mut conditions = Conditions::new(usize::MAX);
        let tables = [0xaaaa_aaaa_u32, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];
        let mut known: Vec<_> = tables.map(|table| (conditions.new_atom(), table)).into();
        known.push((Cond::FALSE, 0));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b, c] = [(); 3].map(|()| known[random.usize(..known.len())]);
            let new = match random.u8(..3) {
                0 => (conditions.and(a.0, !b.0), a.1 & !b.1),
                1 => (conditions.xor(a.0, b.0), a.1 ^ b.1),
                _ => (conditions.select(a.0, b.0, c.0), a.1 & b.1 | !a.1 & c.1),
            };
            assert!(known.iter().all(|old| (old.0 == new.0) == (old.1 == new.1)));
            known.push(new);
        }
    }
}
