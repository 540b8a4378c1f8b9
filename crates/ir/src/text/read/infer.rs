//! Type inference by unification.
//!
//! Declarations bind first, then what operations say of their results, then their operands. A
//! constraint that contradicts earlier ones is dropped, so that the verifier blames the use.

use super::Result;
use super::draft::{Draft, DraftOp, Origin, Signature};
use super::literal::Literal;
use crate::text::is_typeless;
use crate::{
    EntityRef, EntitySet, Opcode, Operand, SecondaryMap, SourceError, Symbol, Type, Value,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

type Signatures = FxHashMap<Symbol, Signature>;

pub struct Types {
    pub variables: Vec<Type>,
    /// The type and source type of each operation, in layout order.
    pub ops: Vec<(Type, Type)>,
    /// The variables that some assignment may give a number that is not an address.
    pub numbers: EntitySet<Value>,
}

/// A type, or the index of an unknown.
#[derive(Clone, Copy)]
enum Term {
    Known(Type),
    Unknown(usize),
}

/// What an unknown becomes if nothing binds it. The greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fallback {
    None,
    Integer,
    Float,
}

/// The unknowns are the variables, followed by the type of each operation.
struct Solver<'a> {
    draft: &'a Draft<'a>,
    signatures: &'a Signatures,
    classes: UnionFind<usize>,
    bound: Vec<Option<Type>>,
}

pub fn infer(draft: &Draft, signatures: &Signatures, file: &str) -> Result<Types> {
    let declared = draft.variables.values().map(|variable| variable.declared);
    let written = declared.chain(draft.ops().map(|op| op.ty));
    let bound: Vec<_> = written.map(|written| written.map(|written| written.ty)).collect();
    let mut solver = Solver { draft, signatures, classes: UnionFind::new(bound.len()), bound };
    let ops = || draft.ops().zip(draft.variables.len()..);
    let entry = &draft.blocks[draft.layout[0]];
    for (&param, &ty) in entry.params.iter().zip(&draft.function.param_types) {
        solver.bind(param.into(), Term::Known(ty));
    }
    ops().for_each(|(op, unknown)| solver.bind_results(op, Term::Unknown(unknown)));
    ops().for_each(|(op, unknown)| solver.bind_operands(op, Term::Unknown(unknown)));
    solver.fall_back();
    let variables = draft.variables.iter().map(|(value, variable)| {
        solver.solution(Term::Unknown(value.index())).ok_or_else(|| {
            let name = if let Origin::Named(name) = variable.origin { name } else { "undef" };
            let message = format!("the type of `{name}` is unknown; state it, as in `{name}: i32`");
            SourceError::new(file, variable.line, message)
        })
    });
    let variables = variables.collect::<Result<_>>()?;
    let ops = ops().map(|(op, unknown)| solver.op_types(op, Term::Unknown(unknown))).collect();
    Ok(Types { variables, ops, numbers: numbers(draft, signatures) })
}

fn callee<'s>(op: &DraftOp, signatures: &'s Signatures) -> Option<&'s Signature> {
    match op.op.args.first() {
        Some(Operand::Symbol(symbol, 0)) => signatures.get(symbol),
        _ => None,
    }
}

