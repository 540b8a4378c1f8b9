//! What the back end did to a program, and what a run of it took, for people and for scripts.

mod loops;
mod run;
mod target;

pub use loops::{LoopSummary, explain};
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
}

fn table<const N: usize>(header: [&str; N]) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(header);
    table
}
