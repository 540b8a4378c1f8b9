//! Translates function bodies and constants, one instruction at a time.

mod aggregate;
mod arithmetic;
mod call;
mod constant;
mod control;
mod function;
mod initialiser;
mod intrinsic;
mod lanewise;
mod memory;

pub use function::define_function;

use crate::emit::{Emitter, Parts};
use crate::syntax::{Kind, Name, Result, fail};
use crate::types::{Shape, Ty};
use crate::unit::Unit;
use control::Blocks;
use rustc_hash::FxHashMap;
use vliw_ir::{Builder, Function, Op, Opcode, Operand};

/// An LLVM value.
#[derive(Clone)]
pub struct Typed {
    ty: Ty,
    parts: Parts,
}

struct Local {
    value: Typed,
    /// While it is undefined, the line that first used it.
    awaited: Option<u32>,
}

pub struct Body<'u, 'a> {
    unit: &'u mut Unit<'a>,
    emit: Emitter<'u>,
    name: Name<'a>,
    locals: FxHashMap<Name<'a>, Local>,
    blocks: Blocks<'a>,
    /// The line in the function's own file for each debug location seen.
    lines: FxHashMap<u32, u32>,
    /// The name of the next value or block that has none.
    next_number: u32,
    /// Computes the constant expressions that do not fold, at the top of the entry block.
    prologue: Vec<Op>,
    /// Whether an `alloca` takes memory that each return must give back.
    allocates: bool,
    in_expression: bool,
    depth: u32,
}

impl<'u, 'a> Body<'u, 'a> {
    pub fn new(unit: &'u mut Unit<'a>, function: &'u mut Function, name: Name<'a>) -> Self {
        Body {
            unit,
            emit: Emitter { pointer: function.pointer, builder: Builder::new(function) },
            name,
            locals: FxHashMap::default(),
            blocks: Blocks::default(),
            lines: FxHashMap::default(),
            next_number: 0,
            prologue: Vec::new(),
            allocates: false,
            in_expression: false,
            depth: 0,
        }
    }

    fn ty(&mut self) -> Result<Ty> {
        self.unit.types.parse(&mut self.unit.cursor)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        self.unit.cursor.expect(token)
    }

    /// Reads `TYPE VALUE`.
    fn typed(&mut self) -> Result<Typed> {
        let ty = self.ty()?;
        Ok(Typed { ty, parts: self.value(ty)? })
    }

    /// Reads `, TYPE VALUE`.
    fn next_typed(&mut self) -> Result<Typed> {
        self.expect(",")?;
        self.typed()
    }

    fn value(&mut self, ty: Ty) -> Result<Parts> {
        if self.unit.cursor.kind != Kind::Local {
            return self.constant(ty);
        }
        let name = self.unit.cursor.name(Kind::Local)?;
        if let Some(local) = self.locals.get(&name) {
            self.check_type(local.value.ty, ty)
                .or_else(|failure| fail!("`%{name}`: {}", failure.0))?;
            return Ok(local.value.parts.clone());
        }
        let value = self.fresh(ty)?;
        let awaited = Some(self.unit.statement.line);
        self.locals.insert(name, Local { value: value.clone(), awaited });
        Ok(value.parts)
    }

    /// New variables for the parts of a `ty`.
    fn fresh(&mut self, ty: Ty) -> Result<Typed> {
        let function = &mut self.emit.builder.function;
        let parts =
            self.unit.types.parts(ty)?.iter().map(|part| function.new_value(part.ty).into());
        Ok(Typed { ty, parts: parts.collect() })
    }

