//! Merges two accesses of neighbouring addresses into one of a register pair.
//!
//! The lower address is known to be a multiple of the pair's size. Afterwards no value is in two
//! different pairs, so the allocator needs no copies to satisfy them.

use rustc_hash::{FxHashMap, FxHashSet};
use vliw_ir::{
    Access, BlockId, EntityRef, Flags, Function, InstrId, Op, Opcode, Operand, Type, Value,
};
use vliw_target::{Halves, Instr, OperandSpec, Role, Target, Use};

/// Merging holds a value for longer, so the two accesses are at most this many operations apart.
const FARTHEST: usize = 64;
/// With fewer pairs to choose from, they cause more spills than they save accesses.
const FEWEST_CHOICES: usize = 4;

/// Returns whether anything changed. The addresses of the high halves may then be dead.
pub fn merge(function: &mut Function, target: &Target, budgets: Option<&[u32]>) -> bool {
    let has_room = |spec: &OperandSpec| {
        spec.file.is_some_and(|file| {
            let all = target.files[file].allocatable;
            target.pair_rule(file).choices(all, all) >= FEWEST_CHOICES
                && budgets.is_none_or(|own| own[file.index()] as usize >= 2 * FEWEST_CHOICES)
        })
    };
    let mut forms = target.paired.clone();
    forms.retain(|&id| {
        let instr = &target.instrs[id];
        instr.post_increment().is_none() && instr.halves().is_some_and(|[low, _]| has_room(low))
    });
    let mut changed = false;
    for block in function.layout.clone() {
        let ops = &function.blocks[block].ops;
        if !ops.iter().any(|op| form_for_low(target, &forms, op).is_some()) {
            continue;
        }
        let mut merger = Merger::new(function, target, block);
        (0..merger.ops.len()).for_each(|low| _ = merger.try_merge(&forms, low));
        let (merged, ops) = (!merger.mates.is_empty(), merger.ops);
        function.blocks[block].ops = ops.into_iter().flatten().collect();
        if merged {
            walk_streams(function, target, block);
        }
        changed |= merged;
    }
    changed
}

fn is_plain(op: &Op) -> bool {
    op.guard.is_none() && !op.is_volatile() && !op.flags.contains(Flags::SPECULATIVE)
}

/// The instruction that does `op`, with the same operands, and also the access above it.
fn form_for_low(target: &Target, forms: &[InstrId], op: &Op) -> Option<InstrId> {
    op.access.filter(|own| own.align / 2 >= own.bytes && own.affine.is_some() && is_plain(op))?;
    let single = target.instr(op).filter(|instr| instr.pair.is_none())?;
    let alike = |(a, b): (&OperandSpec, &OperandSpec)| {
        (a.file, a.among, &a.range, a.literal) == (b.file, b.among, &b.range, b.literal)
    };
    let suits = |pair: &Instr| {
        let specs =
            pair.args.iter().zip(&single.args).chain(pair.results.iter().zip(&single.results));
        pair.pattern() == single.pattern()
            && pair.args.len() + pair.results.len() == op.args.len() + op.results.len() + 1
            && specs.into_iter().all(alike)
    };
    forms.iter().copied().find(|&id| suits(&target.instrs[id]))
}

struct Merger<'a> {
    target: &'a Target,
    /// A merged operation leaves a gap.
    ops: Vec<Option<Op>>,
    repeats: bool,
    /// Below this position a load may want to run early, which a pair cannot be checked for.
    checked_from: usize,
    /// Where each value of the block is defined, and those that a store may take as a half.
    defined: FxHashMap<Value, usize>,
    computed: FxHashSet<Value>,
    /// The pair that each value is in.
    mates: FxHashMap<Value, [Value; 2]>,
    /// By class, how many accesses the block has.
    counts: Vec<u32>,
    /// The cycles that they needed before any was merged.
    cycles: f32,
}

