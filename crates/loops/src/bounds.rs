//! Bounds on polynomials, from the types of their atoms and from the branches taken to a block.
//!
//! Every bound is on the value of a polynomial as a signed word.

use crate::{Atom, Definitions, Evolution, Polynomial, View};
use vliw_cfg::edges;
use vliw_dom::DomTree;
use vliw_ir::{BlockId, Function, Guard, Opcode, Operand, Type};

/// How many dominators are searched for branches, and how many of their conditions are kept.
const FARTHEST: usize = 12;
const MOST_CONDITIONS: usize = 24;
/// How many definitions are looked through for the bounds of a value.
const DEEPEST: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub least: i128,
    pub most: i128,
}

impl Interval {
    fn new(least: impl Into<i128>, most: impl Into<i128>) -> Interval {
        Interval { least: least.into(), most: most.into() }
    }

    /// Every value of an integer type.
    pub fn of(ty: Type, signed: bool) -> Interval {
        let least = if signed { -(1i128 << (ty.bits() - 1)) } else { 0 };
        Interval::new(least, least + i128::from(ty.mask()))
    }

    pub fn is_within(self, other: Interval) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    fn meet(self, other: Interval) -> Interval {
        Interval::new(self.least.max(other.least), self.most.min(other.most))
    }

    fn plus(self, other: Interval) -> Interval {
        Interval::new(self.least.saturating_add(other.least), self.most.saturating_add(other.most))
    }

    fn times(self, other: Interval) -> Interval {
        let by = |factor: i128| [self.least, self.most].map(|end| end.saturating_mul(factor));
        let ([a, b], [c, d]) = (by(other.least), by(other.most));
        Interval::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}

/// What the branches on every path to a block have shown.
#[derive(Default)]
pub struct Facts {
    ranges: Vec<(Polynomial, Interval)>,
    /// `a < b` as words, signed or not.
    pub(crate) less: Vec<(Polynomial, Polynomial, bool)>,
}

/// A compare of integers that is known to hold.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub opcode: Opcode,
    pub args: [Operand; 2],
    pub ty: Type,
}

impl Relation {
    pub fn is_signed(self) -> bool {
        self.opcode < Opcode::Ult
    }

    pub fn view(self) -> View {
        if self.is_signed() { View::Signed } else { View::Unsigned }
    }

    pub fn swapped(self) -> Relation {
        let opcode = self.opcode.swapped().unwrap_or(self.opcode);
        Relation { opcode, args: [self.args[1], self.args[0]], ..self }
    }

    pub fn is_greater(self) -> bool {
        matches!(self.opcode, Opcode::Sgt | Opcode::Sge | Opcode::Ugt | Opcode::Uge)
    }

    pub fn is_strict(self) -> bool {
        matches!(self.opcode, Opcode::Sgt | Opcode::Slt | Opcode::Ugt | Opcode::Ult)
    }
}

impl Evolution {
    pub fn facts(&mut self, function: &Function, block: BlockId) -> Facts {
        let mut facts = Facts::default();
        let mut guards = self.guards_on_the_way(function, block);
        for index in 0..MOST_CONDITIONS {
            let Some(&guard) = guards.get(index) else { break };
            let Some(&def) = self.definitions.get(guard.value.into()) else { continue };
            if def.opcode == Some(if guard.negated { Opcode::Or } else { Opcode::And }) {
                let parts = def.args.into_iter().filter_map(Operand::value);
                guards.extend(parts.map(|value| Guard { value, ..guard }));
            } else if let Some(relation) = self.relation(guard) {
                self.learn(relation, block, &mut facts);
            }
        }
        facts
    }

    fn guards_on_the_way(&self, function: &Function, mut block: BlockId) -> Vec<Guard> {
        let mut guards = Vec::new();
        for _ in 0..FARTHEST {
            let entry = self.loops.loop_headed_by(block).and_then(|id| self.preheader(id));
            if let [from] = *self.cfg.predecessors(block) {
                let mut ways = edges(function, from).filter(|(_, edge)| edge.block == block);
                if let (Some((at, _)), None) = (ways.next(), ways.next()) {
                    let ops = &function.blocks[from].ops;
                    let passed = ops[..at.op].iter().filter(|op| op.opcode == Opcode::Jump);
                    guards.extend(ops[at.op].guard);
                    guards.extend(passed.filter_map(|op| op.guard).map(|guard| !guard));
                }
                block = from;
            } else {
                let dominator = || self.dominators().idom(block);
                let Some(above) = entry.or_else(dominator) else { break };
                block = above;
            }
        }
        guards
    }

    pub fn dominators(&self) -> &DomTree {
        self.dominators.get_or_init(|| DomTree::new(&self.cfg))
    }

    /// The compare that holds when `guard` does.
    pub(crate) fn relation(&self, guard: Guard) -> Option<Relation> {
        let def = self.definitions.get(guard.value.into()).filter(|def| !def.guarded)?;
        let opcode = def.opcode.filter(|opcode| opcode.is_int_compare())?;
        let opcode = if guard.negated { opcode.negated()? } else { opcode };
        let ty = def.args.iter().find_map(|&arg| self.definitions.get(arg))?.ty;
        self.follows(ty).then_some(Relation { opcode, args: def.args, ty })
    }

