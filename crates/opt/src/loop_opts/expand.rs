//! Turns polynomials back into operations (after Cooper, Simpson and Vick, TOPLAS 23(5), 2001).
//!
//! What does not change in a loop is computed in its preheader, and what moves evenly becomes a
//! parameter of its header, in every loop of a nest. New operations are unguarded and promise nothing.

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use vliw_cfg::{EdgeRef, edges, split_edge};
use vliw_ir::{BlockId, Builder, Flags, Function, Op, Opcode, Operand, Type, Value};
use vliw_loops::{Atom, AtomId, Evolution, Induction, LoopId, Polynomial, Term, View};

/// A point in a block at which operations are being added.
pub struct Site {
    pub block: BlockId,
    pub ops: Vec<Op>,
    pub line: u32,
    known: FxHashMap<Polynomial, Operand>,
}

impl Site {
    pub fn new(block: BlockId) -> Site {
        Site { block, ops: Vec::new(), line: 0, known: FxHashMap::default() }
    }
}

/// A parameter that the expander adds to a header.
struct Addition {
    id: LoopId,
    param: Value,
    first: Operand,
    next: Next,
}

/// How a new parameter gets its value for the next trip.
#[derive(Clone, Copy)]
pub enum Next {
    Step(Operand),
    /// The caller computes it.
    Given(Operand),
}

pub struct Expander<'a> {
    pub function: &'a mut Function,
    pub evolution: Evolution,
    /// The ends of preheaders.
    entries: BTreeMap<BlockId, Site>,
    variables: FxHashMap<LoopId, Vec<(Induction, Value)>>,
    additions: Vec<Addition>,
}

impl<'a> Expander<'a> {
    pub fn new(function: &'a mut Function, evolution: Evolution) -> Self {
        let (entries, variables) = Default::default();
        Expander { function, evolution, entries, variables, additions: Vec::new() }
    }

    /// Adds one operation at `site`.
    pub fn emit(&mut self, site: &mut Site, opcode: Opcode, ty: Type, args: &[Operand]) -> Value {
        let from = self.function.type_of(args[0]);
        let mut builder = Builder { line: site.line, ..Builder::new(self.function) };
        let result = builder.op(opcode, ty, args);
        builder.last().from = if opcode.is_conversion() { from } else { ty };
        site.ops.append(&mut builder.ops);
        result
    }

    pub fn binary(&mut self, site: &mut Site, opcode: Opcode, a: Operand, b: Operand) -> Operand {
        match opcode {
            Opcode::Add if a.bits() == Some(0) => b,
            Opcode::Add if b.bits() == Some(0) => a,
            Opcode::Add if a.bits().is_some() => {
                self.emit(site, opcode, self.evolution.word, &[b, a]).into()
            }
            _ => self.emit(site, opcode, self.evolution.word, &[a, b]).into(),
        }
    }

    pub fn int(&self, number: i64) -> Operand {
        Operand::int(self.evolution.word, number)
    }

    /// The low `ty` bits of `form`.
    pub fn narrow_value(&mut self, site: &mut Site, form: &Polynomial, ty: Type) -> Operand {
        match self.value(site, form) {
            Operand::Const(_, bits) => Operand::int(ty, bits as i64),
            word if ty == self.evolution.word => word,
            word => self.emit(site, Opcode::Trunc, ty, &[word]).into(),
        }
    }

    /// The word that `form` stands for at `site`.
    pub fn value(&mut self, site: &mut Site, form: &Polynomial) -> Operand {
        if let Some(operand) = self.as_operand(form).or_else(|| site.known.get(form).copied()) {
            return operand;
        }
        let evolution = &self.evolution;
        let level =
            evolution.loops.enclosing(site.block).find(|&id| evolution.preheader(id).is_some());
        let (even, irregular) = match level {
            Some(id) => {
                let (induction, irregular) = self.evolution.split(form, id);
                (self.even_value(site, id, &induction), irregular)
            }
            None => (self.int(form.constant), form.without_constant()),
        };
        let result = self.sum(site, even, irregular.terms());
        site.known.insert(form.clone(), result);
        result
    }

