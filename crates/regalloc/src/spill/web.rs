//! A live range as the spiller sees it: what each point needs, and where code may be put.

use super::{History, LAST_GENERATION};
use crate::ranges::{Kind, Point, Ranges, is_tied};
use crate::rounds::Code;
use vliw_ir::{Flags, Op, Operand, Type, Value};
use vliw_target::Role;

/// Keeps the costs of blocks that never run apart from nothing at all.
const LEAST_COST: f32 = 1e-6;

/// Where the value is while it has no register.
#[derive(Clone, Debug)]
pub(super) enum Home {
    /// Nowhere: this operation makes it again.
    Constant(Box<Op>),
    /// In a stack slot, which it may have already.
    Slot(Option<u32>),
    /// A predicate, in a general value.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act {
    /// An entry or an exit.
    Pass,
    Use,
    Def,
    Update,
    /// A definition that only fetches the value from its home. Spilling deletes it.
    Reload,
    /// A use that only sends the value home. Spilling deletes it.
    Stored,
}

/// What may happen in the span that ends at a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Span {
    /// There is no such span.
    None,
    Open,
    /// The value may be out of its register, but no code can be put here.
    Sealed,
    /// The value stays where it is.
    Fixed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub act: Act,
    pub span: Span,
    /// What one operation in that span costs.
    pub cost: f32,
    /// Whether this is a result with the register of the use before it.
    pub tied: bool,
    /// Whether this is a speculative load that awaits its check.
    pub unchecked: bool,
    /// For an exit, where it leads.
    entry: Option<u32>,
    /// An entry heads a list of the exits that lead to it.
    next_exit: Option<u32>,
}

pub(super) struct Web<'a> {
    pub value: Value,
    pub points: &'a [Point],
    /// One for each point.
    pub stops: Vec<Stop>,
    /// Each exit and its entry, in the order of the exits.
    pub links: Vec<(usize, usize)>,
    pub home: Home,
    pub generation: u8,
    /// Whether its register may not have been written at some point of the range. It can then be
    /// stored only by the guard of a definition.
    pub partial: bool,
    pub written_in_kernel: bool,
    pub pinned: bool,
    /// What a store after each definition costs.
    pub cost_of_defs: f32,
}

