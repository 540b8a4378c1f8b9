//! The accesses of a block, with their addresses analysed.

use rustc_hash::FxHashMap;
use vliw_ir::{Access, Affine, BlockId, Function, Opcode, Type};
use vliw_loops::{Evolution, Polynomial, View};

/// Offsets and strides stay below this, so that no sum of two wraps in a 32-bit address.
const FARTHEST: i64 = 1 << 30;
/// Passes that compare accesses in pairs leave blocks with more than this alone.
pub const MOST_REFERENCES: usize = 96;

#[derive(Clone)]
pub struct Reference {
    pub block: BlockId,
    pub position: usize,
    pub ty: Type,
    pub is_store: bool,
    /// Whether it is neither guarded nor volatile.
    pub is_plain: bool,
    pub form: Polynomial,
    /// The operation's own, with [`Access::affine`] filled in. Bases count from 0 in each block.
    pub access: Access,
}

impl Reference {
    /// Whether the order of the two can matter, as far as their objects and types tell.
    pub fn conflicts(&self, other: &Reference) -> bool {
        (self.is_store || other.is_store) && !self.access.is_disjoint(&other.access)
    }
}

pub fn references(
    function: &Function,
    evolution: &mut Evolution,
    block: BlockId,
) -> Vec<Reference> {
    let mut bases = FxHashMap::<Polynomial, (u32, i64, Option<i32>)>::default();
    let found = function.blocks[block].ops.iter().enumerate().filter_map(|(position, op)| {
        let mut access = op.access?;
        let (form, number) = (evolution.form(op.args[0], View::Low, block), bases.len() as u32);
        let (base, origin, stride) = *bases.entry(form.without_constant()).or_insert_with(|| {
            let origin = if near(form.constant).is_some() { 0 } else { form.constant };
            (number, origin, stride(evolution, &form, block))
        });
        let offset = near(form.constant.wrapping_sub(origin));
        access.affine = offset.map(|offset| Affine { base, offset, stride });
        let (is_store, is_plain) =
            (op.opcode == Opcode::Store, op.guard.is_none() && !access.volatile);
        Some(Reference { block, position, ty: op.ty, is_store, is_plain, form, access })
    });
    found.collect()
}

pub fn near(number: i64) -> Option<i32> {
    (-FARTHEST..FARTHEST).contains(&number).then_some(number as i32)
}

fn stride(evolution: &mut Evolution, form: &Polynomial, block: BlockId) -> Option<i32> {
    let id = evolution
        .loops
        .loop_headed_by(block)
        .filter(|&id| evolution.loops.blocks(id).len() == 1)?;
    let (induction, irregular) = evolution.split(form, id);
    near(induction.step.as_constant().filter(|_| irregular.is_zero())?)
}
