use super::main_with;
use vliw_sim::{MachineOptions, RunOptions};

fn stalls(machine: &str, body: &str) -> u64 {
    main_with(machine, body).run(&[]).stalls
}

#[test]
fn latency_depends_on_the_reader_and_the_use() {
    let pointer = "%r2 = #mov %r12 | #st8 %r12, %r12; %r3 = #ld8 %r2";
    assert_eq!(stalls("itanium", &format!("{pointer}; %r8 = #add 1, %r3")), 0);
    assert_eq!(stalls("itanium", &format!("{pointer}; %r8 = #ld8 %r3")), 1);
    assert_eq!(stalls("itanium", "%r2 = #mov 1; %r8 = #popcnt %r2"), 2);
}

#[test]
fn a_squashed_operation_neither_waits_nor_delays() {
    let start = "%p6, %p0 = #cmp.eq 1, %r0 | %r8 = #mov 1 | %f6 = #setf.sig %r0";
    assert_eq!(
        stalls("itanium", &format!("{start}; if %p6: %r8 = #getf.sig %f6; %r8 = #mov %r8")),
        0
    );
}

#[test]
fn stalls_come_in_steps() {
    let wait = "idle; idle; idle; idle; idle";
    let late = format!("%r1 = #addd @g; %r2 = #ldd %r1, 0; idle; %r0 = #addd %r2; {wait}");
    assert_eq!(stalls("elbrus", &late), 4);
    let guard = format!("%pred0 = #cmpedb 0, 0 | %r0 = #addd 0; if %pred0: %r0 = #addd 1; {wait}");
    assert_eq!(stalls("elbrus", &guard), 2);
    let divides = format!("%r1 = #sdivd 9, 3; %r2 = #sdivd 8, 2 | %r0 = #addd 0; {wait}");
    assert_eq!(stalls("elbrus", &divides), 1);
    assert_eq!(stalls("elbrus", "%r0 = #addd 0"), 4);
}

#[test]
fn without_interlocks_haste_is_a_fault() {
    let load = "%r1 = #mov @g; %r2 = #ld %r1, 0; idle";
    let run = main_with("plain", &format!("{load}; idle; %r0 = #mov %r2")).run(&[]);
    assert_eq!((run.result, run.cycles), (5, 8));
    let early = main_with("plain", &format!("{load}; %r0 = #mov %r2"));
    assert!(early.fault().contains("read 1 cycle(s) early"));
    let lenient = MachineOptions { check_timing: false, ..MachineOptions::default() };
    assert_eq!(early.run_with(&[], &lenient).unwrap().result, 5);
    assert!(main_with("plain", &format!("{load}; %r2 = #mov 0")).fault().contains("overtakes"));
    let divides = "%r1 = #mov 9; %r2 = #div %r1, 3; idle; %r3 = #div %r1, 2";
    assert!(main_with("plain", divides).fault().contains("`divider` is still busy"));
}

#[test]
fn the_trace_shows_values_and_stalls() {
    let program = main_with("itanium", "%r2 = #mov 7; %r8 = #popcnt %r2");
    let (mut trace, run, options) = (Vec::new(), RunOptions::default(), MachineOptions::default());
    vliw_sim::simulate_traced(&program.image, &program.target, &run, &options, &mut trace).unwrap();
    let trace = String::from_utf8(trace).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(trace.contains("2 late: `multimedia` waits for `alu` popcnt r8 = r2 0x3"), "{trace}");
}
