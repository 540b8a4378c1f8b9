//! Compiles a program: its functions in parallel, with the same output for any number of threads.

use crate::job::{self, Setback, Shared};
use crate::passes::{PASSES, Pass};
use crate::{Error, Options};
use rayon::prelude::*;
use std::time::{Duration, Instant};
use vliw_emit::Image;
use vliw_ir::{Function, Module, Properties, Symbol, Type};
use vliw_opt::GlobalFacts;
use vliw_report::FunctionReport;
use vliw_target::Target;

/// A program after some or all passes.
pub struct Compiled<'a> {
    pub target: &'a Target,
    pub options: Options,
    /// The program as given, with the runtime linked and `fmuladd` resolved for the target.
    pub source: Module,
    pub module: Module,
    pub functions: Vec<FunctionReport>,
    /// The time of each pass, summed over functions.
    pub times: Vec<(&'static str, Duration)>,
}

impl Compiled<'_> {
    pub fn image(&self) -> Result<Image, Error> {
        Ok(Image::new(&self.module, self.target)?)
    }

    pub fn assembly(&self) -> Result<String, Error> {
        if let Some(pass) = self
            .options
            .stop_after
            .as_ref()
            .filter(|pass| PASSES.last().is_some_and(|last| last.name != *pass))
        {
            return Err(Error::Usage(format!(
                "there is no assembly after `{pass}`; use --emit ir"
            )));
        }
        Ok(vliw_emit::assembly(&self.image()?, self.target))
    }

    /// The program in the `.vir` format.
    pub fn ir(&self) -> String {
        vliw_ir::print(&self.module, Some(self.target))
    }
}

fn position(name: &str) -> Result<usize, Error> {
    let known = || PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>().join(", ");
    PASSES.iter().position(|pass| pass.name == name).ok_or_else(|| {
        Error::Usage(format!("there is no pass `{name}`; the passes are {}", known()))
    })
}

/// Compiles `program`, or as much of the pipeline as `options` asks for.
pub fn compile<'a>(
    program: &Module,
    target: &'a Target,
    options: &Options,
) -> Result<Compiled<'a>, Error> {
    let first =
        options.start_after.as_deref().map_or(Ok(0), |name| position(name).map(|at| at + 1))?;
    let end = options
        .stop_after
        .as_deref()
        .map_or(Ok(PASSES.len()), |name| position(name).map(|at| at + 1))?;
    require_stage(program, first)?;
    let mut source = program.clone();
    if let Some(profile) = options.profile.as_ref().filter(|_| first == 0) {
        profile.apply(&mut source)?;
    }
    crate::custom::bind(&mut source, target)?;
    if first == 0 {
        vliw_ir::link_runtime(&mut source, &[]);
        vliw_opt::align_for_pairs(&mut source, target);
    }
    source
        .functions
        .iter_mut()
        .for_each(|function| vliw_opt::resolve_fmuladd(function, target.fuses(Type::F64)));
    let times = PASSES.iter().map(|pass| (pass.name, Duration::ZERO)).collect();
    let mut compiled = Compiled {
        target,
        options: options.clone(),
        module: source.clone(),
        source,
        functions: Vec::new(),
        times,
    };
    let limits = options.limits(target)?;
    with_threads(options.jobs, || compiled.run_passes(first..end.max(first), &limits))??;
    Ok(compiled)
}

/// Runs `work` on `jobs` threads; for 0, on those that are there.
pub(crate) fn with_threads<T: Send>(
    jobs: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    if jobs == 0 {
        return Ok(work());
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
    Ok(pool
        .map_err(|cause| Error::Usage(format!("cannot start {jobs} threads: {cause}")))?
        .install(work))
}

/// Refuses a function that is not at the stage where the pipeline starts.
fn require_stage(program: &Module, first: usize) -> Result<(), Error> {
    let is_past = |name: &str| position(name).is_ok_and(|at| at < first);
    let stages = [
        (Properties::SELECTED, is_past("select"), "selected"),
        (Properties::ALLOCATED, is_past("allocate"), "allocated"),
    ];
    for function in &program.functions {
        let lacks_ssa =
            first > 0 && !is_past("select") && !function.properties.contains(Properties::SSA);
        let wrong = stages
            .iter()
            .find(|(property, wanted, _)| function.properties.contains(*property) != *wanted);
        if let Some((wanted, state)) =
            wrong.map(|stage| (stage.1, stage.2)).or(lacks_ssa.then_some((true, "in SSA form")))
        {
            let (name, is) =
                (program.name(function.symbol), if wanted { "is not" } else { "is already" });
            return Err(Error::Usage(format!(
                "`{name}` {is} {state}; name the pass that it comes from with --start-after"
            )));
        }
    }
    Ok(())
}

/// A job, or why there is none, with the function as it was.
type Attempt<'a> = Result<job::Job<'a>, (Setback, Box<Function>)>;

/// The largest functions start first, so that no thread is left alone with one. The outcomes are in
/// order of index.
fn run_jobs<'a>(
    shared: &'a Shared<'a>,
    mut functions: Vec<(usize, Function)>,
    passes: &[Pass],
) -> Vec<(usize, Attempt<'a>)> {
    let size = |(_, function): &(usize, Function)| function.op_id_limit();
    let compile = |(index, function): (usize, Function)| {
        (
            index,
            job::run(shared, &function, passes).map_err(|setback| (setback, Box::new(function))),
        )
    };
    functions.sort_by_key(|entry| std::cmp::Reverse(size(entry)));
    // Threads take longer to start than a few small functions take to compile.
    let mut outcomes: Vec<_> = if functions.iter().map(size).sum::<usize>() < 400 {
        functions.into_iter().map(compile).collect()
    } else {
        functions.into_iter().par_bridge().map(compile).collect()
    };
    outcomes.sort_by_key(|outcome| outcome.0);
    outcomes
}