    /// `name`, or the next number if there is none.
    fn name_or_number(&mut self, name: Option<Name<'a>>) -> Name<'a> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number.wrapping_add(1);
        }
        name
    }

    fn define(&mut self, name: Option<Name<'a>>, value: Typed) -> Result<()> {
        let name = self.name_or_number(name);
        match self.locals.insert(name, Local { value: value.clone(), awaited: None }) {
            None => {}
            Some(Local { awaited: None, .. }) => fail!("`%{name}` is defined twice"),
            Some(Local { value: awaited, .. }) => {
                self.check_type(value.ty, awaited.ty)?;
                for (variable, part) in awaited.parts.into_iter().zip(value.parts) {
                    let ty = self.emit.type_of(part);
                    self.emit
                        .builder
                        .push(Opcode::Copy, ty, &[part])
                        .results
                        .extend(variable.value());
                }
            }
        }
        Ok(())
    }

    fn check_type(&self, found: Ty, wanted: Ty) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        self.wrong_type(found, &format!("`{}`", self.unit.types.describe(wanted)))
    }

    fn wrong_type<T>(&self, found: Ty, wanted: &str) -> Result<T> {
        fail!("expected {wanted}, found a value of type `{}`", self.unit.types.describe(found))
    }

    /// The width of the lanes of `ty`, which must be floats, or else integers or pointers.
    fn lane_bits(&self, ty: Ty, float: bool) -> Result<u32> {
        let lane = self.unit.types.lanes(ty).1;
        match self.unit.types.bits(lane) {
            Some(bits) if float == matches!(self.unit.types.shape(lane), Shape::Float(_)) => {
                Ok(bits)
            }
            _ => self.wrong_type(ty, if float { "floating point" } else { "an integer" }),
        }
    }

    /// The one part of an integer of up to 64 bits.
    fn integer(&self, value: &Typed) -> Result<Operand> {
        match self.unit.types.shape(value.ty) {
            Shape::Int(..=64) => Ok(value.parts[0]),
            _ => self.wrong_type(value.ty, "an integer of up to 64 bits"),
        }
    }

    fn address(&self, value: &Typed) -> Result<Operand> {
        match self.unit.types.shape(value.ty) {
            Shape::Pointer => Ok(value.parts[0]),
            _ => self.wrong_type(value.ty, "a pointer"),
        }
    }

    /// Translates one instruction, with its name and attached metadata.
    fn instruction(&mut self) -> Result<()> {
        let cursor = &mut self.unit.cursor;
        let name = cursor.name_if(Kind::Local);
        if name.is_some() {
            cursor.expect("=")?;
        }
        if cursor.kind != Kind::Word {
            return cursor.expected("an instruction");
        }
        let (first, word) = (self.emit.builder.ops.len(), cursor.advance());
        let result =
            self.operation(word)?.filter(|value| *self.unit.types.shape(value.ty) != Shape::Void);
        match (result, name) {
            (Some(value), _) => self.define(name, value)?,
            (None, Some(name)) => fail!("`%{name}` names an instruction that has no result"),
            (None, None) => {}
        }
        self.attachments(first)
    }

    fn operation(&mut self, word: &'a str) -> Result<Option<Typed>> {
        let value = match word {
            "br" | "switch" | "indirectbr" | "ret" | "unreachable" | "resume" => {
                return self.terminator(word).map(|()| None);
            }
            "store" => return self.store().map(|()| None),
            "load" => self.load(),
            "phi" => self.phi(),
            "call" => self.call(),
            "tail" | "musttail" | "notail" => self.expect("call").and_then(|()| self.call()),
            "alloca" => self.alloca(),
            "va_arg" => self.va_arg(),
            "invoke" | "landingpad" | "catchswitch" | "catchpad" | "cleanuppad" => {
                fail!(
                    "exceptions (`{word}`) are not supported; compile with -fno-exceptions, \
                 or with -C panic=abort for Rust"
                )
            }
            "callbr" => fail!("`asm goto` is not supported; write it in C"),
            "atomicrmw" | "cmpxchg" | "fence" => {
                fail!("`{word}` is not supported; the only atomics are relaxed loads and stores")
            }
            _ => self.computation(word),
        };
        value.map(Some)
    }

    /// Gives the operations from `first` on the facts that follow their instruction.
    fn attachments(&mut self, first: usize) -> Result<()> {
        while self.unit.cursor.eat(",") {
            let cursor = &mut self.unit.cursor;
            if cursor.kind != Kind::Metadata {
                return cursor.expected("metadata");
            }
            let (kind, node) = (cursor.advance(), cursor.node());
            cursor.advance();
            if matches!(cursor.text, "{" | "(") {
                cursor.skip()?;
            }
            let (ops, metadata) = (&mut self.emit.builder.ops[first..], &mut self.unit.metadata);
            match (kind, node) {
                ("!dbg", Some(node)) if !ops.is_empty() && self.unit.source.is_some() => {
                    let line = *self.lines.entry(node).or_insert_with(|| {
                        let own =
                            metadata.locations(node).find(|at| Some(at.0) == self.unit.source);
                        own.map_or(0, |at| at.1)
                    });
                    ops.iter_mut().for_each(|op| op.line = line);
                }
                ("!tbaa", Some(node)) => {
                    let facts = metadata.alias_facts(node);
                    for access in ops.iter_mut().filter_map(|op| op.access.as_mut()) {
                        (access.alias_type, access.field) = (facts.alias_type, facts.field);
                    }
                }
                ("!prof", Some(node)) => control::weigh(ops, &metadata.branch_shares(node)),
                _ => {}
            }
        }
        Ok(())
    }
}
