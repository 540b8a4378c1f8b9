//! Scalar types. A pointer is an integer of the module's pointer width.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// An integer of 1 to 64 bits. One bit makes a predicate.
    Int(u8),
    F32,
    F64,
    /// The working format of inline divides, with a 64-bit significand. It is never in memory.
    F80,
}

impl Type {
    pub const I1: Type = Type::Int(1);
    pub const I8: Type = Type::Int(8);
    pub const I16: Type = Type::Int(16);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Type::Int(bits) => bits as u32,
            Type::F32 => 32,
            Type::F64 => 64,
            Type::F80 => 80,
        }
    }

    /// The size in memory.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        !self.is_int()
    }

    /// The bits of a `u64` that a value of this type occupies.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        if self.bits() >= 64 { u64::MAX } else { (1 << self.bits()) - 1 }
    }

    /// Reads the low bits of `bits` as a signed number of this width.
    #[inline(always)]
    pub const fn signed(self, bits: u64) -> i64 {
        let unused = 64u32.saturating_sub(self.bits());
        (bits << unused) as i64 >> unused
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_int() { 'i' } else { 'f' }, self.bits())
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Type, String> {
        match (text, text.strip_prefix('i').and_then(|bits| bits.parse().ok())) {
            ("f32", _) => Ok(Type::F32),
            ("f64", _) => Ok(Type::F64),
            ("f80", _) => Ok(Type::F80),
            (_, Some(bits @ 1..=64)) => Ok(Type::Int(bits)),
            _ => Err(format!("`{text}` is not a type; the types are i1 to i64, f32 and f64")),
        }
    }
}
