//! Register files, the window and the calling convention.

use bitvec::BitArr;
use std::ops::{BitAnd, BitOr, Sub};
use vliw_ir::eval::Datum;
use vliw_ir::{EntityRef, FileId, Operand, Reg, Type};

/// A set of machine registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(BitArr!(for RegSet::CAPACITY, in u64));

impl RegSet {
    /// The most registers that a machine may have in all its files.
    pub const CAPACITY: usize = 1024;

    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        self.0.data[reg.index() / 64] >> (reg.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        self.0.data[reg.index() / 64] |= 1 << (reg.index() % 64);
    }

    #[inline]
    pub fn remove(&mut self, reg: Reg) {
        self.0.data[reg.index() / 64] &= !(1 << (reg.index() % 64));
    }

    pub fn len(&self) -> usize {
        self.0
            .data
            .iter()
            .filter(|&&word| word != 0)
            .map(|&word| u64::count_ones(word) as usize)
            .sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.data.iter().all(|&word| word == 0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Reg> + '_ {
        self.0.iter_ones().map(Reg::new)
    }

    fn zip(mut self, other: RegSet, combine: impl Fn(u64, u64) -> u64) -> RegSet {
        self.0.data.iter_mut().zip(other.0.data).for_each(|(a, b)| *a = combine(*a, b));
        self
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    fn bitor(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a | b)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    fn sub(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a & !b)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        let mut set = RegSet::default();
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    /// Its spelling in assembly.
    pub syntax: String,
    pub file: FileId,
    /// What it always holds, if writes to it are ignored.
    pub constant: Option<Datum>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    /// Consecutive numbers.
    pub registers: Vec<Reg>,
    /// Empty for a file of special registers, which the allocator never sees.
    pub holds: Vec<Type>,
    /// The type whose loads, stores and copies move a whole register.
    pub widest: Type,
    /// Neither reserved, constant, the stack pointer nor the link.
    pub allocatable: RegSet,
    pub constants: Vec<(Reg, i64)>,
    pub discard: Option<Reg>,
    /// Whether the hardware saves the file at a call and restores it on return.
    pub stacked: bool,
    pub rotation: Option<Rotation>,
    pub pairs: Option<crate::PairRule>,
}

impl File {
    pub fn can_hold(&self, ty: Type) -> bool {
        let narrower = |held: &Type| held.is_int() && ty.bits() <= held.bits();
        self.holds.contains(&ty)
            || (ty.is_int() && ty != Type::I1 && self.holds.iter().any(narrower))
    }

    /// Whether its registers are floating ones, which hold integers only as a significand.
    pub fn is_floating(&self) -> bool {
        self.holds.first().is_some_and(|ty| ty.is_float())
    }

    /// The register that always holds `bits` when read at type `ty`.
    pub fn constant_register(&self, ty: Type, bits: u64) -> Option<Reg> {
        let holds = |number: i64| match (self.is_floating(), ty.is_float()) {
            _ if number == 0 => bits & ty.mask() == 0,
            (true, true) => Operand::float(ty, number as f64).bits() == Some(bits),
            (true, false) => false,
            (false, _) => (number as u64 ^ bits) & ty.mask() == 0,
        };
        self.constants.iter().find(|&&(_, number)| holds(number)).map(|&(reg, _)| reg)
    }
}

#[derive(Clone, Debug)]
pub struct Rotation {
    /// After a pass, the value of `registers[n]` is in `registers[n + step]`, wrapping.
    pub registers: Vec<Reg>,
    pub step: u32,
    /// `None` if all of `registers` rotate (as many as the window holds, if they are in it).
    pub granule: Option<u32>,
}

impl Rotation {
    /// The registers that a loop branch moves in a function whose loops claim `claim` of them.
    pub fn moved(&self, claim: u32) -> &[Reg] {
        let count = self.granule.map_or(u32::MAX, |granule| claim.next_multiple_of(granule));
        &self.registers[..self.registers.len().min(count as usize)]
    }
}

/// See [`schema::Window`](crate::schema::Window).
#[derive(Clone, Debug)]
pub struct Window {
    pub file: FileId,
    pub locals: Vec<Reg>,
    pub outgoing: Vec<Reg>,
    pub granule: u32,
    pub least: u32,
    pub delay: u32,
    pub state: Option<Reg>,
}

/// See [`schema::Convention`](crate::schema::Convention).
#[derive(Clone, Debug)]
pub struct Convention {
    pub arguments: Vec<Reg>,
    pub parameters: Vec<Reg>,
    pub float_arguments: Vec<Reg>,
    pub floats_take_slots: bool,
    pub results: Vec<Reg>,
    pub results_received: Vec<Reg>,
    pub float_results: Vec<Reg>,
    pub link: Option<Reg>,
    pub stack_pointer: Reg,
    pub stack_arguments_at: u32,
    pub variadics_on_stack: bool,
    pub function_descriptors: bool,
    /// Registers that a function must restore if it writes them.
    pub preserved: RegSet,
    /// Registers that do not survive a call.
    pub scratch: RegSet,
}

/// Where one argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A floating argument register.
    Float(Reg),
    /// A word-sized slot: in `arguments` or `parameters` if there are that many, else on the stack.
    Slot(u32),
}

impl Convention {
    /// The stack pointer is a multiple of this at every call.
    pub const STACK_ALIGNMENT: u64 = 16;

    /// Where each argument goes, and the first slot left over. Those from `named` on are variable.
    pub fn locate(&self, types: &[Type], named: usize, word: Type) -> (Vec<Location>, u32) {
        let mut floats = self.float_arguments.iter();
        let mut next: u32 = 0;
        let locate = |(index, ty): (usize, &Type)| {
            let size = ty.bytes().div_ceil(word.bytes());
            let slot = next.next_multiple_of(size);
            let has_register = !self.floats_take_slots || (slot as usize) < self.arguments.len();
            let float = (ty.is_float() && index < named && has_register).then(|| floats.next());
            if float.flatten().is_none() || self.floats_take_slots {
                next = slot + size;
            }
            float.flatten().map_or(Location::Slot(slot), |&reg| Location::Float(reg))
        };
        (types.iter().enumerate().map(locate).collect(), next)
    }

    /// The offset of a slot's home from the caller's stack pointer. It may be negative for a slot
    /// that has a register.
    pub fn slot_offset(&self, slot: u32, word: Type) -> i64 {
        let beyond = i64::from(slot) - self.arguments.len() as i64;
        i64::from(self.stack_arguments_at) + beyond * i64::from(word.bytes())
    }
}
