//! Merges a description with those that it extends, and with single settings, into one text.
//!
//! The merge knows almost nothing of the schema, which then reads the result as it reads any file.

mod tree;

use crate::read::{Source, ron_options, syntax_error};
use crate::schema::Instruction;
use crate::text::suggestion;
use tree::{Node, Shape};
use vliw_ir::SourceError;

/// The fields that are maps, for a setting that adds one.
const MAPS: [&str; 9] = [
    "register_files",
    "classes",
    "ports",
    "busy",
    "operands",
    "constants",
    "templates",
    "slots",
    "timed_as",
];

pub struct Merged {
    pub text: String,
    sources: Vec<Source>,
    /// For each line of `text`, the index of its source and its line there.
    origins: Vec<(usize, u32)>,
}

impl Merged {
    pub fn origin(&self, line: u32) -> (&str, u32) {
        let (source, line) = self.origins[(line as usize).clamp(1, self.origins.len()) - 1];
        (&self.sources[source].file, line)
    }
}

fn error_at(source: &Source, part: &str, message: impl Into<String>) -> SourceError {
    let offset = (part.as_ptr() as usize).wrapping_sub(source.text.as_ptr() as usize);
    SourceError::at(&source.file, &source.text, offset, message)
}

fn tree(source: &Source) -> Result<Node<'_>, SourceError> {
    Node::description(&source.text).map_err(|error| syntax_error(&source.file, error))
}

/// Takes out a field that holds a string, and gives that with its line.
fn take_string(
    top: &mut Node<'_>,
    field: &str,
    source: &Source,
) -> Result<Option<(String, u32)>, SourceError> {
    let Some(node) = top.take(field) else { return Ok(None) };
    let error = error_at(source, node.at, format!("`{field}` takes a string in double quotes"));
    node.string().map(|text| Some((text, error.line))).ok_or(error)
}

/// The name in `extends`, and its line.
pub fn base_of(source: &Source) -> Result<Option<(String, u32)>, SourceError> {
    if !source.text.contains("extends") {
        return Ok(None);
    }
    take_string(&mut tree(source)?, "extends", source)
}

/// Each description of `chain` extends the next.
pub fn merge(chain: Vec<Source>, settings: &[String]) -> Result<Merged, SourceError> {
    let (count, mut sources) = (chain.len(), chain);
    sources
        .extend(settings.iter().map(|setting| Source::new(&format!("--set {setting}"), setting)));
    let mut whole = tree(&sources[count - 1])?;
    for source in sources[..count - 1].iter().rev() {
        let mut own = tree(source)?;
        own.take("extends");
        if let Some((names, line)) = take_string(&mut own, "without", source)? {
            remove_instructions(&mut whole, &names)
                .map_err(|cause| SourceError::new(&source.file, line, cause))?;
        }
        overlay(&mut whole, own, "");
    }
    for source in &sources[count..] {
        set(&mut whole, &source.text).map_err(|cause| SourceError::new(&source.file, 1, cause))?;
    }
    let (text, origins) = render(&whole, &sources);
    Ok(Merged { text, sources, origins })
}

fn render(whole: &Node<'_>, sources: &[Source]) -> (String, Vec<(usize, u32)>) {
    let mut starts = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let lines = (1..).zip(source.text.split('\n'));
        starts.extend(lines.map(|(number, line)| (line.as_ptr() as usize, (index, number))));
    }
    starts.sort_unstable();
    let (mut text, mut origins) = (String::new(), Vec::new());
    whole.write("", &mut |line, at| {
        let after = starts.partition_point(|start| start.0 <= at.as_ptr() as usize);
        origins.push(starts[after.saturating_sub(1)].1);
        text.extend([&line, "\n"]);
    });
    (text, origins)
}

/// Structs and maps merge entry by entry, and `None` removes an entry. The lists of rules join so
/// that the new ones win. All else is replaced.
fn overlay<'a>(base: &mut Node<'a>, mut own: Node<'a>, name: &str) {
    match (base.open(), own.open()) {
        (Shape::Struct(old), Shape::Struct(new)) => overlay_entries(old, new, false),
        (Shape::Map(old), Shape::Map(new)) if name != "registers" => {
            overlay_entries(old, new, true)
        }
        (Shape::List(old), Shape::List(new)) if name == "bypasses" => old.append(new),
        (Shape::List(old), Shape::List(new)) if matches!(name, "instructions" | "expansions") => {
            old.splice(..0, new.drain(..));
        }
        _ => *base = own,
    }
}

