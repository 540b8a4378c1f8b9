//! Loops. None runs more than [`MOST_TRIPS`] times, so that a counter can index any array.

use super::Generator;
use super::function::{STEP_BUDGET, Variable};
use super::memory::{Array, TEXT, TEXT_SIZE};
use vliw_ir::Type;

pub const MOST_TRIPS: u32 = 24;

#[derive(Clone)]
pub struct Loop {
    /// From 0 to below [`MOST_TRIPS`] inside the body.
    pub counter: Option<Variable>,
    /// The array that the body favours, and the type of its elements.
    pub array: Array,
    pub element: Type,
    /// A pointer that moves through that array, one element for each trip.
    pub cursor: Option<String>,
}

impl Generator {
    /// The greatest trip count that the budget allows here.
    fn affordable_trips(&mut self) -> u32 {
        let left = STEP_BUDGET.saturating_sub(self.scope.steps) / self.scope.trips / 16;
        self.pick(&[3, 7, 15, MOST_TRIPS, MOST_TRIPS]).min(left.max(1) as u32)
    }

    fn trip_count(&mut self, ty: Type, most: u32) -> String {
        if self.one_in(5) {
            return temporary!(self, "copy.{ty} {}", self.random.u32(..=most));
        }
        let value = if self.one_in(2) { self.opaque(ty) } else { self.value(ty) };
        let mask = (1 << (most + 1).ilog2()) - 1;
        let count = temporary!(self, "and.{ty} {value}, {mask}");
        if mask < most && self.one_in(2) {
            emit!(self, "{count} = add {count}, {}", self.random.u32(..=most - mask));
        }
        count
    }

    fn new_loop(&mut self, counter: Option<Variable>) -> Loop {
        let (array, element) = (self.array(true), self.memory_type());
        let cursor = self.one_in(3).then(|| temporary!(self, "{}", array.base));
        Loop { counter, array, element, cursor }
    }

    /// Most bodies have no branch, so that they can be pipelined.
    fn loop_body(&mut self, this: Loop, most: u32, exit: &str) {
        let (outer_trips, next) = (self.scope.trips, self.fresh("next"));
        let (cursor, step) = (this.cursor.clone(), this.element.bytes());
        let outer_exits = self.scope.exits.clone();
        self.scope.trips *= u64::from(most);
        self.scope.loops.push(this);
        match self.one_in(3) {
            true => self.scope.exits.extend([exit.to_owned(), next.clone()]),
            false => self.scope.exits.clear(),
        }
        match self.random.u8(..5) {
            0 | 1 => self.statements(4),
            2 => self.simple_statements(10),
            _ => self.simple_statements(4),
        }
        if self.scope.exits.contains(&next) && self.one_in(2) {
            self.early_exit();
            self.simple_statements(2);
        }
        self.label(&next);
        if let Some(cursor) = cursor {
            emit!(self, "{cursor} = add {cursor}, {step}");
        }
        self.scope.loops.pop();
        (self.scope.trips, self.scope.exits) = (outer_trips, outer_exits);
    }

    pub(super) fn counted_loop(&mut self) {
        let (ty, most) =
            (Type::Int(self.pick(&[32, 32, 32, 64, 64, 8, 16])), self.affordable_trips());
        let count = self.trip_count(ty, most);
        let (top, exit, step) =
            (self.fresh("loop"), self.fresh("done"), self.pick(&[1, 1, 1, 2, 3]));
        let (counter, advance, test) = self.counter(ty, &count, step);
        let this = self.new_loop(Some(Variable { name: counter.clone(), ty }));
        let tests_first = self.one_in(4);
        if tests_first {
            self.label(&top);
        }
        emit!(self, "if !{test} goto {exit}");
        if !tests_first {
            self.label(&top);
        }
        self.loop_body(this, most, &exit);
        emit!(self, "{counter} = {advance}");
        emit!(
            self,
            "{}goto {top}",
            if tests_first { String::new() } else { format!("if {test} ") }
        );
        self.label(&exit);
        if self.one_in(3) {
            self.assign(ty, &counter);
        }
    }

    /// A new counter, the operation that steps it, and the compare that holds while it is in range.
    fn counter(&mut self, ty: Type, count: &str, step: u32) -> (String, String, String) {
        let flags = self.pick(&["", " {nsw}"]);
        if self.one_in(4) {
            let counter = temporary!(self, "sub.{ty} {count}, 1");
            let test = if step == 1 { self.pick(&["sge", "sgt", "ne"]) } else { "sge" };
            let test = format!("{test} {counter}, {}", if test == "sge" { 0 } else { -1 });
            return (counter.clone(), format!("sub {counter}, {step}{flags}"), test);
        }
        let start = self.pick(&[0, 0, 0, 1, 3]);
        let counter = temporary!(self, "copy.{ty} {start}");
        let exact = start == 0 && step == 1 && self.one_in(2);
        let relation = if exact { "ne" } else { self.pick(&["slt", "ult"]) };
        let flags = if self.one_in(3) { " {nsw, nuw}" } else { flags };
        let (advance, test) =
            (format!("add {counter}, {step}{flags}"), format!("{relation} {counter}, {count}"));
        (counter, advance, test)
    }

    /// Runs until a number has been shifted or masked down to zero.
    pub(super) fn while_loop(&mut self) {
        let most = self.affordable_trips();
        let (value, top, exit) = (self.value(Type::I32), self.fresh("while"), self.fresh("done"));
        let rest = temporary!(self, "and.i32 {value}, {}", (1 << most) - 1);
        let this = self.new_loop(None);
        self.label(&top);
        self.loop_body(this, most, &exit);
        if self.one_in(2) {
            emit!(self, "{rest} = lshr {rest}, {}", self.random.u32(1..3));
        } else {
            let below = temporary!(self, "sub {rest}, 1");
            emit!(self, "{rest} = and {rest}, {below}");
        }
        emit!(self, "if ne {rest}, 0 goto {top}");
        self.label(&exit);
    }

    /// Reads a string that ends at the last valid address, where running ahead would fault.
    pub(super) fn scan_loop(&mut self) {
        let most = self.affordable_trips().min(TEXT_SIZE);
        let length = self.trip_count(Type::I32, most - 1);
        let at = temporary!(self, "address [{TEXT} + {} - {length}]", TEXT_SIZE - 1);
        let (top, exit, this) = (self.fresh("scan"), self.fresh("done"), self.new_loop(None));
        self.label(&top);
        let byte = temporary!(self, "load.i8 [{at}]");
        emit!(self, "{at} = add {at}, 1");
        emit!(self, "if eq {byte}, 0 goto {exit}");
        self.assign(Type::I8, &byte);
        self.loop_body(this, most, &exit);
        emit!(self, "goto {top}");
        self.label(&exit);
    }
}
