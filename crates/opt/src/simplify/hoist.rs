//! Moves invariant computations, and invariant loads that cannot fault there, to preheaders.

use super::memory::Write;
use rustc_hash::FxHashMap;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntitySet, Flags, Function, Op, Opcode, Operand, SecondaryMap, Value};
use vliw_loops::{LoopId, LoopTree};

/// No load leaves a loop with more writes than this.
const MOST_WRITES: usize = 32;
/// An operation leaves at most this many loops.
const MOST_LEVELS: usize = 8;

struct Hoister<'a> {
    loops: &'a LoopTree,
    preheaders: SecondaryMap<LoopId, Option<(BlockId, f32)>>,
    writes: SecondaryMap<LoopId, Vec<Write>>,
    homes: SecondaryMap<Value, BlockId>,
    guarded: EntitySet<Value>,
    /// The pointers that are a parameter of the function plus a constant.
    fields: FxHashMap<Operand, (Value, i64)>,
    /// How far each preheader is sure to read beyond a parameter, and at what size.
    reached: FxHashMap<(BlockId, Value, u32), i64>,
}

/// Needs basic blocks and frequencies.
pub fn hoist_invariants(function: &mut Function, cfg: &Cfg, loops: &LoopTree) {
    if loops.loops().len() == 0 {
        return;
    }
    let mut hoister = Hoister::new(function, cfg, loops);
    for &block in loops.order() {
        let data = &mut function.blocks[block];
        data.params.iter().for_each(|&param| hoister.homes[param] = block);
        let mut runs_first = loops.loop_headed_by(block).is_some();
        let moved: Vec<Op> = (data.ops)
            .extract_if(.., |op| {
                let home = hoister.destination(op, block, data.frequency, runs_first);
                hoister.note(op, home);
                runs_first &= op.opcode == Opcode::Store || !op.has_effect();
                op.results.iter().for_each(|&result| hoister.homes[result] = home);
                hoister.guarded.extend(op.results.iter().copied().filter(|_| op.guard.is_some()));
                home != block
            })
            .collect();
        for op in moved {
            let ops = &mut function.blocks[hoister.homes[op.result()]].ops;
            ops.insert(ops.len() - 1, op);
        }
    }
}

impl<'a> Hoister<'a> {
    fn new(function: &Function, cfg: &Cfg, loops: &'a LoopTree) -> Self {
        let (mut preheaders, mut writes) = (SecondaryMap::new(), SecondaryMap::<_, Vec<_>>::new());
        for &block in loops.order() {
            if let Some(id) = loops.loop_of(block) {
                writes[id].extend(function.blocks[block].ops.iter().filter_map(Write::of));
            }
        }
        for id in loops.loops().rev() {
            let preheader = vliw_loops::preheader(function, cfg, loops, id);
            preheaders[id] = preheader.map(|block| (block, function.blocks[block].frequency));
            if writes[id].len() > MOST_WRITES {
                writes[id] = vec![Write::Anything];
            }
            if let Some(parent) = loops.parent(id) {
                let inner = writes[id].clone();
                writes[parent].extend(inner);
            }
        }
        let (homes, guarded) = (SecondaryMap::with_default(function.entry()), EntitySet::new());
        let params = function.blocks[function.entry()].params.iter();
        let fields = params.map(|&param| (param.into(), (param, 0))).collect();
        Hoister { loops, preheaders, writes, homes, guarded, fields, reached: FxHashMap::default() }
    }

    /// Takes note of what `op`, which now stands in `home`, shows of a parameter's object.
    fn note(&mut self, op: &Op, home: BlockId) {
        let field = op.args.first().and_then(|first| self.fields.get(first)).copied();
        let Some((param, offset)) = field.filter(|_| op.guard.is_none()) else { return };
        if let Some(access) = op.access.filter(|access| !access.safe && op.flags.is_empty()) {
            let reached = self.reached.entry((home, param, access.bytes.into())).or_insert(offset);
            *reached = offset.max(*reached);
        } else if op.opcode == Opcode::Add && op.flags.contains(Flags::POINTER) {
            let sum = op.args[1].signed().and_then(|step| offset.checked_add(step));
            self.fields.extend(sum.map(|sum| (op.result().into(), (param, sum))));
        }
    }

    /// Whether the load `op` reads between a pointer and what `preheader` reads through it, which
    /// lies in one object.
    fn is_within_reach(&self, op: &Op, preheader: BlockId) -> Option<bool> {
        let bytes: u32 = op.access?.bytes.into();
        let &(param, offset) = self.fields.get(&op.args[0])?;
        let reached = *self.reached.get(&(preheader, param, bytes))?;
        Some((0..=reached).contains(&offset) && (reached - offset) % i64::from(bytes) == 0)
    }

    /// The coldest block in which `op` can run. It `runs_first` if entering its loop runs it.
    fn destination(&self, op: &Op, block: BlockId, frequency: f32, runs_first: bool) -> BlockId {
        let mut best = (block, frequency);
        if op.guard.is_some() || op.has_effect() {
            return block;
        }
        for (level, id) in self.loops.enclosing(block).take(MOST_LEVELS).enumerate() {
            let varies =
                |value| self.loops.contains(id, self.homes[value]) || self.guarded.contains(value);
            let may_run = op.opcode.is_pure()
                || op.access.is_some_and(|access| access.safe)
                || self.preheaders[id].and_then(|own| self.is_within_reach(op, own.0))
                    == Some(true);
            let overwritten =
                |read| self.writes[id].iter().any(|write| write.may_touch(&read, None));
            if op.uses().any(varies)
                || !(may_run || (runs_first && level == 0))
                || op.access.is_some_and(overwritten)
            {
                break;
            }
            best = self.preheaders[id].filter(|preheader| preheader.1 < best.1).unwrap_or(best);
        }
        best.0
    }
}
