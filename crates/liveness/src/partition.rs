//! The predicate partition graph of a block (Johnson and Schlansker; Gillies et al.; MICRO-29, 1996).
//!
//! It is built from what the instructions compute, so it needs no record of if-conversion. Each
//! write makes a new predicate, and nothing is known of those that enter the block: an answer holds
//! within one pass through it, never across iterations.

use crate::events::steps;
use crate::{Condition, Conditions};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_ir::{FileId, Flags, Function, Op, Opcode, Operand, Type, Value};
use vliw_target::Target;
use vliw_target::expr::Expr;

/// The most nodes that one question visits.
const STEPS: u32 = 128;

/// The conditions under which the operations of a block act. Operations are named by index.
#[derive(Clone, Debug)]
pub struct Partition {
    conditions: Conditions,
    /// For each operation: its guard, and the condition that no earlier exit was taken. Empty if
    /// nothing is guarded.
    ops: Vec<(Condition, Condition)>,
    /// By operation and operand: when the arm of a select, or of `i1` logic, matters.
    picked: FxHashMap<(usize, usize), Condition>,
}

impl Partition {
    pub fn new(function: &Function, target: &Target, ops: &[Op]) -> Partition {
        Partition::build(function, target, ops, STEPS)
    }

    /// Relates a guard only to itself and its complement, in constant time.
    pub fn shallow(function: &Function, target: &Target, ops: &[Op]) -> Partition {
        Partition::build(function, target, ops, 0)
    }

    fn build(function: &Function, target: &Target, ops: &[Op], steps: u32) -> Partition {
        let conditions = Conditions::new(steps);
        let partition = Partition { conditions, ops: Vec::new(), picked: FxHashMap::default() };
        if ops.iter().all(|op| op.guard.is_none()) {
            return partition;
        }
        let (file, known) = (target.home(Type::I1), FxHashMap::default());
        Builder { function, target, file, known, partition }.run(ops)
    }

    /// The algebra of this block's conditions.
    pub fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    /// When the guard of an operation is true. Exits above it are not counted, so the answer stays
    /// right if the operation is moved over them.
    #[inline]
    pub fn condition(&self, op: usize) -> Condition {
        self.ops.get(op).map_or(Condition::ALWAYS, |conditions| conditions.0)
    }

    /// When the operation at `index` may write `result`. That is not always its guard.
    #[inline]
    pub fn write_condition(
        &self,
        function: &Function,
        index: usize,
        op: &Op,
        result: Value,
    ) -> Condition {
        if clears(function, op, result) { Condition::ALWAYS } else { self.condition(index) }
    }

    /// True only if the guards of the two are never both true. One with [`Flags::CLEARS`] still
    /// writes its predicates when its guard is false.
    pub fn ops_disjoint(&self, a: usize, b: usize) -> bool {
        self.conditions.disjoint(self.condition(a), self.condition(b))
    }

    /// True only if the guard of `b` is true whenever that of `a` is.
    pub fn implies(&self, a: usize, b: usize) -> bool {
        self.conditions.subset(self.condition(a), self.condition(b))
    }

    /// At least when control gets as far as the operation.
    pub(crate) fn reached(&self, op: usize) -> Condition {
        self.ops.get(op).map_or(Condition::ALWAYS, |conditions| conditions.1)
    }

    /// At least when the operation is reached with its guard true.
    pub(crate) fn executed(&self, op: usize) -> Condition {
        self.conditions.intersection(self.condition(op), self.reached(op))
    }

    /// At least when the value of an operand matters; `None` stands for the guard.
    pub(crate) fn needed(&self, op: usize, arg: Option<u16>) -> Condition {
        let Some(arg) = arg else { return self.reached(op) };
        match self.picked.get(&(op, arg.into())) {
            Some(&picked) if self.condition(op) == Condition::ALWAYS => {
                self.conditions.intersection(picked, self.reached(op))
            }
            Some(&picked) => self.conditions.intersection(self.executed(op), picked),
            None => self.executed(op),
        }
    }
}

