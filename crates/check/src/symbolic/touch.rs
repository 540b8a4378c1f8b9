//! Which operations of the reference must keep their order for the sake of memory.

use vliw_ir::{Access, Op, Region};
use vliw_target::{Role, Target};

#[derive(Clone, Copy, Debug)]
pub enum Touch {
    Nothing,
    Load(Access),
    Store(Access),
    Call,
}

impl Touch {
    pub fn of(target: &Target, op: &Op) -> Touch {
        let access = || op.access.unwrap_or_default();
        match target.instr(op) {
            Some(instr) if instr.stores => Touch::Store(access()),
            Some(instr) if instr.loads => Touch::Load(access()),
            _ if target.role(op) == Some(Role::Call) => Touch::Call,
            _ => Touch::Nothing,
        }
    }

    /// Whether it must happen even if nothing reads its results.
    pub fn is_effect(&self) -> bool {
        match self {
            Touch::Nothing => false,
            Touch::Load(access) => access.volatile,
            Touch::Store(_) | Touch::Call => true,
        }
    }

    /// Whether `later` may not go first. `trips` is their distance if they are of one block.
    pub fn orders(&self, later: &Touch, trips: Option<u32>) -> bool {
        use Touch::{Call, Load, Nothing, Store};
        match (self, later) {
            (Nothing, _) | (_, Nothing) => false,
            (Call, Call) => true,
            (Call, Load(access) | Store(access)) | (Load(access) | Store(access), Call) => {
                let hidden = matches!(access.region, Region::Private(_) | Region::Constant);
                access.volatile || !hidden
            }
            (Load(a) | Store(a), Load(b) | Store(b)) if a.volatile && b.volatile => true,
            (Load(_), Load(_)) => false,
            (Load(a) | Store(a), Load(b) | Store(b)) => {
                trips.map_or_else(|| !a.is_disjoint(b), |trips| a.may_overlap(b, trips))
            }
        }
    }
}
