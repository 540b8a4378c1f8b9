//! Renames a loop body into variables that each iteration makes anew (dynamic single assignment,
//! Rau 1992), so that an operand is a variable and a distance in iterations.
//!
//! Guarded and tied writes add to the variable that they follow. A value that is updated in place
//! from the iteration before keeps its one register and is no variable. Copies vanish where their
//! source can be named instead.

use cranelift_entity::entity_impl;
use rustc_hash::{FxHashMap, FxHashSet};
use vliw_ir::{BlockId, Function, Op, PrimaryMap, Value};
use vliw_liveness::Liveness;
use vliw_target::Target;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);
entity_impl!(Var, "var");

/// A variable as the iteration `distance` before this one left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub var: Var,
    pub distance: u32,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// The value of the function that it is a stretch of.
    pub original: Value,
    /// Entry `d - 1` holds what iteration `-d` is taken to have left, on entry to the loop.
    pub initial: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Exit {
    /// The operation that leaves; for the loop's end, the back edge.
    pub at: usize,
    pub to: BlockId,
    pub probability: Option<f32>,
    /// Each value that is live there, and the name in the body that stands for it.
    pub values: Vec<(Value, Value)>,
    /// Those names, and the values updated in place that are live there, in order.
    pub live: Vec<Value>,
}

#[derive(Clone)]
pub struct Body {
    pub block: BlockId,
    /// The last is the back edge. An operand is a name from `instances`, or else unchanged.
    pub ops: Vec<Op>,
    pub variables: PrimaryMap<Var, Variable>,
    pub instances: FxHashMap<Value, Instance>,
    /// The last is the loop's end.
    pub exits: Vec<Exit>,
    /// The jump that follows the back edge.
    pub closing: Op,
}

/// What a write does to its value.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    Begins,
    Continues,
    /// A copy that begins and completes a stretch, from a value that is complete.
    Aliases(Value),
}

/// What a value holds at some point of an iteration.
#[derive(Clone, Copy)]
enum Holding {
    Fresh(Var),
    /// What that value held when the iteration began.
    Entry(Value),
}

struct Renamer<'a> {
    function: &'a mut Function,
    /// What each renamed value holds at the end of an iteration.
    at_end: FxHashMap<Value, Holding>,
    variables: PrimaryMap<Var, Variable>,
    names: FxHashMap<Instance, Value>,
}

impl Body {
    pub fn new(
        function: &mut Function,
        target: &Target,
        liveness: &Liveness,
        block: BlockId,
    ) -> Body {
        let is_limited = has_limits(function, target, &function.blocks[block].ops);
        let mut attempts = [true, false].into_iter().skip(is_limited.into());
        let body = attempts.find_map(|absorb| rename(function, target, liveness, block, absorb));
        body.expect("without absorbed copies each instance has one first value")
    }

    pub fn instance(&self, name: Value) -> Option<Instance> {
        self.instances.get(&name).copied()
    }

    /// Whether the back edge tests something that was loaded, in this iteration or an earlier one.
    pub fn exit_depends_on_memory(&self) -> bool {
        let key = |value: Value| {
            self.instance(value).map_or(value, |instance| self.variables[instance.var].original)
        };
        let mut loaded = FxHashSet::default();
        for op in self.ops.iter().chain(&self.ops) {
            if op.access.is_some() || op.uses().any(|value| loaded.contains(&key(value))) {
                loaded.extend(
                    op.results
                        .iter()
                        .take(2 - usize::from(op.access.is_some()))
                        .map(|&result| key(result)),
                );
            }
        }
        self.ops[self.back_edge()].guard.is_some_and(|guard| loaded.contains(&key(guard.value)))
    }

    pub fn back_edge(&self) -> usize {
        self.ops.len() - 1
    }
}

/// Whether some value of `ops` can have only some registers of its file. Then copies may stand
/// between two such limits, and only the global allocator can choose registers.
pub fn has_limits(function: &Function, target: &Target, ops: &[Op]) -> bool {
    ops.iter().filter_map(|op| Some((op, target.instr(op)?))).any(|(op, instr)| {
        let values = op.results.iter().map(|&result| Some(result));
        let mut named = instr
            .results
            .iter()
            .zip(values)
            .chain(instr.args.iter().zip(op.args.iter().map(|arg| arg.value())));
        named.any(|(spec, value)| {
            value.is_some_and(|value| function.values[value].reg.is_none())
                && target.limit(spec).is_some()
        })
    })
}

