//! The compiled description, and the questions that passes ask of it.

use crate::schema::{Guards, Speculation, Syntax};
use crate::{
    ClassId, Convention, Expansion, File, Instr, Issue, OperandSpec, RegSet, Register, Request,
    Role, Use, Window,
};

use rustc_hash::FxHashMap;
use vliw_ir::{
    EntityRef, FileId, Frame, FrameNumber, Function, InstrId, MachineNames, Op, Opcode, Operand,
    PrimaryMap, Reg, Type, Value,
};

/// Part of a register that holds a number plus `bias`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub register: Reg,
    pub shift: u32,
    pub bits: u32,
    pub bias: i64,
}

impl Field {
    fn mask(&self) -> u64 {
        Type::Int(self.bits as u8).mask()
    }

    /// The largest number that it can hold.
    pub fn most(&self) -> u64 {
        self.mask().saturating_add_signed(-self.bias)
    }

    /// `number`, biased and in place.
    pub fn encode(&self, number: u64) -> u64 {
        (number.wrapping_add_signed(self.bias) & self.mask()) << self.shift
    }

    pub fn decode(&self, contents: u64) -> u64 {
        (contents >> self.shift & self.mask()).wrapping_add_signed(-self.bias)
    }

    /// `contents` with `number` in this field.
    pub fn replace(&self, contents: u64, number: u64) -> u64 {
        contents & !(self.mask() << self.shift) | self.encode(number)
    }
}

/// See [`schema::Staging`](crate::schema::Staging).
#[derive(Clone, Copy, Debug)]
pub enum Staging {
    Predicates,
    /// `prologue` starts at the number of stages and counts down to 1. Until then the kernel's
    /// stores do nothing; an operation with a hold of `n` does nothing while it is above `n + 1`.
    Suppression {
        prologue: Field,
    },
}

/// The hardware loop counter.
#[derive(Clone, Copy, Debug)]
pub struct Loops {
    pub trips: Field,
    pub constant_bits: u64,
    /// The stage counter and the method, on a machine with a rotating loop branch.
    pub pipelining: Option<(Field, Staging)>,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub about: String,
    pub word: Type,
    pub files: PrimaryMap<FileId, File>,
    pub registers: PrimaryMap<Reg, Register>,
    pub window: Option<Window>,
    pub convention: Convention,
    pub loops: Option<Loops>,
    pub guards: Option<Guards>,
    pub speculation: Option<Speculation>,
    pub issue: Issue,
    pub instrs: PrimaryMap<InstrId, Instr>,
    pub expansions: Vec<Expansion>,
    pub syntax: Syntax,
    /// The instructions that move a register pair. [`Target::rooted_at`] leaves them out.
    pub paired: Vec<InstrId>,
    pub(crate) by_root: FxHashMap<Opcode, Vec<InstrId>>,
    /// For each role, its form with a label or nothing, and its form with a register.
    pub(crate) by_role: FxHashMap<Role, [Option<InstrId>; 2]>,
}

impl Target {
    /// The file in which a value of type `ty` lives unless an instruction wants it elsewhere.
    pub fn home(&self, ty: Type) -> Option<FileId> {
        crate::compile::home(&self.files, ty)
    }

    /// The file of words, in which addresses live.
    pub fn general(&self) -> FileId {
        self.registers[self.convention.stack_pointer].file
    }

    /// The value that stands for `reg` in `function`.
    pub fn register(&self, function: &mut Function, reg: Reg) -> Value {
        let file = self.registers[reg].file;
        function.register(reg, file, self.files[file].widest)
    }

    /// Whether `value` is a register that ignores writes, and so carries no dependence.
    pub fn is_constant(&self, function: &Function, value: Value) -> bool {
        function.values[value].reg.is_some_and(|reg| self.registers[reg].constant.is_some())
    }

    /// The instructions whose first statement is an `opcode` operation, in the description's order.
    pub fn rooted_at(&self, opcode: Opcode) -> &[InstrId] {
        self.by_root.get(&opcode).map_or(&[], Vec::as_slice)
    }

    /// The instruction with this role whose first operand is a register, or else is not one.
    pub fn role_form(&self, role: Role, through_register: bool) -> Option<InstrId> {
        self.by_role.get(&role)?[usize::from(through_register)]
    }

    /// Any instruction with this role.
    pub fn with_role(&self, role: Role) -> Option<InstrId> {
        self.role_form(role, false).or(self.role_form(role, true))
    }

    /// The form of a transfer that costs least when taken, once any preparation is done.
    pub fn fastest_transfer(&self, role: Role) -> Option<InstrId> {
        let penalty = |&id: &InstrId| self.issue.classes[self.instrs[id].class].taken_penalty;
        self.by_role.get(&role)?.iter().flatten().copied().min_by_key(penalty)
    }

