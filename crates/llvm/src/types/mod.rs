//! LLVM's types, interned by structure, with their layout and their scalar parts.

mod layout;
mod parse;

pub use layout::DataLayout;
pub use parse::is_type_keyword;

use crate::syntax::{Cursor, MAX_NESTING, Name, Result, fail};
use rustc_hash::FxHashMap;
use std::ops::Range;
use vliw_ir::Type;

const MAX_INTEGER_BITS: u32 = 4096;
/// How many scalars one value may be split into.
const MAX_PARTS: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    /// Has no values that a program can compute with.
    Opaque,
    Int(u32),
    Float(u32),
    Pointer,
    Array(u64, Ty),
    Vector(u64, Ty),
    Struct {
        fields: Vec<Ty>,
        packed: bool,
    },
    Function {
        result: Ty,
        named: usize,
        variadic: bool,
    },
}

/// One scalar of a value.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub ty: Type,
    /// Where it lies in memory, in bits, since the lanes of a vector are packed.
    pub bit: u64,
}

#[derive(Default)]
struct Facts {
    /// The distance between elements of an array of this type.
    size: u64,
    align: u64,
    /// Of a structure's fields.
    offsets: Vec<u64>,
    depth: u32,
    parts: Option<Vec<Part>>,
}

#[derive(Default)]
pub struct Types<'a> {
    pub layout: DataLayout,
    types: Vec<(Shape, Facts)>,
    by_shape: FxHashMap<Shape, Ty>,
    by_name: FxHashMap<Name<'a>, Ty>,
    definitions: FxHashMap<Name<'a>, Cursor<'a>>,
}

/// The parts of an integer of `bits` bits, lowest first.
pub fn limb_types(bits: u32) -> impl Iterator<Item = Type> {
    (0..bits).step_by(64).map(move |low| Type::Int((bits - low).min(64) as u8))
}

