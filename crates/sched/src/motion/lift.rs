//! Moves one operation from a block to the end of every edge that leads there.
//!
//! It keeps its result's name only if nothing that it passes, and no other path, needs the old
//! contents. Otherwise it writes a new value, which later readers name directly where they can.

use super::{can_cross, is_movable, lacks, results};
use crate::speculate::run_early;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_cfg::EdgeRef;
use vliw_ir::{BlockId, Flags, Function, Op, Value};
use vliw_liveness::Liveness;
use vliw_target::{Role, Target};

/// What is live into each block while operations move. It may say more than the truth, never less.
pub struct Live<'a> {
    pub at_start: &'a Liveness,
    pub changed: FxHashMap<BlockId, Vec<Value>>,
}

impl Live<'_> {
    pub fn entering(&self, block: BlockId) -> &[Value] {
        self.changed.get(&block).map_or(self.at_start.live_in(block), Vec::as_slice)
    }

    fn is_read(&self, op: &Op, value: Value) -> bool {
        op.uses().any(|used| used == value)
            || op.edges.iter().any(|edge| self.entering(edge.block).binary_search(&value).is_ok())
    }

    fn is_live_before(&self, ops: &[Op], value: Value) -> bool {
        let kills = |op: &Op| op.guard.is_none() && op.results.contains(&value);
        let deciding = ops.iter().find(|op| self.is_read(op, value) || kills(op));
        deciding.is_some_and(|op| self.is_read(op, value))
    }

    fn update(&mut self, function: &Function, block: BlockId, values: impl Iterator<Item = Value>) {
        let mut live = self.entering(block).to_vec();
        for value in values {
            let is_live = self.is_live_before(&function.blocks[block].ops, value);
            match live.binary_search(&value) {
                Ok(at) if !is_live => _ = live.remove(at),
                Err(at) if is_live => live.insert(at, value),
                _ => {}
            }
        }
        self.changed.insert(block, live);
    }
}

/// An edge into the block.
#[derive(Clone, Copy)]
pub struct Entry {
    pub from: BlockId,
    /// Whether it closes a loop, so that what moves there belongs to the next trip.
    pub goes_back: bool,
}

pub struct Lift<'a, 'b> {
    pub function: &'a mut Function,
    pub target: &'a Target,
    pub live: &'a mut Live<'b>,
    pub block: BlockId,
    pub entries: &'a [Entry],
    pub speculate: bool,
}

impl Lift<'_, '_> {
    /// The first jump by which `from` enters the block.
    pub fn exit_of(&self, from: BlockId) -> EdgeRef {
        let mut edges = vliw_cfg::edges(self.function, from);
        edges.find(|(_, edge)| edge.block == self.block).expect("it is a predecessor").0
    }

    fn ops(&self, block: BlockId) -> &[Op] {
        &self.function.blocks[block].ops
    }

    /// Whether any of the first few operations could move.
    pub fn has_candidates(&self) -> bool {
        const HEAD: usize = 12;
        (0..self.ops(self.block).len().min(HEAD)).any(|index| self.may_leave(index))
    }

    /// Moves the operation at `index` if it may move. Returns how many stand in its place.
    pub fn lift(&mut self, index: usize) -> Option<usize> {
        let mut early = self.ops(self.block).get(index).filter(|_| self.may_leave(index))?.clone();
        let passes_exit = self.ops(self.block)[..index].iter().any(|op| !op.edges.is_empty());
        let is_conditional = |entry: &Entry| {
            self.exit_of(entry.from).op + 1 < self.function.blocks[entry.from].ops.len()
        };
        let is_speculative = passes_exit || self.entries.iter().any(is_conditional);
        let mut rest = self.ops(self.block)[index + 1..].to_vec();
        let copies = self.rename(index, &mut early, &mut rest)?;
        early.access.iter_mut().for_each(|access| access.affine = None);
        let (target, can_fault) = (self.target, early.access.is_some());
        let check = match is_speculative {
            true => run_early(self.function, target, &mut early, self.speculate)?,
            false => None,
        };
        if passes_exit && early.flags.contains(Flags::SPECULATIVE) {
            let quiet = rest.iter_mut().filter(|op| vliw_deps::can_run_early(target, op, false));
            quiet.for_each(|op| target.mark_speculative(op));
        }
        if !can_fault {
            target.mark_speculative(&mut early);
        }
        let left = usize::from(check.is_some()) + copies.len();
        let ops = &mut self.function.blocks[self.block].ops;
        let old = ops.splice(index.., check.into_iter().chain(copies).chain(rest)).next()?;
        self.entries.iter().for_each(|&entry| self.land(entry, &early));
        let touched = early.results.iter().copied().chain(old.uses());
        self.live.update(self.function, self.block, touched);
        Some(left)
    }

