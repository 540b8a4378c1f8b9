//! A guess, from operation ids, at which original each operation of the output executes, and at
//! which side gets there first. Soundness does not depend on it.

use super::evaluate::is_evaluated;
use super::routes::Routes;
use super::trips::{Debts, debt};
use crate::error::{Blame, Cause, Site};
use crate::symbolic::Touch;
use std::cell::LazyCell;
use std::ops::Range;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntityRef, Flags, Function, Op, SecondaryMap};
use vliw_target::{Role, Target};

/// An operation of the reference.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub op: &'a Op,
    /// Its number among all originals, and its position in its block.
    pub number: u32,
    pub position: usize,
    pub home: BlockId,
    pub evaluated: bool,
    /// Whether the output must execute it even if nothing reads its results.
    pub effect: bool,
    /// Whether the output has it in its own block or loop, in an earlier block, in a later one.
    pub local: bool,
    pub hoisted: bool,
    pub sunk: bool,
    /// Whether the output has a check for it in its own block or loop, and in an earlier block.
    pub checked: bool,
    checked_early: bool,
    /// The first of its copies in the output.
    pub copy: Option<Site>,
}

/// A block of the reference.
#[derive(Clone, Default)]
pub struct Body {
    pub originals: Range<usize>,
    /// What the output owes for each trip through it.
    pub debts: Debts,
    /// The debts of all that touch memory, and of those that are more than a plain load.
    pub accesses: Debts,
    pub barriers: Debts,
}

pub struct Plan<'a> {
    target: &'a Target,
    pub originals: Vec<Original<'a>>,
    pub bodies: SecondaryMap<BlockId, Body>,
    by_id: Vec<Option<u32>>,
    pub moves_loads: bool,
}

impl<'a> Plan<'a> {
    pub fn new(
        reference: &'a Function,
        output: &Function,
        target: &'a Target,
        routes: &Routes,
    ) -> Self {
        let mut plan = Plan {
            target,
            originals: Vec::with_capacity(reference.ops().count()),
            bodies: SecondaryMap::new(),
            by_id: vec![None; reference.op_id_limit()],
            moves_loads: false,
        };
        reference.layout.iter().for_each(|&block| plan.list_originals(reference, block));
        plan.find_copies(output, routes);
        reference.layout.iter().for_each(|&block| plan.list_debts(block));
        plan
    }

    fn list_originals(&mut self, reference: &'a Function, home: BlockId) {
        let first = self.originals.len();
        for (position, op) in reference.blocks[home].ops.iter().enumerate() {
            let number = self.originals.len() as u32;
            let leaves =
                matches!(self.target.role(op), Some(Role::Return | Role::Trap | Role::Loop));
            let effect = leaves || Touch::of(self.target, op).is_effect();
            let evaluated = is_evaluated(reference, self.target, op);
            let [local, hoisted, sunk, checked] = [effect, false, false, false];
            self.by_id[op.id.index()] = Some(number);
            self.originals.push(Original {
                op,
                number,
                position,
                home,
                evaluated,
                effect,
                local,
                hoisted,
                sunk,
                checked,
                checked_early: false,
                copy: None,
            });
        }
        self.bodies[home].originals = first..self.originals.len();
    }

    fn find_copies(&mut self, output: &Function, routes: &Routes) {
        let cfg = LazyCell::new(|| Cfg::new(output));
        for &block in &output.layout {
            for (index, op) in output.blocks[block].ops.iter().enumerate() {
                let Some(number) = self.original(op).map(|original| original.number) else {
                    continue;
                };
                let is_check = self.is_check(op, &self.originals[number as usize]);
                let original = &mut self.originals[number as usize];
                let home = original.home;
                original.copy.get_or_insert(Site { block, index });
                if block == home || routes.is_pipelined(home) || original.effect {
                    original.checked |= is_check;
                    original.local |= !is_check;
                } else if cfg.is_reachable(block) && cfg.is_reachable(home) {
                    let is_early = cfg.rank(block) < cfg.rank(home);
                    original.checked_early |= is_check && is_early;
                    original.hoisted |= !is_check && is_early;
                    original.sunk |= !is_check && !is_early;
                }
                self.moves_loads |= (original.hoisted || original.sunk) && op.access.is_some();
            }
        }
        // What rose out of its block and is there again has gone round a loop: it is the next trip's.
        for original in &mut self.originals {
            original.local &= !original.hoisted;
            original.checked &= !original.checked_early;
        }
    }

    fn list_debts(&mut self, block: BlockId) {
        let body = &mut self.bodies[block];
        for original in &self.originals[body.originals.clone()] {
            let [own, check] = [false, true].map(|is_check| debt(original.position, is_check));
            if original.local {
                body.debts.insert(own);
            }
            let touch = Touch::of(self.target, original.op);
            if !matches!(touch, Touch::Nothing) {
                body.accesses.insert(own);
                body.accesses.insert(check);
            }
            if touch.is_effect() {
                body.barriers.insert(own);
            }
        }
    }

    /// The operation of the reference with the id of `op`.
    pub fn namesake(&self, op: &Op) -> Option<&Original<'a>> {
        self.by_id.get(op.id.index())?.map(|number| &self.originals[number as usize])
    }

    /// The original to pair `op` with. `None` if `op` is to be evaluated.
    pub fn original(&self, op: &Op) -> Option<&Original<'a>> {
        let original = self.namesake(op).filter(|original| !original.evaluated)?;
        let (own, other) = (self.target.role(op), self.target.role(original.op));
        let is_same = match own {
            _ if self.is_check(op, original) => true,
            Some(Role::Call | Role::Return | Role::Trap) => own == other,
            Some(Role::Loop | Role::RotatingLoop) => other == Some(Role::Loop),
            _ => {
                let shape = |op: &Op| (op.opcode, op.args.len(), op.results.len());
                shape(op) == shape(original.op) && !op.flags.intersects(Flags::SPILL | Flags::FILL)
            }
        };
        is_same.then_some(original)
    }

    /// The number of the original, if `blame` is on an operand of one that has risen out of its
    /// block and can neither fault nor touch memory.
    pub fn hoisted_computation(&self, output: &Function, blame: Blame) -> Option<u32> {
        let original = self.original(output.blocks[blame.site.block].ops.get(blame.site.index)?)?;
        let instr = self.target.instr(original.op)?;
        let is_pure = !(instr.may_fault || instr.loads || instr.stores);
        (original.hoisted && is_pure && matches!(blame.cause, Cause::WrongOperand(_)))
            .then_some(original.number)
    }

    /// Whether `op` is the check that stands for the load `original`.
    pub fn is_check(&self, op: &Op, original: &Original<'_>) -> bool {
        self.target.role(op) == Some(Role::Check)
            && self.target.instr(original.op).is_some_and(|instr| instr.loads && !instr.stores)
            && op.args.len() == original.op.args.len() + 2
    }

    pub fn originals_of(&self, block: BlockId) -> &[Original<'a>] {
        &self.originals[self.bodies[block].originals.clone()]
    }
}
