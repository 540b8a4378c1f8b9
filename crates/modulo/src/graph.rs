//! The dependences of a renamed loop body, within an iteration and across iterations.

use crate::body::{Body, Var};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use vliw_deps::{
    Edge, Graph, Kind, Latency, Node, Scope, data_latency, memory_latency, output_latency,
};
use vliw_ir::{EntityRef, Function, Op, SecondaryMap, Value};
use vliw_target::{ClassId, Target};

/// A dependence over more trips than this is taken to span this many.
const FARTHEST: u32 = 1024;

/// How iterations that have not begun, or are not needed, are kept from having an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    Predicates,
    /// Effects are in the last stage, and all else is speculative.
    Suppression,
    /// Effects wait for the exits before them, and an exit finishes its iterations in an epilogue.
    Explicit,
}

type Writers = SmallVec<[(Node, ClassId); 2]>;

struct Builder<'a> {
    function: &'a Function,
    target: &'a Target,
    body: &'a Body,
    edges: Vec<Edge>,
}

pub fn build(function: &Function, target: &Target, body: &Body, staging: Staging) -> Graph {
    let live_at = |at: usize| {
        body.exits
            .iter()
            .find(|exit| exit.at == at)
            .map_or(smallvec![], |exit| smallvec![&exit.live[..]])
    };
    let mut edges = vliw_deps::dependences(Scope {
        function,
        target,
        ops: &body.ops,
        live_at: &live_at,
        speculate: false,
        crosses_calls: false,
    });
    edges.retain(|edge| edge.kind != Kind::Completion);
    let mut builder = Builder { function, target, body, edges };
    builder.carry_registers();
    builder.carry_memory();
    if staging != Staging::Predicates {
        builder.hold_effects(staging);
    }
    if staging == Staging::Suppression {
        builder.part_guarded_writes();
    }
    Graph::new(body.ops.len(), &builder.edges)
}

/// Whether `op` writes a value that all iterations share.
pub fn writes_in_place(function: &Function, target: &Target, body: &Body, op: &Op) -> bool {
    op.results
        .iter()
        .any(|&result| body.instance(result).is_none() && !target.is_constant(function, result))
}

impl<'a> Builder<'a> {
    fn ops(&self) -> impl Iterator<Item = (Node, &'a Op)> + use<'a> {
        self.body.ops.iter().enumerate().map(|(index, op)| (Node::new(index), op))
    }

    /// A stage that has not filled runs on stale guards, so only a guard and its own negation are
    /// sure to keep two writes of one register apart.
    fn part_guarded_writes(&mut self) {
        let (function, target) = (self.function, self.target);
        let mut writes = Vec::new();
        for (node, op) in self.ops() {
            let Some(guard) = op.guard else { continue };
            for (index, &value) in op.results.iter().enumerate() {
                let class = target.producer_class(op, index);
                for &(earlier, written, under, first) in &writes {
                    if written == value && under != !guard && !target.is_constant(function, value) {
                        let latency = output_latency(target, first, class);
                        self.edge(earlier, node, Kind::Output, latency, 0);
                    }
                }
                writes.push((node, value, guard, class));
            }
        }
    }

    fn edge(&mut self, from: Node, to: Node, kind: Kind, latency: Latency, distance: u32) {
        self.edges.push(Edge { from, to, kind, latency, distance });
    }

    fn carry_registers(&mut self) {
        let (function, target, body) = (self.function, self.target, self.body);
        let mut of_variable = SecondaryMap::<Var, Writers>::new();
        let mut in_place = FxHashMap::<Value, Writers>::default();
        for (node, op) in self.ops() {
            for (index, &result) in op
                .results
                .iter()
                .enumerate()
                .filter(|(_, result)| !target.is_constant(function, **result))
            {
                let writers = match body.instance(result) {
                    Some(instance) => &mut of_variable[instance.var],
                    None => in_place.entry(result).or_default(),
                };
                writers.push((node, target.producer_class(op, index)));
            }
        }
        for (node, op) in self.ops() {
            for read in target.reads(op) {
                let (writers, distance) = match body.instance(read.0) {
                    Some(instance) => (&of_variable[instance.var][..], instance.distance),
                    None => (in_place.get(&read.0).map_or(&[][..], |writers| writers), 1),
                };
                for &(writer, class) in writers.iter().filter(|_| distance > 0) {
                    self.edge(
                        writer,
                        node,
                        Kind::Data,
                        data_latency(function, target, class, op, read),
                        distance,
                    );
                    if body.instance(read.0).is_none() && writer != node {
                        self.edge(
                            node,
                            writer,
                            Kind::Anti,
                            Latency::of((!op.edges.is_empty()).into()),
                            1,
                        );
                    }
                }
            }
            for (index, result) in op.results.iter().enumerate() {
                for &(writer, class) in in_place.get(result).into_iter().flatten() {
                    self.edge(
                        writer,
                        node,
                        Kind::Output,
                        output_latency(target, class, target.producer_class(op, index)),
                        1,
                    );
                }
            }
        }
    }

    fn carry_memory(&mut self) {
        let accesses: Vec<(Node, &Op)> = self.ops().filter(|(_, op)| op.access.is_some()).collect();
        for &(from, earlier) in &accesses {
            for &(to, later) in accesses.iter().filter(|(to, _)| *to != from) {
                if let Some(distance) = vliw_deps::must_order(self.target, earlier, later, 1) {
                    self.edge(
                        from,
                        to,
                        Kind::Memory,
                        memory_latency(self.target),
                        distance.min(FARTHEST),
                    );
                }
            }
        }
    }

    /// Makes what could be noticed wait for the back edge of the iteration before.
    fn hold_effects(&mut self, staging: Staging) {
        let (function, target, body) = (self.function, self.target, self.body);
        let back = Node::new(body.back_edge());
        for (node, op) in self.ops().filter(|(node, _)| *node != back) {
            let is_seen = |result: &Value| {
                body.instance(*result).is_none()
                    && body.exits.iter().any(|exit| exit.live.contains(result))
            };
            let has_effect =
                vliw_deps::stores(target, op) || op.is_volatile() || target.role(op).is_some();
            let is_held = match staging {
                Staging::Suppression => writes_in_place(function, target, body, op),
                _ => op.results.iter().any(is_seen) || !vliw_deps::can_run_early(target, op, false),
            };
            if has_effect || is_held {
                self.edge(back, node, Kind::Control, Latency::of(1), 1);
            }
            if staging == Staging::Suppression {
                self.edge(node, back, Kind::Completion, Latency::of(0), 0);
            }
        }
    }
}
