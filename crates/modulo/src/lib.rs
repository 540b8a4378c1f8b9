//! Software pipelining of single-block loops.
//!
//! A loop's [`body`] is renamed so that only true dependences cross iterations, [`schedule`]d at the
//! least interval that its [`bounds`] and the registers allow, and [`generate`]d either as one
//! rotating kernel or with an explicit prologue, kernel copies and epilogues. A loop that would not
//! gain is left alone, and its [`LoopReport`] says why.

mod body;
mod bounds;
mod generate;
mod graph;
mod lifetimes;
mod plan;
mod report;
mod ring;
mod schedule;

pub use report::{Bottleneck, Declined, Form, LoopReport, Pipelined};

use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, Opcode, SecondaryMap};
use vliw_liveness::{Liveness, Mode};
use vliw_loops::{LoopId, LoopTree};
use vliw_target::{Role, Target};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// If false, loops are only reported.
    pub enabled: bool,
    /// Whether loads may run ahead of the exits of earlier iterations.
    pub speculate: bool,
    /// Whether operations will move between blocks afterwards.
    pub percolates: bool,
    /// Whether edge probabilities were measured, and not guessed.
    pub profiled: bool,
    /// For each file, how many registers may be used.
    pub budgets: &'a [u32],
    /// Loops whose kernel the global allocator could not colour, once for each time.
    pub crowded: &'a [BlockId],
}

/// Pipelines the innermost loops of selected code, and reports on each.
pub fn pipeline(function: &mut Function, target: &Target, options: Options<'_>) -> Vec<LoopReport> {
    let cfg = Cfg::new(function);
    let loops = LoopTree::new(&cfg);
    let mut innermost: Vec<LoopId> = loops.loops().filter(|&id| loops.is_innermost(id)).collect();
    // Rotating loops share one claim on the registers, so the hottest chooses first.
    let frequency = |&id: &LoopId| function.blocks[loops.header(id)].frequency;
    innermost.sort_by(|a, b| frequency(b).total_cmp(&frequency(a)));
    let mut unrotated = vec![0; target.files.len()];
    let mut liveness = None;
    let mut added = SecondaryMap::<BlockId, generate::Added>::new();
    let layout = function.layout.clone();
    let mut reports = Vec::new();
    for id in innermost {
        let block = loops.header(id);
        let mut report = LoopReport::new(function, loops.blocks(id));
        report.outcome = shape(function, target, &cfg, &loops, id, options).and_then(|preheader| {
            let liveness = liveness
                .get_or_insert_with(|| Liveness::new(function, target, Mode::FirstDefExact));
            let plan = plan::plan(
                function,
                target,
                liveness,
                block,
                options,
                &mut unrotated,
                &mut report,
            )?;
            added[block] = generate::generate(function, target, &plan, preheader);
            Ok(plan.summary)
        });
        reports.push(report);
    }
    let inline = layout
        .iter()
        .flat_map(|&block| [block].into_iter().chain(added[block].following.iter().copied()));
    function.layout =
        inline.chain(layout.iter().flat_map(|&block| added[block].cold.iter().copied())).collect();
    reports.sort_by_key(|report| (report.line, report.header));
    reports
}

/// Accepts a loop that is one block ending in its back edge and then its exit. Returns its
/// preheader, if one block leads to it and by its last jump alone.
fn shape(
    function: &Function,
    target: &Target,
    cfg: &Cfg,
    loops: &LoopTree,
    id: LoopId,
    options: Options<'_>,
) -> Result<Option<BlockId>, Declined> {
    let blocks = loops.blocks(id);
    let mut ops = blocks.iter().flat_map(|&block| &function.blocks[block].ops);
    if let Some(call) = ops.find(|op| op.opcode == Opcode::Call) {
        return Err(Declined::Call { line: call.line });
    }
    if !options.enabled {
        return Err(Declined::SwitchedOff);
    }
    let &[block] = blocks else { return Err(Declined::Branches { blocks: blocks.len() }) };
    let [rest @ .., back, exit] = &function.blocks[block].ops[..] else {
        return Err(Declined::Shape);
    };
    let returns = |op: &vliw_ir::Op| op.edges.iter().any(|edge| edge.block == block);
    let is_back =
        returns(back) && (back.opcode == Opcode::Jump || target.role(back) == Some(Role::Loop));
    if !is_back || exit.opcode != Opcode::Jump || returns(exit) || rest.iter().any(returns) {
        return Err(Declined::Shape);
    }
    let mut outside = cfg.predecessors(block).iter().copied().filter(|&from| from != block);
    let is_preheader = |&from: &BlockId| {
        let ops = &function.blocks[from].ops;
        let is_plain = function.blocks[from].pipelined_from.is_none()
            && ops[ops.len() - 1].opcode == Opcode::Jump;
        is_plain && ops.iter().position(returns) == Some(ops.len() - 1)
    };
    Ok(outside.next().filter(|_| outside.next().is_none()).filter(is_preheader))
}
