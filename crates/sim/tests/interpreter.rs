use crate::{fault, run, run_with};
use vliw_sim::{Arguments, RunOptions};

#[test]
fn edge_arguments_move_at_once() {
    let text = "func f(n: i32) -> i32 {
        goto loop(0, 1, n)
    loop(a, b, left):
        if eq left, 0: return a
        sum = add a, b
        rest = sub left, 1
        goto swap(sum, b, rest)
    swap(x, y, count):
        if sgt x, y goto swap(y, x, count)
        goto loop(x, y, count)
    }";
    assert_eq!(run_with(text, &RunOptions::call("f", &[20])).unwrap().result, 6765);
}

#[test]
fn a_false_guard_keeps_a_variable_but_leaves_an_ssa_value_undefined() {
    let body = "func main() -> i8 {
        goto loop(true)
    loop(p):
        if p: x = -3
        if p goto loop(false)
        return x
    }";
    assert_eq!(run(body).result, -3);
    let error = run_with(&format!("ssa {body}"), &RunOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "t.vir:6: in `main`: the result is undefined");
}

#[test]
fn bad_values_flow_until_they_are_needed() {
    let text = "func main() -> i32 {
        a = load.i32 [0] {speculative}
        b = sdiv 1, 0 {speculative}
        p = eq a, b
        if p: c = add a, 1 {speculative}
        q = and false, p
        r = select q, c, 7
        return r
    }";
    assert_eq!(run(text).result, 7);
}

#[test]
fn faults_name_their_cause_and_line() {
    let data = "const c: i32 = 1\nglobal last: i32[2]";
    for (body, message) in [
        ("x = load.i8 [0]", "2: in `main`: access of 1 bytes at 0x0 is out of bounds"),
        ("x = load.i8 [@last + 7]\nx = load [@last + 8]", "3: in `main`: access of 1 bytes"),
        ("x = load.i32 [@last + 2]", "is not a multiple of 4"),
        ("store [@c + 3], 0:i8", "store to constant data"),
        ("store [@last], undef:i8", "the stored value is undefined"),
        ("x = load.i1 [0] {speculative}\nif x: trap", "the guard holds a deferred fault"),
        ("x = shl 1, 64\ny = load.i8 [x]", "the address is undefined"),
        ("x = urem 1, 0", "integer division by zero"),
        ("jumptable 1, l\nl:", "the jump table has no entry 1"),
        ("call @nowhere()", "`nowhere` is neither defined"),
        ("x = load.i8 [@elsewhere + 4]", "`elsewhere` is neither defined"),
        ("call @last()", "which is not a function"),
        ("call @main()", "the stack overflowed"),
        ("slot huge: i8[1000000000000]", "the stack overflowed"),
        ("l:\ngoto l\nm:", "did not end within the limit of 1048576 steps"),
    ] {
        let error = fault(data, body);
        assert!(error.contains(message), "{body} gave {error}");
    }
    assert!(fault("global big: i8[2000000]", "").contains("limit of 1048576 bytes"));
}

#[test]
fn calls_may_be_indirect_variadic_or_mismatched() {
    let text = "
    const table: ptr = @pair
    func pair(a: i32, b: f64) -> i32, f64 {
        return a, b
    }
    func second(n: i32, ...) -> i32 {
        list = vastart
        x = load.f64 [list + 8]
        r = ftos x
        return r
    }
    func main() -> i32 {
        f = load.ptr [@table]
        a: i32, b: i8, c: f32 = call f(40:i32)
        x = call @second(1, ..., 5:i32, 2.5)
        call @pair(1, 2.0, 3, 4)
        r = add a, x
        return r
    }";
    assert_eq!(run(text).result, 42);
}

#[test]
fn recursion_has_its_own_slots_and_no_host_stack() {
    let text = "func sum(n: i64) -> i64 {
        slot saved: i64
        if eq n, 0: return 0
        store [$saved], n
        n = sub n, 1
        rest = call @sum(n)
        n = load [$saved]
        rest = add rest, n
        return rest
    }";
    let outcome = run_with(text, &RunOptions::call("sum", &[200_000])).unwrap();
    assert_eq!(outcome.result, 20_000_100_000);
}

#[test]
fn main_gets_its_command_line() {
    let text = "func main(argc: i32, argv: ptr) -> i32 {
        word = load.ptr [argv + 8*argc - 8]
        call @puts(word)
        return argc
    }";
    let args = Arguments::Strings(vec!["one".into(), "two".into()]);
    let outcome = run_with(text, &RunOptions { args, ..Default::default() }).unwrap();
    assert_eq!((outcome.result, &outcome.stdout[..]), (3, &b"two\n"[..]));
}