fn overlay_entries<'a>(old: &mut tree::Entries<'a>, new: &mut tree::Entries<'a>, is_map: bool) {
    for (key, node) in new.drain(..) {
        match old.iter().position(|entry| entry.0 == key) {
            Some(index) if is_map && node.at == "None" => _ = old.remove(index),
            Some(index) => overlay(&mut old[index].1, node, &key),
            None => old.push((key, node)),
        }
    }
}

/// Drops the instructions, or the rows of their `each`, that have one of the `mnemonics`.
fn remove_instructions(whole: &mut Node<'_>, mnemonics: &str) -> Result<(), String> {
    let Some(Shape::List(entries)) = whole.field("instructions").map(Node::open) else {
        return Ok(());
    };
    let mut known = Vec::new();
    entries.retain_mut(|entry| {
        let Ok(instruction) = ron_options().from_str::<Instruction>(entry.at) else { return true };
        let mut stays = |row: &str| {
            let asm = instruction.asm.substitute(row);
            let mnemonic =
                known.push_mut(asm.split_whitespace().next().unwrap_or_default().to_owned());
            !mnemonics.split_whitespace().any(|name| name == mnemonic)
        };
        match entry.field("each").map(Node::open) {
            Some(Shape::List(rows)) if !rows.is_empty() => {
                rows.retain(|row| stays(&row.string().unwrap_or_default()));
                !rows.is_empty()
            }
            _ => stays(""),
        }
    });
    match mnemonics.split_whitespace().find(|name| !known.iter().any(|own| own == name)) {
        Some(name) => Err(format!(
            "the extended description has no instruction `{name}`{}",
            suggestion(name, known.iter().map(String::as_str))
        )),
        None => Ok(()),
    }
}

/// Applies one `PATH=VALUE`. A value that is not RON, or replaces a string, needs no quotes.
fn set<'a>(whole: &mut Node<'a>, setting: &'a str) -> Result<(), String> {
    const DEEPEST: usize = 8;
    let (path, value) = setting
        .split_once('=')
        .filter(|(path, _)| {
            path.split('.').count() <= DEEPEST && !path.split('.').any(str::is_empty)
        })
        .ok_or("a setting has the form PATH=VALUE, as in `classes.load.latency=3`")?;
    let (mut node, mut steps) = (whole, path.split('.').peekable());
    while let Some(step) = steps.next() {
        if value == "None" && steps.peek().is_none() && matches!(node.open(), Shape::Map(_)) {
            return child(node, step, false).map(drop).map(|()| _ = node.take(step));
        }
        node = child(node, step, steps.peek().is_none())?;
    }
    let is_bare_string = node.at.starts_with('"') && !value.starts_with('"') && value != "None";
    let quoted = Node { at: value, shape: Shape::Quoted(value) };
    *node = Node::parse(value).ok().filter(|_| !is_bare_string).unwrap_or(quoted);
    Ok(())
}

/// The part of `node` called `step`. A field is added if it is missing, and so `is_last` a key.
fn child<'n, 'a>(
    node: &'n mut Node<'a>,
    step: &'a str,
    is_last: bool,
) -> Result<&'n mut Node<'a>, String> {
    let (entries, may_add) = match node.open() {
        Shape::Struct(entries) => (entries, true),
        Shape::Map(entries) => (entries, is_last),
        Shape::List(items) => {
            let count = items.len();
            let item = step.parse().ok().and_then(|index: usize| items.get_mut(index));
            return item.ok_or_else(|| {
                format!("`{step}` is not a position in a list of {count}, counted from 0")
            });
        }
        _ => return Err(format!("the value before `{step}` has no parts; set it as a whole")),
    };
    let index = entries.iter().position(|entry| entry.0 == step);
    if index.is_none() && !may_add {
        let known = entries.iter().map(|entry| entry.0.as_str());
        return Err(format!("there is no `{step}` here{}", suggestion(step, known)));
    }
    let empty =
        if MAPS.contains(&step) { Shape::Map(Vec::new()) } else { Shape::Struct(Vec::new()) };
    Ok(match index {
        Some(index) => &mut entries[index].1,
        None => &mut entries.push_mut((step.to_owned(), Node { at: step, shape: empty })).1,
    })
}
