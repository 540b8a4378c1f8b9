//! What generic operations will cost, for passes that run before selection.

use crate::expr::Expr;
use crate::{ClassId, Expansion, Instr, Role, Target, Use};
use vliw_ir::{InstrId, Opcode, Operand, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Cycles until a typical consumer can read the result.
    pub latency: u32,
    /// The share of a cycle that it takes on the units and ports that can issue it.
    pub share: f32,
    /// The class that it competes in, if it is mainly one instruction.
    pub class: Option<ClassId>,
    pub instructions: u32,
}

impl Target {
    /// The instructions whose first statement is `opcode` at `ty` or a wider integer type.
    fn candidates(&self, opcode: Opcode, ty: Type) -> impl Iterator<Item = &Instr> {
        let instrs = self.rooted_at(opcode).iter().map(|&id| &self.instrs[id]);
        instrs.filter(move |instr| {
            let Some(Expr::Op { ty: own, args, .. }) = instr.pattern() else { return false };
            let is_leaf = |arg: &Expr| matches!(arg, Expr::Input(_));
            let holds = *own == ty || (own.is_int() && ty.is_int() && own.bits() > ty.bits());
            holds && instr.selectable && (instr.loads || instr.stores || args.iter().all(is_leaf))
        })
    }

    pub fn expansion(&self, opcode: Opcode, ty: Type, from: Type) -> Option<&Expansion> {
        self.expansions
            .iter()
            .find(|known| (known.opcode, known.ty, known.from) == (opcode, ty, from))
    }

    /// How many operations of a class one cycle can issue.
    pub fn throughput(&self, class: ClassId) -> f32 {
        self.issue.classes[class].throughput
    }

    pub fn estimate(&self, opcode: Opcode, ty: Type) -> Estimate {
        if let Opcode::Target(id) = opcode {
            return self.estimate_instr(&self.instrs[id], ty);
        }
        let relation =
            |opcode: Opcode| if opcode.is_int_compare() { Opcode::Eq } else { Opcode::FOeq };
        let opcode = if opcode.is_compare() { relation(opcode) } else { opcode };
        let opcode = if opcode == Opcode::FMulAdd { Opcode::Fma } else { opcode };
        let as_bits = Type::Int(ty.bits().min(64) as u8);
        let moves = matches!(opcode, Opcode::Load | Opcode::Store | Opcode::Select);
        let instr = self.candidates(opcode, ty).next();
        if let Some(instr) = instr.or_else(|| self.candidates(opcode, as_bits).find(|_| moves)) {
            return self.estimate_instr(instr, ty);
        }
        let expansion =
            self.expansions.iter().find(|known| (known.opcode, known.ty) == (opcode, ty));
        // The estimates below are in terms of these, so their own must not be.
        let is_basic = matches!(opcode, Opcode::Add | Opcode::FAdd);
        let (part, count, depth) = match (opcode, expansion.filter(|_| !is_basic)) {
            (Opcode::Add | Opcode::Sub | Opcode::And | Opcode::Or | Opcode::Xor, _)
                if ty.bits() > self.word.bits() =>
            {
                let carries = matches!(opcode, Opcode::Add | Opcode::Sub);
                (
                    self.estimate(opcode, self.word),
                    if carries { 5 } else { 2 },
                    if carries { 4 } else { 1 },
                )
            }
            (_, Some(expansion)) => {
                let count = expansion.with.statements.len() as u32;
                (self.estimate(Opcode::FAdd, Type::F64), count, count.min(9))
            }
            (Opcode::Add, _) => {
                return Estimate { latency: 1, share: 1.0, class: None, instructions: 1 };
            }
            (Opcode::Trunc | Opcode::Copy | Opcode::Freeze, _) => {
                (self.estimate(Opcode::Add, self.word), 0, 0)
            }
            (Opcode::Select, _) if ty.is_float() => (self.estimate(Opcode::FAdd, ty), 1, 1),
            (Opcode::Fma, _) => (self.estimate(Opcode::FAdd, ty), 2, 2),
            (Opcode::SRem | Opcode::URem, _) => (self.estimate(Opcode::SDiv, ty), 1, 1),
            (Opcode::SMin | Opcode::SMax | Opcode::UMin | Opcode::UMax | Opcode::Abs, _) => {
                (self.estimate(Opcode::Add, self.word), 2, 1 + self.guard_latency())
            }
            _ if opcode.is_division() => (self.estimate(Opcode::Add, self.word), 200, 200),
            _ => (self.estimate(Opcode::Add, self.word), 1, 1),
        };
        Estimate {
            latency: part.latency * depth,
            share: part.share * count as f32,
            instructions: part.instructions * count,
            class: part.class,
        }
    }

