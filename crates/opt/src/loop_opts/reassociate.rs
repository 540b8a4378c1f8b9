//! Tree-height reduction of integer sums and logic (Coons et al., 2008): the operands that arrive
//! first are combined first. In a loop, what comes round the back edge arrives last, so a reduction's
//! recurrence is one operation.

use super::Context;
use super::reduction::associative;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use vliw_ir::{
    Block, BlockId, Builder, EntitySet, Flags, Function, Op, Opcode, Operand, SecondaryMap, Value,
};
use vliw_loops::Definitions;

/// When a value of the previous trip arrives.
const CARRIED: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Leaf {
    arrival: u32,
    is_negated: bool,
    operand: Operand,
}

struct Balancer<'a> {
    context: &'a Context<'a>,
    definitions: Definitions,
    /// The results that only the next operation of their tree reads.
    inner: EntitySet<Value>,
    arrivals: FxHashMap<Value, u32>,
}

/// Says whether anything changed, which leaves dead code.
pub fn reassociate(function: &mut Function, context: &Context) -> bool {
    let (inner, blocks) = inner_nodes(function);
    if blocks.is_empty() {
        return false;
    }
    let (definitions, values) = (Definitions::new(function), function.op_id_limit());
    let mut balancer = Balancer { context, definitions, inner, arrivals: FxHashMap::default() };
    blocks.into_iter().for_each(|block| balancer.balance(function, block));
    function.op_id_limit() > values
}

/// The inner nodes of all trees, and the blocks that have any. Addresses keep their shape.
fn inner_nodes(function: &Function) -> (EntitySet<Value>, Vec<BlockId>) {
    let mut readers = SecondaryMap::<Value, u8>::with_capacity(function.values.len());
    let mut kinds =
        SecondaryMap::<Value, Option<(Opcode, BlockId)>>::with_capacity(function.values.len());
    let mut addresses = EntitySet::new();
    for op in function.ops() {
        op.uses().for_each(|value| readers[value] = readers[value].saturating_add(1));
        addresses.extend(op.access.and_then(|_| op.args[0].value()));
    }
    let (mut inner, mut blocks) = (EntitySet::new(), Vec::new());
    for &block in &function.layout {
        for op in function.blocks[block].ops.iter().filter(|op| !op.flags.contains(Flags::POINTER))
        {
            let Some(opcode) = associative(op).filter(|_| !addresses.contains(op.result())) else {
                continue;
            };
            for value in op
                .uses()
                .filter(|&value| readers[value] == 1 && kinds[value] == Some((opcode, block)))
            {
                inner.insert(value);
                blocks.extend(Some(block).filter(|block| blocks.last() != Some(block)));
            }
            // A complement is free in the instruction that reads it.
            let is_complement = opcode == Opcode::Xor && op.args[1].signed() == Some(-1);
            kinds[op.result()] = Some((opcode, block)).filter(|_| !is_complement);
        }
    }
    (inner, blocks)
}

