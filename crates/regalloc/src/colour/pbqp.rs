//! Allocation as a partitioned boolean quadratic problem (Scholz and Eckstein, LCTES 2002).
//!
//! Option 0 of a node spills it, and each other is a register. Forbidden registers, interference and
//! broken pairs cost infinitely much, and a copy that disappears is a negative cost.

use crate::{Allocator, Colouring, Node, Price, Problem};
use std::sync::Arc;
use vliw_ir::{EntityRef, Reg};
use vliw_pbqp::{Cost, Dense, Matrix};
use vliw_target::{PairRule, RegSet};

/// Weighs spills against copies.
const COST_OF_MEMORY: Cost = 4.0;
const COST_OF_SAVE: Cost = 1.0 / 16.0;

pub struct Pbqp;

impl Allocator for Pbqp {
    fn name(&self) -> &str {
        "pbqp"
    }

    fn wants_coalescing(&self) -> bool {
        false
    }

    fn colour(&self, problem: Problem<'_>) -> Colouring {
        let (graph, options) = (problem.graph, options(problem));
        let mut costs: Vec<Vec<Cost>> =
            graph.nodes.keys().map(|node| costs(problem, &options, node)).collect();
        for &(node, reg, frequency) in &graph.wishes {
            let option = options.iter().position(|option| option.0 == reg);
            option.into_iter().for_each(|option| costs[node.index()][1 + option] -= frequency);
        }
        let mut model = vliw_pbqp::Problem::default();
        let own = |node: Node| vliw_pbqp::Node::new(node.index());
        for (node, costs) in graph.nodes.keys().zip(costs) {
            // What cannot be spilled is short, and its neighbours' guesses leave it a register.
            let urgency = if costs[0].is_finite() { costs[0] } else { 0.0 };
            model.add_node(costs);
            model.set_urgency(own(node), urgency);
            let is_single = |other: Node| graph.mates(node).all(|mate| mate.0 != other);
            for &other in
                graph.neighbours(node).iter().filter(|&&other| other < node && is_single(other))
            {
                model.add_edge(own(node), own(other), Matrix::Same(Cost::INFINITY));
            }
        }
        if let Some(rule) = &graph.rule {
            let shared = Arc::new(pair_costs(rule, &options));
            for &[low, high] in &graph.pairs {
                model.add_edge(own(low), own(high), Matrix::Dense(shared.clone()));
            }
        }
        graph.copies.iter().for_each(|&(a, b, frequency)| {
            model.add_edge(own(a), own(b), Matrix::Same(-frequency))
        });
        let solution = model.solve();
        // Where every choice costs infinitely much, the solver's need not be legal.
        let mut registers: Vec<Option<Reg>> = vec![None; graph.nodes.len()];
        for (node, data) in &graph.nodes {
            let is_legal = |reg: &Reg| {
                data.allowed.contains(*reg)
                    && graph
                        .neighbours(node)
                        .iter()
                        .all(|other| registers[other.index()] != Some(*reg))
            };
            let chosen = solution
                .choice(own(node))
                .checked_sub(1)
                .map(|option| options[option].0)
                .filter(is_legal);
            registers[node.index()] = chosen;
        }
        Colouring { registers, optimal: solution.optimal }
    }
}

/// The registers worth considering, with what it costs to take each.
///
/// A register that is not paid for costs a little, and more the later it comes, so that the window
/// and the saves stay small. They rise in steps because equal costs are what the solver reduces best.
fn options(Problem { graph, palette, .. }: Problem<'_>) -> Vec<(Reg, Cost)> {
    let mut unpaid = 0;
    let mut price = |price: Price| {
        unpaid += u32::from(price != Price::Free);
        let step = unpaid.div_ceil(4) as Cost / 1024.0;
        if price == Price::Save { step + COST_OF_SAVE } else { step }
    };
    let beyond = graph.wishes.iter().map(|wish| wish.1).collect::<RegSet>() - palette.set;
    let own = palette.registers.iter().map(|&(reg, own)| (reg, price(own)));
    own.chain(beyond.iter().map(|reg| (reg, 0.0))).collect()
}

/// The one table that all pairs share. It also keeps their halves apart.
fn pair_costs(rule: &PairRule, options: &[(Reg, Cost)]) -> Dense {
    let register = |option: usize| option.checked_sub(1).map(|index| options[index].0);
    Dense::new(1 + options.len(), 1 + options.len(), |low, high| {
        let halves = register(low).zip(register(high));
        if halves.is_none_or(|(low, high)| rule.allows(low, high)) { 0.0 } else { Cost::INFINITY }
    })
}

fn costs(problem: Problem<'_>, options: &[(Reg, Cost)], node: Node) -> Vec<Cost> {
    let data = &problem.graph.nodes[node];
    let registers = options.iter().map(|&(reg, cost)| match data.allowed.contains(reg) {
        // A larger window costs less than the false dependences of a loop that shares few registers.
        true if data.awaits_schedule && cost < COST_OF_SAVE => 0.0,
        true => cost,
        false => Cost::INFINITY,
    });
    // Even a value that never runs is kept in a register if one is left.
    let spill = 1.0 + COST_OF_MEMORY * (problem.spill_cost)(node);
    [spill].into_iter().chain(registers).collect()
}
