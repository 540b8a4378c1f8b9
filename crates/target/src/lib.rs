//! Machine descriptions.
//!
//! [`schema`] is the RON file as written. [`Target::parse`] validates it and compiles it into the
//! tables that every later stage reads; nothing else in the back end knows a machine. [`Wide`] is
//! the one packer: it answers "does this operation still fit the cycle?".

mod build;
mod compile;
mod estimate;
mod evaluate;
pub mod expr;
mod instr;
mod issue;
mod layers;
mod packer;
mod pairs;
mod read;
mod registers;
pub mod schema;
mod target;
mod text;

pub use estimate::Estimate;
pub use evaluate::{awkward_values, required_result};
pub use instr::{Expansion, Instr, Meaning, OperandSpec, Piece, Role};
pub use issue::{Class, ClassId, Format, Issue, Ports, Slot, Unit, UnitId};
pub use packer::{Request, Wide};
pub use pairs::{Halves, PairRule};
pub use read::{LONGEST_DESCRIPTION, Source};
pub use registers::{Convention, File, Location, RegSet, Register, Rotation, Window};
pub use schema::{Order, Pairing, Position, Use};
pub use target::{Field, Loops, Staging, Target};
