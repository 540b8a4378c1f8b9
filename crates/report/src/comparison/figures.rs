//! What is measured of one compilation and its run.

use crate::{FunctionReport, RunReport};
use serde::{Serialize, Serializer};
use std::ops::{Index, IndexMut};
use std::time::Duration;
use strum::{EnumCount, IntoEnumIterator};
use vliw_emit::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    WideInstructions,
    Spills,
    Fills,
    ExecutedSpillOps,
    Cycles,
    MeasuredCycles,
    OperationsPerCycle,
    /// The time of all passes, summed over functions. Reading the input is not counted.
    CompileMs,
}

impl Metric {
    /// Whether it is often zero, so that programs are summed where others have a geometric mean.
    pub fn is_summed(self) -> bool {
        matches!(self, Metric::Spills | Metric::Fills | Metric::ExecutedSpillOps)
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Metric::WideInstructions => "wide instructions",
            Metric::Spills => "spills",
            Metric::Fills => "fills",
            Metric::ExecutedSpillOps => "executed spill ops",
            Metric::Cycles => "cycles",
            Metric::MeasuredCycles => "measured cycles",
            Metric::OperationsPerCycle => "ops per cycle",
            Metric::CompileMs => "compile ms",
        }
    }

    /// Whether tables for people give its ratio. CSV and JSON give all.
    pub(super) fn shows_ratio(self) -> bool {
        !matches!(self, Metric::Spills | Metric::Fills | Metric::OperationsPerCycle)
    }

    pub(super) fn format(self, figure: f64) -> String {
        match self {
            Metric::OperationsPerCycle | Metric::CompileMs => format!("{figure:.2}"),
            _ => format!("{figure:.0}"),
        }
    }
}

/// A number for each [`Metric`] that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures([Option<f64>; Metric::COUNT]);

impl Figures {
    /// What is known without a run.
    pub fn of_code(functions: &[FunctionReport], image: &Image, time: Duration) -> Figures {
        let mut figures = Figures::default();
        let (spills, fills) = crate::run::spills_and_fills(functions);
        figures[Metric::WideInstructions] = Some(crate::run::wide_instructions(image) as f64);
        figures[Metric::Spills] = Some(spills.into());
        figures[Metric::Fills] = Some(fills.into());
        figures[Metric::CompileMs] = Some(time.as_micros() as f64 / 1e3);
        figures
    }

    pub fn add_run(&mut self, run: &RunReport) {
        self[Metric::ExecutedSpillOps] = Some(run.executed_spill_ops as f64);
        self[Metric::Cycles] = Some(run.cycles as f64);
        self[Metric::MeasuredCycles] = Some(run.measured_cycles as f64).filter(|&own| own > 0.0);
        self[Metric::OperationsPerCycle] = Some(run.operations as f64 / run.cycles.max(1) as f64);
    }

    fn from_fn(figure: impl Fn(Metric) -> Option<f64>) -> Figures {
        let mut figures = Figures::default();
        Metric::iter().for_each(|metric| figures[metric] = figure(metric));
        figures
    }

    pub(super) fn over(&self, base: &Figures) -> Figures {
        Figures::from_fn(|metric| Some(self[metric]? / base[metric].filter(|&own| own > 0.0)?))
    }

    pub(super) fn mean(all: &[Figures]) -> Figures {
        Figures::from_fn(|metric| {
            match Vec::from_iter(all.iter().filter_map(|own| own[metric]))[..] {
                [] => None,
                [only] => Some(only),
                ref known if metric.is_summed() => Some(known.iter().sum()),
                ref known => {
                    Some((known.iter().map(|own| own.ln()).sum::<f64>() / known.len() as f64).exp())
                }
            }
        })
    }
}

impl Index<Metric> for Figures {
    type Output = Option<f64>;

    fn index(&self, metric: Metric) -> &Option<f64> {
        &self.0[metric as usize]
    }
}

impl IndexMut<Metric> for Figures {
    fn index_mut(&mut self, metric: Metric) -> &mut Option<f64> {
        &mut self.0[metric as usize]
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Number {
            Whole(u64),
            Real(f64),
        }
        let number = |own: f64| {
            if own.fract() == 0.0 { Number::Whole(own as u64) } else { Number::Real(own) }
        };
        let entry = |metric| (<&str>::from(metric), self[metric].map(number));
        serializer.collect_map(Metric::iter().map(entry))
    }
}
