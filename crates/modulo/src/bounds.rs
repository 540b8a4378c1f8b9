//! Lower bounds on the initiation interval, from resources and from recurrences (Rau, 1994).

use crate::Bottleneck;
use petgraph::graph::DiGraph;
use vliw_deps::{Edge, Graph, Kind, Node};
use vliw_ir::{EntityRef, MachineNames, Op, Operand};
use vliw_target::{Issue, Request, Target};

/// The bound from units and ports. The last request is the back edge, which limits the formats of
/// its cycle. Every set of units gives a bound (Hall's condition); unions of two classes are tried.
pub fn resource_bound(issue: &Issue, requests: &[Request]) -> (u32, Bottleneck) {
    let mut own: Vec<u32> =
        requests.iter().map(|request| issue.classes[request.class].units).collect();
    own.sort_unstable();
    own.dedup();
    let all = own.iter().fold(0, |all, units| all | units);
    let mut sets: Vec<u32> =
        own.iter().flat_map(|a| own.iter().map(move |b| a | b)).chain([all]).collect();
    sets.extend(
        sets.clone()
            .iter()
            .map(|set| set | issue.classes[requests[requests.len() - 1].class].units),
    );
    sets.sort_by_key(|set| (set.count_ones(), *set));
    sets.dedup();
    let by_units = sets.into_iter().map(|set| unit_bound(issue, requests, set));
    let by_ports = (0..issue.port_names.len()).map(|port| port_bound(issue, requests, port));
    let busiest = requests
        .iter()
        .map(|request| &issue.classes[request.class])
        .map(|class| class.busy.len() as u32 + class.delay_slots + 1)
        .max()
        .unwrap_or(1);
    let (bound, demand, what) = by_ports
        .chain(by_units)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .expect("there is a set of units");
    let name = match what {
        Scarce::Port(port) => format!("port `{}`", issue.port_names[port]),
        Scarce::Units(set) => {
            let units = issue.units.iter().filter(|(id, _)| set >> id.index() & 1 != 0);
            format!(
                "units {}",
                units.map(|(_, unit)| unit.name.as_str()).collect::<Vec<_>>().join(" ")
            )
        }
    };
    (bound.max(busiest), Bottleneck::Resource { name, demand })
}

enum Scarce {
    Port(usize),
    Units(u32),
}

fn unit_bound(issue: &Issue, requests: &[Request], set: u32) -> (u32, u32, Scarce) {
    let demand =
        requests.iter().filter(|request| issue.classes[request.class].units & !set == 0).count()
            as u32;
    let back = requests[requests.len() - 1].class;
    let (mut usual, mut last) = (1, 0);
    for format in &issue.formats {
        let room = (format.units & set).count_ones().min(issue.most_operations);
        usual = usual.max(room);
        last = last.max(if format.issues(back) { room } else { 0 });
    }
    let inner = requests[..requests.len() - 1]
        .iter()
        .fold(0, |units, request| units | issue.classes[request.class].units);
    let elsewhere = issue
        .formats
        .iter()
        .map(|format| (format.units & set & inner).count_ones())
        .max()
        .unwrap_or(1);
    (
        1 + demand.saturating_sub(last).div_ceil(usual.min(elsewhere).max(1)),
        demand,
        Scarce::Units(set),
    )
}

fn port_bound(issue: &Issue, requests: &[Request], port: usize) -> (u32, u32, Scarce) {
    let taken = |request: &Request| {
        issue.classes[request.class]
            .busy
            .iter()
            .chain([&request.ports])
            .map(|ports| u32::from(ports[port]))
            .sum::<u32>()
    };
    let mut literals: Vec<(Operand, u8)> =
        requests.iter().flat_map(|request| request.literals.iter().copied()).collect();
    literals.sort_unstable();
    literals.dedup();
    let for_literals =
        literals.iter().map(|literal| u32::from(literal.1) * u32::from(issue.literal_ports[port]));
    let demand = requests.iter().map(taken).chain(for_literals).sum::<u32>();
    (demand.div_ceil(issue.capacity[port].max(1).into()), demand, Scarce::Port(port))
}

pub fn weight(edge: &Edge, ii: u32) -> i64 {
    i64::from(edge.latency.near.min(edge.latency.far)) - i64::from(ii) * i64::from(edge.distance)
}

/// The earliest time of each node at `ii` (Bellman and Ford), or a cycle that is too long for it.
pub fn earliest_times(graph: &Graph, ii: u32) -> Result<Vec<u32>, Vec<Edge>> {
    let mut times = vec![0i64; graph.len()];
    let mut causes: Vec<Option<Edge>> = vec![None; graph.len()];
    loop {
        let mut changed = false;
        for edge in graph.edges() {
            let time = times[edge.from.index()] + weight(edge, ii);
            if time > times[edge.to.index()] {
                (times[edge.to.index()], causes[edge.to.index()]) = (time, Some(*edge));
                changed |= edge.to <= edge.from;
            }
        }
        if !changed {
            return Ok(times.into_iter().map(|time| time as u32).collect());
        }
        if let Some(cycle) = cycle_among(&causes) {
            return Err(cycle);
        }
    }
}

/// A cycle of causes, which is always one of positive weight.
fn cycle_among(causes: &[Option<Edge>]) -> Option<Vec<Edge>> {
    let mut walks = vec![usize::MAX; causes.len()];
    (0..causes.len()).find_map(|start| {
        let mut node = start;
        while walks[node] == usize::MAX {
            walks[node] = start;
            node = causes[node]?.from.index();
        }
        let first = causes[node].filter(|_| walks[node] == start)?;
        let mut cycle: Vec<Edge> = std::iter::successors(Some(first), |edge| {
            causes[edge.from.index()].filter(|_| edge.from.index() != node)
        })
        .collect();
        cycle.reverse();
        Some(cycle)
    })
}

/// The bound from recurrences, and the cycle that sets it if it is above 1.
pub fn recurrence_bound(graph: &Graph) -> (u32, Vec<Edge>) {
    let (mut ii, mut critical) = (1, Vec::new());
    while let Err(cycle) = earliest_times(graph, ii) {
        let (latency, distance) = span(&cycle);
        (ii, critical) = (latency.div_ceil(distance), cycle);
    }
    (ii, critical)
}

fn span(cycle: &[Edge]) -> (u32, u32) {
    (
        cycle.iter().map(|edge| weight(edge, 0) as u32).sum(),
        cycle.iter().map(|edge| edge.distance).sum(),
    )
}

pub fn describe(target: &Target, ops: &[Op], cycle: &[Edge]) -> Bottleneck {
    let name = |op: &Op| {
        op.instr()
            .map_or(op.opcode.name(), |id| target.instr_name(id))
            .split("__")
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let operations =
        cycle.iter().map(|edge| &ops[edge.from.index()]).map(|op| (name(op), op.line)).collect();
    let (latency, distance) = span(cycle);
    Bottleneck::Recurrence {
        operations,
        latency,
        distance,
        through_memory: cycle.iter().any(|edge| edge.kind == Kind::Memory),
    }
}

/// The strongly connected components, each before those that depend on it.
pub fn components(graph: &Graph) -> Vec<Vec<Node>> {
    let mut plain = DiGraph::<(), ()>::with_capacity(graph.len(), 0);
    graph.nodes().for_each(|_| _ = plain.add_node(()));
    plain.extend_with_edges(graph.edges().map(|edge| (edge.from.as_u32(), edge.to.as_u32())));
    let found = petgraph::algo::kosaraju_scc(&plain).into_iter().rev();
    found
        .map(|component| component.into_iter().map(|node| Node::new(node.index())).collect())
        .collect()
}
