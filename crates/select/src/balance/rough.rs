//! A schedule that knows three kinds of unit and nothing else, and so is quick to make again.

use smallvec::SmallVec;

/// Each kind is a part of the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Narrow,
    Wide,
    Any,
}

/// One instruction, with the cycles that pass before and after its issue.
#[derive(Clone, Copy)]
pub struct Step {
    pub unit: Unit,
    pub before: u32,
    pub after: u32,
}

impl Step {
    pub const fn of(unit: Unit) -> Step {
        Step { unit, before: 0, after: 1 }
    }

    /// The same, where the next step does not wait for it.
    pub fn beside(self) -> Step {
        Step { after: 0, ..self }
    }
}

pub struct Rough {
    /// How many there are of each kind.
    pub units: [u32; 3],
    /// For each operation, the instructions that it becomes, each after the one before.
    pub steps: Vec<SmallVec<[Step; 4]>>,
    /// The operations that each waits for; `None` if it only takes slots, at any time.
    pub inputs: Vec<Option<SmallVec<[usize; 3]>>>,
}

impl Rough {
    pub fn count(&self, unit: Unit) -> usize {
        self.steps.iter().flatten().filter(|step| step.unit == unit).count()
    }

    fn latency(&self, at: usize) -> u32 {
        let steps = self.steps[at].iter().filter(|_| self.inputs[at].is_some());
        steps.map(|step| step.before + step.after).sum()
    }

    fn inputs(&self, at: usize) -> impl Iterator<Item = usize> {
        self.inputs[at].iter().flatten().copied()
    }

    /// For each operation, the longest path from its start to the end.
    fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.steps.len()];
        for at in (0..self.steps.len()).rev() {
            heights[at] += self.latency(at);
            self.inputs(at).for_each(|input| heights[input] = heights[at].max(heights[input]));
        }
        heights
    }

    /// For each operation, the longest path through it.
    pub fn paths(&self) -> Vec<u32> {
        let mut starts = vec![0; self.steps.len()];
        for at in 0..starts.len() {
            starts[at] =
                self.inputs(at).map(|input| starts[input] + self.latency(input)).max().unwrap_or(0);
        }
        starts.iter().zip(self.heights()).map(|(start, height)| start + height).collect()
    }

    /// The cycles of a schedule by height, and the sum of all finishing times, which breaks ties.
    pub fn length(&self) -> (u32, u32) {
        let heights = self.heights();
        let mut order: Vec<usize> = (0..heights.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(heights[at]));
        let (mut rows, mut ends) = (Vec::<[u32; 3]>::new(), vec![0; heights.len()]);
        // For each kind, the first cycle that may have room.
        let mut open = [0; 3];
        for at in order {
            let is_timed = self.inputs[at].is_some();
            let mut time = self.inputs(at).map(|input| ends[input]).max().unwrap_or(0);
            for &Step { unit, before, after } in &self.steps[at] {
                let (kind, ready) = (unit as usize, if is_timed { time + before } else { 0 });
                let is_full = |row: &[u32; 3]| (kind..3).any(|kind| row[kind] >= self.units[kind]);
                let from = open[kind].max(ready as usize);
                let cycle = from + rows.iter().skip(from).take_while(|row| is_full(row)).count();
                open[kind] = if from == open[kind] { cycle } else { open[kind] };
                rows.resize(rows.len().max(cycle + 1), [0; 3]);
                rows[cycle][kind..].iter_mut().for_each(|count| *count += 1);
                time = cycle as u32 + if is_timed { after } else { 1 };
            }
            ends[at] = time;
        }
        (ends.iter().copied().max().unwrap_or(0), ends.iter().sum())
    }
}
