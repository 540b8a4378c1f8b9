//! Validates a description and turns its names into tables. Every mistake names its line.

mod instrs;
mod issue;
mod pairs;
mod registers;
mod rules;

pub use registers::home;

use crate::expr::Expr;
use crate::schema::{self, Description};
use crate::text::{Checked, Text};
use crate::{Field, Loops, Staging, Target};
use registers::Registers;
use rustc_hash::FxHashMap;
use vliw_ir::Type;

/// `source` is the name and the text of the file that `description` was read from.
pub fn compile(description: Description, source: (&str, &str)) -> Checked<Target> {
    let word = Type::from(description.word);
    if !matches!(word, Type::I32 | Type::I64) {
        return Err(Text::keyword("word:").mistake("`word` must be i32 or i64"));
    }
    let mut registers = Registers::compile(&description.register_files, word)?;
    let mut window =
        description.window.as_ref().map(|window| registers.window(window)).transpose()?;
    if let Some(window) =
        window.as_mut().filter(|_| description.issue.order == schema::Order::ReadsFirst)
    {
        // The operands of a cycle are read before any of its instructions acts.
        window.delay = window.delay.max(1);
    }
    let convention = registers.convention(&description.convention, window.as_ref(), word)?;
    let loops = description.loops.as_ref().map(|own| loops(own, &registers, word)).transpose()?;
    let issue = issue::compile(&description)?;
    let instrs = instrs::compile(&description, &registers, &issue)?;
    let expansions = instrs::expansions(&description, source, &instrs)?;
    let mut target = Target {
        name: description.name.to_string(),
        about: description.about.to_string(),
        word,
        files: registers.files,
        registers: registers.registers,
        window,
        convention,
        loops,
        guards: description.guards.clone(),
        speculation: description.speculation.clone(),
        issue,
        instrs,
        expansions,
        syntax: description.syntax.clone(),
        paired: Vec::new(),
        by_root: FxHashMap::default(),
        by_role: FxHashMap::default(),
    };
    index(&mut target);
    rules::check(&target, &description)?;
    Ok(target)
}

fn index(target: &mut Target) {
    for (id, instr) in &target.instrs {
        if instr.pair.is_some() {
            target.paired.push(id);
        } else if let Some(Expr::Op { opcode, .. }) = instr.pattern() {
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
        if !registers.files[registers.registers[register].file].holds.is_empty() {
            return Err(field
                .register
                .mistake("a loop counter needs a file of its own, without `holds`"));
        }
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
