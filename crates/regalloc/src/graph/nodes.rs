//! Numbers the nodes of a graph, and notes their copies and what each operand accepts.

use crate::rounds::Code;
use crate::{Graph, Node, NodeData, Palette};
use vliw_ir::{EntityRef, Function, Reg, Value};
use vliw_target::RegSet;

/// What a value is to the file being allocated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Node(Node),
    Machine(Reg),
}

#[inline]
pub(super) fn holder(
    function: &Function,
    palette: &Palette,
    graph: &Graph,
    value: Value,
) -> Option<Holder> {
    if let Some(node) = graph.node_of(value) {
        return Some(Holder::Node(node));
    }
    let usable = |reg: &Reg| palette.set.contains(*reg) || palette.passing.contains(*reg);
    function.values[value].reg.filter(usable).map(Holder::Machine)
}

/// A graph with no edges yet.
pub(super) fn find_nodes(code: Code, palette: &Palette) -> Graph {
    let graph =
        Graph { node_of: vec![None.into(); code.function.values.len()], ..Graph::default() };
    let mut finder = Finder { code, palette, graph };
    finder.run();
    finder.graph
}

struct Finder<'a> {
    code: Code<'a>,
    palette: &'a Palette,
    graph: Graph,
}

impl Finder<'_> {
    fn run(&mut self) {
        let Code { function, target, .. } = self.code;
        let (mut position, mut narrow) = (0, Vec::new());
        for &id in &function.layout {
            let block = &function.blocks[id];
            for op in &block.ops {
                position += 1;
                if !op.uses().chain(op.results.iter().copied()).any(|value| self.is_node(value)) {
                    continue;
                }
                self.graph.names_nodes.insert(id);
                let instr = target.instr(op);
                let mut name = |value: Value, among: Option<&RegSet>| {
                    let node = self.name(value, position)?;
                    narrow.extend(among.map(|among| (node, *among)));
                    Some(node)
                };
                op.guard.map(|guard| name(guard.value, None));
                for (index, arg) in op.args.iter().enumerate() {
                    let among = || instr?.args.get(index)?.among.as_ref();
                    arg.value().map(|value| name(value, among()));
                }
                let mut written = None;
                for (index, &value) in op.results.iter().enumerate() {
                    let among = instr.and_then(|instr| instr.results.get(index)?.among.as_ref());
                    written = written.or(name(value, among));
                }
                if let Some(node) = written.filter(|_| op.place.is_none() && block.frequency > 1.0)
                {
                    self.graph.nodes[node].awaits_schedule = true;
                }
                if let Some((to, from)) = target.as_copy(function, op) {
                    self.note_copy(to, from, block.frequency);
                }
                if let Some(halves) = target.pair(op) {
                    self.note_pair(halves);
                }
            }
        }
        self.graph.index_pairs();
        for &(node, reg, _) in &self.graph.wishes {
            self.graph.nodes[node].allowed.insert(reg);
        }
        for (node, among) in narrow {
            self.graph.nodes[node].allowed = self.graph.nodes[node].allowed & among;
        }
    }

    #[inline]
    fn is_node(&self, value: Value) -> bool {
        let data = &self.code.function.values[value];
        data.file == Some(self.palette.file) && data.reg.is_none()
    }

    #[inline]
    fn name(&mut self, value: Value, position: u32) -> Option<Node> {
        if let Some(node) = self.graph.node_of(value) {
            self.graph.nodes[node].last = position;
            return Some(node);
        }
        if !self.is_node(value) {
            return None;
        }
        let (first, last, allowed) = (position, position, self.palette.set);
        let data = NodeData {
            allowed,
            first,
            last,
            global: false,
            confined: false,
            awaits_schedule: false,
            paired: false,
        };
        let node = self.graph.nodes.push(data);
        self.graph.node_of[value.index()] = node.into();
        self.graph.values.push(value);
        Some(node)
    }

    /// Halves that have registers already are the loop allocator's.
    fn note_pair(&mut self, halves: [Value; 2]) {
        if let [Some(low), Some(high)] = halves.map(|half| self.graph.node_of(half)) {
            self.graph.pairs.push([low, high]);
            self.graph.rule = Some(*self.code.target.pair_rule(self.palette.file));
        }
    }

    fn note_copy(&mut self, to: Value, from: Value, frequency: f32) {
        let holder = |value| holder(self.code.function, self.palette, &self.graph, value);
        match holder(to).zip(holder(from)) {
            Some((Holder::Node(a), Holder::Node(b))) if a != b => {
                self.graph.copies.push((a, b, frequency))
            }
            Some(
                (Holder::Node(node), Holder::Machine(reg))
                | (Holder::Machine(reg), Holder::Node(node)),
            ) => {
                self.graph.wishes.push((node, reg, frequency));
            }
            _ => {}
        }
    }
}
