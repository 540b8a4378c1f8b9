//! Writes Graphviz's language. Every label is quoted, so a user's name stays text.

use std::fmt::{Display, Write};

/// A graph of clusters. A node's name need only be unique within its cluster.
pub struct Dot {
    text: String,
    clusters: usize,
}

impl Dot {
    /// Runs `draw` on an empty graph, and gives the text.
    pub fn draw(draw: impl FnOnce(&mut Dot)) -> String {
        let font = "[fontname=monospace, fontsize=10]";
        let text = format!(
            "digraph {{\n  graph {font}\n  edge {font}\n  node {font}\n  node [shape=box]\n"
        );
        let mut dot = Dot { text, clusters: 0 };
        draw(&mut dot);
        dot.text + "}\n"
    }

    pub(super) fn cluster(&mut self, title: &str, draw: impl FnOnce(&mut Dot)) {
        self.clusters += 1;
        _ = writeln!(
            self.text,
            "  subgraph cluster{} {{\n    label={}",
            self.clusters,
            quote(title)
        );
        draw(self);
        self.text += "  }\n";
    }

    /// `style` is a list of attributes, and may be empty.
    pub(super) fn node(&mut self, name: impl Display, label: &str, style: &str) {
        self.statement(format!("c{}_{name}", self.clusters), label, style);
    }

    pub(super) fn edge(&mut self, from: impl Display, to: impl Display, label: &str, style: &str) {
        self.statement(format!("c{0}_{from} -> c{0}_{to}", self.clusters), label, style);
    }

    fn statement(&mut self, subject: String, label: &str, style: &str) {
        let separator = if style.is_empty() { "" } else { ", " };
        _ = writeln!(self.text, "    {subject} [label={}{separator}{style}]", quote(label));
    }
}

/// A line that ends in a line break is set flush left.
fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', "\\l"))
}
