//! Shows that jamming keeps every dependence through memory, given some tests on entry.
//!
//! Jamming moves an access of a later outer trip above those of earlier trips that stand in a later
//! block of the nest, or in a later trip of the same inner loop. No such pair may overlap.

use super::LARGEST_FACTOR;
use super::nest::Nest;
use crate::loop_opts::overlap::{Bits, Extent, Group, Ledger, Test, Verdict, groups};
use crate::loop_opts::references::{Reference, near, references};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use vliw_ir::{Access, Affine, Function, Op, OpId, Opcode};
use vliw_loops::{Atom, Evolution, Facts, Induction, Polynomial, Trips};

const MOST_TESTS: usize = 28;
/// Rows that are a constant apart and hold fewer elements than this are taken to interleave.
const SHORTEST_ROW: u64 = 8;

pub struct Proof {
    /// Those of the whole nest, with the marks that the tests earn.
    pub references: Vec<Reference>,
    pub tests: Vec<Test>,
    pub bits: Bits,
    ids: FxHashMap<OpId, usize>,
    arrays: Vec<Array>,
}

/// Groups in one object, of which each outer trip has a row to itself.
struct Array {
    pitch: Polynomial,
    groups: Vec<usize>,
    members: Vec<usize>,
    /// One for each copy.
    bits: Vec<u16>,
}

struct Prover<'a> {
    function: &'a Function,
    evolution: &'a mut Evolution,
    nest: &'a Nest,
    groups: &'a [Group],
    proof: Proof,
}

impl Proof {
    pub fn new(
        function: &Function,
        evolution: &mut Evolution,
        nest: &Nest,
        trips: &Trips,
        ledger: &Ledger,
    ) -> Option<Proof> {
        let blocks = evolution.loops.blocks(nest.id).to_vec();
        let references: Vec<_> =
            blocks.into_iter().flat_map(|block| references(function, evolution, block)).collect();
        let ids = references
            .iter()
            .map(|own| function.blocks[own.block].ops[own.position].id)
            .zip(0..)
            .collect();
        let groups = &groups(&references);
        let proof = Proof {
            bits: ledger.open(&references)?,
            references,
            tests: Vec::new(),
            ids,
            arrays: Vec::new(),
        };
        let mut prover = Prover { function, evolution, nest, groups, proof };
        let mut apart = Vec::new();
        for (a, b) in (0..groups.len()).flat_map(|b| (0..=b).map(move |a| (a, b))) {
            if !prover.may_swap(&groups[a], &groups[b]) {
                continue;
            }
            let pitches =
                [a, b].map(|group| prover.movement(&groups[group]).map(|[_, pitch]| pitch));
            if let Some(test) = prover.column_test(&groups[a]).filter(|_| a == b) {
                prover.proof.tests.push(test);
            } else if a == b || (groups[a].shares_object(&groups[b]) && pitches[0] == pitches[1]) {
                prover.put_in_array(a, b)?;
            } else {
                prover.separate(&groups[a], &groups[b], trips)?;
                apart.push((a, b));
            }
        }
        (0..prover.proof.arrays.len()).try_for_each(|array| prover.separate_rows(array))?;
        let mut proof = prover.proof;
        proof.bits.mark(&mut proof.references, groups, &apart)?;
        proof.tests.sort_unstable();
        proof.tests.dedup();
        (proof.tests.len() <= MOST_TESTS).then_some(proof)
    }

    /// Such a nest cannot be jammed again: its odd trips start from values that hide the array.
    pub fn has_rows(&self) -> bool {
        !self.arrays.is_empty()
    }

    pub fn mark_rows(&mut self, factor: u32) -> Option<()> {
        for array in &mut self.arrays {
            array.bits = (0..factor).map(|_| self.bits.take()).collect::<Option<_>>()?;
        }
        Some(())
    }

    /// The operations with the marks that they have in copy number `copy`.
    pub fn marked(&self, ops: &[Op], copy: usize) -> Vec<Op> {
        let mut ops = ops.to_vec();
        for op in &mut ops {
            let Some(index) = self.ids.get(&op.id) else { continue };
            let mut access = Access { affine: None, ..self.references[*index].access };
            for Array { bits, .. } in
                self.arrays.iter().filter(|array| array.members.contains(index))
            {
                access.group |= bits[copy];
                access.apart |= bits.iter().sum::<u16>() - bits[copy];
            }
            op.access = Some(access);
        }
        ops
    }
}

