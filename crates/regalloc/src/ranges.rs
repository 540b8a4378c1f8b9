//! Live ranges as flow graphs, for the passes that cut them: webs and spilling.
//!
//! A range is a list of [`Point`]s in the order of the code. A *span* joins a point to the one before
//! it in the same block, and a *link* joins an exit to the entry that it leads to. The order is that
//! of the listed operations, which before allocation means the same as any schedule.

use crate::rounds::Code;
use std::cell::RefCell;
use std::ops::Range;
use vliw_ir::{BlockId, EntityRef, Groups, Op, Value};
use vliw_target::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Entry,
    Use,
    /// A write, after which the earlier value cannot be read.
    Def,
    /// A guarded write that may leave the earlier value in place.
    Update,
    Exit(BlockId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub block: BlockId,
    /// The index of the operation in its block; 0 for an entry.
    pub op: u32,
    /// Increases through the layout. An operation reads at [`Ranges::time`], writes one later and
    /// leaves two later.
    pub time: u32,
    pub kind: Kind,
    /// Whether a span ends here.
    pub joined: bool,
    /// How often control gets here.
    pub frequency: f32,
}

pub(crate) struct Ranges {
    points: Groups<Value, Point>,
    /// The values that have a range, in the order of their first points.
    pub values: Vec<Value>,
    times: Vec<Range<u32>>,
    /// For each value, whether some path reads or carries it unwritten.
    unwritten: Vec<bool>,
    /// An entry for each block.
    scratch: RefCell<Vec<usize>>,
}

impl Ranges {
    pub const TIMES_PER_OP: u32 = 3;

    /// The ranges of the `wanted` values.
    pub fn new(code: Code, wanted: impl Fn(Value) -> bool) -> Ranges {
        let Code { function, target, liveness, .. } = code;
        let count = function.values.len();
        let wanted: Vec<bool> = function.values.keys().map(wanted).collect();
        let arrivals = function.layout.iter().flat_map(|&block| {
            let own = liveness.live_in(block).iter().filter(|value| wanted[value.index()]);
            own.map(move |&value| (block, value))
        });
        let live_in = Groups::new(&arrivals.collect::<Vec<_>>());
        let (mut points, mut values) = (Vec::new(), Vec::new());
        let (mut times, mut unwritten) = (vec![0..0; function.blocks.len()], vec![false; count]);
        let mut latest: Vec<Option<(BlockId, u32, Kind)>> = vec![None; count];
        let mut entry = 0;
        for &block in &function.layout {
            let body = &function.blocks[block];
            let mut add = |value: Value, kind: Kind, (op, time, frequency): (u32, u32, f32)| {
                if !wanted[value.index()] || latest[value.index()] == Some((block, time, kind)) {
                    return;
                }
                let previous = latest[value.index()];
                let continues = !matches!(kind, Kind::Entry | Kind::Def);
                let joined = continues && previous.is_some_and(|previous| previous.0 == block);
                unwritten[value.index()] |=
                    (continues && !joined) || (kind == Kind::Entry && time == 0);
                if joined || !matches!(kind, Kind::Exit(_)) {
                    values.extend(previous.is_none().then_some(value));
                    latest[value.index()] = Some((block, time, kind));
                    points.push((value, Point { block, op, time, kind, joined, frequency }));
                }
            };
            times[block.index()] = entry..entry + 1 + body.ops.len() as u32 * Ranges::TIMES_PER_OP;
            let mut frequency = body.frequency;
            live_in[block].iter().for_each(|&value| add(value, Kind::Entry, (0, entry, frequency)));
            for (index, op) in (0..).zip(&body.ops) {
                let at = |phase: u32| {
                    (index, entry + 1 + index * Ranges::TIMES_PER_OP + phase, frequency)
                };
                op.uses().for_each(|value| add(value, Kind::Use, at(0)));
                for (result, &value) in op.results.iter().enumerate() {
                    let kills = liveness.kills(block, index as usize, result);
                    add(value, if kills { Kind::Def } else { Kind::Update }, at(1));
                }
                for edge in &op.edges {
                    live_in[edge.block]
                        .iter()
                        .for_each(|&value| add(value, Kind::Exit(edge.block), at(2)));
                }
                frequency *=
                    if target.role(op) == Some(Role::Jump) { chance_to_stay(op) } else { 1.0 };
            }
            entry = times[block.index()].end;
        }
        let scratch = RefCell::new(vec![0; times.len()]);
        Ranges { points: Groups::new(&points), values, times, unwritten, scratch }
    }

    pub fn of(&self, value: Value) -> &[Point] {
        &self.points[value]
    }

    pub fn may_be_unwritten(&self, value: Value) -> bool {
        self.unwritten[value.index()]
    }

    pub fn times(&self, block: BlockId) -> Range<usize> {
        let Range { start, end } = self.times[block.index()];
        start as usize..end as usize
    }

    /// When operation number `op` of `block` reads its operands.
    pub fn time(&self, block: BlockId, op: usize) -> u32 {
        self.times[block.index()].start + 1 + op as u32 * Ranges::TIMES_PER_OP
    }

    /// Each exit of a range and its entry, by index.
    pub fn links(&self, points: &[Point]) -> Vec<(usize, usize)> {
        let mut entry_of = self.scratch.borrow_mut();
        let indexed = || points.iter().enumerate();
        for (index, point) in indexed().filter(|(_, point)| point.kind == Kind::Entry) {
            entry_of[point.block.index()] = index;
        }
        let link = |(index, point): (usize, &Point)| match point.kind {
            Kind::Exit(block) => Some((index, entry_of[block.index()])),
            _ => None,
        };
        indexed().filter_map(link).collect()
    }
}

fn chance_to_stay(jump: &Op) -> f32 {
    let taken = jump.edges.first().and_then(|edge| edge.probability).unwrap_or(0.0);
    (1.0 - taken).max(0.01)
}

/// Whether `later` is a result that must have the register of the operand at `earlier`.
pub(crate) fn is_tied(code: Code, value: Value, earlier: &Point, later: &Point) -> bool {
    if earlier.kind != Kind::Use || later.time != earlier.time + 1 {
        return false;
    }
    let op = &code.function.blocks[later.block].ops[later.op as usize];
    code.target.ties(op).any(|(result, _)| op.results[result] == value)
}

/// Renames `from` to `to` where it is read, or else written, at `point`.
pub(crate) fn rename_at(function: &mut vliw_ir::Function, point: &Point, from: Value, to: Value) {
    let op = &mut function.blocks[point.block].ops[point.op as usize];
    let rename = |value: Value| if value == from { to } else { value };
    match point.kind {
        Kind::Use => op.map_uses(rename),
        Kind::Def | Kind::Update => {
            op.results.iter_mut().for_each(|result| *result = rename(*result))
        }
        Kind::Entry | Kind::Exit(_) => {}
    }
}
