use crate::{assert_refused, read};

#[test]
fn type_mistakes_are_blamed_on_the_use() {
    assert_refused(&[
        (
            "func f(a: i32, b: i64) {\n c = add a, b\n}",
            "2: in `f`: operand 2 has type i64, but i32",
        ),
        ("func f(a: f32) {\n c = add a, a\n}", "2: in `f`: `add` does not work on f32"),
        ("func f(a: i32) {\n if a: trap\n}", "2: in `f`: the guard has type i32, but i1"),
        ("func f(a: i32) {\n b = zext.i8 a\n}", "2: in `f`: `zext` cannot make i8 from i32"),
        ("func f(a: i32) -> i64 {\n return a\n}", "2: in `f`: operand 1 has type i32, but i64"),
    ]);
    read("widened func f(a: i32, b: i64) {\n c = add a, b\n}").unwrap();
}

#[test]
fn shapes_are_checked() {
    assert_refused(&[
        ("func f(a: i32) {\n c = add a\n}", "2: in `f`: expected 2 operands, found 1"),
        ("func f() {\n goto l\nl(x: i8):\n}", "2: in `f`: expected 1 argument, found 0"),
        ("func f() {\n return\n trap\n}", "3: in `f`: control cannot reach"),
        ("func f(a: i8) {\n switch a, l, 1 -> l, 1 -> l\nl:\n}", "2: in `f`: case 1 appears twice"),
        ("func f() {\n p = vastart\n}", "2: in `f`: there is no `...`"),
        ("func f() {\n var x: i8\n y = x\n}", "3: in `f`: v0 is never assigned"),
        ("scheduled func f() {\n return\n}", "2: in `f`: there is no place"),
    ]);
}

#[test]
fn a_definition_below_an_exit_does_not_reach_its_target() {
    let function = |first: &str, second: &str| {
        format!("ssa func f(p: i1) -> i8 {{\n {first}\n {second}\n trap\nout:\n return x\n}}")
    };
    read(&function("x = 1", "if p goto out")).unwrap();
    assert_refused(&[
        (&function("if p goto out", "x = 1"), "6: in `f`: the definition of v1 does not dominate"),
        (&function("x = 1", "x = 2"), "3: in `f`: v1 is defined twice"),
        (&function("x = add x, 1", "if p goto out"), "2: in `f`: the definition of v1 does not"),
    ]);
}
