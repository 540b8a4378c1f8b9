//! Chooses a register for each node in turn.
//!
//! First comes one that removes a copy (Briggs's biased colouring). Otherwise it is one that is paid
//! for, that no waiting neighbour wishes for, and that has been idle longest, so that a scheduler
//! finds few false dependences.

use crate::{Colouring, Node, Price, Problem};
use vliw_ir::{EntityRef, Groups, Reg};
use vliw_target::RegSet;

/// References to a register that are this many operations apart seldom hold each other up.
const FAR_APART: u32 = 24;

pub(super) fn select(problem: Problem<'_>, order: impl Iterator<Item = Node>) -> Colouring {
    let mut selector = Selector::new(problem);
    order.for_each(|node| selector.colour(node));
    Colouring { registers: selector.registers, optimal: false }
}

/// The other end of a copy.
#[derive(Clone, Copy)]
enum Partner {
    Node(Node),
    Machine(Reg),
}

struct Selector<'a> {
    problem: Problem<'a>,
    registers: Vec<Option<Reg>>,
    /// The most frequent first.
    partners: Groups<Node, Partner>,
    /// For a node that has no register yet, the one that would remove a copy.
    wish: Vec<Option<Reg>>,
    paid: Vec<Reg>,
    unpaid: Vec<(Reg, Price)>,
    /// Where in `paid` the next search begins.
    cursor: usize,
    /// By register, the first and last operation of its latest holder.
    latest: Vec<Option<(u32, u32)>>,
}

impl<'a> Selector<'a> {
    fn new(problem: Problem<'a>) -> Selector<'a> {
        let (graph, palette) = (problem.graph, &problem.palette.registers);
        let mut links: Vec<_> = graph
            .wishes
            .iter()
            .map(|&(node, reg, weight)| (weight, node, Partner::Machine(reg)))
            .collect();
        for &(a, b, weight) in &graph.copies {
            links.extend([(weight, a, Partner::Node(b)), (weight, b, Partner::Node(a))]);
        }
        links.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut wish = vec![None; graph.nodes.len()];
        for &(_, node, partner) in links.iter().rev() {
            if let Partner::Machine(reg) = partner
                && graph.nodes[node].allowed.contains(reg)
            {
                wish[node.index()] = Some(reg);
            }
        }
        let links: Vec<_> = links.into_iter().map(|(_, node, partner)| (node, partner)).collect();
        let free = palette.partition_point(|&(_, price)| price == Price::Free);
        Selector {
            problem,
            registers: vec![None; graph.nodes.len()],
            partners: Groups::new(&links),
            wish,
            paid: palette[..free].iter().map(|&(reg, _)| reg).collect(),
            unpaid: palette[free..].to_vec(),
            cursor: 0,
            latest: vec![None; palette.iter().map(|(reg, _)| reg.index() + 1).max().unwrap_or(0)],
        }
    }

    fn colour(&mut self, node: Node) {
        let graph = self.problem.graph;
        let data = &graph.nodes[node];
        let (mut free, mut wished) = (data.allowed, RegSet::default());
        for other in graph.neighbours(node) {
            match (self.registers[other.index()], self.wish[other.index()]) {
                (Some(reg), _) => free.remove(reg),
                (None, Some(reg)) => wished.insert(reg),
                (None, None) => {}
            }
        }
        if data.paired {
            free = graph.pairable(node, free, &self.registers);
        }
        let chosen = self.removes_copy(node, &free).or_else(|| {
            let shared = self.shared_with_partners(node, free - wished);
            self.idle(node, &shared).or_else(|| self.idle(node, &free))
        });
        let Some(reg) =
            chosen.or_else(|| self.open(&free, Price::Save)).or_else(|| free.iter().next())
        else {
            return;
        };
        self.registers[node.index()] = Some(reg);
        if let Some(latest) = self.latest.get_mut(reg.index()) {
            *latest = Some((data.first, data.last));
        }
        for &partner in &self.partners[node] {
            if let Partner::Node(other) = partner
                && graph.nodes[other].allowed.contains(reg)
            {
                self.wish[other.index()].get_or_insert(reg);
            }
        }
    }

    fn removes_copy(&self, node: Node, free: &RegSet) -> Option<Reg> {
        let partners = self.partners[node].iter();
        let held = partners.clone().filter_map(|&partner| match partner {
            Partner::Node(other) => self.registers[other.index()],
            Partner::Machine(reg) => Some(reg),
        });
        let hoped_for = partners.filter_map(|&partner| match partner {
            Partner::Node(other) => self.wish[other.index()],
            Partner::Machine(_) => None,
        });
        held.chain(hoped_for).find(|&reg| free.contains(reg))
    }

    /// Those of `free` that the most frequent waiting partner could take too, if there are any.
    fn shared_with_partners(&self, node: Node, free: RegSet) -> RegSet {
        let shared = self.partners[node].iter().find_map(|&partner| match partner {
            Partner::Node(other) if self.registers[other.index()].is_none() => {
                Some(free & self.problem.graph.nodes[other].allowed)
                    .filter(|shared| !shared.is_empty())
            }
            _ => None,
        });
        shared.unwrap_or(free)
    }

    /// A register of `free` that costs nothing, or at most a larger window.
    fn idle(&mut self, node: Node, free: &RegSet) -> Option<Reg> {
        let data = &self.problem.graph.nodes[node];
        let mut best: Option<(u32, usize)> = None;
        for index in (self.cursor..self.paid.len())
            .chain(0..self.cursor)
            .filter(|&index| free.contains(self.paid[index]))
        {
            let gap = |(first, last): (u32, u32)| {
                data.first.saturating_sub(last).max(first.saturating_sub(data.last))
            };
            let distance = self.latest[self.paid[index].index()].map_or(FAR_APART, gap);
            best = best.filter(|best| best.0 >= distance).or(Some((distance, index)));
            if distance >= FAR_APART {
                break;
            }
        }
        if best.is_none_or(|(distance, _)| distance < FAR_APART && data.awaits_schedule)
            && let Some(reg) = self.open(free, Price::Window)
        {
            return Some(reg);
        }
        let (_, index) = best?;
        self.cursor = index + 1;
        Some(self.paid[index])
    }

    /// Starts using the cheapest register of `free` that nothing uses yet.
    fn open(&mut self, free: &RegSet, most: Price) -> Option<Reg> {
        let index =
            self.unpaid.iter().position(|&(reg, price)| price <= most && free.contains(reg))?;
        let (reg, _) = self.unpaid.remove(index);
        self.paid.push(reg);
        Some(reg)
    }
}
