//! Computes the address of a field in each block that uses it, instead of keeping it in a register.
//!
//! Where accesses take an offset that costs nothing. Elsewhere it is done for a base with many
//! fields, whose addresses would crowd out all else; those that a loop has room for leave it again.

use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, EntitySet, Function, Op, Opcode, Operand, SecondaryMap, Value};
use vliw_target::Target;

/// More fields of one base than this are not kept.
const MANY: u32 = 8;

#[derive(Clone, Copy)]
struct Field {
    home: BlockId,
    base: Value,
    offset: Operand,
}

pub fn localise_fields(function: &mut Function, target: &Target) {
    let fields = find(function);
    let foreign = |block: BlockId, op: &Op| {
        let address = op.access.and_then(|_| op.args[0].value())?;
        Some((address, fields[address].filter(|field| field.home != block)?))
    };
    let (mut counts, mut counted) = (SecondaryMap::<Value, u32>::new(), EntitySet::new());
    let mut blocks = Vec::new();
    for &block in &function.layout {
        for (address, field) in
            function.blocks[block].ops.iter().filter_map(|op| foreign(block, op))
        {
            counts[field.base] += u32::from(counted.insert(address));
            blocks.push(block);
        }
    }
    blocks.dedup();
    for block in blocks {
        let mut local = FxHashMap::<Value, Value>::default();
        for mut op in std::mem::take(&mut function.blocks[block].ops) {
            let is_wanted = |(_, field): &(Value, Field)| {
                counts[field.base] > MANY || target.has_offset(op.opcode, op.ty, field.offset)
            };
            if let Some((address, field)) = foreign(block, &op).filter(is_wanted) {
                let new =
                    local.entry(address).or_insert_with(|| append(function, block, field, op.line));
                op.args[0] = (*new).into();
            }
            function.blocks[block].ops.push(op);
        }
    }
}

fn find(function: &Function) -> SecondaryMap<Value, Option<Field>> {
    let mut fields = SecondaryMap::new();
    for &home in function.layout.iter().filter(|_| function.layout.len() > 1) {
        for op in &function.blocks[home].ops {
            if (op.opcode, op.ty, op.guard) == (Opcode::Add, function.pointer, None)
                && let [Operand::Value(base), offset @ Operand::Const(..)] = op.args[..]
            {
                fields[op.result()] = Some(Field { home, base, offset });
            }
        }
    }
    fields
}

fn append(function: &mut Function, block: BlockId, field: Field, line: u32) -> Value {
    let word = function.pointer;
    let mut builder = vliw_ir::Builder { line, ..vliw_ir::Builder::new(function) };
    let address = builder.op(Opcode::Add, word, &[field.base.into(), field.offset]);
    builder.finish(block);
    address
}
