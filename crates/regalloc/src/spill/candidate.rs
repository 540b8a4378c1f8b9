//! What evicting a web from one span would cost and gain, estimated in linear time.

use super::Web;
use super::web::{Act, Span};
use vliw_ir::BlockId;

/// Passes over a web that carry distances and costs round its loops.
const PASSES: usize = 4;
/// Frequencies this close count as equal.
const TOLERANCE: f32 = 1.01;

/// What is estimated for the span that ends at a point.
#[derive(Clone, Copy)]
struct Outlook {
    /// The time from that point to the next use.
    ahead: u32,
    /// The time that evicting it also frees at the end of its loop.
    behind: u32,
    /// The cheapest place for a fill on the dearest path to a use; likewise for a store.
    fill: f32,
    store: f32,
}

pub(super) struct Candidate<'a> {
    pub web: &'a Web<'a>,
    /// Empty until the web is first considered.
    outlooks: Vec<Outlook>,
    pub evicted: Vec<bool>,
    /// A block in which evicting it again needs no further store, or all blocks.
    stored_in: Option<BlockId>,
    stored_at_defs: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(web: &'a Web<'a>) -> Candidate<'a> {
        let evicted = vec![false; web.stops.len()];
        Candidate { web, outlooks: Vec::new(), evicted, stored_in: None, stored_at_defs: false }
    }

    fn estimate(&mut self) {
        let web = self.web;
        let mut outlooks = vec![
            Outlook { ahead: u32::MAX / 4, behind: 0, fill: 0.0, store: 0.0 };
            web.stops.len()
        ];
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
                    _ => ways.fold((u32::MAX / 4, 0.0f32), |(ahead, fill), (way, time)| {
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
        // A value that leaves at the top of a loop is also out from its last reference in the loop on.
        for &(exit, entry) in web.links.iter().filter(|(exit, entry)| entry < exit) {
            let passing = |index: &usize| {
                web.stops[*index].act == Act::Pass && web.stops[*index].span != Span::None
            };
            let reference = (0..=exit).rev().find(|index| !passing(index)).unwrap_or(0);
            let head = (entry + 1..web.stops.len()).take_while(|&span| {
                web.stops[span].span != Span::None && web.stops[span - 1].act == Act::Pass
            });
            head.for_each(|span| {
                outlooks[span].behind = web.points[exit].time - web.points[reference].time
            });
        }
        if !web.stores_freely() {
            let defs = web.cost_of_defs;
            outlooks
                .iter_mut()
                .filter(|outlook| outlook.store > 0.0)
                .for_each(|outlook| outlook.store = defs);
        }
        self.outlooks = outlooks;
    }

    pub fn cost(&self, span: usize) -> f32 {
        let is_stored = self.stored_at_defs || self.stored_in == Some(self.web.points[span].block);
        let Outlook { fill, store, .. } = self.outlooks[span];
        fill * self.web.fill_weight() + if is_stored { 0.0 } else { store }
    }

    /// How much evicting `span` at time `now` gains for what it costs.
    pub fn merit(&mut self, span: usize, now: u32) -> f32 {
        if self.outlooks.is_empty() {
            self.estimate();
        }
        let (point, Outlook { ahead, behind, .. }) = (&self.web.points[span], self.outlooks[span]);
        (ahead + behind + (point.time - now)) as f32
            / (self.cost(span) + 0.01 * point.frequency + f32::MIN_POSITIVE)
    }

    /// Returns the spans that this evicts.
    pub fn evict(&mut self, span: usize) -> Vec<usize> {
        let (web, outlook) = (self.web, self.outlooks[span]);
        self.stored_in = Some(web.points[span].block);
        self.stored_at_defs |= web.cost_of_defs <= outlook.store * TOLERANCE;
        self.evicted[span] = true;
        let mut spans = vec![span];
        self.stay_out_after(&mut spans, outlook.fill);
        self.leave_early(&mut spans);
        spans
    }

    /// Evicts the following spans, up to where a fill would cost more than `fill`.
    fn stay_out_after(&mut self, spans: &mut Vec<usize>, fill: f32) {
        let (web, mut work) = (self.web, vec![spans[0]]);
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
                    spans.push(next);
                }
            }
        }
    }

    /// Evicts the preceding spans in which the value is now of little or no use.
    fn leave_early(&mut self, spans: &mut Vec<usize>) {
        let span = spans[0];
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
                    spans.push(earlier);
                }
            }
        }
    }
}
