//! The roles: those that every machine has, and those that each mechanism needs.

use super::{ensure, instruction, require};
use crate::text::Checked;
use crate::{Instr, Order, RegSet, Role, Staging, Target};
use vliw_ir::Type;

pub fn check(target: &Target) -> Checked<()> {
    let has = |role: Role| target.with_role(role).is_some();
    let takes_label = |role: Role| target.role_form(role, false).is_some();
    let reaches_label = |role: Role| has(role) && (takes_label(role) || takes_label(Role::Prepare));

    instruction(reaches_label(Role::Jump), "`jump(label)`")?;
    instruction(has(Role::Return), "`return()`")?;
    instruction(has(Role::Trap), "`trap()`")?;
    instruction(
        takes_label(Role::Return) || has(Role::PrepareReturn),
        "`return()`, or `t = prepare_return()`",
    )?;
    instruction(
        !has(Role::Call) || reaches_label(Role::Call),
        "`call(label)` or `t = prepare(label)`",
    )?;
    require(
        target.guards.is_some(),
        "instructions",
        "`guards` for its conditional jumps, as in `guards: (syntax: \"if {p} \", only_branches: true)`",
    )?;
    require(
        target.home(Type::I1).is_some(),
        "register_files",
        "a register file with `holds: [i1]`",
    )?;
    require(
        target.window.is_some() == has(Role::Window),
        "window",
        "both `window` and an instruction that does `window()`, or neither",
    )?;
    require(
        if target.loops.is_some() { reaches_label(Role::Loop) } else { !has(Role::Loop) },
        "loops",
        "both `loops` and an instruction that does `loop(label)`, or neither",
    )?;
    check_staging(target, reaches_label(Role::RotatingLoop))?;
    let mut roles = target.instrs.values().filter_map(|instr| Some((instr, instr.role()?)));
    roles.try_for_each(|(instr, role)| {
        check_operands(target, instr, role).and(check_timing(target, instr, role))
    })
}

fn check_staging(target: &Target, has_branch: bool) -> Checked<()> {
    let has = |role: Role| target.with_role(role).is_some();
    let predicates = target.home(Type::I1).map(|file| &target.files[file]);
    let Some(predicates) = predicates else { return Ok(()) };
    let can_save = has(Role::SavePredicates)
        && has(Role::RestorePredicates)
        && predicates.registers.len() <= target.word.bits() as usize;
    require(
        can_save || (predicates.allocatable & target.convention.preserved).is_empty(),
        "preserved",
        "`save_predicates` and `restore_predicates`, through one word, for its preserved predicates",
    )?;
    let Some((_, staging)) = target.loops.and_then(|loops| loops.pipelining) else { return Ok(()) };
    require(
        has_branch && has(Role::ResetRotation),
        "staging",
        "`rotating_loop(label)` and `reset_rotation()` to stage loops",
    )?;
    let step = predicates.rotation.as_ref().map(|ring| ring.step);
    match staging {
        Staging::Predicates => require(
            has(Role::StartStages) && step == Some(1) && target.has_guards(),
            "staging",
            "guards on all operations, predicates that rotate by 1 and `start_stages()` to stage loops by predicates",
        ),
        Staging::Suppression { .. } => require(
            target.speculation.is_some() && !has(Role::Check),
            "staging",
            "speculation without checks to stage loops by suppression",
        ),
    }
}

/// The registers that the instructions with `role`, in the given form, can prepare.
fn prepared(target: &Target, role: Role, from_register: bool) -> Option<RegSet> {
    let spec = &target.instrs[target.role_form(role, from_register)?].results[0];
    Some(spec.among.unwrap_or(target.files[spec.file?].allocatable))
}

fn check_operands(target: &Target, instr: &Instr, role: Role) -> Checked<()> {
    let near = &instr.near;
    let is_special = |file| target.files[file].holds.is_empty();
    let prepares = matches!(role, Role::Prepare | Role::PrepareReturn);
    for spec in instr.results.iter().filter(|_| role != Role::Check) {
        let suits = spec
            .file
            .is_some_and(|file| if prepares { is_special(file) } else { file == target.general() });
        let wanted = if prepares { "a file without `holds`" } else { "the general file" };
        ensure!(
            suits && spec.tied.is_none(),
            near,
            "`{}` must be a register of its own in {wanted}",
            spec.name
        );
    }
    let Some(first) = instr.args.first().filter(|spec| spec.frame.is_none() && role != Role::Check)
    else {
        return Ok(());
    };
    let (name, is_general) = (&first.name, first.file == Some(target.general()));
    if !role.transfers_control() {
        let is_constant = (role == Role::Prepare && first.label)
            || (role == Role::AllocateStack && first.literal);
        ensure!(is_general || is_constant, near, "`{name}` must be a general register");
    } else if let Some(file) = first.file.filter(|&file| is_special(file)) {
        let own = first.among.unwrap_or(target.files[file].allocatable);
        let forms = match role {
            Role::Return => [prepared(target, Role::PrepareReturn, false); 2],
            _ => [true, false].map(|form| prepared(target, Role::Prepare, form)),
        };
        ensure!(
            forms[0].is_some() && forms.iter().flatten().all(|&set| !(set & own).is_empty()),
            near,
            "nothing prepares `{name}`; add `t = prepare(a)` or, for a return, `t = prepare_return()` with the same registers"
        );
    } else if first.file.is_some() {
        ensure!(
            is_general
                && matches!(role, Role::Jump | Role::Call)
                && target.with_role(Role::Prepare).is_none(),
            near,
            "`{name}` must be called `label` or be a prepared register; a return through the link is `return()`"
        );
    } else {
        ensure!(
            first.label && role != Role::Return,
            near,
            "`{name}` must be called `label` or be a register"
        );
    }
    Ok(())
}

fn check_timing(target: &Target, instr: &Instr, role: Role) -> Checked<()> {
    let (issue, near) = (&target.issue, &instr.near);
    let class = &issue.classes[instr.class];
    ensure!(
        !role.transfers_control()
            || (issue.longest_latency(instr.class) <= 1 && class.busy.is_empty()),
        near,
        "a transfer of control has a latency of 1 and keeps no port busy; give class `{}` a `taken_penalty` or `delay_slots` instead",
        class.name
    );
    let may_stay_busy =
        |port: usize| issue.classes.values().flat_map(|own| &own.busy).any(|held| held[port] > 0);
    ensure!(
        class.delay_slots == 0
            || !(0..class.ports.len()).any(|port| class.ports[port] > 0 && may_stay_busy(port)),
        near,
        "a transfer with delay slots cannot take a port that another class keeps `busy`"
    );
    let can_recover = issue.order == Order::BySlot
        && target.speculation.as_ref().is_none_or(|own| !own.marks_every_operation)
        && target.role_form(Role::Jump, false).is_some();
    ensure!(
        role != Role::Check
            || (can_recover && instr.results[0].tied == Some(0) && instr.args[1].label),
        near,
        "a check is `v = check(v, label)`, and needs `order: BySlot`, `jump(label)` and `speculation` that marks only loads"
    );
    Ok(())
}
