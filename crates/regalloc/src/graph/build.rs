//! Builds the interference graph by walking each block's events backwards.
//!
//! Two values interfere if one is written while the other is live; with the partition graph, only if
//! the write condition overlaps the condition under which the other is live (Bokhanko's dissertation,
//! section 2.2.2). A result keeps its register, even if it is dead, until it has landed. `pad` waits
//! for results that are still in flight when their block ends.

use super::nodes::{Holder, find_nodes, holder};
use crate::rounds::Code;
use crate::{Graph, Node, Palette};
use vliw_ir::{BlockId, EntityRef, Op, Reg, Value};
use vliw_liveness::{Action, Condition, Event, Mode, Partition};
use vliw_target::{Order, RegSet, Role};

#[derive(Clone, Copy)]
struct Live {
    node: Node,
    when: Condition,
}

const DEAD: u32 = u32::MAX;

pub(crate) fn build(code: Code, palette: &Palette) -> Graph {
    let excess = Excess { guarded: usize::MAX, plain: usize::MAX };
    build_within(code, palette, excess).expect("nothing exceeds that bound")
}

/// How many more values than registers may be live at once: in a block where guards can let values
/// share a register, and in any other.
#[derive(Clone, Copy)]
pub(crate) struct Excess {
    pub guarded: usize,
    pub plain: usize,
}

/// Gives up beyond `excess`, which bounds the size of the graph.
pub(crate) fn build_within(code: Code, palette: &Palette, excess: Excess) -> Option<Graph> {
    let graph = find_nodes(code, palette);
    let count = graph.nodes.len();
    let mut builder = Builder {
        code,
        palette,
        graph,
        pairs: Vec::new(),
        live: Vec::new(),
        machine: Vec::new(),
        position: vec![DEAD; count],
        last_read: vec![0; count],
        rotating: RegSet::default(),
    };
    if !builder.graph.nodes.is_empty() {
        code.function.layout.iter().try_for_each(|&block| builder.walk(block, excess))?;
    }
    builder.graph.connect(&builder.pairs);
    Some(builder.graph)
}

struct Builder<'a> {
    code: Code<'a>,
    palette: &'a Palette,
    graph: Graph,
    pairs: Vec<(Node, Node)>,
    live: Vec<Live>,
    /// The live machine registers.
    machine: Vec<Reg>,
    /// For each node, its index in `live`, and the last cycle in which this lifetime is surely read.
    position: Vec<u32>,
    last_read: Vec<u32>,
    /// In a rotating kernel, the registers that it moves.
    rotating: RegSet,
}

/// A block being walked.
struct Site<'a> {
    id: BlockId,
    ops: &'a [Op],
    events: &'a [Event],
    partition: Option<&'a Partition>,
}

impl Site<'_> {
    fn condition(&self, op: u32) -> Condition {
        self.partition.map_or(Condition::ALWAYS, |partition| partition.condition(op as usize))
    }

    /// A guard that is never true excuses nothing: an assembler would still see a double write.
    fn disjoint(&self, a: Condition, b: Condition) -> bool {
        self.partition.map(|partition| partition.conditions()).is_some_and(|known| {
            known.disjoint(a, b) && !known.disjoint(a, a) && !known.disjoint(b, b)
        })
    }

    fn cycle(&self, op: u32) -> Option<u32> {
        self.ops[op as usize].place.map(|place| place.cycle)
    }
}

