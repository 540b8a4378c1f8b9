//! The loop allocator: gives each variable its rotating registers (Rau, Lee, Tirumalai and
//! Schlansker, "Register allocation for software pipelined loops", 1992).
//!
//! A value moves one name along on each pass, so (name, row) is a point on a line that it travels
//! at one point a cycle. A lifetime is an interval of that line whose start has a given row, and
//! allocation packs such intervals end to start. A step of 2 makes two lines.

use crate::body::Var;
use crate::lifetimes::Lifetime;

/// How many rows the first lifetime of a line is tried in.
const TRIES: usize = 8;

pub struct Ring {
    /// The position in the rotating registers of each variable at the start of its lifetime.
    pub bases: Vec<(Var, u32)>,
    /// The number of registers, from the first, that the loop names.
    pub size: u32,
}

/// Packs `lifetimes` after the first `reserved` positions of each line.
pub fn allocate(lifetimes: &[(Var, Lifetime)], ii: u32, step: u32, reserved: u32) -> Ring {
    let mut rows: Vec<u32> = lifetimes.iter().map(|(_, life)| life.start % ii).collect();
    rows.sort_unstable();
    rows.dedup();
    let attempts = rows.into_iter().take(TRIES).flat_map(|row| {
        [true, false].map(|long| pack(lifetimes, ii, step, reserved * ii + row, long))
    });
    attempts
        .min_by_key(|ring| ring.size)
        .unwrap_or(Ring { bases: Vec::new(), size: reserved * step })
}

/// The shortest line takes next the lifetime that leaves the least gap, and among those one whose
/// end another can follow closely.
fn pack(
    lifetimes: &[(Var, Lifetime)],
    ii: u32,
    step: u32,
    origin: u32,
    longest_first: bool,
) -> Ring {
    let mut by_row: Vec<Vec<(Var, Lifetime)>> = vec![Vec::new(); ii as usize];
    lifetimes.iter().for_each(|&entry| by_row[(entry.1.start % ii) as usize].push(entry));
    let gap = |by_row: &[Vec<_>], from: u32| {
        (0..ii).find(|gap| !by_row[((from + gap) % ii) as usize].is_empty())
    };
    let mut ends = vec![origin; step as usize];
    let mut ring = Ring { bases: Vec::new(), size: 0 };
    while let Some((lane, &end)) = ends.iter().enumerate().min_by_key(|(_, end)| **end)
        && let Some(skipped) = gap(&by_row, end)
    {
        let (start, row) = (end + skipped, ((end + skipped) % ii) as usize);
        let merit = |(_, (_, life)): &(usize, &(Var, Lifetime))| {
            let length = i64::from(life.end - life.start);
            (if longest_first { 0 } else { gap(&by_row, life.end).unwrap_or(0) }, -length)
        };
        let chosen = by_row[row].iter().enumerate().min_by_key(merit).map_or(0, |(index, _)| index);
        let (var, life) = by_row[row].swap_remove(chosen);
        let position = |point: u32| point / ii * step + lane as u32;
        ring.bases.push((var, position(start)));
        ring.size =
            ring.size.max(position(start + life.last_named.max(life.end - 1) - life.start) + 1);
        ends[lane] = start + life.end - life.start;
    }
    ring.size = ring.size.next_multiple_of(step);
    ring
}
