//! The rounds of colouring and spilling.

use crate::assign::assign;
use crate::frame::{self, Outline};
use crate::graph::{self, Excess};
use crate::ranges::Ranges;
use crate::spill::{self, History, Obstacle, Plan, Planner};
use crate::{
    ChangedBlocks, Error, FileStats, Graph, Node, Options, Palette, Problem, Spill, Stats, webs,
};
use std::cell::LazyCell;
use vliw_ir::{BlockId, EntityRef, FileId, Function, Groups, Properties, Reg, Type, Value};
use vliw_liveness::{Liveness, Mode};
use vliw_target::{RegSet, Target};

/// No graph is built while this many more values than registers are live at once.
const MOST_EXCESS: usize = 96;
/// Without guards only copies share a register, and this many are hoped for.
const SHARED_BY_COPIES: usize = 2;
/// How often the pressure of one file is brought down without regard to colours.
const MOST_RELIEFS: u32 = 6;

/// A function and what is known of it in one round.
#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub function: &'a Function,
    pub target: &'a Target,
    pub liveness: &'a Liveness,
    pub mode: Mode,
    pub rematerialises: bool,
}

/// Gives every value of selected code a machine register, and finishes the frame.
///
/// Blocks may be scheduled or not. Those that come back without a schedule need one.
pub fn allocate(
    function: &mut Function,
    target: &Target,
    options: &Options<'_>,
) -> Result<Stats, Error> {
    let liveness = Liveness::new(function, target, options.liveness);
    let mut allocation = Allocation {
        outline: Outline::new(function, target, &liveness),
        stats: Stats { files: vec![FileStats::default(); target.files.len()], ..Stats::default() },
        reliefs: vec![0; target.files.len()],
        history: History::default(),
        function,
        target,
        options,
        liveness,
    };
    if webs::find(allocation.code()).rename(allocation.function) {
        allocation.settle(&[]);
    }
    if allocation.outline.rotates {
        allocation.save(target.rotating_registers(allocation.function))?;
    }
    let registers = allocation.colour_all()?;
    let Allocation { outline, mut stats, .. } = allocation;
    assign(function, target, &outline, &registers, &mut stats)?;
    Ok(stats)
}

/// The files that hold values, each before those that its spill code uses.
fn files_in_order(target: &Target) -> Vec<FileId> {
    let mut files: Vec<FileId> =
        target.files.keys().filter(|&file| !target.files[file].holds.is_empty()).collect();
    files.sort_by_key(|&file| (Some(file) != target.home(Type::I1), file == target.general()));
    files
}

/// How one round ended.
enum Outcome {
    Coloured {
        registers: Vec<(Value, Reg)>,
        edges: usize,
        optimal: bool,
    },
    Relieve(Vec<Plan>),
    Spill(Vec<Plan>),
    /// These blocks have a wide instruction that needs more registers than there are.
    Unschedule(Vec<BlockId>),
}

struct Allocation<'a> {
    function: &'a mut Function,
    target: &'a Target,
    options: &'a Options<'a>,
    liveness: Liveness,
    outline: Outline,
    history: History,
    /// By file.
    reliefs: Vec<u32>,
    stats: Stats,
}

