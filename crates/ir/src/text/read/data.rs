//! Globals and the shapes of stack slots.

use super::{Reader, Result, Token};
use crate::{Global, Linkage, Operand, Relocation, Slot, Type};

/// The largest global or slot, in bytes.
const MAX_SIZE: u64 = 1 << 40;

/// `: TYPE[COUNT] align N`, of which every part is optional.
struct Shape {
    element: Type,
    /// `None` when the initialiser decides.
    size: Option<u64>,
    align: u32,
}

impl Reader<'_> {
    fn shape(&mut self) -> Result<Shape> {
        let (mut element, mut count) = (Type::I8, None);
        if self.cursor.eat(":") {
            (element, count) = (self.ty()?.ty, Some(1));
            if self.cursor.eat("[") {
                count = if self.cursor.text() == "]" { None } else { Some(self.number::<u64>()?) };
                self.cursor.require("]")?;
            }
        }
        let size = count.map(|count| count.saturating_mul(element.bytes().into()));
        if size > Some(MAX_SIZE) {
            return self.cursor.fail("an object may take at most 1 TiB");
        }
        let natural = element.bytes().next_power_of_two();
        let align = if self.cursor.eat("align") { self.number()? } else { natural };
        if !align.is_power_of_two() {
            return self.cursor.fail("an alignment must be a power of two");
        }
        Ok(Shape { element, size, align })
    }

    pub(super) fn slot_shape(&mut self) -> Result<Slot> {
        match self.shape()? {
            Shape { size: Some(size), align, .. } => Ok(Slot { size, align }),
            _ => self.cursor.fail("a slot needs a size, as in `slot buffer: i32[16]`"),
        }
    }

    pub(super) fn global(&mut self, linkage: Linkage, constant: bool) -> Result<()> {
        let symbol = self.define(linkage, false)?;
        let Shape { element, size, align } = self.shape()?;
        let (bytes, relocations) = (Vec::new(), Vec::new());
        let mut global = Global { symbol, size: 0, align, constant, bytes, relocations };
        if self.cursor.eat("=") {
            self.cursor.next_line();
            self.list(|reader| reader.initialiser(&mut global, element))?;
        } else if size.is_none() {
            return self.cursor.expected("a size or an initialiser");
        }
        let (given, size) = (global.size, size.unwrap_or(global.size));
        if given > size {
            return self.cursor.fail(format!("{given} bytes do not fit in a global of {size}"));
        }
        self.module.globals.push(Global { size, ..global });
        Ok(())
    }

    /// Appends one item to `global`, whose size counts the bytes so far.
    fn initialiser(&mut self, global: &mut Global, element: Type) -> Result<()> {
        let bytes = match self.cursor.peek() {
            Token::String => self.string()?,
            Token::Symbol | Token::QuotedSymbol => {
                let (symbol, addend) = (self.symbol()?, self.offset()?);
                global.relocations.push(Relocation { offset: global.size, symbol, addend });
                global.size += u64::from(self.module.pointer.bytes());
                return Ok(());
            }
            _ if self.cursor.eat("zero") => {
                global.size += u64::from(self.number::<u32>()?);
                return Ok(());
            }
            _ => self.scalar(element)?,
        };
        self.skip(global.size - global.bytes.len() as u64, self.cursor.line())?;
        global.bytes.resize(global.size as usize, 0);
        global.bytes.extend(bytes);
        global.size = global.bytes.len() as u64;
        Ok(())
    }

    fn scalar(&mut self, element: Type) -> Result<Vec<u8>> {
        let Some(literal) = self.literal()? else {
            return self.cursor.expected("a number, a string, `@symbol` or `zero`");
        };
        let ty = self.literal_type()?.unwrap_or(element);
        match literal.at(ty) {
            Ok(Operand::Const(_, bits)) if ty != Type::F80 => {
                Ok(bits.to_le_bytes()[..ty.bytes() as usize].to_vec())
            }
            Ok(_) => self.cursor.fail("memory holds neither `undef` nor f80"),
            Err(message) => self.cursor.fail(message),
        }
    }

    /// Reads one or more things with commas between them.
    pub(super) fn list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.cursor.eat(",") {
            items.push(read(self)?);
        }
        Ok(items)
    }
}
