//! Instructions: their operands, spelling and meaning.

use crate::expr::{Expr, Program};
use crate::{ClassId, Halves, RegSet, Use};
use std::ops::RangeInclusive;
use vliw_ir::{FileId, FrameNumber, Opcode, Operand, Type};

/// What an instruction does when no expression over the generic operations can say it.
///
/// Where a role takes a destination, that operand is a label or a prepared register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// `jump(destination)`.
    Jump,
    /// `call(destination)`: writes the link and window state, and shifts the window.
    Call,
    /// `return()`, or `return(t)` through a register that `prepare_return` wrote.
    Return,
    /// `t = prepare(destination)`, from a label or from an address in a register.
    Prepare,
    /// `t = prepare_return()`.
    PrepareReturn,
    /// `loop(destination)`: taken, and counts a trip, while more than one trip is left.
    Loop,
    /// `rotating_loop(destination)`: as `loop`, then likewise for the stages; always rotates.
    RotatingLoop,
    /// `start_stages()`: sets the first rotating predicate and clears the others.
    StartStages,
    /// `reset_rotation()`: returns every rotating file to its base.
    ResetRotation,
    /// `window()`: sizes the window. `d = window()` also copies the window state.
    Window,
    /// `d = allocate_stack(n)`: moves the stack by `n` until the return, and gives its new top.
    AllocateStack,
    /// `d = save_predicates()`: all predicates, one bit each.
    SavePredicates,
    /// `restore_predicates(a)`: the preserved ones, from such bits.
    RestorePredicates,
    /// `v = check(v, label)`: branches to recovery code if `v` holds a deferred fault.
    Check,
    /// `trap()`.
    Trap,
}

impl Role {
    /// Each role's name, and the numbers of results and operands that it may have.
    pub(crate) const ALL: [(&str, Role, RangeInclusive<usize>, RangeInclusive<usize>); 15] = [
        ("jump", Role::Jump, 0..=0, 1..=1),
        ("call", Role::Call, 0..=0, 1..=1),
        ("return", Role::Return, 0..=0, 0..=1),
        ("prepare", Role::Prepare, 1..=1, 1..=1),
        ("prepare_return", Role::PrepareReturn, 1..=1, 0..=0),
        ("loop", Role::Loop, 0..=0, 1..=1),
        ("rotating_loop", Role::RotatingLoop, 0..=0, 1..=1),
        ("start_stages", Role::StartStages, 0..=0, 0..=0),
        ("reset_rotation", Role::ResetRotation, 0..=0, 0..=0),
        ("window", Role::Window, 0..=1, 0..=0),
        ("allocate_stack", Role::AllocateStack, 1..=1, 1..=1),
        ("save_predicates", Role::SavePredicates, 1..=1, 0..=0),
        ("restore_predicates", Role::RestorePredicates, 0..=0, 1..=1),
        ("check", Role::Check, 1..=1, 2..=2),
        ("trap", Role::Trap, 0..=0, 0..=0),
    ];

    pub fn transfers_control(self) -> bool {
        matches!(self, Role::Jump | Role::Call | Role::Return | Role::Loop | Role::RotatingLoop)
    }
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// Inputs are [`Instr::args`] and outputs are [`Instr::results`]. Every input is read before
    /// any output is written.
    Computes(Program),
    Role(Role),
}

/// What one operand or result of an instruction may be.
#[derive(Clone, Debug)]
pub struct OperandSpec {
    pub name: String,
    /// The type at which it is read or written.
    pub ty: Type,
    /// The file of the registers that it accepts, if it accepts any.
    pub file: Option<FileId>,
    /// Set if it accepts only some registers of that file.
    pub among: Option<RegSet>,
    /// Immediates that it accepts at no cost.
    pub range: Option<RangeInclusive<i64>>,
    /// Whether it accepts any constant or address, at the price of the machine's literal ports.
    pub literal: bool,
    /// Whether it is a block or function.
    pub label: bool,
    /// Set if it is always this number of the frame.
    pub frame: Option<FrameNumber>,
    pub used_as: Use,
    /// For a result: the class whose latency it has.
    pub timed_as: ClassId,
    /// For a result: the operand whose register it must have.
    pub tied: Option<usize>,
}

impl OperandSpec {
    /// `operand` as this instruction would hold it, if it can be an immediate here.
    pub fn immediate(&self, operand: Operand) -> Option<Operand> {
        let fits = |number: &i64| self.range.as_ref().is_some_and(|range| range.contains(number));
        match operand {
            Operand::Const(_, bits) if self.ty != Type::F80 => {
                let readings = [self.ty.signed(bits), (bits & self.ty.mask()) as i64];
                let number =
                    readings.into_iter().find(fits).or(self.literal.then_some(readings[0]));
                number.map(|number| Operand::int(Type::I64, number))
            }
            Operand::Symbol(..) | Operand::Table(_) | Operand::Frame(..) => {
                self.literal.then_some(operand)
            }
            _ => None,
        }
    }

