//! The two stores, and how operations name their locations.

use crate::rings::Rings;
use crate::symbolic::{Cond, Location, Mark, Node, Side, Store, Term, Terms};
use smallvec::SmallVec;
use vliw_ir::{EntityRef, Flags, Function, Op, Operand, Reg, Type, Value};
use vliw_target::{RegSet, Role, Target};

/// A write that has been worked out but has not happened yet.
#[derive(Clone, Copy)]
struct Write {
    location: Location,
    when: Cond,
    term: Term,
}

pub struct State<'a> {
    pub target: &'a Target,
    pub functions: [&'a Function; 2],
    pub terms: Terms,
    pub stores: [Store; 2],
    pub rings: Rings<'a>,
    /// Rotations of the output's registers since the segment's entry.
    pub turns: i64,
    /// The output's location for the writes to memory so far.
    pub memory: Location,
    /// The registers that each side uses and that calls destroy.
    scratch: [Vec<Reg>; 2],
    writes: Vec<Write>,
}

impl<'a> State<'a> {
    pub fn new(functions: [&'a Function; 2], target: &'a Target, terms: Terms) -> State<'a> {
        let sides = [Side::Reference, Side::Output];
        let size = |side: Side| target.registers.len() + functions[side as usize].values.len();
        let mut stores = sides.map(|side| Store::new(side, size(side)));
        let output = functions[Side::Output as usize];
        let mut kernels = output.layout.iter().filter_map(|&block| output.blocks[block].kernel);
        let rotates = kernels.any(|kernel| kernel.rotates);
        let rings = if rotates { Rings::new(output, target) } else { Rings::default() };
        let scratch = sides.map(|side| {
            let named = functions[side as usize].values.values().filter_map(|data| data.reg);
            let moved = rings.registers().filter(|_| side == Side::Output);
            named.chain(moved).filter(|&reg| target.convention.scratch.contains(reg)).collect()
        });
        let memory = stores[Side::Output as usize].add_location();
        State {
            target,
            functions,
            terms,
            stores,
            rings,
            turns: 0,
            memory,
            scratch,
            writes: Vec::new(),
        }
    }

    pub fn store(&mut self, side: Side) -> &mut Store {
        &mut self.stores[side as usize]
    }

    pub fn marks(&self) -> [Mark; 2] {
        self.stores.each_ref().map(Store::mark)
    }

    pub fn roll_back(&mut self, marks: [Mark; 2], turns: i64) {
        self.stores.iter_mut().zip(marks).for_each(|(store, mark)| store.roll_back(mark));
        self.turns = turns;
    }

    /// The register whose location this is, if it is one.
    pub fn register_at(&self, location: Location) -> Option<Reg> {
        (location.index() < self.target.registers.len()).then(|| Reg::new(location.index()))
    }

    /// What a location holds when the function is called.
    pub fn initial(&self, side: Side, location: Location, allocates_stack: bool) -> Term {
        let is_unset = |reg| allocates_stack && reg == self.target.convention.stack_pointer;
        match (self.register_at(location), side) {
            (Some(reg), Side::Output) if is_unset(reg) => Term::Junk,
            (Some(reg), _) => Term::Initial(reg),
            (None, Side::Output) if location == self.memory => Term::Fresh(0),
            (None, _) => unwritten(side),
        }
    }

    #[inline]
    pub fn locate_register(&self, side: Side, reg: Reg) -> Location {
        let is_moved = self.turns != 0 && side == Side::Output;
        Location::new(if is_moved { self.rings.turn(reg, -self.turns) } else { reg }.index())
    }

    /// `None` for a constant register.
    #[inline]
    pub fn locate(&self, side: Side, value: Value) -> Option<Location> {
        match self.functions[side as usize].values[value].reg {
            Some(reg) if self.target.registers[reg].constant.is_some() => None,
            Some(reg) => Some(self.locate_register(side, reg)),
            None => Some(Location::new(self.target.registers.len() + value.index())),
        }
    }

    pub fn register(&self, side: Side, reg: Reg) -> Term {
        self.stores[side as usize].get(self.locate_register(side, reg))
    }

    pub fn set_register(&mut self, side: Side, reg: Reg, when: Cond, term: Term) {
        self.write(side, Write { location: self.locate_register(side, reg), when, term });
    }

    /// Whether an operand reads the same wherever it stands.
    pub fn is_fixed(&self, side: Side, operand: Operand) -> bool {
        operand.value().is_none_or(|value| self.locate(side, value).is_none())
    }

