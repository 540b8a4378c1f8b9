//! Charts of a comparison, as inline SVG.

use super::{Axis, Comparison, Metric, Row};
use crate::html::{colour, legend};
use maud::{Markup, html};

const WIDTH: f64 = 440.0;

/// The plot of a sweep: its left, right, top and bottom.
const PLOT: [f64; 4] = [64.0, WIDTH - 30.0, 10.0, 210.0];

/// One metric of `means`, along the first axis, with a line for each value of the second.
pub fn sweep(means: &[&Row], across: &Axis, series: &Axis, metric: Metric) -> Markup {
    let [left, right, top, bottom] = PLOT;
    let most = means.iter().filter_map(|row| row.figures[metric]).fold(0.0, f64::max);
    let step = round_step(most / 5.0).max(1.0);
    let steps = (most / step).ceil();
    let x = |at: usize| {
        (left + (right - left) * (at as f64 + 0.5) / across.values.len() as f64).round()
    };
    let y = |figure: f64| (bottom - (bottom - top) * figure / (steps * step)).round();
    let line = |of: &String| {
        let point = |(at, value): (usize, &String)| {
            let row = means.iter().find(|row| row.variant[0] == *value && row.variant[1] == *of)?;
            row.figures[metric].map(|figure| (x(at), y(figure), figure))
        };
        Vec::from_iter(across.values.iter().enumerate().filter_map(point))
    };
    html! { figure.sweep {
        figcaption { (metric.title()) @if metric.is_summed() { ", sum" } @else { ", geometric mean" } }
        svg width=(WIDTH) height=(bottom + 42.0) role="img" {
            @for tick in (0..=steps as u32).map(|count| f64::from(count) * step) {
                line.rule x1=(left) x2=(right) y1=(y(tick)) y2=(y(tick)) {}
                text x=(left - 6.0) y=(y(tick) + 4.0) text-anchor="end" { (brief(tick)) }
            }
            @for (at, value) in across.values.iter().enumerate() {
                text x=(x(at)) y=(bottom + 16.0) text-anchor="middle" { (value) }
            }
            text x=((left + right) / 2.0) y=(bottom + 35.0) text-anchor="middle" { (across.name) }
            @for (index, points) in series.values.iter().map(line).enumerate() { g.(colour(index)) {
                polyline points=(String::from_iter(points.iter().map(|(x, y, _)| format!("{x},{y} ")))) {}
                @for (x, y, figure) in points {
                    circle cx=(x) cy=(y) r="4" { title { (metric.format(figure)) } }
                }
            } }
        }
    } }
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|own| own * power)
        .find(|&own| own >= least)
        .unwrap_or(10.0 * power)
}

fn brief(figure: f64) -> String {
    match figure {
        1e7.. => format!("{}M", figure / 1e6),
        1e4.. => format!("{}k", figure / 1e3),
        _ => figure.to_string(),
    }
}

/// For size and for speed: a bar for each row that is not a baseline, from a ratio of 1 to its own.
pub fn ratios(comparison: &Comparison) -> Markup {
    let setup = &comparison.setup;
    let is_varied = |row: &&Row| match setup.axes.first() {
        Some(axis) => row.variant[0] != axis.values[0],
        None => row.target != setup.targets[0].name,
    };
    let label = |row: &Row| format!("{} {}", row.target, setup.describe(&row.variant));
    let rows = comparison.useful_means().iter().chain(&comparison.rows).filter(is_varied);
    let mut series: Vec<String> = Vec::new();
    let bars = Vec::from_iter(rows.map(|row| {
        let own = label(row);
        let known = series.iter().position(|other| *other == own);
        let index = known.unwrap_or(series.len());
        series.extend(known.is_none().then_some(own));
        (row, index)
    }));
    let charted = [Metric::MeasuredCycles, Metric::Cycles, Metric::WideInstructions];
    html! {
        (legend(series.iter().cloned()))
        .charts { @for metric in charted { (ratio_bars(&bars, &series, metric)) } }
    }
}

/// The scale is logarithmic, so that half and double are equally long.
fn ratio_bars(bars: &[(&Row, usize)], series: &[String], metric: Metric) -> Markup {
    const BAR: f64 = 13.0;
    const MIDDLE: f64 = 285.0;
    const REACH: f64 = 115.0;
    let known = bars.iter().filter_map(|&(row, index)| Some((row, index, row.ratios[metric]?)));
    let known = Vec::from_iter(known.filter(|bar| bar.2 > 0.0));
    let widest = known.iter().map(|bar| bar.2.ln().abs()).fold(0.1, f64::max);
    let programs = Vec::from_iter(known.chunk_by(|a, b| a.0.program == b.0.program));
    let height = known.len() as f64 * BAR + programs.len() as f64 * BAR / 2.0;
    let mut above = 0;
    let placed = programs.iter().zip(0..).map(|(bars, gaps)| {
        above += bars.len();
        (((above - bars.len()) as f64 + f64::from(gaps) / 2.0) * BAR, bars)
    });
    html! { @if !known.is_empty() { figure.ratios {
        figcaption { (metric.title()) ", ratio (less is better)" }
        svg width=(WIDTH) height=(height) role="img" {
            line.rule x1=(MIDDLE) x2=(MIDDLE) y1="0" y2=(height) {}
            @for (top, bars) in placed {
                text x="0" y=(top + 10.0) { (bars[0].0.program) }
                @for (&(_, index, ratio), place) in bars.iter().zip(0..) {
                    @let (y, length) = (top + f64::from(place) * BAR, (REACH * ratio.ln() / widest).round());
                    rect.(colour(index)) x=(MIDDLE + length.min(0.0)) y=(y + 1.0)
                        width=(length.abs().max(1.0)) height=(BAR - 2.0) { title { (series[index]) } }
                    text x=(MIDDLE + length.max(0.0) + 5.0) y=(y + 10.0) { (format!("{ratio:.2}")) }
                }
            }
        }
    } } }
}
