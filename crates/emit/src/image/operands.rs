//! Turns an operation's values, frame numbers and tables into those of the image.

use super::{Argument, Flaw, Label, Operation, Storage, flaw};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_ir::{
    BlockId, EntityRef, FileId, Frame, Function, Op, OpId, Opcode, Operand, SecondaryMap, Value,
};
use vliw_target::{OperandSpec, Role, Target};

pub(super) struct Resolver<'a> {
    function: &'a Function,
    target: &'a Target,
    frame: &'a Frame,
    numbers: SecondaryMap<Value, Option<u32>>,
    virtuals: Vec<(Value, FileId)>,
    /// The number of each indirect jump's table.
    tables: FxHashMap<OpId, u32>,
    all_issued: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(function: &'a Function, target: &'a Target, frame: &'a Frame) -> Self {
        let (numbers, virtuals, tables) = Default::default();
        Resolver { function, target, frame, numbers, virtuals, tables, all_issued: true }
    }

    /// Whether the machine could issue every operation so far as it stands.
    pub fn is_finished(&self) -> bool {
        self.all_issued && self.virtuals.is_empty()
    }

    pub fn into_virtuals(self) -> Vec<(Value, FileId)> {
        self.virtuals
    }

    /// Until the blocks are laid out, the [`Label`]s of the result hold block numbers.
    pub fn operation(&mut self, op: &Op) -> Result<Operation, Flaw> {
        let specs = self.named_operands(op)?;
        let mut args = SmallVec::new();
        if let (Opcode::Jump, Some(edge)) = (op.opcode, op.edges.first()) {
            args.push(Argument::Label(Label::new(edge.block.index())));
        }
        let role = self.target.role(op);
        let has_destination = matches!(role, Some(Role::Call | Role::Jump | Role::Prepare));
        for (index, &operand) in op.args.iter().enumerate() {
            let arg = match operand {
                Operand::Symbol(symbol, 0) if index == 0 && has_destination => {
                    Argument::Entry(symbol)
                }
                _ => self.argument(operand, op.line)?,
            };
            self.all_issued &= specs.get(index).is_none_or(|spec| is_encodable(spec, arg));
            args.push(arg);
        }
        if args.is_empty() && has_destination {
            return flaw(op.line, "a transfer of control lacks its destination");
        }
        // A transfer has no slot of its own until its delay slots are filled.
        let waits = role.is_some_and(|role| self.target.with_role(role).is_some())
            && self.target.delay_slots(op) > 0
            && !op.flags.contains(vliw_ir::Flags::DELAYED);
        let slot = op.place.and_then(|place| place.slot).filter(|_| !waits);
        self.all_issued &= slot.is_some() && op.instr().is_some();
        let guard = op.guard.map(|own| Ok((self.storage(own.value, op.line)?, own.negated)));
        let guard = guard.transpose()?;
        let results = op.results.iter().map(|&value| self.storage(value, op.line));
        let results = results.collect::<Result<_, _>>()?;
        let Op { id, opcode, flags, hold, line, .. } = *op;
        Ok(Operation { id, opcode, slot, guard, flags, hold, results, args, line })
    }

    fn named_operands(&self, op: &Op) -> Result<&'a [OperandSpec], Flaw> {
        let Some(instr) = self.target.instr(op) else {
            return match self.target.role(op) {
                Some(_) => Ok(&[]),
                None => flaw(op.line, format!("`{}` has not been selected", op.opcode.name())),
            };
        };
        let (results, args) = (instr.results.len(), instr.args.len());
        if op.results.len() < results || op.args.len() < args {
            let name = &instr.name;
            return flaw(
                op.line,
                format!("`{name}` has {results} result(s) and {args} operand(s)"),
            );
        }
        Ok(&instr.args)
    }

    fn storage(&mut self, value: Value, line: u32) -> Result<Storage, Flaw> {
        let data = self.function.values[value];
        match (data.reg, data.file) {
            (Some(reg), _) => Ok(Storage::Register(reg)),
            (None, Some(file)) => {
                Ok(Storage::Virtual(*self.numbers[value].get_or_insert_with(|| {
                    self.virtuals.push((value, file));
                    self.virtuals.len() as u32 - 1
                })))
            }
            (None, None) => flaw(line, format!("{value} has no register file")),
        }
    }

    fn argument(&mut self, operand: Operand, line: u32) -> Result<Argument, Flaw> {
        Ok(match operand {
            Operand::Value(value) => Argument::Storage(self.storage(value, line)?),
            Operand::Const(_, bits) => Argument::Number(operand.signed().unwrap_or(bits as i64)),
            Operand::Symbol(symbol, offset) => Argument::Pointer(symbol, offset),
            Operand::Undef(_) => Argument::Undefined,
            Operand::Label(block) => Argument::Label(Label::new(block.index())),
            Operand::Table(id) => {
                let next = self.tables.len() as u32;
                Argument::Table(*self.tables.entry(id).or_insert(next))
            }
            Operand::Frame(number, offset) => {
                let number = self.target.frame_number(self.frame, number);
                Argument::Number(number.wrapping_add(offset.into()))
            }
            Operand::Slot(slot) => return flaw(line, format!("{slot} has no place in the frame")),
        })
    }

    /// The tables that operands have named, given where each block starts.
    pub fn tables(
        &mut self,
        start: impl Fn(BlockId) -> Result<Label, Flaw>,
    ) -> Result<Vec<Vec<Label>>, Flaw> {
        let mut tables = vec![Vec::new(); self.tables.len()];
        for op in self.function.ops().filter(|op| !op.edges.is_empty()) {
            if let Some(number) = self.tables.remove(&op.id) {
                let labels = op.edges.iter().map(|edge| start(edge.block));
                tables[number as usize] = labels.collect::<Result<_, _>>()?;
            }
        }
        match self.tables.keys().min() {
            Some(id) => flaw(0, format!("the table of {id} is used, but that jump is gone")),
            None => Ok(tables),
        }
    }
}

/// False for a label that lowering has yet to prepare, and for a register that is yet to be named.
fn is_encodable(spec: &OperandSpec, arg: Argument) -> bool {
    match arg {
        Argument::Label(_) | Argument::Entry(_) => spec.label || spec.literal,
        Argument::Undefined => spec.label,
        _ => true,
    }
}
