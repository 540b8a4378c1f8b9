//! Trip counts. A count is claimed only if it is right for every input on which the loop keeps its
//! no-wrap promises; a loop that may run for ever has none.

use crate::bounds::Relation;
use crate::{Atom, Evolution, Facts, Induction, Interval, LoopId, Polynomial, View};
use vliw_cfg::edges;
use vliw_ir::{BlockId, Flags, Function, Guard, Op, Opcode, Operand, Type};

/// Larger steps are not followed, which keeps rounding clear of overflow.
const LONGEST_STEP: i64 = 1 << 24;

/// How often a loop's header runs each time the loop is entered.
#[derive(Clone, Debug)]
pub struct Trips {
    /// An unsigned word that is fixed on entry. Zero stands for one more than the largest word.
    pub count: Polynomial,
    pub most: u64,
}

/// The test that keeps a loop going, with the operand that moves on the left.
struct Test<'a> {
    relation: Relation,
    latch: BlockId,
    id: LoopId,
    step: i64,
    facts: &'a Facts,
}

impl Evolution {
    /// The trips of a loop that only its one latch leaves.
    pub fn trips(&mut self, function: &Function, id: LoopId) -> Option<Trips> {
        if let Some(known) = self.trip_counts.get(&id) {
            return known.clone();
        }
        let trips = self.latch_trips(function, id).filter(|_| self.has_one_exit(function, id));
        self.trip_counts.insert(id, trips.clone());
        trips
    }

    /// The trips of a loop with one latch, if no other block ends it sooner.
    pub fn latch_trips(&mut self, function: &Function, id: LoopId) -> Option<Trips> {
        let [latch] = *self.loops.latches(id) else { return None };
        let relation = self.relation(self.repeat_guard(function, id, latch)?)?;
        let [a, b] = relation.args.map(|arg| self.induction(arg, View::Low, latch, id));
        let (relation, step) = match (a?.step.wrapped(relation.ty), b?.step.wrapped(relation.ty)) {
            (step, fixed) if fixed.is_zero() => (relation, step),
            (fixed, step) if fixed.is_zero() => (relation.swapped(), step),
            _ => return None,
        };
        let step =
            step.as_constant().filter(|&s| s != 0 && s.unsigned_abs() <= LONGEST_STEP as u64)?;
        let facts = &self.facts(function, self.preheader(id)?);
        let test = Test { relation, latch, id, step, facts };
        let repeats = match relation.opcode {
            Opcode::Eq => return None,
            Opcode::Ne => self.repeats_until_equal(&test)?,
            _ => self.repeats_while_ordered(&test)?,
        };
        let count = (repeats + 1).wrapped(self.word);
        Some(Trips { most: self.most_trips(&count, facts), count })
    }

    /// The trips of a loop that goes on while `i < n`, with a step that is not a constant. They hold
    /// only if that step, which is returned too, is positive.
    pub fn trips_if_ascending(
        &mut self,
        function: &Function,
        id: LoopId,
    ) -> Option<(Trips, Polynomial)> {
        let [latch] = *self.loops.latches(id) else { return None };
        let relation = self.relation(self.repeat_guard(function, id, latch)?)?;
        let relation = if relation.is_greater() { relation.swapped() } else { relation };
        let [moving, limit] = relation.args.map(|arg| self.induction(arg, View::Signed, latch, id));
        let (Induction { start, step }, limit) =
            (moving?, limit.filter(|limit| limit.step.is_zero())?.start);
        // Numbers this small leave no room for wrapping.
        let small = Interval::of(Type::Int(self.word.bits() as u8 - 4), true);
        let are_small = [&start, &step, &limit]
            .iter()
            .all(|form| self.bounds(form, &Facts::default()).is_within(small));
        if relation.opcode != Opcode::Slt || !are_small || !self.has_one_exit(function, id) {
            return None;
        }
        let mut apply = |opcode, a, b| Polynomial::from(self.intern(Atom::Apply(opcode, a, b)));
        let stride = apply(Opcode::SMax, step.clone(), 1.into());
        let distance = &apply(Opcode::SMax, &limit - &start, 0.into()) + &stride + -1;
        let count = apply(Opcode::UDiv, distance, stride) + 1;
        Some((Trips { most: self.most_trips(&count, &Facts::default()), count }, step))
    }

    fn has_one_exit(&self, function: &Function, id: LoopId) -> bool {
        let leaves = |op: &Op| matches!(op.opcode, Opcode::Return | Opcode::Trap);
        let mut ops = self.loops.blocks(id).iter().flat_map(|&block| &function.blocks[block].ops);
        self.loops.exits(&self.cfg, id).take(2).count() == 1 && !ops.any(leaves)
    }

