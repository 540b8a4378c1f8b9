//! Spill costs, and the choice of a plan for each value that got no register.

use super::plan::Stores;
use super::regions::Regions;
use super::web::{Act, rotates, slot_of};
use super::{History, LAST_GENERATION, LOCAL_GENERATION, Plan, Web, pressure};
use crate::ranges::{Kind, Ranges};
use crate::rounds::Code;
use crate::{Graph, Node, Palette, Spill};
use std::cell::OnceCell;
use vliw_ir::{BlockId, EntityRef, Groups, Reg, Value};
use vliw_target::RegSet;

/// Why spilling cannot make room for a value.
pub(crate) struct Obstacle {
    /// The blocks that name it.
    pub blocks: Vec<BlockId>,
    /// A rotating kernel that names it or a neighbour.
    pub kernel: Option<BlockId>,
    /// A block in which it or a neighbour awaits a check.
    pub speculation: Option<BlockId>,
}

/// The live ranges of one file, and what can be done about them.
pub(crate) struct Planner<'a> {
    pub(super) code: Code<'a>,
    pub(super) palette: &'a Palette,
    pub(super) ranges: &'a Ranges,
    history: &'a History,
    strategy: Spill,
    webs: Vec<OnceCell<Box<Web<'a>>>>,
    slot_accesses: Vec<(u32, u32)>,
    /// When each operation that destroys registers does so, in order.
    pub(super) clobbers: Vec<(u32, RegSet)>,
    /// The times at which a range ends or registers are destroyed, in order.
    deaths: Vec<u32>,
}

