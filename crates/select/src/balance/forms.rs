//! The ways to shift or rotate by a constant, and the instructions that each takes.

use super::rough::{Rough, Step, Unit};
use crate::bits::Bits;
use crate::legalise::free_shift;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use vliw_ir::Opcode::*;
use vliw_ir::{BlockId, Builder, Function, Op, Opcode, Operand, Type, Value};
use vliw_target::Target;

/// The most additions that stand for one shift.
const MOST_ADDITIONS: u32 = 4;

/// A machine on which more units shift by a register (the wide ones) than by a constant.
pub struct Shifters {
    word: Type,
    /// How many units there are of each kind.
    pub units: [u32; 3],
    pub by_register: Step,
    free_shift: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Constant,
    /// The count is in a register, and a rotation is two such shifts.
    ByRegister,
    /// The shift to the left is a chain of shifting additions.
    ByAdding,
    /// Half a word is repeated in the other half, and that is shifted by a register.
    Doubled,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Left(u32),
    Right,
    Funnel,
    /// Rotations of one half word, which share the shift that has `raised` it. The first goes `left`.
    HalfRotations {
        raised: usize,
        left: u32,
    },
}

pub struct Shift {
    kind: Kind,
    pub members: Vec<usize>,
    pub form: Form,
}

impl Shifters {
    pub fn new(target: &Target) -> Option<Shifters> {
        let class = |opcode: Opcode, by_register: bool| {
            let mut instrs = target.rooted_at(opcode).iter().map(|&id| &target.instrs[id]);
            let found = instrs.find(|instr| {
                instr.selectable
                    && instr.results[0].ty == target.word
                    && instr.args.len() == 2
                    && instr.args[1].file.is_some() == by_register
            });
            found.map(|instr| instr.class)
        };
        let (narrow, wide) = (class(LShr, false)?, class(LShr, true)?);
        let simple = target.estimate(Add, target.word).class?;
        let latency = |from, to| target.issue.latency(from, to, vliw_target::Use::Plain, false);
        let is_uniform = [Shl, AShr].into_iter().all(|opcode| class(opcode, true) == Some(wide));
        let [narrow_rate, wide_rate] = [narrow, wide].map(|class| target.throughput(class));
        (is_uniform && wide_rate > narrow_rate && narrow_rate >= 1.0).then(|| Shifters {
            word: target.word,
            units: [narrow_rate as u32, wide_rate as u32, target.issue_width()],
            by_register: Step {
                unit: Unit::Wide,
                before: latency(simple, wide).saturating_sub(1),
                after: latency(wide, simple),
            },
            free_shift: free_shift(target),
        })
    }

    /// Whether so many operations for the narrow units take longer than `all` take on any.
    pub fn is_bound_by(&self, narrow: usize, all: usize) -> bool {
        let [narrow_units, _, width] = self.units.map(|count| count as usize);
        narrow * width > all * narrow_units
    }

    pub fn is_constant_shift(&self, op: &Op) -> bool {
        let least = match op.opcode {
            Shl => self.free_shift + 1,
            LShr | AShr | Fshr => 1,
            _ => return false,
        };
        let count = op.args.last().and_then(|count| count.bits());
        op.ty == self.word
            && count.is_some_and(|count| (least.into()..op.ty.bits().into()).contains(&count))
    }
}

fn count(op: &Op) -> u32 {
    op.args.last().and_then(|count| count.bits()).unwrap_or(0) as u32
}

/// The shifts among `ops`, whose results are at `positions`.
pub fn find(
    ops: &[Op],
    positions: &FxHashMap<Value, usize>,
    bits: &Bits,
    shifters: &Shifters,
) -> Vec<Shift> {
    let (width, half) = (shifters.word.bits(), shifters.word.bits() / 2);
    let mut shifts = Vec::<Shift>::new();
    let mut raised = FxHashMap::<usize, usize>::default();
    for (at, op) in ops.iter().enumerate().filter(|(_, op)| shifters.is_constant_shift(op)) {
        let low = op.args[1].value().and_then(|low| positions.get(&low)).copied().filter(|&low| {
            let is_raised = (ops[low].opcode, ops[low].args.first(), count(&ops[low]));
            is_raised == (Shl, op.args.first(), half)
                && count(op) > half
                && u32::from(bits.demanded[op.result()]) <= half
        });
        let kind = match (op.opcode, low) {
            (Shl, _) => Kind::Left(count(op)),
            (Fshr, Some(low)) if let Some(&group) = raised.get(&low) => {
                shifts[group].members.push(at);
                continue;
            }
            (Fshr, Some(low)) => {
                raised.insert(low, shifts.len());
                Kind::HalfRotations { raised: low, left: width - count(op) }
            }
            (Fshr, None) => Kind::Funnel,
            _ => Kind::Right,
        };
        shifts.push(Shift { kind, members: vec![at], form: Form::Constant });
    }
    shifts.retain(|shift| !raised.contains_key(&shift.members[0]));
    shifts
}

