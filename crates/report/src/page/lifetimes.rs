//! Recovers values from allocated code, where one register holds many in turn.
//!
//! A value is a web: the definitions and uses that reach one another. Within a block it occupies
//! its register for some spans. In a rotating kernel it moves on to the next name with each pass,
//! so there it has a span for each register on its way.

use petgraph::unionfind::UnionFind;
use std::collections::BTreeMap;
use vliw_ir::{BlockId, EntityRef, Function, Op, Reg, SecondaryMap, Value};
use vliw_liveness::{Action, Liveness, Mode};
use vliw_target::{Rotation, Target};

/// Half cycles from the start of a block: 0 is its entry, and cycle `c` issues at `2c + 1`.
pub type Time = u32;

pub fn time_of(cycle: u32) -> Time {
    2 * cycle + 1
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub reg: Reg,
    pub from: Time,
    pub to: Time,
    pub web: usize,
    /// Whether an operation of the block names the value, which otherwise only passes through.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// By position in the block.
    pub op: usize,
    pub reg: Reg,
    pub writes: bool,
    pub web: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Lifetimes {
    pub spans: Vec<Span>,
    /// In order of operation.
    pub references: Vec<Reference>,
}

impl Lifetimes {
    pub fn of(function: &Function, target: &Target) -> SecondaryMap<BlockId, Lifetimes> {
        let liveness = &Liveness::new(function, target, Mode::default());
        let (webs, entering) = (UnionFind::new(0), BTreeMap::new());
        let mut finder = Finder { function, target, liveness, webs, entering };
        let mut all = SecondaryMap::new();
        function.layout.iter().for_each(|&block| all[block] = finder.block(block));
        for own in all.values_mut() {
            let references = own.references.iter_mut().map(|reference| &mut reference.web);
            let webs = own.spans.iter_mut().map(|span| &mut span.web).chain(references);
            webs.for_each(|web| *web = finder.webs.find_mut(*web));
            own.references.sort_by_key(|reference| reference.op);
        }
        all
    }

    pub fn references_of(&self, op: usize) -> &[Reference] {
        let start = |op| self.references.partition_point(|reference| reference.op < op);
        &self.references[start(op)..start(op + 1)]
    }

    /// The registers that hold a value at the end of `cycle`.
    pub fn live_after(&self, cycle: u32) -> impl Iterator<Item = Reg> {
        let is_live = move |span: &&Span| (span.from..span.to).contains(&time_of(cycle));
        self.spans.iter().filter(is_live).map(|span| span.reg)
    }

    fn open(&mut self, reg: Reg, from: Time, web: usize) -> usize {
        self.spans.push(Span { reg, from, to: from, web, is_named: false });
        self.spans.len() - 1
    }
}

/// A reference to a rotating register, placed on the line along which its value travels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stop {
    /// The first register of the line. A ring that turns by two has two.
    line: Reg,
    /// In passes, and then in the order of the block's events.
    position: (u32, usize),
    time: Time,
    op: usize,
    reg: Reg,
    writes: bool,
}

struct Finder<'a> {
    function: &'a Function,
    target: &'a Target,
    liveness: &'a Liveness,
    webs: UnionFind<usize>,
    entering: BTreeMap<(BlockId, Reg), usize>,
}

impl<'a> Finder<'a> {
    fn reg(&self, value: Value) -> Option<Reg> {
        self.function.values[value].reg.filter(|_| !self.target.is_constant(self.function, value))
    }

    fn web_entering(&mut self, block: BlockId, reg: Reg) -> usize {
        *self.entering.entry((block, reg)).or_insert_with(|| self.webs.new_set())
    }

    fn live_in(&self, block: BlockId) -> Vec<Reg> {
        self.liveness.live_in(block).iter().filter_map(|&value| self.reg(value)).collect()
    }

    /// The ring that moves `reg` in `block`, and its position there.
    fn ring(&self, block: BlockId, reg: Reg) -> Option<(&'a Rotation, u32)> {
        self.function.blocks[block].kernel.filter(|kernel| kernel.rotates)?;
        let file = self.target.registers[reg].file;
        let ring = self.target.files[file].rotation.as_ref()?;
        let claim = self.function.frame.rotating.get(file.index()).copied().unwrap_or(0);
        Some((ring, ring.moved(claim).iter().position(|&own| own == reg)? as u32))
    }

