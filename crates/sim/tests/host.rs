use crate::{fault, run, run_with};
use vliw_sim::RunOptions;

fn printed(format: &str, setup: &str, args: &str) -> String {
    let text = format!(
        "const format = c\"{format}\"\nconst word = c\"word\"
        func main() {{\n {setup}\n call @printf(@format, ..., {args})\n }}"
    );
    String::from_utf8(run(&text).stdout).unwrap()
}

#[test]
fn printf_follows_c() {
    let integers = "-5:i32, 42:i32, 255:i32, 300:i32, -1:i64, 8:i32, 0:i32, -4:i32, 7:i32";
    assert_eq!(
        printed("%d|%+05d|%#x|%hhu|%llu|%#o|%.0d|%*d|%%", "", integers),
        "-5|+0042|0xff|44|18446744073709551615|010||7   |%"
    );
    assert_eq!(
        printed("%f|%8.2e|%g|%g|%a|%.0f|%F", "", "1.5, 12345.678, 1e-5, 100000.0, 3.0, 2.5, -inf"),
        "1.500000|1.23e+04|1e-05|100000|0x1.8p+1|2|-INF"
    );
    assert_eq!(printed("%6s|%-4.2s|%c|%p", "", "@word, @word, 'x':i32, 0"), "  word|wo  |x|(nil)");
}

#[test]
fn vsnprintf_reads_a_list_and_cuts_its_output() {
    let text = r#"
    const format = c"%d %.1f %lld"
    func show(format: ptr, ...) -> i32 {
        slot buffer: i8[9]
        list = vastart
        length = call @vsnprintf($buffer, 9, format, list)
        call @fputs($buffer, 2)
        return length
    }
    func main() -> i32 {
        length = call @show(@format, ..., 1:i32, 2.5, 123456789012:i64)
        call @exit(length)
        trap
    }"#;
    let outcome = run(text);
    assert_eq!((outcome.result, &outcome.stdout[..]), (18, &b"1 2.5 12"[..]));
}

#[test]
fn numbers_are_read_as_far_as_they_go() {
    let read = |input: &str, call: &str, conversion: &str| {
        let text = format!(
            "const text = c\"{input}\"\nconst format = c\"{conversion} [%s] %d\"\nglobal errno: i32
            func main() {{
                slot end: ptr
                {call}
                rest = load.ptr [$end]
                error = load.i32 [@errno]
                call @printf(@format, ..., x, rest, error)
            }}"
        );
        String::from_utf8(run(&text).stdout).unwrap()
    };
    let integer = |input| read(input, "x: i64 = call @strtoll(@text, $end, 0:i32)", "%lld");
    let double = |input| read(input, "x: f64 = call @strtod(@text, $end)", "%g");
    assert_eq!(integer(" -0x1Fg"), "-31 [g] 0");
    assert_eq!(integer("0178"), "15 [8] 0");
    assert_eq!(integer("0xz"), "0 [xz] 0");
    assert_eq!(integer(" +"), "0 [ +] 0");
    assert_eq!(integer("-99999999999999999999"), "-9223372036854775808 [] 34");
    assert_eq!(double("-1.5e2e"), "-150 [e] 0");
    assert_eq!(double("1.e+"), "1 [e+] 0");
    assert_eq!(double("0x.8P1!"), "1 [!] 0");
    assert_eq!(double("0x10"), "16 [] 0");
    assert_eq!(double(".e1"), "0 [.e1] 0");
    assert_eq!(double("INFinite"), "inf [inite] 0");
    assert_eq!(double("1e99999999999999999999"), "inf [] 34");
}

#[test]
fn libm_has_both_precisions() {
    let setup = "a: f64 = call @pow(2.0, 10.0)\n b: f32 = call @floorf(-1.5:f32)\n c = fconvert b";
    assert_eq!(printed("%g %g", setup, "a, c"), "1024 -2");
}

#[test]
fn the_heap_keeps_contents_reuses_blocks_and_runs_out() {
    let setup = "a: ptr = call @malloc(10)
        store [a + 4], 77:i32
        b: ptr = call @realloc(a, 1000)
        kept = load.i32 [b + 4]
        c: ptr = call @calloc(2, 5)
        cleared = load.i32 [c + 4]
        moved = sub c, a
        d: ptr = call @aligned_alloc(4096, 1)
        low = and d, 4095
        none: ptr = call @malloc(0x7fffffff)";
    let text = printed("%d %d %ld %ld %p", setup, "kept, cleared, moved, low, none");
    assert_eq!(text, "77 0 0 0 (nil)");
}

#[test]
fn input_comes_from_the_options_and_no_file_opens() {
    let text = r#"const path = c"Cargo.toml"
    const mode = c"r"
    func main() -> ptr {
        slot line: i8[8]
        first: i32 = call @getchar()
        call @fputc(first, 3)
    next:
        got: ptr = call @fgets($line, 8:i32, 1)
        if ne got, 0: call @puts($line)
        if ne got, 0 goto next
        file = call @fopen(@path, @mode)
        return file
    }"#;
    let options = RunOptions { stdin: b"!ab\n0123456789".to_vec(), ..Default::default() };
    let outcome = run_with(text, &options).unwrap();
    assert_eq!(outcome.stdout, b"ab\n\n0123456\n789\n");
    assert_eq!((outcome.result, &outcome.stderr[..]), (0, &b"!"[..]));
}

#[test]
fn misuse_is_a_fault() {
    let data = "const d = c\"%d\"\nconst wide = c\"%999999999d\"";
    for (body, message) in [
        ("p: ptr = call @malloc(1)\ncall @free(p)\ncall @free(p)", "is not an allocated block"),
        ("call @printf(@d, ...)", "too few arguments"),
        ("call @printf(@d, 1:i32)", "needs `...`"),
        ("call @printf(@wide, ..., 1:i32)", "wider than"),
        ("call @__assert_fail(@d)", "assertion failed: %d"),
        ("call @abort()", "called abort"),
        ("call @puts(-1)", "out of bounds"),
    ] {
        let error = fault(data, body);
        assert!(error.contains(message), "{body} gave {error}");
    }
}
