//! Hand-written machine code, on the built-in machines and on a small one without interlocks.

mod calls;
mod loops;
mod rules;
mod speculation;
mod timing;

use vliw_emit::Image;
use vliw_ir::{Op, Place};
use vliw_sim::{Fault, MachineOptions, Run, RunOptions};
use vliw_target::{Target, Wide};

struct Program {
    target: Target,
    image: Image,
}

/// Reads `.vir` in which each indented line of an `allocated` function is a cycle: its operations
/// are separated by `|`, and `idle` has none. The packer chooses their slots.
fn program(machine: &str, text: &str) -> Program {
    let source = vliw_targets::source(machine).unwrap_or(include_str!("plain.ron"));
    let target = Target::parse(source, machine).unwrap();
    let text = if text.contains("allocated") { number_cycles(text) } else { text.to_owned() };
    let mut module = vliw_ir::parse(&text, "t.vir", target.word, Some(&target)).unwrap();
    for block in module.functions.iter_mut().flat_map(|function| function.blocks.values_mut()) {
        let cycles = block.ops.chunk_by_mut(|a, b| a.place.is_some() && a.place == b.place);
        cycles
            .filter(|ops| ops[0].instr().and(ops[0].place).is_some())
            .for_each(|ops| pack(ops, &target));
    }
    Program { image: Image::new(&module, &target).unwrap(), target }
}

fn number_cycles(text: &str) -> String {
    let (mut lines, mut cycle) = (Vec::new(), 0);
    for line in text.lines() {
        if !line.starts_with("    ") || line.trim().starts_with("frame") {
            lines.push(line.to_owned());
            cycle = 0;
            continue;
        }
        for op in line.split('|').map(str::trim).filter(|&op| op != "idle") {
            lines.push(match op.strip_suffix('}') {
                Some(open) => format!("{open}, cycle {cycle}}}"),
                None => format!("{op} {{cycle {cycle}}}"),
            });
        }
        cycle += 1;
    }
    lines.join("\n")
}

fn pack(ops: &mut [Op], target: &Target) {
    let mut wide = Wide::default();
    for (index, op) in ops.iter().enumerate() {
        let fits = wide.add(&target.issue, &target.request(op), None, ((1 << index) - 1, 0));
        assert!(fits, "{} does not fit its cycle", target.instr(op).unwrap().asm);
    }
    for (index, op) in ops.iter_mut().enumerate() {
        let (format, slot) = (wide.format(), Some(wide.slot(index)));
        op.place = op.place.map(|place| Place { format, slot, ..place });
    }
}

impl Program {
    fn run_with(&self, args: &[i64], options: &MachineOptions) -> Result<Run, Fault> {
        vliw_sim::simulate(&self.image, &self.target, &RunOptions::call("main", args), options)
    }

    fn run(&self, args: &[i64]) -> Run {
        self.run_with(args, &MachineOptions::default()).unwrap_or_else(|fault| panic!("{fault}"))
    }

    fn fault(&self) -> String {
        let options = MachineOptions { cycle_limit: 1 << 16, ..MachineOptions::default() };
        self.run_with(&[], &options).expect_err("it should fault").cause.to_string()
    }
}

/// A `main` whose cycles are `body`, between what each machine needs to enter and to return.
fn main_with(machine: &str, body: &str) -> Program {
    let (start, end) = match machine {
        "itanium" => ("", "#br.ret.sptk"),
        "elbrus" => ("#setwd 18, 10, 8 | %ctpr3 = #return", "#ct__2 %ctpr3"),
        _ => ("", "#ret"),
    };
    let frame = if machine == "elbrus" { "frame {locals 10, outgoing 8}" } else { "" };
    let lines = [frame, start].into_iter().chain(body.split(';')).chain([end]);
    let lines: String =
        lines.filter(|line| !line.is_empty()).map(|line| format!("    {line}\n")).collect();
    let head = "global g: i64[2] = 5, 7\nselected allocated func main() -> i32";
    program(machine, &format!("{head} {{\n{lines}}}"))
}
