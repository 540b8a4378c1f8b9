//! Globals, slots and pointers. Every array has [`ARRAY_SIZE`] valid, initialised bytes that start
//! at a multiple of 8; arrays may overlap unless their [`Array::objects`] say otherwise.

use super::Generator;
use super::function::Variable;
use super::loops::MOST_TRIPS;
use vliw_ir::Type;

/// How many elements beyond a loop's position an access may lie.
const REACH: u32 = 8;
pub const ARRAY_SIZE: u32 = (MOST_TRIPS + REACH) * 8;
/// How much longer the shared global is, so that arrays can start at different places in it.
const SLACK: u32 = 32;

/// The running checksum.
pub const STATE: &str = "@state";
/// Random bytes that nothing changes, although they are not declared constant.
pub const NOISE: &str = "@noise";
/// A string, and the last global.
pub const TEXT: &str = "@text";
pub const TEXT_SIZE: u32 = 13;
const SHARED: &str = "@shared";
const TABLE: &str = "@table";
/// Only `main` names these, so it can pass them as `restrict`.
const OWN: [&str; 2] = ["@own0", "@own1"];

/// The bit of [`Array::objects`] for all that any function may reach.
pub const REACHABLE: u32 = 1;

#[derive(Clone)]
pub struct Array {
    pub base: String,
    /// One bit for each object that it may lie in.
    pub objects: u32,
    /// Whether it is a variable that may trade places with another.
    pub movable: bool,
}

impl Generator {
    pub(super) fn add_globals(&mut self) {
        self.text += &format!("\nglobal {STATE}: i32 = 1\nglobal @cell: i64 = 3\n");
        let arrays = [NOISE, SHARED, OWN[0], OWN[1], TABLE];
        for name in arrays {
            if self.text.contains(name) {
                let kind = if name == TABLE { "const" } else { "global" };
                let size = ARRAY_SIZE + if name == SHARED { SLACK } else { 0 };
                let words =
                    Vec::from_iter((0..size / 8).map(|_| format!("{:#x}", self.data_word())));
                self.text += &format!("{kind} {name}: i64[] = {}\n", words.join(", "));
            }
        }
        let letters = String::from_iter((1..TEXT_SIZE).map(|_| self.random.alphanumeric()));
        self.text += &format!("global {TEXT} = c\"{letters}\"\n");
    }

    /// Random bits, which are mostly of moderate size when read as one `f64` or as two `f32`.
    fn data_word(&mut self) -> u64 {
        let bits = self.random.u64(..);
        if self.one_in(8) { bits } else { bits & 0x80ff_ffff_83ff_ffff | 0x4000_0000_4000_0000 }
    }

    /// Adds an array that no other overlaps.
    pub(super) fn add_object(&mut self, base: &str) {
        let objects = 2 << self.scope.arrays.len();
        self.scope.arrays.push(Array { base: base.to_owned(), objects, movable: false });
    }

    pub(super) fn add_own_arrays(&mut self) {
        let count = if self.callees.is_empty() { self.random.usize(..2) } else { OWN.len() };
        OWN[..count].iter().for_each(|name| self.add_object(name));
    }

    pub(super) fn add_memory(&mut self) {
        self.scope.arrays.push(Array {
            base: SHARED.to_owned(),
            objects: REACHABLE,
            movable: false,
        });
        if self.one_in(2) {
            let value = self.opaque(Type::I32);
            let index = temporary!(self, "and {value}, {}", SLACK / 8 - 1);
            let base = temporary!(self, "address [{SHARED} + 8*{index}]");
            self.scope.arrays.push(Array { base, objects: REACHABLE, movable: false });
        }
        if self.one_in(5) {
            self.add_array_slot();
        }
        if self.one_in(3) {
            let pair = [self.array(true), self.array(true)];
            for array in &pair {
                let (base, objects) =
                    (temporary!(self, "{}", array.base), pair[0].objects | pair[1].objects);
                self.scope.arrays.push(Array { base, objects, movable: true });
            }
        }
        if self.one_in(3) {
            self.add_cell();
        }
    }

