//! What later passes take for granted of a description whose names all resolve. A description that
//! keeps these rules compiles every program, or refuses it by naming what the machine lacks.

mod abilities;
mod control;
mod instructions;
mod registers;

use crate::Target;
use crate::schema::Description;
use crate::text::{Checked, Text};

pub fn check(target: &Target, description: &Description) -> Checked<()> {
    registers::check(target, description)?;
    instructions::check(target)?;
    control::check(target)?;
    abilities::check(target, description)
}

/// Fails at `near` unless the rule `holds`.
macro_rules! ensure {
    ($holds:expr, $near:expr, $($message:tt)*) => {
        if !$holds {
            return Err($near.mistake(format!($($message)*)));
        }
    };
}
use ensure;

/// Fails at the field called `field` unless the machine `has` what it `needs`.
fn require(has: bool, field: &str, needs: &str) -> Checked<()> {
    ensure!(has, Text::keyword(&format!("{field}:")), "this machine needs {needs}");
    Ok(())
}

/// Fails unless the machine `has` an instruction that `does` something.
fn instruction(has: bool, does: &str) -> Checked<()> {
    require(has, "instructions", &format!("an instruction that does {does}"))
}
