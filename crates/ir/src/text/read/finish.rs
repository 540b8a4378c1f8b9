//! Turns a typed draft into a function.

use super::draft::{Draft, DraftOp, Origin};
use super::infer::Types;
use super::{Reader, Result};
use crate::text::{implied_access, natural_alignment};
use crate::{BlockId, EntityRef, Flags, Function, Op, Opcode, Operand, Value, ValueData};
use rustc_hash::FxHashSet;
use std::mem::take;

/// What each of a draft's variables and blocks becomes.
struct Renaming {
    operands: Vec<Operand>,
    blocks: Vec<BlockId>,
}

impl Renaming {
    fn value(&self, variable: Value) -> Value {
        self.operands[variable.index()].value().expect("only operands can be literals")
    }

    fn apply(&self, op: &mut Op) {
        for operand in op.operands_mut() {
            match *operand {
                Operand::Value(variable) => *operand = self.operands[variable.index()],
                Operand::Label(block) => *operand = Operand::Label(self.blocks[block.index()]),
                _ => {}
            }
        }
        let guard = op.guard.as_mut().map(|guard| &mut guard.value);
        for variable in op.results.iter_mut().chain(guard).chain(&mut op.otherwise) {
            *variable = self.value(*variable);
        }
        op.edges.iter_mut().for_each(|edge| edge.block = self.blocks[edge.block.index()]);
    }
}

/// The number in a name like `v12`.
fn number_in(name: &str, prefix: &str) -> Option<usize> {
    let digits = name.strip_prefix(prefix)?;
    let number: u32 = digits.parse().ok()?;
    (digits == "0" || !digits.starts_with('0')).then_some(number as usize)
}

/// Whether `op` only extends an index that already has the pointer's width.
fn is_needless(op: &DraftOp, types: &Types) -> bool {
    let type_of = |value: Value| types.variables[value.index()];
    op.in_address
        && op.op.opcode == Opcode::Sext
        && op.op.args[0].value().map(type_of) == Some(type_of(op.op.result()))
}

