//! A line for each cycle, and one for each of its operations with the values that it wrote.

use super::decode::{Action, Step};
use super::scoreboard::Wait;
use super::{Checked, Machine};
use crate::Cause;
use std::io::{self, Write};
use vliw_emit::{Image, Printer};
use vliw_ir::Type;
use vliw_ir::eval::{Datum, Kind};
use vliw_target::{Role, Target};

pub struct Tracer<'a> {
    printer: Printer<'a>,
    out: &'a mut dyn Write,
    /// How often each step had taken effect before this cycle.
    seen: Vec<u64>,
    /// The cycle after the last one described, and the idle cycles that its wide instruction asked for.
    next: (u64, u64),
}

impl<'a> Tracer<'a> {
    pub fn new(image: &'a Image, target: &'a Target, out: &'a mut dyn Write) -> Self {
        let steps = image.routines.iter().map(|routine| routine.operations().count()).sum();
        Tracer { printer: Printer::new(image, target), out, seen: vec![0; steps], next: (0, 0) }
    }

    /// Describes the cycle that has just issued, `stall` cycles late.
    #[cold]
    pub(super) fn cycle(&mut self, machine: &Machine, stall: u64) -> Checked<()> {
        let failed = |error| Cause::Misuse(format!("cannot write the trace: {error}")).into();
        self.describe(machine, stall).map_err(failed)
    }

    fn describe(&mut self, machine: &Machine, stall: u64) -> io::Result<()> {
        let (program, code, board) = (machine.program, machine.code, &machine.registers.board);
        let cycle = &program.cycles[machine.at];
        let Some(wide) = cycle.wide else { return Ok(()) };
        let name = program.image.data.name(code.routine.symbol).escape_debug();
        let offset = machine.at - code.start;
        write!(self.out, "{:>8}  {name}+{offset} ({})", board.elapsed(), wide.block)?;
        let (expected, idle) =
            std::mem::replace(&mut self.next, (board.elapsed() + 1, wide.idle.into()));
        match board.elapsed().saturating_sub(expected + stall) {
            0 => {}
            gap if gap <= idle => write!(self.out, ", after {gap} idle")?,
            gap => write!(self.out, ", after {gap} for a taken branch or a host routine")?,
        }
        match board.wait.filter(|_| stall > 0) {
            Some(wait) => writeln!(self.out, ", {stall} late: {}", reason(wait, machine.target))?,
            None => writeln!(self.out)?,
        }
        for index in cycle.steps.clone() {
            let (step, count) = (&program.steps[index], machine.counters.steps[index]);
            let mut text = String::new();
            self.printer.operation(&mut text, code.index, wide, step.source);
            let ran = std::mem::replace(&mut self.seen[index], count) < count;
            let effect = if ran { results(machine, step) } else { "skipped".into() };
            writeln!(self.out, "{}", format!("{:10}{text:48} {effect}", "").trim_end())?;
        }
        Ok(())
    }
}

fn reason(wait: Wait, target: &Target) -> String {
    let issue = &target.issue;
    match wait {
        Wait::Operand { from, to } => {
            format!("`{}` waits for `{}`", issue.classes[to].name, issue.classes[from].name)
        }
        Wait::Port(port) => format!("port `{}` is busy", issue.port_names[port]),
        Wait::Recovery => "a check fails".into(),
    }
}

fn results(machine: &Machine, step: &Step) -> String {
    let written = step.outputs.iter().filter(|_| !matches!(step.action, Action::Role(Role::Call)));
    let values = written.filter_map(|output| machine.registers.peek(output.place?).ok());
    values.map(value).collect::<Vec<_>>().join(", ")
}

fn value(datum: Datum) -> String {
    match datum.kind {
        Kind::Undefined => "undefined".into(),
        Kind::Deferred => "deferred".into(),
        Kind::Bits => format!("{:#x}", datum.bits),
        _ => format!("{:?}", f64::from_bits(datum.to_bits(Type::F64))),
    }
}
