//! The last step of the back end. An [`Image`] is the program as the machine sees it; the printer
//! ([`assembly`]) and the simulator read that and the description, and nothing else.

mod image;
mod print;

pub use image::{Argument, Image, Label, Operation, Routine, Storage, WideInstruction};
pub use print::{Printer, assembly};