    fn add_array_slot(&mut self) {
        // Padding puts some slots beyond the reach of a short offset.
        let (name, padding) = (self.fresh("$array"), self.pick(&[0, 0, 0, 9000, 70_000]));
        emit!(self, "slot {name}: i8[{}] align {}", ARRAY_SIZE + padding, self.pick(&[8, 16]));
        self.each_word(ARRAY_SIZE, |this, offset| {
            let word = temporary!(this, "load.i64 [{NOISE} + {offset}]");
            emit!(this, "store [{name} + {offset}], {word}");
        });
        self.add_object(&name);
    }

    fn add_cell(&mut self) {
        let (mut name, ty) = ("@cell".to_owned(), self.memory_type());
        if self.one_in(2) {
            name = self.fresh("$cell");
            emit!(self, "slot {name}: {ty}");
            emit!(self, "store.{ty} [{name}], {}", self.constant(ty));
        }
        self.scope.cells.push(Variable { name, ty });
    }

    fn each_word(&mut self, size: u32, add: impl FnOnce(&mut Self, &str)) {
        let (offset, top) = (temporary!(self, "copy.word 0"), self.fresh("words"));
        self.label(&top);
        self.scope.trips = (size / 8).into();
        add(self, &offset);
        emit!(self, "{offset} = add {offset}, 8");
        emit!(self, "if ne {offset}, {size} goto {top}");
        self.scope.trips = 1;
    }

    /// Adds every array that may have changed to `sum`.
    pub(super) fn mix_arrays(&mut self, sum: &str) {
        let own =
            self.scope.arrays.iter().filter(|array| array.objects != REACHABLE && !array.movable);
        let own = Vec::from_iter(own.map(|array| array.base.clone()));
        let total = temporary!(self, "load.i64 [@cell]");
        self.each_word(ARRAY_SIZE, |this, offset| {
            let shared = [SHARED.to_owned(), format!("{SHARED} + {SLACK}")];
            for base in own.iter().chain(&shared) {
                let word = temporary!(this, "load.i64 [{base} + {offset}]");
                emit!(this, "{total} = mul {total}, 5");
                emit!(this, "{total} = add {total}, {word}");
            }
        });
        self.mix(sum, &total, Type::I64);
    }

    pub(super) fn array(&mut self, writable: bool) -> Array {
        if !writable && self.one_in(5) {
            return Array { base: TABLE.to_owned(), objects: REACHABLE, movable: false };
        }
        super::choose(&mut self.random, &self.scope.arrays)
    }

    pub(super) fn memory_type(&mut self) -> Type {
        match self.any_type() {
            ty @ Type::Int(_) => Type::Int(ty.bytes().next_power_of_two() as u8 * 8),
            ty => ty,
        }
    }

    /// A type, and an address with its attributes.
    fn place(&mut self, writable: bool) -> (Type, String, &'static str) {
        let attributes = if self.one_in(20) { " {volatile}" } else { "" };
        if let Some((ty, address)) = self.place_in_loop(writable).filter(|_| !self.one_in(4)) {
            return (ty, address, attributes);
        }
        if let Some(cell) =
            self.random.choice(&self.scope.cells).cloned().filter(|_| self.one_in(4))
        {
            return (cell.ty, cell.name, attributes);
        }
        let (ty, base) = (self.memory_type(), self.array(writable).base);
        let (size, near) = (ty.bytes(), self.random.u32(..REACH));
        match self.random.u8(..8) {
            0 => (ty, format!("{base} + {}", self.random.u32(..24)), " {align 1}"),
            1..=3 => {
                let index_type = self.pick(&[Type::I32, Type::I64]);
                let (value, mask) = (self.value(index_type), self.pick(&[1, 3, 15]));
                let index = temporary!(self, "and {value}, {mask}");
                (ty, format!("{base} + {size}*{index} + {}", size * near), attributes)
            }
            _ => (ty, format!("{base} + {}", size * near), attributes),
        }
    }

