//! Imports textual LLVM IR (versions 15 to 22), and C through clang.
//!
//! Each instruction is translated as it is read, with no syntax tree between. Every LLVM value
//! becomes a list of scalar *parts*: one for each field, lane and 64 bits of a wide integer. The
//! result is strictly typed SSA. Unknown attributes and metadata are skipped; anything else that
//! cannot be translated is refused by name and line.

mod body;
mod clang;
mod emit;
mod metadata;
mod syntax;
mod types;
mod unit;

pub use clang::{COptions, Error, clang_version, compile_c};

use std::path::Path;
use vliw_ir::{Module, SourceError};

/// Translates `text`, the contents of the `.ll` file called `file`.
pub fn import(text: &str, file: &str) -> Result<Module, SourceError> {
    unit::translate(text, file).map_err(|refusal| {
        let mut error = refusal.error;
        if let Some((file, line)) = refusal.origin {
            error.message += &format!(" (from {file}:{line})");
        }
        error
    })
}

/// Compiles and translates a C file. Errors name the C source, not the LLVM IR between.
pub fn import_c(path: &Path, options: &COptions) -> Result<Module, Error> {
    let file = path.display().to_string();
    unit::translate(&compile_c(path, options)?, &file).map_err(|refusal| match refusal.origin {
        Some((file, line)) => SourceError::new(&file, line, refusal.error.message).into(),
        None => Error::Unsupported { file, message: refusal.error.message },
    })
}
