//! Typed indices. One table owns each kind; analyses keep side tables.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// A variable of a function: an SSA value, a web, or a machine register.
    Value "v";
    /// A block of a function.
    BlockId "block";
    /// The identity of an operation. Copies that a scheduler makes of an operation keep it.
    OpId "op";
    /// A piece of a function's stack frame.
    SlotId "slot";
    /// A named function or global of a module.
    Symbol "symbol";
    /// An instruction of the target.
    InstrId "instr";
    /// A register file of the target.
    FileId "file";
    /// A register of the target, numbered through all its files.
    Reg "reg";
}