    /// The operand that `form` is, if it takes no operation.
    pub fn as_operand(&self, form: &Polynomial) -> Option<Operand> {
        let [Term { factors, coefficient: 1 }] = form.terms() else {
            return form.as_constant().map(|number| self.int(number));
        };
        let (Atom::Leaf { operand, .. }, 1) = (self.evolution.atom(factors[0]), factors.len())
        else {
            return None;
        };
        match *operand {
            Operand::Symbol(symbol, _) if i32::try_from(form.constant).is_ok() => {
                Some(Operand::Symbol(symbol, form.constant))
            }
            _ => (form.constant == 0 && self.function.type_of(*operand) == self.evolution.word)
                .then_some(*operand),
        }
    }

    /// Runs `build` at the end of the loop's preheader.
    pub fn before<T>(&mut self, id: LoopId, build: impl FnOnce(&mut Self, &mut Site) -> T) -> T {
        let block = self.evolution.preheader(id).expect("only loops with preheaders are changed");
        let mut site = self.entries.remove(&block).unwrap_or_else(|| Site::new(block));
        let result = build(self, &mut site);
        self.entries.insert(block, site);
        result
    }

    pub fn value_before(&mut self, id: LoopId, form: &Polynomial) -> Operand {
        self.before(id, |expander, site| expander.value(site, form))
    }

    /// Variables that move alike share one parameter.
    fn even_value(&mut self, site: &mut Site, id: LoopId, induction: &Induction) -> Operand {
        if induction.step.is_zero() {
            return self.value_before(id, &induction.start);
        }
        let alike = self.variables(id).iter().filter(|(known, _)| known.step == induction.step);
        let gaps = alike.map(|(known, param)| (&induction.start - &known.start, *param));
        match gaps.min_by_key(|(gap, _)| (gap.terms().len(), gap.constant != 0)) {
            Some((gap, param)) => {
                let gap = self.value_before(id, &gap);
                self.binary(site, Opcode::Add, gap, param.into())
            }
            None => self.variable(id, induction).into(),
        }
    }

    /// The words among the header's parameters that move evenly and may be shared.
    pub fn variables(&mut self, id: LoopId) -> &mut Vec<(Induction, Value)> {
        self.variables.entry(id).or_insert_with(|| {
            let (header, word) = (self.evolution.loops.header(id), self.evolution.word);
            let params = self.function.blocks[header].params.iter().copied();
            let words = params.filter(|&param| self.function.values[param].ty == word);
            let counter = super::counted::counter(self.function, header);
            let moving = |param: Value| {
                Some((self.evolution.induction(param.into(), View::Low, header, id)?, param))
            };
            words.filter(|&param| Some(param) != counter).filter_map(moving).collect()
        })
    }

    /// A new parameter that later requests may share.
    pub fn variable(&mut self, id: LoopId, induction: &Induction) -> Value {
        let [first, step] =
            [&induction.start, &induction.step].map(|form| self.value_before(id, form));
        let param = self.function.new_value(self.evolution.word);
        self.add_param(id, param, first, Next::Step(step));
        self.variables(id).push((induction.clone(), param));
        param
    }

    pub fn add_param(&mut self, id: LoopId, param: Value, first: Operand, next: Next) {
        self.additions.push(Addition { id, param, first, next });
    }

    /// Positive terms come first, so that the others can be subtracted.
    fn sum(&mut self, site: &mut Site, even: Operand, terms: &[Term]) -> Operand {
        let (positive, negative): (Vec<_>, Vec<_>) =
            terms.iter().partition(|term| term.coefficient > 0);
        let mut total = even;
        for term in positive.into_iter().chain(negative) {
            let part = self.product(site, &term.factors, term.coefficient.wrapping_abs());
            total = match term.coefficient > 0 {
                true => self.binary(site, Opcode::Add, part, total),
                false => self.binary(site, Opcode::Sub, total, part),
            };
        }
        total
    }

