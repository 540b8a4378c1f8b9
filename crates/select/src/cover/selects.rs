//! Selects: the machine's own instruction, or else guarded definitions of one register.

use super::pattern::Matcher;
use super::{Cover, Held};
use crate::Result;
use vliw_ir::{FileId, Guard, Op, Operand, Type, Value};

/// One side of a select.
#[derive(Clone, Copy)]
struct Arm {
    operand: Operand,
    guard: Guard,
    /// Its register, if the select may overwrite that.
    dying: Option<Value>,
    /// Its register, if that is ready in time to be copied before the guard is known.
    early: Option<Value>,
    /// Its operation's position, if that can be done under the guard instead of a copy.
    foldable: Option<usize>,
}

impl Cover<'_> {
    pub(super) fn select(&mut self, matcher: &Matcher<'_>, op: &Op, index: u32) -> Result<()> {
        let condition = Guard::when(op.args[0].value().expect("a constant condition was folded"));
        let mut node = matcher.node(op);
        let file = self.target.home(op.ty).expect("the type was legalised");
        let own = self.own_select(matcher, condition, &mut node);
        if let Some(instead) = own.filter(|_| !self.is_update(op, file, index)) {
            let (choice, tested) = instead;
            let guard = op.guard.map(|guard| self.guard(guard));
            let truths = self.truths[condition.value].replace([tested, !tested]);
            let results = self.emit(&choice, guard, |_| {});
            self.truths[condition.value] = truths;
            self.held[op.result()].push(Held { value: results?[0], cost: choice.cost });
            return Ok(());
        }
        let arm = |this: &mut Self, operand: Operand, sense: Guard| {
            let guard = this.arm_guard(matcher, op.guard, sense)?;
            Ok(this.arm(operand, guard, file, index))
        };
        let arms = [arm(self, op.args[1], condition)?, arm(self, op.args[2], !condition)?];
        let value = self.merge(arms, op.ty, file, op.guard.map(|guard| self.guard(guard)))?;
        self.held[op.result()].push(Held { value, cost: 0.0 });
        Ok(())
    }

    /// Whether one arm's operation can simply be done over the other arm, under its guard.
    fn is_update(&self, op: &Op, file: FileId, index: u32) -> bool {
        let condition = op.args[0].value().filter(|_| op.guard.is_none()).map(Guard::when);
        condition.is_some_and(|condition| {
            let [a, b] = [(op.args[1], condition), (op.args[2], !condition)]
                .map(|(operand, sense)| self.arm(operand, self.guard(sense), file, index));
            (a.foldable.is_some() && b.dying.is_some())
                || (b.foldable.is_some() && a.dying.is_some())
        })
    }

    /// The machine's select, with the arms swapped if the condition is held negated.
    fn own_select(
        &self,
        matcher: &Matcher<'_>,
        condition: Guard,
        node: &mut super::pattern::Node,
    ) -> Option<(super::choose::Choice, Guard)> {
        let truth = self.guard(condition);
        let mut choices = Vec::new();
        for is_swapped in [false, true].into_iter().take(1 + usize::from(truth.negated)) {
            node.args[1..].rotate_left(is_swapped.into());
            // An instruction that makes the comparison itself never sees how the condition is held.
            self.search(matcher, vliw_ir::Opcode::Select, node, |choice| {
                let mut leaves = choice.leaves.iter().flatten();
                let reads = leaves.any(|leaf| leaf.operand == condition.value.into());
                choices.extend((is_swapped == (reads && truth.negated)).then_some(choice));
            });
        }
        let best = choices.into_iter().min_by(|a, b| a.score.total_cmp(&b.score))?;
        Some((best, Guard::when(truth.value)))
    }

    /// The guard under which one arm is picked. A compare that has the select's guard clears itself.
    fn arm_guard(
        &mut self,
        matcher: &Matcher<'_>,
        outer: Option<Guard>,
        sense: Guard,
    ) -> Result<Guard> {
        let Some(outer) = outer else { return Ok(self.guard(sense)) };
        let (inner, made) = (self.guard(sense), self.made[self.guard(sense).value]);
        let compare =
            (made.block == Some(self.block)).then(|| self.ops.get(made.index as usize)).flatten();
        let clears = |op: &Op| {
            op.flags.contains(vliw_ir::Flags::CLEARS) && op.guard == Some(self.guard(outer))
        };
        if !inner.negated && compare.is_some_and(clears) {
            return Ok(inner);
        }
        Ok(self.conjunction(matcher, outer, sense)?[0])
    }

    fn arm(&self, operand: Operand, guard: Guard, file: FileId, index: u32) -> Arm {
        let origin = operand.value().map(|value| self.origins[value]);
        let held = operand.value().and_then(|value| {
            self.held[value].iter().find(|held| self.file_of(held.value) == file)
        });
        let is_last =
            origin.is_some_and(|origin| origin.block == self.block && origin.last_use == index);
        let dying = held.map(|held| held.value).filter(|_| is_last);
        let is_only = origin.is_some_and(|origin| origin.uses == 1 && origin.index.is_some());
        let foldable = dying.filter(|_| is_only).map(|value| self.made[value].index as usize);
        let early = held.map(|held| held.value).filter(|&value| {
            self.ready(value) < self.ready(guard.value) && self.made[value].guard.is_none()
        });
        Arm {
            operand,
            guard,
            dying,
            early,
            foldable: foldable.filter(|&at| self.can_fold(&self.ops[at], guard)),
        }
    }

    /// Whether `op` can wait for `guard` and finish no later than it and a guarded copy would.
    fn can_fold(&self, op: &Op, guard: Guard) -> bool {
        let Some(instr) = self.target.instr(op) else { return false };
        let is_simple =
            !instr.may_fault && op.otherwise.is_none() && op.results.len() == 1 && !instr.is_copy();
        let file = self.file_of(op.result());
        let copy = self
            .target
            .move_between(file, file)
            .map_or(1, |id| self.latency(self.target.instrs[id].class));
        let (decided, computed) = (self.ready(guard.value), self.ready(op.result()));
        let folded = computed.max(decided + self.latency(instr.class));
        is_simple && self.target.is_guardable(op) && folded <= computed.max(decided) + copy
    }

    /// Writes one arm first and the other over it.
    fn merge(
        &mut self,
        mut arms: [Arm; 2],
        ty: Type,
        file: FileId,
        outer: Option<Guard>,
    ) -> Result<Value> {
        let saved = |under: &Arm, over: &Arm| {
            let is_constant = under.operand.value().is_none();
            let is_carried = under.early.is_some_and(|value| {
                self.function.values[value].reg.is_none() && under.operand == value.into()
            });
            4 * (u32::from(under.dying.is_some()) + u32::from(over.foldable.is_some()))
                + 2 * u32::from(is_carried)
                + u32::from(is_constant)
        };
        let time = |arm: &Arm| arm.dying.map_or(0, |value| self.ready(value));
        let (kept, swapped) = (saved(&arms[0], &arms[1]), saved(&arms[1], &arms[0]));
        if swapped > kept || (swapped == kept && time(&arms[1]) <= time(&arms[0])) {
            arms.swap(0, 1);
        }
        let [under, over] = arms;
        let first = match under.dying.or(under.early) {
            Some(value) => value,
            None => {
                let value = self.function.new_value_in(ty, file);
                let guard = under.operand.value().map(|_| under.guard);
                self.copy(value, ty, under.operand, guard, None)?;
                value
            }
        };
        let result = self.function.new_value_in(ty, file);
        match over.foldable {
            Some(at) => {
                let mut op = Op {
                    id: self.function.new_op_id(),
                    otherwise: Some(first),
                    ..self.ops[at].clone()
                };
                op.results[0] = result;
                self.push(op, Some(over.guard))?;
            }
            None => self.copy(result, ty, over.operand, Some(over.guard), Some(first))?,
        }
        self.made[result].guard = outer;
        Ok(result)
    }
}
