//! The top level of a module: its header, symbols, variables and functions.

use crate::body::{self, Body};
use crate::metadata::Metadata;
use crate::syntax::{Cursor, Definition, Failure, Kind, Name, Outline, Result, fail, unescape};
use crate::types::{DataLayout, Types};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::take;
use vliw_ir::{Function, Global, Linkage, Module, Operand, SourceError, Symbol, Type};

const MAX_FILE_BYTES: usize = 1 << 30;
/// LLVM's passes assume up to this much of a global that states no alignment.
const UNSTATED_ALIGNMENT: u64 = 16;

pub struct Refusal {
    pub error: SourceError,
    /// The file and line that debug information gives for the statement.
    pub origin: Option<(String, u32)>,
}

pub struct Unit<'a> {
    pub file: &'a str,
    pub cursor: Cursor<'a>,
    /// The start of the statement being read, which is where a failure is reported.
    pub statement: Cursor<'a>,
    /// The debug node of the function being read.
    pub subprogram: Option<u32>,
    /// The file that this node names, still escaped.
    pub source: Option<&'a str>,
    pub outline: Outline<'a>,
    pub types: Types<'a>,
    pub metadata: Metadata<'a>,
    pub module: Module,
    pub triple: &'a str,
    /// For each function, the numbers that stand for the addresses of its blocks.
    block_addresses: FxHashMap<Name<'a>, FxHashMap<Name<'a>, u64>>,
    defined: FxHashSet<Name<'a>>,
    /// Each alias that other files can see, and the symbol it stands for.
    aliases: Vec<(Name<'a>, Linkage, Symbol)>,
}

/// What the keywords before a global's type say.
#[derive(Default)]
pub struct Modifiers {
    pub linkage: Linkage,
    /// The definition that counts is in another file.
    pub external: bool,
    constant: bool,
    alias: bool,
}

pub fn translate(text: &str, file: &str) -> std::result::Result<Module, Refusal> {
    if text.len() > MAX_FILE_BYTES {
        let error = SourceError::new(file, 1, "the file is larger than 1 GiB");
        return Err(Refusal { error, origin: None });
    }
    let mut unit = Unit::new(text.strip_prefix('\u{feff}').unwrap_or(text), file);
    while unit.cursor.kind != Kind::End {
        unit.top_level().map_err(|failure| unit.refusal(failure))?;
    }
    unit.copy_aliased_functions();
    Ok(unit.module)
}

impl<'a> Unit<'a> {
    fn new(text: &'a str, file: &'a str) -> Self {
        let (mut outline, cursor) = (Outline::of(text), Cursor::new(text, 1));
        Unit {
            file,
            statement: cursor.clone(),
            cursor,
            subprogram: None,
            source: None,
            types: Types::new(take(&mut outline.types)),
            metadata: Metadata::new(take(&mut outline.nodes)),
            outline,
            module: Module::new(Type::I64),
            triple: "",
            block_addresses: FxHashMap::default(),
            defined: FxHashSet::default(),
            aliases: Vec::new(),
        }
    }

    fn refusal(&mut self, failure: Failure) -> Refusal {
        let error = SourceError::new(self.file, self.statement.line, failure.0);
        let location = debug_node(&self.statement);
        let mut nodes = location.into_iter().chain(self.subprogram);
        Refusal { error, origin: nodes.find_map(|node| self.metadata.origin(node)) }
    }

    fn top_level(&mut self) -> Result<()> {
        (self.statement, self.subprogram) = (self.cursor.clone(), None);
        match (self.cursor.kind, self.cursor.text) {
            (Kind::Global, _) => return self.global(),
            (_, "define") => return body::define_function(self),
            (_, "target") => return self.target(),
            (_, "module") => fail!("module-level assembly is not supported; write it in C or .vir"),
            (Kind::Local, _) => {
                self.cursor.advance();
                self.cursor.expect("=")?;
                self.cursor.expect("type")?;
                self.cursor.eat("<");
                self.cursor.skip()?;
                self.cursor.eat(">");
            }
            (Kind::Metadata, _) | (_, "declare" | "attributes" | "source_filename" | "^") => {
                self.cursor.skip_line();
            }
            (_, comdat) if comdat.starts_with('$') => self.cursor.skip_line(),
            (_, "BC") => fail!("this is LLVM bitcode; turn it into text with llvm-dis"),
            _ => return self.cursor.expected("a function, global, type or metadata"),
        }
        Ok(())
    }

    fn target(&mut self) -> Result<()> {
        self.cursor.advance();
        let key = self.cursor.advance();
        self.cursor.expect("=")?;
        let value = self.cursor.string()?;
        match key {
            "triple" => self.triple = value,
            "datalayout" if self.types.is_empty() => {
                self.types.layout = DataLayout::parse(value)?;
                self.module.pointer = self.types.layout.pointer;
            }
            _ => fail!("expected `target triple`, or `target datalayout` before any definition"),
        }
        Ok(())
    }

