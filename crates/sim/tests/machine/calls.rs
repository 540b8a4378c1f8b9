use super::{main_with, program};
use vliw_sim::MachineOptions;

const WINDOWS: &str = "selected allocated func main() -> i32 {
    frame {locals 3, outgoing 1}
    %r32 = #alloc 3, 1, 0 | %r33 = #mov__3 %b0 | %r2 = #movl @double
    %r34 = #mov 2 | %out0 = #mov 20 | %r3 = #ld8 %r2 | %r14 = #mov 2
    %b6 = #mov__10 %r3 | %r8 = #br.call.sptk__2 %b6, %out0
    %r8 = #add %r34, %r8 | %b0 = #mov__5 %r33
    %pfs = #mov__6 %r32 | #br.ret.sptk
}
selected allocated func double(i64) -> i64 {
    %r8 = #add %r32, %r32
    #br.ret.sptk
}";

#[test]
fn a_call_through_a_descriptor_shifts_the_window() {
    let options = MachineOptions { measure: Some("double".into()), ..MachineOptions::default() };
    let run = program("itanium", WINDOWS).run_with(&[], &options).unwrap();
    assert_eq!((run.result, run.cycles, run.measured_cycles), (42, 7, 2));
}

#[test]
fn scratch_registers_do_not_cross_a_call() {
    for (old, new) in
        [("#add %r34", "#add %r14"), ("#add %r34", "#add %out0"), ("#add %r32", "#add %r14")]
    {
        assert_eq!(
            program("itanium", &WINDOWS.replace(old, new)).fault(),
            "the result is undefined"
        );
    }
}

#[test]
fn host_calls_follow_the_convention() {
    // On 32 bits the double skips the second argument register, and lies on the stack.
    let text = r#"const format = c"%.1f %d"
selected allocated func main() -> i32 {
    %r15 = #add %r15, -32 | %r0 = #mov @format
    %r2 = #mov 0 | %r3 = #mov 0x40040000
    #st %r15, 0, %r2 | #st %r15, 4, %r3
    #st %r15, 8, %r2 | #st %r15, 16, %r14
    %r0 = #call @printf, %r0
    %r14 = #ld %r15, 16 | %r15 = #add %r15, 32
    idle
    idle
    #ret
}"#;
    let run = program("plain", text).run(&[]);
    assert_eq!((run.result, &run.stdout[..]), (5, &b"2.5 0"[..]));
    assert_eq!(main_with("plain", "#call @putchar").fault(), "an argument is undefined");
}

#[test]
fn the_entry_gets_wide_and_stacked_arguments() {
    let text = "selected allocated func main(i64, i32) -> i64 {
    %r2 = #ld %r15, 0
    idle
    idle
    %r0 = #add %r0, %r2 | #ret
}";
    assert_eq!(program("plain", text).run(&[3 << 32, 4]).result, (3 << 32) + 4);
}
