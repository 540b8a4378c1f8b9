//! The solver against brute force.

use cranelift_entity::EntityRef;
use fastrand::Rng;
use std::sync::Arc;
use vliw_pbqp::{Cost, Dense, Matrix, Problem};

/// Small whole numbers, so that sums are exact.
fn random_cost(rng: &mut Rng) -> Cost {
    if rng.u8(..10) == 0 { Cost::INFINITY } else { rng.i8(-2..4).into() }
}

fn random_problem(rng: &mut Rng) -> (Problem, Vec<usize>) {
    let mut problem = Problem::default();
    let sizes: Vec<usize> = (0..rng.usize(2..7)).map(|_| rng.usize(1..5)).collect();
    let is_flat = rng.bool();
    let mut cost = |option: usize| if is_flat && option > 0 { 0.0 } else { random_cost(rng) };
    let nodes: Vec<_> =
        sizes.iter().map(|&size| problem.add_node((0..size).map(&mut cost).collect())).collect();
    let shared = Arc::new(Dense::new(3, 3, |_, _| random_cost(rng)));
    for _ in 0..rng.usize(..16) {
        let (a, b) = (rng.usize(..nodes.len()), rng.usize(..nodes.len()));
        let matrix = match rng.u8(..5) {
            0 | 1 => Matrix::Same(Cost::INFINITY),
            2 => Matrix::Same(random_cost(rng)),
            _ if (sizes[a], sizes[b]) == (3, 3) => Matrix::Dense(shared.clone()),
            _ => Matrix::Dense(Arc::new(Dense::new(sizes[a], sizes[b], |_, _| random_cost(rng)))),
        };
        if a != b {
            problem.add_edge(nodes[a], nodes[b], matrix);
        }
    }
    (problem, sizes)
}

fn brute_force(problem: &Problem, sizes: &[usize]) -> Cost {
    let digit = |number: usize, place: usize| {
        number / sizes[..place].iter().product::<usize>() % sizes[place]
    };
    let costs =
        (0..sizes.iter().product()).map(|number| problem.cost(|node| digit(number, node.index())));
    costs.fold(Cost::INFINITY, Cost::min)
}

#[test]
fn equals_brute_force_whenever_it_claims_optimality() {
    let mut claims = [0; 2];
    for seed in 0..5000 {
        let (problem, sizes) = random_problem(&mut Rng::with_seed(seed));
        let solution = problem.clone().solve();
        claims[usize::from(solution.optimal)] += 1;
        if solution.optimal {
            assert_eq!(
                problem.cost(|node| solution.choice(node)),
                brute_force(&problem, &sizes),
                "seed {seed}"
            );
        }
    }
    assert!(claims[0] > 20 && claims[1] > 2500, "guessed and exact: {claims:?}");
}

fn clique(size: usize, options: usize, matrix: &Matrix) -> Problem {
    let mut problem = Problem::default();
    let costs = |node: usize| {
        (0..options).map(|option| if option == 0 { (size - node) as Cost } else { 0.0 }).collect()
    };
    let nodes: Vec<_> = (0..size).map(|node| problem.add_node(costs(node))).collect();
    for (index, &a) in nodes.iter().enumerate() {
        nodes[..index].iter().for_each(|&b| problem.add_edge(a, b, matrix.clone()));
    }
    problem
}

#[test]
fn a_clique_needs_a_guess_only_when_options_are_short() {
    for (options, cost, optimal) in [(7, 0.0, true), (6, 1.0, false)] {
        let problem = clique(6, options, &Matrix::Same(Cost::INFINITY));
        let solution = problem.clone().solve();
        assert_eq!((problem.cost(|node| solution.choice(node)), solution.optimal), (cost, optimal));
    }
}

/// A ring needs R2 for every node, and a table of 40,000 cells each time.
#[test]
fn a_guess_replaces_tables_past_the_budget() {
    for (options, optimal) in [(4, true), (200, false)] {
        let mut problem = Problem::default();
        let costs =
            |node: usize| (0..options).map(|option| ((node + option) % 3) as Cost).collect();
        let nodes: Vec<_> = (0..100).map(|node| problem.add_node(costs(node))).collect();
        (0..100)
            .for_each(|at| problem.add_edge(nodes[at], nodes[(at + 1) % 100], Matrix::Same(-1.5)));
        assert_eq!(problem.solve().optimal, optimal);
    }
}

#[test]
fn independent_edges_are_simplified_away() {
    let separable = Dense::new(3, 3, |row, column| (2 * row + column) as Cost);
    let problem = clique(5, 3, &Matrix::Dense(Arc::new(separable)));
    let solution = problem.clone().solve();
    assert!(solution.optimal);
    assert_eq!(problem.cost(|node| solution.choice(node)), brute_force(&problem, &[3; 5]));
}
