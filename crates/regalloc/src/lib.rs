//! The global register allocator.
//!
//! [`allocate`] repeats one round for each register file until all are coloured: build the
//! interference [`Graph`], let an [`Allocator`] colour it, and spill what is left. Values keep their
//! own names until every file succeeds on the same code, so spill code can never disturb a register
//! that is already handed out. `docs/allocation.md` is the manual.

mod assign;
mod colour;
mod demand;
mod edits;
mod error;
mod frame;
mod graph;
mod options;
mod palette;
mod ranges;
mod rounds;
mod spill;
mod webs;

pub use colour::{
    ALLOCATORS, Allocator, Briggs, Chaitin, Colouring, FirstFree, Pbqp, Problem, allocator,
};
pub use demand::{Demand, demand};
pub use error::Error;
pub use graph::{Graph, Node, NodeData};
pub use options::{ChangedBlocks, FileStats, Options, Spill, Stats};
pub use palette::{Palette, Price};
pub use rounds::allocate;
