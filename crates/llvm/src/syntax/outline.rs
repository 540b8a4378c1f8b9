//! A quick first pass that finds everything which may be named before it is defined.

use super::{Cursor, Kind, Name};
use rustc_hash::FxHashMap;
use vliw_ir::Operand;

/// What a global name stands for.
#[derive(Clone)]
pub enum Definition<'a> {
    Variable,
    Function,
    /// A function of another file, with the text after its name.
    Declaration(Cursor<'a>),
    /// With the text after `alias`.
    Alias(Cursor<'a>),
    /// An alias that has been followed.
    Address(Operand),
}

#[derive(Default)]
pub struct Outline<'a> {
    /// The text after `type`.
    pub types: FxHashMap<Name<'a>, Cursor<'a>>,
    pub globals: FxHashMap<Name<'a>, Definition<'a>>,
    /// The text of each attribute group, by its `#N`.
    pub attributes: FxHashMap<&'a str, &'a str>,
    /// The text of each numbered metadata node.
    pub nodes: Vec<(u32, &'a str)>,
}

impl<'a> Outline<'a> {
    /// Lines that make no sense are left for the second pass to report.
    pub fn of(text: &'a str) -> Self {
        let mut outline = Outline::default();
        let mut offset = 0;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            outline.record(line.trim_ascii_start(), || Cursor::new(&text[offset..], number));
            offset += line.len();
        }
        outline
    }

    fn record(&mut self, line: &'a str, cursor: impl Fn() -> Cursor<'a>) -> Option<()> {
        match line.as_bytes().first()? {
            b'!' => {
                let (name, node) = line[1..].split_once('=')?;
                self.nodes.push((name.trim_ascii_end().parse().ok()?, node));
            }
            b'%' if line.contains("type") => {
                let mut cursor = cursor();
                let name = cursor.name(Kind::Local).ok()?;
                (cursor.eat("=") && cursor.eat("type")).then(|| self.types.insert(name, cursor));
            }
            b'a' => {
                let mut cursor = cursor();
                cursor.eat("attributes").then(|| self.attributes.insert(cursor.text, line));
            }
            b'd' => self.record_function(cursor())?,
            b'@' => self.record_variable(cursor())?,
            _ => {}
        }
        Some(())
    }

    fn record_function(&mut self, mut cursor: Cursor<'a>) -> Option<()> {
        let defined = cursor.eat("define");
        (defined || cursor.eat("declare")).then_some(())?;
        while cursor.kind != Kind::Global && !cursor.line_ended() {
            cursor.advance();
        }
        let name = cursor.name(Kind::Global).ok()?;
        let kind = if defined { Definition::Function } else { Definition::Declaration(cursor) };
        self.globals.insert(name, kind);
        Some(())
    }

    fn record_variable(&mut self, mut cursor: Cursor<'a>) -> Option<()> {
        let name = cursor.name(Kind::Global).ok()?;
        cursor.eat("=").then_some(())?;
        while cursor.at_modifier() && cursor.text != "alias" && !cursor.line_ended() {
            cursor.advance();
        }
        let alias = cursor.eat("alias");
        self.globals
            .insert(name, if alias { Definition::Alias(cursor) } else { Definition::Variable });
        Some(())
    }
}
