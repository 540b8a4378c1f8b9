//! Validates a description and turns its names into tables. Every mistake names its line.

mod instrs;
mod issue;
mod registers;

pub use registers::home;

use crate::expr::Expr;
use crate::schema::{self, Description};
use crate::text::{Checked, Text};
use crate::{Field, Loops, Role, Staging, Target};
use registers::Registers;
use rustc_hash::FxHashMap;
use vliw_ir::{Opcode, Type};

pub fn compile(description: Description) -> Checked<Target> {
    let word = Type::from(description.word);
    if !matches!(word, Type::I32 | Type::I64) {
        return Err(Text::keyword("word").mistake("`word` must be i32 or i64"));
    }
    let mut registers = Registers::compile(&description.register_files, word)?;
    let window = description.window.as_ref().map(|window| registers.window(window)).transpose()?;
    let convention = registers.convention(&description.convention, window.as_ref(), word)?;
    let loops = description.loops.as_ref().map(|own| loops(own, &registers, word)).transpose()?;
    let issue = issue::compile(&description)?;
    let instrs = instrs::compile(&description, &registers, &issue)?;
    let expansions = instrs::expansions(&description, &instrs)?;
    let mut target = Target {
        name: description.name.to_string(),
        about: description.about.to_string(),
        word,
        files: registers.files,
        registers: registers.registers,
        window,
        convention,
        loops,
        guards: description.guards,
        speculation: description.speculation,
        issue,
        instrs,
        expansions,
        syntax: description.syntax,
        by_root: FxHashMap::default(),
        by_role: FxHashMap::default(),
    };
    index(&mut target);
    require_essentials(&target)?;
    Ok(target)
}

fn index(target: &mut Target) {
    for (id, instr) in &target.instrs {
        if let Some(Expr::Op { opcode, .. }) = instr.pattern() {
            target.by_root.entry(*opcode).or_default().push(id);
        }
        if let Some(role) = instr.role() {
            let through_register = instr.args.first().is_some_and(|spec| spec.file.is_some());
            target.by_role.entry(role).or_default()[usize::from(through_register)]
                .get_or_insert(id);
        }
    }
}

fn loops(loops: &schema::Loops, registers: &Registers, word: Type) -> Checked<Loops> {
    let field = |field: &schema::Field| {
        let bits = field.bits.unwrap_or(word.bits());
        if bits == 0
            || bits.saturating_add(field.shift) > word.bits()
            || !(-1..=0).contains(&field.bias)
        {
            return Err(field
                .register
                .mistake("a field must lie inside a word and have a bias of 0 or -1"));
        }
        let register = registers.one(&field.register)?;
        Ok(Field { register, shift: field.shift, bits, bias: field.bias.into() })
    };
    let pipelining = match (&loops.stages, &loops.staging) {
        (None, None) => None,
        (Some(stages), Some(schema::Staging::Predicates)) => {
            Some((field(stages)?, Staging::Predicates))
        }
        (Some(stages), Some(schema::Staging::Suppression { prologue })) => {
            Some((field(stages)?, Staging::Suppression { prologue: field(prologue)? }))
        }
        _ => return Err(loops.trips.register.mistake("`stages` and `staging` go together")),
    };
    Ok(Loops { trips: field(&loops.trips)?, constant_bits: loops.constant_bits, pipelining })
}

/// What every machine needs, and what each mechanism needs once it is switched on.
fn require_essentials(target: &Target) -> Checked<()> {
    let has = |role: Role| target.with_role(role).is_some();
    let prepared = |role: Role| {
        target.role_form(role, false).is_some() || target.role_form(Role::Prepare, false).is_some()
    };
    let staging = target.loops.and_then(|loops| loops.pipelining).map(|(_, staging)| staging);
    let predicates_rotate =
        target.home(Type::I1).is_some_and(|file| target.files[file].rotation.is_some());
    let saves_predicates = target.home(Type::I1).is_some_and(|file| {
        target.files[file].allocatable.iter().any(|reg| target.convention.preserved.contains(reg))
    });
    let general = target.general();
    let rules = [
        (
            "instructions",
            has(Role::Jump) && prepared(Role::Jump),
            "an instruction that does `jump(label)`",
        ),
        ("instructions", has(Role::Return), "an instruction that does `return()`"),
        ("instructions", has(Role::Trap), "an instruction that does `trap()`"),
        (
            "instructions",
            target.role_form(Role::Return, false).is_some() || has(Role::PrepareReturn),
            "`t = prepare_return()` for its `return(t)`",
        ),
        (
            "instructions",
            !has(Role::Call) || prepared(Role::Call),
            "`call(label)` or `t = prepare(label)`",
        ),
        (
            "instructions",
            target.move_between(general, general).is_some(),
            "an instruction that does `d = a`",
        ),
        (
            "instructions",
            !target.rooted_at(Opcode::Add).is_empty(),
            "an instruction that does `d = add(a, b)`",
        ),
        ("register_files", target.home(Type::I1).is_some(), "a register file that holds i1"),
        (
            "preserved",
            !saves_predicates || (has(Role::SavePredicates) && has(Role::RestorePredicates)),
            "`save_predicates` and `restore_predicates` for its preserved predicates",
        ),
        (
            "window",
            target.window.is_some() == has(Role::Window),
            "both `window` and an instruction that does `window()`, or neither",
        ),
        (
            "loops",
            target.loops.is_some() == has(Role::Loop) && (!has(Role::Loop) || prepared(Role::Loop)),
            "both `loops` and an instruction that does `loop(label)`, or neither",
        ),
        (
            "staging",
            staging.is_none() || (has(Role::RotatingLoop) && has(Role::ResetRotation)),
            "`rotating_loop(label)` and `reset_rotation()` to stage loops",
        ),
        (
            "staging",
            !matches!(staging, Some(Staging::Predicates))
                || (has(Role::StartStages) && predicates_rotate && target.has_guards()),
            "guards, rotating predicates and `start_stages()` to stage loops by predicates",
        ),
        (
            "staging",
            !matches!(staging, Some(Staging::Suppression { .. }))
                || (target.speculation.is_some() && !has(Role::Check)),
            "speculation without checks to stage loops by suppression",
        ),
    ];
    match rules.into_iter().find(|(_, holds, _)| !holds) {
        Some((field, _, need)) => {
            Err(Text::keyword(&format!("{field}:")).mistake(format!("this machine needs {need}")))
        }
        None => Ok(()),
    }
}
