//! Runs the output one step at a time. A step reads, then writes, then transfers control. It is one
//! operation, or a whole wide instruction on a machine whose operations all read first.

use super::Walk;
use super::deferred::Doubts;
use super::paired::Acting;
use super::state::State;
use super::transfers::Transfer;
use crate::error::{Blame, Cause, Site, Verdict};
use crate::legality::Rivals;
use crate::symbolic::{Cond, Location, Side, Term};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_ir::{Flags, Op};
use vliw_target::{Order, Role};

const SIDE: Side = Side::Output;

/// What an operation has to do with its rivals.
#[derive(Default)]
struct Clash {
    /// Where it leaves its guard for later ones.
    record: Option<Location>,
    /// Where earlier ones left theirs.
    earlier: Vec<(Location, Blame)>,
}

pub struct Clashes(FxHashMap<Site, Clash>);

impl Clashes {
    pub fn new(rivals: &[Rivals], state: &mut State<'_>) -> Clashes {
        let mut all = FxHashMap::<Site, Clash>::default();
        for &Rivals { first, second } in rivals {
            let record = &mut all.entry(Site { index: first, ..second.site }).or_default().record;
            let location = *record.get_or_insert_with(|| state.store(SIDE).add_location());
            all.entry(second.site).or_default().earlier.push((location, second));
        }
        Clashes(all)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn step(&mut self) -> Verdict {
        let Site { block, index: start } = self.cursor.at;
        let ops = &self.output.blocks[block].ops[start..];
        let first = ops.first().ok_or(self.cursor.from.blame(Cause::WrongDestination))?;
        let cycle = |op: &Op| op.place.map(|place| place.cycle);
        let length = match cycle(first).filter(|_| self.target.issue.order == Order::ReadsFirst) {
            Some(now) => ops.iter().take_while(|op| cycle(op) == Some(now)).count(),
            None => 1,
        };
        self.cursor.at.index += length;
        let (mut stores, mut transfers) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        let mut doubts = Doubts::new();
        for (index, op) in (start..).zip(&ops[..length]) {
            let Some(acting) = self.enable(Site { block, index }, op)? else { continue };
            match self.target.role(op) {
                // A load does not see a store of its own step.
                None if self.target.instr(op).is_some_and(|instr| instr.stores) => {
                    stores.push(acting)
                }
                None | Some(Role::Check) => self.compute(acting, &mut doubts)?,
                Some(role) => transfers.extend(self.start_role(acting, role)?),
            }
        }
        stores.into_iter().try_for_each(|acting| self.compute(acting, &mut doubts))?;
        self.commit_doubts(doubts);
        self.state.commit(SIDE);
        self.transfer(&transfers)
    }

    /// Reads an operation's guard. `None` if the loop hardware holds it back.
    fn enable(&mut self, site: Site, op: &'a Op) -> Verdict<Option<Acting<'a>>> {
        let is_held = self.is_held(site, op)?;
        self.share_predicates(site, op)?;
        self.settle_guard(op);
        let guard = if is_held { Cond::FALSE } else { self.state.guard(SIDE, op) };
        if op.guard.is_some()
            && let Some(clash) = self.clashes.0.get(&site)
        {
            let (record, earlier) = (clash.record, clash.earlier.clone());
            for (location, blame) in earlier {
                let other = self.state.store(SIDE).get(location);
                let other = self.state.terms.truth(other);
                self.claim_exclusive(guard, other, blame)?;
            }
            record.inspect(|&record| self.state.store(SIDE).set(record, Term::Truth(guard)));
        }
        Ok((!is_held).then_some(Acting { site, op, guard }))
    }

    /// Junk equals nothing, not even itself, but all that one register guards sees one truth.
    fn settle_guard(&mut self, op: &Op) {
        if let Some(location) = op.guard.and_then(|guard| self.state.locate(SIDE, guard.value))
            && self.state.store(SIDE).get(location) == Term::Junk
        {
            let truth = self.state.terms.fresh_truth();
            self.state.store(SIDE).set(location, truth);
        }
    }

    fn compute(&mut self, acting: Acting<'a>, doubts: &mut Doubts) -> Verdict {
        let (op, plan, mut unneeded) = (acting.op, self.plan, Cond::FALSE);
        if let Some(original) = plan.original(op) {
            unneeded = self.run_copy(acting, original)?;
        } else if op.flags.intersects(Flags::SPILL | Flags::FILL) {
            self.run_spill_code(acting)?;
        } else if self.target.instr(op).is_some_and(|own| own.may_fault || own.role().is_some()) {
            self.run_stray(acting, None)?;
        } else {
            self.state.post_evaluated(SIDE, op, acting.guard);
        }
        self.follow_faults(acting, unneeded, doubts)
    }

    /// Does the reading for an operation with a role, and returns what is left for after the writes.
    fn start_role(&mut self, acting: Acting<'a>, role: Role) -> Verdict<Option<Transfer<'a>>> {
        use Role::{Call, RestorePredicates, Return, SavePredicates, StartStages, Window};
        let needs_bases = [Call, Return, Window, StartStages, SavePredicates, RestorePredicates];
        acting.site.ensure(!self.cursor.rotated || !needs_bases.contains(&role), Cause::Rotated)?;
        match role {
            StartStages => self.start_stages(acting),
            SavePredicates => self.save_predicates(acting)?,
            RestorePredicates => self.restore_predicates(acting)?,
            Role::Trap | Role::ResetRotation => return self.start_transfer(acting, role).map(Some),
            _ if role.transfers_control() => return self.start_transfer(acting, role).map(Some),
            _ => self.state.post_evaluated(SIDE, acting.op, acting.guard),
        }
        Ok(None)
    }
}
