//! Operations and their operands.

use crate::{Access, BlockId, InstrId, OpId, Opcode, SlotId, Symbol, Type, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operand {
    Value(Value),
    /// Zero-extended bits. An `f80` constant holds the bits of an `f64`.
    Const(Type, u64),
    /// The address of a function or global, plus an offset.
    Symbol(Symbol, i64),
    /// The address of a stack slot.
    Slot(SlotId),
    /// What a variable holds before it is assigned.
    Undef(Type),
    /// The address of a block. Machine code only.
    Label(BlockId),
    /// The address of the table of the edges of an indirect jump. Machine code only.
    Table(OpId),
    /// A number that is known once registers are allocated, plus an offset. Machine code only.
    Frame(FrameNumber, i32),
}

/// The numbers of a [`Frame`](crate::Frame) that instructions name.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum FrameNumber {
    /// Bytes of stack.
    StackSize,
    NegatedStackSize,
    /// Window registers that calls preserve.
    Locals,
    /// Window registers above the locals.
    Outgoing,
    /// Locals and outgoing registers together.
    WindowSize,
    /// Rotating registers of the window's file.
    Rotating,
}

impl Operand {
    pub fn int(ty: Type, number: i64) -> Operand {
        Operand::Const(ty, number as u64 & ty.mask())
    }

    pub fn float(ty: Type, number: f64) -> Operand {
        let bits =
            if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        Operand::Const(ty, bits)
    }

    pub fn bool(truth: bool) -> Operand {
        Operand::Const(Type::I1, truth.into())
    }

    pub fn value(self) -> Option<Value> {
        if let Operand::Value(value) = self { Some(value) } else { None }
    }

    /// The bits of a constant of any type.
    pub fn bits(self) -> Option<u64> {
        if let Operand::Const(_, bits) = self { Some(bits) } else { None }
    }

    /// An integer constant, sign-extended from its own type.
    pub fn signed(self) -> Option<i64> {
        match self {
            Operand::Const(ty @ Type::Int(_), bits) => Some(ty.signed(bits)),
            _ => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}

/// The predicate under which an operation takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guard {
    pub value: Value,
    pub negated: bool,
}

impl Guard {
    pub fn when(value: Value) -> Guard {
        Guard { value, negated: false }
    }

    pub fn unless(value: Value) -> Guard {
        Guard { value, negated: true }
    }
}

impl std::ops::Not for Guard {
    type Output = Guard;

    fn not(self) -> Guard {
        Guard { negated: !self.negated, ..self }
    }
}

/// A way out of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub block: BlockId,
    /// One for each parameter of `block`.
    pub args: Vec<Operand>,
    /// The chance that this edge is taken once its operation is reached, if known.
    pub probability: Option<f32>,
}

impl Edge {
    pub fn new(block: BlockId, args: Vec<Operand>) -> Edge {
        Edge { block, args, probability: None }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// A promise that the signed result does not wrap.
        const NSW = 1;
        /// A promise that the unsigned result does not wrap.
        const NUW = 1 << 1;
        /// On `zext`: a promise that the operand is not negative.
        const NNEG = 1 << 2;
        /// On `add`: the result points into the same object as the first operand.
        const POINTER = 1 << 3;
        /// A fault yields a deferred value instead, and a deferred operand is passed on.
        const SPECULATIVE = 1 << 4;
        /// On the back edge `if ne(n - 1, 0)` of a loop whose parameter `n` only counts trips.
        const COUNTED = 1 << 5;
        /// Stores a value that lost its register.
        const SPILL = 1 << 6;
        /// Loads a value that lost its register.
        const FILL = 1 << 7;
        /// On a guarded instruction: its `i1` results become false when the guard is false.
        const CLEARS = 1 << 8;
        /// On a transfer with delay slots: it issues that many cycles before the cycle of its place,
        /// and has its format and slot there.
        const DELAYED = 1 << 9;
    }
}

