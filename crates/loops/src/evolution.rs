//! Integers as polynomials in unknown values and iteration numbers (after Wolfe, PLDI 1992).
//!
//! Wherever a value is used, it equals its polynomial in word arithmetic, or else a no-wrap promise
//! on the way to it was broken. Every atom of the polynomial is available there.

use crate::definitions::{Definition, Definitions, Increment};
use crate::polynomial::MOST_TERMS;
use crate::{AtomId, LoopId, LoopTree, Polynomial, Trips, preheader};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use vliw_cfg::{Cfg, edges};
use vliw_dom::DomTree;
use vliw_ir::{BlockId, Flags, Function, Opcode, Operand, PrimaryMap, SecondaryMap, Type, Value};

/// How many definitions one question looks through.
const DEEPEST: u32 = 32;

/// How a narrow integer is read as a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    /// Only its own bits matter.
    Low,
    Signed,
    Unsigned,
}

impl View {
    /// What an operation must promise for the view to distribute over it.
    pub(crate) fn promise(self) -> Flags {
        match self {
            View::Low => Flags::empty(),
            View::Signed => Flags::NSW,
            View::Unsigned => Flags::NUW,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// An operand, extended if it is narrow.
    Leaf { operand: Operand, signed: bool },
    /// How many trips the loop has completed since it was entered.
    Iteration(LoopId),
    /// The low bits of a word, extended again.
    Wrapped { word: Polynomial, ty: Type, signed: bool },
    /// An operation on two words that cannot fault.
    Apply(Opcode, Polynomial, Polynomial),
}

/// `start + step * iteration`, where neither changes inside the loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Induction {
    pub start: Polynomial,
    pub step: Polynomial,
}

pub struct Evolution {
    pub cfg: Cfg,
    pub loops: LoopTree,
    pub definitions: Definitions,
    pub word: Type,
    pub(crate) dominators: OnceCell<DomTree>,
    pub(crate) increments: FxHashMap<Value, Increment>,
    pub(crate) trip_counts: FxHashMap<LoopId, Option<Trips>>,
    preheaders: SecondaryMap<LoopId, Option<BlockId>>,
    atoms: PrimaryMap<AtomId, Atom>,
    atom_ids: FxHashMap<Atom, AtomId>,
    forms: FxHashMap<(Value, View), Polynomial>,
}

impl Evolution {
    /// Only a loop that has a preheader has induction variables.
    pub fn new(function: &Function) -> Evolution {
        let cfg = Cfg::new(function);
        let mut evolution = Evolution {
            loops: LoopTree::new(&cfg),
            cfg,
            definitions: Definitions::new(function),
            word: function.pointer,
            dominators: OnceCell::new(),
            increments: FxHashMap::default(),
            trip_counts: FxHashMap::default(),
            preheaders: SecondaryMap::new(),
            atoms: PrimaryMap::new(),
            atom_ids: FxHashMap::default(),
            forms: FxHashMap::default(),
        };
        evolution.loops.loops().for_each(|id| evolution.find_increments(function, id));
        evolution
    }

    fn find_increments(&mut self, function: &Function, id: LoopId) {
        self.preheaders[id] = preheader(function, &self.cfg, &self.loops, id);
        let Some((_, entry)) = self.preheaders[id].and_then(|from| edges(function, from).next())
        else {
            return;
        };
        let leaving = self.loops.latches(id).iter().flat_map(|&latch| edges(function, latch));
        let back: Vec<_> = leaving.filter(|(_, edge)| edge.block == entry.block).collect();
        for (index, &param) in function.blocks[entry.block].params.iter().enumerate() {
            self.definitions.set_entry_value(param, entry.args[index]);
            let mut steps = back.iter().map(|(_, edge)| {
                self.definitions.increment((&self.loops, id), param, edge.args[index])
            });
            let first = steps.next().flatten();
            if let Some(step) = first.filter(|first| steps.all(|s| s.as_ref() == Some(first))) {
                self.increments.insert(param, step);
            }
        }
    }

    pub fn preheader(&self, id: LoopId) -> Option<BlockId> {
        self.preheaders[id]
    }

    pub fn atom(&self, id: AtomId) -> &Atom {
        &self.atoms[id]
    }

    pub fn intern(&mut self, atom: Atom) -> AtomId {
        *self.atom_ids.entry(atom).or_insert_with_key(|atom| self.atoms.push(atom.clone()))
    }

    /// Whether values of this type have polynomials.
    pub fn follows(&self, ty: Type) -> bool {
        ty.is_int() && ty != Type::I1 && ty <= self.word
    }

    /// The polynomial of an integer no wider than a word, as `block` sees it.
    pub fn form(&mut self, operand: Operand, view: View, block: BlockId) -> Polynomial {
        self.form_within(operand, view, block, DEEPEST)
    }

