//! The expected cycles of a region, merged or left in pieces.
//!
//! A merged block reaches an exit when the exit's condition is known, the longest chain above it
//! has issued, and the units have had time for everything above it.

use super::clock::Clock;
use super::is_speculable;
use super::shape::Shape;
use smallvec::SmallVec;
use vliw_cfg::edges;
use vliw_ir::{Access, Function, Op, Opcode};
use vliw_target::ClassId;

/// How many of the latest stores a load is checked against.
const STORES_REMEMBERED: usize = 4;

/// One pass through a region as if it were merged.
struct Walk<'a, 'b> {
    function: &'a Function,
    shape: &'a Shape,
    clock: &'a mut Clock<'b>,
    /// For each member, when the predicates of the edges to it are ready, and how many there are.
    arrivals: Vec<(u32, u32)>,
    instructions: f32,
    class_cycles: SmallVec<[(ClassId, f32); 8]>,
    stores: SmallVec<[(Access, u32); STORES_REMEMBERED]>,
    last_issue: u32,
    last_result: u32,
    last_exit: f32,
    expected: f32,
}

impl<'a, 'b> Walk<'a, 'b> {
    fn run(function: &'a Function, shape: &'a Shape, clock: &'a mut Clock<'b>) -> Self {
        let mut walk = Walk {
            function,
            shape,
            clock,
            arrivals: vec![(0, 0); shape.members.len()],
            instructions: 0.0,
            class_cycles: SmallVec::new(),
            stores: SmallVec::new(),
            last_issue: 0,
            last_result: 0,
            last_exit: 0.0,
            expected: 0.0,
        };
        (0..shape.members.len()).for_each(|index| walk.member(index));
        walk
    }

    fn unit_cycles(&self) -> f32 {
        let by_class = self.class_cycles.iter().map(|&(_, cycles)| cycles);
        by_class.fold(self.instructions / self.clock.issue_width, f32::max)
    }

    fn member(&mut self, index: usize) {
        let (shape, leader) = (self.shape, self.shape.leaders[index]);
        if index > 0 {
            self.join(index);
        }
        let mut flow = shape.flows[index];
        let Some(&block) = shape.bodies().get(index) else { return self.exit(flow, None) };
        let mut predicate = (leader > 0).then(|| self.arrivals[leader].0);
        let guard = predicate.map_or(0, |time| self.clock.guard_usable(time));
        for op in &self.function.blocks[block].ops {
            if op.opcode != Opcode::Jump {
                self.operation(op, guard);
            }
            if op.edges.is_empty() && !op.always_exits() {
                continue;
            }
            let condition = op.guard.map(|guard| self.clock.ready(guard.value));
            let known = match predicate.zip(condition) {
                Some((path, condition)) => Some(condition.max(path + 1)),
                None => predicate.or(condition),
            };
            let taken =
                flow * op.guard.and(op.edges.first()).and_then(|e| e.probability).unwrap_or(1.0);
            flow -= taken;
            match op.edges.first().and_then(|edge| shape.target(index, edge.block)) {
                Some(target) => {
                    self.arrive(op, target, known.unwrap_or(0));
                    predicate = known;
                }
                None => self.exit(taken, known),
            }
        }
    }

    fn operation(&mut self, op: &Op, guard: u32) {
        let mut start = self.clock.earliest(op);
        if !is_speculable(op) {
            start = start.max(guard);
        }
        if op.has_effect() {
            start = start.max(self.last_exit as u32);
        }
        if let Some(access) = op.access {
            let conflicts = self.stores.iter().filter(|(store, _)| !store.is_disjoint(&access));
            start = conflicts.fold(start, |start, &(_, time)| start.max(time));
            if op.opcode == Opcode::Store {
                self.stores.truncate(STORES_REMEMBERED - 1);
                self.stores.insert(0, (access, start));
            }
        }
        self.last_issue = self.last_issue.max(start + 1);
        self.last_result = self.last_result.max(self.clock.issue(op, start));
        let estimate = self.clock.estimate(op.opcode, op.ty);
        self.instructions += estimate.instructions as f32;
        if let Some(class) = estimate.class {
            match self.class_cycles.iter_mut().find(|(known, _)| *known == class) {
                Some((_, cycles)) => *cycles += estimate.share,
                None => self.class_cycles.push((class, estimate.share)),
            }
        }
    }