impl Builder<'_> {
    #[inline]
    fn holder(&self, value: Value) -> Option<Holder> {
        holder(self.code.function, self.palette, &self.graph, value)
    }

    fn walk(&mut self, id: BlockId, excess: Excess) -> Option<()> {
        let Code { function, target, liveness, mode, .. } = self.code;
        let is_node = |&value: &Value| self.graph.node_of(value).is_some();
        if !self.graph.names_nodes.contains(id) && !liveness.live_in(id).iter().any(is_node) {
            return Some(());
        }
        let block = &function.blocks[id];
        let partition = liveness.partition(id).filter(|_| mode == Mode::Partition);
        let site = Site { id, ops: &block.ops, events: liveness.events(id), partition };
        let excess = if partition.is_some() { excess.guarded } else { excess.plain };
        let most_live = excess.saturating_add(self.palette.registers.len());
        let rotates = block.kernel.is_some_and(|kernel| kernel.rotates);
        self.rotating =
            if rotates { target.rotating_registers(function) } else { RegSet::default() };
        for (index, event) in site.events.iter().enumerate().rev() {
            match event.action {
                Action::Read(value, arg) => {
                    if let Some(holder) = self.holder(value) {
                        let when = arg.map_or(Condition::ALWAYS, |_| site.condition(event.op));
                        self.read(&site, holder, when, site.cycle(event.op).unwrap_or(0));
                    }
                }
                Action::Write(value, result) => {
                    if let Some(holder) = self.holder(value) {
                        if self.live.len() > most_live {
                            return None;
                        }
                        self.write(&site, index, (value, holder), result.into());
                    }
                }
                Action::Finish => {
                    let lost = self.finish(&site, index);
                    if self.live.len() + lost > most_live {
                        return None;
                    }
                }
            }
        }
        if rotates {
            self.confine_live(self.rotating);
            self.confine_written(site.events, self.rotating);
        }
        for live in self.live.drain(..) {
            self.position[live.node.index()] = DEAD;
            self.graph.nodes[live.node].global = true;
        }
        self.machine.clear();
        Some(())
    }

    #[inline]
    fn read(&mut self, site: &Site, holder: Holder, when: Condition, cycle: u32) {
        match holder {
            Holder::Machine(reg) if self.machine.contains(&reg) || self.rotating.contains(reg) => {}
            Holder::Machine(reg) => self.machine.push(reg),
            Holder::Node(node) if self.position[node.index()] == DEAD => {
                self.position[node.index()] = self.live.len() as u32;
                self.last_read[node.index()] = cycle;
                self.live.push(Live { node, when });
            }
            Holder::Node(node) => {
                if let Some(partition) = site.partition {
                    let live = &mut self.live[self.position[node.index()] as usize];
                    live.when = partition.conditions().union(live.when, when);
                }
            }
        }
    }

    /// Returns how many registers the operation destroys.
    fn finish(&mut self, site: &Site, index: usize) -> usize {
        let Code { function, target, liveness, .. } = self.code;
        let event = site.events[index];
        let op = &site.ops[event.op as usize];
        let (when, cycle) = (site.condition(event.op), site.cycle(event.op));
        for &value in op.edges.iter().flat_map(|edge| liveness.live_in(edge.block)) {
            if let Some(holder) = self.holder(value) {
                self.read(site, holder, when, cycle.unwrap_or(0));
            }
        }
        let Some(clobbered) = target.clobbers(function, op) else { return 0 };
        self.confine_live(clobbered);
        // The stage predicates must last until the loop begins, though nothing names them.
        let lasts = target.role(op) == Some(Role::StartStages);
        let shares_cycle =
            |later: &&Event| lasts || (cycle.is_some() && site.cycle(later.op) == cycle);
        let later = &site.events[index..];
        self.confine_written(&later[..later.iter().take_while(shares_cycle).count()], clobbered);
        (clobbered & self.palette.set).len()
    }

    fn confine(&mut self, node: Node, forbidden: RegSet) {
        let data = &mut self.graph.nodes[node];
        (data.allowed, data.confined) = (data.allowed - forbidden, true);
    }

    fn confine_live(&mut self, forbidden: RegSet) {
        (0..self.live.len()).for_each(|index| self.confine(self.live[index].node, forbidden));
    }

    fn confine_written(&mut self, events: &[Event], forbidden: RegSet) {
        for event in events {
            if let Action::Write(value, _) = event.action
                && let Some(node) = self.graph.node_of(value)
            {
                self.confine(node, forbidden);
            }
        }
    }

    fn write_condition(&self, site: &Site, op: u32, value: Value) -> Condition {
        site.partition.map_or(Condition::ALWAYS, |partition| {
            partition.write_condition(
                self.code.function,
                op as usize,
                &site.ops[op as usize],
                value,
            )
        })
    }

    fn write(
        &mut self,
        site: &Site,
        index: usize,
        (value, holder): (Value, Holder),
        result: usize,
    ) {
        let at = site.events[index].op;
        let (when, source) = (self.write_condition(site, at, value), self.copied(site, at));
        let exempt = |other: Holder| other == holder || Some(other) == source;
        for index in 0..self.live.len() {
            let live = self.live[index];
            if !exempt(Holder::Node(live.node)) && !site.disjoint(when, live.when) {
                self.interfere(holder, Holder::Node(live.node));
            }
        }
        if let Holder::Node(node) = holder {
            let allowed = &mut self.graph.nodes[node].allowed;
            let others = self.machine.iter().filter(|&&reg| !exempt(Holder::Machine(reg)));
            others.for_each(|&reg| allowed.remove(reg));
        }
        self.keep_in_flight(site, index, holder, (when, result));
        let kills = self.code.liveness.kills(site.id, at as usize, result);
        match holder {
            Holder::Machine(reg) => self.machine.retain(|&other| other != reg || !kills),
            Holder::Node(node) if self.position[node.index()] == DEAD => {}
            Holder::Node(node) if kills => {
                let position = std::mem::replace(&mut self.position[node.index()], DEAD);
                self.live.swap_remove(position as usize);
                if let Some(moved) = self.live.get(position as usize) {
                    self.position[moved.node.index()] = position;
                }
            }
            Holder::Node(node) => {
                if let Some(partition) =
                    site.partition.filter(|_| site.ops[at as usize].hold.is_none())
                {
                    let live = &mut self.live[self.position[node.index()] as usize];
                    live.when = partition.conditions().difference(live.when, when);
                }
            }
        }
    }

    /// The source of a copy, which may share a register with the result unless the same wide
    /// instruction overwrites it.
    fn copied(&self, site: &Site, at: u32) -> Option<Holder> {
        let Code { function, target, .. } = self.code;
        let (_, source) = target.as_copy(function, &site.ops[at as usize])?;
        let cycle = site.cycle(at).filter(|_| target.issue.order == Order::ReadsFirst);
        let together = |index: &u32| cycle.is_some() && site.cycle(*index) == cycle;
        let mut wide = (0..at)
            .rev()
            .take_while(together)
            .chain((at..site.ops.len() as u32).take_while(together));
        let overwritten = wide.any(|index| site.ops[index as usize].results.contains(&source));
        self.holder(source).filter(|_| !overwritten)
    }

    /// Makes a result interfere with whatever is written after its last use but before it lands.
    fn keep_in_flight(
        &mut self,
        site: &Site,
        index: usize,
        holder: Holder,
        (when, result): (Condition, usize),
    ) {
        let (target, at) = (self.code.target, site.events[index].op);
        let latency =
            || target.issue.classes[target.producer_class(&site.ops[at as usize], result)].latency;
        let lands = site.cycle(at).map(|cycle| cycle + latency().max(1));
        if let Holder::Node(node) = holder
            && self
                .live
                .get(self.position[node.index()] as usize)
                .is_some_and(|live| live.when == Condition::ALWAYS)
            && lands.is_none_or(|lands| self.last_read[node.index()] >= lands)
        {
            return;
        }
        let too_soon = |event: &&Event| {
            event.op == at
                || site.cycle(event.op).zip(lands).is_some_and(|(cycle, lands)| cycle < lands)
        };
        for event in site.events[index + 1..].iter().take_while(too_soon) {
            match event.action {
                Action::Write(value, _) => {
                    let clashes =
                        || !site.disjoint(when, self.write_condition(site, event.op, value));
                    let vanishes = || self.copied(site, event.op) == Some(holder);
                    if let Some(other) = self
                        .holder(value)
                        .filter(|&other| other != holder && clashes() && !vanishes())
                    {
                        self.interfere(holder, other);
                    }
                }
                Action::Finish if site.cycle(event.op) == site.cycle(at) => {
                    let clobbered =
                        target.clobbers(self.code.function, &site.ops[event.op as usize]);
                    if let (Holder::Node(node), Some(clobbered)) = (holder, clobbered)
                        && target.role(&site.ops[event.op as usize]) != Some(Role::Call)
                    {
                        self.confine(node, clobbered);
                    }
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn interfere(&mut self, a: Holder, b: Holder) {
        match (a, b) {
            (Holder::Node(a), Holder::Node(b)) => self.pairs.push((a, b)),
            (Holder::Node(node), Holder::Machine(reg))
            | (Holder::Machine(reg), Holder::Node(node)) => {
                self.graph.nodes[node].allowed.remove(reg);
            }
            (Holder::Machine(_), Holder::Machine(_)) => {}
        }
    }
}
