//! Live ranges of the values that copies join, and their union into variables.

use super::ties;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use vliw_cfg::Groups;
use vliw_ir::{BlockId, Function, SecondaryMap, Value};
use vliw_target::Target;

/// Numbers the points of a function. An operation has three: its copies, its reads, its writes.
pub struct Points {
    /// The copies out of a block's carriers happen here; its operations follow.
    starts: SecondaryMap<BlockId, u32>,
    /// For each block, the blocks that jump to it and the points at which they do.
    entries: Groups<BlockId, (BlockId, u32)>,
}

impl Points {
    pub fn new(function: &Function) -> Points {
        let (mut starts, mut entries, mut next) = (SecondaryMap::new(), Vec::new(), 0);
        for &block in &function.layout {
            starts[block] = next;
            for op in &function.blocks[block].ops {
                next += 4;
                entries.extend(op.edges.iter().map(|edge| (edge.block, (block, next + 2))));
            }
            next += 4;
        }
        Points { starts, entries: Groups::new(&entries) }
    }
}

/// From each start, the end of the range and the SSA value that the variable holds in it.
type Ranges = BTreeMap<u32, (u32, Value)>;

pub struct Classes {
    leaders: SecondaryMap<Value, Option<Value>>,
    ranges: FxHashMap<Value, Ranges>,
    /// The frequency, destination and source of each copy.
    copies: Vec<(f32, Value, Value)>,
}

impl Classes {
    pub fn new(
        function: &Function,
        target: &Target,
        points: &Points,
        carriers: &SecondaryMap<Value, Value>,
    ) -> Classes {
        let mut classes = Classes {
            leaders: SecondaryMap::new(),
            ranges: FxHashMap::default(),
            copies: Vec::new(),
        };
        for &block in &function.layout {
            let (body, start) = (&function.blocks[block], points.starts[block]);
            for &param in &body.params {
                classes.add_copy(function, body.frequency * 4.0, param, carriers[param]);
                classes.hold(carriers[param], start..start + 1, param);
            }
            for (at, op) in (start + 4..).step_by(4).zip(&body.ops) {
                let passed = op
                    .edges
                    .iter()
                    .flat_map(|edge| function.blocks[edge.block].params.iter().zip(&edge.args));
                let passed =
                    passed.filter_map(|(&param, arg)| Some((carriers[param], arg.value()?, 1.0)));
                // A tie that fails lengthens a chain of guarded writes, so ties go first.
                for (to, from, weight) in
                    passed.chain(ties(target, op).map(|(to, from)| (to, from, 2.0)))
                {
                    classes.add_copy(function, body.frequency * weight, to, from);
                    classes.hold(to, at + 1..at + 2, from);
                }
            }
        }
        classes.add_live_ranges(function, target, points, carriers);
        classes
    }

    fn add_copy(&mut self, function: &Function, frequency: f32, to: Value, from: Value) {
        if function.values[from].reg.is_none() {
            self.copies.push((frequency, to, from));
            [to, from].into_iter().for_each(|value| _ = self.ranges.entry(value).or_default());
        }
    }

    fn hold(&mut self, variable: Value, range: std::ops::Range<u32>, value: Value) {
        insert(self.ranges.entry(variable).or_default(), range.start, (range.end, value));
    }

    /// Walks up from each use to the definition (Appel, "Modern Compiler Implementation", 19.6).
    fn add_live_ranges(
        &mut self,
        function: &Function,
        target: &Target,
        points: &Points,
        carriers: &SecondaryMap<Value, Value>,
    ) {
        let (mut definitions, mut uses) = (Vec::new(), Vec::new());
        for &block in &function.layout {
            let (body, start) = (&function.blocks[block], points.starts[block]);
            definitions.extend(
                body.params
                    .iter()
                    .filter(|&&param| carriers[param] != param)
                    .map(|&param| (param, block, start + 1)),
            );
            for (at, op) in (start + 4..).step_by(4).zip(&body.ops) {
                let copied = |value: Value| {
                    op.args.iter().enumerate().all(|(index, arg)| {
                        arg.value() != Some(value) || target.ties(op).any(|tie| tie.1 == index)
                    })
                };
                let end = |value: Value| {
                    at + if copied(value) && op.guard.is_none_or(|guard| guard.value != value) {
                        1
                    } else {
                        2
                    }
                };
                uses.extend(
                    op.uses()
                        .filter(|value| self.ranges.contains_key(value))
                        .map(|value| (value, (block, end(value)))),
                );
                definitions.extend(
                    op.results
                        .iter()
                        .filter(|result| self.ranges.contains_key(result))
                        .map(|&result| (result, block, at + 2)),
                );
            }
        }
        let uses = Groups::new(&uses);
        let mut entered = SecondaryMap::<BlockId, Option<Value>>::new();
        for (value, home, defined) in definitions {
            let mut pending = uses[value].to_vec();
            let ranges = self.ranges.entry(value).or_default();
            insert(ranges, defined, (defined + 1, value));
            while let Some((block, end)) = pending.pop() {
                insert(
                    ranges,
                    if block == home { defined } else { points.starts[block] },
                    (end, value),
                );
                if block != home && entered[block].replace(value) != Some(value) {
                    pending.extend(&points.entries[block]);
                }
            }
        }
    }

    pub fn leader(&mut self, mut value: Value) -> Value {
        let first = value;
        while let Some(next) = self.leaders[value] {
            value = next;
        }
        if first != value {
            self.leaders[first] = Some(value);
        }
        value
    }

    pub fn coalesce(&mut self) {
        let mut copies = std::mem::take(&mut self.copies);
        copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, to, from) in copies {
            let mut pair = [self.leader(to), self.leader(from)];
            pair.sort_by_key(|leader| self.ranges[leader].len());
            let [small, large] = pair;
            if small != large && !conflict(&self.ranges[&small], &self.ranges[&large]) {
                let moved = self.ranges.remove(&small).unwrap_or_default();
                let kept = self.ranges.entry(large).or_default();
                moved.into_iter().for_each(|(start, range)| insert(kept, start, range));
                self.leaders[small] = Some(large);
            }
        }
    }
}

fn overlapping(
    ranges: &Ranges,
    start: u32,
    end: u32,
) -> impl Iterator<Item = (u32, (u32, Value))> + '_ {
    ranges
        .range(..end)
        .rev()
        .map(|(&start, &range)| (start, range))
        .take_while(move |(_, range)| range.0 > start)
}

fn conflict(small: &Ranges, large: &Ranges) -> bool {
    small.iter().any(|(&start, &(end, value))| {
        overlapping(large, start, end).any(|(_, other)| other.1 != value)
    })
}

/// Adds a range, absorbing those that it overlaps, which hold the same value.
fn insert(ranges: &mut Ranges, mut start: u32, (mut end, value): (u32, Value)) {
    loop {
        let Some((first, (last, _))) = overlapping(ranges, start, end).next() else { break };
        ranges.remove(&first);
        (start, end) = (start.min(first), end.max(last));
    }
    ranges.insert(start, (end, value));
}
