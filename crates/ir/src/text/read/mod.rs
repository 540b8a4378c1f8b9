//! Reads a file in three steps: its syntax into drafts, the types of the drafts' variables, and the
//! drafts into functions. No step recurses, and memory is bounded by the file's size plus a limit.

mod attributes;
mod body;
mod data;
mod draft;
mod finish;
mod infer;
mod literal;
mod operands;
mod operation;
mod tokens;

use crate::{EntitySet, Linkage, MachineNames, Module, Properties, SourceError, Symbol, Type};
use draft::Draft;
use tokens::{Cursor, Token};

type Result<T> = std::result::Result<T, SourceError>;

/// The longest file, in bytes.
const MAX_FILE_SIZE: usize = 1 << 28;
/// How many entities and bytes a file may skip, in all, with names like `v900` and with `zero`.
const MAX_SKIPPED: u64 = 1 << 24;

/// Reads a module for a machine whose pointers have type `pointer`. Machine code needs `names`.
///
/// The result is as written: it is not in SSA form, and [`verify`](crate::verify) has yet to see it.
pub fn parse(
    text: &str,
    file: &str,
    pointer: Type,
    names: Option<&dyn MachineNames>,
) -> Result<Module> {
    if text.len() > MAX_FILE_SIZE {
        return Err(SourceError::new(file, 1, "the file is larger than 256 MiB"));
    }
    let mut reader = Reader {
        cursor: Cursor::new(text, file)?,
        names,
        module: Module::new(pointer),
        defined: EntitySet::new(),
        skips_left: MAX_SKIPPED,
    };
    let mut drafts = Vec::new();
    while reader.cursor.next_line() {
        drafts.extend(reader.item()?);
        reader.cursor.end_line()?;
    }
    let signatures = drafts.iter().map(|draft| (draft.function.symbol, draft.signature.clone()));
    let signatures = signatures.collect();
    for draft in drafts {
        let types = infer::infer(&draft, &signatures, file)?;
        let function = reader.finish(draft, &types)?;
        reader.module.functions.push(function);
    }
    Ok(reader.module)
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    names: Option<&'a dyn MachineNames>,
    module: Module,
    defined: EntitySet<Symbol>,
    skips_left: u64,
}

/// The words that may stand before `func`, `global` and `const`.
#[derive(Default)]
struct Modifiers {
    linkage: Linkage,
    noinline: bool,
    properties: Properties,
}

/// A type as written: `word` and `ptr` are the pointer-width integer, and `ptr` holds an address.
#[derive(Clone, Copy)]
struct WrittenType {
    ty: Type,
    is_pointer: bool,
}

impl<'a> Reader<'a> {
    fn item(&mut self) -> Result<Option<Draft<'a>>> {
        let modifiers = self.modifiers()?;
        if self.cursor.eat("func") {
            return self.function(&modifiers).map(Some);
        } else if modifiers.noinline || !modifiers.properties.is_empty() {
            return self.cursor.expected("`func`");
        } else if self.cursor.eat("global") {
            self.global(modifiers.linkage, false)?;
        } else if self.cursor.eat("const") {
            self.global(modifiers.linkage, true)?;
        } else if self.cursor.eat("extern") {
            self.external(modifiers.linkage)?;
        } else if self.cursor.eat("pointer") {
            let (wanted, actual) = (self.ty()?.ty, self.module.pointer);
            if wanted != actual {
                return self.cursor.fail(format!("the file has {wanted} pointers, not {actual}"));
            }
        } else {
            return self.cursor.expected("`func`, `global`, `const` or `extern`");
        }
        Ok(None)
    }

    fn modifiers(&mut self) -> Result<Modifiers> {
        let mut modifiers = Modifiers::default();
        loop {
            match self.cursor.text() {
                "private" => modifiers.linkage = Linkage::Private,
                "weak" => modifiers.linkage = Linkage::Weak,
                "noinline" => modifiers.noinline = true,
                word => match Properties::from_name(&word.to_uppercase()) {
                    Some(property) => modifiers.properties |= property,
                    None => break,
                },
            }
            self.cursor.advance();
        }
        if modifiers.properties.contains(Properties::SELECTED) {
            self.machine()?;
        }
        Ok(modifiers)
    }

    fn external(&mut self, linkage: Linkage) -> Result<()> {
        let is_function = self.cursor.eat("func");
        if !is_function && !self.cursor.eat("global") {
            return self.cursor.expected("`func` or `global`");
        }
        let symbol = self.symbol()?;
        if !self.defined.contains(symbol) {
            let data = &mut self.module.symbols[symbol];
            (data.linkage, data.is_function) = (linkage, is_function);
        }
        Ok(())
    }

    /// Reads the name in a definition.
    fn define(&mut self, linkage: Linkage, is_function: bool) -> Result<Symbol> {
        let symbol = self.symbol()?;
        if !self.defined.insert(symbol) {
            return self.cursor.fail(format!("`{}` is defined twice", self.module.name(symbol)));
        }
        let data = &mut self.module.symbols[symbol];
        (data.linkage, data.is_function) = (linkage, is_function);
        Ok(symbol)
    }

    /// Reads `name`, `@name` or `@"any name"`.
    fn symbol(&mut self) -> Result<Symbol> {
        let name = match self.cursor.peek() {
            Token::Word => self.cursor.advance().to_owned(),
            Token::Symbol => self.cursor.advance()[1..].to_owned(),
            Token::QuotedSymbol => self.utf8_string()?,
            _ => return self.cursor.expected("the name of a function or global"),
        };
        Ok(self.module.declare(&name, false))
    }

    fn ty(&mut self) -> Result<WrittenType> {
        let word = self.cursor.expect(Token::Word, "a type")?;
        self.type_named(word).or_else(|message| self.cursor.fail(message))
    }

    fn type_named(&self, word: &str) -> std::result::Result<WrittenType, String> {
        let is_pointer = word == "ptr";
        let ty = if is_pointer || word == "word" { self.module.pointer } else { word.parse()? };
        Ok(WrittenType { ty, is_pointer })
    }

    fn machine(&self) -> Result<&'a dyn MachineNames> {
        let message = "this is machine code, which can only be read for the target it was made for";
        self.names.map_or_else(|| self.cursor.fail(message), Ok)
    }

    /// Accounts for `count` things that take memory although the file does not spell them out.
    fn skip(&mut self, count: u64, line: u32) -> Result<()> {
        self.skips_left = self.skips_left.checked_sub(count).ok_or_else(|| {
            let message = format!("the file skips more than {MAX_SKIPPED} numbers and bytes");
            self.cursor.error_at(line, message)
        })?;
        Ok(())
    }
}
