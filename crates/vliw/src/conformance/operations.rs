//! For each generic computation at each usual type, a program that applies it to awkward operands.

use std::fmt::Write;
use vliw_ir::eval::Datum;
use vliw_ir::{Opcode, Type};
use vliw_target::{awkward_values, required_result};

const TYPES: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];

/// Each program's name and text. None makes a call.
pub fn programs() -> Vec<(String, String)> {
    let is_tried = |opcode: &Opcode| opcode.is_computation() && !opcode.is_estimate();
    let mut programs = Vec::new();
    for opcode in Opcode::all().filter(is_tried) {
        for (from, ty) in TYPES.into_iter().flat_map(|from| TYPES.map(|ty| (from, ty))) {
            let exists = match opcode {
                Opcode::Zext | Opcode::Sext => from < ty,
                Opcode::Trunc => from > ty,
                _ => opcode.is_conversion() == (from != ty),
            };
            if exists && opcode.suits(ty, from) {
                let types = if from == ty { ty.to_string() } else { format!("{from}.{ty}") };
                programs.push((format!("{}.{types}", opcode.name()), program(opcode, ty, from)));
            }
        }
    }
    programs
}

/// All pairs of awkward operands for which the operation is defined, each with some third one.
fn operands(opcode: Opcode, ty: Type, from: Type) -> Vec<Vec<Datum>> {
    let (pool, arity) = (awkward_values(from), opcode.arity().unwrap_or(0));
    let count = pool.len();
    let row = |index: usize| {
        let picks = [index % count, index / count, (index * 5 + index / count) % count];
        picks[..arity].iter().map(|&pick| Datum::typed(from, pool[pick])).collect::<Vec<_>>()
    };
    let is_defined = |args: &Vec<Datum>| required_result(opcode, ty, from, args).is_some();
    (0..count.pow(arity.min(2) as u32)).map(row).filter(is_defined).collect()
}

/// One loop stores all the results, and a second sums up their bits.
fn program(opcode: Opcode, ty: Type, from: Type) -> String {
    let (rows, result) = (operands(opcode, ty, from), opcode.result_type(ty));
    let (count, size) = (rows.len(), from.bytes());
    let (mut globals, mut body, mut names) = (String::new(), String::new(), Vec::new());
    for index in 0..opcode.arity().unwrap_or(0) {
        let is_condition = opcode == Opcode::Select && index == 0;
        let bits = |row: &Vec<Datum>| if is_condition { row[0].bits & 1 } else { row[index].bits };
        let items: Vec<String> = rows.iter().map(|row| format!("bits({:#x})", bits(row))).collect();
        let (own, size) = if is_condition { (Type::I32, 4) } else { (from, size) };
        _ = writeln!(globals, "global in{index}: {own}[{count}] = {}", items.join(", "));
        _ = writeln!(body, "x{index} = load.{own} [@in{index} + {size}*i]");
        names.push(if is_condition { "p".into() } else { format!("x{index}") });
    }
    let condition = if opcode == Opcode::Select { "p = ne x0, 0" } else { "" };
    let widened = if result == Type::I1 { "e = zext.i32 d" } else { "e = d" };
    format!(
        "{globals}global out: i32[{words}] align 8
        func main() -> i32 {{
            i: word = 0
        compute:
            {body}{condition}
            d = {name}.{ty} {operands}
            {widened}
            store [@out + 8*i], e
            i = add i, 1
            if slt i, {count} goto compute
            sum: i32 = 0
            i = 0
        fold:
            part = load.i32 [@out + 4*i]
            high = shl sum, 5
            sum = add sum, high
            sum = xor sum, part
            i = add i, 1
            if slt i, {words} goto fold
            return sum
        }}",
        words = 2 * count,
        name = opcode.name(),
        operands = names.join(", "),
    )
}