/// Whether `op` writes `result` even under a false guard.
pub(crate) fn clears(function: &Function, op: &Op, result: Value) -> bool {
    op.flags.contains(Flags::CLEARS) && function.values[result].ty == Type::I1
}

struct Builder<'a> {
    function: &'a Function,
    target: &'a Target,
    file: Option<FileId>,
    /// What each predicate holds at this point of the block.
    known: FxHashMap<Value, Condition>,
    partition: Partition,
}

/// An operation whose results are being worked out.
struct Site<'a> {
    index: usize,
    op: &'a Op,
    outputs: SmallVec<[Option<Condition>; 2]>,
}

impl Builder<'_> {
    fn run(mut self, ops: &[Op]) -> Partition {
        self.partition.ops.reserve(ops.len());
        let mut reached = Condition::ALWAYS;
        let mut writes = Vec::new();
        for step in steps(self.target, ops) {
            for index in step.clone() {
                let op = &ops[index];
                let guard = op.guard.map_or(Condition::ALWAYS, |guard| {
                    let holds = self.read(guard.value);
                    if guard.negated { !holds } else { holds }
                });
                self.partition.ops.push((guard, reached));
                self.compute(index, op, &mut writes);
            }
            ops[step.clone()].iter().for_each(|op| self.forget_clobbered(op));
            for (result, when, holds) in writes.drain(..) {
                self.write(result, when, holds);
            }
            for index in step.filter(|&index| ops[index].guard.is_some()) {
                let op = &ops[index];
                if !op.edges.is_empty() && self.target.role(op) == Some(vliw_target::Role::Jump) {
                    let taken = self.partition.condition(index);
                    let conditions = &self.partition.conditions;
                    reached = conditions.intersection(!taken, reached);
                }
            }
        }
        self.partition
    }

    fn is_predicate(&self, value: Value) -> bool {
        self.function.values[value].file == self.file
    }

    fn read(&mut self, predicate: Value) -> Condition {
        if let Some(bits) = self.constant(predicate.into()) {
            return truth(bits != 0);
        }
        *self.known.entry(predicate).or_insert_with(|| self.partition.conditions.unknown())
    }

    fn constant(&self, operand: Operand) -> Option<u64> {
        let Operand::Value(value) = operand else { return operand.bits() };
        let reg = self.function.values[value].reg?;
        let constants = &self.target.files[self.target.registers[reg].file].constants;
        constants.iter().find(|constant| constant.0 == reg).map(|constant| constant.1 as u64)
    }

    fn write(&mut self, result: Value, when: Condition, holds: Option<Condition>) {
        let merged = holds.and_then(|holds| {
            let old = if when == Condition::ALWAYS { holds } else { self.read(result) };
            self.partition.conditions.select(when, holds, old)
        });
        match merged {
            Some(merged) => self.known.insert(result, merged),
            None => self.known.remove(&result),
        };
    }

    fn forget_clobbered(&mut self, op: &Op) {
        let Some((clobbered, file)) = self.target.clobbers(self.function, op).zip(self.file) else {
            return;
        };
        for &reg in self.target.files[file].registers.iter().filter(|&&reg| clobbered.contains(reg))
        {
            self.function.find_register(reg).map(|value| self.known.remove(&value));
        }
    }

    /// Lists each predicate that `op` writes, when it does, and what it then holds if that is known.
    fn compute(
        &mut self,
        index: usize,
        op: &Op,
        writes: &mut Vec<(Value, Condition, Option<Condition>)>,
    ) {
        let mut site = Site { index, op, outputs: SmallVec::new() };
        let program = self.target.instr(op).and_then(|instr| instr.program());
        let makes_predicate = op.results.iter().any(|&result| self.is_predicate(result));
        for statement in program.iter().flat_map(|program| &program.statements) {
            let result = op.results.get(statement.results.start);
            let is_truth = result.is_some_and(|&result| self.is_predicate(result));
            if is_truth && statement.results.len() == 1 {
                let holds = self.evaluate(&statement.expr, &site);
                site.outputs.push(Some(holds));
            } else {
                self.note_arms(&statement.expr, &site);
                site.outputs.extend(statement.results.clone().map(|_| None));
            }
        }
        if !makes_predicate {
            return;
        }
        let guard = self.partition.condition(index);
        for (position, &result) in op.results.iter().enumerate() {
            if !self.is_predicate(result) || self.target.is_constant(self.function, result) {
                continue;
            }
            let conditions = &self.partition.conditions;
            let holds = site.outputs.get(position).copied().flatten();
            let holds = holds.unwrap_or_else(|| conditions.unknown());
            writes.push(match op.hold {
                Some(_) => (result, guard, None),
                None if clears(self.function, op, result) => {
                    (result, Condition::ALWAYS, conditions.and(guard, holds))
                }
                None => (result, guard, Some(holds)),
            });
        }
    }

    fn note_arms(&mut self, expr: &Expr, site: &Site) {
        if let Expr::Op { opcode: Opcode::Select, args, .. } = expr {
            let picks = self.evaluate(&args[0], site);
            self.note_picked(&args[1], picks, site);
            self.note_picked(&args[2], !picks, site);
        }
    }

    /// Records that `arm` matters only `when`, if it is an operand that nothing else in the
    /// instruction reads.
    fn note_picked(&mut self, mut arm: &Expr, when: Condition, site: &Site) {
        while let Expr::Op { opcode: Opcode::Copy | Opcode::Xor, ty: Type::I1, args, .. } = arm {
            arm = &args[0];
        }
        let Expr::Input(arg) = *arm else { return };
        let mut mentions = 0;
        let program = self.target.instr(site.op).and_then(|instr| instr.program());
        for statement in program.iter().flat_map(|program| &program.statements) {
            statement.expr.walk(&mut |expr| mentions += usize::from(expr == arm));
        }
        if mentions == 1 {
            self.partition.picked.insert((site.index, arg), when);
        }
    }

    /// When an `i1` expression is true.
    fn evaluate(&mut self, expr: &Expr, site: &Site) -> Condition {
        let known = match expr {
            &Expr::Input(arg) => match site.op.args[arg] {
                Operand::Value(value) if self.is_predicate(value) => Some(self.read(value)),
                other => other.bits().map(|bits| truth(bits & 1 != 0)),
            },
            &Expr::Output(output) => site.outputs[output],
            Expr::Const(constant) => constant.bits().map(|bits| truth(bits != 0)),
            Expr::Op { opcode, ty: Type::I1, args, .. } => self.logic(*opcode, args, site),
            Expr::Op { opcode: Opcode::Eq, ty, args, .. } => {
                let bits = |expr: &Expr| match *expr {
                    Expr::Input(arg) => self.constant(site.op.args[arg]),
                    _ => None,
                };
                bits(&args[0]).zip(bits(&args[1])).map(|(a, b)| truth((a ^ b) & ty.mask() == 0))
            }
            _ => None,
        };
        known.unwrap_or_else(|| self.partition.conditions.unknown())
    }

    fn logic(&mut self, opcode: Opcode, args: &[Expr], site: &Site) -> Option<Condition> {
        if !matches!(opcode, Opcode::Copy | Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select)
        {
            return None;
        }
        let held: SmallVec<[Condition; 3]> =
            args.iter().map(|arg| self.evaluate(arg, site)).collect();
        match opcode {
            Opcode::And => self.note_picked(&args[1], held[0], site),
            Opcode::Or => self.note_picked(&args[1], !held[0], site),
            _ => {}
        }
        let conditions = &self.partition.conditions;
        match opcode {
            Opcode::And => conditions.and(held[0], held[1]),
            Opcode::Or => conditions.or(held[0], held[1]),
            Opcode::Xor => conditions.select(held[1], !held[0], held[0]),
            Opcode::Select => conditions.select(held[0], held[1], held[2]),
            _ => Some(held[0]),
        }
    }
}

fn truth(holds: bool) -> Condition {
    if holds { Condition::ALWAYS } else { Condition::NEVER }
}