    /// With a 64-bit word, a negative count is more trips than any machine will make.
    fn most_trips(&self, count: &Polynomial, facts: &Facts) -> u64 {
        let range = self.bounds(count, facts);
        if range.least > 0 || (self.word == Type::I64 && range.most > 0 && range.most <= 1 << 34) {
            range.most as u64
        } else {
            u64::MAX
        }
    }

    /// The condition for the back edge, if the latch's only other edge leaves the loop.
    fn repeat_guard(&self, function: &Function, id: LoopId, latch: BlockId) -> Option<Guard> {
        let ops = &function.blocks[latch].ops;
        let ways: Vec<_> = edges(function, latch).take(3).collect();
        let [(at, first), (_, second)] = ways[..] else { return None };
        let guard = ops[at.op].guard.filter(|_| ops[at.op].opcode == Opcode::Jump)?;
        match [first, second].map(|edge| self.loops.contains(id, edge.block)) {
            [true, false] => Some(guard),
            [false, true] => Some(!guard),
            _ => None,
        }
    }

    /// The first value of the moving operand and the limit, in a view in which nothing wraps.
    fn exact_ends(&mut self, test: &Test, view: View) -> Option<(Polynomial, Polynomial)> {
        let [moving, limit] = test.relation.args;
        if test.relation.ty == self.word && !self.never_wraps(moving, test.step, view) {
            return None;
        }
        let Induction { start, step } = self.induction(moving, view, test.latch, test.id)?;
        let limit = self.induction(limit, view, test.latch, test.id)?;
        (step.as_constant() == Some(test.step) && limit.step.is_zero())
            .then_some((start, limit.start))
    }

    /// Whether a word is a parameter, or one plus a constant, and is promised not to wrap.
    fn never_wraps(&self, moving: Operand, step: i64, view: View) -> bool {
        let promises = |flags: Flags| match view {
            View::Unsigned => {
                flags.contains(Flags::POINTER) || (step > 0 && flags.contains(Flags::NUW))
            }
            _ => flags.contains(Flags::NSW),
        };
        let Some(def) = self.definitions.get(moving) else { return false };
        let is_offset = def.opcode == Some(Opcode::Add) && def.args[1].bits().is_some();
        let param = if is_offset && promises(def.flags) { def.args[0] } else { moving };
        let increment = param.value().and_then(|param| self.increments.get(&param));
        increment.is_some_and(|increment| promises(increment.flags))
    }

    fn low_ends(&mut self, test: &Test) -> Option<(Polynomial, Polynomial)> {
        let [a, b] =
            test.relation.args.map(|arg| self.induction(arg, View::Low, test.latch, test.id));
        Some((a?.start, b?.start))
    }

    fn repeats_until_equal(&mut self, test: &Test) -> Option<Polynomial> {
        let (ty, stride) = (test.relation.ty, test.step.abs());
        let exact =
            [View::Signed, View::Unsigned].into_iter().find_map(|v| self.exact_ends(test, v));
        let (first, limit) = exact.clone().or_else(|| self.low_ends(test))?;
        let distance = (&(&limit - &first) * test.step.signum()).wrapped(self.word);
        if exact.is_some() {
            return Some(self.divide(distance, stride, test.facts));
        }
        // A wrapping variable meets its limit on the first lap if the step divides the distance.
        let distance = distance.wrapped(ty);
        distance.divided(stride).filter(|_| (stride as u64).is_power_of_two())?;
        let distance = self.wrap(distance, ty, false, test.facts);
        Some(self.divide(distance, stride, test.facts))
    }

    fn repeats_while_ordered(&mut self, test: &Test) -> Option<Polynomial> {
        let Test { relation, step, facts, .. } = *test;
        let (signed, stride) = (relation.is_signed(), step.abs());
        let may_overflow = relation.ty == self.word && self.word < Type::I64;
        if relation.is_greater() != (step < 0)
            || (may_overflow && !(stride as u64).is_power_of_two())
        {
            return None;
        }
        let exact = self.exact_ends(test, relation.view());
        let (first, limit) = match exact.clone() {
            Some(ends) => ends,
            None => {
                let (first, limit) = self.low_ends(test)?;
                let [first, limit] =
                    [first, limit].map(|end| self.wrap(end, relation.ty, signed, facts));
                (first, limit)
            }
        };
        let limit = limit + if relation.is_strict() { 0 } else { step.signum() };
        if exact.is_none() && !self.stops_short_of_wrapping(test, &limit) {
            return None;
        }
        let is_ahead = self.is_ahead(test, &first, &limit, exact.is_some());
        let end = if is_ahead { limit } else { self.farther(test, &first, limit) };
        let distance = &(&end - &first) * step.signum() + (stride - 1);
        Some(self.divide(distance.wrapped(self.word), stride, facts))
    }

