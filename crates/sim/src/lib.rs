//! Runs programs. Every engine shares one [`memory`], [`loader`] and set of [`host`] calls, so that
//! a program sees the same globals, heap and library in each.

mod fault;
pub mod host;
mod interpreter;
pub mod loader;
mod machine;
pub mod memory;
mod run;

pub use fault::{Cause, Fault, Location};
pub use interpreter::{EdgeCounts, count_edges, interpret};
pub use machine::{MachineOptions, Run, WideCounts, simulate, simulate_traced};
pub use run::{Arguments, Outcome, RunOptions};
