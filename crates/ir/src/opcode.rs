//! The one table of generic operations.
//!
//! An operation of type `T` reads the low `T` bits of its integer operands and yields a
//! zero-extended result. Conversions read [`Op::from`](crate::Op::from) and yield `T`.

use crate::{InstrId, Type};
use strum::{EnumIter, EnumString, IntoStaticStr};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr, EnumIter,
)]
#[strum(serialize_all = "lowercase")]
pub enum Opcode {
    Copy,
    /// A copy that turns an undefined value into an arbitrary, defined one.
    Freeze,
    Add,
    Sub,
    Mul,
    /// The upper half of the double-width product.
    SMulHi,
    UMulHi,
    /// Divides and remainders fault on zero.
    SDiv,
    UDiv,
    SRem,
    URem,
    /// On `i1`, `and` and `or` ignore an undefined second operand when the first decides.
    And,
    Or,
    Xor,
    /// A count that is not below the width gives an undefined value.
    Shl,
    LShr,
    AShr,
    /// `(a, b, n)`: the upper half of `a:b` shifted left by `n` modulo the width.
    Fshl,
    /// `(a, b, n)`: the lower half of `a:b` shifted right by `n` modulo the width.
    Fshr,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    Popcnt,
    /// Zero has as many leading and trailing zeros as the type has bits.
    Clz,
    Ctz,
    Bswap,
    /// `(a, position, length)`: a bit field, zero-extended.
    UExtract,
    /// `(a, position, length)`: a bit field, sign-extended.
    SExtract,
    /// `(a, position, length)`: the low `length` bits of `a` at `position`, among zeros.
    Deposit,
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
    /// Ordered relations (`fo`) are false on a NaN, unordered ones (`fu`) are true.
    FOeq,
    FOne,
    FOlt,
    FOle,
    FOgt,
    FOge,
    FOrd,
    FUeq,
    FUne,
    FUlt,
    FUle,
    FUgt,
    FUge,
    FUno,
    /// `(condition, if_true, if_false)`. The operand that is not picked may be undefined.
    Select,
    Zext,
    Sext,
    Trunc,
    /// Between floating formats, rounding to nearest.
    FConvert,
    SToF,
    UToF,
    /// Truncates toward zero; a result out of range is undefined.
    FToS,
    FToU,
    Bitcast,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FSqrt,
    FNeg,
    FAbs,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a * b + c`, fused or not as the target prefers. It is resolved before any run.
    FMulAdd,
    /// `estimate, refine = (a)`: about nine bits of `1 / sqrt(a)` and true; or, when `a` is not a
    /// positive finite number, its square root and false.
    RSqrt,
    /// `estimate, refine = (a, b)`: about nine bits of `1 / b` and true; or, when an operand is
    /// zero, infinite or NaN, the quotient `a / b` and false.
    Recip,
    /// `(address)`.
    Load,
    /// `(address, value)`.
    Store,
    /// `(callee, arguments...)`, with any number of results.
    Call,
    /// The address of this call's variable arguments, which lie in pointer-sized slots.
    VaStart,
    /// Leaves the block along its one edge. With a guard it is a conditional exit.
    Jump,
    /// `(value, cases...)`. The first edge is the default; then one edge for each case.
    Switch,
    /// `(index)`: takes edge number `index`, which must exist.
    JumpTable,
    /// `(results...)`.
    Return,
    /// Stops the program with a fault.
    Trap,
    /// An instruction of the target. In generic code it is a custom operation, which is pure.
    #[strum(disabled)]
    Target(InstrId),
}

use Opcode::*;

/// Each relation, its negation, and the relation that holds for swapped operands.
const RELATIONS: [[Opcode; 3]; 24] = [
    [Eq, Ne, Eq],
    [Ne, Eq, Ne],
    [Slt, Sge, Sgt],
    [Sle, Sgt, Sge],
    [Sgt, Sle, Slt],
    [Sge, Slt, Sle],
    [Ult, Uge, Ugt],
    [Ule, Ugt, Uge],
    [Ugt, Ule, Ult],
    [Uge, Ult, Ule],
    [FOeq, FUne, FOeq],
    [FOne, FUeq, FOne],
    [FOlt, FUge, FOgt],
    [FOle, FUgt, FOge],
    [FOgt, FUle, FOlt],
    [FOge, FUlt, FOle],
    [FOrd, FUno, FOrd],
    [FUeq, FOne, FUeq],
    [FUne, FOeq, FUne],
    [FUlt, FOge, FUgt],
    [FUle, FOgt, FUge],
    [FUgt, FOle, FUlt],
    [FUge, FOlt, FUle],
    [FUno, FOrd, FUno],
];

impl Opcode {
    /// Every generic opcode.
    pub fn all() -> impl Iterator<Item = Opcode> {
        <Opcode as strum::IntoEnumIterator>::iter()
    }

    /// Whether the operation exists at these types, as far as integer against floating goes.
    pub fn suits(self, ty: Type, from: Type) -> bool {
        match self {
            Zext | Sext | Trunc => ty.is_int() && from.is_int(),
            FConvert => ty.is_float() && from.is_float(),
            SToF | UToF => ty.is_float() && from.is_int(),
            FToS | FToU => ty.is_int() && from.is_float(),
            Bitcast => ty.bits() == from.bits(),
            _ if (Add..=Uge).contains(&self) => ty.is_int(),
            _ if self.is_float_compare() || (FAdd..=Recip).contains(&self) => ty.is_float(),
            _ => true,
        }
    }

    /// The name in the text format.
    pub fn name(self) -> &'static str {
        if let Target(_) = self { "target" } else { self.into() }
    }

    pub fn is_int_compare(self) -> bool {
        (Eq..=Uge).contains(&self)
    }

    pub fn is_float_compare(self) -> bool {
        (FOeq..=FUno).contains(&self)
    }

    pub fn is_compare(self) -> bool {
        (Eq..=FUno).contains(&self)
    }

    pub fn is_conversion(self) -> bool {
        (Zext..=Bitcast).contains(&self)
    }

    pub fn is_float_arithmetic(self) -> bool {
        (FAdd..=Recip).contains(&self)
    }

    pub fn is_division(self) -> bool {
        (SDiv..=URem).contains(&self)
    }

    /// Whether the operation has a second, `i1` result that asks for refinement.
    pub fn is_estimate(self) -> bool {
        matches!(self, RSqrt | Recip)
    }

    /// Whether [`eval::evaluate`](crate::eval::evaluate) gives the operation's whole meaning.
    pub fn is_computation(self) -> bool {
        self <= Recip
    }

    /// Whether the operation can run where it is not needed: it has no effect and cannot fault.
    pub fn is_pure(self) -> bool {
        (self.is_computation() && !self.is_division()) || matches!(self, Target(_))
    }

    /// Whether the first two operands can be swapped at type `ty`.
    pub fn commutes(self, ty: Type) -> bool {
        match self {
            And | Or => ty != Type::I1,
            Add | Mul | SMulHi | UMulHi | Xor | SMin | SMax | UMin | UMax => true,
            FAdd | FMul | Fma | FMulAdd => true,
            _ => self.swapped() == Some(self),
        }
    }

    /// The relation that holds exactly when this one does not.
    pub fn negated(self) -> Option<Opcode> {
        self.relation().map(|row| row[1])
    }

    /// The same relation with its operands swapped.
    pub fn swapped(self) -> Option<Opcode> {
        self.relation().map(|row| row[2])
    }

    fn relation(self) -> Option<&'static [Opcode; 3]> {
        self.is_compare().then(|| RELATIONS.iter().find(|row| row[0] == self))?
    }

    /// The number of operands, where it is fixed.
    pub fn arity(self) -> Option<usize> {
        Some(match self {
            VaStart | Jump | Trap => 0,
            Copy | Freeze | Abs | Popcnt | Clz | Ctz | Bswap | FSqrt | FNeg | FAbs => 1,
            RSqrt | Load | JumpTable => 1,
            _ if self.is_conversion() => 1,
            Fshl | Fshr | UExtract | SExtract | Deposit | Select | Fma | FMulAdd => 3,
            Call | Switch | Return | Target(_) => return None,
            _ => 2,
        })
    }

    /// The type of the first result of an operation of type `ty`.
    pub fn result_type(self, ty: Type) -> Type {
        if self.is_compare() { Type::I1 } else { ty }
    }

    /// The type at which operand `index` is read, for an opcode of fixed arity.
    pub fn operand_type(self, index: usize, ty: Type, from: Type, pointer: Type) -> Type {
        match (self, index) {
            (Select, 0) => Type::I1,
            (Load | Store, 0) => pointer,
            _ if self.is_conversion() => from,
            _ => ty,
        }
    }
}