impl Solver<'_> {
    fn term(&self, operand: Operand) -> Term {
        match operand {
            Operand::Value(value) => Term::Unknown(value.index()),
            _ => Term::Known(self.draft.function.type_of(operand)),
        }
    }

    fn solution(&self, term: Term) -> Option<Type> {
        match term {
            Term::Known(ty) => Some(ty),
            Term::Unknown(index) => self.bound[self.classes.find(index)],
        }
    }

    fn bind(&mut self, operand: Operand, term: Term) {
        self.unify(self.term(operand), term);
    }

    fn unify(&mut self, a: Term, b: Term) {
        let (first, second) = (self.solution(a), self.solution(b));
        if let (Term::Unknown(a), Term::Unknown(b), None, None) = (a, b, first, second) {
            self.classes.union(a, b);
        }
        for (term, ty) in [(a, first.or(second)), (b, second.or(first))] {
            if let Term::Unknown(index) = term {
                self.bound[self.classes.find_mut(index)] = ty;
            }
        }
    }

    fn bind_results(&mut self, draft: &DraftOp, ty: Term) {
        let (op, pointer) = (&draft.op, Term::Known(self.draft.function.pointer));
        if draft.in_address || is_typeless(op.opcode) || op.opcode == Opcode::VaStart {
            self.unify(ty, pointer);
        }
        for (index, &result) in op.results.iter().enumerate() {
            let term = match op.opcode {
                Opcode::Call => {
                    let known = callee(draft, self.signatures).and_then(|f| f.results.get(index));
                    let Some(written) = known.copied().or(draft.ty) else { continue };
                    Term::Known(written.ty)
                }
                Opcode::Target(_) if index > 0 => continue,
                opcode if opcode.is_compare() || index > 0 => Term::Known(Type::I1),
                _ => ty,
            };
            self.bind(result.into(), term);
        }
    }

    fn bind_operands(&mut self, draft: &DraftOp, ty: Term) {
        let op = &draft.op;
        if let Some(guard) = op.guard {
            self.bind(guard.value.into(), Term::Known(Type::I1));
        }
        for (index, &arg) in op.args.iter().enumerate() {
            if let Some(term) = self.operand_term(draft, index, ty) {
                self.bind(arg, term);
            }
        }
        for edge in &op.edges {
            for (&arg, &param) in edge.args.iter().zip(&self.draft.blocks[edge.block].params) {
                self.bind(arg, Term::Unknown(param.index()));
            }
        }
    }

    fn operand_term(&self, draft: &DraftOp, index: usize, ty: Term) -> Option<Term> {
        let function = &self.draft.function;
        Some(Term::Known(match (draft.op.opcode, index) {
            (Opcode::Load | Opcode::Store | Opcode::Call, 0) => function.pointer,
            (Opcode::Select, 0) => Type::I1,
            (Opcode::Call, _) => callee(draft, self.signatures)?.params.get(index - 1)?.ty,
            (Opcode::Return, _) => *function.result_types.get(index)?,
            (Opcode::Target(_) | Opcode::Jump, _) => return None,
            (opcode, _) if opcode.is_conversion() => draft.from?,
            _ => return Some(ty),
        }))
    }

    /// Binds what is left: to `f64` if it is floating, and to the pointer's width if an integer.
    fn fall_back(&mut self) {
        let literals = self.draft.variables.values().map(|variable| match variable.origin {
            Origin::Literal(Literal::Float { .. }) => Fallback::Float,
            Origin::Literal(Literal::Undefined) | Origin::Named(_) => Fallback::None,
            _ => Fallback::Integer,
        });
        let ops = self.draft.ops().map(|draft| match draft.op.opcode {
            Opcode::Copy | Opcode::Freeze | Opcode::Select => Fallback::None,
            Opcode::Load | Opcode::Store | Opcode::Bitcast | Opcode::Trunc => Fallback::None,
            Opcode::FConvert | Opcode::SToF | Opcode::UToF => Fallback::Float,
            opcode if opcode.is_float_compare() || opcode.is_float_arithmetic() => Fallback::Float,
            _ => Fallback::Integer,
        });
        let mut fallbacks = vec![Fallback::None; self.bound.len()];
        for (unknown, fallback) in literals.chain(ops).enumerate() {
            let class = &mut fallbacks[self.classes.find_mut(unknown)];
            *class = fallback.max(*class);
        }
        for (bound, fallback) in self.bound.iter_mut().zip(fallbacks) {
            *bound = bound.or(match fallback {
                Fallback::None => None,
                Fallback::Integer => Some(self.draft.function.pointer),
                Fallback::Float => Some(Type::F64),
            });
        }
    }

    fn op_types(&self, draft: &DraftOp, ty: Term) -> (Type, Type) {
        let (op, pointer) = (&draft.op, self.draft.function.pointer);
        let ty = self.solution(ty).unwrap_or(pointer);
        let converted = op.args.first().filter(|_| op.opcode.is_conversion());
        let from = converted.and_then(|&arg| self.solution(self.term(arg)));
        (ty, draft.from.or(from).unwrap_or(ty))
    }
}

/// The variables that are not addresses. One that has no declared type is an address if every
/// assignment gives it one.
fn numbers(draft: &Draft, signatures: &Signatures) -> EntitySet<Value> {
    let mut flows: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    let is_number = |&(_, variable): &(Value, &super::draft::Variable)| match variable.declared {
        Some(written) => !written.is_pointer,
        None => matches!(variable.origin, Origin::Literal(_)),
    };
    let mut work: Vec<Value> =
        draft.variables.iter().filter(is_number).map(|pair| pair.0).collect();
    let mut flow = |from: Option<Operand>, to: Value| match from {
        _ if draft.variables[to].declared.is_some() => {}
        Some(Operand::Value(from)) => flows[from].push(to),
        Some(Operand::Symbol(..) | Operand::Slot(_)) => {}
        _ => work.push(to),
    };
    for new in draft.ops() {
        let (op, written) = (&new.op, new.ty.map(|written| written.is_pointer));
        for (index, &result) in op.results.iter().enumerate() {
            let returned = || callee(new, signatures)?.results.get(index);
            match (op.opcode, written, &op.args[..]) {
                (_, Some(true), _) | (Opcode::VaStart, ..) => {}
                (Opcode::Call, ..) if returned().is_some_and(|written| written.is_pointer) => {}
                (Opcode::Copy | Opcode::Add, None, &[base, ..]) => flow(Some(base), result),
                (Opcode::Select, None, &[_, a, b]) => {
                    [a, b].map(Some).into_iter().for_each(|arm| flow(arm, result))
                }
                _ => flow(None, result),
            }
        }
        for edge in &op.edges {
            let params = &draft.blocks[edge.block].params;
            edge.args.iter().zip(params).for_each(|(&arg, &param)| flow(Some(arg), param));
        }
    }
    let mut numbers = EntitySet::new();
    while let Some(value) = work.pop() {
        if numbers.insert(value) {
            work.extend(&flows[value]);
        }
    }
    numbers
}
