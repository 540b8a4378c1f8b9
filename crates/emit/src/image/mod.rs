//! The final image: wide instructions in address order, with every operand resolved.
//!
//! Selected code that is not yet lowered, scheduled or allocated has an image too, so that it can
//! be run. Only a [`Routine::finished`] one means anything to an assembler or has a timing.

mod delay;
mod frame;
mod layout;
mod operands;
mod recovery;

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use vliw_ir::{
    BlockId, FileId, Flags, Frame, Module, OpId, Opcode, PrimaryMap, Reg, SourceError, Symbol,
    Type, Value,
};
use vliw_target::{Instr, Role, Target};

/// The position of a wide instruction in its routine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label);

#[derive(Clone, Debug)]
pub struct Image {
    /// The symbols and the globals. It has no functions.
    pub data: Module,
    /// One for each function, in the module's order.
    pub routines: Vec<Routine>,
}

#[derive(Clone, Debug)]
pub struct Routine {
    pub symbol: Symbol,
    /// The file that [`Operation::line`] refers to.
    pub source: String,
    pub param_types: Vec<Type>,
    pub result_types: Vec<Type>,
    pub variadic: bool,
    /// Before allocation: the largest window, and the stack used so far.
    pub frame: Frame,
    pub allocated: bool,
    /// Whether every operation is an instruction of the machine, with a slot and registers.
    pub finished: bool,
    /// The entry comes first, and recovery code last.
    pub code: PrimaryMap<Label, WideInstruction>,
    pub tables: Vec<Vec<Label>>,
    /// What each [`Storage::Virtual`] stands for.
    pub virtuals: Vec<(Value, FileId)>,
}

/// What issues in one cycle.
#[derive(Clone, Debug, Default)]
pub struct WideInstruction {
    /// An index in [`Issue::formats`](vliw_target::Issue::formats).
    pub format: u16,
    /// In slot order. Without any, the cycle is spent on a nop.
    pub operations: Vec<Operation>,
    /// Empty cycles that follow it, on a machine with a field for them.
    pub idle: u32,
    /// The block that it comes from.
    pub block: BlockId,
    /// Whether an operand or a table names it.
    pub labelled: bool,
    /// Whether it is in a kernel whose loop branch rotates registers.
    pub rotating: bool,
    /// Whether it is in a software-pipelined loop, prologue and epilogue included.
    pub pipelined: bool,
    /// Whether it runs only after a check has failed.
    pub recovery: bool,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub id: OpId,
    /// An instruction or, in unfinished code, a generic transfer of control.
    pub opcode: Opcode,
    /// `None` before scheduling.
    pub slot: Option<u8>,
    /// The predicate, and whether it must be false.
    pub guard: Option<(Storage, bool)>,
    pub flags: Flags,
    /// See [`Op::hold`](vliw_ir::Op::hold).
    pub hold: Option<u8>,
    /// Those that the instruction names come first, here and in `args`.
    pub results: SmallVec<[Storage; 2]>,
    /// A generic jump or call has its destination first.
    pub args: SmallVec<[Argument; 3]>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register(Reg),
    /// An index in [`Routine::virtuals`]. Each call of the routine has its own.
    Virtual(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Storage(Storage),
    Number(i64),
    /// A pointer to a global or function, plus an offset.
    Pointer(Symbol, i64),
    /// The address of a function's code.
    Entry(Symbol),
    Label(Label),
    /// The address of an entry of [`Routine::tables`].
    Table(u32),
    Undefined,
}

impl Image {
    /// Fails if a function is not selected code for `target`.
    pub fn new(module: &Module, target: &Target) -> Result<Image, SourceError> {
        let mut data = Module::new(module.pointer);
        for symbol in module.symbols.values() {
            let copy = data.declare(&symbol.name, symbol.is_function);
            data.symbols[copy].linkage = symbol.linkage;
        }
        data.globals = module.globals.clone();
        let routines = module.functions.iter().map(|function| {
            layout::routine(function, target).map_err(|flaw| {
                let message = format!("in `{}`: {}", module.name(function.symbol), flaw.cause);
                SourceError::new(&function.source, flaw.line.max(1), message)
            })
        });
        Ok(Image { data, routines: routines.collect::<Result<_, _>>()? })
    }

    pub fn is_finished(&self) -> bool {
        self.routines.iter().all(|routine| routine.finished)
    }
}

impl Routine {
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.code.values().flat_map(|wide| &wide.operations)
    }
}

impl Operation {
    pub fn instr<'a>(&self, target: &'a Target) -> Option<&'a Instr> {
        if let Opcode::Target(id) = self.opcode { Some(&target.instrs[id]) } else { None }
    }

    pub fn role(&self, target: &Target) -> Option<Role> {
        target.role_of(self.opcode)
    }
}

/// Why a function has no image.
struct Flaw {
    line: u32,
    cause: String,
}

fn flaw<T>(line: u32, cause: impl Into<String>) -> Result<T, Flaw> {
    Err(Flaw { line, cause: cause.into() })
}
