//! Dominator-based value numbering (Briggs, Cooper and Simpson, Software: Practice and Experience
//! 27(6), 1997), which folds constants and guards and propagates copies on its way.
//!
//! It needs basic blocks. An unguarded computation serves any later one; a guarded computation
//! serves only those with the same guard.

use super::algebra::Rewrite;
use super::expr::Expr;
use super::memory::Memory;
use rustc_hash::FxHashMap;
use vliw_cfg::{Cfg, remove_unreachable};
use vliw_dom::DomTree;
use vliw_ir::{
    BlockId, Edge, EntitySet, Flags, Function, Guard, Op, Opcode, Operand, Properties,
    SecondaryMap, Value,
};

/// Bounds the rewrites of one operation.
const MOST_REWRITES: usize = 6;

/// What the edges seen so far pass to a block parameter.
#[derive(Clone, Copy, Default)]
enum Incoming {
    #[default]
    Nothing,
    Always(Operand),
    Various,
}

pub struct Numbering<'a> {
    function: &'a mut Function,
    tree: &'a DomTree,
    pub widened: bool,
    block: BlockId,
    line: u32,
    /// The new operations of `block`.
    ops: Vec<Op>,
    replacements: SecondaryMap<Value, Option<Operand>>,
    definitions: SecondaryMap<Value, Option<Expr>>,
    guarded: EntitySet<Value>,
    available: FxHashMap<Expr, (Value, BlockId)>,
    /// The promises that a computation loses by standing in for one without them.
    broken_promises: FxHashMap<Value, Flags>,
    incoming: SecondaryMap<Value, Incoming>,
    reached: EntitySet<BlockId>,
    memory: Memory,
    folded_branch: bool,
}

/// Makes one sweep, which leaves dead code behind. Says whether any branch was folded.
pub fn number_values(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let tree = DomTree::new(&cfg);
    let mut numbering = Numbering::new(function, &tree);
    numbering.note_back_edges(&cfg);
    for &block in tree.preorder() {
        if numbering.reached.contains(block) {
            numbering.memory.enter(block, &cfg, &tree);
            numbering.visit_block(block);
        }
    }
    let Numbering { broken_promises, folded_branch, .. } = numbering;
    if !broken_promises.is_empty() {
        function.for_each_op_mut(|op| {
            let broken = op.results.first().and_then(|result| broken_promises.get(result));
            op.flags -= broken.copied().unwrap_or_default();
        });
    }
    if folded_branch {
        remove_unreachable(function);
    }
    folded_branch
}

impl<'a> Numbering<'a> {
    fn new(function: &'a mut Function, tree: &'a DomTree) -> Self {
        let ops = function.layout.iter().map(|&block| function.blocks[block].ops.len()).sum();
        let mut reached = EntitySet::new();
        reached.insert(function.entry());
        Numbering {
            tree,
            widened: function.properties.contains(Properties::WIDENED),
            block: function.entry(),
            line: 0,
            ops: Vec::new(),
            replacements: SecondaryMap::with_capacity(function.values.len()),
            definitions: SecondaryMap::with_capacity(function.values.len()),
            guarded: EntitySet::new(),
            available: FxHashMap::with_capacity_and_hasher(ops, Default::default()),
            broken_promises: FxHashMap::default(),
            incoming: SecondaryMap::new(),
            reached,
            memory: Memory::new(function),
            folded_branch: false,
            function,
        }
    }

    /// Back edges are met too late to count, so they count from the start.
    fn note_back_edges(&mut self, cfg: &Cfg) {
        for &block in cfg.reverse_postorder() {
            let edges = vliw_cfg::edges(self.function, block).map(|(_, edge)| edge);
            for edge in edges.filter(|edge| cfg.is_back_edge(block, edge.block)) {
                note_arguments(&mut self.incoming, self.function, edge);
                if !self.tree.dominates(edge.block, block) {
                    // This may be the only way in, and its arguments are not yet numbered.
                    self.reached.insert(edge.block);
                    for &param in &self.function.blocks[edge.block].params {
                        self.incoming[param] = Incoming::Various;
                    }
                }
            }
        }
    }

