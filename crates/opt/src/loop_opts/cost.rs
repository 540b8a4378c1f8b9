//! Estimates of what a loop of one block will cost once it is selected and pipelined.
//!
//! They guide choices only; no result depends on them.

use super::references::Reference;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use vliw_ir::{Block, BlockId, Function, Op, Opcode, Operand, Type, Value};
use vliw_loops::{Definition, Definitions, Evolution, View};
use vliw_target::{ClassId, Estimate, Target, expr::Expr};

/// Cycles to set up a pipelined loop and to leave it.
pub const SET_UP: f32 = 6.0;
/// The trips that are simulated to find the recurrence bound; the first half lets it settle.
const TRIPS: usize = 6;
const FREE: Estimate = Estimate { latency: 0, share: 0.0, class: None, instructions: 0 };

/// The target's estimates, remembered.
pub struct Estimator<'a> {
    target: &'a Target,
    known: RefCell<FxHashMap<(Opcode, Type), Estimate>>,
}

impl<'a> Estimator<'a> {
    pub fn new(target: &'a Target) -> Self {
        Estimator { target, known: RefCell::default() }
    }

    pub fn plain(&self, opcode: Opcode, ty: Type) -> Estimate {
        *self
            .known
            .borrow_mut()
            .entry((opcode, ty))
            .or_insert_with(|| self.target.estimate(opcode, ty))
    }

    /// The cost of `op`, and whether its instruction also does the work of its operands.
    pub fn of(&self, op: &Op, definitions: &Definitions) -> (Estimate, bool) {
        let made_by = |index: usize| definitions.get(op.args[index]).and_then(|def| def.opcode);
        let plain = match op.opcode {
            Opcode::Jump | Opcode::FNeg => return (FREE, false),
            Opcode::Zext if made_by(0) == Some(Opcode::Load) => return (FREE, false),
            opcode => self.plain(opcode, op.ty),
        };
        if op.opcode != Opcode::Mul || plain.instructions == 1 {
            return (plain, false);
        }
        let add = self.plain(Opcode::Add, op.ty);
        match self.widening_multiply(&op.args, definitions) {
            _ if op.args[1].bits().is_some() => {
                (Estimate { latency: 2, instructions: 2, ..add }, false)
            }
            Some(class) => {
                let latency = self.target.issue.classes[class].latency + 1;
                (Estimate { latency, class: Some(class), ..add }, true)
            }
            None => (plain, false),
        }
    }

    /// Whether a multiplication needs moves to another register file and back.
    pub fn is_distant_product(&self, product: &Definition, definitions: &Definitions) -> bool {
        self.plain(Opcode::Mul, product.ty).instructions > 1
            && product.args[1].bits().is_none()
            && self.widening_multiply(&product.args, definitions).is_none()
    }

    /// The class of an instruction that extends both `factors` as it multiplies them.
    fn widening_multiply(&self, factors: &[Operand], definitions: &Definitions) -> Option<ClassId> {
        let matches = |(pattern, &operand): (&Expr, &Operand)| {
            let Expr::Op { opcode, from, .. } = pattern else { return false };
            let def = definitions.get(operand).filter(|def| def.opcode == Some(*opcode));
            def.and_then(|def| definitions.get(def.args[0]))
                .is_some_and(|source| source.ty <= *from)
        };
        let mut instrs =
            self.target.rooted_at(Opcode::Mul).iter().map(|&id| &self.target.instrs[id]);
        let found = instrs.find(|instr| {
            matches!(instr.pattern(), Some(Expr::Op { args, .. }) if args.iter().zip(factors).all(matches))
        });
        found.map(|instr| instr.class)
    }
}

/// The operations of a loop that will remain once its addresses and its exit test are rewritten.
#[derive(Clone)]
pub struct Body<'a> {
    target: &'a Target,
    block: &'a Block,
    /// For each operation.
    estimates: Vec<Estimate>,
    /// For each operation, the earlier ones that it waits for, with their distances in trips.
    inputs: Vec<Vec<(usize, usize)>>,
    /// The moves between files that the results of some operations need.
    moves: Vec<(usize, ClassId)>,
    /// The products that could be made in another file, and whether they must be.
    products: Vec<(usize, bool)>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// Cycles for each trip that the longest recurrence needs.
    pub recurrence: f32,
    /// Cycles from the start of a trip to its end.
    pub depth: f32,
}

