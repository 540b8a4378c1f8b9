//! The register files, the window and the calling convention must suit each other.

use super::ensure;
use crate::schema::Description;
use crate::text::{Checked, Text};
use crate::{File, RegSet, Role, Target};
use vliw_ir::{FileId, Reg, Type};

/// Fewer cannot hold the operands of one operation and its spill addresses.
const FEWEST_GENERAL: usize = 4;
const FEWEST_FLOATING: usize = 3;
const FEWEST_PREDICATES: usize = 2;

pub fn check(target: &Target, description: &Description) -> Checked<()> {
    for ((id, file), name) in target.files.iter().zip(description.register_files.keys()) {
        check_types(target, id, file, name)?;
        check_pairs(target, id, name)?;
        let fewest = match file.holds.first() {
            None => 0,
            Some(&Type::I1) => FEWEST_PREDICATES,
            Some(ty) if ty.is_float() => FEWEST_FLOATING,
            Some(_) => FEWEST_GENERAL,
        };
        let free = file.allocatable.len();
        ensure!(
            free >= fewest,
            name,
            "too few registers: `{name}` leaves {free} for allocation and needs {fewest}; add some, or reserve fewer"
        );
        let mut rotating = file.rotation.iter().flat_map(|ring| &ring.registers);
        ensure!(
            rotating.all(|&reg| file.allocatable.contains(reg)),
            name,
            "the stack pointer and the link cannot rotate"
        );
    }
    check_window(target, description)?;
    check_convention(target, description)
}

/// A pair must stay one when the window moves.
fn check_pairs(target: &Target, id: FileId, name: &Text) -> Checked<()> {
    let file = &target.files[id];
    let Some(rule) = &file.pairs else { return Ok(()) };
    let holds_numbers = file.holds.first().is_some_and(|&ty| ty != Type::I1);
    ensure!(holds_numbers, name, "only a file that holds numbers can have `pairs`");
    ensure!(
        target.window.as_ref().filter(|window| window.file == id).is_none_or(|window| {
            window.granule % 2 == 0
                && rule.lines_up(&window.locals)
                && rule.lines_up(&window.outgoing)
        }),
        name,
        "with `pairs`, the window needs an even `granule`, and both its parts must start at even registers"
    );
    Ok(())
}

fn check_types(target: &Target, id: FileId, file: &File, name: &Text) -> Checked<()> {
    let (word, holds) = (target.word, &file.holds);
    if holds.contains(&Type::I1) {
        ensure!(
            holds.len() == 1 && target.home(Type::I1) == Some(id),
            name,
            "predicates need one file to themselves, with `holds: [i1]`"
        );
    } else if id == target.general() {
        ensure!(
            file.widest == word && !file.is_floating(),
            name,
            "the general file must hold {word} first, and nothing wider; wider integers are split, and an f64 needs a floating file"
        );
        ensure!(
            !file.stacked,
            name,
            "the general file cannot be `stacked`; give the machine a `window`"
        );
    } else if !holds.is_empty() {
        ensure!(
            file.is_floating(),
            name,
            "only one file can hold the integers; join the two, and limit operands to some registers"
        );
        let is_too_wide = |ty: &Type| word == Type::I32 && matches!(*ty, Type::I64 | Type::F80);
        ensure!(!holds.iter().any(is_too_wide), name, "a 32-bit machine holds neither i64 nor f80");
    }
    Ok(())
}

