//! Leaves SSA form with few copies.
//!
//! Each block parameter and each tied result first gets a variable of its own, joined to the rest by
//! copies, which is always right (Sreedhar et al., 1999, method I). Copies are then coalesced, the
//! most frequent first, wherever the live ranges hold no different values at once (Boissinot et al.,
//! "Revisiting out-of-SSA translation", 2009).

mod ranges;

use crate::{Result, unsupported};
use ranges::{Classes, Points};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_cfg::EdgeRef;
use vliw_ir::{BlockId, Function, Guard, Op, Operand, SecondaryMap, Value};
use vliw_target::Target;

/// An exit that is rarer than this, or a little more for each argument, gets a block for its copies.
const RARE: f32 = 0.28;

type Copies = SmallVec<[(Value, Value); 4]>;

/// `stubs` are the blocks that [`split_rare_exits`] added.
pub fn leave_ssa(function: &mut Function, target: &Target, stubs: &[BlockId]) -> Result<()> {
    let mut carriers = SecondaryMap::<Value, Value>::new();
    for block in function.layout.clone() {
        for param in function.blocks[block].params.clone() {
            carriers[param] = function.new_value_like(param);
        }
    }
    let points = Points::new(function);
    let mut classes = Classes::new(function, target, &points, &carriers);
    classes.coalesce();
    let mut copied = SecondaryMap::<BlockId, Vec<Op>>::new();
    for block in function.layout.clone() {
        copied[block] = rewrite(function, target, block, &carriers, &mut classes)?;
    }
    for block in function.layout.clone() {
        function.blocks[block].ops = std::mem::take(&mut copied[block]);
        function.blocks[block].params.clear();
    }
    bypass_empty(function, stubs);
    Ok(())
}

/// The copies of an edge stand before its jump, so they run on the other path too.
pub fn split_rare_exits(function: &mut Function) -> Vec<BlockId> {
    let mut rare: Vec<EdgeRef> = Vec::new();
    for &block in &function.layout {
        let body = &function.blocks[block];
        let is_loop = body.successors().any(|next| next == block);
        rare.extend(vliw_cfg::edges(function, block).filter_map(|(at, edge)| {
            let is_rare = is_loop
                || (body.ops[at.op].guard.is_some()
                    && edge.probability.is_some_and(|chance| {
                        chance < RARE + 0.02 * edge.args.len().min(10) as f32
                    }));
            (is_rare && edge.block != block && !edge.args.is_empty()).then_some(at)
        }));
    }
    let layout = function.layout.clone();
    let mut follower = SecondaryMap::<BlockId, Option<BlockId>>::new();
    let (mut stubs, mut cold) = (Vec::new(), Vec::new());
    for at in rare {
        let stub = vliw_cfg::split_edge(function, at);
        match function.blocks[at.block].ops[at.op].guard {
            None => follower[at.block] = Some(stub),
            Some(_) => cold.push(stub),
        }
        stubs.push(stub);
    }
    function.layout = layout
        .into_iter()
        .flat_map(|block| [block].into_iter().chain(follower[block]))
        .chain(cold)
        .collect();
    stubs
}

/// Takes out again the blocks that got no copy.
fn bypass_empty(function: &mut Function, stubs: &[BlockId]) {
    let mut bypass = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for &stub in stubs {
        if let [jump] = &function.blocks[stub].ops[..] {
            bypass[stub] = Some(jump.edges[0].block);
        }
    }
    function.layout.retain(|&block| bypass[block].is_none());
    function.for_each_op_mut(|op| {
        op.edges.iter_mut().for_each(|edge| edge.block = bypass[edge.block].unwrap_or(edge.block))
    });
}

/// The pairs of a result and the value that its register must hold beforehand.
fn ties<'a>(target: &'a Target, op: &'a Op) -> impl Iterator<Item = (Value, Value)> + 'a {
    let tied = target
        .ties(op)
        .filter_map(|(result, arg)| Some((op.results[result], op.args[arg].value()?)));
    tied.chain(op.otherwise.map(|old| (op.result(), old)))
}