    fn product(&mut self, site: &mut Site, factors: &[AtomId], scale: i64) -> Operand {
        let key = Polynomial::from(Term { factors: factors.into(), coefficient: scale });
        if let Some(&known) = site.known.get(&key) {
            return known;
        }
        let result = match factors {
            &[atom] if scale == 1 => self.atom(site, atom),
            [rest @ .., last] if scale == 1 => {
                let rest = Term { factors: rest.into(), coefficient: 1 };
                let [a, b] = [rest.into(), (*last).into()].map(|form| self.value(site, &form));
                self.binary(site, Opcode::Mul, a, b)
            }
            _ => {
                let unit = self.product(site, factors, 1);
                match (scale as u64 & self.evolution.word.mask()).is_power_of_two() {
                    true => self.binary(
                        site,
                        Opcode::Shl,
                        unit,
                        self.int(scale.trailing_zeros().into()),
                    ),
                    false => self.binary(site, Opcode::Mul, unit, self.int(scale)),
                }
            }
        };
        site.known.insert(key, result);
        result
    }

    fn atom(&mut self, site: &mut Site, atom: AtomId) -> Operand {
        let word = self.evolution.word;
        let (narrow, signed) = match self.evolution.atom(atom).clone() {
            Atom::Leaf { operand, .. } if self.function.type_of(operand) == word => return operand,
            Atom::Leaf { operand, signed } => (operand, signed),
            Atom::Wrapped { word, ty, signed } => (self.narrow_value(site, &word, ty), signed),
            Atom::Iteration(_) => return self.value(site, &atom.into()),
            Atom::Apply(opcode, a, b) => {
                let [a, b] = [a, b].map(|form| self.value(site, &form));
                return self.binary(site, opcode, a, b);
            }
        };
        self.emit(site, if signed { Opcode::Sext } else { Opcode::Zext }, word, &[narrow]).into()
    }

    /// Puts the new parameters and the code of preheaders into the function.
    pub fn finish(self) -> Evolution {
        let Expander { function, evolution, entries, mut additions, .. } = self;
        for (block, site) in entries {
            super::edit::insert_before_exit(function, block, site.ops);
        }
        additions.sort_by_key(|addition| addition.id);
        for group in additions.chunk_by(|a, b| a.id == b.id) {
            let id = group[0].id;
            let header = evolution.loops.header(id);
            function.blocks[header].params.extend(group.iter().map(|addition| addition.param));
            if let Some(entry) = evolution.preheader(id) {
                super::edit::last_edge(function, entry)
                    .args
                    .extend(group.iter().map(|addition| addition.first));
            }
            for &latch in evolution.loops.latches(id) {
                let back = edges(function, latch).filter(|(_, edge)| edge.block == header);
                for at in back.map(|(at, _)| at).collect::<Vec<_>>().into_iter().rev() {
                    advance(function, at, group, evolution.loops.loop_of(latch) != Some(id));
                }
            }
        }
        evolution
    }
}

/// Passes the next values along a back edge. An inner loop that the edge leaves is not burdened.
fn advance(function: &mut Function, mut at: EdgeRef, additions: &[Addition], leaves_inner: bool) {
    if leaves_inner || function.blocks[at.block].ops[at.op].opcode != Opcode::Jump {
        at = EdgeRef { block: split_edge(function, at), op: 0, edge: 0 };
    }
    let (word, jump) = (function.pointer, &function.blocks[at.block].ops[at.op]);
    let count_down = if jump.flags.contains(Flags::COUNTED) { 2 } else { 0 };
    let mut builder = Builder { line: jump.line, ..Builder::new(function) };
    let nexts = additions.iter().map(|addition| match addition.next {
        Next::Step(step) => builder.binary(Opcode::Add, word, addition.param, step),
        Next::Given(next) => next,
    });
    let (nexts, ops) = (nexts.collect::<Vec<_>>(), builder.ops);
    at.get_mut(function).args.extend(nexts);
    let position = at.op - count_down;
    function.blocks[at.block].ops.splice(position..position, ops);
}
