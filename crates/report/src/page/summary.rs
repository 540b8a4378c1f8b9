//! The top of the page: totals, the hottest blocks, and a line for each function.

use super::code::BlockCode;
use super::{Page, cycles, role};
use crate::run::{spills_and_fills, wide_instructions};
use maud::{Markup, html};
use std::cmp::Reverse;
use vliw_ir::EntityRef;

const HOTTEST: usize = 6;

impl Page<'_> {
    pub(super) fn totals(&self) -> Markup {
        let (spills, fills) = spills_and_fills(self.functions);
        let mut tiles = Vec::from_iter(self.run.into_iter().flat_map(|run| {
            [
                ("cycles", run.cycles.to_string()),
                (
                    "operations per cycle",
                    format!("{:.2}", run.operations as f64 / run.cycles as f64),
                ),
                ("in pipelined loops", self.share(run.pipelined_cycles(self.image))),
                ("stalls", run.stalls.to_string()),
                ("executed spill operations", run.executed_spill_ops.to_string()),
            ]
        }));
        tiles.push(("spills + fills", format!("{spills} + {fills}")));
        tiles.push(("wide instructions", wide_instructions(self.image).to_string()));
        html! { .tiles { @for (name, figure) in tiles { div { b { (figure) } small { (name) } } } } }
    }

    pub(super) fn hottest_blocks(&self, functions: &[Vec<BlockCode<'_>>]) -> Markup {
        let Some(run) = self.run else { return html! {} };
        let mut blocks =
            Vec::from_iter(functions.iter().flatten().filter(|own| own.counts().cycles > 0));
        blocks.sort_by_cached_key(|code| Reverse(code.counts().cycles));
        html! { div {
            h2 { "Hottest blocks" }
            table.figures {
                tr { th.name { "block" } th { "cycles" } th { "stalls" } th { "spill ops" } th { "share" } th {} }
                @for code in blocks.into_iter().take(HOTTEST) { tr {
                    @let counts = code.counts();
                    td.name {
                        a href={ "#" (code.anchor()) } { (self.functions[code.routine].name) " " (code.id) }
                        " " small { (role(code)) }
                    }
                    td { (counts.cycles) } td { (counts.stalls) } td { (code.spill_ops()) }
                    td { (self.share(counts.cycles)) }
                    td.name { span.share style={ "width:" (80 * counts.cycles / run.cycles) "px" } {} }
                } }
            }
        } }
    }

    /// The first `drawn` of `functions` are on the page.
    pub(super) fn function_table(&self, functions: &[Vec<BlockCode<'_>>], drawn: usize) -> Markup {
        let files = Vec::from_iter(self.target.files.iter().filter(|own| !own.1.holds.is_empty()));
        html! { div {
            h2 { "Functions" }
            .short { table.figures {
                tr {
                    th.name { "function" }
                    @if self.run.is_some() { th { "share" } }
                    th { "wide" } th { "spills" } th { "fills" }
                    @for (_, file) in &files { th title="registers named" { (file.name) } }
                }
                @for (rank, blocks) in functions.iter().enumerate() { tr {
                    @let (routine, report) = (blocks[0].routine, &self.functions[blocks[0].routine]);
                    td.name { @if rank < drawn { a href={ "#f" (routine) } { (report.name) } } @else { (report.name) } }
                    @if self.run.is_some() { td { (self.share(cycles(blocks))) } }
                    td { (self.image.routines[routine].code.len()) }
                    td { (report.allocation.spills) } td { (report.allocation.fills) }
                    @for (id, _) in &files {
                        td { (report.allocation.files.get(id.index()).map_or(0, |own| own.registers)) }
                    }
                } }
            } }
            @if drawn < functions.len() {
                p.note { "The last " (functions.len() - drawn) " are not drawn; name one with --function." }
            }
        } }
    }
}
