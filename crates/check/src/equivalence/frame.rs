//! Spill slots and preserved registers.

use super::Walk;
use super::paired::Acting;
use super::state::State;
use crate::error::{Blame, Cause, Verdict};
use crate::symbolic::{Cond, Head, Location, Node, Side, Term};
use std::ops::Range;
use vliw_ir::{FileId, Flags, Function, Op, Opcode, Properties, Reg, Type, Value};
use vliw_target::expr::Expr;
use vliw_target::{RegSet, Role, Target};

const SIDE: Side = Side::Output;

/// Bytes of the frame that hold a register of one file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    offset: i64,
    bytes: i64,
    file: FileId,
}

pub struct Frame {
    /// In order.
    slots: Vec<(Slot, Location)>,
    /// The offsets that the reference does not use.
    spill_area: Range<i64>,
    /// The registers that the output may change and must restore.
    preserved: Vec<Reg>,
    /// Whether the stack pointer stays at the frame's bottom for as long as the frame exists.
    is_fixed: bool,
}

impl Frame {
    pub fn new(state: &mut State<'_>) -> Frame {
        let ([reference, output], target) = (state.functions, state.target);
        let convention = &target.convention;
        let spill_code = output.ops().filter(|op| op.flags.intersects(Flags::SPILL | Flags::FILL));
        let mut slots: Vec<Slot> =
            spill_code.filter_map(|op| slot_of(output, target, op)).collect();
        slots.sort_unstable();
        slots.dedup();
        let start = reference.frame.stack_used.max(convention.stack_arguments_at.into()) as i64;
        let homes = if output.variadic { convention.slot_offset(0, target.word).min(0) } else { 0 };
        let is_settled = output.properties.contains(Properties::ALLOCATED);
        let end = if is_settled { output.frame.stack_size as i64 + homes } else { i64::MAX };
        let named = output.values.values().filter_map(|data| data.reg);
        // Until the allocator has run, nothing saves the preserved registers that rotate.
        let changed: RegSet = named.chain(state.rings.registers()).filter(|_| is_settled).collect();
        let mut preserved = changed & convention.preserved;
        let moves_stack = target.with_role(Role::AllocateStack).is_none();
        if moves_stack {
            preserved.insert(convention.stack_pointer);
        }
        let is_pointer = |&own: &Value| reference.values[own].reg == Some(convention.stack_pointer);
        let moves = reference.ops().filter(|op| op.results.iter().any(is_pointer)).count();
        // One move opens the frame, and one closes it before each return. Any other is an `alloca`.
        let returns = reference.ops().filter(|op| target.role(op) == Some(Role::Return)).count();
        let grows = moves != 1 + returns;
        Frame {
            slots: slots.into_iter().map(|slot| (slot, state.store(SIDE).add_location())).collect(),
            spill_area: start..end,
            preserved: preserved.iter().collect(),
            is_fixed: is_settled && moves_stack && !grows,
        }
    }
}

/// The slot that a spill or fill claims to use, if it moves one whole register.
fn slot_of(function: &Function, target: &Target, op: &Op) -> Option<Slot> {
    let instr = target.instr(op)?;
    let Expr::Op { opcode, ty, args, .. } = instr.pattern()? else { return None };
    let value = match (opcode, args.get(1), &op.results[..]) {
        (Opcode::Load, None, &[result]) => result,
        (Opcode::Store, Some(&Expr::Input(data)), []) => op.args[data].value()?,
        _ => return None,
    };
    let (file, offset) = (function.values[value].file?, op.access?.affine?.offset.into());
    let bytes = target.spill_bytes(file).into();
    (ty.bits() == target.files[file].widest.bits()).then_some(Slot { offset, bytes, file })
}

