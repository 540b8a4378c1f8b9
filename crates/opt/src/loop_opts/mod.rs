//! Loop optimisation on generic SSA, driven by the target's description. It makes the loop bodies
//! that the modulo scheduler pipelines. Floating-point results never change.

mod addresses;
mod copy;
mod cost;
mod counted;
mod divisors;
mod edit;
mod expand;
mod full_unroll;
mod grouping;
mod jam;
mod overlap;
mod products;
mod reassociate;
mod reduction;
mod references;
mod reuse;
mod stamp;
mod unroll;
mod unswitch;
mod versioning;

use crate::{GlobalFacts, clean_up, remove_dead_code, repair_ssa, simplify, simplify_control};
use cost::Estimator;
use expand::Expander;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, FileId, Flags, Function};
use vliw_loops::{Evolution, ensure_preheaders, update_frequencies};
use vliw_target::Target;

#[derive(Clone, Copy, Debug)]
pub struct LoopOptions<'a> {
    /// Whether loops will be software-pipelined.
    pub pipeline: bool,
    /// The files of which only so many registers may be used.
    pub registers: &'a [(FileId, u32)],
    pub globals: &'a GlobalFacts,
}

/// How often the passes over nests are repeated, each time one level further out.
const MOST_ROUNDS: usize = 5;

struct Context<'a> {
    estimator: Estimator<'a>,
    target: &'a Target,
    options: &'a LoopOptions<'a>,
}

impl<'a> Context<'a> {
    fn new(target: &'a Target, options: &'a LoopOptions<'a>) -> Self {
        Context { estimator: Estimator::new(target), target, options }
    }

    /// Whether a value can be carried from trip to trip without a copy.
    fn rotates(&self) -> bool {
        self.options.pipeline && self.target.loops.is_some_and(|loops| loops.pipelining.is_some())
    }

    fn registers(&self, file: FileId) -> usize {
        let limits = self.options.registers.iter().filter(|(limited, _)| *limited == file);
        limits
            .map(|&(_, limit)| limit as usize)
            .fold(self.target.files[file].allocatable.len(), usize::min)
    }

    fn general_registers(&self) -> usize {
        self.registers(self.target.general())
    }
}

/// Fully unrolls and unswitches loops, and inverts their divisors. It needs, and leaves, what [`simplify`] leaves.
pub fn before_if_conversion(function: &mut Function, target: &Target, options: &LoopOptions) {
    forget_earlier_runs(function);
    let context = Context::new(target, options);
    for _ in 0..MOST_ROUNDS {
        if !has_loops(function) {
            return;
        }
        let mut evolution = Evolution::new(function);
        let unrolled = full_unroll::unroll_fully(function, &mut evolution, &context);
        let changed = unrolled
            || divisors::use_reciprocals(function, &evolution, &context)
            || unswitch::unswitch_nests(function, &evolution);
        if !changed {
            return;
        }
        repair_ssa(function);
        simplify(function);
        if unrolled && !function.slots.is_empty() {
            crate::promote_slots(function);
        }
    }
}

/// Improves loop bodies, makes counted loops, shapes addresses for the target and stamps them.
///
/// Afterwards nothing may reassociate additions or remove the preheaders of counted loops.
pub fn after_if_conversion(function: &mut Function, target: &Target, options: &LoopOptions) {
    forget_earlier_runs(function);
    let context = Context::new(target, options);
    let mut counted = Vec::new();
    if has_loops(function) {
        simplify_control(function);
        ensure_preheaders(function);
        if function.layout.iter().any(|&block| edit::repeats(function, block)) {
            counted = improve_loops(function, &context);
        }
    }
    reduce_strength(function, &context);
    if reassociate::reassociate(function, &context) {
        remove_dead_code(function);
    }
    fit_counters(function, target, &counted);
}

fn forget_earlier_runs(function: &mut Function) {
    function.for_each_op_mut(|op| {
        op.flags -= Flags::COUNTED;
        op.access.iter_mut().for_each(|access| (access.affine, access.least_stride) = (None, 0));
    });
}

/// Each pass hands the analysis on if it changed nothing. Returns the counted loops.
fn improve_loops(function: &mut Function, context: &Context) -> Vec<(BlockId, u64)> {
    let analyse = |function: &mut Function| {
        ensure_preheaders(function);
        Evolution::new(function)
    };
    let tidy = |function: &mut Function| {
        clean_up(function);
        analyse(function)
    };
    let repair = |function: &mut Function| {
        repair_ssa(function);
        clean_up(function);
        update_frequencies(function);
        analyse(function)
    };
    let (mut evolution, mut bounds) = (Evolution::new(function), Vec::new());
    let mut left_over = Vec::new();
    for most in [1, 2, 4].map(|part| jam::LARGEST_FACTOR / part) {
        evolution = jam::jam_nests(function, evolution, context, most, &mut left_over)
            .unwrap_or_else(|| repair(function));
        if left_over.is_empty() {
            break;
        }
    }
    // Reuse removes dependences that no test could, and versioning makes way for more of it.
    evolution = reuse::reuse_values(function, evolution, context).unwrap_or_else(|| tidy(function));
    evolution =
        versioning::version_loops(function, evolution, context).unwrap_or_else(|| repair(function));
    evolution = reuse::reuse_values(function, evolution, context).unwrap_or_else(|| tidy(function));
    evolution = unroll::unroll_loops(function, evolution, context, &left_over, &mut bounds)
        .unwrap_or_else(|| repair(function));
    counted::count_loops(function, evolution, &bounds)
}

fn has_loops(function: &Function) -> bool {
    function.layout.len() > 1 && {
        let cfg = Cfg::new(function);
        cfg.edges().any(|(from, to)| cfg.is_back_edge(from, to))
    }
}

/// Stamps come first: they describe addresses, which the rest leaves as they are.
fn reduce_strength(function: &mut Function, context: &Context) {
    let mut evolution = Evolution::new(function);
    stamp::stamp_addresses(function, &mut evolution, context.options.globals);
    stamp::stamp_safe_loads(function, &evolution.definitions, context.options.globals);
    let products = products::candidates(function, &mut evolution);
    let values = function.values.len();
    let mut expander = Expander::new(function, evolution);
    addresses::shape_addresses(&mut expander, context);
    expander.finish();
    if function.values.len() > values {
        remove_dead_code(function);
    }
    if !products.is_empty() && function.ops().any(|op| products.contains(&op.id)) {
        products::reduce_products(function);
        remove_dead_code(function);
    }
}

/// Strip-mines the loops whose trips may not fit the machine's counter.
fn fit_counters(function: &mut Function, target: &Target, counted: &[(BlockId, u64)]) {
    let Some(limit) = target.loops.map(|loops| loops.trips.most()) else { return };
    let mut long =
        counted.iter().filter(|&&(_, most)| most.min(target.word.mask()) > limit).peekable();
    if long.peek().is_some() {
        let cfg = Cfg::new(function);
        for &(block, _) in long.filter(|(block, _)| cfg.is_reachable(*block)) {
            if let Some(&entry) = cfg.predecessors(block).iter().find(|&&from| from != block) {
                counted::strip_mine(function, entry, block, 1 << limit.ilog2());
            }
        }
    }
}
