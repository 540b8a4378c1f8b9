//! Removes extensions that change no bit that matters.
//!
//! A backward pass finds how many low bits of each value are demanded, and a forward pass how many
//! are significant. Each removal changes what the other pass would find, so they take turns.

mod sources;

use crate::legalise::{Promise, Promises};
use vliw_ir::Opcode::*;
use vliw_ir::{BlockId, Flags, Function, Op, Operand, SecondaryMap, Type, Value};
use vliw_target::Target;
use vliw_target::expr::Expr;

/// A value is the zero extension of its low `unsigned` bits, and the sign extension of its low
/// `signed` bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Width {
    pub unsigned: u8,
    pub signed: u8,
}

pub struct Bits {
    word: Type,
    /// The operand and result widths of a multiply that leaves junk above its result.
    short_multiply: Option<(u32, u32)>,
    significant: SecondaryMap<Value, Width>,
    /// The number of low bits that anything depends on.
    pub demanded: SecondaryMap<Value, u8>,
}

/// Sweeps after which a loop-carried width that still grows is given up.
const PATIENCE: u32 = 2;

impl Width {
    const ANY: Width = Width { unsigned: 64, signed: 64 };

    fn new(unsigned: u32, signed: u32) -> Width {
        Width {
            unsigned: unsigned.min(64) as u8,
            signed: signed.min(unsigned + 1).clamp(1, 64) as u8,
        }
    }

    fn join(self, other: Width) -> Width {
        Width { unsigned: self.unsigned.max(other.unsigned), signed: self.signed.max(other.signed) }
    }
}

fn length(bits: u64) -> u32 {
    64 - bits.leading_zeros()
}

/// The `n` of a mask of `n` low bits.
pub fn mask_length(bits: u64) -> Option<u32> {
    (bits != 0 && bits & bits.wrapping_add(1) == 0).then(|| length(bits))
}

pub fn remove_extensions(
    function: &mut Function,
    target: &Target,
    order: &[BlockId],
    promises: &mut Promises,
) -> Bits {
    let mut bits = Bits {
        word: target.word,
        short_multiply: short_multiply(target),
        significant: SecondaryMap::new(),
        demanded: SecondaryMap::new(),
    };
    bits.find_demanded(function, order);
    remove(function, order, |op| {
        kept_bits(op).is_some_and(|kept| u32::from(bits.demanded[op.result()]) <= kept)
    });
    bits.find_significant(function, order, promises);
    if sources::extend_sources(function, target, &bits, promises) {
        bits.find_demanded(function, order);
        bits.find_significant(function, order, promises);
    }
    remove(function, order, |op| {
        let (kept, width) = (kept_bits(op), || bits.width(op.args[0]));
        kept.is_some_and(|kept| {
            let by_sign = op.opcode == Sext || op.flags.contains(Flags::NNEG);
            (by_sign && u32::from(width().signed) <= kept)
                || (op.opcode != Sext && u32::from(width().unsigned) <= kept)
        })
    });
    bits.find_demanded(function, order);
    bits
}

fn short_multiply(target: &Target) -> Option<(u32, u32)> {
    target
        .rooted_at(Mul)
        .iter()
        .map(|&id| &target.instrs[id])
        .filter(|instr| instr.junk_above)
        .find_map(|instr| {
            let Expr::Op { ty, args, .. } = instr.pattern()? else { return None };
            let Expr::Op { opcode: Sext, from, .. } = args[0] else { return None };
            Some((from.bits(), ty.bits()))
        })
}

/// For an extension of a value: how many low bits it leaves alone.
fn kept_bits(op: &Op) -> Option<u32> {
    match op.opcode {
        Sext => op.args[0].value().map(|_| op.from.bits()),
        And if op.ty != Type::I1 => op.args[0].value().and(op.args[1].bits().and_then(mask_length)),
        _ => None,
    }
}

/// Replaces the result of each needless operation by its first operand.
fn remove(function: &mut Function, order: &[BlockId], is_needless: impl Fn(&Op) -> bool) {
    let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
    for &block in order {
        function.blocks[block].ops.retain_mut(|op| {
            let needless = is_needless(op);
            op.map_uses(|value| replaced[value].unwrap_or(value));
            if needless {
                replaced[op.result()] = op.args[0].value();
            }
            !needless
        });
    }
}

