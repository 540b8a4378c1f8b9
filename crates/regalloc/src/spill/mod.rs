//! Spilling and splitting.
//!
//! Every strategy makes one kind of decision: the spans of a [`Web`] in which the value must be out
//! of its register. [`Plan`] then finds the cheapest places for the stores and fills that this takes,
//! and `rewrite` gives each piece that stays in a register a value of its own. Each piece is one
//! generation younger than its web, and the last generation cannot be spilled, so allocation ends.

mod candidate;
mod choose;
mod cut;
mod plan;
mod pressure;
mod regions;
mod rewrite;
mod room;
mod tighten;
mod web;

pub(crate) use choose::{Obstacle, Planner};
pub(crate) use plan::Plan;
pub(crate) use rewrite::rewrite;
pub(crate) use tighten::tighten;
use web::Web;

use vliw_ir::{EntitySet, OpId, SecondaryMap, Value};

/// From this generation on a web is spilled by Chaitin's rules, whatever the strategy.
const LOCAL_GENERATION: u8 = 6;
/// A web of this generation lasts from a fill to its use, or from a definition to its store.
const LAST_GENERATION: u8 = LOCAL_GENERATION + 2;

/// What earlier rounds of spilling know of a value that they made.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    generation: u8,
    /// Whether its web was not written on every path.
    partial: bool,
    /// The offset of its web's slot.
    slot: Option<u32>,
    /// Whether it is only the address of a slot.
    is_address: bool,
    /// For the general value that holds a spilled predicate: a number that no slot has.
    word: Option<u32>,
}

#[derive(Default)]
pub(crate) struct History {
    pieces: SecondaryMap<Value, Piece>,
    /// The pieces that stay within a block.
    pub temporaries: EntitySet<Value>,
    /// The spill code that sends a value home, and all the rest: fills, addresses and the like.
    stores: EntitySet<OpId>,
    fetches: EntitySet<OpId>,
}
