//! Instructions and expansions.

use super::issue::class_named;
use super::pairs;
use super::registers::{Registers, home};
use crate::expr::{Expr, Program, Variable};
use crate::schema::{Description, Instruction};
use crate::text::{Checked, Text};
use crate::{ClassId, Expansion, Instr, Issue, Meaning, OperandSpec, Piece, Role, Use};
use rustc_hash::FxHashMap;
use vliw_ir::{InstrId, Opcode, PrimaryMap, Type};

const MOST_INSTRUCTIONS: usize = 8192;
const MOST_EXPANSIONS: usize = 512;

/// The rows of `each`, or one empty row.
fn rows(each: &[Text]) -> impl Iterator<Item = &str> {
    each.iter().map(|row| &**row).chain(each.is_empty().then_some(""))
}

pub fn compile(
    description: &Description,
    registers: &Registers,
    issue: &Issue,
) -> Checked<PrimaryMap<InstrId, Instr>> {
    let mut instrs = PrimaryMap::new();
    let mut namesakes = FxHashMap::<String, u32>::default();
    for entry in &description.instructions {
        for row in rows(&entry.each) {
            let class = entry.class.substitute(row);
            let class = class_named(issue, &class, &class)?;
            let mut instr =
                Compiler { description, registers, issue, entry, row, class }.instr()?;
            let count =
                namesakes.entry(instr.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                instr.name += &format!("__{count}");
            }
            instrs.push(instr);
            if instrs.len() > MOST_INSTRUCTIONS {
                return Err(entry
                    .asm
                    .mistake(format!("a machine has {MOST_INSTRUCTIONS} instructions at most")));
            }
        }
    }
    Ok(instrs)
}

struct Compiler<'a> {
    description: &'a Description,
    registers: &'a Registers,
    issue: &'a Issue,
    entry: &'a Instruction,
    row: &'a str,
    class: ClassId,
}