    fn visit_block(&mut self, block: BlockId) {
        self.block = block;
        for &param in &self.function.blocks[block].params {
            if let Incoming::Always(operand) = self.incoming[param]
                && self.function.type_of(operand) == self.function.values[param].ty
            {
                self.replacements[param] = Some(self.resolve(operand));
            }
        }
        let ops = std::mem::take(&mut self.function.blocks[block].ops);
        self.ops.reserve(ops.len());
        let mut ops = ops.into_iter();
        for mut op in ops.by_ref() {
            if self.visit(&mut op) {
                self.keep(op);
            }
            if self.ops.last().is_some_and(Op::always_exits) {
                break;
            }
        }
        self.folded_branch |= ops.len() > 0;
        self.function.blocks[block].ops = std::mem::take(&mut self.ops);
    }

    /// Returns whether the operation stays.
    fn visit(&mut self, op: &mut Op) -> bool {
        self.line = op.line;
        if !self.resolve_guard(op) {
            self.folded_branch |= !op.edges.is_empty();
            for &result in &op.results {
                self.replacements[result] = Some(Operand::Undef(self.function.values[result].ty));
            }
            return false;
        }
        let guard = op.guard;
        op.operands_mut().for_each(|arg| *arg = self.picked_by(guard, self.resolve(*arg)));
        let known = match op.opcode {
            opcode if opcode.is_computation() && op.results.len() == 1 => self.compute(op),
            Opcode::Load | Opcode::Store => self.access(op),
            _ => self.control(op),
        };
        if known.is_some() {
            self.replacements[op.result()] = known;
        }
        known.is_none()
    }

    #[inline]
    fn keep(&mut self, op: Op) {
        if op.guard.is_some() {
            self.guarded.extend(op.results.iter().copied());
        }
        self.ops.push(op);
    }

    fn resolve(&self, operand: Operand) -> Operand {
        operand.value().and_then(|value| self.replacements[value]).unwrap_or(operand)
    }

    /// Returns false if the operation never runs.
    fn resolve_guard(&self, op: &mut Op) -> bool {
        let Some(Guard { value, negated }) = op.guard else { return true };
        let condition = self.resolve(value.into());
        let (condition, negated) = match self.negation_of(condition) {
            Some(inner) => (inner, !negated),
            None => (condition, negated),
        };
        op.guard = condition.value().map(|value| Guard { value, negated });
        if op.guard.is_none() && op.opcode == Opcode::Jump {
            op.flags -= Flags::COUNTED;
            op.edges[0].probability = Some(1.0);
        }
        op.guard.is_some() || condition.bits().is_some_and(|bits| (bits & 1 == 1) != negated)
    }

    /// What `operand` is under `guard`, if a `select` on the same condition made it.
    pub fn picked_by(&self, guard: Option<Guard>, operand: Operand) -> Operand {
        match guard.and_then(|guard| Some((guard, self.made_by(Opcode::Select, operand)?))) {
            Some((guard, select)) if select.args[0] == guard.value.into() => {
                select.args[1 + usize::from(guard.negated)]
            }
            _ => operand,
        }
    }

    /// The computation that yields `operand`, unless it reads or yields another width than its own.
    pub fn definition(&self, operand: Operand) -> Option<&Expr> {
        self.definitions[operand.value()?].as_ref()
    }

    pub fn made_by(&self, opcode: Opcode, operand: Operand) -> Option<&Expr> {
        self.definition(operand).filter(|expr| expr.opcode == opcode)
    }

    /// The predicate of which `operand` is the negation.
    pub fn negation_of(&self, operand: Operand) -> Option<Operand> {
        let xor = self.made_by(Opcode::Xor, operand)?;
        (xor.args[1] == Operand::bool(true)).then_some(xor.args[0])
    }

