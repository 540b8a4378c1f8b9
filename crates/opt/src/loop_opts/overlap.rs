//! The ranges of memory that accesses cover in a loop nest, and tests that two ranges are apart.

use super::expand::Expander;
use super::references::{Reference, near};
use vliw_ir::{BlockId, Function, Opcode, Operand, Type, Value};
use vliw_loops::{Atom, Evolution, Facts, Induction, LoopId, Polynomial, View};

/// An irregular index is covered only if it spans fewer bytes than this.
const WIDEST_TABLE: i128 = 1 << 20;

/// The bytes from `low` on.
#[derive(Clone)]
pub struct Extent {
    pub low: Polynomial,
    pub length: Polynomial,
}

/// Accesses of one block whose addresses differ by constants.
pub struct Group {
    pub members: Vec<usize>,
    pub block: BlockId,
    /// What they cover in one trip.
    pub extent: Extent,
    pub stores: bool,
}

/// A compare of two words that is true when the test fails.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test(pub Opcode, pub Polynomial, pub Polynomial);

pub enum Verdict {
    Apart,
    Depends(Test),
}

pub fn groups(references: &[Reference]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        let Reference { block, form, is_store, .. } = reference;
        let bytes = i64::from(reference.access.bytes);
        let gap = |group: &Group| near(form.constant.wrapping_sub(group.extent.low.constant));
        let is_own = |group: &&mut Group| {
            group.block == *block && group.extent.low.is_parallel(form) && gap(group).is_some()
        };
        if let Some(group) = groups.iter_mut().find(is_own) {
            let (gap, Extent { low, length }) =
                (gap(group).map_or(0, i64::from), &mut group.extent);
            length.constant = length.constant.max(gap + bytes) - gap.min(0);
            low.constant = low.constant.wrapping_add(gap.min(0));
            group.members.push(index);
            group.stores |= is_store;
        } else {
            let extent = Extent { low: form.clone(), length: bytes.into() };
            groups.push(Group { members: vec![index], block: *block, extent, stores: *is_store });
        }
    }
    groups
}

impl Group {
    pub fn conflicts(&self, other: &Group, references: &[Reference]) -> bool {
        self.members
            .iter()
            .any(|&a| other.members.iter().any(|&b| references[a].conflicts(&references[b])))
    }

    /// Whether both are reached from one pointer, so that they may well lie in one array.
    pub fn shares_object(&self, other: &Group) -> bool {
        let mut terms = self.extent.low.terms().iter();
        terms.any(|term| term.coefficient == 1 && other.extent.low.terms().contains(term))
    }

    /// The test that a step which is not constant takes each trip clear of the `width` bytes before.
    pub fn stride_test(&self, evolution: &mut Evolution, id: LoopId, width: i64) -> Option<Test> {
        let (Induction { step, .. }, irregular) = evolution.split(&self.extent.low, id);
        let is_unknown = irregular.is_zero() && step.as_constant().is_none();
        is_unknown.then(|| Test(Opcode::Ult, step + (width - 1), (2 * width - 1).into()))
    }

    /// What the accesses cover each time `level`, a loop around them, is entered.
    pub fn extent_in(
        &self,
        function: &Function,
        evolution: &mut Evolution,
        level: LoopId,
    ) -> Option<Extent> {
        let inner = evolution.loops.enclosing(self.block).take_while(|&id| id != level);
        let levels: Vec<_> = inner.chain([level]).collect();
        levels.into_iter().try_fold(self.extent.clone(), |extent, id| {
            let trips = evolution.trips(function, id);
            extent.swept(evolution, id, trips.as_ref().map(|trips| &trips.count))
        })
    }
}

impl Extent {
    /// What it covers in all the `trips` of a loop.
    pub fn swept(
        self,
        evolution: &mut Evolution,
        id: LoopId,
        trips: Option<&Polynomial>,
    ) -> Option<Extent> {
        let (even, irregular) = evolution.split(&self.low, id);
        let scaled = trips.and_then(|trips| scaled_counter(evolution, &irregular, id, trips));
        let (irregular, length) = match scaled {
            Some(span) if evolution.is_invariant(&self.length, id) => {
                (Polynomial::default(), &self.length + &span)
            }
            _ => (irregular, self.length),
        };
        let table = evolution.bounds(&irregular, &Facts::default());
        if table.most - table.least >= WIDEST_TABLE || !evolution.is_invariant(&length, id) {
            return None;
        }
        let (low, length) =
            (even.start + table.least as i64, length + (table.most - table.least) as i64);
        if even.step.is_zero() {
            return Some(Extent { low, length });
        }
        let span = even.step.times(&(trips?.clone() + -1))?;
        let step = evolution.bounds(&even.step, &Facts::default());
        let back = match (step.least >= 0, step.most <= 0) {
            (true, _) => Polynomial::default(),
            (_, true) => span.clone(),
            _ => evolution.intern(Atom::Apply(Opcode::SMin, span.clone(), 0.into())).into(),
        };
        Some(Extent { low: &low + &back, length: &(&length + &span) - &(&back * 2) })
    }