impl Compiler<'_> {
    fn instr(&self) -> Checked<Instr> {
        let (asm, does) =
            (self.entry.asm.substitute(self.row), self.entry.does.substitute(self.row));
        let word = self.description.word.into();
        let mut program =
            Program::parse(&does, word, word, &[]).map_err(|cause| does.mistake(cause))?;
        program.statements.iter_mut().for_each(|statement| normalise(&mut statement.expr));
        let mut args =
            program.inputs.iter().map(|input| self.spec(input)).collect::<Checked<Vec<_>>>()?;
        let results = self.results(&program, &mut args)?;
        let named = args.len();
        let pieces = self.pieces(&asm, &results, &mut args)?;
        let mnemonic =
            asm.split_whitespace().next().ok_or_else(|| asm.mistake("`asm` is empty"))?;
        let mut instr = Instr {
            name: mnemonic.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_"),
            asm: asm.to_string(),
            does: does.to_string(),
            pieces,
            class: self.class,
            selectable: args[named..].iter().all(|spec| spec.frame.is_some()),
            results,
            args,
            meaning: meaning(&does, program)?,
            clearing: self.entry.clearing.as_ref().map(Text::to_string),
            junk_above: self.entry.junk_above,
            pair: None,
            loads: false,
            stores: false,
            may_fault: false,
            function: self
                .entry
                .function
                .as_ref()
                .map(|name| name.substitute(self.row).to_string()),
            near: does,
        };
        note_effects(&mut instr);
        pairs::note_pair(&mut instr, &self.registers.files)?;
        check_shown(&asm, &instr, pairs::implied(&instr, &self.registers.files))?;
        Ok(instr)
    }

    fn results(&self, program: &Program, args: &mut [OperandSpec]) -> Checked<Vec<OperandSpec>> {
        let timed = |name: &&Text| program.outputs.iter().all(|output| output.name != ***name);
        let is_named = |name: &str| {
            args.iter().any(|arg| arg.name == name)
                || program.outputs.iter().any(|output| output.name == name)
                || self.entry.asm.contains(&format!("{{{name}}}"))
        };
        if let Some(name) = self.entry.operands.keys().find(|name| !is_named(name)) {
            return Err(name.unknown("operand", name, args.iter().map(|arg| arg.name.as_str())));
        }
        if let Some(name) = self.entry.timed_as.keys().find(timed) {
            return Err(name.mistake(format!("`{name}` is not a result of this instruction")));
        }
        let result = |output: &Variable| {
            let mut spec = self.spec(output)?;
            if spec.file.is_none() {
                return Err(self
                    .entry
                    .does
                    .mistake(format!("result `{}` must be a register", spec.name)));
            }
            spec.tied = args.iter().position(|arg| arg.name == spec.name);
            if let Some(tied) = spec.tied {
                (args[tied].used_as, args[tied].range, args[tied].literal) =
                    (Use::Tied, None, false);
            }
            if let Some(class) = self.entry.timed_as.get(output.name.as_str()) {
                spec.timed_as = class_named(self.issue, class, class)?;
            }
            Ok(spec)
        };
        program.outputs.iter().map(result).collect()
    }

    fn spec(&self, Variable { name, ty }: &Variable) -> Checked<OperandSpec> {
        let mut spec = OperandSpec {
            name: name.clone(),
            ty: *ty,
            file: None,
            among: None,
            range: None,
            literal: false,
            label: name == "label",
            frame: name.parse().ok(),
            used_as: Use::Plain,
            timed_as: self.class,
            tied: None,
        };
        let declared =
            self.entry.operands.get(name.as_str()).or(self.description.operands.get(name.as_str()));
        if let Some(declared) = declared {
            let declared = declared.substitute(self.row);
            declared
                .split('|')
                .try_for_each(|choice| self.allow(&mut spec, &declared, choice.trim()))?;
        } else if !spec.label && spec.frame.is_none() {
            let homeless = || {
                self.entry.does.mistake(format!("no register file holds `{name}`, an {ty}; add that type to the `holds` of a file"))
            };
            spec.file = Some(home(&self.registers.files, *ty).ok_or_else(homeless)?);
        }
        Ok(spec)
    }

    /// Lets `spec` accept one more kind of operand.
    fn allow(&self, spec: &mut OperandSpec, near: &Text, choice: &str) -> Checked<()> {
        let files = &self.registers.files;
        if choice == "literal" {
            spec.literal = true;
        } else if let Some((low, high)) = choice.split_once("..") {
            let range = low.parse().ok().zip(high.parse().ok()).filter(|(low, high)| low <= high);
            let (low, high) = range.ok_or_else(|| {
                near.mistake(format!("`{choice}` is not a range such as `-8..7`"))
            })?;
            spec.range = Some(low..=high);
        } else if let Some((id, _)) = files.iter().find(|(_, file)| file.name == choice) {
            spec.file = Some(id);
        } else {
            let kinds = files.values().map(|file| file.name.as_str()).chain(["literal"]);
            let listed =
                self.registers.list(&Text::keyword(choice)).ok().filter(|list| !list.is_empty());
            let listed = listed.ok_or_else(|| near.unknown("file or register", choice, kinds))?;
            let file = self.registers.registers[listed[0]].file;
            if listed.iter().any(|&reg| self.registers.registers[reg].file != file) {
                return Err(near.mistake(format!("the registers `{choice}` are not in one file")));
            }
            spec.file = Some(file);
            spec.among = Some(listed.into_iter().collect());
        }
        Ok(())
    }

    /// Splits `asm` at its `{name}` holes. A name that `does` lacks becomes one more operand.
    fn pieces(
        &self,
        asm: &Text,
        results: &[OperandSpec],
        args: &mut Vec<OperandSpec>,
    ) -> Checked<Vec<Piece>> {
        let mut parts = asm.split('{');
        let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
        for part in parts {
            let (hole, text) =
                part.split_once('}').ok_or_else(|| asm.mistake("a `{` has no `}`"))?;
            let (name, divisor, addend) = scaled(hole).ok_or_else(|| {
                asm.mistake(format!("`{hole}` is not a name such as `n` or `n/2-1`"))
            })?;
            let unit = name.strip_prefix("unit").and_then(|number| number.parse().ok());
            let result = results.iter().position(|spec| spec.name == name);
            pieces.push(match (unit, result) {
                (Some(index), _) => Piece::Unit(index),
                (_, Some(index)) => Piece::Result(index),
                _ => {
                    let index =
                        args.iter().position(|spec| spec.name == name).unwrap_or(args.len());
                    if index == args.len() {
                        args.push(self.spec(&Variable {
                            name: name.into(),
                            ty: self.description.word.into(),
                        })?);
                    }
                    Piece::Arg { index, divisor, addend }
                }
            });
            pieces.push(Piece::Text(text.into()));
        }
        Ok(pieces)
    }
}

