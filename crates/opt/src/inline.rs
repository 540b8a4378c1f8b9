//! Inlining, callees first, of small functions and of private ones that are called once.

use crate::{promote_slots, unused};
use petgraph::graph::{DiGraph, NodeIndex};
use vliw_ir::{
    Access, BlockId, Builder, Edge, EntityRef, Function, Linkage, Module, Op, Opcode, Operand,
    Region, SecondaryMap, SlotId, Symbol, Value,
};

/// Sizes count operations. A function this small is inlined wherever it is called.
const SMALL: usize = 48;
/// A caller may double in size through small callees, and grow by this much more.
const ALLOWANCE: usize = 400;
/// No caller grows past this.
const LARGEST_CALLER: usize = 4000;
/// A larger frame would stay on the stack through the caller's other calls.
const LARGEST_FRAME: u64 = 1024;

/// A function that may be inlined.
#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    size: usize,
    called_once: bool,
}

/// Inlines calls throughout a module in SSA form. It leaves the callees for
/// [`remove_unused`](crate::remove_unused).
pub fn inline(module: &mut Module) {
    let mut mentions = SecondaryMap::<Symbol, usize>::new();
    let in_data = module.globals.iter().flat_map(|global| &global.relocations);
    let in_code = module.functions.iter().flat_map(unused::references);
    in_code.chain(in_data.map(|pointer| pointer.symbol)).for_each(|symbol| mentions[symbol] += 1);
    let mut candidates = SecondaryMap::<Symbol, Option<Candidate>>::new();
    for index in callees_first(module) {
        inline_into(module, index, &candidates);
        unroll_recursion(module, index);
        let function = &module.functions[index];
        let linkage = module.symbols[function.symbol].linkage;
        let called_once = linkage == Linkage::Private && mentions[function.symbol] == 1;
        let size = function.ops().count();
        let is_recursive = function.ops().any(|op| callee(op) == Some(function.symbol));
        if !is_recursive && may_inline(module, function, size) {
            candidates[function.symbol] = Some(Candidate { index, size, called_once });
        }
    }
}

/// Inlines a small recursive function into itself once, which halves its calls.
fn unroll_recursion(module: &mut Module, index: usize) {
    let function = &module.functions[index];
    let (symbol, size) = (function.symbol, function.ops().count());
    let calls = function.ops().filter(|op| callee(op) == Some(symbol)).count();
    if (1..=2).contains(&calls)
        && size <= SMALL
        && function.slots.is_empty()
        && may_inline(module, function, size)
    {
        let mut itself = SecondaryMap::new();
        itself[symbol] =
            Some(Candidate { index: module.functions.len(), size, called_once: false });
        module.functions.push(function.clone());
        inline_into(module, index, &itself);
        module.functions.pop();
    }
}

fn callees_first(module: &Module) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    let mut nodes = SecondaryMap::<Symbol, Option<NodeIndex>>::new();
    module.functions.iter().for_each(|function| nodes[function.symbol] = Some(graph.add_node(())));
    for (index, function) in module.functions.iter().enumerate() {
        for callee in function.ops().filter_map(callee).filter_map(|symbol| nodes[symbol]) {
            graph.add_edge(NodeIndex::new(index), callee, ());
        }
    }
    petgraph::algo::kosaraju_scc(&graph).into_iter().flatten().map(NodeIndex::index).collect()
}

fn callee(op: &Op) -> Option<Symbol> {
    match (op.opcode, op.args.first()) {
        (Opcode::Call, Some(&Operand::Symbol(symbol, 0))) => Some(symbol),
        _ => None,
    }
}

fn may_inline(module: &Module, function: &Function, size: usize) -> bool {
    let frame = function.slots.values().fold(0, |sum: u64, slot| sum.saturating_add(slot.size));
    // Inlining forgets `restrict`, which is worth more to a loop or a long block than a call costs.
    let needs_restrict = function.restrict.contains(&true) && (size > SMALL || has_loop(function));
    let is_weak = module.symbols[function.symbol].linkage == Linkage::Weak;
    !(function.noinline || function.variadic || needs_restrict || is_weak) && frame <= LARGEST_FRAME
}

