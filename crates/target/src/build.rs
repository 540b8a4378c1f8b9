//! Makes instructions for passes that run after selection: copies, constants, spill code and roles.
//! The description decides which; `None` means that the machine has no way to do it.

use crate::expr::Expr;
use crate::{Instr, OperandSpec, Role, Target};
use smallvec::{SmallVec, smallvec};
use vliw_ir::{
    Access, Affine, FileId, Flags, Function, Guard, InstrId, Op, Opcode, Operand, Region, Type,
    Value,
};

type Ops = SmallVec<[Op; 2]>;

impl Target {
    /// An operation that is instruction `id`, with no operands yet.
    pub fn new_op(&self, function: &mut Function, id: InstrId) -> Op {
        let ty = match self.instrs[id].pattern() {
            Some(&Expr::Op { ty, .. }) => ty,
            _ => self.word,
        };
        function.new_op(Opcode::Target(id), ty)
    }

    /// The instruction with a role, given its results and the operands that `does` names.
    pub fn role_op(
        &self,
        function: &mut Function,
        id: InstrId,
        results: &[Value],
        args: &[Operand],
    ) -> Op {
        let numbers = self.instrs[id].args.iter().filter_map(|spec| spec.frame);
        let args = args.iter().copied().chain(numbers.map(|number| Operand::Frame(number, 0)));
        Op { results: results.into(), args: args.collect(), ..self.new_op(function, id) }
    }

    /// The instruction that copies a whole register of one file to another, or to the same.
    pub fn move_between(&self, from: FileId, to: FileId) -> Option<InstrId> {
        self.rooted_at(Opcode::Copy).iter().copied().find(|&id| {
            let instr = &self.instrs[id];
            instr.is_copy() && instr.args[0].file == Some(from) && instr.results[0].file == Some(to)
        })
    }

    /// `operand` in the form in which `spec` takes it with no further instruction.
    pub fn accept(
        &self,
        function: &mut Function,
        spec: &OperandSpec,
        operand: Operand,
    ) -> Option<Operand> {
        if let Operand::Value(value) = operand {
            let data = function.values[value];
            // Only selection can copy a value to a register that suits; an address is made for its use.
            let suits = match (spec.among, data.reg) {
                (None, _) => true,
                (Some(among), Some(reg)) => among.contains(reg),
                (Some(_), None) => {
                    spec.used_as == crate::Use::Address || self.limit(spec).is_none()
                }
            };
            return (data.file == spec.file && suits).then_some(operand);
        }
        let constant = || {
            let reg = self.files[spec.file?].constant_register(spec.ty, operand.bits()?)?;
            spec.among.is_none_or(|among| among.contains(reg)).then_some(reg)
        };
        spec.immediate(operand).or_else(|| Some(self.register(function, constant()?).into()))
    }

    /// One instruction that is exactly `result = opcode.ty(args)`.
    pub fn single(
        &self,
        function: &mut Function,
        (opcode, ty): (Opcode, Type),
        result: Value,
        args: &[Operand],
    ) -> Option<Op> {
        let swapped: SmallVec<[Operand; 3]> = args.iter().rev().copied().collect();
        let orders = if args.len() == 2 && opcode.commutes(ty) { 2 } else { 1 };
        let file = function.values[result].file;
        self.rooted_at(opcode).iter().find_map(|&id| {
            let instr = &self.instrs[id];
            let Some(Expr::Op { ty: own, args: exprs, .. }) = instr.pattern() else { return None };
            let among = instr.results.first()?.among;
            let reg = function.values[result].reg;
            let suits = among.is_none_or(|among| {
                reg.map_or(self.limit(&instr.results[0]).is_none(), |reg| among.contains(reg))
            });
            if *own != ty || instr.results[0].file != file || !suits || self.is_special(instr) {
                return None;
            }
            let mut orders = [args, &swapped].into_iter().take(orders);
            let bound = orders.find_map(|args| {
                self.bind(function, instr, exprs.iter().zip(args.iter().copied()))
            })?;
            Some(self.finish(function, id, Some(result), bound))
        })
    }

    fn is_special(&self, instr: &Instr) -> bool {
        let mut others = instr.results.iter().skip(1);
        !instr.selectable
            || instr.junk_above
            || others.any(|spec| self.limit(spec).is_some())
            || instr.results.iter().any(|spec| spec.tied.is_some())
    }