    fn form_within(&mut self, operand: Operand, view: View, at: BlockId, depth: u32) -> Polynomial {
        let (value, def) = match (operand, self.definitions.get(operand)) {
            (Operand::Const(ty, bits), _) if view == View::Unsigned && ty < self.word => {
                return (bits as i64).into();
            }
            (Operand::Const(ty, bits), _) => return ty.signed(bits).into(),
            (Operand::Symbol(symbol, offset), _) => {
                return self.leaf(Operand::Symbol(symbol, 0), View::Low) + offset;
            }
            (Operand::Value(value), Some(&def)) => (value, def),
            _ => return self.leaf(operand, View::Low),
        };
        let view = if def.ty == self.word { View::Low } else { view };
        let form = self.forms.get(&(value, view)).cloned().unwrap_or_else(|| {
            let derived = depth.checked_sub(1).and_then(|left| self.derive(value, def, view, left));
            let derived = derived.filter(|form| form.terms().len() <= MOST_TERMS);
            let form = derived.unwrap_or_else(|| self.leaf(operand, view)).wrapped(self.word);
            self.forms.insert((value, view), form.clone());
            form
        });
        let has_ended =
            |atom| matches!(self.atoms[atom], Atom::Iteration(id) if !self.loops.contains(id, at));
        if form.atoms().any(has_ended) { self.leaf(operand, view) } else { form }
    }

    fn leaf(&mut self, operand: Operand, view: View) -> Polynomial {
        self.intern(Atom::Leaf { operand, signed: view != View::Unsigned }).into()
    }

    fn derive(
        &mut self,
        value: Value,
        def: Definition,
        view: View,
        depth: u32,
    ) -> Option<Polynomial> {
        let Some(opcode) = def.opcode else { return self.derive_param(value, def, view, depth) };
        let [a, b] = def.args;
        let source = self.definitions.get(a).map_or(def.ty, |source| source.ty);
        let exact = def.flags.contains(view.promise());
        let keeps_sign = def.flags.contains(Flags::NNEG);
        let word = self.word;
        let mut of = |operand, view| self.form_within(operand, view, def.block, depth);
        match opcode {
            _ if !source.is_int() || source > word => None,
            Opcode::Copy => Some(of(a, view)),
            Opcode::Add if exact => Some(&of(a, view) + &of(b, view)),
            Opcode::Sub if exact => Some(&of(a, view) - &of(b, view)),
            Opcode::Mul if exact => of(a, view).times(&of(b, view)),
            Opcode::Shl if exact => {
                let count = b.bits().filter(|&count| count + 1 < def.ty.bits().into())?;
                Some(&of(a, view) * (1 << count))
            }
            Opcode::Xor if view != View::Unsigned && b.signed() == Some(-1) => {
                Some(-&of(a, view) + -1)
            }
            Opcode::Sext if view != View::Unsigned => Some(of(a, View::Signed)),
            Opcode::Zext if source < def.ty => {
                Some(of(a, if keeps_sign { View::Signed } else { View::Unsigned }))
            }
            Opcode::Trunc if exact => Some(of(a, view)),
            _ => None,
        }
    }

    fn derive_param(
        &mut self,
        param: Value,
        def: Definition,
        view: View,
        depth: u32,
    ) -> Option<Polynomial> {
        let increment = self.increments.get(&param)?.clone();
        let id = self.loops.loop_headed_by(def.block)?;
        let entry = self.preheaders[id].filter(|_| increment.flags.contains(view.promise()))?;
        let mut step = Polynomial::default();
        for (addend, sign) in increment.addends {
            step = &step + &(&self.form_within(addend, view, entry, depth) * sign);
        }
        let moved = step.times(&self.intern(Atom::Iteration(id)).into())?;
        Some(&self.form_within(def.args[0], view, entry, depth) + &moved)
    }

    /// Whether the atom can change while the loop runs.
    pub fn varies(&self, atom: AtomId, id: LoopId) -> bool {
        match &self.atoms[atom] {
            Atom::Leaf { operand, .. } => {
                self.definitions.get(*operand).is_some_and(|def| self.loops.contains(id, def.block))
            }
            Atom::Iteration(own) => self.loops.contains(id, self.loops.header(*own)),
            Atom::Wrapped { word, .. } => !self.is_invariant(word, id),
            Atom::Apply(_, a, b) => !self.is_invariant(a, id) || !self.is_invariant(b, id),
        }
    }

    pub fn is_invariant(&self, form: &Polynomial, id: LoopId) -> bool {
        !form.atoms().any(|atom| self.varies(atom, id))
    }

    /// Splits `form` into the part that moves evenly in the loop and the irregular rest.
    pub fn split(&mut self, form: &Polynomial, id: LoopId) -> (Induction, Polynomial) {
        let iteration = self.intern(Atom::Iteration(id));
        let (irregular, even) = form.partition(|term| {
            let mut varying = term.factors.iter().filter(|&&atom| self.varies(atom, id));
            varying.next().is_some_and(|&first| first != iteration || varying.next().is_some())
        });
        let (start, step) = even.factor_out(iteration);
        (Induction { start, step }, irregular)
    }

    /// How an operand that `block` reads moves in the loop, if it moves evenly or not at all.
    pub fn induction(
        &mut self,
        operand: Operand,
        view: View,
        block: BlockId,
        id: LoopId,
    ) -> Option<Induction> {
        let form = self.form(operand, view, block);
        let (induction, irregular) = self.split(&form, id);
        irregular.is_zero().then_some(induction)
    }
}
