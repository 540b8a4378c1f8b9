//! The image in the form that is quickest to execute: operands as places, meanings as recipes.

use super::JUNK;
use super::addresses::Addresses;
use super::places::{Homes, PRIVATE, Place, Ring, SHARED};
use super::recipe::Recipes;
use super::scoreboard::{Reader, Writer};
use crate::Cause;
use smallvec::SmallVec;
use std::ops::Range;
use vliw_emit::{Argument, Image, Operation, Routine, Storage, WideInstruction};
use vliw_ir::eval::Datum;
use vliw_ir::{EntityRef, Flags, FrameNumber, InstrId, Opcode, SecondaryMap, Symbol, Type};
use vliw_target::{ClassId, Halves, Instr, OperandSpec, Order, RegSet, Role, Staging, Target, Use};

pub struct Program<'a> {
    pub image: &'a Image,
    pub addresses: Addresses<'a>,
    pub homes: Homes,
    pub recipes: Recipes,
    /// Numbered as [`Addresses`] says.
    pub cycles: Vec<Cycle<'a>>,
    pub steps: Vec<Step<'a>>,
    pub routines: Vec<Code<'a>>,
    /// The immediates. They follow the registers in [`SHARED`].
    pub constants: Vec<Datum>,
}

pub struct Code<'a> {
    pub index: usize,
    pub routine: &'a Routine,
    /// The number of its first wide instruction.
    pub start: usize,
    pub rings: Vec<Ring>,
    /// The shared scratch registers that it can see, and the preserved ones that it can change, by
    /// their offsets. Calls need touch no others.
    pub scratch: Vec<usize>,
    pub preserved: Vec<usize>,
}

pub struct Cycle<'a> {
    pub routine: usize,
    /// `None` past the end of the routine.
    pub wide: Option<&'a WideInstruction>,
    pub steps: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Action {
    Compute(InstrId),
    Role(Role),
}

pub struct Step<'a> {
    pub source: &'a Operation,
    pub action: Action,
    pub reader: Reader,
    /// The stamp of what it writes without naming it.
    pub writer: Writer,
    pub speculative: bool,
    /// Whether a false guard makes its `i1` results false.
    pub clears: bool,
    /// Whether it takes a port that can stay busy.
    pub contends: bool,
    /// It does nothing while the prologue counter is above this.
    pub held_above: Option<u16>,
    pub guard: Option<(Place, bool)>,
    /// For a call: the destination, then the registers that it passes.
    pub inputs: SmallVec<[(Place, Use); 3]>,
    /// For a call: the registers that it receives.
    pub outputs: SmallVec<[Output; 2]>,
}

#[derive(Clone, Copy)]
pub struct Output {
    /// `None` for a register that ignores writes.
    pub place: Option<Place>,
    pub ty: Type,
    pub writer: Writer,
    /// Whether the register remembers the floating format of its value.
    pub keeps_format: bool,
    /// What the instruction leaves above the result's type.
    pub junk: u64,
}

impl<'a> Program<'a> {
    pub fn new(
        image: &'a Image,
        target: &Target,
        addresses: Addresses<'a>,
        pointers: &SecondaryMap<Symbol, u64>,
    ) -> Result<Program<'a>, Cause> {
        let (homes, recipes) = (Homes::new(target), Recipes::new(target));
        let (cycles, steps, routines, constants) = Default::default();
        let mut program =
            Program { image, addresses, homes, recipes, cycles, steps, routines, constants };
        for (index, routine) in image.routines.iter().enumerate() {
            check_frame(routine, target).and_then(|()| check_pairs(routine, target)).map_err(
                |rule| Cause::Rule(format!("in `{}`: {rule}", image.data.name(routine.symbol))),
            )?;
            let code = program.code(index, routine, target);
            Decoder { program: &mut program, target, pointers, code: &code }.routine();
            program.routines.push(code);
        }
        Ok(program)
    }

    fn code(&self, index: usize, routine: &'a Routine, target: &Target) -> Code<'a> {
        let rings = self.homes.rings(routine, target);
        let (mut seen, mut changed) = named_registers(routine, target);
        if !rings.is_empty() {
            let rotates = |&reg: &_| self.homes.place(reg, &rings) != self.homes.of[reg];
            let rotating: RegSet = target.registers.keys().filter(rotates).collect();
            (seen, changed) = (seen | rotating, changed | rotating);
        }
        if !routine.allocated {
            changed = target.files.values().fold(changed, |set, file| set - file.allocatable);
        }
        let convention = &target.convention;
        let state = target.window.as_ref().and_then(|window| window.state);
        let checked_apart = convention.link.into_iter().chain(state).collect();
        let offsets = |set: RegSet| {
            let homes = set.iter().map(|reg| self.homes.of[reg]);
            homes.filter(|home| home.bank() == SHARED).map(Place::offset).collect()
        };
        let scratch = offsets(seen & convention.scratch);
        let preserved = offsets(changed & (convention.preserved - checked_apart));
        Code { index, routine, start: self.addresses.starts[index], rings, scratch, preserved }
    }
}

