//! A whole program: symbols, globals and functions.

use crate::{EntitySet, Function, PrimaryMap, Symbol, Type};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Public,
    /// Public, but gives way to another definition.
    Weak,
    /// Invisible outside its file.
    Private,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolData {
    pub name: String,
    pub linkage: Linkage,
    /// Whether it names a function, defined here or not.
    pub is_function: bool,
}

/// A pointer inside a global's initial contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: Symbol,
    pub addend: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub symbol: Symbol,
    pub size: u64,
    pub align: u32,
    pub constant: bool,
    /// The first bytes, little-endian; the rest are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub pointer: Type,
    /// A symbol with neither a global nor a function is external.
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    by_name: FxHashMap<String, Symbol>,
}

impl Module {
    pub fn new(pointer: Type) -> Module {
        let (symbols, by_name) = (PrimaryMap::new(), FxHashMap::default());
        Module { pointer, symbols, globals: Vec::new(), functions: Vec::new(), by_name }
    }

    /// The symbol called `name`, which is added as public if it is new.
    pub fn declare(&mut self, name: &str, is_function: bool) -> Symbol {
        self.lookup(name).unwrap_or_else(|| {
            let data = SymbolData { name: name.to_owned(), linkage: Linkage::Public, is_function };
            let symbol = self.symbols.push(data);
            self.by_name.insert(name.to_owned(), symbol);
            symbol
        })
    }

    /// `name`, or if that is taken, `name` with a number after it.
    pub fn unused_name(&self, name: &str) -> String {
        let numbered = (1..).map(|number| format!("{name}.{number}"));
        let mut names = std::iter::once(name.to_owned()).chain(numbered);
        names.find(|name| self.lookup(name).is_none()).expect("there is no last number")
    }

    /// Gives `symbol` a new name, so that its present one is free.
    pub fn rename_apart(&mut self, symbol: Symbol) {
        let name = self.unused_name(self.name(symbol));
        self.by_name.insert(name.clone(), symbol);
        self.by_name.remove(&std::mem::replace(&mut self.symbols[symbol].name, name));
    }

    pub fn lookup(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol].name
    }

    /// The symbols that are not external.
    pub fn defined_symbols(&self) -> EntitySet<Symbol> {
        let mut defined = EntitySet::new();
        defined.extend(self.globals.iter().map(|global| global.symbol));
        defined.extend(self.functions.iter().map(|function| function.symbol));
        defined
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        let symbol = self.lookup(name)?;
        self.functions.iter().find(|function| function.symbol == symbol)
    }
}
