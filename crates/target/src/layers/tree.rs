//! RON text as a tree that is opened only as far as a merge needs. Each part is still a slice of
//! its source, so its file and line can be found.

use crate::read::ron_options;
use ron::error::SpannedError;
use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use std::fmt;

#[derive(Clone)]
pub struct Node<'a> {
    /// The text that it was read from.
    pub at: &'a str,
    pub shape: Shape<'a>,
}

pub type Entries<'a> = Vec<(String, Node<'a>)>;

#[derive(Clone)]
pub enum Shape<'a> {
    /// Just that text.
    Closed,
    /// A string with these contents.
    Quoted(&'a str),
    Struct(Entries<'a>),
    Map(Entries<'a>),
    List(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn closed(raw: &'a RawValue) -> Node<'a> {
        Node { at: raw.trim().get_ron(), shape: Shape::Closed }
    }

    pub fn parse(text: &'a str) -> Result<Node<'a>, SpannedError> {
        ron_options().from_str(text).map(Node::closed)
    }

    /// The top of a description, with its fields apart.
    pub fn description(text: &'a str) -> Result<Node<'a>, SpannedError> {
        let Fields(fields) = ron_options().from_str(text)?;
        Ok(Node {
            at: Node::parse(text).map_or(text, |whole| whole.at),
            shape: Shape::Struct(fields),
        })
    }

    /// Takes a struct, map or list apart, one level deep.
    pub fn open(&mut self) -> &mut Shape<'a> {
        let fields = || ron_options().from_str(self.at).map(|Fields(fields)| fields).ok();
        let items = || ron_options().from_str::<Vec<&RawValue>>(self.at).ok();
        let opened = match (&self.shape, self.at.chars().next()) {
            (Shape::Closed, Some('(')) => fields().map(Shape::Struct),
            (Shape::Closed, Some('{')) => fields().map(Shape::Map),
            (Shape::Closed, Some('[')) => {
                items().map(|items| Shape::List(items.into_iter().map(Node::closed).collect()))
            }
            _ => None,
        };
        if let Some(shape) = opened {
            self.shape = shape;
        }
        &mut self.shape
    }

    pub fn entries(&mut self) -> Option<&mut Entries<'a>> {
        match self.open() {
            Shape::Struct(entries) | Shape::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn field(&mut self, name: &str) -> Option<&mut Node<'a>> {
        self.entries()?.iter_mut().find(|entry| entry.0 == name).map(|entry| &mut entry.1)
    }

    pub fn take(&mut self, name: &str) -> Option<Node<'a>> {
        let entries = self.entries()?;
        entries.iter().position(|entry| entry.0 == name).map(|index| entries.remove(index).1)
    }

    pub fn string(&self) -> Option<String> {
        ron_options().from_str(self.at).ok()
    }

    /// Calls `line` with each line of its RON text, and the source text that the line stands for.
    pub fn write(&self, prefix: &str, line: &mut impl FnMut(String, &'a str)) {
        let (open, close) = match &self.shape {
            Shape::Quoted(text) => return line(format!("{prefix}{text:?}"), self.at),
            Shape::Closed => {
                let prefixes = std::iter::once(prefix).chain(std::iter::repeat(""));
                let lines = self.at.split('\n').zip(prefixes);
                return lines.for_each(|(text, prefix)| line(format!("{prefix}{text}"), text));
            }
            Shape::Struct(_) => ('(', ')'),
            Shape::Map(_) => ('{', '}'),
            Shape::List(_) => ('[', ']'),
        };
        line(format!("{prefix}{open}"), self.at);
        let children: Vec<(String, &Node<'a>)> = match &self.shape {
            Shape::Struct(fields) => {
                fields.iter().map(|(name, node)| (format!("{name}: "), node)).collect()
            }
            Shape::Map(entries) => {
                entries.iter().map(|(key, node)| (format!("{key:?}: "), node)).collect()
            }
            Shape::List(items) => items.iter().map(|node| (String::new(), node)).collect(),
            _ => Vec::new(),
        };
        for (label, node) in children {
            node.write(&label, line);
            line(",".into(), node.at);
        }
        line(close.into(), self.at);
    }
}

struct Fields<'a>(Entries<'a>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("fields in parentheses")
    }

    fn visit_unit<E: Error>(self) -> Result<Fields<'de>, E> {
        Ok(Fields(Vec::new()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
        let mut fields = Vec::new();
        while let Some((key, raw)) = map.next_entry::<ron::Value, &RawValue>()? {
            let ron::Value::String(key) = key else {
                return Err(Error::custom("a key is a string"));
            };
            fields.push((key, Node::closed(raw)));
        }
        Ok(Fields(fields))
    }
}