/// The registers that `routine` reads or writes, and those that it writes.
fn named_registers(routine: &Routine, target: &Target) -> (RegSet, RegSet) {
    let register = |own: Storage| if let Storage::Register(reg) = own { Some(reg) } else { None };
    let (mut read, mut written) = (RegSet::default(), RegSet::default());
    for op in routine.operations() {
        let stored = |arg: &_| if let Argument::Storage(own) = *arg { Some(own) } else { None };
        let sources = op.args.iter().filter_map(stored).chain(op.guard.map(|guard| guard.0));
        sources.filter_map(register).for_each(|reg| read.insert(reg));
        op.results.iter().copied().filter_map(register).for_each(|reg| written.insert(reg));
        if let Some(Role::StartStages | Role::RestorePredicates) = op.role(target) {
            let files = target.home(Type::I1).into_iter();
            files
                .flat_map(|file| &target.files[file].registers)
                .for_each(|&reg| written.insert(reg));
        }
    }
    (read | written, written)
}

/// The simulator goes by the routine's frame and the hardware by the operands, so they must agree.
fn check_frame(routine: &Routine, target: &Target) -> Result<(), String> {
    let number = |number| target.frame_number(&routine.frame, number);
    for op in routine.operations() {
        for (spec, &arg) in op.instr(target).into_iter().flat_map(|own| &own.args).zip(&op.args) {
            if spec.frame.is_some_and(|own| arg != Argument::Number(number(own))) {
                return Err(format!("operand `{}` of {} differs from the frame", spec.name, op.id));
            }
        }
    }
    let Some(window) = &target.window else { return Ok(()) };
    let (locals, outgoing) = (number(FrameNumber::Locals), number(FrameNumber::Outgoing));
    if locals > window.locals.len() as i64 || outgoing > window.outgoing.len() as i64 {
        return Err("the window is larger than the machine's".into());
    }
    let rotation = target.files[window.file].rotation.as_ref().filter(|own| own.granule.is_some());
    let in_locals = rotation.is_some_and(|own| window.locals.contains(&own.registers[0]));
    match in_locals && number(FrameNumber::Rotating) > locals {
        true => Err("more registers rotate than the window has locals".into()),
        false => Ok(()),
    }
}

/// The assembly may show only the low half of a pair, so the high one must follow from it.
fn check_pairs(routine: &Routine, target: &Target) -> Result<(), String> {
    for op in routine.operations() {
        let halves = match op.instr(target).and_then(|instr| instr.pair) {
            Some(Halves::Results(at)) => at.map(|index| Argument::Storage(op.results[index])),
            Some(Halves::Args(at)) => at.map(|index| op.args[index]),
            None => continue,
        };
        if let [
            Argument::Storage(Storage::Register(low)),
            Argument::Storage(Storage::Register(high)),
        ] = halves
            && !target.pair_rule(target.registers[low].file).allows(low, high)
        {
            return Err(format!("the registers of {} are not a pair", op.id));
        }
    }
    Ok(())
}

struct Decoder<'d, 'a> {
    program: &'d mut Program<'a>,
    target: &'d Target,
    pointers: &'d SecondaryMap<Symbol, u64>,
    code: &'d Code<'a>,
}

