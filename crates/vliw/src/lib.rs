//! A retargetable back end for VLIW and EPIC machines.
//!
//! ```
//! let target = vliw::load_target("itanium")?;
//! let source = "func main() -> i32 {\n x = mul 6, 7\n return x\n}";
//! let program = vliw::parse(source, "answer.vir", &target)?;
//! let compiled = vliw::compile(&program, &target, &vliw::Options::default())?;
//! assert!(compiled.assembly()?.contains("main"));
//! let run = compiled.run(&Default::default(), &Default::default())?;
//! assert_eq!(run.result, 42);
//! # Ok::<(), vliw::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | load a machine | [`load_target`], [`load_target_with`] |
//! | read a program | [`parse`], [`load`]; or build one with [`ir::Builder`] |
//! | compile it | [`compile()`] and [`Options`]; [`PASSES`] is the whole pipeline |
//! | print, run or draw the result | [`Compiled`] |
//! | compare strategies or machines | [`Experiment`] |
//! | plug in a strategy | [`sched::Scheduler`], [`regalloc::Allocator`] |
//!
//! `examples/` has a whole program for the less obvious of these.

mod compare;
mod compile;
mod conformance;
mod custom;
mod error;
mod input;
mod job;
mod machines;
mod options;
mod passes;
mod profile;
mod run;
mod views;

pub use compare::{Experiment, Program, parse_axis};
pub use compile::{Compiled, compile};
pub use conformance::{Conformance, check_target};
pub use error::Error;
pub use input::{load, parse};
pub use machines::{load_target, load_target_with, new_description};
pub use options::{Options, Order};
pub use passes::{PASSES, Pass};
pub use profile::Profile;
pub use views::GraphKind;
pub use vliw_llvm::COptions;
pub use vliw_sim::{MachineOptions, Run, RunOptions};
pub use vliw_target::Target;
pub use {
    vliw_check as check, vliw_deps as deps, vliw_emit as emit, vliw_ir as ir,
    vliw_liveness as liveness, vliw_modulo as modulo, vliw_regalloc as regalloc,
    vliw_report as report, vliw_sched as sched, vliw_sim as sim, vliw_target as target,
    vliw_targets as targets,
};

/// The manual's examples are tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
