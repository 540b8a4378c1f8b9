//! Custom operations: external functions that a description binds to its instructions.
//!
//! A call of one becomes the instruction before any pass runs, and is a pure operation from then on.
//! The interpreter knows no instructions, so it gets a program in which each is spelled out.

use std::borrow::Cow;
use vliw_ir::{
    Builder, Function, InstrId, Module, Op, Opcode, Operand, Properties, SecondaryMap, SourceError,
    Symbol, Type,
};
use vliw_target::expr::Expr;
use vliw_target::{Instr, Piece, Target};

fn is_generic(function: &Function) -> bool {
    !function.properties.contains(Properties::SELECTED)
}

/// Turns the calls of bound functions that `module` does not define into their instructions.
pub fn bind(module: &mut Module, target: &Target) -> Result<(), SourceError> {
    let (defined, mut bound) =
        (module.defined_symbols(), SecondaryMap::<Symbol, Option<InstrId>>::new());
    for (id, instr) in &target.instrs {
        let symbol = instr.function.as_ref().and_then(|name| module.lookup(name));
        symbol
            .filter(|&symbol| !defined.contains(symbol))
            .into_iter()
            .for_each(|symbol| bound[symbol] = Some(id));
    }
    for function in module.functions.iter_mut().filter(|function| is_generic(function)) {
        for block in function.layout.clone() {
            let mut ops = std::mem::take(&mut function.blocks[block].ops);
            for op in &mut ops {
                bind_op(function, op, target, &bound)
                    .map_err(|cause| SourceError::new(&function.source, op.line.max(1), cause))?;
            }
            function.blocks[block].ops = ops;
        }
    }
    Ok(())
}

fn bind_op(
    function: &mut Function,
    op: &mut Op,
    target: &Target,
    bound: &SecondaryMap<Symbol, Option<InstrId>>,
) -> Result<(), String> {
    let named = |operand: Operand| {
        if let Operand::Symbol(symbol, _) = operand { bound[symbol] } else { None }
    };
    if let Some(id) = (op.opcode == Opcode::Call).then(|| named(op.args[0])).flatten() {
        let (instr, passed) = (&target.instrs[id], op.args.drain(..).skip(1).collect::<Vec<_>>());
        let order = parameters(instr);
        op.args.extend_from_slice(&passed);
        if passed.len() == order.len() {
            order.into_iter().zip(passed).for_each(|(index, arg)| op.args[index] = arg);
        }
        if op.results.is_empty() {
            op.results.push(function.new_value(instr.results[0].ty));
        }
        (op.opcode, op.named_args) = (Opcode::Target(id), None);
    }
    if let Some(id) = op.operands().find_map(named) {
        return Err(format!(
            "`{}` is an instruction of `{}`, and has no address",
            signature(&target.instrs[id]),
            target.name
        ));
    }
    let Some(instr) = target.instr(op) else { return Ok(()) };
    if instr.function.is_none() {
        return Err(format!(
            "`{}` is bound to no function, so only machine code can name it",
            instr.name
        ));
    }
    let types = op
        .args
        .iter()
        .map(|&arg| function.type_of(arg))
        .chain(op.results.iter().map(|&result| function.values[result].ty));
    if op.results.len() != 1
        || !types.eq(instr.args.iter().chain(&instr.results).map(|spec| spec.ty))
    {
        return Err(format!(
            "this call does not match `{}`, an instruction of `{}`",
            signature(instr),
            target.name
        ));
    }
    (op.ty, op.from) = (instr.results[0].ty, instr.results[0].ty);
    Ok(())
}

/// The operands of `instr` in the order of the function's parameters, which is that of `asm`.
fn parameters(instr: &Instr) -> Vec<usize> {
    let position = |index: usize| {
        instr.pieces.iter().position(|piece| match *piece {
            Piece::Arg { index: own, .. } => own == index,
            Piece::Result(result) => instr.results[result].tied == Some(index),
            _ => false,
        })
    };
    let mut order: Vec<usize> = (0..instr.args.len()).collect();
    order.sort_by_key(|&index| position(index).unwrap_or(usize::MAX));
    order
}

fn signature(instr: &Instr) -> String {
    let types: Vec<String> =
        parameters(instr).iter().map(|&index| instr.args[index].ty.to_string()).collect();
    format!(
        "{}({}) -> {}",
        instr.function.as_deref().unwrap_or_default(),
        types.join(", "),
        instr.results[0].ty
    )
}

/// Generic code with each custom operation replaced by what it `does`.
pub fn spelled_out<'a>(module: &'a Module, target: &Target) -> Cow<'a, Module> {
    let mut module = Cow::Borrowed(module);
    for index in 0..module.functions.len() {
        if module.functions[index].ops().any(|op| op.instr().is_some()) {
            spell_out(&mut module.to_mut().functions[index], target);
        }
    }
    module
}

fn spell_out(function: &mut Function, target: &Target) {
    let mut builder = Builder::new(function);
    for block in builder.function.layout.clone() {
        for op in std::mem::take(&mut builder.function.blocks[block].ops) {
            let Some(meaning) = target.instr(&op).and_then(Instr::pattern) else {
                builder.ops.push(op);
                continue;
            };
            (builder.guard, builder.line) = (op.guard, op.line);
            let value = build(&mut builder, meaning, &op.args);
            builder.push(Opcode::Copy, op.ty, &[value]).results = op.results;
        }
        builder.finish(block);
    }
}

fn build(builder: &mut Builder<'_>, expr: &Expr, inputs: &[Operand]) -> Operand {
    match *expr {
        Expr::Input(index) => inputs[index],
        Expr::Const(constant) => constant,
        Expr::Op { opcode, ty, from, ref args } => {
            let args: Vec<Operand> = args.iter().map(|arg| build(builder, arg, inputs)).collect();
            let result = builder.op(opcode, ty, &args);
            let refine = opcode.is_estimate().then(|| builder.function.new_value(Type::I1));
            builder.last().from = from;
            builder.last().results.extend(refine);
            result.into()
        }
        Expr::Output(_) | Expr::Named(..) => {
            unreachable!("a bound instruction is one generic expression")
        }
    }
}
