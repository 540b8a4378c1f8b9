//! The test programs themselves are sound: they verify, survive printing, and run as they say.

use std::collections::BTreeSet;
use strum::IntoEnumIterator;
use vliw_ir::{Module, Opcode, Type, link_runtime, parse, print, verify};
use vliw_sim::{RunOptions, interpret};
use vliw_testsuite::kernels::{self, Kernel};
use vliw_testsuite::random;

fn read(text: &str, name: &str, pointer: Type) -> Module {
    let module = parse(text, name, pointer, None).unwrap_or_else(|error| panic!("{error}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

fn result(module: &Module, step_limit: u64) -> i64 {
    let options = RunOptions { step_limit, ..RunOptions::default() };
    interpret(module, &options).unwrap_or_else(|fault| panic!("{fault}")).result
}

#[test]
fn kernels_return_what_they_state() {
    let kernels = kernels::all();
    assert!(kernels.len() >= 14);
    for kernel in kernels.into_iter().chain(kernels::instructions()) {
        for pointer in [Type::I32, Type::I64] {
            let module = read(&kernel.text, &kernel.name, pointer);
            assert!(module.function("kernel").is_some_and(|function| function.noinline));
            assert_eq!(result(&module, 1 << 22), kernel.expected, "{}", kernel.name);
        }
    }
}

#[test]
fn yardstick_programs_return_their_baseline_after_printing() {
    for (Kernel { name, text, expected, .. }, _) in kernels::yardstick() {
        let mut module = vliw_llvm::import(&text, &name).unwrap();
        link_runtime(&mut module, &[]);
        let module = read(&print(&module, None), &name, module.pointer);
        assert_eq!(result(&module, 1 << 28), expected, "{name}");
    }
}

#[test]
fn random_programs_are_defined_and_survive_printing() {
    let (mut opcodes, mut results) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..2000 {
        let (text, name) = (random::program(seed), format!("seed {seed}"));
        let module = read(&text, &name, Type::I32);
        let expected = result(&module, 100_000);
        opcodes.extend(module.functions.iter().flat_map(|f| f.ops()).map(|op| op.opcode));
        results.insert(expected);
        let printed = print(&read(&text, &name, Type::I64), None);
        let module = read(&printed, &name, Type::I64);
        assert_eq!(result(&module, 100_000), expected, "{name}");
        assert!(seed % 8 != 0 || print(&module, None) == printed, "{name}");
    }
    assert!(results.len() > 1990);
    let missing = Vec::from_iter(Opcode::iter().filter(|opcode| !opcodes.contains(opcode)));
    assert_eq!(missing, [Opcode::RSqrt, Opcode::Recip, Opcode::Trap]);
}
