//! Spilling only where a value meets the holders of one register.
//!
//! Interference region spilling (Bergner, Dahl, Engebretsen and O'Keefe, PLDI 1997) evicts the value
//! there, and reloads it for each use inside. Splitting (Cooper and Simpson, CC 1998) needs one range
//! to contain the other: the outer one, whichever it is, has no reference in the inner one and is
//! stored and reloaded round it. Both fall back on Chaitin's rules when those cost less.

use super::plan::Stores;
use super::web::{Act, Span, rotates};
use super::{Plan, Planner, Web};
use crate::ranges::Point;
use crate::{Graph, Node, Spill};
use vliw_ir::{EntityRef, EntitySet, Groups, Reg, Value};

/// Only this many registers, those that are held least, are looked at for one value.
const CANDIDATES: usize = 16;
/// Only this many of them, those with the least estimate, get a full plan.
const FINALISTS: usize = 3;

/// Where a web meets other ranges.
struct Overlap {
    spans: Vec<bool>,
    /// Whether the web is read or written inside them, or cannot leave its register there.
    referenced: bool,
}

impl Overlap {
    fn none(web: &Web) -> Overlap {
        Overlap { spans: vec![false; web.stops.len()], referenced: false }
    }

    /// Adds the time from `start` to `end`, given that it is not before point number `from`. Returns
    /// the same for any later time.
    fn add(&mut self, web: &Web, from: usize, (start, end): (u32, u32)) -> usize {
        let is_before = |point: &Point| point.time < start;
        let near = web.points[from..].iter().take(4).position(|point| !is_before(point));
        let first = from + near.unwrap_or_else(|| web.points[from..].partition_point(is_before));
        for index in first..web.points.len() {
            let (time, stop) = (web.points[index].time, &web.stops[index]);
            if stop.span != Span::None && web.points[index - 1].time < end && time > start {
                self.spans[index] = web.can_evict(index);
                self.referenced |= !web.can_evict(index) && stop.act != Act::Pass;
            }
            if time > end {
                break;
            }
            self.referenced |= stop.act != Act::Pass;
        }
        first
    }

    fn add_range(&mut self, web: &Web, other: &[Point]) {
        let runs =
            other.chunk_by(|_, next| next.joined).map(|run| (run[0].time, run[run.len() - 1].time));
        runs.fold(0, |from, times| self.add(web, from, times));
    }

    /// An upper bound of the cost of the fills.
    fn estimate(&self, web: &Web) -> f32 {
        let is_last = |&span: &usize| {
            web.stops[span].act == Act::Use
                || web.span_after(span).is_some_and(|next| !self.spans[next])
        };
        (0..self.spans.len())
            .filter(|&span| self.spans[span])
            .filter(is_last)
            .map(|span| web.points[span].frequency)
            .sum()
    }
}

/// Plans that together free one register for a value.
struct Choice {
    plans: Vec<Plan>,
    reg: Option<Reg>,
}

impl Choice {
    fn cost(&self) -> f32 {
        self.plans.iter().map(|plan| plan.cost).sum()
    }
}

pub(super) struct Regions<'a, 'code> {
    planner: &'a Planner<'code>,
    graph: &'a Graph,
    members: &'a Groups<Node, Value>,
    /// Includes the registers that values spilled so far will keep in parts of their ranges.
    registers: Vec<Option<Reg>>,
    planned: EntitySet<Value>,
    plans: Vec<Plan>,
}

impl<'a, 'code> Regions<'a, 'code> {
    pub fn new(
        planner: &'a Planner<'code>,
        graph: &'a Graph,
        members: &'a Groups<Node, Value>,
        registers: Vec<Option<Reg>>,
    ) -> Regions<'a, 'code> {
        Regions { planner, graph, members, registers, planned: EntitySet::new(), plans: Vec::new() }
    }

    pub fn into_plans(self) -> Vec<Plan> {
        self.plans
    }

