//! The initial contents of global variables.

use super::Body;
use crate::syntax::{Result, fail};
use crate::types::{Shape, Ty};
use vliw_ir::{Global, Operand, Relocation};

/// How far into a global its last non-zero byte may lie.
const MAX_INITIALISED_BYTES: u64 = 1 << 28;

/// Merges `bytes` into the contents, which keep no trailing zeros.
fn write(global: &mut Global, offset: u64, bytes: &[u8]) -> Result<()> {
    let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return Ok(()) };
    if offset >= MAX_INITIALISED_BYTES {
        fail!("more than 256 MiB are initialised");
    }
    let start = offset as usize;
    global.bytes.resize(global.bytes.len().max(start + last + 1), 0);
    global.bytes[start..].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
    Ok(())
}

impl Body<'_, '_> {
    pub fn initialise(&mut self, global: &mut Global, ty: Ty) -> Result<()> {
        if self.at_relative_table() {
            return self.relative_table(global, ty);
        }
        self.initialise_at(global, ty, 0)
    }

    fn initialise_at(&mut self, global: &mut Global, ty: Ty, offset: u64) -> Result<()> {
        match (self.unit.cursor.text, self.unit.types.shape(ty)) {
            ("zeroinitializer" | "undef" | "poison", _) => self.unit.cursor.skip(),
            ("c", _) => write(global, offset, &self.byte_string(ty)?),
            ("{" | "[" | "<", Shape::Array(..) | Shape::Struct { .. }) => self.nested(|body| {
                body.members(ty, |body, member, at| body.initialise_at(global, member, offset + at))
            }),
            _ => {
                let values = self.constant(ty)?;
                for (part, value) in self.unit.types.parts(ty)?.iter().zip(values) {
                    place(global, offset + part.bit / 8, part.bit % 8, value)?;
                }
                Ok(())
            }
        }
    }

    /// Whether this is a lookup table that LLVM rewrote as 32-bit distances from its own start, to
    /// be read by `llvm.load.relative`.
    fn at_relative_table(&self) -> bool {
        let (name, mut cursor) = (self.name.to_string(), self.unit.cursor.clone());
        (name.starts_with("reltable.") || name.ends_with(".rel"))
            && ["[", "i32", "trunc", "(", "i64", "sub"].iter().all(|token| cursor.eat(token))
    }

    /// Turns the table back into 64-bit pointers, the only relocations there are.
    fn relative_table(&mut self, global: &mut Global, ty: Ty) -> Result<()> {
        global.size = global.size.saturating_mul(2);
        self.members(ty, |body, _, offset| {
            ["trunc", "(", "i64", "sub", "("].iter().try_for_each(|token| body.expect(token))?;
            let target = body.typed()?;
            body.next_typed()?;
            [")", "to", "i32", ")"].iter().try_for_each(|token| body.expect(token))?;
            place(global, offset * 2, 0, body.integer(&target)?)
        })
    }
}

fn place(global: &mut Global, offset: u64, shift: u64, value: Operand) -> Result<()> {
    match value {
        Operand::Const(_, bits) => {
            write(global, offset, &(u128::from(bits) << shift).to_le_bytes())
        }
        Operand::Symbol(symbol, addend) => {
            global.relocations.push(Relocation { offset, symbol, addend });
            Ok(())
        }
        _ => fail!(
            "an initial value is neither a number nor an address plus an offset; compute it in main"
        ),
    }
}
