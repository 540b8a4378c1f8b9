//! Covers legal generic operations with the description's patterns.
//!
//! One forward pass gives each value its cheapest cover in every register file that can compute it,
//! as in bottom-up tree matching (Aho, Ganapathi and Tjiang, 1989), where a move between files is
//! priced like any instruction. A cover that nothing ends up reading is dead code for `tidy`.

mod carried;
mod choose;
mod frame;
mod operands;
mod pattern;
mod predicates;
mod selects;

pub use pattern::relations;

use crate::bits::Bits;
use crate::recurrences::{recurrences, will_overlap};
use crate::{Result, unsupported};
use pattern::Matcher;
use smallvec::SmallVec;
use vliw_ir::{
    BlockId, EntitySet, FileId, Flags, Function, Guard, Op, Opcode, Operand, SecondaryMap, Type,
    Value,
};
use vliw_target::{ClassId, Role, Target};

/// When a value that is carried round a loop is taken to arrive: after everything else.
const CARRIED: u32 = 100;

/// Where a generic value is defined and used.
#[derive(Clone, Copy, Default)]
struct Origin {
    block: BlockId,
    /// `None` for a block parameter.
    index: Option<u32>,
    uses: u32,
    /// The position of its last use, or `u32::MAX` if another block uses it.
    last_use: u32,
}

/// One register that holds a generic value.
#[derive(Clone, Copy)]
struct Held {
    value: Value,
    /// The price of the instructions that only this value needs.
    cost: f32,
}

/// What is known of a value of the output.
#[derive(Clone, Copy, Default)]
struct Made {
    block: Option<BlockId>,
    /// Its operation's position in that block.
    index: u32,
    /// The cycle in that block at which it would be ready if resources were no limit.
    ready: u32,
    /// Set if it is written under this guard alone.
    guard: Option<Guard>,
}

struct Cover<'a> {
    function: &'a mut Function,
    target: &'a Target,
    bits: &'a Bits,
    large_frame: bool,
    origins: &'a SecondaryMap<Value, Origin>,
    held: SecondaryMap<Value, SmallVec<[Held; 2]>>,
    /// For each generic predicate, the guards for its being true and false.
    truths: SecondaryMap<Value, Option<[Guard; 2]>>,
    /// The generic values that some instruction has as an operand.
    read: EntitySet<Value>,
    made: SecondaryMap<Value, Made>,
    block: BlockId,
    is_loop: bool,
    is_pipelined: bool,
    line: u32,
    ops: Vec<Op>,
    /// How many operations of each class the block has so far, and the cycles that it can afford.
    load: Vec<(ClassId, f32)>,
    length: f32,
    /// Simple operations in a cycle.
    width: f32,
}

pub fn cover(
    function: &mut Function,
    target: &Target,
    order: &[BlockId],
    bits: &Bits,
    lengths: &SecondaryMap<BlockId, f32>,
    large_frame: bool,
) -> Result<()> {
    let origins = find_origins(function, order);
    let mut cover = Cover {
        block: function.entry(),
        function,
        target,
        bits,
        large_frame,
        origins: &origins,
        held: SecondaryMap::new(),
        truths: SecondaryMap::new(),
        read: EntitySet::new(),
        made: SecondaryMap::new(),
        is_loop: false,
        is_pipelined: false,
        line: 0,
        ops: Vec::new(),
        load: Vec::new(),
        length: 0.0,
        width: target.issue_width() as f32,
    };
    for &block in order {
        for &param in &cover.function.blocks[block].params {
            let data = &mut cover.function.values[param];
            data.file = target.home(data.ty);
            cover.held[param].push(Held { value: param, cost: 0.0 });
        }
        let ops = &cover.function.blocks[block].ops;
        let matcher = Matcher { target, bits, origins: &origins, block, ops };
        for value in carried::far_values(cover.function, &matcher) {
            let far = target.far_multiply_add().map(|id| &target.instrs[id].results[0]);
            cover.function.values[value].file = far.and_then(|result| result.file);
        }
    }
    order.iter().try_for_each(|&block| cover.block(block, lengths[block]))?;
    cover.add_prologue_and_epilogues()
}

