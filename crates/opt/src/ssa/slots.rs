//! Scalar replacement of stack slots that are only loaded and stored at constant offsets.

use std::collections::BTreeMap;
use vliw_cfg::{Cfg, remove_unreachable};
use vliw_ir::{
    Builder, EntityRef, EntitySet, Function, Op, Opcode, Operand, SecondaryMap, SlotId, Type, Value,
};

/// A larger array is better off in memory than in spilled registers.
const MOST_PIECES: usize = 64;

type Address = (SlotId, i64);

#[derive(Default)]
struct Survey {
    addresses: SecondaryMap<Value, Option<Address>>,
    pieces: BTreeMap<Address, Type>,
    stays: EntitySet<SlotId>,
}

/// Turns each piece of such a slot into a variable, and shrinks the slot to nothing.
pub fn promote_slots(function: &mut Function) {
    if function.slots.values().all(|slot| slot.size == 0) {
        return;
    }
    remove_unreachable(function);
    let survey = Survey::new(function);
    for (_, slot) in function.slots.iter_mut().filter(|(id, _)| !survey.stays.contains(*id)) {
        slot.size = 0;
    }
    let (first_variable, entry) = (function.values.len(), function.entry());
    // Programs copy unwritten padding around, which must not read as undefined.
    let mut builder = Builder::new(function);
    let promoted = survey.pieces.iter().filter(|((slot, _), _)| !survey.stays.contains(*slot));
    let variables: BTreeMap<Address, Value> = promoted
        .map(|(&at, &ty)| (at, builder.op(Opcode::Copy, ty, &[Operand::Const(ty, 0)])))
        .collect();
    if variables.is_empty() {
        return;
    }
    let initial = builder.ops;
    function.for_each_op_mut(|op| {
        let address = op.access.and_then(|_| survey.address(op.args[0]));
        if let Some(&variable) = address.and_then(|address| variables.get(&address)) {
            if op.opcode == Opcode::Load {
                op.args[0] = variable.into();
            } else {
                op.args.remove(0);
                op.results.push(variable);
            }
            (op.opcode, op.access) = (Opcode::Copy, None);
        }
    });
    function.blocks[entry].ops.splice(..0, initial);
    super::construct(function, |value| value.index() >= first_variable);
}

impl Survey {
    fn new(function: &Function) -> Survey {
        let mut survey = Survey::default();
        for &block in Cfg::new(function).reverse_postorder() {
            function.blocks[block].ops.iter().for_each(|op| survey.visit(op));
        }
        let mut count = SecondaryMap::<SlotId, usize>::new();
        let mut end = SecondaryMap::<SlotId, i64>::new();
        for (&(slot, offset), ty) in &survey.pieces {
            let overlaps = offset < end[slot];
            count[slot] += 1;
            end[slot] = offset.saturating_add(ty.bytes().into());
            if overlaps || end[slot] as u64 > function.slots[slot].size || count[slot] > MOST_PIECES
            {
                survey.stays.insert(slot);
            }
        }
        survey
    }

    fn address(&self, operand: Operand) -> Option<Address> {
        match operand {
            Operand::Slot(slot) => Some((slot, 0)),
            _ => self.addresses[operand.value()?],
        }
    }

    fn visit(&mut self, op: &Op) {
        let first = op.args.first().and_then(|&arg| self.address(arg));
        let understood = first.is_some_and(|address| self.follow(op, address));
        for operand in op.operands().skip(understood.into()) {
            self.stays.extend(self.address(operand).map(|(slot, _)| slot));
        }
    }

    /// Records a harmless use of the address in the first operand, or returns false.
    fn follow(&mut self, op: &Op, (slot, offset): Address) -> bool {
        let step = match op.opcode {
            Opcode::Load | Opcode::Store if !op.is_volatile() => {
                return *self.pieces.entry((slot, offset)).or_insert(op.ty) == op.ty;
            }
            Opcode::Copy => Some(0),
            Opcode::Add => op.args[1].signed(),
            _ => None,
        };
        let Some(step) = step else { return false };
        self.addresses[op.result()] = Some((slot, offset.wrapping_add(step)));
        true
    }
}
