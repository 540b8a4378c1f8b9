//! Reads the syntax of types.

use super::{MAX_INTEGER_BITS, Shape, Ty, Types};
use crate::syntax::{Cursor, Kind, MAX_NESTING, Result, fail};

fn keyword(word: &str) -> Option<Shape> {
    Some(match word {
        "ptr" => Shape::Pointer,
        "void" => Shape::Void,
        "float" => Shape::Float(32),
        "double" => Shape::Float(64),
        "half" | "bfloat" => Shape::Float(16),
        "x86_fp80" => Shape::Float(80),
        "fp128" | "ppc_fp128" => Shape::Float(128),
        "opaque" | "metadata" | "token" | "label" => Shape::Opaque,
        _ => Shape::Int(word.strip_prefix('i')?.parse().ok()?),
    })
}

pub fn is_type_keyword(word: &str) -> bool {
    keyword(word).is_some()
}

impl<'a> Types<'a> {
    pub fn parse(&mut self, cursor: &mut Cursor<'a>) -> Result<Ty> {
        self.nested(cursor, 0)
    }

    fn nested(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        if depth > MAX_NESTING {
            fail!("a type contains itself, or nests more than {MAX_NESTING} deep");
        }
        let mut ty = self.primary(cursor, depth + 1)?;
        loop {
            match cursor.text {
                "*" => {
                    cursor.advance();
                    ty = self.intern(Shape::Pointer)?;
                }
                "(" => ty = self.function(ty, cursor, depth + 1)?,
                "addrspace" => fail!("address spaces are not supported; use plain pointers"),
                _ => return Ok(ty),
            }
        }
    }

    fn primary(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        if cursor.kind == Kind::Local {
            return self.named(cursor, depth);
        }
        let shape = if let Some(shape) = keyword(cursor.text) {
            if matches!(shape, Shape::Int(bits) if bits == 0 || bits > MAX_INTEGER_BITS) {
                fail!("`{}` is not an integer of 1 to {MAX_INTEGER_BITS} bits", cursor.text);
            }
            cursor.advance();
            shape
        } else if cursor.eat("{") {
            Shape::Struct { fields: self.fields(cursor, depth)?, packed: false }
        } else if cursor.eat("[") {
            let (count, element) = self.sequence(cursor, depth, "]")?;
            Shape::Array(count, element)
        } else if !cursor.eat("<") {
            return cursor.expected("a type");
        } else if cursor.eat("{") {
            let fields = self.fields(cursor, depth)?;
            cursor.expect(">")?;
            Shape::Struct { fields, packed: true }
        } else {
            let (count, element) = self.sequence(cursor, depth, ">")?;
            Shape::Vector(count, element)
        };
        self.intern(shape)
    }

    fn named(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let name = cursor.name(Kind::Local)?;
        // A typed pointer may point to the structure being defined.
        if cursor.text == "*" {
            return self.intern(Shape::Opaque);
        }
        if let Some(&ty) = self.by_name.get(&name) {
            return Ok(ty);
        }
        let Some(mut definition) = self.definitions.get(&name).cloned() else {
            fail!("the type `%{name}` is not defined");
        };
        let ty = self.nested(&mut definition, depth)?;
        self.by_name.insert(name, ty);
        Ok(ty)
    }

    fn fields(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Vec<Ty>> {
        let mut fields = Vec::new();
        while cursor.next_item(fields.is_empty(), "}")? {
            fields.push(self.nested(cursor, depth)?);
        }
        Ok(fields)
    }

    fn sequence(&mut self, cursor: &mut Cursor<'a>, depth: u32, close: &str) -> Result<(u64, Ty)> {
        if cursor.text == "vscale" {
            fail!("scalable vectors are not supported; compile with -fno-vectorize");
        }
        let count = cursor.number()?;
        cursor.expect("x")?;
        let element = self.nested(cursor, depth)?;
        cursor.expect(close)?;
        Ok((count, element))
    }

    fn function(&mut self, result: Ty, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        cursor.expect("(")?;
        let (mut named, mut variadic) = (0, false);
        while cursor.next_item(named == 0 && !variadic, ")")? {
            variadic = cursor.eat("...");
            if !variadic {
                self.nested(cursor, depth)?;
                named += 1;
            }
        }
        self.intern(Shape::Function { result, named, variadic })
    }
}
