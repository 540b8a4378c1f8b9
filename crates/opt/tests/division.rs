//! Division by constants agrees with the evaluator: exhaustively at 8 bits, and at the edges above.

use crate::support::parse;
use vliw_ir::{Opcode, Operand, SecondaryMap, Type, eval};

fn check(ty: Type, divisor: i64, dividends: &[i64]) {
    let divisor = Operand::int(ty, divisor);
    let Some(number) = divisor.signed().filter(|&number| number != 0) else { return };
    for opcode in [Opcode::SDiv, Opcode::UDiv, Opcode::SRem, Opcode::URem] {
        let body = format!("r = {}.{ty} n, {number}\nreturn r", opcode.name());
        let mut function =
            parse(&format!("ssa func f(n: {ty}) -> {ty} {{\n{body}\n}}")).functions.remove(0);
        vliw_opt::clean_up(&mut function);
        assert!(function.ops().all(|op| !op.opcode.is_division()));
        for dividend in dividends.iter().map(|&dividend| Operand::int(ty, dividend)) {
            let (mut values, mut args) = (SecondaryMap::with_default(dividend), Vec::new());
            for op in function.ops() {
                args = op.args.iter().map(|&arg| arg.value().map_or(arg, |v| values[v])).collect();
                if let Some(result) = eval::fold(op.opcode, op.ty, op.from, &args) {
                    values[op.result()] = result;
                }
            }
            let expected = eval::fold(opcode, ty, ty, &[dividend, divisor]);
            assert_eq!(Some(args[0]), expected, "{opcode:?} {dividend:?} by {divisor:?}");
        }
    }
}

#[test]
fn every_narrow_division() {
    for bits in [1, 2, 3, 8] {
        let all: Vec<i64> = (0..1 << bits).collect();
        all.iter().for_each(|&divisor| check(Type::Int(bits), divisor, &all));
    }
}

#[test]
fn wide_divisions_at_their_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    for ty in [Type::I32, Type::Int(43), Type::I64] {
        let greatest = (ty.mask() >> 1) as i64;
        let drawn: Vec<i64> = (0..60).map(|_| random.i64(..) >> random.u32(..64)).collect();
        for divisor in drawn.into_iter().chain([3, 7, 10, 641, -1, -3, greatest, !greatest]) {
            let last_multiple = greatest - greatest % divisor.max(1);
            let near = [0, divisor, greatest, last_multiple, -last_multiple, random.i64(..)];
            let dividends = near.map(|n| [n.wrapping_sub(1), n, n.wrapping_add(1)]);
            check(ty, divisor, dividends.as_flattened());
        }
    }
}
