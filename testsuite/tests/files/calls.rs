//! The calls that a `run` directive stands for, and the arrays that they work on.

use fastrand::Rng;
use vliw::ir::Type;

/// In order of address. The last ends at the last valid one.
const ARRAYS: [&str; 9] = ["a", "b", "c", "x", "y", "z", "u", "v", "text"];
const ARRAY_BYTES: usize = 4096;
/// The bytes of an array that lie before its name.
const MARGIN: usize = 512;
pub const MEMORY_BYTES: usize = ARRAYS.len() * ARRAY_BYTES;
/// An offset from the arrays at which nothing is mapped.
const UNMAPPED: i64 = 1 << 28;

#[rustfmt::skip]
const AWKWARD_FLOATS: [f64; 14] = [
    0.0, -0.0, 1.0, -1.5, 0.1, 3.0, 1e-310, 1e-40, 3e38, -1.7e308, 9007199254740993.0,
    f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

/// The arrays' contents: random integers, doubles, floats, and letters with a final zero.
pub fn memory() -> Vec<u8> {
    let mut random = Rng::with_seed(1);
    let mut bytes = Vec::new();
    while bytes.len() < MEMORY_BYTES - 1 {
        let number = (random.f64() - 0.5) * 2f64.powi(random.i32(-3..4));
        match ARRAYS[bytes.len() / ARRAY_BYTES] {
            "x" | "y" | "z" => bytes.extend(number.to_le_bytes()),
            "u" | "v" => bytes.extend((number as f32).to_le_bytes()),
            "text" => bytes.push(random.lowercase() as u8),
            _ => bytes.push(random.u8(..)),
        }
    }
    bytes.push(0);
    bytes
}

/// An argument's bits, and whether they are an offset from the first array.
pub type Argument = (i64, bool);

#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    /// The same results and memory as the interpreter.
    Same,
    /// That, and this first result.
    Result(Argument),
    Fault,
}

/// `NAME(ARGUMENT, ...)`, then nothing, `== VALUE` or `faults`.
pub struct Calls<'a> {
    pub function: &'a str,
    arguments: &'a str,
    outcome: &'a str,
}

impl<'a> Calls<'a> {
    pub fn parse(text: &'a str) -> Calls<'a> {
        let (function, rest) = text.split_once('(').expect("a call has arguments");
        let (arguments, outcome) = rest.split_once(')').expect("the arguments end");
        Calls { function, arguments, outcome: outcome.trim() }
    }

    pub fn has_trips(&self) -> bool {
        self.arguments.contains("trips")
    }

    pub fn expected(&self, trips: i64) -> Expected {
        match self.outcome.strip_prefix("==") {
            Some(value) => Expected::Result(sum(value, trips)),
            None if self.outcome == "faults" => Expected::Fault,
            None if self.outcome.is_empty() => Expected::Same,
            None => panic!("`{}` is not an outcome", self.outcome),
        }
    }

    /// Every combination of the arguments' alternatives.
    pub fn argument_lists(&self, types: &[Type], trips: i64) -> Vec<Vec<Argument>> {
        let arguments = Vec::from_iter(self.arguments.split_terminator(','));
        assert_eq!(arguments.len(), types.len(), "arguments of `{}`", self.function);
        arguments.iter().zip(types).fold(vec![Vec::new()], |lists, (argument, &ty)| {
            let values = argument.split('|').flat_map(|own| values(own.trim(), ty, trips));
            let extend = |value| lists.iter().map(move |list| [&list[..], &[value]].concat());
            values.flat_map(extend).collect()
        })
    }
}

fn values(text: &str, ty: Type, trips: i64) -> Vec<Argument> {
    let float = |number: f64| match ty {
        Type::F32 => (i64::from((number as f32).to_bits()), false),
        _ => (number.to_bits() as i64, false),
    };
    match (text, text.split_once("..")) {
        ("awkward", _) if ty.is_float() => AWKWARD_FLOATS.map(float).to_vec(),
        ("awkward", _) => {
            let least = 1i64 << (ty.bits() - 1);
            let edges = [least, least.wrapping_sub(1), least + 1, 1 << (ty.bits() / 2)];
            let others = [0, 1, -1, 3, -7, 0x0123_4567_89ab_cdef, -0x3edc_ba98_7654_3281];
            edges.into_iter().chain(others).map(|number| (number, false)).collect()
        }
        _ if ty.is_float() => vec![float(text.parse().expect("a floating number"))],
        (_, Some((first, last))) => {
            let ((first, is_offset), (last, _)) = (sum(first, trips), sum(last, trips));
            (first..=last).map(|number| (number, is_offset)).collect()
        }
        (_, None) => vec![sum(text, trips)],
    }
}

/// A sum of products, such as `end - 8*trips`.
fn sum(text: &str, trips: i64) -> Argument {
    let mut is_offset = false;
    let mut factor = |word: &str| {
        let array = ARRAYS.iter().position(|&name| name == word);
        is_offset |= array.is_some() || ["end", "unmapped"].contains(&word);
        match (word, array, word.strip_prefix("0x")) {
            (_, Some(index), _) => (index * ARRAY_BYTES + MARGIN) as i64,
            ("end", ..) => MEMORY_BYTES as i64,
            ("unmapped", ..) => UNMAPPED,
            ("null", ..) => 0,
            ("trips", ..) => trips,
            (_, _, Some(digits)) => u64::from_str_radix(digits, 16).expect("hex digits") as i64,
            _ => word.parse().unwrap_or_else(|_| panic!("`{word}` is not a number or an array")),
        }
    };
    let text = text.replace(' ', "").replace('-', "+-1*");
    let terms = text.split('+').filter(|term| !term.is_empty());
    let total = terms.map(|term| term.split('*').map(&mut factor).product::<i64>()).sum();
    (total, is_offset)
}
