//! The runtime library: routines in our own IR, which are compiled with the program that uses them.
//!
//! An item of `runtime/*.vir` starts at a line that begins with `weak`, so a program's own
//! definition always wins. Only the items that a program needs are parsed.

use crate::{Linkage, Module, Type, link, parse};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

macro_rules! files {
    ($($name:literal),*) => {
        &[$((concat!("runtime/", $name), include_str!(concat!("../runtime/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "memory.vir",
    "string.vir",
    "ctype.vir",
    "stdlib.vir",
    "integer.vir",
    "float.vir",
    "wide.vir",
    "complex.vir",
    "alloca.vir"
];

struct Item {
    name: &'static str,
    file: &'static str,
    /// The number of lines above it.
    line: usize,
    text: &'static str,
}

static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let mut items = Vec::new();
    for &(file, text) in FILES {
        let starts = Vec::from_iter(text.match_indices("\nweak ").map(|(at, _)| at + 1));
        let mut line = text[..starts[0]].lines().count();
        for (index, &start) in starts.iter().enumerate() {
            let text = &text[start..starts.get(index + 1).map_or(text.len(), |&end| end)];
            let name = text.split(' ').nth(2).map_or("", leading_name);
            items.push(Item { name, file, line, text });
            line += text.lines().count();
        }
    }
    items
});

fn leading_name(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or("")
}

/// The whole library.
pub fn runtime(pointer: Type) -> Module {
    let mut module = Module::new(pointer);
    link_runtime(&mut module, &Vec::from_iter(ITEMS.iter().map(|item| item.name)));
    module
}

/// Adds the items that `module` refers to without defining, those in `extra`, and all that these
/// need in turn. Names that the library lacks are ignored. The module's symbols keep their numbers,
/// and new functions come last, as written: not yet in SSA form.
pub fn link_runtime(module: &mut Module, extra: &[&str]) {
    let needed = needed_items(module, extra);
    let own_globals = module.globals.len();
    for items in needed.chunk_by(|a, b| a.file == b.file) {
        let (mut text, mut line) = (String::new(), 0);
        for item in items {
            text += &"\n".repeat(item.line - line);
            text += item.text;
            line = item.line + item.text.lines().count();
        }
        let part = parse(&text, items[0].file, module.pointer, None).expect("the library parses");
        link::append(module, part).expect("weak symbols never clash");
    }
    // The program's last global stays the last, so that reading past it still faults.
    module.globals.rotate_left(own_globals);
}

/// In the library's order.
fn needed_items(module: &Module, extra: &[&str]) -> Vec<&'static Item> {
    let defined = module.defined_symbols();
    let is_provided = |name: &str| {
        let symbol = module.lookup(name).filter(|&symbol| defined.contains(symbol));
        symbol.is_some_and(|symbol| module.symbols[symbol].linkage != Linkage::Private)
    };
    let external = module
        .symbols
        .iter()
        .filter(|&(symbol, data)| !defined.contains(symbol) && data.linkage != Linkage::Private);
    let mut work = Vec::from_iter(external.map(|(_, data)| data.name.as_str()));
    work.extend(extra.iter().filter(|name| !is_provided(name)));
    if work.is_empty() {
        return Vec::new();
    }
    let mut spare: FxHashMap<_, _> = ITEMS.iter().map(|item| (item.name, item.text)).collect();
    while let Some(name) = work.pop() {
        work.extend(spare.remove(name).unwrap_or("").split('@').skip(1).map(leading_name));
    }
    ITEMS.iter().filter(|item| !spare.contains_key(item.name)).collect()
}
