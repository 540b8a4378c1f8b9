mod descriptions;

use vliw_ir::{MachineNames, Opcode, Operand, Type};
use vliw_target::{ClassId, Request, Target, Use, Wide};

fn load(name: &str) -> Target {
    Target::parse(vliw_targets::source(name).unwrap(), name).unwrap()
}

fn class(target: &Target, name: &str) -> ClassId {
    target.issue.classes.iter().find(|(_, class)| class.name == name).unwrap().0
}

fn request(target: &Target, name: &str) -> Request {
    let class = class(target, name);
    Request { class, ports: target.issue.classes[class].ports, literals: Default::default() }
}

fn fits(target: &Target, classes: &str) -> bool {
    let mut wide = Wide::default();
    classes.split(' ').all(|name| wide.add(&target.issue, &request(target, name), None, (0, 0)))
}

#[test]
fn bundles_limit_a_cycle() {
    let target = load("itanium");
    for yes in [
        "alu alu alu alu alu alu",
        "float_load float_load float float_store loop",
        "load load store store float float",
        "field extend alu alu alu branch",
        "long alu alu extend",
        "alu alu alu branch branch",
    ] {
        assert!(fits(&target, yes), "{yes}");
    }
    for no in [
        "alu alu alu alu alu alu branch",
        "load load load",
        "field field",
        "getf getf",
        "setf store store",
        "float float float",
        "extend extend long",
        "loop last_branch",
    ] {
        assert!(!fits(&target, no), "{no}");
    }
}

#[test]
fn slot_order_is_kept() {
    let target = load("itanium");
    let mut wide = Wide::default();
    assert!(wide.add(&target.issue, &request(&target, "field"), None, (0, 0)));
    assert!(wide.add(&target.issue, &request(&target, "load"), None, (1, 0)));
    assert!(wide.slot(0) < wide.slot(1));
    assert!(wide.add(&target.issue, &request(&target, "branch"), None, (3, 0)));
    assert!(!wide.add(&target.issue, &request(&target, "alu"), None, (4, 0)));
}

#[test]
fn channels_and_forbidden_pairs_limit_a_cycle() {
    let target = load("elbrus");
    for yes in ["load load load load", "load load store", "store store", "float float alu load"] {
        assert!(fits(&target, yes), "{yes}");
    }
    for no in ["load load load store", "store store load", "divide_word divide_long"] {
        assert!(!fits(&target, no), "{no}");
    }
}

#[test]
fn equal_literals_share_a_slot() {
    let target = load("elbrus");
    let mut wide = Wide::default();
    let mut add = |number| {
        let literals = [(Operand::int(Type::I64, number), 2)].into();
        wide.add(&target.issue, &Request { literals, ..request(&target, "alu") }, None, (0, 0))
    };
    assert_eq!([add(1 << 40), add(1 << 41), add(1 << 40), add(1 << 42)], [true, true, true, false]);
}

#[test]
fn latency_depends_on_consumer_operand_and_cluster() {
    let target = load("elbrus");
    let latency = |from, to, used_as, crosses| {
        target.issue.latency(class(&target, from), class(&target, to), used_as, crosses)
    };
    assert_eq!(latency("alu", "alu", Use::Plain, false), 1);
    assert_eq!(latency("alu", "alu", Use::Plain, true), 2);
    assert_eq!(latency("alu", "store", Use::Data, true), 1);
    assert_eq!(latency("float", "float", Use::Plain, false), 4);
    assert_eq!(latency("float", "alu", Use::Plain, false), 6);
    assert_eq!(latency("compare", "transfer", Use::Guard, true), 3);
    assert_eq!(load("itanium").estimate(Opcode::Mul, Type::I64).latency, 14);
}

#[test]
fn saved_forms_of_a_file_read_the_same() {
    let source = vliw_targets::source("itanium").unwrap();
    let saved = format!("\u{feff}// Итаниум\n{source}").replace('\n', "\r\n").replace("  ", "\t");
    let (clean, saved) = (load("itanium"), Target::parse(&saved, "saved.ron").unwrap());
    assert_eq!(clean.instrs.len(), saved.instrs.len());
    assert_eq!(clean.find_instr("shladd"), saved.find_instr("shladd"));
}

#[test]
fn mistakes_name_their_line_and_cause() {
    let source = vliw_targets::source("itanium").unwrap();
    for (right, wrong, cause) in [
        (
            r#"class: "multimedia", junk"#,
            r#"class: "multimdia", junk"#,
            "did you mean `multimedia`",
        ),
        (r#""d = popcnt(a)""#, r#""d = popcount(a)""#, "did you mean `popcnt`"),
        (r#""d = bswap(a)""#, r#""d = bswap(a, b)""#, "takes 1 operands"),
        (r#""d = bswap(a)""#, r#""d = fneg(a)""#, "needs other types"),
        (r#""popcnt {d} = {a}""#, r#""popcnt {d}""#, "lacks `{a}`"),
        (r#"reserved: "r1 r4-r7 r13""#, r#"reserved: "r1 r7-r4""#, "is not a range"),
        (r#"stack_pointer: "r12""#, r#"stack_pointer: "f12""#, "wrong file"),
        (r#"(units: "f0-f1", latency: 4)"#, r#"(units: "f0-f2", latency: 4)"#, "no unit `f2`"),
        (r#"(units: "f0-f1", latency: 4)"#, r#"(units: "f0-f1", latncy: 4)"#, "latncy"),
        (r#"{"load": 1}"#, r#"{"load": 3}"#, "2 of port `load` at most"),
        (r#""mlx": "ML""#, r#""mlx": "MX""#, "no slot `X`"),
        (r#"ftos.f80.i64(q))"#, r#"ftos.f80.i64(w))"#, "`w` is read before"),
    ] {
        let broken = source.replacen(right, wrong, 1);
        let error = Target::parse(&broken, "mine.ron").unwrap_err();
        let line = broken.lines().position(|line| line.contains(wrong)).unwrap() as u32 + 1;
        assert!(error.message.contains(cause), "{error}");
        assert!((line - 3..=line).contains(&error.line), "{error} is not at line {line}");
    }
}
