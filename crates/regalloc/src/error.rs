//! Why allocation can stop.

use vliw_ir::{BlockId, FileId};

/// After an error the function is half rewritten. All but the last two kinds are cured by compiling
/// it again less boldly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the rotating loop {block} leaves too few `{name}` registers")]
    Kernel { block: BlockId, file: FileId, name: String },
    #[error("{block} has too few `{name}` registers for its speculative loads")]
    Speculation { block: BlockId, file: FileId, name: String },
    #[error("a stack frame of {bytes} bytes does not fit the instructions that name it")]
    LargeFrame { bytes: u64 },
    #[error(
        "this function needs at least {needed} `{name}` registers, but {available} can be used"
    )]
    TooFewRegisters { name: String, needed: usize, available: usize },
    #[error("the machine has no instruction to {action} a `{name}` register")]
    NoInstruction { action: &'static str, name: String },
}

impl Error {
    pub(crate) fn lacks(target: &vliw_target::Target, action: &'static str, file: FileId) -> Error {
        Error::NoInstruction { action, name: target.files[file].name.clone() }
    }
}
