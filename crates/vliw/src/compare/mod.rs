//! Experiments: every program on every machine in every variant, in parallel.
//!
//! Each run is held against the interpreter. What goes wrong in one cell is recorded in its row,
//! and the others go on.

mod programs;
mod variants;

pub use programs::Program;
pub use variants::parse_axis;

use crate::compile::with_threads;
use crate::{Error, MachineOptions, Options, RunOptions, Target, compile, load, machines};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::panic::{AssertUnwindSafe, catch_unwind};
use variants::Variant;
use vliw_ir::Module;
use vliw_report::{Axis, Comparison, Failure, Figures, Machine, Row, RunReport, Setup};

/// What `vliw compare` does.
///
/// ```
/// use vliw::report::Metric;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("square.vir");
/// # std::fs::write(&path, "func main() -> i32 {\n x = mul 7, 7\n return x\n}").unwrap();
/// let experiment = vliw::Experiment {
///     programs: vliw::Program::each_of(&[path], &Default::default())?,
///     axes: vec![vliw::parse_axis("allocator=briggs,pbqp")?],
///     ..Default::default()
/// };
/// let comparison = experiment.run(|_, _| {})?;
/// assert_eq!(comparison.rows[1].result, Some(49));
/// assert_eq!(comparison.rows[1].ratios[Metric::Cycles], Some(1.0));
/// # Ok::<(), vliw::Error>(())
/// ```
#[derive(Clone)]
pub struct Experiment {
    pub programs: Vec<Program>,
    /// Built-in names or paths.
    pub targets: Vec<String>,
    /// `PATH=VALUE` for each field that is overridden in every description.
    pub fields: Vec<String>,
    /// Each names an option of [`Options::set`], or else a field of the description.
    pub axes: Vec<Axis>,
    /// What no axis changes.
    pub options: Options,
    /// A program without `main` is only compiled. One without another entry fails.
    pub run: RunOptions,
    pub machine: MachineOptions,
}

/// No programs yet, on the default machine, with the two classic orders and pipelining on and off.
impl Default for Experiment {
    fn default() -> Experiment {
        let axis = |name: &str, values: [&str; 2]| Axis {
            name: name.into(),
            values: values.map(Into::into).to_vec(),
        };
        Experiment {
            programs: Vec::new(),
            targets: vec![vliw_targets::DEFAULT.into()],
            fields: Vec::new(),
            axes: vec![axis("order", ["before", "after"]), axis("pipeline", ["on", "off"])],
            options: Options::default(),
            run: RunOptions::default(),
            machine: MachineOptions::default(),
        }
    }
}

impl Experiment {
    /// Calls `progress` with each finished row and the number of all rows. Fails only if the
    /// experiment itself makes no sense.
    pub fn run(&self, progress: impl Fn(&Row, usize) + Sync) -> Result<Comparison, Error> {
        let (setup, variants) = (self.setup()?, self.variants()?);
        let count = self.programs.len() * variants.len();
        let rows_of = |program: &Program| {
            let modules = read_for_each_width(program, &variants);
            let finish = |variant| {
                let row = self.row(program, &modules, variant);
                progress(&row, count);
                row
            };
            variants.par_iter().with_max_len(1).map(finish).collect::<Vec<Row>>()
        };
        let all = || self.programs.par_iter().with_max_len(1).flat_map_iter(rows_of).collect();
        Ok(Comparison::new(setup, with_threads(self.options.jobs, all)?))
    }

    fn row(&self, program: &Program, modules: &[Reading<'_>], variant: &Variant<'_>) -> Row {
        let mut row = Row {
            program: program.name.clone(),
            target: variant.target_name.into(),
            variant: variant.values.clone(),
            ..Row::default()
        };
        let attempt = || {
            let target = variant.target.as_ref().map_err(failure)?;
            let own = modules.iter().find(|reading| reading.0.word == target.word);
            let module = own.expect("it was read for each width").1.as_ref().map_err(failure)?;
            self.measure(module, target, &variant.options, &mut row).map_err(|own| failure(&own))
        };
        let panicked = |_| Err(Failure { message: "internal error".into(), status: 70 });
        row.failure = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(panicked).err();
        row
    }

    /// Leaves `row` alone unless all goes well, so that no figure stems from wrong code.
    fn measure(
        &self,
        module: &Module,
        target: &Target,
        options: &Options,
        row: &mut Row,
    ) -> Result<(), Error> {
        let compiled = compile(module, target, options)?;
        let (image, time) = (compiled.image()?, compiled.times.iter().map(|pass| pass.1).sum());
        let mut figures = Figures::of_code(&compiled.functions, &image, time);
        if compiled.should_run(&self.run) {
            let run = compiled.run_image(&image, &self.run, &self.machine)?;
            figures.add_run(&RunReport::new(&compiled.functions, &image, &run));
            row.result = Some(run.result);
        }
        row.figures = figures;
        Ok(())
    }

    fn setup(&self) -> Result<Setup, Error> {
        let mut versions = vec![concat!("vliw ", env!("CARGO_PKG_VERSION")).to_owned()];
        let mut files = self.programs.iter().flat_map(|program| &program.files);
        if files.any(|file| file.extension().is_some_and(|extension| extension == "c")) {
            versions.extend(vliw_llvm::clang_version());
        }
        let machine = |name: &String| {
            let sha256 = format!("{:x}", Sha256::digest(machines::whole_text(name)?));
            Ok(Machine { name: name.clone(), sha256 })
        };
        let targets = self.targets.iter().map(machine).collect::<Result<_, Error>>()?;
        let mut pairs = self.options.pairs();
        // A varied limit on one file leaves those on other files in force.
        pairs.retain(|(name, value)| {
            (*name == "registers" && value != "all")
                || self.axes.iter().all(|axis| axis.name != *name)
        });
        pairs.extend(self.options.profile.as_ref().map(|_| ("profile", "given".into())));
        pairs.push(("entry", self.run.entry.clone()));
        pairs.extend(self.machine.measure.clone().map(|name| ("measure", name)));
        let options = pairs.iter().map(|(name, value)| format!("{name}={value}"));
        let options = options.chain(self.fields.iter().cloned()).collect();
        Ok(Setup { versions, targets, options, axes: self.axes.clone() })
    }
}

/// A program as read for a machine, which serves all whose pointers are as wide.
type Reading<'a> = (&'a Target, Result<Module, Error>);

fn read_for_each_width<'a>(program: &Program, variants: &'a [Variant<'_>]) -> Vec<Reading<'a>> {
    let mut readings: Vec<Reading<'a>> = Vec::new();
    for target in variants.iter().flat_map(|variant| &variant.target) {
        if readings.iter().all(|reading| reading.0.word != target.word) {
            readings.push((target, load(&program.files, target, &program.c)));
        }
    }
    readings
}

fn failure(error: &Error) -> Failure {
    Failure { message: error.to_string(), status: error.status() }
}