impl Reader<'_> {
    pub(super) fn finish(&mut self, mut draft: Draft, types: &Types) -> Result<Function> {
        let operands = self.make_values(&mut draft, types)?;
        let renaming = Renaming { operands, blocks: self.make_blocks(&mut draft)? };
        if let Some(last) = draft.ops().filter_map(|op| op.id).max() {
            draft.function.reserve_op_id(last);
        }
        let Draft { mut function, mut blocks, layout, has_source, .. } = draft;
        let (mut op_types, mut line) = (types.ops.iter(), 0);
        for written in layout {
            let (id, written) = (renaming.blocks[written.index()], take(&mut blocks[written]));
            let mut ops = Vec::with_capacity(written.ops.len());
            for (mut new, &op_types) in written.ops.into_iter().zip(&mut op_types) {
                (new.op.ty, new.op.from) = op_types;
                line = new.source_line.unwrap_or(if has_source { line } else { new.op.line });
                if !is_needless(&new, types) {
                    let mut op = Op { line, ..self.complete(new, &mut function, types)? };
                    renaming.apply(&mut op);
                    ops.push(op);
                }
            }
            let block = &mut function.blocks[id];
            block.params = written.params.iter().map(|&param| renaming.value(param)).collect();
            block.frequency = written.frequency.unwrap_or(block.frequency);
            block.pipelined_from = written.pipelined_from.map(|from| renaming.blocks[from.index()]);
            (block.ops, block.kernel) = (ops, written.kernel);
            function.layout.push(id);
        }
        Ok(function)
    }

    /// Fills in the fields that depend on the operation's type.
    fn complete(&self, new: DraftOp, function: &mut Function, types: &Types) -> Result<Op> {
        let mut op = Op { id: new.id.unwrap_or_else(|| function.new_op_id()), ..new.op };
        let steps_pointer = match (new.ty, op.args.first()) {
            (Some(written), _) => written.is_pointer,
            (None, Some(&Operand::Value(base))) => !types.numbers.contains(base),
            (None, base) => matches!(base, Some(Operand::Symbol(..) | Operand::Slot(_))),
        };
        if op.opcode == Opcode::Add && op.ty == function.pointer && steps_pointer {
            op.flags |= Flags::POINTER;
        }
        if new.in_address && op.opcode == Opcode::Sext && op.from.bits() > op.ty.bits() {
            op.opcode = Opcode::Trunc;
        }
        if let Some(bytes) = new.bytes.or(implied_access(&op).map(|access| access.bytes)) {
            let access = op.access.get_or_insert_default();
            (access.bytes, access.align) = (bytes, new.align.unwrap_or(natural_alignment(bytes)));
        } else if op.access.is_some() || new.align.is_some() {
            let message = "facts about memory need a load, a store or the attribute `bytes`";
            return Err(self.cursor.error_at(op.line, message));
        }
        Ok(op)
    }

    /// Gives each thing the number it asks for, and the others the lowest that are free.
    /// Also returns how many numbers that spans.
    fn assign(&mut self, wishes: &[Option<usize>], line: u32) -> Result<(Vec<usize>, usize)> {
        let taken: FxHashSet<usize> = wishes.iter().flatten().copied().collect();
        let mut free = (0..).filter(|number| !taken.contains(number));
        let numbers: Vec<_> =
            wishes.iter().filter_map(|wish| wish.or_else(|| free.next())).collect();
        let span = numbers.iter().max().map_or(0, |last| last + 1);
        self.skip((span - numbers.len()) as u64, line)?;
        Ok((numbers, span))
    }

    fn make_values(&mut self, draft: &mut Draft, types: &Types) -> Result<Vec<Operand>> {
        let mut operands = vec![None; draft.variables.len()];
        for (value, variable) in &draft.variables {
            if let Origin::Literal(literal) = variable.origin {
                let constant = literal.at(types.variables[value.index()]);
                let located = |message| self.cursor.error_at(variable.line, message);
                operands[value.index()] = Some(constant.map_err(located)?);
            }
        }
        let needless = draft.ops().filter(|op| is_needless(op, types));
        let aliases: Vec<_> = needless.map(|new| (new.op.result(), new.op.args[0])).collect();
        aliases.iter().for_each(|&(alias, index)| operands[alias.index()] = Some(index));
        let kept: Vec<Value> =
            draft.variables.keys().filter(|value| operands[value.index()].is_none()).collect();
        let wish = |&value: &Value| match draft.variables[value].origin {
            Origin::Named(name) => number_in(name, "v"),
            _ => None,
        };
        let (numbers, span) = self.assign(&Vec::from_iter(kept.iter().map(wish)), draft.line)?;
        let mut owners = vec![None; span];
        kept.iter().zip(numbers).for_each(|(&variable, number)| owners[number] = Some(variable));
        for owner in owners {
            let value = make_value(draft, owner, types);
            owner.inspect(|variable| operands[variable.index()] = Some(value.into()));
        }
        for (alias, index) in aliases {
            operands[alias.index()] = index.value().and_then(|index| operands[index.index()]);
        }
        Ok(operands.into_iter().flatten().collect())
    }

    fn make_blocks(&mut self, draft: &mut Draft) -> Result<Vec<BlockId>> {
        // The block before a label that names the entry is gone, and takes no number.
        let dropped = usize::from(draft.layout[0].index() != 0);
        let wishes =
            draft.blocks.values().skip(dropped).map(|block| number_in(block.name, "block"));
        let (numbers, span) = self.assign(&Vec::from_iter(wishes), draft.line)?;
        while draft.function.blocks.len() < span {
            draft.function.add_block();
        }
        draft.function.layout.clear();
        Ok(std::iter::repeat_n(0, dropped).chain(numbers).map(BlockId::new).collect())
    }
}

/// Appends the value for `owner`, or an unused one.
fn make_value(draft: &mut Draft, owner: Option<Value>, types: &Types) -> Value {
    let function = &mut draft.function;
    let Some(owner) = owner else { return function.new_value(function.pointer) };
    let (variable, ty) = (&draft.variables[owner], types.variables[owner.index()]);
    match (variable.origin, variable.file) {
        (Origin::Register(reg), Some(file)) => function.register(reg, file, ty),
        (_, file) => function.values.push(ValueData { ty, file, reg: None }),
    }
}
