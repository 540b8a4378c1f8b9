//! Symbolic values, conditions and storage. Nothing here knows of blocks or schedules.

mod conditions;
mod store;
mod terms;
mod touch;

pub use conditions::Cond;
pub use store::{Location, Mark, Side, Store};
pub use terms::{Head, Node, Term, Terms};
pub use touch::Touch;
