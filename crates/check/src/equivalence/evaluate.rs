//! What an operation yields, on either side.

use super::state::State;
use crate::symbolic::{Cond, Head, Side, Term};
use smallvec::SmallVec;
use vliw_ir::{Function, Op, Opcode, Operand, Type};
use vliw_target::expr::Expr;
use vliw_target::{Instr, Role, Target};

/// Whether an operation of the reference is evaluated on each side instead of being paired: it only
/// moves values, combines predicates, or computes from constants and the stack pointer.
pub fn is_evaluated(function: &Function, target: &Target, op: &Op) -> bool {
    let Some(instr) = target.instr(op) else { return target.role(op) == Some(Role::Jump) };
    let Some(pattern) = instr.pattern() else {
        let paired = [Role::Call, Role::Return, Role::Trap, Role::Loop, Role::Check];
        return !instr.role().is_some_and(|role| paired.contains(&role));
    };
    let is_stack = |value| function.values[value].reg == Some(target.convention.stack_pointer);
    let is_known = |arg: &Operand| {
        arg.value().is_none_or(|value| {
            function.values[value].ty == Type::I1
                || target.is_constant(function, value)
                || is_stack(value)
        })
    };
    let moves = matches!(pattern, Expr::Op { opcode: Opcode::Copy | Opcode::Select, args, .. }
        if args.iter().all(|arg| matches!(arg, Expr::Input(_))) && moves_whole(target, instr));
    !(instr.may_fault || instr.loads || instr.stores)
        && (moves || op.args.iter().all(is_known) || op.results.iter().copied().any(is_stack))
}

/// Whether a copy or select leaves the bits of a register as they are.
fn moves_whole(target: &Target, instr: &Instr) -> bool {
    let (Some(Expr::Op { ty, .. }), [result]) = (instr.pattern(), &instr.results[..]) else {
        return false;
    };
    let Some(file) = result.file.map(|file| &target.files[file]) else { return false };
    let is_alike = |other| target.files[other].is_floating() == file.is_floating();
    let mut sources = instr.args.iter().filter(|spec| spec.ty != Type::I1);
    ty.bits() >= file.widest.bits() && sources.all(|spec| spec.file.is_none_or(is_alike))
}

/// For `p = or(p, compare)` and the like: the connective, and the operand that each side keeps to
/// itself, so that such operations can be reordered.
pub fn accumulator(instr: &Instr) -> Option<(Opcode, usize)> {
    match instr.pattern()? {
        Expr::Op { opcode: opcode @ (Opcode::And | Opcode::Or), ty: Type::I1, args, .. } => {
            let [Expr::Input(index), Expr::Op { opcode: inner, .. }] = args[..] else {
                return None;
            };
            (inner.is_compare() && instr.results.len() == 1).then_some((*opcode, index))
        }
        _ => None,
    }
}

