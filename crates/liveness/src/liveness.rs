//! Liveness under predicates (Bokhanko's dissertation, section 2.2.1).
//!
//! A guarded definition does not end a lifetime going backwards, unless it is a *first definition*:
//! one after which, with its guard false, no earlier value can be read.

use crate::events::Events;
use crate::partition::clears;
use crate::{Condition, Event, Partition, first_defs, live_in};
use vliw_cfg::Groups;
use vliw_ir::{BlockId, EntityRef, EntitySet, Function, Op, Value};
use vliw_target::{RegSet, Target};

/// How much is known of guards, weakest first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    /// A guarded definition never kills.
    Plain,
    /// First definitions are found from equal and complementary guards alone.
    FirstDef,
    /// First definitions are found with the partition graph.
    FirstDefExact,
    /// As `FirstDefExact`; and values that are live under disjoint conditions do not interfere.
    #[default]
    Partition,
}

/// A snapshot: it goes stale when operations are added or moved.
///
/// Constant registers are never live. A rotating kernel counts as writing every register that it
/// rotates, and as reading none of them. Except in [`Mode::Plain`], a value that is not a machine
/// register is live only where a definition of it can reach.
#[derive(Clone, Debug)]
pub struct Liveness {
    events: Events,
    live_in: Groups<BlockId, Value>,
    /// For each block that has a guarded definition.
    partitions: Vec<Option<Box<Partition>>>,
    /// For each such block and each operation, one bit for each result that it kills.
    kills: Vec<Vec<u64>>,
}

impl Liveness {
    pub fn new(function: &Function, target: &Target, mode: Mode) -> Liveness {
        Liveness::with_temporaries(function, target, mode, &EntitySet::new())
    }

    /// As [`Liveness::new`], given the promise that none of `temporaries` carries anything into a
    /// block.
    pub fn with_temporaries(
        function: &Function,
        target: &Target,
        mode: Mode,
        temporaries: &EntitySet<Value>,
    ) -> Liveness {
        let mut partitions = vec![None; function.blocks.len()];
        for &block in &function.layout {
            let ops = &function.blocks[block].ops;
            if ops.iter().any(|op| is_conditional(op) && !op.results.is_empty()) {
                let build = if mode > Mode::FirstDef { Partition::new } else { Partition::shallow };
                partitions[block.index()] = Some(Box::new(build(function, target, ops)));
            }
        }
        let rotating = target.rotating_registers(function);
        let events = Events::new(function, target);
        let code = Code {
            events: &events,
            function,
            target,
            mode,
            temporaries,
            partitions: &partitions,
            rotating,
        };
        let live_in = live_in::solve(&code);
        let kills = first_defs::mark(&code, &live_in);
        Liveness { events, live_in, partitions, kills }
    }

    /// The values that may be read after entering `block`, in increasing order.
    pub fn live_in(&self, block: BlockId) -> &[Value] {
        &self.live_in[block]
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.live_in[block].binary_search(&value).is_ok()
    }

    /// Whether nothing that result number `result` of operation number `op` held before can be read
    /// afterwards: the operation always writes it, or is a first definition of it.
    #[inline]
    pub fn kills(&self, block: BlockId, op: usize, result: usize) -> bool {
        self.kills[block.index()]
            .get(op)
            .is_none_or(|bits| bits.unbounded_shr(result as u32) & 1 != 0)
    }

    /// What the operations of `block` do, in the order in which the machine does it.
    pub fn events(&self, block: BlockId) -> &[Event] {
        self.events.of(block)
    }

    /// The partition graph of a block that has a guarded definition.
    pub fn partition(&self, block: BlockId) -> Option<&Partition> {
        self.partitions[block.index()].as_deref()
    }
}

pub(crate) fn is_conditional(op: &Op) -> bool {
    op.guard.is_some() || op.hold.is_some()
}

/// The function under analysis, as its mode sees it.
pub(crate) struct Code<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub events: &'a Events,
    pub mode: Mode,
    pub temporaries: &'a EntitySet<Value>,
    pub partitions: &'a [Option<Box<Partition>>],
    pub rotating: RegSet,
}

impl Code<'_> {
    pub fn partition(&self, block: BlockId) -> Option<&Partition> {
        self.partitions[block.index()].as_deref()
    }

    /// Whether `block` is a kernel that rotates the register `value`.
    pub fn rotates(&self, block: BlockId, value: Value) -> bool {
        self.function.values[value].reg.is_some_and(|reg| self.rotating.contains(reg))
            && self.function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates)
    }

    /// At most when operation number `index` writes `result`.
    pub fn surely_writes(&self, block: BlockId, index: usize, op: &Op, result: Value) -> Condition {
        match self.partition(block) {
            _ if op.hold.is_some() => Condition::NEVER,
            Some(partition) if op.guard.is_some() && !clears(self.function, op, result) => {
                if self.mode == Mode::Plain { Condition::NEVER } else { partition.condition(index) }
            }
            _ => Condition::ALWAYS,
        }
    }
}
