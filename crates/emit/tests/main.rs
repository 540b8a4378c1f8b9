use vliw_emit::{Image, assembly};
use vliw_ir::SourceError;
use vliw_target::Target;

fn print_for(description: &str, text: &str) -> Result<String, SourceError> {
    let target = Target::parse(description, "t.ron").unwrap();
    let module = vliw_ir::parse(text, "t.vir", target.word, Some(&target)).unwrap();
    let text = assembly(&Image::new(&module, &target)?, &target);
    let code = text.lines().map(|line| line.split(&target.syntax.comment).next().unwrap());
    Ok(code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

/// The assembly on one line, without comments.
fn print(machine: &str, text: &str) -> String {
    print_for(vliw_targets::source(machine).unwrap(), text).unwrap()
}

fn function(body: &str) -> String {
    format!("selected allocated func f() {{\n{body}\n}}")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn bundles_get_nops_and_a_stop_but_no_idle_cycles() {
    let body = "if %p8: %p6, %p7 = #cmp.eq -1, %r3 {clears, cycle 0, slot 1}
        %r2 = #ld8 %r3 {speculative, cycle 4, slot 0}";
    let expected = "f: { .mii nop.m 0 (p8) cmp.eq.unc p6, p7 = -1, r3 nop.i 0 ;; } \
        { .mii ld8.s r2 = [r3] nop.i 0 nop.i 0 ;; } .endp f#";
    assert_has(&print("itanium", &function(body)), expected);
}

#[test]
fn clashing_guards_are_declared_exclusive() {
    let body = "if %p6: %r8 = #mov 1 {cycle 0, slot 0}
        if %p7: %r8 = #mov 2 {cycle 0, slot 1}
        if %p8: %r9 = #mov 3 {cycle 0, slot 2}";
    assert_has(&print("itanium", &function(body)), "f: .pred.rel.mutex p6, p7 {");
}

#[test]
fn idle_cycles_use_the_field_but_never_delay_a_taken_branch() {
    let body = "if !%pred1: %r1 = #addd 70000 {speculative, hold 2, cycle 0, slot 3}
        if %pred0: #ibranch &next -> next {cycle 10, slot 10}
        jump -> next {cycle 14}
    next:
        #ct__2 %ctpr3 {cycle 1, slot 10}";
    let expected = "{ addd,3,sm 0, 70000, %r1 ? ~%pred1 && %pcnt2 nop 7 } { nop 1 } \
        { ibranch .L0_4 ? %pred0 } { nop 2 } .L0_4: { nop } { ct %ctpr3 }";
    assert_has(&print("elbrus", &function(body)), expected);
}

#[test]
fn without_interlocks_idle_cycles_are_nops() {
    let description = vliw_targets::source("itanium").unwrap();
    let description = description.replace("order: BySlot,", "order: BySlot, interlocks: None,");
    let text = print_for(&description, &function("%r8 = #mov 1 {cycle 2, slot 0}")).unwrap();
    assert_eq!(text.matches("{ .mii nop.m 0 nop.i 0 nop.i 0 ;; }").count(), 2);
}

#[test]
fn data_holds_pointers_and_any_name() {
    let text = r#"extern func @"a b"
        private global @"a$20b": i64[3] = 258, @"a b", @r8+8
        const @r8 = c"hi"
        weak global @".é": i32[5]"#;
    let text = print("itanium", text);
    assert_has(
        &text,
        ".data .balign 8 _$a$2420b: data1 2, 1 .skip 6 data8.ua @fptr(_$a$20b#) data8.ua r8#+8",
    );
    assert_has(&text, ".rodata .global r8# .balign 1 r8: data1 104, 105 .skip 1");
    assert_has(&text, ".bss .weak _$.$c3$a9# .balign 4 _$.$c3$a9: .skip 20");
}

#[test]
fn a_jump_table_holds_labels() {
    let body = "%r1 = #addd &table(9) {cycle 0, slot 0}
        #ct %ctpr1 -> b, a, b {id 9, cycle 1, slot 10}
    a:
        #ct__2 %ctpr3 {cycle 0, slot 10}
    b:
        #ct__2 %ctpr3 {cycle 0, slot 10}";
    let text = print("elbrus", &function(body));
    assert_has(&text, "addd,0 0, .L0_table0, %r1");
    assert_has(&text, ".L0_table0: .dword .L0_3 .dword .L0_2 .dword .L0_3");
}

#[test]
fn malformed_code_is_an_error() {
    for (body, message) in [
        ("%r8 = #add 1 {cycle 0, slot 0}", "`add` has 1 result(s) and 2 operand(s)"),
        ("%r8 = #mov 1 {cycle 0, slot 9}", "format 0 has no slot 9"),
        ("%r8 = #mov 1 {cycle 0, slot 0}\n%r9 = #mov 1 {cycle 0, slot 0}", "two operations"),
        ("%r8 = #mov 1 {cycle 4000000000, slot 0}", "idle cycles in a row"),
        ("%r8 = add.i64 %r9, 1", "`add` has not been selected"),
        ("%r8 = #chk.s %r8, undef:i64", "a check needs"),
    ] {
        let error = print_for(vliw_targets::source("itanium").unwrap(), &function(body));
        assert_has(&error.unwrap_err().message, message);
    }
}
