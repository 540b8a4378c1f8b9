//! Register pairs: instructions that load or store two neighbouring numbers at once.

use crate::{File, Instr, OperandSpec, Pairing, RegSet, Rotation, Target};
use vliw_ir::{EntityRef, FileId, Op, Reg, Value};

/// Which two registers of a file make a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairRule {
    pub pairing: Pairing,
    /// The file's registers at even positions, and those at odd ones.
    parities: [RegSet; 2],
    /// Either both halves are among these or neither is, since rotation changes their parities.
    rotating: RegSet,
}

impl PairRule {
    pub(crate) fn new(pairing: Pairing, file: &[Reg], rotation: Option<&Rotation>) -> PairRule {
        let parities = [0, 1].map(|first| file.iter().copied().skip(first).step_by(2).collect());
        let rotating = rotation.iter().flat_map(|ring| &ring.registers).copied().collect();
        PairRule { pairing, parities, rotating }
    }

    /// Whether the positions in `list` are even and odd as those in the file are.
    pub(crate) fn lines_up(&self, list: &[Reg]) -> bool {
        list.iter().enumerate().all(|(position, &reg)| self.parities[position % 2].contains(reg))
    }

    /// Whether `low` can hold the number at the lower address, and `high` the other.
    pub fn allows(&self, low: Reg, high: Reg) -> bool {
        let [even, odd] = &self.parities;
        let suits = match self.pairing {
            Pairing::Aligned => even.contains(low) && high.index() == low.index() + 1,
            Pairing::OppositeParity => even.contains(low) == odd.contains(high),
        };
        suits && self.rotating.contains(low) == self.rotating.contains(high)
    }

    /// The registers that the other half can have if one half has `reg`.
    pub fn mates(&self, reg: Reg, is_low: bool) -> RegSet {
        let is_even = self.parities[0].contains(reg);
        let others = self.parities[usize::from(is_even)];
        let others = if self.rotating.contains(reg) {
            others & self.rotating
        } else {
            others - self.rotating
        };
        match self.pairing {
            Pairing::OppositeParity => others,
            Pairing::Aligned if is_even != is_low => RegSet::default(),
            Pairing::Aligned => {
                let mate = if is_low { reg.index() + 1 } else { reg.index() - 1 };
                others.iter().filter(|other| other.index() == mate).collect()
            }
        }
    }

    /// How many other values, or other pairs, it takes to leave no pair within `low` and `high`.
    pub fn choices(&self, low: RegSet, high: RegSet) -> usize {
        let within = |side: RegSet| {
            let [even, odd] = self.parities.map(|parity| parity & side);
            match self.pairing {
                Pairing::Aligned => {
                    odd.iter().filter(|reg| even.contains(Reg::new(reg.index() - 1))).count()
                }
                Pairing::OppositeParity => even.len().min(odd.len()),
            }
        };
        within(low & high & self.rotating) + within((low & high) - self.rotating)
    }
}

/// Where an instruction has its pair, the low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halves {
    Results([usize; 2]),
    Args([usize; 2]),
}

impl Instr {
    /// The operands or results that are its pair, the low one first.
    pub fn halves(&self) -> Option<[&OperandSpec; 2]> {
        Some(match self.pair? {
            Halves::Results(indices) => indices.map(|index| &self.results[index]),
            Halves::Args(indices) => indices.map(|index| &self.args[index]),
        })
    }
}

impl File {
    /// Whether two rotating registers that are a pair stay one as they rotate.
    pub fn rotates_pairs(&self) -> bool {
        self.rotation.as_ref().zip(self.pairs.as_ref()).is_some_and(|(ring, rule)| {
            let step = if rule.pairing == Pairing::Aligned { 2 } else { 1 };
            let granule = ring.granule.unwrap_or(ring.registers.len() as u32);
            ring.step == step && granule % 2 == 0 && rule.lines_up(&ring.registers)
        })
    }
}

impl Target {
    /// The two values of `op` that must be a pair, the low one first.
    #[inline]
    pub fn pair(&self, op: &Op) -> Option<[Value; 2]> {
        match self.instr(op)?.pair? {
            Halves::Results([low, high]) => Some([*op.results.get(low)?, *op.results.get(high)?]),
            Halves::Args([low, high]) => {
                Some([op.args.get(low)?.value()?, op.args.get(high)?.value()?])
            }
        }
    }

    /// The rule of a file that some instruction takes pairs from.
    pub fn pair_rule(&self, file: FileId) -> &PairRule {
        self.files[file].pairs.as_ref().expect("the file of a pair has a rule")
    }

    /// The most bytes that a pair has; 0 if the machine has none. Its address is a multiple of that.
    pub fn widest_pair(&self) -> u32 {
        let pairs = self.paired.iter().filter_map(|&id| self.instrs[id].moved_type());
        pairs.map(|ty| 2 * ty.bytes()).max().unwrap_or(0)
    }
}
