//! The text of one operation.

use super::template::Template;
use super::{Printer, names, put};
use crate::{Argument, Operation, Storage, WideInstruction};
use std::borrow::Cow;
use vliw_ir::{Flags, Opcode};
use vliw_target::{Instr, Piece, Target};

/// A part of an instruction's text, once that is merged into `Syntax::operation`.
#[derive(Clone, Debug)]
pub(super) enum Part {
    Piece(Piece),
    /// Text that only an operation with this flag has.
    Flagged(Flags, String),
    Guard,
    Hold,
}

pub(super) fn parts(instr: &Instr, target: &Target) -> Vec<Part> {
    const HOLES: [&str; 6] = ["guard", "hold", "speculative", "unit0", "mnemonic", "operands"];
    let Template { holes, end } = Template::new(&target.syntax.operation, &HOLES);
    let (mnemonic, operands) = split_at_space(&instr.pieces);
    let mut parts = Vec::new();
    for (text, hole) in holes {
        let is_idle = HOLES[hole] == "operands" && operands.is_empty();
        parts.push(Part::Piece(Piece::Text(if is_idle { text.trim_end().into() } else { text })));
        match HOLES[hole] {
            "guard" => parts.push(Part::Guard),
            "hold" => parts.push(Part::Hold),
            "speculative" => parts.extend(speculative_suffix(instr, target)),
            "unit0" => parts.push(Part::Piece(Piece::Unit(0))),
            "mnemonic" => {
                parts.extend(mnemonic.iter().cloned().map(Part::Piece));
                parts.extend(instr.clearing.clone().map(|text| Part::Flagged(Flags::CLEARS, text)));
            }
            _ => parts.extend(operands.iter().cloned().map(Part::Piece)),
        }
    }
    parts.push(Part::Piece(Piece::Text(end)));
    parts.retain(|part| !matches!(part, Part::Piece(Piece::Text(text)) if text.is_empty()));
    parts
}

/// The pieces before the first space, and those after it.
fn split_at_space(pieces: &[Piece]) -> (Vec<Piece>, Vec<Piece>) {
    for (index, piece) in pieces.iter().enumerate() {
        if let Piece::Text(text) = piece
            && let Some((before, after)) = text.split_once(' ')
        {
            let (before, after) = ([Piece::Text(before.into())], [Piece::Text(after.into())]);
            return ([&pieces[..index], &before].concat(), [&after, &pieces[index + 1..]].concat());
        }
    }
    (pieces.to_vec(), Vec::new())
}

fn speculative_suffix(instr: &Instr, target: &Target) -> Option<Part> {
    let speculation = target.speculation.as_ref()?;
    let class = &target.issue.classes[instr.class].name;
    let unmarked = target.syntax.unmarked.split_whitespace().any(|name| name == class);
    let marked = !unmarked && (speculation.marks_every_operation || instr.may_fault);
    marked.then(|| Part::Flagged(Flags::SPECULATIVE, speculation.suffix.to_string()))
}

impl Printer<'_> {
    /// Appends `op`, which is in the wide instruction `wide` of routine number `routine`.
    pub fn operation(
        &self,
        out: &mut String,
        routine: usize,
        wide: &WideInstruction,
        op: &Operation,
    ) {
        let Opcode::Target(instr) = op.opcode else { return self.generic(out, routine, op) };
        for part in &self.instrs[instr] {
            match part {
                Part::Piece(Piece::Text(text)) => out.push_str(text),
                Part::Piece(Piece::Result(index)) => {
                    out.push_str(&self.storage(routine, op.results[*index]));
                }
                Part::Piece(Piece::Arg { index, divisor, addend }) => match op.args[*index] {
                    Argument::Number(n) => number(out, (n / divisor).wrapping_add(*addend)),
                    arg => self.argument(out, routine, arg),
                },
                Part::Piece(Piece::Unit(index)) => out.extend(self.unit_word(wide, op, *index)),
                Part::Flagged(flag, text) if op.flags.contains(*flag) => out.push_str(text),
                Part::Flagged(..) => {}
                Part::Guard => self.guard(out, routine, op),
                Part::Hold => {
                    if let Some(hold) = op.hold {
                        self.holds[usize::from(op.guard.is_some())].fill(out, &[&hold.to_string()]);
                    }
                }
            }
        }
    }

    /// A transfer of control that is not yet lowered, for traces and messages.
    fn generic(&self, out: &mut String, routine: usize, op: &Operation) {
        if let Some((predicate, negated)) = op.guard {
            put!(
                out,
                "if {}{}: ",
                if negated { "!" } else { "" },
                self.storage(routine, predicate)
            );
        }
        out.push_str(op.opcode.name());
        for (index, &arg) in op.args.iter().enumerate() {
            out.push_str(if index == 0 { " " } else { ", " });
            self.argument(out, routine, arg);
        }
    }

    fn guard(&self, out: &mut String, routine: usize, op: &Operation) {
        if let Some((predicate, negated)) = op.guard {
            self.guards[usize::from(negated)].fill(out, &[&self.storage(routine, predicate)]);
        }
    }

    fn unit_word(&self, wide: &WideInstruction, op: &Operation, index: usize) -> Option<&str> {
        let issue = &self.target.issue;
        let name = &issue.units[issue.unit(wide.format, op.slot?)].name;
        Some(self.target.syntax.units.get(name.as_str())?.get(index)?)
    }

    /// The spelling of a register, or the name that a virtual one has in the IR.
    pub fn storage(&self, routine: usize, storage: Storage) -> Cow<'_, str> {
        match storage {
            Storage::Register(reg) => self.target.registers[reg].syntax.as_str().into(),
            Storage::Virtual(index) => {
                self.image.routines[routine].virtuals[index as usize].0.to_string().into()
            }
        }
    }

    fn argument(&self, out: &mut String, routine: usize, arg: Argument) {
        match arg {
            Argument::Storage(storage) => out.push_str(&self.storage(routine, storage)),
            Argument::Number(n) => number(out, n),
            Argument::Pointer(symbol, offset) => self.pointer(out, symbol, offset),
            Argument::Entry(symbol) => self.symbol.fill(out, &[&self.names[symbol]]),
            Argument::Label(label) => names::label(out, routine, label),
            Argument::Table(table) => names::table(out, routine, table as usize),
            Argument::Undefined => out.push_str("undef"),
        }
    }
}

/// Wide numbers are mostly masks and floating constants, which read better in hexadecimal.
fn number(out: &mut String, number: i64) {
    match i32::try_from(number) {
        Ok(small) => put!(out, "{small}"),
        Err(_) => put!(out, "{number:#x}"),
    }
}
