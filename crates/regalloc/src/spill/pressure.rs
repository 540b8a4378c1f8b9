//! Evicts values until no point has more of them live than there are registers.
//!
//! This is Belady's rule carried across blocks (after Braun and Hack, CC 2009). The most frequent
//! blocks decide first. The value that goes is the one whose next use is furthest for what its fill
//! and store will cost, and it stays out in the blocks around for as long as that is free.

use super::web::{Act, Span};
use super::{Planner, Web};
use vliw_ir::{BlockId, Groups, Value};
use vliw_target::RegSet;

/// Passes over a web that carry distances and costs round its loops.
const PASSES: usize = 4;
/// Frequencies this close count as equal.
const TOLERANCE: f32 = 1.01;

/// What is estimated for the span that ends at a point.
#[derive(Clone, Copy)]
struct Outlook {
    /// The time from that point to the next use.
    ahead: u32,
    /// The cheapest place for a fill on the dearest path to a use; likewise for a store.
    fill: f32,
    store: f32,
}

struct Candidate<'a> {
    web: &'a Web<'a>,
    /// Empty until the web is first considered.
    outlooks: Vec<Outlook>,
    evicted: Vec<bool>,
    /// A block in which evicting it again needs no further store, or all blocks.
    stored_in: Option<BlockId>,
    stored_at_defs: bool,
}

