//! Rewrites every operation into ones that the machine's patterns cover.
//!
//! Afterwards each integer lives in a whole word, or two, whose upper bits are unspecified, and whoever needs
//! them extends explicitly. An operation that the machine lacks is replaced by the description's
//! expansion, a built-in one, a wider one or a call, in that order. Predicates never cross a call,
//! memory or a block parameter, and the calling convention is spelled out in copies.

mod convention;
mod exits;
mod expand;
mod extremes;
mod halves;
mod memory;
mod multiples;
mod multiply;
mod widen;

pub use exits::unguard;
pub use expand::RUNTIME_ROUTINES;
pub use multiply::free_shift;

use crate::{Options, Result, unsupported};
use extremes::Extremes;
use halves::Halves;
use multiples::Multiples;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vliw_ir::{
    BlockId, Builder, Edge, EntitySet, Flags, Function, Guard, Op, Opcode, Operand, SecondaryMap,
    Type, Value, eval,
};
use vliw_target::expr::Expr;
use vliw_target::{Instr, Staging, Target};

/// What was known of a result at its own type, before it was widened.
#[derive(Clone, Copy, Default)]
pub struct Promise {
    /// The width of that type.
    pub bits: u8,
    /// How the operation does not wrap at it.
    pub flags: Flags,
    /// The least and greatest signed value, where a minimum or maximum sets them.
    pub bounds: [Option<i64>; 2],
}

pub type Promises = SecondaryMap<Value, Promise>;

type Args = SmallVec<[Operand; 3]>;

/// An operation without its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Kind {
    opcode: Opcode,
    ty: Type,
    from: Type,
}

struct Legaliser<'a> {
    b: Builder<'a>,
    target: &'a Target,
    options: Options<'a>,
    word: Type,
    /// What replaces each value of the input.
    replaced: SecondaryMap<Value, Option<Operand>>,
    /// The computations of the present block.
    known: FxHashMap<(Kind, Args, Option<Guard>), Operand>,
    extremes: Extremes,
    multiples: Multiples,
    /// Set in a loop that may be staged by predicates: the first value that belongs to it.
    staged_from: Option<Value>,
    /// The results of guarded operations.
    partial: EntitySet<Value>,
    promises: Promises,
    frame: convention::Layout,
    /// The two words of each split integer, and those whose high one is the sign of the low one.
    pairs: FxHashMap<Value, Halves>,
    sign_extended: FxHashSet<Halves>,
    depth: u32,
}

pub fn legalise<'a>(
    function: &'a mut Function,
    target: &'a Target,
    order: &[BlockId],
    options: Options<'a>,
) -> Result<Promises> {
    let frame = convention::lay_out_frame(function, target);
    let mut legaliser = Legaliser {
        b: Builder::new(function),
        target,
        options,
        word: target.word,
        replaced: SecondaryMap::new(),
        known: FxHashMap::default(),
        extremes: Extremes::default(),
        multiples: Multiples::default(),
        staged_from: None,
        partial: EntitySet::new(),
        promises: SecondaryMap::new(),
        frame,
        pairs: FxHashMap::default(),
        sign_extended: FxHashSet::default(),
        depth: 0,
    };
    order.iter().try_for_each(|&block| legaliser.block(block))?;
    Ok(legaliser.promises)
}

