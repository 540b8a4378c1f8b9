//! Registers a scheduler and an allocator of its own, and compares them with the built-in ones.
//!
//! `cargo run --example own_strategies -- FILE...` takes files or folders, as `vliw compare` does.
//! Neither strategy is trusted: what they produce is checked and run like any other code.

use vliw::deps::{Seat, Table};
use vliw::ir::EntityRef;
use vliw::regalloc::{self, Allocator, Colouring};
use vliw::report::Comparison;
use vliw::sched::{self, Scheduler};
use vliw::target::RegSet;
use vliw::{Error, Experiment, Options, Program, parse_axis};

/// Takes the operations in source order, and puts each in the first cycle that has room for it.
struct InOrder;

impl Scheduler for InOrder {
    fn name(&self) -> &str {
        "in-order"
    }

    fn schedule(&self, problem: &sched::Problem<'_>, table: &mut Table<'_>) {
        for node in problem.nodes() {
            let first = |&cluster: &Option<u8>| {
                let time = table.earliest(node, cluster).max(problem.arrival(node, cluster));
                Seat { time, cluster }
            };
            let mut seats = Vec::from_iter(table.clusters(node).iter().map(first));
            seats.sort_by_key(|seat| seat.time);
            while !table.place(node, seats[0]) {
                seats[0].time += 1;
                seats.sort_by_key(|seat| seat.time);
            }
        }
    }
}

/// Gives each value the first free register, starting with those that cost most to spill.
struct DearestFirst;

impl Allocator for DearestFirst {
    fn name(&self) -> &str {
        "dearest-first"
    }

    fn colour(&self, problem: regalloc::Problem<'_>) -> Colouring {
        let regalloc::Problem { graph, palette, spill_cost, .. } = problem;
        let mut order = Vec::from_iter(graph.nodes.keys());
        order.sort_by(|&a, &b| spill_cost(b).total_cmp(&spill_cost(a)));
        let mut registers = vec![None; order.len()];
        for node in order {
            let neighbours = graph.neighbours(node).iter();
            let taken: RegSet = neighbours.filter_map(|other| registers[other.index()]).collect();
            let free = graph.nodes[node].allowed - taken;
            let mut cheapest_first = palette.registers.iter().map(|&(reg, _)| reg);
            registers[node.index()] = cheapest_first.find(|&reg| free.contains(reg));
        }
        Colouring { registers, optimal: false }
    }
}

fn compare(paths: &[String]) -> Result<Comparison, Error> {
    let mut options = Options::from_pairs("pipeline=off registers=general=16")?;
    options.schedulers.push(&InOrder);
    options.allocators.push(&DearestFirst);
    let experiment = Experiment {
        programs: Program::each_of(paths, &Default::default())?,
        axes: vec![
            parse_axis("scheduler=list,in-order")?,
            parse_axis("allocator=briggs,dearest-first")?,
        ],
        options,
        ..Experiment::default()
    };
    experiment.run(|_, _| {})
}

/// What is compared when no file is named.
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/moments.vir");

fn main() -> Result<(), Error> {
    let paths = Vec::from_iter(std::env::args().skip(1));
    print!("{}", compare(&if paths.is_empty() { vec![SAMPLE.into()] } else { paths })?);
    Ok(())
}

#[test]
fn both_strategies_are_used_and_give_right_code() {
    use vliw::report::Metric::{Cycles, ExecutedSpillOps};
    let rows = compare(&[SAMPLE.into()]).unwrap().rows;
    assert!(
        rows.iter().all(|row| row.result.is_some() && row.result == rows[0].result),
        "{rows:?}"
    );
    let figures = |row: usize| [Cycles, ExecutedSpillOps].map(|metric| rows[row].figures[metric]);
    assert_ne!(figures(0), figures(1));
    assert_ne!(figures(0), figures(2));
}