    fn may_leave(&self, index: usize) -> bool {
        let (function, target, ops) = (&*self.function, self.target, self.ops(self.block));
        let op = &ops[index];
        let lands = |entry: &Entry| {
            let before = &self.ops(entry.from)[..self.exit_of(entry.from).op];
            let is_partial = |value: Value| {
                let mut writers =
                    before.iter().filter(|own| own.results.contains(&value)).peekable();
                writers.peek().is_some() && writers.all(|writer| writer.guard.is_some())
            };
            !op.uses().any(is_partial)
                && lacks(function, entry.from, op)
                && (entry.from != self.block || index < before.len())
        };
        let can_pass = |earlier: &Op| {
            target.role(earlier).is_none_or(|role| {
                matches!(role, Role::Jump | Role::Prepare | Role::Check | Role::PrepareReturn)
            }) && can_cross(function, target, op, earlier)
        };
        op.iteration == 0
            && is_movable(function, target, op)
            && ops[..index].iter().all(can_pass)
            && self.entries.iter().all(lands)
    }

    /// Whether the old contents of `value` are needed between the edges and `index`, or elsewhere.
    fn is_occupied(&self, index: usize, value: Value) -> bool {
        let touches = |op: &Op| self.live.is_read(op, value) || op.results.contains(&value);
        let is_needed_elsewhere = |entry: &Entry| {
            let onward = &self.ops(entry.from)[self.exit_of(entry.from).op..];
            let enters = |op: &Op| op.edges.iter().any(|edge| edge.block == self.block);
            let (exits, after) = onward.split_at(onward.iter().rposition(enters).unwrap_or(0) + 1);
            let needs = |op: &Op| match enters(op) {
                true => op.uses().any(|used| used == value),
                false => self.live.is_read(op, value),
            };
            exits.iter().any(needs) || self.live.is_live_before(after, value)
        };
        self.ops(self.block)[..index].iter().any(touches)
            || self.entries.iter().any(is_needed_elsewhere)
    }

    /// Gives `early` the new results that it needs, and returns the copies to the old ones.
    fn rename(
        &mut self,
        index: usize,
        early: &mut Op,
        rest: &mut [Op],
    ) -> Option<SmallVec<[Op; 1]>> {
        // In a loop of one block the new value is written again before the back edge.
        let repeats = self.entries.iter().any(|entry| entry.from == self.block);
        let reach = if repeats { self.exit_of(self.block).op - index - 1 } else { rest.len() };
        let mut copies = SmallVec::new();
        for old in results(self.function, self.target, early) {
            if !self.is_occupied(index, old) {
                continue;
            }
            let new = self.function.new_value_like(old);
            early.results.iter_mut().filter(|own| **own == old).for_each(|own| *own = new);
            substitute(self.target, &mut rest[..reach], old, new);
            if self.live.is_live_before(rest, old) {
                let copy = self.target.copy(self.function, old, new.into());
                let is_plain = |copy: &Op| self.target.as_copy(self.function, copy).is_some();
                let mut copy = Op { line: early.line, ..copy.filter(is_plain)? };
                self.target.mark_speculative(&mut copy);
                copies.push(copy);
            }
        }
        Some(copies)
    }

    /// Puts a copy of `early` before an edge. It reads past the copies that stand there.
    fn land(&mut self, entry: Entry, early: &Op) {
        let at = self.exit_of(entry.from).op;
        let before = &self.ops(entry.from)[..at];
        let source = |value: Value| {
            let writer = before.iter().rposition(|op| op.results.contains(&value))?;
            let (_, source) = self.target.as_copy(self.function, &before[writer])?;
            let is_intact = before[writer..].iter().all(|op| {
                !op.results.contains(&source) && self.target.role(op) != Some(Role::Call)
            });
            let is_virtual = self.function.values[source].reg.is_none();
            (before[writer].guard.is_none() && is_intact && is_virtual).then_some(source)
        };
        let mut op = Op { iteration: entry.goes_back.into(), ..early.clone() };
        if self.target.instr(&op).is_some_and(|instr| !has_limits(self.target, instr)) {
            op.map_uses(|value| source(value).unwrap_or(value));
        }
        self.function.blocks[entry.from].ops.insert(at, op);
    }
}

/// A copy may stand between two operands that accept different registers.
fn has_limits(target: &Target, instr: &vliw_target::Instr) -> bool {
    instr.args.iter().any(|spec| target.limit(spec).is_some())
}

/// Makes the readers of `old` read `new`, until either is written or a call intervenes.
fn substitute(target: &Target, ops: &mut [Op], old: Value, new: Value) {
    for op in ops {
        let writes = op.results.contains(&old);
        let is_free = target.instr(op).is_some_and(|instr| !has_limits(target, instr));
        if is_free && !(writes && target.ties(op).next().is_some()) {
            op.map_uses(|value| if value == old { new } else { value });
        }
        if writes || target.role(op) == Some(Role::Call) {
            return;
        }
    }
}
