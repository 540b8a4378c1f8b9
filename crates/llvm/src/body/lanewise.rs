//! Arithmetic intrinsics, which apply to each lane of a vector in turn.

use super::call::Argument;
use super::{Body, Typed};
use crate::emit::{Parts, single};
use crate::syntax::{Result, fail};
use crate::types::{Shape, Ty};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Operand, Type};

/// The intrinsics that have a C function of the same name.
const LIBM: &[&str] = &[
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "pow",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "ldexp",
];

fn unsupported<T>(name: &str) -> Result<T> {
    fail!(
        "the intrinsic `llvm.{name}` is not supported with these arguments; write the operation in plain C"
    )
}

impl Body<'_, '_> {
    pub(super) fn lanewise_intrinsic(
        &mut self,
        name: &str,
        result: Ty,
        arguments: &[Argument],
    ) -> Result<Parts> {
        let operands: Vec<&Typed> = arguments.iter().map(|argument| &argument.value).collect();
        let types = &self.unit.types;
        let Some(first) =
            operands.first().filter(|first| types.bits(types.lanes(first.ty).1).is_some())
        else {
            return unsupported(name);
        };
        // Operands of another type than the first are options.
        let alike = operands.iter().take_while(|operand| operand.ty == first.ty).count();
        operands[alike..]
            .iter()
            .try_for_each(|option| self.lane_bits(option.ty, false).map(drop))?;
        let float = matches!(types.shape(types.lanes(first.ty).1), Shape::Float(_));
        let bits = types.bits(types.lanes(result).1).unwrap_or(1);
        if name.ends_with(".with.overflow") {
            let both = self.per_lane(first.ty, &operands, |body, lanes| match float {
                false => body.integer_intrinsic(name, bits, &lanes[..alike]),
                true => unsupported(name),
            })?;
            return Ok(flags_last(&both.parts, self.unit.types.lanes(first.ty).0));
        }
        let value = self.per_lane(result, &operands, |body, lanes| match float {
            true => body.float_intrinsic(name, bits, lanes.split_at(alike)),
            false => body.integer_intrinsic(name, bits, &lanes[..alike]),
        });
        Ok(value?.parts)
    }

    /// `bits` is the width of the result.
    fn integer_intrinsic(&mut self, name: &str, bits: u32, args: &[&[Operand]]) -> Result<Parts> {
        let emit = &mut self.emit;
        let extension = if name.starts_with('s') { Sext } else { Zext };
        let checked = match name.get(1..4) {
            Some("add") => Add,
            Some("sub") => Sub,
            _ => Mul,
        };
        Ok(match (name, args) {
            ("smin", [a, b]) => emit.binary(SMin, a, b),
            ("smax", [a, b]) => emit.binary(SMax, a, b),
            ("umin", [a, b]) => emit.binary(UMin, a, b),
            ("umax", [a, b]) => emit.binary(UMax, a, b),
            ("abs", [a, ..]) => emit.absolute(a),
            ("ctpop", [a]) => emit.count_bits(Popcnt, a),
            ("ctlz", [a, ..]) => emit.count_bits(Clz, a),
            ("cttz", [a, ..]) => emit.count_bits(Ctz, a),
            ("bswap", [a]) if matches!(emit.width(a), 16 | 32 | 64) => single(emit.op(Bswap, a)),
            ("bswap", [a]) => emit.reverse(a, 8),
            ("bitreverse", [a]) => emit.reverse(a, 1),
            ("fshl", [a, b, count]) => emit.funnel_shift(Fshl, a, b, count)?,
            ("fshr", [a, b, count]) => emit.funnel_shift(Fshr, a, b, count)?,
            ("scmp", [a, b]) => emit.three_way(Slt, bits, a, b),
            ("ucmp", [a, b]) => emit.three_way(Ult, bits, a, b),
            ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat", [a, b]) => {
                emit.saturating(checked, extension, a, b)
            }
            (
                "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow"
                | "usub.with.overflow" | "smul.with.overflow" | "umul.with.overflow",
                [a, b],
            ) => {
                let (mut parts, overflow) = emit.overflowing(checked, extension, a, b);
                parts.push(overflow);
                parts
            }
            _ => return unsupported(name),
        })
    }

    fn float_intrinsic(
        &mut self,
        name: &str,
        bits: u32,
        (args, options): (&[&[Operand]], &[&[Operand]]),
    ) -> Result<Parts> {
        let (emit, module) = (&mut self.emit, &mut self.unit.module);
        let mut direct = |opcode: Opcode| Ok(single(emit.op(opcode, &args.concat())));
        match (name, args, options) {
            ("sqrt", [_], []) => direct(FSqrt),
            ("fabs", [_], []) => direct(FAbs),
            ("fma", [_, _, _], []) => direct(Fma),
            ("fmuladd", [_, _, _], []) => direct(FMulAdd),
            ("canonicalize", [a], []) => Ok(Parts::from(*a)),
            ("copysign", [a, b], []) => Ok(single(emit.copy_sign(a[0], b[0]))),
            ("is.fpclass", [a], [[Operand::Const(_, mask)]]) => {
                Ok(single(emit.is_in_classes(a[0], *mask)))
            }
            ("fptosi.sat", [a], []) => emit.float_to_int_saturating(module, FToS, bits, a[0]),
            ("fptoui.sat", [a], []) => emit.float_to_int_saturating(module, FToU, bits, a[0]),
            ("minnum" | "minimumnum", [_, _], []) => self.call_libm("fmin", args),
            ("maxnum" | "maximumnum", [_, _], []) => self.call_libm("fmax", args),
            ("roundeven", [_], []) => self.call_libm("rint", args),
            ("lround" | "llround" | "lrint" | "llrint", [_], []) => {
                let whole = self.call_libm(name.trim_start_matches('l'), args)?;
                self.emit.float_to_int(&mut self.unit.module, FToS, bits, whole[0])
            }
            ("powi", [a], [[power]]) => {
                let power = emit.convert(SToF, emit.type_of(a[0]), *power);
                self.call_libm("pow", &[a, &[power]])
            }
            _ if LIBM.contains(&name) => self.call_libm(name, &[args, options].concat()),
            _ => unsupported(name),
        }
    }

    /// Calls the form of the C function `name` that suits the first argument.
    pub(super) fn call_libm(&mut self, name: &str, args: &[&[Operand]]) -> Result<Parts> {
        let ty = self.emit.type_of(args[0][0]);
        let name = format!("{name}{}", if ty == Type::F32 { "f" } else { "" });
        Ok(self.emit.call_named(&mut self.unit.module, &name, &args.concat(), &[ty]))
    }
}

/// Turns lanes that each end in a flag into all the results and then all the flags.
fn flags_last(parts: &[Operand], lanes: usize) -> Parts {
    let pairs = parts.chunks(parts.len() / lanes).filter_map(<[_]>::split_last);
    let results = pairs.clone().flat_map(|(_, result)| result);
    results.chain(pairs.map(|(flag, _)| flag)).copied().collect()
}
