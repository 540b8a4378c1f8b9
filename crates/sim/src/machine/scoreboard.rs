//! The clock, and what makes a wide instruction wait: late operands and busy ports.
//!
//! Every register remembers which class wrote it, where and when. A cycle issues at the first
//! moment when all that its enabled operations read has arrived.

use super::{Checked, broken};
use vliw_ir::EntityRef;
use vliw_target::{ClassId, Issue, Ports, Use};

/// The clock starts after the longest latency, so that what was never written has arrived.
const START: u64 = 256;

#[derive(Clone, Copy)]
pub struct Reader {
    pub class: ClassId,
    pub cluster: Option<u8>,
    pub transfers: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Writer {
    pub class: u8,
    pub cluster: Option<u8>,
    /// The latency to its slowest reader.
    pub longest: u8,
    pub interlocked: bool,
    /// Whether another such write may have the same register and cycle.
    pub shares: bool,
}

impl Writer {
    pub fn new(issue: &Issue, class: ClassId, cluster: Option<u8>, shares: bool) -> Writer {
        let longest = issue.longest_latency(class) as u8;
        let interlocked = issue.classes[class].interlocked;
        Writer { class: class.index() as u8, cluster, longest, interlocked, shares }
    }

    pub fn class(self) -> ClassId {
        ClassId::new(self.class.into())
    }
}

/// The last write to a register.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub cycle: u64,
    pub writer: Writer,
}

/// Why a cycle issued late.
#[derive(Clone, Copy)]
pub enum Wait {
    Operand { from: ClassId, to: ClassId },
    Port(usize),
    Recovery,
}

pub struct Scoreboard<'a> {
    issue: &'a Issue,
    /// Whether to fault on what the hardware would not wait for.
    strict: bool,
    /// When the open cycle issues if nothing is late.
    pub now: u64,
    stall: u64,
    /// The cause of the latest stall.
    pub wait: Option<Wait>,
    /// When the last operand arrives for which the hardware does not wait, and from which class.
    unguarded: Option<(u64, ClassId)>,
    /// The classes of the open cycle that take a port which can stay busy.
    contenders: Vec<ClassId>,
    /// Ports that are still taken, and in which cycle.
    busy: Vec<(u64, &'a Ports)>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(issue: &'a Issue, strict: bool) -> Self {
        let (wait, unguarded, contenders, busy) = Default::default();
        Scoreboard { issue, strict, now: START, stall: 0, wait, unguarded, contenders, busy }
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// The cycles that have passed.
    pub fn elapsed(&self) -> u64 {
        self.now - START
    }

    /// Makes the open cycle wait for an operand.
    #[inline(always)]
    pub fn read(&mut self, stamp: &Stamp, reader: Reader, used_as: Use) -> Checked<()> {
        if stamp.cycle + u64::from(stamp.writer.longest) <= self.now {
            return Ok(());
        }
        let (from, clusters) = (stamp.writer.class(), stamp.writer.cluster.zip(reader.cluster));
        let crosses = clusters.is_some_and(|(a, b)| a != b);
        let ready =
            stamp.cycle + u64::from(self.issue.latency(from, reader.class, used_as, crosses));
        if ready <= self.now { Ok(()) } else { self.late(stamp, ready, reader, used_as) }
    }

    #[inline(never)]
    fn late(&mut self, stamp: &Stamp, ready: u64, reader: Reader, used_as: Use) -> Checked<()> {
        let from = stamp.writer.class();
        if stamp.cycle == self.now {
            return broken("an operand is written earlier in the same cycle");
        }
        match self.issue.interlocks.filter(|_| stamp.writer.interlocked) {
            None => self.unguarded = self.unguarded.max(Some((ready, from))),
            Some(interlocks) => {
                let step = match used_as {
                    _ if reader.transfers => interlocks.branch_step,
                    Use::Guard => interlocks.guard_step,
                    _ => interlocks.step,
                };
                let stall = (ready - self.now).next_multiple_of(step.into());
                self.stall_for(stall, Wait::Operand { from, to: reader.class });
            }
        }
        Ok(())
    }

    /// Checks a write of the open cycle against the last one to its register.
    #[inline(always)]
    pub fn write(&self, last: &Stamp, writer: Writer) -> Checked<()> {
        if last.cycle == self.now {
            if !(last.writer.shares && writer.shares) {
                return broken("a register is written twice in one cycle");
            }
        } else if !last.writer.interlocked && last.cycle + u64::from(last.writer.longest) > self.now
        {
            let lands =
                |cycle: u64, by: Writer| cycle + u64::from(self.issue.classes[by.class()].latency);
            if self.strict && lands(last.cycle, last.writer) >= lands(self.now, writer) {
                return broken("a write overtakes an earlier one to its register");
            }
        }
        Ok(())
    }

    pub fn contend(&mut self, class: ClassId) {
        self.contenders.push(class);
    }

    fn stall_for(&mut self, cycles: u64, cause: Wait) {
        if cycles > self.stall {
            (self.stall, self.wait) = (cycles, Some(cause));
        }
    }

    /// Delays the open cycle beyond what its operands so far need.
    pub fn penalise(&mut self, cycles: u32) {
        self.stall_for(self.stall + u64::from(cycles), Wait::Recovery);
    }

    /// Moves the clock to when the open cycle issues, and returns the cycles lost.
    #[inline]
    pub fn issue(&mut self) -> Checked<u64> {
        if !self.contenders.is_empty() {
            self.claim_ports()?;
        }
        let stall = std::mem::take(&mut self.stall);
        self.now += stall;
        match self.unguarded.take() {
            Some((ready, from)) if self.strict && ready > self.now => broken(format!(
                "a result of class `{}` is read {} cycle(s) early, and the machine does not wait",
                self.issue.classes[from].name,
                ready - self.now
            )),
            _ => Ok(stall),
        }
    }

    fn claim_ports(&mut self) -> Checked<()> {
        let (issue, now) = (self.issue, self.now);
        self.busy.retain(|&(cycle, _)| cycle >= now);
        while let Some(port) = self.overbooked(now + self.stall) {
            if issue.interlocks.is_none() && self.strict {
                return broken(format!("port `{}` is still busy", issue.port_names[port]));
            }
            self.stall_for(self.stall + 1, Wait::Port(port));
        }
        for class in self.contenders.drain(..) {
            self.busy.extend((now + self.stall + 1..).zip(&issue.classes[class].busy));
        }
        Ok(())
    }

    /// A port that the contenders could not have in `cycle`.
    fn overbooked(&self, cycle: u64) -> Option<usize> {
        (0..self.issue.port_names.len()).find(|&port| {
            let held = self.busy.iter().filter(|busy| busy.0 == cycle).map(|busy| busy.1);
            let wanted = self.contenders.iter().map(|&class| &self.issue.classes[class].ports);
            let count = |ports: &Ports| u32::from(ports[port]);
            let (held, wanted): (u32, u32) = (held.map(count).sum(), wanted.map(count).sum());
            held > 0 && wanted > 0 && held + wanted > self.issue.capacity[port].into()
        })
    }
}
