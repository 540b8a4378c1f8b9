//! Evicts values until no point has more of them live than there are registers.
//!
//! This is Belady's rule carried across blocks (after Braun and Hack, CC 2009). The most frequent
//! blocks decide first. The value that goes is the one whose next use is furthest for what its fill
//! and store will cost, and it stays out in the blocks around for as long as that is free. At the
//! end, an eviction that later ones made needless is taken back.

use super::Planner;
use super::candidate::Candidate;
use super::room::Room;
use super::web::{Act, Span, rotates};
use std::cmp::Reverse;
use std::ops::Range;
use vliw_ir::{BlockId, Groups, Value};
use vliw_target::RegSet;

/// The spans to evict, for each value that has any. `slack` more values than registers may stay.
pub(super) fn evict(planner: &Planner, slack: usize) -> Vec<(Value, Vec<bool>)> {
    let candidates: Vec<Candidate> =
        planner.ranges.values.iter().map(|&value| Candidate::new(planner.web(value))).collect();
    let room = room(planner, &candidates, slack as i32);
    let function = planner.code.function;
    let is_crowded =
        |&block: &BlockId| room[planner.ranges.times(block)].iter().any(|&room| room < 0);
    let mut crowded: Vec<BlockId> = function.layout.iter().copied().filter(is_crowded).collect();
    crowded.sort_by(|&a, &b| function.blocks[b].frequency.total_cmp(&function.blocks[a].frequency));
    let spans = open_spans(&candidates, &room);
    let mut sweep = Sweep { candidates, room: Room::new(room), evictions: Vec::new() };
    for block in crowded {
        sweep.relieve(planner.ranges.times(block), &spans[block]);
    }
    sweep.take_back();
    let evicted =
        sweep.candidates.into_iter().filter(|candidate| candidate.evicted.contains(&true));
    evicted.map(|candidate| (candidate.web.value, candidate.evicted)).collect()
}

/// The times at which a value needs its register only because of the span that ends at `end`.
fn inside(candidate: &Candidate, end: usize) -> Range<usize> {
    let time = |index: usize| candidate.web.points[index].time as usize;
    time(end - 1) + usize::from(candidate.web.stops[end - 1].act != Act::Pass)..time(end)
}

/// For each time, how many more values could be live then.
fn room(planner: &Planner, candidates: &[Candidate], slack: i32) -> Vec<i32> {
    let (function, ranges) = (planner.code.function, planner.ranges);
    let lost = |lost: RegSet| (planner.palette.set & lost).len() as i32;
    let last = function.layout[function.layout.len() - 1];
    let mut changes = vec![0; ranges.times(last).end + 1];
    changes[0] = planner.palette.registers.len() as i32 + slack;
    let mut take = |times: Range<usize>, count: i32| {
        changes[times.start] -= count;
        changes[times.end] += count;
    };
    for candidate in candidates {
        let is_machine = function.values[candidate.web.value].reg.is_some();
        for (index, (point, stop)) in
            candidate.web.points.iter().zip(&candidate.web.stops).enumerate()
        {
            let (time, counts) =
                (point.time as usize, i32::from(!is_machine || !rotates(planner.code, point)));
            take(time..time + usize::from(stop.act != Act::Pass), counts);
            // A machine register that is live where it is destroyed is a result there: count it once.
            if stop.span != Span::None
                && !(is_machine
                    && planner.is_destroyed_at(candidate.web.points[index - 1].time + 1))
            {
                take(inside(candidate, index), counts);
            }
        }
    }
    for &(time, destroyed) in &planner.clobbers {
        take(time as usize..time as usize + 1, lost(destroyed));
    }
    let rotating = planner.code.target.rotating_registers(function);
    let kernels = || {
        function
            .layout
            .iter()
            .copied()
            .filter(|&block| function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates))
    };
    kernels().for_each(|block| take(ranges.times(block), lost(rotating)));
    (1..changes.len()).for_each(|time| changes[time] += changes[time - 1]);
    // A value that crosses a call as well as a kernel has only the registers that survive both.
    let safest = (planner.palette.set - rotating - planner.code.target.convention.scratch).len()
        as i32
        + slack;
    for block in kernels() {
        let live = planner
            .code
            .liveness
            .live_in(block)
            .iter()
            .filter(|&&value| function.values[value].reg.is_none());
        let crossing = live.filter(|&&value| planner.crosses_call(value)).count() as i32;
        changes[ranges.times(block)]
            .iter_mut()
            .filter(|_| crossing > safest)
            .for_each(|room| *room = (*room).min(safest - crossing));
    }
    changes
}

/// By block, the spans that could be evicted and cover a crowded time.
fn open_spans(candidates: &[Candidate], room: &[i32]) -> Groups<BlockId, (usize, usize)> {
    let mut crowded_before = vec![0u32; room.len() + 1];
    (0..room.len()).for_each(|time| {
        crowded_before[time + 1] = crowded_before[time] + u32::from(room[time] < 0)
    });
    let mut spans = Vec::new();
    for (number, candidate) in candidates.iter().enumerate() {
        let helps = |&span: &usize| {
            let times = inside(candidate, span);
            crowded_before[times.start] < crowded_before[times.end]
        };
        let open = (0..candidate.evicted.len())
            .filter(|&span| candidate.web.can_evict(span))
            .filter(helps);
        spans.extend(open.map(|span| (candidate.web.points[span].block, (number, span))));
    }
    Groups::new(&spans)
}

struct Eviction {
    candidate: usize,
    spans: Vec<usize>,
    cost: f32,
}

struct Sweep<'a> {
    candidates: Vec<Candidate<'a>>,
    room: Room,
    evictions: Vec<Eviction>,
}

impl Sweep<'_> {
    /// `spans` are those of one block, by candidate and end.
    fn relieve(&mut self, times: Range<usize>, spans: &[(usize, usize)]) {
        if self.room.has(times.clone(), 0) {
            return;
        }
        let mut waiting: Vec<_> = spans
            .iter()
            .map(|&(number, span)| (inside(&self.candidates[number], span), number, span))
            .collect();
        waiting.sort_by_key(|(times, ..)| Reverse(times.start));
        let mut resident = Vec::new();
        for now in times {
            let Ok(excess @ 1..) = usize::try_from(-self.room.at(now)) else { continue };
            resident
                .extend(std::iter::from_fn(|| waiting.pop_if(|(times, ..)| times.start <= now)));
            resident.retain(|(times, number, span)| {
                times.end > now && !self.candidates[*number].evicted[*span]
            });
            let rank = |&(_, number, span): &(_, usize, usize)| {
                (Reverse(self.candidates[number].merit(span, now as u32).to_bits()), number, span)
            };
            let mut ranked: Vec<_> = resident.iter().map(rank).collect();
            ranked.sort_unstable();
            ranked.into_iter().take(excess).for_each(|(_, number, span)| self.evict(number, span));
        }
    }

    fn evict(&mut self, number: usize, span: usize) {
        let candidate = &mut self.candidates[number];
        let (cost, spans) = (candidate.cost(span), candidate.evict(span));
        spans.iter().for_each(|&span| self.room.add(inside(candidate, span), 1));
        self.evictions.push(Eviction { candidate: number, spans, cost });
    }

    fn take_back(&mut self) {
        self.evictions.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        for Eviction { candidate, spans, .. } in &self.evictions {
            let candidate = &mut self.candidates[*candidate];
            if spans.iter().all(|&span| self.room.has(inside(candidate, span), 1)) {
                for &span in spans {
                    self.room.add(inside(candidate, span), -1);
                    candidate.evicted[span] = false;
                }
            }
        }
    }
}