impl<'a> Body<'a> {
    pub fn new(
        function: &'a Function,
        evolution: &mut Evolution,
        estimator: &Estimator<'a>,
        id: BlockId,
    ) -> Self {
        let block = &function.blocks[id];
        let sources = sources(block, id);
        let mut is_even = |operand: Operand| {
            let level = evolution
                .loops
                .loop_of(id)
                .filter(|_| evolution.follows(function.type_of(operand)));
            level.and_then(|level| evolution.induction(operand, View::Low, id, level)).is_some()
        };
        let mut needed: Vec<bool> = block.ops.iter().map(|op| op.access.is_some()).collect();
        let carried = sources
            .iter()
            .filter(|&(&value, &(_, distance))| distance > 0 && !is_even(value.into()));
        carried.for_each(|(_, &(position, _))| needed[position] = true);
        let skips_address: Vec<bool> =
            block.ops.iter().map(|op| op.access.is_some() && is_even(op.args[0])).collect();
        let (mut estimates, mut inputs) =
            (vec![FREE; needed.len()], vec![Vec::new(); needed.len()]);
        for (position, op) in block.ops.iter().enumerate().rev() {
            if needed[position] {
                let (estimate, absorbs) = estimator.of(op, &evolution.definitions);
                let source = |arg: Operand| {
                    if absorbs {
                        evolution.definitions.get(arg).map_or(arg, |def| def.args[0])
                    } else {
                        arg
                    }
                };
                let args = op.args[usize::from(skips_address[position])..]
                    .iter()
                    .filter_map(|&arg| source(arg).value());
                let read = args.chain(op.guard.map(|guard| guard.value));
                inputs[position] = read.filter_map(|value| sources.get(&value).copied()).collect();
                inputs[position].iter().for_each(|&(input, _)| needed[input] = true);
                estimates[position] = estimate;
            }
        }
        let is_product = |op: &Op| op.opcode == Opcode::Mul && op.args[1].bits().is_none();
        let products =
            block.ops.iter().enumerate().filter(|&(at, op)| needed[at] && is_product(op));
        let products = products.map(|(at, _)| (at, estimates[at].instructions > 1)).collect();
        let moves = Vec::new();
        let mut body = Body { target: estimator.target, block, estimates, inputs, moves, products };
        body.place_products(1);
        body
    }

    /// Settles, as selection will, which products go to a file that multiplies and adds, when the
    /// loop has so many `copies` side by side. Returns whether sums stay there from trip to trip.
    pub fn place_products(&mut self, copies: u32) -> bool {
        let (target, general) = (self.target, self.target.general());
        let Some(far) = target.far_multiply_add().map(|id| &target.instrs[id]) else {
            return false;
        };
        let class_of = |from, to| Some(target.instrs[target.move_between(from?, to?)?].class);
        let (near, file) = (Some(general), far.results[0].file);
        let Some((there, back)) = class_of(near, file).zip(class_of(file, near)) else {
            return false;
        };
        let (products, latency) = (self.products.clone(), target.issue.classes[far.class].latency);
        let sum_of = |body: &Body, at: usize| {
            let adds = |&sum: &usize| body.block.ops[sum].opcode == Opcode::Add;
            (at..body.inputs.len()).find(|&user| body.inputs[user].contains(&(at, 0))).filter(adds)
        };
        let is_carried = |body: &Body, at: usize| {
            sum_of(body, at).is_some_and(|sum| body.inputs[sum].contains(&(sum, 1)))
        };
        let carried = products.iter().filter(|own| is_carried(self, own.0)).count() as u32;
        let stays = copies * carried >= latency + u32::from(products.iter().all(|own| !own.1));
        self.moves.clear();
        let mut roots = FxHashSet::default();
        for &(at, is_distant) in &products {
            let is_kept = stays && is_carried(self, at);
            if !is_distant && !is_kept {
                continue;
            }
            let own = Estimate { instructions: 1, class: Some(far.class), ..self.estimates[at] };
            self.estimates[at] = own;
            self.moves.extend(self.inputs[at].iter().map(|input| (input.0, there)));
            // The products of one sum are added up there, and come back together.
            let sum = sum_of(self, at);
            let root = std::iter::successors(Some(at), |&own| sum_of(self, own)).last();
            match sum.filter(|_| is_kept || !roots.insert(root)) {
                Some(sum) => self.estimates[sum] = Estimate { latency, ..FREE },
                None => self.moves.push((at, back)),
            }
        }
        self.moves.sort_unstable();
        self.moves.dedup();
        stays
    }

    /// Adds to `positions` the operations that convert their results.
    pub fn with_dependents(&self, mut positions: Vec<usize>) -> Vec<usize> {
        for (position, inputs) in self.inputs.iter().enumerate() {
            let depends =
                |&(input, distance): &(usize, usize)| distance == 0 && positions.contains(&input);
            if self.block.ops[position].opcode.is_conversion() && inputs.iter().any(depends) {
                positions.push(position);
            }
        }
        positions
    }

