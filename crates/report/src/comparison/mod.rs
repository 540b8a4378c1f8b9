//! The results of an experiment: a row for each program, machine and variant, and their means.
//!
//! A row's ratios are to its baseline: the row with the first value of the first axis and all else
//! equal. Means cover the same programs in every variant of a machine, so they can be compared.

mod charts;
mod figures;
mod html;
mod text;

pub use figures::{Figures, Metric};

use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use strum::IntoEnumIterator;

/// An option or a field of the description, and the values that it takes in turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Machine {
    /// A built-in name or a path.
    pub name: String,
    /// Of the description's text, before any field is overridden.
    pub sha256: String,
}

/// What it takes to repeat an experiment.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Setup {
    pub versions: Vec<String>,
    pub targets: Vec<Machine>,
    /// `name=value` for each option and field that is the same in every row.
    pub options: Vec<String>,
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    pub program: String,
    pub target: String,
    /// A value of each axis.
    pub variant: Vec<String>,
    /// What the program returned, if it was run.
    pub result: Option<i64>,
    #[serde(flatten)]
    pub figures: Figures,
    /// Filled in by [`Comparison::new`].
    pub ratios: Figures,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub message: String,
    /// The exit status that `vliw run` would have had.
    pub status: u8,
}

/// `Display` gives the table, and `Serialize` the JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub setup: Setup,
    pub rows: Vec<Row>,
    /// For each machine and variant: geometric means, but sums of what [`Metric::is_summed`].
    pub means: Vec<Row>,
}

impl Comparison {
    pub fn new(setup: Setup, mut rows: Vec<Row>) -> Comparison {
        let mut means = Vec::new();
        for machine in &setup.targets {
            means.extend(summarise(rows.iter().filter(|row| row.target == machine.name).collect()));
        }
        setup.set_ratios(&mut rows);
        setup.set_ratios(&mut means);
        Comparison { setup, rows, means }
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Row, &Failure)> {
        self.rows.iter().filter_map(|row| Some((row, row.failure.as_ref()?)))
    }

    /// The metrics that some row has.
    fn metrics(&self) -> Vec<Metric> {
        let is_known = |&metric: &Metric| self.rows.iter().any(|row| row.figures[metric].is_some());
        Metric::iter().filter(is_known).collect()
    }

    /// The names of the columns that [`Row::key`] fills.
    fn key_names(&self) -> impl Iterator<Item = &str> {
        ["program", "target"].into_iter().chain(self.setup.axes.iter().map(|axis| &*axis.name))
    }

    /// The means that say more than the rows do.
    fn useful_means(&self) -> &[Row] {
        let is_single = self.rows.iter().all(|row| row.program == self.rows[0].program);
        if is_single { &[] } else { &self.means }
    }
}

impl Row {
    fn key(&self) -> impl Iterator<Item = &str> {
        [&self.program, &self.target].into_iter().chain(&self.variant).map(String::as_str)
    }
}

impl Setup {
    /// As in `order=after pipeline=on`.
    pub fn describe(&self, variant: &[String]) -> String {
        let pairs = self.axes.iter().zip(variant);
        Vec::from_iter(pairs.map(|(axis, value)| format!("{}={value}", axis.name))).join(" ")
    }

    /// What ratios are relative to.
    fn baseline(&self) -> String {
        match self.axes.first() {
            Some(axis) => format!("{}={}", axis.name, axis.values[0]),
            None => self.targets.iter().take(1).map(|machine| machine.name.as_str()).collect(),
        }
    }

    fn set_ratios(&self, rows: &mut [Row]) {
        let owned = |row: &Row| Vec::from_iter(row.key().map(str::to_owned));
        let figures = BTreeMap::from_iter(rows.iter().map(|row| (owned(row), row.figures)));
        for row in rows {
            let mut key = owned(row);
            match self.axes.first() {
                Some(axis) => key[2].clone_from(&axis.values[0]),
                None => key[1].clone_from(&self.targets[0].name),
            }
            row.ratios = figures.get(&key).map(|base| row.figures.over(base)).unwrap_or_default();
        }
    }
}

/// The means of one machine's rows. A variant in which everything failed has none; a program that
/// failed in any other variant is left out of all.
fn summarise(rows: Vec<&Row>) -> Vec<Row> {
    let mut variants: Vec<&[String]> = Vec::new();
    for row in &rows {
        let works = |other: &&Row| other.variant == row.variant && other.failure.is_none();
        if !variants.contains(&&*row.variant) && rows.iter().any(works) {
            variants.push(&row.variant);
        }
    }
    let failed =
        rows.iter().filter(|row| row.failure.is_some() && variants.contains(&&*row.variant));
    let failed = BTreeSet::from_iter(failed.map(|row| &row.program));
    let mean = |variant: &[String]| {
        let own =
            rows.iter().filter(|row| row.variant == variant && !failed.contains(&row.program));
        let own = Vec::from_iter(own.map(|row| row.figures));
        (!own.is_empty()).then(|| Row {
            program: format!("mean of {}", own.len()),
            target: rows[0].target.clone(),
            variant: variant.to_vec(),
            figures: Figures::mean(&own),
            ..Row::default()
        })
    };
    variants.iter().copied().filter_map(mean).collect()
}
