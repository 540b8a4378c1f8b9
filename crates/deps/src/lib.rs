//! What a scheduler must respect: the dependences between operations, and the machine's resources.
//!
//! Invariant of every schedule: for each edge `a -> b`,
//! `time[b] + ii * distance >= time[a] + latency`, and when the two sides are equal at latency 0 on
//! a machine that acts in slot order, `a` has the earlier slot.

mod build;
mod effects;
mod graph;
mod latency;
mod table;

pub use build::{Scope, dependences};
pub use effects::{can_run_early, defers_freely, must_order, stores};
pub use graph::{Edge, Graph, Kind, Node};
pub use latency::{Latency, data_latency, memory_latency, output_latency};
pub use table::{Seat, Snapshot, Table};