impl<'a> Planner<'a> {
    pub fn new(
        code: Code<'a>,
        palette: &'a Palette,
        ranges: &'a Ranges,
        history: &'a History,
        strategy: Spill,
    ) -> Planner<'a> {
        let Code { function, target, .. } = code;
        let (mut slot_accesses, mut clobbers) = (Vec::new(), Vec::new());
        for &block in &function.layout {
            for (index, op) in function.blocks[block].ops.iter().enumerate() {
                let time = ranges.time(block, index);
                slot_accesses.extend(slot_of(op).map(|slot| (slot, time)));
                // The store of a piece may move up as far as its definition.
                let homes = op
                    .results
                    .iter()
                    .filter_map(|&value| history.pieces[value].slot.or(history.pieces[value].word));
                slot_accesses.extend(
                    homes.filter(|&slot| Some(slot) != slot_of(op)).map(|slot| (slot, time + 1)),
                );
                let destroyed =
                    target.clobbers(function, op).filter(|set| !(*set & palette.set).is_empty());
                clobbers.extend(destroyed.map(|set| (time + 2, set)));
            }
        }
        let mut deaths: Vec<u32> = clobbers.iter().map(|clobber| clobber.0).collect();
        for points in ranges.values.iter().map(|&value| ranges.of(value)) {
            let ends = |&index: &usize| {
                points[index].kind == Kind::Use
                    && points.get(index + 1).is_none_or(|next| !next.joined)
            };
            deaths.extend((0..points.len()).filter(ends).map(|index| points[index].time));
        }
        slot_accesses.sort_unstable();
        deaths.sort_unstable();
        let webs = std::iter::repeat_with(OnceCell::new).take(function.values.len()).collect();
        Planner { code, palette, ranges, history, strategy, webs, slot_accesses, clobbers, deaths }
    }

    pub(super) fn web(&self, value: Value) -> &Web<'a> {
        let build =
            || Box::new(Web::new(self.code, self.ranges, self.history, &self.slot_accesses, value));
        self.webs[value.index()].get_or_init(build)
    }

    pub(super) fn is_destroyed_at(&self, time: u32) -> bool {
        self.clobbers.binary_search_by_key(&time, |clobber| clobber.0).is_ok()
    }

    pub(super) fn crosses_call(&self, value: Value) -> bool {
        let scratch = self.code.target.convention.scratch;
        self.ranges.of(value).array_windows().any(|[start, end]| {
            end.joined
                && self
                    .clobbers_within(start.time, end.time)
                    .iter()
                    .any(|clobber| clobber.1 == scratch)
        })
    }

    pub(super) fn clobbers_within(&self, start: u32, end: u32) -> &[(u32, RegSet)] {
        let later = &self.clobbers[self.clobbers.partition_point(|clobber| clobber.0 < start)..];
        &later[..later.partition_point(|clobber| clobber.0 <= end)]
    }

    /// Chaitin's "close": no register comes free between the two references.
    pub(super) fn is_close(&self, web: &Web, span: usize) -> bool {
        let (start, end) = (&web.points[span - 1], &web.points[span]);
        if web.is_at_edge(span) || self.strategy == Spill::Everywhere {
            return !web.is_at_edge(span) && end.op <= start.op + 1;
        }
        let next = self.deaths.partition_point(|&time| time <= start.time);
        self.deaths
            .get(next)
            .is_none_or(|&time| time >= self.ranges.time(end.block, end.op as usize))
    }

    fn is_far(&self, web: &Web, span: usize) -> bool {
        web.can_evict(span) && !self.is_close(web, span)
    }

    /// What spilling `value` by Chaitin's rules costs, roughly. Infinite if that would gain nothing.
    pub fn cost(&self, value: Value) -> f32 {
        let web = self.web(value);
        let mut far = (0..web.stops.len()).filter(|&span| self.is_far(web, span)).peekable();
        if far.peek().is_none() {
            return f32::INFINITY;
        }
        let fills =
            far.filter(|&span| web.stops[span].act == Act::Use).map(|span| web.stops[span].cost);
        fills.sum::<f32>() * web.fill_weight() + web.cost_of_defs + f32::MIN_POSITIVE
    }

    fn everywhere(&self, web: &Web) -> Plan {
        let evicted = (0..web.stops.len()).map(|span| web.can_evict(span)).collect();
        Plan { generation: LAST_GENERATION, ..Plan::new(web, evicted, Stores::AfterDefs) }
    }

    pub(super) fn local(&self, web: &Web) -> Plan {
        let evicted: Vec<bool> = (0..web.stops.len()).map(|span| self.is_far(web, span)).collect();
        if self.strategy == Spill::Everywhere
            || web.generation > LOCAL_GENERATION
            || !evicted.contains(&true)
        {
            return self.everywhere(web);
        }
        Plan::new(web, evicted, Stores::AfterDefs)
    }

    /// Whether a web may keep its register in parts of its range.
    pub(super) fn can_split(&self, web: &Web) -> bool {
        !web.pinned
            && web.generation < LOCAL_GENERATION
            && !matches!(web.home, super::web::Home::Word)
    }

    /// Plans that bring the pressure down to `slack` above the number of registers, where they can.
    pub fn relieve(&self, slack: usize) -> Vec<Plan> {
        let plan = |(value, evicted): (Value, Vec<bool>)| {
            let web = self.web(value);
            match self.strategy {
                Spill::Best | Spill::Split if self.can_split(web) => {
                    Plan::new(web, evicted, Stores::Anywhere)
                }
                Spill::Region if self.can_split(web) => Plan::new(web, evicted, Stores::AfterDefs),
                _ => self.local(web),
            }
        };
        pressure::evict(self, slack).into_iter().map(plan).collect()
    }

    /// Plans for the nodes that have no register, and those for which no room can be made.
    pub fn plans(
        &self,
        graph: &Graph,
        members: &Groups<Node, Value>,
        registers: &mut [Option<Reg>],
    ) -> (Vec<Plan>, Vec<Node>) {
        let cost = |node: Node| self.node_cost(&members[node]);
        let lost = |registers: &[Option<Reg>]| {
            graph.nodes.keys().filter(|node| registers[node.index()].is_none()).collect::<Vec<_>>()
        };
        let mut stuck = lost(registers);
        stuck.retain(|&node| {
            registers[node.index()].is_none()
                && cost(node).is_infinite()
                && !make_room(graph, registers, node, cost)
        });
        let mut victims = lost(registers);
        victims.retain(|&node| cost(node).is_finite());
        let mut regions = Regions::new(self, graph, members, registers.to_vec());
        for &node in &victims {
            members[node]
                .iter()
                .filter(|&&value| self.cost(value).is_finite())
                .for_each(|&value| regions.spill(node, value, self.strategy));
        }
        (regions.into_plans(), stuck)
    }

    pub fn node_cost(&self, members: &[Value]) -> f32 {
        let finite = members.iter().map(|&value| self.cost(value)).filter(|cost| cost.is_finite());
        finite.reduce(|a, b| a + b).unwrap_or(f32::INFINITY)
    }

    /// Spills everywhere those of `values` that Chaitin's rules would leave alone.
    pub fn last_resort(&self, values: &[Value]) -> Vec<Plan> {
        let gains = |web: &&Web| (0..web.stops.len()).any(|span| web.can_evict(span));
        values
            .iter()
            .map(|&value| self.web(value))
            .filter(gains)
            .map(|web| self.everywhere(web))
            .collect()
    }

    pub fn obstacle(&self, own: &[Value], around: &[Value]) -> Obstacle {
        let references = |value: &Value| {
            let web = self.web(*value);
            web.points.iter().zip(&web.stops).filter(|(_, stop)| stop.act != Act::Pass)
        };
        let mut blocks: Vec<BlockId> =
            own.iter().flat_map(references).map(|(point, _)| point.block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let mut all = own.iter().chain(around).flat_map(references);
        Obstacle {
            blocks,
            kernel: all
                .clone()
                .find(|(point, _)| rotates(self.code, point))
                .map(|(point, _)| point.block),
            speculation: all.find(|(_, stop)| stop.unchecked).map(|(point, _)| point.block),
        }
    }
}