impl Bits {
    pub fn width(&self, operand: Operand) -> Width {
        match operand {
            Operand::Value(value) => self.significant[value],
            Operand::Const(_, bits) => {
                let number = self.word.signed(bits);
                Width::new(length(bits), length((number ^ number >> 63) as u64) + 1)
            }
            _ => Width::ANY,
        }
    }

    /// Takes in a new value, of which nothing is known.
    pub fn forget(&mut self, value: Value) {
        (self.significant[value], self.demanded[value]) = (Width::ANY, 64);
    }

    /// Whether the machine's multiply of narrow factors can make `product`.
    pub fn is_short_product(&self, product: &Op) -> bool {
        self.short_multiply.is_some_and(|(factors, result)| {
            product.args.iter().all(|&arg| u32::from(self.width(arg).signed) <= factors)
                && u32::from(self.demanded[product.result()]) <= result
        })
    }

    fn find_demanded(&mut self, function: &Function, order: &[BlockId]) {
        self.demanded.clear();
        let mut passed_on = SecondaryMap::<Value, u8>::new();
        let mut is_read = SecondaryMap::<BlockId, bool>::new();
        for sweep in 0.. {
            let mut changed = false;
            is_read.clear();
            for &block in order.iter().rev() {
                let body = &function.blocks[block];
                body.ops.iter().rev().for_each(|op| self.demand_operands(function, op));
                body.successors().for_each(|next| is_read[next] = true);
                // A back edge was swept before this block, and may have missed what it demands.
                for &param in body.params.iter().filter(|_| is_read[block]) {
                    if passed_on[param] != self.demanded[param] {
                        self.demand(param.into(), if sweep > PATIENCE { 64 } else { 0 });
                        (passed_on[param], changed) = (self.demanded[param], true);
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }

    fn demand(&mut self, operand: Operand, bits: u32) {
        if let Operand::Value(value) = operand {
            self.demanded[value] = self.demanded[value].max(bits.min(64) as u8);
        }
    }

    fn demand_operands(&mut self, function: &Function, op: &Op) {
        for edge in &op.edges {
            for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.block].params) {
                self.demand(arg, self.demanded[param].into());
            }
        }
        let width = op.ty.bits();
        let wanted =
            op.results.first().map_or(width, |&result| width.min(self.demanded[result].into()));
        let constant = op.args.get(1).and_then(|arg| arg.bits());
        let count = constant.map(|bits| bits.min(64) as u32);
        for (index, &arg) in op.args.iter().enumerate() {
            let bits = match (op.opcode, index) {
                (And, 0) => wanted.min(constant.map_or(width, length)),
                (Add | Sub | Mul | And | Or | Xor | Select, _) => wanted,
                (Shl, 0) => wanted.saturating_sub(count.unwrap_or(0)),
                (LShr | AShr, 0) => width.min(wanted + count.unwrap_or(width)),
                (Sext, _) => wanted.min(op.from.bits()),
                (Fshr, 0) if op.args[2].bits().is_some() => {
                    (wanted + op.args[2].bits().unwrap_or(0) as u32).saturating_sub(width)
                }
                (Load, _) | (Store, 0) | (Call | Return | Target(_), _) => 64,
                _ => op.from.bits(),
            };
            self.demand(arg, bits);
        }
    }

    fn find_significant(&mut self, function: &Function, order: &[BlockId], promises: &Promises) {
        for (value, data) in &function.values {
            self.significant[value] =
                if data.reg.is_some() { Width::ANY } else { Width::default() };
        }
        let mut is_swept = SecondaryMap::<BlockId, bool>::new();
        for sweep in 0.. {
            let mut changed = false;
            is_swept.clear();
            for &block in order {
                is_swept[block] = true;
                for op in &function.blocks[block].ops {
                    if let Some(&result) =
                        op.results.first().filter(|&&result| function.values[result].reg.is_none())
                    {
                        self.significant[result] = self.result_width(op, promises[result]);
                    }
                    for edge in &op.edges {
                        for (&arg, &param) in
                            edge.args.iter().zip(&function.blocks[edge.block].params)
                        {
                            let (old, new) = (
                                self.significant[param],
                                self.significant[param].join(self.width(arg)),
                            );
                            let is_late = is_swept[edge.block] && old != new;
                            self.significant[param] =
                                if is_late { widened(old, new, sweep) } else { new };
                            changed |= is_late;
                        }
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }

    fn result_width(&self, op: &Op, promise: Promise) -> Width {
        if op.ty.is_float() || op.from.is_float() {
            return Width::ANY;
        }
        let width = op.ty.bits();
        let operand = |index: usize| {
            let whole = op.args.get(index).map_or(Width::ANY, |&arg| self.width(arg));
            let (unsigned, signed) = (u32::from(whole.unsigned), u32::from(whole.signed));
            // A narrow operation sees the low bits alone, and says nothing of a sign above them.
            if width < self.word.bits() { (unsigned.min(width), 64) } else { (unsigned, signed) }
        };
        let ((ua, sa), (ub, sb)) = (operand(0), operand(1));

        // Relying on the upper bits of such a product would rule out its best instruction.
        if op.opcode == Mul && width == self.word.bits() && self.is_short_product(op) {
            return Width::ANY;
        }
        let count = op.args.get(1).and_then(|arg| arg.bits()).map(|bits| bits.min(64) as u32);
        let (mut unsigned, mut signed) = match op.opcode {
            Add => (ua.max(ub) + 1, sa.max(sb) + 1),
            Sub => (64, sa.max(sb) + 1),
            Mul => (ua + ub, sa + sb),
            And => (ua.min(ub), sa.max(sb)),
            Or | Xor => (ua.max(ub), sa.max(sb)),
            Shl => (ua + count.unwrap_or(64), sa + count.unwrap_or(64)),
            LShr => (ua.min(width).saturating_sub(count.unwrap_or(0)), 64),
            AShr if ua < width => (ua.saturating_sub(count.unwrap_or(0)), 64),
            AShr => (64, sa.saturating_sub(count.unwrap_or(0))),
            Sext if ua < op.from.bits() => (ua, 64),
            Sext => (64, sa.min(op.from.bits())),
            Select => (ub.max(operand(2).0), sb.max(operand(2).1)),
            Popcnt | Clz | Ctz => (7, 64),
            Copy | Target(_) => return Width::ANY,
            _ => (64, 64),
        };
        let (promised_bits, promised) = (u32::from(promise.bits), promise.flags);
        if let [Some(least), Some(most)] = promise.bounds
            && signed <= promised_bits
        {
            signed = signed.min(length((least ^ least >> 63 | most ^ most >> 63) as u64) + 1);
            unsigned = if least >= 0 { unsigned.min(length(most as u64)) } else { unsigned };
        }
        if matches!(op.opcode, Add | Sub | Mul | Shl) {
            if promised.contains(Flags::NSW) && sa.max(sb) <= promised_bits {
                signed = signed.min(promised_bits);
                if op.opcode != Sub && ua.max(ub) < promised_bits {
                    unsigned = unsigned.min(promised_bits - 1);
                }
            }
            if promised.contains(Flags::NUW) && ua.max(ub) <= promised_bits {
                unsigned = unsigned.min(promised_bits);
            }
        }
        Width::new(unsigned.min(width), if width < self.word.bits() { 64 } else { signed })
    }
}

/// A width that grows round a loop jumps to the next usual size, and later to the whole word.
fn widened(old: Width, new: Width, sweep: u32) -> Width {
    let jump = |old: u8, new: u8| match new {
        _ if old == new => new,
        _ if sweep > PATIENCE => 64,
        _ => [8, 9, 16, 17, 31, 32, 33]
            .into_iter()
            .filter(|&size| sweep == 0 || size > 17)
            .find(|&size| size >= new)
            .unwrap_or(64),
    };
    Width { unsigned: jump(old.unsigned, new.unsigned), signed: jump(old.signed, new.signed) }
}
