//! Live-in sets, by walking up from each value's exposed uses (Appel's path exploration).
//!
//! The cost is the size of the code plus the size of the answer: a value that stays within its block
//! is never looked at again.

use crate::liveness::Code;
use crate::{Action, Condition, Mode, Partition};
use vliw_cfg::Groups;
use vliw_ir::{BlockId, EntityRef, Value};

/// An edge, from the operation at `op`. A time is the number of an event in its block.
#[derive(Clone, Copy)]
struct Exit {
    block: BlockId,
    op: u32,
    time: u32,
}

#[derive(Clone, Copy)]
struct Write {
    block: BlockId,
    time: u32,
    /// At least when the value is still, after this write, the one that entered the block.
    unwritten: Condition,
}

#[derive(Default)]
struct Summary {
    exposed: Vec<(Value, BlockId)>,
    writes: Vec<(Value, Write)>,
    exits: Vec<(BlockId, Exit)>,
}

/// What the scan knows of a value in `block`.
#[derive(Clone, Copy)]
struct Seen {
    block: Option<BlockId>,
    unwritten: Condition,
    exposed: bool,
}

impl Seen {
    const NOTHING: Seen = Seen { block: None, unwritten: Condition::ALWAYS, exposed: false };

    fn within(&mut self, block: BlockId) -> &mut Seen {
        if self.block != Some(block) {
            *self = Seen { block: Some(block), ..Seen::NOTHING };
        }
        self
    }
}

impl Summary {
    fn scan(&mut self, code: &Code, block: BlockId, seen: &mut [Seen]) {
        let (ops, partition) = (&code.function.blocks[block].ops, code.partition(block));
        for (time, event) in (0..).zip(code.events.of(block)) {
            let index = event.op as usize;
            match event.action {
                Action::Read(value, arg) => {
                    let seen = seen[value.index()].within(block);
                    let covers = |partition: &Partition| {
                        seen.unwritten != Condition::ALWAYS
                            && partition
                                .conditions()
                                .disjoint(partition.needed(index, arg), seen.unwritten)
                    };
                    if !seen.exposed
                        && seen.unwritten != Condition::NEVER
                        && !partition.is_some_and(covers)
                    {
                        seen.exposed = true;
                        self.exposed.push((value, block));
                    }
                }
                Action::Write(value, _) => {
                    let seen = seen[value.index()].within(block);
                    seen.unwritten = partition.map_or(Condition::NEVER, |partition| {
                        let written = code.surely_writes(block, index, &ops[index], value);
                        partition.conditions().difference(seen.unwritten, written)
                    });
                    self.writes.push((value, Write { block, time, unwritten: seen.unwritten }));
                }
                Action::Finish => {
                    let exit = Exit { block, op: event.op, time };
                    self.exits.extend(ops[index].edges.iter().map(|edge| (edge.block, exit)));
                }
            }
        }
    }
}

pub(crate) fn solve(code: &Code) -> Groups<BlockId, Value> {
    let function = code.function;
    let mut summary = Summary::default();
    let mut seen = vec![Seen::NOTHING; function.values.len()];
    function.layout.iter().for_each(|&block| summary.scan(code, block, &mut seen));
    summary.writes.retain({
        let mut global = vec![false; function.values.len()];
        summary.exposed.iter().for_each(|(value, _)| global[value.index()] = true);
        move |(value, _)| global[value.index()]
    });
    summary.exposed.sort_unstable();
    let writes = Groups::new(&summary.writes);
    let mut walk = Walk {
        code,
        entries: Groups::new(&summary.exits),
        marks: vec![Mark::default(); function.blocks.len()],
        live: Vec::new(),
    };
    let mut pairs = Vec::new();
    for uses in summary.exposed.chunk_by(|a, b| a.0 == b.0) {
        let value = uses[0].0;
        if !code.temporaries.contains(value) && !code.target.is_constant(function, value) {
            walk.explore(value, uses.iter().map(|used| used.1), &writes[value]);
            pairs.extend(walk.live.iter().map(|&block| (block, value)));
        }
    }
    Groups::new(&pairs)
}

/// What a block has to do with the value being explored.
#[derive(Clone, Copy, Default)]
struct Mark {
    live: Option<Value>,
    reached: Option<Value>,
    written: Option<Value>,
    /// The range of its writes that are in this block.
    writes: (u32, u32),
}

struct Walk<'a> {
    code: &'a Code<'a>,
    entries: Groups<BlockId, Exit>,
    marks: Vec<Mark>,
    live: Vec<BlockId>,
}

impl Walk<'_> {
    /// Leaves in `self.live` the blocks into which `value` is live.
    fn explore(&mut self, value: Value, uses: impl Iterator<Item = BlockId>, writes: &[Write]) {
        let mut start = 0;
        for run in writes.chunk_by(|a, b| a.block == b.block) {
            let mark = &mut self.marks[run[0].block.index()];
            (mark.written, mark.writes) = (Some(value), (start, start + run.len() as u32));
            start = mark.writes.1;
        }
        self.live.clear();
        self.live.extend(uses.filter(|&block| !self.code.rotates(block, value)));
        self.live.iter().for_each(|block| self.marks[block.index()].live = Some(value));
        let mut next = 0;
        while let Some(&block) = self.live.get(next) {
            next += 1;
            for exit in &self.entries[block] {
                if self.marks[exit.block.index()].live != Some(value)
                    && self.passes(value, exit, writes)
                {
                    self.marks[exit.block.index()].live = Some(value);
                    self.live.push(exit.block);
                }
            }
        }
        let function = self.code.function;
        let may_be_unwritten = self.marks[function.entry().index()].live == Some(value);
        if may_be_unwritten && self.code.mode != Mode::Plain && function.values[value].reg.is_none()
        {
            self.keep_reached(value, writes);
        }
    }

    /// Whether what `value` held on entry to a block may leave it by `exit`.
    fn passes(&self, value: Value, exit: &Exit, writes: &[Write]) -> bool {
        let mark = &self.marks[exit.block.index()];
        if self.code.rotates(exit.block, value) {
            return false;
        }
        if mark.written != Some(value) {
            return true;
        }
        let writes = &writes[mark.writes.0 as usize..mark.writes.1 as usize];
        let before = &writes[..writes.partition_point(|write| write.time < exit.time)];
        before.last().is_none_or(|write| {
            write.unwritten != Condition::NEVER
                && self.code.partition(exit.block).is_none_or(|partition| {
                    let taken = partition.executed(exit.op as usize);
                    !partition.conditions().disjoint(taken, write.unwritten)
                })
        })
    }

    /// Drops the blocks that no write of `value` leads to.
    fn keep_reached(&mut self, value: Value, writes: &[Write]) {
        let mut work: Vec<BlockId> = writes.iter().map(|write| write.block).collect();
        work.dedup();
        while let Some(block) = work.pop() {
            for next in self.code.function.blocks[block].successors() {
                let mark = &mut self.marks[next.index()];
                if mark.live == Some(value) && mark.reached.replace(value) != Some(value) {
                    work.push(next);
                }
            }
        }
        self.live.retain(|block| self.marks[block.index()].reached == Some(value));
    }
}
