//! Carries out plans: names the pieces, shares out slots and inserts the spill code.
//!
//! A fill has no guard, so it starts a piece in every mode of liveness. A store reads only a register
//! that was written: after a guarded definition it has that definition's guard.

use super::plan::Step;
use super::web::{Act, Home};
use super::{History, LAST_GENERATION, Piece, Plan};
use crate::edits::Edits;
use crate::ranges::{Kind, Ranges, rename_at};
use crate::{Error, frame};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use vliw_ir::{BlockId, FileId, Flags, Function, Guard, Op, Operand, Value};
use vliw_target::Target;

type Ops = SmallVec<[Op; 2]>;

/// Returns the blocks that changed.
pub(crate) fn rewrite(
    function: &mut Function,
    target: &Target,
    history: &mut History,
    file: FileId,
    mut plans: Vec<Plan>,
) -> Result<Vec<BlockId>, Error> {
    share_slots(function, target, file, &mut plans);
    let mut rewriter = Rewriter { function, target, history, edits: Edits::default() };
    for plan in &plans {
        rewriter.carry_out(plan).ok_or_else(|| Error::lacks(target, "spill", file))?;
    }
    let changed = rewriter.edits.apply(function);
    for &block in &changed {
        remove_unused_addresses(&mut function.blocks[block].ops, history);
    }
    Ok(changed)
}

/// Webs whose stretches of the layout do not overlap share a slot.
fn share_slots(function: &mut Function, target: &Target, file: FileId, plans: &mut [Plan]) {
    plans.sort_by_key(|plan| plan.steps[0].point.time);
    let mut in_use: BinaryHeap<Reverse<(u32, u32)>> = BinaryHeap::new();
    for plan in plans.iter_mut().filter(|plan| matches!(plan.home, Home::Slot(None))) {
        let [start, end] = [0, plan.steps.len() - 1].map(|index| plan.steps[index].point.time);
        let is_free = in_use.peek().is_some_and(|&Reverse((until, _))| until < start);
        let freed = is_free.then(|| in_use.pop()).flatten();
        let offset = freed
            .map_or_else(|| frame::reserve(function, target, file), |Reverse((_, offset))| offset);
        in_use.push(Reverse((end + Ranges::TIMES_PER_OP, offset)));
        plan.home = Home::Slot(Some(offset));
    }
}

/// Deletes what computed the addresses of deleted fills and stores.
fn remove_unused_addresses(ops: &mut Vec<Op>, history: &History) {
    let mut read = rustc_hash::FxHashSet::default();
    let is_address = |value: &Value| history.pieces[*value].is_address;
    ops.reverse();
    ops.retain(|op| {
        let kept =
            op.results.first().is_none_or(|result| !is_address(result) || read.contains(result));
        read.extend(op.uses().filter(|value| kept && is_address(value)));
        kept
    });
    ops.reverse();
}

struct Rewriter<'a> {
    function: &'a mut Function,
    target: &'a Target,
    history: &'a mut History,
    edits: Edits,
}

/// Where one web lives, with everything that its spill code needs to say.
enum Place<'a> {
    Constant(&'a Op, Value),
    Slot(u32),
    Word(Value),
}