    pub fn instructions(&self) -> u32 {
        self.estimates.iter().map(|estimate| estimate.instructions).sum()
    }

    /// The cycles that units and ports need for so many `copies` of the operation at each position.
    pub fn resources(&self, copies: impl Fn(usize) -> u32) -> f32 {
        let issue = &self.target.issue;
        let mut counts = FxHashMap::<ClassId, f32>::default();
        // Something steps the loop: a branch, an index, or else a counter, a compare and a branch.
        let mut total = if self.target.loops.is_some() { 1.0 } else { 3.0 };
        for (position, estimate) in self.estimates.iter().enumerate() {
            let count = (copies(position) * estimate.instructions) as f32;
            total += count;
            estimate.class.into_iter().for_each(|class| *counts.entry(class).or_default() += count);
        }
        for &(position, class) in &self.moves {
            total += copies(position) as f32;
            *counts.entry(class).or_default() += copies(position) as f32;
        }
        let bounds = counts.iter().map(|(&class, count)| {
            let units = issue.classes[class].units;
            let rivals =
                counts.iter().filter(|&(&rival, _)| issue.classes[rival].units & !units == 0);
            let shared = rivals.map(|(_, count)| count).sum::<f32>() / units.count_ones() as f32;
            shared.max(count / self.target.throughput(class))
        });
        bounds.fold(total / self.target.issue_width() as f32, f32::max)
    }

    /// Runs a few trips with unlimited units, ordered by their operands and by `references`.
    pub fn timing(&self, references: &[Reference]) -> Timing {
        let length = self.block.ops.len();
        let mut orders = vec![Vec::new(); length];
        for (a, b) in references.iter().flat_map(|a| references.iter().map(move |b| (a, b))) {
            let least = u32::from(a.position >= b.position);
            let distance = a.access.first_overlap(&b.access, least).filter(|_| a.conflicts(b));
            orders[b.position].extend(distance.map(|distance| (a, distance as usize)));
        }
        let mut starts = vec![0; TRIPS * length];
        for (trip, position) in
            (0..TRIPS).flat_map(|trip| (0..length).map(move |position| (trip, position)))
        {
            let data = self.inputs[position]
                .iter()
                .map(|&(input, distance)| (input, distance, self.estimates[input].latency));
            let memory = orders[position]
                .iter()
                .map(|&(a, distance)| (a.position, distance, a.is_store.into()));
            let ready = data.chain(memory).filter_map(|(input, distance, delay)| {
                Some(starts[trip.checked_sub(distance)? * length + input] + delay)
            });
            starts[trip * length + position] = ready.max().unwrap_or(0);
        }
        let row = |trip: usize| &starts[trip * length..][..length];
        let growth =
            row(TRIPS - 1).iter().zip(row(TRIPS / 2)).map(|(late, early)| late - early).max();
        let ends =
            row(0).iter().zip(&self.estimates).map(|(start, estimate)| start + estimate.latency);
        let recurrence = growth.unwrap_or(0) as f32 / (TRIPS - 1 - TRIPS / 2) as f32;
        Timing { recurrence, depth: ends.max().unwrap_or(0) as f32 }
    }

    /// Leaves out the wait for a value of the trip before, as reassociation will all but do.
    pub fn cut_recurrence(&mut self, chain: &[usize]) {
        chain.iter().for_each(|&position| {
            self.inputs[position]
                .retain(|&(input, distance)| distance == 0 || !chain.contains(&input))
        });
    }
}

/// For each value of a loop, the operation that computes it and how many trips earlier.
fn sources(block: &Block, id: BlockId) -> FxHashMap<Value, (usize, usize)> {
    let results = block
        .ops
        .iter()
        .enumerate()
        .flat_map(|(n, op)| op.results.iter().map(move |&value| (value, (n, 0))));
    let mut sources: FxHashMap<_, _> = results.collect();
    let back = block.ops.iter().flat_map(|op| &op.edges).find(|edge| edge.block == id);
    for _ in 0..TRIPS / 2 {
        for (&param, next) in block.params.iter().zip(back.map_or(&[][..], |edge| &edge.args)) {
            if let Some(&(position, distance)) = next.value().and_then(|next| sources.get(&next)) {
                sources.entry(param).or_insert((position, distance + 1));
            }
        }
    }
    sources
}

/// The cycles for each trip of a loop with these two bounds.
pub fn interval(resources: f32, recurrence: f32) -> f32 {
    (resources.max(recurrence) - 0.01).ceil().max(1.0)
}
