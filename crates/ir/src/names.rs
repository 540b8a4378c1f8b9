//! How machine code is spelled in the text format. The IR itself knows no machine.

use crate::{FileId, InstrId, Reg, Type};

/// A target's names. Each is made of letters, digits, `_` and `.`, and is unique in its kind.
pub trait MachineNames {
    fn instr_name(&self, instr: InstrId) -> &str;
    fn find_instr(&self, name: &str) -> Option<InstrId>;
    fn file_name(&self, file: FileId) -> &str;
    fn find_file(&self, name: &str) -> Option<FileId>;
    fn reg_name(&self, reg: Reg) -> &str;
    /// The arguments of [`Function::register`](crate::Function::register).
    fn find_reg(&self, name: &str) -> Option<(Reg, FileId, Type)>;
}
