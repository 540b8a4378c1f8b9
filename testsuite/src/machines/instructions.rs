//! The instructions: what every machine needs, and a random choice of the rest.

use super::registers::FIRST_FREE;
use super::{Machine, Staging, when};

/// One entry. Its assembly is `does` itself, with braces round the operands.
fn entry(class: &str, does: &str, each: &str, more: &str) -> String {
    let is_separator = |letter: char| " ,();=".contains(letter);
    let is_operand = |word: &&str| {
        matches!(*word, "lo" | "hi" | "label")
            || word.len() == 1 && word.starts_with(char::is_alphabetic)
    };
    let operands: Vec<String> =
        does.split(is_separator).filter(is_operand).map(|name| format!("{{{name}}}")).collect();
    let mnemonic =
        does.split('(').next().and_then(|head| head.rsplit(' ').next()).unwrap_or_default();
    let rows: Vec<String> =
        each.split_terminator(',').map(|row| format!("{:?}", row.trim())).collect();
    format!(
        "    (asm: \"{mnemonic} {}\", does: \"{does}\", class: \"{class}\", each: [{}]{more}),\n",
        operands.join(", "),
        rows.join(", ")
    )
}

fn plain(class: &str, does: &str, each: &str) -> String {
    entry(class, does, each, "")
}

impl Machine {
    pub(super) fn instructions(&mut self) -> String {
        let reach = 1 << self.random.u32(4..=15);
        let (range, literal) = (format!("{}..{}", -reach, reach - 1), self.maybe(50, " | literal"));
        let specials = [
            when(self.prepared_branches, ", \"t\": \"transfer\""),
            when(self.counter, ", \"s\": \"loop\""),
        ];
        let operands = format!(
            "  operands: {{\"b\": \"general | {range}{literal}\", \"o\": \"{range}\", \"n\": \"general | literal\", \"lo\": \"lo\", \"hi\": \"hi\"{}}},\n",
            specials.concat()
        );
        let groups = [
            self.integers(),
            self.multiplier(),
            self.predicates(),
            self.memory(),
            self.floats(),
            self.transfers(),
            self.state(),
        ];
        format!("{operands}  instructions: [\n{}  ],\n", groups.concat())
    }

    fn optional(&mut self, class: &str, does: &str, each: &str) -> String {
        self.maybe(50, &plain(class, does, each))
    }

    /// Perhaps a limit of the operand `name` to a few registers, or to one.
    fn limit(&mut self, name: &str) -> String {
        let first = self.random.u32(FIRST_FREE..=8);
        let last = if self.often(50) { first } else { self.random.u32(first..self.count.min(16)) };
        self.maybe(25, &format!(", operands: {{\"{name}\": \"r{first}-r{last}\"}}"))
    }

    fn integers(&mut self) -> String {
        let (word, limit) = (self.word, self.limit("a"));
        [
            plain("alu", "d = n", ""),
            plain("alu", "d = $1(a, b)", "add, sub, and, or, xor"),
            entry("shift", "d = $1(a, b)", "shl, lshr, ashr", &limit),
            self.optional("alu", "d = $1(a, b)", "smin, smax, umin, umax"),
            self.optional("alu", "d = add(shl(a, $1), c)", "1, 2, 3"),
            self.optional("alu", &format!("d = $1.{word}(a)"), "sext.i8, sext.i16, zext.i16"),
            self.optional("shift", "d = $1(a)", "clz, popcnt"),
            self.optional("shift", "d = fshr(a, c, b)", ""),
            when(
                !self.is_narrow() && self.often(50),
                &plain("shift", "d = $1.i32(a, b)", "add, shl, lshr, ashr"),
            ),
        ]
        .concat()
    }

    fn multiplier(&mut self) -> String {
        let (result, dividend) = (self.limit("d"), self.limit("a"));
        let multiply = match self.random.u32(..8) {
            0 => String::new(),
            1 | 2 => [
                plain("multiply", "lo = mul(a, c); hi = umulhi(a, c)", ""),
                plain("multiply", "hi = $1(a, c); lo = mul(a, c)", "umulhi, smulhi"),
                entry("special", "d = a", "", ", operands: {\"a\": \"product\"}"),
            ]
            .concat(),
            _ => [
                entry("multiply", "d = mul(a, c)", "", &result),
                self.optional("multiply", "d = $1(a, c)", "umulhi, smulhi"),
                self.optional("multiply", "d = add(d, mul(a, c))", ""),
            ]
            .concat(),
        };
        multiply + &self.maybe(50, &entry("divide", "d = $1(a, c)", "sdiv, udiv", &dividend))
    }

