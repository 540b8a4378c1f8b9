//! Replaces products and extensions of induction variables by variables of their own.

use super::edit::substitute;
use super::expand::{Expander, Site};
use rustc_hash::{FxHashMap, FxHashSet};
use vliw_ir::{BlockId, Function, Op, OpId, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Polynomial, View};

/// The polynomial of `op`, if it is a product or an extension that moves evenly in its loop.
fn reducible(evolution: &mut Evolution, op: &Op, block: BlockId) -> Option<(LoopId, Polynomial)> {
    if !matches!(op.opcode, Opcode::Mul | Opcode::Sext | Opcode::Zext) || !evolution.follows(op.ty)
    {
        return None;
    }
    let id = evolution.loops.loop_of(block)?;
    let form = evolution.form(op.result().into(), View::Low, block);
    let (induction, irregular) = evolution.split(&form, id);
    (irregular.is_zero() && !induction.step.is_zero()).then_some((id, form))
}

/// The operations that [`reduce_products`] would replace.
pub fn candidates(function: &Function, evolution: &mut Evolution) -> FxHashSet<OpId> {
    let mut found = FxHashSet::default();
    for &block in &function.layout {
        let ops = function.blocks[block].ops.iter();
        found.extend(ops.filter(|op| reducible(evolution, op, block).is_some()).map(|op| op.id));
    }
    found
}

pub fn reduce_products(function: &mut Function) {
    let evolution = Evolution::new(function);
    let order = evolution.loops.order().to_vec();
    let mut expander = Expander::new(function, evolution);
    let (mut replacements, mut changed) = (FxHashMap::default(), Vec::new());
    for block in order {
        let mut site = Site::new(block);
        for op in expander.function.blocks[block].ops.clone() {
            if let Some((id, form)) = reducible(&mut expander.evolution, &op, block) {
                site.line = op.line;
                replacements.insert(op.result(), expander.narrow_value(&mut site, &form, op.ty));
                changed.push(id);
            }
            site.ops.push(op);
        }
        expander.function.blocks[block].ops = site.ops;
    }
    changed.sort_unstable();
    changed.dedup();
    changed.into_iter().for_each(|id| retire_narrow(&mut expander, id, &mut replacements));
    expander.finish();
    function.for_each_op_mut(|op| substitute(op, &replacements));
}

/// A narrow parameter that now has a wide twin becomes its low bits.
fn retire_narrow(
    expander: &mut Expander,
    id: LoopId,
    replacements: &mut FxHashMap<Value, Operand>,
) {
    let (header, word) = (expander.evolution.loops.header(id), expander.evolution.word);
    let mut site = Site::new(header);
    for param in expander.function.blocks[header].params.clone() {
        let ty = expander.function.values[param].ty;
        if ty != word
            && expander.evolution.follows(ty)
            && let Some(own) = expander.evolution.induction(param.into(), View::Low, header, id)
            && let Some(&(_, twin)) = expander.variables(id).iter().find(|(known, _)| *known == own)
        {
            replacements
                .insert(param, expander.emit(&mut site, Opcode::Trunc, ty, &[twin.into()]).into());
        }
    }
    expander.function.blocks[header].ops.splice(..0, site.ops);
}
