//! Dominance between whole blocks.
//!
//! A block may be left by an exit in its middle, so dominating another block does not mean that
//! all of its operations run first.

mod equivalence;
mod frontiers;
mod lengauer_tarjan;
mod tree;

pub use equivalence::ControlEquivalence;
pub use frontiers::Frontiers;
pub use tree::DomTree;
