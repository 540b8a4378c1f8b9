//! Fuses an access with the addition that advances its address, where the machine has that form.

use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Function, InstrId, Op, Opcode, Operand, SecondaryMap, Value};
use vliw_target::expr::Expr;
use vliw_target::{Role, Target, Use};

pub fn fuse(function: &mut Function, target: &Target, uses: &SecondaryMap<Value, u32>) {
    let advancing: Vec<InstrId> = target
        .instrs
        .iter()
        .filter(|(_, instr)| instr.post_increment().is_some())
        .map(|(id, _)| id)
        .collect();
    if advancing.is_empty() {
        return;
    }
    for block in function.layout.clone() {
        let fused = find(function, target, block, uses, &advancing);
        let ops = &mut function.blocks[block].ops;
        let mut is_gone = vec![false; if fused.is_empty() { 0 } else { ops.len() }];
        for Fusion { access, sum, instr, step } in fused {
            let next = ops[sum].result();
            is_gone[sum] = true;
            ops[access].opcode = Opcode::Target(instr);
            ops[access].args.push(step);
            ops[access].results.push(next);
        }
        let mut is_gone = is_gone.into_iter();
        ops.retain(|_| is_gone.next() != Some(true));
    }
}

struct Fusion {
    access: usize,
    sum: usize,
    instr: InstrId,
    step: Operand,
}

/// Finds each address of this block whose only two uses are an access and an addition.
fn find(
    function: &Function,
    target: &Target,
    block: BlockId,
    uses: &SecondaryMap<Value, u32>,
    advancing: &[InstrId],
) -> Vec<Fusion> {
    let body = &function.blocks[block];
    let mut defined: FxHashMap<Value, usize> =
        body.params.iter().map(|&param| (param, 0)).collect();
    let (mut sums, mut first_use) = (FxHashMap::default(), FxHashMap::default());
    for (index, op) in body.ops.iter().enumerate() {
        defined.extend(op.results.iter().map(|&result| (result, index + 1)));
        op.uses().for_each(|value| _ = first_use.entry(value).or_insert(index));
        if is_sum(target, op) {
            for (base, step) in [(0, 1), (1, 0)] {
                sums.extend(op.args[base].value().map(|base| (base, (index, op.args[step]))));
            }
        }
    }
    let mut taken = rustc_hash::FxHashSet::default();
    let keeps_addresses = may_speculate(function, target, block);
    let fusion = |(access, op): (usize, &Op)| {
        let plain = target.instr(op).filter(|instr| {
            op.access.is_some() && op.guard.is_none() && !(instr.loads && keeps_addresses)
        })?;
        let address = target.reads(op).find(|read| read.1 == Use::Address)?.0;
        let &(sum, step) = sums.get(&address).filter(|_| {
            uses[address] == 2
                && defined.contains_key(&address)
                && function.values[address].reg.is_none()
        })?;
        let next_use = first_use.get(&body.ops[sum].result()).copied().unwrap_or(usize::MAX);
        // A store waits for its data, which must not delay a load or a test of the next address.
        let delays = plain.stores
            && body.ops.get(next_use).is_some_and(|user| {
                !(user.edges.len() == 1
                    || is_sum(target, user)
                    || target.instr(user).is_some_and(|user| user.stores))
            });
        let is_ready =
            step.value().is_none_or(|step| defined.get(&step).is_none_or(|&at| at <= access));
        let (instr, step) = advancing.iter().find_map(|&id| {
            let instr = &target.instrs[id];
            let spec = &instr.args[instr.post_increment()?.1];
            let same_files = instr
                .results
                .iter()
                .zip(&plain.results)
                .chain(instr.args.iter().zip(&plain.args))
                .all(|(a, b)| a.file == b.file);
            let step = if step.value().is_some() {
                spec.file.map(|_| step)
            } else {
                spec.immediate(step).filter(|_| step.bits().is_some())
            };
            (instr.pattern() == plain.pattern()
                && instr.pair == plain.pair
                && same_files
                && instr.args.len() == plain.args.len() + 1)
                .then_some((id, step?))
        })?;
        (next_use > access && is_ready && !delays && taken.insert(sum)).then_some(Fusion {
            access,
            sum,
            instr,
            step,
        })
    };
    body.ops.iter().enumerate().filter_map(fusion).collect()
}

fn is_sum(target: &Target, op: &Op) -> bool {
    let pattern = target.instr(op).and_then(|instr| instr.pattern());
    let is_add = matches!(pattern, Some(Expr::Op { opcode: Opcode::Add, ty, args, .. })
        if *ty == target.word && args[..] == [Expr::Input(0), Expr::Input(1)]);
    is_add && op.guard.is_none() && op.results.len() == 1
}

/// A loop with no trip count runs its loads ahead, and their recovery code needs the old address.
fn may_speculate(function: &Function, target: &Target, block: BlockId) -> bool {
    let is_open_loop = |op: &Op| op.opcode == Opcode::Jump && op.edges[0].block == block;
    target.with_role(Role::Check).is_some() && function.blocks[block].ops.iter().any(is_open_loop)
}
