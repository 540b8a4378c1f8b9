//! Frees a loop of dependences between arrays that may overlap but seldom do.
//!
//! Ranges that are provably apart are just marked so. For the others the loop, or the largest nest
//! that one test can cover, gets a cold copy that runs when they overlap. Marks hold among the
//! accesses of one run of the loop.

use super::Context;
use super::copy::{RARE, copy_blocks, is_warm, size};
use super::cost::{Body, interval};
use super::edit::{branch_before, expected_trips, simple_loops};
use super::expand::Expander;
use super::overlap::{Group, Ledger, Test, Verdict, any_fails, groups};
use super::references::{MOST_REFERENCES, Reference, references};
use std::collections::BTreeMap;
use vliw_ir::{Access, BlockId, Function, Guard, Opcode};
use vliw_loops::{Evolution, LoopId};

const MOST_TESTS: usize = 16;
/// The most operations that are copied, and the most loops that a test leaves.
const LARGEST: usize = 500;
const MOST_LEVELS: usize = 4;

struct Plan {
    /// With their marks.
    references: Vec<Reference>,
    level: LoopId,
    tests: Vec<Test>,
}

/// A test that is needed each time a loop is entered, and the two groups that it parts, if any.
struct Pair<'a>(Test, Option<[&'a Group; 2]>);

/// Returns the analysis if it still holds; otherwise SSA form must be repaired.
pub fn version_loops(
    function: &mut Function,
    mut evolution: Evolution,
    context: &Context,
) -> Option<Evolution> {
    let mut loops = simple_loops(function, &evolution);
    let frequency = |block: BlockId| function.blocks[block].frequency;
    loops.sort_by(|a, b| frequency(b.1).total_cmp(&frequency(a.1)));
    let mut ledger = Ledger::new(function);
    let plans: Vec<_> = loops
        .into_iter()
        .filter_map(|(id, block)| plan(function, &mut evolution, context, &mut ledger, (id, block)))
        .collect();
    let mut levels = BTreeMap::<LoopId, Vec<Test>>::new();
    for plan in plans.iter().filter(|plan| !plan.tests.is_empty()) {
        levels.entry(plan.level).or_default().extend(plan.tests.iter().cloned());
    }
    let evolution =
        if levels.is_empty() { Some(evolution) } else { copy_nests(function, evolution, levels) };
    for Reference { block, position, access, .. } in
        plans.into_iter().flat_map(|plan| plan.references)
    {
        function.blocks[block].ops[position].access = Some(Access { affine: None, ..access });
    }
    evolution
}

/// Outer loops are copied first, so a cold copy holds no tests of its own.
fn copy_nests(
    function: &mut Function,
    evolution: Evolution,
    levels: BTreeMap<LoopId, Vec<Test>>,
) -> Option<Evolution> {
    let mut expander = Expander::new(function, evolution);
    let mut nests = Vec::new();
    for (id, mut tests) in levels {
        tests.sort_unstable();
        tests.dedup();
        nests.extend(any_fails(&mut expander, id, &tests).map(|fails| (id, fails)));
    }
    let added = expander.function.blocks.len();
    let evolution = expander.finish();
    for (id, fails) in nests {
        let blocks = super::edit::blocks_now(function, &evolution, id, added);
        let copies = copy_blocks(function, &blocks, RARE);
        let entry = evolution.preheader(id)?;
        branch_before(function, entry, Guard::when(fails), copies[&blocks[0]], RARE);
    }
    None
}

