//! Recognises integer reductions in a loop of one block.

use vliw_ir::{Block, EntitySet, Op, Opcode, Operand, Type, Value};

/// The operation that `op` continues, if its operands can be regrouped at will.
pub fn associative(op: &Op) -> Option<Opcode> {
    use Opcode::*;
    let opcode = if op.opcode == Sub { Add } else { op.opcode };
    let regroups = matches!(opcode, Add | And | Or | Xor | SMin | SMax | UMin | UMax);
    (regroups && op.guard.is_none() && op.ty != Type::I1).then_some(opcode)
}

/// The positions of the operations that fold values into parameter `index` of a simple loop, if
/// nothing else reads it or their results. Only the last result may be `read_outside`.
pub fn reduction(
    block: &Block,
    index: usize,
    read_outside: &EntitySet<Value>,
) -> Option<Vec<usize>> {
    let back = block.ops.len() - 2;
    let (mut value, mut chain) = (block.params[index], Vec::<usize>::new());
    loop {
        let start = chain.last().map_or(0, |last| last + 1);
        let reads = (start..=back)
            .flat_map(|n| block.ops[n].uses().filter(move |&used| used == value).map(move |_| n));
        let [position] = reads.take(2).collect::<Vec<_>>()[..] else { return None };
        let op = &block.ops[position];
        if position == back {
            return (op.edges[0].args[index] == Operand::Value(value)).then_some(chain);
        }
        let opcode =
            associative(op).filter(|_| op.opcode != Opcode::Sub || op.args[0] == value.into());
        let first = associative(&block.ops[*chain.first().unwrap_or(&position)]);
        if opcode.is_none() || opcode != first || read_outside.contains(value) {
            return None;
        }
        chain.push(position);
        value = op.result();
    }
}