/// For each operation and result, what the write does; `None` for a value that stays in place.
fn classify(
    function: &Function,
    target: &Target,
    liveness: &Liveness,
    block: BlockId,
    absorb: bool,
) -> Vec<Vec<Option<Write>>> {
    let ops = &function.blocks[block].ops;
    let begins = |at: usize, index: usize| {
        liveness.kills(block, at, index) && target.ties(&ops[at]).all(|tie| tie.0 != index)
    };
    let (mut seen, mut in_place) = (FxHashSet::default(), FxHashSet::default());
    for (at, op) in ops.iter().enumerate() {
        for (index, &result) in op.results.iter().enumerate() {
            if function.values[result].reg.is_some() || (seen.insert(result) && !begins(at, index))
            {
                in_place.insert(result);
            }
        }
    }
    // The values whose present stretch has a write still to come, seen from the end.
    let mut unfinished = FxHashSet::default();
    let mut writes = vec![Vec::new(); ops.len()];
    for (at, op) in ops.iter().enumerate().rev() {
        let is_complete = |value: &Value| {
            seen.contains(value) && !in_place.contains(value) && !unfinished.contains(value)
        };
        let copy = target.as_copy(function, op).filter(|(to, from)| {
            absorb && op.guard.is_none() && is_complete(to) && is_complete(from)
        });
        for (index, &result) in op.results.iter().enumerate() {
            let write = if begins(at, index) {
                copy.map_or(Write::Begins, |copy| Write::Aliases(copy.1))
            } else {
                Write::Continues
            };
            _ = if write == Write::Continues {
                unfinished.insert(result)
            } else {
                unfinished.remove(&result)
            };
            writes[at].push((!in_place.contains(&result)).then_some(write));
        }
    }
    writes
}

fn rename(
    function: &mut Function,
    target: &Target,
    liveness: &Liveness,
    block: BlockId,
    absorb: bool,
) -> Option<Body> {
    let writes = classify(function, target, liveness, block, absorb);
    let mut ops = function.blocks[block].ops.clone();
    let closing = ops.pop()?;
    let mut renamer = Renamer {
        function,
        at_end: FxHashMap::default(),
        variables: PrimaryMap::new(),
        names: FxHashMap::default(),
    };
    let mut begun = Vec::new();
    for (op, writes) in ops.iter().zip(&writes) {
        for (&original, write) in op.results.iter().zip(writes) {
            let holding =
                match *write {
                    Some(Write::Begins) => Holding::Fresh(*begun.push_mut(
                        renamer.variables.push(Variable { original, initial: Vec::new() }),
                    )),
                    Some(Write::Aliases(source)) => {
                        renamer.at_end.get(&source).copied().unwrap_or(Holding::Entry(source))
                    }
                    _ => continue,
                };
            renamer.at_end.insert(original, holding);
        }
    }
    let written: FxHashSet<Value> = ops.iter().flat_map(|op| op.results.iter().copied()).collect();
    let (mut now, mut begun) = (FxHashMap::<Value, Value>::default(), begun.into_iter());
    let (mut kept, mut exits) = (Vec::new(), Vec::new());
    for (mut op, writes) in ops.into_iter().zip(writes) {
        let mut is_named = true;
        op.map_uses(|value| {
            renamer.name(&now, value).unwrap_or_else(|| {
                is_named = false;
                value
            })
        });
        is_named.then_some(())?;
        if let Some(edge) = op.edges.first() {
            let to = if edge.block == block { closing.edges[0].block } else { edge.block };
            let live = liveness.live_in(to).iter().filter(|value| written.contains(value));
            let values = live
                .map(|&value| Some((value, renamer.name(&now, value)?)))
                .collect::<Option<Vec<_>>>()?;
            exits.push(Exit::new(kept.len(), to, edge.probability, values));
        }
        if let [Some(Write::Aliases(_))] = writes[..] {
            now.insert(op.result(), op.args[0].value()?);
            continue;
        }
        for (result, write) in op.results.iter_mut().zip(writes) {
            if write == Some(Write::Begins) {
                now.insert(*result, renamer.name_of(Instance { var: begun.next()?, distance: 0 }));
            }
            *result = if write.is_some() { now[result] } else { *result };
        }
        kept.push(op);
    }
    let instances = renamer.names.into_iter().map(|(instance, name)| (name, instance)).collect();
    Some(Body { block, ops: kept, variables: renamer.variables, instances, exits, closing })
}

impl Exit {
    fn new(
        at: usize,
        to: BlockId,
        probability: Option<f32>,
        mut values: Vec<(Value, Value)>,
    ) -> Exit {
        let mut live: Vec<Value> = values.iter().map(|pair| pair.1).collect();
        live.sort_unstable();
        live.dedup();
        values.retain(|pair| pair.0 != pair.1);
        Exit { at, to, probability, values, live }
    }
}

impl Renamer<'_> {
    fn name_of(&mut self, instance: Instance) -> Value {
        let original = self.variables[instance.var].original;
        *self.names.entry(instance).or_insert_with(|| self.function.new_value_like(original))
    }

    /// The name for a read of `value`. `None` if absorbed copies go round in a circle, or would
    /// give one instance two first values.
    fn name(&mut self, now: &FxHashMap<Value, Value>, value: Value) -> Option<Value> {
        if !self.at_end.contains_key(&value) || now.contains_key(&value) {
            return Some(now.get(&value).copied().unwrap_or(value));
        }
        let mut chain = vec![value];
        let var = loop {
            match self.at_end[chain.last()?] {
                Holding::Fresh(var) => break var,
                Holding::Entry(earlier) if chain.contains(&earlier) => return None,
                Holding::Entry(earlier) => chain.push(earlier),
            }
        };
        chain.reverse();
        let initial = &mut self.variables[var].initial;
        initial.iter().zip(&chain).all(|(known, new)| known == new).then_some(())?;
        let distance = chain.len() as u32;
        if chain.len() > initial.len() {
            *initial = chain;
        }
        Some(self.name_of(Instance { var, distance }))
    }
}
