//! Runs the expressions of a description on numbers, to test its expansions.

use crate::expr::{Expr, Program};
use crate::{Expansion, Target};
use vliw_ir::eval::{self, Datum};
use vliw_ir::{MachineNames, Opcode, Operand, SourceError, Type};

/// Operands drawn for each expansion, after all combinations of the awkward ones.
const DRAWN: usize = 2000;

impl Target {
    /// Holds each expansion against its generic operation, wherever that is defined.
    pub fn test_expansions(&self) -> Result<(), SourceError> {
        self.expansions.iter().try_for_each(|expansion| {
            let mut wrong =
                samples(&expansion.with).filter_map(|args| self.disagreement(expansion, &args));
            wrong.next().map_or(Ok(()), |cause| {
                Err(SourceError::new(&expansion.file, expansion.line, cause))
            })
        })
    }

    fn disagreement(&self, expansion: &Expansion, args: &[Datum]) -> Option<String> {
        let Expansion { opcode, ty, from, ref with, .. } = *expansion;
        let expected = required_result(opcode, ty, from, args)?;
        let (found, result) = (self.last_output(with, args), opcode.result_type(ty));
        if found
            .is_some_and(|own| own.is_defined() && own.to_bits(result) == expected.to_bits(result))
        {
            return None;
        }
        let operands = args.iter().zip(&with.inputs).map(|(&arg, input)| show(arg, input.ty));
        Some(format!(
            "this expansion of `{}.{ty}` is wrong: for {} it gives {}, not {}",
            opcode.name(),
            operands.collect::<Vec<_>>().join(", "),
            found.map_or("a fault".into(), |own| show(own, result)),
            show(expected, result)
        ))
    }

    /// `None` if the program faults.
    fn last_output(&self, program: &Program, inputs: &[Datum]) -> Option<Datum> {
        let mut outputs = Vec::new();
        for statement in &program.statements {
            let results = self.results(&statement.expr, inputs, &outputs)?;
            outputs.extend(&results[..statement.results.len()]);
        }
        outputs.pop()
    }

    /// The value of `expr`, and the second result if it is an estimate.
    fn results(&self, expr: &Expr, inputs: &[Datum], outputs: &[Datum]) -> Option<[Datum; 2]> {
        let operands = |args: &[Expr]| -> Option<Vec<Datum>> {
            args.iter().map(|arg| Some(self.results(arg, inputs, outputs)?[0])).collect()
        };
        let first = match *expr {
            Expr::Input(index) => inputs[index],
            Expr::Output(index) => outputs[index],
            Expr::Const(Operand::Const(ty, bits)) => Datum::typed(ty, bits),
            Expr::Const(_) => Datum::UNDEFINED,
            Expr::Named(ref name, ref args) => {
                self.last_output(self.instrs[self.find_instr(name)?].program()?, &operands(args)?)?
            }
            Expr::Op { opcode, ty, from, ref args } => {
                let args = operands(args)?;
                let first = eval::evaluate(opcode, ty, from, &args).ok()?;
                if opcode.is_estimate() {
                    return Some([first, eval::needs_refining(ty, &args)]);
                }
                first
            }
        };
        Some([first, Datum::UNDEFINED])
    }
}

/// What every machine must give for these operands, if anything. A signed quotient that does not
/// fit its type is left to the hardware.
pub fn required_result(opcode: Opcode, ty: Type, from: Type, args: &[Datum]) -> Option<Datum> {
    let overflows = matches!(opcode, Opcode::SDiv | Opcode::SRem)
        && [args[0].bits, args[1].bits] == [ty.mask() / 2 + 1, ty.mask()];
    eval::evaluate(opcode, ty, from, args).ok().filter(|own| own.is_defined() && !overflows)
}

fn show(datum: Datum, ty: Type) -> String {
    match ty {
        _ if !datum.is_defined() => "an undefined value".into(),
        Type::Int(_) => ty.signed(datum.bits).to_string(),
        _ => {
            let wide = eval::evaluate(Opcode::FConvert, Type::F64, ty, &[datum]).unwrap_or(datum);
            format!("{:?}", f64::from_bits(wide.to_bits(Type::F64)))
        }
    }
}

/// The bits of the values of a type at which operations tend to go wrong.
pub fn awkward_values(ty: Type) -> Vec<u64> {
    let top = (ty.mask() >> 1) as i64;
    let integers = [
        0,
        1,
        2,
        3,
        7,
        -1,
        -2,
        -7,
        100,
        i64::from(ty.bits()) - 1,
        top,
        !top,
        0x1234_5678_9abc_def1,
    ];
    let floats =
        [0.0, -0.0, 1.0, -1.0, 0.1, 2.5, -7.75, 3e9, -1e18, 1e-20, f64::INFINITY, f64::NAN];
    let values: Vec<Operand> = match ty.is_int() {
        true => integers.map(|number| Operand::int(ty, number)).into(),
        false => floats.map(|number| Operand::float(ty, number)).into(),
    };
    values.into_iter().filter_map(Operand::bits).collect()
}

fn samples(program: &Program) -> impl Iterator<Item = Vec<Datum>> {
    let pools: Vec<_> =
        program.inputs.iter().map(|input| (input.ty, awkward_values(input.ty))).collect();
    let combinations: usize = pools.iter().map(|pool| pool.1.len()).product();
    let mut random = fastrand::Rng::with_seed(0);
    (0..combinations + DRAWN).map(move |index| {
        let mut rest = index;
        let operand = |(ty, pool): &(Type, Vec<u64>)| {
            let number = random.i64(..) >> random.u32(..64);
            let drawn = match ty.is_int() {
                true => Operand::int(*ty, number),
                false => Operand::float(*ty, number as f64 / 65537.0),
            };
            let bits =
                if index < combinations { Some(pool[rest % pool.len()]) } else { drawn.bits() };
            rest /= pool.len();
            Datum::typed(*ty, bits.unwrap_or(0))
        };
        pools.iter().map(operand).collect()
    })
}
