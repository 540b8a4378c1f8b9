//! Tests the checker by damaging correct output. A mutant that it accepts must still run correctly.

mod edits;

pub use edits::Mutation;

use crate::kernels::{self, Kernel};
use crate::random;
use fastrand::Rng;
use vliw::check::{Cause, check};
use vliw::emit::Image;
use vliw::{Error, MachineOptions, Options, RunOptions, Target};
use vliw_ir::{Function, Module, print_function};

/// Far above what any subject takes. A mutant may never end.
const CYCLE_LIMIT: u64 = 50_000_000;

/// A correctly compiled program, and the selected code of its functions.
pub struct Subject<'a> {
    target: &'a Target,
    /// Its name, machine and options.
    pub title: String,
    references: Vec<Function>,
    output: Module,
    expected: i64,
}

pub enum Verdict {
    Rejected(Cause),
    /// The checker accepted the mutant, and it ran correctly.
    Harmless,
    /// The checker accepted a mutant that went wrong: what happened, and the mutant's text.
    Missed(String),
}

/// Program number `seed` and its options: the kernels in turn for even seeds, else a random one.
fn program(seed: u64, kernels: &[Kernel]) -> (String, String, String) {
    let options = random::options(seed);
    match &kernels[(seed / 2) as usize % kernels.len()] {
        kernel if seed.is_multiple_of(2) => {
            (kernel.path.display().to_string(), kernel.text.clone(), options)
        }
        _ => (format!("seed{seed}.vir"), random::program(seed), options),
    }
}

/// The kernels that suit `target`. The yardstick's take longer to run.
pub fn kernels(target: &Target, with_yardstick: bool) -> Vec<Kernel> {
    let suits = with_yardstick && target.word.bits() == 64;
    let yardstick = suits.then(kernels::yardstick).into_iter().flatten();
    kernels::all().into_iter().chain(yardstick.map(|program| program.0)).collect()
}

impl<'a> Subject<'a> {
    pub fn new(seed: u64, kernels: &[Kernel], target: &'a Target) -> Result<Subject<'a>, Error> {
        let (file, text, pairs) = program(seed, kernels);
        let (program, options) = (vliw::parse(&text, &file, target)?, Options::from_pairs(&pairs)?);
        let compiled = vliw::compile(&program, target, &options)?;
        let expected = vliw_sim::interpret(&compiled.source, &RunOptions::default())?.result;
        let options = Options { stop_after: Some("select".into()), ..options };
        let mut references = vliw::compile(&program, target, &options)?.module.functions;
        let output = compiled.module;
        // A function with a large frame is selected again, so its first selection is no reference.
        references.retain(|reference| {
            let own = output.functions.iter().find(|own| own.symbol == reference.symbol);
            own.is_some_and(|own| check(reference, own, target).is_ok())
        });
        let title = format!("{file} on {} with `{pairs}`", target.name);
        Ok(Subject { target, title, references, output, expected })
    }

    /// `None` if it found no place for such a mutation.
    fn mutate(&self, mutation: Mutation, random: &mut Rng) -> Option<Verdict> {
        let mut references = Vec::from_iter(&self.references);
        random.shuffle(&mut references);
        let (reference, index, mutant) = references.into_iter().find_map(|reference| {
            let functions = &self.output.functions;
            let index = functions.iter().position(|own| own.symbol == reference.symbol)?;
            let mut mutant = functions[index].clone();
            mutation.apply(&mut mutant, self.target, random).map(|()| (reference, index, mutant))
        })?;
        if let Err(error) = check(reference, &mutant, self.target) {
            return Some(Verdict::Rejected(error.cause));
        }
        let mut module = self.output.clone();
        module.functions[index] = mutant;
        let Err(failure) = self.run(&module) else { return Some(Verdict::Harmless) };
        let text =
            |module: &Module| print_function(module, &module.functions[index], Some(self.target));
        let (before, after) = (text(&self.output), text(&module));
        let only = |sign: char, text: &str, other: &str| {
            let lines = text.lines().filter(|line| !other.lines().any(|known| known == *line));
            lines.take(8).map(|line| format!("\n{sign}{line}")).collect::<String>()
        };
        Some(Verdict::Missed(failure + &only('-', &before, &after) + &only('+', &after, &before)))
    }

    fn run(&self, module: &Module) -> Result<(), String> {
        let image = Image::new(module, self.target).map_err(|error| error.to_string())?;
        [false, true].into_iter().try_for_each(|defer_loads| {
            let machine =
                MachineOptions { defer_loads, cycle_limit: CYCLE_LIMIT, ..Default::default() };
            match vliw_sim::simulate(&image, self.target, &RunOptions::default(), &machine) {
                Ok(run) if run.result == self.expected => Ok(()),
                Ok(run) => Err(format!("the result is {}, not {}", run.result, self.expected)),
                Err(fault) => Err(fault.to_string()),
            }
        })
    }

    /// Tries each kind of mutation `rounds` times.
    pub fn trials(&self, seed: u64, rounds: u32) -> Vec<(Mutation, Verdict)> {
        let mut random = Rng::with_seed(seed);
        let kinds = (0..rounds).flat_map(|_| Mutation::ALL);
        kinds.filter_map(|kind| Some((kind, self.mutate(kind, &mut random)?))).collect()
    }
}
