//! What a function does on entry and before each return: the window, the stack pointer, and the
//! special registers that it must give back.

use super::Cover;
use crate::{Result, unsupported};
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntitySet, FrameNumber, Op, Opcode, Operand, Value};
use vliw_target::Role;

impl Cover<'_> {
    pub(super) fn add_prologue_and_epilogues(&mut self) -> Result<()> {
        let written = self.written_specials();
        self.block = self.function.entry();
        self.line = self.function.blocks[self.block].ops[0].line;
        let state = self.open_window()?;
        self.move_stack(FrameNumber::NegatedStackSize)?;
        let window_state = self.target.window.as_ref().and_then(|window| window.state);
        let mut saved = Vec::new();
        for register in written {
            let is_state = self.function.values[register].reg == window_state;
            let keeper = state.filter(|_| is_state).unwrap_or_else(|| {
                self.function.new_value_in(self.target.word, self.target.general())
            });
            if Some(keeper) != state {
                self.move_whole(keeper, register)?;
            }
            saved.push((register, keeper));
        }
        let prologue = std::mem::take(&mut self.ops);
        self.function.blocks[self.block].ops.splice(..0, prologue);
        let cfg = Cfg::new(self.function);
        let spoilt: Vec<_> =
            saved.iter().map(|&(register, _)| self.spoilt_in(&cfg, register)).collect();
        self.function.layout.clone().into_iter().try_for_each(|block| {
            self.block = block;
            let owed = saved.iter().zip(&spoilt).filter(|(_, spoilt)| spoilt.contains(block));
            self.add_epilogue(&saved, &owed.map(|(&pair, _)| pair).collect::<Vec<_>>())
        })
    }

    /// The blocks at whose end `register` may have been written. Other returns need not restore it.
    fn spoilt_in(&self, cfg: &Cfg, register: Value) -> EntitySet<BlockId> {
        let mut spoilt = EntitySet::new();
        let mut pending = Vec::new();
        for &block in &self.function.layout {
            let ops = &self.function.blocks[block].ops;
            if let Some(first) = ops.iter().position(|op| op.results.contains(&register)) {
                spoilt.insert(block);
                pending.extend(ops[first..].iter().flat_map(|op| &op.edges).map(|edge| edge.block));
            }
        }
        let mut entered = EntitySet::new();
        while let Some(block) = pending.pop() {
            if entered.insert(block) {
                spoilt.insert(block);
                pending.extend(cfg.successors(block));
            }
        }
        spoilt
    }

    /// The preserved registers that the code writes by name.
    fn written_specials(&self) -> Vec<Value> {
        let is_preserved = |value: &Value| {
            self.function.values[*value]
                .reg
                .is_some_and(|reg| self.target.convention.preserved.contains(reg))
        };
        let results = self.function.ops().flat_map(|op| op.results.iter().copied());
        let mut written: Vec<Value> = results
            .filter(is_preserved)
            .filter(|&value| !self.target.is_constant(self.function, value))
            .collect();
        written.sort();
        written.dedup();
        written
    }

    /// Returns the copy of the window state, if the instruction makes one.
    fn open_window(&mut self) -> Result<Option<Value>> {
        let Some(id) = self.target.with_role(Role::Window) else { return Ok(None) };
        let state = self.target.instrs[id]
            .results
            .first()
            .map(|_| self.function.new_value_in(self.target.word, self.target.general()));
        let op = self.target.role_op(self.function, id, state.as_slice(), &[]);
        self.push(op, None)?;
        Ok(state)
    }

    /// The allocator deletes this again if the frame turns out empty.
    fn move_stack(&mut self, by: FrameNumber) -> Result<()> {
        let pointer = self.target.register(self.function, self.target.convention.stack_pointer);
        let amount = Operand::Frame(by, 0);
        let op = match self.target.with_role(Role::AllocateStack) {
            Some(_) if by == FrameNumber::StackSize => return Ok(()),
            Some(id) => {
                let amount = self.operand(&self.target.instrs[id].args[0], amount)?;
                self.target.role_op(self.function, id, &[pointer], &[amount])
            }
            None => self.binary(Opcode::Add, pointer, pointer, amount)?,
        };
        self.push(op, None)
    }

    fn move_whole(&mut self, to: Value, from: Value) -> Result<()> {
        let [from_file, to_file] =
            [from, to].map(|value| &self.target.files[self.file_of(value)].name);
        let op = self.target.copy(self.function, to, from.into());
        self.push(
            op.ok_or_else(|| {
                unsupported(format!("move from the file `{from_file}` to `{to_file}`"), self.line)
            })?,
            None,
        )
    }

    /// Restores the `owed` registers. The return reads all `saved` ones, so that no write of one
    /// moves onto a path that does not restore it.
    fn add_epilogue(&mut self, saved: &[(Value, Value)], owed: &[(Value, Value)]) -> Result<()> {
        let is_return = |op: &mut Op| op.opcode == Opcode::Return;
        let Some(mut leave) = self.function.blocks[self.block].ops.pop_if(is_return) else {
            return Ok(());
        };
        self.line = leave.line;
        for &(register, keeper) in owed {
            self.move_whole(register, keeper)?;
        }
        self.move_stack(FrameNumber::StackSize)?;
        let convention = &self.target.convention;
        let state = self.target.window.as_ref().and_then(|window| window.state);
        let restores_stack = self.target.with_role(Role::AllocateStack).is_none();
        let always = convention
            .link
            .into_iter()
            .chain(state)
            .chain(restores_stack.then_some(convention.stack_pointer));
        let always: Vec<Value> =
            always.map(|reg| self.target.register(self.function, reg)).collect();
        let others = saved.iter().map(|pair| pair.0).filter(|register| !always.contains(register));
        leave.args.extend(others.chain(always.iter().copied()).map(Operand::Value));
        self.function.blocks[self.block].ops.extend(self.ops.drain(..).chain([leave]));
        Ok(())
    }
}
