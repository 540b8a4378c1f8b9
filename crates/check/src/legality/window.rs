//! Whether the register window is open, and large enough, wherever it is used.

use super::Code;
use crate::error::{Cause, Site, Verdict};
use vliw_ir::{Op, Reg};
use vliw_target::{Location, RegSet, Role, Window};

pub(super) fn check(code: Code<'_>) -> Verdict {
    let Some(window) = code.target.window.as_ref().filter(|_| code.is_allocated()) else {
        return Ok(());
    };
    let (function, frame) = (code.function, &code.function.frame);
    let first = |list: &[Reg], count: u32| list.iter().copied().take(count as usize).collect();
    let all: RegSet = window.locals.iter().chain(&window.outgoing).copied().collect();
    let [locals, outgoing]: [RegSet; 2] =
        [first(&window.locals, frame.locals), first(&window.outgoing, frame.outgoing)];
    let mut outside = all - inherited(code);
    let mut opened: Option<(Site, &Op)> = None;
    for (site, op) in code.sites() {
        let role = code.target.role(op);
        if role == Some(Role::Window) {
            site.ensure(site.block == function.entry() && opened.is_none(), Cause::OutsideWindow)?;
            site.ensure(has_legal_sizes(code, window, locals | outgoing), Cause::OutsideWindow)?;
            (opened, outside) = (Some((site, op)), all - (locals | outgoing));
        }
        let names = |set: &RegSet| {
            let values = code.reads(op).map(|read| read.0).chain(op.results.iter().copied());
            values.filter_map(|value| function.values[value].reg).any(|reg| set.contains(reg))
        };
        let needs_window =
            matches!(role, Some(Role::Call | Role::RotatingLoop | Role::ResetRotation));
        site.ensure(!names(&outside) && (opened.is_some() || !needs_window), Cause::OutsideWindow)?;
        let is_soon = opened.is_some_and(|(at, opening)| {
            let is_timed = code.finished && at.block == site.block && at != site;
            is_timed && op.cycle() < opening.cycle() + window.delay
        });
        site.ensure(!is_soon || !(needs_window || names(&all)), Cause::WindowNotReady)?;
    }
    Ok(())
}

/// The registers that the caller set aside for parameters, which need no `window` instruction.
fn inherited(code: Code<'_>) -> RegSet {
    let (convention, word) = (&code.target.convention, code.target.word);
    let (locations, _) = convention.locate(&code.function.param_types, usize::MAX, word);
    let slots = locations.iter().filter_map(|location| match *location {
        Location::Slot(slot) => Some(slot as usize + 1),
        Location::Float(_) => None,
    });
    let count = if code.function.variadic { usize::MAX } else { slots.max().unwrap_or(0) };
    convention.parameters.iter().copied().take(count).collect()
}

fn has_legal_sizes(code: Code<'_>, window: &Window, inside: RegSet) -> bool {
    let frame = &code.function.frame;
    let is_legal = |(count, part): (u32, &Vec<Reg>)| {
        count >= window.least
            && count.is_multiple_of(window.granule)
            && count as usize <= part.len()
    };
    let rotation = code.target.files[window.file].rotation.as_ref();
    let claims = rotation.is_some_and(|rotation| rotation.granule.is_some());
    let rotating = code.target.rotating_registers(code.function);
    let is_covered = |reg: &Reg| !rotating.contains(*reg) || inside.contains(*reg);
    [(frame.locals, &window.locals), (frame.outgoing, &window.outgoing)].into_iter().all(is_legal)
        && (!claims || window.locals.iter().chain(&window.outgoing).all(is_covered))
}
