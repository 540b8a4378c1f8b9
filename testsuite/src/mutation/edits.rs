//! The mistakes that a scheduler, pipeliner or allocator might make. Where one changes a cycle, the
//! packer seats it again, so that a mutant is rarely rejected for its slots alone.

use fastrand::Rng;
use vliw_ir::{BlockId, Flags, Function, Op, Place, Value};
use vliw_target::{Role, Target, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    /// One register of an operation becomes another that its block names.
    SwappedRegister,
    DroppedGuard,
    /// A guard becomes another of its block.
    WrongGuard,
    CycleEarly,
    /// Two cycles become one.
    MissingStop,
    /// An operation of a rotating kernel runs a stage earlier or later.
    WrongStage,
    WrongHold,
    DroppedSpill,
    DroppedCheck,
    DroppedSpeculation,
    DroppedOperation,
    /// A store changes places with the next or previous access.
    SwappedAccesses,
}

struct Editor<'a> {
    function: &'a mut Function,
    target: &'a Target,
    random: &'a mut Rng,
}

impl Mutation {
    pub const ALL: [Mutation; 12] = {
        use Mutation::*;
        [
            SwappedRegister,
            DroppedGuard,
            WrongGuard,
            CycleEarly,
            MissingStop,
            WrongStage,
            WrongHold,
            DroppedSpill,
            DroppedCheck,
            DroppedSpeculation,
            DroppedOperation,
            SwappedAccesses,
        ]
    };

    /// `None` if it found no place; `function` is then of no use.
    pub fn apply(self, function: &mut Function, target: &Target, random: &mut Rng) -> Option<()> {
        let suits = |rotates: bool, op: &Op| match self {
            Mutation::DroppedGuard | Mutation::WrongGuard => op.guard.is_some(),
            Mutation::WrongStage => rotates && op.edges.is_empty(),
            Mutation::WrongHold => op.hold.is_some(),
            Mutation::DroppedSpill => op.flags.intersects(Flags::SPILL | Flags::FILL),
            Mutation::DroppedCheck => target.role(op) == Some(Role::Check),
            Mutation::DroppedSpeculation => op.flags.contains(Flags::SPECULATIVE),
            Mutation::DroppedOperation => target.role(op).is_none(),
            Mutation::SwappedAccesses => target.instr(op).is_some_and(|instr| instr.stores),
            _ => true,
        };
        let sites = function.layout.iter().flat_map(|&block| {
            let own = &function.blocks[block];
            let rotates = own.kernel.is_some_and(|kernel| kernel.rotates);
            let ops = own.ops.iter().enumerate();
            ops.filter(move |(_, op)| op.instr().is_some() && suits(rotates, op))
                .map(move |(at, _)| (block, at))
        });
        let (block, at) = random.choice(sites.collect::<Vec<_>>())?;
        let before = function.blocks[block].ops.clone();
        Editor { function, target, random }.edit(self, block, at)?;
        (function.blocks[block].ops != before).then_some(())
    }
}

fn set_cycle(op: &mut Op, cycle: u32) {
    op.place = op.place.map(|place| Place { cycle, ..place });
}