fn has_loop(function: &Function) -> bool {
    let cfg = vliw_cfg::Cfg::new(function);
    cfg.edges().any(|(from, to)| cfg.is_back_edge(from, to))
}

fn inline_into(
    module: &mut Module,
    index: usize,
    candidates: &SecondaryMap<Symbol, Option<Candidate>>,
) {
    let candidate = |op: &Op| candidates[callee(op)?].filter(|_| op.guard.is_none());
    if !module.functions[index].ops().any(|op| candidate(op).is_some()) {
        return;
    }
    let placeholder = Function::new(module.functions[index].symbol, module.pointer, &[], &[]);
    let mut caller = std::mem::replace(&mut module.functions[index], placeholder);
    let mut size = caller.ops().count();
    let mut budget = size + ALLOWANCE;
    for mut block in std::mem::take(&mut caller.layout) {
        caller.layout.push(block);
        for op in std::mem::take(&mut caller.blocks[block].ops) {
            let chosen = candidate(&op).filter(|callee| {
                (callee.called_once || callee.size <= SMALL.min(budget))
                    && size + callee.size <= LARGEST_CALLER
                    && signature_fits(&caller, &op, &module.functions[callee.index])
            });
            if let Some(callee) = chosen {
                size += callee.size;
                budget -= if callee.called_once { 0 } else { callee.size };
                block = splice(&mut caller, block, &op, &module.functions[callee.index]);
            } else {
                caller.blocks[block].ops.push(op);
            }
        }
    }
    vliw_cfg::remove_unreachable(&mut caller);
    promote_slots(&mut caller);
    module.functions[index] = caller;
}

fn signature_fits(caller: &Function, call: &Op, callee: &Function) -> bool {
    let args = call.args[1..].iter().map(|&arg| caller.type_of(arg));
    let results = call.results.iter().map(|&result| caller.values[result].ty);
    args.eq(callee.param_types.iter().copied()) && results.eq(callee.result_types.iter().copied())
}

/// Ends `block` with a copy of `callee`, and returns the block in which the caller goes on.
fn splice(caller: &mut Function, block: BlockId, call: &Op, callee: &Function) -> BlockId {
    let (first_value, first_slot) = (caller.values.len(), caller.slots.len());
    callee.values.values().for_each(|&data| _ = caller.values.push(data));
    callee.slots.values().for_each(|&slot| _ = caller.slots.push(slot));
    let value = |value: Value| Value::new(first_value + value.index());
    let mut copies = SecondaryMap::<BlockId, BlockId>::new();
    callee.layout.iter().for_each(|&original| copies[original] = caller.add_block());
    let after = caller.add_block();
    caller.blocks[after].params = call.results.to_vec();
    let mut builder = Builder { line: call.line, ..Builder::new(caller) };
    for (&param, &arg) in callee.blocks[callee.entry()].params.iter().zip(&call.args[1..]) {
        builder.push(Opcode::Copy, callee.values[param].ty, &[arg]).results.push(value(param));
    }
    builder.jump(copies[callee.entry()], Vec::new());
    builder.finish(block);
    for &original in &callee.layout {
        let mut copy = callee.blocks[original].clone();
        copy.params.iter_mut().for_each(|param| *param = value(*param));
        for op in &mut copy.ops {
            op.id = caller.new_op_id();
            op.line = if caller.source == callee.source { op.line } else { call.line };
            op.access.iter_mut().for_each(forget_local_facts);
            op.map_values(value);
            op.edges.iter_mut().for_each(|edge| edge.block = copies[edge.block]);
            for operand in op.operands_mut() {
                if let Operand::Slot(slot) = operand {
                    *slot = SlotId::new(first_slot + slot.index());
                }
            }
            if op.opcode == Opcode::Return {
                op.opcode = Opcode::Jump;
                op.edges.push(Edge::new(after, op.args.drain(..).collect()));
            }
        }
        caller.blocks[copies[original]] = copy;
    }
    caller.blocks[copies[callee.entry()]].params.clear();
    after
}

/// Drops the facts that hold only within one call of a function.
fn forget_local_facts(access: &mut Access) {
    *access = Access {
        region: Region::Unknown,
        group: 0,
        apart: 0,
        least_stride: 0,
        affine: None,
        ..*access
    };
}
