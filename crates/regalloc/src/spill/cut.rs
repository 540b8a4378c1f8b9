//! A minimum cut, by augmenting along a tree of shortest paths (after Edmonds and Karp).

use vliw_ir::{EntityRef, Groups};

/// Past this many trees the cut is the one nearest the sinks, whatever it costs.
const MOST_PHASES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Vertex(usize);

impl EntityRef for Vertex {
    fn new(index: usize) -> Vertex {
        Vertex(index)
    }

    fn index(self) -> usize {
        self.0
    }
}

/// A flow network with one source. Arc `n ^ 1` is the reverse of arc `n`.
pub(super) struct Network {
    vertices: usize,
    /// The head of each arc, and what more it can carry.
    arcs: Vec<(usize, f32)>,
    /// The arcs out of the source.
    feeds: Vec<(usize, f32)>,
    pub sinks: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    None,
    Sink,
    Arc(usize),
}

impl Network {
    pub fn new(vertices: usize) -> Network {
        Network { vertices, arcs: Vec::new(), feeds: Vec::new(), sinks: Vec::new() }
    }

    /// Adds an arc from a vertex, or else from the source.
    pub fn add(&mut self, from: Option<usize>, to: usize, capacity: f32) {
        match from {
            Some(from) => self.arcs.extend([(to, capacity), (from, 0.0)]),
            None => self.feeds.push((to, capacity)),
        }
    }

    /// For each vertex, whether it is on the sinks' side of the cheapest cut that is nearest them.
    /// Some cut must be finite.
    pub fn cut(mut self) -> Vec<bool> {
        let pairs: Vec<_> =
            self.arcs.iter().enumerate().map(|(arc, &(head, _))| (Vertex(head), arc)).collect();
        let into = Groups::new(&pairs);
        let mut ways = Vec::new();
        let finished = (0..MOST_PHASES).any(|_| {
            ways = self.ways(&into, |_, room| room > 0.0);
            !self.augment(&ways)
        });
        if !finished {
            ways = self.ways(&into, |arc, room| arc % 2 == 0 && room.is_infinite());
        }
        ways.into_iter().map(|way| way != Way::None).collect()
    }

    /// For each vertex, the first arc of a shortest path to a sink along `usable` arcs.
    fn ways(&self, into: &Groups<Vertex, usize>, usable: impl Fn(usize, f32) -> bool) -> Vec<Way> {
        let (mut ways, mut queue) = (vec![Way::None; self.vertices], self.sinks.clone());
        queue.iter().for_each(|&sink| ways[sink] = Way::Sink);
        let mut next = 0;
        while let Some(&vertex) = queue.get(next) {
            next += 1;
            for &arc in &into[Vertex(vertex)] {
                let tail = self.arcs[arc ^ 1].0;
                if ways[tail] == Way::None && usable(arc, self.arcs[arc].1) {
                    ways[tail] = Way::Arc(arc);
                    queue.push(tail);
                }
            }
        }
        ways
    }

    /// Returns whether the source still reached a sink.
    fn augment(&mut self, ways: &[Way]) -> bool {
        let (mut reached, mut path) = (false, Vec::new());
        for (start, room) in
            self.feeds.iter_mut().filter(|feed| ways[feed.0] != Way::None && feed.1 > 0.0)
        {
            reached = true;
            let (mut vertex, mut flow) = (*start, *room);
            path.clear();
            while let (Way::Arc(arc), true) = (ways[vertex], flow > 0.0) {
                path.push(arc);
                (vertex, flow) = (self.arcs[arc].0, flow.min(self.arcs[arc].1));
            }
            *room -= flow;
            for &arc in &path {
                self.arcs[arc].1 -= flow;
                self.arcs[arc ^ 1].1 += flow;
            }
        }
        reached
    }
}
