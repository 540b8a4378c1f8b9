//! The compilation of one function: runs passes from the table, and starts again with a more modest
//! plan when a later pass finds that an earlier one asked for too much.

use crate::passes::Pass;
use crate::{Error, Options, Order};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use vliw_ir::{BlockId, EntityRef, Function, Module, SourceError, Symbol};
use vliw_liveness::{Liveness, Mode};
use vliw_opt::{self as opt, GlobalFacts};
use vliw_regalloc as regalloc;
use vliw_report::FunctionReport;
use vliw_target::Target;

/// What all functions of a program share.
pub struct Shared<'a> {
    /// Its symbols and globals; the functions are being compiled.
    pub module: &'a Module,
    pub globals: GlobalFacts,
    pub target: &'a Target,
    pub options: &'a Options,
    pub limits: &'a [Option<u32>],
}

/// Why a pass could not finish.
pub enum Setback {
    /// The function needs this runtime routine, which is not linked yet.
    Routine(String),
    /// The plan has been made more modest.
    Retry,
    Failed(Error),
}

pub type Outcome = Result<(), Setback>;

/// What earlier attempts have shown not to work.
#[derive(Clone, Default)]
struct Lessons {
    large_frame: bool,
    no_speculation: bool,
    no_pipelining: bool,
    /// Operations stay in their blocks, and branches stay branches.
    no_motion: bool,
    crowded: Vec<BlockId>,
    /// The checker rejected the result, so it now runs after every pass to name the guilty one.
    check_each: bool,
}

pub struct Job<'a> {
    shared: &'a Shared<'a>,
    pub function: Function,
    pub report: FunctionReport,
    /// For each pass that was asked for.
    pub times: Vec<Duration>,
    lessons: Lessons,
    /// The selected code, for the checker.
    reference: Option<Function>,
    /// The blocks that allocation made shorter, in order.
    changed: Vec<BlockId>,
}

/// Runs `passes` on a copy of `function`.
pub fn run<'a>(
    shared: &'a Shared<'a>,
    function: &Function,
    passes: &[Pass],
) -> Result<Job<'a>, Setback> {
    let report = FunctionReport {
        name: shared.module.name(function.symbol).to_owned(),
        source: function.source.clone(),
        ..FunctionReport::default()
    };
    let times = vec![Duration::ZERO; passes.len()];
    let mut job = Job {
        shared,
        function: function.clone(),
        report,
        times,
        lessons: Lessons::default(),
        reference: None,
        changed: Vec::new(),
    };
    loop {
        match passes.iter().enumerate().try_for_each(|(index, pass)| job.step(index, pass)) {
            Ok(()) => return Ok(job),
            Err(Setback::Retry) => {
                (job.function, job.reference, job.changed) = (function.clone(), None, Vec::new());
            }
            Err(setback) => return Err(setback),
        }
    }
}

