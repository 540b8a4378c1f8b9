//! Percolation in loops, judged by trial schedules (Nicolau, 1985; for a loop of one block it is the
//! rotation scheduling of Chao, LaPaugh and Sha, 1993).
//!
//! The most urgent operations of a block move to all of its predecessors, round after round, and the
//! round with the fewest expected cycles stands. Across a back edge this overlaps two trips with no
//! prologue or epilogue, which is what a loop that ends early or has branches needs.

use super::lift::{Entry, Lift, Live};
use crate::block::{Context, schedule_block};
use crate::flight::{self, Flight, cycle_of};
use crate::{ListScheduler, Options};
use smallvec::SmallVec;
use vliw_cfg::Cfg;
use vliw_deps::{Graph, Scope};
use vliw_ir::{BlockId, EntityRef, Function, Op, Value};
use vliw_liveness::Liveness;
use vliw_loops::LoopTree;
use vliw_target::{Role, Target};

const MOST_ROUNDS: usize = 8;
/// Rounds without a gain after which a block is given up. Each takes in less urgent operations.
const PATIENCE: usize = 3;
const MOST_ENTRIES: usize = 24;
/// The longest block that gives or takes operations.
const LONGEST: usize = 200;
/// Outside loops, only blocks so small that they may vanish are tried, and only in a small function.
const SMALL: usize = 5;
const KERNEL: usize = 250;
/// A predecessor that runs less than this share of the time is not tried, but charged for its gain.
const COLD: f32 = 0.15;
/// How many operations the trials may schedule in one function, and how many more for each of its own.
const ALLOWANCE: f32 = 1500.0;
const ALLOWANCE_EACH: f32 = 0.1;

/// What one block would be if it were scheduled now.
struct Trial {
    ops: Vec<Op>,
    /// Its cycles, weighted by how often each exit is taken.
    cycles: f32,
    /// What is in flight on its edge to the block at hand, and how often that is taken.
    leaving: (Vec<Flight>, f32),
}

/// The blocks that a round changes, and what is live into the one at hand.
type Snapshot = (Vec<(BlockId, Vec<Op>)>, Vec<Value>);

struct Search<'a, 'b> {
    lift: Lift<'a, 'b>,
    followers: &'a dyn Fn(BlockId) -> Option<BlockId>,
    /// How many operations have been scheduled.
    work: usize,
}

/// Percolates the blocks of loops, the hottest first, until the function's allowance is spent.
pub fn percolate(function: &mut Function, target: &Target, cfg: &Cfg, speculate: bool) {
    let loops = LoopTree::new(cfg);
    let size = function.ops().count();
    let is_small = |block: BlockId| {
        let body = &function.blocks[block];
        loops.loops().len() > 0
            && size <= KERNEL
            && body.frequency >= super::WARM
            && body.ops.len() <= SMALL
    };
    let is_hot = |block: BlockId| {
        loops.loop_of(block).is_some() && function.blocks[block].frequency >= super::WARM
    };
    let mut blocks: Vec<(BlockId, Vec<Entry>)> = (loops.order().iter())
        .filter(|&&block| is_hot(block) || is_small(block))
        .filter_map(|&block| Some((block, entries(function, target, cfg, block)?)))
        .collect();
    if blocks.is_empty() {
        return;
    }
    let frequency = |block: BlockId| function.blocks[block].frequency;
    blocks.sort_by(|a, b| frequency(b.0).total_cmp(&frequency(a.0)));
    let liveness = Liveness::new(function, target, vliw_liveness::Mode::FirstDefExact);
    let live = &mut Live { at_start: &liveness, changed: Default::default() };
    let followers = crate::block::followers(function);
    let followers = &|block| followers[block];
    let mut allowance = (ALLOWANCE + ALLOWANCE_EACH * size as f32) as usize;
    for (block, entries) in blocks {
        let lift = Lift { function, target, live, block, entries: &entries, speculate };
        let mut search = Search { lift, followers, work: 0 };
        search.run();
        let Some(left) = allowance.checked_sub(search.work) else { return };
        allowance = left;
    }
}