    fn arrive(&mut self, jump: &Op, target: usize, known: u32) {
        let (time, count) = self.arrivals[target];
        self.arrivals[target] = (time.max(known), count + 1);
        let edge = &jump.edges[0];
        for (&param, &arg) in self.function.blocks[edge.block].params.iter().zip(&edge.args) {
            let others = if count == 0 { 0 } else { self.clock.ready(param) };
            self.clock.set_ready(param, others.max(self.clock.ready(arg)));
        }
    }

    /// Accounts for the selects, and the union of predicates, where several edges meet.
    fn join(&mut self, index: usize) {
        let (time, count) = self.arrivals[index];
        if count < 2 {
            return;
        }
        for &param in &self.function.blocks[self.shape.members[index]].params {
            let ready = self.clock.ready(param).max(self.clock.guard_usable(time) + 1);
            self.clock.set_ready(param, ready);
            self.last_issue = self.last_issue.max(self.clock.guard_usable(time) + 1);
            self.instructions += 0.5 * (count - 1) as f32;
        }
        if self.shape.leaders[index] == index {
            self.arrivals[index].0 += 1;
            self.instructions += count as f32;
        }
    }

    /// Leaves with chance `flow`, on a condition that is ready at `known` or else in any case.
    fn exit(&mut self, flow: f32, known: Option<u32>) {
        let clock = &self.clock;
        let decided = match known {
            Some(time) => {
                (time.saturating_sub(1) + clock.branch_cost).max(clock.prepare_latency + 1)
            }
            None => self.last_result,
        };
        self.instructions += 0.5;
        let cycles = (decided.max(self.last_issue) as f32).max(self.unit_cycles() + 0.25);
        self.last_exit = self.last_exit.max(cycles);
        self.expected += flow * self.last_exit;
    }
}

/// The expected cycles from entering the region to leaving it, were it one block.
pub fn merged_cycles(function: &Function, shape: &Shape, clock: &mut Clock) -> f32 {
    clock.restart();
    Walk::run(function, shape, clock).expected
}

/// The same, were it cut into superblocks along its likeliest edges.
pub fn separate_cycles(function: &Function, shape: &Shape, clock: &mut Clock) -> f32 {
    let bodies = shape.bodies();
    let (mut covered, mut total) = (0u64, 0.0);
    for start in 0..bodies.len() {
        if covered >> start & 1 == 1 {
            continue;
        }
        let likeliest_next = |&from: &usize| {
            let only_from_here =
                (from + 1..bodies.len()).filter(|&to| shape.sources[to] == 1 << from);
            only_from_here.max_by(|&a, &b| shape.flows[a].total_cmp(&shape.flows[b]))
        };
        let trace = std::iter::successors(Some(start), likeliest_next);
        let members = trace.inspect(|index| covered |= 1 << index).map(|index| bodies[index]);
        let cycles =
            merged_cycles(function, &Shape::new(function, members.collect(), false), clock);
        // Of the pieces that lead to one join, only one can fall into it.
        let jumps = start > 0 && shape.leaders[start] > 0;
        let least = if jumps { clock.prepare_latency + 1 } else { 0 };
        total += shape.flows[start] * cycles.max(least as f32);
    }
    total
}

/// The least cycles for each trip of a pipelined loop, whose back edge ends the region: the bound
/// of its units or of its recurrences through registers.
pub fn pipelined_cycles(function: &Function, shape: &Shape, clock: &mut Clock) -> f32 {
    let header = shape.members[0];
    let params = &function.blocks[header].params;
    let latch = shape.bodies().last().filter(|_| !shape.stub);
    let back_edge =
        latch.and_then(|&latch| edges(function, latch).find(|(_, e)| e.block == header));
    clock.restart();
    let mut trip = || {
        let units = Walk::run(function, shape, clock).unit_cycles();
        let carried = |index: usize| back_edge.map_or(params[index].into(), |(_, e)| e.args[index]);
        let times: Vec<u32> = (0..params.len()).map(|n| clock.ready(carried(n))).collect();
        params.iter().zip(&times).for_each(|(&param, &time)| clock.set_ready(param, time));
        (units, times)
    };
    let ((units, first), (_, second)) = (trip(), trip());
    let growth = first.iter().zip(second).map(|(&first, second)| second.saturating_sub(first));
    units.max(growth.max().unwrap_or(0) as f32)
}
