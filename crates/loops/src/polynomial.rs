//! Polynomials over unknown words, in wrapping arithmetic. Equal polynomials have equal
//! representations, so they serve as keys.

use smallvec::SmallVec;
use std::ops::{Add, Mul, Neg, Sub};
use vliw_ir::Type;

/// An unknown word. [`Evolution::atom`](crate::Evolution::atom) says which.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtomId(u32);
cranelift_entity::entity_impl!(AtomId, "atom");

/// Products beyond these sizes are not formed.
const MOST_FACTORS: usize = 4;
pub(crate) const MOST_TERMS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// Sorted, and never empty.
    pub factors: SmallVec<[AtomId; MOST_FACTORS]>,
    pub coefficient: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial {
    /// Sorted by their factors, which differ. No coefficient is zero.
    terms: SmallVec<[Term; 2]>,
    pub constant: i64,
}

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Polynomial {
        Polynomial { terms: SmallVec::new(), constant }
    }
}

impl From<AtomId> for Polynomial {
    fn from(atom: AtomId) -> Polynomial {
        Polynomial::from(Term { factors: SmallVec::from_slice(&[atom]), coefficient: 1 })
    }
}

impl From<Term> for Polynomial {
    fn from(term: Term) -> Polynomial {
        Polynomial::gather([term], 0)
    }
}

impl Polynomial {
    fn gather(terms: impl IntoIterator<Item = Term>, constant: i64) -> Polynomial {
        let mut terms: SmallVec<[Term; 2]> = terms.into_iter().collect();
        terms.sort_unstable();
        terms.dedup_by(|next, kept| {
            let alike = next.factors == kept.factors;
            if alike {
                kept.coefficient = kept.coefficient.wrapping_add(next.coefficient);
            }
            alike
        });
        terms.retain(|term| term.coefficient != 0);
        Polynomial { terms, constant }
    }

    fn map(&self, change: impl Fn(i64) -> i64) -> Polynomial {
        let terms = self.terms.iter().map(|term| Term {
            factors: SmallVec::from_slice(&term.factors),
            coefficient: change(term.coefficient),
        });
        Polynomial::gather(terms, change(self.constant))
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn atoms(&self) -> impl Iterator<Item = AtomId> + '_ {
        self.terms.iter().flat_map(|term| &term.factors).copied()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// Whether the two differ by a constant.
    pub fn is_parallel(&self, other: &Polynomial) -> bool {
        self.terms == other.terms
    }

    pub fn without_constant(&self) -> Polynomial {
        Polynomial { terms: self.terms.clone(), constant: 0 }
    }

    /// The same value modulo the width of `ty`, with the smallest coefficients.
    pub fn wrapped(self, ty: Type) -> Polynomial {
        if ty.bits() >= 64 { self } else { self.map(|number| ty.signed(number as u64)) }
    }

    /// The quotient by a positive number that divides every coefficient.
    pub fn divided(&self, divisor: i64) -> Option<Polynomial> {
        let mut numbers = self.terms.iter().map(|term| term.coefficient).chain([self.constant]);
        numbers.all(|number| number % divisor == 0).then(|| self.map(|number| number / divisor))
    }

    /// The product, unless it is too large to be worth following.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::new();
        for (a, b) in self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b))) {
            let mut factors = a.factors.clone();
            factors.extend_from_slice(&b.factors);
            factors.sort_unstable();
            if factors.len() > MOST_FACTORS || terms.len() == MOST_TERMS {
                return None;
            }
            terms.push(Term { factors, coefficient: a.coefficient.wrapping_mul(b.coefficient) });
        }
        let linear = &(self * other.constant) + &(&other.without_constant() * self.constant);
        Some(&Polynomial::gather(terms, 0) + &linear)
    }

    /// The terms that are `chosen`, and the rest with the constant.
    pub fn partition(&self, chosen: impl Fn(&Term) -> bool) -> (Polynomial, Polynomial) {
        let (yes, no) = self.terms.iter().cloned().partition(chosen);
        (Polynomial { terms: yes, constant: 0 }, Polynomial { terms: no, constant: self.constant })
    }

    /// `(rest, multiple)` such that this is `rest + multiple * atom` and `rest` lacks the atom.
    pub fn factor_out(&self, atom: AtomId) -> (Polynomial, Polynomial) {
        let (mut with, rest) = self.partition(|term| term.factors.contains(&atom));
        for term in &mut with.terms {
            let position = term.factors.partition_point(|&factor| factor < atom);
            term.factors.remove(position);
        }
        let alone = with.terms.iter().find(|term| term.factors.is_empty());
        let constant = alone.map_or(0, |term| term.coefficient);
        with.terms.retain(|term| !term.factors.is_empty());
        (rest, Polynomial::gather(with.terms, constant))
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        let terms = self.terms.iter().chain(&other.terms).cloned();
        Polynomial::gather(terms, self.constant.wrapping_add(other.constant))
    }
}

impl Add<i64> for Polynomial {
    type Output = Polynomial;

    fn add(self, number: i64) -> Polynomial {
        Polynomial { constant: self.constant.wrapping_add(number), ..self }
    }
}

impl Mul<i64> for &Polynomial {
    type Output = Polynomial;

    fn mul(self, factor: i64) -> Polynomial {
        self.map(|number| number.wrapping_mul(factor))
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self * -1
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}
