//! Random programs that load and store neighbouring numbers, for machines with register pairs.
//!
//! The halves are swapped, carried round loops, kept across calls and used long after their loads.

use fastrand::Rng;
use std::fmt::Write;

/// The type, its size, and operations that keep small whole numbers finite.
const KINDS: [(&str, usize, [&str; 2]); 3] =
    [("f64", 8, ["fadd", "fsub"]), ("f32", 4, ["fadd", "fsub"]), ("i64", 8, ["add", "xor"])];
const RECORDS: usize = 24;

/// The text of program number `seed`.
pub fn pair_program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (ty, size, operations) = KINDS[[0, 0, 1, 2][random.usize(..4)]];
    let fields = 2 * random.usize(1..5);
    let count = fields * RECORDS;
    let (convert, bits) = match ty {
        "f64" => ("stof.f64", "x = bitcast.i64 y"),
        "f32" => ("stof.f32", "w = bitcast.i32 y\n x = sext.i64 w"),
        _ => ("copy", "x = copy y"),
    };
    let body = Body { random, ty, size, operations, fields, values: Vec::new() }.write();
    format!(
        "global a: {ty}[{count}]\nglobal b: {ty}[{count}]\nglobal c: {ty}[{count}]
noinline func same(x: {ty}) -> {ty} {{\n return x\n}}
noinline func kernel(n: i64, first: {ty}, second: {ty}) -> {ty} {{\n{body}}}
func main() -> i32 {{
 i = copy.i64 0\nfill:\n k = mul i, 37\n k = and k, 63\n y = {convert} k
 store [@a + {size}*i], y\n k = xor k, 21\n y = {convert} k\n store [@b + {size}*i], y
 i = add i, 1\n if slt i, {count} goto fill
 n = copy.i64 1\n sum = copy.i64 0\nrun:\n z = load.{ty} [@a + {size}]\n y = call @kernel(n, y, z)
 store [@c], y\n i = 0\ndigest:\n y = load.{ty} [@c + {size}*i]\n {bits}
 sum = mul sum, 31\n sum = add sum, x\n i = add i, 1\n if slt i, {count} goto digest
 y = load.{ty} [@b]\n n = mul n, 2\n n = add n, 1\n if slt n, {RECORDS} goto run
 high = lshr sum, 32\n sum = xor sum, high\n low = trunc.i32 sum\n return low\n}}\n"
    )
}

struct Body {
    random: Rng,
    ty: &'static str,
    size: usize,
    operations: [&'static str; 2],
    fields: usize,
    /// The names that can be read.
    values: Vec<String>,
}

impl Body {
    fn write(mut self) -> String {
        let mut text = String::from(" i = copy.i64 0\n");
        self.values.extend(["first".into(), "second".into()]);
        self.statements(&mut text);
        text += "again:\n";
        self.statements(&mut text);
        if self.random.bool() {
            let [first, second] = [self.any(), self.any()];
            _ = writeln!(text, " held = copy {second}\n first = copy {first}\n second = copy held");
        }
        text += " i = add i, 1 {nsw}\n if slt i, n goto again\n";
        self.statements(&mut text);
        let [a, b] = [self.any(), self.any()];
        text + &format!(" last = {} {a}, {b}\n return last\n", self.operations[0])
    }

    fn statements(&mut self, text: &mut String) {
        let calls = self.random.u8(..4) == 0;
        for _ in 0..self.random.usize(1..14) {
            _ = match self.random.u8(..10) {
                0..4 => {
                    let array = ["a", "b", "a", "b", "a", "b", "c"][self.random.usize(..7)];
                    self.addresses(array).into_iter().try_for_each(|address| {
                        writeln!(text, " {} = load.{} {address}", self.fresh(), self.ty)
                    })
                }
                4..6 => self
                    .addresses("c")
                    .into_iter()
                    .try_for_each(|address| writeln!(text, " store {address}, {}", self.any())),
                6 if calls => {
                    let argument = self.any();
                    writeln!(text, " {} = call @same({argument})", self.fresh())
                }
                _ => {
                    let (a, b) = (self.any(), self.any());
                    let operation = self.operations[self.random.usize(..2)];
                    writeln!(text, " {} = {operation} {a}, {b}", self.fresh())
                }
            };
        }
    }

    /// Two neighbouring fields of record `i`, in either order.
    fn addresses(&mut self, array: &str) -> [String; 2] {
        let (stride, low) = (self.fields * self.size, 2 * self.random.usize(..self.fields / 2));
        let fields = if self.random.u8(..4) == 0 { [low + 1, low] } else { [low, low + 1] };
        fields.map(|field| format!("[@{array}+{} + {stride}*i]", field * self.size))
    }

    fn fresh(&mut self) -> String {
        self.values.push_mut(format!("t{}", self.values.len())).clone()
    }

    /// Mostly a recent one.
    fn any(&mut self) -> String {
        let reach = if self.random.bool() { 3 } else { self.values.len() };
        let back = self.random.usize(..reach.min(self.values.len()));
        self.values[self.values.len() - 1 - back].clone()
    }
}