/// Where a scheduled operation issues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Counted from the start of the block.
    pub cycle: u32,
    /// Which of the target's formats the wide instruction has.
    pub format: u16,
    /// The position in that format, which fixes the unit. A jump that falls through has none.
    pub slot: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    pub id: OpId,
    pub opcode: Opcode,
    /// The type operated on: of the operands for a compare or store, else of the result.
    pub ty: Type,
    /// The operand type of a conversion; otherwise equal to `ty`.
    pub from: Type,
    pub flags: Flags,
    pub guard: Option<Guard>,
    pub results: SmallVec<[Value; 2]>,
    /// For a target instruction: its operands in order, then any registers it reads unnamed.
    pub args: SmallVec<[Operand; 3]>,
    /// In selected SSA code: what the first result is when the guard is false. In SSA a result is
    /// otherwise undefined then; outside SSA it keeps its old value.
    pub otherwise: Option<Value>,
    pub edges: Vec<Edge>,
    /// Present exactly on operations that load or store.
    pub access: Option<Access>,
    /// On a call of a variadic function: the number of named arguments.
    pub named_args: Option<u8>,
    /// In a kernel staged by a prologue counter: no effect while that counter is above this.
    pub hold: Option<u8>,
    /// In a pipelined block, a hint for the checker: its iteration, relative to the block's other
    /// operations. In a rotating kernel that is minus its stage. Elsewhere it is 1 on an operation
    /// that has moved across a back edge.
    pub iteration: i16,
    /// The line in the function's source file, or 0.
    pub line: u32,
    pub place: Option<Place>,
}

impl Op {
    /// An unguarded operation with no operands, results or edges yet.
    pub fn new(id: OpId, opcode: Opcode, ty: Type) -> Op {
        Op {
            id,
            opcode,
            ty,
            from: ty,
            flags: Flags::empty(),
            guard: None,
            results: SmallVec::new(),
            args: SmallVec::new(),
            otherwise: None,
            edges: Vec::new(),
            access: None,
            named_args: None,
            hold: None,
            iteration: 0,
            line: 0,
            place: None,
        }
    }

    /// The first result, of an operation known to have one.
    pub fn result(&self) -> Value {
        self.results[0]
    }

    /// The cycle of its place, or 0 if it has none.
    pub fn cycle(&self) -> u32 {
        self.place.map_or(0, |place| place.cycle)
    }

    pub fn instr(&self) -> Option<InstrId> {
        if let Opcode::Target(instr) = self.opcode { Some(instr) } else { None }
    }

    /// Whether control never passes this generic operation.
    pub fn always_exits(&self) -> bool {
        self.guard.is_none() && (Opcode::Jump..=Opcode::Trap).contains(&self.opcode)
    }

    pub fn is_volatile(&self) -> bool {
        self.access.is_some_and(|access| access.volatile)
    }

    /// Whether a generic operation must stay even if nothing reads its results.
    pub fn has_effect(&self) -> bool {
        match self.opcode {
            Opcode::Load => self.is_volatile(),
            Opcode::VaStart | Opcode::Target(_) => false,
            opcode => !opcode.is_computation(),
        }
    }

    /// The operands and edge arguments.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + '_ {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }

    /// Every value read: the guard, operands, edge arguments and `otherwise`.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        let guard = self.guard.map(|guard| guard.value);
        guard.into_iter().chain(self.operands().filter_map(Operand::value)).chain(self.otherwise)
    }

    /// Renames every value that [`Op::uses`] yields.
    pub fn map_uses(&mut self, mut rename: impl FnMut(Value) -> Value) {
        if let Some(guard) = &mut self.guard {
            guard.value = rename(guard.value);
        }
        for operand in self.operands_mut() {
            if let Operand::Value(value) = operand {
                *value = rename(*value);
            }
        }
        self.otherwise = self.otherwise.map(rename);
    }

    /// Renames the values read and the results.
    pub fn map_values(&mut self, mut rename: impl FnMut(Value) -> Value) {
        self.map_uses(&mut rename);
        self.results.iter_mut().for_each(|result| *result = rename(*result));
    }
}
