//! The `printf` family. C strings are bytes, so only numbers go through `fish_printf`.

use super::arguments::VariadicList;
use super::stdio::{STDOUT, put};
use super::{Answer, Body, Call, integer};
use crate::Cause;
use fish_printf::{Arg, ToArg};
use vliw_ir::Type;

/// The greatest width, and the greatest precision of a number.
const WIDEST_FIELD: u64 = 1 << 20;

type Render = fn(&mut Call) -> Result<Vec<u8>, Cause>;

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name {
        "printf" => |call| to_stream(call, STDOUT, from_arguments),
        "vprintf" => |call| to_stream(call, STDOUT, from_list),
        "fprintf" => |call| call.word().and_then(|file| to_stream(call, file, from_arguments)),
        "vfprintf" => |call| call.word().and_then(|file| to_stream(call, file, from_list)),
        "sprintf" => |call| to_buffer(call, false, from_arguments),
        "vsprintf" => |call| to_buffer(call, false, from_list),
        "snprintf" => |call| to_buffer(call, true, from_arguments),
        "vsnprintf" => |call| to_buffer(call, true, from_list),
        _ => return None,
    })
}

fn to_stream(call: &mut Call, stream: u64, render: Render) -> Answer {
    let text = render(call)?;
    put(call, stream, &text).and(integer(text.len() as u64))
}

fn to_buffer(call: &mut Call, bounded: bool, render: Render) -> Answer {
    let (buffer, size) = (call.word()?, if bounded { call.word()? } else { u64::MAX });
    let mut text = render(call)?;
    let length = text.len() as u64;
    if size > 0 {
        text.truncate(length.min(size - 1) as usize);
        text.push(0);
        call.memory.write(buffer, &text)?;
    }
    integer(length)
}

fn from_arguments(call: &mut Call) -> Result<Vec<u8>, Cause> {
    let format = call.string()?;
    call.args.begin_variadic();
    render(call, &format)
}

fn from_list(call: &mut Call) -> Result<Vec<u8>, Cause> {
    let format = call.string()?;
    let args = &mut VariadicList { cursor: call.word()?, pointer: call.host.pointer };
    render(&mut Call { host: call.host, memory: call.memory, args }, &format)
}

fn render(call: &mut Call, mut format: &[u8]) -> Result<Vec<u8>, Cause> {
    let mut text = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let field = Conversion::read(call, &mut format)?.apply(call, text.len() as u64)?;
        text.extend(field);
        if text.len() as u64 > call.memory.limit() {
            return Err(Cause::MemoryLimit(call.memory.limit()));
        }
    }
    Ok(text)
}

struct Conversion {
    flags: String,
    width: u64,
    precision: Option<u64>,
    /// The integer type that the length modifier selects.
    length: Type,
    letter: char,
}

/// Passes the bytes at the start of `format` that are in `set`.
fn span<'a>(format: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let length = format.iter().take_while(|byte| set.contains(byte)).count();
    format.split_off(..length).unwrap_or_default()
}

/// Reads a width or precision.
fn count(call: &mut Call, format: &mut &[u8]) -> Result<i64, Cause> {
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return call.int().map(i64::from);
    }
    let append =
        |sum: i64, digit: &u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
    Ok(span(format, b"0123456789").iter().fold(0, append))
}

impl Conversion {
    fn read(call: &mut Call, format: &mut &[u8]) -> Result<Conversion, Cause> {
        let mut flags = String::from_utf8_lossy(span(format, b"-+ #0'")).into_owned();
        let width = count(call, format)?;
        flags.extend((width < 0).then_some('-'));
        let precision = match span(format, b".") {
            [] => None,
            _ => u64::try_from(count(call, format)?).ok(),
        };
        let length = match span(format, b"hlLjztq") {
            b"" => Type::I32,
            b"hh" => Type::I8,
            b"h" => Type::I16,
            b"l" | b"z" | b"t" => call.host.pointer,
            _ => Type::I64,
        };
        let letter = format.split_off_first().map_or('\0', |&byte| byte.into());
        let width = width.unsigned_abs();
        if width > WIDEST_FIELD || letter != 's' && precision > Some(WIDEST_FIELD) {
            return Err(Cause::Misuse(format!("a printf field is wider than {WIDEST_FIELD}")));
        }
        Ok(Conversion { flags, width, precision, length, letter })
    }

    fn apply(&self, call: &mut Call, written: u64) -> Result<Vec<u8>, Cause> {
        let promoted = self.length.max(Type::I32);
        Ok(match self.letter {
            '%' => vec![b'%'],
            'c' => self.pad(&[call.int()? as u8]),
            's' => match call.word()? {
                0 => self.pad(b"(null)"),
                at => self.pad(call.memory.string_prefix(at, self.precision.unwrap_or(u64::MAX))?),
            },
            'p' => match call.word()? {
                0 => self.pad(b"(nil)"),
                address => self.pad(format!("{address:#x}").as_bytes()),
            },
            'n' => {
                let address = call.word()?;
                call.memory.store(address, self.length.bytes(), 1, written)?;
                Vec::new()
            }
            'd' | 'i' => self.number(self.length.signed(call.next(promoted)?).to_arg())?,
            'o' | 'u' | 'x' | 'X' => {
                self.number((call.next(promoted)? & self.length.mask()).to_arg())?
            }
            'a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
                self.number(f64::from_bits(call.next(Type::F64)?).to_arg())?
            }
            letter => return Err(Cause::Misuse(format!("printf has no conversion {letter:?}"))),
        })
    }

    fn pad(&self, text: &[u8]) -> Vec<u8> {
        let padding = vec![b' '; (self.width as usize).saturating_sub(text.len())];
        if self.flags.contains('-') { [text, &padding] } else { [&padding, text] }.concat()
    }

    fn number(&self, number: Arg) -> Result<Vec<u8>, Cause> {
        let width = if self.width == 0 { String::new() } else { self.width.to_string() };
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let format = format!("%{}{width}{precision}{}", self.flags, self.letter);
        let mut text = String::new();
        match fish_printf::printf_c_locale(&mut text, format.as_str(), &mut [number]) {
            Ok(_) => Ok(text.into_bytes()),
            Err(_) => Err(Cause::Misuse(format!("printf cannot format `{format}`"))),
        }
    }
}