impl<'a> Types<'a> {
    pub fn new(definitions: FxHashMap<Name<'a>, Cursor<'a>>) -> Self {
        Types { definitions, ..Types::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    pub fn intern(&mut self, shape: Shape) -> Result<Ty> {
        if let Some(&ty) = self.by_shape.get(&shape) {
            return Ok(ty);
        }
        if matches!(shape, Shape::Vector(count, lane) if count == 0 || self.bits(lane).is_none()) {
            fail!("a vector must hold one or more integers, floats or pointers");
        }
        let Some(facts) = self.measure(&shape).filter(|facts| facts.depth <= MAX_NESTING) else {
            fail!("a type is larger than any memory, or nests more than {MAX_NESTING} deep");
        };
        let ty = Ty(self.types.len() as u32);
        self.by_shape.insert(shape.clone(), ty);
        self.types.push((shape, facts));
        Ok(ty)
    }

    fn measure(&self, shape: &Shape) -> Option<Facts> {
        let mut facts = Facts::default();
        let pointer = self.layout.pointer.bytes().into();
        let (bytes, align): (u64, u64) = match *shape {
            Shape::Void | Shape::Opaque | Shape::Function { .. } => (0, 1),
            Shape::Int(bits) => (bits.div_ceil(8).into(), self.layout.integer_align(bits)),
            Shape::Float(bits) => ((bits / 8).into(), self.layout.float_align(bits)),
            Shape::Pointer => (pointer, pointer),
            Shape::Array(count, element) => {
                facts.depth = self.facts(element).depth + 1;
                (count.checked_mul(self.size(element))?, self.align(element))
            }
            Shape::Vector(count, lane) => {
                let bytes = count.checked_mul(self.bits(lane)?.into())?.div_ceil(8);
                (bytes, bytes.next_power_of_two())
            }
            Shape::Struct { ref fields, packed } => {
                let (mut end, mut widest) = (0u64, 1);
                for &field in fields {
                    let align = if packed { 1 } else { self.align(field) };
                    let offset = end.checked_next_multiple_of(align)?;
                    facts.offsets.push(offset);
                    facts.depth = facts.depth.max(self.facts(field).depth + 1);
                    (end, widest) = (offset.checked_add(self.size(field))?, widest.max(align));
                }
                (end, widest)
            }
        };
        Some(Facts { size: bytes.checked_next_multiple_of(align)?, align, ..facts })
    }

    fn facts(&self, ty: Ty) -> &Facts {
        &self.types[ty.0 as usize].1
    }

    pub fn shape(&self, ty: Ty) -> &Shape {
        &self.types[ty.0 as usize].0
    }

    pub fn size(&self, ty: Ty) -> u64 {
        self.facts(ty).size
    }

    pub fn align(&self, ty: Ty) -> u64 {
        self.facts(ty).align
    }

    /// The width of an integer, float or pointer.
    pub fn bits(&self, ty: Ty) -> Option<u32> {
        match *self.shape(ty) {
            Shape::Int(bits) | Shape::Float(bits) => Some(bits),
            Shape::Pointer => Some(self.layout.pointer.bits()),
            _ => None,
        }
    }

    /// The number and type of the lanes of a vector. Any other type is its own single lane.
    pub fn lanes(&self, ty: Ty) -> (usize, Ty) {
        if let Shape::Vector(count, lane) = *self.shape(ty) {
            (count as usize, lane)
        } else {
            (1, ty)
        }
    }

    /// `lane`, in a vector as long as `like` if that is one.
    pub fn with_lane(&mut self, like: Ty, lane: Shape) -> Result<Ty> {
        let lane = self.intern(lane)?;
        let Shape::Vector(count, _) = *self.shape(like) else { return Ok(lane) };
        self.intern(Shape::Vector(count, lane))
    }

    /// The number of fields, elements or lanes.
    pub fn members(&self, ty: Ty) -> Option<u64> {
        match self.shape(ty) {
            Shape::Array(count, _) | Shape::Vector(count, _) => Some(*count),
            Shape::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The type and byte offset of a field, element or lane.
    pub fn member(&self, ty: Ty, index: u64) -> Result<(Ty, u64)> {
        match self.shape(ty) {
            &(Shape::Array(count, element) | Shape::Vector(count, element)) if index < count => {
                Ok((element, index.wrapping_mul(self.size(element))))
            }
            Shape::Struct { fields, .. } if index < fields.len() as u64 => {
                Ok((fields[index as usize], self.facts(ty).offsets[index as usize]))
            }
            _ => fail!("`{}` has no member {index}", self.describe(ty)),
        }
    }

    /// The type of a member, and which of the parts of `ty` are its.
    pub fn member_parts(&mut self, ty: Ty, index: u64) -> Result<(Ty, Range<usize>)> {
        let (member, _) = self.member(ty, index)?;
        let mut start = 0;
        for earlier in 0..index.min(MAX_PARTS) {
            start += self.parts(self.member(ty, earlier)?.0)?.len();
        }
        Ok((member, start..start + self.parts(member)?.len()))
    }

    /// The scalars that stand for a value of this type.
    pub fn parts(&mut self, ty: Ty) -> Result<&[Part]> {
        if self.facts(ty).parts.is_none() {
            self.types[ty.0 as usize].1.parts = Some(self.split(ty)?);
        }
        Ok(self.facts(ty).parts.as_deref().unwrap_or_default())
    }

    fn split(&mut self, ty: Ty) -> Result<Vec<Part>> {
        let single = |ty| Ok(vec![Part { ty, bit: 0 }]);
        match *self.shape(ty) {
            Shape::Void => Ok(Vec::new()),
            Shape::Pointer => single(self.layout.pointer),
            Shape::Float(32) => single(Type::F32),
            Shape::Float(64) => single(Type::F64),
            Shape::Float(bits) => fail!(
                "{bits}-bit floating point is not supported; use float or double \
                 (for long double, compile with -Xclang -mlong-double-64)"
            ),
            Shape::Int(bits) => Ok(limb_types(bits)
                .zip((0..).step_by(64))
                .map(|(ty, bit)| Part { ty, bit })
                .collect()),
            _ => self.split_aggregate(ty),
        }
    }

    fn split_aggregate(&mut self, ty: Ty) -> Result<Vec<Part>> {
        let Some(count) = self.members(ty) else {
            fail!("values of type `{}` are not supported", self.describe(ty));
        };
        let mut parts = Vec::new();
        for index in 0..count {
            let (member, offset) = self.member(ty, index)?;
            let start = match (self.shape(ty), self.bits(member)) {
                (Shape::Vector(..), Some(bits)) => index * u64::from(bits),
                _ => offset.wrapping_mul(8),
            };
            let moved = |part: &Part| Part { bit: part.bit.wrapping_add(start), ..*part };
            parts.extend(self.parts(member)?.iter().map(moved));
            if count.max(parts.len() as u64) > MAX_PARTS {
                fail!("a value has more than {MAX_PARTS} scalars; keep it in memory");
            }
        }
        Ok(parts)
    }

    /// The type in short, for messages.
    pub fn describe(&self, ty: Ty) -> String {
        match *self.shape(ty) {
            Shape::Void => "void".into(),
            Shape::Opaque => "opaque".into(),
            Shape::Int(bits) => format!("i{bits}"),
            Shape::Float(32) => "float".into(),
            Shape::Float(64) => "double".into(),
            Shape::Float(bits) => format!("fp{bits}"),
            Shape::Pointer => "ptr".into(),
            Shape::Array(count, element) => format!("[{count} x {}]", self.describe(element)),
            Shape::Vector(count, lane) => format!("<{count} x {}>", self.describe(lane)),
            Shape::Struct { ref fields, .. } => format!("{{ {} fields }}", fields.len()),
            Shape::Function { .. } => "function".into(),
        }
    }
}
