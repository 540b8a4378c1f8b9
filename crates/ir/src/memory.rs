//! What is known of a memory access. The facts travel with the operation through every pass, so a
//! scheduler needs no analysis of machine address arithmetic.

use crate::{Symbol, Type};

/// The object that an address points into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Region {
    #[default]
    Unknown,
    /// Reached from an ordinary parameter, so neither a stack slot nor a `restrict` object.
    Parameter,
    Global(Symbol),
    /// A stack slot or `restrict` object whose address an `Unknown` pointer may hold.
    Escaped(u32),
    /// A stack slot or `restrict` object that no other pointer reaches.
    Private(u32),
    /// Never written while the function runs.
    Constant,
    /// The spill area, which no call touches. [`Affine::offset`] is from the stack pointer.
    Spill,
}

/// An address as `base + offset + stride * iteration`, with `base` fixed but unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    /// Accesses of one block with equal numbers have the same base and stride.
    pub base: u32,
    pub offset: i32,
    /// The step for each trip round a single-block loop. `None` if the base may change.
    pub stride: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub bytes: u8,
    /// The address is a multiple of this.
    pub align: u8,
    pub volatile: bool,
    /// The address is valid even when the operation's guard is false or its block is left early.
    pub safe: bool,
    pub region: Region,
    /// Accesses with different non-zero types never overlap (type-based alias analysis).
    pub alias_type: u32,
    /// A record type and an offset in it: different fields of one type never overlap.
    pub field: Option<(u32, u32)>,
    /// The number of the run-time overlap test that the next two fields speak of.
    pub test: u16,
    /// The groups that the test put this access in, one bit each.
    pub group: u16,
    /// The groups that the test showed this access never to overlap.
    pub apart: u16,
    /// Each trip round its single-block loop moves the address by one fixed, unknown step of at
    /// least this many bytes.
    pub least_stride: u16,
    pub affine: Option<Affine>,
}

impl Access {
    /// A naturally aligned access of which nothing else is known.
    pub fn of(ty: Type) -> Access {
        let bytes = ty.bytes() as u8;
        Access { bytes, align: bytes.next_power_of_two(), ..Access::default() }
    }

    /// Whether the two never touch the same byte, wherever and whenever they run.
    pub fn is_disjoint(&self, other: &Access) -> bool {
        let types = self.alias_type != 0 && other.alias_type != 0;
        let fields = self.field.zip(other.field).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1);
        self.region.is_disjoint(other.region)
            || (types && self.alias_type != other.alias_type)
            || fields
            || (self.test == other.test
                && (self.group & other.apart) | (other.group & self.apart) != 0)
    }

    /// Whether `later`, in the same block but `distance` trips on, may touch one of these bytes.
    pub fn may_overlap(&self, later: &Access, distance: u32) -> bool {
        self.first_overlap(later, distance) == Some(distance)
    }

    /// The least distance in trips, from `least` on, at which `later` may touch one of these bytes.
    pub fn first_overlap(&self, later: &Access, least: u32) -> Option<u32> {
        if self.is_disjoint(later) {
            return None;
        }
        let Some((a, b)) = self.affine.zip(later.affine).filter(|(a, b)| a.base == b.base) else {
            return Some(least);
        };
        // They overlap when `low < gap + stride * distance < high`.
        let gap = i64::from(b.offset) - i64::from(a.offset);
        let (low, high) = (-i64::from(later.bytes), i64::from(self.bytes));
        let overlaps = |gap: i64| low < gap && gap < high;
        let Some(stride) = a.stride.map(i64::from) else {
            let span = gap.abs() + i64::from(self.bytes.max(later.bytes));
            let distance = if overlaps(gap) { least } else { least.max(1) };
            return (distance == 0 || span > self.least_stride.into()).then_some(distance);
        };
        let shortfall = if stride > 0 { low - gap } else { gap - high };
        let reached = if stride == 0 { 0 } else { shortfall.div_euclid(stride.abs()) + 1 };
        let distance = reached.max(least.into());
        overlaps(gap + stride * distance).then(|| u32::try_from(distance).unwrap_or(u32::MAX))
    }
}

impl Region {
    pub fn is_disjoint(self, other: Region) -> bool {
        use Region::{Constant, Global, Parameter, Private, Spill, Unknown};
        match (self, other) {
            (Constant, _) | (_, Constant) => true,
            (Private(_) | Spill, _) | (_, Private(_) | Spill) => self != other,
            (Unknown, _) | (_, Unknown) | (Parameter, Global(_)) | (Global(_), Parameter) => false,
            _ => self != other,
        }
    }
}
