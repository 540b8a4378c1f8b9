//! Functions that grow in one direction, as `.vir` text.

#[derive(Clone, Copy, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Shape {
    /// Loads, arithmetic and stores, with no branch
    LongBlock,
    /// Diamonds, calls and small loops, one after another
    ManyBlocks,
    /// Loops and conditionals, each inside the last
    DeepNest,
    /// One switch, whose cases are partly dense and partly sparse
    LargeSwitch,
    /// Values that are all loaded before a call and used after it
    ManyLive,
}

fn each(numbers: impl Iterator<Item = usize>, text: impl Fn(usize) -> String) -> String {
    numbers.map(text).collect()
}

impl Shape {
    /// A function of about `operations` operations.
    pub fn function(self, operations: usize) -> String {
        let body = match self {
            Shape::LongBlock => long_block(operations / 7),
            Shape::ManyBlocks => many_blocks(operations / 20),
            Shape::DeepNest => deep_nest(operations / 14),
            Shape::LargeSwitch => large_switch(operations / 5),
            Shape::ManyLive => many_live(operations / 4),
        };
        format!("func f(a: ptr, b: ptr, x: word) -> word {{\n{body}return x\n}}\n")
    }
}

fn long_block(count: usize) -> String {
    each(0..count, |i| {
        format!(
            "t = load.word [a + {at}]\nx = add x, t\nu = lshr x, {shift}\nx = xor x, u\n\
             store [b + {at}], x\n",
            at = 8 * i,
            shift = 1 + i % 13
        )
    })
}

fn many_blocks(count: usize) -> String {
    each(0..count, |i| {
        let effect = if i % 2 == 0 { "store [b], x" } else { "call @g(x)" };
        format!(
            "t = load.word [a + {at}]\nif slt t, x goto else{i}\nx = add x, t\n{effect}\ngoto join{i}\n\
             else{i}:\nx = xor x, {i}\njoin{i}:\nn = and x, 7\n\
             loop{i}:\nt = load.word [b + 8*n]\nx = add x, t\nn = sub n, 1\nif sge n, 0 goto loop{i}\n",
            at = 8 * i
        )
    })
}

/// No level has a value of its own that lives through those inside it, as the live sets alone would
/// then be quadratic.
fn deep_nest(depth: usize) -> String {
    let open = |i| {
        format!(
            "loop{i}:\nt = load.word [a]\nx = add x, t\nif eq x, {i} goto end{i}\nstore [b], x\n"
        )
    };
    let close = |i| {
        format!(
            "end{i}:\nt = load.word [b + 8]\nx = xor x, t\nstore [a], x\nif slt x, {i} goto loop{i}\n"
        )
    };
    each(0..depth, open) + &each((0..depth).rev(), close)
}

fn large_switch(cases: usize) -> String {
    let key = |i: usize| if i < cases / 2 { i } else { 97 * i };
    let table = each(0..cases, |i| format!(", {} -> case{i}", key(i)));
    let arms = each(0..cases, |i| {
        format!(
            "case{i}:\nt = load.word [a + {}]\nx = xor t, {i}\nstore [b], x\ngoto done\n",
            8 * i
        )
    });
    format!("switch x, done{table}\n{arms}done:\n")
}

fn many_live(count: usize) -> String {
    let loads = each(0..count, |i| format!("t{i} = load.word [a + {}]\n", 8 * i));
    let uses = each(0..count, |i| format!("x = add x, t{i}\nx = xor x, {i}\n"));
    format!("{loads}call @g(x)\n{uses}")
}
