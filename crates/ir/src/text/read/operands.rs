//! Operands, edges and addresses.

use super::draft::{Draft, DraftOp, Origin};
use super::literal::Literal;
use super::{Reader, Result, Token, WrittenType};
use crate::{BlockId, Edge, MachineNames, Op, Opcode, Operand, Type, Value};

impl<'a> Reader<'a> {
    pub(super) fn look_up<T>(
        &self,
        kind: &str,
        name: &str,
        find: impl FnOnce(&dyn MachineNames) -> Option<T>,
    ) -> Result<T> {
        let missing = || self.cursor.fail(format!("the target has no {kind} `{name}`"));
        find(self.machine()?).map_or_else(missing, Ok)
    }

    pub(super) fn variable(&mut self, draft: &mut Draft<'a>) -> Result<Value> {
        let (line, name) = (self.cursor.line(), self.cursor.text());
        if self.cursor.peek() == Token::Register && draft.find_variable(name).is_none() {
            let (reg, file, ty) = self.look_up("register", name, |m| m.find_reg(&name[1..]))?;
            let value = draft.variable(name, line);
            let variable = &mut draft.variables[value];
            (variable.origin, variable.introduced) = (Origin::Register(reg), true);
            variable.declared = Some(WrittenType { ty, is_pointer: false });
            variable.file = Some(file);
        } else if !matches!(self.cursor.peek(), Token::Word | Token::Register)
            || matches!(name, "true" | "false" | "undef" | "inf" | "nan" | "sizeof")
        {
            return self.cursor.expected("a variable");
        }
        Ok(draft.variable(self.cursor.advance(), line))
    }

    pub(super) fn operand(&mut self, draft: &mut Draft<'a>) -> Result<Operand> {
        match self.simple_operand(draft)? {
            Operand::Symbol(symbol, _) => Ok(Operand::Symbol(symbol, self.offset()?)),
            operand => Ok(operand),
        }
    }

    fn simple_operand(&mut self, draft: &mut Draft<'a>) -> Result<Operand> {
        let line = self.cursor.line();
        if let Some(literal) = self.literal()? {
            let value = draft.add_variable(Origin::Literal(literal), line);
            let ty =
                self.literal_type()?.or(matches!(literal, Literal::Truth(_)).then_some(Type::I1));
            draft.variables[value].declared = ty.map(|ty| WrittenType { ty, is_pointer: false });
            return Ok(value.into());
        }
        match self.cursor.peek() {
            Token::Symbol | Token::QuotedSymbol => Ok(Operand::Symbol(self.symbol()?, 0)),
            Token::Word | Token::Register => Ok(self.variable(draft)?.into()),
            Token::Slot => match draft.slots.get(&self.cursor.text()[1..]) {
                Some(&slot) => self.cursor.expect(Token::Slot, "").map(|_| Operand::Slot(slot)),
                None => self.cursor.expected("a slot that is declared above"),
            },
            _ if self.cursor.eat("&") => self.machine_operand(draft),
            _ => self.cursor.expected("an operand"),
        }
    }

    /// Reads what follows `&`: a label, `table(ID)` or `frame(NUMBER + OFFSET)`.
    fn machine_operand(&mut self, draft: &mut Draft<'a>) -> Result<Operand> {
        if self.cursor.text_at(1) != "(" {
            return Ok(Operand::Label(self.target(draft)?));
        } else if self.cursor.eat("table") {
            return Ok(Operand::Table(self.parenthesised(Self::op_id)?));
        }
        self.cursor.require("frame")?;
        self.parenthesised(|reader| {
            let Ok(number) = reader.cursor.text().parse() else {
                return reader.cursor.expected("a number of the frame, such as `stack_size`");
            };
            reader.cursor.advance();
            Ok(Operand::Frame(number, reader.offset()?))
        })
    }

    fn target(&mut self, draft: &mut Draft<'a>) -> Result<BlockId> {
        let line = self.cursor.line();
        let block = draft.block(self.cursor.expect(Token::Word, "a label")?, line);
        draft.blocks[block].is_target = true;
        Ok(block)
    }

    pub(super) fn edge(&mut self, draft: &mut Draft<'a>) -> Result<Edge> {
        let mut edge = Edge::new(self.target(draft)?, Vec::new());
        if self.cursor.text() == "(" {
            edge.args = self.arguments(|reader| reader.operand(draft))?;
        }
        if self.cursor.eat("chance") {
            edge.probability = Some(self.real()?);
        }
        Ok(edge)
    }

    /// Reads `[base + scale*index + offset]`, and adds its arithmetic under the guard of `user`.
    pub(super) fn address(&mut self, draft: &mut Draft<'a>, user: &Op) -> Result<Operand> {
        self.cursor.require("[")?;
        let (mut address, mut offset) = (self.simple_operand(draft)?, 0i64);
        let pointer = self.module.pointer;
        while matches!(self.cursor.text(), "+" | "-") {
            let adds = self.cursor.advance() == "+";
            let (scale, index) = self.term(draft)?;
            let Some(index) = index else {
                offset = if adds { offset.wrapping_add(scale) } else { offset.wrapping_sub(scale) };
                continue;
            };
            let mut term = emit(draft, user, Opcode::Sext, &[index.into()]);
            if scale.count_ones() != 1 {
                term = emit(draft, user, Opcode::Mul, &[term, Operand::int(pointer, scale)]);
            } else if scale != 1 {
                let count = Operand::int(pointer, scale.trailing_zeros().into());
                term = emit(draft, user, Opcode::Shl, &[term, count]);
            }
            if !adds {
                term = emit(draft, user, Opcode::Sub, &[Operand::int(pointer, 0), term]);
            }
            address = emit(draft, user, Opcode::Add, &[address, term]);
        }
        self.cursor.require("]")?;
        Ok(match address {
            Operand::Symbol(symbol, _) => Operand::Symbol(symbol, offset),
            _ if offset == 0 => address,
            _ => emit(draft, user, Opcode::Add, &[address, Operand::int(pointer, offset)]),
        })
    }

    /// Reads a product of numbers and at most one variable.
    fn term(&mut self, draft: &mut Draft<'a>) -> Result<(i64, Option<Value>)> {
        let (mut scale, mut index) = (1i64, None);
        loop {
            if self.cursor.peek() == Token::Word
                && self.cursor.text() != "sizeof"
                && index.is_none()
            {
                index = Some(self.variable(draft)?);
            } else {
                scale = scale.wrapping_mul(self.number()?);
            }
            if !self.cursor.eat("*") {
                return Ok((scale, index));
            }
        }
    }
}

/// Adds one step of the address of `user`.
fn emit(draft: &mut Draft, user: &Op, opcode: Opcode, args: &[Operand]) -> Operand {
    let result = draft.add_variable(Origin::Temporary, user.line);
    let mut step = DraftOp::new(opcode, user.line);
    (step.op.guard, step.op.args) = (user.guard, args.into());
    step.op.results.push(result);
    step.in_address = true;
    draft.push(step);
    result.into()
}