    /// The operands of `instr` that make each leaf expression equal its operand.
    fn bind<'a>(
        &self,
        function: &mut Function,
        instr: &Instr,
        pairs: impl Iterator<Item = (&'a Expr, Operand)>,
    ) -> Option<SmallVec<[Operand; 3]>> {
        let mut bound: SmallVec<[Option<Operand>; 3]> = smallvec![None; instr.args.len()];
        for (expr, operand) in pairs {
            let expr = match expr {
                Expr::Op { opcode: Opcode::Copy, args, .. } => &args[0],
                _ => expr,
            };
            match *expr {
                Expr::Input(index) => {
                    let accepted = self.accept(function, &instr.args[index], operand)?;
                    bound[index]
                        .replace(accepted)
                        .is_none_or(|old| old == accepted)
                        .then_some(())?;
                }
                Expr::Const(constant) if constant.bits() == operand.bits() => {}
                _ => return None,
            }
        }
        bound.into_iter().collect()
    }

    /// Gives results that nobody asked for the discarding register, or a value of their own.
    fn finish(
        &self,
        function: &mut Function,
        id: InstrId,
        result: Option<Value>,
        args: SmallVec<[Operand; 3]>,
    ) -> Op {
        let mut op =
            Op { args, results: result.into_iter().collect(), ..self.new_op(function, id) };
        for spec in &self.instrs[id].results[op.results.len()..] {
            op.results.push(self.unwanted(function, spec));
        }
        op
    }

    /// A place for a result that nothing reads.
    pub fn unwanted(&self, function: &mut Function, spec: &OperandSpec) -> Value {
        let file = spec.file.expect("a result is a register");
        match self.files[file].discard {
            Some(reg) => self.register(function, reg),
            None => function.new_value_in(spec.ty, file),
        }
    }

    /// `result = source` as one instruction, where `source` is a value of any file or a constant.
    pub fn copy(&self, function: &mut Function, result: Value, source: Operand) -> Option<Op> {
        let file = function.values[result].file?;
        if self.home(Type::I1) == Some(file) {
            return self.copy_predicate(function, result, source);
        }
        let mut types = [self.files[file].widest, self.word].into_iter();
        types.find_map(|ty| self.single(function, (Opcode::Copy, ty), result, &[source]))
    }

    fn copy_predicate(
        &self,
        function: &mut Function,
        result: Value,
        source: Operand,
    ) -> Option<Op> {
        let direct = self.single(function, (Opcode::Copy, Type::I1), result, &[source]);
        direct.or_else(|| match source {
            Operand::Value(value) => {
                let and = self.single(function, (Opcode::And, Type::I1), result, &[source, source]);
                and.or_else(|| {
                    let set = self.copy_predicate(function, result, Operand::bool(true))?;
                    self.instr(&set)?.clearing.as_ref()?;
                    Some(Op { guard: Some(Guard::when(value)), flags: Flags::CLEARS, ..set })
                })
            }
            _ => {
                let args = [0, 1 - source.bits()? as i64].map(|n| Operand::int(self.word, n));
                self.single(function, (Opcode::Eq, self.word), result, &args)
            }
        })
    }

    /// `result = base + offset`, through a new value if the offset is too large for one instruction.
    pub fn add_constant(
        &self,
        function: &mut Function,
        result: Value,
        base: Value,
        offset: i64,
    ) -> Option<Ops> {
        let (add, offset) = ((Opcode::Add, self.word), Operand::int(self.word, offset));
        if let Some(op) = self.single(function, add, result, &[base.into(), offset]) {
            return Some(smallvec![op]);
        }
        let held = function.new_value_in(self.word, self.general());
        let first = self.copy(function, held, offset)?;
        Some(smallvec![first, self.single(function, add, result, &[base.into(), held.into()])?])
    }

    /// The size and alignment of a spill slot for a register of `file`.
    pub fn spill_bytes(&self, file: FileId) -> u32 {
        self.files[file].widest.bytes().next_power_of_two()
    }

    /// Stores the whole register of `value` at `offset` from the stack pointer. Only the last
    /// operation needs a guard; any before it compute the address in new general values.
    pub fn spill(&self, function: &mut Function, value: Value, offset: u32) -> Option<Ops> {
        self.stack_access(function, Opcode::Store, value, offset)
    }

    /// The inverse of [`Target::spill`].
    pub fn fill(&self, function: &mut Function, value: Value, offset: u32) -> Option<Ops> {
        self.stack_access(function, Opcode::Load, value, offset)
    }

