//! Numbers and strings.

use super::{Reader, Result, Token};
use crate::{Operand, Type};

/// A constant whose type may not be known yet.
#[derive(Clone, Copy)]
pub enum Literal<'a> {
    Integer(i128),
    /// The digits are kept so that an `f32` is rounded only once.
    Float {
        negative: bool,
        digits: &'a str,
    },
    Truth(bool),
    Bits(u64),
    Undefined,
}

impl Literal<'_> {
    pub fn at(self, ty: Type) -> std::result::Result<Operand, String> {
        let fits = |number: i128| (-(1 << (ty.bits() - 1))..1 << ty.bits()).contains(&number);
        Ok(match self {
            Literal::Undefined => Operand::Undef(ty),
            Literal::Bits(bits) if bits <= ty.mask() => Operand::Const(ty, bits),
            Literal::Bits(bits) => return Err(format!("{bits:#x} does not fit in {ty}")),
            Literal::Truth(truth) => Operand::bool(truth),
            Literal::Integer(number) if ty.is_float() => float(ty, &number.to_string()),
            Literal::Integer(number) if fits(number) => Operand::int(ty, number as i64),
            Literal::Integer(number) => return Err(format!("{number} does not fit in {ty}")),
            Literal::Float { digits, .. } if ty.is_int() => {
                return Err(format!("{digits} is a floating-point number, but {ty} is needed"));
            }
            Literal::Float { negative, digits } => {
                float(ty, &format!("{}{digits}", if negative { "-" } else { "" }))
            }
        })
    }
}

fn float(ty: Type, text: &str) -> Operand {
    let bits = match ty {
        Type::F32 => text.parse().map(|number: f32| number.to_bits().into()),
        _ => text.parse().map(f64::to_bits),
    };
    Operand::Const(ty, bits.expect("the token is a number"))
}

impl<'a> Reader<'a> {
    /// Reads a literal, if one comes next.
    pub(super) fn literal(&mut self) -> Result<Option<Literal<'a>>> {
        let negative = self.cursor.text() == "-";
        let ahead = usize::from(negative);
        let literal = match (self.cursor.peek_at(ahead), self.cursor.text_at(ahead)) {
            (Token::Float, digits) | (_, digits @ ("inf" | "nan")) => {
                self.cursor.eat("-");
                Literal::Float { negative, digits }
            }
            (token, word)
                if negative
                    || word == "sizeof"
                    || matches!(token, Token::Integer | Token::Character) =>
            {
                return Ok(Some(Literal::Integer(self.number()?)));
            }
            (_, "true") => Literal::Truth(true),
            (_, "false") => Literal::Truth(false),
            (_, "undef") => Literal::Undefined,
            (_, "bits") if self.cursor.text_at(1) == "(" => {
                self.cursor.advance();
                return self.parenthesised(Self::number).map(|bits| Some(Literal::Bits(bits)));
            }
            _ => return Ok(None),
        };
        self.cursor.advance();
        Ok(Some(literal))
    }

    /// Reads the `:type` after a literal, if there is one.
    pub(super) fn literal_type(&mut self) -> Result<Option<Type>> {
        // In `if eq a, 0: i2 = 1` the colon ends the condition.
        let typed = self.cursor.text() == ":"
            && self.type_named(self.cursor.text_at(1)).is_ok()
            && self.cursor.text_at(2) != "=";
        if !typed {
            return Ok(None);
        }
        self.cursor.advance();
        Ok(Some(self.ty()?.ty))
    }

    pub(super) fn parenthesised<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.cursor.require("(")?;
        let inside = read(self)?;
        self.cursor.require(")")?;
        Ok(inside)
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let sign = if self.cursor.eat("-") { -1 } else { 1 };
        let number = sign * i128::from(self.magnitude()?);
        T::try_from(number).or_else(|_| self.cursor.fail(format!("{number} is out of range here")))
    }

    fn magnitude(&mut self) -> Result<u64> {
        if self.cursor.eat("sizeof") {
            return Ok(self.parenthesised(Self::ty)?.ty.bytes().into());
        } else if self.cursor.peek() == Token::Character {
            return match self.string()?[..] {
                [byte] => Ok(byte.into()),
                _ => self.cursor.fail("a character must be one byte"),
            };
        }
        let text = self.cursor.expect(Token::Integer, "an integer")?.replace('_', "");
        let parsed = match text.split_at_checked(2) {
            Some(("0x", digits)) => u64::from_str_radix(digits, 16),
            Some(("0b", digits)) => u64::from_str_radix(digits, 2),
            _ => text.parse(),
        };
        parsed.or_else(|_| self.cursor.fail(format!("{text:.40} is not a 64-bit number")))
    }

    /// Reads the `+ 8` or `- 8` after a symbol, if there is one.
    pub(super) fn offset<T: TryFrom<i128> + Default>(&mut self) -> Result<T> {
        let signed = self.cursor.eat("+") || self.cursor.text() == "-";
        if signed { self.number() } else { Ok(T::default()) }
    }

    /// Reads a frequency or a probability.
    pub(super) fn real(&mut self) -> Result<f32> {
        match self.literal()?.map(|literal| literal.at(Type::F32)) {
            Some(Ok(Operand::Const(Type::F32, bits))) => Ok(f32::from_bits(bits as u32)),
            _ => self.cursor.expected("a number"),
        }
    }

    pub(super) fn utf8_string(&mut self) -> Result<String> {
        String::from_utf8(self.string()?).or_else(|_| self.cursor.fail("the name is not UTF-8"))
    }

    /// Reads the bytes of a quoted token.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let token = self.cursor.text();
        let Some(quote) = token.find(['"', '\'']) else { return self.cursor.expected("a string") };
        let Some(mut bytes) = unescape(&token.as_bytes()[quote + 1..token.len() - 1]) else {
            return self.cursor.fail(r#"the escapes are \n \r \t \0 \\ \' \" and \xHH"#);
        };
        bytes.extend(token.starts_with('c').then_some(0));
        self.cursor.advance();
        Ok(bytes)
    }
}

fn unescape(text: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text.iter().copied());
    while let Some(byte) = rest.next() {
        bytes.push(match if byte == b'\\' { Some(rest.next()?) } else { None } {
            None => byte,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'0') => 0,
            Some(b'x') => {
                let mut digit = || char::from(rest.next()?).to_digit(16);
                (digit()? * 16 + digit()?) as u8
            }
            Some(quoted @ (b'\\' | b'\'' | b'"')) => quoted,
            Some(_) => return None,
        });
    }
    Some(bytes)
}
