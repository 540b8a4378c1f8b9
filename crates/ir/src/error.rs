//! The error that every reader of user files reports.

/// Bad input, with its place and cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct SourceError {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

impl SourceError {
    pub fn new(file: &str, line: u32, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, message: message.into() }
    }

    /// An error at byte `offset` of `text`.
    pub fn at(file: &str, text: &str, offset: usize, message: impl Into<String>) -> Self {
        let breaks = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Self::new(file, breaks as u32 + 1, message)
    }
}