    fn stack_access(
        &self,
        function: &mut Function,
        opcode: Opcode,
        value: Value,
        offset: u32,
    ) -> Option<Ops> {
        let file = function.values[value].file?;
        let pointer = self.register(function, self.convention.stack_pointer);
        let mut ops = match self.access(function, opcode, value, pointer, offset.into()) {
            Some(op) => smallvec![op],
            None => {
                let address = function.new_value_in(self.word, self.general());
                let mut ops = self.add_constant(function, address, pointer, offset.into())?;
                ops.push(self.access(function, opcode, value, address, 0)?);
                ops
            }
        };
        let (op, bytes) = (ops.last_mut()?, self.spill_bytes(file) as u8);
        let affine = Some(Affine { base: u32::MAX, offset: offset as i32, stride: Some(0) });
        op.access = Some(Access {
            bytes,
            align: bytes,
            safe: true,
            region: Region::Spill,
            affine,
            ..Access::default()
        });
        op.flags = if opcode == Opcode::Store { Flags::SPILL } else { Flags::FILL };
        // This form keeps a deferred fault instead of raising it.
        let marked = self.speculation.as_ref().is_some_and(|marks| marks.marks_every_operation);
        op.flags.set(Flags::SPECULATIVE, marked);
        Some(ops)
    }

    /// One load or store of the whole register of `value` at `base + offset`.
    fn access(
        &self,
        function: &mut Function,
        opcode: Opcode,
        value: Value,
        base: Value,
        offset: i64,
    ) -> Option<Op> {
        let file = function.values[value].file?;
        let result = (opcode == Opcode::Load).then_some(value);
        self.rooted_at(opcode).iter().find_map(|&id| {
            let instr = &self.instrs[id];
            let Some(Expr::Op { ty, args, .. }) = instr.pattern() else { return None };
            let wrong_file = result.is_some()
                && (instr.results[0].file != Some(file) || self.limit(&instr.results[0]).is_some());
            if ty.bits() != self.files[file].widest.bits() || wrong_file || self.is_special(instr) {
                return None;
            }
            let mut pairs: SmallVec<[(&Expr, Operand); 3]> = match &args[0] {
                Expr::Op { opcode: Opcode::Add, args, .. } => {
                    smallvec![(&args[0], base.into()), (&args[1], Operand::int(self.word, offset))]
                }
                address if offset == 0 => smallvec![(address, base.into())],
                _ => return None,
            };
            pairs.extend(args.get(1).map(|data| (data, value.into())));
            let bound = self.bind(function, instr, pairs.into_iter())?;
            Some(self.finish(function, id, result, bound))
        })
    }

    /// Sets the general value `word` to 1 or 0 as `predicate` is true or false. The operations may
    /// have guards of their own.
    pub fn predicate_to_word(
        &self,
        function: &mut Function,
        word: Value,
        predicate: Value,
    ) -> Option<Ops> {
        let [zero, one] = [0, 1].map(|number| Operand::int(self.word, number));
        let select = self.single(
            function,
            (Opcode::Select, self.word),
            word,
            &[predicate.into(), one, zero],
        );
        if let Some(op) = select {
            return Some(smallvec![op]);
        }
        let set = Op { guard: Some(Guard::when(predicate)), ..self.copy(function, word, one)? };
        self.has_guards().then_some(smallvec![self.copy(function, word, zero)?, set])
    }

    /// The inverse of [`Target::predicate_to_word`].
    pub fn word_to_predicate(
        &self,
        function: &mut Function,
        predicate: Value,
        word: Value,
    ) -> Option<Op> {
        let one = Operand::int(self.word, 1);
        self.single(function, (Opcode::Eq, self.word), predicate, &[word.into(), one])
    }

    /// `result = source` within one file. A predicate that no instruction copies goes through a word.
    pub fn copy_anyhow(
        &self,
        function: &mut Function,
        result: Value,
        source: Value,
    ) -> Option<Ops> {
        if let Some(op) = self.copy(function, result, source.into()) {
            return Some(smallvec![op]);
        }
        let word = function.new_value_in(self.word, self.general());
        let mut ops = self.predicate_to_word(function, word, source)?;
        ops.push(self.word_to_predicate(function, result, word)?);
        Some(ops)
    }

    /// `v = check(v, label)` for the speculative load `load`, whose operands follow as unnamed ones
    /// for the recovery code. `None` if the machine needs no check.
    pub fn check_for(&self, function: &Function, load: &Op) -> Option<InstrId> {
        let file = function.values[load.result()].file;
        let is_check =
            |instr: &Instr| instr.role() == Some(Role::Check) && instr.args[0].file == file;
        self.instrs.iter().find(|(_, instr)| is_check(instr)).map(|(id, _)| id)
    }
}
