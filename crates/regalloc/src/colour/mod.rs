//! The strategies that colour an interference graph.

mod first_free;
mod pairs;
mod pbqp;
mod select;
mod simplify;

pub use first_free::FirstFree;
pub(crate) use pairs::mend;
pub use pbqp::Pbqp;
pub use simplify::{Briggs, Chaitin};

use crate::{Graph, Node, Palette};
use vliw_ir::Reg;

/// One register file of one function, to be coloured.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub graph: &'a Graph,
    pub palette: &'a Palette,
    /// The expected number of operations that spilling a node adds; infinite if it cannot be
    /// spilled. The first call works them all out.
    pub spill_cost: &'a dyn Fn(Node) -> f32,
}

#[derive(Clone, Debug)]
pub struct Colouring {
    /// For each node, an allowed register that no neighbour has, or `None` to spill it. If such a
    /// node cannot be spilled, room is made for it and the allocator is asked again. The halves of
    /// a pair that breaks [`Graph::rule`] are moved or spilled.
    pub registers: Vec<Option<Reg>>,
    /// Whether it is proved that no colouring of this graph is cheaper.
    pub optimal: bool,
}

/// A way to colour. It is not trusted: the checker validates what it does.
pub trait Allocator: Send + Sync {
    fn name(&self) -> &str;

    /// Whether the graph should be coalesced conservatively first.
    fn wants_coalescing(&self) -> bool {
        true
    }

    fn colour(&self, problem: Problem<'_>) -> Colouring;
}

/// The allocators that can be asked for by name, the default first.
pub const ALLOCATORS: [&dyn Allocator; 3] = [&Briggs, &Chaitin, &Pbqp];

pub fn allocator(name: &str) -> Option<&'static dyn Allocator> {
    ALLOCATORS.into_iter().find(|allocator| allocator.name() == name)
}
