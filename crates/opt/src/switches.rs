//! Lowers each `switch` to a tree of compares whose leaves are short chains of tests, bit tests or
//! jump tables (after Hennessy and Mendelsohn, Software: Practice and Experience 12(9), 1982).

use vliw_cfg::{EdgeRef, edges, split_edge};
use vliw_ir::{BlockId, Builder, Edge, Function, Guard, Op, Opcode, Operand, Type};

/// A wide machine makes this many tests at once, so a chain of them is faster than a tree.
const LONGEST_CHAIN: usize = 4;
/// An indirect jump waits for a load and a branch register; a few levels of compares do not.
const SMALLEST_TABLE: usize = 17;
/// The most table entries for each range of cases.
const SPARSEST_TABLE: u64 = 8;
/// The fewest ranges that a bit test must replace.
const SMALLEST_BIT_TEST: usize = 4;

/// Consecutive unsigned case values with one destination. The edge's probability is their weight.
struct Cases {
    low: u64,
    high: u64,
    edge: Edge,
}

/// A block that must dispatch on `cases`, knowing that the value lies within `low..=high`.
struct Task<'a> {
    block: BlockId,
    cases: &'a [Cases],
    low: u64,
    high: u64,
    /// Its share of the default edge's weight.
    missing: f32,
}

struct Lowering<'a> {
    builder: Builder<'a>,
    value: Operand,
    ty: Type,
    default: Edge,
}

/// Removes every `switch`, using `jumptable` only if `jump_tables` allows it.
pub fn lower_switches(function: &mut Function, jump_tables: bool) {
    if !function.ops().any(|op| op.opcode == Opcode::Switch) {
        return;
    }
    vliw_loops::update_frequencies(function);
    for block in function.layout.clone() {
        if let Some(switch) = function.blocks[block].ops.pop_if(|op| op.opcode == Opcode::Switch) {
            lower(function, block, &switch, jump_tables);
        }
    }
    crate::basic_blocks::split_at_exits(function);
    clear_table_arguments(function);
    vliw_cfg::remove_unreachable(function);
    vliw_loops::update_frequencies(function);
}

/// Moves the arguments of jump tables' edges into blocks of their own, one for each distinct edge.
pub fn clear_table_arguments(function: &mut Function) {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let ops = &function.blocks[block].ops;
        let in_table = |at: &EdgeRef| ops[at.op].opcode == Opcode::JumpTable;
        if ops.last().is_none_or(|op| op.opcode != Opcode::JumpTable) {
            continue;
        }
        let loaded = edges(function, block).filter(|(_, edge)| !edge.args.is_empty());
        let loaded: Vec<EdgeRef> = loaded.map(|(at, _)| at).filter(in_table).collect();
        let mut made = rustc_hash::FxHashMap::default();
        for at in loaded {
            let key = (at.get(function).block, at.get(function).args.clone());
            let middle = *made.entry(key).or_insert_with(|| split_edge(function, at));
            let edge = at.get_mut(function);
            (edge.block, edge.args) = (middle, Vec::new());
        }
    }
}

fn lower(function: &mut Function, block: BlockId, switch: &Op, jump_tables: bool) {
    let (value, ty, default) = (switch.args[0], switch.ty, switch.edges[0].clone());
    let cases = ranges(switch);
    let missing = weight(&default);
    let mut tasks = vec![Task { block, cases: &cases, low: 0, high: ty.mask(), missing }];
    let builder = Builder { line: switch.line, ..Builder::new(function) };
    let mut lowering = Lowering { builder, value, ty, default };
    while let Some(task) = tasks.pop() {
        let count = task.cases.len();
        let span = task.cases.last().map_or(0, |last| last.high - task.cases[0].low);
        let word = lowering.builder.function.pointer.bits().into();
        if count >= SMALLEST_BIT_TEST && span < word && has_one_destination(task.cases) {
            lowering.bit_test(&task, span);
        } else if count <= LONGEST_CHAIN {
            lowering.chain(&task);
        } else if jump_tables && count >= SMALLEST_TABLE && span < count as u64 * SPARSEST_TABLE {
            lowering.table(&task, span);
        } else {
            tasks.extend(lowering.halve(&task));
        }
        lowering.builder.finish(task.block);
    }
}

fn weight(edge: &Edge) -> f32 {
    edge.probability.unwrap_or(0.0).max(1e-6)
}

fn total_weight(cases: &[Cases]) -> f32 {
    cases.iter().map(|cases| weight(&cases.edge)).sum()
}

fn same_destination(a: &Edge, b: &Edge) -> bool {
    a.block == b.block && a.args == b.args
}

fn has_one_destination(cases: &[Cases]) -> bool {
    cases.iter().all(|other| same_destination(&other.edge, &cases[0].edge))
}

/// The cases that differ from the default, sorted and merged. Of equal values the first counts.
fn ranges(switch: &Op) -> Vec<Cases> {
    let values = switch.args[1..].iter().filter_map(|case| case.bits());
    let mut cases: Vec<Cases> = values
        .zip(&switch.edges[1..])
        .map(|(value, edge)| Cases { low: value, high: value, edge: edge.clone() })
        .collect();
    cases.sort_by_key(|cases| cases.low);
    cases.dedup_by_key(|cases| cases.low);
    cases.retain(|cases| !same_destination(&cases.edge, &switch.edges[0]));
    cases.dedup_by(|next, run| {
        let continues = next.low - 1 == run.high && same_destination(&next.edge, &run.edge);
        if continues {
            run.high = next.high;
            run.edge.probability = Some(weight(&run.edge) + weight(&next.edge));
        }
        continues
    });
    cases
}