    /// Whether `operand`, already in the instruction, takes literal ports.
    pub fn is_literal(&self, operand: Operand) -> bool {
        let small = |number: i64| self.range.as_ref().is_some_and(|range| range.contains(&number));
        self.literal && operand.value().is_none() && !operand.signed().is_some_and(small)
    }
}

/// A part of an instruction's assembly text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Result(usize),
    /// An operand. A number is printed as `number / divisor + addend`.
    Arg {
        index: usize,
        divisor: i64,
        addend: i64,
    },
    /// `{unitN}`: that entry of [`Syntax::units`](crate::schema::Syntax::units).
    Unit(usize),
}

/// An operation that is this instruction has its `results` and `args` first, in this order. Any
/// further ones are registers that it writes or reads without naming them.
#[derive(Clone, Debug)]
pub struct Instr {
    /// Unique in the target: the mnemonic, with a number if several share it.
    pub name: String,
    /// `asm` and `does` as the description has them.
    pub asm: String,
    pub does: String,
    pub pieces: Vec<Piece>,
    pub class: ClassId,
    pub results: Vec<OperandSpec>,
    pub args: Vec<OperandSpec>,
    pub meaning: Meaning,
    /// The suffix of the form with [`Flags::CLEARS`](vliw_ir::Flags::CLEARS).
    pub clearing: Option<String>,
    pub junk_above: bool,
    /// Set if it loads or stores a register pair. Selection then only gets it by merging two accesses.
    pub pair: Option<Halves>,
    pub loads: bool,
    pub stores: bool,
    /// Whether it can fault: it accesses memory or divides.
    pub may_fault: bool,
    /// False if it has an operand that its meaning ignores, so only an expansion can name it.
    pub selectable: bool,
    /// The external function whose calls become this instruction.
    pub function: Option<String>,
    /// Where the description has it.
    pub(crate) near: crate::text::Text,
}

impl Instr {
    pub fn role(&self) -> Option<Role> {
        if let Meaning::Role(role) = self.meaning { Some(role) } else { None }
    }

    pub fn program(&self) -> Option<&Program> {
        if let Meaning::Computes(program) = &self.meaning { Some(program) } else { None }
    }

    /// The expression of its first statement.
    pub fn pattern(&self) -> Option<&Expr> {
        self.program().map(|program| &program.statements[0].expr)
    }

    /// Whether it only copies its one operand.
    pub fn is_copy(&self) -> bool {
        self.results.len() == 1
            && matches!(self.pattern(), Some(Expr::Op { opcode: Opcode::Copy, args, .. })
                if args[0] == Expr::Input(0))
    }

    /// For a load or store that also advances its address: the operands of address and step.
    pub fn post_increment(&self) -> Option<(usize, usize)> {
        let accesses = 1 + usize::from(self.pair.is_some());
        let [second] = self.program()?.statements.get(accesses..)? else { return None };
        match &second.expr {
            Expr::Op { opcode: Opcode::Add, args, .. } if self.loads || self.stores => {
                let [Expr::Input(address), Expr::Input(step)] = args[..] else { return None };
                (self.results.last()?.tied == Some(address)).then_some((address, step))
            }
            _ => None,
        }
    }

    /// The type that its first statement loads or stores, if that is all that it does.
    pub fn moved_type(&self) -> Option<Type> {
        match self.pattern()? {
            Expr::Op { opcode: Opcode::Load | Opcode::Store, ty, .. } => Some(*ty),
            _ => None,
        }
    }

    /// For a load that sign-extends to a word: the load itself.
    pub fn signed_load(&self) -> Option<&Expr> {
        match self.pattern()? {
            Expr::Op { opcode: Opcode::Sext, from, args, .. } => args.first().filter(
                |load| matches!(load, Expr::Op { opcode: Opcode::Load, ty, .. } if ty == from),
            ),
            _ => None,
        }
    }

    /// Whether its second result is the negation of its first.
    pub fn has_complement(&self) -> bool {
        let second = self.program().and_then(|program| program.statements.get(1));
        second.is_some_and(|second| second.expr.negates() == Some(&Expr::Output(0)))
    }
}

/// A generic operation in terms of others. Its operands are the inputs of `with`, and its result
/// is the last output.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub opcode: Opcode,
    pub ty: Type,
    pub from: Type,
    pub with: Program,
    /// Where the description has it.
    pub file: String,
    pub line: u32,
}