    #[inline]
    pub fn read(&mut self, side: Side, operand: Operand) -> Term {
        match operand.value().and_then(|value| self.locate(side, value)) {
            Some(location) => self.store(side).get(location),
            None => self.fixed(side, operand),
        }
    }

    fn fixed(&mut self, side: Side, operand: Operand) -> Term {
        match operand {
            Operand::Value(value) => {
                let data = self.functions[side as usize].values[value];
                let file = &self.target.files[data.file.unwrap_or_default()];
                let own = file.constants.iter().find(|constant| Some(constant.0) == data.reg);
                let number = own.map_or(0, |constant| constant.1);
                let float = file.is_floating().then(|| Operand::float(Type::F80, number as f64));
                self.fixed(side, float.unwrap_or(Operand::int(file.widest, number)))
            }
            Operand::Const(Type::I1, bits) => Term::Truth(Cond::constant(bits != 0)),
            Operand::Const(ty @ Type::Int(_), bits) => self.terms.number(ty.signed(bits)),
            Operand::Frame(which, offset) => {
                let frame = &self.functions[Side::Output as usize].frame;
                self.terms.number(self.target.frame_number(frame, which) + i64::from(offset))
            }
            Operand::Undef(_) => unwritten(side),
            _ => self.terms.intern(Node::Constant(operand)),
        }
    }

    pub fn read_args(&mut self, side: Side, op: &Op) -> SmallVec<[Term; 3]> {
        op.args.iter().map(|&arg| self.read(side, arg)).collect()
    }

    #[inline]
    pub fn guard(&mut self, side: Side, op: &Op) -> Cond {
        let Some(guard) = op.guard else { return Cond::TRUE };
        let term = self.read(side, guard.value.into());
        self.terms.truth(term).negated_if(guard.negated)
    }

    /// The predicates that `op` reads, each with its position among the operands unless it guards.
    pub fn predicates<'o>(
        &self,
        side: Side,
        op: &'o Op,
    ) -> impl Iterator<Item = (Value, Option<usize>)> + use<'a, 'o> {
        let values = &self.functions[side as usize].values;
        let args =
            op.args.iter().enumerate().filter_map(|(at, arg)| Some((arg.value()?, Some(at))));
        let args = args.filter(move |arg| values[arg.0].ty == Type::I1);
        op.guard.map(|guard| (guard.value, None)).into_iter().chain(args)
    }

    /// The machine registers among the operands of `op`, and among its results.
    pub fn listed(&self, side: Side, op: &Op) -> [RegSet; 2] {
        let reg = |value: Value| self.functions[side as usize].values[value].reg;
        let args = op.args.iter().filter_map(|arg| reg(arg.value()?));
        [args.collect(), op.results.iter().copied().filter_map(reg).collect()]
    }

    /// Prepares the write of a result of `op`, whose guard is `guard`.
    #[inline]
    pub fn post_result(&mut self, side: Side, op: &Op, guard: Cond, result: Value, term: Term) {
        let Some(location) = self.locate(side, result) else { return };
        let is_predicate = || self.functions[side as usize].values[result].ty == Type::I1;
        if op.flags.contains(Flags::CLEARS) && is_predicate() {
            let term = self.terms.choice(guard, term, Term::Truth(Cond::FALSE));
            self.post(location, Cond::TRUE, term);
        } else {
            self.post(location, guard, term);
        }
    }

    pub fn post(&mut self, location: Location, when: Cond, term: Term) {
        self.writes.push(Write { location, when, term });
    }

    /// Carries out the prepared writes.
    #[inline]
    pub fn commit(&mut self, side: Side) {
        for index in 0..self.writes.len() {
            self.write(side, self.writes[index]);
        }
        self.writes.clear();
    }

    #[inline]
    fn write(&mut self, side: Side, Write { location, when, term }: Write) {
        let old = self.store(side).get(location);
        let term = self.terms.choice(when, term, old);
        self.store(side).set(location, term);
    }

    /// Destroys the scratch registers, then writes the results of the reference's `call`.
    pub fn finish_call(&mut self, side: Side, call: &Op, when: Cond, results: &[Term]) {
        debug_assert_eq!(self.target.role(call), Some(Role::Call));
        for index in 0..self.scratch[side as usize].len() {
            self.set_register(side, self.scratch[side as usize][index], when, unwritten(side));
        }
        for (&result, &term) in call.results.iter().zip(results) {
            if let Some(reg) = self.functions[Side::Reference as usize].values[result].reg {
                self.set_register(side, reg, when, term);
            }
        }
    }
}

fn unwritten(side: Side) -> Term {
    if side == Side::Reference { Term::Undefined } else { Term::Junk }
}