impl Lowering<'_> {
    fn with_number(&mut self, opcode: Opcode, operand: Operand, number: u64) -> Operand {
        self.builder.binary_int(opcode, self.ty, operand, number as i64)
    }

    fn offset_from(&mut self, low: u64) -> Operand {
        match low {
            0 => self.value,
            _ => self.with_number(Opcode::Add, self.value, low.wrapping_neg()),
        }
    }

    fn jump(&mut self, condition: Option<Operand>, edge: &Edge, probability: f32) {
        let op = self.builder.jump(edge.block, edge.args.clone());
        op.guard = condition.and_then(Operand::value).map(Guard::when);
        op.edges[0].probability = Some(probability.clamp(0.0, 1.0));
    }

    /// Tests the likeliest cases first. Where the cases cover the range, the last needs no test.
    fn chain(&mut self, task: &Task) {
        let covered: u128 = task.cases.iter().map(|c| u128::from(c.high - c.low) + 1).sum();
        let mut order: Vec<&Cases> = task.cases.iter().collect();
        order.sort_by(|a, b| weight(&b.edge).total_cmp(&weight(&a.edge)));
        let last = order.pop_if(|_| covered > u128::from(task.high - task.low));
        let mut remaining = total_weight(task.cases) + last.map_or(task.missing, |_| 0.0);
        for cases in order {
            let condition = if cases.low == cases.high {
                self.with_number(Opcode::Eq, self.value, cases.low)
            } else {
                let offset = self.offset_from(cases.low);
                self.with_number(Opcode::Ule, offset, cases.high - cases.low)
            };
            self.jump(Some(condition), &cases.edge, weight(&cases.edge) / remaining);
            remaining = (remaining - weight(&cases.edge)).max(f32::MIN_POSITIVE);
        }
        let last = last.map_or(&self.default, |cases| &cases.edge).clone();
        self.jump(None, &last, 1.0);
    }

    /// Leaves for the default unless the value is among the `span + 1` from the first case on.
    /// Returns its distance from that case, as wide as a pointer.
    fn checked_index(&mut self, task: &Task, span: u64) -> Operand {
        let offset = self.offset_from(task.cases[0].low);
        if span < task.high - task.low {
            let outside = self.with_number(Opcode::Ugt, offset, span);
            let chance = task.missing / 2.0 / (task.missing + total_weight(task.cases));
            self.jump(Some(outside), &self.default.clone(), chance);
        }
        let pointer = self.builder.function.pointer;
        match self.ty.bits().cmp(&pointer.bits()) {
            std::cmp::Ordering::Less => {
                self.builder.convert(Opcode::Zext, self.ty, pointer, offset)
            }
            std::cmp::Ordering::Equal => offset,
            _ => self.builder.convert(Opcode::Trunc, self.ty, pointer, offset),
        }
    }

    fn bit_test(&mut self, task: &Task, span: u64) {
        let (index, word) = (self.checked_index(task, span), self.builder.function.pointer);
        let values = task.cases.iter().flat_map(|cases| cases.low..=cases.high);
        let set = values.fold(0, |set, value| set | 1 << (value - task.cases[0].low));
        let shifted = self.builder.binary(Opcode::LShr, word, Operand::Const(word, set), index);
        let bit = self.builder.binary_int(Opcode::And, word, shifted, 1);
        let member = self.builder.binary_int(Opcode::Ne, word, bit, 0);
        let hits = total_weight(task.cases);
        self.jump(Some(member), &task.cases[0].edge, hits / (hits + task.missing / 2.0));
        self.jump(None, &self.default.clone(), 1.0);
    }

    fn table(&mut self, task: &Task, span: u64) {
        let index = self.checked_index(task, span);
        let total = total_weight(task.cases);
        let hole = Edge { probability: Some(0.0), ..self.default.clone() };
        let mut entries = vec![hole; span as usize + 1];
        for cases in task.cases {
            let share = weight(&cases.edge) / total / (cases.high - cases.low + 1) as f32;
            let [first, last] = [cases.low, cases.high].map(|n| (n - task.cases[0].low) as usize);
            entries[first..=last].fill(Edge { probability: Some(share), ..cases.edge.clone() });
        }
        let pointer = self.builder.function.pointer;
        self.builder.push(Opcode::JumpTable, pointer, &[index]).edges = entries;
    }

    fn halve<'t>(&mut self, task: &Task<'t>) -> [Task<'t>; 2] {
        let (below, above) = task.cases.split_at(task.cases.len() / 2);
        let (pivot, missing) = (above[0].low, task.missing / 2.0);
        let [left, right] = [(); 2].map(|()| self.builder.function.add_block());
        let is_below = self.with_number(Opcode::Ult, self.value, pivot);
        let chance = (total_weight(below) + missing) / (total_weight(task.cases) + task.missing);
        self.jump(Some(is_below), &Edge::new(left, Vec::new()), chance);
        self.jump(None, &Edge::new(right, Vec::new()), 1.0);
        [
            Task { block: right, cases: above, low: pivot, high: task.high, missing },
            Task { block: left, cases: below, low: task.low, high: pivot - 1, missing },
        ]
    }
}
