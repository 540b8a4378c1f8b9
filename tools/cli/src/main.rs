//! The `vliw` command.

mod arguments;
mod commands;
mod compare;
mod output;
mod target;
mod views;

use arguments::Arguments;
use clap::Parser;
use std::process::ExitCode;

/// The passes make many small, short-lived objects, and spend a sixth of their time in the system's.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of an internal error.
const SOFTWARE: u8 = 70;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A pass that panics is reported with its name and function instead.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    match std::panic::catch_unwind(|| commands::execute(arguments)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::from(error.status())
        }
        Err(_) => {
            eprintln!("error: internal error; set RUST_BACKTRACE=1 to see where");
            ExitCode::from(SOFTWARE)
        }
    }
}