    fn predicates(&mut self) -> String {
        let relations = if self.often(50) {
            "eq, slt, ult"
        } else {
            "eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge"
        };
        let complement = self.maybe(35, "; q = not(p)");
        let clearing = when(self.guards && self.often(60), ", clearing: \".c\"");
        let floating = "foeq.f32, folt.f32, fole.f32, foeq.f64, folt.f64, fole.f64";
        let has_select = !self.guards || self.often(40);
        [
            entry("compare", &format!("p = $1(a, b){complement}"), relations, &clearing),
            entry("float", &format!("p = $1(x, y){complement}"), floating, &clearing),
            when(!self.zero_register, &entry("compare", "p = copy.i1($1)", "0, 1", &clearing)),
            when(has_select, &plain("alu", "d = select(p, b, c)", "")),
            when(has_select && !self.zero_register, &plain("alu", "d = select(p, 1, 0)", "")),
            self.maybe(25, &plain("compare", "d = select($1(a, b), 1, 0)", "slt, ult")),
            self.optional(
                "logic",
                "r = and.i1($1(p), $2(q))",
                "copy.i1 copy.i1, not copy.i1, copy.i1 not, not not",
            ),
        ]
        .concat()
    }

    fn memory(&mut self) -> String {
        let (word, address) = (self.word, ["a", "add(a, o)", "add(a, b)"][self.random.usize(..3)]);
        let sizes = if self.is_narrow() { "i8, i16, i32" } else { "i8, i16, i32, i64" };
        let types = sizes.to_owned() + &when(self.float_file, ", f32, f64");
        let advancing = [
            entry("load", "d = load.$1(a); a = add(a, o)", &types, ", timed_as: {\"a\": \"alu\"}"),
            entry("store", "store.$1(a, v); a = add(a, o)", &types, ", timed_as: {\"a\": \"alu\"}"),
        ];
        [
            plain("load", &format!("d = load.$1({address})"), &types),
            plain("store", &format!("store.$1({address}, v)"), &types),
            self.optional("load", &format!("d = sext.$1.{word}(load.$1({address}))"), "i8, i16"),
            when(address == "a" && self.often(70), &advancing.concat()),
        ]
        .concat()
    }

    fn floats(&mut self) -> String {
        let (word, both) = (self.word, "f32, f64");
        let bitcasts =
            "i32.f32, f32.i32".to_owned() + &when(!self.is_narrow(), ", i64.f64, f64.i64");
        let literal = self.maybe(50, ", operands: {\"x\": \"float | literal\"}");
        let own_file = [
            entry("alu", "f = copy.f64(x)", "", &literal),
            self.maybe(75, &plain("special", "f = bitcast.$1(x)", &bitcasts)),
            self.maybe(70, &plain("alu", "f = select.$1(p, x, y)", both)),
        ];
        [
            when(self.float_file, &own_file.concat()),
            plain("float", "f = $1.f32(x, y)", "fadd, fsub, fmul"),
            plain("float", "f = $1.f64(x, y)", "fadd, fsub, fmul"),
            plain("float", "f = fconvert.$1(x)", "f32.f64, f64.f32"),
            plain("float", &format!("f = stof.{word}.$1(a)"), both),
            plain("float", &format!("d = ftos.$1.{word}(x)"), both),
            self.optional("float", "f = fma.$1(x, y, z)", both),
            self.optional("float", "f = $1(x)", "fneg.f32, fneg.f64, fabs.f32, fabs.f64"),
            self.maybe(70, &plain("divide", "f = fdiv.$1(x, y)", both)),
            self.maybe(70, &plain("divide", "f = fsqrt.$1(x)", both)),
        ]
        .concat()
    }

    fn transfers(&mut self) -> String {
        let has_checks = self.speculation && self.by_slot;
        let is_direct = !self.prepared_branches || has_checks || self.often(50);
        let destination = if self.prepared_branches { "t" } else { "a" };
        let prepares =
            plain("special", "t = prepare(label)", "") + &plain("special", "t = prepare(a)", "");
        let checks = plain("loop", "v = check(v, label)", "");
        [
            when(
                is_direct,
                &(plain("jump", "jump(label)", "") + &plain("call", "call(label)", "")),
            ),
            when(self.prepared_branches, &prepares),
            when(
                self.prepared_branches || self.often(70),
                &plain("jump", &format!("jump({destination})"), ""),
            ),
            plain("call", &format!("call({destination})"), ""),
            plain("call", "return()", ""),
            plain("alu", "trap()", ""),
            when(has_checks, &checks),
        ]
        .concat()
    }

    /// What sets the link, the window and the loop counters.
    fn state(&mut self) -> String {
        let link = entry("special", "d = a", "", ", operands: {\"d\": \"link\"}")
            + &entry("special", "d = a", "", ", operands: {\"a\": \"link\"}");
        let window =
            "    (asm: \"window {locals}, {outgoing}\", does: \"window()\", class: \"alu\"),\n";
        let rotation =
            plain("loop", "rotating_loop(label)", "") + &plain("alu", "reset_rotation()", "");
        [
            when(self.special_link, &link),
            when(self.window, window),
            when(
                self.counter,
                &(plain("special", "s = a", "") + &plain("loop", "loop(label)", "")),
            ),
            when(self.staging.is_some(), &rotation),
            when(self.staging == Some(Staging::Predicates), &plain("alu", "start_stages()", "")),
        ]
        .concat()
    }
}
