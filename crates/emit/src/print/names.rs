//! Symbols as an assembler can read them.
//!
//! A plain name stays as it is, so that it links with other code. Any other gets the prefix `_$`,
//! and each odd byte becomes `$` and two hexadecimal digits. No plain name has a `$`, so two names
//! never become one, and none starts with the `.L` of a local label.

use super::put;
use crate::Label;
use rustc_hash::FxHashSet;
use vliw_ir::{EntityRef, Module, PrimaryMap, Symbol};
use vliw_target::Target;

pub(super) fn mangle_all(data: &Module, target: &Target) -> PrimaryMap<Symbol, String> {
    // Without a mark on symbols, the assembler would take these for registers.
    let unmarked = target.syntax.symbol == "{name}";
    let registers = target.registers.values().filter(|_| unmarked);
    let reserved: FxHashSet<&str> = registers.map(|register| register.syntax.as_str()).collect();
    data.symbols.values().map(|symbol| mangle(&symbol.name, &reserved)).collect()
}

fn mangle(name: &str, reserved: &FxHashSet<&str>) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.';
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && name.bytes().all(is_plain) && !reserved.contains(name) {
        return name.to_owned();
    }
    let mut mangled = String::from("_$");
    for byte in name.bytes() {
        match is_plain(byte) {
            true => mangled.push(byte.into()),
            false => put!(&mut mangled, "${byte:02x}"),
        }
    }
    mangled
}

pub(super) fn label(out: &mut String, routine: usize, label: Label) {
    put!(out, ".L{routine}_{}", label.index());
}

pub(super) fn table(out: &mut String, routine: usize, table: usize) {
    put!(out, ".L{routine}_table{table}");
}
