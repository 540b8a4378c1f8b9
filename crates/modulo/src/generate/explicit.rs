//! A pipeline as ordinary code: a prologue, copies of the kernel, and for each exit of each pass an
//! epilogue that finishes the iterations before it.
//!
//! In pass `p`, an operation of stage `s` belongs to iteration `p - s`. Names repeat after
//! `copies` iterations, so the last copy of the kernel can go on to the first.

use super::{Added, copy_out, jump, kernel_order, new_block};
use crate::body::{Exit, Var};
use crate::plan::{Expansion, Plan};
use vliw_ir::{BlockId, Function, Kernel, Op, Opcode, Operand, Place, SecondaryMap, Value};
use vliw_target::Target;

struct Generator<'a> {
    function: &'a mut Function,
    target: &'a Target,
    plan: &'a Plan,
    names: SecondaryMap<Var, Vec<Value>>,
    order: Vec<usize>,
    /// How often the loop is entered.
    entries: f32,
    added: Added,
}

pub fn generate(
    function: &mut Function,
    target: &Target,
    plan: &Plan,
    expansion: &Expansion,
) -> Added {
    let (body, schedule) = (&plan.body, &plan.schedule);
    let frequency = function.blocks[body.block].frequency;
    let entries =
        frequency * (1.0 - body.ops[body.back_edge()].edges[0].probability.unwrap_or(0.9));
    let names = choose_names(function, plan, expansion);
    let mut generator = Generator {
        function,
        target,
        plan,
        names,
        order: kernel_order(target, plan),
        entries,
        added: Added::default(),
    };
    let filling = schedule.stages() - 1;
    // The passes before the first back edge share the body's block, which is also the way in.
    let first_branch = schedule.stage(body.back_edge());
    let passes = filling + expansion.copies;
    let block_of = |generator: &mut Generator<'_>, pass: u32| match pass {
        _ if pass <= first_branch && (pass < filling || filling == 0) => body.block,
        _ => new_block(
            generator.function,
            plan,
            if pass < filling { entries } else { frequency / expansion.copies as f32 },
        ),
    };
    let blocks: Vec<BlockId> = (0..passes).map(|pass| block_of(&mut generator, pass)).collect();
    let entry = &mut generator.function.blocks[body.block];
    (entry.ops, entry.pipelined_from) = (Vec::new(), Some(body.block));
    entry.frequency = if filling == 0 { frequency / expansion.copies as f32 } else { entries };
    for pass in 0..passes {
        let next = blocks[if pass + 1 == passes { filling } else { pass + 1 } as usize];
        generator.pass(pass, blocks[pass as usize], next, pass + 1 == passes);
    }
    generator.added
}

/// The name for iteration `-d` is the value that has its first contents, so entry needs no copies.
fn choose_names(
    function: &mut Function,
    plan: &Plan,
    expansion: &Expansion,
) -> SecondaryMap<Var, Vec<Value>> {
    let mut names = SecondaryMap::<Var, Vec<Value>>::new();
    for (var, variable) in &plan.body.variables {
        let fresh = expansion.names[var] as usize - variable.initial.len();
        names[var] = (0..fresh)
            .map(|_| function.new_value_like(variable.original))
            .chain(variable.initial.iter().rev().copied())
            .collect();
    }
    names
}

