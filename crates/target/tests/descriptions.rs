//! What a user who writes a description is told, and how descriptions combine.

use vliw_ir::{MachineNames, SourceError};
use vliw_target::{Source, Target};
use vliw_targets::TEMPLATE;

/// What the template says, what a user might write instead, part of the line that must be blamed
/// if that is another, and part of the message.
const MISTAKES: [(&str, &str, &str, &str); 26] = [
    (r#"class: "multiply""#, r#"class: "multiplier""#, "", "did you mean `multiply`?"),
    (r#""d = mul(a, c)""#, r#""d = mult(a, c)""#, "", "did you mean `mul`?"),
    (r#""d = mul(a, c)""#, r#""d = mul(a)""#, "", "takes 2 operands"),
    (r#""d = mul(a, c)""#, r#""mul(a, c)""#, "", "needs 1 result name"),
    (r#""d = mul(a, c)""#, r#""d = fmul.f32(a, c)""#, "", "no register file holds `a`, an f32"),
    (r#""mul {d}, {a}, {c}""#, r#""mul {d}, {a}""#, "", "`asm` lacks `{c}`"),
    (r#""mul {d}, {a}, {c}""#, r#""mul {d}, {a}, {c}, {k}""#, "", "`{k}`, which `does` lacks"),
    ("latency: 3", "latncy: 3", "", "did you mean `latency`?"),
    ("latency: 3", "latency: 0", "", "needs `order: BySlot`"),
    (r#"units: "right""#, "units: right", "", "a string in double quotes"),
    (r#"units: "right""#, r#"units: """#, "", "no unit can issue class `multiply`"),
    ("latency: 3", r#"latency: 3, ports: {"bus": 1}"#, "", "there is no port `bus`"),
    ("word: i32,", "word: i16,", "", "there is no value `i16`"),
    ("holds: [i32],", "holds: [i32]", "constants:", "expected a comma"),
    ("holds: [i32],", "holds: [i32, f64],", r#""general": ("#, "an f64 needs a floating file"),
    ("holds: [i32],", "holds: [i32], read_ports: 1,", "d = $1(a, b)", "2 of port `general reads`"),
    (r#"preserved: "r20-r29""#, r#"reserved: "r3-r29""#, r#""general": ("#, "too few registers"),
    (r#"preserved: "r20-r29""#, r#"preserved: "r20-r39""#, "", "there is no register `r32`"),
    (r#"preserved: "r20-r29""#, r#"preserved: "r6-r29""#, "arguments:", "`r6` carries arguments"),
    (r#"arguments: "r1-r6""#, r#"arguments: "r1-r5""#, "", "an even number"),
    (r#"results: "r1-r2""#, r#"results: "r1""#, "", "a 64-bit result needs 2"),
    (r#""general | -2048..2047""#, r#""genral | -2048..2047""#, "", "did you mean `general`?"),
    (r#""general | literal""#, r#""general""#, "instructions:", "may be a `literal`"),
    (r#""return()""#, r#""trap()""#, "instructions:", "an instruction that does `return()`"),
    (
        "latency: 1, taken_penalty: 1",
        "latency: 3",
        "jump(label)",
        "`taken_penalty` or `delay_slots`",
    ),
    (
        r#"each: ["b i8", "h i16", "w i32"]"#,
        r#"each: ["b i8"]"#,
        r#""general": ("#,
        "`d = load.i32(a)`",
    ),
];

#[test]
fn typical_mistakes_name_their_line_and_cause() {
    for (right, wrong, blamed, cause) in MISTAKES {
        let broken = TEMPLATE.replacen(right, wrong, 1);
        let error = Target::parse(&broken, "mine.ron").expect_err(wrong);
        let line = broken.lines().nth(error.line as usize - 1).unwrap();
        assert!(error.message.contains(cause), "{wrong}: {error}");
        assert!(line.contains(if blamed.is_empty() { wrong } else { blamed }), "{wrong}: {error}");
    }
}

/// `base` is the template, and `self` the text itself.
fn load(text: &str, settings: &[&str]) -> Result<Target, SourceError> {
    let find = |name: &str, _: &Source| match name {
        "base" => Ok(Source::new("base.ron", TEMPLATE)),
        "self" => Ok(Source::new("own.ron", text)),
        _ => Err("there is no such file".to_owned()),
    };
    Target::load(
        Source::new("own.ron", text),
        &Vec::from_iter(settings.iter().map(|&own| own.into())),
        find,
    )
}

fn latency(target: &Target, class: &str) -> u32 {
    target.issue.classes.values().find(|own| own.name == class).unwrap().latency
}

#[test]
fn a_description_overrides_parts_of_another() {
    let text = r#"(
        extends: "base", // A comment.
        without: "mul xor",
        register_files: {"general": (registers: {"r0-r63": "x{n}"})},
        classes: {"memory": (latency: 5), "multiply": None},
        instructions: [(asm: "pop {d}, {a}", does: "d = popcnt(a)", class: "alu")],
    )"#;
    let target = load(text, &[]).unwrap();
    assert_eq!((latency(&target, "memory"), latency(&target, "alu")), (5, 1));
    assert_eq!(
        ["pop", "or", "xor", "mul"].map(|name| target.find_instr(name).is_some()),
        [true, true, false, false]
    );
    assert_eq!(
        (target.files[target.general()].registers.len(), target.issue.classes.len()),
        (64, 3)
    );

    let settings = [
        "classes.memory.latency=7",
        "classes.alu.units=a b c",
        "issue.interlocks=None",
        "issue.ports.bus=2",
    ];
    let target = load(text, &settings).unwrap();
    assert_eq!((latency(&target, "memory"), target.issue_width()), (7, 3));
    assert!(target.issue.interlocks.is_none() && target.issue.port_names == ["bus"]);
}

#[test]
fn errors_name_the_layer_that_they_stem_from() {
    let line_of = |part: &str| TEMPLATE.lines().position(|line| line.contains(part)).unwrap() + 1;
    let inherited = format!("base.ron:{}: there is no class `multiply`", line_of("d = mul("));
    for (rest, setting, start) in [
        ("classes: {\n\"alu\": (\nlatncy: 2)}", None, "own.ron:4: there is no field `latncy`"),
        ("convention: (\nlink: \"r99\")", None, "own.ron:3: there is no register `r99`"),
        ("classes: {\"multiply\": None}", None, &inherited),
        (
            "without: \"mull\"",
            None,
            "own.ron:2: the extended description has no instruction `mull`",
        ),
        ("", Some("classes.alu.latency=x"), "--set classes.alu.latency=x:1: "),
        (
            "",
            Some("classes.alo.latency=1"),
            "--set classes.alo.latency=1:1: there is no `alo` here; did",
        ),
        ("", Some("convention.link=r99"), "--set convention.link=r99:1: there is no register"),
        ("", Some("word"), "--set word:1: a setting has the form"),
    ] {
        let error = load(&format!("(extends: \"base\",\n{rest})"), setting.as_slice()).unwrap_err();
        assert!(error.to_string().starts_with(start), "{error}");
    }
    assert!(load("(extends: \"self\")", &[]).unwrap_err().message.contains("in a circle"));
    assert_eq!(load("(\nextends: \"other\")", &[]).unwrap_err().line, 2);
}

#[test]
fn a_wrong_expansion_is_shown_with_its_operands() {
    let machine = |with: &str| {
        load(
            &format!("(extends: \"base\",\nexpansions: [(does: \"d = abs(a)\", with: {with:?})])"),
            &[],
        )
        .unwrap()
    };
    assert_eq!(machine("s = ashr(a, 31); d = sub(xor(a, s), s)").test_expansions(), Ok(()));
    assert_eq!(
        machine("d = xor(a, ashr(a, 31))").test_expansions().unwrap_err().to_string(),
        "own.ron:2: this expansion of `abs.i32` is wrong: for -1 it gives 0, not 1"
    );
}

/// Leaving out any one line gives a machine or an error, never a panic.
#[test]
fn a_damaged_description_is_read_or_refused() {
    let (mut read, mut refused) = (0, 0);
    for source in [
        TEMPLATE,
        vliw_targets::source("embedded").unwrap(),
        vliw_targets::source("elbrus").unwrap(),
    ] {
        for gone in 0..source.lines().count() {
            let kept = source.lines().enumerate().filter(|line| line.0 != gone).map(|line| line.1);
            match Target::parse(&Vec::from_iter(kept).join("\n"), "damaged.ron") {
                Ok(_) => read += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(read > 50 && refused > 50, "{read} read, {refused} refused");
}
