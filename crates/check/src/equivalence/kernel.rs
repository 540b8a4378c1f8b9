//! Rotating kernels. Whether another trip is left is symbolic; the stage counters are concrete.

use super::paired::Acting;
use super::{Phase, Walk};
use crate::error::{Cause, Site, Verdict};
use crate::symbolic::{Cond, Side, Term};
use smallvec::SmallVec;
use vliw_ir::{BlockId, Op, Opcode, Reg, Type};
use vliw_target::Staging;

const SIDE: Side = Side::Output;

/// The state of the loop hardware.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pipeline {
    kernel: BlockId,
    stages: u32,
    /// The last stage that an iteration has reached.
    filled: u32,
    /// The stages that the last iteration has left behind.
    drained: u32,
}

impl Pipeline {
    /// What the kernel's operations call the iteration that started last: minus its stage.
    pub fn latest_iteration(&self) -> i64 {
        -i64::from(self.drained)
    }

    pub fn is_steady(&self) -> bool {
        self.filled + 1 == self.stages && self.drained == 0
    }
}

impl<'a> Walk<'a> {
    fn staging(&self) -> Option<Staging> {
        Some(self.target.loops?.pipelining?.1)
    }

    /// The rotating predicates, on a machine that guards stages with them.
    fn stage_predicates(&self) -> &'a [Reg] {
        let file = self.target.home(Type::I1).map(|file| &self.target.files[file]);
        let rotation = file.and_then(|file| file.rotation.as_ref());
        let rotation = rotation.filter(|_| matches!(self.staging(), Some(Staging::Predicates)));
        rotation.map_or(&[], |rotation| &rotation.registers)
    }

    /// The stage predicates that are known to be true, which a cut remembers.
    pub(super) fn true_stage_predicates(&self) -> Vec<Reg> {
        let stages = self.cursor.pipeline.map_or(0, |pipeline| pipeline.stages);
        let own = self.stage_predicates().iter().copied().take(stages as usize);
        own.filter(|&reg| self.state.register(SIDE, reg) == Term::Truth(Cond::TRUE)).collect()
    }

    pub(super) fn start_stages(&mut self, acting: Acting<'_>) {
        for (index, &reg) in self.stage_predicates().iter().enumerate() {
            let truth = Term::Truth(Cond::constant(index == 0));
            self.state.post(self.state.locate_register(SIDE, reg), acting.guard, truth);
        }
    }

    /// On entry to a rotating kernel, claims that the counters are the reference's plus the stages.
    pub(super) fn start_pipeline(&mut self) -> Verdict {
        let (block, from) = (self.cursor.at.block, self.cursor.from);
        let kernel = self.output.blocks[block].kernel.filter(|kernel| kernel.rotates);
        let Some(kernel) = kernel.filter(|_| self.cursor.pipeline.is_none()) else { return Ok(()) };
        let (blame, stages) = (from.blame(Cause::WrongCounter), kernel.stages);
        let loops = self.target.loops.ok_or(blame)?;
        let (counter, staging) = loops.pipelining.ok_or(blame)?;
        let mut fields = SmallVec::<[_; 2]>::from_elem(counter, 1);
        if let Staging::Suppression { prologue } = staging {
            fields.push(prologue);
        }
        let fits = fields.iter().all(|field| (1..=field.most()).contains(&stages.into()));
        from.ensure(fits, Cause::WrongCounter)?;
        self.catch_up();
        for same in fields.chunk_by(|a, b| a.register == b.register) {
            let reg = same[0].register;
            let bits = same.iter().fold(0, |bits, field| bits | field.encode(stages.into()));
            let rest = match reg == loops.trips.register {
                true => self.state.register(Side::Reference, reg),
                false => self.state.terms.number(0),
            };
            let expected = self.state.terms.with_number(Opcode::Or, rest, bits as i64);
            self.claim_equal(Cond::TRUE, expected, self.state.register(SIDE, reg), blame)?;
            let left = if reg == loops.trips.register { rest } else { Term::Junk };
            self.state.set_register(SIDE, reg, Cond::TRUE, left);
        }
        self.cursor.pipeline = Some(Pipeline { kernel: block, stages, filled: 0, drained: 0 });
        Ok(())
    }

    pub(super) fn is_draining(&self) -> bool {
        self.cursor.pipeline.is_some_and(|pipeline| pipeline.drained > 0)
    }

    /// Whether the stage of `op` has no iteration in this pass.
    pub(super) fn is_idle(&self, site: Site, op: &Op) -> bool {
        self.cursor.pipeline.is_some_and(|Pipeline { kernel, filled, drained, .. }| {
            let stage = -i64::from(op.iteration);
            kernel == site.block && !(i64::from(drained)..=i64::from(filled)).contains(&stage)
        })
    }

    /// Whether the prologue counter keeps `op` from acting.
    pub(super) fn is_held(&self, site: Site, op: &Op) -> Verdict<bool> {
        let Some(pipeline) = self.cursor.pipeline else {
            return site.ensure(op.hold.is_none(), Cause::BadModifier).map(|()| false);
        };
        let values = &self.output.values;
        let is_counter = |reg: Reg| {
            self.target
                .loops
                .and_then(|loops| loops.pipelining)
                .is_some_and(|own| own.0.register == reg)
        };
        let sets_counter =
            op.results.iter().filter_map(|&result| values[result].reg).any(is_counter);
        site.ensure(!sets_counter || !op.edges.is_empty(), Cause::WrongCounter)?;
        let suppresses = matches!(self.staging(), Some(Staging::Suppression { .. }));
        site.ensure(suppresses || op.hold.is_none(), Cause::BadModifier)?;
        let stores = self.target.instr(op).is_some_and(|instr| instr.stores);
        let hold = if stores && suppresses { Some(0) } else { op.hold };
        let prologue = pipeline.stages - pipeline.filled;
        Ok(site.block == pipeline.kernel && hold.is_some_and(|hold| prologue > u32::from(hold) + 1))
    }

    /// The kernel's branch. Unless it is draining, its guard is that another iteration starts.
    pub(super) fn rotate(&mut self, Acting { site, op, guard }: Acting<'_>) -> Verdict {
        let blame = site.blame(Cause::WrongDestination);
        let pipeline = self.cursor.pipeline.ok_or(blame)?;
        let next = Pipeline { filled: (pipeline.filled + 1).min(pipeline.stages - 1), ..pipeline };
        let start = Site { block: op.edges[0].block, index: 0 };
        self.cursor.rotated = true;
        self.state.turns += 1;
        if let Phase::Inside { block: body, .. } = self.cursor.phase {
            let [back, out] = self.open_exits()[..] else { return Err(blame) };
            site.ensure(back.op.edges[0].block == body && out.address.is_none(), blame.cause)?;
            self.claim_same(back.taken, guard, site.blame(Cause::WrongCondition))?;
            self.claim_same(out.taken, !guard, site.blame(Cause::WrongCondition))?;
            self.shift_in(true);
            let onward = self.fork(start, site, self.cursor.path);
            onward.take(&back, body);
            onward.pipeline = Some(next);
            self.cursor.take(&out, out.op.edges[0].block);
        }
        self.shift_in(false);
        if pipeline.drained + 1 < pipeline.stages {
            let draining = Pipeline { drained: pipeline.drained + 1, ..next };
            self.fork(start, site, self.cursor.path).pipeline = Some(draining);
            self.cursor.path = Cond::FALSE;
        } else {
            // Every way of draining ends here, so what follows is a segment of its own.
            (self.cursor.pipeline, self.cursor.depth) = (None, u32::MAX);
        }
        Ok(())
    }

    fn shift_in(&mut self, starts: bool) {
        if let Some(&first) = self.stage_predicates().first() {
            self.state.set_register(SIDE, first, Cond::TRUE, Term::Truth(Cond::constant(starts)));
        }
    }

    pub(super) fn reset_rotation(&mut self, acting: Acting<'_>) -> Verdict {
        acting.site.ensure(acting.guard == Cond::TRUE, Cause::BadModifier)?;
        for reg in self.state.rings.registers().collect::<Vec<_>>() {
            self.state.set_register(SIDE, reg, Cond::TRUE, Term::Junk);
        }
        (self.cursor.rotated, self.state.turns) = (false, 0);
        Ok(())
    }
}
