//! The stack frame and the register window: what is known of them, preserved registers, and their
//! final sizes.

mod finish;
mod preserved;
mod stack;

pub(crate) use finish::finish;
pub(crate) use preserved::{save_preserved, usable_registers};
pub(crate) use stack::{after_window, enclose_stack_users, moves_stack, reserve};

use vliw_ir::{EntityRef, Function, Reg};
use vliw_liveness::Liveness;
use vliw_target::{RegSet, Role, Target};

/// What the code needs whatever registers are handed out.
pub(crate) struct Outline {
    pub calls: bool,
    /// Whether there is a rotating kernel.
    pub rotates: bool,
    /// Whether something reads the result of the `window` instruction.
    pub keeps_window_state: bool,
    /// The registers that are live on entry.
    pub parameters: RegSet,
    /// The registers that selection and the pipeliner named.
    pub named: RegSet,
    /// The preserved registers that are saved so far.
    pub saved: RegSet,
}

impl Outline {
    pub fn new(function: &Function, target: &Target, liveness: &Liveness) -> Outline {
        let arriving = liveness.live_in(function.entry()).iter();
        let mut kernels = function.layout.iter().filter_map(|&block| function.blocks[block].kernel);
        let window = function.blocks[function.entry()]
            .ops
            .iter()
            .find(|op| target.role(op) == Some(Role::Window));
        let state = window.and_then(|op| op.results.first());
        Outline {
            keeps_window_state: state.is_some_and(|state| {
                function.ops().any(|op| op.uses().any(|value| value == *state))
            }),
            calls: function.ops().any(|op| target.role(op) == Some(Role::Call)),
            rotates: kernels.any(|kernel| kernel.rotates),
            parameters: arriving.filter_map(|&value| function.values[value].reg).collect(),
            named: named_registers(function),
            saved: RegSet::default(),
        }
    }

    /// The preserved and window registers that cost nothing more to use.
    pub fn paid_for(&self, function: &Function, target: &Target) -> RegSet {
        let Some(window) = &target.window else { return self.saved };
        let size = |list: &[Reg]| window_part(function, target, list, self.named) as usize;
        let parts = [&window.locals, &window.outgoing].map(|list| list.iter().take(size(list)));
        self.saved | parts.into_iter().flatten().copied().collect()
    }
}

fn named_registers(function: &Function) -> RegSet {
    let mut named = RegSet::default();
    for op in function.ops() {
        let values = op.uses().chain(op.results.iter().copied());
        values.filter_map(|value| function.values[value].reg).for_each(|reg| named.insert(reg));
    }
    named
}

pub(crate) fn window_registers(target: &Target) -> RegSet {
    let parts = target.window.iter().flat_map(|window| [&window.locals, &window.outgoing]);
    parts.flatten().copied().collect()
}

/// How many of the window's locals, or of its outgoing registers, cover `named` and any that rotate.
fn window_part(function: &Function, target: &Target, part: &[Reg], mut named: RegSet) -> u32 {
    let Some(window) = &target.window else { return 0 };
    let claim = function.frame.rotating.get(window.file.index()).copied().unwrap_or(0);
    if let Some(rotation) = &target.files[window.file].rotation {
        let count = claim.next_multiple_of(rotation.granule.unwrap_or(rotation.step));
        rotation.registers.iter().take(count as usize).for_each(|&reg| named.insert(reg));
    }
    let needed = part.iter().rposition(|&reg| named.contains(reg)).map_or(0, |last| last + 1);
    (needed as u32).max(window.least).next_multiple_of(window.granule)
}
