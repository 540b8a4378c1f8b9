//! Finds machine descriptions: built-in ones, files, and those that they extend.

use crate::Error;
use crate::input::read;
use std::cell::RefCell;
use std::path::Path;
use vliw_target::{Source, Target};

/// A built-in machine by name, or the description in a RON file.
pub fn load_target(name: &str) -> Result<Target, Error> {
    load_target_with(name, &[])
}

/// As [`load_target`], with fields overridden by `settings` of the form `PATH=VALUE`.
pub fn load_target_with(name: &str, settings: &[String]) -> Result<Target, Error> {
    Ok(Target::load(description(name, Path::new(""))?, settings, base)?)
}

/// The text of a description, then that of each that it extends.
pub(crate) fn whole_text(name: &str) -> Result<String, Error> {
    let own = description(name, Path::new(""))?;
    let text = RefCell::new(own.text.clone());
    Target::load(own, &[], |name, child| {
        base(name, child).inspect(|base| *text.borrow_mut() += &base.text)
    })?;
    Ok(text.into_inner())
}

fn base(name: &str, child: &Source) -> Result<Source, String> {
    let folder = Path::new(&child.file).parent().unwrap_or(Path::new(""));
    let is_device = folder.join(name).metadata().is_ok_and(|data| !data.is_file());
    match is_device && vliw_targets::source(name).is_none() {
        true => Err("it is not a plain file".into()),
        false => description(name, folder).map_err(|error| error.to_string()),
    }
}

/// The built-in description called `name`, or else the file at that path from `folder`.
fn description(name: &str, folder: &Path) -> Result<Source, Error> {
    if let Some(text) = vliw_targets::source(name) {
        return Ok(Source::new(&format!("{name}.ron"), text));
    }
    let path = folder.join(name);
    if !name.contains(['.', '/', '\\']) && !path.exists() {
        let known: Vec<&str> = vliw_targets::BUILT_IN.iter().map(|entry| entry.0).collect();
        return Err(Error::Usage(format!(
            "`{name}` is neither a file nor a built-in machine ({})",
            known.join(", ")
        )));
    }
    Ok(Source::new(&path.display().to_string(), &read(&path)?))
}

/// The text of a small, commented, working description of a machine called `name`.
pub fn new_description(name: &str) -> String {
    vliw_targets::TEMPLATE.replacen("\"template\"", &format!("{name:?}"), 1)
}
