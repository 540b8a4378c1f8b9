//! The control flow that unrolling and unroll-and-jam share. A new loop runs whole groups of trips;
//! the original runs the odd ones, or all of them when they are few or a test fails.

use super::copy::{Names, assign};
use super::edit::{back_edge, defined_in, last_edge};
use super::expand::Expander;
use super::overlap::{Test, any_fails};
use crate::basic_blocks::append_jump;
use vliw_ir::{BlockId, Builder, EntitySet, Function, Guard, Opcode, Operand, Type, Value};
use vliw_loops::{Atom, LoopId, Polynomial, Trips};

/// A loop that ends in `if p goto header; goto exit`, with the numbers that its preheader computes.
pub struct Grouping {
    pub factor: u32,
    pub blocks: Vec<BlockId>,
    entry: BlockId,
    /// All trips, the groups among them, and the odd trips.
    counts: [Operand; 3],
    declined: Value,
}

/// The new loop, whose last block has no exit yet.
pub struct Grouped {
    pub header: BlockId,
    pub latch: BlockId,
    /// The names in the last trip of a group.
    pub names: Names,
}

/// How often each way is expected to be taken.
pub struct Odds {
    pub trips: f32,
    pub declined: f32,
}

/// Whether the count is never the zero that stands for one more than the largest word.
pub fn can_group(trips: &Trips, word: Type) -> bool {
    trips.most < u64::MAX || word == Type::I64
}

impl Grouping {
    /// `factor` is a power of two, and `least` no smaller.
    pub fn new(
        expander: &mut Expander,
        id: LoopId,
        count: &Polynomial,
        [factor, least]: [u32; 2],
        mut tests: Vec<Test>,
    ) -> Option<Grouping> {
        let evolution = &mut expander.evolution;
        let groups = evolution.divide(count.clone(), factor.into(), &Default::default());
        let odd = evolution
            .intern(Atom::Apply(Opcode::And, count.clone(), i64::from(factor - 1).into()))
            .into();
        let (blocks, entry) = (evolution.loops.blocks(id).to_vec(), evolution.preheader(id)?);
        tests.push(Test(Opcode::Ult, count.clone(), i64::from(least).into()));
        let declined = any_fails(expander, id, &tests)?;
        let counts = [count, &groups, &odd].map(|form| expander.value_before(id, form));
        Some(Grouping { factor, blocks, entry, counts, declined })
    }

    pub fn latch(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }

    /// Joins the two loops. Values that are `read_outside` get a second definition.
    pub fn connect(
        &self,
        function: &mut Function,
        new: Grouped,
        odds: Odds,
        read_outside: &EntitySet<Value>,
    ) {
        let (header, latch, word) = (self.blocks[0], self.latch(), function.pointer);
        let [all, groups, odd] = self.counts;
        // A nest keeps its own exit test, since its count may be valid only if the tests pass.
        let recounts = header == latch;
        let with = |args: &[Operand], count: Operand| {
            args.iter().copied().chain(recounts.then_some(count)).collect()
        };
        let nexts = new.names.operands(&back_edge(function, latch).args);
        let after = function.add_block();
        let repeat = 1.0 - 1.0 / (odds.trips / self.factor as f32).max(1.0);
        count_down(function, (new.header, new.latch), nexts.clone(), repeat);
        append_jump(function, new.latch, after, Vec::new());

        for &block in &self.blocks {
            for value in defined_in(function, block, read_outside) {
                assign(function, after, value, new.names.value(value).into());
            }
        }
        let exit = last_edge(function, latch).clone();
        let mut builder = Builder::new(function);
        let remains = builder.op(Opcode::Ne, word, &[odd, Operand::int(word, 0)]);
        builder.jump_if(Guard::when(remains), header, with(&nexts, odd)).edges[0].probability =
            Some(0.5);
        builder.finish(after);
        append_jump(function, after, exit.block, exit.args.clone());

        let back = back_edge(function, latch);
        let repeat = back.probability.filter(|_| odds.declined >= 0.25).unwrap_or(0.5);
        back.probability = Some(repeat);
        if recounts {
            let args = std::mem::take(&mut back.args);
            let length = function.blocks[latch].ops.len();
            function.blocks[latch].ops.truncate(length - 2);
            count_down(function, (header, latch), args, repeat);
            append_jump(function, latch, exit.block, exit.args);
        }

        let firsts = std::mem::take(&mut last_edge(function, self.entry).args);
        function.blocks[self.entry].ops.pop();
        let mut builder = Builder::new(function);
        builder.jump_if(Guard::when(self.declined), header, with(&firsts, all)).edges[0]
            .probability = Some(odds.declined);
        builder.finish(self.entry);
        append_jump(function, self.entry, new.header, [firsts, vec![groups]].concat());
    }
}

/// Gives a loop a last parameter that counts its trips, and its back edge.
fn count_down(
    function: &mut Function,
    (header, latch): (BlockId, BlockId),
    mut nexts: Vec<Operand>,
    chance: f32,
) {
    let word = function.pointer;
    let left = function.add_param(header, word);
    let mut builder = Builder::new(function);
    let fewer = builder.binary_int(Opcode::Add, word, left, -1);
    let goes_on = builder.op(Opcode::Ne, word, &[fewer, Operand::int(word, 0)]);
    nexts.push(fewer);
    builder.jump_if(Guard::when(goes_on), header, nexts).edges[0].probability = Some(chance);
    builder.finish(latch);
}
