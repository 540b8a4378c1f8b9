//! The text of a module: its tokens, and where its definitions stand.

mod cursor;
mod outline;

pub use cursor::{Cursor, Kind, Name, unescape};
pub use outline::{Definition, Outline};

/// How deeply types, constants and metadata may nest.
pub const MAX_NESTING: u32 = 200;

/// Why the text was refused. The place is that of the statement being read.
#[derive(Debug)]
pub struct Failure(pub Box<str>);

pub type Result<T> = std::result::Result<T, Failure>;

macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::syntax::Failure(format!($($message)*).into()))
    };
}
pub(crate) use fail;
