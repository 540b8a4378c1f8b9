//! The rotating registers of a function, and how a loop branch renames them.

use vliw_ir::{EntityRef, Function, Properties, Reg, SecondaryMap};
use vliw_target::Target;

#[derive(Default)]
pub struct Rings<'a> {
    /// The registers that move in each file, and by how many places.
    rings: Vec<(&'a [Reg], i64)>,
    /// The ring and position of each such register.
    seats: SecondaryMap<Reg, Option<(u16, u16)>>,
}

impl<'a> Rings<'a> {
    pub fn new(function: &Function, target: &'a Target) -> Rings<'a> {
        let mut all = Rings::default();
        for (id, file) in &target.files {
            let Some(rotation) = &file.rotation else { continue };
            let claim = function.frame.rotating.get(id.index()).copied().unwrap_or(0);
            let moved = rotation.moved(claim);
            let held = moved.iter().take_while(|&&reg| is_held(function, target, reg)).count();
            for (position, &reg) in (0..).zip(&moved[..held]) {
                all.seats[reg] = Some((all.rings.len() as u16, position));
            }
            all.rings.push((&moved[..held], rotation.step.into()));
        }
        all
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> + '_ {
        self.rings.iter().flat_map(|ring| ring.0).copied()
    }

    /// The name that the contents of `reg` have `turns` rotations later.
    #[inline]
    pub fn turn(&self, reg: Reg, turns: i64) -> Reg {
        let Some((ring, position)) = self.seats[reg] else { return reg };
        let (registers, step) = self.rings[usize::from(ring)];
        registers[(i64::from(position) + step * turns).rem_euclid(registers.len() as i64) as usize]
    }
}

/// False for a register that lies beyond the function's window.
fn is_held(function: &Function, target: &Target, reg: Reg) -> bool {
    let is_settled = function.properties.contains(Properties::ALLOCATED);
    let Some(window) = target.window.as_ref().filter(|_| is_settled) else { return true };
    let is_beyond = |part: &[Reg], count: u32| part.get(count as usize) == Some(&reg);
    !is_beyond(&window.locals, function.frame.locals)
        && !is_beyond(&window.outgoing, function.frame.outgoing)
}