/// The cycles for each trip of a loop of one block that is not pipelined. With `percolation` it is
/// percolated first, and that says whether loads may run ahead.
pub fn cycles_per_trip(
    function: &mut Function,
    target: &Target,
    liveness: &Liveness,
    block: BlockId,
    percolation: Option<bool>,
) -> u32 {
    let follower = function.blocks[block].successors().last();
    let entries = &[Entry { from: block, goes_back: true }];
    let may_move = percolation.is_some() && takes(function, target, block, block);
    let original = may_move.then(|| function.blocks[block].ops.clone());
    let live = &mut Live { at_start: liveness, changed: Default::default() };
    let speculate = percolation == Some(true);
    let lift = Lift { function, target, live, block, entries, speculate };
    let mut search = Search { lift, followers: &|_| follower, work: 0 };
    if may_move {
        search.run();
    }
    let cycles = search.trip();
    original.into_iter().for_each(|ops| function.blocks[block].ops = ops);
    cycles
}

/// Whether `from` can take operations for `block`: nothing but jumps stands between its edges there.
fn takes(function: &Function, target: &Target, from: BlockId, block: BlockId) -> bool {
    let ops = &function.blocks[from].ops;
    let enters = |op: &&Op| op.edges.iter().any(|edge| edge.block == block);
    let mut exits = ops.iter().skip_while(|op| !enters(op));
    let is_jump =
        |op: &Op| op.edges.len() == 1 && matches!(target.role(op), Some(Role::Jump | Role::Loop));
    super::is_open(function, from)
        && ops.len() <= LONGEST
        && exits.clone().filter(enters).all(is_jump)
        && !exits.by_ref().skip_while(|op| is_jump(op)).any(|op| enters(&op))
}

fn entries(function: &Function, target: &Target, cfg: &Cfg, block: BlockId) -> Option<Vec<Entry>> {
    let predecessors = cfg.predecessors(block);
    let is_suitable = super::is_open(function, block)
        && !predecessors.is_empty()
        && function.blocks[block].ops.len() <= LONGEST
        && predecessors.len() <= MOST_ENTRIES
        && predecessors.iter().all(|&from| takes(function, target, from, block));
    let entry = |&from: &BlockId| Entry { from, goes_back: cfg.rank(from) >= cfg.rank(block) };
    is_suitable.then(|| predecessors.iter().map(entry).collect())
}

impl Search<'_, '_> {
    fn run(&mut self) {
        if !self.lift.has_candidates() {
            return;
        }
        let mut own = self.trial(self.lift.block);
        let (mut least, mut best, mut idle) = (self.cost(&own, 0), self.snapshot(), 0);
        for round in 1..=MOST_ROUNDS {
            if !self.lift_urgent(&own, &mut idle) {
                break;
            }
            own = self.trial(self.lift.block);
            let cost = self.cost(&own, round);
            idle += 1;
            if cost < least {
                (least, best, idle) = (cost, self.snapshot(), 0);
            } else if idle >= PATIENCE {
                break;
            }
        }
        self.restore(best);
    }

    fn snapshot(&self) -> Snapshot {
        let Lift { function, live, block, entries, .. } = &self.lift;
        let others = entries.iter().map(|entry| entry.from).filter(|from| from != block);
        let blocks = others.chain([*block]).map(|own| (own, function.blocks[own].ops.clone()));
        (blocks.collect(), live.entering(*block).to_vec())
    }

    fn restore(&mut self, (blocks, live): Snapshot) {
        blocks.into_iter().for_each(|(block, ops)| self.lift.function.blocks[block].ops = ops);
        self.lift.live.changed.insert(self.lift.block, live);
    }