    pub fn modifiers(&mut self) -> Result<Modifiers> {
        let mut modifiers = Modifiers::default();
        while self.cursor.at_modifier() {
            match self.cursor.skip_attribute()? {
                "private" | "internal" => modifiers.linkage = Linkage::Private,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "common" => {
                    modifiers.linkage = Linkage::Weak;
                }
                "extern_weak" => (modifiers.linkage, modifiers.external) = (Linkage::Weak, true),
                "external" | "available_externally" => modifiers.external = true,
                "constant" => modifiers.constant = true,
                "alias" => modifiers.alias = true,
                "thread_local" => {
                    fail!("thread-local storage is not supported; use a plain global")
                }
                "ifunc" => fail!("`ifunc` is not supported; call through a function pointer"),
                _ => {}
            }
        }
        Ok(modifiers)
    }

    /// The symbol for a global name. Those that nothing mentions never enter the module.
    pub fn symbol(&mut self, name: Name<'a>, is_function: bool) -> Symbol {
        let text = match name {
            Name::Text(text) if !text.contains('\\') => {
                return self.module.declare(text, is_function);
            }
            // A leading byte 1 only tells LLVM not to decorate the name.
            Name::Text(text) => String::from_utf8_lossy(&unescape(text)).replace('\u{1}', ""),
            Name::Number(number) => format!("unnamed.{number}"),
        };
        self.module.declare(&text, is_function)
    }

    pub fn define(
        &mut self,
        name: Name<'a>,
        linkage: Linkage,
        is_function: bool,
    ) -> Result<Symbol> {
        if !self.defined.insert(name) {
            fail!("`@{name}` is defined twice");
        }
        let symbol = self.symbol(name, is_function);
        self.module.symbols[symbol].linkage = linkage;
        Ok(symbol)
    }

    /// The small number, never zero, that stands for the address of `block`.
    pub fn block_address(&mut self, function: Name<'a>, block: Name<'a>) -> Operand {
        let blocks = self.block_addresses.entry(function).or_default();
        let next = blocks.len() as u64 + 1;
        Operand::Const(self.module.pointer, *blocks.entry(block).or_insert(next))
    }

    /// Whether one of `words` is among the attributes from `cursor` to the end of its line.
    pub fn has_attribute(&self, cursor: &Cursor<'a>, words: &[&str]) -> bool {
        let mut cursor = cursor.clone();
        while !cursor.line_ended() {
            let token = cursor.advance();
            let text = self.outline.attributes.get(token).unwrap_or(&token);
            if text.split_ascii_whitespace().any(|word| words.contains(&word)) {
                return true;
            }
        }
        false
    }

    fn global(&mut self) -> Result<()> {
        let name = self.cursor.name(Kind::Global)?;
        self.cursor.expect("=")?;
        match name {
            Name::Text("llvm.global_ctors" | "llvm.global_dtors") => {
                fail!("constructors and destructors are not supported; call them from main")
            }
            Name::Text(text) if text.starts_with("llvm.") => self.cursor.skip_line(),
            _ => self.variable(name).or_else(|failure| fail!("in `@{name}`: {}", failure.0))?,
        }
        Ok(())
    }

    fn variable(&mut self, name: Name<'a>) -> Result<()> {
        let modifiers = self.modifiers()?;
        let mut scratch = Function::new(Symbol::default(), self.module.pointer, &[], &[]);
        if modifiers.alias {
            let target = Body::new(self, &mut scratch, name).aliasee()?;
            if let (Operand::Symbol(target, 0), Linkage::Public | Linkage::Weak) =
                (target, modifiers.linkage)
            {
                self.aliases.push((name, modifiers.linkage, target));
            }
        } else if !modifiers.external {
            let ty = self.types.parse(&mut self.cursor)?;
            let mut global = Global {
                symbol: self.define(name, modifiers.linkage, false)?,
                size: self.types.size(ty),
                align: self.types.align(ty).clamp(UNSTATED_ALIGNMENT, 1 << 30) as u32,
                constant: modifiers.constant,
                bytes: Vec::new(),
                relocations: Vec::new(),
            };
            Body::new(self, &mut scratch, name).initialise(&mut global, ty)?;
            while !self.cursor.line_ended() && self.cursor.seek("align") {
                self.cursor.advance();
                global.align = self.cursor.alignment()? as u32;
            }
            // A widened relative table needs more than its stated alignment.
            if global.size > self.types.size(ty) {
                global.align = global.align.max(8);
            }
            self.module.globals.push(global);
        }
        if !self.cursor.line_ended() {
            self.cursor.skip_line();
        }
        Ok(())
    }

    /// Uses in this file go straight to the target. Other files and `--entry` get a copy.
    fn copy_aliased_functions(&mut self) {
        for (name, linkage, target) in take(&mut self.aliases) {
            let functions = &self.module.functions;
            if let Some(mut copy) = functions.iter().find(|f| f.symbol == target).cloned()
                && let Ok(symbol) = self.define(name, linkage, true)
            {
                copy.symbol = symbol;
                self.module.functions.push(copy);
            }
        }
    }

    /// Whether `name` is a function of another file that touches no memory, `errno` included.
    pub fn is_pure_declaration(&self, name: Name<'a>) -> bool {
        let pure = |at| self.has_attribute(at, &["memory(none)", "readnone"]);
        matches!(self.outline.globals.get(&name), Some(Definition::Declaration(at))
            if pure(at) || pure(&self.cursor))
    }
}

/// The `!dbg` attachment on the rest of this line.
pub fn debug_node(cursor: &Cursor) -> Option<u32> {
    let mut cursor = cursor.clone();
    (cursor.seek("!dbg") && cursor.eat("!dbg")).then(|| cursor.node())?
}
