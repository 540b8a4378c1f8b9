//! What a kernel on rotating registers needs of the loop and of the machine.

use super::{Planner, paired_variables};
use crate::body::{Body, Var};
use crate::graph::{Staging, writes_in_place};
use crate::lifetimes::{Lifetime, lifetimes, max_live};
use crate::schedule::Schedule;
use crate::{Declined, Pipelined, ring};
use vliw_ir::{EntityRef, FileId, Op, SecondaryMap, Type};
use vliw_target::{File, Order, Request, Role, Target};

#[derive(Clone, Copy, Debug, Default)]
pub enum Home {
    /// The variable's original value, which the global allocator places.
    #[default]
    Original,
    /// A new value that lives for one pass at most.
    Fresh,
    /// At time `t` it is at position `base + step * (t / ii - stage)` of the rotating registers.
    Ring { base: u32, stage: u32 },
}

pub struct Rotation {
    pub homes: SecondaryMap<Var, Home>,
    /// For each file, the rotating registers that the kernel names.
    pub claims: Vec<u32>,
    /// For each file, the other registers that it needs.
    pub fixed: Vec<u32>,
}

/// How the hardware can stage this loop, if it can.
pub(super) fn staging(planner: &Planner<'_>, body: &Body) -> Option<Staging> {
    let (function, target) = (planner.function, planner.target);
    let (back, ops) =
        body.ops.split_last().filter(|_| !crate::body::has_limits(function, target, &body.ops))?;
    let (_, staging) =
        target.loops?.pipelining.filter(|_| target.role(back) == Some(Role::Loop))?;
    let can_rotate = |halves: &[Var; 2]| {
        let file = &target.files[planner.file_of(body.variables[halves[0]].original)];
        file.rotation.is_none() || file.rotates_pairs()
    };
    paired_variables(target, body).filter(|pairs| pairs.iter().all(can_rotate))?;
    let needs_staging =
        |op: &Op| writes_in_place(function, target, body, op) || starts_with_values(body, op);
    match staging {
        vliw_target::Staging::Suppression { .. } => {
            let can_hold =
                |op: &Op| !op.is_volatile() && (!needs_staging(op) || target.is_guardable(op));
            let marks = target.speculation.as_ref().is_some_and(|own| own.marks_every_operation);
            (marks && ops.iter().all(can_hold)).then_some(Staging::Suppression)
        }
        vliw_target::Staging::Predicates => {
            // A guard is false in an idle stage if the first write of its variable clears it.
            let is_cleared = |guard: vliw_ir::Guard| {
                let first = ops
                    .iter()
                    .find(|op| op.results.contains(&guard.value))
                    .filter(|_| body.instance(guard.value).is_some());
                let clears = |op: &Op| {
                    target.is_guardable(op)
                        && target.instr(op).is_some_and(|instr| instr.clearing.is_some())
                        && (op.guard.is_none() || op.flags.contains(vliw_ir::Flags::CLEARS))
                };
                !guard.negated && first.is_some_and(clears)
            };
            let is_harmless = |op: &Op| {
                !needs_staging(op) && target.instr(op).is_some_and(|instr| !instr.may_fault)
            };
            ops.iter()
                .all(|op| op.guard.map_or(target.is_guardable(op) || is_harmless(op), is_cleared))
                .then_some(Staging::Predicates)
        }
    }
}

/// Whether `op` writes a variable that has values before the loop.
pub fn starts_with_values(body: &Body, op: &Op) -> bool {
    op.results
        .iter()
        .filter_map(|&result| body.instance(result))
        .any(|instance| !body.variables[instance.var].initial.is_empty())
}

