//! The costs of an edge. No edge needs a table of its own until a reduction makes one.

use std::sync::Arc;

/// Infinite for what is forbidden, and negative for a gain.
pub type Cost = f32;

#[derive(Clone, Debug)]
pub enum Matrix {
    /// This cost if both ends take the same option, unless that is option 0.
    Same(Cost),
    /// A row for each option of the first end. Edges can share one table.
    Dense(Arc<Dense>),
}

#[derive(Clone, Debug)]
pub struct Dense {
    pub(crate) columns: usize,
    pub(crate) costs: Vec<Cost>,
}

impl Dense {
    pub fn new(rows: usize, columns: usize, mut cost: impl FnMut(usize, usize) -> Cost) -> Dense {
        let mut costs = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|row| costs.extend((0..columns).map(|column| cost(row, column))));
        Dense { columns, costs }
    }

    /// Moves what depends on one end alone into that end's costs. Returns whether anything is left.
    pub(crate) fn normalise(&mut self, first: &mut [Cost], second: &mut [Cost]) -> bool {
        self.drain(first, second, (self.columns, 1));
        self.drain(second, first, (1, self.columns));
        let matters = |(row, own): (&[Cost], &Cost)| {
            own.is_finite()
                && row.iter().zip(&*second).any(|(&cost, other)| other.is_finite() && cost != 0.0)
        };
        self.costs.chunks(self.columns).zip(&*first).any(matters)
    }

    fn drain(
        &mut self,
        own: &mut [Cost],
        other: &[Cost],
        (own_stride, other_stride): (usize, usize),
    ) {
        let open: Vec<usize> = (0..other.len())
            .filter(|&option| other[option].is_finite())
            .map(|option| option * other_stride)
            .collect();
        for (option, own) in own.iter_mut().enumerate().filter(|(_, cost)| cost.is_finite()) {
            let line = &mut self.costs[option * own_stride..];
            let least = open.iter().map(|&cell| line[cell]).fold(Cost::INFINITY, Cost::min);
            *own += least;
            if least.is_finite() {
                open.iter().for_each(|&cell| line[cell] -= least);
            }
        }
    }
}

impl Matrix {
    #[inline]
    pub fn cost(&self, row: usize, column: usize) -> Cost {
        match self {
            Matrix::Same(cost) if row == column && row != 0 => *cost,
            Matrix::Same(_) => 0.0,
            Matrix::Dense(dense) => dense.costs[row * dense.columns + column],
        }
    }

    /// Whether it costs nothing as long as the ends differ, and gains nothing otherwise.
    pub(crate) fn only_repels(&self) -> bool {
        matches!(self, Matrix::Same(cost) if *cost >= 0.0)
    }
}

/// A matrix seen from one end, the near one.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub matrix: &'a Matrix,
    pub near_is_first: bool,
}

impl View<'_> {
    #[inline]
    pub fn cost(&self, near: usize, far: usize) -> Cost {
        if self.near_is_first { self.matrix.cost(near, far) } else { self.matrix.cost(far, near) }
    }

    /// Adds to each near option what it costs when the far end takes `far`.
    pub fn add_given(&self, far: usize, near: &mut [Cost]) {
        match self.matrix {
            Matrix::Same(_) => {
                near.get_mut(far).into_iter().for_each(|cost| *cost += self.cost(far, far))
            }
            Matrix::Dense(_) => {
                (0..).zip(near).for_each(|(option, cost)| *cost += self.cost(option, far))
            }
        }
    }

    /// Adds to each near option the least that the far end and this edge then cost.
    pub fn add_least(&self, far: &[Cost], near: &mut [Cost]) {
        let &Matrix::Same(same) = self.matrix else {
            for (option, cost) in near.iter_mut().enumerate() {
                *cost += (0..)
                    .zip(far)
                    .map(|(other, own)| own + self.cost(option, other))
                    .fold(Cost::INFINITY, Cost::min);
            }
            return;
        };
        let best = cheapest(far, 0);
        let second = least(&far[..best]).min(least(&far[best + 1..]));
        // Only option 0 and the far end's best differ from the rest, so the loop needs no test.
        let least_for = |option: usize| {
            let same =
                far.get(option).map_or(Cost::INFINITY, |own| own + self.cost(option, option));
            same.min(if option == best { second } else { far[best] })
        };
        let special =
            [0, best].map(|option| near.get(option).map(|cost| (option, cost + least_for(option))));
        let (shared, beyond) = near.split_at_mut(far.len().min(near.len()));
        shared.iter_mut().zip(far).for_each(|(cost, own)| *cost += far[best].min(own + same));
        beyond.iter_mut().for_each(|cost| *cost += far[best]);
        special.into_iter().flatten().for_each(|(option, cost)| near[option] = cost);
    }
}

/// Eight at a time, which the compiler can vectorise.
fn least(costs: &[Cost]) -> Cost {
    let less = |a: Cost, b: Cost| if b < a { b } else { a };
    let (chunks, rest) = costs.as_chunks::<8>();
    let lanes = chunks.iter().fold([Cost::INFINITY; 8], |lanes, chunk| {
        std::array::from_fn(|lane| less(lanes[lane], chunk[lane]))
    });
    lanes.iter().chain(rest).copied().fold(Cost::INFINITY, less)
}

/// The first option of least cost, searching from `start` round.
pub(crate) fn cheapest(costs: &[Cost], start: usize) -> usize {
    let least = least(costs);
    (start..costs.len()).chain(0..start).find(|&option| costs[option] == least).unwrap_or(0)
}
