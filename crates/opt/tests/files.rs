//! Runs each file of `files/` through the passes that it names.
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `; passes: a b` | what runs after `build_ssa` |
//! | `; targets: a b` | the machines to try, if any pass asks one |
//! | `; expect f: add=1 blocks=2` | counts in `f`: of an opcode, `blocks`, `in_entry`, `params`, `guarded`, or ops whose text has `"word"` |
//! | `; expect f on a: add=1` | the same, for one machine |
//!
//! Every public function must also return what it did before, for a grid of arguments.

use crate::support::{checked_run, parse, target};
use std::path::Path;
use vliw_ir::{Function, Linkage, Module};
use vliw_opt::GlobalFacts;
use vliw_sim::RunOptions;
use vliw_target::Target;

const ARGUMENTS: [i64; 7] = [0, 1, 2, 3, 7, 21, -1];

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix("; ")?.strip_prefix(name))
}

fn run_pass(pass: &str, module: &mut Module, target: &Target) {
    if pass == "inline" {
        vliw_opt::inline(module);
        return vliw_opt::remove_unused(module, &[]);
    }
    let globals = GlobalFacts::new(module);
    for function in &mut module.functions {
        match pass {
            "build_ssa" => vliw_opt::build_ssa(function),
            "stamp_regions" => vliw_opt::stamp_regions(function, &globals),
            "simplify" => vliw_opt::simplify(function),
            "clean_up" => vliw_opt::clean_up(function),
            "optimise" => vliw_opt::optimise(function, &globals, target),
            "unfuse" => vliw_opt::resolve_fmuladd(function, false),
            "lower_switches" => vliw_opt::lower_switches(function, true),
            "if_convert" => vliw_opt::if_convert(function, target),
            "lay_out" => vliw_opt::lay_out(function),
            _ => panic!("no pass is called {pass}"),
        }
    }
}

fn count(module: &Module, function: &Function, what: &str) -> usize {
    let text = |op| vliw_ir::print_op(Some(module), function, op, None);
    match (what, what.strip_prefix('"')) {
        ("blocks", _) => function.layout.len(),
        ("in_entry", _) => function.blocks[function.entry()].ops.len(),
        ("params", _) => {
            function.layout[1..].iter().map(|&b| function.blocks[b].params.len()).sum()
        }
        ("guarded", _) => {
            function.ops().filter(|op| op.guard.is_some() && op.edges.is_empty()).count()
        }
        (_, Some(word)) => {
            function.ops().filter(|op| text(op).contains(word.trim_end_matches('"'))).count()
        }
        _ => {
            let opcode = what.parse().unwrap_or_else(|_| panic!("cannot count {what}"));
            function.ops().filter(|op| op.opcode == opcode).count()
        }
    }
}

fn compare_runs(before: &Module, after: &Module) {
    let is_public =
        |function: &&Function| before.symbols[function.symbol].linkage == Linkage::Public;
    for function in before.functions.iter().filter(is_public) {
        let (name, mut finished) = (before.name(function.symbol), 0);
        for pair in 0..ARGUMENTS.len().pow(2) {
            let argument = |n: usize| {
                ARGUMENTS[(pair / ARGUMENTS.len().pow(n as u32 % 2) + n / 2) % ARGUMENTS.len()]
            };
            let args: Vec<i64> = (0..function.param_types.len()).map(argument).collect();
            let options = RunOptions { step_limit: 10_000, ..RunOptions::call(name, &args) };
            if let Ok(outcome) = vliw_sim::interpret(before, &options) {
                let options = RunOptions::call(name, &args);
                let expected = Ok((outcome.result, outcome.stdout));
                assert_eq!(checked_run(after, &options), expected, "{name}{args:?}");
                finished += 1;
            }
        }
        assert!(finished > 0, "{name} faults on all arguments");
    }
}

fn check_file(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/files/{name}.vir"));
    let text = std::fs::read_to_string(path).unwrap();
    for machine in directives(&text, "targets:").next().unwrap_or("elbrus").split_whitespace() {
        let (before, target) = (parse(&text), target(machine));
        let mut after = before.clone();
        let passes = directives(&text, "passes:").flat_map(str::split_whitespace);
        ["build_ssa"]
            .into_iter()
            .chain(passes)
            .for_each(|pass| run_pass(pass, &mut after, &target));
        compare_runs(&before, &after);
        for (name, counts) in directives(&text, "expect ").filter_map(|line| line.split_once(':')) {
            let (name, only_on) = name.split_once(" on ").unwrap_or((name, machine));
            if only_on != machine {
                continue;
            }
            let function = after.function(name).unwrap();
            for (what, expected) in
                counts.split_whitespace().filter_map(|pair| pair.split_once('='))
            {
                let found = count(&after, function, what).to_string();
                assert_eq!(found, expected, "{what} in {name} for {machine}:\n{function}");
            }
        }
    }
}

macro_rules! file_tests {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check_file(stringify!($name));
        }
    )*};
}

file_tests! { ssa inline regions algebra memory motion clean_up switches if_convert layout fmuladd }
