//! The page of `vliw explain --html`: a finished program's schedule, block by block.

mod code;
mod grid;
mod lifetimes;
mod summary;

use crate::FunctionReport;
use crate::html::colour;
use crate::loops::explain_loop;
use code::BlockCode;
use grid::Grid;
use lifetimes::Lifetimes;
use maud::{Markup, PreEscaped, html};
use std::cmp::Reverse;
use vliw_emit::{Image, Printer};
use vliw_ir::Module;
use vliw_sim::Run;
use vliw_target::Target;

/// No more functions are drawn once the page has this many operations, so that a browser copes.
const MOST_OPERATIONS: usize = 20_000;

/// Everything that the page shows.
pub struct Page<'a> {
    pub title: &'a str,
    /// Lines under the title.
    pub notes: &'a [String],
    pub target: &'a Target,
    /// After the last pass. `functions` and the routines of `image` are in the same order.
    pub module: &'a Module,
    pub functions: &'a [FunctionReport],
    pub image: &'a Image,
    pub run: Option<&'a Run>,
    /// The functions to draw; all if it is empty.
    pub only: &'a [String],
}

impl Page<'_> {
    /// One self-contained HTML file.
    pub fn html(&self) -> String {
        let (functions, printer) = (self.code(), Printer::new(self.image, self.target));
        let mut operations = 0;
        let fits = |blocks: &&Vec<BlockCode<'_>>| {
            let before = operations;
            operations += blocks[0].function.ops().count();
            before < MOST_OPERATIONS
        };
        let drawn = functions.iter().take_while(fits).count();
        let body = html! {
            h1 { (self.title) " on " (self.target.name) }
            @for note in self.notes { p.note { (note) } }
            (self.totals())
            .columns { (self.hottest_blocks(&functions[..drawn])) (self.function_table(&functions, drawn)) }
            p.note.hint { "Select a register or a lifetime to see where its value is defined and used." }
            @for (rank, blocks) in functions[..drawn].iter().enumerate() {
                (self.function(blocks, &printer, rank == 0))
            }
            #selection hidden {}
            script { (PreEscaped(include_str!("select.js"))) }
        };
        crate::html::document(&format!("{} on {}", self.title, self.target.name), body)
    }

    /// The blocks of each function, the hottest function first.
    fn code(&self) -> Vec<Vec<BlockCode<'_>>> {
        let wanted =
            |index: usize| self.only.is_empty() || self.only.contains(&self.functions[index].name);
        let functions = self.module.functions.iter().enumerate().filter(|own| wanted(own.0));
        let mut all = Vec::from_iter(functions.map(|own| {
            let profile = self.run.map(|run| run.profile[own.0].values().as_slice());
            BlockCode::all(own, &self.image.routines[own.0], profile.unwrap_or_default())
        }));
        all.sort_by_cached_key(|blocks| Reverse(cycles(blocks)));
        all
    }

    fn function(&self, blocks: &[BlockCode<'_>], printer: &Printer<'_>, is_first: bool) -> Markup {
        let (function, routine) = (blocks[0].function, blocks[0].routine);
        let (report, lifetimes) = (&self.functions[routine], Lifetimes::of(function, self.target));
        let is_hot = self.run.is_some_and(|run| 20 * cycles(blocks) >= run.cycles);
        html! { details.function open[is_first || is_hot] {
            summary id={ "f" (routine) } { (report.name) " " small { (report.source) } }
            @for code in blocks { section id=(code.anchor()) {
                (self.heading(code))
                (self.loop_notes(code, blocks))
                (Grid { target: self.target, printer, code, lifetimes: &lifetimes[code.id] }.render())
            } }
        } }
    }

    fn heading(&self, code: &BlockCode<'_>) -> Markup {
        let (block, counts) = (code.block, code.counts());
        let count =
            |number: u64, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let mut facts = vec![count(block.cycles().into(), "cycle")];
        facts.extend(code.lines().map(|(first, last)| match first == last {
            true => format!("line {first}"),
            false => format!("lines {first}–{last}"),
        }));
        let share = self.share(counts.cycles);
        facts.extend(
            self.run
                .map(|_| format!("ran {}, {share} of all cycles", count(counts.issues, "time"))),
        );
        html! { h3 { (code.id) " " (role(code)) " " small { (facts.join(" · ")) } } }
    }

    /// At a loop's first kernel, or at its header if it has none: what became of it.
    fn loop_notes(&self, code: &BlockCode<'_>, blocks: &[BlockCode<'_>]) -> Markup {
        let kernel_of = |header| {
            blocks
                .iter()
                .find(|own| own.block.kernel.is_some() && own.block.pipelined_from == Some(header))
        };
        let mut loops = self.functions[code.routine].loops.iter();
        let report = loops
            .find(|own| kernel_of(own.header).map_or(own.header, |kernel| kernel.id) == code.id);
        html! { @if let Some(report) = report {
            p."loop" { (explain_loop(report).join("; ")) }
            @if code.block.kernel.is_some() {
                (self.stages(code))
                p.note { "Modulo reservation table, coloured by stage:" }
            }
        } }
    }

    /// The operations of one iteration, stage by stage, and how successive iterations overlap.
    fn stages(&self, code: &BlockCode<'_>) -> Markup {
        let (stages, count) =
            (code.stages(), code.block.kernel.map_or(0, |own| own.stages as usize));
        let mnemonic =
            |op| self.target.instr(op).and_then(|instr| instr.asm.split_whitespace().next());
        html! { table.stages { @for stage in 0..count { tr.(colour(stage)) {
            th { "stage " (stage) }
            td.trips title="The passes in which iterations have this stage. Once all overlap, the kernel runs." {
                @for pass in 0..count { i style=[(pass < stage).then_some("visibility:hidden")] {} }
            }
            td { @for (op, _) in code.block.ops.iter().zip(&stages).filter(|own| *own.1 == Some(stage)) {
                span { (mnemonic(op).unwrap_or_default()) }
            } }
        } } } }
    }

    fn share(&self, cycles: u64) -> String {
        format!("{:.1}%", 100.0 * cycles as f64 / self.run.map_or(1, |run| run.cycles) as f64)
    }
}

fn cycles(blocks: &[BlockCode<'_>]) -> u64 {
    blocks.iter().map(|code| code.counts().cycles).sum()
}

fn role(code: &BlockCode<'_>) -> &'static str {
    match (code.block.kernel, code.block.pipelined_from) {
        (Some(_), _) => "kernel",
        (None, Some(_)) => "prologue or epilogue",
        (None, None) => "",
    }
}