impl Walk<'_> {
    pub(super) fn run_spill_code(&mut self, Acting { site, op, guard }: Acting<'_>) -> Verdict {
        let blame = site.blame(Cause::WrongSlot);
        let slot = slot_of(self.output, self.target, op).ok_or(blame)?;
        let instr = self.target.instr(op).ok_or(blame)?;
        let Some(Expr::Op { args: parts, .. }) = instr.pattern() else { return Err(blame) };
        let area = &self.frame.spill_area;
        let is_inside = area.start <= slot.offset && slot.offset + slot.bytes <= area.end;
        site.ensure(is_inside && slot.offset % slot.bytes == 0, blame.cause)?;
        let args = self.state.read_args(SIDE, op);
        let address = self.state.evaluate(instr, &parts[0], [&args, &[]], 0);
        self.claim_in_frame(guard, address, slot.offset, blame)?;
        // What lies below the stack pointer may be overwritten at any time.
        if self.frame.is_fixed {
            let pointer = self.state.register(SIDE, self.target.convention.stack_pointer);
            self.claim_in_frame(guard, pointer, 0, blame)?;
        }
        let slots = &self.frame.slots;
        let own = slots[slots.partition_point(|known| known.0 < slot)].1;
        let Some(data) = parts.get(1) else {
            let term = self.state.store(SIDE).get(own);
            self.state.post_result(SIDE, op, guard, op.result(), term);
            return Ok(());
        };
        let data = self.state.evaluate(instr, data, [&args, &[]], 0);
        let is_unchecked =
            matches!(self.state.terms.node(data), Some(Node::Apply(Head::Unchecked, _)));
        site.ensure(!is_unchecked, Cause::MayFault)?;
        let widest = i64::from(Type::F80.bytes().next_power_of_two());
        let near = &slots[slots.partition_point(|known| known.0.offset + widest <= slot.offset)..];
        for &(other, location) in
            near.iter().take_while(|own| own.0.offset < slot.offset + slot.bytes)
        {
            if slot.offset < other.offset + other.bytes {
                self.state.post(location, guard, if other == slot { data } else { Term::Junk });
            }
        }
        Ok(())
    }

    /// Claims that `address` is `offset` bytes above the frame's bottom.
    fn claim_in_frame(&mut self, when: Cond, address: Term, offset: i64, blame: Blame) -> Verdict {
        let top = Term::Initial(self.target.convention.stack_pointer);
        let offset = offset - self.output.frame.stack_size as i64;
        let expected = self.state.terms.with_number(Opcode::Add, top, offset);
        self.claim_equal(when, expected, address, blame)
    }

    /// Claims, at a return, that each preserved register holds its entry value.
    pub(super) fn claim_restored(&mut self, acting: Acting<'_>) -> Verdict {
        (0..self.frame.preserved.len())
            .try_for_each(|index| self.claim_initial(acting, self.frame.preserved[index]))
    }

    fn claim_initial(&mut self, Acting { site, guard, .. }: Acting<'_>, reg: Reg) -> Verdict {
        let actual = self.state.register(SIDE, reg);
        self.claim_equal(guard, Term::Initial(reg), actual, site.blame(Cause::NotPreserved))
    }

    fn preserved_predicates(&self) -> Vec<Reg> {
        let file = self.target.home(Type::I1).map(|file| &self.target.files[file]);
        let all = file.into_iter().flat_map(|file| &file.registers).copied();
        all.filter(|&reg| self.target.convention.preserved.contains(reg)).collect()
    }

    /// The one word that the checker knows to restore predicates from: their entry values.
    fn saved_predicates(&mut self) -> Term {
        let save = self.target.with_role(Role::SavePredicates).unwrap_or_default();
        self.state.terms.apply(Head::Role(save), &[])
    }

    pub(super) fn save_predicates(&mut self, acting: Acting<'_>) -> Verdict {
        self.preserved_predicates()
            .into_iter()
            .try_for_each(|reg| self.claim_initial(acting, reg))?;
        let word = self.saved_predicates();
        self.state.post_result(SIDE, acting.op, acting.guard, acting.op.result(), word);
        Ok(())
    }

    pub(super) fn restore_predicates(&mut self, Acting { site, op, guard }: Acting<'_>) -> Verdict {
        let (expected, actual) = (self.saved_predicates(), self.state.read(SIDE, op.args[0]));
        self.claim_equal(guard, expected, actual, site.blame(Cause::NotPreserved))?;
        for reg in self.preserved_predicates() {
            self.state.post(self.state.locate_register(SIDE, reg), guard, Term::Initial(reg));
        }
        Ok(())
    }
}
