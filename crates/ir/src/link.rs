//! Joins modules into one program.
//!
//! Public symbols of one name become one symbol, whose definition is the strong one, or else the
//! first weak one. A private symbol is renamed when its name is needed. The first module's symbols
//! keep their numbers.

use crate::{EntitySet, Function, Linkage, Module, Operand, Region, SecondaryMap, Symbol, Type};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("there is nothing to link")]
    NoModules,
    #[error("one file has {0} pointers and another has {1} pointers")]
    Pointers(Type, Type),
    #[error("`{name}` is defined twice{}", in_files(files))]
    Duplicate {
        name: String,
        /// The source files of the definitions, as far as they are known.
        files: Vec<String>,
    },
}

fn in_files(files: &[String]) -> String {
    if files.is_empty() { String::new() } else { format!(", in {}", files.join(" and ")) }
}

pub fn link(modules: Vec<Module>) -> Result<Module, LinkError> {
    let mut modules = modules.into_iter();
    let mut program = modules.next().ok_or(LinkError::NoModules)?;
    modules.try_for_each(|module| append(&mut program, module))?;
    Ok(program)
}

pub(crate) fn append(program: &mut Module, mut module: Module) -> Result<(), LinkError> {
    if program.pointer != module.pointer {
        return Err(LinkError::Pointers(program.pointer, module.pointer));
    }
    let (defined, offered) = (program.defined_symbols(), module.defined_symbols());
    let (mut renaming, mut taken) = (SecondaryMap::new(), EntitySet::new());
    for (own, data) in &module.symbols {
        let (symbol, is_new) = counterpart(program, &data.name, data.linkage);
        let old = &mut program.symbols[symbol];
        renaming[own] = symbol;
        let wins = match (defined.contains(symbol), offered.contains(own)) {
            (false, false) => is_new || data.linkage == Linkage::Public,
            (false, true) => true,
            (true, false) => false,
            (true, true) if data.linkage == Linkage::Weak => false,
            (true, true) if old.linkage == Linkage::Weak => true,
            (true, true) => return Err(duplicate(&data.name, [program, &module])),
        };
        if wins {
            old.linkage = data.linkage;
            old.is_function = data.is_function || old.is_function && !offered.contains(own);
            taken.insert(symbol);
        }
    }
    rename_symbols(&mut module, &renaming);
    program.globals.retain(|global| !taken.contains(global.symbol));
    program.functions.retain(|function| !taken.contains(function.symbol));
    program.globals.extend(module.globals.into_iter().filter(|new| taken.contains(new.symbol)));
    program.functions.extend(module.functions.into_iter().filter(|new| taken.contains(new.symbol)));
    Ok(())
}

/// The symbol of `program` for another module's symbol, and whether it had to be added.
fn counterpart(program: &mut Module, name: &str, linkage: Linkage) -> (Symbol, bool) {
    match program.lookup(name) {
        _ if linkage == Linkage::Private => {
            return (program.declare(&program.unused_name(name), false), true);
        }
        Some(old) if program.symbols[old].linkage == Linkage::Private => program.rename_apart(old),
        Some(old) => return (old, false),
        None => {}
    }
    (program.declare(name, false), true)
}

fn duplicate(name: &str, modules: [&Module; 2]) -> LinkError {
    let functions = modules.map(|module| module.function(name).or(module.functions.first()));
    let files = functions.into_iter().flatten().map(|function| function.source.clone()).collect();
    LinkError::Duplicate { name: name.to_owned(), files }
}

fn rename_symbols(module: &mut Module, renaming: &SecondaryMap<Symbol, Symbol>) {
    let rename = |symbol: &mut Symbol| *symbol = renaming[*symbol];
    for global in &mut module.globals {
        rename(&mut global.symbol);
        global.relocations.iter_mut().for_each(|relocation| rename(&mut relocation.symbol));
    }
    module.functions.iter_mut().for_each(|function| for_each_symbol(function, rename));
}

fn for_each_symbol(function: &mut Function, visit: impl Fn(&mut Symbol)) {
    visit(&mut function.symbol);
    function.for_each_op_mut(|op| {
        if let Some(Region::Global(symbol)) = op.access.as_mut().map(|access| &mut access.region) {
            visit(symbol);
        }
        for operand in op.operands_mut() {
            if let Operand::Symbol(symbol, _) = operand {
                visit(symbol);
            }
        }
    });
}
