//! Decides whether and how a loop is pipelined: its form, its interval and its registers. The aim is
//! cycles for the expected number of trips, not the least interval.

mod explicit;
mod rotating;

pub use explicit::Expansion;
pub use rotating::{Home, Rotation, starts_with_values};

use crate::body::{Body, Var};
use crate::graph::{self, Staging};
use crate::schedule::{Miss, Problem, Schedule};
use crate::{Declined, Form, LoopReport, Options, Pipelined, bounds};
use rustc_hash::FxHashSet;
use vliw_deps::{Graph, Node};
use vliw_ir::{BlockId, EntityRef, FileId, Function, Value};
use vliw_liveness::Liveness;
use vliw_target::{Request, Target};

const MOST_OPERATIONS: usize = 1200;
/// Steps of exact search for one loop, all intervals together.
const EXACT_STEPS: u32 = 20_000;
/// Intervals that are tried one by one before the search takes larger strides.
const CLOSE_INTERVALS: u32 = 6;

/// A loop that ends on what it finds is seldom long, the less so the more ways it has to end.
const SEARCH_TRIPS: f32 = 5.0;

/// A loop with fewer trips may gain as much from motion across its back edge, which costs no set-up.
const FEW_TRIPS: f32 = 8.0;

const ISOLATION: f32 = 1.5;

pub enum Registers {
    Rotating(Rotation),
    Expanded(Expansion),
}

pub struct Plan {
    pub body: Body,
    pub staging: Staging,
    pub schedule: Schedule,
    pub registers: Registers,
    pub summary: Pipelined,
}

/// One way to pipeline a body.
struct Candidate {
    body: Body,
    staging: Staging,
    speculative: bool,
    graph: Graph,
    requests: Vec<Request>,
    res_mii: u32,
    rec_mii: u32,
    bottleneck: crate::Bottleneck,
}

struct Planner<'a> {
    function: &'a Function,
    target: &'a Target,
    options: Options<'a>,
    trips: f32,
    /// Cycles for each trip without pipelining.
    plain: u32,
    /// For each file, the registers that the loop may use, and how many its fixed values take.
    available: Vec<u32>,
    fixed: Vec<u32>,
    unrotated: &'a [u32],
}

/// `unrotated` has, for each file, the most registers that a rotating kernel of the function needs
/// beside the rotating ones, and is kept up to date.
pub fn plan(
    function: &mut Function,
    target: &Target,
    liveness: &Liveness,
    block: BlockId,
    options: Options<'_>,
    unrotated: &mut [u32],
    report: &mut LoopReport,
) -> Result<Plan, Declined> {
    if function.blocks[block].ops.len() > MOST_OPERATIONS {
        return Err(Declined::TooLarge { most: MOST_OPERATIONS });
    }
    let mut body = Body::new(function, target, liveness, block);
    explicit::pass_faults_on(target, &mut body);
    let setbacks = options.crowded.iter().filter(|&&crowded| crowded == block).count() as u32;
    let available =
        options.budgets.iter().map(|all| all.saturating_sub(setbacks * setbacks * all.div_ceil(8)));
    let (trips, fixed) =
        (expected_trips(&body, options.profiled), fixed_values(function, target, &body));
    let plain = vliw_sched::cycles_per_trip(function, target, liveness, block, None);
    let planner = Planner {
        function,
        target,
        options,
        trips,
        plain,
        available: available.collect(),
        fixed,
        unrotated,
    };
    let mut outcome = Err(Declined::NoSchedule);
    for staging in rotating::staging(&planner, &body).into_iter().chain([Staging::Explicit]) {
        let candidate = planner.candidate(&body, staging);
        let next = planner.search(&candidate);
        let cycles = |plan: &Plan| planner.cycles(plan.summary);
        let is_better = match (&outcome, &next) {
            (Ok(old), Ok(new)) => cycles(new) < cycles(old),
            (old, _) => old.is_err() && (next.is_ok() || report.bottleneck.is_none()),
        };
        if is_better {
            (report.res_mii, report.rec_mii, report.bottleneck) =
                (candidate.res_mii, candidate.rec_mii, Some(candidate.bottleneck));
            outcome = next;
        }
        // The explicit form is larger, and only worth a try if registers or the staging cost cycles.
        let is_settled = outcome.as_ref().map_or_else(
            |why| matches!(why, Declined::NoGain { .. }),
            |plan| plan.summary.proved_minimal,
        );
        if is_settled {
            break;
        }
    }
    let pipelined = outcome.as_ref().ok().map(|plan| planner.cycles(plan.summary));
    if let Some(pipelined) = pipelined.filter(|_| options.percolates && trips < FEW_TRIPS) {
        let percolation = Some(options.speculate);
        let later = vliw_sched::cycles_per_trip(function, target, liveness, block, percolation);
        let percolated = plain as f32 + (trips - 1.0) * later as f32;
        if percolated <= pipelined {
            return Err(no_gain(trips, percolated, pipelined));
        }
    }
    if let Ok(Plan { registers: Registers::Rotating(rotation), .. }) = &outcome {
        unrotated.iter_mut().zip(&rotation.fixed).for_each(|(most, own)| *most = (*most).max(*own));
    }
    outcome
}

