//! The instructions that compute a value from values, and so may be constant expressions.

use super::{Body, Typed};
use crate::emit::{Parts, single};
use crate::syntax::{Result, fail};
use crate::types::{Shape, Ty};
use smallvec::SmallVec;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Flags, Operand, Type};

/// The keywords between an instruction's name and its first type.
#[derive(Clone, Copy, Default)]
pub struct Keywords<'a> {
    pub flags: Flags,
    pub inbounds: bool,
    pub volatile: bool,
    pub atomic: bool,
    disjoint: bool,
    /// The last of the others, which for a compare is its relation.
    last: &'a str,
}

impl<'a> Body<'_, 'a> {
    /// Also passes the bracket that opens the operands of a constant expression.
    pub(super) fn flags(&mut self) -> Result<Keywords<'a>> {
        let (mut keywords, cursor) = (Keywords::default(), &mut self.unit.cursor);
        while cursor.at_modifier() {
            match cursor.advance() {
                "nsw" => keywords.flags |= Flags::NSW,
                "nuw" => keywords.flags |= Flags::NUW,
                "nneg" => keywords.flags |= Flags::NNEG,
                "inbounds" | "nusw" => keywords.inbounds = true,
                "volatile" => keywords.volatile = true,
                "atomic" => keywords.atomic = true,
                "disjoint" => keywords.disjoint = true,
                _ if cursor.text == "(" && !self.in_expression => cursor.skip()?,
                "inrange" => cursor.skip()?,
                other => keywords.last = other,
            }
        }
        if self.in_expression {
            cursor.expect("(")?;
        }
        Ok(keywords)
    }

    pub(super) fn computation(&mut self, word: &str) -> Result<Typed> {
        let read = match word {
            "getelementptr" => Self::element_address,
            "icmp" | "fcmp" => Self::comparison,
            "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "and" | "or" | "xor"
            | "shl" | "lshr" | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => Self::binary,
            "zext" | "sext" | "trunc" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "fpext"
            | "fptrunc" | "sitofp" | "uitofp" | "fptosi" | "fptoui" | "bitcast" => Self::cast,
            "fneg" | "freeze" => Self::unary,
            "select" => Self::selection,
            "extractvalue" | "insertvalue" => Self::member_access,
            "extractelement" | "insertelement" => Self::lane_access,
            "shufflevector" => Self::shuffle,
            _ => fail!("`{word}` is not an instruction that can be imported"),
        };
        let keywords = self.flags()?;
        read(self, word, keywords)
    }

    /// Applies `each` to the lanes of the operands. A scalar operand serves every lane.
    pub(super) fn per_lane(
        &mut self,
        ty: Ty,
        operands: &[&Typed],
        mut each: impl FnMut(&mut Self, &[&[Operand]]) -> Result<Parts>,
    ) -> Result<Typed> {
        self.unit.types.parts(ty)?;
        let (count, mut parts) = (self.unit.types.lanes(ty).0, Parts::new());
        for index in 0..count {
            let mut lanes = SmallVec::<[&[Operand]; 3]>::new();
            for operand in operands {
                let size = operand.parts.len() / count;
                lanes.push(match self.unit.types.lanes(operand.ty).0 {
                    1 => &operand.parts,
                    lanes if lanes == count => &operand.parts[index * size..][..size],
                    _ => return self.wrong_type(operand.ty, &format!("{count} lanes")),
                });
            }
            parts.extend(each(self, &lanes)?);
        }
        Ok(Typed { ty, parts })
    }

    /// Reads two operands of one type, which only a constant expression repeats.
    fn operand_pair(&mut self, float: bool) -> Result<[Typed; 2]> {
        let a = self.typed()?;
        self.lane_bits(a.ty, float)?;
        self.expect(",")?;
        if self.in_expression {
            let ty = self.ty()?;
            self.check_type(ty, a.ty)?;
        }
        let b = Typed { ty: a.ty, parts: self.value(a.ty)? };
        Ok([a, b])
    }

    fn binary(&mut self, word: &str, keywords: Keywords) -> Result<Typed> {
        let [a, b] = self.operand_pair(word.starts_with('f'))?;
        let narrow = self
            .unit
            .types
            .bits(self.unit.types.lanes(a.ty).1)
            .is_some_and(|bits| (2..=64).contains(&bits));
        let (opcode, flags) = match word.parse() {
            Ok(Or) if keywords.disjoint && narrow => (Add, Flags::NSW | Flags::NUW),
            Ok(opcode) => (opcode, keywords.flags),
            Err(_) => {
                return self.per_lane(a.ty, &[&a, &b], |body, lanes| body.call_libm("fmod", lanes));
            }
        };
        self.per_lane(a.ty, &[&a, &b], |body, lanes| {
            body.emit.arithmetic(&mut body.unit.module, opcode, flags, lanes[0], lanes[1])
        })
    }

    fn comparison(&mut self, word: &str, keywords: Keywords) -> Result<Typed> {
        let (float, name) = (word == "fcmp", keywords.last);
        let relation: Option<Opcode> = match float {
            true => {
                format!("f{name}").parse().ok().filter(|opcode: &Opcode| opcode.is_float_compare())
            }
            false => name.parse().ok().filter(|opcode: &Opcode| opcode.is_int_compare()),
        };
        if relation.is_none() && !(float && matches!(name, "true" | "false")) {
            fail!("`{name}` is not a relation of `{word}`");
        }
        let [a, b] = self.operand_pair(float)?;
        let ty = self.unit.types.with_lane(a.ty, Shape::Int(1))?;
        self.per_lane(ty, &[&a, &b], |body, lanes| {
            Ok(single(match relation {
                Some(relation) => body.emit.compare(relation, lanes[0], lanes[1]),
                None => Operand::bool(name == "true"),
            }))
        })
    }

    fn unary(&mut self, word: &str, _: Keywords) -> Result<Typed> {
        let a = self.typed()?;
        let opcode =
            if word == "fneg" { self.lane_bits(a.ty, true).map(|_| FNeg)? } else { Freeze };
        Ok(Typed {
            ty: a.ty,
            parts: a.parts.iter().map(|&part| self.emit.op(opcode, &[part])).collect(),
        })
    }

    fn selection(&mut self, _: &str, _: Keywords) -> Result<Typed> {
        let (condition, a, b) = (self.typed()?, self.next_typed()?, self.next_typed()?);
        self.check_type(b.ty, a.ty)?;
        if self.lane_bits(condition.ty, false)? != 1 {
            return self.wrong_type(condition.ty, "`i1`");
        }
        self.per_lane(a.ty, &[&condition, &a, &b], |body, lanes| {
            Ok(body.emit.select(lanes[0][0], lanes[1], lanes[2]))
        })
    }

    fn cast(&mut self, word: &str, keywords: Keywords) -> Result<Typed> {
        let a = self.typed()?;
        self.expect("to")?;
        let ty = self.ty()?;
        if word == "bitcast" {
            return self.bitcast(&a, ty);
        }
        self.lane_bits(a.ty, word.starts_with("fp"))?;
        let bits = self.lane_bits(ty, matches!(word, "fpext" | "fptrunc" | "sitofp" | "uitofp"))?;
        let (float, first) =
            (if bits == 32 { Type::F32 } else { Type::F64 }, self.emit.builder.ops.len());
        let result = self.per_lane(ty, &[&a], |body, lanes| {
            let (emit, module, a) = (&mut body.emit, &mut body.unit.module, lanes[0]);
            match word {
                "fpext" | "fptrunc" => Ok(single(emit.convert(FConvert, float, a[0]))),
                "sitofp" => emit.int_to_float(module, SToF, float, a),
                "uitofp" => emit.int_to_float(module, UToF, float, a),
                "fptosi" => emit.float_to_int(module, FToS, bits, a[0]),
                "fptoui" => emit.float_to_int(module, FToU, bits, a[0]),
                "sext" => Ok(emit.resize(Sext, bits, a)),
                _ => Ok(emit.resize(Zext, bits, a)),
            }
        })?;
        let extensions = self.emit.builder.ops[first..].iter_mut().filter(|op| op.opcode == Zext);
        extensions.for_each(|op| op.flags = keywords.flags & Flags::NNEG);
        Ok(result)
    }

    fn bitcast(&mut self, a: &Typed, ty: Ty) -> Result<Typed> {
        let layout = self.unit.types.parts(ty)?;
        let bits: u32 = layout.iter().map(|part| part.ty.bits()).sum();
        if bits != self.emit.width(&a.parts) {
            return self.wrong_type(a.ty, &format!("{bits} bits"));
        }
        Ok(Typed { ty, parts: self.emit.repack(&a.parts, layout.iter().map(|part| part.ty)) })
    }
}
