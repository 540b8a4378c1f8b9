//! Operations that the machine lacks, in terms of ones that it may have.

use super::{Args, Kind, Legaliser};
use crate::{Result, unsupported};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{Guard, MachineNames, Operand, Type};
use vliw_target::expr::{Expr, Program, Variable};

/// The routines that selection may call, to be linked if it does.
pub const RUNTIME_ROUTINES: [&str; 12] = [
    "__vliw_mul_i32",
    "__vliw_mul_i64",
    "__vliw_sdiv_i32",
    "__vliw_sdiv_i64",
    "__vliw_udiv_i32",
    "__vliw_udiv_i64",
    "__vliw_fdiv_f32",
    "__vliw_fdiv_f64",
    "__vliw_fsqrt_f32",
    "__vliw_fsqrt_f64",
    "__vliw_fma_f32",
    "__vliw_fma_f64",
];

/// Expansions that hold at every type, on operands `a`, `b` and `c`.
fn at_any_type(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        SMin => "d = select(slt(b, a), b, a)",
        SMax => "d = select(slt(a, b), b, a)",
        UMin => "d = select(ult(b, a), b, a)",
        UMax => "d = select(ult(a, b), b, a)",
        Abs => "d = select(slt(a, 0), sub(0, a), a)",
        SRem => "d = sub(a, mul(sdiv(a, b), b))",
        URem => "d = sub(a, mul(udiv(a, b), b))",
        Fshl => "n = urem(c, width); d = or(shl(a, n), lshr(lshr(b, 1), sub(sub(width, 1), n)))",
        Fshr => "n = urem(c, width); d = or(lshr(b, n), shl(shl(a, 1), sub(sub(width, 1), n)))",
        UExtract => "d = and(lshr(a, b), lshr(-1, sub(width, umin(umax(c, 1), width))))",
        SExtract => {
            "n = umin(umax(c, 1), sub(width, b)); d = ashr(shl(a, sub(sub(width, b), n)), sub(width, n))"
        }
        Deposit => "d = shl(and(a, lshr(-1, sub(width, umin(umax(c, 1), width)))), b)",
        FOne => "d = or.i1(folt(a, b), folt(b, a))",
        FUeq => "d = not(fone(a, b))",
        FOrd => "d = and.i1(foeq(a, a), foeq(b, b))",
        FUno => "d = not(ford(a, b))",
        FOle => "d = or.i1(folt(a, b), foeq(a, b))",
        FOge => "d = fole(b, a)",
        FUgt => "d = not(fole(a, b))",
        FUlt => "d = not(fole(b, a))",
        FMulAdd => "d = fma(a, b, c)",
        _ => return None,
    })
}

/// Expansions for whole words and floating types.
fn at_full_width(Kind { opcode, ty, from }: Kind) -> Option<String> {
    let bits = Type::Int(ty.bits().min(64) as u8);
    let on_bits = |body: &str| {
        format!(
            "x = bitcast.{ty}.{bits}(a); s = shl.{bits}(1, sub.{bits}(width, 1)); d = bitcast.{bits}.{ty}({body})"
        )
    };
    Some(match opcode {
        Sext => format!("n = sub(width, {}); d = ashr(shl(a, n), n)", from.bits()),
        Ctz => "d = popcnt(and(sub(a, 1), xor(a, -1)))".into(),
        Clz => "a = or(a, lshr(a, 1)); a = or(a, lshr(a, 2)); a = or(a, lshr(a, 4));
                a = or(a, lshr(a, 8)); a = or(a, lshr(a, 16));
                d = popcnt(xor(or(a, lshr(a, lshr(width, 1))), -1))"
            .into(),
        Popcnt => "a = sub(a, and(lshr(a, 1), 0x5555555555555555));
                   a = add(and(a, 0x3333333333333333), and(lshr(a, 2), 0x3333333333333333));
                   a = and(add(a, lshr(a, 4)), 0x0f0f0f0f0f0f0f0f);
                   d = lshr(mul(a, 0x0101010101010101), sub(width, 8))"
            .into(),
        Bswap => {
            let bytes =
                "a = or(shl(and(a, 0x00ff00ff00ff00ff), 8), and(lshr(a, 8), 0x00ff00ff00ff00ff));";
            let pairs = "a = or(shl(and(a, 0x0000ffff0000ffff), 16), and(lshr(a, 16), 0x0000ffff0000ffff));";
            format!(
                "{bytes} {} d = fshr(a, a, lshr(width, 1))",
                if ty == Type::I64 { pairs } else { "" }
            )
        }
        UMulHi => "h = lshr(width, 1); m = lshr(-1, h); x = and(a, m); y = and(b, m);
                   a = lshr(a, h); b = lshr(b, h); t = add(mul(a, y), lshr(mul(x, y), h));
                   d = add(add(mul(a, b), lshr(t, h)), lshr(add(mul(x, b), and(t, m)), h))"
            .into(),
        SMulHi => "n = sub(width, 1);
                   d = sub(umulhi(a, b), add(and(ashr(a, n), b), and(ashr(b, n), a)))"
            .into(),
        FNeg => on_bits(&format!("xor.{bits}(x, s)")),
        FAbs => on_bits(&format!("and.{bits}(x, sub.{bits}(s, 1))")),
        Select if ty.is_float() => format!(
            "d = bitcast.{bits}.{ty}(select.{bits}(a, bitcast.{ty}.{bits}(b), bitcast.{ty}.{bits}(c)))"
        ),
        UToF if (from, ty) == (Type::I32, Type::F64) => {
            "d = fadd(stof.i32.f64(xor.i32(a, 0x80000000)), 2147483648)".into()
        }
        // Halving keeps the lost bit as a sticky one, so the result is rounded once.
        UToF => format!(
            "h = stof.{from}.{ty}(or.{from}(lshr.{from}(a, 1), and.{from}(a, 1)));
             d = select(slt.{from}(a, 0), fadd(h, h), stof.{from}.{ty}(a))"
        ),
        FToU => format!(
            "d = select(folt.{from}(a, {half}), ftos.{from}.{ty}(a),
                        xor(ftos.{from}.{ty}(fsub.{from}(a, {half})), shl(1, sub(width, 1))))",
            half = 1u64 << (ty.bits() - 1)
        ),
        _ => return None,
    })
}

