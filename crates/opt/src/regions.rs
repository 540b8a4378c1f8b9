//! Finds the object that each address points into, and which objects escape.
//!
//! Invariant: an access stamped `Private` shares its object only with accesses stamped the same.
//! So every use of a pointer that the analysis does not follow makes its object escape.

use vliw_cfg::Groups;
use vliw_ir::{
    EntityRef, EntitySet, Flags, Function, Module, Op, Opcode, Operand, Region, SecondaryMap,
    SlotId, Symbol, Value,
};

/// What a function's passes need to know of the module's globals.
#[derive(Clone, Debug, Default)]
pub struct GlobalFacts(SecondaryMap<Symbol, Option<Extent>>);

#[derive(Clone, Copy, Debug)]
struct Extent {
    size: u64,
    align: u32,
    constant: bool,
}

impl GlobalFacts {
    pub fn new(module: &Module) -> GlobalFacts {
        let mut facts = GlobalFacts::default();
        for global in &module.globals {
            let extent =
                Extent { size: global.size, align: global.align, constant: global.constant };
            facts.0[global.symbol] = Some(extent);
        }
        facts
    }

    pub(crate) fn size_and_align(&self, symbol: Symbol) -> Option<(u64, u32)> {
        self.0[symbol].map(|extent| (extent.size, extent.align))
    }
}

/// What a pointer is based on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    /// Nothing yet, or null.
    #[default]
    Nothing,
    Global(Symbol),
    /// Slots are numbered first, then `restrict` parameters.
    Local(u32),
    /// An ordinary parameter or one of several globals.
    Outside,
    Unknown,
}

impl Origin {
    fn meet(self, other: Origin) -> Origin {
        use Origin::{Global, Nothing, Outside, Unknown};
        match (self, other) {
            (Nothing, origin) | (origin, Nothing) => origin,
            _ if self == other => self,
            (Global(_) | Outside, Global(_) | Outside) => Outside,
            _ => Unknown,
        }
    }
}

struct Origins(SecondaryMap<Value, Origin>);

impl Origins {
    /// Solves `flows`, each of which says that a value may be based on an operand.
    fn new(function: &Function, flows: &[(Operand, Value)]) -> Origins {
        let mut origins = Origins(SecondaryMap::with_default(Origin::Unknown));
        for (index, &param) in function.blocks[function.entry()].params.iter().enumerate() {
            let local = Origin::Local((function.slots.len() + index) as u32);
            origins.0[param] = if function.restrict[index] { local } else { Origin::Outside };
        }
        flows.iter().for_each(|&(_, to)| origins.0[to] = Origin::Nothing);
        let between: Vec<_> =
            flows.iter().filter_map(|&(from, to)| Some((from.value()?, to))).collect();
        let dependents = Groups::new(&between);
        let mut work: Vec<_> = flows.iter().rev().copied().collect();
        while let Some((from, to)) = work.pop() {
            let lowered = origins.0[to].meet(origins.of(from));
            if std::mem::replace(&mut origins.0[to], lowered) != lowered {
                work.extend(dependents[to].iter().map(|&next| (Operand::Value(to), next)));
            }
        }
        origins
    }

    fn of(&self, operand: Operand) -> Origin {
        match operand {
            Operand::Value(value) => self.0[value],
            Operand::Symbol(symbol, _) => Origin::Global(symbol),
            Operand::Slot(slot) => Origin::Local(slot.index() as u32),
            Operand::Const(_, 0) | Operand::Undef(_) => Origin::Nothing,
            _ => Origin::Unknown,
        }
    }
}

