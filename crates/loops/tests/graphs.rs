//! Dominance and loop trees of random graphs, held against their definitions.

use petgraph::algo::has_path_connecting;
use vliw_cfg::Cfg;
use vliw_dom::{ControlEquivalence, DomTree, Frontiers};
use vliw_ir::{BlockId, Builder, Function, Guard, Symbol, Type};
use vliw_loops::{LoopTree, ensure_preheaders, preheader};

/// A function in which block `n` has the successors `graph[n]`.
fn function_of(graph: &[Vec<u32>]) -> Function {
    let mut function = Function::new(Symbol::default(), Type::I64, &[Type::I1], &[]);
    let guard = Guard::when(function.blocks[function.entry()].params[0]);
    graph[1..].iter().for_each(|_| _ = function.add_block());
    for (block, successors) in function.layout.clone().into_iter().zip(graph) {
        let mut builder = Builder::new(&mut function);
        for &next in successors {
            builder.jump_if(guard, BlockId::from_u32(next), Vec::new());
        }
        if successors.is_empty() {
            builder.ret(&[]);
        }
        builder.last().guard = None;
        builder.finish(block);
    }
    function
}

fn random_functions() -> impl Iterator<Item = Function> {
    (0..1000).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(2..14);
        let mut successors = |_| {
            let exits = [0, 1, 1, 2, 2, 2, 2, 3][random.usize(..8)];
            (0..exits).map(|_| random.u32(1..count)).collect()
        };
        function_of(&(0..count).map(&mut successors).collect::<Vec<_>>())
    })
}

/// The blocks reached from `starts` through `allowed` blocks only.
fn reached(cfg: &Cfg, starts: &[BlockId], allowed: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let (mut seen, mut work) = (Vec::new(), starts.to_vec());
    while let Some(block) = work.pop() {
        if allowed(block) && !seen.contains(&block) {
            seen.push(block);
            work.extend(cfg.successors(block));
        }
    }
    seen
}

fn pairs(cfg: &Cfg) -> impl Iterator<Item = (BlockId, BlockId)> {
    let blocks = cfg.reverse_postorder();
    blocks.iter().flat_map(move |&a| blocks.iter().map(move |&b| (a, b)))
}

#[test]
fn a_dominator_cuts_every_path() {
    for forward in random_functions().map(|function| Cfg::new(&function)) {
        let backward = forward.reversed();
        assert!(forward.reverse_postorder().iter().all(|&block| backward.is_reachable(block)));
        for cfg in [forward, backward] {
            let tree = DomTree::new(&cfg);
            let frontiers = Frontiers::new(&cfg, &tree);
            for (a, b) in pairs(&cfg) {
                let avoidable = reached(&cfg, &[cfg.entry()], |block| block != a).contains(&b);
                assert_eq!(tree.dominates(a, b), !avoidable);
                let borders = cfg.predecessors(b).iter().any(|&from| tree.dominates(a, from));
                assert_eq!(frontiers.of(a).contains(&b), borders && !tree.strictly_dominates(a, b));
            }
        }
    }
}

#[test]
fn equivalent_blocks_dominate_and_post_dominate_each_other() {
    for cfg in random_functions().map(|function| Cfg::new(&function)) {
        let (above, below) = (DomTree::new(&cfg), DomTree::post_dominators(&cfg));
        let classes = ControlEquivalence::new(&above, &below);
        let brackets = |a, b| above.dominates(a, b) && below.dominates(b, a);
        for (a, b) in pairs(&cfg) {
            assert_eq!(classes.are_equivalent(a, b), brackets(a, b) || brackets(b, a));
        }
    }
}

#[test]
fn loops_are_the_nested_strong_components() {
    for cfg in random_functions().map(|function| Cfg::new(&function)) {
        let (loops, tree) = (LoopTree::new(&cfg), DomTree::new(&cfg));
        for &block in loops.order() {
            let returns = |&next| has_path_connecting(&cfg, next, block, None);
            assert_eq!(loops.loop_of(block).is_some(), cfg.successors(block).iter().any(returns));
        }
        for id in loops.loops() {
            let header = loops.header(id);
            let inside = |block| {
                loops
                    .parent(id)
                    .is_none_or(|up| loops.contains(up, block) && loops.header(up) != block)
            };
            for &block in loops.order() {
                let on_cycle = reached(&cfg, &[header], inside).contains(&block)
                    && reached(&cfg, &[block], inside).contains(&header);
                assert_eq!(loops.contains(id, block), on_cycle);
            }
            let one_entry = loops.blocks(id).iter().all(|&block| tree.dominates(header, block));
            assert_eq!(loops.is_reducible(id), one_entry);
        }
    }
}

#[test]
fn every_reducible_loop_gets_a_preheader() {
    for mut function in random_functions() {
        ensure_preheaders(&mut function);
        let cfg = Cfg::new(&function);
        let loops = LoopTree::new(&cfg);
        for id in loops.loops() {
            assert_eq!(preheader(&function, &cfg, &loops, id).is_some(), loops.is_reducible(id));
        }
        assert!(!ensure_preheaders(&mut function));
    }
}

#[test]
fn a_deep_nest_needs_no_deep_stack() {
    const DEPTH: u32 = 50_000;
    let down = (0..=DEPTH).map(|block| vec![block + 1]);
    let up = (1..=DEPTH).map(|level| vec![DEPTH + 1 - level, DEPTH + level + 1]);
    let mut function = function_of(&down.chain(up).chain([Vec::new()]).collect::<Vec<_>>());
    vliw_loops::update_frequencies(&mut function);
    let (cfg, deepest) = (Cfg::new(&function), BlockId::from_u32(DEPTH));
    assert_eq!(LoopTree::new(&cfg).block_depth(deepest), DEPTH);
    assert!(DomTree::new(&cfg).dominates(BlockId::from_u32(1), deepest));
    assert!(function.blocks[deepest].frequency.is_finite());
}
