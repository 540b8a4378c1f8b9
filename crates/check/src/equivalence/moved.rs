//! Operations that have left their block. The side that runs one first leaves its instance in ghost
//! locations, where the other finds it however many joins lie between.

use super::paired::Acting;
use super::plan::Original;
use super::reference::Exit;
use super::trips::Instance;
use super::{Method, Phase, Walk};
use crate::error::{Cause, Site, Verdict};
use crate::symbolic::{Cond, Head, Node, Side, Term};
use smallvec::SmallVec;
use vliw_ir::{BlockId, EntitySet, Opcode, Operand};
use vliw_target::Role;

impl Walk<'_> {
    pub(super) fn run_hoisted(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
    ) -> Verdict<SmallVec<[Term; 2]>> {
        let mut instance = self.lead(acting, original)?;
        instance.args.extend(original.op.access.map(|_| self.memory_seen_by(original)));
        self.name_results(original, &mut instance);
        self.save_hoisted(acting.site, original, &instance)?;
        Ok(instance.results)
    }

    /// A path may pass several copies, so equal operands must give equal results.
    fn name_results(&mut self, original: &Original<'_>, instance: &mut Instance) {
        if instance.args.iter().any(|&arg| arg <= Term::Junk) {
            return;
        }
        for (which, result) in (0..).zip(&mut instance.results) {
            let (head, terms) = (Head::Result(original.number, which), &mut self.state.terms);
            let start = terms.apply(head, &[]);
            let term = instance.args.chunks(2).fold(start, |term, args| {
                terms.apply(head, &[term, args[0], args[args.len() - 1]])
            });
            *result =
                if let Term::Truth(_) = result { Term::Truth(terms.truth(term)) } else { term };
        }
    }

    /// The reference's results of a hoisted computation, as a function of its own operands. The
    /// latest copy need not be the one that the present path uses: it may be for another way out of
    /// its block, or for the next trip round a loop.
    pub(super) fn results_by_value(
        &mut self,
        original: &Original<'_>,
        index: usize,
    ) -> Option<SmallVec<[Term; 2]>> {
        let Method::Careful { by_value } = self.method else { return None };
        let suits = by_value.contains(&original.number);
        let results = suits.then(|| self.state.new_results(original.op))?;
        let mut instance = Instance { results, ..self.instances[index].clone() };
        self.name_results(original, &mut instance);
        Some(instance.results)
    }

    fn save_hoisted(
        &mut self,
        site: Site,
        original: &Original<'_>,
        instance: &Instance,
    ) -> Verdict {
        self.save_moved(Side::Output, original, instance);
        if instance.guard == Cond::FALSE || self.always_reaches(site, original.home) {
            return Ok(());
        }
        self.claim_exclusive(instance.guard, Cond::TRUE, site.blame(Cause::MayFault))
    }

    /// Whether every path from `site` enters `goal` before it leaves the function.
    fn always_reaches(&self, site: Site, goal: BlockId) -> bool {
        let (mut work, mut seen) = (vec![site], EntitySet::new());
        seen.insert(goal);
        while let Some(Site { block, index }) = work.pop() {
            for op in &self.output.blocks[block].ops[index..] {
                if matches!(self.target.role(op), Some(Role::Return | Role::Trap)) {
                    return false;
                }
                let onward = op.edges.iter().filter(|edge| seen.insert(edge.block));
                work.extend(onward.map(|edge| Site { block: edge.block, index: 0 }));
            }
        }
        true
    }

    /// A check that rose with its load. Returns where the load's instance is.
    pub(super) fn check_hoisted(
        &mut self,
        acting: Acting<'_>,
        original: &Original<'_>,
    ) -> Verdict<usize> {
        let instance = Instance { guard: acting.guard, ..self.load_moved(Side::Output, original) };
        self.save_hoisted(acting.site, original, &instance)?;
        self.repeat(acting, &acting.op.args[2..], original, instance)
    }

    /// Returns where the reference's instance is.
    pub(super) fn run_sunk(
        &mut self,
        acting: Acting<'_>,
        args: &[Operand],
        original: &Original<'_>,
    ) -> Verdict<usize> {
        let (instance, risk) =
            (self.load_moved(Side::Reference, original), self.risk(acting, Some(original))?);
        self.claim_exclusive(risk, !instance.guard, acting.site.blame(Cause::MayFault))?;
        self.repeat(acting, args, original, instance)
    }

    /// Claims that `args` and memory are as they were for an earlier instance, and keeps that.
    fn repeat(
        &mut self,
        acting: Acting<'_>,
        args: &[Operand],
        original: &Original<'_>,
        instance: Instance,
    ) -> Verdict<usize> {
        if let Some(&then) = instance.args.get(original.op.args.len()) {
            let now = self.memory_seen_by(original);
            self.claim_equal(instance.guard, then, now, acting.site.blame(Cause::MemoryOrder))?;
        }
        let index = self.instances.len();
        self.instances.push(instance);
        self.claim_operands(acting, args, index).map(|()| index)
    }

    /// Leaves an instance for copies in later blocks.
    pub(super) fn save_sunk(&mut self, original: &Original<'_>, index: usize) {
        let mut instance =
            Instance { guard: self.executed(index), ..self.instances[index].clone() };
        if original.op.access.is_some() {
            // The output has yet to make the writes that come first in this block.
            let (touches, first) =
                (&self.state.terms.touches, original.number as usize - original.position);
            let load = &touches[original.number as usize];
            let earlier = touches[first..original.number as usize].iter();
            let count = earlier.filter(|write| write.orders(load, None)).count();
            let seen = self.memory_seen_by(original);
            instance.args.push(self.state.terms.with_number(Opcode::Add, seen, count as i64));
        }
        self.save_moved(Side::Reference, original, &instance);
    }

    /// A term that changes whenever the output writes what the load `original` may read.
    pub(super) fn memory_seen_by(&mut self, original: &Original<'_>) -> Term {
        let memory = self.memory();
        self.state.terms.apply(Head::Seen(original.number), &[memory])
    }

    fn memory(&self) -> Term {
        self.state.stores[Side::Output as usize].get(self.state.memory)
    }

    pub(super) fn set_memory(&mut self, memory: Term) {
        self.state.stores[Side::Output as usize].set(self.state.memory, memory);
    }

    /// Counts a write by the reference's operation `number`, whatever its guard.
    pub(super) fn note_write(&mut self, number: u32) {
        let after = self.state.terms.apply(Head::Written(number), &[self.memory()]);
        self.set_memory(after);
    }

    /// A store that rose above `exit` does not act when that is taken, as its own claim says.
    /// Returns the memory of the path that stays.
    pub(super) fn forget_writes_below(&mut self, exit: &Exit<'_>) -> Term {
        let all = self.memory();
        let Phase::Inside { block, .. } = self.cursor.phase else { return all };
        if !self.plan.moves_loads || exit.op.guard.is_none() || self.routes.is_pipelined(block) {
            return all;
        }
        let (own, mut older) = (&self.plan.bodies[block].originals, all);
        let mut above = SmallVec::<[u32; 8]>::new();
        while let Some(Node::Apply(Head::Written(number), args)) = self.state.terms.node(older)
            && own.contains(&(number as usize))
        {
            above.extend((number as usize - own.start < exit.position).then_some(number));
            older = args[0];
        }
        self.set_memory(older);
        above.into_iter().rev().for_each(|number| self.note_write(number));
        all
    }
}