    fn trial(&mut self, block: BlockId) -> Trial {
        let Lift { ref mut function, target, ref live, speculate, .. } = self.lift;
        let original = function.blocks[block].ops.clone();
        self.work += original.len();
        let scheduler = &ListScheduler;
        let context = Context {
            liveness: live.at_start,
            live_in: &|block| live.entering(block),
            options: Options { scheduler, pressure_limits: &[], speculate, crosses_calls: false },
            arriving: &[],
            follower: (self.followers)(block),
        };
        schedule_block(function, target, block, &context);
        let mut reached = function.blocks[block].frequency;
        let (mut cycles, mut leaving) = (0.0, (Vec::new(), 0.0));
        flight::departures(function, target, block, &[], |op, flights| {
            let taken = reached * flight::chance(op, &op.edges[0]);
            (cycles, reached) = (cycles + taken * flight::end_of(op) as f32, reached - taken);
            if op.edges[0].block == self.lift.block {
                leaving = (flights.to_vec(), leaving.1 + taken);
            }
        });
        cycles += reached * function.blocks[block].cycles() as f32;
        let ops = std::mem::replace(&mut function.blocks[block].ops, original);
        Trial { ops, cycles, leaving }
    }

    fn lateness(&self, own: &Trial, before: &Trial) -> u32 {
        flight::lateness(self.lift.function, self.lift.target, &own.ops, &before.leaving.0)
    }

    /// The cycles from one trip's start to the next's.
    fn trip(&mut self) -> u32 {
        let own = self.trial(self.lift.block);
        let is_back = |op: &&Op| op.edges.iter().any(|edge| edge.block == self.lift.block);
        own.ops.iter().find(is_back).map_or(0, flight::end_of) as u32 + self.lateness(&own, &own)
    }

    /// The expected cycles of the block and its predecessors after so many rounds.
    fn cost(&mut self, own: &Trial, rounds: usize) -> f32 {
        /// What a round must gain, in cycles, to repay its longer lifetimes.
        const TOLL: f32 = 0.04;
        let frequency = |this: &Self, block: BlockId| this.lift.function.blocks[block].frequency;
        let mut cost = own.cycles + TOLL * rounds as f32 * frequency(self, self.lift.block);
        for &Entry { from, .. } in self.lift.entries {
            cost += if from == self.lift.block {
                own.leaving.1 * self.lateness(own, own) as f32
            } else if frequency(self, from) < COLD * frequency(self, self.lift.block) {
                0.5 * frequency(self, from) * rounds as f32
            } else {
                let before = self.trial(from);
                before.cycles + before.leaving.1 * self.lateness(own, &before) as f32
            };
        }
        cost
    }

    /// For each operation, the last cycle that delays none of the exits that `own` has placed.
    fn deadlines(&self, own: &Trial) -> Vec<i64> {
        let Lift { ref function, target, ref live, block, speculate, .. } = self.lift;
        let ops = &function.blocks[block].ops;
        let live_at = |index: usize| {
            ops[index].edges.iter().map(|edge| live.entering(edge.block)).collect::<SmallVec<_>>()
        };
        let scope =
            Scope { function, target, ops, live_at: &live_at, speculate, crosses_calls: false };
        let graph = Graph::new(ops.len(), &vliw_deps::dependences(scope));
        let transfers = |op: &&Op| target.role(op).is_some_and(Role::transfers_control);
        let mut placed = own.ops.iter().rev().filter(transfers).map(cycle_of);
        let mut deadlines = vec![0; ops.len()];
        for node in graph.nodes().rev() {
            let own = Some(&ops[node.index()]).filter(transfers).and_then(|_| placed.next());
            let later = graph.successors(node).iter();
            let later = later.map(|edge| deadlines[edge.to.index()] - i64::from(edge.latency.near));
            deadlines[node.index()] = later.chain(own).min().unwrap_or(i64::from(u32::MAX));
        }
        deadlines
    }

    /// Lifts the operations that must go for the block to start later; if none can, the next most
    /// urgent, which counts as an `idle` round. Returns whether any moved.
    fn lift_urgent(&mut self, own: &Trial, idle: &mut usize) -> bool {
        let deadlines = self.deadlines(own);
        let earliest = deadlines.iter().copied().min().unwrap_or(0).max(0);
        while *idle < PATIENCE {
            let (limit, mut index, mut any) = (earliest + idle.saturating_sub(1) as i64, 0, false);
            for &deadline in &deadlines {
                let left = (deadline <= limit).then(|| self.lift.lift(index)).flatten();
                (index, any) = (index + left.unwrap_or(1), any || left.is_some());
            }
            if any {
                return true;
            }
            *idle = (*idle + 1).max(2);
        }
        false
    }
}