    /// An address that moves with an enclosing loop.
    fn place_in_loop(&mut self, writable: bool) -> Option<(Type, String)> {
        let innermost = self.scope.loops.last()?.clone();
        let this =
            if self.one_in(8) { self.random.choice(&self.scope.loops)?.clone() } else { innermost };
        let ty = if self.one_in(8) { self.memory_type() } else { this.element };
        let reach = self.pick(&[2, 4, REACH]);
        let (size, distance) = (ty.bytes(), self.random.u32(..reach));
        if let Some(cursor) = this.cursor.filter(|_| ty.bytes() <= this.element.bytes()) {
            return Some((ty, format!("{cursor} + {}", size * distance)));
        }
        let base = if self.one_in(3) { self.array(writable) } else { this.array }.base;
        let counter = this.counter?.name;
        Some(match self.one_in(8) {
            true => {
                (ty, format!("{base} - {size}*{counter} + {}", size * (MOST_TRIPS - 1 + distance)))
            }
            false => (ty, format!("{base} + {size}*{counter} + {}", size * distance)),
        })
    }

    pub(super) fn load(&mut self) {
        let (ty, address, attributes) = self.place(false);
        self.assign(ty, &format!("load.{ty} [{address}]{attributes}"));
    }

    pub(super) fn store(&mut self) {
        let (ty, address, attributes) = self.place(true);
        let value = self.operand(ty);
        self.store_value(ty, &address, value, attributes);
    }

    fn store_value(&mut self, ty: Type, address: &str, value: String, attributes: &str) {
        let value = if ty.is_float() { self.without_nan(&value, ty) } else { value };
        emit!(self, "store.{ty} [{address}], {value}{attributes}");
    }

    /// Stores what it computes from loads nearby: in a loop, a dependence through memory.
    pub(super) fn recurrence(&mut self) {
        let (ty, address, attributes) = self.place(true);
        let mut value = self.operand(ty);
        for _ in 0..self.random.usize(1..4) {
            let other = Some(self.place(false)).filter(|other| other.0 == ty);
            let (_, from, facts) = other.unwrap_or((ty, address.clone(), attributes));
            let loaded = temporary!(self, "load.{ty} [{from}]{facts}");
            let opcodes =
                if ty.is_int() { ["add", "xor", "mul"] } else { ["fadd", "fsub", "fmul"] };
            value = temporary!(self, "{}.{ty} {loaded}, {value}", self.pick(&opcodes));
        }
        self.store_value(ty, &address, value, attributes);
    }

    pub(super) fn pointer_trick(&mut self) {
        let movable = self.scope.arrays.iter().filter(|array| array.movable);
        match &Vec::from_iter(movable.map(|array| array.base.clone()))[..] {
            [a, b] if !self.one_in(3) => {
                let old = temporary!(self, "{a}");
                emit!(self, "{a} = {b}");
                emit!(self, "{b} = {old}");
            }
            _ if self.one_in(3) => self.pointer_through_memory(),
            _ => self.guarded_bad_access(),
        }
    }

    /// Writes through a pointer that has been stored and loaded again.
    fn pointer_through_memory(&mut self) {
        let (slot, base) = (self.fresh("$pointer"), self.array(true).base);
        self.text += &format!("    slot {slot}: ptr\n");
        emit!(self, "store [{slot}], {base}{}", self.pick(&["", " {volatile}"]));
        let (pointer, ty) = (temporary!(self, "load.ptr [{slot}]"), self.memory_type());
        let (value, offset) = (self.operand(ty), ty.bytes() * self.random.u32(..REACH));
        self.store_value(ty, &format!("{pointer} + {offset}"), value, "");
    }

    /// An access that would fault whenever its guard is false.
    fn guarded_bad_access(&mut self) {
        let (valid, base, ty) = (self.condition(), self.array(true).base, self.memory_type());
        let stores = self.one_in(2);
        let bad = if stores && self.one_in(2) { TABLE } else { "0" };
        let pointer = temporary!(self, "select.ptr {valid}, {base}, {bad}");
        self.under(&valid, false, |this| match stores {
            true => {
                let value = this.operand(ty);
                this.store_value(ty, &pointer, value, "");
            }
            false => this.assign(ty, &format!("load.{ty} [{pointer}]")),
        });
    }
}
