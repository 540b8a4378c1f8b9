//! Scalar replacement in loops of one block (Callahan, Carr and Kennedy, PLDI 1990).
//!
//! A load takes the value that the same or an earlier trip loaded or stored, a fixed address lives in
//! a register, and a store that the same trip overwrites is dropped. Each load that is added before
//! the loop reads at or between addresses that its first trip is sure to touch.

use super::Context;
use super::cost::{Body, interval};
use super::edit::make_simple;
use super::expand::{Expander, Next, Site};
use super::references::{MOST_REFERENCES, Reference, references};
use vliw_cfg::{EdgeRef, split_edge};
use vliw_ir::{Access, BlockId, Builder, Function, Op, Opcode, Operand, Value};
use vliw_loops::{Evolution, LoopId, Polynomial};

/// The most trips over which a stored value, and a loaded one, is carried.
const FARTHEST_STORE: u32 = 16;
const FARTHEST_LOAD: u32 = 4;

struct Loop {
    id: LoopId,
    block: BlockId,
    references: Vec<Reference>,
    /// The position of the first exit; what stands before it runs on every trip.
    first_exit: usize,
    /// For each reference, whether it has been taken out of the loop.
    gone: Vec<bool>,
    /// For each reference, its contents in this trip and in as many earlier ones as are kept.
    delayed: Vec<Vec<Operand>>,
    /// How many more values may be kept in registers.
    room: usize,
}

/// Returns the analysis if nothing changed.
pub fn reuse_values(
    function: &mut Function,
    evolution: Evolution,
    context: &Context,
) -> Option<Evolution> {
    let mut expander = Expander::new(function, evolution);
    let (mut changed, mut final_stores) = (false, Vec::new());
    for id in expander.evolution.loops.loops() {
        if let Some(mut body) = Loop::new(&mut expander, context, id) {
            let carried = body.worthwhile_sources(&mut expander, context);
            final_stores.push((body.block, body.promote(&mut expander)));
            carried.into_iter().for_each(|(load, source, distance)| {
                body.carry(&mut expander, load, source, distance)
            });
            body.drop_overwritten_stores();
            changed |= body.gone.contains(&true);
            body.remove_stores(expander.function);
        }
    }
    let evolution = expander.finish();
    for (block, stores) in final_stores.into_iter().filter(|(_, stores)| !stores.is_empty()) {
        let after = split_edge(
            function,
            EdgeRef { block, op: function.blocks[block].ops.len() - 1, edge: 0 },
        );
        function.blocks[after].ops.splice(..0, stores);
    }
    (!changed).then_some(evolution)
}

impl Loop {
    fn new(expander: &mut Expander, context: &Context, id: LoopId) -> Option<Loop> {
        let Expander { function, evolution, .. } = expander;
        let [block] = *evolution.loops.blocks(id) else { return None };
        let ops = &function.blocks[block].ops;
        let first_exit = ops.iter().position(|op| op.opcode >= Opcode::Call)?;
        let repeats = function.blocks[block].successors().filter(|&to| to == block).count();
        let is_plain = ops.iter().all(|op| op.opcode != Opcode::Call && !op.is_volatile());
        evolution.preheader(id).filter(|_| is_plain && repeats == 1)?;
        let references = references(function, evolution, block);
        let (gone, room) = (vec![false; references.len()], context.general_registers() / 3);
        (references.len() <= MOST_REFERENCES).then_some(Loop {
            id,
            block,
            references,
            first_exit,
            delayed: vec![Vec::new(); gone.len()],
            gone,
            room,
        })
    }

    fn is_certain(&self, reference: &Reference) -> bool {
        reference.is_plain && reference.position < self.first_exit
    }

