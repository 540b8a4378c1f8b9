//! The copies, constants and spill code that passes make without asking. Each is tried here.

use super::{ensure, instruction};
use crate::schema::Description;
use crate::text::Checked;
use crate::{Role, Staging, Target};
use vliw_ir::{EntityRef, FileId, Function, Opcode, Operand, Reg, Symbol, Type, Value};

/// A stack offset beyond any short immediate.
const FAR: u32 = 1 << 30;

struct Trial<'a> {
    target: &'a Target,
    function: Function,
}

pub fn check(target: &Target, description: &Description) -> Checked<()> {
    let mut trial =
        Trial { target, function: Function::new(Symbol::new(0), target.word, &[], &[]) };
    trial.words()?;
    trial.predicates()?;
    for ((id, file), name) in target.files.iter().zip(description.register_files.keys()) {
        if file.holds.is_empty() || file.holds == [Type::I1] {
            continue;
        }
        let (value, ty, function) = (trial.value(id), file.widest, &mut trial.function);
        let needs = |does: String| {
            format!(
                "the file `{name}` needs an instruction that does `{does}` on any of its registers"
            )
        };
        ensure!(
            target.copy(function, value, value.into()).is_some(),
            name,
            "{}",
            needs(format!("d = copy.{ty}(a)"))
        );
        for offset in [0, FAR] {
            ensure!(
                target.fill(function, value, offset).is_some(),
                name,
                "{}",
                needs(format!("d = load.{ty}(a)"))
            );
            ensure!(
                target.spill(function, value, offset).is_some(),
                name,
                "{}",
                needs(format!("store.{ty}(a, v)"))
            );
        }
    }
    trial.special_registers()
}

impl Trial<'_> {
    fn value(&mut self, file: FileId) -> Value {
        self.function.new_value_in(self.target.files[file].widest, file)
    }

    fn has_binary(&mut self, opcode: Opcode) -> bool {
        let (target, a) = (self.target, self.value(self.target.general()));
        target.single(&mut self.function, (opcode, target.word), a, &[a.into(), a.into()]).is_some()
    }

    fn words(&mut self) -> Checked<()> {
        let (target, word) = (self.target, self.value(self.target.general()));
        let address = Operand::Symbol(Symbol::new(0), 0);
        instruction(target.copy(&mut self.function, word, word.into()).is_some(), "`d = a`")?;
        instruction(
            target.copy(&mut self.function, word, address).is_some(),
            "`d = n`, where `n` may be a `literal`, to load addresses",
        )?;
        instruction(self.has_binary(Opcode::Add), "`d = add(a, b)` on any general registers")
    }

    fn predicates(&mut self) -> Checked<()> {
        let target = self.target;
        let Some(file) = target.home(Type::I1) else { return Ok(()) };
        let (word, predicate, function) =
            (self.value(target.general()), self.value(file), &mut self.function);
        instruction(
            target.word_to_predicate(function, predicate, word).is_some(),
            "`p = eq(a, b)`, where `b` may be the constant 1",
        )?;
        instruction(
            [false, true]
                .iter()
                .all(|&truth| target.copy(function, predicate, Operand::bool(truth)).is_some()),
            "`p = copy.i1(0)` and one for 1, or a register that is always 0 to compare",
        )?;
        instruction(
            target.predicate_to_word(function, word, predicate).is_some(),
            "`d = select(p, 1, 0)`, or a select that takes these constants",
        )?;
        let arms = [predicate.into(), word.into(), word.into()];
        instruction(
            target.has_guards()
                || target.single(function, (Opcode::Select, target.word), word, &arms).is_some(),
            "`d = select(p, a, b)`, since only its jumps take guards",
        )
    }

    /// Registers that ordinary copies set, and perhaps save.
    fn special_registers(&mut self) -> Checked<()> {
        let target = self.target;
        let calls = target.with_role(Role::Call).is_some();
        let window = target.with_role(Role::Window).map(|id| &target.instrs[id]);
        if let Some(link) = target.convention.link.filter(|_| calls) {
            self.moves(link, true)?;
        }
        if let Some(state) = target.window.as_ref().and_then(|window| window.state) {
            self.moves(state, window.is_some_and(|instr| instr.results.is_empty()))?;
        }
        let Some(loops) = target.loops else { return Ok(()) };
        let mut fields = vec![loops.trips];
        if let Some((stages, staging)) = loops.pipelining {
            fields.push(stages);
            if let Staging::Suppression { prologue } = staging {
                fields.push(prologue);
            }
        }
        let shares = fields[1..].iter().any(|field| field.register == loops.trips.register);
        instruction(
            !shares || self.has_binary(Opcode::Or),
            "`d = or(a, b)`, to join its loop counters",
        )?;
        let mut registers = fields.iter().map(|field| field.register);
        registers.try_for_each(|reg| self.moves(reg, target.convention.preserved.contains(reg)))
    }

    fn moves(&mut self, reg: Reg, is_read: bool) -> Checked<()> {
        let (target, name) = (self.target, &self.target.registers[reg].name);
        let (word, function) = (self.value(target.general()), &mut self.function);
        let register = target.register(function, reg);
        instruction(
            target.copy(function, register, word.into()).is_some(),
            &format!("`d = a`, where `d` may be `{name}`"),
        )?;
        instruction(
            !is_read || target.copy(function, word, register.into()).is_some(),
            &format!("`d = a`, where `a` may be `{name}`"),
        )
    }
}