    /// An integer operation in another file also pays for the moves there and back.
    fn estimate_instr(&self, instr: &Instr, ty: Type) -> Estimate {
        let class = instr.class;
        let own = self.issue.latency(class, class, Use::Plain, false);
        let mut estimate = Estimate {
            latency: own,
            share: 1.0 / self.throughput(class),
            class: Some(class),
            instructions: 1,
        };
        let away = instr.results.first().and_then(|result| result.file).filter(|&file| {
            let own = instr.results[0].ty;
            (own == ty || (own == self.word && ty.is_int() && ty != Type::I1))
                && self.home(ty).is_some_and(|home| home != file)
        });
        if let Some(file) = away {
            let moves =
                [self.move_between(self.general(), file), self.move_between(file, self.general())];
            for class in moves.into_iter().flatten().map(|id| self.instrs[id].class) {
                estimate.latency += self.issue.classes[class].latency;
                estimate.share = estimate.share.max(1.0 / self.throughput(class));
                estimate.instructions += 1;
            }
        }
        estimate
    }

    pub fn issue_width(&self) -> u32 {
        let arithmetic = self.rooted_at(Opcode::Add).first().map(|&id| self.instrs[id].class);
        arithmetic.map_or(1, |class| self.throughput(class) as u32).clamp(1, self.issue.width())
    }

    fn compare_latency(&self, consumer: Option<ClassId>) -> u32 {
        let compare = self.rooted_at(Opcode::Eq).first().map(|&id| self.instrs[id].class);
        compare
            .zip(consumer)
            .map_or(1, |(from, to)| self.issue.latency(from, to, Use::Guard, false))
    }

    /// Cycles from an integer compare to an operation that it guards.
    pub fn guard_latency(&self) -> u32 {
        self.compare_latency(self.rooted_at(Opcode::Add).first().map(|&id| self.instrs[id].class))
    }

    /// Cycles from an integer compare to the first operation past the branch that it decides.
    pub fn branch_cost(&self) -> u32 {
        let class = self.fastest_transfer(Role::Jump).map(|id| self.instrs[id].class);
        let lost = |class: &crate::Class| class.taken_penalty + class.delay_slots;
        let penalty = class.map_or(0, |class| lost(&self.issue.classes[class]));
        self.compare_latency(class) + 1 + penalty
    }

    /// Cycles by which a jump to a label should be prepared ahead; 0 if it needs no preparing.
    pub fn prepare_latency(&self) -> u32 {
        let prepare = self.role_form(Role::Prepare, false);
        prepare.map_or(0, |id| self.issue.classes[self.instrs[id].class].latency)
    }

    /// Whether `fmuladd` is fused at this type.
    pub fn fuses(&self, ty: Type) -> bool {
        self.candidates(Opcode::Fma, ty).next().is_some()
    }

    /// The instruction that multiplies and adds words in another file than the general one, if the
    /// general one has no multiply of its own.
    pub fn far_multiply_add(&self) -> Option<InstrId> {
        let multiply = self.candidates(Opcode::Mul, self.word).next()?;
        let file = multiply.results[0].file.filter(|&file| file != self.general())?;
        self.rooted_at(Opcode::Add).iter().copied().find(|&id| {
            let is_product = |arg: &Expr| matches!(arg, Expr::Op { opcode: Opcode::Mul, .. });
            self.instrs[id].results[0].file == Some(file)
                && matches!(self.instrs[id].pattern(), Some(Expr::Op { args, .. }) if args.iter().any(is_product))
        })
    }

    pub fn has_jump_tables(&self) -> bool {
        self.role_form(Role::Jump, true).is_some()
    }

    /// Whether a load (or store) of type `ty` can add `offset` to its base at no cost. An `offset`
    /// that is a value asks about a second register.
    pub fn has_offset(&self, opcode: Opcode, ty: Type, offset: Operand) -> bool {
        let as_bits = Type::Int(ty.bits().min(64) as u8);
        self.candidates(opcode, ty).chain(self.candidates(opcode, as_bits)).any(|instr| {
            let Some(Expr::Op { args, .. }) = instr.pattern() else { return false };
            let Expr::Op { opcode: Opcode::Add, args, .. } = &args[0] else { return false };
            let [Expr::Input(_), Expr::Input(index)] = args[..] else { return false };
            accepts(instr, index, offset)
        })
    }

    /// Whether a load (or store) of type `ty` can advance its address by `step` afterwards.
    pub fn has_post_increment(&self, opcode: Opcode, ty: Type, step: Operand) -> bool {
        self.candidates(opcode, ty).any(|instr| {
            instr.post_increment().is_some_and(|(_, index)| accepts(instr, index, step))
        })
    }
}

fn accepts(instr: &Instr, index: usize, operand: Operand) -> bool {
    let spec = &instr.args[index];
    if operand.value().is_some() { spec.file.is_some() } else { spec.immediate(operand).is_some() }
}
