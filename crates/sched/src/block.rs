//! Sets up the scheduling of one block, and writes the result back.

use crate::flight::Flight;
use crate::{Options, speculate};
use smallvec::SmallVec;
use vliw_deps::{Edge, Graph, Kind, Node, Scope, Table};
use vliw_ir::{BlockId, EntityRef, Function, Op, Opcode, Place, SecondaryMap, Value};
use vliw_liveness::Liveness;
use vliw_target::{Order, Request, Target};

/// What a [`Scheduler`](crate::Scheduler) is given.
pub struct Problem<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub liveness: &'a Liveness,
    pub block: BlockId,
    /// In source order. A node is an index into these.
    pub ops: &'a [Op],
    pub graph: &'a Graph,
    /// See [`Options::pressure_limits`].
    pub pressure_limits: &'a [u32],
    pub(crate) arriving: &'a [Flight],
    pub(crate) slotted: usize,
}

impl Problem<'_> {
    /// The operations that need a slot: all but a final jump that falls through.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + use<> {
        (0..self.slotted).map(Node::new)
    }

    /// The first cycle in which `node` finds the results of earlier blocks ready in `cluster`.
    pub fn arrival(&self, node: Node, cluster: Option<u8>) -> u32 {
        let op = &self.ops[node.index()];
        let likely =
            self.arriving.iter().filter(|flight| flight.is_likely(self.function, self.block));
        likely
            .map(|flight| flight.ready_for(self.function, self.target, op, cluster))
            .max()
            .unwrap_or(0)
    }
}

pub struct Context<'a> {
    pub liveness: &'a Liveness,
    /// It differs from `liveness` once operations have moved.
    pub live_in: &'a dyn Fn(BlockId) -> &'a [Value],
    pub options: Options<'a>,
    pub arriving: &'a [Flight],
    pub follower: Option<BlockId>,
}

pub fn followers(function: &Function) -> SecondaryMap<BlockId, Option<BlockId>> {
    let mut followers = SecondaryMap::new();
    function.layout.windows(2).for_each(|pair| followers[pair[0]] = Some(pair[1]));
    followers
}

/// How many of `ops` need a slot.
pub fn slotted(ops: &[Op], follower: Option<BlockId>) -> usize {
    let falls = |op: &Op| {
        op.opcode == Opcode::Jump && op.guard.is_none() && Some(op.edges[0].block) == follower
    };
    ops.len() - usize::from(ops.last().is_some_and(falls))
}

pub fn requests(target: &Target, ops: &[Op]) -> Vec<Request> {
    ops.iter().map(|op| target.request(op)).collect()
}

pub fn schedule_block(
    function: &mut Function,
    target: &Target,
    block: BlockId,
    context: &Context<'_>,
) {
    let mut ops = std::mem::take(&mut function.blocks[block].ops);
    let slotted = slotted(&ops, context.follower);
    let (liveness, options) = (context.liveness, context.options);
    let live_at = |ops: &[Op], index: usize| {
        ops[index]
            .edges
            .iter()
            .map(|edge| (context.live_in)(edge.block))
            .collect::<SmallVec<[&[Value]; 1]>>()
    };
    let before = ops.len();
    let split = if options.speculate {
        speculate::split_loads(function, target, &mut ops)
    } else {
        Vec::new()
    };
    let slotted = slotted + ops.len() - before;
    let mut edges = vliw_deps::dependences(Scope {
        function,
        target,
        ops: &ops,
        live_at: &|index| live_at(&ops, index),
        speculate: options.speculate,
        crosses_calls: options.crosses_calls,
    });
    if function.blocks[block].pipelined_from.is_some() {
        edges.extend(loads_before_exits(&ops));
    }
    let (graph, requests) = (Graph::new(ops.len(), &edges), requests(target, &ops));
    let mut table = Table::new(&target.issue, &graph, &requests, None);
    let (pressure_limits, arriving) = (options.pressure_limits, context.arriving);
    let problem = Problem {
        function,
        target,
        liveness,
        block,
        ops: &ops,
        graph: &graph,
        pressure_limits,
        arriving,
        slotted,
    };
    options.scheduler.schedule(&problem, &mut table);
    assign_places(&mut ops, slotted, &table);
    speculate::settle(target, &mut ops, &split);
    sort(&mut ops, target);
    function.blocks[block].ops = ops;
}

/// A trip stays open beyond the exits of a prologue, so the checker still expects its loads there
/// even if only the last trip's result is read.
fn loads_before_exits(ops: &[Op]) -> impl Iterator<Item = Edge> {
    let mut next_exit = None;
    ops.iter().enumerate().rev().filter_map(move |(index, op)| {
        next_exit = if op.edges.is_empty() { next_exit } else { Some(Node::new(index)) };
        let (from, to) = (Node::new(index), next_exit?);
        let is_load = op.access.is_some() && !op.results.is_empty() && op.edges.is_empty();
        is_load.then(|| Edge { from, to, kind: Kind::Completion, ..Edge::default() })
    })
}

pub fn assign_places(ops: &mut [Op], slotted: usize, table: &Table<'_>) {
    let mut length = 0;
    for (index, op) in ops.iter_mut().enumerate() {
        let place = if index < slotted {
            table.place_of(Node::new(index))
        } else {
            Place { cycle: length, format: 0, slot: None }
        };
        length = length.max(place.cycle + 1);
        op.place = Some(place);
    }
}

/// Lists placed operations by cycle, in an order that can also be read one at a time.
pub fn sort(ops: &mut [Op], target: &Target) {
    let key = |op: &Op| {
        let place = op.place.expect("every operation has its place");
        let is_transfer = target
            .role(op)
            .is_some_and(|role| role.transfers_control() || role == vliw_target::Role::Trap);
        (
            place.cycle,
            if target.issue.order == Order::BySlot { place.slot } else { Some(is_transfer.into()) },
        )
    };
    ops.sort_by_cached_key(key);
}

pub fn permute(ops: &mut Vec<Op>, order: &[usize]) {
    let mut old: Vec<Option<Op>> = ops.drain(..).map(Some).collect();
    ops.extend(order.iter().filter_map(|&index| old[index].take()));
}
