//! Which variables need renaming, and which blocks need a parameter for each.

use vliw_cfg::{Cfg, Groups};
use vliw_dom::{DomTree, Frontiers};
use vliw_ir::{BlockId, EntitySet, Function, SecondaryMap, Value};

/// The values that lack one unconditional definition above all their uses.
pub fn variables(
    function: &Function,
    tree: &DomTree,
    keeps_old: impl Fn(Value) -> bool,
) -> EntitySet<Value> {
    let mut variables = EntitySet::new();
    let mut home = SecondaryMap::<Value, Option<BlockId>>::with_capacity(function.values.len());
    for &block in tree.preorder() {
        for &param in &function.blocks[block].params {
            if home[param].replace(block).is_some() {
                variables.insert(param);
            }
        }
        for op in &function.blocks[block].ops {
            let undominated =
                |&value: &Value| !home[value].is_some_and(|at| tree.dominates(at, block));
            variables.extend(op.uses().filter(undominated));
            for &result in &op.results {
                let partial = op.guard.is_some() && keeps_old(result);
                if home[result].replace(block).is_some() || partial {
                    variables.insert(result);
                }
            }
        }
    }
    variables
}

/// For each block, the variables that are live into it and have several definitions meeting there.
pub fn parameters(
    function: &Function,
    cfg: &Cfg,
    tree: &DomTree,
    variables: &EntitySet<Value>,
    keeps_old: impl Fn(Value) -> bool,
) -> Groups<BlockId, Value> {
    let (definers, readers) = occurrences(function, variables, keeps_old);
    let frontiers = Frontiers::new(cfg, tree);
    // Each table holds the last variable for which its name was true of a block.
    let [mut defines, mut live, mut placed] =
        [(); 3].map(|()| SecondaryMap::<BlockId, Option<Value>>::new());
    let (mut pairs, mut work) = (Vec::new(), Vec::new());
    for variable in variables.iter() {
        let mark = Some(variable);
        definers[variable].iter().for_each(|&block| defines[block] = mark);
        work.extend(&readers[variable]);
        while let Some(block) = work.pop() {
            if live[block].replace(variable) != mark {
                work.extend(cfg.predecessors(block).iter().filter(|&&from| defines[from] != mark));
            }
        }
        work.extend(&definers[variable]);
        while let Some(block) = work.pop() {
            for &join in frontiers.of(block) {
                if live[join] == mark && placed[join].replace(variable) != mark {
                    pairs.push((join, variable));
                    work.push(join);
                }
            }
        }
    }
    Groups::new(&pairs)
}

/// For each variable, the blocks that define it and the blocks that read it before doing so.
fn occurrences(
    function: &Function,
    variables: &EntitySet<Value>,
    keeps_old: impl Fn(Value) -> bool,
) -> (Groups<Value, BlockId>, Groups<Value, BlockId>) {
    let (mut definers, mut readers) = (Vec::new(), Vec::new());
    let mut defined_in = SecondaryMap::<Value, Option<BlockId>>::new();
    for &block in &function.layout {
        let mut note = |value: Value, defines: bool| {
            if !variables.contains(value) || defined_in[value] == Some(block) {
            } else if defines {
                defined_in[value] = Some(block);
                definers.push((value, block));
            } else {
                readers.push((value, block));
            }
        };
        function.blocks[block].params.iter().for_each(|&param| note(param, true));
        for op in &function.blocks[block].ops {
            op.uses().for_each(|value| note(value, false));
            for &result in &op.results {
                if op.guard.is_some() && keeps_old(result) {
                    note(result, false);
                }
                note(result, true);
            }
        }
    }
    (Groups::new(&definers), Groups::new(&readers))
}
