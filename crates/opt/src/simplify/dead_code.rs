//! Removes the operations and block parameters on which no effect depends, dead cycles included.

use vliw_cfg::Groups;
use vliw_ir::{EntitySet, Function, Op, SecondaryMap, Value};

/// Works on any generic SSA code, and never changes control flow.
pub fn remove_dead_code(function: &mut Function) {
    let live = live_values(function);
    let entry = function.entry();
    let has_dead_param =
        |&block: &_| function.blocks[block].params.iter().any(|&p| !live.contains(p));
    let any_dead_param = function.layout[1..].iter().any(has_dead_param);
    for &block in &function.layout {
        let mut ops = std::mem::take(&mut function.blocks[block].ops);
        ops.retain(|op| op.has_effect() || op.results.iter().any(|&result| live.contains(result)));
        if any_dead_param {
            for edge in ops.iter_mut().flat_map(|op| &mut op.edges) {
                let mut params = function.blocks[edge.block].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
            }
        }
        function.blocks[block].ops = ops;
    }
    for &block in function.layout.iter().filter(|&&block| block != entry) {
        function.blocks[block].params.retain(|&param| live.contains(param));
    }
}

fn live_values(function: &Function) -> EntitySet<Value> {
    let mut definitions = SecondaryMap::<Value, Option<&Op>>::with_capacity(function.values.len());
    let (mut passed, mut work) = (Vec::new(), Vec::new());
    for op in function.ops() {
        if !op.has_effect() {
            op.results.iter().for_each(|&result| definitions[result] = Some(op));
            continue;
        }
        work.extend(op.guard.map(|guard| guard.value));
        work.extend(op.args.iter().filter_map(|arg| arg.value()));
        for edge in &op.edges {
            let pairs = function.blocks[edge.block].params.iter().zip(&edge.args);
            passed.extend(pairs.filter_map(|(&param, arg)| Some((param, arg.value()?))));
        }
    }
    let arguments = Groups::new(&passed);
    let mut live = EntitySet::with_capacity(function.values.len());
    while let Some(value) = work.pop() {
        if live.insert(value) {
            match definitions[value] {
                Some(op) => work.extend(op.uses()),
                None => work.extend(&arguments[value]),
            }
        }
    }
    live
}
