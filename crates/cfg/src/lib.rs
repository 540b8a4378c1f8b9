//! The control-flow graph of a function, and the edits that passes make to it.
//!
//! Only [`Op::edges`](vliw_ir::Op::edges) decide its shape, so it serves generic and machine code.

mod edit;
mod graph;
mod visit;

pub use edit::{EdgeRef, edges, merge_edges, redirect, remove_unreachable, split_edge};
pub use graph::Cfg;
pub use vliw_ir::Groups;