impl<'a> Web<'a> {
    /// `slot_accesses` lists each spill slot's offset with the times at which it is accessed or one of
    /// its pieces is written, sorted.
    pub fn new(
        code: Code,
        ranges: &'a Ranges,
        history: &History,
        slot_accesses: &[(u32, u32)],
        value: Value,
    ) -> Web<'a> {
        let (points, piece) = (ranges.of(value), history.pieces[value]);
        let op = |point: &Point| op_at(code, point);
        let links = ranges.links(points);
        let guarded_start = |point: &Point| {
            point.kind == Kind::Def && (op(point).guard.is_some() || op(point).hold.is_some())
        };
        let partial =
            piece.partial || ranges.may_be_unwritten(value) || points.iter().any(guarded_start);
        let is_write = |point: &&Point| matches!(point.kind, Kind::Def | Kind::Update);
        let written_in_kernel = points.iter().filter(is_write).any(|point| rotates(code, point));
        let is_own = |slot: &u32| owns(code, points, slot_accesses, *slot);
        let is_steady = |read: Value| history.pieces[read].word.is_some_and(|word| is_own(&word));
        let home = home(code, value, points, piece.slot.filter(is_own), is_steady);
        let pinned = piece.generation >= LAST_GENERATION
            || code.function.values[value].reg.is_some()
            || (written_in_kernel && (partial || matches!(home, Home::Word)))
            || points.iter().any(|point| {
                point.kind == Kind::Use
                    && crate::frame::moves_stack(code.function, code.target, op(point))
            });
        let generation = piece.generation;
        let mut web = Web {
            value,
            points,
            stops: Vec::with_capacity(points.len()),
            links,
            home,
            generation,
            partial,
            written_in_kernel,
            pinned,
            cost_of_defs: 0.0,
        };
        web.add_stops(code, history);
        for &(exit, entry) in &web.links {
            web.stops[exit].entry = Some(entry as u32);
            web.stops[exit].next_exit = web.stops[entry].next_exit.replace(exit as u32);
        }
        web.protect_checks(code);
        let is_stored = |(stop, _): &(&Stop, &Point)| {
            matches!(stop.act, Act::Def | Act::Update) && !stop.unchecked
        };
        web.cost_of_defs =
            web.stops.iter().zip(points).filter(is_stored).map(|(_, def)| def.frequency).sum();
        web
    }

    fn add_stops(&mut self, code: Code, history: &History) {
        let is_word = matches!(self.home, Home::Word);
        let is_sent_home = |point: &Point| {
            is_word && point.kind == Kind::Use && history.stores.contains(op_at(code, point).id)
        };
        let mut named_here = false;
        for (index, point) in self.points.iter().enumerate() {
            let previous = index
                .checked_sub(1)
                .map(|index| &self.points[index])
                .filter(|previous| previous.block == point.block);
            if previous.is_none() && rotates(code, point) {
                let mut within =
                    self.points[index..].iter().take_while(|later| later.block == point.block);
                named_here = within.any(|later| !matches!(later.kind, Kind::Entry | Kind::Exit(_)));
            }
            let span = match previous.filter(|_| point.joined) {
                None => Span::None,
                Some(previous) if previous.kind != Kind::Entry && previous.op == point.op => {
                    Span::Fixed
                }
                Some(_) if rotates(code, point) => {
                    if named_here {
                        Span::Fixed
                    } else {
                        Span::Sealed
                    }
                }
                // A predicate on its way to one word gains nothing from a stop in another.
                Some(previous) if previous.kind == Kind::Def && is_sent_home(point) => Span::Fixed,
                Some(_) => Span::Open,
            };
            let cost = if span == Span::Open { cost_at(code, point) } else { f32::INFINITY };
            let tied = previous.is_some_and(|previous| is_tied(code, self.value, previous, point));
            self.stops.push(Stop {
                act: self.act(code, point),
                span,
                cost,
                tied,
                unchecked: false,
                entry: None,
                next_exit: None,
            });
        }
    }

    fn act(&self, code: Code, point: &Point) -> Act {
        let is_home = || matches!(self.home, Home::Slot(slot @ Some(_)) if slot_of(op_at(code, point)) == slot);
        match point.kind {
            Kind::Entry | Kind::Exit(_) => Act::Pass,
            Kind::Use if is_home() => Act::Stored,
            Kind::Use => Act::Use,
            Kind::Def if is_home() || matches!(self.home, Home::Constant(_)) => Act::Reload,
            Kind::Def => Act::Def,
            Kind::Update => Act::Update,
        }
    }

    /// Fixes the spans from each speculative load to its check.
    fn protect_checks(&mut self, code: Code) {
        let checks = |&index: &usize| {
            let is_check =
                |op: &Op| code.target.role(op) == Some(Role::Check) && op.result() == self.value;
            self.stops[index].tied && is_check(op_at(code, &self.points[index]))
        };
        let mut work: Vec<usize> =
            (0..self.points.len()).filter(checks).map(|result| result - 1).collect();
        let mut seen = vec![false; if work.is_empty() { 0 } else { self.points.len() }];
        while let Some(index) = work.pop() {
            if std::mem::replace(&mut seen[index], true) {
                continue;
            }
            let (point, stop) = (&self.points[index], &mut self.stops[index]);
            if matches!(stop.act, Act::Def | Act::Update)
                && op_at(code, point).flags.contains(Flags::SPECULATIVE)
            {
                stop.unchecked = true;
            } else if stop.span != Span::None {
                (stop.span, stop.cost) = (Span::Fixed, f32::INFINITY);
                work.push(index - 1);
            } else {
                work.extend(self.exits_to(index));
            }
        }
    }

    /// The exits that lead to point number `entry`.
    pub fn exits_to(&self, entry: usize) -> impl Iterator<Item = usize> + '_ {
        let next = |index: usize| self.stops[index].next_exit.map(|exit| exit as usize);
        let first = next(entry).filter(|_| self.stops[entry].entry.is_none());
        std::iter::successors(first, move |&exit| next(exit))
    }

    /// The entry that point number `exit` leads to, if it is an exit.
    pub fn entry_after(&self, exit: usize) -> Option<usize> {
        self.stops[exit].entry.map(|entry| entry as usize)
    }

    /// The span that starts at point number `index`, by the number of its end.
    pub fn span_after(&self, index: usize) -> Option<usize> {
        self.stops.get(index + 1).filter(|stop| stop.span != Span::None).map(|_| index + 1)
    }

    pub fn can_evict(&self, span: usize) -> bool {
        !self.pinned && matches!(self.stops[span].span, Span::Open | Span::Sealed)
    }

    /// Whether a span starts at an entry or ends at an exit.
    pub fn is_at_edge(&self, span: usize) -> bool {
        self.stops[span].act == Act::Pass || self.stops[span - 1].act == Act::Pass
    }

    /// Making a constant again costs no access to memory.
    pub fn fill_weight(&self) -> f32 {
        if matches!(self.home, Home::Constant(_)) { 0.5 } else { 1.0 }
    }

    /// Whether a store may stand anywhere, not only right after a definition.
    pub fn stores_freely(&self) -> bool {
        !self.partial && matches!(self.home, Home::Slot(_))
    }
}