impl Legaliser<'_> {
    fn block(&mut self, block: BlockId) -> Result<()> {
        let ops = std::mem::take(&mut self.b.function.blocks[block].ops);
        let params = std::mem::take(&mut self.b.function.blocks[block].params);
        let staging = self.target.loops.and_then(|loops| loops.pipelining);
        let staged = matches!(staging, Some((_, Staging::Predicates)))
            && ops.iter().any(|op| op.flags.contains(Flags::COUNTED));
        self.staged_from = staged.then(|| self.b.function.values.next_key());
        (self.known, self.extremes) = (FxHashMap::default(), Extremes::new(&ops));
        self.multiples = Multiples::new(&ops);
        self.b.ops.reserve(ops.len() + ops.len() / 4);
        (self.b.guard, self.b.line) = (None, ops[0].line);
        let arrived = match block == self.b.function.entry() {
            true => self.parameters()?,
            false => {
                params.iter().map(|&param| self.new_param(block, param)).collect::<Result<_>>()?
            }
        };
        self.receive(&params, &arrived)?;
        ops.into_iter().try_for_each(|op| self.op(op))?;
        self.b.finish(block);
        Ok(())
    }

    fn new_param(&mut self, block: BlockId, like: Value) -> Result<Operand> {
        let ty = self.b.function.values[like].ty;
        if self.is_split(ty) {
            let halves = [self.word; 2].map(|half| self.b.function.add_param(block, half).into());
            return Ok(self.pair(halves));
        }
        let ty = self.carrier(ty)?;
        Ok(self.b.function.add_param(block, ty).into())
    }

    /// Binds values of the input to what carried them here.
    fn receive(&mut self, values: &[Value], carried: &[Operand]) -> Result<()> {
        for (&value, &carried) in values.iter().zip(carried) {
            let received = self.unpack(self.b.function.values[value].ty, carried)?;
            self.replaced[value] = Some(received);
            self.partial.extend(received.value().filter(|_| self.b.guard.is_some()));
        }
        Ok(())
    }

    /// The type in which a value crosses a block boundary or a call.
    fn carrier(&self, ty: Type) -> Result<Type> {
        match self.target.home(ty) {
            None if self.is_split(ty) => Ok(self.word),
            None => Err(unsupported(format!("hold an {ty}"), self.b.line)),
            Some(file) => Ok(if self.target.files[file].is_floating() { ty } else { self.word }),
        }
    }

    /// An operand of the input, in its carrier.
    fn pack(&mut self, operand: Operand) -> Result<Operand> {
        let (ty, operand) = (self.b.function.type_of(operand), self.operand(operand)?);
        Ok(match operand {
            _ if ty == Type::I1 => self.convert(Opcode::Zext, ty, self.word, operand)?,
            _ => self.any_extend(ty, operand),
        })
    }

    fn unpack(&mut self, ty: Type, carried: Operand) -> Result<Operand> {
        if ty == Type::I1 {
            self.convert(Opcode::Trunc, self.word, ty, carried)
        } else {
            Ok(carried)
        }
    }

    fn operand(&mut self, operand: Operand) -> Result<Operand> {
        Ok(match operand {
            Operand::Value(value) => {
                let replaced = self.replaced[value].expect("a definition comes before its uses");
                self.localise(replaced)?
            }
            Operand::Undef(ty) => Operand::Const(ty, 0),
            Operand::Slot(slot) => self.slot_address(slot)?,
            _ => operand,
        })
    }

    /// A guard in a staged loop must be false in an idle stage, so it has to be computed there.
    fn localise(&mut self, operand: Operand) -> Result<Operand> {
        let outside =
            operand.value().zip(self.staged_from).is_some_and(|(value, first)| value < first);
        if !outside || self.b.function.type_of(operand) != Type::I1 {
            return Ok(operand);
        }
        self.unguarded(|this| {
            let word = this.convert(Opcode::Zext, Type::I1, this.word, operand)?;
            this.binary_int(Opcode::Ne, this.word, word, 0)
        })
    }

    fn unguarded<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let guard = self.b.guard.take();
        let built = build(self);
        self.b.guard = guard;
        built
    }

    fn guard(&mut self, guard: Guard) -> Result<Guard> {
        let value = match self.operand(guard.value.into())? {
            Operand::Value(value) => value,
            constant => self.b.op(Opcode::Copy, Type::I1, &[constant]),
        };
        Ok(Guard { value, ..guard })
    }

    fn op(&mut self, mut op: Op) -> Result<()> {
        (self.b.guard, self.b.line) = (None, op.line);
        op.guard = op.guard.map(|guard| self.guard(guard)).transpose()?;
        self.b.guard = op.guard;
        match op.opcode {
            Opcode::Load | Opcode::Store => self.access(&op),
            Opcode::Call => self.call(&op),
            Opcode::Return => self.leave(&op),
            Opcode::VaStart => self.variable_arguments(op.result()),
            Opcode::Jump | Opcode::Trap => {
                op.edges.iter_mut().try_for_each(|edge| self.pass_along(edge))?;
                self.b.ops.push(op);
                Ok(())
            }
            Opcode::JumpTable => self.jump_table(op),
            _ => self.computation(&op),
        }
    }

    fn pass_along(&mut self, edge: &mut Edge) -> Result<()> {
        for arg in std::mem::take(&mut edge.args) {
            let (ty, carried) = (self.b.function.type_of(arg), self.pack(arg)?);
            match self.is_split(ty) {
                true => edge.args.extend(self.halves(carried)),
                false => edge.args.push(self.attainable(carried)?),
            }
        }
        Ok(())
    }

    fn computation(&mut self, op: &Op) -> Result<()> {
        self.carrier(op.ty).and(self.carrier(op.from))?;
        let args = op.args.iter().map(|&arg| self.operand(arg)).collect::<Result<Args>>()?;
        let first_new = self.b.function.values.next_key();
        let result = match op.opcode {
            Opcode::Zext if op.flags.contains(Flags::NNEG) && !self.is_split(op.ty) => {
                self.extend_unsigned(op.from, args[0])?
            }
            _ if let Some(result) = self.extreme(op, &args)? => result,
            _ if let Some(result) = self.multiple(op, &args)? => result,
            _ if let Some(result) = self.conditional_update(op, &args)? => result,
            _ => self.arithmetic(op, &args)?,
        };
        self.replaced[op.result()] = Some(result);
        if let Some(&second) = op.results.get(1) {
            self.replaced[second] = Some(self.b.last().results[1].into());
        }
        if let Some(value) = result.value().filter(|&value| value >= first_new) {
            self.promises[value] = self.promise(op, &args, value);
        }
        Ok(())
    }

    /// A sum that cannot wrap is made in a whole word, which keeps an extended operand extended.
    fn arithmetic(&mut self, op: &Op, args: &[Operand]) -> Result<Operand> {
        let is_sum =
            matches!(op.opcode, Opcode::Add | Opcode::Sub) && op.flags.contains(Flags::NSW);
        if is_sum && (2..self.word.bits()).contains(&op.ty.bits()) {
            let [a, b] = [args[0], args[1]].map(|arg| self.any_extend(op.ty, arg));
            return self.binary(op.opcode, self.word, a, b);
        }
        self.emit(Kind { opcode: op.opcode, ty: op.ty, from: op.from }, args)
    }

    /// `a + (p ? x : 0)` as `p ? a + x : a`, which is one guarded instruction.
    fn conditional_update(&mut self, op: &Op, args: &[Operand]) -> Result<Option<Operand>> {
        const REACH: usize = 24;
        let is_update = matches!(op.opcode, Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Xor)
            && op.ty != Type::I1
            && !self.is_split(op.ty);
        if !is_update || op.guard.is_some() || !self.target.has_guards() {
            return Ok(None);
        }
        let sides = if op.opcode == Opcode::Sub { 1..2 } else { 0..2 };
        let found = sides.rev().find_map(|side| {
            let recent = self.b.ops.iter().rev().take(REACH);
            let select = args[side]
                .value()
                .and_then(|value| recent.into_iter().find(|own| own.results[..] == [value]))?;
            let is_select = select.opcode == Opcode::Select
                && select.guard.is_none()
                && args[1 - side].value().is_some();
            let zero = (1..3).find(|&arm| is_select && select.args[arm].bits() == Some(0))?;
            let is_total =
                select.args[3 - zero].value().is_none_or(|value| !self.partial.contains(value));
            is_total.then(|| (args[1 - side], select.args[0], select.args[3 - zero], zero))
        });
        let Some((old, condition, step, zero)) = found else { return Ok(None) };
        let first_new = self.b.function.values.next_key();
        let new = self.arithmetic(op, &[old, step])?;
        if let Some(value) = new.value().filter(|&value| value >= first_new) {
            self.promises[value] = self.promise(op, args, value);
        }
        let arms = if zero == 1 { [old, new] } else { [new, old] };
        self.select(op.ty, condition, arms[0], arms[1]).map(Some)
    }

    fn promise(&self, op: &Op, args: &[Operand], result: Value) -> Promise {
        let bits = op.ty.bits() as u8;
        let is_itself = self
            .b
            .ops
            .last()
            .is_some_and(|last| last.opcode == op.opcode && last.results[..] == [result]);
        let flags = if is_itself { op.flags & (Flags::NSW | Flags::NUW) } else { Flags::empty() };
        let limit = args.get(1).and_then(|arg| arg.bits()).map(|limit| op.ty.signed(limit));
        let inner =
            args[0].value().map(|value| self.promises[value]).filter(|inner| inner.bits == bits);
        let [least, most] = inner.map_or([None; 2], |inner| inner.bounds);
        let bounds = match op.opcode {
            Opcode::SMin => [least.zip(limit).map(|(least, limit)| least.min(limit)), limit],
            Opcode::SMax => [limit, most.zip(limit).map(|(most, limit)| most.max(limit))],
            _ => [None; 2],
        };
        Promise { bits, flags, bounds }
    }

    fn binary(&mut self, opcode: Opcode, ty: Type, a: Operand, b: Operand) -> Result<Operand> {
        self.emit(Kind { opcode, ty, from: ty }, &[a, b])
    }

    fn binary_int(&mut self, opcode: Opcode, ty: Type, a: Operand, number: i64) -> Result<Operand> {
        self.binary(opcode, ty, a, Operand::int(ty, number))
    }

    fn convert(&mut self, opcode: Opcode, from: Type, ty: Type, a: Operand) -> Result<Operand> {
        self.emit(Kind { opcode, ty, from }, &[a])
    }

    fn select(&mut self, ty: Type, condition: Operand, a: Operand, b: Operand) -> Result<Operand> {
        self.emit(Kind { opcode: Opcode::Select, ty, from: ty }, &[condition, a, b])
    }

    /// Computes any generic operation with operations that the machine has.
    fn emit(&mut self, kind: Kind, args: &[Operand]) -> Result<Operand> {
        const DEEPEST_EXPANSION: u32 = 24;
        let Kind { opcode, ty, from } = kind;
        if let Some(result) = eval::fold(opcode, ty, from, args).or_else(|| identity(kind, args)) {
            return Ok(result);
        }
        if self.depth > DEEPEST_EXPANSION {
            return Err(unsupported(
                format!("do `{}.{ty}`: its expansions never end", opcode.name()),
                self.b.line,
            ));
        }
        self.depth += 1;
        let result = if self.is_split(ty) || self.is_split(from) {
            self.split(kind, args)?
        } else if let Some(result) = self.rewrite(kind, args)? {
            result
        } else if self.is_covered(kind, args) {
            let args = args.iter().map(|&arg| self.attainable(arg)).collect::<Result<Args>>()?;
            self.push(kind, &args)
        } else {
            self.expand(kind, args)?
        };
        self.depth -= 1;
        Ok(result)
    }

    /// Appends an operation as it is, unless the block has computed it already.
    fn push(&mut self, kind: Kind, args: &[Operand]) -> Operand {
        let mut key = (kind, Args::from(args), None);
        let unguarded = self.known.get(&key);
        key.2 = self.b.guard;
        if let Some(&known) = unguarded.or_else(|| self.known.get(&key)) {
            return known;
        }
        let result = self.b.op(kind.opcode, kind.ty, args);
        self.b.last().from = kind.from;
        if self.b.guard.is_some() {
            self.partial.insert(result);
        }
        if kind.opcode.is_estimate() {
            let refine = self.b.function.new_value(Type::I1);
            self.b.last().results.push(refine);
        } else {
            self.known.insert(key, result.into());
        }
        self.widen_value(result)
    }

    /// Gives a new value the type of its whole register, unless that is a floating one.
    fn widen_value(&mut self, value: Value) -> Operand {
        let ty = &mut self.b.function.values[value].ty;
        if *ty != Type::I1 && self.target.home(*ty) == Some(self.target.general()) {
            *ty = self.word;
        }
        value.into()
    }

    /// Whether a signed bit field instruction can extend `value` from type `ty`.
    fn extracts(&self, ty: Type, value: Operand) -> bool {
        let field = [value, Operand::int(self.word, 0), Operand::int(self.word, ty.bits().into())];
        self.is_covered(Kind { opcode: Opcode::SExtract, ty: self.word, from: self.word }, &field)
    }

    /// Whether some instruction does this operation on these operands, in whatever registers.
    fn is_covered(&self, kind: Kind, args: &[Operand]) -> bool {
        let has = |opcode: Opcode| {
            let mut instrs =
                self.target.rooted_at(opcode).iter().map(|&id| &self.target.instrs[id]);
            instrs.any(|instr| takes(instr, kind, args))
        };
        match kind.opcode {
            Opcode::And | Opcode::Or | Opcode::Xor if kind.ty == Type::I1 => true,
            Opcode::Target(_) => true,
            Opcode::Select => self.target.has_guards() || has(Opcode::Select),
            Opcode::Sext if self.extracts(kind.from, args[0]) => true,
            opcode if opcode.is_compare() => {
                crate::cover::relations(opcode).any(|form| has(form.opcode))
            }
            opcode => has(opcode),
        }
    }
}