impl Allocation<'_> {
    fn code(&self) -> Code<'_> {
        let (mode, rematerialises) =
            (self.options.liveness, self.options.spill != Spill::Everywhere);
        Code {
            function: self.function,
            target: self.target,
            liveness: &self.liveness,
            mode,
            rematerialises,
        }
    }

    /// Goes round the files until each has been coloured since the code last changed.
    fn colour_all(&mut self) -> Result<Vec<(Value, Reg)>, Error> {
        let files = files_in_order(self.target);
        let (mut turn, mut coloured, mut all) = (0, 0, Vec::new());
        while coloured < files.len() {
            let file = files[turn % files.len()];
            if coloured == 0 {
                all.clear();
                self.stats.optimal = true;
            }
            let outcome = self.round(file)?;
            if self.follow(file, outcome, &mut all)? {
                (turn, coloured) = (turn + 1, coloured + 1);
            } else {
                coloured = 0;
            }
        }
        Ok(all)
    }

    /// Acts on an outcome. Returns whether the file is coloured and the code is as it was.
    fn follow(
        &mut self,
        file: FileId,
        outcome: Outcome,
        all: &mut Vec<(Value, Reg)>,
    ) -> Result<bool, Error> {
        self.reliefs[file.index()] += u32::from(matches!(outcome, Outcome::Relieve(_)));
        let changed = match outcome {
            Outcome::Coloured { registers, edges, optimal } => {
                self.stats.files[file.index()].edges = edges;
                self.stats.optimal &= optimal;
                self.stats.rounds += u32::from(!registers.is_empty());
                all.extend(&registers);
                return Ok(!self.save(registers.into_iter().map(|(_, reg)| reg).collect())?);
            }
            Outcome::Relieve(plans) | Outcome::Spill(plans) => {
                spill::rewrite(self.function, self.target, &mut self.history, file, plans)?
            }
            Outcome::Unschedule(blocks) => {
                blocks.into_iter().for_each(|block| self.unschedule(block));
                Vec::new()
            }
        };
        self.stats.rounds += 1;
        self.settle(&changed);
        Ok(false)
    }

    /// Saves those of `written` that need it. Returns whether there were any.
    fn save(&mut self, written: RegSet) -> Result<bool, Error> {
        let unsaved = (written & self.target.convention.preserved) - self.outline.saved;
        if !unsaved.is_empty() {
            let changed = frame::save_preserved(
                self.function,
                self.target,
                unsaved,
                &mut self.outline.saved,
            )?;
            // Fitted into a schedule, a save could follow the write that it is meant to allow.
            changed.iter().for_each(|&block| self.unschedule(block));
            self.settle(&changed);
        }
        Ok(!unsaved.is_empty())
    }

    fn unschedule(&mut self, block: BlockId) {
        spill::tighten(&mut self.function.blocks[block].ops, &mut self.history);
        frame::enclose_stack_users(self.function, self.target, block);
        self.function.blocks[block].unschedule();
        self.function.properties -= Properties::SCHEDULED;
    }

    /// Gives the new operations of the `changed` blocks their places, and renews the liveness.
    fn settle(&mut self, changed: &[BlockId]) {
        for &block in changed {
            frame::enclose_stack_users(self.function, self.target, block);
            let body = &self.function.blocks[block];
            let fits = self.options.changed_blocks == ChangedBlocks::Fit || body.kernel.is_some();
            if fits && body.ops.iter().any(|op| op.place.is_some()) {
                vliw_sched::fit(self.function, self.target, block);
            } else {
                self.unschedule(block);
            }
        }
        let temporaries = &self.history.temporaries;
        self.liveness = Liveness::with_temporaries(
            self.function,
            self.target,
            self.options.liveness,
            temporaries,
        );
    }

    fn round(&self, file: FileId) -> Result<Outcome, Error> {
        let (code, Options { allocator, spill: strategy, limits, .. }) =
            (self.code(), *self.options);
        let values = &self.function.values;
        if !values.values().any(|data| data.file == Some(file) && data.reg.is_none()) {
            return Ok(Outcome::Coloured { registers: Vec::new(), edges: 0, optimal: true });
        }
        let palette = Palette::new(
            self.function,
            self.target,
            &self.outline,
            file,
            limits.get(file.index()).copied().flatten(),
        );
        let competes = |value: Value| {
            values[value].file == Some(file)
                && values[value].reg.is_none_or(|reg| palette.set.contains(reg))
        };
        let ranges = LazyCell::new(|| Ranges::new(code, competes));
        let planner =
            LazyCell::new(|| Planner::new(code, &palette, &ranges, &self.history, strategy));
        let may_relieve = self.reliefs[file.index()] < MOST_RELIEFS;
        let relief = |slack: usize| Some(planner.relieve(slack)).filter(|plans| !plans.is_empty());

        let count = palette.registers.len();
        let (excess, slack) = if strategy == Spill::Best {
            (Excess { guarded: count.min(MOST_EXCESS), plain: SHARED_BY_COPIES }, 0)
        } else {
            (Excess { guarded: MOST_EXCESS, plain: MOST_EXCESS }, MOST_EXCESS / 2)
        };
        let bounded = may_relieve.then(|| graph::build_within(code, &palette, excess));
        if let Some(None) = bounded
            && let Some(plans) = relief(slack)
        {
            return Ok(Outcome::Relieve(plans));
        }
        let mut graph = bounded.flatten().unwrap_or_else(|| graph::build(code, &palette));
        let edges = graph.edge_count();
        if allocator.wants_coalescing() {
            graph::coalesce(&mut graph);
        }
        let members = LazyCell::new(|| {
            Groups::new(&graph.values().map(|(value, node)| (node, value)).collect::<Vec<_>>())
        });
        let spill_cost = |node: Node| planner.node_cost(&members[node]);
        let mut colouring =
            allocator.colour(Problem { graph: &graph, palette: &palette, spill_cost: &spill_cost });
        crate::colour::mend(&graph, &mut colouring.registers);
        let complete = |registers: &[Option<Reg>]| {
            graph.values().map(|(value, node)| Some((value, registers[node.index()]?))).collect()
        };
        if let Some(registers) = complete(&colouring.registers) {
            return Ok(Outcome::Coloured { registers, edges, optimal: colouring.optimal });
        }
        if let Some(plans) = (strategy == Spill::Best && may_relieve).then(|| relief(0)).flatten() {
            return Ok(Outcome::Relieve(plans));
        }
        let (plans, stuck) = planner.plans(&graph, &members, &mut colouring.registers);
        match complete(&colouring.registers) {
            // Moving a pair was enough to make room.
            Some(registers) => Ok(Outcome::Coloured { registers, edges, optimal: false }),
            None if plans.is_empty() => {
                self.unblock(&planner, (&graph, &members), &palette, &stuck)
            }
            None => Ok(Outcome::Spill(plans)),
        }
    }

    /// Finds a remedy for nodes whose neighbours cannot be spilled either, or says why there is none.
    fn unblock(
        &self,
        planner: &Planner,
        (graph, members): (&Graph, &Groups<Node, Value>),
        palette: &Palette,
        stuck: &[Node],
    ) -> Result<Outcome, Error> {
        let own: Vec<Value> = stuck.iter().flat_map(|&node| &members[node]).copied().collect();
        let mut around: Vec<Value> = stuck
            .iter()
            .flat_map(|&node| graph.neighbours(node))
            .flat_map(|&node| &members[node])
            .chain(&own)
            .copied()
            .collect();
        around.sort_unstable();
        around.dedup();
        let Obstacle { mut blocks, kernel, speculation } = planner.obstacle(&own, &around);
        let is_rigid = |block: &BlockId| {
            self.function.blocks[*block].kernel.is_some_and(|kernel| kernel.rotates)
        };
        let (file, name) = (palette.file, self.target.files[palette.file].name.clone());
        if let Some(&block) = blocks.iter().find(|block| is_rigid(block)) {
            return Err(Error::Kernel { block, file, name });
        }
        blocks.retain(|&block| self.function.blocks[block].is_scheduled());
        if !blocks.is_empty() {
            return Ok(Outcome::Unschedule(blocks));
        }
        let plans = planner.last_resort(&around);
        if !plans.is_empty() {
            return Ok(Outcome::Spill(plans));
        }
        let available = palette.registers.len();
        Err(
            match (
                speculation,
                kernel.or_else(|| self.function.layout.iter().copied().find(is_rigid)),
            ) {
                (Some(block), _) => Error::Speculation { block, file, name },
                (_, Some(block)) => Error::Kernel { block, file, name },
                _ => Error::TooFewRegisters {
                    name,
                    needed: self.most_operands(file).max(available + 1),
                    available,
                },
            },
        )
    }

    /// The most values of `file` that one operation reads.
    fn most_operands(&self, file: FileId) -> usize {
        let count = |op: &vliw_ir::Op| {
            let is_own = |value: &Value| {
                self.function.values[*value].file == Some(file)
                    && self.function.values[*value].reg.is_none()
            };
            op.uses().filter(is_own).collect::<std::collections::BTreeSet<_>>().len()
        };
        self.function.ops().map(count).max().unwrap_or(0)
    }
}
