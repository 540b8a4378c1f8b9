//! Minima and maxima on a machine that has only compares and selects. Each takes a compare that its
//! block makes anyway, and the two ends of a clamp are tested at once.

use super::{Kind, Legaliser};
use crate::Result;
use rustc_hash::FxHashMap;
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Op, Operand, Type, Value};

/// What a block's minima and maxima can share.
#[derive(Default)]
pub struct Extremes {
    /// The orderings that the block tests, by operands and signedness.
    compares: FxHashMap<(Operand, Operand, bool), Opcode>,
    /// For the inner end of each clamp, the relation to a constant that the outer end tests.
    outer_tests: FxHashMap<Value, (Opcode, Operand)>,
    /// For the outer end, that test, once it is made.
    tested: FxHashMap<Value, Operand>,
}

fn is_signed(opcode: Opcode) -> bool {
    matches!(opcode, SMin | SMax | Slt | Sle | Sgt | Sge)
}

fn is_extreme(op: &Op) -> bool {
    (SMin..=UMax).contains(&op.opcode) && op.ty != Type::I1
}

impl Extremes {
    pub fn new(ops: &[Op]) -> Extremes {
        let mut found = Extremes::default();
        if !ops.iter().any(is_extreme) {
            return found;
        }
        let mut bounds = FxHashMap::default();
        for op in ops.iter().filter(|op| op.guard.is_none()) {
            if (Slt..=Uge).contains(&op.opcode) {
                found.compares.insert((op.args[0], op.args[1], is_signed(op.opcode)), op.opcode);
            }
            let Some(limit) = is_extreme(op).then(|| op.args[1].signed()).flatten() else {
                continue;
            };
            bounds.insert(op.result(), (op.opcode, op.ty, limit));
            let inner = op.args[0].value().and_then(|inner| Some((inner, *bounds.get(&inner)?)));
            let Some((inner, (first, _, bound))) = inner.filter(|(_, own)| own.1 == op.ty) else {
                continue;
            };
            let relation = match (first, op.opcode) {
                (SMax, SMin) if bound <= limit => Sgt,
                (SMax, UMin) if (0..=limit).contains(&bound) => Sgt,
                (SMin, SMax) if limit <= bound => Slt,
                _ => continue,
            };
            found.outer_tests.entry(inner).or_insert((relation, op.args[1]));
        }
        found
    }
}

impl Legaliser<'_> {
    /// The result of `op`, if it is a minimum or maximum that shares a compare.
    pub(super) fn extreme(&mut self, op: &Op, args: &[Operand]) -> Result<Option<Operand>> {
        let ty = op.ty;
        let at_word = Kind { opcode: op.opcode, ty: self.word, from: self.word };
        if !is_extreme(op) || self.is_split(ty) || self.is_covered(at_word, args) {
            return Ok(None);
        }
        if let Some(&(relation, limit)) = self.extremes.outer_tests.get(&op.result()) {
            let test = self.binary(relation, ty, args[0], limit)?;
            self.extremes.tested.insert(op.result(), test);
        }
        let inner = op.args[0].value().filter(|inner| {
            let own = if matches!(op.opcode, SMin | UMin) { Sgt } else { Slt };
            let is_outer = op.opcode != UMax && (op.opcode != UMin || args[1].signed() >= Some(0));
            is_outer && self.extremes.outer_tests.get(inner) == Some(&(own, op.args[1]))
        });
        if let Some(&test) = inner.and_then(|inner| self.extremes.tested.get(&inner)) {
            return self.select(ty, test, args[1], args[0]).map(Some);
        }
        let made = [[0, 1], [1, 0]].into_iter().find_map(|[a, b]| {
            let key = (op.args[a], op.args[b], is_signed(op.opcode));
            Some((*self.extremes.compares.get(&key)?, args[a], args[b]))
        });
        let Some((relation, a, b)) = made else { return Ok(None) };
        let test = self.binary(relation, ty, a, b)?;
        let picks_first =
            matches!(relation, Slt | Sle | Ult | Ule) == matches!(op.opcode, SMin | UMin);
        let [picked, other] = if picks_first { [a, b] } else { [b, a] };
        self.select(ty, test, picked, other).map(Some)
    }
}