    /// Whether the first value to reach the exclusive `limit` still fits the type.
    fn stops_short_of_wrapping(&self, test: &Test, limit: &Polynomial) -> bool {
        let range = self.bounds(limit, test.facts);
        let own = Interval::of(test.relation.ty, test.relation.is_signed());
        let room = if test.step > 0 { own.most - range.most } else { range.least - own.least };
        let is_unit = test.step.abs() == 1 && test.relation.is_strict();
        is_unit || (range.is_within(own) && room >= test.step.abs().into())
    }

    /// Whether the first value is less than a step past the limit, as a test on entry makes it.
    fn is_ahead(&self, test: &Test, first: &Polynomial, limit: &Polynomial, exact: bool) -> bool {
        let (step, signed) = (test.step, test.relation.is_signed());
        let own = Interval::of(self.word, true);
        let [a, b] = [first, limit].map(|end| self.bounds(end, test.facts));
        let is_natural = a.least >= 0 && b.least >= 0;
        let is_small = a.least > own.least / 2
            && a.most < own.most / 2
            && b.least > own.least / 2
            && b.most < own.most / 2;
        if test.relation.ty < self.word || is_natural || (signed && is_small) {
            let distance = (&(limit - first) * step.signum()).wrapped(self.word);
            if self.bounds(&distance, test.facts).least > -i128::from(step.abs()) {
                return true;
            }
        }
        let before = first.clone() + -step;
        let (low, high) = if step > 0 { (&before, limit) } else { (limit, &before) };
        let is_increment = self.definitions.get(test.relation.args[0]).is_some_and(|def| {
            def.opcode == Some(Opcode::Add) && def.args[1].signed() == Some(step)
        });
        (step.abs() == 1 || (exact && is_increment))
            && test.facts.less.iter().any(|fact| (&fact.0, &fact.1, fact.2) == (low, high, signed))
    }

    fn farther(&mut self, test: &Test, first: &Polynomial, limit: Polynomial) -> Polynomial {
        let signed = test.relation.is_signed() || test.relation.ty < self.word;
        let opcode = match (signed, test.step > 0) {
            (true, true) => Opcode::SMax,
            (true, false) => Opcode::SMin,
            (false, true) => Opcode::UMax,
            (false, false) => Opcode::UMin,
        };
        self.intern(Atom::Apply(opcode, limit, first.clone())).into()
    }

    /// The low `ty` bits of a word, extended again.
    fn wrap(&mut self, word: Polynomial, ty: Type, signed: bool, facts: &Facts) -> Polynomial {
        match word.as_constant() {
            _ if ty == self.word
                || self.bounds(&word, facts).is_within(Interval::of(ty, signed)) =>
            {
                word
            }
            Some(number) if signed => ty.signed(number as u64).into(),
            Some(number) => ((number as u64 & ty.mask()) as i64).into(),
            None => self.intern(Atom::Wrapped { word, ty, signed }).into(),
        }
    }

    /// The unsigned quotient by a positive number, rounded down.
    pub fn divide(&mut self, dividend: Polynomial, divisor: i64, facts: &Facts) -> Polynomial {
        if let Some(number) = dividend.as_constant() {
            return (((number as u64 & self.word.mask()) / divisor as u64) as i64).into();
        }
        let largest = Interval::of(self.word, true).most / i128::from(divisor);
        let whole = dividend.without_constant().divided(divisor);
        let whole = whole.map(|quotient| quotient + dividend.constant.div_euclid(divisor));
        let fits = |quotient: &Polynomial| {
            self.bounds(quotient, facts).is_within(Interval { least: 0, most: largest - 1 })
        };
        whole.filter(|quotient| divisor == 1 || fits(quotient)).unwrap_or_else(|| {
            let (opcode, by) = match (divisor as u64).is_power_of_two() {
                true => (Opcode::LShr, divisor.trailing_zeros().into()),
                false => (Opcode::UDiv, divisor),
            };
            self.intern(Atom::Apply(opcode, dividend, by.into())).into()
        })
    }
}
