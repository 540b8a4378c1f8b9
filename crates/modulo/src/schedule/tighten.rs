//! Shortens lifetimes and the pipeline's depth at a fixed interval (after Eichenberger and Davidson,
//! "Stage scheduling", 1995): an operation moves toward the side where it has more values.

use super::Problem;
use vliw_deps::{Edge, Kind, Node, Seat, Table};

const ROUNDS: usize = 3;

pub fn tighten(problem: &Problem<'_>, table: &mut Table<'_>) {
    let mut nodes: Vec<Node> = problem.graph.nodes().collect();
    for _ in 0..ROUNDS {
        let mut moved = false;
        nodes.sort_by_key(|&node| table.seat(node).map(|seat| seat.time));
        let start = table.seat(nodes[0]).map_or(0, |seat| seat.time / problem.ii * problem.ii);
        for &node in &nodes {
            moved |= pull(problem, table, node) > 0 && hoist(problem, table, node, start);
        }
        for &node in nodes.iter().rev() {
            moved |= pull(problem, table, node) < 0 && sink(problem, table, node);
        }
        if !moved {
            break;
        }
    }
}

fn carries_value(edge: &&Edge) -> bool {
    edge.kind == Kind::Data && edge.from != edge.to
}

/// How many registers a cycle's delay of `node` costs: its last uses, less its result.
fn pull(problem: &Problem<'_>, table: &Table<'_>, node: Node) -> i32 {
    let read_at =
        |edge: &Edge| table.seat(edge.to).map(|seat| seat.time + problem.ii * edge.distance);
    let is_last = |edge: &&Edge| {
        problem
            .graph
            .successors(edge.from)
            .iter()
            .filter(carries_value)
            .all(|other| read_at(other) <= read_at(edge))
    };
    let last_uses =
        problem.graph.predecessors(node).iter().filter(carries_value).filter(is_last).count()
            as i32;
    match problem.graph.successors(node).iter().any(|edge| carries_value(&edge)) {
        true => last_uses - 1,
        false => last_uses.max(1),
    }
}

fn hoist(problem: &Problem<'_>, table: &mut Table<'_>, node: Node, start: u32) -> bool {
    let Some(seat) = table.seat(node) else { return false };
    let first = table.earliest(node, seat.cluster).max(start);
    shift(problem, table, node, seat, (first..seat.time).take(problem.ii as usize))
}

fn sink(problem: &Problem<'_>, table: &mut Table<'_>, node: Node) -> bool {
    let Some(seat) = table.seat(node) else { return false };
    // A value for later iterations may be read after the last stage, which is no reason to add one.
    let end = problem
        .graph
        .nodes()
        .filter_map(|other| table.seat(other))
        .map(|seat| seat.time)
        .max()
        .unwrap_or(0);
    let last = table.latest(node, seat.cluster).unwrap_or(0).clamp(0, end.into()) as u32;
    shift(problem, table, node, seat, (seat.time + 1..=last).rev().take(problem.ii as usize))
}

/// Moves `node` to the first of `times` that has room.
fn shift(
    problem: &Problem<'_>,
    table: &mut Table<'_>,
    node: Node,
    seat: Seat,
    times: impl Iterator<Item = u32>,
) -> bool {
    let mut times = times.peekable();
    if times.peek().is_none() {
        return false;
    }
    let held = table.snapshot(node);
    table.remove(node);
    let moved = times.any(|time| problem.try_seat(table, node, Seat { time, ..seat }));
    if !moved {
        table.restore(held);
    }
    moved
}
