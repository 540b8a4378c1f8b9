//! The addresses of code, function descriptors and jump tables.
//!
//! Wide instructions are numbered through all routines, with one spare number after each routine.
//! External functions take the numbers after those.

use crate::Cause;
use crate::host::HostFunction;
use crate::memory::{CODE, TABLES};
use vliw_emit::{Image, Label};
use vliw_ir::{EntityRef, Linkage, PrimaryMap, Symbol};
use vliw_target::Target;

/// The distance between two code addresses, and the size of a descriptor.
const SPACING: u64 = 16;

#[derive(Clone, Copy)]
pub enum Callee {
    Routine(usize),
    Host(HostFunction),
    Missing,
}

pub struct Addresses<'a> {
    image: &'a Image,
    has_descriptors: bool,
    /// The number of each routine's first wide instruction.
    pub starts: Vec<usize>,
    /// The number of the first symbol, if it were external.
    externals: usize,
    callees: PrimaryMap<Symbol, Callee>,
    /// The address of each table of each routine.
    tables: Vec<Vec<u64>>,
}

pub fn code_address(number: usize) -> u64 {
    CODE + number as u64 * SPACING
}

/// The inverse of [`code_address`].
pub fn code_number(address: u64) -> Option<usize> {
    let offset = address.checked_sub(CODE).filter(|offset| offset.is_multiple_of(SPACING))?;
    usize::try_from(offset / SPACING).ok()
}

impl<'a> Addresses<'a> {
    pub fn new(image: &'a Image, target: &Target) -> Self {
        let host = |name: &str| HostFunction::named(name).map_or(Callee::Missing, Callee::Host);
        let mut callees: PrimaryMap<Symbol, _> =
            image.data.symbols.values().map(|data| host(&data.name)).collect();
        let (mut starts, mut tables, mut externals) = (Vec::new(), Vec::new(), 0);
        let mut end = TABLES + callees.len() as u64 * SPACING;
        for (index, routine) in image.routines.iter().enumerate() {
            callees[routine.symbol] = Callee::Routine(index);
            starts.push(externals);
            externals += routine.code.len() + 1;
            let place = |table: &Vec<Label>| {
                let next = end + table.len() as u64 * u64::from(image.data.pointer.bytes());
                std::mem::replace(&mut end, next)
            };
            tables.push(routine.tables.iter().map(place).collect());
        }
        let has_descriptors = target.convention.function_descriptors;
        Addresses { image, has_descriptors, starts, externals, callees, tables }
    }

    pub fn label(&self, routine: usize, label: Label) -> u64 {
        code_address(self.starts[routine] + label.index())
    }

    pub fn table(&self, routine: usize, table: u32) -> u64 {
        self.tables[routine][table as usize]
    }

    /// Where a call of `symbol` goes.
    pub fn entry(&self, symbol: Symbol) -> u64 {
        match self.callees[symbol] {
            Callee::Routine(index) => code_address(self.starts[index]),
            _ => code_address(self.externals + symbol.index()),
        }
    }

    /// A pointer to `symbol`, which is not one of the globals.
    pub fn pointer(&self, symbol: Symbol) -> u64 {
        let data = &self.image.data.symbols[symbol];
        match (self.callees[symbol], data.linkage) {
            (Callee::Missing, Linkage::Weak) => 0,
            _ if self.has_descriptors && data.is_function => {
                TABLES + symbol.index() as u64 * SPACING
            }
            _ => self.entry(symbol),
        }
    }

    /// The function whose code starts at `address`.
    pub fn callee(&self, address: u64) -> Callee {
        let routine = || self.starts.binary_search(&code_number(address)?).ok();
        match self.external(address).filter(|&symbol| self.entry(symbol) == address) {
            Some(symbol) => self.callees[symbol],
            None => routine().map_or(Callee::Missing, Callee::Routine),
        }
    }

    fn external(&self, address: u64) -> Option<Symbol> {
        let index = code_number(address & !(SPACING - 1))?.checked_sub(self.externals)?;
        (index < self.callees.len()).then(|| Symbol::new(index))
    }

    /// The contents of memory from [`TABLES`] on: a descriptor for each symbol, then the tables.
    pub fn tables(&self) -> Vec<u8> {
        let descriptor = |symbol| u128::from(self.entry(symbol)).to_le_bytes();
        let mut bytes: Vec<u8> = self.callees.keys().flat_map(descriptor).collect();
        let size = self.image.data.pointer.bytes() as usize;
        for (index, routine) in self.image.routines.iter().enumerate() {
            for &label in routine.tables.iter().flatten() {
                bytes.extend(&self.label(index, label).to_le_bytes()[..size]);
            }
        }
        bytes
    }

    /// Names the external symbol behind a bad address.
    pub fn explain(&self, cause: Cause) -> Cause {
        if let Cause::OutOfBounds { address, .. } | Cause::NotAFunction(address) = cause
            && let Some(symbol) = self.external(address)
            && let Callee::Missing = self.callees[symbol]
        {
            return Cause::UnknownSymbol(self.image.data.name(symbol).to_owned());
        }
        cause
    }
}
