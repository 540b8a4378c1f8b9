//! The back end's graphs, for Graphviz. Each is built by the code that the passes use.

mod dot;
mod interference;

pub use dot::Dot;

use std::collections::BTreeMap;
use vliw_deps::{Kind, Scope};
use vliw_ir::{BlockId, Function, Module, Op};
use vliw_liveness::{Condition, Liveness, Mode, Partition};
use vliw_target::Target;

/// Draws the graphs of one function. All but the control-flow graph need selected code.
pub struct Graphs<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub target: &'a Target,
    /// The block to draw, of those graphs that a block has; `None` for each.
    pub block: Option<BlockId>,
}

impl Graphs<'_> {
    fn title(&self, part: impl std::fmt::Display) -> String {
        format!("{}: {part}", self.module.name(self.function.symbol))
    }

    /// An operation without its attributes.
    fn text(&self, op: &Op) -> String {
        let text = vliw_ir::print_op(Some(self.module), self.function, op, Some(self.target));
        let bare = text.rsplit_once(" {").filter(|_| text.ends_with('}'));
        bare.map_or(&*text, |(bare, _)| bare).into()
    }

    fn blocks(&self) -> impl Iterator<Item = (BlockId, &[Op])> {
        let blocks =
            self.function.layout.iter().filter(|&&own| self.block.is_none_or(|only| only == own));
        blocks.map(|&block| (block, &*self.function.blocks[block].ops))
    }

    /// Blocks with their operations, and edges with their chances. Kernels are drawn bold.
    pub fn control_flow(&self, dot: &mut Dot) {
        dot.cluster(self.module.name(self.function.symbol), |dot| {
            for &id in &self.function.layout {
                let block = &self.function.blocks[id];
                let line = |op: &Op| {
                    let cycle = op.place.map(|place| format!("{:>3}", place.cycle));
                    format!("{}  {}\n", cycle.unwrap_or_default(), self.text(op))
                };
                let params = String::from_iter(block.params.iter().map(|own| format!(" {own}")));
                let code = String::from_iter(block.ops.iter().map(line));
                let label = format!("{id}{params}, frequency {:.3}\n{code}", block.frequency);
                dot.node(id, &label, if block.kernel.is_some() { "penwidth=3" } else { "" });
                for edge in block.ops.iter().flat_map(|op| &op.edges) {
                    let chance = edge.probability.map(|chance| format!("{chance:.2}"));
                    dot.edge(id, edge.block, &chance.unwrap_or_default(), "");
                }
            }
        });
    }

    /// The dependences within one pass over each block, with their latencies.
    pub fn dependences(&self, dot: &mut Dot) {
        let Graphs { function, target, .. } = *self;
        let liveness = Liveness::new(function, target, Mode::default());
        for (block, ops) in self.blocks() {
            let live_at = &|at: usize| {
                ops[at].edges.iter().map(|edge| liveness.live_in(edge.block)).collect()
            };
            let scope =
                Scope { function, target, ops, live_at, speculate: false, crosses_calls: false };
            dot.cluster(&self.title(block), |dot| {
                ops.iter()
                    .enumerate()
                    .for_each(|(at, op)| dot.node(format!("n{at}"), &self.text(op), ""));
                for edge in vliw_deps::dependences(scope) {
                    let (kind, style) = match edge.kind {
                        Kind::Data => ("", ""),
                        Kind::Anti => (" anti", "color=blue, style=dashed"),
                        Kind::Output => (" output", "color=purple, style=dashed"),
                        Kind::Memory => (" memory", "color=red"),
                        Kind::Control | Kind::Completion => ("", "color=gray, style=dotted"),
                    };
                    dot.edge(edge.from, edge.to, &format!("{}{kind}", edge.latency.near), style);
                }
            });
        }
    }

    /// The conditions under which each block's operations act. An arrow leads to a condition that
    /// is part of another; a dashed line joins two that never hold together.
    pub fn partitions(&self, dot: &mut Dot) {
        for (block, ops) in self.blocks().filter(|own| own.1.iter().any(|op| op.guard.is_some())) {
            let partition = Partition::new(self.function, self.target, ops);
            let mut labels = BTreeMap::from([(Condition::ALWAYS, "always\n".to_owned())]);
            for (at, op) in ops.iter().enumerate().filter(|own| own.1.guard.is_some()) {
                *labels.entry(partition.condition(at)).or_default() += &(self.text(op) + "\n");
            }
            dot.cluster(&self.title(block), |dot| {
                labels.values().enumerate().for_each(|(at, label)| dot.node(at, label, ""));
                relate(dot, &partition, &Vec::from_iter(labels.keys().copied()));
            });
        }
    }
}

/// Draws only those relations that do not follow from others.
fn relate(dot: &mut Dot, partition: &Partition, conditions: &[Condition]) {
    let (algebra, all) = (partition.conditions(), || 0..conditions.len());
    let is_part = |a: usize, b: usize| a != b && algebra.subset(conditions[a], conditions[b]);
    let disjoint = |a: usize, b: usize| algebra.disjoint(conditions[a], conditions[b]);
    let wholes = Vec::from_iter(all().map(|a| Vec::from_iter(all().filter(|&b| is_part(a, b)))));
    for (a, own) in wholes.iter().enumerate() {
        let is_least = |&&b: &&usize| own.iter().all(|&other| !wholes[other].contains(&b));
        own.iter().filter(is_least).for_each(|b| dot.edge(b, a, "", ""));
        for b in (0..a).filter(|&b| disjoint(a, b)) {
            let follows = |x: usize, y: usize| wholes[x].iter().any(|&whole| disjoint(whole, y));
            if !follows(a, b) && !follows(b, a) {
                dot.edge(b, a, "disjoint", "dir=none, style=dashed, color=red, constraint=false");
            }
        }
    }
}
