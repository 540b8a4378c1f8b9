//! Matches one instruction's expression against the generic operations of a block.
//!
//! Matching decides and changes nothing. Besides structure it sees through commutation, through
//! the several ways to write a bit field, and through extensions that are known to be needless.

use super::Origin;
use crate::bits::{Bits, mask_length};
use smallvec::{SmallVec, smallvec};
use vliw_ir::Opcode::{self, *};
use vliw_ir::{BlockId, Guard, Op, Operand, SecondaryMap, Type, Value};
use vliw_target::expr::Expr;
use vliw_target::{Instr, Target};

/// What an operand of an instruction stands for.
#[derive(Clone, Copy, PartialEq)]
pub struct Leaf {
    pub operand: Operand,
    /// Whether it is computed for this match alone.
    pub is_owned: bool,
}

pub type Leaves = SmallVec<[Option<Leaf>; 4]>;

/// An operation as a pattern sees it.
#[derive(Clone)]
pub struct Node {
    pub opcode: Opcode,
    pub ty: Type,
    pub from: Type,
    pub args: SmallVec<[Operand; 3]>,
    /// How many low bits of its result matter.
    pub demanded: u32,
}

/// A relation in terms of another.
#[derive(Clone, Copy)]
pub struct Relation {
    pub opcode: Opcode,
    pub swapped: bool,
    pub negated: bool,
}

/// The four ways to compute a relation.
pub fn relations(opcode: Opcode) -> impl Iterator<Item = Relation> {
    [(false, false), (true, false), (false, true), (true, true)].into_iter().filter_map(
        move |(swapped, negated)| {
            let opcode = if swapped { opcode.swapped()? } else { opcode };
            Some(Relation {
                opcode: if negated { opcode.negated()? } else { opcode },
                swapped,
                negated,
            })
        },
    )
}

pub struct Matcher<'a> {
    pub target: &'a Target,
    pub bits: &'a Bits,
    pub origins: &'a SecondaryMap<Value, Origin>,
    pub block: BlockId,
    pub ops: &'a [Op],
}

