//! Prices the instructions that match an operation, and emits the best for each file.

use super::pattern::{Leaf, Leaves, Matcher, Node};
use super::{CARRIED, Cover, Held};
use crate::{Result, unsupported};
use smallvec::SmallVec;
use vliw_ir::{FileId, Guard, InstrId, Op, Opcode, Type};
use vliw_target::{ClassId, Instr, Use};

/// What a cycle on the way to a result is worth, in simple instructions.
const CYCLE: f32 = 0.45;
/// The same in a loop that will be pipelined, for a result that no recurrence waits for.
const HIDDEN_CYCLE: f32 = 0.1;

#[derive(Clone)]
pub struct Choice {
    pub instr: InstrId,
    pub leaves: Leaves,
    pub cost: f32,
    pub ready: u32,
    pub score: f32,
}

impl Cover<'_> {
    pub(super) fn score(&self, cost: f32, ready: u32) -> f32 {
        let hidden = if self.is_pipelined { ready.min(CARRIED) } else { 0 };
        cost + HIDDEN_CYCLE * hidden as f32 + CYCLE * (ready - hidden) as f32
    }

    /// A scarce unit costs little until the block has more work for it than for the rest.
    pub(super) fn price(&self, class: ClassId) -> f32 {
        let share = 1.0 / self.target.throughput(class);
        let scarcity = (share * self.width - 1.0).max(0.0);
        let units = |class: ClassId| self.target.issue.classes[class].units;
        let rivals = self.load.iter().filter(|&&(rival, _)| units(rival) & !units(class) == 0);
        let load =
            || rivals.map(|&(_, count)| count).sum::<f32>() / units(class).count_ones() as f32;
        let own = || self.load.iter().find(|own| own.0 == class).map_or(0.0, |own| own.1 * share);
        let is_overloaded = scarcity > 0.0 && load().max(own()) + share > self.length;
        1.0 + scarcity * if is_overloaded { 0.6 } else { 0.05 }
    }

    pub(super) fn priced(&self, id: InstrId, leaves: Leaves) -> Option<Choice> {
        let instr = &self.target.instrs[id];
        let (mut cost, mut start) = (self.price(instr.class), 0);
        for (spec, leaf) in instr.args.iter().zip(&leaves) {
            let (price, ready) = self.supply(spec, (*leaf)?)?;
            (cost, start) = (cost + price, start.max(ready));
        }
        let ready = start + self.entry_delay(instr.class) + self.latency(instr.class);
        Some(Choice { instr: id, leaves, cost, ready, score: self.score(cost, ready) })
    }

    /// How much later than others an instruction of `class` can read what a simple one wrote.
    fn entry_delay(&self, class: ClassId) -> u32 {
        let general = self.target.general();
        self.target.move_between(general, general).map_or(0, |copy| {
            let simple = self.target.instrs[copy].class;
            let latency = self.target.issue.latency(simple, class, Use::Plain, false);
            latency.saturating_sub(self.latency(simple))
        })
    }

    /// Calls `found` with every priced match of `node` by an instruction rooted at `root`.
    pub(super) fn search(
        &self,
        matcher: &Matcher<'_>,
        root: Opcode,
        node: &Node,
        mut found: impl FnMut(Choice),
    ) {
        for &id in self.target.rooted_at(root) {
            let instr = &self.target.instrs[id];
            if instr.selectable && is_plain(instr) {
                matcher
                    .matches(instr, node, |leaves| self.priced(id, leaves).map_or((), &mut found));
            }
        }
    }

    /// The best choice for each file in which the result can be had, the best of all first.
    pub(super) fn choices(&self, matcher: &Matcher<'_>, node: &Node) -> SmallVec<[Choice; 2]> {
        let mut best = SmallVec::<[Choice; 2]>::new();
        let mut consider = |choice: Choice| match best
            .iter_mut()
            .find(|old| self.result_file(old) == self.result_file(&choice))
        {
            Some(old) if choice.score < old.score => *old = choice,
            Some(_) => {}
            None => best.push(choice),
        };
        let other_readings: &[Opcode] = match node.opcode {
            Opcode::And => &[Opcode::Zext, Opcode::UExtract, Opcode::Deposit],
            Opcode::LShr => &[Opcode::UExtract],
            Opcode::Sext | Opcode::AShr => &[Opcode::SExtract],
            Opcode::Shl => &[Opcode::Deposit],
            _ => &[],
        };
        for &root in [node.opcode].iter().chain(other_readings) {
            self.search(matcher, root, node, &mut consider);
        }
        if let Opcode::Target(id) = node.opcode {
            let leaves = node.args.iter().map(|&operand| Some(Leaf { operand, is_owned: true }));
            self.priced(id, leaves.collect()).map(consider);
        }
        best.sort_by(|a, b| a.score.total_cmp(&b.score));
        best
    }

    fn result_file(&self, choice: &Choice) -> Option<FileId> {
        self.target.instrs[choice.instr]
            .results
            .first()
            .and_then(|result| self.target.value_file(result))
    }

    /// Covers a computation, load or store.
    pub(super) fn compute(&mut self, matcher: &Matcher<'_>, op: &Op) -> Result<()> {
        let mut choices = self.choices(matcher, &matcher.node(op));
        let wanted = op.results.first().and_then(|&result| self.function.values[result].file);
        if choices.iter().any(|choice| wanted.is_some() && self.result_file(choice) == wanted) {
            choices.retain(|choice| self.result_file(choice) == wanted);
        }
        let Some(best) = choices.first().cloned() else {
            // A step of an expansion may exist only inside the patterns of its users.
            if op.ty == Type::F80 {
                return Ok(());
            }
            let what = match self.target.instr(op) {
                Some(instr) => format!("give `{}` these operands", instr.name),
                None => format!("do `{}.{}`", op.opcode.name(), op.ty),
            };
            return Err(unsupported(what, op.line));
        };
        let moved = |choice: &Choice| {
            let (cost, latency) =
                self.move_price(self.result_file(&best)?, self.result_file(choice)?)?;
            Some(self.score(best.cost + cost, best.ready + latency))
        };
        choices.retain(|choice| {
            choice.instr == best.instr
                || (!op.is_volatile() && moved(choice).is_none_or(|moved| choice.score < moved))
        });
        let class = self.target.instrs[best.instr].class;
        match self.load.iter_mut().find(|own| own.0 == class) {
            Some(own) => own.1 += 1.0,
            None => self.load.push((class, 1.0)),
        }
        let guard = op.guard.map(|guard| self.guard(guard));
        for choice in choices {
            let results = self.emit(&choice, guard, |new| {
                (new.access, new.flags) = (op.access, op.flags & vliw_ir::Flags::SPECULATIVE)
            })?;
            if let Some(&generic) = op.results.first() {
                self.held[generic].push(Held { value: results[0], cost: choice.cost });
            }
            if let Some((&generic, &refine)) = op.results.get(1).zip(results.get(1)) {
                self.truths[generic] = Some(self.with_complement(Guard::when(refine))?);
            }
        }
        Ok(())
    }

    /// Covers a load together with the sign extension that alone reads it, if the machine can.
    pub(super) fn signed_load(&mut self, matcher: &Matcher<'_>, op: &Op) -> Result<bool> {
        let origin = self.origins[op.result()];
        let user = matcher.ops.get(origin.last_use as usize).filter(|_| origin.uses == 1);
        let Some(user) = user.filter(|user| (user.opcode, user.from) == (Opcode::Sext, op.ty))
        else {
            return Ok(false);
        };
        let mut choices = Vec::new();
        for &id in self.target.rooted_at(Opcode::Sext) {
            let instr = &self.target.instrs[id];
            let is_whole =
                instr.results[0].ty == self.target.word && instr.selectable && is_plain(instr);
            if let Some(load) = instr.signed_load().filter(|_| is_whole) {
                matcher.matches_part(instr, load, &matcher.node(op), |leaves| {
                    choices.extend(self.priced(id, leaves))
                });
            }
        }
        let Some(best) = choices.into_iter().min_by(|a, b| a.score.total_cmp(&b.score)) else {
            return Ok(false);
        };
        let guard = op.guard.map(|guard| self.guard(guard));
        let results = self.emit(&best, guard, |new| {
            (new.access, new.flags) = (op.access, op.flags & vliw_ir::Flags::SPECULATIVE)
        })?;
        self.held[user.result()].push(Held { value: results[0], cost: best.cost });
        Ok(true)
    }

    /// Appends the chosen instruction, after whatever brings its operands to their registers.
    pub(super) fn emit(
        &mut self,
        choice: &Choice,
        guard: Option<Guard>,
        adjust: impl FnOnce(&mut Op),
    ) -> Result<SmallVec<[vliw_ir::Value; 2]>> {
        let instr = &self.target.instrs[choice.instr];
        let mut op = self.target.new_op(self.function, choice.instr);
        for (spec, leaf) in instr.args.iter().zip(choice.leaves.iter().flatten()) {
            op.args.push(self.operand(spec, leaf.operand)?);
            self.read.extend(leaf.operand.value());
        }
        for spec in &instr.results {
            let file = self.target.value_file(spec).expect("a result is a register");
            let is_word = spec.ty != Type::I1 && !self.target.files[file].is_floating();
            op.results.push(
                self.function.new_value_in(if is_word { self.target.word } else { spec.ty }, file),
            );
        }
        adjust(&mut op);
        let results = op.results.clone();
        self.push(op, guard)?;
        Ok(results)
    }
}

/// Whether an instruction does one thing, perhaps with by-products that need not be read. Forms
/// that do two are found by later rewrites.
fn is_plain(instr: &Instr) -> bool {
    let has_by_products = || {
        !instr.may_fault
            && instr.results.iter().all(|spec| spec.tied.is_none() && spec.ty != Type::I1)
    };
    instr.program().is_some_and(|program| {
        program.statements.len() == 1 || instr.has_complement() || has_by_products()
    })
}
