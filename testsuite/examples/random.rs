//! Prints the random program of a seed: `cargo run -p vliw-testsuite --example random -- 7`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args().nth(1).ok_or("usage: random SEED")?.parse()?;
    print!("{}", vliw_testsuite::random::program(seed));
    Ok(())
}
