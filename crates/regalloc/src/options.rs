//! What the allocator is asked, and what it reports.

use crate::{Allocator, Briggs, FirstFree};
use vliw_ir::BlockId;
use vliw_liveness::Mode;

/// Where a value that lost its register is stored and reloaded.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Spill {
    /// Evicts only where pressure is too high, then takes the cheapest of the others for each web.
    #[default]
    Best,
    /// A store after each definition and a load before each use.
    Everywhere,
    /// Chaitin's four rules: rematerialise, and reload nothing close to its last reference.
    Local,
    /// Only where the value meets the holders of one register (Bergner et al., PLDI 1997).
    Region,
    /// Round the ranges that it contains, or they round it (Cooper and Simpson, CC 1998).
    Split,
}

/// What becomes of a scheduled block that gains operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChangedBlocks {
    /// They go into its free slots, or into new cycles.
    Fit,
    /// It loses its schedule, and the caller makes a new one.
    #[default]
    Unschedule,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub allocator: &'a dyn Allocator,
    pub spill: Spill,
    pub liveness: Mode,
    /// By file: how many of its registers may be handed out. A missing entry is no limit.
    pub limits: &'a [Option<u32>],
    pub changed_blocks: ChangedBlocks,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            allocator: &Briggs,
            spill: Spill::default(),
            liveness: Mode::default(),
            limits: &[],
            changed_blocks: ChangedBlocks::default(),
        }
    }
}

impl Options<'_> {
    /// These options as the `integrated` baseline has them: block by block, first fit.
    pub fn integrated(self) -> Self {
        Options {
            allocator: &FirstFree,
            spill: Spill::Local,
            changed_blocks: ChangedBlocks::Unschedule,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileStats {
    /// How many of its allocatable registers the code names.
    pub registers: u32,
    /// The edges of the last interference graph, before coalescing.
    pub edges: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Stores and loads of the spill area, those of preserved registers included.
    pub spills: u32,
    pub fills: u32,
    pub copies_removed: u32,
    /// How many interference graphs were coloured.
    pub rounds: u32,
    /// By file.
    pub files: Vec<FileStats>,
    /// Whether the allocator proved every colouring the cheapest for its graph.
    pub optimal: bool,
    /// The blocks that are still scheduled but lost operations, in increasing order.
    pub shortened: Vec<BlockId>,
}
