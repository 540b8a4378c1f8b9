//! One block: a row for each cycle and a column for each unit, with the lifetimes beside them.

use super::code::{BlockCode, Cycle, is_spill, pressure};
use super::lifetimes::{Lifetimes, Reference, Span};
use crate::html::colour;
use maud::{Markup, html};
use std::collections::BTreeSet;
use vliw_emit::{Argument, Operation, Printer, Storage};
use vliw_ir::{EntityRef, FileId, Flags, Op, Reg};
use vliw_target::{File, Piece, Target, UnitId};

/// `--row` in `style.css`.
const ROW: u32 = 22;
/// The width of one register's lifetimes, and the least of one file's.
const LANE: usize = 7;
const NARROWEST_FILE: usize = 58;

pub struct Grid<'a> {
    pub target: &'a Target,
    pub printer: &'a Printer<'a>,
    pub code: &'a BlockCode<'a>,
    pub lifetimes: &'a Lifetimes,
}

impl Grid<'_> {
    pub fn render(&self) -> Markup {
        let (cycles, stages, target) = (self.code.cycles(), self.code.stages(), self.target);
        let unit = |cycle: &Cycle<'_>, op: &Operation| {
            target.issue.unit(cycle.wide.format, op.slot.unwrap_or(0))
        };
        let used = cycles.iter().flatten().flat_map(|own| own.ops.iter().map(|op| unit(own, op.1)));
        let units: BTreeSet<UnitId> = used.collect();
        let files =
            BTreeSet::from_iter(self.lifetimes.spans.iter().filter_map(|own| self.file(own)));
        let has_stalls = cycles.iter().flatten().any(|cycle| cycle.stalls > 0);
        html! { .schedule {
            .scroll { table.grid {
                tr {
                    th { "cycle" }
                    @if has_stalls { th { "stalls" } }
                    @for &file in &files { th title="registers that hold a value after this cycle" { (target.files[file].name) } }
                    @for &own in &units { th { (target.issue.units[own].name) } }
                }
                @for (cycle, number) in cycles.iter().zip(0..) { tr {
                    td.number { (number) }
                    @if has_stalls {
                        td.number.stall { @if let Some(Cycle { stalls: stalls @ 1.., .. }) = cycle { (stalls) } }
                    }
                    (self.pressure(&files, number))
                    @for &own in &units {
                        @let found = cycle.as_ref().and_then(|at| Some((at, at.ops.iter().find(|op| unit(at, op.1) == own)?)));
                        @match found {
                            Some((cycle, &(index, op))) => (self.cell(cycle, index, op, stages[index])),
                            None => td {},
                        }
                    }
                } }
            } }
            (self.spans(&files, cycles.len() as u32))
        } }
    }

    /// The file of a span, if the allocator hands out its register.
    fn file(&self, span: &Span) -> Option<FileId> {
        let file = self.target.registers[span.reg].file;
        let File { holds, allocatable, .. } = &self.target.files[file];
        (!holds.is_empty() && allocatable.contains(span.reg)).then_some(file)
    }

    fn value(&self, web: usize) -> String {
        format!("{}.{web}", self.code.routine)
    }

    fn pressure(&self, files: &BTreeSet<FileId>, cycle: u32) -> Markup {
        let counts = pressure(self.lifetimes, self.target, cycle);
        html! { @for &file in files {
            @let full = 100 * counts[file] / self.target.files[file].allocatable.len();
            td.number.pressure style={ "--full:" (full) } { (counts[file]) }
        } }
    }

    fn cell(
        &self,
        cycle: &Cycle<'_>,
        index: usize,
        operation: &Operation,
        stage: Option<usize>,
    ) -> Markup {
        let (op, references) = (&self.code.block.ops[index], self.lifetimes.references_of(index));
        let values = |writes: bool| {
            let own = references.iter().filter(|own| own.writes == writes);
            Vec::from_iter(own.map(|own| self.value(own.web))).join(" ")
        };
        let kind = if is_spill(op) { Some("spill".into()) } else { stage.map(colour) };
        let (mut text, bare) = (String::new(), Operation { guard: None, ..operation.clone() });
        self.printer.operation(&mut text, self.code.routine, cycle.wide, &bare);
        html! {
            td.op.(kind.unwrap_or_default()) title={ (text.trim()) "\n" (self.about(op, stage)) } data-defines=(values(true)) data-uses=(values(false)) {
                @if let Some((Storage::Register(reg), negated)) = operation.guard {
                    span.guard { @if negated { "(!" } @else { "(" } (self.register(references, reg, false)) ") " }
                }
                (self.marked(text.trim(), operation, references))
            }
        }
    }

    fn about(&self, op: &Op, stage: Option<usize>) -> String {
        let class = &self.target.issue.classes[self.target.class(op)];
        let mut facts = vec![format!("{}, latency {}", class.name, class.latency)];
        facts.extend((op.line > 0).then(|| format!("line {}", op.line)));
        facts.extend(stage.map(|stage| format!("stage {stage}")));
        let flags =
            [(Flags::SPILL, "spill"), (Flags::FILL, "fill"), (Flags::SPECULATIVE, "speculative")];
        facts.extend(flags.iter().filter(|own| op.flags.contains(own.0)).map(|own| own.1.into()));
        facts.join("; ")
    }

    fn register(&self, references: &[Reference], reg: Reg, writes: bool) -> Markup {
        let name = &self.target.registers[reg].syntax;
        match references.iter().find(|own| own.reg == reg && own.writes == writes) {
            Some(own) => html! { b data-value=(self.value(own.web)) { (name) } },
            None => html! { (name) },
        }
    }

    /// `text`, in which the registers of `op` appear in the order of its instruction's pieces.
    fn marked(&self, mut text: &str, op: &Operation, references: &[Reference]) -> Markup {
        let pieces = op.instr(self.target).into_iter().flat_map(|instr| &instr.pieces);
        let named = pieces.filter_map(|piece| match *piece {
            Piece::Result(index) => Some((Argument::Storage(op.results[index]), true)),
            Piece::Arg { index, .. } => Some((op.args[index], false)),
            _ => None,
        });
        let mut parts = Vec::new();
        for (argument, writes) in named {
            if let Argument::Storage(Storage::Register(reg)) = argument
                && let Some((before, after)) =
                    split_at_word(text, &self.target.registers[reg].syntax)
            {
                parts.push(html! { (before) (self.register(references, reg, writes)) });
                text = after;
            }
        }
        html! { @for part in parts { (part) } (text) }
    }

    /// A lane for each register that the block names, and in it a bar for each span.
    fn spans(&self, files: &BTreeSet<FileId>, cycles: u32) -> Markup {
        let (mut width, y) = (0, |time| ROW + time * ROW / 2);
        let groups = Vec::from_iter(files.iter().filter_map(|&file| {
            let own = |span: &&Span| span.is_named && self.file(span) == Some(file);
            let mut spans = Vec::from_iter(self.lifetimes.spans.iter().filter(own));
            spans.sort_by_key(|span| span.reg);
            let lanes = Vec::from_iter(spans.chunk_by(|a, b| a.reg == b.reg).map(<[_]>::to_vec));
            let left = width;
            (!lanes.is_empty()).then(|| {
                width += (LANE * (lanes.len() + 1)).max(NARROWEST_FILE);
                (file, left, lanes)
            })
        }));
        html! { svg width=(width) height=(y(2 * cycles)) role="img" {
            @for cycle in 0..=cycles { line.rule x1="0" x2=(width) y1=(y(2 * cycle)) y2=(y(2 * cycle)) {} }
            @for (file, left, lanes) in groups { g.(colour(file.index())) {
                text x=(left) y="15" { (self.target.files[file].name) }
                @for (lane, spans) in lanes.iter().enumerate() { @for span in spans {
                    rect data-value=(self.value(span.web)) x=(left + lane * LANE) y=(y(span.from) + 1)
                        width=(LANE - 2) height=((y(span.to) - y(span.from)).max(5) - 2) rx="2" {
                        title { (self.target.registers[span.reg].syntax) }
                    }
                } }
            } }
        } }
    }
}

/// What stands before and after the first `word` in `text` that is no part of a longer one.
fn split_at_word<'t>(text: &'t str, word: &str) -> Option<(&'t str, &'t str)> {
    let mut splits =
        text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    splits.find(|(before, after)| {
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