    pub fn instr(&self, op: &Op) -> Option<&Instr> {
        op.instr().map(|instr| &self.instrs[instr])
    }

    /// The role of an instruction, or the one that a generic transfer of control will get.
    pub fn role(&self, op: &Op) -> Option<Role> {
        self.role_of(op.opcode)
    }

    pub fn role_of(&self, opcode: Opcode) -> Option<Role> {
        match opcode {
            Opcode::Target(instr) => self.instrs[instr].role(),
            Opcode::Jump | Opcode::JumpTable => Some(Role::Jump),
            Opcode::Call => Some(Role::Call),
            Opcode::Return => Some(Role::Return),
            Opcode::Trap => Some(Role::Trap),
            _ => None,
        }
    }

    /// The class of an operation of selected code.
    pub fn class(&self, op: &Op) -> ClassId {
        let instr = op.instr().or_else(|| self.fastest_transfer(self.role(op)?));
        self.instrs[instr.expect("selected code holds only what the machine can do")].class
    }

    /// The class whose latency result number `result` of `op` has.
    pub fn producer_class(&self, op: &Op, result: usize) -> ClassId {
        let spec = self.instr(op).and_then(|instr| instr.results.get(result));
        spec.map_or_else(|| self.class(op), |spec| spec.timed_as)
    }

    /// Every value that `op` reads, and what for.
    pub fn reads<'a>(&'a self, op: &'a Op) -> impl Iterator<Item = (Value, Use)> + 'a {
        let specs: &[OperandSpec] = self.instr(op).map_or(&[], |instr| &instr.args);
        let args = op.args.iter().enumerate().filter_map(move |(index, arg)| {
            Some((arg.value()?, specs.get(index).map_or(Use::Plain, |spec| spec.used_as)))
        });
        op.guard.map(|guard| (guard.value, Use::Guard)).into_iter().chain(args)
    }