impl<'a> Decoder<'_, 'a> {
    fn routine(&mut self) {
        for wide in self.code.routine.code.values().map(Some).chain([None]) {
            let first = self.program.steps.len();
            for (wide, op) in
                wide.iter().flat_map(|own| own.operations.iter().map(move |op| (own, op)))
            {
                let step = self.step(wide, op);
                self.program.steps.push(step);
            }
            let steps = first..self.program.steps.len();
            self.program.cycles.push(Cycle { routine: self.code.index, wide, steps });
        }
    }

    fn step(&mut self, wide: &WideInstruction, op: &'a Operation) -> Step<'a> {
        let (target, issue) = (self.target, &self.target.issue);
        let (instr, role) = (op.instr(target), op.role(target));
        let stand_in = || Some(&target.instrs[target.fastest_transfer(role?)?]);
        let class = instr.or_else(stand_in).map_or(ClassId::new(0), |instr| instr.class);
        let cluster = op.slot.and_then(|slot| issue.units[issue.unit(wide.format, slot)].cluster);
        let speculative = op.flags.contains(Flags::SPECULATIVE);
        // Speculative operations may all be enabled by junk, in a stage that is idle.
        let shares = speculative && issue.order == Order::ReadsFirst;
        let writer = |class| Writer::new(issue, class, cluster, shares);
        let specs = instr.map_or(&[][..], |instr| &instr.results);
        let output = |(index, &result): (usize, &Storage)| {
            let spec = specs.get(index);
            self.output(result, instr.zip(spec), writer(spec.map_or(class, |spec| spec.timed_as)))
        };
        let count = if role == Some(Role::Call) { op.results.len() } else { specs.len() };
        let outputs = op.results.iter().take(count).enumerate().map(output).collect();
        let clearing = instr.and_then(|instr| instr.clearing.as_deref());
        let mut busy = issue.classes.values().flat_map(|class| &class.busy);
        let ports = &issue.classes[class].ports;
        Step {
            source: op,
            action: match op.opcode {
                Opcode::Target(id) if role.is_none() => Action::Compute(id),
                _ => Action::Role(role.unwrap_or(Role::Trap)),
            },
            reader: Reader { class, cluster, transfers: role.is_some_and(Role::transfers_control) },
            writer: writer(class),
            speculative,
            clears: op.flags.contains(Flags::CLEARS) || clearing == Some(""),
            contends: busy.any(|held| held.iter().zip(ports).any(|(&a, &b)| a > 0 && b > 0)),
            held_above: self.held_above(wide, op),
            guard: op.guard.map(|(predicate, negated)| (self.place(predicate), negated)),
            inputs: self.inputs(op, instr),
            outputs,
        }
    }

    fn held_above(&self, wide: &WideInstruction, op: &Operation) -> Option<u16> {
        let (_, Staging::Suppression { .. }) = self.target.loops?.pipelining? else { return None };
        let suppressed = wide.rotating && op.instr(self.target).is_some_and(|instr| instr.stores);
        if suppressed { Some(1) } else { op.hold.map(|hold| u16::from(hold) + 1) }
    }

    fn inputs(&mut self, op: &Operation, instr: Option<&Instr>) -> SmallVec<[(Place, Use); 3]> {
        let specs = instr.map_or(&[][..], |instr| &instr.args);
        let count = match op.role(self.target) {
            Some(Role::Call) => op.args.len(),
            Some(Role::Jump) => 1,
            _ => specs.len(),
        };
        let input = |(index, &arg): (usize, &Argument)| {
            (self.source(arg), specs.get(index).map_or(Use::Plain, |spec| spec.used_as))
        };
        op.args.iter().take(count).enumerate().map(input).collect()
    }

    fn output(
        &self,
        result: Storage,
        named: Option<(&Instr, &OperandSpec)>,
        writer: Writer,
    ) -> Output {
        let target = self.target;
        let (file, ignores) = match result {
            Storage::Register(reg) => {
                (target.registers[reg].file, target.registers[reg].constant.is_some())
            }
            Storage::Virtual(index) => (self.code.routine.virtuals[index as usize].1, false),
        };
        let ty = named.map_or(target.word, |(_, spec)| spec.ty);
        let has_junk = named.is_some_and(|(instr, _)| instr.junk_above) && ty != Type::I1;
        // Reading the old value has already shown whether the update may share its cycle.
        let updates = target.issue.order == Order::BySlot
            && named.is_some_and(|(_, spec)| spec.tied.is_some());
        Output {
            place: (!ignores).then(|| self.place(result)),
            ty,
            writer: Writer { shares: writer.shares || updates, ..writer },
            keeps_format: target.files[file].holds.contains(&Type::F80),
            junk: if has_junk { JUNK & !ty.mask() & target.word.mask() } else { 0 },
        }
    }

    fn place(&self, storage: Storage) -> Place {
        let homes = &self.program.homes;
        match storage {
            Storage::Register(reg) => homes.place(reg, &self.code.rings),
            Storage::Virtual(index) => Place::new(PRIVATE, homes.private + index as usize),
        }
    }

    fn source(&mut self, arg: Argument) -> Place {
        let (addresses, routine) = (&self.program.addresses, self.code.index);
        let constant = match arg {
            Argument::Storage(storage) => return self.place(storage),
            Argument::Undefined => Datum::UNDEFINED,
            Argument::Number(number) => Datum::bits(number as u64),
            Argument::Pointer(symbol, offset) => {
                Datum::bits(self.pointers[symbol].wrapping_add_signed(offset))
            }
            Argument::Entry(symbol) => Datum::bits(addresses.entry(symbol)),
            Argument::Label(label) => Datum::bits(addresses.label(routine, label)),
            Argument::Table(table) => Datum::bits(addresses.table(routine, table)),
        };
        self.program.constants.push(constant);
        Place::new(SHARED, self.program.homes.shared + self.program.constants.len() - 1)
    }
}
