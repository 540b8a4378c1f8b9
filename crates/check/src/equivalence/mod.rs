//! The side-by-side walk of reference and output that the crate's introduction describes.

mod cuts;
mod deferred;
mod evaluate;
mod frame;
mod kernel;
mod moved;
mod paired;
mod plan;
mod proof;
mod reference;
mod routes;
mod sharing;
mod state;
mod step;
mod transfers;
mod trips;

use crate::error::{Blame, Cause, Site, Verdict};
use crate::legality::Rivals;
use crate::symbolic::{Cond, Mark, Term, Terms, Touch};
use cuts::Cuts;
use deferred::Doubts;
use frame::Frame;
use kernel::Pipeline;
use plan::Plan;
use proof::{Proof, Scope};
use reference::Exit;
use routes::Routes;
use state::State;
use std::ops::Range;
use step::Clashes;
use trips::{Instance, Trips};
use vliw_ir::{BlockId, Function};
use vliw_target::Target;

/// How many computations a proof may compare by value. Each costs another attempt.
const MOST_BY_VALUE: usize = 8;

/// How a proof is tried. Each way is sound, and the later is tried only if the earlier fails.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method<'a> {
    /// With shortcuts that can fail on right code.
    Fast,
    /// Without them, and without pairing these hoisted computations of the reference.
    Careful { by_value: &'a [u32] },
}

/// Where the reference stands.
#[derive(Clone)]
enum Phase {
    /// It is about to enter `next`. Its store may have run on past the exit, whose state is `stop`.
    Before { next: BlockId, stop: Option<Mark> },
    /// It has run `block`, and the output has yet to take one of these exits.
    Inside { block: BlockId, exits: Range<usize> },
}

/// A point of the walk.
#[derive(Clone)]
struct Cursor {
    at: Site,
    /// The transfer that led to this block.
    from: Site,
    /// The condition under which a run from the segment's entry gets here.
    path: Cond,
    /// Blocks since the segment's entry.
    depth: u32,
    phase: Phase,
    trips: Trips,
    /// In an explicit pipeline: the loop, and what its operations call the trip that began last.
    iteration: Option<(BlockId, i64)>,
    pipeline: Option<Pipeline>,
    /// Whether registers are away from their bases.
    rotated: bool,
    doubts: Doubts,
}

/// A path that is still to be followed.
struct Fork {
    cursor: Cursor,
    marks: [Mark; 2],
    turns: i64,
}

struct Walk<'a> {
    target: &'a Target,
    output: &'a Function,
    plan: &'a Plan<'a>,
    routes: &'a Routes,
    method: Method<'a>,
    state: State<'a>,
    frame: Frame,
    clashes: Clashes,
    proof: Proof,
    cuts: Cuts,
    cursor: Cursor,
    forks: Vec<Fork>,
    /// What the trips and phases of this segment refer to.
    instances: Vec<Instance>,
    exits: Vec<Exit<'a>>,
    /// Steps left before the walk gives up.
    fuel: usize,
}

pub fn check(
    reference: &Function,
    output: &Function,
    target: &Target,
    rivals: &[Rivals],
) -> Verdict {
    let routes = Routes::new(reference, output);
    let plan = Plan::new(reference, output, target, &routes);
    let attempt = |method: Method<'_>| {
        Walk::new([reference, output], target, &plan, &routes, rivals, method).run()
    };
    let careful = |by_value: &[u32]| attempt(Method::Careful { by_value });
    let Err(first) = attempt(Method::Fast).or_else(|_| careful(&[])) else { return Ok(()) };
    let (mut by_value, mut blame) = (Vec::new(), first);
    while let Some(number) = plan.hoisted_computation(output, blame)
        && !by_value.contains(&number)
        && by_value.len() < MOST_BY_VALUE
    {
        by_value.push(number);
        let Err(next) = careful(&by_value) else { return Ok(()) };
        blame = next;
    }
    Err(first)
}

