//! Where each register lives.
//!
//! Storage is divided into banks, whose bases and sizes change with calls. A rotating file has one
//! more bank, its ring, which lies over part of another and is reached through a moving offset.

use vliw_emit::Routine;
use vliw_ir::{EntityRef, FileId, PrimaryMap, Reg};
use vliw_target::{Role, Target};

/// Registers that all calls share, and constants.
pub const SHARED: usize = 0;
/// The files that the hardware stacks, and virtual registers.
pub const PRIVATE: usize = 1;
pub const LOCALS: usize = 2;
pub const OUTGOING: usize = 3;
/// The ring of the first file. Those of the others follow.
pub const RINGS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    bank: u32,
    offset: u32,
}

impl Place {
    pub fn new(bank: usize, offset: usize) -> Place {
        Place { bank: bank as u32, offset: offset as u32 }
    }

    #[inline]
    pub fn bank(self) -> usize {
        self.bank as usize
    }

    #[inline]
    pub fn offset(self) -> usize {
        self.offset as usize
    }
}

/// The registers of one file that one routine rotates.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub file: FileId,
    pub first: Place,
    pub size: usize,
    pub step: usize,
}

impl Ring {
    pub fn bank(&self) -> usize {
        RINGS + self.file.index()
    }
}

pub struct Homes {
    /// The place of each register while nothing is rotated.
    pub of: PrimaryMap<Reg, Place>,
    /// How many registers are in [`SHARED`], and in [`PRIVATE`].
    pub shared: usize,
    pub private: usize,
}

impl Homes {
    pub fn new(target: &Target) -> Homes {
        let mut of: PrimaryMap<Reg, Option<Place>> =
            target.registers.keys().map(|_| None).collect();
        if let Some(window) = &target.window {
            for (bank, registers) in [(LOCALS, &window.locals), (OUTGOING, &window.outgoing)] {
                for (offset, &reg) in registers.iter().enumerate() {
                    of[reg] = Some(Place::new(bank, offset));
                }
            }
        }
        let mut sizes = [0; 2];
        for file in target.files.values() {
            // Rotating registers come first, so that they are side by side in their ring's order.
            let rotating = file.rotation.iter().flat_map(|rotation| &rotation.registers);
            for &reg in rotating.chain(&file.registers) {
                let bank = if file.stacked { PRIVATE } else { SHARED };
                of[reg].get_or_insert_with(|| {
                    sizes[bank] += 1;
                    Place::new(bank, sizes[bank] - 1)
                });
            }
        }
        let of = of.values().map(|place| place.unwrap_or_default()).collect();
        Homes { of, shared: sizes[SHARED], private: sizes[PRIVATE] }
    }

    /// The rings of `routine`. One that lies in the window ends where that part of the window does.
    pub fn rings(&self, routine: &Routine, target: &Target) -> Vec<Ring> {
        if routine.operations().all(|op| op.role(target) != Some(Role::RotatingLoop)) {
            return Vec::new();
        }
        let frame = &routine.frame;
        let ends = [usize::MAX, usize::MAX, frame.locals as usize, frame.outgoing as usize];
        let rings = target.files.iter().filter_map(|(id, file)| {
            let rotation = file.rotation.as_ref()?;
            let moved = rotation.moved(frame.rotating.get(id.index()).copied().unwrap_or(0));
            let first = self.of[*moved.first()?];
            let places =
                (first.offset()..ends[first.bank()]).map(|at| Place::new(first.bank(), at));
            let size =
                moved.iter().zip(places).take_while(|&(&reg, at)| self.of[reg] == at).count();
            let step = rotation.step as usize;
            (size >= step).then_some(Ring { file: id, first, size, step })
        });
        rings.collect()
    }

    /// The place of `reg` in a routine with these rings.
    #[inline]
    pub fn place(&self, reg: Reg, rings: &[Ring]) -> Place {
        let home = self.of[reg];
        let mut over = rings.iter().filter(|ring| ring.first.bank == home.bank);
        let rotating = over.find_map(|ring| {
            let position = home.offset().wrapping_sub(ring.first.offset());
            (position < ring.size).then(|| Place::new(ring.bank(), position))
        });
        rotating.unwrap_or(home)
    }
}
