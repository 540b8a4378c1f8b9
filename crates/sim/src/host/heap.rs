//! `malloc` and its kin: a free list for each size class. The records are kept outside the
//! program's memory, so the program cannot damage them.

use super::{Answer, Body, Call, Errno, integer};
use crate::Cause;
use crate::memory::HEAP;
use rustc_hash::FxHashMap;

const ALIGNMENT: u64 = 16;

#[derive(Default)]
pub struct Heap {
    /// The capacity of each block in use, by address.
    live: FxHashMap<u64, u64>,
    /// The addresses of free blocks, by capacity.
    free: FxHashMap<u64, Vec<u64>>,
}

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name {
        "malloc" => |call| call.word().and_then(|size| integer(allocate(call, size, ALIGNMENT)?)),
        "calloc" => calloc,
        "realloc" => realloc,
        "aligned_alloc" => |call| match (call.word()?, call.word()?) {
            (align, size) if align.is_power_of_two() => integer(allocate(call, size, align)?),
            _ => integer(0),
        },
        "free" => |call| call.word().and_then(|address| release(call, address)).and(integer(0)),
        _ => return None,
    })
}

/// Rounds up by at most a quarter, so that freed blocks of similar sizes serve each other.
fn capacity_for(size: u64) -> u64 {
    let step = (1 << size.max(1).ilog2() >> 2).max(ALIGNMENT);
    size.max(1).checked_next_multiple_of(step).unwrap_or(u64::MAX)
}

/// The address of a new block, or 0 if memory has run out.
fn allocate(call: &mut Call, size: u64, align: u64) -> Result<u64, Cause> {
    let (heap, capacity) = (&mut call.host.heap, capacity_for(size));
    let suits = |address: &mut u64| address.is_multiple_of(align);
    let reused = heap.free.get_mut(&capacity).and_then(|list| list.pop_if(suits));
    let fresh = || call.memory.extend(HEAP, capacity, align.max(ALIGNMENT)).ok();
    let Some(address) = reused.or_else(fresh) else {
        return call.set_errno(Errno::NoMemory).and(Ok(0));
    };
    heap.live.insert(address, capacity);
    Ok(address)
}

fn capacity_of(heap: &Heap, address: u64) -> Result<u64, Cause> {
    let misuse = || Cause::Misuse(format!("{address:#x} is not an allocated block"));
    heap.live.get(&address).copied().ok_or_else(misuse)
}

fn release(call: &mut Call, address: u64) -> Result<(), Cause> {
    let heap = &mut call.host.heap;
    if address != 0 {
        let capacity = capacity_of(heap, address)?;
        heap.live.remove(&address);
        heap.free.entry(capacity).or_default().push(address);
    }
    Ok(())
}

fn calloc(call: &mut Call) -> Answer {
    let size = call.word()?.saturating_mul(call.word()?);
    let address = allocate(call, size, ALIGNMENT)?;
    if address != 0 {
        call.memory.bytes_mut(address, size)?.fill(0);
    }
    integer(address)
}

fn realloc(call: &mut Call) -> Answer {
    let (old, size) = (call.word()?, call.word()?);
    let capacity = if old == 0 { 0 } else { capacity_of(&call.host.heap, old)? };
    if capacity == capacity_for(size) {
        return integer(old);
    }
    let new = allocate(call, size, ALIGNMENT)?;
    if new != 0 {
        let contents = call.memory.bytes(old, capacity.min(size))?.to_vec();
        call.memory.write(new, &contents)?;
        release(call, old)?;
    }
    integer(new)
}
