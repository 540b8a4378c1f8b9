//! What each location holds. A store can be rolled back to explore another path, and it remembers
//! every state that it has been in (the fat nodes of Driscoll et al., 1989).

use super::Term;
use cranelift_entity::entity_impl;
use vliw_ir::{EntityRef, Groups};

/// A register, variable, spill slot or ghost variable of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(u32);
entity_impl!(Location);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Reference,
    Output,
}

/// A state of a store.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    depth: u32,
    time: u32,
}

pub struct Store {
    side: Side,
    now: Vec<Term>,
    /// What each write of the present path replaced.
    trail: Vec<(Location, Term)>,
    /// Every change, with its time.
    history: Vec<(Location, (u32, Term))>,
}

/// The past states of a store.
pub struct History {
    side: Side,
    changes: Groups<Location, (u32, Term)>,
}

impl Store {
    /// A store in which each location holds its entry value.
    pub fn new(side: Side, locations: usize) -> Store {
        let now = (0..locations).map(|index| Term::Entry(side, Location::new(index))).collect();
        Store { side, now, trail: Vec::new(), history: Vec::new() }
    }

    pub fn add_location(&mut self) -> Location {
        let location = Location::new(self.now.len());
        self.now.push(Term::Entry(self.side, location));
        location
    }

    #[inline]
    pub fn get(&self, location: Location) -> Term {
        self.now[location.index()]
    }

    #[inline]
    pub fn set(&mut self, location: Location, term: Term) {
        let old = self.get(location);
        if old != term {
            self.trail.push((location, old));
            self.change(location, term);
        }
    }

    fn change(&mut self, location: Location, term: Term) {
        self.now[location.index()] = term;
        self.history.push((location, (self.history.len() as u32, term)));
    }

    pub fn mark(&self) -> Mark {
        Mark { depth: self.trail.len() as u32, time: self.history.len() as u32 }
    }

    /// Returns to a state of the present path, and forgets the path beyond it.
    pub fn roll_back(&mut self, mark: Mark) {
        for index in (mark.depth as usize..self.trail.len()).rev() {
            let (location, old) = self.trail[index];
            self.change(location, old);
        }
        self.trail.truncate(mark.depth as usize);
    }

    /// Returns to a state of the present path by further writes, so that later marks stay valid.
    pub fn revert(&mut self, mark: Mark) {
        for index in (mark.depth as usize..self.trail.len()).rev() {
            let (location, old) = self.trail[index];
            self.set(location, old);
        }
    }

    pub fn history(&self) -> History {
        History { side: self.side, changes: Groups::new(&self.history) }
    }
}

impl History {
    pub fn get(&self, location: Location, mark: Mark) -> Term {
        let changes = &self.changes[location];
        let earlier = &changes[..changes.partition_point(|change| change.0 < mark.time)];
        earlier.last().map_or(Term::Entry(self.side, location), |change| change.1)
    }
}
