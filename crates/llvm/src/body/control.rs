//! Blocks, terminators, and phis as block parameters.

use super::{Body, Typed};
use crate::syntax::{Cursor, Kind, Name, Result, fail};
use crate::types::Ty;
use rustc_hash::FxHashMap;
use std::mem::{replace, take};
use vliw_ir::{BlockId, Edge, EntitySet, Function, Guard, Op, Opcode, Operand, SecondaryMap, Type};

/// A phi whose incoming values are read once the whole body is known.
struct Phi<'a> {
    block: BlockId,
    ty: Ty,
    /// Which of the block's parameters is its first part.
    position: usize,
    incoming: Cursor<'a>,
}

#[derive(Default)]
pub struct Blocks<'a> {
    /// Each block, and the line that first names it.
    by_name: FxHashMap<Name<'a>, (BlockId, u32)>,
    /// The line where each block starts, or 0 while it has not.
    lines: SecondaryMap<BlockId, u32>,
    order: Vec<BlockId>,
    pub current: Option<BlockId>,
    phis: Vec<Phi<'a>>,
}

impl Blocks<'_> {
    pub fn has_entry(&self) -> bool {
        !self.order.is_empty()
    }

    pub fn in_entry(&self) -> bool {
        self.order.len() == 1
    }
}

type EdgeArguments = FxHashMap<(BlockId, BlockId), Vec<Operand>>;

