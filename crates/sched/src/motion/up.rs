//! Upward motion.

use super::timing::{Timing, latency};
use super::{Motion, can_cross, is_movable, is_open, lacks, results};
use crate::speculate::run_early;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_cfg::EdgeRef;
use vliw_ir::{BlockId, Flags, Op, Value};
use vliw_target::Role;

/// How many operations at the head of a block are looked at, and how many of them may move.
const HEAD: usize = 32;
const MOST_MOVED: usize = 6;
const MOST_PREDECESSORS: usize = 4;
/// The most operations between two control-equivalent blocks, and in a block that is to gain one.
const LONGEST: usize = 160;
/// The share of a block's entries on which a moved operation must be free.
const MOSTLY: f32 = 0.7;
/// A rarer edge does not deserve its block's idle slots.
const LIKELY: f32 = 0.2;

/// A place that operations move to: right before an exit.
struct Landing {
    at: EdgeRef,
    timing: Timing,
    /// The share of the source block's entries that come this way.
    share: f32,
    /// Whether control may go elsewhere from here.
    is_speculative: bool,
}

impl Motion<'_> {
    pub(super) fn hoist_from(&mut self, block: BlockId) {
        if let Some((landing, between)) = self.equivalent_landing(block) {
            self.hoist(block, &mut [landing], &between);
        }
        if let Some(mut landings) = self.predecessor_landings(block) {
            self.hoist(block, &mut landings, &[]);
        }
    }

    fn landing(&self, at: EdgeRef, share: f32, is_speculative: bool) -> Option<Landing> {
        let ops = &self.function.blocks[at.block].ops;
        let is_suitable = is_open(self.function, at.block)
            && at.op <= LONGEST
            && self.target.role(&ops[at.op]) == Some(Role::Jump);
        is_suitable.then(|| Landing {
            at,
            timing: Timing::until_exit(self.target, &ops[..=at.op], at.op + 1 == ops.len()),
            share,
            is_speculative,
        })
    }

    fn predecessor_landings(&self, block: BlockId) -> Option<Vec<Landing>> {
        let (predecessors, frequency) =
            (self.cfg.predecessors(block), self.function.blocks[block].frequency);
        if predecessors.is_empty()
            || predecessors.len() > MOST_PREDECESSORS
            || predecessors.contains(&block)
        {
            return None;
        }
        let landing = |&from: &BlockId| {
            let at = self.edge(from, block)?;
            let (body, taken) = (&self.function.blocks[from], at.frequency(self.function));
            let is_speculative = at.op + 1 < body.ops.len() || body.ops[at.op].edges.len() > 1;
            let share = if predecessors.len() == 1 { 1.0 } else { taken / frequency };
            self.landing(at, share, is_speculative)
                .filter(|_| !is_speculative || taken >= LIKELY * body.frequency)
        };
        predecessors.iter().map(landing).collect()
    }

    /// The first exit of a block from which every path reaches the join `block` through a few
    /// operations, and those operations. The two blocks are then control equivalent.
    fn equivalent_landing(&self, block: BlockId) -> Option<(Landing, Vec<Op>)> {
        let mut region: SmallVec<[BlockId; 8]> = self.cfg.predecessors(block).into();
        let mut inside = SmallVec::<[BlockId; 8]>::new();
        let top = loop {
            region.sort_by_key(|&member| self.cfg.rank(member));
            region.dedup();
            let latest = region.pop().filter(|&latest| {
                self.cfg.rank(latest) < self.cfg.rank(block) && inside.len() < 8
            })?;
            if region.is_empty() {
                break latest;
            }
            inside.push(latest);
            let entries = self.cfg.predecessors(latest);
            entries
                .iter()
                .all(|&from| self.cfg.rank(from) < self.cfg.rank(latest))
                .then(|| region.extend_from_slice(entries))?;
        };
        let stays = |member: &BlockId| {
            self.cfg.successors(*member).iter().all(|next| *next == block || inside.contains(next))
        };
        let first = self.function.blocks[top].ops.iter().position(|op| !op.edges.is_empty())?;
        let between = self.function.blocks[top].ops[first..]
            .iter()
            .chain(inside.iter().flat_map(|&member| &self.function.blocks[member].ops));
        let between: Vec<&Op> = between.take(LONGEST + 1).collect();
        let is_quiet = between.iter().all(|op| {
            !op.edges.is_empty() || self.target.role(op).is_none_or(|role| role == Role::Prepare)
        });
        (!inside.is_empty()
            && between.len() <= LONGEST
            && is_quiet
            && inside.iter().chain([&top]).all(stays))
        .then_some(())?;
        Some((
            self.landing(EdgeRef { block: top, op: first, edge: 0 }, 1.0, false)?,
            between.into_iter().cloned().collect(),
        ))
    }

    /// Which of the first operations of `block` are on or near its longest chain.
    fn critical(&self, block: BlockId) -> Vec<bool> {
        let ops = &self.function.blocks[block].ops;
        let end = ops
            .iter()
            .take(2 * HEAD)
            .position(|op| self.target.role(op) == Some(Role::Call))
            .map_or(ops.len().min(2 * HEAD), |call| call + 1);
        let mut timing = Timing::default();
        let starts: Vec<u32> = ops[..end]
            .iter()
            .map(|op| (timing.start(op), timing.step(self.target, op)).0)
            .collect();
        let (mut needed, mut spans) = (FxHashMap::<Value, u32>::default(), vec![0; end]);
        for (index, op) in ops[..end].iter().enumerate().rev() {
            let height = op
                .results
                .iter()
                .filter_map(|result| needed.get(result))
                .max()
                .map_or(0, |below| below + latency(self.target, op));
            op.uses().for_each(|value| {
                *needed.entry(value).or_default() =
                    height.max(needed.get(&value).copied().unwrap_or(0))
            });
            spans[index] = if height == 0 { 0 } else { starts[index] + height };
        }
        let longest = spans.iter().copied().max().unwrap_or(0);
        spans
            .into_iter()
            .take(HEAD)
            .map(|span| span > 0 && span + 1 + longest / 4 >= longest)
            .collect()
    }

    /// Moves what it can from the head of `block` over `between` to all of `landings`.
    fn hoist(&mut self, block: BlockId, landings: &mut [Landing], between: &[Op]) {
        let critical = self.critical(block);
        let mut landed =
            landings.iter().flat_map(|landing| &self.function.blocks[landing.at.block].ops);
        let mut is_tainted = landed.any(|op| op.flags.contains(Flags::SPECULATIVE));
        let (mut index, mut moved) = (0, 0);
        for is_critical in critical {
            let ops = &self.function.blocks[block].ops;
            let op = &ops[index];
            if !op.edges.is_empty()
                || moved == MOST_MOVED
                || self.target.role(op).is_some_and(|role| role != Role::Prepare)
            {
                break;
            }
            let hidden = landings
                .iter()
                .filter(|landing| landing.timing.has_room(self.target, op))
                .map(|landing| landing.share);
            let is_wanted = is_critical
                && op.iteration == 0
                && is_movable(self.function, self.target, op)
                && hidden.sum::<f32>() >= MOSTLY;
            let is_legal = || {
                ops[..index]
                    .iter()
                    .chain(between)
                    .all(|crossed| can_cross(self.function, self.target, op, crossed))
                    && !landings.iter().any(|landing| {
                        landing.timing.reads_partial(op)
                            || !lacks(self.function, landing.at.block, op)
                    })
            };
            let parted = (is_wanted && is_legal())
                .then(|| self.part(block, index, landings, &mut is_tainted))
                .flatten();
            let Some((early, left)) = parted else {
                index += 1;
                continue;
            };
            for landing in landings.iter_mut() {
                landing.timing.step(self.target, &early);
                let goes_back = self.cfg.rank(landing.at.block) >= self.cfg.rank(block);
                let copy = Op { iteration: goes_back.into(), ..early.clone() };
                self.function.blocks[landing.at.block].ops.insert(landing.at.op, copy);
                landing.at.op += 1;
            }
            early.uses().for_each(|value| self.counts[value].uses += landings.len() as u32 - 1);
            left.iter().flat_map(Op::uses).for_each(|value| self.counts[value].uses += 1);
            for &result in &early.results {
                let checks = left.iter().filter(|op| op.results.contains(&result)).count();
                self.counts[result].definitions = (landings.len() + checks) as u32;
            }
            let stays = left.len();
            self.function.blocks[block].ops.splice(index..=index, left);
            (index, moved) = (index + stays, moved + 1);
        }
    }

    /// Parts an operation into what moves and what stays in its place: its check, and a copy if its
    /// result had to be renamed.
    fn part(
        &mut self,
        block: BlockId,
        index: usize,
        landings: &[Landing],
        is_tainted: &mut bool,
    ) -> Option<(Op, SmallVec<[Op; 2]>)> {
        let target = self.target;
        let mut early = self.function.blocks[block].ops[index].clone();
        let results = results(self.function, self.target, &early);
        let goes_back =
            landings.iter().any(|landing| self.cfg.rank(landing.at.block) >= self.cfg.rank(block));
        let uses_here = |value: Value| {
            self.function.blocks[block].ops[index..]
                .iter()
                .flat_map(Op::uses)
                .filter(|&used| used == value)
                .count() as u32
        };
        let is_own = |&value: &Value| {
            self.counts[value].definitions == 1
                && (!goes_back || uses_here(value) == self.counts[value].uses)
        };
        let mut left = SmallVec::<[Op; 2]>::new();
        if !results.iter().all(is_own) {
            let [old] = early.results[..] else { return None };
            let new = self.function.new_value_like(old);
            let copy = target
                .copy(self.function, old, new.into())
                .filter(|copy| latency(target, copy) < latency(target, &early))?;
            early.results[0] = new;
            left.push(Op { line: early.line, ..copy });
        }
        early.access.iter_mut().for_each(|access| access.affine = None);
        let is_speculative = landings.iter().any(|landing| landing.is_speculative);
        if is_speculative && !vliw_deps::can_run_early(target, &early, false) {
            let check = run_early(self.function, target, &mut early, self.speculate)?;
            // A check takes a scarce slot, which a load of one cycle does not pay for.
            (check.is_none() || latency(target, &early) > 1 || landings.len() == 1).then_some(())?;
            left.insert_many(0, check);
            *is_tainted = true;
        } else if *is_tainted {
            target.mark_speculative(&mut early);
        }
        Some((early, left))
    }
}
