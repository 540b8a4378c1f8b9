//! Loop nesting for any graph (Havlak, TOPLAS 19(4), 1997).
//!
//! A loop's header is its first block in depth-first order. Without their headers, the strongly
//! connected parts of a loop are its inner loops.

use petgraph::unionfind::UnionFind;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, EntityRef};

/// What the analysis finds out about a block.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    /// The header of the innermost loop round the block, not counting one that it heads.
    pub enclosing: Option<BlockId>,
    pub is_header: bool,
    /// Whether the loop that it heads can be entered elsewhere too.
    pub irreducible: bool,
}

/// The nesting of each block, by block index.
pub fn nesting(cfg: &Cfg) -> Vec<Nesting> {
    let limit = cfg.block_limit();
    let mut result = vec![Nesting::default(); limit];
    if !cfg.edges().any(|(from, to)| cfg.is_back_edge(from, to)) {
        return result;
    }
    let mut preorder = vec![0; limit];
    cfg.spanning_tree().iter().enumerate().for_each(|(n, (block, _))| preorder[block.index()] = n);
    // Each set is a finished outermost loop, or a single block; `head` names its header.
    let mut sets = UnionFind::<usize>::new(limit);
    let mut head: Vec<BlockId> = (0..limit).map(BlockId::new).collect();
    let mut side_entries: Vec<Vec<BlockId>> = vec![Vec::new(); limit];
    let mut work = Vec::new();
    for &(header, _) in cfg.spanning_tree().iter().rev() {
        work.extend(cfg.predecessors(header).iter().filter(|&&b| cfg.is_back_edge(b, header)));
        result[header.index()].is_header = !work.is_empty();
        while let Some(source) = work.pop() {
            let member = head[sets.find_mut(BlockId::index(source))];
            let descends = preorder[member.index()] >= preorder[header.index()]
                && cfg.rank(member) >= cfg.rank(header);
            if !descends {
                result[header.index()].irreducible = true;
                side_entries[header.index()].push(member);
            } else if member != header {
                result[member.index()].enclosing = Some(header);
                sets.union(member.index(), header.index());
                head[sets.find_mut(header.index())] = header;
                work.extend(cfg.predecessors(member));
                work.append(&mut side_entries[member.index()]);
            }
        }
    }
    result
}
