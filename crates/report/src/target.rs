//! A machine at a glance.

use vliw_ir::EntityRef;
use vliw_target::Target;

/// The register files, classes and instructions of a description, as tables.
pub fn describe_target(target: &Target) -> String {
    let issue = &target.issue;
    let mut files = crate::table(["file", "registers", "allocatable", "rotating", "holds"]);
    for file in target.files.values() {
        let rotating = file.rotation.as_ref().map_or(0, |ring| ring.registers.len());
        let holds: Vec<String> = file.holds.iter().map(ToString::to_string).collect();
        let counts =
            [file.registers.len(), file.allocatable.len(), rotating].map(|count| count.to_string());
        files.add_row([file.name.clone()].into_iter().chain(counts).chain([holds.join(" ")]));
    }
    let mut classes = crate::table(["class", "latency", "each cycle", "units"]);
    for (id, class) in &issue.classes {
        let units = issue.units.iter().filter(|(unit, _)| class.units >> unit.index() & 1 != 0);
        let units: Vec<&str> = units.map(|(_, unit)| unit.name.as_str()).collect();
        classes.add_row([
            class.name.clone(),
            class.latency.to_string(),
            target.throughput(id).to_string(),
            units.join(" "),
        ]);
    }
    let mut instrs = crate::table(["class", "does", "assembly"]);
    for instr in target.instrs.values() {
        instrs.add_row([&issue.classes[instr.class].name, &instr.does, &instr.asm]);
    }
    let tables = [files, classes, instrs].map(|table| table.trim_fmt()).join("\n\n");
    format!("{}: {}\n\n{tables}\n", target.name, target.about)
}