fn find_origins(function: &Function, order: &[BlockId]) -> SecondaryMap<Value, Origin> {
    let mut origins = SecondaryMap::<Value, Origin>::with_capacity(function.values.len());
    for &block in order {
        function.blocks[block].params.iter().for_each(|&param| origins[param].block = block);
        for (index, op) in (0..).zip(&function.blocks[block].ops) {
            for value in op.uses() {
                let origin = &mut origins[value];
                origin.uses += 1;
                origin.last_use =
                    origin.last_use.max(if origin.block == block { index } else { u32::MAX });
            }
            for &result in
                op.results.iter().filter(|&&result| function.values[result].reg.is_none())
            {
                origins[result] = Origin { block, index: Some(index), ..Origin::default() };
            }
        }
    }
    origins
}

impl Cover<'_> {
    /// The block is known to take at least `length` cycles.
    fn block(&mut self, block: BlockId, length: f32) -> Result<()> {
        self.is_loop = self.function.blocks[block].successors().any(|next| next == block);
        let generic = std::mem::take(&mut self.function.blocks[block].ops);
        let matcher = Matcher {
            target: self.target,
            bits: self.bits,
            origins: self.origins,
            block,
            ops: &generic,
        };
        self.block = block;
        self.is_pipelined = will_overlap(&generic);
        self.length = length.max(generic.len() as f32 / (self.width * 1.3));
        self.load.clear();
        self.ops.reserve(generic.len() + generic.len() / 2);
        if self.is_loop {
            self.note_carried(&matcher);
        }
        for (index, op) in (0..).zip(&generic) {
            self.line = op.line;
            self.op(&matcher, op, index)?;
        }
        self.function.blocks[block].ops = std::mem::take(&mut self.ops);
        Ok(())
    }

    /// A recurrence sets a loop's speed, so its values count as late. An induction variable's do not.
    fn note_carried(&mut self, matcher: &Matcher<'_>) {
        let cycles = recurrences(self.block, &self.function.blocks[self.block].params, matcher.ops);
        let back_edges =
            matcher.ops.iter().flat_map(|op| &op.edges).filter(|edge| edge.block == self.block);
        for edge in back_edges {
            for (&param, &arg) in self.function.blocks[self.block].params.iter().zip(&edge.args) {
                let is_invariant = |step: Operand| {
                    step.value().is_none_or(|step| self.origins[step].block != self.block)
                };
                let is_induction = matcher.definition(arg).is_none_or(|op| {
                    op.opcode == Opcode::Load
                        || (op.opcode == Opcode::Add
                            && op.args[0] == param.into()
                            && is_invariant(op.args[1]))
                });
                self.made[param] = Made {
                    block: Some(self.block),
                    index: u32::MAX,
                    ready: if is_induction || !cycles.contains_key(&param) { 0 } else { CARRIED },
                    guard: None,
                };
            }
        }
    }

    fn op(&mut self, matcher: &Matcher<'_>, op: &Op, index: u32) -> Result<()> {
        match op.opcode {
            _ if !op.edges.is_empty() => self.transfer(op),
            Opcode::Call | Opcode::Return | Opcode::Trap => self.transfer(op),
            _ if op
                .results
                .first()
                .is_some_and(|&result| self.function.values[result].ty == Type::I1) =>
            {
                self.predicate(matcher, op)
            }
            Opcode::Copy => self.fixed_copy(op),
            Opcode::Load if self.signed_load(matcher, op)? => Ok(()),
            Opcode::Sext if !self.held[op.result()].is_empty() => Ok(()),
            Opcode::Select => self.select(matcher, op, index),
            _ => self.compute(matcher, op),
        }
    }

    /// A copy to or from a machine register, or of a constant that must be in a register.
    fn fixed_copy(&mut self, op: &Op) -> Result<()> {
        let mut result = op.result();
        if self.function.values[result].reg.is_none() {
            let file = op.args[0].value().and_then(|source| self.function.values[source].file);
            result = self.function.new_value_in(op.ty, file.unwrap_or(self.target.general()));
            self.held[op.result()].push(Held { value: result, cost: 0.0 });
        }
        self.copy(result, op.ty, op.args[0], None, None)
    }

    fn transfer(&mut self, op: &Op) -> Result<()> {
        let mut op = op.clone();
        op.guard = op.guard.map(|guard| self.guard(guard));
        op.flags.remove(Flags::COUNTED);
        if matches!(op.opcode, Opcode::Call | Opcode::JumpTable)
            && !matches!(op.args[0], Operand::Symbol(_, 0))
        {
            op.args[0] = self.register(op.args[0], self.target.word, self.target.general())?.into();
        }
        for edge in &mut op.edges {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                let param = self.function.values[self.function.blocks[edge.block].params[index]];
                *arg = self
                    .register(*arg, param.ty, param.file.expect("parameters have files"))?
                    .into();
            }
        }
        self.ops.push(op);
        Ok(())
    }

    /// The machine's guard for a generic one.
    fn guard(&self, guard: Guard) -> Guard {
        self.truths[guard.value].expect("a predicate is covered before its uses")
            [usize::from(guard.negated)]
    }

    fn ready(&self, value: Value) -> u32 {
        let made = self.made[value];
        if made.block == Some(self.block) { made.ready } else { 0 }
    }

    fn file_of(&self, value: Value) -> FileId {
        self.function.values[value].file.expect("a value of the output has a file")
    }

    /// Appends an instruction. A guard that it cannot take is dropped, which a pure one allows.
    fn push(&mut self, mut op: Op, guard: Option<Guard>) -> Result<()> {
        let instr = self.target.instr(&op).expect("only instructions are pushed");
        let guard = guard.filter(|&guard| !self.run_ahead(&mut op, guard));
        if guard.is_some() && self.target.is_guardable(&op) {
            op.guard = guard;
            op.flags.set(Flags::CLEARS, instr.clearing.is_some() && op.otherwise.is_none());
        } else if guard.is_some() && (instr.may_fault || op.otherwise.is_some()) {
            return Err(unsupported(format!("guard `{}`", instr.name), self.line));
        }
        op.line = self.line;
        let inputs = op.uses().filter(|&value| Some(value) != op.otherwise);
        let start = inputs.map(|value| self.ready(value)).max().unwrap_or(0);
        let kept = op.otherwise.map_or(0, |old| self.ready(old));
        let guard =
            op.guard.filter(|_| op.otherwise.is_none() && !op.flags.contains(Flags::CLEARS));
        for (index, &result) in op
            .results
            .iter()
            .enumerate()
            .filter(|(_, result)| self.function.values[**result].reg.is_none())
        {
            let ready = kept.max(start + self.latency(self.target.producer_class(&op, index)));
            self.made[result] =
                Made { block: Some(self.block), index: self.ops.len() as u32, ready, guard };
        }
        self.ops.push(op);
        Ok(())
    }

    /// Makes `op` speculative instead of waiting for a late guard, where that needs no check.
    fn run_ahead(&self, op: &mut Op, guard: Guard) -> bool {
        let target = self.target;
        let is_free = target.speculation.as_ref().is_some_and(|own| own.marks_every_operation)
            && target.with_role(Role::Check).is_none();
        let can_defer = target.instr(op).is_some_and(|instr| {
            // A form that clears or updates its result means something under a false guard too.
            let needs_guard = instr.clearing.is_some() || target.ties(op).next().is_some();
            !instr.stores && !needs_guard && target.issue.classes[instr.class].busy.is_empty()
        });
        let is_late = || {
            op.uses().all(|value| self.ready(value) < self.ready(guard.value))
                && self.ready(guard.value) > 0
        };
        let runs_ahead = is_free
            && can_defer
            && op.otherwise.is_none()
            && !op.is_volatile()
            && !op.results.is_empty()
            && is_late();
        if runs_ahead {
            op.flags |= Flags::SPECULATIVE;
        }
        runs_ahead
    }

    fn latency(&self, class: ClassId) -> u32 {
        self.target.issue.latency(class, class, vliw_target::Use::Plain, false)
    }
}
