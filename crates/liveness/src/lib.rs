//! Predicate relations and liveness for selected machine code, before or after allocation,
//! scheduled or not.
//!
//! [`Partition`] relates the guards of one block. [`Liveness`] uses it to find where the lifetime
//! of a value that is written under guards begins.

mod conditions;
mod events;
mod first_defs;
mod live_in;
mod liveness;
mod partition;

pub use conditions::{Condition, Conditions};
pub use events::{Action, Event};
pub use liveness::{Liveness, Mode};
pub use partition::Partition;
