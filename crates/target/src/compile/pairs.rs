//! Recognises the instructions that move a register pair.

use crate::expr::{Expr, Program};
use crate::text::Checked;
use crate::{File, Halves, Instr, OperandSpec, Pairing};
use vliw_ir::{FileId, Opcode, Operand, PrimaryMap};

/// Sets [`Instr::pair`] if `instr` moves two neighbouring numbers of a file that has pairs.
pub fn note_pair(instr: &mut Instr, files: &PrimaryMap<FileId, File>) -> Checked<()> {
    instr.pair = instr.program().filter(|program| accesses(program) == 2).and_then(halves);
    let has_rule =
        |[low, _]: &[&OperandSpec; 2]| low.file.is_some_and(|id| files[id].pairs.is_some());
    let Some([low, high]) = instr.halves().filter(has_rule) else {
        instr.pair = None;
        return Ok(());
    };
    let is_plain = |spec: &OperandSpec| {
        spec.among.is_none() && spec.range.is_none() && !spec.literal && spec.tied.is_none()
    };
    if low.file != high.file || !is_plain(low) || !is_plain(high) {
        return Err(instr.near.mistake(format!(
            "`{}` and `{}` are a pair, so both must accept just the registers of one whole file",
            low.name, high.name
        )));
    }
    Ok(())
}

/// The name of the half that follows from the other, so that `asm` need not show it.
pub fn implied<'a>(instr: &'a Instr, files: &PrimaryMap<FileId, File>) -> Option<&'a str> {
    let [_, high] = instr.halves()?;
    (files[high.file?].pairs?.pairing == Pairing::Aligned).then_some(&high.name)
}

fn accesses(program: &Program) -> usize {
    let mut count = 0;
    for statement in &program.statements {
        statement.expr.walk(&mut |expr| {
            count +=
                usize::from(matches!(expr, Expr::Op { opcode: Opcode::Load | Opcode::Store, .. }))
        });
    }
    count
}

/// Matches two first statements that load, or store, at an address and right above it.
fn halves(program: &Program) -> Option<Halves> {
    let [first, second, ..] = &program.statements[..] else { return None };
    let (
        Expr::Op { opcode, ty, args: low, .. },
        Expr::Op { opcode: other, ty: other_ty, args: high, .. },
    ) = (&first.expr, &second.expr)
    else {
        return None;
    };
    let Expr::Op { opcode: Opcode::Add, ty: word, args: sum, .. } = &high[0] else { return None };
    let size = Expr::Const(Operand::int(*word, ty.bytes().into()));
    if (opcode, ty, &low[0], &size) != (other, other_ty, &sum[0], &sum[1]) {
        return None;
    }
    match (opcode, low.get(1), high.get(1)) {
        (Opcode::Load, ..) => Some(Halves::Results([0, 1])),
        (Opcode::Store, Some(&Expr::Input(low)), Some(&Expr::Input(high))) if low != high => {
            Some(Halves::Args([low, high]))
        }
        _ => None,
    }
}
