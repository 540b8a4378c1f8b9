//! What a pipeline without rotation needs: names for overlapping instances (modulo variable
//! expansion; Lam, 1988), and loads that may run ahead of the exits.

use super::Planner;
use crate::body::{Body, Var};
use crate::lifetimes::{lifetimes, max_live};
use crate::schedule::Schedule;
use crate::{Declined, Form, Pipelined};
use vliw_deps::Node;
use vliw_ir::{EntityRef, Function, SecondaryMap};
use vliw_target::Target;

/// The most operations that prologue, kernel copies and epilogues may have together.
const LARGEST_CODE: u32 = 2400;

pub struct Expansion {
    pub copies: u32,
    /// How many names each variable cycles through. Each divides `copies`.
    pub names: SecondaryMap<Var, u32>,
}

pub(super) fn expand(
    planner: &Planner<'_>,
    body: &Body,
    schedule: &Schedule,
    summary: &mut Pipelined,
) -> Result<Expansion, Declined> {
    let ii = schedule.ii;
    let mut lifetimes = lifetimes(planner.target, body, schedule, false);
    for exit in &body.exits {
        for instance in exit.values.iter().filter_map(|pair| body.instance(pair.1)) {
            let life = &mut lifetimes[instance.var];
            // An epilogue writes the newer instances before it reads this one.
            life.own_end = life
                .own_end
                .max(schedule.times[exit.at].max(life.start) + ii * instance.distance + 1);
        }
    }
    lifetimes.values_mut().for_each(|life| life.end = life.own_end);
    let alone = |var: Var| {
        (lifetimes[var].end - lifetimes[var].start)
            .div_ceil(ii)
            .max(body.variables[var].initial.len() as u32)
    };
    // The halves of a pair change their names together.
    let pairs = super::paired_variables(planner.target, body).unwrap_or_default();
    let needed = |var: Var| {
        let halves = pairs.iter().filter(|halves| halves.contains(&var)).flatten();
        halves.copied().map(alone).fold(alone(var), u32::max)
    };
    let copies = body.variables.keys().map(needed).max().unwrap_or(1);
    let mut names = SecondaryMap::new();
    body.variables.keys().for_each(|var| {
        names[var] = (needed(var)..=copies).find(|count| copies % count == 0).unwrap_or(copies)
    });
    for file in planner.target.files.keys() {
        let own = body
            .variables
            .iter()
            .filter(|(_, variable)| planner.file_of(variable.original) == file);
        let live = max_live(own.map(|(var, _)| lifetimes[var]), ii);
        // Colouring lifetimes that wrap round the kernel seldom meets the bound exactly.
        planner.require(
            file,
            live + live / 8 + planner.fixed[file.index()],
            planner.available[file.index()],
        )?;
    }
    let (passes, ops) = (schedule.stages() - 1 + copies, body.ops.len() as u32);
    let unfinished = |exit: &crate::body::Exit| {
        schedule
            .times
            .iter()
            .map(|&time| time.saturating_sub(schedule.times[exit.at]).div_ceil(ii))
            .sum::<u32>()
    };
    if passes * (ops + body.exits.iter().map(unfinished).sum::<u32>()) > LARGEST_CODE.max(5 * ops) {
        return Err(Declined::TooLarge { most: LARGEST_CODE as usize });
    }
    summary.form = Form::Explicit { copies };
    Ok(Expansion { copies, names })
}

/// A load that is speculative already may run for an iteration that never comes, and so may any
/// computation that reads it, guarded or not.
pub(super) fn pass_faults_on(target: &Target, body: &mut Body) {
    if body.ops.iter().any(|op| op.flags.contains(vliw_ir::Flags::SPECULATIVE)) {
        let free = body.ops.iter_mut().filter(|op| vliw_deps::can_run_early(target, op, false));
        free.for_each(|op| target.mark_speculative(op));
    }
}

/// The body with the operations in `deciding` free to run before the exits, if any can be freed.
pub(super) fn speculate(
    function: &Function,
    target: &Target,
    body: &Body,
    deciding: &[Node],
) -> Option<Body> {
    let mut ahead = Body { ops: Vec::new(), ..body.clone() };
    let mut any = false;
    for (at, op) in body.ops.iter().enumerate() {
        let mut op = op.clone();
        let is_held =
            !vliw_deps::can_run_early(target, &op, false) && deciding.contains(&Node::new(at));
        let is_renamed = op.results.iter().all(|&result| body.instance(result).is_some());
        let check = (is_held && is_renamed)
            .then(|| vliw_sched::split_load(function, target, &mut op))
            .flatten();
        target.mark_speculative(&mut op);
        any |= is_held && vliw_deps::can_run_early(target, &op, false);
        if let Some(index) = body.exits.iter().position(|exit| exit.at == at) {
            ahead.exits[index].at = ahead.ops.len();
        }
        ahead.ops.extend([op].into_iter().chain(check));
    }
    any.then_some(ahead)
}
