//! Loops: their nesting, their preheaders, their induction variables and how often blocks run.

mod bounds;
mod definitions;
mod evolution;
mod frequency;
mod havlak;
mod polynomial;
mod preheader;
mod probability;
mod tree;
mod trips;

pub use bounds::{Facts, Interval};
pub use definitions::{Definition, Definitions};
pub use evolution::{Atom, Evolution, Induction, View};
pub use frequency::update_frequencies;
pub use polynomial::{AtomId, Polynomial, Term};
pub use preheader::{ensure_preheaders, preheader};
pub use tree::{LoopId, LoopTree};
pub use trips::Trips;
