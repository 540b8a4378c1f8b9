//! The built-in machines, and copies of their descriptions with something changed.

use vliw::Target;

pub const BUILT_IN: [&str; 2] = ["elbrus", "itanium"];

const UNSTAGED: [(&str, &str); 2] = [("staging:", "// staging:"), ("stages:", "// stages:")];

/// A copy of the description of `base` in which each text is replaced.
pub fn edited(base: &str, edits: &[(&str, &str)]) -> Target {
    let mut text = vliw::targets::source(base).expect("the machine is built in").to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "{base}.ron no longer says `{old}`");
        text = text.replace(old, new);
    }
    Target::parse(&text, base).unwrap_or_else(|error| panic!("{error}"))
}

/// A built-in machine, or `MACHINE/VARIANT`.
pub fn named(name: &str) -> Target {
    let edits: &[(&str, &str)] = match name {
        "elbrus" | "itanium" | "embedded" => &[],
        // Loops cannot rotate.
        "elbrus/unstaged" | "itanium/unstaged" => &UNSTAGED,
        // The loop counter has four bits.
        "elbrus/narrow" => &[(r#""lsr", bits: 32"#, r#""lsr", bits: 4"#)],
        "itanium/narrow" => &[(r#""lc", bias"#, r#""lc", bits: 4, bias"#)],
        // No load can be speculated.
        "elbrus/cautious" | "itanium/cautious" => {
            &[UNSTAGED[0], UNSTAGED[1], ("speculation: (", "// speculation: (")]
        }
        // Whatever selection can expand is left for it to expand.
        "elbrus/bare" => &[
            (r#"(asm: "$1d {x}, {d}""#, "//"),
            (r#", "smulhd smulhi", "umulhd umulhi""#, ""),
            (r#""scld fshl", "scrd fshr", "scls fshl.i32", "scrs fshr.i32""#, r#""scls fshl.i32""#),
            (r#""0 i8", "1 i16", "2 i32""#, r#""2 i32""#),
            (r#", "les fole.f32", "uods funo.f32""#, ""),
            (r#", "led fole.f64", "uodd funo.f64""#, ""),
        ],
        _ => panic!("there is no machine `{name}`"),
    };
    edited(name.split('/').next().unwrap_or(name), edits)
}
