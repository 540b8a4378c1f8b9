//! Shows that jamming keeps every dependence through memory, given some tests on entry.
//!
//! Jamming moves an access of a later outer trip above those of earlier trips that stand in a later
//! block of the nest, or in a later trip of the inner loop. No such pair may overlap.

use super::LARGEST_FACTOR;
use super::nest::Nest;
use crate::loop_opts::overlap::{Bits, Group, Test, Verdict, groups};
use crate::loop_opts::references::{Reference, near, references};
use rustc_hash::FxHashMap;
use vliw_ir::{Access, Affine, Function, Op, OpId, Opcode};
use vliw_loops::{Atom, Evolution, Polynomial};

const MOST_TESTS: usize = 12;
const SHORTEST_ROW: u64 = 8;

pub struct Proof {
    /// Those of the whole nest, with the marks that the tests earn.
    pub references: Vec<Reference>,
    pub tests: Vec<Test>,
    ids: FxHashMap<OpId, usize>,
    /// Groups that cover different bytes on each outer trip, with a bit for each copy.
    rows: Vec<(Vec<usize>, Vec<u16>)>,
}

impl Proof {
    pub fn new(
        function: &Function,
        evolution: &mut Evolution,
        nest: &Nest,
        bits: &mut Bits,
    ) -> Option<Proof> {
        let references = nest.blocks.map(|block| references(function, evolution, block)).concat();
        let ids = references
            .iter()
            .zip(0..)
            .map(|(own, index)| (function.blocks[own.block].ops[own.position].id, index))
            .collect();
        let groups = groups(&references);
        let mut proof = Proof { references, tests: Vec::new(), ids, rows: Vec::new() };
        let mut apart = Vec::new();
        for (a, b) in (0..groups.len()).flat_map(|b| (0..=b).map(move |a| (a, b))) {
            let (first, second) = (&groups[a], &groups[b]);
            let keeps_order = first.block == second.block && first.block != nest.blocks[1];
            if keeps_order
                || !first.conflicts(second, &proof.references)
                || proof.keeps_distances(evolution, nest, first, second)
            {
                continue;
            }
            if a == b {
                proof.separate_rows(function, evolution, nest, first)?;
                continue;
            }
            let [x, y] =
                [first, second].map(|group| group.extent_in(function, evolution, nest.outer));
            if let Verdict::Depends(test) = x?.compare(&y?, evolution, &Default::default())? {
                proof.tests.push(Some(test).filter(|_| !first.shares_object(second))?);
            }
            apart.push((a, b));
        }
        bits.mark(&mut proof.references, &groups, &apart)?;
        (proof.tests.len() <= MOST_TESTS).then_some(proof)
    }

    /// Whether the addresses are constants apart in both loops, and no overlapping pair is swapped.
    /// `first` does not stand after `second`.
    fn keeps_distances(
        &self,
        evolution: &mut Evolution,
        nest: &Nest,
        first: &Group,
        second: &Group,
    ) -> bool {
        let (inner, irregular) = evolution.split(&first.extent.low, nest.id);
        let (outer, loose) = evolution.split(&inner.start, nest.outer);
        let steps = [&inner.step, &outer.step].map(|step| near(step.as_constant()?));
        let ([Some(stride), Some(pitch)], true) = (steps, irregular.is_zero() && loose.is_zero())
        else {
            return false;
        };
        let placed = |index: usize, copy: u32| {
            let own = &self.references[index];
            let offset = own.form.constant.wrapping_sub(first.extent.low.constant);
            let offset = near(offset.wrapping_add(i64::from(pitch) * i64::from(copy)))?;
            Some(Access {
                affine: Some(Affine { base: 0, offset, stride: Some(stride) }),
                ..own.access
            })
        };
        let pairs = first.members.iter().flat_map(|&a| second.members.iter().map(move |&b| (a, b)));
        let mut pairs = pairs.filter(|&(a, b)| self.references[a].conflicts(&self.references[b]));
        let is_kept = |moved: usize, passed: usize, copy: u32| {
            let distance = placed(moved, copy)
                .zip(placed(passed, 0))
                .map(|(moved, passed)| moved.first_overlap(&passed, 1));
            distance.is_some_and(|distance| {
                distance
                    .is_none_or(|trips| stride != 0 && u64::from(trips) >= nest.inner_trips.most)
            })
        };
        first.extent.low.is_parallel(&second.extent.low)
            && pairs.all(|(a, b)| {
                (1..LARGEST_FACTOR).all(|copy| {
                    is_kept(a, b, copy) && (first.block != second.block || is_kept(b, a, copy))
                })
            })
    }

    /// Adds the test that each outer trip moves the group on by at least what it covers.
    fn separate_rows(
        &mut self,
        function: &Function,
        evolution: &mut Evolution,
        nest: &Nest,
        group: &Group,
    ) -> Option<()> {
        let row = group.extent_in(function, evolution, nest.id)?;
        let (outer, irregular) = evolution.split(&row.low, nest.outer);
        let is_even = irregular.is_zero()
            && !outer.step.is_zero()
            && evolution.is_invariant(&row.length, nest.outer);
        let pitch: Polynomial =
            evolution.intern(Atom::Apply(Opcode::SMax, outer.step.clone(), -&outer.step)).into();
        let slack = evolution
            .bounds(&(&outer.step - &row.length).wrapped(evolution.word), &Default::default());
        self.tests.extend((slack.least < 0).then_some((pitch, row.length)));
        self.rows.push((group.members.clone(), Vec::new()));
        // Where the pitch is only a few elements, as for the columns of a matrix, the test would fail.
        let stride = evolution.split(&group.extent.low, nest.id).0.step.as_constant();
        let is_tight = |pitch: i64| {
            stride.is_none_or(|stride| pitch.unsigned_abs() / SHORTEST_ROW < stride.unsigned_abs())
        };
        (is_even && (slack.least >= 0 || !outer.step.as_constant().is_some_and(is_tight)))
            .then_some(())
    }

    pub fn mark_rows(&mut self, factor: u32, bits: &mut Bits) -> Option<()> {
        for (_, own) in &mut self.rows {
            *own = (0..factor).map(|_| bits.take()).collect::<Option<_>>()?;
        }
        Some(())
    }

    /// The operations with the marks that they have in copy number `copy`.
    pub fn marked(&self, ops: &[Op], copy: usize) -> Vec<Op> {
        let mut ops = ops.to_vec();
        for op in &mut ops {
            let Some(index) = self.ids.get(&op.id) else { continue };
            let mut access = Access { affine: None, ..self.references[*index].access };
            for (_, bits) in self.rows.iter().filter(|(members, _)| members.contains(index)) {
                access.group |= bits[copy];
                access.apart |= bits.iter().sum::<u16>() - bits[copy];
            }
            op.access = Some(access);
        }
        ops
    }
}