impl Balancer<'_> {
    fn arrival(&self, operand: Operand) -> u32 {
        operand.value().and_then(|value| self.arrivals.get(&value).copied()).unwrap_or(0)
    }

    fn balance(&mut self, function: &mut Function, block: BlockId) {
        self.arrivals.clear();
        let carried = self.note_recurrences(&function.blocks[block], block);
        let ops = std::mem::take(&mut function.blocks[block].ops);
        let mut builder = Builder::new(function);
        for op in ops {
            let ready = op.uses().map(|value| self.arrival(value.into())).max().unwrap_or(0);
            let latency = if op.opcode <= Opcode::Load {
                self.context.estimator.of(&op, &self.definitions).0.latency
            } else {
                0
            };
            let is_root = associative(&op).is_some()
                && !self.inner.contains(op.result())
                && op.uses().any(|value| self.inner.contains(value));
            // A pipelined loop gains nothing from a shorter path that is on no recurrence.
            let matters =
                carried.is_none() || !self.context.options.pipeline || ready >= CARRIED / 2;
            let own =
                carried.as_ref().and_then(|carried| carried.get(op.results.first()?).copied());
            let rebuilt = (is_root && matters)
                .then(|| self.rebuild(&mut builder, &op, ready + latency, own))
                .flatten();
            self.arrivals.extend(
                op.results.iter().map(|&result| (result, rebuilt.unwrap_or(ready + latency))),
            );
            builder.ops.extend(rebuilt.is_none().then_some(op));
        }
        builder.finish(block);
    }

    /// In a loop of one block, marks the parameters on recurrences as late, and returns the
    /// parameter that each next value is passed to.
    fn note_recurrences(&mut self, block: &Block, id: BlockId) -> Option<FxHashMap<Value, Value>> {
        let back = block.ops.iter().flat_map(|op| &op.edges).find(|edge| edge.block == id)?;
        let passed = back
            .args
            .iter()
            .zip(&block.params)
            .filter_map(|(next, &param)| Some((next.value()?, param)));
        let is_step = |&(next, param): &(Value, Value)| {
            let def = &self.definitions[next];
            def.opcode == Some(Opcode::Add)
                && def.args[0] == param.into()
                && self.definitions.get(def.args[1]).is_none_or(|step| step.block != id)
        };
        let passed: FxHashMap<Value, Value> = passed.filter(|pair| !is_step(pair)).collect();
        let mut dependent: rustc_hash::FxHashSet<Value> = passed.values().copied().collect();
        for op in &block.ops {
            if op.uses().any(|value| dependent.contains(&value)) {
                dependent.extend(&op.results);
            }
        }
        let is_computed =
            |next: &Value| self.definitions[*next].opcode.is_some() && dependent.contains(next);
        let late: Vec<_> = passed
            .iter()
            .filter(|(next, _)| is_computed(next))
            .map(|(_, &param)| (param, CARRIED))
            .collect();
        self.arrivals.extend(late);
        Some(passed)
    }

    fn leaves(&self, root: &Op) -> Vec<Leaf> {
        let mut work = vec![(root.args[0], false), (root.args[1], root.opcode == Opcode::Sub)];
        let mut leaves = Vec::new();
        while let Some((operand, is_negated)) = work.pop() {
            match operand
                .value()
                .filter(|&value| self.inner.contains(value))
                .map(|value| &self.definitions[value])
            {
                Some(def) => work.extend([
                    (def.args[0], is_negated),
                    (def.args[1], is_negated != (def.opcode == Some(Opcode::Sub))),
                ]),
                None => leaves.push(Leaf { arrival: self.arrival(operand), is_negated, operand }),
            }
        }
        leaves
    }

    /// Builds the tree anew if it then ends before `deadline`, or if that takes the parameter `own`,
    /// which it feeds, to its top. Returns when it ends.
    fn rebuild(
        &mut self,
        builder: &mut Builder,
        root: &Op,
        deadline: u32,
        own: Option<Value>,
    ) -> Option<u32> {
        let opcode = associative(root)?;
        let latency = self.context.estimator.plain(opcode, root.ty).latency;
        let mut leaves = self.leaves(root);
        let own = own.and_then(|own| leaves.iter().position(|leaf| leaf.operand == own.into()));
        let own = own.map(|index| leaves.swap_remove(index));
        let start = builder.ops.len();
        builder.line = root.line;
        let mut join = |a: Leaf, b: Leaf| {
            let rank = |leaf: Leaf| (leaf.is_negated, leaf.operand.bits().is_some());
            let (a, b) = if rank(a) > rank(b) { (b, a) } else { (a, b) };
            let opcode = if a.is_negated == b.is_negated { opcode } else { Opcode::Sub };
            let operand = builder.binary(opcode, root.ty, a.operand, b.operand);
            Leaf { arrival: a.arrival.max(b.arrival) + latency, is_negated: a.is_negated, operand }
        };
        let products: Vec<_> = leaves
            .extract_if(.., |leaf| opcode == Opcode::Add && self.is_distant_product(leaf))
            .collect();
        let mut heap: BinaryHeap<_> =
            leaves.into_iter().chain(products.into_iter().reduce(&mut join)).map(Reverse).collect();
        while heap.len() > 1 {
            let (Reverse(a), Reverse(b)) = (heap.pop()?, heap.pop()?);
            heap.push(Reverse(join(a, b)));
        }
        let top = own.into_iter().fold(heap.pop()?.0, |rest, own| join(own, rest));
        let lifts_own = own.is_some_and(|own| !root.args.contains(&own.operand));
        if top.arrival >= deadline && !lifts_own {
            builder.ops.truncate(start);
            return None;
        }
        builder.last().results[0] = root.result();
        Some(top.arrival)
    }

    /// Products that are made in another register file are summed there, in a chain.
    fn is_distant_product(&self, leaf: &Leaf) -> bool {
        let product =
            self.definitions.get(leaf.operand).filter(|def| def.opcode == Some(Opcode::Mul));
        let is_distant = product
            .is_some_and(|def| self.context.estimator.is_distant_product(def, &self.definitions));
        is_distant && !leaf.is_negated && leaf.arrival < CARRIED / 2
    }
}
