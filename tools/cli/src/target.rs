//! `vliw target`: lists, shows, checks and starts machine descriptions.

use crate::output;
use clap::{Args, Subcommand};
use std::io::Write;
use std::path::{Path, PathBuf};
use vliw::{Error, Target};

#[derive(Subcommand)]
pub enum TargetCommand {
    /// List the built-in machines
    List,
    /// Show a machine's registers, classes and instructions
    Show {
        #[command(flatten)]
        machine: Machine,
        /// Print a built-in machine's RON text instead, to copy and change
        #[arg(long, conflicts_with = "set")]
        source: bool,
    },
    /// Validate a description, test its expansions, run the conformance set and list what it lacks
    Check(Machine),
    /// Write a small, commented, working description to NAME.ron, which must not exist
    New { name: PathBuf },
}

#[derive(Args)]
pub struct Machine {
    /// A built-in name or the path of a RON file
    target: String,
    /// Override one field of the description
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
}

impl Machine {
    fn load(&self) -> Result<Target, Error> {
        vliw::load_target_with(&self.target, &self.set)
    }
}

pub fn execute(command: &TargetCommand) -> Result<(), Error> {
    output::print(match command {
        TargetCommand::List => {
            let line = |(name, _): &(&str, &str)| {
                Ok(format!("{name:<10}{}\n", vliw::load_target(name)?.about))
            };
            vliw::targets::BUILT_IN.iter().map(line).collect::<Result<String, Error>>()?
        }
        TargetCommand::Show { machine: Machine { target, .. }, source: true } => {
            vliw::targets::source(target)
                .ok_or_else(|| Error::Usage(format!("`{target}` is not a built-in machine")))?
                .to_owned()
        }
        TargetCommand::Show { machine, .. } => vliw::report::describe_target(&machine.load()?),
        TargetCommand::Check(machine) => vliw::check_target(&machine.load()?)?.to_string(),
        TargetCommand::New { name } => format!("wrote {}\n", new(name)?.display()),
    })
}

fn new(name: &Path) -> Result<PathBuf, Error> {
    let is_named = name.extension().is_some_and(|extension| extension == "ron");
    let path = if is_named { name.to_owned() } else { name.with_added_extension("ron") };
    let text = vliw::new_description(&path.file_stem().unwrap_or_default().to_string_lossy());
    match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(path),
        Err(cause) => Err(Error::Write { path: path.display().to_string(), cause }),
    }
}
