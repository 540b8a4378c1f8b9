//! Appends generic operations to a list.

use crate::{Access, BlockId, Edge, Function, Guard, Op, Opcode, Operand, Type, Value};

/// Collects operations for `function`; [`Builder::finish`] or [`Builder::ops`] hands them over.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub ops: Vec<Op>,
    /// Given to each new operation, as is `line`.
    pub guard: Option<Guard>,
    pub line: u32,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function) -> Self {
        Builder { function, ops: Vec::new(), guard: None, line: 0 }
    }

    /// Moves the operations built so far to the end of `block`.
    pub fn finish(&mut self, block: BlockId) {
        self.function.blocks[block].ops.append(&mut self.ops);
    }

    /// Appends an operation that has no results yet.
    pub fn push(&mut self, opcode: Opcode, ty: Type, args: &[Operand]) -> &mut Op {
        let op = self.function.new_op(opcode, ty);
        self.ops.push_mut(Op { guard: self.guard, line: self.line, args: args.into(), ..op })
    }

    /// The operation appended last, to add flags or facts to.
    pub fn last(&mut self) -> &mut Op {
        self.ops.last_mut().expect("an operation has been built")
    }

    /// Appends an operation with one result.
    pub fn op(&mut self, opcode: Opcode, ty: Type, args: &[Operand]) -> Value {
        let result = self.function.new_value(opcode.result_type(ty));
        self.push(opcode, ty, args).results.push(result);
        result
    }

    pub fn binary(
        &mut self,
        opcode: Opcode,
        ty: Type,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
    ) -> Operand {
        self.op(opcode, ty, &[a.into(), b.into()]).into()
    }

    /// Appends `a OP number`.
    pub fn binary_int(
        &mut self,
        opcode: Opcode,
        ty: Type,
        a: impl Into<Operand>,
        number: i64,
    ) -> Operand {
        self.binary(opcode, ty, a, Operand::int(ty, number))
    }

    pub fn select(&mut self, ty: Type, condition: Operand, a: Operand, b: Operand) -> Operand {
        self.op(Opcode::Select, ty, &[condition, a, b]).into()
    }

    pub fn convert(&mut self, opcode: Opcode, from: Type, to: Type, a: Operand) -> Operand {
        let result = self.op(opcode, to, &[a]);
        self.last().from = from;
        result.into()
    }

    pub fn load(&mut self, ty: Type, address: Operand, access: Access) -> Operand {
        let result = self.op(Opcode::Load, ty, &[address]);
        self.last().access = Some(access);
        result.into()
    }

    pub fn store(&mut self, ty: Type, address: Operand, value: Operand, access: Access) {
        self.push(Opcode::Store, ty, &[address, value]).access = Some(access);
    }

    pub fn call(&mut self, callee: Operand, args: &[Operand], results: &[Type]) -> Vec<Value> {
        let results: Vec<Value> = results.iter().map(|&ty| self.function.new_value(ty)).collect();
        let op = self.push(Opcode::Call, self.function.pointer, &[callee]);
        op.args.extend_from_slice(args);
        op.results.extend_from_slice(&results);
        results
    }

    pub fn jump(&mut self, block: BlockId, args: Vec<Operand>) -> &mut Op {
        let op = self.push(Opcode::Jump, self.function.pointer, &[]);
        op.edges.push(Edge::new(block, args));
        op
    }

    pub fn jump_if(&mut self, guard: Guard, block: BlockId, args: Vec<Operand>) -> &mut Op {
        let op = self.jump(block, args);
        op.guard = Some(guard);
        op
    }

    pub fn ret(&mut self, results: &[Operand]) {
        self.push(Opcode::Return, self.function.pointer, results);
    }
}
