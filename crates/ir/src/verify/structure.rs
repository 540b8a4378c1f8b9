//! The rules on the shape of blocks and operations.

use super::{Check, Verifier, ensure};
use crate::{Block, BlockId, EntitySet, Op, Opcode, Operand, Properties, SourceError, Value};
use rustc_hash::FxHashSet;

impl Verifier<'_> {
    pub(super) fn structure(self) -> Result<(), SourceError> {
        let mut laid_out = EntitySet::new();
        self.whole(self.layout(&mut laid_out))?;
        self.whole(self.signature())?;
        self.each_op(|op| {
            op.uses().chain(op.results.iter().copied()).try_for_each(|value| self.value(value))?;
            op.operands().try_for_each(|operand| self.operand(operand, &laid_out))?;
            self.edges(op, &laid_out)?;
            self.shape(op)
        })?;
        self.function.layout.iter().try_for_each(|&id| self.block(&self.function.blocks[id]))?;
        if self.function.properties.is_empty() { self.assignments() } else { Ok(()) }
    }

    fn layout(self, laid_out: &mut EntitySet<BlockId>) -> Check {
        ensure!(!self.function.layout.is_empty(), "the function has no blocks");
        for &id in &self.function.layout {
            let block =
                self.function.blocks.get(id).ok_or_else(|| format!("{id} does not exist"))?;
            ensure!(laid_out.insert(id), "{id} is in the layout twice");
            ensure!(!block.ops.is_empty(), "{id} is empty");
            block.params.iter().try_for_each(|&param| self.value(param))?;
        }
        Ok(())
    }

    fn signature(self) -> Check {
        let function = self.function;
        let (params, types) = (&function.blocks[function.entry()].params, &function.param_types);
        ensure!(function.restrict.len() == types.len(), "`restrict` does not match the parameters");
        let pointer = self.module.map_or(function.pointer, |module| module.pointer);
        ensure!(function.pointer == pointer, "the pointer type is not the module's");
        if !self.claims(Properties::SELECTED) {
            ensure!(params.len() == types.len(), "each parameter needs a name, as in `n: i32`");
            for (&param, &ty) in params.iter().zip(types) {
                self.agrees(param.into(), ty, format_args!("parameter {param}"))?;
            }
        }
        Ok(())
    }

    fn value(self, value: Value) -> Check {
        let data =
            self.function.values.get(value).ok_or_else(|| format!("{value} does not exist"))?;
        let (selected, allocated) = (Properties::SELECTED, Properties::ALLOCATED);
        ensure!(data.file.is_some() || !self.claims(selected), "{value} has no register file");
        ensure!(data.reg.is_some() || !self.claims(allocated), "{value} has no register");
        Ok(())
    }

    fn operand(self, operand: Operand, laid_out: &EntitySet<BlockId>) -> Check {
        match operand {
            Operand::Const(ty, bits) => ensure!(bits <= ty.mask(), "{bits:#x} overflows {ty}"),
            Operand::Slot(id) => ensure!(self.function.slots.is_valid(id), "{id} does not exist"),
            Operand::Label(_) | Operand::Table(_) | Operand::Frame(..)
                if !self.claims(Properties::SELECTED) =>
            {
                return Err("`&` operands are only for machine code".to_owned());
            }
            Operand::Label(id) => ensure!(laid_out.contains(id), "{id} is not in the layout"),
            _ => {}
        }
        Ok(())
    }

    fn edges(self, op: &Op, laid_out: &EntitySet<BlockId>) -> Check {
        for edge in &op.edges {
            ensure!(laid_out.contains(edge.block), "{} is not in the layout", edge.block);
            ensure!(edge.block != self.function.entry(), "an edge leads to the entry block");
            let wanted = self.function.blocks[edge.block].params.len();
            count("argument", edge.args.len(), wanted)?;
        }
        Ok(())
    }

    fn shape(self, op: &Op) -> Check {
        let selected = self.claims(Properties::SELECTED);
        ensure!(op.place.is_some() || !self.claims(Properties::SCHEDULED), "there is no place");
        ensure!(op.otherwise.is_none() || selected, "`otherwise` is only for machine code");
        if op.instr().is_some() {
            let is_custom = op.results.len() == 1 && op.edges.is_empty() && op.access.is_none();
            ensure!(selected || is_custom, "the function is not marked `selected`");
            return Ok(());
        }
        let (results, edges) = match op.opcode {
            Opcode::Call => (op.results.len(), 0),
            opcode if opcode.is_estimate() => (2, 0),
            Opcode::Jump => (0, 1),
            Opcode::Switch => (0, op.args.len()),
            Opcode::JumpTable => (0, op.edges.len().max(1)),
            Opcode::Store | Opcode::Return | Opcode::Trap => (0, 0),
            _ => (1, 0),
        };
        count("result", op.results.len(), results)?;
        count("edge", op.edges.len(), edges)?;
        let operands = match op.opcode {
            Opcode::Jump | Opcode::Return if selected => op.args.len(),
            Opcode::Return => self.function.result_types.len(),
            opcode => opcode.arity().unwrap_or(op.args.len().max(1)),
        };
        count("operand", op.args.len(), operands)?;
        self.details(op)
    }

    fn details(self, op: &Op) -> Check {
        let accesses = matches!(op.opcode, Opcode::Load | Opcode::Store);
        ensure!(op.access.is_some() == accesses, "exactly loads and stores have an access");
        let aligned = op.access.is_none_or(|access| access.align.is_power_of_two());
        ensure!(aligned, "the alignment is not a power of two");
        let named = op.named_args.is_none_or(|named| usize::from(named) < op.args.len());
        ensure!(named, "there are more named arguments than arguments");
        ensure!(op.opcode != Opcode::VaStart || self.function.variadic, "there is no `...`");
        if op.opcode == Opcode::Switch {
            let mut cases = FxHashSet::default();
            for case in &op.args[1..] {
                let bits = case.bits().ok_or("a case must be a constant")?;
                ensure!(cases.insert(bits), "case {} appears twice", op.ty.signed(bits));
            }
        }
        Ok(())
    }

    fn block(self, block: &Block) -> Result<(), SourceError> {
        let fail = |op: &Op, message: &str| self.at(op, Err(message.to_owned()));
        // Operations may follow an exit in its own wide instruction and in its delay slots.
        if block.is_scheduled() {
            let cycle = |op: &Op| op.place.map(|place| place.cycle);
            let early = block.ops.array_windows().find(|[a, b]| cycle(a) > cycle(b));
            return early.map_or(Ok(()), |[_, op]| fail(op, "the cycles are out of order"));
        }
        if let Some([_, dead]) = block.ops.array_windows().find(|[op, _]| op.always_exits()) {
            return fail(dead, "control cannot reach an operation without a label");
        }
        match block.ops.last() {
            Some(last) if !last.always_exits() && last.instr().is_none() => {
                fail(last, "the block does not end with an unguarded exit")
            }
            _ => Ok(()),
        }
    }

    fn assignments(self) -> Result<(), SourceError> {
        let function = self.function;
        let assigned = function.assigned_values();
        self.each_op(|op| {
            for value in op.uses().filter(|&value| function.values[value].reg.is_none()) {
                ensure!(assigned.contains(value), "{value} is never assigned");
            }
            Ok(())
        })
    }
}

fn count(noun: &str, found: usize, wanted: usize) -> Check {
    let plural = if wanted == 1 { "" } else { "s" };
    ensure!(found == wanted, "expected {wanted} {noun}{plural}, found {found}");
    Ok(())
}
