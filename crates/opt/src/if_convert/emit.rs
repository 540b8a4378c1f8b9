//! Merges each region into its first block. Internal edges become path predicates, their arguments
//! become selects, and the other edges become side exits where they stood.

use super::clock::Clock;
use super::formation::Region;
use super::predicates::{Emitter, Path};
use super::shape::Shape;
use super::{is_speculable, loop_end};
use crate::basic_blocks::{final_branch, invert_branch};
use vliw_ir::{Builder, EntitySet, Function, Op, Opcode, Operand, SecondaryMap, Value};

/// An internal edge.
struct Arrival {
    path: Path,
    args: Vec<Operand>,
}

struct Merger<'a, 'b> {
    emitter: Emitter<'a, 'b>,
    /// The results of the operations that were guarded from the start.
    guarded: EntitySet<Value>,
    use_counts: SecondaryMap<Value, u32>,
    is_in_innermost_loop: bool,
    arrivals: Vec<Vec<Arrival>>,
    /// The chance that no exit so far was taken.
    staying: f32,
}

pub fn merge_regions(function: &mut Function, regions: &[Region], clock: &mut Clock) {
    let (mut guarded, mut use_counts) = (EntitySet::new(), SecondaryMap::new());
    for op in function.ops() {
        op.uses().for_each(|value| use_counts[value] += 1);
        guarded.extend(op.results.iter().copied().filter(|_| op.guard.is_some()));
    }
    let emitter = Emitter { builder: Builder::new(function), clock, partial: guarded.clone() };
    let arrivals = Vec::new();
    let mut merger = Merger {
        emitter,
        guarded,
        use_counts,
        is_in_innermost_loop: false,
        arrivals,
        staying: 1.0,
    };
    for region in regions.iter().filter(|region| region.members.len() > 1) {
        merger.merge(region);
    }
    function.layout.retain(|&block| !function.blocks[block].ops.is_empty());
}

impl Merger<'_, '_> {
    fn merge(&mut self, region: &Region) {
        let shape = Shape::new(self.emitter.builder.function, region.members.clone(), false);
        self.emitter.clock.restart();
        self.arrivals.resize_with(shape.members.len(), Vec::new);
        (self.is_in_innermost_loop, self.staying) = (region.is_in_innermost_loop, 1.0);
        let mut paths: Vec<Path> = Vec::new();
        for (index, &block) in shape.members.iter().enumerate() {
            let arrivals = std::mem::take(&mut self.arrivals[index]);
            let path = paths.get(shape.leaders[index]).copied().unwrap_or_else(|| {
                let paths = arrivals.iter().map(|arrival| arrival.path);
                paths.reduce(|a, b| self.emitter.either(a, b)).flatten()
            });
            paths.push(path);
            if index > 0 {
                let params =
                    std::mem::take(&mut self.emitter.builder.function.blocks[block].params);
                for (position, param) in params.into_iter().enumerate() {
                    self.define_parameter(param, position, &arrivals, path);
                }
            }
            self.append(&shape, index, path);
        }
        if self.emitter.clock.has_guards {
            loop_end::end_with_test(&mut self.emitter, shape.members[0], &self.guarded);
        }
        self.emitter.builder.finish(shape.members[0]);
    }

    fn define_parameter(
        &mut self,
        param: Value,
        position: usize,
        arrivals: &[Arrival],
        path: Path,
    ) {
        let emitter = &mut self.emitter;
        let choices = arrivals.iter().map(|arrival| (arrival.path, arrival.args[position]));
        let popularity = |arg: Operand| choices.clone().filter(|&(_, other)| other == arg).count();
        let args = choices.clone().map(|(_, arg)| arg);
        let whole = args.filter(|&arg| !emitter.is_partial(arg)).max_by_key(|&arg| popularity(arg));
        let first = arrivals[0].args[position];
        let merged = match (whole, arrivals) {
            _ if popularity(first) == arrivals.len() => first,
            (None, [one, other]) => emitter.choose(path, one.path, first, other.args[position]),
            // No select of the chain may fall back on a value that was skipped.
            _ => {
                let fallback =
                    whole.unwrap_or(Operand::Undef(emitter.builder.function.type_of(first)));
                let others = choices.filter(|&(_, arg)| arg != fallback);
                others.fold(fallback, |rest, (when, arg)| emitter.choose(None, when, arg, rest))
            }
        };
        let guard = path.filter(|_| whole.is_none());
        emitter.define(param, guard, Opcode::Copy, &[merged]);
    }

    fn append(&mut self, shape: &Shape, index: usize, path: Path) {
        let block = shape.members[index];
        let mut ops = std::mem::take(&mut self.emitter.builder.function.blocks[block].ops);
        let is_internal =
            |op: &Op| op.edges.first().is_some_and(|e| shape.target(index, e.block).is_some());
        // What follows a side exit needs no predicate for not having taken it.
        if let Some((first, second)) = final_branch(&mut ops)
            && is_internal(first)
            && !is_internal(second)
        {
            invert_branch(first, second);
        }
        let exits =
            ops.split_off(ops.iter().position(|op| !op.edges.is_empty()).unwrap_or(ops.len()));
        let passed = exits.iter().filter(|op| is_internal(op)).flat_map(|op| &op.edges[0].args);
        for mut op in ops {
            self.emitter.builder.line = op.line;
            let only_passed = |&result: &Value| {
                self.use_counts[result] == 1 && passed.clone().any(|&arg| arg == result.into())
            };
            if path.is_some() && !self.is_promoted(&op, path, op.results.iter().any(only_passed)) {
                op.guard = self.emitter.both(path, op.guard);
            }
            self.emitter.emit(op);
        }
        self.leave(shape, index, path, exits);
    }

    /// Whether `op` is better off running on every path. If it is `only_passed` to a join, its
    /// guarded form can stand for the select there.
    fn is_promoted(&mut self, op: &Op, path: Path, only_passed: bool) -> bool {
        if !is_speculable(op) || op.uses().any(|value| self.emitter.partial.contains(value)) {
            return !self.emitter.clock.has_guards;
        }
        let clock = &mut *self.emitter.clock;
        let guard = path.map_or(0, |path| clock.guard_usable(clock.ready(path.value)));
        let replaces_select = only_passed && clock.estimate(op.opcode, op.ty).latency == 1;
        let is_late = self.is_in_innermost_loop || guard > clock.earliest(op);
        !clock.has_guards || (is_late && !replaces_select)
    }

    fn leave(&mut self, shape: &Shape, index: usize, mut rest: Path, exits: Vec<Op>) {
        let mut flow = shape.flows[index];
        for mut op in exits {
            self.emitter.builder.line = op.line;
            let condition = op.guard;
            op.guard = self.emitter.both(rest, condition);
            let taken = flow * op.edges[0].probability.unwrap_or(0.5);
            flow -= taken;
            if let Some(target) = shape.target(index, op.edges[0].block) {
                let args = std::mem::take(&mut op.edges[0].args);
                self.arrivals[target].push(Arrival { path: op.guard, args });
                rest = self.emitter.both(rest, condition.map(|condition| !condition));
                continue;
            }
            if op.guard.is_some() && index + 1 < shape.members.len() {
                op.edges[0].probability = Some((taken / self.staying).clamp(0.0, 1.0));
                self.staying = (self.staying - taken).max(f32::MIN_POSITIVE);
            }
            self.emitter.emit(op);
        }
    }
}
