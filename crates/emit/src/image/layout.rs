//! Lays a function's blocks out as wide instructions, and decides how idle cycles are spent.

use super::operands::Resolver;
use super::{Argument, Flaw, Label, Routine, WideInstruction, delay, flaw, frame, recovery};
use vliw_ir::{BlockId, EntityRef, Function, Op, Opcode, PrimaryMap, Properties, SecondaryMap};
use vliw_target::{Role, Target};

/// The most empty cycles in a row. No latency is longer.
const LONGEST_GAP: u32 = 1024;

pub(super) fn routine(function: &Function, target: &Target) -> Result<Routine, Flaw> {
    let frame = frame::effective(function, target);
    let mut layout = Layout {
        function,
        target,
        resolver: Resolver::new(function, target, &frame),
        code: PrimaryMap::new(),
        keeps_idle: target.syntax.idle.is_some() || needs_nops(function, target),
    };
    let mut starts = SecondaryMap::<BlockId, Option<Label>>::new();
    for (index, &block) in function.layout.iter().enumerate() {
        starts[block] = Some(layout.code.next_key());
        layout.block(block, function.layout.get(index + 1).copied())?;
    }
    let Layout { mut resolver, mut code, .. } = layout;
    let end = code.next_key();
    let start = |block: BlockId| match starts[block] {
        Some(label) if label < end => Ok(label),
        _ => flaw(0, format!("{block} has no code")),
    };
    start(function.entry())?;
    for label in labels_mut(&mut code) {
        *label = start(BlockId::new(label.index()))?;
    }
    let mut tables = resolver.tables(start)?;
    recovery::append(&mut code, function, target)?;
    let named: Vec<Label> =
        labels_mut(&mut code).chain(tables.iter_mut().flatten()).map(|label| *label).collect();
    named.into_iter().for_each(|label| code[label].labelled = true);
    let allocated = function.properties.contains(Properties::ALLOCATED);
    Ok(Routine {
        symbol: function.symbol,
        source: function.source.clone(),
        param_types: function.param_types.clone(),
        result_types: function.result_types.clone(),
        variadic: function.variadic,
        allocated,
        finished: allocated && resolver.is_finished(),
        virtuals: resolver.into_virtuals(),
        frame,
        code,
        tables,
    })
}

fn labels_mut(code: &mut PrimaryMap<Label, WideInstruction>) -> impl Iterator<Item = &mut Label> {
    let args = code.values_mut().flat_map(|wide| &mut wide.operations).flat_map(|op| &mut op.args);
    args.filter_map(|arg| if let Argument::Label(label) = arg { Some(label) } else { None })
}

/// Whether `function` may read a result for which the hardware would not wait.
fn needs_nops(function: &Function, target: &Target) -> bool {
    let classes = &target.issue.classes;
    let results = function.ops().filter_map(|op| target.instr(op)).flat_map(|instr| &instr.results);
    target.issue.interlocks.is_none()
        || results.into_iter().any(|spec| !classes[spec.timed_as].interlocked)
}

struct Layout<'a> {
    function: &'a Function,
    target: &'a Target,
    resolver: Resolver<'a>,
    code: PrimaryMap<Label, WideInstruction>,
    keeps_idle: bool,
}

impl Layout<'_> {
    fn block(&mut self, id: BlockId, next: Option<BlockId>) -> Result<(), Flaw> {
        let (block, slots) = delay::in_issue_order(&self.function.blocks[id], self.target)?;
        let empty = WideInstruction {
            block: id,
            rotating: block.kernel.is_some_and(|kernel| kernel.rotates),
            pipelined: block.pipelined_from.is_some() || block.kernel.is_some(),
            ..WideInstruction::default()
        };
        let (mut first, mut cycle) = (self.code.len(), 0);
        let mut groups = block.wide_instructions().peekable();
        while let Some(mut ops) = groups.next() {
            if let Some(place) = ops[0].place {
                let gap = place.cycle.saturating_sub(cycle);
                if gap > LONGEST_GAP {
                    return flaw(ops[0].line, format!("over {LONGEST_GAP} idle cycles in a row"));
                }
                self.wait(cycle..place.cycle, &slots, &mut first, &empty);
                cycle = place.cycle + 1;
            }
            if groups.peek().is_none() && falls_through(&ops[ops.len() - 1], next) {
                ops = &ops[..ops.len() - 1];
            }
            if !ops.is_empty() {
                let wide = self.wide(ops, &empty)?;
                self.code.push(wide);
            }
            if cycle > 0 && slots.contains(cycle - 1) {
                first = self.code.len();
            }
        }
        self.wait(cycle..slots.end(), &slots, &mut first, &empty);
        Ok(())
    }

    /// Spends empty `cycles`. A delay slot takes a nop, and no idle cycles are attached to it.
    fn wait(
        &mut self,
        cycles: std::ops::Range<u32>,
        slots: &delay::Slots,
        first: &mut usize,
        empty: &WideInstruction,
    ) {
        for cycle in cycles {
            if slots.contains(cycle) {
                self.code.push(empty.clone());
                *first = self.code.len();
            } else {
                self.idle(1, *first, empty);
            }
        }
    }

    fn wide(&mut self, ops: &[Op], empty: &WideInstruction) -> Result<WideInstruction, Flaw> {
        let format = ops[0].place.map_or(0, |place| place.format);
        let mut operations = Vec::with_capacity(ops.len());
        let slots = self.target.issue.formats.get(usize::from(format)).map(|own| own.slots.len());
        let mut taken = 0u32;
        for op in ops {
            let operation = self.resolver.operation(op)?;
            let slot = operation.slot.unwrap_or(0);
            if slots.is_none_or(|slots| usize::from(slot) >= slots) {
                return flaw(op.line, format!("format {format} has no slot {slot}"));
            }
            if operation.slot.is_some() && taken >> slot & 1 != 0 {
                return flaw(op.line, format!("two operations have slot {slot} of one cycle"));
            }
            taken |= u32::from(operation.slot.is_some()) << slot;
            operations.push(operation);
        }
        operations.sort_by_key(|operation| operation.slot.unwrap_or(u8::MAX));
        Ok(WideInstruction { format, operations, ..empty.clone() })
    }

    /// Spends `cycles` in the block that starts at wide instruction `first`. The field of a wide
    /// instruction that may branch is not used, because it would delay the taken path too.
    fn idle(&mut self, mut cycles: u32, first: usize, empty: &WideInstruction) {
        let most = self.target.syntax.idle.as_ref().map_or(0, |idle| idle.most);
        let leaves = |role: Role| role.transfers_control() || role == Role::Check;
        while self.keeps_idle && cycles > 0 {
            let in_block = self.code.len() > first;
            let host = self.code.last_mut().map(|(_, wide)| wide).filter(|wide| {
                let mut roles = wide.operations.iter().filter_map(|op| op.role(self.target));
                in_block && wide.idle < most && !roles.any(leaves)
            });
            match host {
                Some(wide) => wide.idle += 1,
                None => _ = self.code.push(empty.clone()),
            }
            cycles -= 1;
        }
    }
}

fn falls_through(op: &Op, next: Option<BlockId>) -> bool {
    op.opcode == Opcode::Jump && op.guard.is_none() && op.edges.first().map(|e| e.block) == next
}
