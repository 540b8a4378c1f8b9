//! The text of routines and their wide instructions.

use super::template::Template;
use super::{Printer, lines, names, put};
use crate::{Operation, WideInstruction};
use vliw_ir::Flags;

impl Printer<'_> {
    pub(super) fn routine(&self, out: &mut String, index: usize) {
        let (routine, syntax) = (&self.image.routines[index], &self.target.syntax);
        let named = |text: &str| {
            let mut filled = String::new();
            Template::new(text, &["name"]).fill(&mut filled, &[&self.names[routine.symbol]]);
            filled
        };
        out.push('\n');
        self.export(out, routine.symbol);
        lines(out, &named(&syntax.function_start));
        for (label, wide) in &routine.code {
            if wide.labelled {
                names::label(out, index, label);
                put!(out, ":\t{} {}{}\n", syntax.comment, wide.block, purpose(wide));
            }
            self.declare_exclusive_guards(out, index, wide);
            self.wide(out, index, wide);
        }
        lines(out, &named(&syntax.function_end));
    }

    fn wide(&self, out: &mut String, routine: usize, wide: &WideInstruction) {
        let syntax = &self.target.syntax;
        let slots = &self.target.issue.formats[usize::from(wide.format)].slots;
        let bundled = slots[0].template.is_some();
        self.open_bundle(out, slots[0].template.as_deref().unwrap_or_default());
        if wide.rotating {
            lines(out, &syntax.kernel_marker);
        }
        let mut ops = wide.operations.iter().peekable();
        for (index, slot) in slots.iter().enumerate() {
            if let Some(template) = slot.template.as_ref().filter(|_| index > 0) {
                self.close_bundle(out);
                self.open_bundle(out, template);
            }
            let op = ops.next_if(|op| op.slot.is_none_or(|own| usize::from(own) == index));
            let is_last = if bundled { index + 1 == slots.len() } else { ops.peek().is_none() };
            match (op, &slot.nop) {
                (Some(op), _) => {
                    out.push('\t');
                    self.operation(out, routine, wide, op);
                }
                (None, Some(nop)) => out.extend(["\t", nop]),
                (None, None) => continue,
            }
            self.end_line(out, op, is_last);
        }
        if wide.idle > 0 {
            out.push('\t');
            self.idle.fill(out, &[&wide.idle.to_string()]);
            out.push('\n');
        } else if wide.operations.is_empty() && !bundled {
            out.extend(["\t", &syntax.nop]);
            self.end_line(out, None, true);
        }
        self.close_bundle(out);
    }

    fn open_bundle(&self, out: &mut String, template: &str) {
        if !self.bundle_start.is_empty() {
            self.bundle_start.fill(out, &[template]);
            out.push('\n');
        }
    }

    fn close_bundle(&self, out: &mut String) {
        if !self.target.syntax.bundle_end.is_empty() {
            out.extend([&self.target.syntax.bundle_end, "\n"]);
        }
    }

    fn end_line(&self, out: &mut String, op: Option<&Operation>, ends_cycle: bool) {
        let syntax = &self.target.syntax;
        if ends_cycle && !syntax.stop.is_empty() {
            out.extend([" ", &syntax.stop]);
        }
        match op {
            Some(op) if op.flags.contains(Flags::SPILL) => put!(out, "\t{} spill", syntax.comment),
            Some(op) if op.flags.contains(Flags::FILL) => put!(out, "\t{} fill", syntax.comment),
            Some(op) if op.line > 0 => put!(out, "\t{} line {}", syntax.comment, op.line),
            _ => {}
        }
        out.push('\n');
    }
}

fn purpose(wide: &WideInstruction) -> &'static str {
    match wide {
        WideInstruction { recovery: true, .. } => ", recovery",
        WideInstruction { pipelined: true, .. } => ", pipelined",
        _ => "",
    }
}