impl Prover<'_> {
    /// How a group moves in its inner loop, if it is in one, and then in the outer loop.
    fn movement(&mut self, group: &Group) -> Option<[Polynomial; 2]> {
        let still =
            (Induction { start: group.extent.low.clone(), step: 0.into() }, Polynomial::default());
        let inner = self.nest.inners.iter().find(|inner| inner.block == group.block);
        let (inner, irregular) =
            inner.map_or(still, |inner| self.evolution.split(&group.extent.low, inner.id));
        let (outer, loose) = self.evolution.split(&inner.start, self.nest.id);
        (irregular.is_zero() && loose.is_zero()).then_some([inner.step, outer.step])
    }

    /// Whether jamming may swap two accesses that overlap. `first` does not stand after `second`.
    fn may_swap(&mut self, first: &Group, second: &Group) -> bool {
        let inner = self.nest.inners.iter().find(|inner| inner.block == first.block);
        if (first.block == second.block && inner.is_none())
            || !first.conflicts(second, &self.proof.references)
        {
            return false;
        }
        let steps =
            self.movement(first).filter(|_| first.extent.low.is_parallel(&second.extent.low));
        let Some([Some(stride), Some(pitch)]) =
            steps.map(|steps| steps.map(|step| near(step.as_constant()?)))
        else {
            return true;
        };
        let references = &self.proof.references;
        let placed = |index: usize, copy: u32| {
            let offset = references[index].form.constant.wrapping_sub(first.extent.low.constant);
            let offset = near(offset.wrapping_add(i64::from(pitch) * i64::from(copy)))?;
            Some(Access {
                affine: Some(Affine { base: 0, offset, stride: Some(stride) }),
                ..references[index].access
            })
        };
        let most = inner.filter(|_| stride != 0).map_or(u64::MAX, |inner| inner.trips.most);
        let meets = |moved: usize, passed: usize, copy: u32| {
            let Some((moved, passed)) = placed(moved, copy).zip(placed(passed, 0)) else {
                return true;
            };
            moved.first_overlap(&passed, 1).is_some_and(|trips| u64::from(trips) < most)
        };
        let pairs = first.members.iter().flat_map(|&a| second.members.iter().map(move |&b| (a, b)));
        pairs.filter(|&(a, b)| references[a].conflicts(&references[b])).any(|(a, b)| {
            (1..LARGEST_FACTOR)
                .any(|copy| meets(a, b, copy) || (first.block == second.block && meets(b, a, copy)))
        })
    }

    /// For a walk down adjacent columns of a matrix, the test that they all fit in one row.
    fn column_test(&mut self, group: &Group) -> Option<Test> {
        let inner = self.nest.inners.iter().find(|inner| inner.block == group.block)?;
        let [stride, pitch] = self.movement(group)?;
        let pitch = near(
            pitch.as_constant().filter(|_| self.evolution.is_invariant(&stride, self.nest.id))?,
        )?;
        let width =
            group.extent.length.constant + i64::from(pitch.abs()) * i64::from(LARGEST_FACTOR - 1);
        group.stride_test(self.evolution, inner.id, width)
    }

    /// What a group covers in one outer trip.
    fn row(&mut self, group: &Group) -> Option<Extent> {
        match self.nest.inners.iter().find(|inner| inner.block == group.block) {
            Some(inner) => group.extent_in(self.function, self.evolution, inner.id),
            None => Some(group.extent.clone()),
        }
    }

    /// Adds the test that two groups are apart in the whole nest.
    fn separate(&mut self, a: &Group, b: &Group, trips: &Trips) -> Option<()> {
        let [a, b] = [a, b]
            .map(|group| self.row(group)?.swept(self.evolution, self.nest.id, Some(&trips.count)));
        if let Verdict::Depends(test) = a?.compare(&b?, self.evolution, &Facts::default())? {
            self.proof.tests.push(test);
        }
        Some(())
    }

    fn put_in_array(&mut self, a: usize, b: usize) -> Option<()> {
        let groups = self.groups;
        let [[stride, pitch], [_, other]] =
            [self.movement(&groups[a])?, self.movement(&groups[b])?];
        let is_tight = |pitch: i64| {
            stride.as_constant().is_none_or(|stride| {
                pitch.unsigned_abs() / SHORTEST_ROW < stride.unsigned_abs().max(1)
            })
        };
        if pitch != other || pitch.as_constant().is_some_and(is_tight) {
            return None;
        }
        let arrays = &mut self.proof.arrays;
        let known = arrays.iter().position(|array| {
            array.pitch == pitch && groups[array.groups[0]].shares_object(&groups[a])
        });
        let array = match known {
            Some(index) => &mut arrays[index],
            None => arrays.push_mut(Array {
                pitch,
                groups: Vec::new(),
                members: Vec::new(),
                bits: Vec::new(),
            }),
        };
        for group in [a, b] {
            if !array.groups.contains(&group) {
                array.groups.push(group);
                array.members.extend(&groups[group].members);
            }
        }
        Some(())
    }

    /// Adds the tests that the pitch is at least the span from any group's start to any group's end.
    fn separate_rows(&mut self, array: usize) -> Option<()> {
        let (groups, Array { pitch, groups: own, .. }) = (self.groups, &self.proof.arrays[array]);
        let (pitch, own) = (pitch.clone(), own.clone());
        let rows: Vec<Extent> =
            own.into_iter().map(|group| self.row(&groups[group])).collect::<Option<_>>()?;
        let mut spans = BTreeMap::<Polynomial, i64>::new();
        for (a, b) in rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))) {
            // A trip that reaches into the next one's row would fail the test every time.
            if pitch.as_constant().is_none() && (&a.low - &b.low).is_parallel(&pitch) {
                return None;
            }
            let span = (&(&a.low + &a.length) - &b.low).wrapped(self.evolution.word);
            let longest = spans.entry(span.without_constant()).or_insert(span.constant);
            *longest = span.constant.max(*longest);
        }
        let size = self.evolution.intern(Atom::Apply(Opcode::SMax, pitch.clone(), -&pitch));
        for span in spans.into_iter().map(|(span, constant)| span + constant) {
            let slack = self
                .evolution
                .bounds(&(&pitch - &span).wrapped(self.evolution.word), &Facts::default());
            let is_hopeless = slack.most < 0 && pitch.constant >= 0;
            if is_hopeless || !self.evolution.is_invariant(&span, self.nest.id) {
                return None;
            }
            self.proof.tests.extend((slack.least < 0).then_some(Test(
                Opcode::Slt,
                size.into(),
                span,
            )));
        }
        Some(())
    }
}
