//! A comparison as one self-contained page.

use super::text::Column;
use super::{Comparison, Metric, Row, charts};
use maud::{Markup, html};

/// A ratio nearer to 1 than this is not coloured.
const NOISE: f64 = 0.005;

const SWEPT: [Metric; 4] =
    [Metric::MeasuredCycles, Metric::Cycles, Metric::WideInstructions, Metric::ExecutedSpillOps];

impl Comparison {
    pub fn html(&self) -> String {
        let axes = Vec::from_iter(self.setup.axes.iter().map(|axis| &*axis.name)).join(" × ");
        let title = format!("Comparison of {}", if axes.is_empty() { "machines" } else { &axes });
        let body = html! {
            h1 { (title) }
            @for note in self.notes() { p.note { (note) } }
            @if self.failures().next().is_some() {
                h2 { "Failures" }
                @for (row, failure) in self.failures() {
                    p.failure {
                        b { (row.program) " on " (row.target) " " (self.setup.describe(&row.variant)) }
                        ": " (failure.message)
                    }
                }
            }
            @for machine in &self.setup.targets { (self.sweeps(&machine.name)) }
            @if !self.useful_means().is_empty() {
                h2 { "Means" }
                (self.html_table(&self.means))
            }
            h2 { "Against " (self.setup.baseline()) }
            (charts::ratios(self))
            h2 { "All figures" }
            (self.html_table(&self.rows))
        };
        crate::html::document(&title, body)
    }

    /// With two axes, a chart for each main metric of `target`'s means.
    fn sweeps(&self, target: &str) -> Markup {
        let [across, series] = &self.setup.axes[..] else { return html! {} };
        let means = Vec::from_iter(self.means.iter().filter(|row| row.target == target));
        let charted = SWEPT
            .into_iter()
            .filter(|&metric| means.iter().any(|row| row.figures[metric] > Some(0.0)));
        html! {
            h2 { (target) ": " (across.name) " against " (series.name) }
            (crate::html::legend(series.values.iter().map(|own| format!("{}={own}", series.name))))
            .charts { @for metric in charted { (charts::sweep(&means, across, series, metric)) } }
        }
    }

    fn html_table(&self, rows: &[Row]) -> Markup {
        let columns = self.columns();
        html! { .scroll { table.figures {
            tr {
                @for name in self.key_names() { th.name { (name) } }
                @for column in &columns { th { (column.title()) } }
            }
            @for row in rows { tr {
                @for name in row.key() { td.name { (name) } }
                @for &column in &columns { td class=[verdict(column, row)] { (column.cell(row)) } }
            } }
        } } }
    }
}

fn verdict(column: Column, row: &Row) -> Option<&'static str> {
    let Column::Ratio(metric) = column else { return None };
    let ratio = row.ratios[metric].filter(|_| metric != Metric::CompileMs)?;
    ((ratio - 1.0).abs() > NOISE).then_some(if ratio < 1.0 { "better" } else { "worse" })
}
