//! Shrinks a failing program by editing ever shorter runs of its operations (Zeller and
//! Hildebrandt, "Simplifying and isolating failure-inducing input", 2002).

use vliw::ir::{EntitySet, Function, Module, Op, Opcode, Operand, Value};

/// What an operation may be replaced with.
type Edit = fn(&Op, &Function) -> Vec<Op>;

/// The text of the smallest program found that `fails`, which must refuse an unsound one.
pub fn shrink(mut program: Module, fails: impl Fn(&str) -> bool) -> String {
    let text = |program: &Module| vliw::ir::print(program, None);
    loop {
        let before = text(&program);
        for edit in [make_constant, drop_guard] as [Edit; 2] {
            let mut length = size(&program);
            while length > 0 {
                // Backwards, so that a removal does not move the runs that are still to be tried.
                for start in (0..size(&program)).step_by(length).rev() {
                    let smaller = edited(&program, start..start + length, edit);
                    let candidate = text(&smaller);
                    if candidate != text(&program) && fails(&candidate) {
                        program = smaller;
                    }
                }
                length /= 2;
            }
        }
        if text(&program) == before {
            return before;
        }
    }
}

fn size(program: &Module) -> usize {
    program.functions.iter().map(|function| function.ops().count()).sum()
}

/// Keeps only what is needed to end the block and to define the results.
fn make_constant(op: &Op, function: &Function) -> Vec<Op> {
    if op.always_exits() {
        let first = op.edges.iter().take(1).cloned().collect();
        let jump = Op { edges: first, ..Op::new(op.id, Opcode::Jump, op.ty) };
        return vec![if op.edges.len() > 1 { jump } else { op.clone() }];
    }
    let constant = |&result: &Value| {
        let ty = function.values[result].ty;
        let one = if ty.is_float() { Operand::float(ty, 1.0) } else { Operand::int(ty, 1) };
        let (results, args) = ([result][..].into(), [one][..].into());
        Op { results, args, ..Op::new(op.id, Opcode::Copy, ty) }
    };
    op.results.iter().map(constant).collect()
}

fn drop_guard(op: &Op, _: &Function) -> Vec<Op> {
    vec![Op { guard: None, ..op.clone() }]
}

/// `program` with `edit` applied to the operations numbered in `range`, less what is then unused.
fn edited(program: &Module, range: std::ops::Range<usize>, edit: Edit) -> Module {
    let (mut smaller, mut number) = (program.clone(), 0..);
    for (old, new) in program.functions.iter().zip(&mut smaller.functions) {
        for &block in &old.layout {
            let ops = old.blocks[block].ops.iter().zip(&mut number).flat_map(|(op, number)| {
                if range.contains(&number) { edit(op, old) } else { vec![op.clone()] }
            });
            let mut ops = Vec::from_iter(ops);
            ops.truncate(ops.iter().position(Op::always_exits).map_or(ops.len(), |last| last + 1));
            new.blocks[block].ops = ops;
        }
        vliw_cfg::remove_unreachable(new);
        remove_unread(new);
    }
    remove_unnamed(&mut smaller);
    smaller
}

fn remove_unread(function: &mut Function) {
    let mut read = EntitySet::new();
    read.extend(function.ops().flat_map(Op::uses));
    for block in function.blocks.values_mut() {
        block
            .ops
            .retain(|op| op.has_effect() || op.results.iter().any(|&value| read.contains(value)));
    }
}

fn remove_unnamed(program: &mut Module) {
    let operands = program.functions.iter().flat_map(Function::ops).flat_map(Op::operands);
    let pointers = program.globals.iter().flat_map(|global| &global.relocations);
    let mut named = EntitySet::new();
    named.extend(program.lookup("main").into_iter().chain(pointers.map(|pointer| pointer.symbol)));
    named.extend(operands.filter_map(|operand| match operand {
        Operand::Symbol(symbol, _) => Some(symbol),
        _ => None,
    }));
    program.functions.retain(|function| named.contains(function.symbol));
    program.globals.retain(|global| named.contains(global.symbol));
}
