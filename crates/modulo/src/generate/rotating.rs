//! Kernel-only code (Rau, Schlansker and Tirumalai, "Code generation schema for modulo scheduled
//! loops", 1992): the hardware fills and drains the pipeline.

use super::{Added, copy, jump, kernel_order, new_block};
use crate::body::Var;
use crate::graph::{Staging, writes_in_place};
use crate::plan::{Home, Plan, Rotation, starts_with_values};
use vliw_ir::{
    BlockId, FileId, Flags, Function, Guard, Kernel, Op, Opcode, Operand, Place, SecondaryMap,
    Type, Value,
};
use vliw_target::{Role, Target};

struct Generator<'a> {
    function: &'a mut Function,
    target: &'a Target,
    plan: &'a Plan,
    rotation: &'a Rotation,
    fresh: SecondaryMap<Var, Option<Value>>,
}

pub fn generate(
    function: &mut Function,
    target: &Target,
    plan: &Plan,
    rotation: &Rotation,
    preheader: BlockId,
) -> Added {
    let claims = &mut function.frame.rotating;
    claims.resize(rotation.claims.len(), 0);
    claims.iter_mut().zip(&rotation.claims).for_each(|(claim, own)| *claim = (*claim).max(*own));
    let mut generator = Generator { function, target, plan, rotation, fresh: SecondaryMap::new() };
    generator.set_up(preheader);
    let exit = generator.exit();
    generator.kernel(exit);
    Added { following: vec![exit], cold: Vec::new() }
}

