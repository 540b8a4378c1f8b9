//! The interference graph, as the allocator gets it.

use super::{Dot, Graphs};
use std::collections::BTreeMap;
use std::sync::Mutex;
use vliw_ir::{EntityRef, FileId, Groups};
use vliw_regalloc::{Allocator, Colouring, Graph, Options, Problem};

/// Passes everything on to an allocator, and keeps each file's first graph with its colouring.
struct Recorder<'a> {
    inner: &'a dyn Allocator,
    seen: Mutex<BTreeMap<FileId, (Graph, Colouring)>>,
}

impl Allocator for Recorder<'_> {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn wants_coalescing(&self) -> bool {
        self.inner.wants_coalescing()
    }

    fn colour(&self, problem: Problem<'_>) -> Colouring {
        let colouring = self.inner.colour(problem);
        let mut seen = self.seen.lock().expect("one thread allocates");
        seen.entry(problem.palette.file)
            .or_insert_with(|| (problem.graph.clone(), colouring.clone()));
        colouring
    }
}

impl Graphs<'_> {
    /// For each file, the first graph that is coloured: each node with its values and its register,
    /// or in red if it got none. Copies are dashed.
    pub fn interference(&self, dot: &mut Dot, options: Options<'_>) {
        let recorder = Recorder { inner: options.allocator, seen: Mutex::default() };
        let options = Options { allocator: &recorder, ..options };
        // The graphs of an attempt that runs out of registers are worth seeing too.
        _ = vliw_regalloc::allocate(&mut self.function.clone(), self.target, &options);
        for (file, (graph, colouring)) in recorder.seen.into_inner().expect("one thread allocates")
        {
            let title = self.title(&self.target.files[file].name);
            dot.cluster(&title, |dot| self.coloured(dot, &graph, &colouring));
        }
    }

    fn coloured(&self, dot: &mut Dot, graph: &Graph, colouring: &Colouring) {
        let values =
            Groups::new(&Vec::from_iter(graph.values().map(|(value, node)| (node, value))));
        for node in graph.nodes.keys() {
            let names = String::from_iter(values[node].iter().map(|value| format!("{value} ")));
            match colouring.registers[node.index()] {
                Some(reg) => {
                    dot.node(node, &format!("{names}in {}", self.target.registers[reg].name), "")
                }
                None => dot.node(node, &format!("{names}spilled"), "color=red, fontcolor=red"),
            }
            for other in graph.neighbours(node).iter().filter(|&&other| other > node) {
                dot.edge(node, other, "", "dir=none");
            }
        }
        graph.copies.iter().for_each(|(a, b, _)| dot.edge(a, b, "", "dir=none, style=dashed"));
    }
}
