//! The machine's rule for what the operations of one cycle see of each other (Bokhanko's
//! dissertation, section 2.1.1), applied once so that every analysis walks a plain sequence.

use std::ops::Range;
use vliw_ir::{BlockId, EntityRef, Function, Op, Value};
use vliw_target::{Order, Role, Target};

/// Cuts `ops` into runs that read all their operands, then write all their results, then leave the
/// block. A run is a wide instruction on a machine that reads first, and otherwise one operation.
pub(crate) fn steps<'a>(
    target: &Target,
    ops: &'a [Op],
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let wide = target.issue.order == Order::ReadsFirst;
    let mut start = 0;
    ops.chunk_by(move |a, b| wide && a.place.zip(b.place).is_some_and(|(a, b)| a.cycle == b.cycle))
        .map(move |run| {
            start += run.len();
            start - run.len()..start
        })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Reads the operand with this number, or else the guard.
    Read(Value, Option<u16>),
    /// Writes the result with this number.
    Write(Value, u16),
    /// Takes its edges, if it has any, and destroys its [`Target::clobbers`].
    Finish,
}

/// One thing that operation number `op` of a block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub op: u32,
    pub action: Action,
}

/// The events of each block, in the order in which they take effect.
#[derive(Clone, Debug)]
pub(crate) struct Events {
    events: Vec<Event>,
    blocks: Vec<Range<usize>>,
}

impl Events {
    pub fn new(function: &Function, target: &Target) -> Events {
        let ops: usize = function.layout.iter().map(|&id| function.blocks[id].ops.len()).sum();
        let mut all = Events {
            events: Vec::with_capacity(4 * ops),
            blocks: vec![0..0; function.blocks.len()],
        };
        let mut late = Default::default();
        for &block in &function.layout {
            let (ops, start) = (&function.blocks[block].ops, all.events.len());
            for step in steps(target, ops) {
                all.add_step(target, ops, step, &mut late);
            }
            all.blocks[block.index()] = start..all.events.len();
        }
        all
    }

    pub fn of(&self, block: BlockId) -> &[Event] {
        &self.events[self.blocks[block.index()].clone()]
    }

    /// A transfer reads its unnamed operands, and writes its results, as control moves.
    fn add_step(
        &mut self,
        target: &Target,
        ops: &[Op],
        step: Range<usize>,
        [late, moving]: &mut [Vec<Event>; 2],
    ) {
        for index in step {
            let (op, role) = (&ops[index], target.role(&ops[index]));
            let event = |action| Event { op: index as u32, action };
            let transfers = role.is_some_and(Role::transfers_control);
            let named = if transfers { named_operands(target, op) } else { usize::MAX };
            self.events.extend(op.guard.map(|guard| event(Action::Read(guard.value, None))));
            for (number, arg) in op.args.iter().enumerate() {
                let list = if number < named { &mut self.events } else { &mut *moving };
                list.extend(
                    arg.value().map(|value| event(Action::Read(value, Some(number as u16)))),
                );
            }
            let writes = op
                .results
                .iter()
                .zip(0..)
                .map(|(&value, number)| event(Action::Write(value, number)));
            if transfers {
                moving.extend(writes)
            } else {
                late.extend(writes)
            }
            moving.extend(role.map(|_| event(Action::Finish)));
        }
        self.events.append(late);
        self.events.append(moving);
    }
}

fn named_operands(target: &Target, transfer: &Op) -> usize {
    use vliw_ir::Opcode::{Call, JumpTable};
    let generic = usize::from(matches!(transfer.opcode, Call | JumpTable));
    target.instr(transfer).map_or(generic, |instr| instr.args.len())
}
