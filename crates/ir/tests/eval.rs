use vliw_ir::eval::fold;
use vliw_ir::{Opcode, Operand, Type};

#[test]
fn floats_convert_to_integers_exactly_within_range() {
    for (opcode, ty, number, expected) in [
        (Opcode::FToS, Type::I1, 0.5, Some(0)),
        (Opcode::FToS, Type::I1, -1.5, Some(-1)),
        (Opcode::FToS, Type::I1, 1.0, None),
        (Opcode::FToS, Type::I8, -128.9, Some(-128)),
        (Opcode::FToS, Type::I8, -129.0, None),
        (Opcode::FToU, Type::I8, -0.9, Some(0)),
        (Opcode::FToU, Type::I8, 255.9, Some(255)),
        (Opcode::FToU, Type::I8, 256.0, None),
        (Opcode::FToU, Type::I64, f64::NAN, None),
    ] {
        let found = fold(opcode, ty, Type::F64, &[Operand::float(Type::F64, number)]);
        assert_eq!(found, expected.map(|expected| Operand::int(ty, expected)), "{number}");
    }
}