    fn learn(&mut self, relation: Relation, block: BlockId, facts: &mut Facts) {
        let relation = if relation.is_greater() { relation.swapped() } else { relation };
        if relation.opcode == Opcode::Ne && relation.args[1].bits() == Some(0) {
            let less = Relation { opcode: Opcode::Ugt, ..relation };
            return self.learn(less, block, facts);
        }
        if relation.opcode < Opcode::Slt {
            return;
        }
        let [a, b] = relation.args.map(|arg| self.form(arg, relation.view(), block));
        let own = Interval::of(relation.ty, relation.is_signed());
        let [low, high] = [&a, &b].map(|form| self.bounds(form, facts));
        let [low, high] =
            [low, high].map(|r| if relation.ty < self.word { r.meet(own) } else { r });
        let gap = Interval::new(relation.is_strict(), high.most - low.least);
        if low.is_within(own) && high.is_within(own) && gap.is_within(Interval::of(self.word, true))
        {
            facts.ranges.push(((&b - &a).wrapped(self.word), gap));
        }
        if relation.is_strict() {
            facts.less.push((a, b, relation.is_signed()));
        }
    }

    pub fn bounds(&self, form: &Polynomial, facts: &Facts) -> Interval {
        let word = Interval::of(self.word, true);
        let fitting = |range: Interval| if range.is_within(word) { range } else { word };
        let point = |number: i64| Interval::new(number, number);
        let terms = form.terms().iter().map(|term| {
            let factors = term.factors.iter().map(|&atom| {
                Self::refine(
                    &atom.into(),
                    fitting(self.atom_bounds(self.atom(atom), facts)),
                    facts,
                    word,
                )
            });
            factors.fold(point(term.coefficient), Interval::times)
        });
        Self::refine(form, fitting(terms.fold(point(form.constant), Interval::plus)), facts, word)
    }

    fn refine(form: &Polynomial, range: Interval, facts: &Facts, word: Interval) -> Interval {
        let opposite = if facts.ranges.is_empty() { Polynomial::default() } else { -form };
        let matching = facts.ranges.iter().filter_map(|(known, range)| {
            let sign = if known.is_parallel(form) { 1 } else { -1 };
            let shift = i128::from(form.constant) - sign * i128::from(known.constant);
            let moved = range.times(Interval::new(sign, sign)).plus(Interval::new(shift, shift));
            (sign == 1 || known.is_parallel(&opposite)).then_some(moved)
        });
        matching.filter(|moved| moved.is_within(word)).fold(range, Interval::meet)
    }

    fn atom_bounds(&self, atom: &Atom, facts: &Facts) -> Interval {
        let word = Interval::of(self.word, true);
        match atom {
            Atom::Leaf { operand, signed } => {
                let Some(def) = self.definitions.get(*operand) else { return word };
                let (own, bits) =
                    (Interval::of(def.ty, *signed), self.definitions.magnitude(*operand));
                let small = Interval::new(0, bits);
                if small.is_within(own) { small } else { own }
            }
            Atom::Iteration(_) => word,
            Atom::Wrapped { ty, signed, .. } => Interval::of(*ty, *signed),
            Atom::Apply(opcode, a, b) => {
                let (a, b) = (self.bounds(a, facts), self.bounds(b, facts));
                let natural = a.least >= 0 && b.least >= 0;
                let most = if natural { a.most } else { self.word.mask().into() };
                match opcode {
                    Opcode::LShr if (0..64).contains(&b.least) => Interval::new(0, most >> b.least),
                    Opcode::UDiv if b.least > 0 => Interval::new(0, most / b.least),
                    Opcode::And if b.least >= 0 => Interval::new(0, most.min(b.most)),
                    Opcode::UMax | Opcode::UMin if !natural => word,
                    Opcode::SMax | Opcode::UMax => {
                        Interval::new(a.least.max(b.least), a.most.max(b.most))
                    }
                    Opcode::SMin | Opcode::UMin => {
                        Interval::new(a.least.min(b.least), a.most.min(b.most))
                    }
                    _ => word,
                }
            }
        }
    }
}

impl Definitions {
    /// The most that the bits of an integer can be. No promise or branch is relied on.
    pub fn magnitude(&self, operand: Operand) -> u64 {
        self.magnitude_within(operand, DEEPEST)
    }

    fn magnitude_within(&self, operand: Operand, depth: u32) -> u64 {
        let Some(def) = self.get(operand) else {
            return operand.bits().unwrap_or(u64::MAX);
        };
        let of = |index: usize| self.magnitude_within(def.args[index], depth - 1);
        let count = def.args[1].bits().filter(|&count| count < 64);
        let most = match (def.opcode.filter(|_| depth > 0 && !def.guarded), count) {
            (Some(Opcode::Zext | Opcode::Trunc), _) => Some(of(0)),
            (Some(Opcode::And | Opcode::UMin), _) => Some(of(0).min(of(1))),
            (Some(Opcode::Add | Opcode::Or | Opcode::Xor), _) => of(0).checked_add(of(1)),
            (Some(Opcode::Mul), _) => of(0).checked_mul(of(1)),
            (Some(Opcode::Shl), Some(count)) => of(0).checked_mul(1 << count),
            (Some(Opcode::LShr), Some(count)) => Some(of(0) >> count),
            _ => None,
        };
        most.unwrap_or(u64::MAX).min(def.ty.mask())
    }
}
