//! The runtime library, run by the interpreter and held against the evaluator and Rust's own.

use crate::read;
use fastrand::Rng;
use vliw_ir::eval::{Datum, evaluate};
use vliw_ir::{Module, Opcode, Type, link_runtime, print_function, runtime, verify};
use vliw_sim::{RunOptions, interpret};

const POINTERS: [Type; 2] = [Type::I32, Type::I64];

fn linked(text: &str, pointer: Type) -> Module {
    let mut module = read(text, pointer);
    link_runtime(&mut module, &[]);
    verify(&module).unwrap();
    module
}

fn options(args: &[i64], stdin: &[u8]) -> RunOptions {
    RunOptions { memory_limit: 1 << 16, stdin: stdin.to_vec(), ..RunOptions::call("f", args) }
}

#[test]
fn each_routine_reads_the_same_alone_as_in_the_whole_library() {
    for whole in POINTERS.map(runtime) {
        verify(&whole).unwrap();
        for function in &whole.functions {
            let (name, mut part) = (whole.name(function.symbol), Module::new(whole.pointer));
            link_runtime(&mut part, &[name]);
            let alone = part.function(name).unwrap();
            assert_eq!(print_function(&part, alone, None), print_function(&whole, function, None));
            assert!(alone.ops().map(|op| op.line).eq(function.ops().map(|op| op.line)));
        }
    }
}

#[test]
fn only_what_is_missing_is_linked() {
    let text = "func strlen(p: ptr) -> i64 { return 2 }\nprivate func stpcpy() {}
        global last: ptr[] = @strcat, @errno";
    let module = linked(text, Type::I64);
    let names = Vec::from_iter(module.functions.iter().map(|f| module.name(f.symbol)));
    assert_eq!(names, ["strlen", "stpcpy.1", "stpcpy", "strcat"]);
    assert_eq!(module.functions[0].source, "t.vir");
    assert_eq!(module.name(module.globals[1].symbol), "last");
}

/// Bits with long runs of ones and zeros; floats also favour extreme and similar exponents.
fn awkward(random: &mut Rng, ty: Type) -> u64 {
    let bits = match random.u8(..5) {
        0 => random.i64(-2..3) as u64,
        1 => random.u64(..) << random.u32(..64),
        2 => (random.i64(..) >> random.u32(..64)) as u64,
        3 => (1u64 << random.u32(..64)).wrapping_add_signed(random.i64(-1..2)),
        _ => random.u64(..),
    };
    if ty.is_int() {
        return bits & ty.mask();
    }
    let (width, top) = if ty == Type::F32 { (23, 255) } else { (52, 2047) };
    let exponent = match random.u8(..8) {
        0 => random.u64(..2),
        1 => top - random.u64(..2),
        2 => top / 4 - width + random.u64(..2 * width),
        3 | 4 => top / 2 - width + random.u64(..2 * width),
        _ => random.u64(..=top),
    };
    (random.u64(..2) << (ty.bits() - 1)) | exponent << width | bits & ((1 << width) - 1)
}

fn check_arithmetic(opcode: Opcode, ty: Type, cases: usize) {
    let arity = opcode.arity().unwrap();
    let text = format!(
        "func f() {{
            slot data: {ty}[3]
        next:
            got: word = call @fread($data, sizeof({ty}), 3, 1)
            if eq got, 0: return
            a = load.{ty} [$data]
            b = load.{ty} [$data + sizeof({ty})]
            c = load.{ty} [$data + 2*sizeof({ty})]
            result: {ty} = call @__vliw_{}_{ty}({})
            store [$data], result
            call @fwrite($data, sizeof({ty}), 1, 2)
            goto next
        }}",
        opcode.name(),
        ["a", "b", "c"][..arity].join(", ")
    );
    let (mut random, size) = (Rng::with_seed(7), ty.bytes() as usize);
    let (mut inputs, mut expected) = (Vec::new(), Vec::new());
    while expected.len() < cases {
        let mut args = [0; 3].map(|_| Datum::typed(ty, awkward(&mut random, ty)));
        if opcode == Opcode::Fma && random.bool() {
            let product = evaluate(Opcode::FMul, ty, ty, &args[..2]).unwrap().bits;
            args[2].bits = product ^ 1 << (ty.bits() - 1) ^ random.u64(..2);
        }
        if let Ok(result) = evaluate(opcode, ty, ty, &args[..arity]) {
            inputs
                .extend(args.iter().flat_map(|arg| arg.bits.to_le_bytes().into_iter().take(size)));
            expected.push((args.map(|arg| arg.bits), result.bits));
        }
    }
    let options = RunOptions { memory_limit: 1 << 24, ..options(&[], &inputs) };
    let output = interpret(&linked(&text, Type::I64), &options).unwrap().stdout;
    assert_eq!(output.len(), cases * size);
    for (found, (args, bits)) in output.chunks(size).zip(expected) {
        assert_eq!(found, &bits.to_le_bytes()[..size], "{opcode:?}.{ty} of {args:x?}");
    }
}

