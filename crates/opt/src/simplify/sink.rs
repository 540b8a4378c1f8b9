//! Moves a computation that only one cold successor needs into that successor.

use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, Op, SecondaryMap, Value};

/// A wide machine has idle slots, so the successor must be far colder for the move to pay.
const COLD: f32 = 0.125;

#[derive(Clone, Copy, Default, PartialEq)]
enum Readers {
    #[default]
    None,
    In(BlockId),
    Scattered,
}

/// Needs basic blocks and frequencies.
pub fn sink_to_cold_blocks(function: &mut Function, cfg: &Cfg) {
    let mut readers = SecondaryMap::<Value, Readers>::with_capacity(function.values.len());
    // Going backwards meets every reader of a result before its definition.
    for &block in cfg.reverse_postorder().iter().rev() {
        let limit = COLD * function.blocks[block].frequency;
        let mut moves = Vec::new();
        for (index, op) in function.blocks[block].ops.iter().enumerate().rev() {
            let home = match op.results[..] {
                [result] if op.opcode.is_pure() => readers[result],
                _ => Readers::None,
            };
            let home = match home {
                Readers::In(reader)
                    if cfg.predecessors(reader) == [block]
                        && function.blocks[reader].frequency < limit =>
                {
                    moves.push((index, reader));
                    reader
                }
                _ => block,
            };
            for value in op.uses() {
                let alone = [Readers::None, Readers::In(home)].contains(&readers[value]);
                readers[value] = if alone { Readers::In(home) } else { Readers::Scattered };
            }
        }
        move_ops(function, block, moves);
    }
}

/// Takes the operations at the given positions, last first, to the top of the given blocks.
fn move_ops(function: &mut Function, block: BlockId, mut moves: Vec<(usize, BlockId)>) {
    if moves.is_empty() {
        return;
    }
    let mut moved = std::collections::BTreeMap::<BlockId, Vec<Op>>::new();
    for (index, op) in std::mem::take(&mut function.blocks[block].ops).into_iter().enumerate() {
        let home = moves.pop_if(|(position, _)| *position == index).map_or(block, |(_, to)| to);
        moved.entry(home).or_default().push(op);
    }
    for (home, ops) in moved {
        function.blocks[home].ops.splice(..0, ops);
    }
}