impl Job<'_> {
    fn step(&mut self, index: usize, pass: &Pass) -> Outcome {
        let Some(run) = pass.run.filter(|_| (pass.when)(self.shared.options)) else {
            return Ok(());
        };
        let start = Instant::now();
        let outcome = catch_unwind(AssertUnwindSafe(|| run(self)));
        self.times[index] += start.elapsed();
        outcome.unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(self.internal(pass.name, message.unwrap_or("it panicked")))
        })?;
        if let Some(reference) = self.reference.as_ref().filter(|_| self.lessons.check_each) {
            vliw_check::check_unfinished(reference, &self.function, self.shared.target)
                .map_err(|error| self.internal(pass.name, error))?;
        }
        match self.shared.options.verify_each.then(|| vliw_ir::verify_function(&self.function)) {
            Some(Err(error)) => Err(self.internal(pass.name, error)),
            _ => Ok(()),
        }
    }

    fn internal(&self, pass: &str, message: impl ToString) -> Setback {
        Setback::Failed(Error::Internal {
            pass: pass.into(),
            function: Some(self.report.name.clone()),
            message: message.to_string(),
        })
    }

    /// The function asks for something that the machine or the options rule out.
    fn refuse(&self, line: u32, cause: impl std::fmt::Display) -> Setback {
        let line = [line]
            .into_iter()
            .chain(self.function.ops().map(|op| op.line))
            .find(|&line| line > 0)
            .unwrap_or(1);
        Setback::Failed(
            SourceError::new(
                &self.function.source,
                line,
                format!("in `{}`: {cause}", self.report.name),
            )
            .into(),
        )
    }

    pub fn apply(&mut self, pass: impl FnOnce(&mut Function, &Target)) -> Outcome {
        pass(&mut self.function, self.shared.target);
        Ok(())
    }

    pub fn build_ssa(&mut self) -> Outcome {
        opt::build_ssa(&mut self.function);
        Ok(())
    }

    pub fn simplify(&mut self) -> Outcome {
        opt::optimise(&mut self.function, &self.shared.globals, self.shared.target);
        Ok(())
    }

    /// How many registers of each file may be used.
    fn budgets(&self) -> Vec<u32> {
        let all = self.shared.target.files.values().map(|file| file.allocatable.len() as u32);
        all.zip(self.shared.limits)
            .map(|(all, limit)| limit.map_or(all, |limit| limit.min(all)))
            .collect()
    }

    pub fn loop_pass(
        &mut self,
        pass: fn(&mut Function, &Target, &opt::LoopOptions<'_>),
    ) -> Outcome {
        let Shared { target, options, limits, ref globals, .. } = *self.shared;
        let registers: Vec<_> = target
            .files
            .keys()
            .zip(limits)
            .filter(|_| options.pressure_aware)
            .filter_map(|(file, limit)| Some((file, (*limit)?)))
            .collect();
        pass(
            &mut self.function,
            target,
            &opt::LoopOptions { pipeline: options.pipeline, registers: &registers, globals },
        );
        Ok(())
    }

    pub fn if_convert(&mut self) -> Outcome {
        if self.lessons.no_motion { Ok(()) } else { self.apply(opt::if_convert) }
    }

    pub fn select(&mut self) -> Outcome {
        let (missing, module, own) = (OnceLock::new(), self.shared.module, self.function.symbol);
        let budgets = self.budgets();
        let routine = |name: &str| -> Option<Symbol> {
            let found =
                module.lookup(name).filter(|_| vliw_select::RUNTIME_ROUTINES.contains(&name));
            if found.is_none() && vliw_select::RUNTIME_ROUTINES.contains(&name) {
                _ = missing.set(name.to_owned());
            }
            found.filter(|&symbol| symbol != own)
        };
        let options = vliw_select::Options {
            routine: &routine,
            large_frame: self.lessons.large_frame,
            budgets: self.shared.options.pressure_aware.then_some(&budgets),
        };
        let outcome = vliw_select::select(&mut self.function, self.shared.target, options);
        outcome.map_err(|lack| {
            missing.into_inner().map_or_else(|| self.refuse(lack.line, &lack), Setback::Routine)
        })
    }

    fn speculates(&self) -> bool {
        !self.lessons.no_speculation
    }

    pub fn pipeline(&mut self) -> Outcome {
        self.reference = self.shared.options.check.then(|| self.function.clone());
        let Shared { target, options, .. } = *self.shared;
        let options = vliw_modulo::Options {
            enabled: options.pipeline && !self.lessons.no_pipelining,
            speculate: self.speculates(),
            percolates: options.global_schedule && options.order != Order::After && self.may_move(),
            profiled: options.profile.is_some(),
            budgets: &self.budgets(),
            crowded: &self.lessons.crowded,
        };
        self.report.loops = vliw_modulo::pipeline(&mut self.function, target, options);
        Ok(())
    }

    /// Moved operations lengthen lifetimes, which a machine that is short of registers cannot afford.
    fn may_move(&self) -> bool {
        const AMPLE: u32 = 24;
        let Shared { target, options, .. } = *self.shared;
        let has_room = !options.pressure_aware || self.budgets()[target.general().index()] >= AMPLE;
        has_room && !self.lessons.no_motion
    }

    pub fn move_code(&mut self) -> Outcome {
        if self.may_move() {
            let speculate = self.speculates();
            vliw_sched::move_code(&mut self.function, self.shared.target, speculate);
        }
        Ok(())
    }

    fn run_scheduler(&mut self, pressure_limits: &[u32], speculate: bool) {
        let Shared { target, options, .. } = *self.shared;
        let liveness = Liveness::new(&self.function, target, Mode::FirstDefExact);
        let options = vliw_sched::Options {
            scheduler: options.scheduler,
            pressure_limits,
            speculate: speculate && options.global_schedule,
            crosses_calls: options.global_schedule
                && options.registers.is_empty()
                && target.window.is_some(),
        };
        vliw_sched::schedule(&mut self.function, target, &liveness, options, &self.changed);
    }

    pub fn schedule(&mut self) -> Outcome {
        let limited =
            self.budgets().into_iter().filter(|_| self.shared.options.order == Order::Both);
        let pressure_limits: Vec<u32> = limited.map(|count| count - count / 8).collect();
        self.run_scheduler(&pressure_limits, self.speculates());
        Ok(())
    }

    pub fn allocate(&mut self) -> Outcome {
        let Shared { target, options, limits, .. } = *self.shared;
        let stats = regalloc::allocate(&mut self.function, target, &options.allocation(limits))
            .map_err(|error| self.learn(error))?;
        self.changed =
            if options.order == Order::Both { stats.shortened.clone() } else { Vec::new() };
        self.report.allocation = stats;
        Ok(())
    }

    /// Makes the plan more modest, if it was the plan that left too few registers.
    fn learn(&mut self, error: regalloc::Error) -> Setback {
        let lessons = &mut self.lessons;
        let is_new = match error {
            regalloc::Error::Kernel { block, .. } => {
                lessons.crowded.push(block);
                lessons.crowded.iter().filter(|&&known| known == block).count() < 8
            }
            regalloc::Error::Speculation { .. } => {
                !std::mem::replace(&mut lessons.no_speculation, true)
            }
            regalloc::Error::LargeFrame { .. } => {
                !std::mem::replace(&mut lessons.large_frame, true)
            }
            regalloc::Error::TooFewRegisters { .. } => {
                !std::mem::replace(&mut lessons.no_pipelining, true)
            }
            regalloc::Error::NoInstruction { .. } => false,
        };
        if is_new { Setback::Retry } else { self.refuse(0, error) }
    }

    pub fn reschedule(&mut self) -> Outcome {
        let is_done = self.changed.is_empty()
            && self.function.layout.iter().all(|&block| self.function.blocks[block].is_scheduled());
        if !is_done {
            self.run_scheduler(&[], self.speculates());
        }
        self.function.properties |= vliw_ir::Properties::SCHEDULED;
        Ok(())
    }

    /// Code that cannot be proved is never emitted: simpler code, with a shorter proof, replaces it.
    fn simplify_plan(&mut self) -> Option<Setback> {
        let Lessons { no_pipelining, no_motion, .. } = &mut self.lessons;
        let was_pipelined = self.report.loops.iter().any(|own| own.outcome.is_ok());
        let (lesson, what) = match was_pipelined && !*no_pipelining {
            true => (no_pipelining, "pipelining"),
            false => (no_motion, "if-conversion and motion between blocks"),
        };
        self.report.unproved.push(what);
        (!std::mem::replace(lesson, true)).then_some(Setback::Retry)
    }

    pub fn check(&mut self) -> Outcome {
        // Code that was read in after selection has nothing to be held against.
        let Some(reference) = self.reference.take() else { return Ok(()) };
        match vliw_check::check(&reference, &self.function, self.shared.target) {
            Ok(()) => Ok(()),
            Err(error) if error.cause == vliw_check::Cause::TooComplex => {
                Err(self.simplify_plan().unwrap_or_else(|| self.internal("check", error)))
            }
            Err(error) if self.lessons.check_each => Err(self.internal("pad", error)),
            Err(_) => {
                self.lessons.check_each = true;
                Err(Setback::Retry)
            }
        }
    }
}
