//! Flattens a function into steps whose operands are all registers. Constants and addresses get
//! registers too, which are filled when the function is entered.

use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use vliw_ir::eval::Datum;
use vliw_ir::{
    BlockId, Edge, Flags, Function, Op, Opcode, Operand, SecondaryMap, Symbol, Type, Value,
};

/// An index into the registers of a frame.
pub type Register = u32;

/// The result of a step that has none.
pub const NO_RESULT: Register = Register::MAX;

/// An operation, with the same index among the steps as it has in the function.
pub struct Step {
    pub opcode: Opcode,
    pub ty: Type,
    pub from: Type,
    pub speculative: bool,
    pub align: u8,
    /// The register, and the bit on which the step is skipped.
    pub guard: Option<(Register, bool)>,
    pub arity: u8,
    pub args: [Register; 3],
    pub result: Register,
    /// Indexes [`Code::details`], for a step that is not described in full here.
    pub detail: u32,
}

#[derive(Default)]
pub struct Detail {
    pub args: Vec<(Register, Type)>,
    pub results: Vec<Register>,
    pub named_args: Option<usize>,
    pub exits: Vec<Exit>,
    /// The bits of each case of a switch, and its exit, in order of bits.
    pub cases: Vec<(u64, usize)>,
}

pub struct Exit {
    pub step: usize,
    /// Destinations and sources.
    pub moves: Vec<(Register, Register)>,
    /// Whether a move may overwrite the source of a later one.
    pub overlapping: bool,
    pub taken: Cell<u64>,
}

pub struct Code<'a> {
    pub function: &'a Function,
    pub steps: Vec<Step>,
    /// The first is empty.
    pub details: Vec<Detail>,
    /// What the registers hold on entry.
    pub initial: Vec<Datum>,
    pub params: Vec<Register>,
    /// The register and the offset in the frame of each slot.
    pub slots: Vec<(Register, u64)>,
    pub frame_size: u64,
    pub frame_align: u64,
    pub calls: Cell<u64>,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a Function, addresses: &SecondaryMap<Symbol, u64>) -> Self {
        let mut decoder = Decoder {
            function,
            addresses,
            starts: SecondaryMap::new(),
            values: SecondaryMap::new(),
            constants: FxHashMap::default(),
            initial: Vec::new(),
            details: vec![Detail::default()],
        };
        function.layout.iter().fold(0, |start, &block| {
            decoder.starts[block] = start;
            start + function.blocks[block].ops.len()
        });
        let params = &function.blocks[function.entry()].params;
        let params = params.iter().map(|&param| decoder.value(param)).collect();
        let steps = function.ops().map(|op| decoder.step(op)).collect();
        let (mut slots, mut frame_size, mut frame_align) = (Vec::new(), 0u64, 16);
        for (id, slot) in &function.slots {
            let align = u64::from(slot.align.max(1));
            let offset = frame_size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
            slots.push((decoder.operand(Operand::Slot(id)), offset));
            (frame_size, frame_align) =
                (offset.saturating_add(slot.size.max(1)), align.max(frame_align));
        }
        let Decoder { details, initial, .. } = decoder;
        Code {
            function,
            steps,
            details,
            initial,
            params,
            slots,
            frame_size,
            frame_align,
            calls: Cell::new(0),
        }
    }
}

struct Decoder<'a> {
    function: &'a Function,
    addresses: &'a SecondaryMap<Symbol, u64>,
    starts: SecondaryMap<BlockId, usize>,
    values: SecondaryMap<Value, Option<Register>>,
    constants: FxHashMap<Operand, Register>,
    initial: Vec<Datum>,
    details: Vec<Detail>,
}

fn add_register(initial: &mut Vec<Datum>, datum: Datum) -> Register {
    initial.push(datum);
    initial.len() as Register - 1
}

impl Decoder<'_> {
    fn value(&mut self, value: Value) -> Register {
        *self.values[value].get_or_insert_with(|| add_register(&mut self.initial, Datum::UNDEFINED))
    }

    fn operand(&mut self, operand: Operand) -> Register {
        let datum = match operand {
            Operand::Value(value) => return self.value(value),
            Operand::Const(ty, bits) => Datum::typed(ty, bits),
            Operand::Symbol(symbol, offset) => {
                let address = self.addresses[symbol].wrapping_add_signed(offset);
                Datum::bits(address & self.function.pointer.mask())
            }
            _ => Datum::UNDEFINED,
        };
        *self.constants.entry(operand).or_insert_with(|| add_register(&mut self.initial, datum))
    }

    fn step(&mut self, op: &Op) -> Step {
        let mut args = [0; 3];
        args.iter_mut().zip(&op.args).for_each(|(register, &arg)| *register = self.operand(arg));
        let needs_detail = op.opcode >= Opcode::Call || op.results.len() > 1;
        Step {
            opcode: op.opcode,
            ty: op.ty,
            from: op.from,
            speculative: op.flags.contains(Flags::SPECULATIVE),
            align: op.access.map_or(1, |access| access.align),
            guard: op.guard.map(|guard| (self.value(guard.value), guard.negated)),
            arity: op.args.len().min(args.len()) as u8,
            args,
            result: op.results.first().map_or(NO_RESULT, |&result| self.value(result)),
            detail: if needs_detail { self.detail(op) } else { 0 },
        }
    }

    fn detail(&mut self, op: &Op) -> u32 {
        let mut detail = Detail { named_args: op.named_args.map(usize::from), ..Detail::default() };
        if op.opcode == Opcode::Switch {
            let cases = op.args[1..].iter().filter_map(|case| case.bits());
            detail.cases = cases.map(|bits| bits & op.ty.mask()).zip(1..).collect();
            detail.cases.sort_unstable();
        } else {
            let args = &op.args[usize::from(op.opcode == Opcode::Call)..];
            detail
                .args
                .extend(args.iter().map(|&arg| (self.operand(arg), self.function.type_of(arg))));
        }
        detail.results.extend(op.results.iter().map(|&result| self.value(result)));
        detail.exits.extend(op.edges.iter().map(|edge| self.exit(edge)));
        self.details.push(detail);
        self.details.len() as u32 - 1
    }

    fn exit(&mut self, edge: &Edge) -> Exit {
        let pairs = self.function.blocks[edge.block].params.iter().zip(&edge.args);
        let moves: Vec<_> =
            pairs.map(|(&param, &arg)| (self.value(param), self.operand(arg))).collect();
        let mut written = FxHashSet::default();
        let overlapping =
            moves.iter().any(|(to, from)| written.contains(from) || !written.insert(*to));
        Exit { step: self.starts[edge.block], moves, overlapping, taken: Cell::new(0) }
    }
}