/// `asm` must show each register that could be another, but for the `implied` one.
fn check_shown(asm: &Text, instr: &Instr, implied: Option<&str>) -> Checked<()> {
    let is_fixed = |spec: &&OperandSpec| {
        spec.among.is_some_and(|among| among.len() == 1) || implied == Some(&spec.name)
    };
    let is_shown = |spec: &&OperandSpec| {
        asm.split('{')
            .skip(1)
            .any(|part| part.split(['}', '/', '+', '-']).next() == Some(&spec.name))
    };
    match instr.results.iter().chain(&instr.args).find(|spec| !is_fixed(spec) && !is_shown(spec)) {
        Some(spec) => {
            Err(asm.mistake(format!("`asm` lacks `{{{}}}`, which `does` names", spec.name)))
        }
        None => Ok(()),
    }
}

/// Rewrites extensions into the forms in which selection meets them.
fn normalise(expr: &mut Expr) {
    let Expr::Op { opcode, ty, from, args } = expr else { return };
    args.iter_mut().for_each(normalise);
    match (*opcode, &args[0]) {
        (Opcode::Zext, load @ Expr::Op { opcode: Opcode::Load, ty: own, .. }) if own == from => {
            *expr = load.clone();
        }
        (Opcode::Zext, _) if *from == Type::I1 => {
            args.extend([1, 0].map(|number| Expr::Const(vliw_ir::Operand::int(*ty, number))));
            (*opcode, *from) = (Opcode::Select, *ty);
        }
        _ => {}
    }
}

/// Reads `name`, `name/2` or `name/2-1`.
fn scaled(hole: &str) -> Option<(&str, i64, i64)> {
    let (rest, addend) = hole.split_at(hole.find(['+', '-']).unwrap_or(hole.len()));
    let (name, divisor) = rest.split_once('/').unwrap_or((rest, "1"));
    let addend: i32 = if addend.is_empty() { 0 } else { addend.parse().ok()? };
    Some((name, divisor.parse().ok().filter(|&divisor| divisor > 0)?, addend.into()))
}

fn first_named(program: &Program) -> Option<(&str, &[Expr])> {
    let mut found = None;
    for statement in &program.statements {
        statement.expr.walk(&mut |expr| {
            if let Expr::Named(name, args) = expr {
                found.get_or_insert((name.as_str(), args.as_slice()));
            }
        });
    }
    found
}

fn meaning(does: &Text, program: Program) -> Checked<Meaning> {
    let Some((name, args)) = first_named(&program) else { return Ok(Meaning::Computes(program)) };
    let roles = Role::ALL;
    let Some((_, role, results, operands)) = roles.iter().find(|(known, ..)| *known == name) else {
        let generic = Opcode::all().filter(|&opcode| opcode <= Opcode::Store).map(Opcode::name);
        return Err(does.unknown(
            "operation",
            name,
            generic.chain(roles.iter().map(|role| role.0)),
        ));
    };
    let is_whole =
        matches!(&program.statements[..], [only] if matches!(only.expr, Expr::Named(..)));
    let are_names = args.iter().enumerate().all(|(index, arg)| *arg == Expr::Input(index));
    if !is_whole
        || !are_names
        || !results.contains(&program.outputs.len())
        || !operands.contains(&args.len())
    {
        let (results, operands) = (results.end(), operands.end());
        return Err(does.mistake(format!(
            "`{name}` stands alone, with {results} result(s) and {operands} named operand(s)"
        )));
    }
    Ok(Meaning::Role(*role))
}