    fn op<'a>(&self, function: &'a mut Function, index: usize) -> &'a mut Op {
        &mut function.blocks[self.block].ops[self.references[index].position]
    }

    fn contents(&self, function: &mut Function, index: usize) -> Operand {
        let op = self.op(function, index);
        op.results.first().map_or_else(|| op.args[1], |&result| result.into())
    }

    fn replace_load(&mut self, function: &mut Function, index: usize, value: Operand) {
        let op = self.op(function, index);
        (op.opcode, op.access, op.args[0], self.gone[index]) = (Opcode::Copy, None, value, true);
    }

    /// Loads, before the loop, what reference `index` would read at `form`.
    fn preload(&self, expander: &mut Expander, index: usize, form: &Polynomial) -> Value {
        let Reference { ty, access, .. } = self.references[index];
        let address = expander.value_before(self.id, form);
        expander.before(self.id, |expander, site: &mut Site| {
            let value = expander.emit(site, Opcode::Load, ty, &[address]);
            site.ops.last_mut().into_iter().for_each(|op| op.access = Some(outside(access)));
            value
        })
    }

    /// Keeps fixed addresses in registers, and returns the stores that must follow the loop.
    fn promote(&mut self, expander: &mut Expander) -> Vec<Op> {
        let (is_simple, mut stores) = (make_simple(expander.function, self.block), Vec::new());
        for index in 0..self.references.len() {
            let Some(members) = self.fixed_cell(index, is_simple) else { continue };
            let (form, ty) = (self.references[index].form.clone(), self.references[index].ty);
            let stored = members.iter().rfind(|&&member| self.references[member].is_store).copied();
            let first = self.preload(expander, index, &form);
            let param = if stored.is_some() { expander.function.new_value(ty) } else { first };
            let mut current = param;
            for &member in &members {
                current = self.use_register(expander.function, member, current);
            }
            if let Some(store) = stored {
                expander.add_param(self.id, param, first.into(), Next::Given(current.into()));
                let address = expander.value_before(self.id, &form);
                let mut builder = Builder::new(expander.function);
                builder.store(ty, address, current.into(), outside(self.references[store].access));
                stores.append(&mut builder.ops);
            }
            self.room -= 1;
        }
        stores
    }

    /// The references to the fixed address of number `index`, if they alone touch it.
    fn fixed_cell(&self, index: usize, is_simple: bool) -> Option<Vec<usize>> {
        let own = &self.references[index];
        own.access
            .affine
            .filter(|affine| affine.stride == Some(0) && !self.gone[index] && self.room > 0)?;
        let is_same = |other: &Reference| other.form == own.form && other.ty == own.ty;
        let (same, others): (Vec<_>, Vec<_>) =
            self.references.iter().partition(|other| is_same(other));
        let is_written = same.iter().any(|member| member.is_store);
        let meets = |other: &&Reference| {
            let touches = |own: &&Reference| {
                own.access
                    .first_overlap(&other.access, 0)
                    .or(other.access.first_overlap(&own.access, 0))
                    .is_some()
            };
            (is_written || other.is_store) && same.iter().any(touches)
        };
        let is_sure =
            same.iter().any(|member| self.is_certain(member) && member.is_store == is_written);
        let members = (0..self.references.len()).filter(|&other| is_same(&self.references[other]));
        (is_sure && (is_simple || !is_written) && !others.iter().any(meets))
            .then(|| members.collect())
    }

    /// Makes an access use the register `current`, and returns what holds the contents afterwards.
    fn use_register(&mut self, function: &mut Function, index: usize, current: Value) -> Value {
        if !self.references[index].is_store {
            self.replace_load(function, index, current.into());
            return current;
        }
        let new = function.new_value_like(current);
        let op = self.op(function, index);
        let (data, old) = (op.args[1], current.into());
        (op.opcode, op.args) = match op.guard.take() {
            Some(guard) if guard.negated => {
                (Opcode::Select, [guard.value.into(), old, data].into())
            }
            Some(guard) => (Opcode::Select, [guard.value.into(), data, old].into()),
            None => (Opcode::Copy, [data][..].into()),
        };
        op.results.push(new);
        (op.access, self.gone[index]) = (None, true);
        new
    }

    /// Each load that is to take its value from another reference, so many trips before. Loads from
    /// earlier trips cost a little on entry, so they are reused only where that shortens a trip.
    fn worthwhile_sources(
        &self,
        expander: &mut Expander,
        context: &Context,
    ) -> Vec<(usize, usize, u32)> {
        let sources = (0..self.references.len())
            .filter_map(|load| self.source(&mut expander.evolution, load));
        let mut found: Vec<_> = sources.collect();
        let is_optional = |&(_, source, distance): &(usize, usize, u32)| {
            distance > 0 && !self.references[source].is_store
        };
        if found.iter().any(is_optional) {
            let body = Body::new(
                expander.function,
                &mut expander.evolution,
                &context.estimator,
                self.block,
            );
            let recurrence = body.timing(&self.references).recurrence;
            let [without, with] = [false, true].map(|all| {
                let saved = found.iter().filter(|reuse| all || !is_optional(reuse));
                let saved = body.with_dependents(
                    saved.map(|&(load, ..)| self.references[load].position).collect(),
                );
                interval(
                    body.resources(|position| u32::from(!saved.contains(&position))),
                    recurrence,
                )
            });
            found.retain(|reuse| !is_optional(reuse) || (with < without && context.rotates()));
        }
        found
    }

    /// How many trips before `load` reads an address `source` was there.
    fn distance(
        &self,
        source: &Reference,
        load: &Reference,
        step: Option<&Polynomial>,
    ) -> Option<u32> {
        if source.form == load.form {
            return (source.position < load.position).then_some(0);
        }
        let step = step.filter(|_| self.is_certain(load) && self.is_certain(source))?;
        let Some(stride) = step.as_constant() else {
            return (source.form == &load.form + step).then_some(1);
        };
        let gap = source
            .form
            .constant
            .checked_sub(load.form.constant)
            .filter(|_| source.form.is_parallel(&load.form))?;
        let distance =
            u32::try_from(gap.checked_div(stride)?).ok().filter(|_| gap % stride == 0)?;
        (distance <= if source.is_store { FARTHEST_STORE } else { FARTHEST_LOAD })
            .then_some(distance)
    }

    fn source(&self, evolution: &mut Evolution, index: usize) -> Option<(usize, usize, u32)> {
        let load = Some(&self.references[index]).filter(|load| !load.is_store)?;
        let (even, irregular) = evolution.split(&load.form, self.id);
        let step = irregular.is_zero().then_some(&even.step);
        let alike =
            self.references.iter().enumerate().filter(|(_, own)| own.is_plain && own.ty == load.ty);
        let sources =
            alike.filter_map(|(number, own)| Some((self.distance(own, load, step)?, number)));
        let (distance, source) = sources.min_by_key(|&(distance, number)| {
            (distance > 0 && !self.references[number].is_store, distance, usize::MAX - number)
        })?;
        let intervenes = |store: &Reference| {
            let earliest = distance + u32::from(store.position > self.references[source].position);
            let latest = u32::from(store.position > load.position);
            store.access.first_overlap(&load.access, latest).is_some_and(|trips| trips < earliest)
        };
        let mut stores = self.references.iter().filter(|other| other.is_store);
        (!stores.any(intervenes)).then_some((index, source, distance))
    }

    fn carry(&mut self, expander: &mut Expander, load: usize, source: usize, distance: u32) {
        let mut line = std::mem::take(&mut self.delayed[source]);
        line.extend(line.is_empty().then(|| self.contents(expander.function, source)));
        let missing = (distance as usize + 1).saturating_sub(line.len());
        if !self.gone[load] && missing <= self.room {
            self.room -= missing;
            let Reference { form, ty, .. } = self.references[load].clone();
            let (address, _) = expander.evolution.split(&form, self.id);
            for trip in (0..missing as i64).rev() {
                let first =
                    self.preload(expander, load, &(&address.start + &(&address.step * trip)));
                let param = expander.function.new_value(ty);
                expander.add_param(self.id, param, first.into(), Next::Given(line[line.len() - 1]));
                line.push(param.into());
            }
            self.replace_load(expander.function, load, line[distance as usize]);
        }
        self.delayed[source] = line;
    }

    fn drop_overwritten_stores(&mut self) {
        for (index, store) in self.references.iter().enumerate().filter(|(_, store)| store.is_store)
        {
            let later =
                self.references.iter().enumerate().skip(index + 1).filter(|&(n, _)| !self.gone[n]);
            let mut touching =
                later.filter(|(_, other)| store.access.may_overlap(&other.access, 0));
            let covers = |(_, other): (usize, &Reference)| {
                other.is_store
                    && self.is_certain(other)
                    && other.form == store.form
                    && other.ty == store.ty
            };
            self.gone[index] |= touching.next().is_some_and(covers);
        }
    }

    fn remove_stores(&self, function: &mut Function) {
        let ops = &mut function.blocks[self.block].ops;
        for (reference, _) in
            self.references.iter().zip(&self.gone).rev().filter(|&(_, &gone)| gone)
        {
            if ops[reference.position].opcode == Opcode::Store {
                ops.remove(reference.position);
            }
        }
    }
}

/// The facts of an access that still hold for its like outside the loop.
fn outside(access: Access) -> Access {
    Access { affine: None, group: 0, apart: 0, least_stride: 0, safe: false, ..access }
}
