//! Runs passes with the verifier and the interpreter watching.

use vliw_ir::{Builder, Function, Guard, Module, Op, Opcode, Operand, SecondaryMap, Type, Value};
use vliw_opt::GlobalFacts;
use vliw_sim::{RunOptions, interpret};
use vliw_target::Target;

pub fn target(name: &str) -> Target {
    Target::parse(vliw_targets::source(name).unwrap(), name).unwrap()
}

pub fn parse(text: &str) -> Module {
    vliw_ir::parse(text, "test.vir", Type::I64, None).unwrap_or_else(|error| panic!("{error}"))
}

/// Takes `module` through every pass, and calls `check` after each.
pub fn run_pipeline(module: &mut Module, target: &Target, mut check: impl FnMut(&str, &Module)) {
    module.functions.iter_mut().for_each(vliw_opt::build_ssa);
    check("build_ssa", module);
    vliw_opt::inline(module);
    vliw_opt::remove_unused(module, &[]);
    check("inline", module);
    let globals = GlobalFacts::new(module);
    module.functions.iter_mut().for_each(|f| vliw_opt::optimise(f, &globals, target));
    check("optimise", module);
    module.functions.iter_mut().for_each(|function| vliw_opt::if_convert(function, target));
    check("if_convert", module);
    module.functions.iter_mut().for_each(vliw_opt::lay_out);
    check("lay_out", module);
}

/// The result and output of valid code that never reads a skipped value.
pub fn checked_run(module: &Module, options: &RunOptions) -> Result<(i64, Vec<u8>), String> {
    vliw_ir::verify(module).map_err(|error| error.to_string())?;
    let mut watched = module.clone();
    watched.functions.iter_mut().for_each(trap_on_skipped_reads);
    let outcome = interpret(&watched, options).map_err(|fault| fault.to_string())?;
    Ok((outcome.result, outcome.stdout))
}

/// Puts a guarded trap before each read of a guarded operation's result.
fn trap_on_skipped_reads(function: &mut Function) {
    if !function.properties.contains(vliw_ir::Properties::SSA) {
        return;
    }
    let mut guards = SecondaryMap::<Value, Option<Guard>>::new();
    function.ops().for_each(|op| op.results.iter().for_each(|&result| guards[result] = op.guard));
    for block in function.layout.clone() {
        let ops = std::mem::take(&mut function.blocks[block].ops);
        let mut builder = Builder::new(function);
        for op in ops {
            for (value, conditions) in reads(&op) {
                let Some(written) = guards[value] else { continue };
                let mut violated = Operand::bool(true);
                for guard in conditions.into_iter().flatten().chain([!written]) {
                    let flip = Operand::bool(guard.negated);
                    let holds = builder.binary(Opcode::Xor, Type::I1, guard.value, flip);
                    let holds = builder.op(Opcode::Freeze, Type::I1, &[holds]);
                    violated = builder.binary(Opcode::And, Type::I1, violated, holds);
                }
                builder.push(Opcode::Trap, Type::I64, &[]).guard =
                    violated.value().map(Guard::when);
            }
            builder.ops.push(op);
        }
        builder.finish(block);
    }
}

/// Each value that `op` may read, with the conditions under which it does.
fn reads(op: &Op) -> Vec<(Value, [Option<Guard>; 2])> {
    let mut reads: Vec<_> = op.guard.iter().map(|guard| (guard.value, [None; 2])).collect();
    for (index, operand) in op.operands().enumerate() {
        let first = op.args.first().and_then(|arg| arg.value()).map(Guard::when);
        let picked = match (op.opcode, op.ty, index) {
            (Opcode::Select, _, 1) | (Opcode::And, Type::I1, 1) => first,
            (Opcode::Select, _, 2) | (Opcode::Or, Type::I1, 1) => first.map(|first| !first),
            _ => None,
        };
        reads.extend(operand.value().map(|value| (value, [op.guard, picked])));
    }
    reads
}
