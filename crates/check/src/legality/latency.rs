//! Results that the hardware does not wait for. Each is followed along every path until it lands.

use super::hazards::{Write, clash};
use super::{Code, Rivals};
use crate::error::{Cause, Site, Verdict};
use vliw_ir::{BlockId, Op, Reg};
use vliw_target::{Role, Staging, UnitId, Use};

/// A result on its way through a block.
#[derive(Clone, Copy, PartialEq)]
struct Flight {
    block: BlockId,
    /// The cycle of its issue, counted from the start of the block.
    issued: i64,
    /// The name that its register has here.
    reg: Reg,
}

struct Tracker<'a> {
    code: Code<'a>,
    source: Site,
    write: Write,
    unit: UnitId,
    flights: Vec<Flight>,
}

pub(super) fn check(code: Code<'_>, rivals: &mut Vec<Rivals>) -> Verdict {
    let issue = &code.target.issue;
    let is_exposed = |class| issue.interlocks.is_none() || !issue.classes[class].interlocked;
    if !issue.classes.keys().any(is_exposed) {
        return Ok(());
    }
    for (source, op) in code.sites() {
        for write in code.writes(op).filter(|write| is_exposed(write.class)) {
            let reg = code.function.values[write.value].reg;
            let Some((reg, unit)) = reg.zip(unit(code, op)) else { continue };
            let flights = vec![Flight { block: source.block, issued: op.cycle().into(), reg }];
            Tracker { code, source, write, unit, flights }.run(rivals)?;
        }
    }
    Ok(())
}

fn unit(code: Code<'_>, op: &Op) -> Option<UnitId> {
    op.place.and_then(|place| Some(code.target.issue.unit(place.format, place.slot?)))
}

impl Tracker<'_> {
    fn run(mut self, rivals: &mut Vec<Rivals>) -> Verdict {
        let mut next = 0;
        while let Some(&flight) = self.flights.get(next) {
            self.follow(flight, next == 0, rivals)?;
            next += 1;
        }
        Ok(())
    }

    fn follow(&mut self, mut flight: Flight, is_home: bool, rivals: &mut Vec<Rivals>) -> Verdict {
        let (target, ops) = (self.code.target, &self.code.function.blocks[flight.block].ops);
        let longest = i64::from(target.issue.longest_latency(self.write.class));
        let start = ops.partition_point(|op| i64::from(op.cycle()) < flight.issued);
        for (index, op) in ops.iter().enumerate().skip(start) {
            let (site, age) =
                (Site { block: flight.block, index }, i64::from(op.cycle()) - flight.issued);
            if age >= longest + i64::from(target.issue.most_delay_slots) {
                break;
            }
            if let Some((cause, guarded)) = self.hazard(flight, op, age) {
                let both = is_home && self.write.guarded && guarded && index > self.source.index;
                clash(rivals, self.source.index, site, both, cause)?;
            }
            if target.role(op) == Some(Role::RotatingLoop) {
                flight.reg = self.rotated(flight.reg);
            }
            let issued = -age - i64::from(self.code.transfer_cost(op));
            for edge in &op.edges {
                let onward = Flight { block: edge.block, issued, ..flight };
                if -issued < longest && !self.flights.contains(&onward) {
                    self.flights.push(onward);
                }
            }
        }
        Ok(())
    }

    /// What is wrong if `op` acts `age` cycles after the write, and whether its guard can help.
    fn hazard(&self, flight: Flight, op: &Op, age: i64) -> Option<(Cause, bool)> {
        let (code, target, from) = (self.code, self.code.target, self.write.class);
        let (issue, crosses) = (&target.issue, target.issue.crosses(self.unit, unit(code, op)?));
        let is_ours = |value| code.function.values[value].reg == Some(flight.reg);
        let early = i64::from(code.lead(op).unwrap_or(0));
        let is_late =
            |used_as| age - early < issue.latency(from, target.class(op), used_as, crosses).into();
        let landing = i64::from(issue.classes[from].latency);
        if matches!(target.role(op), Some(Role::Call | Role::Return))
            && age + i64::from(self.code.transfer_cost(op)) < landing
            && Some(flight.reg) != target.convention.link
        {
            return Some((Cause::EarlyRead, op.guard.is_some()));
        }
        if age == 0 {
            return None;
        }
        if self.reads_prologue(flight) && is_late(Use::Plain) {
            return Some((Cause::EarlyRead, false));
        }
        if let Some((_, used_as)) = code.reads(op).find(|read| is_ours(read.0) && is_late(read.1)) {
            return Some((Cause::EarlyRead, op.guard.is_some() && used_as != Use::Guard));
        }
        let overtakes = |own: &Write| age + i64::from(issue.classes[own.class].latency) <= landing;
        let overwrite = code.writes(op).find(|own| is_ours(own.value) && overtakes(own));
        overwrite.map(|own| (Cause::EarlyWrite, own.guarded))
    }

    /// Whether every operation of the block consults the register to see if its stage has filled.
    fn reads_prologue(&self, flight: Flight) -> bool {
        let staging = self.code.target.loops.and_then(|loops| loops.pipelining);
        let kernel = self.code.function.blocks[flight.block].kernel;
        matches!(staging, Some((_, Staging::Suppression { prologue })) if prologue.register == flight.reg)
            && kernel.is_some_and(|kernel| kernel.rotates)
            && flight.block != self.source.block
    }

    fn rotated(&self, reg: Reg) -> Reg {
        crate::rings::Rings::new(self.code.function, self.code.target).turn(reg, 1)
    }
}