fn rewrite(
    function: &mut Function,
    target: &Target,
    block: BlockId,
    carriers: &SecondaryMap<Value, Value>,
    classes: &mut Classes,
) -> Result<Vec<Op>> {
    let mut out =
        Output { ops: Vec::new(), guards: Default::default(), writes: Default::default(), target };
    let old = std::mem::take(&mut function.blocks[block].ops);
    out.ops.reserve(old.len() + 2);
    let arrivals =
        function.blocks[block].params.iter().map(|&param| (param, carriers[param])).collect();
    out.parallel_copy(function, classes, arrivals, old[0].line)?;
    for mut op in old {
        let mut copies: Copies = ties(target, &op).collect();
        for edge in &mut op.edges {
            let params = &function.blocks[edge.block].params;
            copies.extend(
                params
                    .iter()
                    .zip(edge.args.drain(..))
                    .filter_map(|(&param, arg)| Some((carriers[param], arg.value()?))),
            );
        }
        out.parallel_copy(function, classes, copies, op.line)?;
        for (result, arg) in target.ties(&op) {
            op.args[arg] = Operand::Value(op.results[result]);
        }
        let is_partial = op.otherwise.is_none()
            && target.ties(&op).next().is_none()
            && !op.flags.contains(vliw_ir::Flags::CLEARS);
        if let Some(guard) = op.guard.filter(|_| is_partial && !op.results.is_empty()) {
            let guard = Guard { value: classes.leader(guard.value), ..guard };
            out.guards.insert(op.result(), (guard, *out.writes.entry(guard.value).or_default()));
        }
        op.otherwise = None;
        op.map_values(|value| classes.leader(value));
        out.push(op);
    }
    Ok(out.ops)
}

struct Output<'a> {
    target: &'a Target,
    ops: Vec<Op>,
    /// The values of this block that are written under one guard alone. So are their copies, for as
    /// long as the guard's variable has the count of writes that is noted with it.
    guards: FxHashMap<Value, (Guard, u32)>,
    writes: FxHashMap<Value, u32>,
}

impl Output<'_> {
    fn push(&mut self, op: Op) {
        for result in &op.results {
            self.writes.get_mut(result).into_iter().for_each(|count| *count += 1);
        }
        self.ops.push(op);
    }

    /// Orders simultaneous copies so that none overwrites the source of a later one.
    fn parallel_copy(
        &mut self,
        function: &mut Function,
        classes: &mut Classes,
        copies: Copies,
        line: u32,
    ) -> Result<()> {
        let renamed = copies.iter().map(|&(to, from)| {
            (classes.leader(to), classes.leader(from), self.guards.get(&from).copied())
        });
        let mut waiting: Vec<_> = renamed.filter(|copy| copy.0 != copy.1).collect();
        while !waiting.is_empty() {
            let free =
                waiting.iter().position(|copy| waiting.iter().all(|other| other.1 != copy.0));
            let (to, from, guard) = match free {
                Some(index) => waiting.remove(index),
                None => {
                    let (_, from, guard) = waiting[0];
                    let spare = function.new_value_like(from);
                    waiting
                        .iter_mut()
                        .filter(|copy| copy.1 == from)
                        .for_each(|copy| copy.1 = spare);
                    (spare, from, guard)
                }
            };
            let copy = self
                .target
                .copy(function, to, from.into())
                .ok_or_else(|| unsupported("copy a register", line))?;
            let guard =
                guard.filter(|(own, count)| self.writes[&own.value] == *count).map(|own| own.0);
            let guard = copy.guard.or(guard.filter(|_| self.target.is_guardable(&copy)));
            self.push(Op { guard, line, ..copy });
        }
        Ok(())
    }
}
