//! Writes a planned pipeline into the function, in the forms of `docs/machine-code.md`.

mod explicit;
mod rotating;

use crate::plan::{Plan, Registers};
use vliw_ir::{BlockId, Edge, Function, Op, Opcode, Value};
use vliw_target::{Order, Target};

/// The blocks that a pipeline adds to the layout.
#[derive(Clone, Default)]
pub struct Added {
    /// Right after the body's own block, in order.
    pub following: Vec<BlockId>,
    /// At the end of the function.
    pub cold: Vec<BlockId>,
}

pub fn generate(
    function: &mut Function,
    target: &Target,
    plan: &Plan,
    preheader: Option<BlockId>,
) -> Added {
    match &plan.registers {
        Registers::Rotating(rotation) => {
            let preheader = preheader.expect("a loop's counter is set in its preheader");
            rotating::generate(function, target, plan, rotation, preheader)
        }
        Registers::Expanded(expansion) => explicit::generate(function, target, plan, expansion),
    }
}

/// The operations in the order in which one pass of the kernel lists them. Read one at a time they
/// give the same result: older iterations first, and the exits last.
fn kernel_order(target: &Target, plan: &Plan) -> Vec<usize> {
    let mut order: Vec<usize> = (0..plan.body.ops.len()).collect();
    order.sort_by_key(|&at| {
        let place = plan.schedule.places[at];
        let slot = place.slot.filter(|_| target.issue.order == Order::BySlot);
        (
            place.cycle,
            slot,
            !plan.body.ops[at].edges.is_empty(),
            std::cmp::Reverse(plan.schedule.stage(at)),
            at,
        )
    });
    order
}

fn new_block(function: &mut Function, plan: &Plan, frequency: f32) -> BlockId {
    let block = function.add_block();
    (function.blocks[block].frequency, function.blocks[block].pipelined_from) =
        (frequency, Some(plan.body.block));
    block
}

fn jump(function: &mut Function, plan: &Plan, to: BlockId) -> Op {
    let op = function.new_op(Opcode::Jump, function.pointer);
    Op { edges: vec![Edge::new(to, Vec::new())], line: plan.body.closing.line, ..op }
}

/// A copy out of the loop. It may be of a predicate, which can take several operations.
fn copy_out(
    function: &mut Function,
    target: &Target,
    plan: &Plan,
    to: Value,
    from: Value,
) -> Vec<Op> {
    let ops = target.copy_anyhow(function, to, from).expect("the description was validated");
    ops.into_iter().map(|op| Op { line: plan.body.closing.line, ..op }).collect()
}

fn copy(function: &mut Function, target: &Target, plan: &Plan, to: Value, from: Value) -> Op {
    let op = target
        .copy(function, to, from.into())
        .expect("a file whose values cross iterations has a copy");
    Op { line: plan.body.closing.line, ..op }
}