impl Generator<'_> {
    fn rotating_register(&mut self, file: FileId, position: impl FnOnce(u32) -> u32) -> Value {
        let ring = self.target.files[file]
            .rotation
            .as_ref()
            .expect("the plan claimed registers of this file");
        self.target.register(self.function, ring.registers[position(ring.step) as usize])
    }

    /// What holds `var` during stage `stage` of the iteration that made it.
    fn name(&mut self, var: Var, stage: u32) -> Value {
        let original = self.plan.body.variables[var].original;
        match self.rotation.homes[var] {
            Home::Original => original,
            Home::Fresh => {
                *self.fresh[var].get_or_insert_with(|| self.function.new_value_like(original))
            }
            Home::Ring { base, stage: first } => {
                let file = self.function.values[original].file.expect("selected values have files");
                self.rotating_register(file, |step| base + step * (stage - first))
            }
        }
    }

    fn rename(&mut self, value: Value, stage: u32) -> Value {
        self.plan
            .body
            .instance(value)
            .map_or(value, |instance| self.name(instance.var, stage + instance.distance))
    }

    fn stage_predicate(&mut self, stage: u32) -> Value {
        self.rotating_register(
            self.target.home(Type::I1).expect("every machine has predicates"),
            |step| step * stage,
        )
    }

    fn role(&mut self, role: Role, results: &[Value]) -> Op {
        let id = self.target.with_role(role).expect("a machine that stages loops has this role");
        Op {
            line: self.plan.body.closing.line,
            ..self.target.role_op(self.function, id, results, &[])
        }
    }

    fn set_up(&mut self, preheader: BlockId) {
        let (target, plan) = (self.target, self.plan);
        let mut ops = std::mem::take(&mut self.function.blocks[preheader].ops);
        let mut entry = ops.pop().expect("a preheader ends in a jump");
        self.set_stage_counters(&mut ops);
        if plan.staging == Staging::Predicates {
            let predicates: Vec<Value> =
                (0..plan.schedule.stages()).map(|stage| self.stage_predicate(stage)).collect();
            ops.push(self.role(Role::StartStages, &predicates));
            entry.args.extend(predicates.into_iter().map(Operand::Value));
        }
        for (var, variable) in &plan.body.variables {
            for (distance, &value) in (1..).zip(&variable.initial) {
                let name = self.name(var, distance);
                if name != value {
                    ops.push(copy(self.function, target, plan, name, value));
                    entry.args.push(name.into());
                }
            }
        }
        ops.push(entry);
        self.function.blocks[preheader].ops = ops;
    }

    /// Sets each field that counts stages: alone, or within the word that holds the trip count.
    fn set_stage_counters(&mut self, ops: &mut Vec<Op>) {
        let (target, word) = (self.target, self.target.word);
        let loops = target.loops.expect("the loop is counted");
        let (stages, staging) = loops.pipelining.expect("the machine stages loops");
        let prologue = if let vliw_target::Staging::Suppression { prologue } = staging {
            Some(prologue)
        } else {
            None
        };
        let mut words: Vec<(vliw_ir::Reg, u64)> = Vec::new();
        for field in [stages].into_iter().chain(prologue) {
            let bits = field.encode(self.plan.schedule.stages().into());
            match words.iter_mut().find(|word| word.0 == field.register) {
                Some(word) => word.1 |= bits,
                None => words.push((field.register, bits)),
            }
        }
        for (reg, bits) in words {
            let counter = target.register(self.function, reg);
            let set = ops
                .iter()
                .rposition(|op| op.results.contains(&counter))
                .filter(|_| reg == loops.trips.register);
            let contents = match set.map(|at| ops.remove(at).args[0]) {
                Some(Operand::Value(trips)) => self.with_bits(ops, trips, bits).into(),
                trips => Operand::Const(word, bits | trips.and_then(Operand::bits).unwrap_or(0)),
            };
            let direct = target.copy(self.function, counter, contents);
            let set = direct.unwrap_or_else(|| {
                let held = self.in_register(ops, contents);
                copy(self.function, target, self.plan, counter, held)
            });
            ops.push(Op { line: self.plan.body.closing.line, ..set });
        }
    }

    fn in_register(&mut self, ops: &mut Vec<Op>, constant: Operand) -> Value {
        let value = self.function.new_value_in(self.target.word, self.target.general());
        ops.push(
            self.target
                .copy(self.function, value, constant)
                .expect("a machine can load its counters' constants"),
        );
        value
    }

    fn with_bits(&mut self, ops: &mut Vec<Op>, trips: Value, bits: u64) -> Value {
        let (target, or) = (self.target, (Opcode::Or, self.target.word));
        let (result, bits) = (self.function.new_value_like(trips), Operand::Const(or.1, bits));
        let op = target.single(self.function, or, result, &[trips.into(), bits]).or_else(|| {
            let held = self.in_register(ops, bits);
            target.single(self.function, or, result, &[trips.into(), held.into()])
        });
        ops.push(op.expect("a machine whose counters share a word has `or`"));
        result
    }

    fn exit(&mut self) -> BlockId {
        let (target, plan) = (self.target, self.plan);
        let (end, frequency) = (
            &plan.body.exits[0],
            self.function.blocks[plan.body.block].frequency
                * (1.0 - plan.body.exits[0].probability.unwrap_or(0.9)),
        );
        let mut ops = Vec::new();
        for &(value, name) in &end.values {
            let name = self.rename(name, plan.schedule.stages());
            if name != value {
                ops.extend(super::copy_out(self.function, target, plan, value, name));
            }
        }
        ops.extend([self.role(Role::ResetRotation, &[]), jump(self.function, plan, end.to)]);
        let block = new_block(self.function, plan, frequency);
        self.function.blocks[block].ops = ops;
        block
    }

    fn kernel(&mut self, exit: BlockId) {
        let (plan, stages) = (self.plan, self.plan.schedule.stages());
        let mut ops: Vec<Op> =
            kernel_order(self.target, plan).into_iter().map(|at| self.staged(at)).collect();
        let mut closing = Op {
            place: Some(Place { cycle: plan.schedule.ii, format: 0, slot: None }),
            ..plan.body.closing.clone()
        };
        closing.edges[0].block = exit;
        ops.push(closing);
        let block = &mut self.function.blocks[plan.body.block];
        (block.ops, block.kernel, block.pipelined_from) =
            (ops, Some(Kernel { stages, rotates: true }), Some(plan.body.block));
    }

    fn staged(&mut self, at: usize) -> Op {
        let (target, plan, stage) = (self.target, self.plan, self.plan.schedule.stage(at));
        let original = &plan.body.ops[at];
        let place = Some(plan.schedule.places[at]);
        let mut op = Op { place, iteration: -(stage as i16), ..original.clone() };
        op.map_values(|value| self.rename(value, stage));
        if at == plan.body.back_edge() {
            return self.rotating_branch(op);
        }
        if plan.staging == Staging::Suppression {
            target.mark_speculative(&mut op);
            let overwrites = starts_with_values(&plan.body, original)
                || writes_in_place(self.function, target, &plan.body, original);
            op.hold = (overwrites && stage > 0).then(|| (plan.schedule.stages() - 1 - stage) as u8);
        } else if op.guard.is_none() && target.is_guardable(&op) {
            op.guard = Some(Guard::when(self.stage_predicate(stage)));
            let is_first_write = |result: &Value| {
                !plan.body.ops[..at].iter().any(|earlier| earlier.results.contains(result))
            };
            let clears = target.instr(&op).is_some_and(|instr| instr.clearing.is_some());
            op.flags.set(
                Flags::CLEARS,
                clears
                    && original.results.iter().all(|result| {
                        is_first_write(result) || target.is_constant(self.function, *result)
                    }),
            );
        }
        op
    }

    fn rotating_branch(&mut self, mut op: Op) -> Op {
        let target = self.target;
        op.opcode =
            Opcode::Target(target.with_role(Role::RotatingLoop).expect("the machine stages loops"));
        let (stages, staging) =
            target.loops.and_then(|loops| loops.pipelining).expect("the machine stages loops");
        let prologue = if let vliw_target::Staging::Suppression { prologue } = staging {
            Some(prologue)
        } else {
            None
        };
        for field in [stages].into_iter().chain(prologue) {
            let counter = target.register(self.function, field.register);
            if !op.results.contains(&counter) {
                op.results.push(counter);
                op.args.push(counter.into());
            }
        }
        op
    }
}
