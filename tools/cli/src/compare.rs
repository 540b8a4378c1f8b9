//! `vliw compare`.

use crate::arguments::{Common, Execution};
use crate::output;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use vliw::report::Comparison;
use vliw::{Error, Experiment, Program};

#[derive(Args)]
pub struct Compare {
    /// .vir, .ll or .c files, or folders of them; each file is a program
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Link all the files into one program instead
    #[arg(long)]
    link: bool,
    /// A built-in machine or the path of a RON file; may be repeated
    #[arg(short, long, default_value = vliw::targets::DEFAULT, value_name = "T")]
    target: Vec<String>,
    /// Try each value of an option or of a field of the description; may be repeated
    /// [default: order=before,after and pipeline=on,off]
    #[arg(long, value_name = "NAME=A,B")]
    vary: Vec<String>,
    /// What to print
    #[arg(long, default_value = "table")]
    format: Format,
    /// Also write a page with charts
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    execution: Execution,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

impl Compare {
    pub fn execute(&self) -> Result<(), Error> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        let comparison = self.experiment()?.run(|row, count| {
            bar.set_length(count as u64);
            bar.set_message(row.program.clone());
            bar.inc(1);
        })?;
        bar.finish_and_clear();
        output::print(match self.format {
            Format::Table => comparison.to_string(),
            Format::Csv => comparison.csv(),
            Format::Json => serde_json::json!(comparison).to_string() + "\n",
        })?;
        self.html.iter().try_for_each(|path| output::replace(path, &comparison.html()))?;
        report_failures(&comparison)
    }

    fn experiment(&self) -> Result<Experiment, Error> {
        let (files, c) = (&self.files, &self.common.c_options());
        let programs =
            if self.link { vec![Program::all_of(files, c)?] } else { Program::each_of(files, c)? };
        let mut axes =
            self.vary.iter().map(|own| vliw::parse_axis(own)).collect::<Result<Vec<_>, _>>()?;
        if axes.is_empty() {
            axes = Experiment::default().axes;
            axes.retain(|axis| !self.common.chooses(&axis.name));
        }
        let (run, machine) = self.execution.options()?;
        let (targets, fields) = (self.target.clone(), self.common.set.clone());
        Ok(Experiment {
            programs,
            targets,
            fields,
            axes,
            options: self.common.options()?,
            run,
            machine,
        })
    }
}

fn report_failures(comparison: &Comparison) -> Result<(), Error> {
    let failures = Vec::from_iter(comparison.failures());
    let alike = failures.chunk_by(|(a, first), (b, second)| {
        (&a.program, &a.target, &first.message) == (&b.program, &b.target, &second.message)
    });
    for run in alike {
        let (row, failure) = run[0];
        let variant = comparison.setup.describe(&row.variant);
        let more =
            if run.len() > 1 { format!(" and {} more", run.len() - 1) } else { String::new() };
        eprintln!("{} on {} {variant}{more}: {}", row.program, row.target, failure.message);
    }
    let Some(status) = comparison.failures().map(|own| own.1.status).max() else { return Ok(()) };
    Err(Error::Cells { failed: comparison.failures().count(), all: comparison.rows.len(), status })
}
