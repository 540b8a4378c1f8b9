//! Places the stores and fills of one web, given the spans that it is evicted from.
//!
//! Fills are the cheapest cut between those spans and the uses, as late as can be. Stores follow the
//! definitions that reach a fill, or else are the cheapest cut between the two, as early as can be.

use super::cut::Network;
use super::web::{Act, Home, Span, Web};
use crate::ranges::Point;
use petgraph::unionfind::UnionFind;
use vliw_ir::Value;

/// Where stores may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stores {
    AfterDefs,
    /// Wherever is cheapest, if the web allows that.
    Anywhere,
}

/// What happens at one point of the web.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub point: Point,
    pub act: Act,
    pub fill_before: bool,
    pub store_after: bool,
    /// The piece that holds the value here, if any does.
    pub piece: Option<usize>,
}

pub(crate) struct Plan {
    pub(super) value: Value,
    pub(super) home: Home,
    pub(super) steps: Vec<Step>,
    /// That of its pieces.
    pub(super) generation: u8,
    pub(super) partial: bool,
    /// Whether a store takes the guard of the definition before it.
    pub(super) guards_stores: bool,
    pub(super) cost: f32,
}

impl Plan {
    /// `evicted` has an entry for each span, by the number of its end.
    pub(super) fn new(web: &Web, mut evicted: Vec<bool>, stores: Stores) -> Plan {
        for index in (0..web.stops.len()).filter(|&index| web.stops[index].act == Act::Reload) {
            web.span_after(index).into_iter().for_each(|span| evicted[span] = true);
        }
        let anywhere = web.written_in_kernel || (stores == Stores::Anywhere && web.stores_freely());
        let guards_stores = !anywhere && !matches!(web.home, Home::Word);
        let mut placer = Placer { web, evicted, guards_stores, fills: Vec::new() };
        placer.place_fills();
        let wanted = placer.wanted_at_home();
        let stores = match web.home {
            Home::Constant(_) => vec![false; web.stops.len()],
            _ if anywhere => placer.cheapest_stores(&wanted),
            _ => {
                (0..web.stops.len()).map(|index| wanted[index] && placer.is_source(index)).collect()
            }
        };
        let pieces = placer.pieces(&stores);
        let step = |(index, &point)| Step {
            point,
            act: web.stops[index as usize].act,
            fill_before: placer.fills[index as usize],
            store_after: stores[index as usize],
            piece: pieces[index as usize],
        };
        let steps = (0u32..).zip(web.points).map(step).collect();
        let (value, home, generation, partial) =
            (web.value, web.home.clone(), web.generation + 1, web.partial);
        Plan { value, home, steps, generation, partial, guards_stores, cost: placer.cost(&stores) }
    }
}

struct Placer<'a> {
    web: &'a Web<'a>,
    evicted: Vec<bool>,
    guards_stores: bool,
    /// By span.
    fills: Vec<bool>,
}

