//! Each instruction's `does`, flattened into steps over one array of values.
//!
//! The array starts with the operands of the operation being executed. Every constant and every
//! intermediate result of every instruction has an element of its own after those.

use std::ops::Range;
use vliw_ir::eval::Datum;
use vliw_ir::{InstrId, Opcode, PrimaryMap, Type};
use vliw_target::Target;
use vliw_target::expr::{Expr, Program};

/// One generic operation. The second result of an estimate goes to the element after `result`.
#[derive(Clone, Copy)]
pub struct Primitive {
    pub opcode: Opcode,
    pub ty: Type,
    pub from: Type,
    pub arity: u8,
    pub args: [u32; 3],
    pub result: u32,
}

#[derive(Default)]
pub struct Recipe {
    pub primitives: Vec<Primitive>,
    /// The element that holds each of the instruction's results.
    pub outputs: Vec<u32>,
    /// Set if the instruction is just this, on its operands in order. Most are, and skip the array.
    pub whole: Option<Primitive>,
    /// For a register pair: the element that holds its address, and what that is a multiple of.
    pub pair: Option<(u32, u64)>,
}

pub struct Recipes {
    /// Empty for an instruction with a role.
    pub of: PrimaryMap<InstrId, Recipe>,
    values: Vec<Datum>,
}

impl Recipes {
    pub fn new(target: &Target) -> Recipes {
        let most_operands = target.instrs.values().map(|instr| instr.args.len()).max();
        let values = vec![Datum::UNDEFINED; most_operands.unwrap_or(0)];
        let mut recipes = Recipes { of: PrimaryMap::new(), values };
        for instr in target.instrs.values() {
            let recipe = instr.program().map(|program| recipes.compile(program));
            let mut recipe = recipe.unwrap_or_default();
            let accesses = |step: &&Primitive| matches!(step.opcode, Opcode::Load | Opcode::Store);
            let low = instr.pair.and(recipe.primitives.iter().find(accesses));
            recipe.pair = low.map(|low| (low.args[0], 2 * u64::from(low.ty.bytes())));
            recipes.of.push(recipe);
        }
        recipes
    }

    pub fn initial_values(&self) -> Vec<Datum> {
        self.values.clone()
    }

    fn compile(&mut self, program: &Program) -> Recipe {
        let mut recipe = Recipe::default();
        for statement in &program.statements {
            let first = self.flatten(&statement.expr, &mut recipe);
            recipe.outputs.extend(first.take(statement.results.len()));
        }
        if let [only] = recipe.primitives[..]
            && only.args[..only.arity.into()].iter().copied().eq(0..program.inputs.len() as u32)
            && recipe.outputs.len() <= 1
        {
            recipe.whole = Some(only);
        }
        recipe
    }

    /// Adds the steps of `expr`, whose depth the description's reader has limited, and returns the
    /// elements of its results.
    fn flatten(&mut self, expr: &Expr, recipe: &mut Recipe) -> Range<u32> {
        let first = match *expr {
            Expr::Input(index) => index as u32,
            Expr::Output(index) => recipe.outputs[index],
            Expr::Const(vliw_ir::Operand::Const(ty, bits)) => self.element(Datum::typed(ty, bits)),
            Expr::Const(_) | Expr::Named(..) => self.element(Datum::UNDEFINED),
            Expr::Op { opcode, ty, from, args: ref operands } => {
                let mut args = [0; 3];
                for (arg, operand) in args.iter_mut().zip(operands) {
                    *arg = self.flatten(operand, recipe).start;
                }
                let (arity, result) = (operands.len() as u8, self.element(Datum::UNDEFINED));
                recipe.primitives.push(Primitive { opcode, ty, from, arity, args, result });
                if opcode.is_estimate() {
                    return result..self.element(Datum::UNDEFINED) + 1;
                }
                result
            }
        };
        first..first + 1
    }

    fn element(&mut self, initial: Datum) -> u32 {
        self.values.push(initial);
        self.values.len() as u32 - 1
    }
}
