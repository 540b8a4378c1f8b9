//! Division by a value that a loop does not change, as multiplication by its reciprocal (Granlund and
//! Montgomery, PLDI 1994; remainders after Lemire, Kaser and Kurz, 2019).
//!
//! The operands have at most half a word, so a reciprocal of a whole word is exact for all of them.

use super::Context;
use rustc_hash::FxHashMap;
use vliw_ir::Opcode::*;
use vliw_ir::{BlockId, Builder, Function, Op, Operand, Type};
use vliw_loops::Evolution;

/// A division must run this many times for each reciprocal.
const REPAID: f32 = 4.0;
/// The cycles that a multiplication must save.
const WORTHWHILE: u32 = 8;

/// The divisor as a word, and its reciprocal.
type Reciprocal = [Operand; 2];

/// Says whether anything changed.
pub fn use_reciprocals(function: &mut Function, evolution: &Evolution, context: &Context) -> bool {
    let mut known = FxHashMap::<(Operand, bool, BlockId), Reciprocal>::default();
    for &block in evolution.loops.order() {
        let site = |function: &Function, op: &Op| {
            is_slow(context, op).then(|| preheader(function, evolution, block, op.args[1]))?
        };
        if !function.blocks[block].ops.iter().any(|op| site(function, op).is_some()) {
            continue;
        }
        let mut kept = Vec::new();
        for op in std::mem::take(&mut function.blocks[block].ops) {
            let Some(preheader) = site(function, &op) else {
                kept.push(op);
                continue;
            };
            let key = (op.args[1], matches!(op.opcode, SDiv | SRem), preheader);
            let reciprocal = *known.entry(key).or_insert_with(|| invert(function, &op, preheader));
            let mut builder = Builder { guard: op.guard, line: op.line, ..Builder::new(function) };
            multiply(&mut builder, &op, reciprocal);
            kept.append(&mut builder.ops);
        }
        function.blocks[block].ops = kept;
    }
    !known.is_empty()
}

fn is_slow(context: &Context, op: &Op) -> bool {
    let (target, word) = (context.target, context.target.word);
    let high = if matches!(op.opcode, SDiv | SRem) { SMulHi } else { UMulHi };
    let latency = |opcode, ty| context.estimator.plain(opcode, ty).latency;
    op.opcode.is_division()
        && 2 * op.ty.bits() <= word.bits()
        && op.ty != Type::I1
        && !target.rooted_at(high).is_empty()
        && latency(SDiv, Type::I32) >= latency(high, word) + WORTHWHILE
}

/// The coldest preheader round `block` that has `divisor`, if it is cold enough.
fn preheader(
    function: &Function,
    evolution: &Evolution,
    block: BlockId,
    divisor: Operand,
) -> Option<BlockId> {
    let home = evolution.definitions.get(divisor)?.block;
    let is_guarded =
        |op: &Op| op.guard.is_some() && op.results.iter().any(|&own| divisor == own.into());
    let loops = evolution.loops.enclosing(block);
    let outside = loops.take_while(|&id| !evolution.loops.contains(id, home));
    let frequency = |block: &BlockId| function.blocks[*block].frequency;
    let coldest = outside
        .filter_map(|id| evolution.preheader(id))
        .min_by(|a, b| frequency(a).total_cmp(&frequency(b)))?;
    let is_repaid = REPAID * frequency(&coldest) <= frequency(&block);
    (is_repaid && !function.blocks[home].ops.iter().any(is_guarded)).then_some(coldest)
}

/// Unsigned, it is `(2^w - 1) / d`; signed, `2^(w-2) / |d| + 1` with the sign of `d`. The loop may
/// never divide, so a zero must not fault here.
fn invert(function: &mut Function, division: &Op, preheader: BlockId) -> Reciprocal {
    let (word, is_signed) = (function.pointer, matches!(division.opcode, SDiv | SRem));
    let mut b = Builder { line: division.line, ..Builder::new(function) };
    let defined = b.op(Freeze, division.ty, &[division.args[1]]).into();
    let divisor = b.convert(if is_signed { Sext } else { Zext }, division.ty, word, defined);
    let size = if is_signed { b.op(Abs, word, &[divisor]).into() } else { divisor };
    let size = b.binary_int(UMax, word, size, 1);
    let scale = Operand::int(word, if is_signed { 1 << (word.bits() - 2) } else { -1 });
    let mut reciprocal = b.binary(UDiv, word, scale, size);
    if is_signed {
        let above = b.binary_int(Add, word, reciprocal, 1);
        let negated = b.binary(Sub, word, Operand::int(word, 0), above);
        let is_negative = b.binary_int(Slt, word, divisor, 0);
        reciprocal = b.select(word, is_negative, negated, above);
    }
    let (new, ops) = (b.ops, &mut function.blocks[preheader].ops);
    ops.splice(ops.len() - 1..ops.len() - 1, new);
    [divisor, reciprocal]
}

fn multiply(b: &mut Builder, division: &Op, [divisor, reciprocal]: Reciprocal) {
    let (word, is_signed) = (b.function.pointer, matches!(division.opcode, SDiv | SRem));
    let dividend =
        b.convert(if is_signed { Sext } else { Zext }, division.ty, word, division.args[0]);
    let result = match division.opcode {
        UDiv => {
            let next = b.binary_int(Add, word, dividend, 1);
            b.binary(UMulHi, word, next, reciprocal)
        }
        URem => {
            let above = b.binary_int(Add, word, reciprocal, 1);
            let fraction = b.binary(Mul, word, dividend, above);
            b.binary(UMulHi, word, fraction, divisor)
        }
        _ => {
            let scaled = b.binary_int(Shl, word, dividend, 2);
            let floor = b.binary(SMulHi, word, scaled, reciprocal);
            let sign = b.binary_int(LShr, word, floor, (word.bits() - 1).into());
            b.binary(Add, word, floor, sign)
        }
    };
    let result = if division.opcode == SRem {
        let product = b.binary(Mul, word, result, divisor);
        b.binary(Sub, word, dividend, product)
    } else {
        result
    };
    b.convert(Trunc, word, division.ty, result);
    b.last().results[0] = division.result();
}
