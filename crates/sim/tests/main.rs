mod host;
mod interpreter;
mod machine;
mod runtime;

use vliw_ir::{Module, Type};
use vliw_sim::{Fault, Outcome, RunOptions};

fn read(text: &str, pointer: Type) -> Module {
    let module = vliw_ir::parse(text, "t.vir", pointer, None).unwrap();
    vliw_ir::verify(&module).unwrap();
    module
}

fn run_with(text: &str, options: &RunOptions) -> Result<Outcome, Fault> {
    vliw_sim::interpret(&read(text, Type::I64), options)
}

/// The outcome of `main`, which must be the same for both pointer widths.
fn run(text: &str) -> Outcome {
    let [narrow, wide] = [Type::I32, Type::I64]
        .map(|pointer| vliw_sim::interpret(&read(text, pointer), &RunOptions::default()).unwrap());
    assert_eq!((narrow.result, &narrow.stdout), (wide.result, &wide.stdout));
    wide
}

/// The message of the fault that a `main` with this body ends in.
fn fault(items: &str, body: &str) -> String {
    let text = format!("func main() -> i32 {{\n{body}\n return 0\n}}\n{items}");
    let options = RunOptions { step_limit: 1 << 20, memory_limit: 1 << 20, ..Default::default() };
    run_with(&text, &options).expect_err(body).to_string()
}
