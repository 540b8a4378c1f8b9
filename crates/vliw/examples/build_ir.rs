//! Builds `gauss(n) = 1 + 2 + ... + n` operation by operation, compiles it and runs it.

use vliw::ir::{Builder, Function, Guard, Module, Opcode, Operand, Type};
use vliw::report::RunReport;
use vliw::{Error, MachineOptions, Options, RunOptions, Target};

fn gauss(target: &Target) -> Module {
    let (mut module, ty) = (Module::new(target.word), Type::I32);
    let mut function = Function::new(module.declare("gauss", true), target.word, &[ty], &[ty]);
    let (entry, body, done) = (function.entry(), function.add_block(), function.add_block());
    let n = function.blocks[entry].params[0];
    let [i, sum] = [(); 2].map(|()| function.add_param(body, ty));

    let mut build = Builder::new(&mut function);
    build.jump(body, vec![n.into(), Operand::int(ty, 0)]);
    build.finish(entry);

    let total = build.op(Opcode::Add, ty, &[sum.into(), i.into()]);
    let next = build.op(Opcode::Sub, ty, &[i.into(), Operand::int(ty, 1)]);
    let more = build.op(Opcode::Sgt, ty, &[next.into(), Operand::int(ty, 0)]);
    build.jump_if(Guard::when(more), body, vec![next.into(), total.into()]);
    build.jump(done, Vec::new());
    build.finish(body);

    build.ret(&[total.into()]);
    build.finish(done);
    module.functions.push(function);
    module
}

/// The assembly, and what a call with `n` took.
fn compile_and_run(machine: &str, n: i64) -> Result<(String, RunReport), Error> {
    let target = vliw::load_target(machine)?;
    let program = gauss(&target);
    vliw::ir::verify(&program)?;
    let compiled = vliw::compile(&program, &target, &Options::default())?;
    let report = compiled.run(&RunOptions::call("gauss", &[n]), &MachineOptions::default())?;
    Ok((compiled.assembly()?, report))
}

fn main() -> Result<(), Error> {
    let (assembly, report) = compile_and_run("itanium", 100)?;
    print!("{assembly}\n{report}");
    Ok(())
}

#[test]
fn sums_on_every_machine() {
    for (machine, _) in vliw::targets::BUILT_IN {
        assert_eq!(compile_and_run(machine, 100).unwrap().1.result, 5050);
    }
}
