//! Compares and predicate logic.
//!
//! Each generic predicate gets a guard for being true and one for being false; the one that is
//! never read is dead code. A machine gives the second by negating guards, by a compare's second
//! result, or by a guarded write. Logic is an instruction where there is one, and otherwise guarded
//! or accumulating compares (Schlansker and Kathail, "Critical path reduction", 1995).

use super::Cover;
use super::choose::Choice;
use super::pattern::{Matcher, Node, relations};
use crate::{Result, unsupported};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Flags, Guard, InstrId, Op, Operand, Type, Value};
use vliw_target::expr::Expr;

/// The guards for true and for false.
type Truths = [Guard; 2];

fn flipped([truth, falsity]: Truths, flip: bool) -> Truths {
    if flip { [falsity, truth] } else { [truth, falsity] }
}

/// The same relation to the next constant, such as `a < 5` for `a <= 4`.
fn shifted(node: &Node) -> Option<Node> {
    let (ty, bits) = (node.ty, node.args[1].bits()? & node.ty.mask());
    let signed_top = ty.mask() >> 1;
    let (opcode, step, end) = match node.opcode {
        Sle => (Slt, 1, signed_top),
        Sgt => (Sge, 1, signed_top),
        Ule => (Ult, 1, ty.mask()),
        Ugt => (Uge, 1, ty.mask()),
        Slt => (Sle, -1, signed_top + 1),
        Sge => (Sgt, -1, signed_top + 1),
        Ult => (Ule, -1, 0),
        Uge => (Ugt, -1, 0),
        _ => return None,
    };
    let args =
        [node.args[0], Operand::int(ty, (bits as i64).wrapping_add(step))].into_iter().collect();
    (bits != end).then_some(Node { opcode, args, ..*node })
}