impl Rewriter<'_> {
    fn carry_out(&mut self, plan: &Plan) -> Option<()> {
        let place = match &plan.home {
            Home::Constant(op) => Place::Constant(op, plan.value),
            Home::Slot(offset) => Place::Slot((*offset)?),
            Home::Word => Place::Word(self.new_word(plan)?),
        };
        let names = self.name_pieces(plan);
        for step in &plan.steps {
            let Step { point, .. } = step;
            if matches!(step.act, Act::Reload | Act::Stored) {
                self.edits.delete(point.block, point.op);
            }
            let Some(name) = step.piece.map(|piece| names[&piece]) else { continue };
            if !matches!(step.act, Act::Reload | Act::Stored) {
                rename_at(self.function, point, plan.value, name);
            }
            if step.fill_before {
                let ops = self.fill(&place, name)?;
                self.fetch_before(step, ops);
            }
            if matches!(place, Place::Word(_)) {
                self.initialise_predicate(step, name)?;
            }
            if step.store_after {
                let mut ops = self.store(&place, name)?;
                if plan.guards_stores {
                    ops.last_mut()?.guard = self.guard_after(step)?;
                }
                let (last, others) = ops.split_last()?;
                self.history.stores.insert(last.id);
                self.history.fetches.extend(others.iter().map(|op| op.id));
                let count = if point.kind == Kind::Entry { 0 } else { point.op + 1 };
                self.edits.insert_after(point.block, count, ops);
            }
        }
        Some(())
    }

    fn fetch_before(&mut self, step: &Step, ops: Ops) {
        self.history.fetches.extend(ops.iter().map(|op| op.id));
        self.edits.insert_before(step.point.block, step.point.op, ops);
    }

    fn name_pieces(&mut self, plan: &Plan) -> FxHashMap<usize, Value> {
        let slot = if let Home::Slot(slot) = plan.home { slot } else { None };
        let mut names = FxHashMap::default();
        for step in &plan.steps {
            let Some(piece) = step.piece else { continue };
            let name = *names.entry(piece).or_insert_with(|| {
                let name = self.function.new_value_like(plan.value);
                self.history.pieces[name] = Piece {
                    generation: plan.generation,
                    partial: plan.partial,
                    slot,
                    ..Piece::default()
                };
                self.history.temporaries.insert(name);
                name
            });
            if step.point.kind == Kind::Entry {
                self.history.temporaries.remove(name);
            }
        }
        names
    }

    fn pin(&mut self, value: Value, is_address: bool) {
        self.history.pieces[value] =
            Piece { generation: LAST_GENERATION, is_address, ..Piece::default() };
        self.history.temporaries.insert(value);
    }

    /// The general value that holds a spilled predicate. It is written on every path, because each
    /// fill is turned into a guard.
    fn new_word(&mut self, plan: &Plan) -> Option<Value> {
        let word = self.function.new_value_in(self.target.word, self.target.general());
        self.history.pieces[word].word = Some(!word.as_u32());
        if plan.steps.iter().any(|step| step.act == Act::Update) && plan.partial {
            let zero = self.target.copy(self.function, word, Operand::int(self.target.word, 0))?;
            let start = frame::after_window(self.function, self.target);
            self.edits.insert_after(self.function.entry(), start, [zero]);
        }
        Some(word)
    }

    fn op(&self, step: &Step) -> &Op {
        &self.function.blocks[step.point.block].ops[step.point.op as usize]
    }

    /// A predicate that starts under a guard starts false, so that it can be stored under none.
    fn initialise_predicate(&mut self, step: &Step, name: Value) -> Option<()> {
        let op = self.op(step);
        let is_conditional = op.guard.is_some() && !op.flags.contains(Flags::CLEARS);
        if step.act == Act::Def && is_conditional {
            let clear = self.target.copy(self.function, name, Operand::bool(false))?;
            self.fetch_before(step, smallvec![clear]);
        }
        Some(())
    }

    /// The guard of a definition, copied first if the operation overwrites it.
    fn guard_after(&mut self, step: &Step) -> Option<Option<Guard>> {
        let op = self.op(step);
        let Some(guard) = op.guard.filter(|guard| op.results.contains(&guard.value)) else {
            return Some(op.guard);
        };
        let value = self.function.new_value_like(guard.value);
        let copy = self.target.copy(self.function, value, guard.value.into())?;
        self.pin(value, false);
        self.fetch_before(step, smallvec![copy]);
        Some(Some(Guard { value, ..guard }))
    }

    fn fill(&mut self, place: &Place, name: Value) -> Option<Ops> {
        match *place {
            Place::Constant(op, value) => {
                let mut op = op.clone();
                op.map_values(|other| if other == value { name } else { other });
                Some(smallvec![op])
            }
            Place::Slot(offset) => {
                self.target.fill(self.function, name, offset).map(|ops| self.pin_addresses(ops))
            }
            Place::Word(word) => {
                let compare = self.target.word_to_predicate(self.function, name, word)?;
                Some(self.passing_faults(smallvec![compare]))
            }
        }
    }

    fn store(&mut self, place: &Place, name: Value) -> Option<Ops> {
        match *place {
            Place::Constant(..) => None,
            Place::Slot(offset) => {
                self.target.spill(self.function, name, offset).map(|ops| self.pin_addresses(ops))
            }
            Place::Word(word) => self
                .target
                .predicate_to_word(self.function, word, name)
                .map(|ops| self.passing_faults(ops)),
        }
    }

    fn pin_addresses(&mut self, ops: Ops) -> Ops {
        ops[..ops.len() - 1].iter().for_each(|op| self.pin(op.result(), true));
        ops
    }

    /// A predicate may hold a deferred fault, which moving it must not raise.
    fn passing_faults(&self, mut ops: Ops) -> Ops {
        let marked = self.target.speculation.as_ref().is_some_and(|own| own.marks_every_operation);
        ops.iter_mut().for_each(|op| op.flags.set(Flags::SPECULATIVE, marked));
        ops
    }
}