impl Matcher<'_> {
    /// The operation of this block that defines `operand`.
    pub fn definition(&self, operand: Operand) -> Option<&Op> {
        let origin = self.origins[operand.value()?];
        origin.index.filter(|_| origin.block == self.block).map(|index| &self.ops[index as usize])
    }

    pub fn node(&self, op: &Op) -> Node {
        let demanded = op.results.first().map_or(64, |&result| self.bits.demanded[result].into());
        Node { opcode: op.opcode, ty: op.ty, from: op.from, args: op.args.clone(), demanded }
    }

    /// Calls `found` with each way in which `instr` computes `node`.
    pub fn matches(&self, instr: &Instr, node: &Node, found: impl FnMut(Leaves)) {
        if let Some(pattern) = instr.pattern() {
            self.matches_part(instr, pattern, node, found);
        }
    }

    /// Likewise for a part of `instr` that names all its operands.
    pub fn matches_part(
        &self,
        instr: &Instr,
        part: &Expr,
        node: &Node,
        mut found: impl FnMut(Leaves),
    ) {
        let Expr::Op { opcode, ty, from, args } = part else { return };
        let keeps_low_bits = matches!(node.opcode, Add | Sub | Mul | And | Or | Xor);
        let narrowed = instr.junk_above
            && keeps_low_bits
            && node.demanded <= ty.bits()
            && ty.bits() <= node.ty.bits();
        let expected =
            Node { opcode: *opcode, ty: *ty, from: *from, args: SmallVec::new(), demanded: 0 };
        let operands = match narrowed {
            true => Some(node.args.clone()).filter(|_| node.opcode == *opcode),
            false => self
                .view(&expected, node)
                .filter(|_| !instr.junk_above || node.demanded <= ty.bits()),
        };
        let Some(mut operands) = operands else { return };
        let is_access = matches!(opcode, Load | Store);
        let splits = is_access && matches!(args[0], Expr::Op { opcode: Add, .. });
        for attempt in 0..if splits { 4 } else { 1 + usize::from(opcode.commutes(*ty)) } {
            let mut leaves: Leaves = smallvec![None; instr.args.len()];
            let mut state = State { matcher: self, instr, leaves: &mut leaves };
            let matched = if splits {
                state.address(&args[0], operands[0], attempt)
                    && state.all(&args[1..], &operands[1..], true)
            } else {
                if attempt == 1 {
                    operands.swap(0, 1);
                }
                state.all(args, &operands, true)
            };
            if matched {
                found(leaves);
            }
        }
    }

    /// The operands that make `node` an operation like `expected`.
    fn view(&self, expected: &Node, node: &Node) -> Option<SmallVec<[Operand; 3]>> {
        if (expected.opcode, expected.ty, expected.from) == (node.opcode, node.ty, node.from) {
            return Some(node.args.clone());
        }
        if (node.opcode.swapped(), node.ty) == (Some(expected.opcode), expected.ty) {
            return Some(smallvec![node.args[1], node.args[0]]);
        }
        if expected.ty != node.ty || node.ty != self.target.word {
            return None;
        }
        let (source, position, length) = match expected.opcode {
            Zext => {
                return (self.masked(node)? == expected.from.bits())
                    .then(|| smallvec![node.args[0]]);
            }
            UExtract => self.unsigned_field(node)?,
            SExtract => self.signed_field(node)?,
            Deposit => self.deposit(node)?,
            _ => return None,
        };
        let number = |number: u32| Operand::int(node.ty, number.into());
        let length = length.min(node.ty.bits().checked_sub(position)?);
        (length > 0).then(|| smallvec![source, number(position), number(length)])
    }

    /// The length of the low mask that `node` applies.
    fn masked(&self, node: &Node) -> Option<u32> {
        (node.opcode == And).then(|| mask_length(node.args[1].bits()?))?
    }

    /// The operand and count of a whole-word shift by a constant.
    fn shift(&self, node: &Node, opcodes: &[Opcode]) -> Option<(Operand, u32)> {
        let is_shift = opcodes.contains(&node.opcode) && node.ty == self.target.word;
        let count = is_shift
            .then(|| node.args[1].bits())?
            .filter(|&count| count < node.ty.bits().into())?;
        Some((node.args[0], count as u32))
    }

    fn below(&self, operand: Operand) -> Option<Node> {
        let is_foldable =
            |op: &&Op| op.opcode.is_pure() && op.opcode != Copy && op.results.len() == 1;
        self.definition(operand).filter(is_foldable).map(|op| self.node(op))
    }

    /// `length` bits of `operand`, as a field of whatever was shifted right to make it.
    fn low_bits(&self, operand: Operand, length: u32) -> (Operand, u32, u32) {
        let shifted = self.below(operand).and_then(|inner| self.shift(&inner, &[LShr, AShr]));
        let inside = shifted.filter(|&(_, position)| position + length <= self.target.word.bits());
        inside.map_or((operand, 0, length), |(source, position)| (source, position, length))
    }

    fn unsigned_field(&self, node: &Node) -> Option<(Operand, u32, u32)> {
        if let Some(length) = self.masked(node) {
            return Some(self.low_bits(node.args[0], length));
        }
        let (operand, position) = self.shift(node, &[LShr])?;
        let inner = self.below(operand)?;
        Some((inner.args[0], position, self.masked(&inner)?.checked_sub(position)?))
    }

    fn signed_field(&self, node: &Node) -> Option<(Operand, u32, u32)> {
        if node.opcode == Sext {
            return Some(self.low_bits(node.args[0], node.from.bits()));
        }
        let (operand, position) = self.shift(node, &[AShr])?;
        let inner = self.below(operand)?;
        if inner.opcode == Sext {
            return Some((inner.args[0], position, inner.from.bits().checked_sub(position)?));
        }
        let (source, left) = self.shift(&inner, &[Shl])?;
        Some((source, position.checked_sub(left)?, node.ty.bits() - position))
    }

    fn deposit(&self, node: &Node) -> Option<(Operand, u32, u32)> {
        let inner = self.below(node.args[0])?;
        if let Some((_, position)) = self.shift(node, &[Shl]) {
            return Some((inner.args[0], position, self.masked(&inner)?));
        }
        let (source, position) = self.shift(&inner, &[Shl])?;
        let mask = (node.opcode == And).then(|| node.args[1].bits())??;
        Some((source, position, mask_length(mask >> position)?))
    }
}

struct State<'a> {
    matcher: &'a Matcher<'a>,
    instr: &'a Instr,
    leaves: &'a mut Leaves,
}

