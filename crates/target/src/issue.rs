//! Units, classes, latencies and the formats of wide instructions.

use crate::schema::{Interlocks, Order, Position, Use};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);
entity_impl!(ClassId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(u32);
entity_impl!(UnitId);

/// The most units, and so slots in a wide instruction.
pub const MOST_UNITS: usize = 32;
pub const MOST_PORTS: usize = 16;
pub(crate) const USES: usize = 5;

/// A count for each of the machine's ports.
pub type Ports = [u8; MOST_PORTS];

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// One bit for each unit that can issue it.
    pub units: u32,
    /// The clusters of those units; just `None` unless each is in one.
    pub clusters: Vec<Option<u8>>,
    pub latency: u32,
    /// Its latency to the slowest consumer.
    pub(crate) longest: u32,
    /// How many such operations one cycle can issue.
    pub(crate) throughput: f32,
    pub ports: Ports,
    /// What it still takes in each cycle after its first.
    pub busy: Vec<Ports>,
    pub position: Position,
    pub guardable: bool,
    /// Whether the hardware waits for its results.
    pub interlocked: bool,
    pub taken_penalty: u32,
    pub delay_slots: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FilePort {
    pub file: vliw_ir::FileId,
    pub writes: bool,
    pub port: usize,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub name: String,
    pub cluster: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub unit: UnitId,
    /// What fills it when it is empty; nothing on a machine without bundles.
    pub nop: Option<String>,
    /// Set on the first slot of a bundle.
    pub template: Option<String>,
}

/// One shape of wide instruction: a sequence of bundles, or else all the units side by side.
#[derive(Clone, Debug)]
pub struct Format {
    pub slots: Vec<Slot>,
    /// One bit for the unit of each slot.
    pub units: u32,
    /// For each class, one bit for each slot that it may take.
    pub(crate) class_slots: Vec<u32>,
    /// For each cluster, one bit for each slot that is in it or in none.
    pub(crate) cluster_slots: Vec<u32>,
}

impl Format {
    pub fn issues(&self, class: ClassId) -> bool {
        self.class_slots[class.index()] != 0
    }

    pub fn accepts(&self, slot: u8, class: ClassId) -> bool {
        self.class_slots[class.index()] >> slot & 1 != 0
    }
}

#[derive(Clone, Debug)]
pub struct Issue {
    pub order: Order,
    pub most_operations: u32,
    pub interlocks: Option<Interlocks>,
    pub units: PrimaryMap<UnitId, Unit>,
    pub clusters: u8,
    pub classes: PrimaryMap<ClassId, Class>,
    /// Shortest first.
    pub formats: Vec<Format>,
    pub port_names: Vec<String>,
    pub capacity: Ports,
    pub guard_ports: Ports,
    /// A literal takes `literal_ports` for each `literal_bits` of its size.
    pub literal_bits: u32,
    pub literal_ports: Ports,
    /// The most delay slots that any transfer has.
    pub most_delay_slots: u32,
    /// The ports that count the reads and the writes of a file, for each file that has a limit.
    pub(crate) file_ports: Vec<FilePort>,
    pub conflicts: Vec<[(ClassId, UnitId); 2]>,
    pub(crate) latencies: Vec<u8>,
}

impl Issue {
    pub(crate) fn latency_index(&self, from: ClassId, to: ClassId, used_as: Use) -> usize {
        ((from.index() * self.classes.len() + to.index()) * USES + used_as as usize) * 2
    }

    /// Cycles from the issue of a producer to the first in which a consumer may read its result.
    #[inline]
    pub fn latency(&self, from: ClassId, to: ClassId, used_as: Use, crosses_clusters: bool) -> u32 {
        self.latencies[self.latency_index(from, to, used_as) + usize::from(crosses_clusters)].into()
    }

    /// The latency of a producer to its slowest consumer.
    pub fn longest_latency(&self, from: ClassId) -> u32 {
        self.classes[from].longest
    }

    /// The unit that a slot issues to.
    pub fn unit(&self, format: u16, slot: u8) -> UnitId {
        self.formats[usize::from(format)].slots[usize::from(slot)].unit
    }

    /// Whether a value that goes from one unit to the other changes cluster.
    #[inline]
    pub fn crosses(&self, from: UnitId, to: UnitId) -> bool {
        self.units[from].cluster.zip(self.units[to].cluster).is_some_and(|(a, b)| a != b)
    }

    /// The cycles that the busiest units or ports need for so many operations of each class.
    pub fn least_cycles(&self, counts: &[u32]) -> f32 {
        let used = || self.classes.values().zip(counts).filter(|(_, count)| **count > 0);
        let by_units = used().map(|(own, _)| {
            let rivals = used().filter(|(class, _)| class.units & !own.units == 0);
            rivals.map(|(_, count)| count).sum::<u32>() as f32 / own.units.count_ones() as f32
        });
        let by_ports = (0..self.port_names.len()).map(|port| {
            let taken = used().map(|(class, count)| count * u32::from(class.ports[port]));
            taken.sum::<u32>() as f32 / f32::from(self.capacity[port].max(1))
        });
        by_units.chain(by_ports).fold(0.0, f32::max)
    }

    /// The most operations that one cycle can issue.
    pub fn width(&self) -> u32 {
        let widest = self.formats.iter().map(|format| format.slots.len() as u32).max();
        widest.unwrap_or(1).min(self.most_operations)
    }
}