    /// Plans for `value`, a member of `node`.
    pub fn spill(&mut self, node: Node, value: Value, strategy: Spill) {
        let web = self.planner.web(value);
        let mut choices = vec![Choice { plans: vec![self.planner.local(web)], reg: None }];
        if !matches!(strategy, Spill::Everywhere | Spill::Local) && self.planner.can_split(web) {
            let holders = self.holders(node);
            let mut overlaps = self.overlaps(web, &holders);
            overlaps.sort_by_cached_key(|(_, overlap)| overlap.estimate(web).to_bits());
            if strategy != Spill::Split {
                let stores =
                    if strategy == Spill::Best { Stores::Anywhere } else { Stores::AfterDefs };
                choices.extend(
                    overlaps
                        .iter()
                        .take(FINALISTS)
                        .filter_map(|(reg, overlap)| self.region(web, *reg, overlap, stores)),
                );
            }
            if strategy != Spill::Region {
                let contained = overlaps.iter().filter_map(|(reg, overlap)| {
                    Some(Choice { plans: vec![split(web, overlap)?], reg: Some(*reg) })
                });
                choices.extend(contained.take(FINALISTS));
                let allowed = overlaps
                    .iter()
                    .map(|&(reg, _)| reg)
                    .filter(|&reg| self.graph.nodes[node].allowed.contains(reg));
                choices.extend(
                    allowed
                        .filter_map(|reg| self.split_others(web, reg, &holders[reg]))
                        .take(FINALISTS),
                );
            }
        }
        let Some(best) = choices.into_iter().min_by(|a, b| a.cost().total_cmp(&b.cost())) else {
            return;
        };
        self.registers[node.index()] = best.reg;
        self.planned.extend(best.plans.iter().map(|plan| plan.value).chain([value]));
        self.plans.extend(best.plans);
    }

    /// The neighbours of `node`, by their registers.
    fn holders(&self, node: Node) -> Groups<Reg, Value> {
        let coloured = self
            .graph
            .neighbours(node)
            .iter()
            .filter_map(|&other| Some((self.registers[other.index()]?, other)));
        let pairs = coloured
            .flat_map(|(reg, other)| self.members[other].iter().map(move |&value| (reg, value)));
        Groups::new(&pairs.collect::<Vec<_>>())
    }

    /// For each register, where `web` could not have it.
    fn overlaps(&self, web: &Web, holders: &Groups<Reg, Value>) -> Vec<(Reg, Overlap)> {
        let Planner { code, ranges, palette, .. } = self.planner;
        let (start, end) = (web.points[0].time, web.points[web.points.len() - 1].time);
        let clobbers = self.planner.clobbers_within(start, end);
        let kernels: Vec<u32> = web
            .points
            .iter()
            .filter(|point| rotates(*code, point))
            .map(|point| point.time)
            .collect();
        let rotating = code.target.rotating_registers(code.function);
        let overlap = |&(reg, _): &(Reg, _)| {
            let mut overlap = Overlap::none(web);
            for &value in holders[reg].iter().chain(&code.function.find_register(reg)) {
                overlap.add_range(web, ranges.of(value));
            }
            let destroyed =
                clobbers.iter().filter(|clobber| clobber.1.contains(reg)).map(|clobber| clobber.0);
            let moved = kernels.iter().copied().filter(|_| rotating.contains(reg));
            destroyed
                .chain(moved)
                .for_each(|time| _ = overlap.add(web, 0, (time.saturating_sub(1), time)));
            (reg, overlap)
        };
        let mut registers = palette.registers.clone();
        registers.sort_by_cached_key(|&(reg, _)| {
            let held: usize = holders[reg].iter().map(|&value| ranges.of(value).len()).sum();
            held + clobbers.iter().filter(|clobber| clobber.1.contains(reg)).count()
        });
        registers.iter().take(CANDIDATES).map(overlap).collect()
    }

    fn region(&self, web: &Web, reg: Reg, overlap: &Overlap, stores: Stores) -> Option<Choice> {
        let evicted: Vec<bool> = (0..overlap.spans.len())
            .map(|span| overlap.spans[span] && !self.planner.is_close(web, span))
            .collect();
        evicted
            .contains(&true)
            .then(|| Choice { plans: vec![Plan::new(web, evicted, stores)], reg: Some(reg) })
    }

    /// Splits every holder of `reg` round `web`, if they all contain it.
    fn split_others(&self, web: &Web, reg: Reg, holders: &[Value]) -> Option<Choice> {
        let overlap = |&value: &Value| {
            let holder = Some(self.planner.web(value))
                .filter(|holder| self.planner.can_split(holder) && !self.planned.contains(value))?;
            let mut overlap = Overlap::none(holder);
            overlap.add_range(holder, web.points);
            (!overlap.referenced).then_some((holder, overlap))
        };
        let overlaps: Vec<_> = holders.iter().map(overlap).collect::<Option<_>>()?;
        let plans: Vec<Plan> =
            overlaps.iter().filter_map(|(holder, overlap)| split(holder, overlap)).collect();
        (!plans.is_empty()).then_some(Choice { plans, reg: Some(reg) })
    }
}

fn split(outer: &Web, overlap: &Overlap) -> Option<Plan> {
    let contains = !overlap.referenced && overlap.spans.contains(&true);
    contains.then(|| Plan::new(outer, overlap.spans.clone(), Stores::Anywhere))
}