#[test]
fn integer_arithmetic_agrees_with_the_evaluator() {
    for opcode in [Opcode::Mul, Opcode::SDiv, Opcode::UDiv, Opcode::SRem, Opcode::URem] {
        [Type::I32, Type::I64].into_iter().for_each(|ty| check_arithmetic(opcode, ty, 3000));
    }
}

#[test]
fn floating_arithmetic_is_correctly_rounded() {
    for opcode in [Opcode::FDiv, Opcode::FSqrt, Opcode::Fma] {
        [Type::F32, Type::F64].into_iter().for_each(|ty| check_arithmetic(opcode, ty, 20_000));
    }
}

const BUFFER: usize = 96;

/// A program that calls `callee` with `args`, in which `a` and `b` point into a buffer that comes
/// from stdin and goes to stdout.
fn on_buffer(callee: &str, args: &str, result: &str, pointer: Type) -> Module {
    let relative = if result == "ptr" { "if eq r, 0: return -1\n r = sub r, @buffer" } else { "" };
    let text = format!(
        "global buffer: i8[{BUFFER}] align 8
        func by_first_byte(a: ptr, b: ptr) -> i32 {{
            order = call @memcmp(a, b, 1)
            return order
        }}
        func f(i: word, j: word, n: word, c: i32) -> {result} {{
            call @fread(@buffer, 1, {BUFFER}, 1)
            a = add @buffer, i
            b = add @buffer, j
            r: {result} = 0
            {} call @{callee}({args})
            call @fwrite(@buffer, 1, {BUFFER}, 2)
            {relative}
            return r
        }}",
        if callee == "qsort" { "" } else { "r =" }
    );
    linked(&text, pointer)
}

/// The arguments of one call: two offsets in the buffer, a count and a byte.
#[derive(Clone, Copy, Debug)]
struct Case {
    a: usize,
    b: usize,
    n: usize,
    c: u8,
}

/// Gives the result of a call, or for an `i32` its sign, and changes the buffer as the call does.
type Model = fn(&mut [u8], Case) -> i64;

fn string(buffer: &[u8], at: usize) -> Vec<u8> {
    buffer[at..].iter().copied().take_while(|&byte| byte != 0).collect()
}

fn prefix(buffer: &[u8], at: usize, most: usize) -> Vec<u8> {
    string(buffer, at).into_iter().take(most).collect()
}

fn found(at: usize, position: Option<usize>) -> i64 {
    position.map_or(-1, |position| (at + position) as i64)
}

fn put(buffer: &mut [u8], at: usize, parts: &[&[u8]]) -> i64 {
    let bytes = parts.concat();
    buffer[at..at + bytes.len()].copy_from_slice(&bytes);
    at as i64
}

fn span(m: &[u8], k: Case, inside: bool) -> usize {
    string(m, k.a).iter().take_while(|byte| string(m, k.b).contains(byte) == inside).count()
}

#[rustfmt::skip]
const MODELS: [(&str, &str, &str, Model); 20] = [
    ("memcpy", "a, b, n", "ptr", |m, k| { m.copy_within(k.b..k.b + k.n, k.a); k.a as i64 }),
    ("memmove", "a, b, n", "ptr", |m, k| { m.copy_within(k.b..k.b + k.n, k.a); k.a as i64 }),
    ("memset", "a, c, n", "ptr", |m, k| put(m, k.a, &[&vec![k.c; k.n]])),
    ("memcmp", "a, b, n", "i32", |m, k| m[k.a..][..k.n].cmp(&m[k.b..][..k.n]) as i64),
    ("memchr", "a, c, n", "ptr", |m, k| found(k.a, m[k.a..][..k.n].iter().position(|&x| x == k.c))),
    ("strlen", "a", "word", |m, k| string(m, k.a).len() as i64),
    ("strnlen", "a, n", "word", |m, k| prefix(m, k.a, k.n).len() as i64),
    ("strcpy", "a, b", "ptr", |m, k| put(m, k.a, &[&string(m, k.b), &[0]])),
    ("strncpy", "a, b, n", "ptr", |m, k| { m[k.a..][..k.n].fill(0); put(m, k.a, &[&prefix(m, k.b, k.n)]) }),
    ("strcat", "a, b", "ptr", |m, k| put(m, k.a, &[&string(m, k.a), &string(m, k.b), &[0]])),
    ("strncat", "a, b, n", "ptr", |m, k| put(m, k.a, &[&string(m, k.a), &prefix(m, k.b, k.n), &[0]])),
    ("strcmp", "a, b", "i32", |m, k| string(m, k.a).cmp(&string(m, k.b)) as i64),
    ("strncmp", "a, b, n", "i32", |m, k| prefix(m, k.a, k.n).cmp(&prefix(m, k.b, k.n)) as i64),
    ("strcasecmp", "a, b", "i32", |m, k| string(m, k.a).to_ascii_lowercase().cmp(&string(m, k.b).to_ascii_lowercase()) as i64),
    ("strchr", "a, c", "ptr", |m, k| found(k.a, string(m, k.a).iter().chain(&[0]).position(|&x| x == k.c))),
    ("strrchr", "a, c", "ptr", |m, k| found(k.a, m[k.a..=k.a + string(m, k.a).len()].iter().rposition(|&x| x == k.c))),
    ("strstr", "a, b", "ptr", |m, k| found(k.a, (0..=string(m, k.a).len()).position(|at| m[k.a + at..].starts_with(&string(m, k.b))))),
    ("strspn", "a, b", "word", |m, k| span(m, k, true) as i64),
    ("strpbrk", "a, b", "ptr", |m, k| found(k.a, Some(span(m, k, false)).filter(|&at| m[k.a + at] != 0))),
    ("qsort", "a, n, 1, @by_first_byte", "word", |m, k| { m[k.a..][..k.n].sort(); 0 }),
];