    /// Whether the two can be apart, and if so when. The test holds in wrapping arithmetic.
    pub fn compare(&self, other: &Extent, evolution: &Evolution, facts: &Facts) -> Option<Verdict> {
        let word = evolution.word;
        let gap = |a: &Extent, b: &Extent| {
            evolution.bounds(&(&(&b.low - &a.low) - &a.length).wrapped(word), facts)
        };
        let gaps = [gap(self, other), gap(other, self)];
        if gaps.iter().any(|gap| gap.least >= 0) {
            return Some(Verdict::Apart);
        }
        let distance = &(&other.low - &self.low) + &other.length + -1;
        let test = Test(
            Opcode::Ult,
            distance.wrapped(word),
            (&self.length + &other.length + -1).wrapped(word),
        );
        gaps.iter().any(|gap| gap.most >= 0).then_some(Verdict::Depends(test))
    }
}

/// The most that `index` can be in so many `trips`, if it is a multiple of something like `i >> 1`,
/// where `i` counts up from a constant. It is never negative.
fn scaled_counter(
    evolution: &mut Evolution,
    index: &Polynomial,
    id: LoopId,
    trips: &Polynomial,
) -> Option<Polynomial> {
    let [term] = index.terms() else { return None };
    let [atom] = term.factors[..] else { return None };
    let &Atom::Leaf { operand, .. } = evolution.atom(atom) else { return None };
    let made = |operand: Operand, opcode: Opcode| {
        let def = evolution.definitions.get(operand).filter(|def| def.opcode == Some(opcode))?;
        Some((def.args[0], def.args[1].bits()?, def.block))
    };
    // A mask only makes it smaller.
    let unmasked = made(operand, Opcode::And).map_or(operand, |own| own.0);
    let (counter, count, block) =
        made(unmasked, Opcode::LShr).filter(|own| (1..32).contains(&own.1))?;
    let Induction { start, step } = evolution.induction(counter, View::Unsigned, block, id)?;
    let is_small = |number: i64| (0..WIDEST_TABLE).contains(&number.into());
    let numbers = [start.as_constant()?, step.as_constant()?, term.coefficient];
    (numbers.into_iter().all(is_small) && index.constant == 0).then_some(())?;
    let last = &(&(trips.clone() + -1) * numbers[1]) + &start;
    let most: Polynomial =
        evolution.intern(Atom::Apply(Opcode::LShr, last, (count as i64).into())).into();
    Some(&most * term.coefficient)
}

/// For each number of an overlap test, the bits of [`Access::group`](vliw_ir::Access::group) in use.
/// Each loop or jammed nest has its own number, so facts from different tests never meet.
pub struct Ledger(Vec<u16>);

/// The bits that one test has left.
#[derive(Clone, Copy)]
pub struct Bits {
    pub test: u16,
    free: u16,
}

impl Ledger {
    pub fn new(function: &Function) -> Ledger {
        let mut used = vec![0];
        for access in function.ops().filter_map(|op| op.access) {
            used.resize(used.len().max(usize::from(access.test) + 1), 0);
            used[usize::from(access.test)] |= access.group | access.apart;
        }
        Ledger(used)
    }

    /// Continues the test that has marked `references`, or begins a new one.
    pub fn open(&self, references: &[Reference]) -> Option<Bits> {
        let marked =
            references.iter().map(|own| own.access).filter(|own| own.group | own.apart != 0);
        let mut tests = marked.map(|access| access.test);
        let test = tests.next().or(self.0.len().try_into().ok())?;
        let free = !self.0.get(usize::from(test)).unwrap_or(&0);
        tests.all(|other| other == test).then_some(Bits { test, free })
    }

    pub fn close(&mut self, bits: Bits) {
        self.0.resize(self.0.len().max(usize::from(bits.test) + 1), 0);
        self.0[usize::from(bits.test)] = !bits.free;
    }
}

impl Bits {
    pub fn take(&mut self) -> Option<u16> {
        let bit = 1u16.checked_shl(self.free.trailing_zeros())?;
        self.free &= !bit;
        Some(bit)
    }

    /// Records that each of the `pairs` of groups is apart, unless the bits run out.
    pub fn mark(
        &mut self,
        references: &mut [Reference],
        groups: &[Group],
        pairs: &[(usize, usize)],
    ) -> Option<()> {
        let mut bits = vec![0; groups.len()];
        references.iter_mut().for_each(|own| own.access.test = self.test);
        for &(a, b) in pairs {
            let (a, b) =
                if groups[a].stores && (bits[b] == 0 || bits[a] != 0) { (a, b) } else { (b, a) };
            if bits[a] == 0 {
                bits[a] = self.take()?;
            }
            groups[a].members.iter().for_each(|&member| references[member].access.group |= bits[a]);
            groups[b].members.iter().for_each(|&member| references[member].access.apart |= bits[a]);
        }
        Some(())
    }
}

/// A predicate, computed before the loop, that is true if any test fails.
pub fn any_fails(expander: &mut Expander, id: LoopId, tests: &[Test]) -> Option<Value> {
    expander.before(id, |expander, site| {
        let word = expander.evolution.word;
        let mut failures = std::collections::VecDeque::new();
        for Test(relation, a, b) in tests {
            let args = [a, b].map(|form| expander.value(site, form));
            failures.push_back(expander.emit(site, *relation, word, &args));
        }
        while failures.len() > 1 {
            let args = [failures.pop_front()?.into(), failures.pop_front()?.into()];
            failures.push_back(expander.emit(site, Opcode::Or, Type::I1, &args));
        }
        Some(expander.emit(site, Opcode::Freeze, Type::I1, &[failures.pop_front()?.into()]))
    })
}