impl Candidate<'_> {
    fn estimate(&mut self) {
        let web = self.web;
        let mut outlooks =
            vec![Outlook { ahead: u32::MAX / 2, fill: 0.0, store: 0.0 }; web.stops.len()];
        // What a store right after each point would have to cover.
        let mut dirty = vec![0.0f32; web.stops.len()];
        for _ in 0..if web.links.is_empty() { 1 } else { PASSES } {
            for index in (0..web.stops.len()).rev() {
                let on = web
                    .span_after(index)
                    .map(|span| (outlooks[span], web.points[span].time - web.points[index].time));
                let ways =
                    on.into_iter().chain(web.entry_after(index).map(|entry| (outlooks[entry], 0)));
                let (ahead, fill) = match web.stops[index].act {
                    Act::Use | Act::Update => (0, f32::INFINITY),
                    _ => ways.fold((u32::MAX / 2, 0.0f32), |(ahead, fill), (way, time)| {
                        (ahead.min(way.ahead + time), fill.max(way.fill))
                    }),
                };
                (outlooks[index].ahead, outlooks[index].fill) =
                    (ahead, fill.min(web.stops[index].cost));
            }
            for (index, stop) in web.stops.iter().enumerate() {
                outlooks[index].store =
                    if stop.span == Span::None { 0.0 } else { dirty[index - 1].min(stop.cost) };
                dirty[index] = match stop.act {
                    Act::Def | Act::Update => f32::INFINITY,
                    Act::Reload | Act::Stored => 0.0,
                    Act::Use | Act::Pass => web
                        .exits_to(index)
                        .map(|exit| dirty[exit])
                        .fold(outlooks[index].store, f32::max),
                };
            }
        }
        if !web.stores_freely() {
            let defs = web.cost_of_defs();
            outlooks
                .iter_mut()
                .filter(|outlook| outlook.store > 0.0)
                .for_each(|outlook| outlook.store = defs);
        }
        self.outlooks = outlooks;
    }

    /// How much evicting `span` at time `now` gains for what it costs.
    fn merit(&mut self, span: usize, now: u32) -> f32 {
        if self.outlooks.is_empty() {
            self.estimate();
        }
        let (point, outlook) = (&self.web.points[span], self.outlooks[span]);
        let is_stored = self.stored_at_defs || self.stored_in == Some(point.block);
        let cost =
            outlook.fill * self.web.fill_weight() + if is_stored { 0.0 } else { outlook.store };
        (outlook.ahead + (point.time - now)) as f32
            / (cost + 0.01 * point.frequency + f32::MIN_POSITIVE)
    }

    fn evict(&mut self, span: usize) {
        let (web, outlook) = (self.web, self.outlooks[span]);
        self.stored_in = Some(web.points[span].block);
        self.stored_at_defs |= web.cost_of_defs() <= outlook.store * TOLERANCE;
        self.evicted[span] = true;
        self.stay_out_after(span, outlook.fill);
        self.leave_early(span);
    }

    /// Evicts the following spans, up to where a fill would cost more than `fill`.
    fn stay_out_after(&mut self, span: usize, fill: f32) {
        let (web, mut work) = (self.web, vec![span]);
        while let Some(end) = work.pop() {
            let starts = (web.stops[end].act == Act::Pass)
                .then_some(end)
                .into_iter()
                .chain(web.entry_after(end));
            for next in starts.filter_map(|start| web.span_after(start)) {
                if !self.evicted[next]
                    && web.can_evict(next)
                    && self.outlooks[next].fill <= fill * TOLERANCE
                {
                    self.evicted[next] = true;
                    work.push(next);
                }
            }
        }
    }

    /// Evicts the preceding spans in which the value is now of little or no use.
    fn leave_early(&mut self, span: usize) {
        let (web, mut work) = (self.web, vec![span]);
        let (frequency, store) = (web.points[span].frequency, self.outlooks[span].store);
        while let Some(end) = work.pop() {
            let before = (web.stops[end - 1].act == Act::Pass)
                .then_some(end - 1)
                .into_iter()
                .chain(web.exits_to(end - 1));
            for earlier in before.filter(|&earlier| web.can_evict(earlier)) {
                let ways = [Some(earlier), web.entry_after(earlier)]
                    .into_iter()
                    .flatten()
                    .filter_map(|start| web.span_after(start));
                let still_needed = ways
                    .filter(|&way| !self.evicted[way])
                    .map(|way| self.outlooks[way].fill)
                    .fold(0.0, f32::max);
                let is_idle = still_needed * 4.0 < web.points[earlier].frequency.min(frequency);
                if !self.evicted[earlier]
                    && is_idle
                    && self.outlooks[earlier].store <= store * TOLERANCE
                {
                    self.evicted[earlier] = true;
                    work.push(earlier);
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    /// Candidate and point, by number.
    Point(u32, u32),
    /// Only this many registers survive.
    Clobber(usize),
}

/// The spans to evict, for each value that has any. `slack` more values than registers may stay.
pub(super) fn evict(planner: &Planner, slack: usize) -> Vec<(Value, Vec<bool>)> {
    let (function, target) = (planner.code.function, planner.code.target);
    let surviving = |lost: RegSet| (planner.palette.set - lost).len() + slack;
    let (mut candidates, mut moments) = (Vec::new(), Vec::new());
    for (number, &value) in (0..).zip(&planner.ranges.values) {
        let web = planner.web(value);
        let is_machine = function.values[value].reg.is_some();
        let counted = (0..)
            .zip(web.points)
            .filter(|(_, point)| !is_machine || !super::web::rotates(planner.code, point));
        moments.extend(
            counted.map(|(index, point)| (point.block, (point.time, Moment::Point(number, index)))),
        );
        let evicted = vec![false; web.stops.len()];
        candidates.push(Candidate {
            web,
            outlooks: Vec::new(),
            evicted,
            stored_in: None,
            stored_at_defs: false,
        });
    }
    moments.extend(
        planner
            .clobbers
            .iter()
            .map(|&(time, block, lost)| (block, (time, Moment::Clobber(surviving(lost))))),
    );
    moments.sort_unstable_by_key(|moment| moment.1);
    let moments = Groups::new(&moments);
    let mut blocks = function.layout.clone();
    blocks.sort_by(|&a, &b| function.blocks[b].frequency.total_cmp(&function.blocks[a].frequency));
    let mut sweep = Sweep { candidates, resident: Vec::new() };
    for block in blocks {
        let rotates = function.blocks[block].kernel.is_some_and(|kernel| kernel.rotates);
        let lost = if rotates { target.rotating_registers(function) } else { RegSet::default() };
        sweep.run(&moments[block], surviving(lost));
    }
    let evicted =
        sweep.candidates.into_iter().filter(|candidate| candidate.evicted.contains(&true));
    evicted.map(|candidate| (candidate.web.value, candidate.evicted)).collect()
}

struct Sweep<'a> {
    candidates: Vec<Candidate<'a>>,
    /// The spans that are in registers now, by candidate and end.
    resident: Vec<(usize, usize)>,
}

impl Sweep<'_> {
    fn run(&mut self, moments: &[(u32, Moment)], registers: usize) {
        for together in moments.chunk_by(|a, b| a.0 == b.0) {
            let now = together[0].0;
            self.resident
                .retain(|&(number, span)| self.candidates[number].web.points[span].time > now);
            let (mut limit, mut named, mut starting) = (registers, 0, Vec::new());
            for &(_, moment) in together {
                match moment {
                    Moment::Clobber(surviving) => limit = limit.min(surviving),
                    Moment::Point(number, index) => {
                        let Candidate { web, evicted, .. } = &self.candidates[number as usize];
                        let passes = web.stops[index as usize].act == Act::Pass;
                        named += usize::from(!passes);
                        let next = web.span_after(index as usize).filter(|&span| !evicted[span]);
                        if passes { &mut self.resident } else { &mut starting }
                            .extend(next.map(|span| (number as usize, span)));
                    }
                }
            }
            self.reduce(limit.saturating_sub(named), now);
            self.resident.extend(
                starting
                    .into_iter()
                    .filter(|&(number, span)| !self.candidates[number].evicted[span]),
            );
        }
        self.resident.clear();
    }

    fn reduce(&mut self, room: usize, now: u32) {
        let Some(excess) = self.resident.len().checked_sub(room).filter(|&excess| excess > 0)
        else {
            return;
        };
        let mut ranked = Vec::with_capacity(self.resident.len());
        for &(number, span) in &self.resident {
            if self.candidates[number].web.can_evict(span) {
                ranked.push((
                    std::cmp::Reverse(self.candidates[number].merit(span, now).to_bits()),
                    number,
                    span,
                ));
            }
        }
        if excess < ranked.len() {
            ranked.select_nth_unstable(excess);
            ranked.truncate(excess);
        }
        ranked.into_iter().for_each(|(_, number, span)| self.candidates[number].evict(span));
        self.resident.retain(|&(number, span)| !self.candidates[number].evicted[span]);
    }
}