fn no_gain(trips: f32, plain: f32, pipelined: f32) -> Declined {
    let [trips, plain, pipelined] =
        [trips, plain, pipelined.max(plain)].map(|own| own.round() as u32);
    Declined::NoGain { trips, plain, pipelined }
}

fn expected_trips(body: &Body, profiled: bool) -> f32 {
    let stays = |exit: &crate::body::Exit| {
        if exit.at == body.back_edge() {
            exit.probability.unwrap_or(0.9)
        } else {
            1.0 - exit.probability.unwrap_or(0.05)
        }
    };
    let trips = 1.0 / (1.0 - body.exits.iter().map(stays).product::<f32>()).max(1e-4);
    let is_search = body.exits.len() > 1 || body.exit_depends_on_memory();
    if is_search && !profiled {
        trips.min(SEARCH_TRIPS / body.exits.len().min(2) as f32)
    } else {
        trips
    }
}

/// The variables that must be register pairs, the low half first. `None` unless both halves of each
/// are of one iteration, and no variable is in two.
fn paired_variables(target: &Target, body: &Body) -> Option<Vec<[Var; 2]>> {
    let variables = |halves: [Value; 2]| {
        let [low, high] = [body.instance(halves[0])?, body.instance(halves[1])?];
        (low.distance == high.distance).then_some([low.var, high.var])
    };
    let pairs = body.ops.iter().filter_map(|op| target.pair(op));
    let mut pairs = pairs.map(variables).collect::<Option<Vec<_>>>()?;
    pairs.sort_unstable();
    pairs.dedup();
    let distinct: FxHashSet<Var> = pairs.iter().flatten().copied().collect();
    (distinct.len() == 2 * pairs.len()).then_some(pairs)
}

/// For each file, the invariants and the values updated in place that the body names.
fn fixed_values(function: &Function, target: &Target, body: &Body) -> Vec<u32> {
    let named = body.ops.iter().flat_map(|op| op.uses().chain(op.results.iter().copied()));
    let fixed: FxHashSet<Value> = named
        .filter(|&value| body.instance(value).is_none() && function.values[value].reg.is_none())
        .collect();
    let count = |file: FileId| {
        fixed.iter().filter(|&&value| function.values[value].file == Some(file)).count() as u32
    };
    target.files.keys().map(count).collect()
}

