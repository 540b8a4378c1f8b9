//! One operation: `if GUARD: RESULTS = OPCODE OPERANDS -> EDGES {ATTRIBUTES}` and its short forms.

use super::draft::{Draft, DraftOp, Origin};
use super::{Reader, Result, Token};
use crate::{Guard, Op, Opcode, Operand};

impl<'a> Reader<'a> {
    pub(super) fn operation(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let mut new = DraftOp::new(Opcode::Copy, self.cursor.line());
        if self.cursor.eat("if") {
            new.op.guard = Some(self.condition(draft)?);
            if self.cursor.text() != "goto" {
                self.cursor.require(":")?;
            }
        }
        if matches!(self.cursor.text_at(1), "=" | "," | ":") {
            new.op.results = self.list(|reader| reader.definition(draft))?.into();
            self.cursor.require("=")?;
        }
        self.action(draft, &mut new)?;
        if self.cursor.eat("->") {
            new.op.edges = self.list(|reader| reader.edge(draft))?;
        }
        self.attributes(|reader, name| reader.op_attribute(name, draft, &mut new))?;
        let is_branch = new.op.opcode == Opcode::Jump && new.op.guard.is_some();
        draft.push(new);
        if is_branch && self.cursor.eat("else") {
            self.cursor.eat("goto");
            let mut jump = DraftOp::new(Opcode::Jump, self.cursor.line());
            jump.op.edges.push(self.edge(draft)?);
            draft.push(jump);
        }
        Ok(())
    }

    /// Reads `p`, `!p` or a compare.
    fn condition(&mut self, draft: &mut Draft<'a>) -> Result<Guard> {
        let negated = self.cursor.eat("!");
        let is_compare = self.cursor.peek() == Token::Word
            && !matches!(self.cursor.text_at(1), ":" | "goto" | "\n" | "");
        if !is_compare {
            return Ok(Guard { value: self.variable(draft)?, negated });
        }
        let mut compare = DraftOp::new(Opcode::Copy, self.cursor.line());
        self.opcode(&mut compare)?;
        if !compare.op.opcode.is_compare() {
            return self.cursor.fail("a condition is a variable or a compare, such as `slt i, n`");
        }
        compare.op.args = self.list(|reader| reader.operand(draft))?.into();
        let value = draft.add_variable(Origin::Temporary, compare.op.line);
        compare.op.results.push(value);
        draft.push(compare);
        Ok(Guard { value, negated })
    }

    /// Reads the opcode and operands.
    fn action(&mut self, draft: &mut Draft<'a>, new: &mut DraftOp) -> Result<()> {
        if self.cursor.text() == "address" && self.cursor.text_at(1) == "[" {
            self.cursor.advance();
            let address = self.address(draft, &new.op)?;
            new.op.args.push(address);
        } else if !new.op.results.is_empty() && self.at_lone_operand() {
            new.op.args.push(self.operand(draft)?);
        } else if self.cursor.eat("goto") {
            new.op.opcode = Opcode::Jump;
            new.op.edges.push(self.edge(draft)?);
        } else {
            self.opcode(new)?;
            self.operands(draft, &mut new.op)?;
        }
        Ok(())
    }

    fn at_lone_operand(&self) -> bool {
        match (self.cursor.peek(), self.cursor.text()) {
            (Token::Instruction, _) => false,
            (Token::Word, "bits" | "sizeof" | "undef" | "inf" | "nan" | "true" | "false") => true,
            (Token::Word, word) => self.cursor.operands_end_at(1) && !word.starts_with("vastart"),
            _ => true,
        }
    }

    fn opcode(&mut self, new: &mut DraftOp) -> Result<()> {
        if self.cursor.peek() == Token::Instruction {
            let name = &self.cursor.advance()[1..];
            let instr = self.look_up("instruction", name, |machine| machine.find_instr(name))?;
            new.op.opcode = Opcode::Target(instr);
            return Ok(());
        }
        let word = self.cursor.expect(Token::Word, "an operation")?;
        let (name, ty) = word.split_once('.').map_or((word, None), |(name, ty)| (name, Some(ty)));
        let unknown = |_| self.cursor.fail(format!("there is no operation `{name}`"));
        new.op.opcode = name.parse().or_else(unknown)?;
        let ty = ty.map(|ty| self.type_named(ty)).transpose();
        new.ty = ty.or_else(|message| self.cursor.fail(message))?;
        Ok(())
    }

    fn operands(&mut self, draft: &mut Draft<'a>, op: &mut Op) -> Result<()> {
        match op.opcode {
            Opcode::Call => return self.call(draft, op),
            Opcode::Switch | Opcode::JumpTable => return self.cases(draft, op),
            _ if self.cursor.operands_end_at(0) => return Ok(()),
            _ => {}
        }
        let mut wants_address = matches!(op.opcode, Opcode::Load | Opcode::Store);
        let args = self.list(|reader| {
            match std::mem::take(&mut wants_address) && reader.cursor.text() == "[" {
                true => reader.address(draft, op),
                false => reader.operand(draft),
            }
        })?;
        op.args = args.into();
        Ok(())
    }

    fn call(&mut self, draft: &mut Draft<'a>, op: &mut Op) -> Result<()> {
        let callee = self.operand(draft)?;
        if let Operand::Symbol(symbol, _) = callee
            && !self.defined.contains(symbol)
        {
            self.module.symbols[symbol].is_function = true;
        }
        op.args.push(callee);
        self.arguments(|reader| {
            if op.named_args.is_none() && reader.cursor.eat("...") {
                let too_many = |_| reader.cursor.fail("at most 255 arguments may precede `...`");
                op.named_args = Some(u8::try_from(op.args.len() - 1).or_else(too_many)?);
            } else {
                op.args.push(reader.operand(draft)?);
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Reads `value, default, 1 -> one, ...` or `index, zero, one, ...`.
    fn cases(&mut self, draft: &mut Draft<'a>, op: &mut Op) -> Result<()> {
        op.args.push(self.operand(draft)?);
        while self.cursor.eat(",") {
            if op.opcode == Opcode::Switch && !op.edges.is_empty() {
                op.args.push(self.operand(draft)?);
                self.cursor.require("->")?;
            }
            op.edges.push(self.edge(draft)?);
        }
        Ok(())
    }
}