impl Shift {
    pub fn forms(&self, shifters: &Shifters) -> impl Iterator<Item = Form> + use<> {
        let adds = matches!(self.kind, Kind::Left(count) | Kind::HalfRotations { left: count, .. }
            if self.members.len() == 1 && count <= MOST_ADDITIONS * shifters.free_shift);
        let doubles = matches!(self.kind, Kind::HalfRotations { .. });
        let forms = [
            (Form::Constant, true),
            (Form::ByRegister, true),
            (Form::ByAdding, adds),
            (Form::Doubled, doubles),
        ];
        let own = self.form;
        forms
            .into_iter()
            .filter_map(move |(form, is_possible)| (is_possible && form != own).then_some(form))
    }

    /// Enters the instructions of its present form.
    pub fn describe(&self, rough: &mut Rough, shifters: &Shifters) {
        let (narrow, wide, simple) =
            (Step::of(Unit::Narrow), shifters.by_register, Step::of(Unit::Any));
        let additions =
            |count: u32| smallvec![simple; count.div_ceil(shifters.free_shift) as usize];
        let (shared, own) = match (self.kind, self.form) {
            (_, Form::Constant) => (smallvec![narrow], smallvec![narrow]),
            (Kind::HalfRotations { .. }, Form::ByRegister) => (smallvec![wide], smallvec![narrow]),
            (_, Form::Doubled) => (smallvec![simple.beside(), wide, simple], smallvec![wide]),
            (Kind::HalfRotations { left, .. }, _) => {
                let mut steps: SmallVec<_> = additions(left);
                steps[0] = if steps.len() > 1 { narrow.beside() } else { narrow };
                (steps, smallvec![simple])
            }
            (Kind::Left(count), Form::ByAdding) => (smallvec![], additions(count)),
            (Kind::Funnel, _) => {
                (smallvec![], smallvec![wide.beside(), Step { before: 0, ..wide }, simple])
            }
            _ => (smallvec![], smallvec![wide]),
        };
        if let Kind::HalfRotations { raised, .. } = self.kind {
            rough.steps[raised] = shared;
        }
        self.members.iter().for_each(|&at| rough.steps[at].clone_from(&own));
    }
}

/// Rewrites the shifts of `block` in their forms. What several of them repeat is merged later.
pub fn rewrite(function: &mut Function, block: BlockId, shifts: &[Shift], shifters: &Shifters) {
    let changed = shifts.iter().filter(|shift| shift.form != Form::Constant);
    let changed: FxHashMap<usize, &Shift> =
        changed.flat_map(|shift| shift.members.iter().map(move |&at| (at, shift))).collect();
    let ops = std::mem::take(&mut function.blocks[block].ops);
    let mut builder = Builder::new(function);
    for (at, op) in ops.into_iter().enumerate() {
        let Some(shift) = changed.get(&at) else {
            builder.ops.push(op);
            continue;
        };
        (builder.guard, builder.line) = (op.guard, op.line);
        Sequence { b: &mut builder, shifters }.build(&op, shift);
        builder.last().results[0] = op.result();
    }
    builder.finish(block);
}

struct Sequence<'a, 'b> {
    b: &'a mut Builder<'b>,
    shifters: &'a Shifters,
}

impl Sequence<'_, '_> {
    fn by_register(&mut self, opcode: Opcode, value: Operand, count: u32) -> Operand {
        let (word, guard) = (self.shifters.word, self.b.guard.take());
        let count = self.b.op(Copy, word, &[Operand::int(word, count.into())]);
        self.b.guard = guard;
        self.b.binary(opcode, word, value, count)
    }

    fn by_adding(&mut self, mut value: Operand, mut count: u32) -> Operand {
        while count > 0 {
            let step = count.min(self.shifters.free_shift);
            (value, count) =
                (self.b.binary_int(Shl, self.shifters.word, value, step.into()), count - step);
        }
        value
    }

    fn build(&mut self, op: &Op, shift: &Shift) -> Operand {
        let (word, value, count) = (self.shifters.word, op.args[0], count(op));
        let (width, half) = (word.bits(), word.bits() / 2);
        let low_half = |b: &mut Builder| b.binary_int(And, word, value, (1 << half) - 1);
        let (opcode, a, b) = match (shift.kind, shift.form) {
            (Kind::HalfRotations { .. }, Form::ByRegister) => {
                let raised = self.by_register(Shl, value, half);
                return self.b.op(Fshr, word, &[value, raised, op.args[2]]).into();
            }
            (Kind::HalfRotations { .. }, Form::Doubled) => {
                let (raised, low) = (self.by_register(Shl, value, half), low_half(self.b));
                let doubled = self.b.binary(Or, word, raised, low);
                return self.by_register(LShr, doubled, count - half);
            }
            (Kind::HalfRotations { left, .. }, _) => {
                let low = low_half(self.b);
                let top = self.b.binary_int(LShr, word, low, (count - half).into());
                (Add, self.by_adding(value, left), top)
            }
            (Kind::Funnel, _) => (
                Or,
                self.by_register(Shl, value, width - count),
                self.by_register(LShr, op.args[1], count),
            ),
            (_, Form::ByAdding) => return self.by_adding(value, count),
            _ => return self.by_register(op.opcode, value, count),
        };
        self.b.binary(opcode, word, a, b)
    }
}
