//! Redundant loads and store-to-load forwarding.
//!
//! The writes that may have run form a tree, and a state of memory is a node of it. What was read
//! or written in an earlier state still holds if no write on the path between them may touch it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_cfg::{Cfg, Groups};
use vliw_dom::DomTree;
use vliw_ir::{Access, BlockId, Function, Guard, Op, Opcode, Operand, Region, SecondaryMap, Type};

/// How many writes, and how many blocks between a join and its dominator, are looked through.
const MOST_WRITES: usize = 48;
const MOST_BLOCKS: usize = 16;

/// A base and an offset.
type Address = (Operand, i64);

#[derive(Clone, Copy)]
pub enum Write {
    Store(Access, Option<Address>),
    Call,
    Anything,
}

impl Write {
    pub fn of(op: &Op) -> Option<Write> {
        match op.opcode {
            Opcode::Store => op.access.map(|access| Write::Store(access, None)),
            Opcode::Call => Some(Write::Call),
            _ => None,
        }
    }

    pub fn may_touch(&self, read: &Access, address: Option<Address>) -> bool {
        match (self, address) {
            (Write::Store(store, Some((base, start))), Some((other, offset))) if *base == other => {
                let gap = offset.wrapping_sub(*start);
                -i64::from(read.bytes) < gap && gap < store.bytes.into()
            }
            (Write::Store(store, _), _) => !store.is_disjoint(read),
            (Write::Call, _) => !matches!(read.region, Region::Private(_) | Region::Constant),
            (Write::Anything, _) => true,
        }
    }
}

#[derive(Clone, Copy)]
struct Contents {
    operand: Operand,
    guard: Option<Guard>,
    block: BlockId,
    state: usize,
}

pub struct Memory {
    /// Each write with the state before it. The first stands for all that preceded the function.
    history: Vec<(Write, usize)>,
    /// The latest state of each block visited.
    states: SecondaryMap<BlockId, usize>,
    block: BlockId,
    writes_of: Groups<BlockId, Write>,
    known: FxHashMap<(Address, Type), Contents>,
}

impl Memory {
    pub fn new(function: &Function) -> Memory {
        let mut writes = Vec::new();
        for &block in &function.layout {
            let ops = function.blocks[block].ops.iter();
            writes.extend(ops.filter_map(Write::of).map(|write| (block, write)));
        }
        Memory {
            history: vec![(Write::Anything, 0)],
            states: SecondaryMap::new(),
            block: function.entry(),
            writes_of: Groups::new(&writes),
            known: FxHashMap::default(),
        }
    }

    /// Starts a block in its dominator's last state, followed by the writes of the blocks between.
    pub fn enter(&mut self, block: BlockId, cfg: &Cfg, tree: &DomTree) {
        self.block = block;
        let Some(dominator) = tree.idom(block) else { return };
        self.states[block] = self.states[dominator];
        let mut between = SmallVec::<[BlockId; MOST_BLOCKS]>::new();
        let (mut next, mut visited, mut writes) = (Some(block), 0, 0);
        while let Some(at) = next {
            for &source in cfg.predecessors(at) {
                if source != dominator && !between.contains(&source) {
                    writes += self.writes_of[source].len();
                    if between.len() == MOST_BLOCKS || writes > MOST_WRITES {
                        return self.write(Write::Anything);
                    }
                    between.push(source);
                }
            }
            (next, visited) = (between.get(visited).copied(), visited + 1);
        }
        for source in between {
            for index in 0..self.writes_of[source].len() {
                self.write(self.writes_of[source][index]);
            }
        }
    }

    fn write(&mut self, write: Write) {
        let before = std::mem::replace(&mut self.states[self.block], self.history.len());
        self.history.push((write, before));
    }

    pub fn call(&mut self) {
        self.write(Write::Call);
    }

    /// Records a load or store of `contents`. Returns what a load would read, if that is known.
    pub fn access(
        &mut self,
        op: &Op,
        address: Address,
        contents: Option<Operand>,
        tree: &DomTree,
    ) -> Option<Operand> {
        let access = op.access?;
        if op.opcode == Opcode::Store {
            self.write(Write::Store(access, Some(address)));
        }
        let operand = contents.filter(|_| !access.volatile && op.flags.is_empty())?;
        if op.opcode == Opcode::Load
            && let Some(known) = self.known.get(&(address, op.ty))
            && known.guard.is_none_or(|guard| op.guard == Some(guard))
            && tree.dominates(known.block, self.block)
            && self.is_unchanged(known.state, &access, address)
        {
            return Some(known.operand);
        }
        let (guard, block, state) = (op.guard, self.block, self.states[self.block]);
        self.known.insert((address, op.ty), Contents { operand, guard, block, state });
        None
    }

    fn is_unchanged(&self, since: usize, read: &Access, address: Address) -> bool {
        let mut state = self.states[self.block];
        for _ in 0..MOST_WRITES {
            let (write, before) = &self.history[state];
            if state == since || write.may_touch(read, Some(address)) {
                break;
            }
            state = *before;
        }
        state == since
    }
}
