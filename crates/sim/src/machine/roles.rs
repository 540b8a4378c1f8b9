//! Instructions whose meaning is a [`Role`].

use super::decode::Step;
use super::issue::Transfer;
use super::places::Place;
use super::{Checked, Machine, broken};
use crate::Cause;
use vliw_ir::eval::{Datum, Kind};
use vliw_ir::{Reg, Type};
use vliw_target::{Field, File, Role, Staging, Use};

impl<'a> Machine<'a> {
    /// Executes `step`, which is number `index`.
    pub(super) fn perform(&mut self, step: &Step, role: Role, index: usize) -> Checked<()> {
        let transfer = match role {
            Role::Jump => Some(Transfer::Jump(self.destination(step, 0)?)),
            Role::Call => Some(Transfer::Call(self.destination(step, 0)?)),
            Role::Return => self.check_linkage(step).map(|()| Some(Transfer::Return))?,
            Role::Loop | Role::RotatingLoop => {
                match self.count(step, role == Role::RotatingLoop)? {
                    true => Some(Transfer::Jump(self.destination(step, 0)?)),
                    false => None,
                }
            }
            Role::Check => self.check(step)?,
            Role::Trap => return Err(Cause::Trap.into()),
            _ => return self.set_state(step, role),
        };
        match (transfer, self.effects.transfer) {
            (Some(_), Some(_)) => return broken("two transfers are taken in one cycle"),
            (Some(transfer), None) => self.effects.transfer = Some((transfer, index)),
            (None, _) => {}
        }
        Ok(())
    }

    /// A role that does not transfer control.
    fn set_state(&mut self, step: &Step, role: Role) -> Checked<()> {
        let result = match role {
            Role::Prepare => self.operand(step, 0)?,
            Role::PrepareReturn => self.return_address(step)?,
            Role::Window => self.size_window(step)?,
            Role::AllocateStack => {
                let size = Cause::unless_defined(self.operand(step, 0)?, "the size")?;
                let top = self.stack_pointer().wrapping_add(size) & self.target.word.mask();
                Datum::bits(*self.allocated_stack.insert(top))
            }
            Role::SavePredicates => self.save_predicates(step)?,
            Role::RestorePredicates => return self.restore_predicates(step),
            Role::StartStages => return self.start_stages(step),
            _ => {
                self.effects.resets_rotation = true;
                return Ok(());
            }
        };
        step.outputs.first().map_or(Ok(()), |output| self.deliver(step, output, result))
    }

    /// Where `reg` is for the running routine.
    #[inline]
    pub(super) fn place(&self, reg: Reg) -> Place {
        self.program.homes.place(reg, &self.code.rings)
    }

    pub(super) fn operand(&mut self, step: &Step, index: usize) -> Checked<Datum> {
        let (place, used_as) = step.inputs[index];
        self.registers.read(place, step.reader, used_as)
    }

    /// Reads a register that `step` does not name.
    pub(super) fn implicit(&mut self, step: &Step, reg: Reg) -> Checked<Datum> {
        self.registers.read(self.place(reg), step.reader, Use::Plain)
    }

    fn destination(&mut self, step: &Step, index: usize) -> Checked<u64> {
        let address = Cause::unless_defined(self.operand(step, index)?, "the destination")?;
        Ok(address & self.target.word.mask())
    }

    fn check(&mut self, step: &Step) -> Checked<Option<Transfer>> {
        let value = self.operand(step, 0)?;
        if value.kind != Kind::Deferred {
            return Ok(Cause::unless_defined(value, "the checked value").and(Ok(None))?);
        }
        self.registers.board.penalise(self.target.issue.classes[step.reader.class].taken_penalty);
        Ok(Some(Transfer::Recover(self.destination(step, 1)?)))
    }

    /// Returns the window state.
    fn size_window(&mut self, step: &Step) -> Checked<Datum> {
        let Some(window) = &self.target.window else { return Ok(Datum::UNDEFINED) };
        match window.delay {
            delay @ 1.. if self.registers.board.is_strict() => {
                self.effects.window_delay = Some(delay.into());
            }
            _ => self.registers.open_window(self.code),
        }
        window.state.map_or(Ok(Datum::UNDEFINED), |state| self.implicit(step, state))
    }

