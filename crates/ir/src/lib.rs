//! One IR from input to assembly.
//!
//! A [`Module`] holds [`Function`]s; a function holds [`Block`]s; a block is a list of [`Op`]s with
//! one entry and any number of exits, so a hyperblock is just a block. Which invariants hold at a
//! given point of the pipeline is recorded in [`Properties`].

mod builder;
mod def_use;
mod entities;
mod error;
pub mod eval;
mod function;
mod groups;
mod link;
mod memory;
mod module;
mod names;
mod op;
mod opcode;
mod runtime;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use def_use::{DefUse, Site};
pub use entities::{BlockId, FileId, InstrId, OpId, Reg, SlotId, Symbol, Value};
pub use error::SourceError;
pub use function::{Block, Frame, Function, Kernel, Properties, Slot, ValueData};
pub use groups::Groups;
pub use link::{LinkError, link};
pub use memory::{Access, Affine, Region};
pub use module::{Global, Linkage, Module, Relocation, SymbolData};
pub use names::MachineNames;
pub use op::{Edge, Flags, FrameNumber, Guard, Op, Operand, Place};
pub use opcode::Opcode;
pub use runtime::{link_runtime, runtime};
pub use text::{parse, print, print_function, print_op};
pub use types::Type;
pub use verify::{verify, verify_function};
