//! Strings of a description that remember where they stand, so that errors can name a line.

use serde::de::{Deserialize, Deserializer, Error, Visitor};
use std::fmt;
use std::ops::Deref;
use vliw_ir::SourceError;

#[derive(Clone, Debug, Default)]
pub struct Text {
    text: String,
    /// The address that the parser read it from, or 0 if it had to unescape it.
    address: usize,
}

/// A mistake in a description, and the string that it is nearest to.
#[derive(Debug)]
pub struct Mistake {
    pub near: Text,
    pub message: String,
}

pub type Checked<T> = Result<T, Mistake>;

impl Text {
    /// A string that is found by searching the source for it, such as the name of a field.
    pub fn keyword(text: &str) -> Text {
        Text { text: text.to_owned(), address: 0 }
    }

    /// Another string that stands where this one does.
    pub fn reworded(&self, text: String) -> Text {
        Text { text, address: self.address }
    }

    /// Its line in `source`, which it was read from.
    pub(crate) fn line_in(&self, source: &str) -> u32 {
        let offset = self.address.wrapping_sub(source.as_ptr() as usize);
        if offset < source.len() {
            return SourceError::at("", source, offset, "").line;
        }
        let wanted = self.lines().next().unwrap_or_default();
        let has_it = |line: &str| !line.trim_start().starts_with("//") && line.contains(wanted);
        source.lines().position(has_it).map_or(1, |index| index as u32 + 1)
    }

    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { near: self.clone(), message: message.into() }
    }

    /// The mistake of using `name` where one of `known` is wanted.
    pub fn unknown<'a>(
        &self,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Mistake {
        self.mistake(format!("there is no {kind} `{name}`{}", suggestion(name, known)))
    }

    /// This text with `$1`, `$2`... replaced by the words of `row`, where `_` stands for nothing.
    pub fn substitute(&self, row: &str) -> Text {
        let mut text = self.text.clone();
        for (digit, word) in ('1'..='9').zip(row.split_whitespace()) {
            text = text.replace(&format!("${digit}"), if word == "_" { "" } else { word });
        }
        Text { text, address: self.address }
    }

    /// The names in a list such as `"r1 r4-r7"`.
    pub fn names(&self) -> Checked<Vec<String>> {
        const LONGEST_RANGE: u32 = 4096;
        let mut names = Vec::new();
        for word in self.split_whitespace() {
            let Some((first, last)) = word.split_once('-') else {
                names.push(word.to_owned());
                continue;
            };
            match (split_number(first), split_number(last)) {
                ((stem, Some(first)), (same, Some(last)))
                    if stem == same && first <= last && last - first < LONGEST_RANGE =>
                {
                    names.extend((first..=last).map(|number| format!("{stem}{number}")));
                }
                _ => return Err(self.mistake(format!("`{word}` is not a range such as `r4-r7`"))),
            }
        }
        Ok(names)
    }
}

/// Splits `r12` into `r` and 12.
pub fn split_number(name: &str) -> (&str, Option<u32>) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem, name[stem.len()..].parse().ok())
}

impl Mistake {
    pub fn locate(self, file: &str, source: &str) -> SourceError {
        SourceError::new(file, self.near.line_in(source), self.message)
    }
}

/// The end of a message that proposes the nearest of `known` for `name`, if there is any.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = known.into_iter().min_by_key(|known| strsim::levenshtein(name, known));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.text == other.text
    }
}

impl Eq for Text {}

impl std::hash::Hash for Text {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl std::borrow::Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        deserializer.deserialize_str(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Text, E> {
        Ok(Text { text: text.to_owned(), address: text.as_ptr() as usize })
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
        Ok(Text::keyword(text))
    }
}
