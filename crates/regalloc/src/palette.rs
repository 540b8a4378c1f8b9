//! The registers of one file that a function may use, and what it costs to start using each.

use crate::frame::{self, Outline};
use vliw_ir::{EntityRef, FileId, Function, Reg};
use vliw_target::{RegSet, Target};

/// Registers that a limit leaves free of parameters, to store those with.
const ROOM_AT_ENTRY: usize = 3;
/// General registers that it leaves free of the caller's values too, to open a large frame with.
const ROOM_BEFORE_SAVES: usize = 2;

/// What the first use of a register costs, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Price {
    Free,
    /// The window grows.
    Window,
    /// It must be saved and restored.
    Save,
}

#[derive(Clone, Debug)]
pub struct Palette {
    pub file: FileId,
    /// Cheapest first.
    pub registers: Vec<(Reg, Price)>,
    pub set: RegSet,
    /// Beyond any limit: registers that a value may take if it is copied to or from them.
    pub passing: RegSet,
}

impl Palette {
    pub(crate) fn new(
        function: &Function,
        target: &Target,
        outline: &Outline,
        file: FileId,
        limit: Option<u32>,
    ) -> Palette {
        let (own, convention) = (&target.files[file], &target.convention);
        let (mut registers, usable) =
            (own.registers.clone(), frame::usable_registers(target, file));
        registers.retain(|&reg| usable.contains(reg));
        if let Some(limit) = limit.filter(|&limit| (limit as usize) < registers.len()) {
            registers = limited(function, target, outline, file, &registers, limit as usize);
        }
        let (paid, window, locals) =
            (outline.paid_for(function, target), frame::window_registers(target), locals(target));
        let price = |reg: Reg| match reg {
            _ if paid.contains(reg) => Price::Free,
            _ if convention.preserved.contains(reg) => Price::Save,
            _ if window.contains(reg) => Price::Window,
            _ => Price::Free,
        };
        let set = registers.iter().copied().collect();
        let mut registers: Vec<_> = registers.into_iter().map(|reg| (reg, price(reg))).collect();
        // What survives a call comes last, and is left for the values that need it.
        registers.sort_by_cached_key(|&(reg, price)| {
            (price, locals.contains(reg) || convention.preserved.contains(reg))
        });
        let lists = [
            &convention.arguments,
            &convention.float_arguments,
            &convention.results_received,
            &convention.float_results,
        ];
        let passing = lists.into_iter().flatten().copied().collect::<RegSet>() & own.allocatable;
        Palette { file, registers, set, passing: passing - convention.preserved }
    }
}

fn locals(target: &Target) -> RegSet {
    target.window.iter().flat_map(|window| &window.locals).copied().collect()
}

/// The `limit` registers that serve best: those that loops claim, then those that survive calls for
/// nothing, then scratch and preserved ones by turns.
fn limited(
    function: &Function,
    target: &Target,
    outline: &Outline,
    file: FileId,
    all: &[Reg],
    limit: usize,
) -> Vec<Reg> {
    let convention = &target.convention;
    let claim = function.frame.rotating.get(file.index()).copied().unwrap_or(0) as usize;
    let rotation = target.files[file].rotation.iter().flat_map(|rotation| &rotation.registers);
    let mut chosen: Vec<Reg> = rotation.take(claim).copied().collect();
    let moved =
        if outline.rotates { target.rotating_registers(function) } else { RegSet::default() };
    let mut counts = [0; 2];
    let mut rank = |reg: Reg| {
        let (scratch, preserved) =
            (convention.scratch.contains(reg), convention.preserved.contains(reg));
        let turn = &mut counts[usize::from(preserved)];
        *turn += 1;
        (moved.contains(reg), scratch || preserved, preserved && !outline.calls, *turn)
    };
    let mut others: Vec<_> =
        all.iter().filter(|reg| !chosen.contains(reg)).map(|&reg| (rank(reg), reg)).collect();
    others.sort_unstable();
    let mut others: Vec<Reg> = others.into_iter().map(|(_, reg)| reg).collect();
    let mut ration = |set: RegSet, room: usize| {
        let mut left =
            limit.saturating_sub(room + chosen.iter().filter(|&&reg| set.contains(reg)).count());
        let is_kept = |reg: &Reg| {
            !set.contains(*reg) || left.checked_sub(1).map(|less| left = less).is_some()
        };
        let (kept, last): (Vec<Reg>, Vec<Reg>) = others.iter().copied().partition(is_kept);
        others = [kept, last].concat();
    };
    ration(outline.parameters, ROOM_AT_ENTRY);
    if file == target.general() {
        ration(outline.parameters | convention.preserved, ROOM_BEFORE_SAVES);
    }
    chosen.extend(others.into_iter().take(limit.saturating_sub(claim)));
    chosen.sort_unstable();
    chosen
}