/// Finds what an instruction does to memory, and what it reads its operands for.
fn note_effects(instr: &mut Instr) {
    let Meaning::Computes(program) = &instr.meaning else { return };
    let mut mark = |expr: &Expr, used_as: Use| {
        expr.walk(&mut |expr| {
            if let Expr::Input(index) = *expr {
                instr.args[index].used_as = used_as;
            }
        });
    };
    for statement in &program.statements {
        statement.expr.walk(&mut |expr| {
            let Expr::Op { opcode, args, .. } = expr else { return };
            match opcode {
                Opcode::Load => mark(&args[0], Use::Address),
                Opcode::Store => [Use::Address, Use::Data]
                    .into_iter()
                    .zip(args)
                    .for_each(|(used_as, arg)| mark(arg, used_as)),
                Opcode::Select => mark(&args[0], Use::Guard),
                _ => {}
            }
            instr.loads |= *opcode == Opcode::Load;
            instr.stores |= *opcode == Opcode::Store;
            instr.may_fault |= !opcode.is_pure();
        });
    }
}

pub fn expansions(
    description: &Description,
    (file, source): (&str, &str),
    instrs: &PrimaryMap<InstrId, Instr>,
) -> Checked<Vec<Expansion>> {
    let word: Type = description.word.into();
    let mut expansions = Vec::new();
    for (entry, row) in description
        .expansions
        .iter()
        .flat_map(|entry| rows(&entry.each).map(move |row| (entry, row)))
    {
        let (does, with) = (entry.does.substitute(row), entry.with.substitute(row));
        let head = Program::parse(&does, word, word, &[]).map_err(|cause| does.mistake(cause))?;
        let (opcode, ty, from) = match &head.statements[0].expr {
            Expr::Op { opcode, ty, from, args }
                if opcode.is_computation()
                    && head.outputs.len() == 1
                    && args.iter().cloned().eq((0..args.len()).map(Expr::Input)) =>
            {
                (*opcode, *ty, *from)
            }
            _ => return Err(does.mistake("an expansion `does` one computation on distinct names")),
        };
        let body =
            Program::parse(&with, word, word, &head.inputs).map_err(|cause| with.mistake(cause))?;
        check_body(&with, &body, &head, instrs)?;
        let (file, line) = (file.to_owned(), with.line_in(source));
        expansions.push(Expansion { opcode, ty, from, with: body, file, line });
        if expansions.len() > MOST_EXPANSIONS {
            return Err(does.mistake(format!("a machine has {MOST_EXPANSIONS} expansions at most")));
        }
    }
    Ok(expansions)
}

fn check_body(
    with: &Text,
    body: &Program,
    head: &Program,
    instrs: &PrimaryMap<InstrId, Instr>,
) -> Checked<()> {
    if let Some(stray) = body.inputs.get(head.inputs.len()) {
        return Err(with.mistake(format!("`{}` is read before it is assigned", stray.name)));
    }
    if body.outputs.last().map(|last| &last.name) != Some(&head.outputs[0].name) {
        return Err(
            with.mistake(format!("the last statement must assign `{}`", head.outputs[0].name))
        );
    }
    let mut outcome = Ok(());
    for statement in &body.statements {
        statement.expr.walk(&mut |expr| match expr {
            Expr::Named(name, args) => {
                let suits = |instr: &&Instr| {
                    instr.args.len() == args.len()
                        && instr.results.len() == 1
                        && instr.role().is_none()
                        && !instr.loads
                        && !instr.stores
                };
                if !instrs.values().filter(suits).any(|instr| instr.name == *name) {
                    let names = instrs.values().filter(suits).map(|instr| instr.name.as_str());
                    outcome = Err(with.unknown(
                        "operation or instruction",
                        name,
                        names.chain(Opcode::all().map(|opcode| -> &str { opcode.name() })),
                    ));
                }
            }
            Expr::Op { opcode, .. } if !opcode.is_computation() => {
                outcome = Err(with.mistake("an expansion cannot touch memory"))
            }
            _ => {}
        });
    }
    outcome
}
