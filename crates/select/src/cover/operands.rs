//! Brings operands to where an instruction wants them: immediates, constants and other files.

use super::pattern::Leaf;
use super::{Cover, Held};
use crate::{Result, unsupported};
use vliw_ir::{FileId, FrameNumber, Guard, Op, Opcode, Operand, Type, Value};
use vliw_target::OperandSpec;

/// The room left for spills when a frame is taken to be small.
const SPILL_ALLOWANCE: u64 = 2048;

/// What a reader pays of the price of a value that has other readers too.
const SHARED: f32 = 0.02;

impl Cover<'_> {
    /// The price and latency of a move between two files.
    pub(super) fn move_price(&self, from: FileId, to: FileId) -> Option<(f32, u32)> {
        if from == to {
            return Some((0.0, 0));
        }
        let class = self.target.instrs[self.target.move_between(from, to)?].class;
        Some((self.price(class), self.target.issue.classes[class].latency))
    }

    /// The register of `value` from which it reaches `file` best, with the price and time of that.
    fn nearest(&self, value: Value, file: FileId) -> Option<(Held, f32, u32)> {
        let fixed = self.function.values[value].reg.map(|_| Held { value, cost: 0.0 });
        let routes = self.held[value].iter().copied().chain(fixed).filter_map(|held| {
            let (price, latency) = self.move_price(self.file_of(held.value), file)?;
            Some((held, held.cost + price, self.ready(held.value) + latency))
        });
        routes.min_by(|a, b| self.score(a.1, a.2).total_cmp(&self.score(b.1, b.2)))
    }

    /// What it costs to supply an operand, and when it is ready; `None` if it cannot be done.
    pub(super) fn supply(&self, spec: &OperandSpec, leaf: Leaf) -> Option<(f32, u32)> {
        let Operand::Value(value) = leaf.operand else {
            if let Some(immediate) = self.immediate(spec, leaf.operand) {
                return Some((if spec.is_literal(immediate) { 0.1 } else { 0.0 }, 0));
            }
            let is_free = self.constant_register(spec, leaf.operand).is_some();
            return spec.file.map(|_| {
                if is_free {
                    (0.0, 0)
                } else if self.is_loop {
                    (0.3, 0)
                } else {
                    (1.0, 1)
                }
            });
        };
        let file = self.target.value_file(spec);
        if let Some([truth, _]) = self.truths[value] {
            return (spec.ty == Type::I1).then_some((0.0, self.ready(truth.value)));
        }
        let (held, cost, ready) = self.nearest(value, file?)?;
        if self.is_loop && self.origins[value].block != self.block {
            return Some((if self.file_of(held.value) == file? { 0.0 } else { 0.1 }, 0));
        }
        let anyway = self.held[value].first().map_or(0.0, |best| best.cost);
        let is_absorbed = self.origins[value].uses == 1 && !self.read.contains(value);
        // If every reader does without a shared value, it goes.
        Some((
            if leaf.is_owned || is_absorbed {
                cost
            } else {
                (cost - anyway).max(0.0) + SHARED * anyway.min(1.0)
            },
            ready,
        ))
    }

    /// Also takes a number of a frame that will surely fit.
    fn immediate(&self, spec: &OperandSpec, operand: Operand) -> Option<Operand> {
        let small_frame = || {
            let Operand::Frame(number, offset) = operand else { return None };
            let most = (self.function.frame.stack_used + SPILL_ALLOWANCE) as i64;
            let ends = [0, if number == FrameNumber::NegatedStackSize { -most } else { most }];
            let range = spec.range.as_ref().filter(|_| !self.large_frame)?;
            ends.iter().all(|end| range.contains(&(end + i64::from(offset)))).then_some(operand)
        };
        spec.immediate(operand).or_else(small_frame)
    }

    fn constant_register(&self, spec: &OperandSpec, operand: Operand) -> Option<vliw_ir::Reg> {
        let reg = self.target.files[spec.file?].constant_register(spec.ty, operand.bits()?)?;
        spec.among.is_none_or(|among| among.contains(reg)).then_some(reg)
    }

    /// A generic operand in a form that `spec` accepts.
    pub(super) fn operand(&mut self, spec: &OperandSpec, operand: Operand) -> Result<Operand> {
        if let Some(immediate) = self.immediate(spec, operand) {
            return Ok(immediate);
        }
        if let Some(reg) = self.constant_register(spec, operand) {
            return Ok(self.target.register(self.function, reg).into());
        }
        if let Some([truth, _]) = operand.value().and_then(|value| self.truths[value]) {
            return Ok(self.positive(truth)?.into());
        }
        let ty = if let Operand::Const(own, _) = operand
            && own.is_float()
        {
            own
        } else {
            spec.ty
        };
        Ok(self
            .register(operand, ty, self.target.value_file(spec).expect("the match was priced"))?
            .into())
    }

    /// A value of `file` that holds a generic operand of type `ty`.
    pub(super) fn register(&mut self, operand: Operand, ty: Type, file: FileId) -> Result<Value> {
        let nearest = operand.value().and_then(|value| self.nearest(value, file));
        let source = nearest.map(|(held, ..)| held.value);
        if let Some(source) = source.filter(|&source| self.file_of(source) == file) {
            return Ok(source);
        }
        let result = self.function.new_value_in(
            if self.target.files[file].is_floating() { ty } else { self.target.word },
            file,
        );
        let made =
            source.map(|source| self.made[source]).filter(|made| made.block == Some(self.block));
        self.copy(result, ty, operand, made.and_then(|made| made.guard), None)?;
        Ok(result)
    }

    /// `result = operand`, for a generic operand of type `ty` and a result in any file.
    pub(super) fn copy(
        &mut self,
        result: Value,
        ty: Type,
        operand: Operand,
        guard: Option<Guard>,
        otherwise: Option<Value>,
    ) -> Result<()> {
        let file = self.file_of(result);
        let op = match operand {
            Operand::Value(value) => {
                let source = self.nearest(value, file).map(|(held, ..)| held.value);
                source.and_then(|source| self.target.copy(self.function, result, source.into()))
            }
            _ => self.constant(result, ty, operand)?,
        };
        let lacking = || {
            unsupported(
                format!("move an {ty} into the file `{}`", self.target.files[file].name),
                self.line,
            )
        };
        self.push(Op { otherwise, ..op.ok_or_else(lacking)? }, guard)
    }

    /// The last instruction of a sequence that puts a constant or an address in `result`.
    fn constant(&mut self, result: Value, ty: Type, constant: Operand) -> Result<Option<Op>> {
        let (target, word, file) = (self.target, self.target.word, self.file_of(result));
        let ty = if ty == Type::F80 { Type::F64 } else { ty };
        let fixed = constant.bits().and_then(|bits| target.files[file].constant_register(ty, bits));
        // A copy within a floating file takes a unit that a pipelined loop may be short of.
        let from_general = self.move_price(target.general(), file);
        let copy = target.move_between(file, file).map(|id| self.price(target.instrs[id].class));
        let is_dear = self.is_pipelined
            && file != target.general()
            && from_general.zip(copy).is_some_and(|(moved, copy)| moved.0 < copy);
        let fixed = fixed.filter(|_| !is_dear);
        let bits = constant.bits().map_or(constant, |bits| Operand::int(word, ty.signed(bits)));
        if !target.files[file].is_floating()
            && let Some(op) = target.copy(self.function, result, bits)
        {
            return Ok(Some(op));
        }
        if fixed.is_none()
            && ty.is_float()
            && !target.files[file].holds.contains(&Type::F80)
            && let Some(op) = target.copy(self.function, result, constant)
        {
            return Ok(Some(op));
        }
        let source = match (fixed, bits.bits()) {
            (Some(reg), _) => target.register(self.function, reg),
            _ if file != target.general() => self.register(bits, word, target.general())?,
            (_, Some(bits)) => return self.constant_in_pieces(result, bits),
            _ => return Ok(None),
        };
        Ok(match ty.is_float() && fixed.is_none() {
            true => target.single(self.function, (Opcode::Bitcast, ty), result, &[source.into()]),
            false => target.copy(self.function, result, source.into()),
        })
    }

    /// Builds a constant that no immediate holds from its upper part, a shift and its low byte.
    fn constant_in_pieces(&mut self, result: Value, bits: u64) -> Result<Option<Op>> {
        let (target, word) = (self.target, self.target.word);
        let number = word.signed(bits);
        if (-128..128).contains(&number) {
            return Ok(None);
        }
        let low = i64::from(number as i8);
        let rest = word.signed(number.wrapping_sub(low) as u64);
        let (opcode, part, second) = match low {
            0 => (Opcode::Shl, rest >> rest.trailing_zeros(), rest.trailing_zeros().into()),
            _ => (Opcode::Add, rest, low),
        };
        let part = self.register(Operand::int(word, part), word, target.general())?;
        self.binary(opcode, result, part, Operand::int(word, second)).map(Some)
    }

    /// `result = a OP b` on words, where `b` is a constant or a number of the frame.
    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        result: Value,
        a: Value,
        b: Operand,
    ) -> Result<Op> {
        let (target, word) = (self.target, self.target.word);
        let probe = if matches!(b, Operand::Frame(..)) { Operand::int(word, -1) } else { b };
        if let Some(mut op) =
            target.single(self.function, (opcode, word), result, &[a.into(), probe])
        {
            let specs = &target.instr(&op).expect("it is an instruction").args;
            let at = op.args.iter().position(|&arg| arg != a.into()).unwrap_or(1);
            if probe == b || self.immediate(&specs[at], b).is_some() {
                op.args[at] = if probe == b { op.args[at] } else { b };
                return Ok(op);
            }
        }
        let b = self.register(b, word, target.general())?;
        let op = target.single(self.function, (opcode, word), result, &[a.into(), b.into()]);
        op.ok_or_else(|| unsupported(format!("do `{}.{word}`", opcode.name()), self.line))
    }
}