/// Gives `node` the register whose holders are cheapest to spill, and takes it from them. A mate that
/// cannot be spilled moves with it, and any other must suit it or be spilled.
fn make_room(
    graph: &Graph,
    registers: &mut [Option<Reg>],
    node: Node,
    cost: impl Fn(Node) -> f32,
) -> bool {
    let bound = graph.mates(node).find(|mate| cost(mate.0).is_infinite());
    let moves = |reg: Reg| -> Vec<Vec<(Node, Reg)>> {
        let Some((mate, is_low, rule)) = bound else { return vec![vec![(node, reg)]] };
        let mates = rule.mates(reg, !is_low) & graph.nodes[mate].allowed;
        mates.iter().map(|other| vec![(node, reg), (mate, other)]).collect()
    };
    let ousted = |moved: &[(Node, Reg)]| -> Vec<Node> {
        let in_the_way = moved.iter().flat_map(|&(node, reg)| {
            let held = |other: Node| registers[other.index()];
            let holders =
                graph.neighbours(node).iter().filter(move |&&other| held(other) == Some(reg));
            let unsuited = graph.mates(node).filter(move |&(mate, is_low, rule)| {
                held(mate).is_some_and(|own| !rule.mates(own, is_low).contains(reg))
            });
            holders.copied().chain(unsuited.map(|mate| mate.0))
        });
        in_the_way.filter(|&other| moved.iter().all(|own| own.0 != other)).collect()
    };
    let prices = graph.nodes[node].allowed.iter().flat_map(moves).map(|moved| {
        let ousted = ousted(&moved);
        (ousted.iter().copied().map(&cost).sum::<f32>(), moved, ousted)
    });
    let Some((_, moved, ousted)) =
        prices.filter(|price| price.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return false;
    };
    ousted.into_iter().for_each(|holder| registers[holder.index()] = None);
    moved.into_iter().for_each(|(node, reg)| registers[node.index()] = Some(reg));
    true
}
