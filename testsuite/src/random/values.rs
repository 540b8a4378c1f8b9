//! Choosing types, operands and conditions, and putting results where they will be read.

use super::function::Variable;
use super::memory::{ARRAY_SIZE, NOISE};
use super::{Generator, choose};
use vliw_ir::Type;

const INTEGER_RELATIONS: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_RELATIONS: [&str; 14] = [
    "foeq", "fone", "folt", "fole", "fogt", "foge", "ford", "fueq", "fune", "fult", "fule", "fugt",
    "fuge", "funo",
];

impl Generator {
    pub(super) fn integer_type(&mut self) -> Type {
        choose(&mut self.random, &self.style.integers)
    }

    pub(super) fn float_type(&mut self) -> Option<Type> {
        self.random.choice(&self.style.floats).copied()
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.float_type().filter(|_| self.one_in(3)).unwrap_or_else(|| self.integer_type())
    }

    /// Integers favour the edges of immediate fields.
    pub(super) fn constant(&mut self, ty: Type) -> String {
        if ty.is_float() {
            let special =
                ["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "0.1", "1e-40", "3e38", "inf"];
            let ordinary = format!("{:?}", f64::from(self.random.i16(..)) / 256.0);
            return if self.one_in(3) { self.pick(&special).to_owned() } else { ordinary };
        }
        let power = 1i64 << self.random.u32(..ty.bits());
        let number = match self.random.u8(..8) {
            0 | 1 => self.random.i64(-1..3),
            2 | 3 => self.random.i64(-20..130),
            4 => power.wrapping_add(self.random.i64(-1..2)),
            5 => power.wrapping_neg().wrapping_sub(self.random.i64(0..2)),
            6 => 1 << (ty.bits() - 1),
            _ => self.random.i64(..),
        };
        ty.signed(number as u64).to_string()
    }

    /// A value that the compiler cannot know.
    pub(super) fn opaque(&mut self, ty: Type) -> String {
        let offset = self.random.u32(..ARRAY_SIZE / 8) * 8;
        let whole =
            Type::Int(if ty.is_int() { ty.bytes().next_power_of_two() as u8 * 8 } else { 16 });
        let volatile = if self.one_in(4) { " {volatile}" } else { "" };
        let value = temporary!(self, "load.{whole} [{NOISE} + {offset}]{volatile}");
        if ty.is_int() {
            return self.resize(&value, whole, ty);
        }
        let number = temporary!(self, "stof.{ty} {value}");
        temporary!(self, "fmul.{ty} {number}, 0.001")
    }

    pub(super) fn resize(&mut self, value: &str, from: Type, to: Type) -> String {
        let opcode = match from.cmp(&to) {
            std::cmp::Ordering::Less => self.pick(&["zext", "sext"]),
            std::cmp::Ordering::Equal => return value.to_owned(),
            std::cmp::Ordering::Greater => "trunc",
        };
        temporary!(self, "{opcode}.{to} {value}")
    }

    fn find_variable(&mut self, suits: impl Fn(Type) -> bool) -> Option<Variable> {
        let suitable = Vec::from_iter(self.scope.variables.iter().filter(|v| suits(v.ty)));
        self.random.choice(suitable).cloned()
    }

    /// A variable of a type that the program favours, or a predicate.
    pub(super) fn variable(&mut self, ty: Type) -> String {
        self.find_variable(|own| own == ty).expect("each favoured type has a variable").name
    }

    /// A name that holds a value of any type, converted if need be.
    pub(super) fn value(&mut self, ty: Type) -> String {
        let counter = self.scope.loops.last().and_then(|inner| inner.counter.clone());
        let source = match counter {
            Some(counter) if ty.is_int() && self.one_in(6) => Some(counter),
            _ => self.find_variable(|own| own == ty),
        };
        match source.or_else(|| self.find_variable(|own| ty.is_int() && own.is_int())) {
            Some(source) => self.resize(&source.name, source.ty, ty),
            None => self.opaque(ty),
        }
    }

    pub(super) fn operand(&mut self, ty: Type) -> String {
        if self.one_in(3) { self.constant(ty) } else { self.value(ty) }
    }

    /// Two operands, of which the second is more often a constant.
    pub(super) fn operands(&mut self, ty: Type) -> String {
        let (a, b) = (self.value(ty), self.operand(ty));
        if self.one_in(6) { format!("{b}, {a}") } else { format!("{a}, {b}") }
    }

    /// An operation that yields a predicate.
    pub(super) fn comparison(&mut self) -> String {
        let ty = self.any_type();
        if ty.is_int() && self.one_in(3) {
            let (value, bit) = (self.value(ty), 1u64 << self.random.u32(..ty.bits().min(8)));
            let masked = temporary!(self, "and.{ty} {value}, {bit}");
            return format!("{}.{ty} {masked}, 0", self.pick(&["eq", "ne"]));
        }
        let relation =
            self.pick(if ty.is_int() { &INTEGER_RELATIONS[..] } else { &FLOAT_RELATIONS });
        format!("{relation}.{ty} {}", self.operands(ty))
    }

    /// A new predicate, which no later statement changes.
    pub(super) fn condition(&mut self) -> String {
        let operation = if self.one_in(4) { self.variable(Type::I1) } else { self.comparison() };
        temporary!(self, "{operation}")
    }

    pub(super) fn without_nan(&mut self, value: &str, ty: Type) -> String {
        let is_number = temporary!(self, "ford.{ty} {value}, {value}");
        temporary!(self, "select.{ty} {is_number}, {value}, 1.5")
    }

    /// Gives the result of `operation` to some variable. Half the time the old value is mixed in,
    /// lest all variables decay to zero.
    pub(super) fn assign(&mut self, ty: Type, operation: &str) {
        let same = self.find_variable(|own| own == ty);
        let Some(target) = same.or_else(|| self.find_variable(|own| own.is_int() == ty.is_int()))
        else {
            return;
        };
        let name = &target.name;
        if target.ty == ty && self.one_in(2) {
            return emit!(self, "{name} = {operation}");
        }
        let mut value = temporary!(self, "{operation}");
        if ty.is_int() {
            value = self.resize(&value, ty, target.ty);
        } else if ty != target.ty {
            value = temporary!(self, "fconvert.{} {value}", target.ty);
        }
        let opcode =
            self.pick(if ty.is_int() { &["add", "xor", "sub"][..] } else { &["fadd", "fsub"] });
        emit!(self, "{name} = {opcode} {name}, {value}");
    }
}