    /// The pairs of result and operand of `op` that must be one register.
    pub fn ties(&self, op: &Op) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let results: &[OperandSpec] = self.instr(op).map_or(&[], |instr| &instr.results);
        results.iter().enumerate().filter_map(|(index, spec)| Some((index, spec.tied?)))
    }

    /// The destination and source of a copy within one file, guarded or not.
    pub fn as_copy(&self, function: &Function, op: &Op) -> Option<(Value, Value)> {
        let source =
            op.args.first()?.value().filter(|_| self.instr(op).is_some_and(Instr::is_copy))?;
        let same_file = function.values[source].file == function.values[op.result()].file;
        same_file.then(|| (op.result(), source))
    }

    /// What `op` needs of its wide instruction.
    pub fn request(&self, op: &Op) -> Request {
        let (class, issue) = (self.class(op), &self.issue);
        let mut ports = issue.classes[class].ports;
        if op.guard.is_some() && !self.role(op).is_some_and(Role::transfers_control) {
            ports.iter_mut().zip(issue.guard_ports).for_each(|(port, more)| *port += more);
        }
        for (limit, instr) in
            issue.file_ports.iter().flat_map(|limit| Some(limit).zip(self.instr(op)))
        {
            let in_file = |spec: &OperandSpec| spec.file == Some(limit.file);
            let read = instr.args.iter().zip(&op.args).filter(|(_, arg)| arg.value().is_some());
            let count = match limit.writes {
                true => instr.results.iter().filter(|spec| in_file(spec)).count(),
                false => read.filter(|(spec, _)| in_file(spec)).count(),
            };
            ports[limit.port] = count.min(u8::MAX.into()) as u8;
        }
        let specs = self.instr(op).into_iter().flat_map(|instr| &instr.args);
        let literals = specs.zip(&op.args).filter(|(spec, arg)| spec.is_literal(**arg));
        let sized = |(_, &arg): (_, &Operand)| (arg, self.literal_size(arg));
        Request { class, ports, literals: literals.map(sized).collect() }
    }

    fn literal_size(&self, literal: Operand) -> u8 {
        let bits = match literal {
            Operand::Const(_, bits) => 65 - (bits ^ (bits as i64 >> 63) as u64).leading_zeros(),
            Operand::Frame(..) => 32,
            _ => self.word.bits(),
        };
        bits.div_ceil(self.issue.literal_bits) as u8
    }

    /// What `number` is for a function with this frame.
    pub fn frame_number(&self, frame: &Frame, number: FrameNumber) -> i64 {
        let rotating = || {
            let file = self.window.as_ref()?.file;
            let claim = frame.rotating.get(file.index()).copied().unwrap_or(0);
            Some(self.files[file].rotation.as_ref()?.moved(claim).len())
        };
        match number {
            FrameNumber::StackSize => frame.stack_size as i64,
            FrameNumber::NegatedStackSize => (frame.stack_size as i64).wrapping_neg(),
            FrameNumber::Locals => frame.locals.into(),
            FrameNumber::Outgoing => frame.outgoing.into(),
            FrameNumber::WindowSize => i64::from(frame.locals) + i64::from(frame.outgoing),
            FrameNumber::Rotating => rotating().unwrap_or(0) as i64,
        }
    }

    /// The registers that a loop branch moves in `function`.
    pub fn rotating_registers(&self, function: &Function) -> RegSet {
        let moved = self.files.iter().filter_map(|(id, file)| {
            let claim = function.frame.rotating.get(id.index()).copied().unwrap_or(0);
            Some(file.rotation.as_ref()?.moved(claim))
        });
        moved.flatten().copied().collect()
    }

    /// The registers that `op` destroys besides writing its results, if there are any.
    pub fn clobbers(&self, function: &Function, op: &Op) -> Option<RegSet> {
        let predicates = || self.home(Type::I1).map(|file| self.files[file].registers.iter());
        let predicates = || predicates().into_iter().flatten().copied().collect::<RegSet>();
        match self.role(op)? {
            Role::Call => Some(self.convention.scratch),
            Role::ResetRotation => Some(self.rotating_registers(function)),
            Role::StartStages => Some(self.rotating_registers(function) & predicates()),
            Role::RestorePredicates => Some(self.convention.preserved & predicates()),
            _ => None,
        }
    }

    /// Lets an operation without effects pass a deferred fault on, where that takes a mark.
    pub fn mark_speculative(&self, op: &mut Op) {
        let marks = self.speculation.as_ref().is_some_and(|own| own.marks_every_operation);
        let is_quiet = self.instr(op).is_some_and(|instr| instr.role().is_none() && !instr.stores);
        if marks && is_quiet && !op.is_volatile() {
            op.flags |= vliw_ir::Flags::SPECULATIVE;
        }
    }

    /// Whether operations other than jumps take guards.
    pub fn has_guards(&self) -> bool {
        self.guards.as_ref().is_some_and(|guards| !guards.only_branches)
    }

    /// How many wide instructions run between the issue of `op` and its transfer of control.
    pub fn delay_slots(&self, op: &Op) -> u32 {
        self.issue.classes[self.class(op)].delay_slots
    }

    /// The registers that an operand may be, if it accepts fewer than the allocator hands out or
    /// lies in a file that the allocator never sees.
    pub fn limit(&self, spec: &OperandSpec) -> Option<RegSet> {
        let file = &self.files[spec.file?];
        if file.holds.is_empty() {
            return Some(spec.among.unwrap_or_else(|| file.registers.iter().copied().collect()));
        }
        spec.among.filter(|&among| !(file.allocatable - among).is_empty())
    }

    /// The file in which the value of an operand lives on its way to or from a special register.
    pub fn value_file(&self, spec: &OperandSpec) -> Option<FileId> {
        spec.file.and_then(|file| {
            if self.files[file].holds.is_empty() { self.home(spec.ty) } else { Some(file) }
        })
    }

    /// The instruction that calls of the external function `name` become.
    pub fn bound_to(&self, name: &str) -> Option<InstrId> {
        self.instrs.keys().find(|&id| self.instrs[id].function.as_deref() == Some(name))
    }

    /// Whether a guard may ask for its predicate to be false.
    pub fn negates_guards(&self) -> bool {
        self.guards.as_ref().is_some_and(|guards| guards.negated.is_some())
    }

    /// Whether `op` can be given a guard.
    pub fn is_guardable(&self, op: &Op) -> bool {
        self.has_guards() && self.issue.classes[self.class(op)].guardable
    }
}

impl MachineNames for Target {
    fn instr_name(&self, instr: InstrId) -> &str {
        &self.instrs[instr].name
    }

    fn find_instr(&self, name: &str) -> Option<InstrId> {
        self.instrs.iter().find(|(_, instr)| instr.name == name).map(|(id, _)| id)
    }

    fn file_name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    fn find_file(&self, name: &str) -> Option<FileId> {
        self.files.iter().find(|(_, file)| file.name == name).map(|(id, _)| id)
    }

    fn reg_name(&self, reg: Reg) -> &str {
        &self.registers[reg].name
    }

    fn find_reg(&self, name: &str) -> Option<(Reg, FileId, Type)> {
        let (reg, register) = self.registers.iter().find(|(_, register)| register.name == name)?;
        Some((reg, register.file, self.files[register.file].widest))
    }
}