impl Placer<'_> {
    fn spans(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.web.stops.len()).filter(|&index| self.web.stops[index].span != Span::None)
    }

    /// A store under the definition's own guard leaves the old value at home, so needs no fill.
    fn reads(&self, index: usize) -> bool {
        let stop = &self.web.stops[index];
        stop.act == Act::Use || (stop.act == Act::Update && !self.guards_stores)
    }

    fn is_source(&self, index: usize) -> bool {
        let stop = &self.web.stops[index];
        matches!(stop.act, Act::Def | Act::Update) && !stop.unchecked
    }

    /// Whether the register keeps its contents through a span.
    fn carries(&self, span: usize) -> bool {
        self.web.stops[span].span != Span::None && !self.evicted[span] && !self.fills[span]
    }

    fn place_fills(&mut self) {
        let (web, count) = (self.web, self.web.stops.len());
        let mut network = Network::new(count);
        network.sinks.extend((0..count).filter(|&index| self.reads(index)));
        for span in self.spans().filter(|&span| self.evicted[span] || !self.reads(span - 1)) {
            network.add((!self.evicted[span]).then_some(span - 1), span, web.stops[span].cost);
        }
        web.links.iter().for_each(|&(exit, entry)| network.add(Some(exit), entry, f32::INFINITY));
        let in_register = network.cut();
        let is_cut = |span: usize| {
            web.stops[span].span == Span::Open
                && in_register[span]
                && (self.evicted[span] || !in_register[span - 1])
        };
        self.fills = (0..count).map(is_cut).collect();
    }

    /// Marks `seeds` and the points that lead to them, leaving a point by its span if that `passes`.
    fn spread_back(
        &self,
        seeds: impl Iterator<Item = usize>,
        passes: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let (mut marked, mut work) = (vec![false; self.web.stops.len()], seeds.collect::<Vec<_>>());
        while let Some(index) = work.pop() {
            if std::mem::replace(&mut marked[index], true) {
                continue;
            }
            match self.web.stops[index].span {
                Span::None if self.web.stops[index].act == Act::Pass => {
                    work.extend(self.web.exits_to(index))
                }
                Span::None => {}
                _ => work.extend(passes(index).then_some(index - 1)),
            }
        }
        marked
    }

    /// For each point, whether what the value is right after it must later be found at home.
    fn wanted_at_home(&self) -> Vec<bool> {
        let stops = &self.web.stops;
        let seeds = self.spans().filter(|&span| self.fills[span] || stops[span].act == Act::Stored);
        self.spread_back(seeds.map(|span| span - 1), |index| {
            self.guards_stores || !self.is_source(index)
        })
    }

    /// For each point, whether some path gets there with the value at home only.
    fn absent(&self) -> Vec<bool> {
        let web = self.web;
        let mut absent = vec![false; web.stops.len()];
        let mut work: Vec<usize> =
            self.spans().filter(|&span| self.evicted[span] && !self.fills[span]).collect();
        while let Some(index) = work.pop() {
            if !std::mem::replace(&mut absent[index], true) {
                work.extend(web.span_after(index).filter(|&span| !self.fills[span]));
                work.extend(web.entry_after(index));
            }
        }
        absent
    }

    /// The flow runs against the code, from where the register is given up to the definitions.
    fn cheapest_stores(&self, wanted: &[bool]) -> Vec<bool> {
        let (web, absent) = (self.web, self.absent());
        let mut network = Network::new(web.stops.len());
        network.sinks.extend((0..web.stops.len()).filter(|&index| self.is_source(index)));
        let holds =
            |index: usize| wanted[index] && !absent[index] && web.stops[index].act != Act::Reload;
        let ends_here = |span: usize| !self.carries(span) || web.stops[span].act == Act::Stored;
        let matters = |&span: &usize| {
            holds(span - 1) && (ends_here(span) || (wanted[span] && !self.is_source(span)))
        };
        for span in self.spans().filter(matters) {
            network.add((!ends_here(span)).then_some(span), span - 1, web.stops[span].cost);
        }
        for &(exit, entry) in
            web.links.iter().filter(|&&(exit, entry)| holds(exit) && wanted[entry])
        {
            network.add((!absent[entry]).then_some(entry), exit, f32::INFINITY);
        }
        let dirty = network.cut();
        let mut stores = vec![false; web.stops.len()];
        for span in self.spans().filter(matters) {
            stores[span - 1] = dirty[span - 1] && (ends_here(span) || !dirty[span]);
        }
        stores
    }

    /// Numbers the connected stretches in which the value is in a register.
    fn pieces(&self, stores: &[bool]) -> Vec<Option<usize>> {
        let (web, count) = (self.web, self.web.stops.len());
        let seeds = (0..count).filter(|&index| self.reads(index) || stores[index]);
        // A definition that only its own guarded store reads needs nothing before it.
        let only_stored = |index: usize| self.guards_stores && web.stops[index].act == Act::Update;
        let needed =
            self.spread_back(seeds.filter(|&index| !only_stored(index)), |span| self.carries(span));
        let mut pieces = UnionFind::new(count);
        for index in (0..count)
            .filter(|&index| (needed[index] && self.carries(index)) || web.stops[index].tied)
        {
            pieces.union(index - 1, index);
        }
        for &(exit, entry) in web.links.iter().filter(|link| needed[link.1]) {
            pieces.union(exit, entry);
        }
        let is_held = |index: usize| {
            needed[index]
                || self.fills[index]
                || matches!(web.stops[index].act, Act::Def | Act::Update)
        };
        (0..count).map(|index| is_held(index).then(|| pieces.find_mut(index))).collect()
    }

    fn cost(&self, stores: &[bool]) -> f32 {
        let (stops, points) = (&self.web.stops, self.web.points);
        let fills: f32 =
            self.spans().filter(|&span| self.fills[span]).map(|span| stops[span].cost).sum();
        let store = |index: usize| {
            self.web.span_after(index).map_or(points[index].frequency, |span| stops[span].cost)
        };
        fills * self.web.fill_weight()
            + (0..stops.len()).filter(|&index| stores[index]).map(store).sum::<f32>()
    }
}
