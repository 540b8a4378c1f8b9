//! From the text of a description, the descriptions that it extends and single settings to a
//! [`Target`]. Every error names the file and line that the user wrote.

use crate::schema::Description;
use crate::text::suggestion;
use crate::{Target, layers};
use ron::error::{Error, SpannedError};
use ron::extensions::Extensions;
use vliw_ir::SourceError;

/// The longest description that is read, in bytes.
pub const LONGEST_DESCRIPTION: usize = 1 << 20;
const LONGEST_CHAIN: usize = 16;

/// The text of a description, and its name in errors.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: String,
    pub text: String,
}

impl Source {
    pub fn new(file: &str, text: &str) -> Source {
        Source { file: file.to_owned(), text: text.trim_start_matches('\u{feff}').to_owned() }
    }

    fn within_limit(self) -> Result<Source, SourceError> {
        match self.text.len() > LONGEST_DESCRIPTION {
            true => Err(SourceError::new(&self.file, 1, "a description may be 1 MiB long at most")),
            false => Ok(self),
        }
    }
}

pub(crate) fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

pub(crate) fn syntax_error(file: &str, error: SpannedError) -> SourceError {
    let unknown = |kind: &str, found: &str, known: &[&str]| {
        format!("there is no {kind} `{found}` here{}", suggestion(found, known.iter().copied()))
    };
    let message = match &error.code {
        Error::NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
        Error::NoSuchEnumVariant { expected, found, .. } => unknown("value", found, expected),
        Error::ExpectedString => "expected a string in double quotes".into(),
        Error::ExpectedComma => {
            "expected a comma; is one missing at the end of the line above?".into()
        }
        other => other.to_string(),
    };
    SourceError::new(file, error.span.end.line as u32, message)
}

impl Target {
    /// Reads and validates a description that extends none; `file` names it in errors.
    pub fn parse(text: &str, file: &str) -> Result<Target, SourceError> {
        let no_base = |_: &str, _: &Source| Err("no other description is at hand".to_owned());
        Target::load(Source::new(file, text), &[], no_base)
    }

    /// Reads a description, then applies `settings`, each of the form `PATH=VALUE`. `find` gives
    /// the description that a source names in `extends`, or says why it cannot.
    pub fn load(
        source: Source,
        settings: &[String],
        find: impl Fn(&str, &Source) -> Result<Source, String>,
    ) -> Result<Target, SourceError> {
        let mut chain = vec![source.within_limit()?];
        while let Some((name, line)) = layers::base_of(&chain[chain.len() - 1])? {
            let last = &chain[chain.len() - 1];
            let refuse = |cause: &str| {
                SourceError::new(&last.file, line, format!("cannot extend `{name}`: {cause}"))
            };
            if chain.len() == LONGEST_CHAIN {
                return Err(refuse(
                    "the descriptions extend each other in a circle, or too deeply",
                ));
            }
            chain.push(find(&name, last).map_err(|cause| refuse(&cause))?.within_limit()?);
        }
        if let ([only], []) = (&chain[..], settings) {
            return compile(&only.text, &only.file);
        }
        let merged = layers::merge(chain, settings)?;
        let mut target = compile(&merged.text, "").map_err(|error| {
            let (file, line) = merged.origin(error.line);
            SourceError::new(file, line, error.message)
        })?;
        for expansion in &mut target.expansions {
            let (file, line) = merged.origin(expansion.line);
            (expansion.file, expansion.line) = (file.to_owned(), line);
        }
        Ok(target)
    }
}

fn compile(text: &str, file: &str) -> Result<Target, SourceError> {
    let description: Description =
        ron_options().from_str(text).map_err(|error| syntax_error(file, error))?;
    crate::compile::compile(description, (file, text)).map_err(|mistake| mistake.locate(file, text))
}
