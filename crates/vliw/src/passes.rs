//! The pipeline. One loop in [`crate::job`] gives every pass its timing, its verification, and a
//! name in any failure.

use crate::job::{Job, Outcome};
use crate::{Options, Order};
use vliw_opt as opt;

pub struct Pass {
    pub name: &'static str,
    pub about: &'static str,
    pub(crate) when: fn(&Options) -> bool,
    /// `None` for `inline`, the one pass that sees the whole program.
    pub(crate) run: Option<fn(&mut Job<'_>) -> Outcome>,
}

const fn pass(
    name: &'static str,
    about: &'static str,
    when: fn(&Options) -> bool,
    run: fn(&mut Job<'_>) -> Outcome,
) -> Pass {
    Pass { name, about, when, run: Some(run) }
}

const ALWAYS: fn(&Options) -> bool = |_| true;

#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    pass("ssa", "builds SSA form and promotes stack slots", ALWAYS, |job| job.build_ssa()),
    Pass { name: "inline", about: "inlines small functions and drops unused ones", when: ALWAYS, run: None },
    pass("simplify", "finds what each access touches; folds, numbers and hoists; lowers switches", ALWAYS, |job| job.simplify()),
    pass("unroll", "rotates, unswitches and fully unrolls loops", ALWAYS, |job| job.loop_pass(opt::before_if_conversion)),
    pass("if-convert", "merges blocks into hyperblocks", |options| options.if_convert, |job| job.if_convert()),
    pass("loops", "versions, unrolls and counts loops; shapes addresses", ALWAYS, |job| job.loop_pass(opt::after_if_conversion)),
    pass("layout", "orders blocks by frequency", ALWAYS, |job| job.apply(|function, _| opt::lay_out(function))),
    pass("select", "selects instructions and leaves SSA", ALWAYS, |job| job.select()),
    pass("pipeline", "software-pipelines innermost loops", ALWAYS, |job| job.pipeline()),
    pass("lower-control", "picks and prepares branches", ALWAYS, |job| job.apply(vliw_select::lower_control)),
    pass("move", "moves operations between blocks", |options| options.global_schedule && options.order != Order::After, |job| job.move_code()),
    pass("schedule", "packs wide instructions", |options| options.order != Order::After, |job| job.schedule()),
    pass("allocate", "assigns registers and finishes the frame", ALWAYS, |job| job.allocate()),
    pass("reschedule", "packs what has no schedule yet", ALWAYS, |job| job.reschedule()),
    pass("pad", "adds the idle cycles that latencies across blocks need", ALWAYS, |job| job.apply(vliw_sched::pad)),
    pass("delay", "moves transfers up, past their delay slots", ALWAYS, |job| job.apply(vliw_sched::fill_delay_slots)),
    pass("check", "proves the result legal, and equal to the selected code", |options| options.check, |job| job.check()),
];
