//! Several constant multiples of one value, each made from those before it where that takes no more
//! than two shifting additions (after Dempster and Macleod's adder graphs, 1995).

use super::{Legaliser, free_shift};
use crate::Result;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_ir::{Op, Opcode, Operand, Type};

/// Larger factors seldom have neighbours.
const LARGEST_FACTOR: i64 = 1 << 12;
const MOST_KNOWN: usize = 12;

/// `(first << shift) + second`, or minus, where both are multiples that are known.
#[derive(Clone, Copy)]
struct Step {
    first: i64,
    shift: u32,
    opcode: Opcode,
    second: i64,
}

impl Step {
    fn factor(self) -> i64 {
        (self.first << self.shift)
            + if self.opcode == Opcode::Add { self.second } else { -self.second }
    }
}

#[derive(Default)]
pub struct Multiples {
    /// For each value of the input, the odd parts of the factors that its block applies, ascending.
    wanted: FxHashMap<(Operand, Type), SmallVec<[i64; 4]>>,
    /// And those that have been made.
    made: FxHashMap<(Operand, Type), FxHashMap<i64, Operand>>,
}

fn factor_of(op: &Op) -> Option<i64> {
    let is_product = op.opcode == Opcode::Mul && op.guard.is_none();
    is_product.then(|| op.args[1].signed())?.filter(|own| (2..LARGEST_FACTOR).contains(own))
}

impl Multiples {
    pub fn new(ops: &[Op]) -> Multiples {
        let mut multiples = Multiples::default();
        for (op, factor) in ops.iter().filter_map(|op| Some((op, factor_of(op)?))) {
            let (odd, wanted) = (
                factor >> factor.trailing_zeros(),
                multiples.wanted.entry((op.args[0], op.ty)).or_default(),
            );
            wanted.binary_search(&odd).unwrap_or_else(|at| (wanted.insert(at, odd), at).1);
        }
        multiples.wanted.retain(|_, wanted| (2..=MOST_KNOWN / 2).contains(&wanted.len()));
        multiples
    }
}

fn steps(known: &[i64], most_shift: u32) -> impl Iterator<Item = Step> {
    let pairs =
        known.iter().flat_map(move |&first| known.iter().map(move |&second| (first, second)));
    pairs.flat_map(move |(first, second)| {
        let sums =
            (0..=most_shift).map(move |shift| Step { first, shift, opcode: Opcode::Add, second });
        sums.chain((first > second).then_some(Step {
            first,
            shift: 0,
            opcode: Opcode::Sub,
            second,
        }))
    })
}

/// One step or two that make `factor`.
fn route(known: &[i64], factor: i64, most_shift: u32) -> Option<Vec<Step>> {
    let last = |known: &[i64]| steps(known, most_shift).find(|step| step.factor() == factor);
    last(known).map(|step| vec![step]).or_else(|| {
        let mut firsts = steps(known, most_shift).filter(|step| step.factor() < 2 * factor);
        firsts.find_map(|first| Some(vec![first, last(&[known, &[first.factor()]].concat())?]))
    })
}

impl Legaliser<'_> {
    /// The result of `op`, if it is one of several constant multiples of one value.
    pub(super) fn multiple(&mut self, op: &Op, args: &[Operand]) -> Result<Option<Operand>> {
        let Some(factor) = factor_of(op).filter(|_| !self.is_split(op.ty)) else { return Ok(None) };
        let (key, ty) = ((op.args[0], op.ty), op.ty);
        if let Some(wanted) = self.multiples.wanted.remove(&key) {
            let made = self.make_multiples(ty, args[0], &wanted)?;
            self.multiples.made.insert(key, made);
        }
        let zeros = factor.trailing_zeros();
        let odd = self.multiples.made.get(&key).and_then(|made| made.get(&(factor >> zeros)));
        odd.copied().map(|odd| self.binary_int(Opcode::Shl, ty, odd, zeros.into())).transpose()
    }

    fn make_multiples(
        &mut self,
        ty: Type,
        x: Operand,
        wanted: &[i64],
    ) -> Result<FxHashMap<i64, Operand>> {
        let (most_shift, mut known) = (free_shift(self.target), vec![1]);
        let mut made = FxHashMap::from_iter([(1, x)]);
        // Where a multiply is one instruction, it is the cheaper.
        let is_worthwhile =
            most_shift > 0 && self.target.estimate(Opcode::Mul, ty).instructions > 1;
        for &factor in wanted.iter().filter(|_| is_worthwhile) {
            let route = (!known.contains(&factor)).then(|| route(&known, factor, most_shift));
            for step in route.flatten().unwrap_or_default() {
                let shifted =
                    self.binary_int(Opcode::Shl, ty, made[&step.first], step.shift.into())?;
                made.insert(
                    step.factor(),
                    self.binary(step.opcode, ty, shifted, made[&step.second])?,
                );
                known.push(step.factor());
            }
        }
        Ok(made)
    }
}
