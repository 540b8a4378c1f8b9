use super::main_with;

#[test]
fn a_cycle_reads_first_or_acts_by_slot() {
    let swap = "%r0 = #mov 1 | %r1 = #mov 2; %r0 = #mov %r1 | %r1 = #mov %r0; %r0 = #shl %r0, %r1";
    assert_eq!(main_with("plain", swap).run(&[]).result, 4);
    let old_data = "%r1 = #mov @g; #st %r1, 0, %r1 | %r0 = #ld %r1, 0; idle; idle";
    assert_eq!(main_with("plain", old_data).run(&[]).result, 5);
    let new_data = "%r2 = #movl @g | %r3 = #mov 9; #st8 %r2, %r3 | %r8 = #ld8 %r2 | %r3 = #mov 0";
    assert_eq!(main_with("itanium", new_data).run(&[]).result, 9);
}

#[test]
fn updates_of_one_predicate_share_a_cycle() {
    let body = "%p6, %p0 = #cmp.eq 1, %r0 | %r8 = #mov 1;
                %p6 = #cmp.eq.or %p6, 1, %r8 | %p6 = #cmp.eq.or %p6, 2, %r8; if %p6: %r8 = #mov 7";
    assert_eq!(main_with("itanium", &body.replace('\n', "")).run(&[]).result, 7);
}

#[test]
fn junk_is_visible_but_harmless() {
    let narrow = main_with("plain", "%r1 = #mov 3; %r0 = #addb %r1, 4").run(&[]).result;
    assert!(narrow & 0xff == 7 && narrow != 7);
    main_with("plain", "%r1 = #mov 3; %r0 = #shl %r1, 40").run(&[]);
}

#[test]
fn each_broken_rule_is_a_fault() {
    for (machine, body, message) in [
        ("itanium", "%r2 = #mov 1 | %r8 = #mov %r2", "written earlier in the same cycle"),
        ("itanium", "%r8 = #mov 1 | %r8 = #mov 2", "written twice"),
        ("elbrus", "%r0 = #addd 1 | %r0 = #addd 2", "written twice"),
        ("itanium", "%r8 = #add 1, %r2", "the result is undefined"),
        ("itanium", "if %p6: %r8 = #mov 1", "the guard is undefined"),
        ("itanium", "%r8 = #ld8 %r2", "the address is undefined"),
        ("itanium", "#st8 %r12, %r2", "the stored value is undefined"),
        ("itanium", "%r8 = #mov %r40", "outside the window"),
        ("elbrus", "%r0 = #addd %b8", "outside the window"),
        ("itanium", "%r2 = #movl @g+4; %r8 = #ld8 %r2", "not a multiple of 8"),
        ("plain", "%r0 = #ld %r15, -4", "below the stack pointer"),
        ("plain", "%r15 = #add %r15, -16", "stack pointer is not restored"),
        ("plain", "%r9 = #mov 0", "`r9` is not restored"),
        ("plain", "%r14 = #mov 0", "return address"),
        ("itanium", "%pfs = #mov__6 %r0", "window state"),
        ("plain", "%r1 = #mov 0; %r0 = #div %r1, %r1", "division by zero"),
        ("plain", "%r1 = #mov 64; #jr %r1", "leaves the function"),
        ("plain", "#call @nowhere", "`nowhere` is neither defined"),
        ("plain", "#call @main", "limit of 65536 cycles"),
        ("itanium", "#break", "trap"),
    ] {
        let fault = main_with(machine, body).fault();
        assert!(fault.contains(message), "{body}: {fault}");
    }
}
