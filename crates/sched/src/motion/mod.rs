//! Global code motion before the blocks are scheduled (after Bernstein and Rodeh, "Global
//! instruction scheduling for superscalar machines", 1991), inner loops first.
//!
//! An operation at the head of a block's critical path moves up into idle slots: of a block that is
//! control equivalent, else of every predecessor, with a compensation copy in each. One that only a
//! rare exit needs moves down into it. Nothing with an effect ever moves, and one that can fault
//! moves above a branch only in a form that defers the fault.
//!
//! Only a value with one definition moves under its own name: that definition dominates all uses, so
//! no other path can need what it held before. Any other is renamed.
//!
//! All this goes by estimates. Loops then get the slower, exact treatment of [`percolate`].

mod down;
mod lift;
mod percolate;
mod timing;
mod up;

pub use percolate::cycles_per_trip;

use smallvec::SmallVec;
use vliw_cfg::{Cfg, EdgeRef};
use vliw_ir::{BlockId, Flags, Function, Op, SecondaryMap, Value};
use vliw_target::{Instr, Target};

/// A block that runs less often than this for each call is not worth the time.
const WARM: f32 = 0.45;

/// How a value is defined and used in the whole function.
#[derive(Clone, Copy, Default)]
struct Counts {
    definitions: u32,
    uses: u32,
}

struct Motion<'a> {
    function: &'a mut Function,
    target: &'a Target,
    cfg: Cfg,
    counts: SecondaryMap<Value, Counts>,
    speculate: bool,
}

/// Moves operations between the unscheduled blocks of selected code. With `speculate`, loads may
/// move above branches.
pub fn move_code(function: &mut Function, target: &Target, speculate: bool) {
    if function.layout.len() < 2 {
        return;
    }
    let mut counts = SecondaryMap::<Value, Counts>::with_capacity(function.values.len());
    for op in function.ops() {
        op.uses().for_each(|value| counts[value].uses += 1);
        op.results.iter().for_each(|&result| counts[result].definitions += 1);
    }
    let mut motion = Motion { cfg: Cfg::new(function), function, target, counts, speculate };
    let mut blocks: Vec<BlockId> = motion.cfg.reverse_postorder().to_vec();
    blocks.retain(|&block| {
        is_open(motion.function, block) && motion.function.blocks[block].frequency >= WARM
    });
    blocks.iter().for_each(|&block| motion.sink_from(block));
    blocks.sort_by(|&a, &b| {
        motion.function.blocks[b].frequency.total_cmp(&motion.function.blocks[a].frequency)
    });
    blocks.into_iter().for_each(|block| motion.hoist_from(block));
    percolate::percolate(motion.function, target, &motion.cfg, speculate);
}

impl Motion<'_> {
    /// The one edge from `from` to `to`, if there is just one.
    fn edge(&self, from: BlockId, to: BlockId) -> Option<EdgeRef> {
        let mut edges = vliw_cfg::edges(self.function, from).filter(|(_, edge)| edge.block == to);
        edges.next().map(|(at, _)| at).filter(|_| edges.next().is_none())
    }
}

/// Whether a block may gain and lose operations.
fn is_open(function: &Function, block: BlockId) -> bool {
    let body = &function.blocks[block];
    body.pipelined_from.is_none() && !body.is_scheduled()
}

/// Whether `op` computes or loads one value that has no register yet, from such values and
/// registers that never change.
fn is_movable(function: &Function, target: &Target, op: &Op) -> bool {
    let is_free =
        |value: Value| function.values[value].reg.is_none() || target.is_constant(function, value);
    let is_plain = |instr: &Instr| {
        let has_run_ahead = instr.may_fault && op.flags.contains(Flags::SPECULATIVE);
        instr.role().is_none() && !instr.stores && !has_run_ahead
    };
    target.instr(op).is_some_and(is_plain)
        && !op.is_volatile()
        && target.pair(op).is_none()
        && op.guard.is_none()
        && target.ties(op).next().is_none()
        && op.uses().chain(op.results.iter().copied()).all(is_free)
}

/// Whether `op`, once its results are its own, may go before `crossed`.
fn can_cross(function: &Function, target: &Target, op: &Op, crossed: &Op) -> bool {
    let accesses = crossed.access.zip(op.access).filter(|_| vliw_deps::stores(target, crossed));
    // Addresses are related only within one block, so only their objects count here.
    op.uses().all(|value| !crossed.results.contains(&value) || target.is_constant(function, value))
        && crossed.id != op.id
        && accesses.is_none_or(|(store, load)| store.is_disjoint(&load))
}

/// Whether `block` has no copy of `op` yet. Two in one block could change places, and the checker
/// takes the later for the one that counts.
fn lacks(function: &Function, block: BlockId, op: &Op) -> bool {
    function.blocks[block].ops.iter().all(|other| other.id != op.id || std::ptr::eq(other, op))
}

/// The results of `op` that something may read.
fn results(function: &Function, target: &Target, op: &Op) -> SmallVec<[Value; 2]> {
    op.results.iter().copied().filter(|&result| !target.is_constant(function, result)).collect()
}
