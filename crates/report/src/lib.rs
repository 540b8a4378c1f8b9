//! What the back end did to a program, and what a run of it took, for people and for scripts.

mod comparison;
mod graphs;
mod html;
mod loops;
mod page;
mod run;
mod target;

pub use comparison::{Axis, Comparison, Failure, Figures, Machine, Metric, Row, Setup};
pub use graphs::{Dot, Graphs};
pub use loops::{LoopSummary, explain};
pub use page::Page;
pub use run::RunReport;
pub use target::describe_target;

use vliw_modulo::LoopReport;

/// What compiling one function came to.
#[derive(Clone, Debug, Default)]
pub struct FunctionReport {
    pub name: String,
    pub source: String,
    pub loops: Vec<LoopReport>,
    pub allocation: vliw_regalloc::Stats,
    /// What was given up because the checker's proof of the better code exceeded its budget.
    pub unproved: Vec<&'static str>,
}

fn table(header: impl Into<comfy_table::Row>) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(header);
    table
}
