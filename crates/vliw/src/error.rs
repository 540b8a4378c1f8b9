//! Everything that can go wrong, by whose fault it is.

use vliw_ir::{LinkError, SourceError};
use vliw_sim::Fault;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in a program or description, or something that the machine cannot do.
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("cannot read {path}: {cause}")]
    Read { path: String, cause: std::io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: String, cause: std::io::Error },
    #[error(transparent)]
    C(#[from] vliw_llvm::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
    /// The program itself went wrong when it ran.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// An option has a value that makes no sense.
    #[error("{0}")]
    Usage(String),
    /// Some cells of a comparison failed, the worst with this status.
    #[error("{failed} of {all} cells failed")]
    Cells { failed: usize, all: usize, status: u8 },
    /// A pass broke the program.
    #[error("internal error in pass `{pass}`{}: {message}", function.as_ref().map(|name| format!(", function `{name}`")).unwrap_or_default())]
    Internal { pass: String, function: Option<String>, message: String },
}

impl Error {
    /// The exit status that the command line gives it.
    pub fn status(&self) -> u8 {
        match self {
            Error::Usage(_) => 2,
            Error::Internal { .. } => 70,
            Error::Cells { status, .. } => *status,
            _ => 1,
        }
    }
}
