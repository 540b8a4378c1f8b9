//! Decides how `fmuladd` rounds. This changes results, so it comes before any reference run.

use vliw_ir::{Builder, Function, Opcode};

/// Turns each `fmuladd` into one `fma` if `fused`, or else into a multiply and an add.
pub fn resolve_fmuladd(function: &mut Function, fused: bool) {
    for block in function.layout.clone() {
        let ops = &mut function.blocks[block].ops;
        let mut undecided = ops.iter_mut().filter(|op| op.opcode == Opcode::FMulAdd);
        if fused {
            undecided.for_each(|op| op.opcode = Opcode::Fma);
        } else if undecided.next().is_some() {
            let ops = std::mem::take(ops);
            let mut builder = Builder::new(function);
            for mut op in ops {
                if op.opcode == Opcode::FMulAdd {
                    (builder.guard, builder.line) = (op.guard, op.line);
                    op.args[1] = builder.binary(Opcode::FMul, op.ty, op.args[0], op.args[1]);
                    op.args.remove(0);
                    op.opcode = Opcode::FAdd;
                }
                builder.ops.push(op);
            }
            builder.finish(block);
        }
    }
}
