use super::{main_with, program};
use vliw_sim::MachineOptions;

#[test]
fn failed_checks_recover_in_the_middle_of_a_cycle() {
    let program = program(
        "itanium",
        "global g: i64[2] = 5, 7
selected allocated func main() -> i32 {
    %r2 = #movl @g | %r3 = #movl @g+8
    %r14 = #ld8 %r2 {speculative, id 90} | %r15 = #ld8 %r3 {speculative, id 91} | %r8 = #mov 100
    %r14 = #chk.s %r14, undef:i64, %r2 {id 90} | %r8 = #add %r14, %r8 | %r15 = #chk.s %r15, undef:i64, %r3 {id 91}
    %r8 = #add %r15, %r8
    #br.ret.sptk
}",
    );
    assert_eq!(program.image.routines[0].code.values().filter(|wide| wide.recovery).count(), 5);
    let deferring = MachineOptions { defer_loads: true, ..MachineOptions::default() };
    let (plain, deferred) = (program.run(&[]), program.run_with(&[], &deferring).unwrap());
    assert_eq!((plain.result, deferred.result), (112, 112));
    assert_eq!((plain.cycles, deferred.cycles), (5, 45));
}

#[test]
fn with_checks_a_deferred_fault_spreads_freely() {
    let defer = "%r2 = #ld8 %r0 {speculative} | %r8 = #mov 1; %r3 = #add 1, %r2";
    let compare = "%p6, %p7 = #cmp.eq 0, %r3; if %p6: %r8 = #mov 2 | if %p7: %r8 = #mov 3";
    assert_eq!(main_with("itanium", &format!("{defer}; {compare}")).run(&[]).result, 1);
    let spill = "%f6 = #setf.sig %r3; #stf.spill %r12, %f6; %f7 = #ldf.fill %r12; #stf8 %r12, %f7";
    let fault = main_with("itanium", &format!("{defer}; {spill}")).fault();
    assert_eq!(fault, "the stored value holds a deferred fault");
}

#[test]
fn with_marks_the_first_plain_use_faults() {
    let defer =
        "%r1 = #ldd 0, 0 {speculative} | %r4 = #addd @g; %r2 = #addd__2 1, %r1 {speculative};
                 #std %r4, 0, %r2 {speculative}; %r3 = #ldd %r4, 0 {speculative}"
            .replace('\n', "");
    let unpicked = "%pred0 = #cmpedb 0, 0; %r0 = #merged %pred0, 6, %r3";
    assert_eq!(main_with("elbrus", &format!("{defer}; {unpicked}")).run(&[]).result, 6);
    let fault = main_with("elbrus", &format!("{defer}; %r0 = #addd %r3")).fault();
    assert_eq!(fault, "an operand holds a deferred fault");
}
