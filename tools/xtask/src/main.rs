//! `cargo xtask`: the project's longer checks and its benchmarks. Each task is a module.

mod allocation;
mod bench;
mod build;
mod corpus;
mod docs;
mod loops;
mod machines;
mod mutate;
mod oracle;
mod package;
mod phase_order;
mod random;
mod referee;
mod scale;
mod speed;
mod tool;
mod usage;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Runs every test program on the referee, and compares results and cycles with the simulator's
    Referee(referee::Args),
    /// Measures the yardstick programs beside GCC
    Bench(bench::Args),
    /// Compares spill strategies, allocators, orders or modes of liveness on the yardstick
    Allocation(allocation::Args),
    /// Counts the yardstick's pipelined loops, and fails if a share is below its goal
    Loops(loops::Args),
    /// Compares compiled random programs with the interpreter
    Random(random::Args),
    /// Compiles and runs other people's programs: libraries, GCC's torture tests and Csmith
    Corpus(corpus::Args),
    /// Checks that compile time and memory grow in step with the size of a function
    Scale(scale::Args),
    /// Times the compiler beside llc, and the simulator beside the referee
    Speed(speed::Args),
    /// Measures scheduling before register allocation against scheduling after it
    PhaseOrder(phase_order::Args),
    /// Runs the commands that the README and the manual show
    Docs(docs::Args),
    /// Installs the last commit from a path, a Git URL and packed crates, and tries each binary
    Package,
    /// Runs the kernels on random machines
    Machines(machines::Args),
    /// Damages correct output, and counts the mutants that the checker rejects
    Mutate(mutate::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Referee(args) => referee::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Allocation(args) => allocation::run(&args),
        Task::Loops(args) => loops::run(&args),
        Task::Random(args) => random::run(&args),
        Task::Corpus(args) => corpus::run(&args),
        Task::Scale(args) => scale::run(&args),
        Task::Speed(args) => speed::run(&args),
        Task::PhaseOrder(args) => phase_order::run(&args),
        Task::Docs(args) => docs::run(&args),
        Task::Package => package::run(),
        Task::Machines(args) => machines::run(&args),
        Task::Mutate(args) => mutate::run(&args),
    }
}
