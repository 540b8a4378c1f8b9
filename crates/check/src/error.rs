//! What the checker reports.

use vliw_ir::{BlockId, Function, print_op};
use vliw_target::Target;

/// Why an operation is wrong. Operands are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("it is not an instruction of the machine, or lacks operands")]
    NotAnInstruction,
    #[error("the instruction does not accept operand {}", .0 + 1)]
    BadOperand(usize),
    #[error("the instruction cannot write result {}", .0 + 1)]
    BadResult(usize),
    #[error("a tied operand and result differ")]
    BrokenTie,
    #[error("its two registers are not a pair")]
    BrokenPair,
    #[error("the machine has no such guard, hold or flag for this instruction")]
    BadModifier,
    #[error("it names a value that has no register")]
    Unallocated,
    #[error("it writes a reserved register")]
    Reserved,
    #[error("it needs a register outside the window")]
    OutsideWindow,
    #[error("it comes too soon after the window instruction")]
    WindowNotReady,
    #[error("it has no place, or is listed out of order")]
    BadPlace,
    #[error("its slot is taken, is of another format, or does not issue its class")]
    BadSlot,
    #[error("its wide instruction has too many operations, or needs too many ports")]
    Overbooked,
    #[error("a port that it needs, or hands to another function, may still be busy")]
    PortBusy,
    #[error("it cannot share a cycle with an earlier operation")]
    Conflict,
    #[error("it falls through to a block that is not next")]
    BadFallThrough,
    #[error("its delay slots are not arranged, hold another transfer, or name the link of a call")]
    BadDelay,
    #[error("it reads a result too early")]
    EarlyRead,
    #[error("it writes a register while another write to it is under way")]
    EarlyWrite,
    #[error("operand {} may not hold the value that the reference reads", .0 + 1)]
    WrongOperand(usize),
    #[error("a register that it hands on may not hold the reference's value")]
    WrongArgument,
    #[error("a preserved register may not hold its entry value")]
    NotPreserved,
    #[error("it may act when the reference's does not, or the reverse")]
    WrongCondition,
    #[error("it may fault where the reference does not")]
    MayFault,
    #[error("it has an effect that the reference does not have here")]
    ExtraEffect,
    #[error("control leaves here before an effect of the reference has happened")]
    MissingEffect,
    #[error("it passes a load, store or call that may touch the same memory")]
    MemoryOrder,
    #[error("it may go where the reference does not")]
    WrongDestination,
    #[error("its address may not be its slot of the spill area")]
    WrongSlot,
    #[error("the loop counters may not suit this kernel")]
    WrongCounter,
    #[error("the pipeline does not run each operation of its loop once in each iteration")]
    OutOfStep,
    #[error("it runs while registers are rotated")]
    Rotated,
    #[error("the proof exceeds the checker's budget")]
    TooComplex,
}

/// An operation of the output, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub block: BlockId,
    pub index: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Blame {
    pub site: Site,
    pub cause: Cause,
}

pub(crate) type Verdict<T = ()> = Result<T, Blame>;

impl Site {
    pub fn blame(self, cause: Cause) -> Blame {
        Blame { site: self, cause }
    }

    pub fn ensure(self, holds: bool, cause: Cause) -> Verdict {
        if holds { Ok(()) } else { Err(self.blame(cause)) }
    }
}

/// An operation of the output that could not be proved right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in {block}, `{operation}`: {cause}")]
pub struct CheckError {
    pub block: BlockId,
    /// The operation's position in its block.
    pub index: usize,
    /// The operation in the text format.
    pub operation: String,
    pub cause: Cause,
}

impl CheckError {
    pub(crate) fn new(output: &Function, target: &Target, blame: Blame) -> CheckError {
        let Site { block, index } = blame.site;
        let op = output.blocks[block].ops.get(index);
        let text = op.map(|op| print_op(None, output, op, Some(target))).unwrap_or_default();
        CheckError { block, index, operation: text.trim().to_owned(), cause: blame.cause }
    }
}
