//! Makes a function fault if two accesses overlap although their facts say that they cannot.

use vliw_ir::{Access, Builder, Function, Guard, Opcode, Operand, Properties, Type, Value};

/// How many trips apart accesses are compared.
const DISTANCES: u32 = 4;

/// An access, and its latest addresses, newest first. Zero means that it did not run.
struct Trace {
    access: Access,
    is_store: bool,
    addresses: Vec<Value>,
}

pub fn add_checks(function: &mut Function) {
    function.properties -= Properties::SSA;
    for block in function.layout.clone() {
        let ops = std::mem::take(&mut function.blocks[block].ops);
        let edges = || ops.iter().flat_map(|op| &op.edges);
        let depth = if edges().any(|edge| edge.block == block) { DISTANCES } else { 1 };
        let trace = |op: &vliw_ir::Op| {
            let (access, is_store) = (op.access?, op.opcode == Opcode::Store);
            Some(Trace {
                access,
                is_store,
                addresses: (0..depth).map(|_| function.new_value(Type::I64)).collect(),
            })
        };
        let traces: Vec<_> = ops.iter().filter_map(trace).collect();
        let (mut builder, mut index) = (Builder::new(function), 0);
        for trace in &traces {
            trace
                .addresses
                .windows(2)
                .rev()
                .for_each(|pair| set(&mut builder, pair[1], pair[0].into()));
            set(&mut builder, trace.addresses[0], Operand::int(Type::I64, 0));
        }
        for op in ops {
            if op.access.is_some() {
                builder.guard = op.guard;
                set(&mut builder, traces[index].addresses[0], op.args[0]);
                builder.guard = None;
                traces.iter().for_each(|earlier| compare(&mut builder, earlier, &traces[index]));
                index += 1;
            }
            builder.ops.push(op);
        }
        builder.finish(block);
        forget_on_entry(function, block, &traces);
    }
}

fn set(builder: &mut Builder, variable: Value, value: Operand) {
    builder.push(Opcode::Copy, Type::I64, &[value]).results.push(variable);
}

fn forget_on_entry(function: &mut Function, block: vliw_ir::BlockId, traces: &[Trace]) {
    for from in function.layout.clone() {
        if from != block && function.blocks[from].successors().any(|to| to == block) {
            let mut builder = Builder::new(function);
            let variables = traces.iter().flat_map(|trace| &trace.addresses);
            variables.for_each(|&variable| set(&mut builder, variable, Operand::int(Type::I64, 0)));
            let ops = builder.ops;
            function.blocks[from].ops.splice(..0, ops);
        }
    }
}

fn compare(builder: &mut Builder, earlier: &Trace, later: &Trace) {
    for (distance, &address) in (0..).zip(&earlier.addresses) {
        if (earlier.is_store || later.is_store)
            && !earlier.access.may_overlap(&later.access, distance)
        {
            let (word, [own, other]) =
                (Type::I64, [earlier, later].map(|trace| i64::from(trace.access.bytes)));
            let gap = builder.binary(Opcode::Sub, word, later.addresses[0], address);
            let gap = builder.binary_int(Opcode::Add, word, gap, other - 1);
            let overlaps = builder.binary_int(Opcode::Ult, word, gap, own + other - 1);
            let ran = builder.binary_int(Opcode::Ne, word, address, 0);
            let is_wrong = builder.op(Opcode::And, Type::I1, &[overlaps, ran]);
            builder.guard = Some(Guard::when(is_wrong));
            builder.load(word, Operand::int(word, 0), Access::of(word));
            builder.guard = None;
        }
    }
}