fn check_window(target: &Target, description: &Description) -> Checked<()> {
    let Some((window, own)) = target.window.as_ref().zip(description.window.as_ref()) else {
        return Ok(());
    };
    let [locals, outgoing] =
        [&window.locals, &window.outgoing].map(|list| list.iter().copied().collect::<RegSet>());
    let (all, convention) = (locals | outgoing, &target.convention);
    ensure!(window.file == target.general(), own.locals, "the window must be in the general file");
    ensure!(
        all.len() == window.locals.len() + window.outgoing.len(),
        own.outgoing,
        "a register stands twice in the window"
    );
    ensure!(
        [locals, outgoing].iter().all(|part| (part.len() as u32).is_multiple_of(window.granule)),
        own.locals,
        "the numbers of `locals` and of `outgoing` must be multiples of `granule`"
    );
    let mut outsiders = convention.link.into_iter().chain(window.state);
    ensure!(
        !outsiders.any(|reg| all.contains(reg)) && (all & convention.preserved).is_empty(),
        own.locals,
        "the link, the window state and `preserved` registers must lie outside the window"
    );
    ensure!(
        !all.contains(convention.stack_pointer) || target.with_role(Role::AllocateStack).is_some(),
        own.locals,
        "a stack pointer inside the window needs an instruction that does `d = allocate_stack(n)`"
    );
    Ok(())
}

fn check_convention(target: &Target, description: &Description) -> Checked<()> {
    let (convention, own, word) = (&target.convention, &description.convention, target.word);
    let lists = [
        (&convention.arguments, &convention.parameters, &own.arguments),
        (&convention.results_received, &convention.results, &own.results),
        (&convention.float_arguments, &convention.float_arguments, &own.float_arguments),
        (&convention.float_results, &convention.float_results, &own.float_results),
    ];
    for (callers, callees, near) in lists {
        let distinct = callers.iter().copied().collect::<RegSet>().len() == callers.len();
        ensure!(distinct, near, "a register stands twice in this list");
        callers.iter().zip(callees).try_for_each(|(&a, &b)| check_passing(target, a, b, near))?;
    }
    for (list, _, near) in &lists[2..] {
        let homes = || [Type::F32, Type::F64].into_iter().filter_map(|ty| target.home(ty));
        let is_home = |file| file != target.general() && homes().all(|home| home == file);
        ensure!(
            list.iter().all(|&reg| homes().count() > 0 && is_home(target.registers[reg].file)),
            near,
            "these must be in a floating file, the one in which all floating values live"
        );
    }
    let fewest = (64 / word.bits()) as usize;
    ensure!(
        convention.results.len() >= fewest,
        own.results,
        "a 64-bit result needs {fewest} register(s) in `results`"
    );
    ensure!(
        convention.link != Some(convention.stack_pointer)
            && target.registers[convention.stack_pointer].constant.is_none(),
        own.stack_pointer,
        "the stack pointer needs a register of its own"
    );
    ensure!(
        convention.slot_offset(0, word) % 8 == 0 && convention.stack_arguments_at <= 1024,
        own.arguments,
        "argument slots must pair up on the stack: name an even number of 32-bit registers, and keep `stack_arguments_at` a multiple of 8, up to 1024"
    );
    ensure!(
        !convention.variadics_on_stack || convention.slot_offset(0, word) >= 0,
        own.arguments,
        "`variadics_on_stack` needs room for these below `stack_arguments_at`; raise that"
    );
    Ok(())
}

/// A value that the caller has in one register must reach the callee in the other.
fn check_passing(target: &Target, caller: Reg, callee: Reg, near: &Text) -> Checked<()> {
    let (name, file) =
        (&target.registers[caller].name, &target.files[target.registers[caller].file]);
    let (locals, outgoing) =
        target.window.as_ref().map_or((&[][..], &[][..]), |own| (&own.locals, &own.outgoing));
    let arrives = match outgoing.iter().position(|&reg| reg == caller) {
        Some(index) => locals.get(index).copied(),
        None => Some(caller).filter(|reg| !locals.contains(reg) && !file.stacked),
    };
    ensure!(
        arrives == Some(callee),
        near,
        "a callee does not see `{name}` as `{}`; only a window renames, from `outgoing` to `locals`",
        target.registers[callee].name
    );
    ensure!(
        [caller, callee].iter().all(
            |&reg| file.allocatable.contains(reg) && !target.convention.preserved.contains(reg)
        ),
        near,
        "`{name}` carries arguments or results, so it cannot be preserved, reserved, constant, the link or the stack pointer"
    );
    Ok(())
}
