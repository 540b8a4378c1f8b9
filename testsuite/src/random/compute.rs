//! Computations, with their operands brought into the range where they are defined.

use super::Generator;
use vliw_ir::Type;

impl Generator {
    pub(super) fn arithmetic(&mut self) {
        let ty = self.integer_type();
        let operation = match self.random.u8(..12) {
            0 => format!("{}.{ty} {}", self.pick(&["abs", "freeze", "copy"]), self.operand(ty)),
            1 | 2 => {
                let opcode = self.pick(&["smin", "smax", "umin", "umax", "smulhi", "umulhi"]);
                format!("{opcode}.{ty} {}", self.operands(ty))
            }
            3 => self.selection(ty),
            _ => {
                let opcode = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                format!("{opcode}.{ty} {}", self.operands(ty))
            }
        };
        self.assign(ty, &operation);
    }

    fn selection(&mut self, ty: Type) -> String {
        format!("select.{ty} {}, {}, {}", self.condition(), self.operand(ty), self.operand(ty))
    }

    /// An operand of type `ty` that is less than `bound`.
    fn below(&mut self, ty: Type, bound: u32) -> String {
        if self.one_in(2) {
            return self.random.u32(..bound).to_string();
        }
        let value = self.value(ty);
        temporary!(self, "and.{ty} {value}, {}", (1u64 << bound.ilog2()) - 1)
    }

    pub(super) fn bit_operation(&mut self) {
        let ty = self.integer_type();
        let (a, width) = (self.value(ty), ty.bits());
        let (opcode, operands) = match self.random.u8(..8) {
            0 if width.is_multiple_of(8) && self.one_in(3) => ("bswap", a),
            0 => (self.pick(&["popcnt", "clz", "ctz"]), a),
            1 => {
                let low = if self.one_in(2) { a.clone() } else { self.operand(ty) };
                (self.pick(&["fshl", "fshr"]), format!("{a}, {low}, {}", self.operand(ty)))
            }
            2 => {
                let position = self.random.u32(..width);
                let length = self.random.u32(1..=width - position);
                let opcode = self.pick(&["uextract", "sextract", "deposit"]);
                (opcode, format!("{a}, {position}, {length}"))
            }
            _ => (self.pick(&["shl", "lshr", "ashr"]), format!("{a}, {}", self.below(ty, width))),
        };
        self.assign(ty, &format!("{opcode}.{ty} {operands}"));
    }

    pub(super) fn division(&mut self) {
        let (ty, opcode) = (self.integer_type(), self.pick(&["sdiv", "udiv", "srem", "urem"]));
        let (a, mut b) = (self.value(ty), self.operand(ty));
        let is_constant = b.parse::<i64>().is_ok_and(|number| number != 0);
        if !is_constant {
            let count = self.below(ty, ty.bits());
            b = temporary!(self, "ashr.{ty} {b}, {count}");
        }
        if is_constant {
            self.assign(ty, &format!("{opcode}.{ty} {a}, {b}"));
        } else if self.one_in(2) {
            let odd = temporary!(self, "or.{ty} {b}, 1");
            self.assign(ty, &format!("{opcode}.{ty} {a}, {odd}"));
        } else {
            let safe = temporary!(self, "ne.{ty} {b}, 0");
            self.under(&safe, false, |this| this.assign(ty, &format!("{opcode}.{ty} {a}, {b}")));
        }
    }

    pub(super) fn float_arithmetic(&mut self) {
        let Some(ty) = self.float_type() else { return self.arithmetic() };
        let operation = match self.random.u8(..12) {
            0 => format!("{}.{ty} {}", self.pick(&["fneg", "fabs"]), self.value(ty)),
            1 => {
                let value = self.value(ty);
                let value = if self.one_in(8) { value } else { temporary!(self, "fabs {value}") };
                format!("fsqrt.{ty} {value}")
            }
            2 | 3 => format!("fma.{ty} {}, {}", self.operands(ty), self.operand(ty)),
            // The product is exact, so it does not matter whether the target fuses.
            4 => {
                let byte = self.value(Type::I8);
                let factor = temporary!(self, "stof.{ty} {byte}");
                format!("fmuladd.{ty} {factor}, 0.375, {}", self.value(ty))
            }
            5 => self.selection(ty),
            _ => {
                let opcode = self.pick(&["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv"]);
                format!("{opcode}.{ty} {}", self.operands(ty))
            }
        };
        self.assign(ty, &operation);
    }

    pub(super) fn conversion(&mut self) {
        let (integer, other) = (self.integer_type(), Type::Int(self.pick(&[1, 8, 16, 32, 64])));
        let Some(float) = self.float_type().filter(|_| !self.one_in(3)) else {
            let value = self.value(integer);
            let value = self.resize(&value, integer, other);
            return self.assign(other, &value);
        };
        let bits = Type::Int(float.bits() as u8);
        let (ty, opcode, value) = match self.random.u8(..8) {
            0 => (self.pick(&[Type::F32, Type::F64]), "fconvert", self.value(float)),
            1 => (float, "bitcast", self.value(bits)),
            2 => {
                let value = self.value(float);
                (bits, "bitcast", self.without_nan(&value, float))
            }
            3..=5 => return self.float_to_integer(float, integer),
            _ => (float, self.pick(&["stof", "utof"]), self.value(integer)),
        };
        self.assign(ty, &format!("{opcode}.{ty} {value}"));
    }

    fn float_to_integer(&mut self, float: Type, integer: Type) {
        let (mut value, signed) = (self.value(float), self.one_in(2));
        if self.one_in(3) {
            value = temporary!(self, "fmul {value}, {}", 1u64 << integer.bits().saturating_sub(5));
        }
        let magnitude = temporary!(self, "fabs {value}");
        let bound = 1u128 << (integer.bits() - u32::from(signed));
        let fits = temporary!(self, "folt {magnitude}, {bound}.0");
        let (opcode, value) = if signed { ("ftos", value) } else { ("ftou", magnitude) };
        let conversion = format!("{opcode}.{integer} {value}");
        if self.one_in(2) {
            self.under(&fits, false, |this| this.assign(integer, &conversion));
        } else {
            let maybe_undefined = temporary!(self, "{conversion}");
            self.assign(integer, &format!("select.{integer} {fits}, {maybe_undefined}, 1"));
        }
    }

    pub(super) fn predicate(&mut self) {
        let operation = match self.random.u8(..6) {
            0 | 1 => {
                let opcode = self.pick(&["and", "or", "xor"]);
                format!("{opcode} {}, {}", self.condition(), self.condition())
            }
            2 => self.selection(Type::I1),
            _ => self.comparison(),
        };
        let target = self.variable(Type::I1);
        if self.scope.guard.is_none() && self.one_in(4) {
            emit!(self, "if {}{target}: {target} = {operation}", self.pick(&["", "!"]));
        } else {
            emit!(self, "{target} = {operation}");
        }
    }

    /// Moves values along a chain of variables: in a loop, they arrive several trips later.
    pub(super) fn shuffle(&mut self) {
        let ty = if self.one_in(6) { Type::I1 } else { self.any_type() };
        let mut to = self.variable(ty);
        let first = temporary!(self, "{to}");
        for _ in 0..self.random.usize(1..4) {
            let from = self.variable(ty);
            emit!(self, "{to} = {from}");
            to = from;
        }
        match self.one_in(2) {
            true => emit!(self, "{to} = {first}"),
            false => {
                emit!(self, "{to} = {} {first}, {to}", if ty.is_int() { "add" } else { "fadd" })
            }
        }
    }
}
