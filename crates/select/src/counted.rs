//! Moves the trip counter of each counted loop into the machine's loop counter.

use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Builder, Flags, Function, Op, Opcode, Operand, SecondaryMap, Value};
use vliw_target::{Loops, Role, Target};

pub fn use_loop_counter(function: &mut Function, target: &Target) {
    let is_counted = |&block: &BlockId| {
        function.blocks[block].ops.iter().any(|op| op.flags.contains(Flags::COUNTED))
    };
    let bodies: Vec<BlockId> = function.layout.iter().copied().filter(is_counted).collect();
    let Some(loops) = target.loops.filter(|_| !bodies.is_empty()) else { return };
    let cfg = Cfg::new(function);
    let mut uses = SecondaryMap::<Value, u32>::new();
    function.ops().flat_map(Op::uses).for_each(|value| uses[value] += 1);
    for body in bodies {
        let preheader = cfg.predecessors(body).iter().copied().find(|&block| block != body);
        if let Some((preheader, param)) = preheader.zip(counter_param(function, body, &uses)) {
            convert(function, target, loops, preheader, body, param);
        }
    }
}

/// The index of `n`, if the block ends `if ne(n - 1, 0) goto itself` and nothing else reads `n`.
fn counter_param(
    function: &Function,
    body: BlockId,
    uses: &SecondaryMap<Value, u32>,
) -> Option<usize> {
    let block = &function.blocks[body];
    let [rest @ .., back, _] = &block.ops[..] else { return None };
    let guard = back
        .guard
        .filter(|_| back.flags.contains(Flags::COUNTED) && back.edges[0].block == body)?;
    let defining = |value: Value, opcode: Opcode, number: i64| {
        let op = rest.iter().rfind(|op| op.results.contains(&value))?;
        let matches =
            op.opcode == opcode && op.guard.is_none() && op.args[1].signed() == Some(number);
        op.args[0].value().filter(|_| matches)
    };
    let next = defining(guard.value, if guard.negated { Opcode::Eq } else { Opcode::Ne }, 0)?;
    let count = defining(next, Opcode::Add, -1)?;
    let index = block.params.iter().position(|&param| param == count)?;
    let is_private = [uses[guard.value], uses[next], uses[count]] == [1, 2, 1];
    let is_simple = rest.iter().all(|op| op.opcode != Opcode::Call && op.edges.is_empty());
    (is_private && is_simple && back.edges[0].args[index] == next.into()).then_some(index)
}

fn convert(
    function: &mut Function,
    target: &Target,
    loops: Loops,
    preheader: BlockId,
    body: BlockId,
    param: usize,
) {
    let mut entry = function.blocks[preheader].ops.pop().expect("a preheader ends in a jump");
    let trips = entry.edges[0].args.remove(param);
    let counter = target.register(function, loops.trips.register);
    set_counter(function, loops, preheader, trips, counter);
    function.blocks[preheader].ops.push(entry);

    let block = &mut function.blocks[body];
    let count = block.params.remove(param);
    let at = block.ops.len() - 2;
    let back = &mut block.ops[at];
    let (test, next) =
        (back.guard.take().map(|guard| guard.value), back.edges[0].args.remove(param).value());
    back.opcode =
        Opcode::Target(target.with_role(Role::Loop).expect("`loops` needs this instruction"));
    back.args = [Operand::Label(body), counter.into()].into_iter().collect();
    back.results.push(counter);
    block.ops.retain(|op| !op.uses().any(|value| [Some(count), next, test].contains(&Some(value))));
}

fn set_counter(
    function: &mut Function,
    loops: Loops,
    preheader: BlockId,
    trips: Operand,
    counter: Value,
) {
    let (field, word) = (loops.trips, function.pointer);
    // A count is often computed as `last + 1`, which a bias of -1 undoes.
    let sum = function.blocks[preheader]
        .ops
        .iter()
        .rfind(|op| op.results.first().copied() == trips.value());
    let sum = sum.filter(|op| op.opcode == Opcode::Add && op.ty == word && op.guard.is_none());
    let (base, offset) =
        sum.and_then(|op| Some((op.args[0], op.args[1].signed()?))).unwrap_or((trips, 0));
    let mut builder = Builder::new(function);
    let steps = [
        (Opcode::Add, offset.wrapping_add(field.bias)),
        (Opcode::Shl, field.shift.into()),
        (Opcode::Or, loops.constant_bits as i64),
    ];
    let contents = match trips.bits() {
        Some(trips) => Operand::Const(word, field.encode(trips) | loops.constant_bits),
        None => steps
            .into_iter()
            .filter(|step| step.1 != 0)
            .fold(base, |value, (opcode, number)| builder.binary_int(opcode, word, value, number)),
    };
    builder.push(Opcode::Copy, word, &[contents]).results.push(counter);
    builder.finish(preheader);
}
