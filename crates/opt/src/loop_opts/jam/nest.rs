//! The shape that can be jammed: a head, an inner loop of one block whose trips do not depend on the
//! outer loop, and a tail. Heads must not need what an earlier trip's inner loop or tail computes.

use crate::basic_blocks::{final_branch, invert_branch};
use crate::loop_opts::copy::size;
use crate::loop_opts::edit::{back_edge, last_edge};
use crate::loop_opts::reduction::reduction;
use rustc_hash::FxHashSet;
use vliw_ir::{BlockId, EntitySet, Function, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Polynomial, Trips, View};

const LARGEST: usize = 120;

/// What becomes of a parameter of the inner loop.
pub enum Inner {
    /// Each copy has its own.
    Own,
    /// It is the same in every copy.
    Common,
    /// It sums over both loops, in the outer one as parameter `outer`; all copies add to it.
    Threaded { outer: usize, chain: Vec<usize> },
}

pub struct Nest {
    pub id: LoopId,
    pub outer: LoopId,
    pub blocks: [BlockId; 3],
    pub inner_trips: Trips,
    pub outer_trips: Trips,
    /// The outer loop's parameters and their next values.
    pub params: Vec<Value>,
    pub nexts: Vec<Operand>,
    /// For each of them, whether the next value is known only in the tail.
    pub is_late: Vec<bool>,
    /// Without exits. What the tail computes from the head's values alone is in `head`.
    pub head: Vec<Op>,
    pub tail: Vec<Op>,
    /// For each parameter of the inner loop, its kind and its first value.
    pub inner: Vec<(Inner, Operand)>,
}

pub fn has_shape(evolution: &Evolution, id: LoopId) -> bool {
    let blocks = evolution.loops.parent(id).map(|outer| evolution.loops.blocks(outer));
    matches!(blocks, Some(&[head, ..]) if evolution.preheader(id) == Some(head))
        && blocks.is_some_and(|blocks| blocks.len() == 3)
}

impl Nest {
    pub fn new(
        function: &mut Function,
        evolution: &mut Evolution,
        id: LoopId,
        outside: &EntitySet<Value>,
    ) -> Option<Nest> {
        let outer = evolution.loops.parent(id)?;
        let blocks @ [head, _, tail] =
            <[BlockId; 3]>::try_from(evolution.loops.blocks(outer)).ok()?;
        let (first, second) = final_branch(&mut function.blocks[tail].ops)?;
        if second.edges[0].block == head {
            invert_branch(first, second);
        }
        let work = |block: BlockId, exits: usize| {
            let ops = &function.blocks[block].ops;
            let work = &ops[..ops.len() - exits];
            work.iter()
                .all(|op| op.opcode < Opcode::Call && !op.is_volatile())
                .then(|| work.to_vec())
        };
        let is_small =
            size(function, &blocks) <= LARGEST && function.blocks[tail].params.is_empty();
        let mut nest = Nest {
            id,
            outer,
            blocks,
            inner_trips: evolution
                .trips(function, id)
                .filter(|trips| is_small && evolution.is_invariant(&trips.count, outer))?,
            outer_trips: evolution
                .trips(function, outer)
                .filter(|_| evolution.loops.latches(outer) == [tail])?,
            head: work(blocks[1], 2).and(work(head, 1))?,
            tail: work(tail, 2)?,
            params: function.blocks[head].params.clone(),
            nexts: back_edge(function, tail).args.clone(),
            is_late: Vec::new(),
            inner: Vec::new(),
        };
        let late = nest.split_tail(function)?;
        for (index, first) in last_edge(function, head).args.clone().into_iter().enumerate() {
            let kind = match first.value().filter(|first| late.contains(first)) {
                Some(param) => nest.thread(function, index, param, outside)?,
                None if nest.is_common_param(function, evolution, index) => Inner::Common,
                None => Inner::Own,
            };
            nest.inner.push((kind, first));
        }
        Some(nest)
    }

    /// Moves what it can from the tail to the head, and returns the late parameters.
    fn split_tail(&mut self, function: &Function) -> Option<FxHashSet<Value>> {
        let body = &function.blocks[self.blocks[1]];
        let results = body.ops.iter().flat_map(|op| &op.results);
        let mut late: FxHashSet<Value> = results.chain(&body.params).copied().collect();
        let waits = |op: &Op, late: &FxHashSet<Value>| {
            !op.opcode.is_pure() || op.uses().any(|value| late.contains(&value))
        };
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, late.len()) != late.len() {
            for op in &self.tail {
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
        self.head.extend(self.tail.extract_if(.., |op| !waits(op, &late)));
        late.retain(|value| self.params.contains(value));
        (!self.head.iter().chain(&body.ops).flat_map(Op::uses).any(|value| late.contains(&value)))
            .then_some(late)
    }

    /// No partial sum may be seen, since the order of the additions changes.
    fn thread(
        &self,
        function: &mut Function,
        index: usize,
        param: Value,
        outside: &EntitySet<Value>,
    ) -> Option<Inner> {
        let outer = self.params.iter().position(|&own| own == param)?;
        let sum = back_edge(function, self.blocks[1]).args[index];
        let chain = reduction(&function.blocks[self.blocks[1]], index, outside)?;
        let firsts = last_edge(function, self.blocks[0]).args.clone();
        let passed =
            firsts.iter().chain(&self.nexts).filter(|&&arg| arg == sum || arg == param.into());
        let is_seen =
            self.tail.iter().flat_map(Op::operands).any(|arg| arg == sum || arg == param.into());
        (self.nexts[outer] == sum && passed.count() == 2 && !is_seen && !outside.contains(param))
            .then_some(Inner::Threaded { outer, chain })
    }

    fn is_common_param(
        &self,
        function: &Function,
        evolution: &mut Evolution,
        index: usize,
    ) -> bool {
        let param = function.blocks[self.blocks[1]].params[index];
        evolution.follows(function.values[param].ty) && {
            let form = evolution.form(param.into(), View::Low, self.blocks[1]);
            self.is_common(evolution, &form)
        }
    }

    /// Whether a value of the inner loop runs through the same numbers on every outer trip.
    pub fn is_common(&self, evolution: &mut Evolution, form: &Polynomial) -> bool {
        let (even, irregular) = evolution.split(form, self.id);
        irregular.is_zero()
            && [even.start, even.step].iter().all(|part| evolution.is_invariant(part, self.outer))
    }

    pub fn chains(&self) -> impl Iterator<Item = &[usize]> {
        self.inner.iter().filter_map(|(kind, _)| {
            if let Inner::Threaded { chain, .. } = kind { Some(&chain[..]) } else { None }
        })
    }
}
