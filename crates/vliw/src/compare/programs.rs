//! Finds the programs of an experiment.

use crate::{COptions, Error};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Of files that differ only in these, a folder gives the first: it needs no clang.
const EXTENSIONS: [&str; 3] = ["vir", "ll", "c"];

/// Files that are linked together.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub name: String,
    pub files: Vec<PathBuf>,
    pub c: COptions,
}

impl Program {
    /// A program for each file that `paths` name, or that stands directly in a folder among them.
    /// It is called by the file's stem, or by its path if two stems are the same.
    pub fn each_of(paths: &[impl AsRef<Path>], c: &COptions) -> Result<Vec<Program>, Error> {
        let files = program_files(paths)?;
        let program = |file: &PathBuf| {
            let namesakes = files.iter().filter(|other| other.file_stem() == file.file_stem());
            let stem = file.file_stem().filter(|_| namesakes.count() == 1);
            let name = stem.unwrap_or(file.as_os_str()).to_string_lossy().into_owned();
            Program { name, files: vec![file.clone()], c: c.clone() }
        };
        Ok(files.iter().map(program).collect())
    }

    /// One program of all those files, called after the first path.
    pub fn all_of(paths: &[impl AsRef<Path>], c: &COptions) -> Result<Program, Error> {
        let stem = paths.first().and_then(|path| path.as_ref().file_stem());
        let name = stem.map_or("program".into(), |stem| stem.to_string_lossy().into_owned());
        Ok(Program { name, files: program_files(paths)?, c: c.clone() })
    }
}

fn program_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let found = if path.is_dir() { in_folder(path) } else { Ok(vec![path.to_owned()]) };
        let failed = |cause| Error::Read { path: path.display().to_string(), cause };
        for file in found.map_err(failed)? {
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

fn in_folder(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut by_stem = BTreeMap::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let rank = EXTENSIONS.iter().position(|own| path.extension() == Some(own.as_ref()));
        if let Some(rank) = rank.filter(|_| !path.is_dir()) {
            let best = by_stem.entry(path.with_extension("")).or_insert((rank, path.clone()));
            *best = best.clone().min((rank, path));
        }
    }
    if by_stem.is_empty() {
        return Err(std::io::Error::other("it holds no .vir, .ll or .c file"));
    }
    Ok(by_stem.into_values().map(|(_, path)| path).collect())
}
