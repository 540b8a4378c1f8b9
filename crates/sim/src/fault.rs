//! Why a program stopped before its end.

use std::fmt;
use vliw_ir::eval::{Datum, DivisionByZero, Kind};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("access of {bytes} bytes at {address:#x} is out of bounds")]
    OutOfBounds { address: u64, bytes: u64 },
    #[error("address {address:#x} is not a multiple of {align}")]
    Misaligned { address: u64, align: u64 },
    #[error("store to constant data at {0:#x}")]
    ReadOnly(u64),
    #[error(transparent)]
    DivisionByZero(#[from] DivisionByZero),
    #[error("{0} is undefined")]
    Undefined(&'static str),
    #[error("{0} holds a deferred fault")]
    Deferred(&'static str),
    #[error("`{0}` is neither defined by the program nor provided by the host")]
    UnknownSymbol(String),
    #[error("call of {0:#x}, which is not a function")]
    NotAFunction(u64),
    #[error("the jump table has no entry {0}")]
    NoTableEntry(u64),
    #[error("the program reached a trap")]
    Trap,
    #[error("the program called abort")]
    Abort,
    #[error("assertion failed: {0}")]
    Assertion(String),
    #[error("the stack overflowed")]
    StackOverflow,
    #[error("the program needs more than the limit of {0} bytes of memory")]
    MemoryLimit(u64),
    #[error("the program did not end within the limit of {0} steps")]
    StepLimit(u64),
    #[error("the program did not end within the limit of {0} cycles")]
    CycleLimit(u64),
    /// Machine code broke a rule of the machine or of its calling convention.
    #[error("{0}")]
    Rule(String),
    /// A host function or the engine itself was given something that it cannot take.
    #[error("{0}")]
    Misuse(String),
}

impl Cause {
    /// The bits of `datum`, which must be defined since it serves as `role`.
    #[inline]
    pub fn unless_defined(datum: Datum, role: &'static str) -> Result<u64, Cause> {
        match datum.kind {
            Kind::Undefined => Err(Cause::Undefined(role)),
            Kind::Deferred => Err(Cause::Deferred(role)),
            _ => Ok(datum.bits),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub function: String,
    pub file: String,
    /// 0 if unknown.
    pub line: u32,
    /// The operation, in machine code.
    pub instruction: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    pub cause: Cause,
    /// `None` if the program could not start.
    pub location: Option<Box<Location>>,
    /// What the program wrote before it stopped.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Fault {
        Fault { cause, location: None, stdout: Vec::new(), stderr: Vec::new() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location.as_deref() {
            Some(Location { function, file, line: 0, .. }) => {
                write!(f, "{file}: in `{function}`: ")?
            }
            Some(Location { function, file, line, .. }) => {
                write!(f, "{file}:{line}: in `{function}`: ")?
            }
            None => {}
        }
        self.cause.fmt(f)?;
        let instruction = self.location.as_ref().and_then(|own| own.instruction.as_ref());
        instruction.map_or(Ok(()), |text| write!(f, " (at {text})"))
    }
}
