//! The shape that can be jammed: straight blocks with a simple loop between each two, whose trips do
//! not depend on the outer loop. Only the last block may need the results of an earlier outer trip.

use crate::basic_blocks::{final_branch, invert_branch};
use crate::loop_opts::copy::size;
use crate::loop_opts::edit::{back_edge, last_edge, make_simple};
use crate::loop_opts::reduction::reduction;
use rustc_hash::FxHashSet;
use vliw_ir::{BlockId, EntitySet, Function, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Polynomial, Trips, View};

const LARGEST: usize = 140;
const MOST_INNER_LOOPS: usize = 3;

/// What becomes of a parameter of an inner loop.
pub enum Carried {
    /// Each copy has its own.
    Own,
    /// It is the same in every copy.
    Common,
    /// It sums over both loops, in the outer one as parameter `outer`; all copies add to it.
    Threaded { outer: usize, chain: Vec<usize> },
}

pub struct Inner {
    pub id: LoopId,
    pub block: BlockId,
    pub trips: Trips,
    /// For each parameter, its kind and its first value.
    pub carried: Vec<(Carried, Operand)>,
}

pub struct Nest {
    pub id: LoopId,
    /// The outer loop's parameters and their next values.
    pub params: Vec<Value>,
    pub nexts: Vec<Operand>,
    /// For each of them, whether the next value is known only in the last block.
    pub is_late: Vec<bool>,
    /// The straight blocks without their exits. What can be computed in the first has moved there.
    pub straights: Vec<Vec<Op>>,
    pub inners: Vec<Inner>,
}

/// Whether every second block is a loop, entered from the block before it.
pub fn has_shape(evolution: &Evolution, id: LoopId) -> bool {
    let (loops, blocks) = (&evolution.loops, evolution.loops.blocks(id));
    let is_inner = |pair: &[BlockId]| {
        let inner = loops.loop_headed_by(pair[1]).filter(|&inner| loops.blocks(inner).len() == 1);
        inner.is_some_and(|inner| evolution.preheader(inner) == Some(pair[0]))
    };
    blocks.len() % 2 == 1
        && (1..=MOST_INNER_LOOPS).contains(&(blocks.len() / 2))
        && blocks.chunks_exact(2).all(is_inner)
        && loops.latches(id) == &blocks[blocks.len() - 1..]
}

impl Nest {
    pub fn new(
        function: &mut Function,
        evolution: &mut Evolution,
        id: LoopId,
        outside: &EntitySet<Value>,
    ) -> Option<Nest> {
        let blocks = evolution.loops.blocks(id).to_vec();
        let (head, tail) = (blocks[0], blocks[blocks.len() - 1]);
        let (first, second) = final_branch(&mut function.blocks[tail].ops)?;
        if second.edges[0].block == head {
            invert_branch(first, second);
        }
        let straight = |&block: &BlockId| {
            let data = &function.blocks[block];
            let work = &data.ops[..data.ops.len() - 1 - usize::from(block == tail)];
            let is_plain = work.iter().all(|op| op.opcode < Opcode::Call)
                && (block == head || data.params.is_empty());
            is_plain.then(|| work.to_vec())
        };
        let is_volatile =
            blocks.iter().flat_map(|&block| &function.blocks[block].ops).any(Op::is_volatile);
        let straights = blocks.iter().step_by(2).map(straight).collect::<Option<_>>();
        let straights = straights.filter(|_| !is_volatile && size(function, &blocks) <= LARGEST)?;
        let (params, nexts) =
            (function.blocks[head].params.clone(), back_edge(function, tail).args.clone());
        let mut nest =
            Nest { id, params, nexts, is_late: Vec::new(), straights, inners: Vec::new() };
        let late = nest.hoist_to_head(function, &blocks)?;
        for pair in blocks.chunks_exact(2) {
            let (block, inner) = (pair[1], evolution.loops.loop_headed_by(pair[1])?);
            let trips =
                make_simple(function, block).then(|| evolution.trips(function, inner)).flatten();
            let trips = trips.filter(|trips| evolution.is_invariant(&trips.count, id))?;
            let mut inner = Inner { id: inner, block, trips, carried: Vec::new() };
            for (index, first) in last_edge(function, pair[0]).args.clone().into_iter().enumerate()
            {
                let param = function.blocks[block].params[index];
                let form = evolution
                    .follows(function.values[param].ty)
                    .then(|| evolution.form(param.into(), View::Low, block));
                let kind = match first.value().filter(|first| late.contains(first)) {
                    Some(outer) => {
                        nest.thread(function, &blocks, (block, index), outer, outside)?
                    }
                    None if form.is_some_and(|form| nest.is_common(evolution, &inner, &form)) => {
                        Carried::Common
                    }
                    None => Carried::Own,
                };
                inner.carried.push((kind, first));
            }
            nest.inners.push(inner);
        }
        Some(nest)
    }

