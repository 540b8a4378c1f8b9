use crate::{assert_refused, read};
use strum::IntoEnumIterator;
use vliw_ir::{
    EntityRef, FileId, Flags, InstrId, MachineNames, Opcode, Reg, Type, parse, print,
    print_function, verify,
};

const WRITTEN: &str = include_str!("files/written.vir");
const MACHINE: &str = include_str!("files/machine.vir");

struct Toy;

const INSTRUCTIONS: [&str; 3] = ["add.x", "ld", "br"];
const REGISTERS: [&str; 4] = ["r0", "r1", "r2", "r3"];

impl MachineNames for Toy {
    fn instr_name(&self, instr: InstrId) -> &str {
        INSTRUCTIONS[instr.index()]
    }

    fn find_instr(&self, name: &str) -> Option<InstrId> {
        INSTRUCTIONS.iter().position(|&known| known == name).map(InstrId::new)
    }

    fn file_name(&self, _: FileId) -> &str {
        "general"
    }

    fn find_file(&self, name: &str) -> Option<FileId> {
        (name == "general").then(FileId::default)
    }

    fn reg_name(&self, reg: Reg) -> &str {
        REGISTERS[reg.index()]
    }

    fn find_reg(&self, name: &str) -> Option<(Reg, FileId, Type)> {
        let index = REGISTERS.iter().position(|&known| known == name)?;
        Some((Reg::new(index), FileId::default(), Type::I64))
    }
}

#[test]
fn machine_code_prints_as_it_was_read() {
    let module = parse(MACHINE, "m.vir", Type::I64, Some(&Toy)).unwrap();
    verify(&module).unwrap();
    assert_eq!(print(&module, Some(&Toy)), MACHINE);
}

#[test]
fn short_forms_survive_printing() {
    let module = read(WRITTEN).unwrap();
    let text = print(&module, None);
    let again = read(&text).unwrap();
    assert_eq!(print(&again, None), text);
    for (a, b) in module.functions.iter().zip(&again.functions) {
        assert_eq!(a.values, b.values);
        assert!(a.ops().map(|op| op.line).eq(b.ops().map(|op| op.line)));
    }
    let mixed = &again.globals[4];
    assert_eq!((mixed.size, mixed.align), (13, 16));
    assert_eq!(mixed.bytes, [1, b'a', 0x34, 0x12, 0, 0, 0, 0, 0, 0, 4, 0x40, 0xff]);
}

#[test]
fn types_and_addresses_are_worked_out() {
    let module = read(
        "func f(p: ptr, n: i32) -> f32 {
            i = 0
        loop:
            x = load [p + 4*i - 8]
            i = add i, 1
            if slt i, n goto loop
            return x
        }",
    );
    let module = module.unwrap();
    let expected = "\
func @f(v0: i64, v1: i32) -> f32 {
    v2 = copy.i32 0
    goto block1
block1:
    v4 = sext.i64 v2
    v5 = shl.i64 v4, 2
    v6 = add.ptr v0, v5
    v7 = add.ptr v6, -8
    v3 = load.f32 [v7]
    v2 = add.i32 v2, 1
    v8 = slt.i32 v2, v1
    if v8 goto block1
    return v3
}
";
    assert_eq!(print_function(&module, &module.functions[0], None), expected);
}

#[test]
fn only_a_variable_that_always_holds_an_address_is_a_pointer() {
    let text = "func f(p: ptr, n: i64) {
        q = p\n q = add q, 8\n x = p\n x = sub x, q\n y = add x, p\n z = add n, p\n }";
    let module = read(text).unwrap();
    let adds = module.functions[0].ops().filter(|op| op.opcode == Opcode::Add);
    let flags = Vec::from_iter(adds.map(|op| op.flags.contains(Flags::POINTER)));
    assert_eq!(flags, [true, false, false]);
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let odd = format!("\u{feff}{}", WRITTEN.replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(print(&read(&odd).unwrap(), None), print(&read(WRITTEN).unwrap(), None));
}

#[test]
fn mistakes_are_named_with_their_line() {
    assert_refused(&[
        (MACHINE, "5: this is machine code"),
        ("func f() -> i32 {\n return x\n}", "2: `x` is never assigned"),
        ("func f() {\n goto nowhere\n}", "2: there is no label `nowhere`"),
        ("func f() {\n x = ad 1, 2\n}", "2: there is no operation `ad`"),
        ("func f() {\n x: i8 = 256\n}", "2: 256 does not fit in i8"),
        ("func f(p: ptr) {\n x = load [p]\n}", "2: the type of `x` is unknown"),
        ("func f() -> i32 {\n x = 1\n}", "3: the function ends without returning"),
        ("func f() {\n x = 1\n", "2: expected `}`, found the end of the file"),
        ("func f() {\n v4000000000 = 1\n}", "1: the file skips more than"),
        ("func f() {}\nglobal f: i8", "2: `f` is defined twice"),
        ("global g: i8[1] = 1, 2", "1: 2 bytes do not fit"),
        ("global g = zero 4000000000, 1", "1: the file skips more than"),
        ("const s = \"open", "1: the string has no closing quote"),
        ("pointer i32", "1: the file has i32 pointers, not i64"),
    ]);
}

#[test]
fn damaged_files_give_errors_or_sound_modules() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let text = if random.bool() { WRITTEN } else { MACHINE };
        let mut words = Vec::from_iter(text.split_inclusive([' ', '\n', ',', '(', ':', '.']));
        for _ in 0..random.usize(1..3) {
            let (a, b) = (random.usize(..words.len()), random.usize(..words.len()));
            words[a] = if random.bool() { "" } else { words[b] };
        }
        let Ok(module) = parse(&words.concat(), "t.vir", Type::I64, Some(&Toy)) else { continue };
        if verify(&module).is_ok() {
            let text = print(&module, Some(&Toy));
            let again = parse(&text, "t.vir", Type::I64, Some(&Toy)).expect(&text);
            assert_eq!(print(&again, Some(&Toy)), text);
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

#[test]
fn the_manual_has_sound_examples_and_names_every_operation() {
    let manual = include_str!("../../../docs/ir.md");
    for example in manual.split("```").skip(1).step_by(2) {
        read(&example.replace("{ ... }", "{ trap }")).unwrap();
    }
    for name in Opcode::iter().map(Opcode::name) {
        let is_named = [format!("`{name}`"), format!("`{name} "), format!("= {name}")];
        assert!(is_named.iter().any(|form| manual.contains(form)), "{name}");
    }
}
