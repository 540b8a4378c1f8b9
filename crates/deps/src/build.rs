//! Finds the dependences within one pass over a block.
//!
//! Operations under disjoint guards do not order each other. An exit reads what is live at its
//! target and nothing else, so other operations may cross it in either direction. The lists that are
//! searched have bounded length, so the graph grows linearly.

use crate::{Edge, Kind, Latency, Node, data_latency, memory_latency, output_latency};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_ir::{EntityRef, Flags, Function, Op, Type, Value};
use vliw_liveness::Partition;
use vliw_target::{ClassId, RegSet, Role, Target, Use};

/// Beyond this many, a write or an access is ordered after all earlier ones and stands for them.
const MOST_WRITERS: usize = 24;
const MOST_ACCESSES: usize = 128;
/// How many exits an operation may cross on the strength of its guard.
const MOST_EXITS: usize = 8;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub ops: &'a [Op],
    /// The values that are live where the operation at an index leaves the block, in order.
    pub live_at: &'a dyn Fn(usize) -> SmallVec<[&'a [Value]; 1]>,
    /// Whether an operation may be made speculative afterwards, on a machine that needs no checks.
    pub speculate: bool,
    /// Whether a computation on values without registers may be put off until after a call.
    pub crosses_calls: bool,
}

#[derive(Default)]
struct History {
    writers: SmallVec<[(Node, ClassId); 2]>,
    readers: SmallVec<[Node; 4]>,
}

struct Builder<'a> {
    scope: Scope<'a>,
    partition: Partition,
    edges: Vec<Edge>,
    history: FxHashMap<Value, History>,
    /// The values that the block writes anywhere, in order.
    written: Vec<Value>,
    accesses: Vec<Node>,
    fence: Option<Node>,
    exits: Vec<Node>,
    /// The last of them that is taken more often than not.
    likely_exit: Option<Node>,
    /// Operations with effects that no exit has waited for yet.
    unfinished: Vec<Node>,
    /// The last call, and the first operation after it.
    call: Option<Node>,
    since_call: usize,
    /// Computations from before that call which it did not wait for.
    put_off: Vec<Node>,
    window: Option<Node>,
    last_role: Option<Node>,
}

/// The edges between `scope.ops`, each from an earlier operation to a later one.
pub fn dependences(scope: Scope<'_>) -> Vec<Edge> {
    let Scope { function, target, ops, .. } = scope;
    let mut written: Vec<Value> = ops.iter().flat_map(|op| op.results.iter().copied()).collect();
    written.sort_unstable();
    written.dedup();
    let mut builder = Builder {
        scope,
        partition: Partition::new(function, target, ops),
        edges: Vec::with_capacity(4 * ops.len()),
        history: FxHashMap::with_capacity_and_hasher(2 * ops.len(), Default::default()),
        written,
        accesses: Vec::new(),
        fence: None,
        exits: Vec::new(),
        likely_exit: None,
        unfinished: Vec::new(),
        call: None,
        since_call: 0,
        put_off: Vec::new(),
        window: None,
        last_role: None,
    };
    (0..ops.len()).for_each(|index| builder.add(Node::new(index)));
    builder.edges
}

