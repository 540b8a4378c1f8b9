//! Branches, calls and returns of the output, and the exits that the reference takes with them.

use super::paired::Acting;
use super::reference::Exit;
use super::{Cursor, Phase, Walk};
use crate::error::{Cause, Site, Verdict};
use crate::symbolic::{Cond, Head, Side, Term};
use smallvec::SmallVec;
use vliw_ir::{BlockId, Opcode, Operand};
use vliw_target::Role;

const SIDE: Side = Side::Output;

/// A transfer that has read its guard and destination.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    /// For a loop branch, the guard is that more trips are left.
    acting: Acting<'a>,
    role: Role,
    destination: Option<Term>,
}

impl Cursor {
    /// Makes the reference leave by `exit`. It never ran what follows that.
    pub(super) fn take(&mut self, exit: &Exit<'_>, next: BlockId) {
        self.phase = Phase::Before { next, stop: Some(exit.stop) };
        if let Some(trip) = self.trips.iter_mut().rfind(|trip| trip.begun) {
            trip.debts.truncate(super::trips::debt(exit.position + 1, false));
        }
    }
}

impl<'a> Walk<'a> {
    pub(super) fn start_transfer(
        &mut self,
        mut acting: Acting<'a>,
        role: Role,
    ) -> Verdict<Transfer<'a>> {
        let op = acting.op;
        let is_named = self
            .target
            .instr(op)
            .map_or(matches!(op.opcode, Opcode::Call | Opcode::JumpTable), |instr| {
                !instr.args.is_empty() && role.transfers_control()
            });
        let destination = is_named.then(|| self.state.read(SIDE, op.args[0]));
        if role == Role::Loop || (role == Role::RotatingLoop && !self.is_draining()) {
            acting.site.ensure(op.guard.is_none(), Cause::BadModifier)?;
            acting.guard = self.count_trip(acting)?;
        }
        Ok(Transfer { acting, role, destination })
    }

    /// Pairs a loop branch, and returns the condition that more trips are left.
    fn count_trip(&mut self, acting: Acting<'a>) -> Verdict<Cond> {
        let (original, index) = self.pay_transfer(acting)?;
        self.claim_registers(acting, &original.op.args, index, Cause::WrongCounter)?;
        let results = self.instances[index].results.clone();
        for (&result, &term) in original.op.results.iter().zip(&results) {
            if let Some(reg) = self.state.functions[0].values[result].reg {
                self.state.post(self.state.locate_register(SIDE, reg), Cond::TRUE, term);
            }
        }
        Ok(self.state.terms.truth(results[original.op.results.len()]))
    }

    /// Claims that the registers that a transfer of the reference lists hold the same here.
    fn claim_registers(
        &mut self,
        acting: Acting<'_>,
        args: &[Operand],
        index: usize,
        cause: Cause,
    ) -> Verdict {
        let values = &self.state.functions[Side::Reference as usize].values;
        let has_destination = self.target.role(acting.op) != Some(Role::Return);
        for (at, &arg) in args.iter().enumerate().skip(has_destination.into()) {
            let reg = arg.value().and_then(|value| values[value].reg);
            let reg = reg.ok_or(acting.site.blame(cause))?;
            let (expected, actual) =
                (self.instances[index].args[at], self.state.register(SIDE, reg));
            self.claim_operand(index, expected, actual, None, acting.site.blame(cause))?;
        }
        Ok(())
    }

    /// Carries out the transfers of one step, whose writes are done.
    pub(super) fn transfer(&mut self, transfers: &[Transfer<'a>]) -> Verdict {
        for &transfer in transfers {
            if self.cursor.path == Cond::FALSE {
                return Ok(());
            }
            match transfer.role {
                Role::ResetRotation => self.reset_rotation(transfer.acting)?,
                Role::Call => self.call(transfer)?,
                Role::Return | Role::Trap => self.leave(transfer)?,
                Role::RotatingLoop => {
                    self.claim_label(transfer)?;
                    self.rotate(transfer.acting)?;
                }
                _ => self.branch(transfer)?,
            }
        }
        // An explicit pipeline goes on to the next iteration without a branch of its own.
        if !transfers.is_empty()
            && self.cursor.path != Cond::FALSE
            && self.cursor.pipeline.is_none()
            && let Some((body, exit)) = self.inevitable_back_edge()
        {
            self.fork(self.cursor.at, transfers[0].acting.site, self.cursor.path).take(&exit, body);
            self.cursor.path = Cond::FALSE;
        }
        Ok(())
    }

    fn call(&mut self, Transfer { acting, destination, .. }: Transfer<'a>) -> Verdict {
        let (original, index) = self.pay_transfer(acting)?;
        let (expected, actual) = (self.instances[index].args[0], destination.unwrap_or_default());
        self.claim_operand(
            index,
            expected,
            actual,
            None,
            acting.site.blame(Cause::WrongDestination),
        )?;
        self.claim_registers(acting, &original.op.args, index, Cause::WrongArgument)?;
        self.cursor.doubts.clear();
        self.state.finish_call(SIDE, original.op, acting.guard, &self.instances[index].results);
        Ok(())
    }

    fn leave(&mut self, Transfer { acting, role, destination }: Transfer<'a>) -> Verdict {
        let (original, index) = self.pay_transfer(acting)?;
        self.claim_paid(acting.guard, None, acting.site)?;
        if role == Role::Return {
            if let Some(actual) = destination {
                let prepare = self.target.with_role(Role::PrepareReturn).unwrap_or_default();
                let expected = self.state.terms.apply(Head::Role(prepare), &[]);
                let blame = acting.site.blame(Cause::WrongDestination);
                self.claim_equal(acting.guard, expected, actual, blame)?;
            }
            self.claim_registers(acting, &original.op.args, index, Cause::WrongArgument)?;
            self.claim_restored(acting)?;
        }
        let executed = self.executed(index);
        self.stay(acting.guard, executed);
        Ok(())
    }

    /// Narrows the path to where neither side has left.
    fn stay(&mut self, output_leaves: Cond, reference_leaves: Cond) {
        let neither = self.and(!output_leaves, !reference_leaves);
        self.cursor.path = self.and(self.cursor.path, neither);
    }

    /// Claims that a branch goes to the block of its edge.
    fn claim_label(&mut self, Transfer { acting, destination, role }: Transfer<'_>) -> Verdict {
        let blame = acting.site.blame(Cause::WrongDestination);
        let [edge] = &acting.op.edges[..] else { return Err(blame) };
        let Some(actual) = destination else { return Ok(()) };
        let expected = self.state.read(SIDE, Operand::Label(edge.block));
        let when = if role == Role::Jump { acting.guard } else { Cond::TRUE };
        self.claim_equal(when, expected, actual, blame)
    }

    pub(super) fn open_exits(&self) -> &[Exit<'a>] {
        match &self.cursor.phase {
            Phase::Inside { exits, .. } => &self.exits[exits.clone()],
            Phase::Before { .. } => &[],
        }
    }

    /// The back edge of the pipelined loop that the reference is in, if no other exit is left.
    fn inevitable_back_edge(&mut self) -> Option<(BlockId, Exit<'a>)> {
        let Phase::Inside { block, .. } = self.cursor.phase else { return None };
        let exits = if self.routes.is_pipelined(block) { self.open_exits() } else { &[] };
        let back = *exits.iter().rfind(|exit| exit.op.edges[0].block == block)?;
        self.state.terms.conditions.implies(self.cursor.path, back.taken).then_some((block, back))
    }

    fn branch(&mut self, transfer: Transfer<'a>) -> Verdict {
        let Acting { site, op, guard } = transfer.acting;
        let table =
            self.open_exits().iter().find(|exit| exit.address.is_some() && exit.op.id == op.id);
        if let Some(&table) = table {
            return self.jump_through_table(transfer, table);
        }
        self.claim_label(transfer)?;
        let start = Site { block: op.edges[0].block, index: 0 };
        let goal = self.routes.goal(start.block).ok_or(site.blame(Cause::WrongDestination))?;
        let is_certain = op.guard.is_none() && transfer.role == Role::Jump;
        let is_passing = match self.cursor.phase {
            Phase::Before { .. } => true,
            Phase::Inside { block, .. } => {
                let stays = is_certain && block == goal && self.routes.is_pipelined(block);
                stays && self.inevitable_back_edge().is_none()
            }
        };
        let taken = self.and(self.cursor.path, guard);
        if is_passing {
            self.fork(start, site, taken);
            self.stay(guard, Cond::FALSE);
            return Ok(());
        }
        let mut leaves = Cond::FALSE;
        let mut exits = self.exits_to(goal, transfer.acting, is_certain);
        exits.retain(|exit| self.and(self.cursor.path, exit.taken) != Cond::FALSE);
        for &exit in &exits {
            let path = self.and(taken, exit.taken);
            if path != Cond::FALSE {
                let memory = self.forget_writes_below(&exit);
                self.fork(start, site, path).take(&exit, goal);
                self.set_memory(memory);
                let acts = self.acts(exit.guard, exit.reach);
                leaves = self.state.terms.conditions.or(leaves, acts);
            }
        }
        // Of several exits to one block, a later branch may stand for some.
        if exits.len() > 1 {
            leaves = self.and(leaves, guard);
        }
        self.claim_same(leaves, guard, site.blame(Cause::WrongCondition))?;
        self.stay(guard, leaves);
        Ok(())
    }

    /// The exits that a branch of the output may stand for.
    fn exits_to(
        &self,
        goal: BlockId,
        acting: Acting<'_>,
        is_certain: bool,
    ) -> SmallVec<[Exit<'a>; 2]> {
        let mut exits = self.open_exits();
        if let Some(own) = exits.iter().position(|exit| !is_certain && exit.op.id == acting.op.id) {
            // The first half of a two-way branch may have been inverted, and stand for the second.
            let is_two_way = matches!(exits[own..], [_, second] if second.op.guard.is_none());
            exits = &exits[own..=own + usize::from(is_two_way)];
            if exits[0].op.edges[0].block == goal
                && exits.last().is_some_and(|last| last.position != exits[0].position + 1)
            {
                exits = &exits[..1];
            }
        }
        let leads_there =
            |exit: &Exit<'_>| exit.address.is_none() && exit.op.edges[0].block == goal;
        exits.iter().copied().filter(leads_there).collect()
    }

    fn jump_through_table(&mut self, transfer: Transfer<'a>, table: Exit<'a>) -> Verdict {
        let Acting { site, op, guard } = transfer.acting;
        let goals = op.edges.iter().map(|edge| self.routes.goal(edge.block));
        let is_same = goals.eq(table.op.edges.iter().map(|edge| Some(edge.block)));
        site.ensure(is_same, Cause::WrongDestination)?;
        self.claim_same(table.taken, guard, site.blame(Cause::WrongCondition))?;
        let [expected, actual] =
            [table.address, transfer.destination].map(Option::unwrap_or_default);
        self.claim_equal(guard, expected, actual, site.blame(Cause::WrongDestination))?;
        let pairs = op.edges.iter().zip(&table.op.edges);
        let mut ways: Vec<_> = pairs.map(|(own, other)| (own.block, other.block)).collect();
        ways.sort_unstable();
        ways.dedup();
        let path = self.and(self.cursor.path, table.taken);
        for (block, goal) in ways {
            self.fork(Site { block, index: 0 }, site, path).take(&table, goal);
        }
        self.stay(guard, table.taken);
        Ok(())
    }
}