impl<'a> Merger<'a> {
    fn new(function: &mut Function, target: &'a Target, block: BlockId) -> Merger<'a> {
        let ops = std::mem::take(&mut function.blocks[block].ops);
        let back = ops.iter().find(|op| op.edges.iter().any(|edge| edge.block == block));
        let checked_from = match back {
            _ if target.with_role(Role::Check).is_none() => ops.len(),
            Some(back) if back.opcode == Opcode::Jump => 0,
            _ => ops.iter().position(|op| !op.edges.is_empty()).unwrap_or(ops.len()),
        };
        let (mut defined, mut computed) = (FxHashMap::default(), FxHashSet::default());
        let mut counts = vec![0; target.issue.classes.len()];
        for (index, op) in ops.iter().enumerate() {
            defined.extend(op.results.iter().map(|&result| (result, index)));
            let Some(instr) = target.instr(op) else { continue };
            counts[instr.class.index()] += u32::from(op.access.is_some());
            if op.guard.is_none() && !instr.is_copy() && target.ties(op).next().is_none() {
                computed
                    .extend(op.results.iter().filter(|&&own| function.values[own].reg.is_none()));
            }
        }
        let (repeats, ops) = (back.is_some(), ops.into_iter().map(Some).collect());
        let (mates, cycles) = (FxHashMap::default(), target.issue.least_cycles(&counts));
        Merger { target, ops, repeats, checked_from, defined, computed, mates, counts, cycles }
    }

    /// A load pair stands where the earlier load stood, and a store pair where the later store did.
    fn try_merge(&mut self, forms: &[InstrId], low: usize) -> Option<()> {
        let form = form_for_low(self.target, forms, self.ops[low].as_ref()?)?;
        let high = self.find_high(low)?;
        let merged = self.merged(form, self.ops[low].as_ref()?, self.ops[high].as_ref()?)?;
        let (first, last) = (low.min(high), low.max(high));
        let (stays, moves) = if merged.results.is_empty() { (last, first) } else { (first, last) };
        let halves = self.target.pair(&merged)?;
        let is_free = |half: &Value| {
            self.computed.contains(half) && self.mates.get(half).is_none_or(|own| *own == halves)
        };
        let is_ready = |value: Value| self.defined.get(&value).is_none_or(|&at| at < stays);
        let is_allowed = halves[0] != halves[1]
            && halves.iter().all(is_free)
            && merged.uses().all(is_ready)
            && (last < self.checked_from || merged.results.is_empty() || merged.access?.safe)
            && self.can_pass(moves, first + 1..last)
            && !self.is_on_recurrence(&merged);
        (is_allowed && self.book(form, low)).then_some(())?;
        self.mates.extend(halves.map(|half| (half, halves)));
        self.defined.extend(merged.results.iter().map(|&result| (result, stays)));
        (self.ops[stays], self.ops[moves]) = (Some(merged), None);
        Some(())
    }

    /// The nearest access of the same kind to the bytes right above those of `low`.
    fn find_high(&self, low: usize) -> Option<usize> {
        let own = self.ops[low].as_ref()?;
        let (access, mut wanted) = (own.access?, own.access?.affine?);
        wanted.offset += i32::from(access.bytes);
        let is_high = |&index: &usize| {
            self.ops.get(index).and_then(Option::as_ref).is_some_and(|op| {
                op.opcode == own.opcode
                    && is_plain(op)
                    && op.access.is_some_and(|other| other.affine == Some(wanted))
            })
        };
        (1..=FARTHEST).flat_map(|away| [low + away, low.wrapping_sub(away)]).find(is_high)
    }

    fn merged(&self, form: InstrId, low: &Op, high: &Op) -> Option<Op> {
        let access = Some(covering(low.access?, high.access?)?);
        let mut op = Op { opcode: Opcode::Target(form), access, ..low.clone() };
        match self.target.instrs[form].pair? {
            Halves::Results(_) => op.results.push(high.result()),
            Halves::Args([data, _]) => op.args.push(high.args[data]),
        }
        Some(op)
    }

    fn conflicts(&self, a: &Op, b: &Op, least: u32) -> bool {
        let stores = |op: &Op| self.target.instr(op).is_some_and(|instr| instr.stores);
        let accesses = a.access.zip(b.access).filter(|_| stores(a) || stores(b));
        accesses
            .is_some_and(|(a, b)| a.first_overlap(&b, least).is_some_and(|at| least > 0 || at == 0))
    }

    fn can_pass(&self, moves: usize, between: std::ops::Range<usize>) -> bool {
        self.ops[between].iter().flatten().zip(self.ops[moves].iter().cycle()).all(|(other, op)| {
            self.target.role(other).is_none()
                && !other.is_volatile()
                && !self.conflicts(op, other, 0)
        })
    }

    /// Whether a later trip may load what an earlier one stores. Both halves would then wait for it.
    fn is_on_recurrence(&self, merged: &Op) -> bool {
        let feeds = |store: &Op, load: &Op| {
            store.results.is_empty() && !load.results.is_empty() && self.conflicts(store, load, 1)
        };
        self.repeats && self.ops.iter().flatten().any(|op| feeds(op, merged) || feeds(merged, op))
    }

    /// Counts `form` instead of two like `single`, unless the accesses then need more cycles.
    fn book(&mut self, form: InstrId, single: usize) -> bool {
        let mut counts = self.counts.clone();
        counts[self.target.instrs[form].class.index()] += 1;
        self.ops[single].iter().for_each(|op| counts[self.target.class(op).index()] -= 2);
        let pays = self.target.issue.least_cycles(&counts) <= self.cycles;
        if pays {
            self.counts = counts;
        }
        pays
    }
}

/// What is known of two neighbouring accesses together.
fn covering(low: Access, high: Access) -> Option<Access> {
    let is_alike = (low.region, low.test, low.group) == (high.region, high.test, high.group);
    is_alike.then_some(Access {
        bytes: 2 * low.bytes,
        safe: low.safe && high.safe,
        alias_type: if low.alias_type == high.alias_type { low.alias_type } else { 0 },
        field: None,
        apart: low.apart & high.apart,
        least_stride: low.least_stride.min(high.least_stride),
        ..low
    })
}

/// A pair may advance its address only by its own size. So where a loop's pairs cover an array
/// without gaps, they take turns at the pointer of the first.
fn walk_streams(function: &mut Function, target: &Target, block: BlockId) {
    let advances = |op: &Op| {
        let mut forms = target.paired.iter().map(|&id| &target.instrs[id]);
        let pattern = target.instr(op).and_then(Instr::pattern);
        forms.any(|form| form.post_increment().is_some() && form.pattern() == pattern)
    };
    let mut streams: Vec<(u32, i32, usize)> = Vec::new();
    for (index, op) in function.blocks[block].ops.iter().enumerate() {
        let affine = op.access.and_then(|own| own.affine).filter(|_| target.pair(op).is_some());
        streams.extend(affine.filter(|_| advances(op)).map(|own| (own.base, own.offset, index)));
    }
    streams.sort_unstable();
    let mut sums = Vec::new();
    for stream in streams.chunk_by(|a, b| a.0 == b.0) {
        let members: Vec<usize> = stream.iter().map(|member| member.2).collect();
        sums.extend(walk(function, target, block, &members).into_iter().flatten());
    }
    sums.sort_by_key(|sum| std::cmp::Reverse(sum.0));
    sums.into_iter().for_each(|(after, sum)| function.blocks[block].ops.insert(after + 1, sum));
}

/// Returns the addition that is to follow each of `members`, which are in the order of addresses.
fn walk(
    function: &mut Function,
    target: &Target,
    block: BlockId,
    members: &[usize],
) -> Option<Vec<(usize, Op)>> {
    let body = &function.blocks[block];
    let (first, access) = (&body.ops[members[0]], body.ops[members[0]].access?);
    let (size, affine) = (i32::from(access.bytes), access.affine?);
    let is_next = |(number, &index): (i32, &usize)| {
        let own = body.ops[index].access.and_then(|own| own.affine);
        body.ops[index].opcode == first.opcode
            && own.is_some_and(|own| own.offset == affine.offset + number * size)
    };
    let covers = affine.stride? == members.len() as i32 * size && (0..).zip(members).all(is_next);
    let specs = &target.instr(first).filter(|_| covers && members.is_sorted())?.args;
    let address = specs.iter().position(|spec| spec.used_as == Use::Address)?;
    let param = body.params.iter().position(|&param| first.args[address] == param.into())?;
    let back = body.ops.iter().position(|op| op.edges.iter().any(|edge| edge.block == block))?;
    let (mut pointer, word): (Operand, Type) = (body.params[param].into(), target.word);
    let mut sums = Vec::new();
    for &index in members.iter().filter(|_| members[members.len() - 1] < back) {
        let next = function.new_value_in(word, target.general());
        let args = [pointer, Operand::int(word, size.into())];
        let sum = target.single(function, (Opcode::Add, word), next, &args)?;
        sums.push((index, Op { line: function.blocks[block].ops[index].line, ..sum }, pointer));
        pointer = next.into();
    }
    let ops = &mut function.blocks[block].ops;
    sums.iter().for_each(|&(index, _, pointer)| ops[index].args[address] = pointer);
    ops[back].edges[0].args[param] = (!sums.is_empty()).then_some(pointer)?;
    Some(sums.into_iter().map(|(index, sum, _)| (index, sum)).collect())
}
