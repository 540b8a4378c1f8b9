//! Each instruction, taken alone, must be one that can be selected, allocated and issued.

use super::ensure;
use crate::expr::Expr;
use crate::text::Checked;
use crate::{Instr, OperandSpec, Role, Target};
use vliw_ir::{EntityRef, Guard, InstrId, Op, OpId, Opcode, Operand, Symbol, Type, Value};

pub fn check(target: &Target) -> Checked<()> {
    for (id, instr) in &target.instrs {
        instr
            .results
            .iter()
            .chain(&instr.args)
            .try_for_each(|spec| check_operand(target, instr, spec))?;
        check_ports(target, id)?;
        check_guard(target, instr)?;
        let class = &target.issue.classes[instr.class];
        ensure!(
            class.delay_slots == 0
                || matches!(instr.role(), Some(Role::Jump | Role::Call | Role::Return)),
            instr.near,
            "only jumps, calls and returns have delay slots; give this instruction another class than `{}`",
            class.name
        );
        if let Some(stray) = instr.args.last().filter(|_| !instr.selectable) {
            ensure!(
                instr.role().is_none() && is_named_by_an_expansion(target, instr),
                instr.near,
                "`asm` has `{{{}}}`, which `does` lacks; use the same names in both",
                stray.name
            );
        }
        if let Some(name) = &instr.function {
            let is_simple =
                instr.program().is_some() && instr.results.len() == 1 && !instr.args.is_empty();
            ensure!(
                is_simple && !instr.may_fault && instr.results[0].ty != Type::I1,
                instr.near,
                "an instruction for the function `{name}` must compute one number from its operands, without memory or division"
            );
            ensure!(
                target.bound_to(name) == Some(id),
                instr.near,
                "`{name}` is bound to two instructions"
            );
        }
    }
    Ok(())
}

fn is_named_by_an_expansion(target: &Target, instr: &Instr) -> bool {
    let mut found = false;
    for statement in target.expansions.iter().flat_map(|expansion| &expansion.with.statements) {
        statement
            .expr
            .walk(&mut |expr| found |= matches!(expr, Expr::Named(name, _) if *name == instr.name));
    }
    found
}

fn check_operand(target: &Target, instr: &Instr, spec: &OperandSpec) -> Checked<()> {
    let (name, ty, near) = (&spec.name, spec.ty, &instr.near);
    let is_role = instr.role().is_some();
    ensure!(
        is_role || (!spec.label && spec.frame.is_none()),
        near,
        "`{name}` is a name for roles only; choose another"
    );
    let Some(id) = spec.file else { return Ok(()) };
    let file = &target.files[id];
    ensure!(
        file.holds.is_empty() || file.can_hold(ty),
        near,
        "`{name}` is an {ty}, which the file `{}` does not hold; give the operation its type, or `{name}` another file",
        file.name
    );
    let Some(limit) = target.limit(spec).filter(|_| !is_role) else { return Ok(()) };
    ensure!(ty != Type::I1, near, "`{name}` must accept every predicate register");
    if !file.holds.is_empty() {
        let rotating =
            file.rotation.iter().flat_map(|ring| ring.registers.iter().copied()).collect();
        let usable = limit & file.allocatable;
        ensure!(
            !usable.is_empty(),
            near,
            "`{name}` must accept a register that is free for allocation"
        );
        ensure!(
            usable.len() > 1 || !((usable & target.convention.scratch) - rotating).is_empty(),
            near,
            "the fixed register of `{name}` must not rotate, nor survive a call"
        );
    } else if !instr.is_copy() {
        let is_result = instr.results.iter().any(|result| std::ptr::eq(result, spec));
        let moves = |home| {
            if is_result { target.move_between(id, home) } else { target.move_between(home, id) }
        };
        ensure!(
            target.home(ty).and_then(moves).is_some(),
            near,
            "`{name}` is in the file `{}`; add an instruction that does `d = a` to move it {}",
            file.name,
            if is_result { "out" } else { "in" }
        );
        ensure!(
            !(limit & target.convention.scratch).is_empty(),
            near,
            "the special register of `{name}` must not survive a call"
        );
    }
    Ok(())
}

/// With a guard and its costliest operands, an instruction must still fit an empty cycle.
fn check_ports(target: &Target, id: InstrId) -> Checked<()> {
    let (instr, issue, any) = (&target.instrs[id], &target.issue, Value::new(0));
    for prefers_literals in [false, true] {
        let mut op = Op::new(OpId::new(0), Opcode::Target(id), target.word);
        op.guard = target.is_guardable(&op).then_some(Guard::when(any));
        op.args.extend(instr.args.iter().zip(0..).map(|(spec, number)| match spec.ty {
            _ if spec.file.is_some() && !(spec.literal && prefers_literals) => any.into(),
            Type::F64 => Operand::int(Type::I64, i64::MAX - number),
            _ => Operand::Symbol(Symbol::new(0), number),
        }));
        let request = target.request(&op);
        let literals: u32 = request.literals.iter().map(|literal| u32::from(literal.1)).sum();
        for (port, name) in issue.port_names.iter().enumerate() {
            let needed =
                u32::from(request.ports[port]) + literals * u32::from(issue.literal_ports[port]);
            let most = issue.capacity[port];
            ensure!(
                needed <= most.into(),
                instr.near,
                "no cycle can issue this instruction: it may need {needed} of port `{name}`, and there are {most}"
            );
        }
    }
    Ok(())
}

/// What faults, decides or merges values cannot do without its guard.
fn check_guard(target: &Target, instr: &Instr) -> Checked<()> {
    let class = &target.issue.classes[instr.class];
    let needs_guard = match (instr.role(), instr.pattern()) {
        (Some(Role::Jump), _) => true,
        (Some(Role::Trap | Role::Check), _) => target.has_guards(),
        (_, Some(&Expr::Op { opcode, .. })) => {
            target.has_guards()
                && (instr.may_fault || opcode == Opcode::Copy || opcode.is_compare())
        }
        _ => false,
    };
    ensure!(
        class.guardable || !needs_guard,
        instr.near,
        "this instruction must take a guard, but class `{}` has `guardable: false`; if only jumps take one, set `only_branches: true` in `guards`",
        class.name
    );
    Ok(())
}