/// Sets [`Access::region`](vliw_ir::Access::region) and [`Access::safe`](vliw_ir::Access::safe).
/// It must run before anything reassociates addresses.
pub fn stamp_regions(function: &mut Function, globals: &GlobalFacts) {
    let (flows, mut lost) = pointer_uses(function);
    let origins = Origins::new(function, &flows);
    let blurred = flows.iter().filter(|&&(from, to)| origins.of(from) != origins.0[to]);
    lost.extend(blurred.map(|&(from, _)| from));
    let mut escaped = vec![false; function.slots.len() + function.param_types.len()];
    for operand in lost {
        if let Origin::Local(object) = origins.of(operand) {
            escaped[object as usize] = true;
        }
    }
    let (slots, offsets) = (function.slots.clone(), constant_offsets(function));
    function.for_each_op_mut(|op| {
        let Some(access) = &mut op.access else { return };
        let origin = origins.of(op.args[0]);
        let extent =
            match origin {
                Origin::Global(symbol) => globals.0[symbol],
                Origin::Local(object) => slots
                    .get(SlotId::new(object as usize))
                    .map(|slot| Extent { size: slot.size, align: slot.align, constant: false }),
                _ => None,
            };
        access.region = match origin {
            _ if extent.is_some_and(|extent| extent.constant) => Region::Constant,
            Origin::Global(symbol) => Region::Global(symbol),
            Origin::Local(object) if escaped[object as usize] => Region::Escaped(object),
            Origin::Local(object) => Region::Private(object),
            Origin::Outside => Region::Parameter,
            Origin::Nothing | Origin::Unknown => Region::Unknown,
        };
        if let Some((extent, offset)) = extent.zip(offset_of(&offsets, op.args[0])) {
            let (bytes, align) = (u64::from(access.bytes), u64::from(access.align.max(1)));
            let inside = offset.checked_add(bytes).is_some_and(|end| end <= extent.size);
            let aligned = offset % align == 0 && u64::from(extent.align) >= align;
            access.safe |= inside
                && aligned
                && !access.volatile
                && !(extent.constant && op.opcode == Opcode::Store);
        }
    });
}

/// The uses of operands that yield a pointer based on them, and the uses that lose track of them.
fn pointer_uses(function: &Function) -> (Vec<(Operand, Value)>, Vec<Operand>) {
    use Opcode::{Add, Copy, Freeze, Load, Mul, Select, Sext, Shl, Store, Zext};
    let scaled = function.ops().filter(|op| matches!(op.opcode, Shl | Mul | Sext | Zext));
    let mut indices = EntitySet::new();
    indices.extend(scaled.map(Op::result));
    let is_index = |arg: Operand| {
        arg.bits().is_some() || arg.value().is_some_and(|value| indices.contains(value))
    };
    let (mut flows, mut lost) = (Vec::new(), Vec::new());
    for op in function.ops() {
        let followed = match op.opcode {
            Load | Store => 0..1,
            opcode if opcode.is_compare() => 0..2,
            _ if op.ty != function.pointer => 0..0,
            Copy | Freeze => 0..1,
            Add if op.flags.contains(Flags::POINTER) && op.args[0].bits().is_none() => 0..1,
            Add if is_index(op.args[1]) && !is_index(op.args[0]) => 0..1,
            Select => 1..3,
            _ => 0..0,
        };
        for (index, &arg) in op.args.iter().enumerate() {
            if !followed.contains(&index) {
                lost.push(arg);
            } else if op.access.is_none() && !op.opcode.is_compare() {
                flows.push((arg, op.result()));
            }
        }
        for edge in &op.edges {
            let params = function.blocks[edge.block].params.iter().copied();
            flows.extend(edge.args.iter().copied().zip(params));
        }
    }
    (flows, lost)
}

/// The values that lie at a fixed distance from the start of a global or slot.
fn constant_offsets(function: &Function) -> SecondaryMap<Value, Option<u64>> {
    let mut offsets = SecondaryMap::new();
    for op in function.ops().filter(|op| op.opcode == Opcode::Add && op.guard.is_none()) {
        if let Some((base, step)) = offset_of(&offsets, op.args[0]).zip(op.args[1].signed()) {
            offsets[op.result()] = base.checked_add_signed(step);
        }
    }
    offsets
}

fn offset_of(offsets: &SecondaryMap<Value, Option<u64>>, address: Operand) -> Option<u64> {
    match address {
        Operand::Symbol(_, offset) => offset.try_into().ok(),
        Operand::Slot(_) => Some(0),
        _ => offsets[address.value()?],
    }
}