impl State<'_> {
    fn all(&mut self, exprs: &[Expr], operands: &[Operand], is_owned: bool) -> bool {
        exprs.iter().zip(operands).all(|(expr, &operand)| self.one(expr, operand, is_owned))
    }

    /// Matches `base + offset` against a sum, or against any address and zero; in either order.
    fn address(&mut self, sum: &Expr, address: Operand, attempt: usize) -> bool {
        let Expr::Op { args, ty, .. } = sum else { return false };
        let (mut parts, is_owned) = match self.matcher.below(address) {
            _ if attempt >= 2 => ([address, Operand::int(*ty, 0)], true),
            Some(node) if (node.opcode, node.ty) == (Add, *ty) => {
                ([node.args[0], node.args[1]], self.is_single(address))
            }
            _ => return false,
        };
        parts.rotate_left(attempt % 2);
        self.all(args, &parts, is_owned)
    }

    fn is_single(&self, operand: Operand) -> bool {
        operand.value().is_some_and(|value| self.matcher.origins[value].uses == 1)
    }

    fn one(&mut self, expr: &Expr, operand: Operand, is_owned: bool) -> bool {
        let is_owned = is_owned && self.is_single(operand);
        match expr {
            Expr::Input(index) => {
                let spec = &self.instr.args[*index];
                let leaf = self.leaves[*index].get_or_insert(Leaf { operand, is_owned });
                leaf.operand == operand
                    && (spec.file.is_some() || spec.immediate(operand).is_some())
            }
            Expr::Const(Operand::Const(ty, bits)) => {
                operand.bits().is_some_and(|own| (own ^ bits) & ty.mask() == 0)
            }
            Expr::Op { opcode, ty, from, args } => {
                let expected = Node {
                    opcode: *opcode,
                    ty: *ty,
                    from: *from,
                    args: SmallVec::new(),
                    demanded: 0,
                };
                self.inner(expected, args, operand, is_owned)
            }
            _ => false,
        }
    }

    fn inner(
        &mut self,
        mut expected: Node,
        exprs: &[Expr],
        operand: Operand,
        is_owned: bool,
    ) -> bool {
        let is_extension = matches!(expected.opcode, Sext | Zext);
        if is_extension {
            expected.ty = self.matcher.target.word;
        }
        let viewed =
            self.matcher.below(operand).and_then(|node| self.matcher.view(&expected, &node));
        let Some(mut operands) = viewed else {
            let width = self.matcher.bits.width(operand);
            let significant = if expected.opcode == Sext { width.signed } else { width.unsigned };
            return is_extension
                && u32::from(significant) <= expected.from.bits()
                && self.one(&exprs[0], operand, is_owned);
        };
        let before = self.leaves.clone();
        if self.all(exprs, &operands, is_owned) {
            return true;
        }
        *self.leaves = before;
        expected.opcode.commutes(expected.ty) && {
            operands.swap(0, 1);
            self.all(exprs, &operands, is_owned)
        }
    }
}

impl Matcher<'_> {
    /// The two sides of `guard`, if it is an `or` of this block that nothing else reads. So that
    /// a long chain costs no more than its length, only a short one is taken apart.
    pub fn disjuncts(&self, guard: Guard) -> Option<[Guard; 2]> {
        let sides = |guard: Guard| {
            let either = if guard.negated { And } else { Or };
            let op = self.definition(guard.value.into()).filter(|op| op.opcode == either)?;
            let sides = [op.args[0].value()?, op.args[1].value()?];
            (self.origins[guard.value].uses == 1)
                .then(|| sides.map(|value| Guard { value, ..guard }))
        };
        let mut level = vec![guard];
        (0..4).for_each(|_| level = level.iter().filter_map(|&own| sides(own)).flatten().collect());
        sides(guard).filter(|_| level.is_empty())
    }

    /// Matches a part of an instruction against a relation whose operands are taken in `order`.
    pub fn relation_leaves(
        &self,
        instr: &Instr,
        part: &Expr,
        node: &Node,
        order: [usize; 2],
    ) -> Option<Leaves> {
        let Expr::Op { opcode, ty, args, .. } = part else { return None };
        let mut leaves: Leaves = smallvec![None; instr.args.len()];
        let mut state = State { matcher: self, instr, leaves: &mut leaves };
        let matched = (*opcode, *ty) == (node.opcode, node.ty)
            && state.all(args, &order.map(|index| node.args[index]), true);
        matched.then_some(leaves)
    }
}