impl Compiled<'_> {
    fn run_passes(
        &mut self,
        range: std::ops::Range<usize>,
        limits: &[Option<u32>],
    ) -> Result<(), Error> {
        let inline = position("inline")?;
        for function in &mut self.module.functions {
            function.noinline |=
                self.options.keep.contains(&self.module.symbols[function.symbol].name);
        }
        self.run_functions(range.start..range.end.min(inline), limits)?;
        if range.contains(&inline) {
            let start = Instant::now();
            let roots: Vec<Symbol> =
                self.options.keep.iter().filter_map(|name| self.module.lookup(name)).collect();
            vliw_opt::inline(&mut self.module);
            vliw_opt::remove_unused(&mut self.module, &roots);
            self.times[inline].1 += start.elapsed();
        }
        self.run_functions(range.start.max(inline + 1)..range.end, limits)
    }

    /// Runs a stretch of passes on every function. A function that turns out to need a runtime
    /// routine waits for the next round, in which the routine is compiled too.
    fn run_functions(
        &mut self,
        range: std::ops::Range<usize>,
        limits: &[Option<u32>],
    ) -> Result<(), Error> {
        let Some(passes): Option<&[Pass]> =
            PASSES.get(range.clone()).filter(|passes| !passes.is_empty())
        else {
            return Ok(());
        };
        let mut waiting: Vec<(usize, Function)> =
            std::mem::take(&mut self.module.functions).into_iter().enumerate().collect();
        let (mut done, mut count) = (Vec::new(), waiting.len());
        while !waiting.is_empty() {
            let shared = Shared {
                module: &self.module,
                globals: GlobalFacts::new(&self.module),
                target: self.target,
                options: &self.options,
                limits,
            };
            let mut routines = Vec::new();
            for (index, outcome) in run_jobs(&shared, std::mem::take(&mut waiting), passes) {
                match outcome {
                    Ok(job) => {
                        self.times[range.clone()]
                            .iter_mut()
                            .zip(job.times)
                            .for_each(|(total, time)| total.1 += time);
                        done.push((index, job.function, job.report));
                    }
                    Err((Setback::Routine(name), function)) => {
                        routines.push(name);
                        waiting.push((index, *function));
                    }
                    Err((Setback::Failed(error), _)) => return Err(error),
                    Err((Setback::Retry, _)) => unreachable!("a job retries by itself"),
                }
            }
            let defined =
                done.iter().map(|entry| &entry.1).chain(waiting.iter().map(|entry| &entry.1));
            let defined: Vec<Symbol> = defined.map(|function| function.symbol).collect();
            for routine in self.link_routines(&routines, &defined) {
                waiting.push((count, routine));
                count += 1;
            }
        }
        done.sort_by_key(|entry| entry.0);
        (self.module.functions, self.functions) =
            done.into_iter().map(|(_, function, report)| (function, report)).unzip();
        Ok(())
    }

    /// The routines called `names`, and what they call, unless already `defined`; in SSA form.
    fn link_routines(&mut self, names: &[String], defined: &[Symbol]) -> Vec<Function> {
        if names.is_empty() {
            return Vec::new();
        }
        let pointer = self.module.pointer;
        self.module.functions =
            defined.iter().map(|&symbol| Function::new(symbol, pointer, &[], &[])).collect();
        vliw_ir::link_runtime(
            &mut self.module,
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let mut routines = std::mem::take(&mut self.module.functions).split_off(defined.len());
        routines.iter_mut().for_each(vliw_opt::build_ssa);
        routines
    }
}
