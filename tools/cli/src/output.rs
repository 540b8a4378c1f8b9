//! Writes results without ever leaving half a file.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;
use vliw::Error;

/// A reader that has gone away, as `head` does, is no error.
fn write(mut stream: impl Write, name: &str, bytes: &[u8]) -> Result<(), Error> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Write { path: name.into(), cause })
        }
        _ => Ok(()),
    }
}

pub fn print(text: impl AsRef<str>) -> Result<(), Error> {
    write(std::io::stdout(), "standard output", text.as_ref().as_bytes())
}

/// To the file at `path`, or else to standard output.
pub fn deliver(path: Option<&Path>, text: &str) -> Result<(), Error> {
    path.map_or_else(|| print(text), |path| replace(path, text))
}

/// For output that is too long to hold in memory.
pub fn stream(to_stderr: bool, produce: impl FnOnce(&mut dyn Write)) -> Result<(), Error> {
    let (stream, name): (Box<dyn Write>, _) = match to_stderr {
        true => (Box::new(std::io::stderr()), "standard error"),
        false => (Box::new(std::io::stdout()), "standard output"),
    };
    let mut stream = BufWriter::new(stream);
    produce(&mut stream);
    write(stream, name, &[])
}

/// Passes on what a simulated program wrote, and ends its last line.
pub fn relay(stdout: &[u8], stderr: &[u8]) -> Result<(), Error> {
    write(std::io::stderr(), "standard error", stderr)?;
    write(std::io::stdout(), "standard output", stdout)?;
    print(if stdout.last().is_some_and(|&byte| byte != b'\n') { "\n" } else { "" })
}

/// Replaces the file at `path` in one step. A device such as `/dev/null` is just written to.
pub fn replace(path: &Path, text: &str) -> Result<(), Error> {
    let attempt = || {
        if path.exists() && !path.is_file() {
            return std::fs::write(path, text);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut file = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
        file.write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| Error::Write { path: path.display().to_string(), cause })
}
