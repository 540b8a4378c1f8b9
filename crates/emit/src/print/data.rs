//! Globals and jump tables.

use super::{Printer, lines, names, put};
use vliw_ir::Global;

const BYTES_PER_LINE: usize = 16;

impl Printer<'_> {
    pub(super) fn data(&self, out: &mut String) {
        for global in &self.image.data.globals {
            self.global(out, global);
        }
        let pointer = self.image.data.pointer.bytes();
        for (index, routine) in self.image.routines.iter().enumerate() {
            for (number, table) in routine.tables.iter().enumerate() {
                put!(out, "\n\t.section .rodata\n\t.balign {pointer}\n");
                names::table(out, index, number);
                out.push_str(":\n");
                for &label in table {
                    put!(out, "\t{} ", self.target.syntax.pointer_data);
                    names::label(out, index, label);
                    out.push('\n');
                }
            }
        }
    }

    fn global(&self, out: &mut String, global: &Global) {
        let is_zero = global.relocations.is_empty() && global.bytes.iter().all(|&byte| byte == 0);
        out.push('\n');
        match (global.constant, is_zero) {
            (true, _) => lines(out, ".section .rodata"),
            (false, true) => lines(out, ".section .bss"),
            (false, false) => lines(out, ".data"),
        }
        self.export(out, global.symbol);
        put!(out, "\t.balign {}\n{}:\n", global.align.max(1), self.names[global.symbol]);
        let mut done = 0;
        for relocation in &global.relocations {
            self.bytes(out, global, done, relocation.offset);
            put!(out, "\t{} ", self.target.syntax.pointer_data);
            self.pointer(out, relocation.symbol, relocation.addend);
            out.push('\n');
            done = relocation.offset + u64::from(self.image.data.pointer.bytes());
        }
        // Even an empty object has an address of its own.
        self.bytes(out, global, done, global.size.max(1));
    }

    /// The contents of `global` from offset `start` up to `end`.
    fn bytes(&self, out: &mut String, global: &Global, start: u64, end: u64) {
        let clamp = |offset: u64| offset.min(global.bytes.len() as u64) as usize;
        let given = global.bytes.get(clamp(start)..clamp(end)).unwrap_or_default();
        let given = &given[..given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        for line in given.chunks(BYTES_PER_LINE) {
            put!(out, "\t{} {}", self.target.syntax.byte_data, line[0]);
            line[1..].iter().for_each(|byte| put!(out, ", {byte}"));
            out.push('\n');
        }
        let zeros = end.saturating_sub(start + given.len() as u64);
        if zeros > 0 {
            put!(out, "\t.skip {zeros}\n");
        }
    }
}