impl Editor<'_> {
    fn edit(&mut self, mutation: Mutation, block: BlockId, at: usize) -> Option<()> {
        let ops = &mut self.function.blocks[block].ops;
        match mutation {
            Mutation::SwappedRegister => return self.swap_register(block, at),
            Mutation::DroppedGuard => ops[at].guard = None,
            Mutation::WrongGuard => {
                let guards = Vec::from_iter(ops.iter().filter_map(|op| op.guard));
                ops[at].guard = Some(self.random.choice(guards)?);
            }
            Mutation::CycleEarly => return self.advance(block, at),
            Mutation::MissingStop => {
                let (now, first) =
                    (ops[at].cycle(), ops.partition_point(|op| op.cycle() < ops[at].cycle()));
                let earlier = ops[first.checked_sub(1)?].cycle();
                ops[first..].iter_mut().for_each(|op| set_cycle(op, op.cycle() - (now - earlier)));
                return self.repack(block, earlier);
            }
            Mutation::WrongStage => return self.change_stage(block, at),
            Mutation::WrongHold => {
                let hold = ops[at].hold?;
                ops[at].hold = self.random.choice([None, hold.checked_sub(1), Some(hold + 1)])?;
            }
            Mutation::DroppedSpeculation => ops[at].flags.remove(Flags::SPECULATIVE),
            Mutation::DroppedSpill | Mutation::DroppedCheck | Mutation::DroppedOperation => {
                ops.remove(at);
            }
            Mutation::SwappedAccesses => return self.swap_accesses(block, at),
        }
        Some(())
    }

    fn swap_register(&mut self, block: BlockId, at: usize) -> Option<()> {
        let (ops, values) = (&mut self.function.blocks[block].ops, &self.function.values);
        let names = |op: &Op| Vec::from_iter(op.uses().chain(op.results.iter().copied()));
        let own = names(&ops[at]);
        let position = self.random.choice(0..own.len())?;
        let is_alike = |other: &Value| values[*other].file == values[own[position]].file;
        let others = Vec::from_iter(ops.iter().flat_map(names).filter(is_alike));
        let (new, mut seen) = (self.random.choice(others)?, 0..);
        ops[at].map_values(|value| if seen.next() == Some(position) { new } else { value });
        Some(())
    }

    /// Moves an operation to the end of the cycle before.
    fn advance(&mut self, block: BlockId, at: usize) -> Option<()> {
        let ops = &mut self.function.blocks[block].ops;
        let earlier = ops[at].cycle().checked_sub(1).filter(|_| ops[at].edges.is_empty())?;
        set_cycle(&mut ops[at], earlier);
        ops.sort_by_key(Op::cycle);
        self.repack(block, earlier)
    }

    fn swap_accesses(&mut self, block: BlockId, at: usize) -> Option<()> {
        let ops = &mut self.function.blocks[block].ops;
        let is_access = |other: &usize| ops[*other].access.is_some();
        let neighbours = [(0..at).rfind(is_access), (at + 1..ops.len()).find(is_access)];
        let other = self.random.choice(neighbours)??;
        let cycles = [ops[at].cycle(), ops[other].cycle()];
        ops.swap(at, other);
        set_cycle(&mut ops[at], cycles[0]);
        set_cycle(&mut ops[other], cycles[1]);
        cycles.into_iter().try_for_each(|cycle| self.repack(block, cycle))
    }

    /// Renames every rotating register as the next or previous stage would, and says so in the hint.
    fn change_stage(&mut self, block: BlockId, at: usize) -> Option<()> {
        let (target, shift) = (self.target, if self.random.bool() { 1 } else { -1 });
        let rotating = target.rotating_registers(self.function);
        let mut op = self.function.blocks[block].ops[at].clone();
        op.iteration -= shift;
        op.map_values(|value| {
            let moved = self.function.values[value].reg.filter(|&reg| rotating.contains(reg));
            let renamed = moved.and_then(|reg| {
                let ring = target.files[target.registers[reg].file].rotation.as_ref()?;
                let position = ring.registers.iter().position(|&own| own == reg)?;
                ring.registers
                    .get(position.checked_add_signed(isize::from(shift) * ring.step as isize)?)
            });
            renamed.map_or(value, |&reg| target.register(self.function, reg))
        });
        self.function.blocks[block].ops[at] = op;
        Some(())
    }

    /// Finds slots for the operations of one cycle, in their listed order.
    fn repack(&mut self, block: BlockId, now: u32) -> Option<()> {
        let ops = self.function.blocks[block].ops.iter_mut();
        let mut members =
            Vec::from_iter(ops.filter(|op| op.cycle() == now && op.instr().is_some()));
        let mut wide = Wide::default();
        for (count, op) in members.iter().enumerate() {
            let after = ((1u64 << count) - 1) as u32;
            wide.add(&self.target.issue, &self.target.request(op), None, (after, 0))
                .then_some(())?;
        }
        for (member, op) in members.iter_mut().enumerate() {
            op.place =
                Some(Place { cycle: now, format: wide.format(), slot: Some(wide.slot(member)) });
        }
        Some(())
    }
}
