//! A seeded generator of programs that are hard to compile and easy to judge.
//!
//! Every program ends, is fully defined, calls nothing outside itself, and returns from `main` an
//! `i32` checksum that depends on no address, no pointer width and no NaN's bits. Each seed favours
//! its own few types and statements (Groce et al., "Swarm testing", ISSTA 2012).

/// Appends a line, under the current guard.
macro_rules! emit {
    ($generator:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $generator.push_guarded(&line)
    }};
}

/// Appends an operation whose result is a new temporary, and gives its name.
macro_rules! temporary {
    ($generator:expr, $($text:tt)*) => {{
        let operation = format!($($text)*);
        let name = $generator.fresh("t");
        emit!($generator, "{name} = {operation}");
        name
    }};
}

mod calls;
mod compute;
mod control;
mod function;
mod loops;
mod memory;
mod options;
mod pairs;
mod values;

pub use options::options;
pub use pairs::pair_program;

use calls::Callee;
use fastrand::Rng;
use function::Scope;
use vliw_ir::Type;

/// The text of program number `seed`.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let style = Style::new(&mut random);
    let text = format!("; Random program {seed}.\n");
    let (callees, scope) = (Vec::new(), Scope::default());
    let mut generator = Generator { random, style, text, callees, scope };
    for _ in 0..generator.pick(&[0, 0, 1, 1, 2, 3]) {
        generator.add_callee();
    }
    generator.add_main();
    generator.add_globals();
    generator.text
}

/// Adds a statement.
type Statement = fn(&mut Generator);

/// Those that can stand under a guard, each with its greatest weight.
const SIMPLE: [(Statement, usize); 13] = [
    (Generator::arithmetic, 12),
    (Generator::bit_operation, 5),
    (Generator::division, 2),
    (Generator::float_arithmetic, 6),
    (Generator::conversion, 3),
    (Generator::predicate, 4),
    (Generator::shuffle, 3),
    (Generator::load, 6),
    (Generator::store, 6),
    (Generator::recurrence, 4),
    (Generator::pointer_trick, 2),
    (Generator::guarded, 6),
    (Generator::early_exit, 1),
];

const COMPOUND: [(Statement, usize); 7] = [
    (Generator::branch, 6),
    (Generator::counted_loop, 9),
    (Generator::while_loop, 3),
    (Generator::scan_loop, 1),
    (Generator::switch, 2),
    (Generator::tangle, 2),
    (Generator::call, 5),
];

/// What one program favours. A list holds each choice as often as its weight.
struct Style {
    simple: Vec<Statement>,
    compound: Vec<Statement>,
    integers: Vec<Type>,
    floats: Vec<Type>,
}

impl Style {
    fn new(random: &mut Rng) -> Style {
        let mut weigh = |table: &[(Statement, usize)]| {
            let mut list = vec![table[0].0];
            for &(statement, most) in table {
                let weight = if random.u8(..4) == 0 { 0 } else { random.usize(1..=most) };
                list.extend(std::iter::repeat_n(statement, weight));
            }
            list
        };
        let (simple, compound) = (weigh(&SIMPLE), weigh(&COMPOUND));
        let widths =
            [32, 32, 32, 32, 64, 64, 64, 64, 8, 8, 16, 16, 1, random.u8(2..32), random.u8(33..64)];
        let count = random.usize(1..5);
        let integers =
            (0..count).map(|_| Type::Int(widths[random.usize(..widths.len())])).collect();
        let floats = [&[][..], &[Type::F32], &[Type::F64], &[Type::F32, Type::F64]];
        Style { simple, compound, integers, floats: floats[random.usize(..4)].to_vec() }
    }
}

struct Generator {
    random: Rng,
    style: Style,
    text: String,
    /// The functions so far. Each calls only earlier ones and itself.
    callees: Vec<Callee>,
    scope: Scope,
}

impl Generator {
    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choose(&mut self.random, choices)
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.scope.names += 1;
        format!("{prefix}_{}", self.scope.names)
    }

    fn push_guarded(&mut self, line: &str) {
        let guard = self.scope.guard.as_ref().map(|guard| format!("if {guard}: "));
        self.text += &format!("    {}{line}\n", guard.unwrap_or_default());
        self.scope.steps += self.scope.trips;
        self.scope.lines += 1;
    }

    fn label(&mut self, name: &str) {
        self.text += &format!("{name}:\n");
    }

    fn simple_statements(&mut self, most: usize) {
        for _ in 0..self.random.usize(1..=most) {
            choose(&mut self.random, &self.style.simple)(self);
        }
    }

    fn statement(&mut self) {
        if self.scope.has_room() && self.one_in(2 + self.scope.depth) {
            self.scope.depth += 1;
            choose(&mut self.random, &self.style.compound)(self);
            self.scope.depth -= 1;
        } else {
            self.simple_statements(1);
        }
    }

    fn statements(&mut self, most: usize) {
        (0..self.random.usize(1..=most)).for_each(|_| self.statement());
    }
}

fn choose<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
