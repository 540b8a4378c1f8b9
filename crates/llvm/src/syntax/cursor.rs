//! A position in the text, with one token of look-ahead.

use super::{Result, fail};
use logos::{Lexer, Logos};
use std::fmt;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
pub enum Kind {
    /// A keyword, number or label.
    #[regex(r"[-+a-zA-Z$._0-9]+")]
    Word,
    #[regex(r"%[-a-zA-Z$._0-9]+")]
    #[token("%\"", close_quote)]
    Local,
    #[regex(r"@[-a-zA-Z$._0-9]+")]
    #[token("@\"", close_quote)]
    Global,
    #[regex(r"![-a-zA-Z$._0-9]*")]
    Metadata,
    /// An attribute group or a debug record.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    #[token("\"", close_quote)]
    String,
    #[regex(r"[=,*:|^(){}<>\[\]]")]
    Punctuation,
    #[token("\n")]
    Newline,
    #[token(";", finish_line)]
    Comment,
    Invalid,
    End,
}

fn close_quote(lexer: &mut Lexer<Kind>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\n'));
    end.filter(|&end| rest[end] == b'"').map(|end| lexer.bump(end + 1)).is_some()
}

fn finish_line(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

/// The name of a value, block or type, without its sigil and quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name<'a> {
    Number(u32),
    Text(&'a str),
}

impl<'a> Name<'a> {
    fn of(token: &'a str) -> Self {
        let bare = token.strip_prefix(['%', '@']).unwrap_or(token);
        bare.parse().map_or_else(|_| Name::Text(bare.trim_matches('"')), Name::Number)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => text.fmt(f),
        }
    }
}

/// The bytes of a string, in which `\\` and `\XX` are escapes.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = &escape[if code.is_some() { 2 } else { escape.starts_with('\\').into() }..];
    }
    bytes.extend_from_slice(rest.as_bytes());
    bytes
}

#[derive(Clone)]
pub struct Cursor<'a> {
    lexer: Lexer<'a, Kind>,
    pub kind: Kind,
    pub text: &'a str,
    pub line: u32,
    starts_line: bool,
}

impl<'a> Cursor<'a> {
    /// A cursor at the first token of `text`, which begins on `line`.
    pub fn new(text: &'a str, line: u32) -> Self {
        let lexer = Kind::lexer(text);
        let mut cursor = Cursor { lexer, kind: Kind::End, text: "", line, starts_line: false };
        cursor.advance();
        cursor
    }

    /// Moves to the next token and returns the one passed.
    pub fn advance(&mut self) -> &'a str {
        let last_line = self.line;
        self.starts_line = false;
        loop {
            self.kind = self.lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid));
            match self.kind {
                Kind::Newline => (self.line, self.starts_line) = (self.line + 1, true),
                Kind::Comment => {}
                Kind::End => {
                    self.line = last_line;
                    return std::mem::take(&mut self.text);
                }
                _ => return std::mem::replace(&mut self.text, self.lexer.slice()),
            }
        }
    }

    /// Whether the previous token was the last of its line.
    pub fn line_ended(&self) -> bool {
        self.starts_line || self.kind == Kind::End
    }

    pub fn skip_line(&mut self) {
        finish_line(&mut self.lexer);
        self.advance();
    }

    /// Whether the token after this one begins with `first`.
    pub fn precedes(&self, first: char) -> bool {
        self.lexer.remainder().trim_ascii_start().starts_with(first)
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.text == token;
        if found {
            self.advance();
        }
        found
    }

    /// Passes a comma, unless it introduces attached metadata.
    pub fn eat_comma(&mut self) -> bool {
        self.text == "," && !self.precedes('!') && self.eat(",")
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    #[cold]
    pub fn expected<T>(&self, wanted: &str) -> Result<T> {
        if self.kind == Kind::End {
            fail!("expected {wanted}, but the file ends");
        }
        let found: String = self.text.chars().take(40).collect();
        fail!("expected {wanted}, found `{}`", found.replace(char::is_control, "?"))
    }

    /// Whether another item follows in a list that ends with `close`; passes the punctuation.
    pub fn next_item(&mut self, first: bool, close: &str) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if first || self.eat(",") {
            Ok(true)
        } else {
            self.expected(&format!("`,` or `{close}`"))
        }
    }

    pub fn number(&mut self) -> Result<u64> {
        let Ok(number) = self.text.parse() else { return self.expected("a number") };
        self.advance();
        Ok(number)
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Result<u64> {
        match self.number()? {
            align if align.is_power_of_two() && align <= 1 << 30 => Ok(align),
            align => fail!("the alignment {align} is not a power of two up to 2^30"),
        }
    }

    /// The contents of a string, still escaped.
    pub fn string(&mut self) -> Result<&'a str> {
        if self.kind != Kind::String {
            return self.expected("a string");
        }
        Ok(self.advance().trim_matches('"'))
    }

    pub fn name(&mut self, kind: Kind) -> Result<Name<'a>> {
        self.name_if(kind).map_or_else(|| self.expected("a name"), Ok)
    }

    pub fn name_if(&mut self, kind: Kind) -> Option<Name<'a>> {
        (self.kind == kind).then(|| Name::of(self.advance()))
    }

    /// Passes `NAME:` if that is next.
    pub fn label(&mut self) -> Option<Name<'a>> {
        (matches!(self.kind, Kind::Word | Kind::String) && self.precedes(':')).then(|| {
            let name = Name::of(self.advance());
            self.advance();
            name
        })
    }

    /// The number of the metadata node that this token names.
    pub fn node(&self) -> Option<u32> {
        self.text.strip_prefix('!')?.parse().ok()
    }

    /// Passes one token, or a whole bracketed group.
    pub fn skip(&mut self) -> Result<()> {
        let mut depth = 0u32;
        loop {
            match (self.kind, self.text) {
                (Kind::End | Kind::Invalid, _) => {
                    return self.expected("the rest of the statement");
                }
                (_, "(" | "[" | "{") => depth += 1,
                (_, ")" | "]" | "}") => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Passes `word`, `word(...)` or `"key"="value"`, and returns the word.
    pub fn skip_attribute(&mut self) -> Result<&'a str> {
        let word = self.advance();
        if self.text == "(" || self.eat("=") {
            self.skip()?;
        }
        Ok(word)
    }

    /// Whether this token is a keyword that does not begin a type.
    pub fn at_modifier(&self) -> bool {
        self.kind == Kind::Word && !crate::types::is_type_keyword(self.text)
    }

    /// Moves to the next `token` on this line and says whether there is one.
    pub fn seek(&mut self, token: &str) -> bool {
        while self.text != token {
            self.advance();
            if self.line_ended() {
                return false;
            }
        }
        true
    }
}
