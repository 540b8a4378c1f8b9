//! The loop passes, judged by the interpreter on each built-in target.

mod addresses;
mod audit;
mod counts;
mod nests;
mod programs;
mod reuse;

use crate::support;
use std::sync::LazyLock;
use vliw_ir::{Block, Flags, Function, Module, Opcode};
use vliw_opt::{GlobalFacts, LoopOptions};
use vliw_sim::{RunOptions, interpret};
use vliw_target::Target;

/// Calls `kernel(n, a, a + gap)` on an array of noise, and hashes the array with the result.
const DRIVER: &str = "
global memory: i64[512]
func main(n: i64, gap: i64) -> i64 {
    i = 0
fill:
    x = mul i, 0x9e3779b97f4a7c15
    y = lshr x, 17
    x = xor x, y
    store.i64 [@memory + 8*i], x
    i = add.i64 i, 1
    if slt i, 512 goto fill
    a = address [@memory + 1024]
    b = add a, gap
    sum: i64 = call @kernel(n, a, b)
hash:
    i = add i, -1
    x = load.i64 [@memory + 8*i]
    sum = mul sum, 31
    sum = add sum, x
    if sgt i, 0 goto hash
    return sum
}";

/// Distances in bytes from `a` to `b`: overlapping in both directions, and far apart.
const GAPS: [i64; 7] = [0, 8, -8, 16, -24, 72, 1536];

fn target(name: &str) -> &'static Target {
    static TARGETS: LazyLock<[Target; 2]> =
        LazyLock::new(|| ["itanium", "elbrus"].map(support::target));
    TARGETS.iter().find(|target| target.name == name).unwrap()
}

/// Runs the passes up to and including the loop passes on the functions that are `chosen`.
fn optimise(module: &Module, target: &Target, chosen: impl Fn(&str) -> bool) -> Module {
    let (mut result, globals) = (module.clone(), GlobalFacts::new(module));
    let options = LoopOptions { pipeline: true, registers: &[], globals: &globals };
    for function in result.functions.iter_mut().filter(|f| chosen(module.name(f.symbol))) {
        vliw_opt::build_ssa(function);
        let verify = |function: &Function| {
            vliw_ir::verify_function(function)
                .unwrap_or_else(|error| panic!("{error}\n{function}"));
        };
        vliw_opt::optimise(function, &globals, target);
        vliw_opt::before_if_conversion(function, target, &options);
        verify(function);
        vliw_opt::if_convert(function, target);
        vliw_opt::after_if_conversion(function, target, &options);
        verify(function);
    }
    result
}

/// How many random cases a test tries; the variable `SEEDS` asks for a longer run.
fn seeds(usual: u64) -> u64 {
    std::env::var("SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

fn result(module: &Module, args: &[i64]) -> Result<i64, String> {
    let options = RunOptions { step_limit: 3_000_000, ..RunOptions::call("main", args) };
    interpret(module, &options).map(|outcome| outcome.result).map_err(|fault| fault.to_string())
}

/// A `kernel` with the driver.
struct Kernel(Module);

impl Kernel {
    fn new(text: &str) -> Kernel {
        Kernel(support::parse(&format!("{text}\n{DRIVER}")))
    }

    /// The kernel with this body and the parameters `n`, `a` and `b`.
    fn with_body(body: &str) -> Kernel {
        Kernel::new(&format!("func kernel(n: i64, a: ptr, b: ptr) -> i64 {{\n{body}\n}}"))
    }

    fn optimised(&self, target: &Target) -> Function {
        optimise(&self.0, target, |name| name == "kernel").function("kernel").unwrap().clone()
    }

    /// Checks the results, and that no access overlaps one that its facts call independent.
    fn check(&self, target: &Target, counts: impl IntoIterator<Item = i64>, gaps: &[i64]) {
        let mut audited = optimise(&self.0, target, |name| name == "kernel");
        let listing = audited.functions[0].to_string();
        audit::add_checks(&mut audited.functions[0]);
        for args in counts.into_iter().flat_map(|n| gaps.iter().map(move |&gap| [n, gap])) {
            let expected = result(&self.0, &args).unwrap();
            assert_eq!(
                result(&audited, &args),
                Ok(expected),
                "{args:?}\n{}\n{listing}",
                self.0.functions[0]
            );
        }
    }

    /// Checks short and long runs on both targets, and returns the code for `name`.
    fn checked(&self, name: &str) -> Function {
        for name in ["itanium", "elbrus"] {
            self.check(target(name), (0..10).chain([17, 47]), &GAPS);
        }
        self.optimised(target(name))
    }
}

fn counted_loops(function: &Function) -> Vec<&Block> {
    let blocks = function.layout.iter().map(|&block| &function.blocks[block]);
    blocks.filter(|block| block.ops.iter().any(|op| op.flags.contains(Flags::COUNTED))).collect()
}

/// The counted loop that is expected to do the most work.
fn hot_loop(function: &Function) -> &Block {
    let work = |block: &Block| block.frequency * block.ops.len() as f32;
    counted_loops(function).into_iter().max_by(|a, b| work(a).total_cmp(&work(b))).unwrap()
}

fn count(block: &Block, opcode: Opcode) -> usize {
    block.ops.iter().filter(|op| op.opcode == opcode).count()
}
