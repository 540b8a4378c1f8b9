//! Reads programs and machine descriptions.

use crate::Error;
use rayon::prelude::*;
use std::path::Path;
use vliw_ir::{Module, SourceError};
use vliw_llvm::COptions;
use vliw_target::Target;

/// The longest program file that is read, in bytes.
const LONGEST_FILE: u64 = 256 << 20;

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let failed = |cause| Error::Read { path: path.display().to_string(), cause };
    if std::fs::metadata(path).map_err(failed)?.len() > LONGEST_FILE {
        return Err(failed(std::io::Error::other(format!(
            "it is longer than {} MiB",
            LONGEST_FILE >> 20
        ))));
    }
    Ok(String::from_utf8_lossy(&std::fs::read(path).map_err(failed)?).into_owned())
}

fn checked(module: Module, file: &str, target: &Target) -> Result<Module, Error> {
    if module.pointer != target.word {
        let (own, wanted) = (module.pointer.bits(), target.word.bits());
        let message = format!(
            "its data layout has {own}-bit pointers, and `{}` has {wanted}-bit ones; compile it for that width",
            target.name
        );
        return Err(SourceError::new(file, 1, message).into());
    }
    vliw_ir::verify(&module)?;
    Ok(module)
}

/// Reads the text of one program file: LLVM IR if `file` ends in `.ll`, else `.vir`.
pub fn parse(text: &str, file: &str, target: &Target) -> Result<Module, Error> {
    let module = if file.to_lowercase().ends_with(".ll") {
        vliw_llvm::import(text, file)?
    } else {
        vliw_ir::parse(text, file, target.word, Some(target))?
    };
    checked(module, file, target)
}

/// Reads `.vir`, `.ll` and `.c` files and links them into one program.
pub fn load(
    paths: &[impl AsRef<Path> + Sync],
    target: &Target,
    c: &COptions,
) -> Result<Module, Error> {
    let one = |path: &Path| {
        let file = path.display().to_string();
        match path
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase())
            .as_deref()
        {
            Some("vir" | "ll") => parse(&read(path)?, &file, target),
            Some("c") => checked(
                vliw_llvm::import_c(path, &COptions { pointer: target.word, ..c.clone() })?,
                &file,
                target,
            ),
            _ => Err(Error::Read {
                path: file,
                cause: std::io::Error::other("a program file ends in .vir, .ll or .c"),
            }),
        }
    };
    let modules: Vec<Result<Module, Error>> = match paths {
        [only] => vec![one(only.as_ref())],
        _ => paths.par_iter().map(|path| one(path.as_ref())).collect(),
    };
    Ok(vliw_ir::link(modules.into_iter().collect::<Result<_, _>>()?)?)
}
