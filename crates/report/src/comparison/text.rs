//! A comparison as a table for a terminal, and as CSV.

use super::{Comparison, Metric, Row, Setup};
use comfy_table::CellAlignment;
use std::fmt;
use strum::IntoEnumIterator;

impl Comparison {
    /// The titles and cells of the columns of figures: each metric, and some ratios.
    pub(super) fn columns(&self) -> Vec<Column> {
        let both = |metric: Metric| {
            let ratio = metric.shows_ratio().then_some(Column::Ratio(metric));
            [Column::Figure(metric)].into_iter().chain(ratio)
        };
        self.metrics().into_iter().flat_map(both).collect()
    }

    /// A line for each row and each mean, with all that is needed to repeat it.
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = || Metric::iter().map(<&str>::from);
        let mut header = Vec::from_iter(self.key_names().chain(["result"]).map(text));
        header.extend(names().map(text));
        header.extend(names().map(|name| format!("{name}_ratio")));
        header.extend(["failure", "options", "description_sha256", "versions"].map(text));
        let rows = self.rows.iter().chain(self.useful_means()).map(|row| self.record(row));
        for record in [header].into_iter().chain(rows) {
            writer.write_record(record).expect("every record is as long as the header");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes all")).into_owned()
    }

    fn record(&self, row: &Row) -> Vec<String> {
        let Setup { targets, options, versions, .. } = &self.setup;
        let mut record = Vec::from_iter(row.key().map(text));
        record.push(row.result.map(|result| result.to_string()).unwrap_or_default());
        for figures in [&row.figures, &row.ratios] {
            let rounded = |own: f64| ((own * 1e4).round() / 1e4).to_string();
            record.extend(Metric::iter().map(|own| figures[own].map(rounded).unwrap_or_default()));
        }
        let failure = row.failure.as_ref().map_or("", |failure| &failure.message);
        let machine = targets.iter().find(|machine| machine.name == row.target);
        let hash = machine.map_or("", |machine| &machine.sha256);
        record.extend([failure, &options.join(" "), hash, &versions.join("; ")].map(text));
        record
    }

    /// How to read the table, and what it takes to repeat it.
    pub(super) fn notes(&self) -> Vec<String> {
        let setup = &self.setup;
        let mut notes = vec![format!("Ratios are to {}, all else being equal.", setup.baseline())];
        if !self.useful_means().is_empty() {
            notes.push(
                "Means are geometric; spills, fills and executed spill ops are summed.".into(),
            );
        }
        if self.rows.iter().any(|row| row.result.is_none() && row.failure.is_none()) {
            notes.push("A program without its entry function is compiled but not run.".into());
        }
        notes.push(format!("Options: {}", setup.options.join(" ")));
        notes.extend(
            setup.targets.iter().map(|own| format!("{}: SHA-256 {}", own.name, own.sha256)),
        );
        notes.push(setup.versions.join("; "));
        notes
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula || cell.starts_with(['\t', '\r']) { format!("'{cell}") } else { cell.into() }
}

#[derive(Clone, Copy)]
pub(super) enum Column {
    Figure(Metric),
    Ratio(Metric),
}

impl Column {
    pub fn title(self) -> &'static str {
        match self {
            Column::Figure(metric) => metric.title(),
            Column::Ratio(_) => "ratio",
        }
    }

    pub fn cell(self, row: &Row) -> String {
        let known = match self {
            Column::Figure(metric) => row.figures[metric].map(|figure| metric.format(figure)),
            Column::Ratio(metric) => row.ratios[metric].map(|ratio| format!("{ratio:.2}")),
        };
        let has_failed = row.failure.is_some() && matches!(self, Column::Figure(_));
        known.unwrap_or_else(|| if has_failed { "failed" } else { "-" }.into())
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let titles = columns.iter().map(|column| column.title().replacen(' ', "\n", 1));
        let mut table =
            crate::table(Vec::from_iter(self.key_names().map(Into::into).chain(titles)));
        for row in self.rows.iter().chain(self.useful_means()) {
            let cells = columns.iter().map(|column| column.cell(row));
            table.add_row(row.key().map(str::to_owned).chain(cells));
        }
        for column in table.column_iter_mut().skip(self.key_names().count()) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        writeln!(f, "{}\n\n{}", table.trim_fmt(), self.notes().join("\n"))
    }
}