impl<'a> Walk<'a> {
    fn new(
        [reference, output]: [&'a Function; 2],
        target: &'a Target,
        plan: &'a Plan<'a>,
        routes: &'a Routes,
        rivals: &[Rivals],
        method: Method<'a>,
    ) -> Walk<'a> {
        let careful = method != Method::Fast;
        let touches = plan.originals.iter().map(|original| Touch::of(target, original.op));
        let budget = (1 << 20) + 1024 * plan.originals.len();
        let mut terms = Terms::new(target.word, touches.collect(), budget);
        terms.tracks_unset = careful;
        terms.ports_results = matches!(method, Method::Careful { by_value: [_, ..] });
        let mut state = State::new([reference, output], target, terms);
        let start = Site { block: output.entry(), index: 0 };
        Walk {
            target,
            output,
            plan,
            routes,
            method,
            frame: Frame::new(&mut state),
            clashes: Clashes::new(rivals, &mut state),
            state,
            proof: Proof::new(careful, 4 * budget),
            cuts: Cuts::default(),
            cursor: Cursor {
                at: start,
                from: start,
                path: Cond::TRUE,
                depth: 0,
                phase: Phase::Before { next: reference.entry(), stop: None },
                trips: Trips::new(),
                iteration: None,
                pipeline: None,
                rotated: false,
                doubts: Doubts::new(),
            },
            forks: Vec::new(),
            instances: Vec::new(),
            exits: Vec::new(),
            fuel: budget,
        }
    }

    fn run(mut self) -> Verdict {
        self.cut();
        while self.start_segment() {
            self.follow(true)?;
            while let Some(fork) = self.forks.pop() {
                self.state.roll_back(fork.marks, fork.turns);
                self.cursor = fork.cursor;
                self.follow(false)?;
            }
        }
        self.proof.finish(&mut self.state)?;
        self.cursor.from.ensure(!self.state.terms.conditions.is_exhausted(), Cause::TooComplex)
    }

    /// Runs from the cursor to the end of its block, leaving a fork at each exit.
    fn follow(&mut self, at_cut: bool) -> Verdict {
        self.arrive(at_cut)?;
        while self.cursor.path != Cond::FALSE {
            self.fuel = self.fuel.checked_sub(1).ok_or(self.cursor.at.blame(Cause::TooComplex))?;
            self.step()?;
        }
        Ok(())
    }

    /// Leaves a copy of the cursor for later, and returns it to be adjusted.
    fn fork(&mut self, at: Site, from: Site, path: Cond) -> &mut Cursor {
        let depth = self.cursor.depth.saturating_add(1);
        let cursor = Cursor { at, from, path, depth, ..self.cursor.clone() };
        let fork = Fork { cursor, marks: self.state.marks(), turns: self.state.turns };
        &mut self.forks.push_mut(fork).cursor
    }

    fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.state.terms.conditions.and(a, b)
    }

    /// The part of the present path on which `reach` holds.
    fn scope(&mut self, reach: Cond, blame: Blame) -> Scope {
        Scope { segment: self.cuts.current, context: self.and(self.cursor.path, reach), blame }
    }

    /// Claims that the terms are equal `when` the present path is taken.
    fn claim_equal(&mut self, when: Cond, expected: Term, actual: Term, blame: Blame) -> Verdict {
        let scope = self.scope(Cond::TRUE, blame);
        self.proof.equal(&mut self.state.terms, scope, when, expected, actual)
    }

    /// Claims that `a` and `b` are never both true on the present path.
    fn claim_exclusive(&mut self, a: Cond, b: Cond, blame: Blame) -> Verdict {
        let (both, scope) = (self.and(a, b), self.scope(Cond::TRUE, blame));
        self.proof.never(&mut self.state.terms, scope, both)
    }

    fn claim_same(&mut self, a: Cond, b: Cond, blame: Blame) -> Verdict {
        self.claim_equal(Cond::TRUE, Term::Truth(a), Term::Truth(b), blame)
    }
}
