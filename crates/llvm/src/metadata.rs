//! Source lines, type-based alias facts and branch weights. Nodes are read when first needed, and
//! one that makes no sense simply yields no fact.

use crate::syntax::{Cursor, Kind, MAX_NESTING, unescape};
use rustc_hash::FxHashMap;

/// What a `!tbaa` tag says of an access, as in [`vliw_ir::Access`].
#[derive(Clone, Copy, Default)]
pub struct AliasFacts {
    pub alias_type: u32,
    pub field: Option<(u32, u32)>,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Node(u32),
    Text(&'a str),
    Number(u64),
}

#[derive(Default)]
pub struct Metadata<'a> {
    /// In order of number.
    nodes: Vec<(u32, &'a str)>,
    files: FxHashMap<u32, Option<&'a str>>,
    tags: FxHashMap<u32, AliasFacts>,
    records: FxHashMap<u32, Option<u32>>,
}

/// FNV-1a, which gives the same numbers in every file and on every host.
fn hash(seed: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(seed, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

const HASH_SEED: u32 = 0x811c_9dc5;

impl<'a> Metadata<'a> {
    pub fn new(mut nodes: Vec<(u32, &'a str)>) -> Self {
        nodes.sort_by_key(|node| node.0);
        Metadata { nodes, ..Metadata::default() }
    }

    fn text(&self, node: u32) -> &'a str {
        // LLVM numbers its nodes densely, so the search is rarely needed.
        let dense = self.nodes.get(node as usize).filter(|entry| entry.0 == node);
        let search =
            || self.nodes.get(self.nodes.binary_search_by_key(&node, |entry| entry.0).ok()?);
        dense.or_else(search).map_or("", |entry| entry.1)
    }

    /// The text after `key: ` for each key of a debug node.
    fn fields<const N: usize>(&self, node: u32, keys: [&str; N]) -> [Option<&'a str>; N] {
        let text = self.text(node);
        let (mut values, mut start, mut key, mut quoted) = ([None; N], 0, None, false);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'"' => quoted = !quoted,
                b'(' | b':' | b',' | b')' if !quoted => {
                    let word = text[start..at].trim_ascii();
                    if let Some(index) = key.take() {
                        values[index] = Some(word);
                    } else if byte == b':' {
                        key = keys.iter().position(|&wanted| wanted == word);
                    }
                    start = at + 1;
                }
                _ => {}
            }
        }
        values
    }

    /// The escaped name of the file that a scope lies in.
    fn file_of(&mut self, scope: u32) -> Option<&'a str> {
        if let Some(&file) = self.files.get(&scope) {
            return file;
        }
        let [file] = self.fields(scope, ["file"]);
        let name = reference(file).and_then(|file| self.fields(file, ["filename"])[0]);
        *self.files.entry(scope).or_insert(name.map(|name| name.trim_matches('"')))
    }

    /// The escaped file name and the line of a location or subprogram, then of each call that it
    /// was inlined into.
    pub fn locations(&mut self, node: u32) -> impl Iterator<Item = (&'a str, u32)> {
        let mut next = Some(node);
        let step = move || {
            let node = next?;
            let [line, scope, caller, own] =
                self.fields(node, ["line", "scope", "inlinedAt", "file"]);
            next = reference(caller);
            let file = self.file_of(if own.is_some() { node } else { reference(scope)? })?;
            Some((file, line.and_then(|line| line.parse().ok()).unwrap_or(0)))
        };
        std::iter::from_fn(step).take(MAX_NESTING as usize)
    }

    /// The place to name in a message about the code at `node`.
    pub fn origin(&mut self, node: u32) -> Option<(String, u32)> {
        let (file, line) = self.locations(node).find(|&(_, line)| line != 0)?;
        Some((String::from_utf8_lossy(&unescape(file)).into_owned(), line))
    }

    fn tuple(&self, node: u32) -> Vec<Item<'a>> {
        let mut cursor = Cursor::new(self.text(node), 0);
        let mut items = Vec::new();
        while cursor.kind != Kind::End {
            items.extend(match cursor.kind {
                Kind::String => Some(Item::Text(cursor.text.trim_matches('"'))),
                Kind::Metadata => cursor.node().map(Item::Node),
                // Weights are unsigned but print as signed.
                _ => cursor.text.parse::<i64>().ok().map(|n| Item::Number(n as u32 as u64)),
            });
            cursor.advance();
        }
        items
    }

    /// The share of each successor of a branch.
    pub fn branch_shares(&self, node: u32) -> Vec<f32> {
        let items = self.tuple(node);
        let [Item::Text("branch_weights"), rest @ ..] = &items[..] else { return Vec::new() };
        let weight = |item: &Item| if let Item::Number(n) = item { Some(*n) } else { None };
        let total: u64 = rest.iter().filter_map(weight).sum();
        let weights = rest.iter().filter_map(weight).filter(|_| total > 0);
        weights.map(|weight| (weight as f64 / total as f64) as f32).collect()
    }

    pub fn alias_facts(&mut self, tag: u32) -> AliasFacts {
        if let Some(&facts) = self.tags.get(&tag) {
            return facts;
        }
        let mut facts = AliasFacts::default();
        if let [Item::Node(base), Item::Node(access), Item::Number(offset), ..] =
            self.tuple(tag)[..]
        {
            facts.alias_type = self.alias_class(access).unwrap_or(0);
            if base != access {
                facts.field = self.record_hash(base, 0).zip(u32::try_from(offset).ok());
            }
        }
        *self.tags.entry(tag).or_insert(facts)
    }

    /// Names the ancestor of a scalar type that lies just under `char`, which aliases everything.
    fn alias_class(&self, mut node: u32) -> Option<u32> {
        let mut child = None;
        for _ in 0..MAX_NESTING {
            let [Item::Text(name), Item::Node(parent), ..] = self.tuple(node)[..] else { break };
            if name == "omnipotent char" {
                return child;
            }
            (child, node) = (Some(hash(HASH_SEED, name.as_bytes()).max(1)), parent);
        }
        None
    }

    /// Hashes the whole structure: names alone would confuse an anonymous record with one nested
    /// in it, whose fields overlap it at other offsets.
    fn record_hash(&mut self, node: u32, depth: u32) -> Option<u32> {
        if let Some(&known) = self.records.get(&node) {
            return known;
        }
        self.records.insert(node, None);
        let mut sum = (depth < MAX_NESTING).then_some(HASH_SEED)?;
        for item in self.tuple(node) {
            sum = match item {
                Item::Text(name) => hash(sum, name.as_bytes()),
                Item::Number(offset) => hash(sum, &offset.to_le_bytes()),
                Item::Node(field) => hash(sum, &self.record_hash(field, depth + 1)?.to_le_bytes()),
            };
        }
        self.records.insert(node, Some(sum));
        Some(sum)
    }
}

fn reference(token: Option<&str>) -> Option<u32> {
    token?.strip_prefix('!')?.parse().ok()
}
