//! A snapshot of how each value of an SSA function is made. It borrows nothing, so a pass may edit
//! the function while it consults the snapshot, as long as values keep their meaning.

use crate::{LoopId, LoopTree};
use smallvec::SmallVec;
use vliw_ir::{BlockId, EntityRef, Flags, Function, Opcode, Operand, Type, Value};

/// The longest chain of additions that is followed from a back edge to its parameter.
const LONGEST_CHAIN: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub block: BlockId,
    pub ty: Type,
    /// None for a parameter.
    pub opcode: Option<Opcode>,
    pub flags: Flags,
    pub guarded: bool,
    /// The first two operands. For a parameter of a loop, the first is its value on entry.
    pub args: [Operand; 2],
}

/// What one trip adds to a parameter.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Increment {
    /// Invariants, each with its sign.
    pub addends: SmallVec<[(Operand, i64); 1]>,
    /// The promises that every addition makes.
    pub flags: Flags,
}

pub struct Definitions(Vec<Definition>);

impl std::ops::Index<Value> for Definitions {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.0[value.index()]
    }
}

impl Definitions {
    pub fn new(function: &Function) -> Definitions {
        let none = Operand::Undef(function.pointer);
        let (block, flags) = (function.entry(), Flags::empty());
        let unknown =
            |ty| Definition { block, ty, opcode: None, flags, guarded: false, args: [none; 2] };
        let mut table: Vec<_> = function.values.values().map(|data| unknown(data.ty)).collect();
        for &block in &function.layout {
            let data = &function.blocks[block];
            data.params.iter().for_each(|param| table[param.index()].block = block);
            for op in &data.ops {
                for result in &op.results {
                    let entry = &mut table[result.index()];
                    let args = [0, 1].map(|index| op.args.get(index).copied().unwrap_or(none));
                    let (opcode, guarded) = (Some(op.opcode), op.guard.is_some());
                    *entry = Definition { block, opcode, flags: op.flags, guarded, args, ..*entry };
                }
            }
        }
        Definitions(table)
    }

    /// None for a constant, and for a value that is newer than the snapshot.
    pub fn get(&self, operand: Operand) -> Option<&Definition> {
        self.0.get(operand.value()?.index())
    }

    pub(crate) fn set_entry_value(&mut self, param: Value, first: Operand) {
        self.0[param.index()].args[0] = first;
    }

    /// Follows `next` back to `param` through additions of values made outside the loop.
    pub(crate) fn increment(
        &self,
        (loops, id): (&LoopTree, LoopId),
        param: Value,
        mut next: Operand,
    ) -> Option<Increment> {
        let is_fixed = |operand| self.get(operand).is_none_or(|def| !loops.contains(id, def.block));
        let mut increment = Increment { flags: Flags::all(), ..Increment::default() };
        while next != param.into() {
            let def = self.get(next).filter(|_| increment.addends.len() < LONGEST_CHAIN)?;
            let (rest, addend, sign) = match (def.opcode?, def.args) {
                (Opcode::Add, [a, b]) if is_fixed(b) => (a, b, 1),
                (Opcode::Add, [a, b]) if is_fixed(a) => (b, a, 1),
                (Opcode::Sub, [a, b]) if is_fixed(b) => (a, b, -1),
                _ => return None,
            };
            increment.addends.push((addend, sign));
            increment.flags &= def.flags;
            next = rest;
        }
        Some(increment)
    }
}
