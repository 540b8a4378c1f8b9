//! The partition graph against truth tables, and liveness on small files.

mod lifetimes;
mod partition;

use vliw_ir::Function;
use vliw_target::Target;

fn target(name: &str) -> Target {
    Target::parse(vliw_targets::source(name).unwrap(), name).unwrap()
}

/// The function whose body is `body`.
fn parse(target: &Target, body: &str) -> Function {
    let text = format!("widened selected func f() {{\n{body}\n}}");
    let mut module = vliw_ir::parse(&text, "test.vir", target.word, Some(target))
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    module.functions.remove(0)
}
