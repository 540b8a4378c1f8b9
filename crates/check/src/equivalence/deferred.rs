//! Deferred faults, on a machine where an operation raises one unless it is marked speculative.
//!
//! A marked load or divide that runs where the reference does not puts its result in doubt. Marked
//! operations pass doubt on, and no other may read it. Doubt is forgotten at a cut or call.

use super::Walk;
use super::paired::Acting;
use crate::error::{Cause, Verdict};
use crate::symbolic::{Cond, Location, Side};
use smallvec::SmallVec;
use vliw_ir::{Flags, Opcode, Type, Value};
use vliw_target::expr::Expr;

/// Locations that may hold a deferred fault, and when.
pub type Doubts = SmallVec<[(Location, Cond); 4]>;

impl Walk<'_> {
    pub(super) fn marks_every_operation(&self) -> bool {
        self.target.speculation.as_ref().is_some_and(|own| own.marks_every_operation)
    }

    fn doubt(&self, value: Value) -> Cond {
        let location = self.state.locate(Side::Output, value);
        let own = self.cursor.doubts.iter().find(|doubt| Some(doubt.0) == location);
        own.map_or(Cond::FALSE, |doubt| doubt.1)
    }

    /// Raises the claim for an operation that is not needed where `unneeded` holds, and adds the
    /// doubts of its results to `posted`.
    pub(super) fn follow_faults(
        &mut self,
        acting: Acting<'_>,
        unneeded: Cond,
        posted: &mut Doubts,
    ) -> Verdict {
        let Acting { site, op, guard } = acting;
        let Some(instr) = self.target.instr(op) else { return Ok(()) };
        let is_marked = op.flags.contains(Flags::SPECULATIVE);
        let mut doubt = if is_marked && instr.may_fault { unneeded } else { Cond::FALSE };
        if (doubt == Cond::FALSE && self.cursor.doubts.is_empty()) || !self.marks_every_operation()
        {
            return Ok(());
        }
        let is_lazy = matches!(
            instr.pattern(),
            Some(Expr::Op { opcode: Opcode::Select, .. } | Expr::Op { ty: Type::I1, .. })
        );
        let read = op.args.iter().take(if is_lazy { 1 } else { instr.args.len() });
        for value in read.filter_map(|arg| arg.value()) {
            doubt = self.state.terms.conditions.or(doubt, self.doubt(value));
        }
        if !is_marked {
            let doubt = std::mem::replace(&mut doubt, Cond::FALSE);
            self.claim_exclusive(guard, doubt, site.blame(Cause::MayFault))?;
            let doubt = op.guard.map_or(Cond::FALSE, |guard| self.doubt(guard.value));
            self.claim_exclusive(Cond::TRUE, doubt, site.blame(Cause::MayFault))?;
        }
        for &result in &op.results {
            let location = self.state.locate(Side::Output, result);
            // One step may write a register twice, under guards that exclude each other.
            let earlier = posted.iter().rfind(|known| Some(known.0) == location);
            let kept = earlier.map_or(self.doubt(result), |known| known.1);
            let doubt = self.state.terms.conditions.select(guard, doubt, kept);
            posted.extend(location.map(|location| (location, doubt)));
        }
        Ok(())
    }

    pub(super) fn commit_doubts(&mut self, posted: Doubts) {
        for (location, doubt) in posted {
            self.cursor.doubts.retain(|known| known.0 != location);
            self.cursor.doubts.extend((doubt != Cond::FALSE).then_some((location, doubt)));
        }
    }
}
