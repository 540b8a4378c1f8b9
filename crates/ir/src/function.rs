//! Functions, their blocks and their variables.

use crate::{
    BlockId, EntityRef, EntitySet, FileId, Op, OpId, Opcode, Operand, PrimaryMap, Reg, SlotId,
    Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// The invariants that a function claims and the verifier checks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Properties: u8 {
        /// Each value, machine registers aside, has one definition, which dominates its uses.
        const SSA = 1;
        /// Integers live in whole registers: an operand may be wider or narrower than it is read.
        const WIDENED = 1 << 1;
        /// Every value has a register file, and computations are instructions of the target.
        const SELECTED = 1 << 2;
        /// Every operation has a [`Place`](crate::Place).
        const SCHEDULED = 1 << 3;
        /// Every value is a machine register.
        const ALLOCATED = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueData {
    pub ty: Type,
    pub file: Option<FileId>,
    /// Set on the one value that stands for this machine register in the function.
    pub reg: Option<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub size: u64,
    pub align: u32,
}

/// Marks a block as one pass of the steady state of a software-pipelined loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub stages: u32,
    /// Whether its loop branch rotates registers. Such a block is never rescheduled.
    pub rotates: bool,
}

/// A list of operations with one entry. A guarded jump may leave it anywhere; the last operation
/// always does.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub params: Vec<Value>,
    /// When scheduled, in order of cycle.
    pub ops: Vec<Op>,
    /// Estimated executions for each call of the function.
    pub frequency: f32,
    pub kernel: Option<Kernel>,
    /// On every block that the pipeliner made or rewrote: the loop body it comes from.
    pub pipelined_from: Option<BlockId>,
}

impl Block {
    /// The targets of all edges, in order, with repeats.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        self.ops.iter().flat_map(|op| &op.edges).map(|edge| edge.block)
    }

    pub fn is_scheduled(&self) -> bool {
        self.ops.iter().all(|op| op.place.is_some())
    }

    /// The length of a scheduled block, idle cycles included.
    pub fn cycles(&self) -> u32 {
        let end = |op: &Op| op.place.map(|place| place.cycle + u32::from(place.slot.is_some()));
        self.ops.iter().filter_map(end).max().unwrap_or(0)
    }

    /// The operations of each cycle in turn; one at a time where there is no schedule.
    pub fn wide_instructions(&self) -> impl DoubleEndedIterator<Item = &[Op]> {
        self.ops.chunk_by(|a, b| a.place.zip(b.place).is_some_and(|(a, b)| a.cycle == b.cycle))
    }

    pub fn unschedule(&mut self) {
        self.ops.iter_mut().for_each(|op| op.place = None);
    }
}

/// The sizes of a function's stack frame and register window.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// The offset from the stack pointer of the first unused byte; 0 while there is no frame.
    pub stack_used: u64,
    /// How far the stack pointer moves. Final once registers are allocated, as are the next two.
    pub stack_size: u64,
    pub locals: u32,
    pub outgoing: u32,
    /// For each file, how many registers the function's rotating loops claim.
    pub rotating: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub symbol: Symbol,
    /// The file that [`Op::line`] refers to.
    pub source: String,
    pub pointer: Type,
    /// The parameters are the entry block's. No edge leads to that block.
    pub param_types: Vec<Type>,
    /// For each parameter, whether it is a `restrict` pointer.
    pub restrict: Vec<bool>,
    pub result_types: Vec<Type>,
    pub variadic: bool,
    pub noinline: bool,
    pub properties: Properties,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The blocks that exist, in code order, entry first.
    pub layout: Vec<BlockId>,
    pub values: PrimaryMap<Value, ValueData>,
    pub slots: PrimaryMap<SlotId, Slot>,
    pub frame: Frame,
    registers: FxHashMap<Reg, Value>,
    op_count: usize,
}

impl Function {
    /// A function whose only block is its entry, which is empty.
    pub fn new(symbol: Symbol, pointer: Type, params: &[Type], results: &[Type]) -> Function {
        let mut function = Function {
            symbol,
            source: String::new(),
            pointer,
            param_types: params.to_vec(),
            restrict: vec![false; params.len()],
            result_types: results.to_vec(),
            variadic: false,
            noinline: false,
            properties: Properties::empty(),
            blocks: PrimaryMap::new(),
            layout: Vec::new(),
            values: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            frame: Frame::default(),
            registers: FxHashMap::default(),
            op_count: 0,
        };
        let entry = function.add_block();
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn entry(&self) -> BlockId {
        self.layout[0]
    }

    /// Adds an empty block at the end of the layout.
    pub fn add_block(&mut self) -> BlockId {
        let (params, ops) = (Vec::new(), Vec::new());
        let block = Block { params, ops, frequency: 1.0, kernel: None, pipelined_from: None };
        let id = self.blocks.push(block);
        self.layout.push(id);
        id
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> Value {
        let value = self.new_value(ty);
        self.blocks[block].params.push(value);
        value
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, file: None, reg: None })
    }

    pub fn new_value_in(&mut self, ty: Type, file: FileId) -> Value {
        self.values.push(ValueData { ty, file: Some(file), reg: None })
    }

    /// A new value with the type and file of `value`, but no register.
    pub fn new_value_like(&mut self, value: Value) -> Value {
        self.values.push(ValueData { reg: None, ..self.values[value] })
    }

    /// The value that stands for machine register `reg`; `ty` is the widest that `file` holds.
    pub fn register(&mut self, reg: Reg, file: FileId, ty: Type) -> Value {
        let data = ValueData { ty, file: Some(file), reg: Some(reg) };
        *self.registers.entry(reg).or_insert_with(|| self.values.push(data))
    }

    /// That value, if anything has asked for it.
    pub fn find_register(&self, reg: Reg) -> Option<Value> {
        self.registers.get(&reg).copied()
    }

    pub fn new_op_id(&mut self) -> OpId {
        self.op_count += 1;
        OpId::new(self.op_count - 1)
    }

    /// Every [`OpId`] of the function is below this.
    pub fn op_id_limit(&self) -> usize {
        self.op_count
    }

    /// Makes sure that `id`, which came from a file, is never handed out again.
    pub fn reserve_op_id(&mut self, id: OpId) {
        self.op_count = self.op_count.max(id.index() + 1);
    }

    pub fn new_op(&mut self, opcode: Opcode, ty: Type) -> Op {
        Op::new(self.new_op_id(), opcode, ty)
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.values[value].ty,
            Operand::Const(ty, _) | Operand::Undef(ty) => ty,
            _ => self.pointer,
        }
    }

    /// All operations, in layout order.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.layout.iter().flat_map(|&block| &self.blocks[block].ops)
    }

    /// The results of all operations and the parameters of all blocks.
    pub fn assigned_values(&self) -> EntitySet<Value> {
        let params = self.layout.iter().flat_map(|&block| &self.blocks[block].params);
        let mut assigned = EntitySet::new();
        assigned.extend(self.ops().flat_map(|op| &op.results).chain(params).copied());
        assigned
    }

    pub fn for_each_op_mut(&mut self, mut visit: impl FnMut(&mut Op)) {
        for &block in &self.layout {
            self.blocks[block].ops.iter_mut().for_each(&mut visit);
        }
    }
}