pub(super) fn op_at<'a>(code: Code<'a>, point: &Point) -> &'a Op {
    &code.function.blocks[point.block].ops[point.op as usize]
}

pub(super) fn rotates(code: Code, point: &Point) -> bool {
    code.function.blocks[point.block].kernel.is_some_and(|kernel| kernel.rotates)
}

/// The offset of the spill slot that `op` loads or stores.
pub(super) fn slot_of(op: &Op) -> Option<u32> {
    op.flags
        .intersects(Flags::SPILL | Flags::FILL)
        .then(|| Some(op.access?.affine?.offset as u32))?
}

/// Spill code in a pipelined loop also lengthens its initiation interval, by about the latency of
/// the slowest load.
fn cost_at(code: Code, point: &Point) -> f32 {
    let (target, frequency) = (code.target, point.frequency.max(LEAST_COST));
    if code.function.blocks[point.block].kernel.is_none() {
        return frequency;
    }
    let loads = target.rooted_at(vliw_ir::Opcode::Load).iter().map(|&id| target.instrs[id].class);
    frequency
        * (1 + loads.map(|class| target.issue.classes[class].latency).max().unwrap_or(1)) as f32
}

/// Whether nothing else touches `slot` within the range.
fn owns(code: Code, points: &[Point], slot_accesses: &[(u32, u32)], slot: u32) -> bool {
    let before = |time: u32| slot_accesses.partition_point(|&access| access < (slot, time));
    let is_foreign = |pair: &[Point; 2]| {
        let is_own = pair[1].kind == Kind::Update
            || (pair[1].kind == Kind::Use && slot_of(op_at(code, &pair[1])).is_some());
        let end = pair[1].time - u32::from(is_own);
        pair[1].joined && before(pair[0].time + 1) < before(end + 1)
    };
    !points.array_windows().any(is_foreign)
}

/// `is_steady` accepts the words of spilled predicates that do not change within the range.
fn home(
    code: Code,
    value: Value,
    points: &[Point],
    slot: Option<u32>,
    is_steady: impl Fn(Value) -> bool,
) -> Home {
    let mut writes = points.iter().filter(|point| matches!(point.kind, Kind::Def | Kind::Update));
    let first = writes.clone().next().map(|point| op_at(code, point));
    let repeats = |first: &&Op| {
        writes.all(|point| {
            let op = op_at(code, point);
            (op.opcode, &op.args, op.guard, op.hold) == (first.opcode, &first.args, None, None)
                && !rotates(code, point)
        })
    };
    let is_remade = |op: &&Op| {
        (code.rematerialises && makes_constant(code, op, value))
            || op.uses().next().is_some_and(|read| {
                code.function.values[value].ty == Type::I1
                    && op.uses().count() == 1
                    && is_steady(read)
            })
    };
    match first.filter(is_remade).filter(repeats) {
        Some(op) => Home::Constant(Box::new(op.clone())),
        None if code.function.values[value].file == code.target.home(Type::I1) => Home::Word,
        None => Home::Slot(slot),
    }
}

/// Whether `op` gives `value` the same contents anywhere in the function, and does nothing else.
fn makes_constant(code: Code, op: &Op, value: Value) -> bool {
    let Code { function, target, .. } = code;
    let is_fixed = |read: Value| {
        target.is_constant(function, read)
            || function.values[read].reg == Some(target.convention.stack_pointer)
    };
    target.instr(op).is_some_and(|instr| instr.program().is_some() && !instr.may_fault)
        && op.results.iter().all(|&result| result == value || target.is_constant(function, result))
        && op.args.iter().copied().filter_map(Operand::value).all(is_fixed)
}
