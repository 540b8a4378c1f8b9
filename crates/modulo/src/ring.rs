//! The loop allocator: gives each variable its rotating registers (Rau, Lee, Tirumalai and
//! Schlansker, "Register allocation for software pipelined loops", 1992).
//!
//! A value moves one name along on each pass, so (name, row) is a point on a line that it travels
//! at one point a cycle. A lifetime is an interval of that line whose start has a given row, and
//! allocation packs such intervals end to start. A step of 2 makes two lines.
//!
//! The halves of a register pair travel side by side on two lines, or an odd number of positions
//! apart on one.

use crate::body::Var;
use crate::lifetimes::Lifetime;

/// How many rows the first lifetime of a line is tried in.
const TRIES: usize = 8;

#[derive(Default)]
pub struct Ring {
    /// The position in the rotating registers of each variable at the start of its lifetime.
    pub bases: Vec<(Var, u32)>,
    /// The number of registers, from the first, that the loop names.
    pub size: u32,
}

/// Packs `lifetimes` after the first `reserved` positions of each line.
pub fn allocate(
    lifetimes: &[(Var, Lifetime)],
    pairs: &[[Var; 2]],
    ii: u32,
    step: u32,
    reserved: u32,
) -> Ring {
    let mut rows: Vec<u32> = lifetimes.iter().map(|(_, life)| life.start % ii).collect();
    rows.sort_unstable();
    rows.dedup();
    let mut waiting = vec![Vec::new(); ii as usize];
    lifetimes.iter().for_each(|&entry| waiting[(entry.1.start % ii) as usize].push(entry));
    let attempts = rows.into_iter().take(TRIES).flat_map(|row| {
        [true, false].map(|longest_first| {
            let (ends, ring) = (vec![reserved * ii + row; step as usize], Ring::default());
            let (waiting, parities) = (waiting.clone(), Vec::new());
            Packer { ii, pairs, waiting, ends, parities, ring }.run(longest_first)
        })
    });
    attempts
        .min_by_key(|ring| ring.size)
        .unwrap_or(Ring { bases: Vec::new(), size: reserved * step })
}

struct Packer<'a> {
    ii: u32,
    pairs: &'a [[Var; 2]],
    /// By the row in which they start.
    waiting: Vec<Vec<(Var, Lifetime)>>,
    /// The first free point of each line.
    ends: Vec<u32>,
    /// The variables whose mates are placed, each with the parity of the position that it must have
    /// in its iteration's first cycle.
    parities: Vec<(Var, u32)>,
    ring: Ring,
}

impl Packer<'_> {
    /// The shortest line takes next the lifetime that leaves the least gap, and among those one
    /// whose end another can follow closely.
    fn run(mut self, longest_first: bool) -> Ring {
        while let Some((lane, &end)) = self.ends.iter().enumerate().min_by_key(|(_, end)| **end)
            && let Some(skipped) = self.gap(end)
        {
            let (start, row) = (end + skipped, ((end + skipped) % self.ii) as usize);
            let merit = |(_, (_, life)): &(usize, &(Var, Lifetime))| {
                let length = i64::from(life.end - life.start);
                (if longest_first { 0 } else { self.gap(life.end).unwrap_or(0) }, -length)
            };
            let suiting =
                self.waiting[row].iter().enumerate().filter(|(_, entry)| self.suits(entry, start));
            match suiting.min_by_key(merit) {
                Some((index, _)) => {
                    let entry = self.waiting[row].swap_remove(index);
                    self.place_with_mate(entry, lane, start);
                }
                None => self.ends[lane] = start + 1,
            }
        }
        self.ring.size = self.ring.size.next_multiple_of(self.ends.len() as u32);
        self.ring
    }

    /// The cycles from the point `from` to a row in which a lifetime waits.
    fn gap(&self, from: u32) -> Option<u32> {
        (0..self.ii).find(|gap| !self.waiting[((from + gap) % self.ii) as usize].is_empty())
    }

    fn parity(&self, life: &Lifetime, start: u32) -> u32 {
        (start / self.ii + life.start / self.ii) % 2
    }

    fn suits(&self, (var, life): &(Var, Lifetime), start: u32) -> bool {
        self.parities.iter().all(|(own, parity)| own != var || *parity == self.parity(life, start))
    }

    fn place_with_mate(&mut self, (var, life): (Var, Lifetime), lane: usize, start: u32) {
        let Some(&halves) = self.pairs.iter().find(|halves| halves.contains(&var)) else {
            return self.place((var, life), lane, start);
        };
        let mate = halves[usize::from(halves[0] == var)];
        if self.ends.len() == 1 {
            self.parities.push((mate, 1 - self.parity(&life, start)));
            return self.place((var, life), lane, start);
        }
        let take = |row: &mut Vec<(Var, Lifetime)>| {
            row.iter().position(|entry| entry.0 == mate).map(|index| row.swap_remove(index))
        };
        let mate = self.waiting.iter_mut().find_map(take).expect("the halves share a file");
        let entries = if halves[0] == var { [(var, life), mate] } else { [mate, (var, life)] };
        let ii = i64::from(self.ii);
        let behind = |lane: usize| i64::from(self.ends[lane]) - i64::from(entries[lane].1.start);
        let shift = (behind(0).max(behind(1)) + ii - 1).div_euclid(ii) * ii;
        for (lane, entry) in entries.into_iter().enumerate() {
            self.place(entry, lane, (i64::from(entry.1.start) + shift) as u32);
        }
    }

    fn place(&mut self, (var, life): (Var, Lifetime), lane: usize, start: u32) {
        let position = |point: u32| point / self.ii * self.ends.len() as u32 + lane as u32;
        let last = position(start + life.last_named.max(life.end - 1) - life.start);
        self.ring.bases.push((var, position(start)));
        self.ring.size = self.ring.size.max(last + 1);
        self.ends[lane] = start + life.end - life.start;
    }
}
