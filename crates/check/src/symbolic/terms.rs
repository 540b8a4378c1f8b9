//! Hash-consed symbolic values: equal terms denote equal values.
//!
//! A term speaks of one run through one segment. It is *portable* if it depends only on the state
//! at the segment's entry, so that a claim about it can be handed to the segment's predecessors.

use super::conditions::{Conditions, Decision};
use super::{Cond, Location, Side, Touch};
use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use vliw_ir::{InstrId, Opcode, Operand, PrimaryMap, Reg, Type};

/// A portable term nests no deeper than this.
const DEEPEST: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId);

/// A term sorts after its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// What the reference has not written. Any value will do for it.
    Undefined,
    /// What the output has not written, or has destroyed. It equals nothing.
    #[default]
    Junk,
    /// What a register held when the function was called.
    Initial(Reg),
    /// What a location held at the segment's entry.
    Entry(Side, Location),
    /// The result of one execution of an operation that both sides have.
    Fresh(u32),
    Truth(Cond),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Number(i64),
    /// An address, or the contents of a constant floating register.
    Constant(Operand),
    Choice(Cond, Term, Term),
    /// Operands that it does not need are `Undefined`.
    Apply(Head, [Term; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// An opcode, its two types, and which of its results is meant.
    Generic(Opcode, Type, Type, u8),
    /// The result of a role that always gives the same in one function.
    Role(InstrId),
    /// That result of that operation of the reference, as a function of its operands.
    Result(u32, u8),
    /// The result of a speculative load that has yet to be checked.
    Unchecked,
    /// Memory after that operation of the reference.
    Written(u32),
    /// How many writes so far may have changed what that load of the reference reads.
    Seen(u32),
}

/// What an atom of a condition stands for.
#[derive(Clone, Copy, PartialEq)]
enum Atom {
    /// That a portable term is true, or is the number 1.
    Portable(Term),
    /// That a predicate of the reference was undefined at the segment's entry.
    Unset(Term),
    Local,
    Undefined,
}

type Memo = FxHashMap<Cond, Cond>;

pub struct Terms {
    pub conditions: Conditions,
    word: Type,
    /// Whether to allow for undefined predicates at a segment's entry, which doubles their atoms.
    pub tracks_unset: bool,
    /// Whether the truth of a [`Head::Result`] may be asked of a segment's predecessors.
    pub ports_results: bool,
    /// By the number of each operation of the reference.
    pub touches: Vec<Touch>,
    /// Each node and its depth, which exceeds `DEEPEST` unless it is portable.
    nodes: PrimaryMap<NodeId, (Node, u8)>,
    unique: FxHashMap<Node, NodeId>,
    atoms: Vec<Atom>,
    truths: FxHashMap<Term, Cond>,
    defined: Memo,
    projected: Memo,
    fresh: u32,
}

impl Terms {
    pub fn new(word: Type, touches: Vec<Touch>, budget: usize) -> Terms {
        Terms {
            conditions: Conditions::new(budget),
            word,
            tracks_unset: false,
            ports_results: false,
            touches,
            nodes: PrimaryMap::new(),
            unique: FxHashMap::default(),
            atoms: vec![Atom::Local],
            truths: FxHashMap::default(),
            defined: Memo::default(),
            projected: Memo::default(),
            fresh: 0,
        }
    }

    pub fn fresh(&mut self) -> Term {
        self.fresh += 1;
        Term::Fresh(self.fresh)
    }

    pub fn fresh_truth(&mut self) -> Term {
        Term::Truth(self.atom(Atom::Local))
    }

    fn atom(&mut self, atom: Atom) -> Cond {
        self.atoms.push(atom);
        self.conditions.new_atom()
    }

    #[inline]
    pub fn node(&self, term: Term) -> Option<Node> {
        if let Term::Node(id) = term { Some(self.nodes[id].0) } else { None }
    }

    fn depth(&self, term: Term) -> u8 {
        match term {
            Term::Undefined | Term::Initial(_) | Term::Entry(..) => 0,
            Term::Truth(cond) if cond.is_constant() => 0,
            Term::Node(id) => self.nodes[id].1,
            Term::Junk | Term::Fresh(_) | Term::Truth(_) => u8::MAX,
        }
    }

    pub fn is_portable(&self, term: Term) -> bool {
        self.depth(term) <= DEEPEST
    }

    pub fn intern(&mut self, node: Node) -> Term {
        let depth = match node {
            Node::Number(_) | Node::Constant(_) => 0,
            Node::Choice(..) => u8::MAX,
            Node::Apply(_, args) => {
                args.iter().fold(0, |depth, &arg| self.depth(arg).saturating_add(1).max(depth))
            }
        };
        Term::Node(*self.unique.entry(node).or_insert_with(|| self.nodes.push((node, depth))))
    }

    pub fn number(&mut self, number: i64) -> Term {
        self.intern(Node::Number(self.word.signed(number as u64)))
    }

    pub fn as_number(&self, term: Term) -> Option<i64> {
        if let Some(Node::Number(number)) = self.node(term) { Some(number) } else { None }
    }

    #[inline]
    pub fn choice(&mut self, picks: Cond, then: Term, otherwise: Term) -> Term {
        match picks {
            Cond::TRUE => then,
            Cond::FALSE => otherwise,
            _ if then == otherwise => then,
            _ if matches!(then, Term::Truth(_)) || matches!(otherwise, Term::Truth(_)) => {
                let (then, otherwise) = (self.truth(then), self.truth(otherwise));
                Term::Truth(self.conditions.select(picks, then, otherwise))
            }
            _ => self.intern(Node::Choice(picks, then, otherwise)),
        }
    }

    /// `term` combined with a number by an operation on words.
    pub fn with_number(&mut self, opcode: Opcode, term: Term, number: i64) -> Term {
        let number = self.number(number);
        self.apply(Head::Generic(opcode, self.word, self.word, 0), &[term, number])
    }

    pub fn apply(&mut self, head: Head, args: &[Term]) -> Term {
        if let Some(&spoilt) = args.iter().filter(|&&arg| arg <= Term::Junk).max() {
            return spoilt;
        }
        match head {
            Head::Seen(load) => self.seen(load, args[0]),
            Head::Generic(opcode @ (Opcode::Add | Opcode::Or), ty, ..) if ty == self.word => {
                self.fold(head, opcode, args[0], args[1])
            }
            _ => self.unfolded(head, args),
        }
    }

    fn unfolded(&mut self, head: Head, args: &[Term]) -> Term {
        let args = std::array::from_fn(|index| args.get(index).copied().unwrap_or(Term::Undefined));
        self.intern(Node::Apply(head, args))
    }

    /// Gathers the numbers of a sum, or of a disjunction, into its second operand.
    fn fold(&mut self, head: Head, opcode: Opcode, a: Term, b: Term) -> Term {
        let combine =
            |a: i64, b: i64| if opcode == Opcode::Add { a.wrapping_add(b) } else { a | b };
        let (base, number) = match (self.as_number(a), self.as_number(b)) {
            (Some(a), Some(b)) => return self.number(combine(a, b)),
            (Some(number), None) => (b, number),
            (None, Some(number)) => (a, number),
            (None, None) => return self.unfolded(head, &[a, b]),
        };
        let inner = match self.node(base) {
            Some(Node::Apply(own, args)) if own == head => {
                Some(args[0]).zip(self.as_number(args[1]))
            }
            _ => None,
        };
        let (base, number) = inner.map_or((base, number), |(x, more)| (x, combine(number, more)));
        if number == 0 {
            return base;
        }
        let number = self.number(number);
        self.unfolded(head, &[base, number])
    }

    fn seen(&mut self, load: u32, mut memory: Term) -> Term {
        let mut count = 0;
        while let Some(Node::Apply(Head::Written(write), args)) = self.node(memory) {
            let touch = &self.touches[write as usize];
            count += i64::from(touch.orders(&self.touches[load as usize], None));
            memory = args[0];
        }
        let base = self.unfolded(Head::Seen(load), &[memory]);
        self.with_number(Opcode::Add, base, count)
    }

    /// When a predicate is true, or a word is 1.
    #[inline]
    pub fn truth(&mut self, term: Term) -> Cond {
        if let Term::Truth(cond) = term { cond } else { self.work_out_truth(term) }
    }

    /// The entry value that a condition merely tests, and whether it wants it false.
    pub fn as_entry(&self, cond: Cond) -> Option<(Term, bool)> {
        let top = self.conditions.decision(cond);
        let is_literal = top.then.is_constant() && top.otherwise.is_constant();
        match self.atoms[top.atom as usize] {
            Atom::Portable(term @ Term::Entry(..)) if is_literal => {
                Some((term, top.then == Cond::FALSE))
            }
            _ => None,
        }
    }

    fn work_out_truth(&mut self, root: Term) -> Cond {
        let mut work: SmallVec<[Term; 8]> = smallvec![root];
        while let Some(&term) = work.last() {
            let Some(Node::Choice(picks, then, otherwise)) = self.node(term) else { break };
            let is_open = |arm: &Term| {
                matches!(self.node(*arm), Some(Node::Choice(..))) && !self.truths.contains_key(arm)
            };
            if !is_open(&term) {
                work.pop();
            } else if let Some(arm) = [then, otherwise].into_iter().find(is_open) {
                work.push(arm);
            } else {
                let (then, otherwise) = (self.known_truth(then), self.known_truth(otherwise));
                let truth = self.conditions.select(picks, then, otherwise);
                self.truths.insert(term, truth);
            }
        }
        self.known_truth(root)
    }

    fn known_truth(&mut self, term: Term) -> Cond {
        if let Some(&known) = self.truths.get(&term) {
            return known;
        }
        let truth = match (term, self.as_number(term)) {
            (Term::Truth(cond), _) => return cond,
            (Term::Undefined, _) => return self.atom(Atom::Undefined),
            (Term::Junk, _) => return self.atom(Atom::Local),
            (_, Some(number)) => Cond::constant(number == 1),
            (Term::Entry(Side::Reference, _), _) if self.tracks_unset => {
                let kinds = [Atom::Portable(term), Atom::Undefined, Atom::Unset(term)];
                let [value, any, is_unset] = kinds.map(|kind| self.atom(kind));
                self.conditions.select(is_unset, any, value)
            }
            _ if !self.ports_results
                && matches!(self.node(term), Some(Node::Apply(Head::Result(..), _))) =>
            {
                self.atom(Atom::Local)
            }
            _ if self.is_portable(term) => self.atom(Atom::Portable(term)),
            _ => self.atom(Atom::Local),
        };
        self.truths.insert(term, truth);
        truth
    }

    /// Rebuilds a condition from the bottom up. `build` gets each decision with its arms rebuilt.
    fn rebuild(
        &mut self,
        root: Cond,
        memo: &mut Memo,
        mut build: impl FnMut(&mut Terms, Decision) -> Cond,
    ) -> Cond {
        let done = |memo: &Memo, cond: Cond| match cond.is_constant() {
            true => Some(cond),
            false => memo.get(&cond).copied(),
        };
        let mut work: SmallVec<[Cond; 16]> = SmallVec::new();
        loop {
            if let Some(answer) = done(memo, root) {
                return answer;
            }
            let cond = work.pop().unwrap_or(root);
            let top = self.conditions.decision(cond);
            match (done(memo, top.then), done(memo, top.otherwise)) {
                (None, _) => work.extend([cond, top.then]),
                (_, None) => work.extend([cond, top.otherwise]),
                (Some(then), Some(otherwise)) => {
                    memo.insert(cond, build(self, Decision { then, otherwise, ..top }));
                }
            }
        }
    }

    /// Rids a condition of one kind of atom: undefined ones are chosen to make it false, and
    /// others to make it true.
    fn eliminate(&mut self, cond: Cond, kind: Atom, memo: &mut Memo) -> Cond {
        self.rebuild(cond, memo, |terms, Decision { atom, then, otherwise }| {
            let conditions = &mut terms.conditions;
            match terms.atoms[atom as usize] {
                own if own != kind => conditions.select(conditions.literal(atom), then, otherwise),
                Atom::Undefined => conditions.and(then, otherwise),
                _ => conditions.or(then, otherwise),
            }
        })
    }

    /// The states at the segment's entry from which `cond` can come true.
    pub fn project(&mut self, cond: Cond) -> Cond {
        if cond.is_constant() {
            return cond;
        }
        let (cond, mut memo) = (self.surely(cond), std::mem::take(&mut self.projected));
        let projected = self.eliminate(cond, Atom::Local, &mut memo);
        self.projected = memo;
        projected
    }

    /// When `cond` holds whatever the undefined values are.
    fn surely(&mut self, cond: Cond) -> Cond {
        let mut memo = std::mem::take(&mut self.defined);
        let sure = self.eliminate(cond, Atom::Undefined, &mut memo);
        self.defined = memo;
        sure
    }

    /// A portable term with each entry value replaced.
    pub fn substitute(&mut self, term: Term, entry: &impl Fn(Side, Location) -> Term) -> Term {
        if let Term::Entry(side, location) = term {
            return entry(side, location);
        }
        let Some(Node::Apply(head, args)) = self.node(term) else { return term };
        let (mut new, used) =
            (args, args.iter().take_while(|&&arg| arg != Term::Undefined).count());
        new[..used].iter_mut().for_each(|arg| *arg = self.substitute(*arg, entry));
        if new == args { term } else { self.apply(head, &new[..used]) }
    }

    /// A projected condition with each entry value replaced.
    pub fn substitute_in(&mut self, cond: Cond, entry: &impl Fn(Side, Location) -> Term) -> Cond {
        if cond.is_constant() {
            return cond;
        }
        let mut atoms = FxHashMap::default();
        self.rebuild(cond, &mut Memo::default(), |terms, top| {
            terms.conditions.charge();
            let picks = *atoms.entry(top.atom).or_insert_with(|| {
                let atom = terms.atoms[top.atom as usize];
                let (Atom::Portable(term) | Atom::Unset(term)) = atom else {
                    return terms.conditions.literal(top.atom);
                };
                let replaced = terms.substitute(term, entry);
                let truth = terms.truth(replaced);
                if atom == Atom::Portable(term) {
                    return truth;
                }
                let (holds, fails) = (terms.surely(truth), terms.surely(!truth));
                terms.conditions.and(!holds, !fails)
            });
            terms.conditions.select(picks, top.then, top.otherwise)
        })
    }
}
