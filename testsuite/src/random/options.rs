//! Compiler options to go with each random program.

use fastrand::Rng;

/// Each option, the percentage of seeds that set it, and the values that they choose from.
const CHOICES: &[(&str, u32, &[&str])] = &[
    ("order", 65, &["before", "after", "before", "after", "integrated"]),
    ("allocator", 30, &["chaitin", "pbqp"]),
    ("spill", 40, &["everywhere", "local", "region", "split"]),
    ("liveness", 25, &["first-def-exact", "first-def", "plain"]),
    ("if-convert", 15, &["off"]),
    ("pipeline", 15, &["off"]),
    ("global-schedule", 15, &["off"]),
    ("registers", 35, &["general=8", "general=12", "general=16", "general=32"]),
    ("registers", 25, &["float=6", "float=10", "float=24"]),
    ("registers", 25, &["predicate=4", "predicate=8"]),
];

/// The options of seed number `seed`, as `name=value` pairs separated by spaces.
pub fn options(seed: u64) -> String {
    // The program's own generator starts from `seed`.
    let mut random = Rng::with_seed(!seed);
    let draw = |&(name, percentage, values): &(&str, u32, &[&str])| {
        let value = values[random.usize(..values.len())];
        (random.u32(..100) < percentage).then(|| format!("{name}={value}"))
    };
    CHOICES.iter().filter_map(draw).collect::<Vec<_>>().join(" ")
}