impl<'a> Body<'_, 'a> {
    fn block(&mut self, name: Name<'a>) -> BlockId {
        let (function, line) = (&mut self.emit.builder.function, self.unit.statement.line);
        let first = self.blocks.by_name.is_empty();
        let new = || (if first { function.entry() } else { function.add_block() }, line);
        self.blocks.by_name.entry(name).or_insert_with(new).0
    }

    pub(super) fn start_block(&mut self, label: Option<Name<'a>>) -> Result<()> {
        let name = self.name_or_number(label);
        let block = self.block(name);
        if replace(&mut self.blocks.lines[block], self.unit.statement.line) != 0 {
            fail!("the block `%{name}` is defined twice");
        }
        self.blocks.order.push(block);
        self.blocks.current = Some(block);
        Ok(())
    }

    pub(super) fn end_block_at_terminator(&mut self) {
        use Opcode::{Jump, Return, Switch, Trap};
        let last = self.emit.builder.ops.last();
        if last.is_some_and(|op| matches!(op.opcode, Jump | Switch | Return | Trap))
            && let Some(block) = self.blocks.current.take()
        {
            self.emit.builder.finish(block);
        }
    }

    /// Reads `label %NAME`.
    fn target(&mut self) -> Result<(Name<'a>, BlockId)> {
        self.expect("label")?;
        let name = self.unit.cursor.name(Kind::Local)?;
        let block = self.block(name);
        if block == self.emit.builder.function.entry() {
            fail!("no branch may lead to the entry block");
        }
        Ok((name, block))
    }

    fn next_target(&mut self) -> Result<BlockId> {
        self.expect(",")?;
        Ok(self.target()?.1)
    }

    pub(super) fn terminator(&mut self, word: &str) -> Result<()> {
        match word {
            "br" => self.branch(),
            "switch" => self.switch(),
            "indirectbr" => self.indirect_branch(),
            "ret" => self.leave(),
            // Only a landing pad leads here, but rustc leaves such blocks behind without one.
            "resume" => self.typed().and_then(|_| self.terminator("unreachable")),
            _ => {
                self.emit.builder.push(Opcode::Trap, self.emit.pointer, &[]);
                Ok(())
            }
        }
    }

    fn leave(&mut self) -> Result<()> {
        let value = match self.unit.cursor.text {
            "void" if !self.unit.cursor.precedes('(') => {
                self.ty().and_then(|void| self.fresh(void))?
            }
            _ => self.typed()?,
        };
        let types = value.parts.iter().map(|&part| self.emit.type_of(part));
        if !types.eq(self.emit.builder.function.result_types.iter().copied()) {
            return self.wrong_type(value.ty, "the function's result type");
        }
        self.emit.builder.ret(&value.parts);
        Ok(())
    }

    fn branch(&mut self) -> Result<()> {
        let last = if self.unit.cursor.text == "label" {
            self.target()?.1
        } else {
            let condition = self.typed()?;
            let (taken, other) = (self.next_target()?, self.next_target()?);
            match self.integer(&condition)? {
                truth if self.emit.type_of(truth) != Type::I1 => {
                    return self.wrong_type(condition.ty, "`i1`");
                }
                Operand::Value(truth) => {
                    self.emit.builder.jump_if(Guard::when(truth), taken, Vec::new());
                    other
                }
                truth => {
                    if truth.bits() == Some(0) {
                        other
                    } else {
                        taken
                    }
                }
            }
        };
        self.emit.builder.jump(last, Vec::new());
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        let value = self.typed()?;
        let (mut targets, mut cases) = (vec![self.next_target()?], Vec::new());
        self.expect("[")?;
        while !self.unit.cursor.eat("]") {
            let case = self.typed()?;
            self.check_type(case.ty, value.ty)?;
            if case.parts.iter().any(|part| part.bits().is_none()) {
                fail!("a case of a `switch` must be a number");
            }
            cases.push(case.parts);
            targets.push(self.next_target()?);
        }
        let mut args = Vec::with_capacity(targets.len());
        if self.unit.types.bits(value.ty).is_some_and(|bits| bits > 64) {
            // Switches on the number of the case that matches.
            args.push(Operand::int(Type::I32, 0));
            for (case, number) in cases.iter().zip(1..) {
                let (matches, number) = (
                    self.emit.compare(Opcode::Eq, &value.parts, case),
                    Operand::int(Type::I32, number),
                );
                args[0] = self.emit.op(Opcode::Select, &[matches, number, args[0]]);
                args.push(number);
            }
        } else {
            args.push(self.integer(&value)?);
            args.extend(cases.into_iter().flatten());
        }
        self.push_switch(&args, targets);
        Ok(())
    }

    fn push_switch(&mut self, args: &[Operand], targets: Vec<BlockId>) {
        let ty = self.emit.type_of(args[0]);
        let edges = targets.into_iter().map(|block| Edge::new(block, Vec::new()));
        self.emit.builder.push(Opcode::Switch, ty, args).edges.extend(edges);
    }

    /// The address of a block is a small number, so a computed goto is a switch. Its first target
    /// serves as the default.
    fn indirect_branch(&mut self) -> Result<()> {
        let address = self.typed()?;
        let (mut args, mut targets) = (vec![self.address(&address)?], Vec::new());
        self.expect(",")?;
        self.expect("[")?;
        let mut seen = EntitySet::new();
        while self.unit.cursor.next_item(targets.is_empty(), "]")? {
            let (name, block) = self.target()?;
            if seen.insert(block) {
                let number = self.unit.block_address(self.name, name);
                args.extend((!targets.is_empty()).then_some(number));
                targets.push(block);
            }
        }
        if targets.is_empty() {
            return self.terminator("unreachable");
        }
        self.push_switch(&args, targets);
        Ok(())
    }

    pub(super) fn phi(&mut self) -> Result<Typed> {
        self.flags()?;
        let ty = self.ty()?;
        let Some(block) = self.blocks.current.filter(|_| !self.blocks.in_entry()) else {
            fail!("the entry block cannot have a `phi`");
        };
        let position = self.emit.builder.function.blocks[block].params.len();
        let cursor = &mut self.unit.cursor;
        self.blocks.phis.push(Phi { block, ty, position, incoming: cursor.clone() });
        while cursor.text == "[" {
            cursor.skip()?;
            cursor.eat_comma();
        }
        self.block_parameter(block, ty)
    }

    fn read_incoming(&mut self, phi: Phi<'a>, arguments: &mut EdgeArguments) -> Result<()> {
        (self.unit.statement, self.unit.cursor) = (phi.incoming.clone(), phi.incoming);
        while self.unit.cursor.eat("[") {
            let parts = self.value(phi.ty)?;
            self.expect(",")?;
            let name = self.unit.cursor.name(Kind::Local)?;
            let args = arguments.entry((self.block(name), phi.block)).or_default();
            // A predecessor is listed once for each of its edges.
            if args.len() == phi.position {
                args.extend(parts);
            }
            self.expect("]")?;
            self.unit.cursor.eat_comma();
        }
        Ok(())
    }

    /// Gives each edge its arguments, and lays out the blocks that can be reached.
    pub(super) fn connect_blocks(&mut self) -> Result<()> {
        let (end, mut arguments) = (self.unit.cursor.clone(), EdgeArguments::default());
        for phi in take(&mut self.blocks.phis) {
            self.read_incoming(phi, &mut arguments)?;
        }
        self.unit.cursor = end;
        let missing = self.blocks.by_name.iter().filter(|(_, at)| self.blocks.lines[at.0] == 0);
        if let Some((line, name)) = missing.map(|(&name, at)| (at.1, name)).min() {
            return self.undefined(line, name);
        }
        let function = &mut *self.emit.builder.function;
        for &block in &self.blocks.order {
            let mut ops = take(&mut function.blocks[block].ops);
            for edge in ops.iter_mut().flat_map(|op| &mut op.edges) {
                edge.args = arguments.get(&(block, edge.block)).cloned().unwrap_or_default();
                if edge.args.len() != function.blocks[edge.block].params.len() {
                    self.unit.statement.line = self.blocks.lines[edge.block];
                    let line = self.blocks.lines[block];
                    fail!("a `phi` of this block has no value for the block at line {line}");
                }
            }
            function.blocks[block].ops = ops;
        }
        function.layout = take(&mut self.blocks.order);
        drop_unreachable(function);
        Ok(())
    }
}

fn drop_unreachable(function: &mut Function) {
    let (mut reached, mut work) = (EntitySet::new(), vec![function.entry()]);
    while let Some(block) = work.pop() {
        if reached.insert(block) {
            work.extend(function.blocks[block].successors());
        }
    }
    function.layout.retain(|&block| reached.contains(block));
}

/// Gives the operations of a branch or switch the shares of its successors.
pub fn weigh(ops: &mut [Op], shares: &[f32]) {
    match (ops, shares) {
        ([branch, _], &[taken, _]) if branch.opcode == Opcode::Jump => {
            branch.edges[0].probability = Some(taken);
        }
        ([.., switch], _)
            if switch.opcode == Opcode::Switch && switch.edges.len() == shares.len() =>
        {
            switch
                .edges
                .iter_mut()
                .zip(shares)
                .for_each(|(edge, &share)| edge.probability = Some(share));
        }
        _ => {}
    }
}
