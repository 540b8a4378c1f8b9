//! Where a host function's arguments come from.

use crate::Cause;
use crate::memory::Memory;
use vliw_ir::Type;

/// The arguments of one call, which are asked for in order.
pub trait HostArgs {
    /// The bits of the next argument, in the format of `ty`. Higher bits are ignored.
    fn next(&mut self, ty: Type, memory: &Memory) -> Result<u64, Cause>;

    /// Says that the arguments from here on match a `...`.
    fn begin_variadic(&mut self);
}

/// Places a variable argument at or after `cursor`, moves that past it, and returns its position.
/// Each takes a pointer-sized slot; a wider one is aligned to its size.
pub fn variadic_slot(cursor: &mut u64, ty: Type, pointer: Type) -> u64 {
    let size = u64::from(ty.bytes().next_power_of_two().max(pointer.bytes()));
    let position = cursor.wrapping_add(size - 1) & !(size - 1);
    *cursor = position.wrapping_add(size);
    position
}

/// A `va_list`.
pub struct VariadicList {
    pub cursor: u64,
    pub pointer: Type,
}

impl HostArgs for VariadicList {
    fn next(&mut self, ty: Type, memory: &Memory) -> Result<u64, Cause> {
        memory.load(variadic_slot(&mut self.cursor, ty, self.pointer), ty.bytes(), 1)
    }

    fn begin_variadic(&mut self) {}
}
