//! A function as written. Its values and blocks are numbered by first mention, its literals are
//! values too, and its types may be unknown.

use super::WrittenType;
use super::literal::Literal;
use crate::{
    BlockId, FileId, Function, Kernel, Op, OpId, Opcode, PrimaryMap, Reg, SlotId, Type, Value,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Signature {
    pub params: Vec<WrittenType>,
    pub results: Vec<WrittenType>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Named(&'a str),
    Register(Reg),
    Literal(Literal<'a>),
    /// Made for an address or a condition.
    Temporary,
}

pub struct Variable<'a> {
    pub origin: Origin<'a>,
    pub declared: Option<WrittenType>,
    pub file: Option<FileId>,
    /// Whether anything assigns or declares it.
    pub introduced: bool,
    /// Where it is first mentioned.
    pub line: u32,
}

pub struct DraftOp {
    pub op: Op,
    pub ty: Option<WrittenType>,
    pub from: Option<Type>,
    pub id: Option<OpId>,
    pub bytes: Option<u8>,
    pub align: Option<u8>,
    pub source_line: Option<u32>,
    /// Part of an address, so of pointer width. Its `sext` may turn out to keep or cut bits.
    pub in_address: bool,
}

impl DraftOp {
    pub fn new(opcode: Opcode, line: u32) -> DraftOp {
        DraftOp {
            op: Op { line, ..Op::new(OpId::default(), opcode, Type::I64) },
            ty: None,
            from: None,
            id: None,
            bytes: None,
            align: None,
            source_line: None,
            in_address: false,
        }
    }
}

#[derive(Default)]
pub struct DraftBlock<'a> {
    pub name: &'a str,
    /// Where it is first mentioned.
    pub line: u32,
    pub defined: bool,
    pub is_target: bool,
    pub params: Vec<Value>,
    pub ops: Vec<DraftOp>,
    pub frequency: Option<f32>,
    pub kernel: Option<Kernel>,
    pub pipelined_from: Option<BlockId>,
}

pub struct Draft<'a> {
    /// Complete but for its values and blocks.
    pub function: Function,
    pub signature: Signature,
    pub variables: PrimaryMap<Value, Variable<'a>>,
    pub blocks: PrimaryMap<BlockId, DraftBlock<'a>>,
    pub layout: Vec<BlockId>,
    pub slots: FxHashMap<&'a str, SlotId>,
    /// Whether lines refer to a file that a `source` statement names.
    pub has_source: bool,
    pub opens_with_label: bool,
    /// The line of the header.
    pub line: u32,
    variable_names: FxHashMap<&'a str, Value>,
    block_names: FxHashMap<&'a str, BlockId>,
}

impl<'a> Draft<'a> {
    pub fn new(function: Function, line: u32) -> Self {
        let mut blocks = PrimaryMap::new();
        let entry = blocks.push(DraftBlock { defined: true, line, ..DraftBlock::default() });
        Draft {
            function,
            signature: Signature::default(),
            variables: PrimaryMap::new(),
            blocks,
            layout: vec![entry],
            slots: FxHashMap::default(),
            has_source: false,
            opens_with_label: false,
            line,
            variable_names: FxHashMap::default(),
            block_names: FxHashMap::default(),
        }
    }

    pub fn add_variable(&mut self, origin: Origin<'a>, line: u32) -> Value {
        let introduced = !matches!(origin, Origin::Named(_));
        self.variables.push(Variable { origin, declared: None, file: None, introduced, line })
    }

    pub fn find_variable(&self, name: &str) -> Option<Value> {
        self.variable_names.get(name).copied()
    }

    pub fn variable(&mut self, name: &'a str, line: u32) -> Value {
        self.find_variable(name).unwrap_or_else(|| {
            let value = self.add_variable(Origin::Named(name), line);
            self.variable_names.insert(name, value);
            value
        })
    }

    pub fn block(&mut self, name: &'a str, line: u32) -> BlockId {
        let add = || self.blocks.push(DraftBlock { name, line, ..DraftBlock::default() });
        *self.block_names.entry(name).or_insert_with(add)
    }

    pub fn last_block(&mut self) -> &mut DraftBlock<'a> {
        &mut self.blocks[self.layout[self.layout.len() - 1]]
    }

    pub fn push(&mut self, op: DraftOp) {
        self.last_block().ops.push(op);
    }

    pub fn ops(&self) -> impl Iterator<Item = &DraftOp> {
        self.layout.iter().flat_map(|&block| &self.blocks[block].ops)
    }
}