impl Generator<'_> {
    fn rename(&self, value: Value, iteration: u32) -> Value {
        let Some(instance) = self.plan.body.instance(value) else { return value };
        let names = &self.names[instance.var];
        names[(i64::from(iteration) - i64::from(instance.distance)).rem_euclid(names.len() as i64)
            as usize]
    }

    /// Operation `at` of an iteration, with its address told apart from other iterations'.
    fn instance(&self, at: usize, iteration: u32) -> Op {
        let mut op = Op { iteration: iteration as i16, ..self.plan.body.ops[at].clone() };
        op.map_values(|value| self.rename(value, iteration));
        if let Some(access) = &mut op.access {
            access.affine = access.affine.and_then(|affine| {
                let offset =
                    affine.stride?.checked_mul(iteration as i32)?.checked_add(affine.offset)?;
                Some(vliw_ir::Affine { offset, ..affine })
            });
        }
        op
    }

    fn pass(&mut self, pass: u32, block: BlockId, next: BlockId, is_last: bool) {
        let (plan, schedule) = (self.plan, &self.plan.schedule);
        let is_kernel = pass + 1 >= schedule.stages();
        if block != plan.body.block && !self.added.following.contains(&block) {
            self.added.following.push(block);
        }
        let (mut ops, mut onward) = (Vec::new(), next);
        for position in (0..self.order.len())
            .filter(|&position| schedule.stage(self.order[position]) <= pass)
            .collect::<Vec<_>>()
        {
            let at = self.order[position];
            let mut op = Op {
                place: is_kernel.then_some(schedule.places[at]),
                ..self.instance(at, pass - schedule.stage(at))
            };
            if let Some(exit) = plan.body.exits.iter().find(|exit| exit.at == at) {
                let can_invert =
                    op.opcode == Opcode::Jump && self.target.negates_guards() && !is_last;
                let falls_out = at == plan.body.back_edge() && !can_invert;
                let leaving = self.epilogue(exit, pass, position, falls_out);
                if falls_out {
                    (op.edges[0].block, onward) = (next, leaving);
                    op.args
                        .iter_mut()
                        .filter(|arg| matches!(arg, Operand::Label(_)))
                        .for_each(|label| *label = Operand::Label(next));
                } else if at == plan.body.back_edge() {
                    op.guard = op.guard.map(|guard| !guard);
                    (op.edges[0].block, op.edges[0].probability) =
                        (leaving, exit.probability.map(|chance| 1.0 - chance));
                } else {
                    op.edges[0].block = leaving;
                }
            }
            ops.push(op);
        }
        if onward != block {
            let place = is_kernel.then_some(Place { cycle: schedule.ii, format: 0, slot: None });
            ops.push(Op { place, ..jump(self.function, plan, onward) });
        }
        let block = &mut self.function.blocks[block];
        block.ops.append(&mut ops);
        block.kernel = is_kernel.then_some(Kernel { stages: schedule.stages(), rotates: false });
    }

    /// The block for leaving by `exit` in `pass`, where it is at `position` of the kernel's order.
    fn epilogue(&mut self, exit: &Exit, pass: u32, position: usize, falls_out: bool) -> BlockId {
        let (plan, schedule) = (self.plan, &self.plan.schedule);
        let last = pass - schedule.stage(exit.at);
        // Names are only free in the order of the schedule, so what is left keeps that order.
        let ahead = (pass..last + schedule.stages())
            .flat_map(|pass| self.order.iter().map(move |&at| (pass, at)));
        let instances = ahead
            .skip(position + 1)
            .filter_map(|(pass, at)| Some((pass.checked_sub(schedule.stage(at))?, at)));
        let owed = instances.filter(|&instance| instance < (last, exit.at));
        let mut ops: Vec<Op> = owed.map(|(iteration, at)| self.instance(at, iteration)).collect();
        let copies: Vec<(Value, Value)> = exit
            .values
            .iter()
            .map(|&(value, name)| (value, self.rename(name, last)))
            .filter(|pair| pair.0 != pair.1)
            .collect();
        ops.extend(self.parallel_copy(copies));
        if ops.is_empty() && !falls_out {
            return exit.to;
        }
        ops.push(jump(self.function, plan, exit.to));
        let block = new_block(
            self.function,
            plan,
            self.entries / (plan.body.exits.len() as f32 * (pass + 1) as f32),
        );
        self.function.blocks[block].ops = ops;
        if falls_out { &mut self.added.following } else { &mut self.added.cold }.push(block);
        block
    }

    /// Saves first each source that another copy overwrites.
    fn parallel_copy(&mut self, mut copies: Vec<(Value, Value)>) -> Vec<Op> {
        let mut ops = Vec::new();
        for index in 0..copies.len() {
            let source = copies[index].1;
            if copies[..index].iter().any(|earlier| earlier.0 == source) {
                copies[index].1 = self.function.new_value_like(source);
                ops.extend(copy_out(
                    self.function,
                    self.target,
                    self.plan,
                    copies[index].1,
                    source,
                ));
            }
        }
        ops.extend(
            copies
                .into_iter()
                .flat_map(|(to, from)| copy_out(self.function, self.target, self.plan, to, from)),
        );
        ops
    }
}