#[test]
fn memory_and_string_functions_agree_with_models() {
    let mut random = Rng::with_seed(3);
    for (name, args, result, model) in MODELS {
        for module in POINTERS.map(|pointer| on_buffer(name, args, result, pointer)) {
            for _ in 0..200 {
                let common = random.usize(2..20);
                let byte =
                    |random: &mut Rng| *b"\0Ab\xff".get(random.usize(..common)).unwrap_or(&b'a');
                let mut buffer = Vec::from_iter((0..BUFFER).map(|_| byte(&mut random)));
                (buffer[20], buffer[BUFFER - 12]) = (0, 0);
                let step = 1 << random.u32(..4);
                let far = if name == "memmove" { 0 } else { 56 };
                let (a, b) =
                    (random.usize(..17) / step * step, far + random.usize(..17) / step * step);
                let case = Case { a, b, n: random.usize(..=24), c: byte(&mut random) };
                let numbers = [a, b, case.n, case.c.into()].map(|number| number as i64);
                let outcome = interpret(&module, &options(&numbers, &buffer)).unwrap();
                let found = if result == "i32" { outcome.result.signum() } else { outcome.result };
                let expected = model(&mut buffer, case);
                assert_eq!((found, outcome.stdout), (expected, buffer), "{name} {case:?}");
            }
        }
    }
}

#[test]
fn bsearch_finds_exactly_the_keys_that_are_there() {
    let module = on_buffer("bsearch", "a, b, n, 2, @by_first_byte", "ptr", Type::I64);
    let buffer = Vec::from_iter(0..BUFFER as u8);
    for (key, count) in (0..40).flat_map(|key| (0..12).map(move |count| (key, count))) {
        let is_there = key % 2 == 0 && (8..8 + 2 * count).contains(&key);
        let outcome = interpret(&module, &options(&[key, 8, count, 0], &buffer)).unwrap();
        assert_eq!(outcome.result, if is_there { key } else { -1 });
    }
}

#[test]
fn strtok_yields_each_word_once() {
    let text = r#"global text = c", ab,c  d"
    const separators = c" ,"
    func f() {
        token: ptr = call @strdup(@text)
    next:
        token = call @strtok(token, @separators)
        if eq token, 0: return
        call @puts(token)
        token = 0
        goto next
    }"#;
    assert_eq!(
        interpret(&linked(text, Type::I32), &options(&[], &[])).unwrap().stdout,
        b"ab\nc\nd\n"
    );
}

#[test]
fn character_classes_are_those_of_ascii() {
    type Class = fn(&u8) -> bool;
    let classes: [(&str, Class); 12] = [
        ("isalnum", u8::is_ascii_alphanumeric),
        ("isalpha", u8::is_ascii_alphabetic),
        ("isblank", |c| b" \t".contains(c)),
        ("iscntrl", u8::is_ascii_control),
        ("isdigit", u8::is_ascii_digit),
        ("isgraph", u8::is_ascii_graphic),
        ("islower", u8::is_ascii_lowercase),
        ("isprint", |c| (b' '..=b'~').contains(c)),
        ("ispunct", u8::is_ascii_punctuation),
        ("isspace", |c| b" \t\n\x0b\x0c\r".contains(c)),
        ("isupper", u8::is_ascii_uppercase),
        ("isxdigit", u8::is_ascii_hexdigit),
    ];
    let mut module = Module::new(Type::I64);
    link_runtime(&mut module, &classes.map(|class| class.0));
    link_runtime(&mut module, &["tolower", "toupper"]);
    for c in -1..256 {
        let call = |name: &str| {
            interpret(&module, &RunOptions { entry: name.into(), ..options(&[c], &[]) })
                .unwrap()
                .result
        };
        classes
            .iter()
            .for_each(|(name, has)| assert_eq!(call(name), has(&(c as u8)).into(), "{name}"));
        assert_eq!(call("toupper") as u8, (c as u8).to_ascii_uppercase());
    }
}
