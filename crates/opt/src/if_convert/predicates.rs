//! Emits the operations of a hyperblock, and the logic of its path predicates.

use super::clock::Clock;
use vliw_ir::{Builder, EntitySet, Guard, Op, Opcode, Operand, Type, Value};

/// The condition under which control is at some point; `None` is always. It is never undefined.
pub type Path = Option<Guard>;

pub struct Emitter<'a, 'b> {
    pub builder: Builder<'a>,
    pub clock: &'a mut Clock<'b>,
    /// The values of the block that may be left unwritten.
    pub partial: EntitySet<Value>,
}

impl Emitter<'_, '_> {
    pub fn is_partial(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.partial.contains(value))
    }

    pub fn emit(&mut self, op: Op) {
        if op.guard.is_some() {
            self.partial.extend(op.results.iter().copied());
        }
        if op.edges.is_empty() {
            self.clock.issue(&op, self.clock.earliest(&op));
        }
        self.builder.ops.push(op);
    }

    pub fn compute(&mut self, guard: Path, opcode: Opcode, ty: Type, args: &[Operand]) -> Value {
        let result = self.builder.function.new_value(ty);
        self.define(result, guard, opcode, args);
        result
    }

    pub fn define(&mut self, result: Value, guard: Path, opcode: Opcode, args: &[Operand]) {
        let function = &mut *self.builder.function;
        let op = function.new_op(opcode, function.values[result].ty);
        let (results, line) = ([result][..].into(), self.builder.line);
        self.emit(Op { guard, results, args: args.into(), line, ..op });
    }

    /// `condition` as an operand that is defined at least on `path`.
    fn operand(&mut self, condition: Guard, path: Path) -> Operand {
        let value = condition.value.into();
        if !condition.negated {
            return value;
        }
        let guard = path.filter(|_| self.is_partial(value));
        self.compute(guard, Opcode::Xor, Type::I1, &[value, Operand::bool(true)]).into()
    }

    /// `condition` need only be defined on `path`.
    pub fn both(&mut self, path: Path, condition: Path) -> Path {
        let Some((outer, inner)) = path.zip(condition) else { return path.or(condition) };
        let args = [self.operand(outer, None), self.operand(inner, path)];
        Some(Guard::when(self.compute(None, Opcode::And, Type::I1, &args)))
    }

    pub fn either(&mut self, a: Path, b: Path) -> Path {
        let args = [self.operand(a?, None), self.operand(b?, None)];
        Some(Guard::when(self.compute(None, Opcode::Or, Type::I1, &args)))
    }

    /// `chosen` where `when` holds and `other` elsewhere, computed under `guard`.
    pub fn choose(&mut self, guard: Path, when: Path, chosen: Operand, other: Operand) -> Operand {
        let Some(when) = when else { return chosen };
        let [a, b] = if when.negated { [other, chosen] } else { [chosen, other] };
        let ty = self.builder.function.type_of(chosen);
        self.compute(guard, Opcode::Select, ty, &[when.value.into(), a, b]).into()
    }
}
