//! A program's memory: four flat segments below 2 GiB, picked by the top bits of an address.
//!
//! Every other address is invalid, the first page and the byte after the last global included.

use crate::Cause;
use std::ops::Range;

/// Where the globals start.
pub const GLOBALS: u64 = 0x1_0000;
/// From here to [`TABLES`] nothing is mapped, so these addresses can stand for code.
pub const CODE: u64 = 0x2000_0000;
/// Where an engine's own read-only data starts: jump tables, function descriptors.
pub const TABLES: u64 = 0x3000_0000;
pub const HEAP: u64 = 0x4000_0000;
/// The address after the stack's last byte.
pub const STACK_TOP: u64 = 0x7fff_0000;

const SEGMENT_BITS: u32 = 29;
const LARGEST_SEGMENT: u64 = (1 << SEGMENT_BITS) - (1 << 20);
const LARGEST_STACK: u64 = 64 << 20;

#[derive(Default)]
struct Segment {
    start: u64,
    bytes: Vec<u8>,
    /// For each byte up to the last constant one, whether it is constant.
    constant: Vec<bool>,
}

impl Segment {
    #[inline]
    fn range(&self, address: u64, bytes: u64) -> Option<Range<usize>> {
        let offset = address.checked_sub(self.start)?;
        let end = offset.checked_add(bytes).filter(|&end| end <= self.bytes.len() as u64)?;
        Some(offset as usize..end as usize)
    }
}

pub struct Memory {
    segments: [Segment; 4],
    limit: u64,
}

#[inline]
fn segment_of(address: u64) -> usize {
    (address >> SEGMENT_BITS) as usize % 4
}

impl Memory {
    /// Memory with only a stack, which takes a quarter of `limit`, up to 64 MiB.
    pub fn new(limit: u64) -> Memory {
        let stack = (limit / 4).min(LARGEST_STACK) & !0xf;
        let starts = [GLOBALS, TABLES, HEAP, STACK_TOP - stack];
        let mut segments = starts.map(|start| Segment { start, ..Segment::default() });
        segments[segment_of(STACK_TOP)].bytes = vec![0; stack as usize];
        Memory { segments, limit }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The lowest address of the stack.
    pub fn stack_floor(&self) -> u64 {
        self.segments[segment_of(STACK_TOP)].start
    }

    /// Adds `size` zero bytes to the segment that starts at `segment` ([`GLOBALS`] or [`HEAP`]),
    /// at a multiple of `align`, and returns their address.
    pub fn extend(&mut self, segment: u64, size: u64, align: u64) -> Result<u64, Cause> {
        let size_of = |address: u64| self.segments[segment_of(address)].bytes.len() as u64;
        let used = size_of(GLOBALS) + size_of(HEAP) + size_of(STACK_TOP);
        let room = (size_of(segment) + self.limit.saturating_sub(used)).min(LARGEST_SEGMENT);
        let address = (segment + size_of(segment)).checked_next_multiple_of(align);
        let end = address.and_then(|address| (address - segment).checked_add(size));
        let end = end.filter(|&end| end <= room).ok_or(Cause::MemoryLimit(self.limit))?;
        self.segments[segment_of(segment)].bytes.resize(end as usize, 0);
        Ok(segment + end - size)
    }

    /// Maps `bytes` at [`TABLES`], read-only. They do not count against the limit, so that the heap
    /// behaves the same with and without them.
    pub fn set_tables(&mut self, bytes: Vec<u8>) {
        let constant = vec![true; bytes.len()];
        self.segments[segment_of(TABLES)] = Segment { start: TABLES, bytes, constant };
    }

    /// Makes bytes constant.
    pub fn protect(&mut self, address: u64, bytes: u64) -> Result<(), Cause> {
        let range = self.locate(address, bytes)?;
        let constant = &mut self.segments[segment_of(address)].constant;
        constant.resize(constant.len().max(range.end), false);
        constant[range].fill(true);
        Ok(())
    }

    #[inline]
    fn locate(&self, address: u64, bytes: u64) -> Result<Range<usize>, Cause> {
        match self.segments[segment_of(address)].range(address, bytes) {
            Some(range) => Ok(range),
            None if bytes == 0 => Ok(0..0),
            None => Err(Cause::OutOfBounds { address, bytes }),
        }
    }

    #[inline]
    pub fn bytes(&self, address: u64, bytes: u64) -> Result<&[u8], Cause> {
        Ok(&self.segments[segment_of(address)].bytes[self.locate(address, bytes)?])
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u64, bytes: u64) -> Result<&mut [u8], Cause> {
        let range = self.locate(address, bytes)?;
        let segment = &mut self.segments[segment_of(address)];
        let marks = segment.constant.get(range.start..range.end.min(segment.constant.len()));
        if marks.is_some_and(|marks| marks.iter().any(|&constant| constant)) {
            return Err(Cause::ReadOnly(address));
        }
        Ok(&mut segment.bytes[range])
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Cause> {
        self.bytes_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }

    /// Reads a little-endian number of at most 8 bytes. `align` is a power of two.
    #[inline]
    pub fn load(&self, address: u64, bytes: u32, align: u64) -> Result<u64, Cause> {
        check_alignment(address, align)?;
        Ok(match *self.bytes(address, bytes.into())? {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            ref bytes => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    /// Writes the low `bytes` bytes of `bits`, at most 8. `align` is a power of two.
    #[inline]
    pub fn store(&mut self, address: u64, bytes: u32, align: u64, bits: u64) -> Result<(), Cause> {
        check_alignment(address, align)?;
        let (target, source) = (self.bytes_mut(address, bytes.into())?, bits.to_le_bytes());
        match target.len() {
            1 => target[0] = source[0],
            4 => target.copy_from_slice(&source[..4]),
            8 => target.copy_from_slice(&source),
            length => target.copy_from_slice(&source[..length]),
        }
        Ok(())
    }

    /// The bytes at `address` before the first zero, or the first `most` of them.
    pub fn string_prefix(&self, address: u64, most: u64) -> Result<&[u8], Cause> {
        let mut length = 0;
        while length < most && self.load(address + length, 1, 1)? != 0 {
            length += 1;
        }
        self.bytes(address, length)
    }

    /// The C string at `address`, without its zero.
    pub fn string(&self, address: u64) -> Result<&[u8], Cause> {
        self.string_prefix(address, u64::MAX)
    }
}

#[inline]
fn check_alignment(address: u64, align: u64) -> Result<(), Cause> {
    if address & (align - 1) == 0 { Ok(()) } else { Err(Cause::Misaligned { address, align }) }
}
