//! Moves a sign extension to the sources of its operand, where those run less often.
//!
//! An index that only steps without wrapping, or is passed from trip to trip, stays extended if it
//! starts so. Only values whose upper bits nothing demands are changed.

use super::{Bits, kept_bits};
use crate::legalise::Promises;
use rustc_hash::{FxHashMap, FxHashSet};
use vliw_ir::Opcode::*;
use vliw_ir::{BlockId, Flags, Function, Groups, Op, Operand, SecondaryMap, Type, Value};
use vliw_target::Target;
use vliw_target::expr::Expr;

/// The most values that are followed from one extension.
const LARGEST_WEB: usize = 32;
/// The new extensions may run this share of the times that the old one does.
const WORTHWHILE: f32 = 0.7;

struct Webs<'a> {
    function: &'a Function,
    bits: &'a Bits,
    promises: &'a Promises,
    definitions: SecondaryMap<Value, Option<(BlockId, u32)>>,
    incoming: Groups<Value, Value>,
    /// The sources that have an extension of so many bits in their own block, or will get one.
    extended: FxHashSet<(Value, u32)>,
}

/// Extends the sources that are worth it, and says whether there were any.
pub fn extend_sources(
    function: &mut Function,
    target: &Target,
    bits: &Bits,
    promises: &mut Promises,
) -> bool {
    let wanted = remaining(function, target, bits);
    if wanted.is_empty() {
        return false;
    }
    let mut webs = Webs::new(function, bits, promises);
    let at_home = |&&(value, _, block): &&(Value, u32, BlockId)| {
        webs.definitions[value].is_some_and(|own| own.0 == block)
    };
    webs.extended = wanted.iter().filter(at_home).map(|own| (own.0, own.1)).collect();
    let mut chosen = FxHashMap::<Value, u32>::default();
    for &(value, kept, block) in &wanted {
        let Some(sources) = webs.sources(value, kept).filter(|own| own[..] != [value]) else {
            continue;
        };
        let new = sources.iter().filter(|&&source| !webs.extended.contains(&(source, kept)));
        let homes = new.filter_map(|&source| webs.definitions[source]);
        let cost: f32 = homes.map(|home| function.blocks[home.0].frequency).sum();
        if cost <= WORTHWHILE * function.blocks[block].frequency {
            webs.extended.extend(sources.iter().map(|&source| (source, kept)));
            chosen.extend(sources.into_iter().map(|source| (source, kept)));
        }
    }
    for block in if chosen.is_empty() { Vec::new() } else { function.layout.clone() } {
        for mut op in std::mem::take(&mut function.blocks[block].ops) {
            let kept = op.results.first().and_then(|result| chosen.get(result));
            let extension = kept.map(|&kept| extension(function, &mut op, kept, promises));
            function.blocks[block].ops.extend([op].into_iter().chain(extension));
        }
    }
    !chosen.is_empty()
}

/// The operand, width and block of each extension in a loop that a signed operand would remove.
fn remaining(function: &Function, target: &Target, bits: &Bits) -> Vec<(Value, u32, BlockId)> {
    let has_extension = |kept: u32| {
        target.rooted_at(Sext).iter().any(|&id| {
            matches!(target.instrs[id].pattern(), Some(Expr::Op { from, args, .. })
                if from.bits() == kept && matches!(args[0], Expr::Input(_)))
        })
    };
    let hot = function.layout.iter().filter(|&&block| function.blocks[block].frequency > 1.5);
    let ops = hot.flat_map(|&block| function.blocks[block].ops.iter().map(move |op| (block, op)));
    let found = ops.filter_map(|(block, op)| {
        let kept = kept_bits(op).filter(|_| op.opcode == Sext || op.flags.contains(Flags::NNEG))?;
        let is_needed = u32::from(bits.width(op.args[0]).signed) > kept && has_extension(kept);
        Some((op.args[0].value()?, kept, block)).filter(|_| is_needed)
    });
    found.collect()
}

/// Gives `op` a new result, and returns the extension of that into the old one.
fn extension(function: &mut Function, op: &mut Op, kept: u32, promises: &mut Promises) -> Op {
    let (old, word) = (op.result(), function.pointer);
    op.results[0] = function.new_value_like(old);
    promises[op.result()] = std::mem::take(&mut promises[old]);
    let from = Type::Int(kept as u8);
    let mut new = Op { from, guard: op.guard, line: op.line, ..function.new_op(Sext, word) };
    new.args.push(op.result().into());
    new.results.push(old);
    new
}

impl<'a> Webs<'a> {
    fn new(function: &'a Function, bits: &'a Bits, promises: &'a Promises) -> Self {
        let (mut definitions, mut passed) = (SecondaryMap::new(), Vec::new());
        for &block in &function.layout {
            for (index, op) in (0..).zip(&function.blocks[block].ops) {
                op.results.iter().for_each(|&result| definitions[result] = Some((block, index)));
                for edge in &op.edges {
                    let pairs = function.blocks[edge.block].params.iter().zip(&edge.args);
                    passed.extend(pairs.filter_map(|(&param, arg)| Some((param, arg.value()?))));
                }
            }
        }
        let (incoming, extended) = (Groups::new(&passed), FxHashSet::default());
        Webs { function, bits, promises, definitions, incoming, extended }
    }

    /// The values that must be extended from `kept` bits for `start` to be.
    fn sources(&self, start: Value, kept: u32) -> Option<Vec<Value>> {
        let (mut web, mut sources, mut next) = (vec![start], Vec::new(), 0);
        while let Some(&value) = web.get(next) {
            next += 1;
            if u32::from(self.bits.width(value.into()).signed) <= kept {
                continue;
            }
            let is_free = u32::from(self.bits.demanded[value]) <= kept
                && self.function.values[value].reg.is_none();
            (is_free && next <= LARGEST_WEB).then_some(())?;
            let op = self.definitions[value]
                .map(|(block, index)| &self.function.blocks[block].ops[index as usize]);
            let inputs: Vec<Value> = match op.map(|op| self.inputs(op, kept)) {
                None => self.incoming[value].to_vec(),
                Some(Some(inputs)) => inputs.iter().filter_map(|arg| arg.value()).collect(),
                Some(None) => {
                    sources.push(value);
                    continue;
                }
            };
            for input in inputs {
                web.extend(Some(input).filter(|input| !web.contains(input)));
            }
        }
        Some(sources)
    }

    /// The operands of an operation that is extended if they are.
    fn inputs(&self, op: &'a Op, kept: u32) -> Option<&'a [Operand]> {
        let promise = self.promises[op.result()];
        let never_wraps = promise.flags.contains(Flags::NSW) && u32::from(promise.bits) == kept;
        match op.opcode {
            Select => Some(&op.args[1..]),
            Add | Sub | Shl if never_wraps => Some(&op.args),
            _ => None,
        }
    }
}