/// Whether the pattern of `instr` is one operation of these types that can take `args`.
fn takes(instr: &Instr, kind: Kind, args: &[Operand]) -> bool {
    let Some(Expr::Op { ty, from, args: exprs, .. }) = instr.pattern() else { return false };
    let fits = |(expr, &arg): (&Expr, &Operand)| {
        let Expr::Input(index) = *expr else { return false };
        let first = exprs.iter().position(|other| other == expr).map(|first| args[first]);
        let spec = &instr.args[index];
        first == Some(arg)
            && spec.tied.is_none()
            && (spec.file.is_some() || spec.immediate(arg).is_some())
    };
    let is_usable = instr.selectable && !instr.junk_above;
    is_usable && (*ty, *from) == (kind.ty, kind.from) && exprs.iter().zip(args).all(fits)
}

/// The result of an operation that changes nothing.
fn identity(Kind { opcode, ty, .. }: Kind, args: &[Operand]) -> Option<Operand> {
    use Opcode::{AShr, Add, And, Copy, Freeze, LShr, Or, Select, Shl, Sub, Xor};
    let second = args.get(1).and_then(|arg| arg.bits()).map(|bits| bits & ty.mask());
    match opcode {
        Copy | Freeze => Some(args[0]),
        Add | Sub | Or | Xor | Shl | LShr | AShr if second == Some(0) => Some(args[0]),
        And if second == Some(ty.mask()) => Some(args[0]),
        Select if args[1] == args[2] => Some(args[1]),
        Select => args[0].bits().map(|truth| args[2 - truth as usize]),
        _ => None,
    }
}