impl Cover<'_> {
    pub(super) fn predicate(&mut self, matcher: &Matcher<'_>, op: &Op) -> Result<()> {
        let literal =
            |arg: Operand| Guard::when(arg.value().expect("constant operands were folded"));
        let truths = match op.opcode {
            Copy => self.constant_truths(op.args[0].bits() == Some(1))?,
            Xor => flipped(self.truths_of(literal(op.args[0])), true),
            And | Or => {
                let [a, b] = [0, 1]
                    .map(|index| Guard { negated: op.opcode == Or, ..literal(op.args[index]) });
                flipped(self.conjunction(matcher, a, b)?, op.opcode == Or)
            }
            _ => {
                self.compare(matcher, &matcher.node(op), op.guard.map(|guard| self.guard(guard)))?
            }
        };
        self.truths[op.result()] = Some(truths);
        Ok(())
    }

    fn truths_of(&self, generic: Guard) -> Truths {
        [self.guard(generic), self.guard(!generic)]
    }

    /// The best instruction for a relation, and whether it computes the negation.
    fn best_compare(&self, matcher: &Matcher<'_>, node: &Node) -> Option<(Choice, bool)> {
        self.best_compare_in_sense(matcher, node, None)
    }

    /// Likewise, among those that do or do not compute the negation if `negated` says which.
    fn best_compare_in_sense(
        &self,
        matcher: &Matcher<'_>,
        node: &Node,
        negated: Option<bool>,
    ) -> Option<(Choice, bool)> {
        let mut best: Option<(Choice, bool)> = None;
        for node in
            [node.clone()].into_iter().chain(shifted(node)).chain(self.bit_test(matcher, node))
        {
            for form in
                relations(node.opcode).filter(|form| negated.is_none_or(|own| own == form.negated))
            {
                let mut node = Node { opcode: form.opcode, ..node.clone() };
                node.args.rotate_left(form.swapped.into());
                self.search(matcher, form.opcode, &node, |choice| {
                    if best.as_ref().is_none_or(|(best, _)| choice.score < best.score) {
                        best = Some((choice, form.negated));
                    }
                });
            }
        }
        best
    }

    /// A narrow test for zero as a whole-word one, which patterns that test bits can match.
    fn bit_test(&self, matcher: &Matcher<'_>, node: &Node) -> Option<Node> {
        let is_exact = u32::from(matcher.bits.width(node.args[0]).unsigned) <= node.ty.bits();
        let is_test = matches!(node.opcode, Eq | Ne) && node.args[1].bits() == Some(0);
        let word = self.target.word;
        (is_test && is_exact && node.ty != word).then(|| Node {
            ty: word,
            from: word,
            ..node.clone()
        })
    }

    fn compare(
        &mut self,
        matcher: &Matcher<'_>,
        node: &Node,
        guard: Option<Guard>,
    ) -> Result<Truths> {
        let lacking = || unsupported(format!("do `{}.{}`", node.opcode.name(), node.ty), self.line);
        let (choice, negated) = self.best_compare(matcher, node).ok_or_else(lacking)?;
        if guard.is_some()
            && self.target.instrs[choice.instr].clearing.is_none()
            && !self.has_logic()
        {
            // Logic is then done with guards, which must be defined even where they do not matter.
            let cleared = self.set(false, None, None)?;
            let truth = self.emit(&choice, guard, |op| op.otherwise = Some(cleared))?[0];
            return Ok(flipped(self.with_complement(Guard::when(truth))?, negated));
        }
        let truths = match self.emit(&choice, guard, |_| {})?[..] {
            [truth, falsity] => [Guard::when(truth), Guard::when(falsity)],
            [truth, ..] => {
                let opposite = || self.best_compare_in_sense(matcher, node, Some(!negated));
                match (!self.target.negates_guards()).then(opposite).flatten() {
                    Some((other, _)) => {
                        [truth, self.emit(&other, guard, |_| {})?[0]].map(Guard::when)
                    }
                    None => self.with_complement(Guard::when(truth))?,
                }
            }
            [] => unreachable!("a compare has a result"),
        };
        Ok(flipped(truths, negated))
    }

    fn constant_truths(&mut self, truth: bool) -> Result<Truths> {
        Ok([self.set(truth, None, None)?, self.set(!truth, None, None)?].map(Guard::when))
    }

    fn new_predicate(&mut self) -> Value {
        self.function.new_value_in(
            Type::I1,
            self.target.home(Type::I1).expect("every machine has predicates"),
        )
    }

    /// A predicate that is `truth` if `guard` holds; else `otherwise`, or cleared if it can be.
    fn set(
        &mut self,
        truth: bool,
        guard: Option<Guard>,
        otherwise: Option<Value>,
    ) -> Result<Value> {
        let result = self.new_predicate();
        let op = self.target.copy(self.function, result, Operand::bool(truth));
        let op = op.ok_or_else(|| unsupported("set a predicate to a constant", self.line))?;
        self.push(Op { otherwise, ..op }, guard)?;
        Ok(result)
    }

    pub(super) fn with_complement(&mut self, truth: Guard) -> Result<Truths> {
        Ok([
            truth,
            if self.target.negates_guards() {
                !truth
            } else {
                Guard::when(self.complement(truth.value)?)
            },
        ])
    }

    fn complement(&mut self, predicate: Value) -> Result<Value> {
        let negated = Guard::unless(predicate);
        if let Some(result) = self.logic(And, negated, negated)? {
            return Ok(result);
        }
        if self.target.has_guards() {
            let set = self.set(true, None, None)?;
            return self.set(false, Some(Guard::when(predicate)), Some(set));
        }
        let word = self.in_word(negated)?;
        self.out_of_word(word)
    }

    /// A predicate register that holds what `guard` tests.
    pub(super) fn positive(&mut self, guard: Guard) -> Result<Value> {
        if guard.negated { self.complement(guard.value) } else { Ok(guard.value) }
    }

    /// One instruction that combines two predicates, with the negations that they have.
    fn logic_instr(&self, opcode: Opcode, negated: [bool; 2]) -> Option<InstrId> {
        let input = |expr: &Expr, negated: bool| match (expr.negates(), expr) {
            (Some(&Expr::Input(index)), _) if negated => Some(index),
            (_, &Expr::Input(index)) if !negated => Some(index),
            (_, Expr::Op { opcode: Copy, args, .. }) if !negated && args[0] != Expr::Output(0) => {
                match args[0] {
                    Expr::Input(index) => Some(index),
                    _ => None,
                }
            }
            _ => None,
        };
        self.target.rooted_at(opcode).iter().find_map(|&id| {
            let instr = &self.target.instrs[id];
            let Expr::Op { ty: Type::I1, args, .. } = instr.pattern()? else { return None };
            let is_two_input =
                (input(&args[0], negated[0])?, input(&args[1], negated[1])?) == (0, 1);
            (is_two_input && instr.results.len() == 1 && instr.results[0].tied.is_none())
                .then_some(id)
        })
    }

    fn has_logic(&self) -> bool {
        (0..4).all(|forms| self.logic_instr(And, [forms & 1 != 0, forms & 2 != 0]).is_some())
    }

    fn logic(&mut self, opcode: Opcode, a: Guard, b: Guard) -> Result<Option<Value>> {
        let Some(id) = self.logic_instr(opcode, [a.negated, b.negated]) else { return Ok(None) };
        let (result, mut op) = (self.new_predicate(), self.target.new_op(self.function, id));
        op.args.extend([a.value.into(), b.value.into()]);
        op.results.push(result);
        self.push(op, None)?;
        Ok(Some(result))
    }

    /// `a` and `b`, for generic guards; `b` may be undefined when `a` is false.
    pub(super) fn conjunction(
        &mut self,
        matcher: &Matcher<'_>,
        a: Guard,
        b: Guard,
    ) -> Result<Truths> {
        let ([a_true, _], [b_true, b_false]) = (self.truths_of(a), self.truths_of(b));
        if let Some(both) = self.logic(And, a_true, b_true)? {
            return self.with_complement(Guard::when(both));
        }
        if !self.target.has_guards() {
            let (first, second) = (self.in_word(a_true)?, self.in_word(b_true)?);
            let both = self.choose_word(a_true, second.into(), first.into())?;
            let both = self.out_of_word(both)?;
            return self.with_complement(Guard::when(both));
        }
        let both = match self.guarded_compare(matcher, a_true, b)? {
            Some(both) => both,
            None => {
                let first = self.copy_of(a_true)?;
                Guard::when(self.set(false, Some(b_false), Some(first))?)
            }
        };
        if self.target.negates_guards() {
            return Ok([both, !both]);
        }
        let mut either = self.set(false, None, None)?;
        let mut terms = vec![!b, !a];
        while let Some(generic) = terms.pop() {
            match matcher.disjuncts(generic) {
                Some([first, second]) => terms.extend([second, first]),
                None => either = self.accumulate(matcher, either, generic, self.guard(generic))?,
            }
        }
        Ok([both, Guard::when(either)])
    }

    fn copy_of(&mut self, guard: Guard) -> Result<Value> {
        let result = self.set(true, Some(guard), None)?;
        if self.ops.last().is_some_and(|op| op.flags.contains(Flags::CLEARS)) {
            return Ok(result);
        }
        let cleared = self.set(false, None, None)?;
        self.set(true, Some(guard), Some(cleared))
    }

    /// The compare of this block that a generic guard tests, with the guard's sense folded in.
    fn tested(&self, matcher: &Matcher<'_>, generic: Guard) -> Option<(Node, Option<Guard>)> {
        let op = matcher.definition(generic.value.into())?;
        if op.opcode == Xor {
            return self
                .tested(matcher, Guard { value: op.args[0].value()?, negated: !generic.negated });
        }
        let opcode = if generic.negated {
            op.opcode.negated()?
        } else {
            Some(op.opcode).filter(|own| own.is_compare())?
        };
        Some((Node { opcode, ..matcher.node(op) }, op.guard))
    }

    /// `guard` and a compare, as that compare clearing its results under a false guard.
    fn guarded_compare(
        &mut self,
        matcher: &Matcher<'_>,
        guard: Guard,
        generic: Guard,
    ) -> Result<Option<Guard>> {
        let Some((node, _)) = self.tested(matcher, generic) else { return Ok(None) };
        let Some((choice, negated)) = self.best_compare(matcher, &node) else { return Ok(None) };
        let instr = &self.target.instrs[choice.instr];
        if instr.clearing.is_none() || (negated && !instr.has_complement()) {
            return Ok(None);
        }
        Ok(Some(Guard::when(self.emit(&choice, Some(guard), |_| {})?[usize::from(negated)])))
    }

    /// `so_far` or a guard, by an accumulating compare if there is one, since those share a cycle.
    fn accumulate(
        &mut self,
        matcher: &Matcher<'_>,
        so_far: Value,
        generic: Guard,
        guard: Guard,
    ) -> Result<Value> {
        let (word, zero) = (self.target.word, Operand::int(self.target.word, 0));
        let always = Node {
            opcode: Eq,
            ty: word,
            from: word,
            args: [zero, zero].into_iter().collect(),
            demanded: 1,
        };
        let tested = self.tested(matcher, generic).filter(|(_, own_guard)| own_guard.is_none());
        for (node, guard) in
            tested.map(|(node, _)| (node, None)).into_iter().chain([(always, Some(guard))])
        {
            let Some(choice) = self.accumulating(matcher, &node) else { continue };
            let instr = &self.target.instrs[choice.instr];
            let (result, mut op) =
                (self.new_predicate(), self.target.new_op(self.function, choice.instr));
            op.args.push(so_far.into());
            for (spec, leaf) in instr.args.iter().zip(&choice.leaves).skip(1) {
                op.args.push(self.operand(spec, leaf.expect("the match is complete").operand)?);
            }
            op.results.push(result);
            self.push(op, guard)?;
            self.made[result].guard = None;
            return Ok(result);
        }
        self.set(true, Some(guard), Some(so_far))
    }

    /// An instruction `p = or(p, RELATION)` for `node`.
    fn accumulating(&self, matcher: &Matcher<'_>, node: &Node) -> Option<Choice> {
        let orders =
            [[0, 1], [1, 0]].into_iter().take(1 + usize::from(node.opcode.commutes(node.ty)));
        let pairs =
            orders.flat_map(|order| self.target.rooted_at(Or).iter().map(move |&id| (id, order)));
        let choices = pairs.filter_map(|(id, order)| {
            let instr = &self.target.instrs[id];
            let Expr::Op { args, .. } =
                instr.pattern().filter(|_| instr.results[0].tied == Some(0))?
            else {
                return None;
            };
            let leaves = matcher.relation_leaves(instr, &args[1], node, order)?;
            let prices = instr
                .args
                .iter()
                .zip(&leaves)
                .skip(1)
                .map(|(spec, leaf)| Some(self.supply(spec, (*leaf)?)?.0));
            Some(Choice {
                instr: id,
                cost: prices.sum::<Option<f32>>()?,
                leaves,
                ready: 0,
                score: 0.0,
            })
        });
        choices.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// `guard ? a : b` in a new general value, on a machine without guards.
    fn choose_word(&mut self, guard: Guard, a: Operand, b: Operand) -> Result<Value> {
        let (target, word) = (self.target, self.target.word);
        let mut arms = [a, b];
        arms.rotate_left(guard.negated.into());
        for arm in &mut arms {
            if arm.value().is_none() {
                *arm = self.register(*arm, word, target.general())?.into();
            }
        }
        let result = self.function.new_value_in(word, target.general());
        let op = target.single(
            self.function,
            (Select, word),
            result,
            &[guard.value.into(), arms[0], arms[1]],
        );
        self.push(
            op.ok_or_else(|| {
                unsupported("combine predicates: it needs guards or a select", self.line)
            })?,
            None,
        )?;
        Ok(result)
    }

    fn in_word(&mut self, guard: Guard) -> Result<Value> {
        self.choose_word(
            guard,
            Operand::int(self.target.word, 1),
            Operand::int(self.target.word, 0),
        )
    }

    fn out_of_word(&mut self, word: Value) -> Result<Value> {
        let result = self.new_predicate();
        let op = self.target.word_to_predicate(self.function, result, word);
        self.push(op.ok_or_else(|| unsupported("compare with 1 for equality", self.line))?, None)?;
        Ok(result)
    }
}