impl Legaliser<'_> {
    pub(super) fn expand(&mut self, kind: Kind, args: &[Operand]) -> Result<Operand> {
        let Kind { opcode, ty, from } = kind;
        if let (URem, Some(divisor)) = (opcode, args.get(1).and_then(|arg| arg.bits()))
            && (divisor & ty.mask()).is_power_of_two()
        {
            return self.binary_int(And, ty, args[0], divisor as i64 - 1);
        }
        if let Some(expansion) = self.target.expansion(opcode, ty, from) {
            return self.run(&expansion.with, args);
        }
        if opcode == Bitcast {
            return self.through_memory(from, ty, args[0]);
        }
        if let Some(text) = at_any_type(opcode) {
            return self.run_text(text, kind, args);
        }
        if let Some(result) = self.widen(kind, args)? {
            return Ok(result);
        }
        let is_split = self.is_split(ty) || self.is_split(from);
        match super::halves::conversion(kind).filter(|_| is_split).or_else(|| at_full_width(kind)) {
            Some(text) => self.run_text(&text, kind, args),
            None => self.call_routine(kind, args),
        }
    }

    fn run_text(&mut self, text: &str, kind: Kind, args: &[Operand]) -> Result<Operand> {
        let given = ["a", "b", "c"].map(|name| Variable { name: name.into(), ty: kind.from });
        let program = Program::parse(text, kind.ty, self.word, &given);
        self.run(&program.expect("built-in expansions are well formed"), args)
    }

    fn run(&mut self, program: &Program, inputs: &[Operand]) -> Result<Operand> {
        let mut outputs = Vec::with_capacity(program.outputs.len());
        for statement in &program.statements {
            let result = self.evaluate(&statement.expr, inputs, &outputs)?;
            outputs.push(result);
            if statement.results.len() == 2 {
                outputs.push(self.b.last().results[1].into());
            }
        }
        Ok(outputs[outputs.len() - 1])
    }

    fn evaluate(
        &mut self,
        expr: &Expr,
        inputs: &[Operand],
        outputs: &[Operand],
    ) -> Result<Operand> {
        let args = match expr {
            Expr::Input(index) => return Ok(inputs[*index]),
            Expr::Output(index) => return Ok(outputs[*index]),
            Expr::Const(constant) => return Ok(*constant),
            Expr::Op { args, .. } | Expr::Named(_, args) => args,
        };
        let args =
            args.iter().map(|arg| self.evaluate(arg, inputs, outputs)).collect::<Result<Args>>()?;
        match *expr {
            Expr::Named(ref name, _) => {
                let args =
                    args.iter().map(|&arg| self.attainable(arg)).collect::<Result<Args>>()?;
                let id = self.target.find_instr(name).expect("the description was validated");
                let ty = self.target.instrs[id].results[0].ty;
                Ok(self.push(Kind { opcode: Target(id), ty, from: ty }, &args))
            }
            Expr::Op { opcode: FMul, ty: Type::F80, .. }
                if let Some(one) = args.iter().position(|&arg| is_one(arg)) =>
            {
                Ok(args[1 - one])
            }
            // The wide format is the description's own business: it is never widened or expanded.
            Expr::Op { opcode, ty: ty @ Type::F80, from, .. } => {
                Ok(self.push(Kind { opcode, ty, from }, &args))
            }
            Expr::Op { opcode, ty, from, .. } => self.emit(Kind { opcode, ty, from }, &args),
            _ => unreachable!("leaves returned above"),
        }
    }

    /// A call has no guard, so under a false one the routine gets harmless operands.
    fn call_routine(
        &mut self,
        Kind { opcode, ty, from }: Kind,
        args: &[Operand],
    ) -> Result<Operand> {
        let routine = (self.options.routine)(&format!("__vliw_{}_{ty}", opcode.name()));
        let types = if from == ty { format!("{ty}") } else { format!("{from}.{ty}") };
        let routine = routine
            .ok_or_else(|| unsupported(format!("do `{}.{types}`", opcode.name()), self.b.line))?;
        let guard = self.b.guard;
        self.unguarded(|this| {
            let harmless = |&arg: &Operand| match guard {
                Some(Guard { value, negated }) => {
                    let mut arms = [arg, Operand::Const(ty, 1)];
                    arms.rotate_left(negated.into());
                    this.select(ty, value.into(), arms[0], arms[1])
                }
                None => Ok(arg),
            };
            let args = args.iter().map(harmless).collect::<Result<Args>>()?;
            let typed: Vec<(Type, Operand)> =
                args.iter().map(|&arg| (ty, this.any_extend(ty, arg))).collect();
            Ok(this.lower_call(Operand::Symbol(routine, 0), &typed, None, &[ty])?[0])
        })
    }
}

fn is_one(operand: Operand) -> bool {
    matches!(operand, Operand::Const(ty, _) if operand == Operand::float(ty, 1.0))
}
