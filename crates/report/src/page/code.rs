//! Joins what the three views of finished code know of each block: the IR its values and stages,
//! the image its spelling, and the run its counts.

use super::lifetimes::Lifetimes;
use vliw_emit::{Operation, Routine, WideInstruction};
use vliw_ir::{Block, BlockId, Flags, Function, Op, SecondaryMap};
use vliw_sim::WideCounts;
use vliw_target::Target;

/// One wide instruction, with its counts if the program ran.
type Issued<'a> = (&'a WideInstruction, WideCounts);

pub struct BlockCode<'a> {
    pub function: &'a Function,
    /// The function's position in the module and in the image.
    pub routine: usize,
    pub id: BlockId,
    pub block: &'a Block,
    /// Recovery code included.
    wides: Vec<Issued<'a>>,
}

/// What issues in one cycle of a block.
pub struct Cycle<'a> {
    pub wide: &'a WideInstruction,
    pub stalls: u64,
    /// Each with its position in the block.
    pub ops: Vec<(usize, &'a Operation)>,
}

impl<'a> BlockCode<'a> {
    /// The blocks that have code, in layout order. `profile` is empty if there was no run.
    pub fn all(
        (index, function): (usize, &'a Function),
        routine: &'a Routine,
        profile: &[WideCounts],
    ) -> Vec<BlockCode<'a>> {
        let mut wides = SecondaryMap::<BlockId, Vec<Issued<'a>>>::new();
        for (at, wide) in routine.code.values().enumerate() {
            wides[wide.block].push((wide, profile.get(at).copied().unwrap_or_default()));
        }
        let code = |&id: &BlockId| BlockCode {
            function,
            routine: index,
            id,
            block: &function.blocks[id],
            wides: std::mem::take(&mut wides[id]),
        };
        function.layout.iter().map(code).filter(|code| !code.wides.is_empty()).collect()
    }

    pub fn anchor(&self) -> String {
        format!("f{}-{}", self.routine, self.id)
    }

    /// How often it was entered, and the sums of its stalls and cycles.
    pub fn counts(&self) -> WideCounts {
        let sum = |field: fn(&WideCounts) -> u64| self.wides.iter().map(|own| field(&own.1)).sum();
        let issues = self.wides[0].1.issues;
        WideCounts { issues, stalls: sum(|own| own.stalls), cycles: sum(|own| own.cycles) }
    }

    pub fn spill_ops(&self) -> usize {
        self.block.ops.iter().filter(|op| is_spill(op)).count()
    }

    /// The first and last source line.
    pub fn lines(&self) -> Option<(u32, u32)> {
        let lines = || self.block.ops.iter().map(|op| op.line).filter(|&line| line > 0);
        lines().min().zip(lines().max())
    }

    /// An entry for each cycle; `None` for an idle one.
    pub fn cycles(&self) -> Vec<Option<Cycle<'a>>> {
        let mut cycles = Vec::from_iter((0..self.block.cycles()).map(|_| None));
        let mut wides = self.wides.iter().filter(|(wide, _)| !wide.operations.is_empty());
        for (index, op) in self.block.ops.iter().enumerate() {
            let Some(place) = op.place.filter(|place| place.slot.is_some()) else { continue };
            let cycle = &mut cycles[place.cycle as usize];
            if cycle.is_none() {
                let start = |&(wide, counts): &Issued<'a>| Cycle {
                    wide,
                    stalls: counts.stalls,
                    ops: Vec::new(),
                };
                *cycle = wides.next().map(start);
            }
            if let Some(Cycle { wide, ops, .. }) = cycle {
                let same = wide.operations.iter().find(|own| own.slot == place.slot);
                ops.extend(same.map(|operation| (index, operation)));
            }
        }
        cycles
    }

    /// For each operation of a kernel that belongs to an iteration, its stage.
    pub fn stages(&self) -> Vec<Option<usize>> {
        let ops = || self.block.ops.iter();
        let is_own = |op: &Op| op.edges.is_empty() && !is_spill(op);
        let newest = ops().map(|op| op.iteration).max().unwrap_or(0);
        let stages = self.block.kernel.map_or(0, |kernel| kernel.stages as usize);
        let stage = |op: &Op| usize::from(newest.abs_diff(op.iteration));
        ops().map(|op| Some(stage(op)).filter(|&stage| stage < stages && is_own(op))).collect()
    }
}

pub fn is_spill(op: &Op) -> bool {
    op.flags.intersects(Flags::SPILL | Flags::FILL)
}

/// How many allocatable registers of each file hold a value after `cycle`.
pub fn pressure(
    lifetimes: &Lifetimes,
    target: &Target,
    cycle: u32,
) -> SecondaryMap<vliw_ir::FileId, usize> {
    let mut counts = SecondaryMap::new();
    for reg in lifetimes.live_after(cycle) {
        let file = target.registers[reg].file;
        counts[file] += usize::from(target.files[file].allocatable.contains(reg));
    }
    counts
}