impl State<'_> {
    /// New symbols for the results of an operation of the reference.
    pub fn new_results(&mut self, op: &Op) -> SmallVec<[Term; 2]> {
        let values = &self.functions[Side::Reference as usize].values;
        let results = op.results.iter().map(|&result| match values[result].ty {
            Type::I1 => self.terms.fresh_truth(),
            _ => self.terms.fresh(),
        });
        results.collect()
    }

    /// Prepares the writes of a paired operation whose instance has the symbols `results`.
    pub fn post_paired(&mut self, side: Side, op: &Op, guard: Cond, results: &[Term]) {
        let instr = self.target.instr(op);
        let mut first = Term::Junk;
        for (index, (&result, &symbol)) in op.results.iter().zip(results).enumerate() {
            let term = match instr.filter(|_| index == 0).and_then(accumulator) {
                Some((opcode, own)) => {
                    let own = self.read(side, op.args[own]);
                    self.logic(opcode, &[own, symbol]).unwrap_or(Term::Junk)
                }
                None if index == 1 && instr.is_some_and(Instr::has_complement) => {
                    Term::Truth(!self.terms.truth(first))
                }
                None => symbol,
            };
            first = term;
            self.post_result(side, op, guard, result, term);
        }
    }

    /// Prepares the writes of an operation that has no effect and is not paired.
    pub fn post_evaluated(&mut self, side: Side, op: &Op, guard: Cond) {
        let Some((id, instr)) = op.instr().zip(self.target.instr(op)) else { return };
        let named = op.args.iter().take(instr.args.len());
        let args: SmallVec<[Term; 3]> = named.map(|&arg| self.read(side, arg)).collect();
        let mut results = SmallVec::<[Term; 2]>::new();
        for statement in instr.program().iter().flat_map(|program| &program.statements) {
            for which in 0..statement.results.len() {
                let term = self.evaluate(instr, &statement.expr, [&args, &results], which);
                results.push(term);
            }
        }
        let (stack, window) = (self.target.convention.stack_pointer, self.target.window.as_ref());
        results.extend(instr.role().map(|role| match (role, window.and_then(|own| own.state)) {
            (Role::Prepare, _) => args[0],
            (Role::Window, Some(state)) => self.register(side, state),
            (Role::AllocateStack, _) => {
                let add = Head::Generic(Opcode::Add, self.target.word, self.target.word, 0);
                self.terms.apply(add, &[Term::Initial(stack), args[0]])
            }
            (Role::PrepareReturn, _) => self.terms.apply(Head::Role(id), &[]),
            _ => Term::Junk,
        }));
        for (&result, term) in op.results.iter().zip(results) {
            self.post_result(side, op, guard, result, term);
        }
    }

    /// Result number `which` of `expr`, given the inputs and the outputs so far.
    pub fn evaluate(
        &mut self,
        instr: &Instr,
        expr: &Expr,
        known: [&[Term]; 2],
        which: usize,
    ) -> Term {
        let (opcode, ty, from, args) = match expr {
            Expr::Input(index) => return known[0][*index],
            Expr::Output(index) => return known[1][*index],
            Expr::Const(constant) => return self.read(Side::Output, *constant),
            Expr::Named(..) => return Term::Junk,
            Expr::Op { opcode, ty, from, args } => (*opcode, *ty, *from, args),
        };
        let args: SmallVec<[Term; 3]> =
            args.iter().map(|arg| self.evaluate(instr, arg, known, 0)).collect();
        let is_whole = || ty.bits() >= self.target.word.bits() && moves_whole(self.target, instr);
        let simple = match opcode {
            _ if ty == Type::I1 => self.logic(opcode, &args),
            Opcode::Copy if is_whole() => Some(args[0]),
            Opcode::Select if is_whole() => {
                let picks = self.terms.truth(args[0]);
                Some(self.terms.choice(picks, args[1], args[2]))
            }
            Opcode::Eq => self.equality(ty, args[0], args[1]).map(Term::Truth),
            _ => None,
        };
        simple.unwrap_or_else(|| {
            self.terms.apply(Head::Generic(opcode, ty, from, which as u8), &args)
        })
    }

    fn logic(&mut self, opcode: Opcode, args: &[Term]) -> Option<Term> {
        let args: SmallVec<[Cond; 3]> = args.iter().map(|&arg| self.terms.truth(arg)).collect();
        let conditions = &mut self.terms.conditions;
        Some(Term::Truth(match opcode {
            Opcode::Copy => args[0],
            Opcode::And => conditions.and(args[0], args[1]),
            Opcode::Or => conditions.or(args[0], args[1]),
            Opcode::Xor => conditions.xor(args[0], args[1]),
            Opcode::Select => conditions.select(args[0], args[1], args[2]),
            _ => return None,
        }))
    }

    /// A compare of two numbers, or of a word with 1, which is how a spilled predicate comes back.
    fn equality(&mut self, ty: Type, a: Term, b: Term) -> Option<Cond> {
        match (self.terms.as_number(a), self.terms.as_number(b)) {
            (Some(a), Some(b)) => Some(Cond::constant((a ^ b) as u64 & ty.mask() == 0)),
            (Some(1), None) if ty == self.target.word => Some(self.terms.truth(b)),
            (None, Some(1)) if ty == self.target.word => Some(self.terms.truth(a)),
            _ => None,
        }
    }
}
