//! Keeps a loop's sums of products in the file where the machine multiplies, if that is not the
//! general one, and with them the factors that one trip hands to the next.

use super::Origin;
use super::pattern::Matcher;
use rustc_hash::FxHashSet;
use vliw_ir::{Function, Op, Opcode, Operand, SecondaryMap, Value};

/// The parameters and sums of the matcher's block that belong in the multiplier's file.
pub fn far_values(function: &Function, matcher: &Matcher<'_>) -> Vec<Value> {
    let (target, params) = (matcher.target, &function.blocks[matcher.block].params);
    let mut edges = matcher.ops.iter().flat_map(|op| &op.edges);
    let back = edges.find(|edge| edge.block == matcher.block);
    let Some((back, far)) = back.zip(target.far_multiply_add()) else { return Vec::new() };
    let sums = params.iter().zip(&back.args).filter_map(|(&param, &next)| {
        Some((param, products(matcher, matcher.origins, param, next)?))
    });
    let sums: Vec<(Value, Vec<&Op>)> = sums.collect();
    // Each product that comes back costs a cycle, but each step of a sum left there waits.
    let longest = sums.iter().map(|sum| sum.1.len()).max().unwrap_or(0);
    let recurrence = longest * target.issue.classes[target.instrs[far].class].latency as usize;
    let products = || sums.iter().flat_map(|sum| &sum.1);
    let is_short = products().all(|product| matcher.bits.is_short_product(product));
    if products().count() < recurrence + usize::from(is_short) {
        return Vec::new();
    }
    let mut far: FxHashSet<Value> = params.iter().copied().collect();
    let reads = |param: Value, far: &FxHashSet<Value>| {
        let passed = params.iter().zip(&back.args).filter(|(to, _)| far.contains(to));
        let factors = products().flat_map(|product| &product.args);
        factors.chain(passed.map(|pair| pair.1)).filter(|&&arg| arg == param.into()).count() as u32
    };
    while let Some(&near) = params
        .iter()
        .find(|&&param| far.contains(&param) && reads(param, &far) != matcher.origins[param].uses)
    {
        far.remove(&near);
    }
    let is_factor =
        |param: &&Value| far.contains(param) && function.values[**param].ty == target.word;
    let steps = products().filter_map(|product| {
        matcher.ops[matcher.origins[product.result()].last_use as usize].results.first()
    });
    params
        .iter()
        .filter(is_factor)
        .chain(steps)
        .chain(sums.iter().map(|sum| &sum.0))
        .copied()
        .collect()
}

/// The products that are added to `param` to make `next`, if nothing else happens on the way.
fn products<'a>(
    matcher: &'a Matcher<'_>,
    origins: &SecondaryMap<Value, Origin>,
    param: Value,
    mut next: Operand,
) -> Option<Vec<&'a Op>> {
    let is_single = |operand: Operand| operand.value().is_some_and(|own| origins[own].uses == 1);
    let made_by = |operand: Operand, opcode: Opcode| {
        matcher.definition(operand).filter(|op| op.opcode == opcode && op.guard.is_none())
    };
    let mut products = Vec::new();
    while next != param.into() {
        let sum =
            made_by(next, Opcode::Add).filter(|sum| sum.args.iter().copied().all(is_single))?;
        let side = (0..2).find(|&side| made_by(sum.args[side], Opcode::Mul).is_some())?;
        products.extend(matcher.definition(sum.args[side]));
        next = sum.args[1 - side];
    }
    (!products.is_empty()).then_some(products)
}
