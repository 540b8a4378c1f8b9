//! A computation apart from its place and result.

use vliw_ir::{Flags, Guard, Op, Opcode, Operand, Type};

const UNUSED: Operand = Operand::Undef(Type::I1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expr {
    pub opcode: Opcode,
    pub ty: Type,
    pub from: Type,
    pub flags: Flags,
    pub guard: Option<Guard>,
    pub args: [Operand; 3],
}

impl Expr {
    pub fn of(op: &Op) -> Expr {
        let Op { opcode, ty, from, flags, guard, .. } = *op;
        Expr { opcode, ty, from, flags, guard, args: padded(&op.args) }
    }

    /// Another computation with this one's type and guard, and no flags.
    pub fn with(self, opcode: Opcode, args: &[Operand]) -> Expr {
        Expr { opcode, from: self.ty, flags: Flags::empty(), args: padded(args), ..self }
    }

    pub fn operands(&self) -> &[Operand] {
        &self.args[..self.opcode.arity().unwrap_or(0)]
    }

    /// A constant of the computation's type.
    pub fn int(&self, bits: u64) -> Operand {
        Operand::int(self.ty, bits as i64)
    }

    /// The same computation with its first two operands swapped, if there is one.
    pub fn swapped(self) -> Option<Expr> {
        let commutes = self.opcode.commutes(self.ty).then_some(self.opcode);
        let [a, b, c] = self.args;
        Some(Expr { opcode: commutes.or(self.opcode.swapped())?, args: [b, a, c], ..self })
    }

    /// The form in which equal computations look alike. It drops the flags that are promises.
    pub fn key(self) -> Expr {
        let ordered = (self.args[0] > self.args[1]).then(|| self.swapped()).flatten();
        Expr { flags: self.flags & Flags::SPECULATIVE, ..ordered.unwrap_or(self) }
    }

    pub fn write_to(&self, op: &mut Op) {
        (op.opcode, op.ty, op.from, op.flags) = (self.opcode, self.ty, self.from, self.flags);
        op.args = self.operands().into();
    }
}

fn padded(args: &[Operand]) -> [Operand; 3] {
    std::array::from_fn(|index| args.get(index).copied().unwrap_or(UNUSED))
}