/// What each operation will need once it has its stage guard or hold.
pub(super) fn requests(target: &Target, body: &Body, staging: Staging) -> Vec<Request> {
    let request = |(at, op): (usize, &Op)| {
        let mut request = target.request(op);
        let is_held = starts_with_values(body, op)
            || op.results.iter().any(|&result| body.instance(result).is_none());
        if staging != Staging::Explicit && at == body.back_edge() {
            request.class = target.instrs
                [target.with_role(Role::RotatingLoop).expect("the machine stages loops")]
            .class;
            request.ports = target.issue.classes[request.class].ports;
        } else if op.opcode == vliw_ir::Opcode::Jump {
            // Its form is chosen once the kernel is packed, so there must be room for either.
            for form in
                [false, true].into_iter().filter_map(|form| target.role_form(Role::Jump, form))
            {
                let ports = target.issue.classes[target.instrs[form].class].ports;
                request.ports.iter_mut().zip(ports).for_each(|(port, own)| *port = own.max(*port));
            }
        } else if op.guard.is_none()
            && target.is_guardable(op)
            && (staging == Staging::Predicates || (staging == Staging::Suppression && is_held))
        {
            request
                .ports
                .iter_mut()
                .zip(target.issue.guard_ports)
                .for_each(|(port, more)| *port += more);
        }
        request
    };
    body.ops.iter().enumerate().map(request).collect()
}

/// Gives each variable a home, and checks that all of them fit.
pub(super) fn allocate(
    planner: &Planner<'_>,
    body: &Body,
    staging: Staging,
    schedule: &Schedule,
    summary: &mut Pipelined,
) -> Result<Rotation, Declined> {
    let (target, ii, stages) = (planner.target, schedule.ii, schedule.stages());
    let predicates = target.home(Type::I1).expect("every machine has predicates");
    let most_stages =
        target.loops.and_then(|loops| loops.pipelining).map_or(0, |(field, method)| match method {
            vliw_target::Staging::Suppression { prologue } => field.most().min(prologue.most()),
            vliw_target::Staging::Predicates => field.most(),
        });
    if u64::from(stages) > most_stages {
        return Err(Declined::TooLarge { most: most_stages as usize });
    }
    let lifetimes = lifetimes(target, body, schedule, true);
    let pairs = paired_variables(target, body).unwrap_or_default();
    let mut rotation =
        Rotation { homes: SecondaryMap::new(), claims: Vec::new(), fixed: Vec::new() };
    for (id, file) in &target.files {
        let (mut fixed, mut in_ring) = (planner.fixed[id.index()], Vec::new());
        let mut short_lived = Vec::new();
        for (var, _) in
            body.variables.iter().filter(|(_, variable)| planner.file_of(variable.original) == id)
        {
            let life = lifetimes[var];
            let in_one_pass = life.own_end <= life.start + ii;
            // An idle stage clears a predicate, so one register cannot keep it for after the loop.
            let has_cheap_room = id != predicates
                && !pairs.as_flattened().contains(&var)
                && (file.rotation.is_none() || fixed < cheap_static_registers(target, file));
            match crosses_boundary(body, var) {
                true if staging == Staging::Predicates
                    && in_one_pass
                    && has_cheap_room
                    && stays_in_original(body, var) =>
                {
                    fixed += 1
                }
                false if file.rotation.is_none() && in_one_pass => short_lived.push((var, life)),
                _ => in_ring.push((var, with_wings(target, body, var, life, schedule))),
            }
        }
        short_lived.iter().for_each(|&(var, _)| rotation.homes[var] = Home::Fresh);
        fixed += max_live(short_lived.iter().map(|entry| entry.1), ii);
        let reserved = if staging == Staging::Predicates && id == predicates { stages } else { 0 };
        let step = file.rotation.as_ref().map_or(1, |ring| ring.step);
        let ring = ring::allocate(&in_ring, &pairs, ii, step, reserved);
        check_room(planner, id, ring.size, fixed, reserved > 0)?;
        for &(var, base) in &ring.bases {
            let start =
                in_ring.iter().find(|entry| entry.0 == var).map_or(0, |entry| entry.1.start);
            rotation.homes[var] = Home::Ring { base, stage: start / ii };
        }
        let (size, least) = (
            ring.size - reserved * step,
            max_live(in_ring.iter().map(|entry| entry.1), ii).next_multiple_of(step),
        );
        (summary.rotating, summary.max_live) = (summary.rotating + size, summary.max_live + least);
        summary.excess = summary.excess.max(size.saturating_sub(least) / step);
        rotation.claims.push(ring.size);
        rotation.fixed.push(fixed);
    }
    Ok(rotation)
}

