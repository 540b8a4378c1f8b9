//! Guards, branches, switches and unstructured jumps.

use super::Generator;
use std::collections::BTreeSet;
use vliw_ir::Type;

impl Generator {
    /// Adds code under the current guard and `condition`, which was computed under that guard.
    pub(super) fn under(&mut self, condition: &str, negated: bool, add: impl FnOnce(&mut Self)) {
        let mut guard = format!("{}{condition}", if negated { "!" } else { "" });
        if negated && self.scope.guard.is_some() {
            guard = temporary!(self, "xor {condition}, true");
        }
        let outer = self.scope.guard.take();
        self.scope.guard = Some(match outer.as_deref() {
            None => guard,
            Some(outer) => match outer.strip_prefix('!') {
                Some(outer) => temporary!(self, "select {outer}, false, {guard}"),
                None => temporary!(self, "and {outer}, {guard}"),
            },
        });
        self.scope.depth += 1;
        add(self);
        self.scope.depth -= 1;
        self.scope.guard = outer;
    }

    pub(super) fn guarded(&mut self) {
        if self.scope.depth > 5 || self.scope.guard.is_some() && self.one_in(2) {
            return self.arithmetic();
        }
        let (condition, negated) = (self.condition(), self.one_in(2));
        match self.random.u8(..8) {
            0 => self.complementary_definitions(&condition),
            1 => self.partial_definition(&condition, negated),
            2 if self.scope.loops.is_empty() => self.under(&condition, negated, Self::call),
            _ => {
                self.under(&condition, negated, |this| this.simple_statements(2));
                if self.one_in(2) {
                    self.under(&condition, !negated, |this| this.simple_statements(2));
                }
            }
        }
    }

    /// A temporary that is set under `p` and under `!p`, and so is not live above them.
    fn complementary_definitions(&mut self, condition: &str) {
        let (ty, name) = (self.any_type(), self.fresh("either"));
        for negated in [false, true] {
            self.under(condition, negated, |this| {
                emit!(this, "{name}: {ty} = {}", this.operand(ty))
            });
        }
        self.assign(ty, &name);
    }

    /// A temporary that is set and later read under one guard, and undefined otherwise.
    fn partial_definition(&mut self, condition: &str, negated: bool) {
        let (ty, name) = (self.any_type(), self.fresh("maybe"));
        self.under(condition, negated, |this| emit!(this, "{name}: {ty} = {}", this.operand(ty)));
        self.arithmetic();
        self.under(condition, negated, |this| this.assign(ty, &name));
    }

    fn jump_if(&mut self, condition: &str, label: &str) {
        let negated = self.one_in(2);
        self.under(condition, negated, |this| emit!(this, "goto {label}"));
    }

    /// Leaves an enclosing statement, though rarely, so that the code below still runs.
    pub(super) fn early_exit(&mut self) {
        let Some(label) = self.random.choice(&self.scope.exits).cloned() else {
            return self.arithmetic();
        };
        let byte = self.value(Type::I8);
        let rare = temporary!(self, "ugt.i8 {byte}, {}", self.pick(&[128, 220, 250]));
        self.under(&rare, false, |this| emit!(this, "goto {label}"));
    }

    pub(super) fn branch(&mut self) {
        let (other, join) = (self.fresh("else"), self.fresh("join"));
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let condition = self.condition();
            self.jump_if(&condition, &other);
        }
        self.scope.exits.extend([other.clone(), join.clone()]);
        self.statements(3);
        self.scope.exits.truncate(self.scope.exits.len() - 2);
        emit!(self, "goto {join}");
        self.label(&other);
        if !self.one_in(3) {
            self.statements(3);
        }
        self.label(&join);
    }

    pub(super) fn switch(&mut self) {
        let ty = Some(self.integer_type()).filter(|ty| ty.bits() >= 8).unwrap_or(Type::I32);
        let (mask, value) = (self.pick(&[3, 7, 15]), self.value(ty));
        let (scale, base) = (self.pick(&[1, 1, 1, 3, 8]), self.constant(ty));
        let index = temporary!(self, "and.{ty} {value}, {mask}");
        let arms = Vec::from_iter((0..self.random.usize(2..5)).map(|_| self.fresh("case")));
        if self.one_in(6) {
            let table = Vec::from_iter((0..=mask).map(|_| self.pick(&arms)));
            emit!(self, "jumptable {index}, {}", table.join(", "));
        } else {
            emit!(self, "{index} = mul {index}, {scale}");
            emit!(self, "{index} = add {index}, {base}");
            let base: i64 = base.parse().expect("an integer constant");
            let case = |number: i64| ty.signed(base.wrapping_add(number * scale) as u64);
            let cases = BTreeSet::from_iter((0..=mask).filter(|_| !self.one_in(4)).map(case));
            let cases = cases.iter().map(|case| format!(", {case} -> {}", self.pick(&arms)));
            let cases = String::from_iter(cases);
            emit!(self, "switch {index}, {}{cases}", self.pick(&arms));
        }
        let join = self.fresh("join");
        for arm in &arms {
            self.label(arm);
            self.statements(1);
            if !self.one_in(4) {
                emit!(self, "goto {join}");
            }
        }
        self.label(&join);
    }

    /// Blocks that jump to each other at random, often irreducibly. Each jump back burns fuel.
    pub(super) fn tangle(&mut self) {
        let labels = Vec::from_iter((0..self.random.usize(3..6)).map(|_| self.fresh("knot")));
        let (rounds, outer_trips) = (self.pick(&[0, 2, 5]), self.scope.trips);
        let fuel = temporary!(self, "copy.i32 {rounds}");
        self.scope.trips *= rounds + 1;
        for (index, label) in labels.iter().enumerate() {
            let target = self.random.usize(if rounds == 0 { index } else { 0 }..labels.len());
            let mut condition = self.condition();
            if target < index {
                emit!(self, "{fuel} = sub {fuel}, 1");
                let remains = temporary!(self, "sge {fuel}, 0");
                condition = temporary!(self, "and {remains}, {condition}");
            }
            emit!(self, "if {condition} goto {}", labels[target]);
            if self.one_in(3) {
                self.simple_statements(1);
            }
            self.label(label);
            self.statements(2);
        }
        self.scope.trips = outer_trips;
    }
}
