//! Fields and lanes. An aggregate is only a list of parts, so most of this emits nothing.

use super::arithmetic::Keywords;
use super::{Body, Typed};
use crate::emit::Parts;
use crate::syntax::{Result, fail};
use crate::types::{Shape, Ty};
use vliw_ir::{Opcode, Type};

impl Body<'_, '_> {
    /// `extractvalue` or `insertvalue`.
    pub(super) fn member_access(&mut self, word: &str, _: Keywords) -> Result<Typed> {
        let mut whole = self.typed()?;
        let inserted = (word == "insertvalue").then(|| self.next_typed()).transpose()?;
        let (mut ty, mut range) = (whole.ty, 0..whole.parts.len());
        while self.unit.cursor.eat_comma() {
            let (member, within) = self.unit.types.member_parts(ty, self.unit.cursor.number()?)?;
            (ty, range) = (member, range.start + within.start..range.start + within.end);
        }
        let Some(inserted) = inserted else {
            return Ok(Typed { ty, parts: whole.parts[range].into() });
        };
        self.check_type(inserted.ty, ty)?;
        whole.parts[range].copy_from_slice(&inserted.parts);
        Ok(whole)
    }

    /// The type of the lanes of `vector`, and the number of parts in each.
    pub(super) fn lane_of(&self, vector: &Typed) -> Result<(Ty, usize)> {
        match *self.unit.types.shape(vector.ty) {
            Shape::Vector(count, lane) => Ok((lane, vector.parts.len() / count as usize)),
            _ => self.wrong_type(vector.ty, "a vector"),
        }
    }

    /// `extractelement` or `insertelement`, as selects that fold when the index is constant.
    pub(super) fn lane_access(&mut self, word: &str, _: Keywords) -> Result<Typed> {
        let mut vector = self.typed()?;
        let (ty, size) = self.lane_of(&vector)?;
        let inserted = (word == "insertelement").then(|| self.next_typed()).transpose()?;
        self.check_type(inserted.as_ref().map_or(ty, |lane| lane.ty), ty)?;
        let index = self.next_typed()?;
        let index = self.emit.fit(Opcode::Zext, Type::I32, self.integer(&index)?);
        let mut parts = Parts::from(&vector.parts[..size]);
        for (lane, number) in vector.parts.chunks_mut(size).zip(0..) {
            let chosen = self.emit.op_int(Opcode::Eq, index, number);
            match &inserted {
                Some(new) => lane.copy_from_slice(&self.emit.select(chosen, &new.parts, lane)),
                None => parts = self.emit.select(chosen, lane, &parts),
            }
        }
        Ok(if inserted.is_some() { vector } else { Typed { ty, parts } })
    }

    pub(super) fn shuffle(&mut self, _: &str, _: Keywords) -> Result<Typed> {
        let (a, b, mask) = (self.typed()?, self.next_typed()?, self.next_typed()?);
        self.check_type(b.ty, a.ty)?;
        self.lane_of(&mask)?;
        let (lane, size) = self.lane_of(&a)?;
        let ty = self.unit.types.intern(Shape::Vector(mask.parts.len() as u64, lane))?;
        self.unit.types.parts(ty)?;
        let (both, mut parts) = ([a.parts, b.parts].concat(), Parts::new());
        for index in mask.parts {
            let Some(lane) = index.bits().and_then(|index| both.chunks(size).nth(index as usize))
            else {
                fail!("the mask of a `shufflevector` must hold lane numbers");
            };
            parts.extend_from_slice(lane);
        }
        Ok(Typed { ty, parts })
    }
}