/// The registers that do not rotate and cost no save.
fn cheap_static_registers(target: &Target, file: &File) -> u32 {
    let moved = file.rotation.as_ref().map_or(&[][..], |ring| ring.moved(0));
    (file.allocatable - target.convention.preserved - moved.iter().copied().collect()).len() as u32
}

fn check_room(
    planner: &Planner<'_>,
    id: FileId,
    claim: u32,
    fixed: u32,
    has_stage_predicates: bool,
) -> Result<(), Declined> {
    let file = &planner.target.files[id];
    let fixed = fixed.max(planner.unrotated[id.index()]);
    let earlier = planner.function.frame.rotating.get(id.index()).copied().unwrap_or(0);
    let Some(ring) = &file.rotation else {
        return planner.require(id, claim, 0).and(planner.require(
            id,
            fixed,
            planner.available[id.index()],
        ));
    };
    // The loop branch writes the last rotating predicate, which becomes the first.
    planner.require(id, claim, ring.registers.len() as u32 - u32::from(has_stage_predicates))?;
    planner.require(
        id,
        fixed,
        (file.allocatable.len() - ring.moved(claim.max(earlier)).len()) as u32,
    )?;
    planner.require(
        id,
        claim.max(earlier).next_multiple_of(ring.granule.unwrap_or(1)) + fixed,
        planner.available[id.index()],
    )
}

/// How many iterations back the instances of `var` are that the code after the loop reads.
fn read_afterwards(body: &Body, var: Var) -> impl Iterator<Item = (vliw_ir::Value, u32)> + '_ {
    let values = body.exits.iter().flat_map(|exit| &exit.values);
    values.filter_map(move |&(value, name)| {
        body.instance(name)
            .filter(|instance| instance.var == var)
            .map(|instance| (value, instance.distance))
    })
}

fn crosses_boundary(body: &Body, var: Var) -> bool {
    !body.variables[var].initial.is_empty() || read_afterwards(body, var).next().is_some()
}

/// Whether the variable's original value can hold it before, in and after the loop.
fn stays_in_original(body: &Body, var: Var) -> bool {
    let variable = &body.variables[var];
    let is_own = |value: vliw_ir::Value| value == variable.original;
    let mut leaving = body.exits.iter().flat_map(|exit| &exit.values).filter(|pair| is_own(pair.0));
    let mut others = body.variables.iter().filter(|(other, _)| *other != var);
    variable.initial.iter().copied().all(is_own)
        && read_afterwards(body, var).all(|(value, distance)| distance == 0 && is_own(value))
        && leaving.all(|pair| body.instance(pair.1).is_some_and(|instance| instance.var == var))
        && others.all(|(_, other)| {
            !other.initial.contains(&variable.original) || variable.initial.is_empty()
        })
}

/// A first value holds its register from the loop's start, and a last one until the loop's end.
fn with_wings(
    target: &Target,
    body: &Body,
    var: Var,
    mut life: Lifetime,
    schedule: &Schedule,
) -> Lifetime {
    let first_values = body.variables[var].initial.len() as u32;
    if first_values > 0 {
        // It is there before the first cycle's reads, so it cannot share that cycle with another.
        life.start =
            life.start.min(schedule.ii - u32::from(target.issue.order == Order::ReadsFirst));
        life.last_named = life.last_named.max(first_values * schedule.ii);
    }
    for (_, distance) in read_afterwards(body, var) {
        let after_loop = (schedule.stages() + distance) * schedule.ii;
        (life.end, life.last_named) = (life.end.max(after_loop), life.last_named.max(after_loop));
    }
    life
}
