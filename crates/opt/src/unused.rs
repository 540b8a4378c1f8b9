//! Removes private functions and globals that nothing visible refers to.

use vliw_cfg::Groups;
use vliw_ir::{EntitySet, Function, Linkage, Module, Operand, Symbol};

/// Keeps what public and weak symbols reach, and what `roots` reach. Symbols keep their numbers.
pub fn remove_unused(module: &mut Module, roots: &[Symbol]) {
    let mut pairs = Vec::new();
    for function in &module.functions {
        pairs.extend(references(function).map(|symbol| (function.symbol, symbol)));
    }
    for global in &module.globals {
        pairs.extend(global.relocations.iter().map(|pointer| (global.symbol, pointer.symbol)));
    }
    let references = Groups::new(&pairs);
    let visible = module.symbols.iter().filter(|(_, data)| data.linkage != Linkage::Private);
    let mut work: Vec<Symbol> = visible.map(|(symbol, _)| symbol).collect();
    work.extend(roots);
    let mut used = EntitySet::new();
    while let Some(symbol) = work.pop() {
        if used.insert(symbol) {
            work.extend(&references[symbol]);
        }
    }
    module.functions.retain(|function| used.contains(function.symbol));
    module.globals.retain(|global| used.contains(global.symbol));
}

/// Each mention of a symbol in `function`.
pub fn references(function: &Function) -> impl Iterator<Item = Symbol> {
    function.ops().flat_map(|op| op.operands()).filter_map(|operand| match operand {
        Operand::Symbol(symbol, _) => Some(symbol),
        _ => None,
    })
}
