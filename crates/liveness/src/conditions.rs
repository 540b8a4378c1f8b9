//! The graph of conditions. Each node is partitioned by one compare into the part where that
//! compare holds and the part where it does not.
//!
//! Unlike in Johnson and Schlansker (MICRO-29, 1996), nodes are ordered, newest compare first, and
//! shared (Bryant, 1986). Equal conditions are then one node, whatever logic made them. Every answer
//! is exact unless it takes more than a fixed number of steps; then it errs on the stated side.

use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Not;

/// A set of executions of a block: a node of [`Conditions`], or the complement of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition(u32);

impl Condition {
    pub const ALWAYS: Condition = Condition(0);
    pub const NEVER: Condition = Condition(1);

    fn is_complement(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Node {
    compare: u32,
    /// Never a complement, which keeps the form unique.
    holds: Condition,
    fails: Condition,
}

#[derive(Clone, Debug, Default)]
struct Graph {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Condition>,
    intersections: FxHashMap<(Condition, Condition), Option<Condition>>,
}

impl Graph {
    /// The node of a condition that is neither `ALWAYS` nor `NEVER`.
    fn node(&self, condition: Condition) -> Node {
        let node = self.nodes[condition.0 as usize / 2 - 1];
        let negated = Node { holds: !node.holds, fails: !node.fails, ..node };
        if condition.is_complement() { negated } else { node }
    }

    fn join(&mut self, compare: u32, holds: Condition, fails: Condition) -> Condition {
        if holds == fails {
            return holds;
        }
        if holds.is_complement() {
            return !self.join(compare, !holds, !fails);
        }
        let node = Node { compare, holds, fails };
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Condition(2 * self.nodes.len() as u32)
        })
    }

    /// `steps` also bounds the depth of the recursion.
    fn intersect(&mut self, a: Condition, b: Condition, steps: &mut u32) -> Option<Condition> {
        if let Some(plain) = obvious_intersection(a, b) {
            return Some(plain);
        }
        let key = (a.min(b), a.max(b));
        if let Some(&known) = self.intersections.get(&key) {
            return known;
        }
        *steps = steps.checked_sub(1)?;
        let (x, y) = (self.node(a), self.node(b));
        let compare = x.compare.max(y.compare);
        let parts = |node: Node, whole| {
            if node.compare == compare { (node.holds, node.fails) } else { (whole, whole) }
        };
        let (x, y) = (parts(x, a), parts(y, b));
        let (holds, fails) = (self.intersect(x.0, y.0, steps)?, self.intersect(x.1, y.1, steps)?);
        let both = self.join(compare, holds, fails);
        self.intersections.insert(key, Some(both));
        Some(both)
    }
}

#[inline]
fn obvious_intersection(a: Condition, b: Condition) -> Option<Condition> {
    match (a, b) {
        (Condition::ALWAYS, other) | (other, Condition::ALWAYS) => Some(other),
        (Condition::NEVER, _) | (_, Condition::NEVER) => Some(Condition::NEVER),
        _ if a == b => Some(a),
        _ => (a == !b).then_some(Condition::NEVER),
    }
}

/// The conditions of one block, and their algebra.
#[derive(Clone, Debug)]
pub struct Conditions {
    graph: RefCell<Graph>,
    steps: u32,
}

impl Conditions {
    /// With no `steps`, a condition is related only to itself and its complement.
    pub(crate) fn new(steps: u32) -> Conditions {
        Conditions { graph: RefCell::default(), steps }
    }

    /// A condition of which nothing is known.
    pub(crate) fn unknown(&self) -> Condition {
        let mut graph = self.graph.borrow_mut();
        let compare = graph.nodes.len() as u32;
        graph.nodes.push(Node { compare, holds: Condition::ALWAYS, fails: Condition::NEVER });
        let (node, condition) = (graph.nodes[compare as usize], Condition(2 * (compare + 1)));
        graph.unique.insert(node, condition);
        condition
    }

    /// Exactly `a` and `b`, unless that is too hard.
    #[inline]
    pub(crate) fn and(&self, a: Condition, b: Condition) -> Option<Condition> {
        obvious_intersection(a, b).or_else(|| self.search(a, b))
    }

    fn search(&self, a: Condition, b: Condition) -> Option<Condition> {
        let mut steps = Some(self.steps).filter(|&steps| steps > 0)?;
        let mut graph = self.graph.borrow_mut();
        let both = graph.intersect(a, b, &mut steps);
        if both.is_none() {
            graph.intersections.insert((a.min(b), a.max(b)), None);
        }
        both
    }

    pub(crate) fn or(&self, a: Condition, b: Condition) -> Option<Condition> {
        self.and(!a, !b).map(Not::not)
    }

    pub(crate) fn select(&self, c: Condition, a: Condition, b: Condition) -> Option<Condition> {
        self.or(self.and(c, a)?, self.and(!c, b)?)
    }

    /// True only if `a` and `b` never hold together.
    #[inline]
    pub fn disjoint(&self, a: Condition, b: Condition) -> bool {
        self.and(a, b) == Some(Condition::NEVER)
    }

    /// True only if `b` holds whenever `a` does.
    #[inline]
    pub fn subset(&self, a: Condition, b: Condition) -> bool {
        self.disjoint(a, !b)
    }

    /// Holds at least whenever `a` or `b` does.
    #[inline]
    pub fn union(&self, a: Condition, b: Condition) -> Condition {
        self.or(a, b).unwrap_or(Condition::ALWAYS)
    }

    /// Holds at least whenever both do, and only when `a` does.
    #[inline]
    pub fn intersection(&self, a: Condition, b: Condition) -> Condition {
        self.and(a, b).unwrap_or(a)
    }

    /// Holds at least whenever `a` does and `b` does not, and only when `a` does.
    #[inline]
    pub fn difference(&self, a: Condition, b: Condition) -> Condition {
        self.intersection(a, !b)
    }
}