    pub fn is_guarded(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.guarded.contains(value))
    }

    /// The result of a new computation, which is emitted if it has to be.
    pub fn build(&mut self, expr: Expr) -> Operand {
        let mut op = self.function.new_op(expr.opcode, expr.ty);
        (op.guard, op.line) = (expr.guard, self.line);
        let result = self.function.new_value(expr.opcode.result_type(expr.ty));
        op.results.push(result);
        expr.write_to(&mut op);
        self.compute(&mut op).unwrap_or_else(|| {
            self.keep(op);
            result.into()
        })
    }

    /// Simplifies `op`, and returns its result if that is already to be had.
    fn compute(&mut self, op: &mut Op) -> Option<Operand> {
        let result_type = self.function.values[op.result()].ty;
        if op.opcode != Opcode::FMulAdd
            && let Some(Operand::Const(_, bits)) =
                vliw_ir::eval::fold(op.opcode, op.ty, op.from, &op.args)
        {
            return Some(Operand::Const(result_type, bits));
        }
        let (mut expr, exact) = (Expr::of(op), self.is_exact(op));
        for _ in 0..if exact { MOST_REWRITES } else { 0 } {
            match self.rewrite(expr) {
                Some(Rewrite::Result(operand)) => return Some(operand),
                Some(Rewrite::Compute(simpler)) => expr = simpler,
                None => break,
            }
            expr.write_to(op);
        }
        let known =
            self.look_up(expr).filter(|&value| self.function.values[value].ty == result_type);
        if let Some(value) = known {
            let promised = self.definitions[value].map_or(Flags::all(), |earlier| earlier.flags);
            if !expr.flags.contains(promised) {
                *self.broken_promises.entry(value).or_default() |= promised - expr.flags;
            }
            self.definitions[value].iter_mut().for_each(|earlier| earlier.flags &= expr.flags);
            return Some(value.into());
        }
        self.definitions[op.result()] = exact.then_some(expr);
        self.available.insert(expr.key(), (op.result(), self.block));
        None
    }

    pub fn look_up(&self, expr: Expr) -> Option<Value> {
        let find = |key: Expr| {
            let &(value, block) = self.available.get(&key)?;
            self.tree.dominates(block, self.block).then_some(value)
        };
        let key = expr.key();
        find(Expr { guard: None, ..key }).or_else(|| key.guard.and_then(|_| find(key)))
    }

    /// Whether the operands and the result have just the types at which they are read and written.
    fn is_exact(&self, op: &Op) -> bool {
        let read_as = |index| op.opcode.operand_type(index, op.ty, op.from, self.function.pointer);
        self.function.values[op.result()].ty == op.opcode.result_type(op.ty)
            && op.args.iter().enumerate().all(|(n, &arg)| self.function.type_of(arg) == read_as(n))
    }

    /// Records a load or store, and returns a load's result if that is known.
    fn access(&mut self, op: &Op) -> Option<Operand> {
        let sum =
            self.made_by(Opcode::Add, op.args[0]).filter(|sum| sum.ty == self.function.pointer);
        let address =
            match (op.args[0], sum.and_then(|sum| Some((sum.args[0], sum.args[1].signed()?)))) {
                (Operand::Symbol(symbol, offset), _) => (Operand::Symbol(symbol, 0), offset),
                (whole, parts) => parts.unwrap_or((whole, 0)),
            };
        let contents = op.results.first().map_or_else(|| op.args[1], |&result| result.into());
        let exact = self.function.type_of(contents) == op.ty;
        self.memory.access(op, address, exact.then_some(contents), self.tree)
    }

    fn control(&mut self, op: &mut Op) -> Option<Operand> {
        if op.opcode == Opcode::Call {
            self.memory.call();
        }
        if let Some(edge) = decided_edge(op) {
            op.edges = vec![Edge { probability: Some(1.0), ..op.edges.swap_remove(edge) }];
            let pointer = self.function.pointer;
            (op.opcode, op.ty, op.from, self.folded_branch) =
                (Opcode::Jump, pointer, pointer, true);
            op.args.clear();
        }
        for edge in &op.edges {
            self.reached.insert(edge.block);
            note_arguments(&mut self.incoming, self.function, edge);
        }
        None
    }
}

/// The edge that a switch or jump table on a constant takes.
fn decided_edge(op: &Op) -> Option<usize> {
    let bits = op.args.first()?.bits()? & op.ty.mask();
    match op.opcode {
        Opcode::Switch => Some(
            op.args[1..].iter().position(|case| case.bits() == Some(bits)).map_or(0, |n| n + 1),
        ),
        Opcode::JumpTable => usize::try_from(bits).ok().filter(|&index| index < op.edges.len()),
        _ => None,
    }
}

fn note_arguments(incoming: &mut SecondaryMap<Value, Incoming>, function: &Function, edge: &Edge) {
    for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
        incoming[param] = match incoming[param] {
            seen if arg == param.into() => seen,
            Incoming::Nothing => Incoming::Always(arg),
            Incoming::Always(other) if other == arg => Incoming::Always(arg),
            _ => Incoming::Various,
        };
    }
}