    /// Counts one pass of a loop, and returns whether another follows.
    fn count(&mut self, step: &Step, rotating: bool) -> Checked<bool> {
        let Some(loops) = &self.target.loops else { return broken("the machine has no counter") };
        let mut word = self.counter(step, &loops.trips)?;
        if word.contents & loops.constant_bits != loops.constant_bits {
            return broken("the loop counter lacks its constant bits");
        }
        let starts_trip = word.count_down(&loops.trips);
        let mut goes_on = starts_trip;
        if let Some((stages, staging)) = loops.pipelining.as_ref().filter(|_| rotating) {
            self.move_to_counter(step, &mut word, stages)?;
            goes_on = starts_trip || word.count_down(stages);
            match staging {
                Staging::Predicates => self.shift_in(step, starts_trip)?,
                Staging::Suppression { prologue } => {
                    self.move_to_counter(step, &mut word, prologue)?;
                    word.count_down(prologue);
                }
            }
            self.effects.rotates = true;
        }
        self.write_counter(step, &word)?;
        Ok(goes_on)
    }

    fn counter(&mut self, step: &Step, field: &Field) -> Checked<Counter> {
        let contents =
            Cause::unless_defined(self.implicit(step, field.register)?, "a loop counter")?;
        Ok(Counter { register: field.register, contents })
    }

    fn write_counter(&mut self, step: &Step, word: &Counter) -> Checked<()> {
        self.registers.write(self.place(word.register), Datum::bits(word.contents), step.writer)
    }

    /// Makes `word` the register that has `field`.
    fn move_to_counter(&mut self, step: &Step, word: &mut Counter, field: &Field) -> Checked<()> {
        if word.register != field.register {
            self.write_counter(step, word)?;
            *word = self.counter(step, field)?;
        }
        Ok(())
    }

    /// Sets the predicate that the coming rotation makes the first.
    fn shift_in(&mut self, step: &Step, truth: bool) -> Checked<()> {
        let is_predicates = |file| self.target.files[file].widest == Type::I1;
        let Some(ring) = self.code.rings.iter().find(|ring| is_predicates(ring.file)) else {
            return broken("no predicates rotate");
        };
        let last = Place::new(ring.bank(), ring.size - ring.step);
        self.registers.write(last, Datum::bits(truth.into()), step.writer)
    }

    fn predicates(&self) -> &'a File {
        &self.target.files[self.target.home(Type::I1).expect("every machine has predicates")]
    }

    /// Operations on the whole file of predicates ignore its rotation.
    fn set_predicate(&mut self, step: &Step, reg: Reg, truth: bool) -> Checked<()> {
        self.registers.write(self.program.homes.of[reg], Datum::bits(truth.into()), step.writer)
    }

    fn start_stages(&mut self, step: &Step) -> Checked<()> {
        let rotating = self.predicates().rotation.iter().flat_map(|own| &own.registers);
        let is_moved = |&&reg: &&Reg| self.place(reg) != self.program.homes.of[reg];
        let count = rotating.clone().take_while(is_moved).count();
        let mut moved = rotating.take(count).enumerate();
        moved.try_for_each(|(index, &reg)| self.set_predicate(step, reg, index == 0))
    }

    fn save_predicates(&mut self, step: &Step) -> Checked<Datum> {
        let mut bits = 0;
        for (bit, &reg) in (0..u64::BITS).zip(&self.predicates().registers) {
            let datum = self.registers.read(self.program.homes.of[reg], step.reader, Use::Plain)?;
            bits |= (datum.bits & 1) << bit;
        }
        Ok(Datum::bits(bits))
    }

    fn restore_predicates(&mut self, step: &Step) -> Checked<()> {
        let bits = Cause::unless_defined(self.operand(step, 0)?, "the saved predicates")?;
        let preserved = &self.target.convention.preserved;
        let all = (0..u64::BITS).zip(&self.predicates().registers);
        let mut restored = all.filter(|&(_, &reg)| preserved.contains(reg));
        restored.try_for_each(|(bit, &reg)| self.set_predicate(step, reg, bits >> bit & 1 != 0))
    }
}

/// A register that holds loop counters, while a loop branch works on it.
struct Counter {
    register: Reg,
    contents: u64,
}

impl Counter {
    /// Takes one from `field` if it is above 1, and returns whether it was.
    fn count_down(&mut self, field: &Field) -> bool {
        let number = field.decode(self.contents);
        // With a bias, a field that fills its register holds 2^64 where it seems to hold 0.
        let is_above_one = number > 1 || (number == 0 && field.bias < 0);
        if is_above_one {
            self.contents = field.replace(self.contents, number.wrapping_sub(1));
        }
        is_above_one
    }
}
