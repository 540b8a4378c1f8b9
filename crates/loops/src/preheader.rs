//! Preheaders: the one block outside a reducible loop that leads to it, and does nothing else.

use crate::{LoopId, LoopTree};
use vliw_cfg::{Cfg, EdgeRef, edges, merge_edges, split_edge};
use vliw_ir::{BlockId, Function, SecondaryMap};

/// The loop's only predecessor, if its only exit is a final unguarded jump to the header.
pub fn preheader(function: &Function, cfg: &Cfg, loops: &LoopTree, id: LoopId) -> Option<BlockId> {
    let mut outside = sources(cfg, loops, id);
    let block = outside.next().filter(|_| outside.next().is_none() && loops.is_reducible(id))?;
    let last = function.blocks[block].ops.last()?;
    let plain = last.guard.is_none() && last.edges.len() == 1 && last.args.is_empty();
    (plain && function.blocks[block].successors().count() == 1).then_some(block)
}

fn sources(cfg: &Cfg, loops: &LoopTree, id: LoopId) -> impl Iterator<Item = BlockId> {
    let predecessors = cfg.predecessors(loops.header(id)).iter().copied();
    predecessors.filter(move |&block| !loops.contains(id, block))
}

/// Gives every reducible loop a preheader, laid out just before its header, and says whether any
/// was missing.
pub fn ensure_preheaders(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let loops = LoopTree::new(&cfg);
    let old_length = function.layout.len();
    let mut added = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for id in loops.loops().filter(|&id| loops.is_reducible(id)) {
        if preheader(function, &cfg, &loops, id).is_none() {
            let header = loops.header(id);
            let leaving = sources(&cfg, &loops, id).flat_map(|block| edges(function, block));
            let entries: Vec<EdgeRef> =
                leaving.filter(|(_, edge)| edge.block == header).map(|(at, _)| at).collect();
            added[header] = Some(match entries[..] {
                [only] => split_edge(function, only),
                _ => merge_edges(function, &entries),
            });
        }
    }
    let old = &function.layout[..old_length];
    function.layout = old.iter().flat_map(|&block| [added[block], Some(block)]).flatten().collect();
    function.layout.len() > old_length
}
