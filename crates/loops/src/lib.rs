//! Loops: their nesting, their preheaders, and how often blocks run.

mod frequency;
mod havlak;
mod preheader;
mod probability;
mod tree;

pub use frequency::update_frequencies;
pub use preheader::{ensure_preheaders, preheader};
pub use tree::{LoopId, LoopTree};