fn plan(
    function: &Function,
    evolution: &mut Evolution,
    context: &Context,
    ledger: &mut Ledger,
    (id, block): (LoopId, BlockId),
) -> Option<Plan> {
    let mut known = references(function, evolution, block);
    let is_written = known.iter().any(|own| own.is_store) && known.len() <= MOST_REFERENCES;
    let trips = is_written.then(|| evolution.trips(function, id)).flatten()?;
    let groups = groups(&known);
    let Conflicts { proved, tested, mut pairs } =
        Conflicts::new(function, evolution, id, &groups, &known);
    let mut bits = ledger.open(&known)?;
    bits.mark(&mut known, &groups, &proved)?;
    let (mut assumed, mut left) = (known.clone(), bits);
    for group in groups.iter().filter(|group| group.stores) {
        let width = group.extent.length.constant;
        if let Some((test, width)) =
            group.stride_test(evolution, id, width).zip(u16::try_from(width).ok())
        {
            group.members.iter().for_each(|&member| assumed[member].access.least_stride = width);
            pairs.push(Pair(test, None));
        }
    }
    let may_copy = context.options.pipeline
        && is_warm(function, evolution, id)
        && size(function, &[block]) <= LARGEST;
    if may_copy
        && (1..=MOST_TESTS).contains(&pairs.len())
        && left.mark(&mut assumed, &groups, &tested).is_some()
    {
        let body = Body::new(function, evolution, &context.estimator, block);
        // Fixed addresses will move to registers.
        let moves =
            |own: &&Reference| own.access.affine.is_none_or(|affine| affine.stride != Some(0));
        let staying: Vec<_> = assumed.iter().filter(moves).cloned().collect();
        let [slow, fast] = [&known, &staying]
            .map(|all| interval(body.resources(|_| 1), body.timing(all).recurrence));
        let (level, tests) = hoist(function, evolution, id, &pairs);
        let price = if level == id { 4.0 + pairs.len() as f32 } else { 2.0 };
        if slow > 1.1 * fast
            && (slow - fast) * (expected_trips(function, block, &trips) - 1.0) > 2.0 * price
        {
            ledger.close(left);
            return Some(Plan { references: assumed, level, tests });
        }
    }
    ledger.close(bits);
    Some(Plan { references: known, level: id, tests: Vec::new() })
}

/// The pairs of groups whose order may matter, by what it takes to part them.
#[derive(Default)]
struct Conflicts<'a> {
    proved: Vec<(usize, usize)>,
    tested: Vec<(usize, usize)>,
    pairs: Vec<Pair<'a>>,
}

impl<'a> Conflicts<'a> {
    fn new(
        function: &Function,
        evolution: &mut Evolution,
        id: LoopId,
        groups: &'a [Group],
        references: &[Reference],
    ) -> Self {
        let (mut found, facts) =
            (Conflicts::default(), evolution.facts(function, evolution.loops.header(id)));
        let extents: Vec<_> =
            groups.iter().map(|group| group.extent_in(function, evolution, id)).collect();
        for (a, b) in (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let both = extents[a]
                .as_ref()
                .zip(extents[b].as_ref())
                .filter(|_| groups[a].conflicts(&groups[b], references));
            // Walks that are one step apart are sure to meet.
            let step = evolution.split(&groups[a].extent.low, id).0.step;
            let gap = &groups[a].extent.low - &groups[b].extent.low;
            let both =
                both.filter(|_| step.as_constant().is_some() || (gap != step && gap != -&step));
            match both.and_then(|(a, b)| a.compare(b, evolution, &facts)) {
                Some(Verdict::Apart) => found.proved.push((a, b)),
                Some(Verdict::Depends(test)) => {
                    found.tested.push((a, b));
                    found.pairs.push(Pair(test, Some([&groups[a], &groups[b]])));
                }
                None => {}
            }
        }
        found
    }
}

/// The outermost loop before which the pairs can be tested, and the tests there.
fn hoist(
    function: &Function,
    evolution: &mut Evolution,
    id: LoopId,
    pairs: &[Pair],
) -> (LoopId, Vec<Test>) {
    let mut best = (id, pairs.iter().map(|pair| pair.0.clone()).collect::<Vec<_>>());
    for _ in 0..MOST_LEVELS {
        let Some(level) =
            evolution.loops.parent(best.0).filter(|&level| is_copyable(function, evolution, level))
        else {
            break;
        };
        let widen = |(pair, test): (&Pair, &Test)| {
            if evolution.is_invariant(&test.1, level) && evolution.is_invariant(&test.2, level) {
                return Some(test.clone());
            }
            let [a, b] = pair.1?;
            let [first, second] = [a, b].map(|group| group.extent_in(function, evolution, level));
            match first?.compare(&second?, evolution, &Default::default())? {
                Verdict::Depends(test) if !a.shares_object(b) => Some(test),
                _ => None,
            }
        };
        let Some(tests) = pairs.iter().zip(&best.1).map(widen).collect() else { break };
        best = (level, tests);
    }
    best
}

fn is_copyable(function: &Function, evolution: &Evolution, id: LoopId) -> bool {
    let blocks = evolution.loops.blocks(id);
    let ops = blocks.iter().flat_map(|&block| &function.blocks[block].ops);
    let small = ops.enumerate().all(|(count, op)| count < LARGEST && op.opcode != Opcode::Call);
    small && evolution.preheader(id).is_some()
}
