//! `strtol`, `strtod` and their kin.

use super::{Answer, Body, Call, Errno, Reply, integer};
use crate::Cause;
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, Round, Status};
use vliw_ir::Type;
use vliw_ir::eval::Datum;

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name {
        "atoi" => |call| Source::alone(call)?.integer(call, 10, Type::I32, true),
        "atol" => |call| Source::alone(call)?.integer(call, 10, call.host.pointer, true),
        "atoll" => |call| Source::alone(call)?.integer(call, 10, Type::I64, true),
        "atof" => |call| Source::alone(call)?.float::<Double>(call, Type::F64),
        "strtol" => |call| with_base(call, call.host.pointer, true),
        "strtoul" => |call| with_base(call, call.host.pointer, false),
        "strtoll" => |call| with_base(call, Type::I64, true),
        "strtoull" => |call| with_base(call, Type::I64, false),
        "strtod" => |call| Source::with_end(call)?.float::<Double>(call, Type::F64),
        "strtof" => |call| Source::with_end(call)?.float::<Single>(call, Type::F32),
        _ => return None,
    })
}

fn with_base(call: &mut Call, ty: Type, signed: bool) -> Answer {
    let (source, base) = (Source::with_end(call)?, call.int()?);
    source.integer(call, base as u32, ty, signed)
}

/// The string that a number is read from.
struct Source {
    address: u64,
    /// Where to store the address of the first byte that is not part of the number, or 0.
    end_pointer: u64,
    /// How many bytes of white space and sign precede `text`.
    skipped: u64,
    negative: bool,
    /// The bytes that could belong to a number, in lower case.
    text: String,
}

impl Source {
    fn alone(call: &mut Call) -> Result<Source, Cause> {
        let address = call.word()?;
        let byte = |offset: u64| call.memory.load(address + offset, 1, 1).map(|byte| byte as u8);
        let mut skipped = 0;
        while matches!(byte(skipped)?, b' ' | b'\t'..=b'\r') {
            skipped += 1;
        }
        let negative = byte(skipped)? == b'-';
        skipped += u64::from(negative || byte(skipped)? == b'+');
        let mut text = String::new();
        while let next @ (b'0'..=b'9' | b'a'..=b'z' | b'.' | b'+' | b'-') =
            byte(skipped + text.len() as u64)?.to_ascii_lowercase()
        {
            text.push(next.into());
        }
        Ok(Source { address, end_pointer: 0, skipped, negative, text })
    }

    fn with_end(call: &mut Call) -> Result<Source, Cause> {
        let source = Source::alone(call)?;
        Ok(Source { end_pointer: call.word()?, ..source })
    }

    /// Reports that the number took `length` bytes of the text.
    fn finish(&self, call: &mut Call, length: usize, out_of_range: bool) -> Result<(), Cause> {
        let end = self.address + if length == 0 { 0 } else { self.skipped + length as u64 };
        if self.end_pointer != 0 {
            call.memory.store(self.end_pointer, call.host.pointer.bytes(), 1, end)?;
        }
        if out_of_range { call.set_errno(Errno::Range) } else { Ok(()) }
    }

    fn integer(&self, call: &mut Call, base: u32, ty: Type, signed: bool) -> Answer {
        let is_hex = self.text.strip_prefix("0x").is_some_and(|rest| digits(rest, 16) > 0);
        let (prefix, base) = match base {
            0 | 16 if is_hex => (2, 16),
            0 => (0, if self.text.starts_with('0') { 8 } else { 10 }),
            2..=36 => (0, base),
            _ => return self.finish(call, 0, false).and(integer(0)),
        };
        let length = prefix + digits(&self.text[prefix..], base);
        let magnitude = match &self.text[prefix..length] {
            "" => 0,
            digits => i128::from_str_radix(digits, base).unwrap_or(i128::MAX),
        };
        let largest = i128::from(ty.mask() >> u32::from(signed));
        let largest = largest + i128::from(signed && self.negative);
        self.finish(call, length, magnitude > largest)?;
        let negate = self.negative && (signed || magnitude <= largest);
        integer(ty.signed((magnitude.min(largest) * if negate { -1 } else { 1 }) as u64))
    }

    fn float<F: Float>(&self, call: &mut Call, ty: Type) -> Answer {
        let word = [("infinity", F::INFINITY), ("inf", F::INFINITY), ("nan", F::NAN)];
        let word = word.into_iter().find(|(word, _)| self.text.starts_with(word));
        let (length, spelling) = float_prefix(&self.text);
        let (length, value, status) = match F::from_str_r(&spelling, Round::NearestTiesToEven) {
            _ if let Some((word, value)) = word => (word.len(), value, Status::OK),
            Ok(parsed) if length > 0 => (length, parsed.value, parsed.status),
            _ => (0, F::ZERO, Status::OK),
        };
        self.finish(call, length, status.intersects(Status::OVERFLOW | Status::UNDERFLOW))?;
        let value = if self.negative && length > 0 { -value } else { value };
        Ok(Reply::Float(Datum::typed(ty, value.to_bits() as u64)))
    }
}

fn digits(text: &str, base: u32) -> usize {
    text.chars().take_while(|digit| digit.is_digit(base)).count()
}

/// The length of the digits and point at the start of `text`, or 0 if there is no digit.
fn significand(text: &str, base: u32) -> usize {
    let whole = digits(text, base);
    match text[whole..].strip_prefix('.').map(|rest| digits(rest, base)) {
        Some(fraction) if whole + fraction > 0 => whole + 1 + fraction,
        _ => whole,
    }
}

/// The length of the number at the start of `text`, and that number with an exponent.
fn float_prefix(text: &str) -> (usize, String) {
    let (length, letter) = match text.strip_prefix("0x").map(|rest| significand(rest, 16)) {
        Some(length @ 1..) => (2 + length, 'p'),
        _ => (significand(text, 10), 'e'),
    };
    let exponent = text[length..].strip_prefix(letter).filter(|_| length > 0).unwrap_or("");
    let sign = usize::from(exponent.starts_with(['+', '-']));
    match digits(&exponent[sign..], 10) {
        0 => (length, format!("{}{letter}0", &text[..length])),
        count => (length + 1 + sign + count, text[..length + 1 + sign + count].to_owned()),
    }
}