    fn block(&mut self, block: BlockId) -> Lifetimes {
        let (body, mut found) = (&self.function.blocks[block], Lifetimes::default());
        let (mut open, mut stops, end) = (BTreeMap::new(), Vec::new(), 2 * body.cycles());
        for reg in self.live_in(block) {
            open.insert(reg, found.open(reg, 0, self.web_entering(block, reg)));
        }
        for (order, event) in self.liveness.events(block).iter().enumerate() {
            let op = event.op as usize;
            let time = body.ops[op].place.map_or(0, |place| time_of(place.cycle)).min(end);
            let (value, result) = match event.action {
                Action::Read(value, _) => (value, None),
                Action::Write(value, result) => (value, Some(usize::from(result))),
                Action::Finish => {
                    for edge in &body.ops[op].edges {
                        self.leave(&mut found, &open, edge.block, (time + 1).min(end));
                    }
                    continue;
                }
            };
            let (Some(reg), writes) = (self.reg(value), result.is_some()) else { continue };
            if let Some((ring, at)) = self.ring(block, reg) {
                let line = ring.registers[(at % ring.step) as usize];
                stops.push(Stop { line, position: (at / ring.step, order), time, op, reg, writes });
                continue;
            }
            let kills = result.is_some_and(|result| self.liveness.kills(block, op, result));
            if kills || !open.contains_key(&reg) {
                open.insert(reg, found.open(reg, time, self.webs.new_set()));
            }
            let span = &mut found.spans[open[&reg]];
            span.to = span.to.max(time);
            span.is_named |= self.is_named(&body.ops[op], event.action);
            found.references.push(Reference { op, reg, writes, web: span.web });
        }
        stops.sort();
        self.rotate(&mut found, block, &stops);
        found
    }

    /// Whether the register is spelled out in the assembly.
    fn is_named(&self, op: &Op, action: Action) -> bool {
        self.target.instr(op).is_some_and(|instr| match action {
            Action::Read(_, Some(arg)) => usize::from(arg) < instr.args.len(),
            Action::Write(_, result) => usize::from(result) < instr.results.len(),
            _ => true,
        })
    }

    /// Carries what is live at `next` to an exit at `time`.
    fn leave(
        &mut self,
        found: &mut Lifetimes,
        open: &BTreeMap<Reg, usize>,
        next: BlockId,
        time: Time,
    ) {
        for reg in self.live_in(next) {
            let Some(span) = open.get(&reg).map(|&index| &mut found.spans[index]) else { continue };
            span.to = span.to.max(time);
            let web = self.web_entering(next, reg);
            self.webs.union(span.web, web);
        }
    }

    /// Along a line a new value starts with each write, unless that only completes a guarded one.
    fn rotate(&mut self, found: &mut Lifetimes, block: BlockId, stops: &[Stop]) {
        let body = &self.function.blocks[block];
        let is_same = |a: &Stop, b: &Stop| {
            let guards = [a, b].map(|stop| body.ops[stop.op].guard);
            let completes = a.writes && guards[1].is_some() && guards[0] != guards[1];
            a.line == b.line && (!b.writes || completes)
        };
        for stops in stops.chunk_by(is_same) {
            let (first, last, web) = (stops[0], stops[stops.len() - 1], self.webs.new_set());
            let reference =
                |&Stop { op, reg, writes, .. }: &Stop| Reference { op, reg, writes, web };
            found.references.extend(stops.iter().map(reference));
            let Some((ring, at)) = self.ring(block, first.reg) else { continue };
            let passes = last.position.0 - first.position.0;
            for pass in 0..=passes {
                let reg = ring.registers[(at + pass * ring.step) as usize];
                let from = if pass == 0 && first.writes { first.time } else { 0 };
                let to = if pass == passes { last.time } else { 2 * body.cycles() };
                found.spans.push(Span { reg, from, to, web, is_named: true });
            }
        }
    }
}
