//! Tokens and a cursor over them. A line ends a statement unless its last token is a comma.

use super::Result;
use crate::SourceError;
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+|;[^\n]*")]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_.]*")]
    Word,
    #[regex(r"@[A-Za-z0-9_.]+")]
    Symbol,
    #[regex(r#"@"([^"\\\n]|\\.)*""#)]
    QuotedSymbol,
    #[regex(r"\$[A-Za-z0-9_.]+")]
    Slot,
    #[regex(r"%[A-Za-z0-9_.]+")]
    Register,
    #[regex(r"#[A-Za-z0-9_.]+")]
    Instruction,
    #[regex(r"/[A-Za-z0-9_.]+")]
    File,
    #[regex(r"[0-9][0-9_]*|0x[0-9A-Fa-f_]+|0b[01_]+")]
    Integer,
    #[regex(r"[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]+|[0-9]+\.[0-9]+")]
    Float,
    #[regex(r"'([^'\\\n]|\\[^\n]|\\x[0-9A-Fa-f][0-9A-Fa-f])'")]
    Character,
    #[regex(r#"c?"([^"\\\n]|\\.)*""#)]
    String,
    #[regex(r"[-+*=,:!&(){}\[\]]|->|\.\.\.")]
    Mark,
    #[token("\n")]
    EndOfLine,
    EndOfFile,
}

#[derive(Clone, Copy)]
struct Lexeme<'a> {
    token: Token,
    line: u32,
    text: &'a str,
}

pub struct Cursor<'a> {
    pub file: &'a str,
    /// Ends with [`Token::EndOfFile`], which the cursor never passes.
    lexemes: Vec<Lexeme<'a>>,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, file: &'a str) -> Result<Self> {
        let mut lexer = Token::lexer(text.trim_start_matches('\u{feff}'));
        let (mut lexemes, mut line) = (Vec::<Lexeme>::new(), 1);
        while let Some(token) = lexer.next() {
            let text = lexer.slice();
            let token = token.map_err(|()| SourceError::new(file, line, stray(text)))?;
            if token != Token::EndOfLine || lexemes.last().is_none_or(|last| last.text != ",") {
                lexemes.push(Lexeme { token, line, text });
            }
            line += u32::from(token == Token::EndOfLine);
        }
        let line = lexemes.last().map_or(1, |last| last.line);
        lexemes.push(Lexeme { token: Token::EndOfFile, line, text: "" });
        Ok(Cursor { file, lexemes, position: 0 })
    }

    fn lexeme(&self, ahead: usize) -> Lexeme<'a> {
        self.lexemes[(self.position + ahead).min(self.lexemes.len() - 1)]
    }

    pub fn peek(&self) -> Token {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Token {
        self.lexeme(ahead).token
    }

    pub fn text(&self) -> &'a str {
        self.text_at(0)
    }

    pub fn text_at(&self, ahead: usize) -> &'a str {
        self.lexeme(ahead).text
    }

    pub fn line(&self) -> u32 {
        self.lexeme(0).line
    }

    /// Passes one token and returns its text.
    pub fn advance(&mut self) -> &'a str {
        let text = self.text();
        self.position += usize::from(self.peek() != Token::EndOfFile);
        text
    }

    /// Passes the keyword or mark `text`, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        self.position += usize::from(found);
        found
    }

    pub fn require(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expect(&mut self, token: Token, what: &str) -> Result<&'a str> {
        if self.peek() == token { Ok(self.advance()) } else { self.expected(what) }
    }

    /// Whether an operation's operands stop `ahead` tokens on.
    pub fn operands_end_at(&self, ahead: usize) -> bool {
        matches!(self.text_at(ahead), "\n" | "" | "{" | "}" | "->")
    }

    /// Passes blank lines, and tells whether anything follows them.
    pub fn next_line(&mut self) -> bool {
        while self.eat("\n") {}
        self.peek() != Token::EndOfFile
    }

    pub fn end_line(&mut self) -> Result<()> {
        match self.text() {
            "\n" | "" | "}" => Ok(()),
            _ => self.expected("the end of the line"),
        }
    }

    pub fn error_at(&self, line: u32, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, line, message)
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(self.error_at(self.line(), message))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.peek() {
            Token::EndOfLine => "the end of the line".to_owned(),
            Token::EndOfFile => "the end of the file".to_owned(),
            _ => format!("`{:.40}`", self.text()),
        };
        self.fail(format!("expected {what}, found {found}"))
    }
}

fn stray(text: &str) -> String {
    match text.chars().next() {
        _ if text.contains('"') => "the string has no closing quote".to_owned(),
        first => format!("unexpected character {:?}", first.unwrap_or_default()),
    }
}
