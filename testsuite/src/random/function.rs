//! A function's variables, and the code that starts and ends it. Every variable is assigned at the
//! start, so any flow of control in between is defined.

use super::Generator;
use super::loops::Loop;
use super::memory::{Array, STATE};
use vliw_ir::Type;

/// Roughly how many operations a function may execute before it stops getting loops and calls.
pub const STEP_BUDGET: u64 = 3000;
const DEEPEST: u32 = 4;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

/// What is known at the point where code is being added.
#[derive(Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub arrays: Vec<Array>,
    /// Slots and globals that hold one value.
    pub cells: Vec<Variable>,
    pub loops: Vec<Loop>,
    /// Labels further on that may be jumped to.
    pub exits: Vec<String>,
    /// `p` or `!p`.
    pub guard: Option<String>,
    pub depth: u32,
    /// At most how often this point is reached in one call.
    pub trips: u64,
    /// At most how many operations the code so far executes in one call.
    pub steps: u64,
    pub lines: usize,
    /// The number of lines after which no compound statement starts.
    line_budget: usize,
    pub names: u32,
}

impl Scope {
    pub fn new() -> Scope {
        Scope { trips: 1, ..Scope::default() }
    }

    pub fn has_room(&self) -> bool {
        self.depth < DEEPEST && self.lines < self.line_budget && self.steps < STEP_BUDGET
    }
}

impl Generator {
    pub(super) fn add_main(&mut self) {
        self.scope = Scope::new();
        self.text += "\nfunc main() -> i32 {\n";
        self.add_own_arrays();
        self.prologue();
        for index in 0..self.callees.len() {
            self.call_function(index);
        }
        let lines = self.pick(&[15, 30, 60, 120]);
        self.body(lines);
        let sum = self.checksum();
        self.mix_arrays(&sum);
        emit!(self, "return {sum}");
        self.text += "}\n";
    }

    pub(super) fn prologue(&mut self) {
        let types = [&self.style.integers[..], &self.style.floats, &[Type::I1]].concat();
        types.iter().for_each(|&ty| self.add_variable(ty));
        let crowded = self.one_in(16);
        let count = if crowded { self.random.usize(20..140) } else { self.random.usize(1..7) };
        let favourite = crowded.then(|| self.pick(&types));
        for _ in 0..count {
            let ty = favourite.filter(|_| !self.one_in(4)).unwrap_or_else(|| self.pick(&types));
            self.add_variable(ty);
        }
        self.add_memory();
    }

    fn add_variable(&mut self, ty: Type) {
        let value = if self.one_in(6) { self.constant(ty) } else { self.opaque(ty) };
        let name = self.fresh(if ty == Type::I1 { "p" } else { "x" });
        emit!(self, "{name}: {ty} = {value}");
        self.scope.variables.push(Variable { name, ty });
    }

    pub(super) fn body(&mut self, lines: usize) {
        self.scope.line_budget = self.scope.lines + lines;
        let end = self.fresh("end");
        self.scope.exits = Vec::from_iter(self.one_in(3).then(|| end.clone()));
        while self.scope.lines < self.scope.line_budget {
            self.statement();
        }
        self.scope.exits.clear();
        self.label(&end);
    }

    /// Adds most of the variables and all cells to the program's running checksum.
    pub(super) fn checksum(&mut self) -> String {
        let sum = temporary!(self, "load.i32 [{STATE}]");
        for variable in self.scope.variables.clone() {
            if !self.one_in(8) {
                self.mix(&sum, &variable.name, variable.ty);
            }
        }
        for Variable { name, ty } in self.scope.cells.clone() {
            let value = temporary!(self, "load.{ty} [{name}]");
            self.mix(&sum, &value, ty);
        }
        sum
    }

    pub(super) fn mix(&mut self, sum: &str, value: &str, ty: Type) {
        let (mut value, integer) = (value.to_owned(), Type::Int(ty.bits() as u8));
        if ty.is_float() {
            let number = self.without_nan(&value, ty);
            value = temporary!(self, "bitcast.{integer} {number}");
        }
        if ty.bits() > 32 {
            let high = temporary!(self, "lshr.{integer} {value}, 32");
            value = temporary!(self, "add.{integer} {value}, {high}");
        }
        let value = self.resize(&value, integer, Type::I32);
        emit!(self, "{sum} = mul {sum}, 33");
        emit!(self, "{sum} = xor {sum}, {value}");
    }
}
