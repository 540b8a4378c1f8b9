//! Constants and constant expressions as operands.

use super::Body;
use crate::emit::{Parts, single};
use crate::syntax::{Definition, Kind, MAX_NESTING, Result, fail, unescape};
use crate::types::{Shape, Ty, limb_types};
use std::mem::{replace, swap};
use vliw_ir::{Operand, Type};

/// Whether a word after a type begins a value, rather than an attribute.
pub fn begins_constant(word: &str) -> bool {
    const WORDS: &[&str] = &[
        "null",
        "true",
        "false",
        "undef",
        "poison",
        "zeroinitializer",
        "c",
        "splat",
        "blockaddress",
        "dso_local_equivalent",
        "no_cfi",
        "getelementptr",
        "inttoptr",
        "ptrtoint",
        "ptrtoaddr",
        "bitcast",
        "trunc",
        "zext",
        "sext",
        "add",
        "sub",
        "mul",
        "shl",
        "lshr",
        "ashr",
        "and",
        "or",
        "xor",
        "icmp",
        "fcmp",
        "select",
        "sitofp",
        "uitofp",
    ];
    !word.starts_with(|first: char| first.is_ascii_alphabetic()) || WORDS.contains(&word)
}

/// A decimal integer, wrapped to `bits` bits.
fn parse_integer(text: &str, bits: u32) -> Option<Parts> {
    if let (..=64, Ok(number)) = (bits, text.parse()) {
        return Some(single(Operand::int(Type::Int(bits as u8), number)));
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let sign = if digits.len() < text.len() { -1 } else { 1 };
    let mut limbs = vec![0u64; bits.div_ceil(64) as usize];
    for digit in digits.chars() {
        let mut carry = sign * i128::from(digit.to_digit(10)?);
        for limb in &mut limbs {
            let sum = i128::from(*limb) * 10 + carry;
            (*limb, carry) = (sum as u64, sum >> 64);
        }
    }
    let parts = limb_types(bits).zip(limbs).map(|(ty, limb)| Operand::int(ty, limb as i64));
    (!digits.is_empty()).then(|| parts.collect())
}

/// A decimal number, or the bits of a double in hexadecimal even when `ty` is `f32`.
fn parse_float(text: &str, ty: Type) -> Option<Operand> {
    let Some(digits) = text.strip_prefix("0x") else {
        return Some(Operand::float(ty, text.parse().ok()?));
    };
    let bits = u64::from_str_radix(digits, 16).ok()?;
    Some(match ty {
        Type::F64 => Operand::Const(ty, bits),
        // Converting would lose a NaN's payload.
        _ if f64::from_bits(bits).is_nan() => {
            Operand::Const(ty, bits >> 63 << 31 | bits >> 29 & 0x7fff_ffff)
        }
        _ => Operand::float(ty, f64::from_bits(bits)),
    })
}

impl Body<'_, '_> {
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            fail!("a constant contains itself, or nests more than {MAX_NESTING} deep");
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn zero(&mut self, ty: Ty) -> Result<Parts> {
        Ok(self.unit.types.parts(ty)?.iter().map(|part| Operand::Const(part.ty, 0)).collect())
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Result<Parts> {
        self.unit.types.parts(ty)?;
        let text = self.unit.cursor.text;
        let literal = match (self.unit.types.shape(ty), text) {
            (_, "undef" | "poison" | "zeroinitializer") | (Shape::Pointer, "null") => {
                Some(self.zero(ty)?)
            }
            (Shape::Int(1), "true" | "false") => Some(single(Operand::bool(text == "true"))),
            (Shape::Int(bits), _) => parse_integer(text, *bits),
            (Shape::Float(32), _) => parse_float(text, Type::F32).map(single),
            (Shape::Float(_), _) => parse_float(text, Type::F64).map(single),
            _ => None,
        };
        let Some(parts) = literal else { return self.nested(|body| body.compound_constant(ty)) };
        self.unit.cursor.advance();
        Ok(parts)
    }

    fn compound_constant(&mut self, ty: Ty) -> Result<Parts> {
        let cursor = &mut self.unit.cursor;
        let pointer = *self.unit.types.shape(ty) == Shape::Pointer;
        match (cursor.kind, cursor.text) {
            (Kind::Global, _) if pointer => self.global_address().map(single),
            (_, "blockaddress") if pointer => self.block_address().map(single),
            (_, "dso_local_equivalent" | "no_cfi") => {
                cursor.advance();
                self.constant(ty)
            }
            (_, "{" | "[" | "<") => {
                let mut parts = Parts::new();
                self.members(ty, |body, member, _| {
                    body.constant(member).map(|value| parts.extend(value))
                })?;
                Ok(parts)
            }
            (_, "c") => Ok(self
                .byte_string(ty)?
                .into_iter()
                .map(|byte| Operand::int(Type::I8, byte.into()))
                .collect()),
            (_, "splat") => {
                cursor.advance();
                self.expect("(")?;
                let (lane, (count, lane_type)) = (self.typed()?, self.unit.types.lanes(ty));
                self.check_type(lane.ty, lane_type)?;
                self.expect(")")?;
                Ok(lane.parts.repeat(count).into())
            }
            (Kind::Word, word)
                if word.starts_with(char::is_alphabetic) && begins_constant(word) =>
            {
                self.constant_expression(ty)
            }
            _ => cursor.expected(&format!("a value of type `{}`", self.unit.types.describe(ty))),
        }
    }

    /// It is read like an instruction. What does not fold is computed on entry to the function,
    /// so that a phi can use it too.
    fn constant_expression(&mut self, ty: Ty) -> Result<Parts> {
        let (word, outermost) =
            (self.unit.cursor.advance(), !replace(&mut self.in_expression, true));
        if outermost {
            swap(&mut self.emit.builder.ops, &mut self.prologue);
        }
        let value = self.computation(word)?;
        if outermost {
            swap(&mut self.emit.builder.ops, &mut self.prologue);
            self.in_expression = false;
        }
        self.expect(")")?;
        self.check_type(value.ty, ty)?;
        Ok(value.parts)
    }

    /// Reads a bracketed constant; `read` takes each value, given its type and byte offset.
    pub(super) fn members(
        &mut self,
        ty: Ty,
        mut read: impl FnMut(&mut Self, Ty, u64) -> Result<()>,
    ) -> Result<()> {
        let cursor = &mut self.unit.cursor;
        let packed = cursor.text == "<" && cursor.precedes('{') && cursor.eat("<");
        let close = match cursor.advance() {
            "{" => "}",
            "[" => "]",
            _ => ">",
        };
        let mut count = 0;
        while self.unit.cursor.next_item(count == 0, close)? {
            let ((member, offset), found) = (self.unit.types.member(ty, count)?, self.ty()?);
            self.check_type(found, member)?;
            read(self, member, offset)?;
            count += 1;
        }
        if self.unit.types.members(ty) != Some(count) {
            fail!("{count} values do not make a `{}`", self.unit.types.describe(ty));
        }
        if packed { self.expect(">") } else { Ok(()) }
    }

    pub(super) fn byte_string(&mut self, ty: Ty) -> Result<Vec<u8>> {
        self.expect("c")?;
        let bytes = unescape(self.unit.cursor.string()?);
        let byte = self.unit.types.intern(Shape::Int(8))?;
        let found = self.unit.types.intern(Shape::Array(bytes.len() as u64, byte))?;
        self.check_type(found, ty)?;
        Ok(bytes)
    }

    fn global_address(&mut self) -> Result<Operand> {
        let name = self.unit.cursor.name(Kind::Global)?;
        let is_function = match self.unit.outline.globals.get(&name) {
            None => fail!("`@{name}` is neither defined nor declared"),
            Some(Definition::Variable) => false,
            Some(Definition::Function | Definition::Declaration(_)) => true,
            Some(Definition::Alias(target)) => {
                let resume = replace(&mut self.unit.cursor, target.clone());
                let address = self.aliasee()?;
                self.unit.cursor = resume;
                self.unit.outline.globals.insert(name, Definition::Address(address));
                return Ok(address);
            }
            Some(&Definition::Address(address)) => return Ok(address),
        };
        Ok(Operand::Symbol(self.unit.symbol(name, is_function), 0))
    }

    /// Reads what follows `alias`.
    pub fn aliasee(&mut self) -> Result<Operand> {
        self.ty()?;
        self.expect(",")?;
        let pointer = self.unit.types.intern(Shape::Pointer)?;
        // An expression stands here without its type.
        if !self.unit.cursor.at_modifier() {
            self.ty()?;
        }
        match self.constant(pointer)?[0] {
            Operand::Value(_) => fail!("an alias must be an address plus an offset"),
            address => Ok(address),
        }
    }

    fn block_address(&mut self) -> Result<Operand> {
        let cursor = &mut self.unit.cursor;
        cursor.advance();
        cursor.expect("(")?;
        let function = cursor.name(Kind::Global)?;
        cursor.expect(",")?;
        let block = cursor.name(Kind::Local)?;
        cursor.expect(")")?;
        Ok(self.unit.block_address(function, block))
    }
}