    /// Moves what it can to the first block, and returns the late parameters.
    fn hoist_to_head(
        &mut self,
        function: &Function,
        blocks: &[BlockId],
    ) -> Option<FxHashSet<Value>> {
        let bodies = || blocks.iter().skip(1).step_by(2).map(|&block| &function.blocks[block]);
        let defined = bodies()
            .flat_map(|body| body.ops.iter().flat_map(|op| &op.results).chain(&body.params));
        let mut late: FxHashSet<Value> = defined.copied().collect();
        let waits = |op: &Op, late: &FxHashSet<Value>| {
            !op.opcode.is_pure() || op.uses().any(|value| late.contains(&value))
        };
        let (head, rest) = self.straights.split_first_mut()?;
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, late.len()) != late.len() {
            for op in rest.iter().flatten() {
                if waits(op, &late) {
                    late.extend(&op.results);
                }
            }
            self.is_late = self
                .nexts
                .iter()
                .map(|next| next.value().is_some_and(|next| late.contains(&next)))
                .collect();
            late.extend(
                self.params
                    .iter()
                    .zip(&self.is_late)
                    .filter(|&(_, &is_late)| is_late)
                    .map(|(param, _)| param),
            );
        }
        rest.iter_mut().for_each(|ops| head.extend(ops.extract_if(.., |op| !waits(op, &late))));
        late.retain(|value| self.params.contains(value));
        let early = self
            .straights
            .iter()
            .rev()
            .skip(1)
            .flatten()
            .chain(bodies().flat_map(|body| &body.ops));
        (!early.flat_map(Op::uses).any(|value| late.contains(&value))).then_some(late)
    }

    /// No partial sum may be seen, since the order of the additions changes.
    fn thread(
        &self,
        function: &mut Function,
        blocks: &[BlockId],
        (block, index): (BlockId, usize),
        param: Value,
        outside: &EntitySet<Value>,
    ) -> Option<Carried> {
        let outer = self.params.iter().position(|&own| own == param)?;
        let sum = back_edge(function, block).args[index];
        let chain = reduction(&function.blocks[block], index, outside)?;
        let others = blocks
            .iter()
            .filter(|&&other| other != block)
            .flat_map(|&other| &function.blocks[other].ops);
        let leaves = |op: &Op| op.edges.iter().any(|edge| !blocks.contains(&edge.block));
        let reads = others
            .filter(|op| !leaves(op))
            .flat_map(Op::operands)
            .filter(|&arg| arg == sum || arg == param.into());
        (self.nexts[outer] == sum && reads.count() == 2 && !outside.contains(param))
            .then_some(Carried::Threaded { outer, chain })
    }

    /// Whether a value of an inner loop runs through the same numbers on every outer trip.
    pub fn is_common(&self, evolution: &mut Evolution, inner: &Inner, form: &Polynomial) -> bool {
        let (even, irregular) = evolution.split(form, inner.id);
        irregular.is_zero()
            && [even.start, even.step].iter().all(|part| evolution.is_invariant(part, self.id))
    }
}

impl Inner {
    /// The operations of each threaded sum.
    pub fn chains(&self) -> impl Iterator<Item = &[usize]> {
        self.carried.iter().filter_map(|(kind, _)| match kind {
            Carried::Threaded { chain, .. } => Some(&chain[..]),
            _ => None,
        })
    }
}
