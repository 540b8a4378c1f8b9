//! Lays a program out in memory. Globals lie in the order given, so equal lists of globals get
//! equal addresses in every engine.

use crate::host::Host;
use crate::memory::{GLOBALS, HEAP, Memory};
use crate::{Arguments, Cause, RunOptions};
use vliw_ir::eval::Datum;
use vliw_ir::{Global, Operand, PrimaryMap, SecondaryMap, Symbol, SymbolData, Type};

/// What the program finds in `argv[0]`.
const PROGRAM_NAME: &str = "program";

/// A program that is ready to run.
pub struct Process {
    pub memory: Memory,
    pub host: Host,
    pub addresses: SecondaryMap<Symbol, u64>,
    pointer: Type,
}

impl Process {
    /// `code_address` chooses the address of each symbol that is not one of `globals`.
    pub fn load(
        pointer: Type,
        symbols: &PrimaryMap<Symbol, SymbolData>,
        globals: &[Global],
        options: &RunOptions,
        mut code_address: impl FnMut(Symbol) -> u64,
    ) -> Result<Process, Cause> {
        let (mut memory, mut addresses) = (Memory::new(options.memory_limit), SecondaryMap::new());
        for global in globals {
            // Even an empty global has an address of its own.
            addresses[global.symbol] =
                memory.extend(GLOBALS, global.size.max(1), global.align.into())?;
        }
        for symbol in symbols.keys() {
            if addresses[symbol] == 0 {
                addresses[symbol] = code_address(symbol);
            }
        }
        for global in globals {
            initialise(&mut memory, global, &addresses, pointer)?;
        }
        let errno = globals.iter().find(|global| symbols[global.symbol].name == "errno");
        let errno = errno.map(|global| addresses[global.symbol]);
        let host = Host::new(pointer, options.stdin.clone(), errno);
        Ok(Process { memory, host, addresses, pointer })
    }

    /// The values for the parameters of the entry function.
    pub fn arguments(
        &mut self,
        options: &RunOptions,
        params: &[Type],
    ) -> Result<Vec<Datum>, Cause> {
        let numbers = match &options.args {
            Arguments::Integers(numbers) => numbers.clone(),
            Arguments::Strings(_) if params.is_empty() => Vec::new(),
            Arguments::Strings(words)
                if params.len() <= 3 && options.entry == "main"
                    || params == [Type::I32, self.pointer] =>
            {
                self.command_line(words)?[..params.len()].to_vec()
            }
            Arguments::Strings(words) => {
                let refuse = |word| Cause::Misuse(format!("argument `{word}` is not an integer"));
                let numbers = words.iter().map(|word| word.parse().map_err(|_| refuse(word)));
                numbers.collect::<Result<_, _>>()?
            }
        };
        if numbers.len() != params.len() {
            let (entry, wanted, given) = (&options.entry, params.len(), numbers.len());
            return Err(Cause::Misuse(format!("`{entry}` takes {wanted} arguments, not {given}")));
        }
        let datum = |(&ty, number): (&Type, i64)| match Operand::float(ty, number as f64) {
            Operand::Const(_, bits) if ty.is_float() => Datum::typed(ty, bits),
            _ => Datum::bits(number as u64 & ty.mask()),
        };
        Ok(params.iter().zip(numbers).map(datum).collect())
    }

    /// `argc`, `argv` and an empty environment.
    fn command_line(&mut self, words: &[String]) -> Result<[i64; 3], Cause> {
        let (size, count) = (self.pointer.bytes(), words.len() as u64 + 1);
        let argv = self.memory.extend(HEAP, (count + 1) * u64::from(size), size.into())?;
        let mut entry = argv;
        for word in std::iter::once(PROGRAM_NAME).chain(words.iter().map(String::as_str)) {
            let address = self.memory.extend(HEAP, word.len() as u64 + 1, 1)?;
            self.memory.write(address, word.as_bytes())?;
            self.memory.store(entry, size, 1, address)?;
            entry += u64::from(size);
        }
        Ok([count, argv, entry].map(|number| number as i64))
    }
}

fn initialise(
    memory: &mut Memory,
    global: &Global,
    addresses: &SecondaryMap<Symbol, u64>,
    pointer: Type,
) -> Result<(), Cause> {
    let start = addresses[global.symbol];
    memory.write(start, &global.bytes)?;
    for relocation in &global.relocations {
        let target = addresses[relocation.symbol].wrapping_add_signed(relocation.addend);
        memory.store(start + relocation.offset, pointer.bytes(), 1, target)?;
    }
    if global.constant { memory.protect(start, global.size) } else { Ok(()) }
}