impl<'a> Builder<'a> {
    fn op(&self, node: Node) -> &'a Op {
        &self.scope.ops[node.index()]
    }

    fn edge(&mut self, from: Node, to: Node, kind: Kind, latency: Latency) {
        if from != to {
            self.edges.push(Edge { from, to, kind, latency, distance: 0 });
        }
    }

    /// A guard that is never true excludes even itself, but what it reads would be live for long
    /// if the read could pass the write.
    fn disjoint(&self, a: Node, b: Node) -> bool {
        self.op(a).guard.is_some()
            && self.op(b).guard.is_some()
            && self.partition.ops_disjoint(a.index(), b.index())
            && !self.partition.ops_disjoint(a.index(), a.index())
            && !self.partition.ops_disjoint(b.index(), b.index())
    }

    /// Whether `node` writes `value` whatever its guard.
    fn always_writes(&self, node: Node, value: Value) -> bool {
        let op = self.op(node);
        op.guard.is_none()
            || (op.flags.contains(Flags::CLEARS)
                && self.scope.function.values[value].ty == Type::I1)
    }

    fn add(&mut self, node: Node) {
        let (op, Scope { function, target, .. }) = (self.op(node), self.scope);
        let role = target.role(op);
        let mut reads_unwritten = false;
        for read in target.reads(op).filter(|read| !target.is_constant(function, read.0)) {
            reads_unwritten |= self.read(node, read);
        }
        self.order_by_frame(node, role);
        if op.access.is_some() {
            self.order_access(node);
        }
        if role.is_some_and(Role::transfers_control) || role == Some(Role::Trap) {
            self.leave(node, role);
        } else {
            self.order_by_exits(node, role, reads_unwritten);
        }
        for (index, &result) in op
            .results
            .iter()
            .enumerate()
            .filter(|(_, result)| !target.is_constant(function, **result))
        {
            self.write(node, result, target.producer_class(op, index));
        }
        if let Some(role) = role {
            self.touch_whole_files(node, role);
        }
    }

    /// Returns whether the value may be unwritten unless the exits above were not taken.
    fn read(&mut self, node: Node, read: (Value, Use)) -> bool {
        let (op, Scope { function, target, .. }) = (self.op(node), self.scope);
        let history = self.history.entry(read.0).or_default();
        history.readers.push(node);
        let writers = history.writers.clone();
        for &(writer, class) in &writers {
            // A guard is read whatever it holds.
            let is_guard = op.guard.is_some_and(|guard| guard.value == read.0);
            if is_guard || self.always_writes(writer, read.0) || !self.disjoint(writer, node) {
                self.edge(
                    writer,
                    node,
                    Kind::Data,
                    data_latency(function, target, class, op, read),
                );
            }
        }
        let covers = |&(writer, _): &(Node, ClassId)| {
            self.always_writes(writer, read.0)
                || self.partition.implies(node.index(), writer.index())
        };
        let is_split = matches!(writers[..], [a, b] if self.partition.conditions().union(self.partition.condition(a.0.index()), self.partition.condition(b.0.index())) == vliw_liveness::Condition::ALWAYS);
        !self.exits.is_empty() && !writers.is_empty() && !writers.iter().any(covers) && !is_split
    }

    fn write(&mut self, node: Node, value: Value, class: ClassId) {
        let (op, target) = (self.op(node), self.scope.target);
        let mut history = std::mem::take(self.history.entry(value).or_default());
        let is_total = self.always_writes(node, value) || history.writers.len() >= MOST_WRITERS;
        let updates = history.readers.last() == Some(&node);
        for &reader in &history.readers {
            let as_guard = self.op(reader).guard.is_some_and(|guard| guard.value == value);
            if is_total || as_guard || !self.disjoint(reader, node) {
                // What leaves by an exit, or goes through a prepared register, is read at the end of its cycle.
                let is_transfer = target.role(self.op(reader)).is_some_and(Role::transfers_control);
                self.edge(reader, node, Kind::Anti, Latency::of(is_transfer.into()));
            }
        }
        for &(writer, first) in &history.writers {
            let follows_by_data = updates && target.ties(op).any(|tie| op.results[tie.0] == value);
            if !follows_by_data
                && (is_total || self.always_writes(writer, value) || !self.disjoint(writer, node))
            {
                self.edge(writer, node, Kind::Output, output_latency(target, first, class));
            }
        }
        // An update at latency 0 leaves the earlier write's latency running.
        let is_instant = updates && target.issue.latency(class, class, Use::Tied, false) == 0;
        if is_total && !is_instant {
            history = History::default();
        } else if history.readers.len() > 4 * MOST_WRITERS {
            std::mem::take(&mut history.readers)
                .into_iter()
                .for_each(|reader| self.edge(reader, node, Kind::Anti, Latency::of(1)));
            history.readers.push(node);
        }
        history.writers.push((node, class));
        self.history.insert(value, history);
        if self.scope.function.values[value].reg == Some(target.convention.stack_pointer) {
            // Nothing below the stack pointer may be touched.
            for earlier in self.accesses.clone().into_iter().chain(self.fence) {
                self.edge(earlier, node, Kind::Memory, Latency::of(0));
            }
        }
    }

    /// Roles that read or destroy registers without listing them.
    fn touch_whole_files(&mut self, node: Node, role: Role) {
        let Scope { function, target, ops, .. } = self.scope;
        let predicates = || {
            target
                .home(Type::I1)
                .into_iter()
                .flat_map(|file| target.files[file].registers.iter().copied())
        };
        let touched: RegSet = match role {
            Role::Call => return,
            Role::SavePredicates => predicates().collect(),
            _ => match target.clobbers(function, self.op(node)) {
                Some(clobbered) => clobbered,
                None => return,
            },
        };
        let named = ops.iter().flat_map(|op| op.uses().chain(op.results.iter().copied()));
        let is_touched = |&value: &Value| {
            let data = function.values[value];
            // These roles are added once the allocator has chosen, though before it renames.
            let by_file = matches!(role, Role::SavePredicates | Role::RestorePredicates)
                && data.ty == Type::I1;
            (by_file || data.reg.is_some_and(|reg| touched.contains(reg)))
                && !target.is_constant(function, value)
        };
        let mut values: Vec<Value> = named
            .filter(is_touched)
            .filter(|value| !self.op(node).results.contains(value))
            .collect();
        values.sort_unstable();
        values.dedup();
        for value in values {
            if role == Role::SavePredicates {
                self.read(node, (value, Use::Plain));
            } else {
                self.write(node, value, target.class(self.op(node)));
            }
        }
    }

    /// Calls, the window, and roles that change how registers are named.
    fn order_by_frame(&mut self, node: Node, role: Option<Role>) {
        let (op, Scope { function, target, .. }) = (self.op(node), self.scope);
        if let Some(call) = self.call {
            self.edge(call, node, Kind::Control, Latency::of(1));
        } else if let Some((opened, window)) = self.window.zip(target.window.as_ref()) {
            let in_window = op
                .uses()
                .chain(op.results.iter().copied())
                .any(|value| function.values[value].file == Some(window.file));
            let least =
                u32::from(matches!(role, Some(Role::Call | Role::Return | Role::ResetRotation)));
            self.edge(
                opened,
                node,
                Kind::Control,
                Latency::of(least.max(if in_window { window.delay } else { 0 })),
            );
        }
        match role {
            Some(Role::Window) => self.window = Some(node),
            Some(
                Role::StartStages
                | Role::ResetRotation
                | Role::SavePredicates
                | Role::RestorePredicates,
            ) => {
                if let Some(last) = self.last_role.replace(node) {
                    self.edge(last, node, Kind::Control, Latency::of(1));
                }
            }
            _ => {}
        }
    }

    fn order_access(&mut self, node: Node) {
        let (op, target) = (self.op(node), self.scope.target);
        let latency = memory_latency(target);
        if let Some(fence) = self.fence {
            self.edge(fence, node, Kind::Memory, latency);
        }
        if self.accesses.len() >= MOST_ACCESSES {
            for earlier in std::mem::take(&mut self.accesses) {
                self.edge(earlier, node, Kind::Memory, latency);
            }
            self.fence = Some(node);
            return;
        }
        for index in 0..self.accesses.len() {
            let earlier = self.accesses[index];
            if crate::must_order(target, self.op(earlier), op, 0) == Some(0)
                && !self.disjoint(earlier, node)
            {
                self.edge(earlier, node, Kind::Memory, latency);
            }
        }
        self.accesses.push(node);
    }

    /// Keeps an operation that could be noticed on its own side of each exit.
    fn order_by_exits(&mut self, node: Node, role: Option<Role>, reads_unwritten: bool) {
        let (op, target) = (self.op(node), self.scope.target);
        let has_effect = op.is_volatile()
            || target.instr(op).is_some_and(|instr| instr.stores)
            || !matches!(role, None | Some(Role::Prepare | Role::PrepareReturn));
        // A computed destination may be a deferred fault, which a prepare cannot pass on.
        let takes_address = role == Some(Role::Prepare)
            && op.args[0].value().is_some()
            && target.speculation.is_some();
        if has_effect
            || takes_address
            || reads_unwritten
            || !crate::can_run_early(target, op, self.scope.speculate)
        {
            let recent = self.exits.iter().rev().enumerate();
            let barrier = recent
                .into_iter()
                .find(|&(crossed, &exit)| crossed == MOST_EXITS || !self.disjoint(exit, node));
            if let Some((_, &exit)) = barrier {
                self.edge(exit, node, Kind::Control, Latency::of(1));
            }
        }
        // The allocator put a fill below a likely exit so that it would seldom run.
        if let Some(exit) = self.likely_exit.filter(|_| op.flags.contains(Flags::FILL)) {
            self.edge(exit, node, Kind::Control, Latency::of(1));
        }
        if has_effect || !target.issue.classes[target.class(op)].busy.is_empty() {
            self.unfinished.push(node);
        }
    }

    /// The cycles by which `op` must precede a transfer that hands its results to unknown code.
    fn drain(&self, op: &Op, to_unknown_code: bool) -> Latency {
        let target = self.scope.target;
        let class = &target.issue.classes[target.class(op)];
        let in_flight = (0..op.results.len())
            .map(|index| target.issue.longest_latency(target.producer_class(op, index)));
        let in_flight = in_flight
            .max()
            .filter(|_| to_unknown_code && !class.interlocked)
            .unwrap_or(0)
            .saturating_sub(1);
        let busy = if target.issue.interlocks.is_none() { class.busy.len() as u32 } else { 0 };
        Latency::of(in_flight.max(busy).max((target.role(op) == Some(Role::ResetRotation)).into()))
    }

    fn can_put_off(&self, op: &Op) -> bool {
        let Scope { function, target, crosses_calls, .. } = self.scope;
        let is_virtual = |value: Value| {
            function.values[value].reg.is_none() || target.is_constant(function, value)
        };
        crosses_calls
            && target.instr(op).is_some_and(|instr| {
                instr.role().is_none()
                    && !instr.may_fault
                    && target.issue.classes[instr.class].interlocked
            })
            && op.uses().chain(op.results.iter().copied()).all(is_virtual)
    }

    fn leave(&mut self, node: Node, role: Option<Role>) {
        let Scope { target, ops, .. } = self.scope;
        if let Some(&exit) = self.exits.last() {
            let apart = u32::from(memory_latency(target).near) + target.delay_slots(self.op(node));
            self.edge(exit, node, Kind::Control, Latency::of(apart));
        }
        let is_call = role == Some(Role::Call);
        let is_counted = matches!(role, Some(Role::Loop | Role::RotatingLoop));
        if is_call || is_counted || node.index() + 1 == ops.len() {
            let to_unknown_code = is_call || role == Some(Role::Return);
            // A computation crosses one call at most.
            for earlier in std::mem::take(&mut self.put_off) {
                self.edge(earlier, node, Kind::Completion, Latency::of(0));
            }
            for earlier in (self.since_call..node.index()).map(Node::new) {
                if is_call && self.can_put_off(self.op(earlier)) {
                    self.put_off.push(earlier);
                    continue;
                }
                self.edge(
                    earlier,
                    node,
                    Kind::Completion,
                    self.drain(self.op(earlier), to_unknown_code),
                );
            }
        }
        if is_call {
            (self.call, self.since_call, self.fence) = (Some(node), node.index() + 1, None);
            self.accesses.clear();
            self.unfinished.clear();
            return self.exits.clear();
        }
        self.exits.push(node);
        if self.op(node).edges.first().is_some_and(|edge| edge.probability > Some(0.5)) {
            self.likely_exit = Some(node);
        }
        for earlier in std::mem::take(&mut self.unfinished) {
            match self.unfinished.len() < MOST_ACCESSES && self.disjoint(earlier, node) {
                true => self.unfinished.push(earlier),
                false => {
                    self.edge(earlier, node, Kind::Completion, self.drain(self.op(earlier), false))
                }
            }
        }
        if node.index() + 1 < ops.len() {
            self.hand_over(node);
        }
    }

    /// Makes an exit a reader of what is live at its target.
    fn hand_over(&mut self, exit: Node) {
        let written = std::mem::take(&mut self.written);
        for live in (self.scope.live_at)(exit.index()) {
            let (few, many) = if live.len() < written.len() {
                (live, &written[..])
            } else {
                (&written[..], live)
            };
            for value in few.iter().filter(|value| many.binary_search(value).is_ok()) {
                let history = self.history.entry(*value).or_default();
                history.readers.push(exit);
                for (writer, _) in history.writers.clone() {
                    if self.always_writes(writer, *value) || !self.disjoint(writer, exit) {
                        self.edge(writer, exit, Kind::Completion, Latency::of(0));
                    }
                }
            }
        }
        self.written = written;
    }
}