impl Planner<'_> {
    fn analyse(&self, body: Body, staging: Staging, speculative: bool) -> Candidate {
        let graph = graph::build(self.function, self.target, &body, staging);
        let requests = rotating::requests(self.target, &body, staging);
        let (res_mii, resource) = bounds::resource_bound(&self.target.issue, &requests);
        let (rec_mii, cycle) = bounds::recurrence_bound(&graph);
        let bottleneck = if rec_mii > res_mii {
            bounds::describe(self.target, &body.ops, &cycle)
        } else {
            resource
        };
        Candidate { body, staging, speculative, graph, requests, res_mii, rec_mii, bottleneck }
    }

    /// The body as it is, or with its loads ahead of the exits if that lowers the bound.
    fn candidate(&self, body: &Body, staging: Staging) -> Candidate {
        let plain = self.analyse(body.clone(), staging, staging == Staging::Suppression);
        if staging != Staging::Explicit || !self.options.speculate || plain.rec_mii <= plain.res_mii
        {
            return plain;
        }
        let back = Node::new(body.back_edge());
        let deciding = bounds::components(&plain.graph)
            .into_iter()
            .find(|component| component.contains(&back))
            .unwrap_or_default();
        let ahead = explicit::speculate(self.function, self.target, body, &deciding)
            .map(|body| self.analyse(body, staging, true));
        ahead.filter(|ahead| ahead.res_mii.max(ahead.rec_mii) < plain.rec_mii).unwrap_or(plain)
    }

    /// The estimated cycles of the whole loop.
    fn cycles(&self, Pipelined { ii, stages, form, .. }: Pipelined) -> f32 {
        // An explicit prologue and epilogue are packed like any other code.
        let packed = (stages * ii).min(self.plain + ii / 2) as f32;
        // Nothing moves into or out of them, and they end in a cycle of their own.
        let packed = packed + if self.options.percolates { ISOLATION } else { 0.0 };
        let one_trip = match form {
            Form::Rotating => (stages * ii) as f32 + 2.0,
            Form::Explicit { copies: 1 } => packed + 1.0,
            // Most copies leave by a branch that is not prepared, to a block that must jump on.
            Form::Explicit { .. } => packed + 2.0 + 1.5 * self.target.prepare_latency() as f32,
        };
        (self.trips - 1.0) * ii as f32 + one_trip
    }

    fn unpipelined(&self) -> f32 {
        self.trips * self.plain as f32
    }

    fn no_gain(&self, pipelined: f32) -> Declined {
        no_gain(self.trips, self.unpipelined(), pipelined)
    }

    /// Raises the interval until there is a schedule whose values fit the registers.
    fn search(&self, candidate: &Candidate) -> Result<Plan, Declined> {
        let least = candidate.res_mii.max(candidate.rec_mii);
        let (mut ii, mut steps, mut is_minimal) = (least, EXACT_STEPS, true);
        let mut failure = self.no_gain(self.trips * least as f32);
        // The first trip is seldom much shorter than it is without pipelining.
        let first = 0.8 * self.plain as f32;
        while ii < self.plain && (self.trips - 1.0) * ii as f32 + first + 2.0 < self.unpipelined() {
            let problem = Problem {
                issue: &self.target.issue,
                graph: &candidate.graph,
                requests: &candidate.requests,
                ii,
            };
            match problem
                .solve(&mut steps)
                .map(|schedule| self.finish(candidate, schedule, is_minimal))
            {
                Ok(Err(why @ (Declined::Registers { .. } | Declined::TooLarge { .. }))) => {
                    (failure, is_minimal) = (why, false)
                }
                Ok(outcome) => return outcome,
                Err(Miss::Proved) => failure = self.no_gain(self.trips * (ii + 1) as f32),
                Err(Miss::GaveUp) => (failure, is_minimal) = (Declined::NoSchedule, false),
            }
            let stride = if ii - least < CLOSE_INTERVALS { 1 } else { ii.div_ceil(6) };
            (ii, is_minimal) = (ii + stride, is_minimal && stride == 1);
        }
        Err(failure)
    }

    fn finish(
        &self,
        candidate: &Candidate,
        schedule: Schedule,
        proved_minimal: bool,
    ) -> Result<Plan, Declined> {
        let Candidate { body, staging, speculative, .. } = candidate;
        let (ii, stages) = (schedule.ii, schedule.stages());
        let mut summary = Pipelined {
            ii,
            stages,
            proved_minimal,
            form: Form::Rotating,
            speculative: *speculative,
            rotating: 0,
            max_live: 0,
            excess: 0,
        };
        let registers = match staging {
            Staging::Explicit => {
                Registers::Expanded(explicit::expand(self, body, &schedule, &mut summary)?)
            }
            _ => Registers::Rotating(rotating::allocate(
                self,
                body,
                *staging,
                &schedule,
                &mut summary,
            )?),
        };
        let cycles = self.cycles(summary);
        if cycles >= self.unpipelined() {
            return Err(self.no_gain(cycles));
        }
        Ok(Plan { body: body.clone(), staging: *staging, schedule, registers, summary })
    }

    fn file_of(&self, value: Value) -> FileId {
        self.function.values[value].file.expect("selected values have files")
    }

    fn require(&self, file: FileId, need: u32, have: u32) -> Result<(), Declined> {
        if need <= have {
            Ok(())
        } else {
            Err(Declined::Registers { file: self.target.files[file].name.clone(), need, have })
        }
    }
}
