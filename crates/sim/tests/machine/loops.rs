use super::program;

const DATA: &str = "global x: i64[8] = 1, 2, 4, 8, 16, 32, 64, 128\nglobal y: i64[16]";

#[test]
fn stage_predicates_fill_and_drain_a_kernel() {
    let text = "selected allocated func main(i64) -> i32 {
    frame {locals 12, rotating 8 0 4}
    %r40 = #alloc 12, 0, 8 | %r41 = #mov__7 | %r3 = #add -1, %r32
    %r8 = #mov 0 | %r42 = #mov__4 %lc | %r2 = #movl @x
    %lc = #mov.i %r3
    %ec = #mov.i 3
    #mov__9
    jump -> kernel
kernel: {kernel 3 rotates}
    if %p16: %r32, %r2 = #ld8__2 %r2, 8 | if %p18: %r8 = #add %r34, %r8 | #br.ctop.sptk &kernel -> kernel
    jump -> done
done:
    #clrrrb
    #mov__8 %r41
    %lc = #mov.i %r42
    #br.ret.sptk
}";
    let program = program("itanium", &format!("{DATA}\n{text}"));
    for trips in 1..=8 {
        let run = program.run(&[trips]);
        assert_eq!(run.result, (1 << trips) - 1);
        assert_eq!(run.pipelined_cycles(&program.image), trips as u64 + 2);
    }
}

#[test]
fn suppression_holds_stores_and_recurrences_back() {
    // Four stages: y[i] = x[i] and sum += x[i]. The result is sum + y[0].
    let text = "selected allocated func main(i64) -> i32 {
    frame {locals 10, outgoing 12, rotating 12 0}
    #setwd 22, 10, 12 | %r1 = #ord %r0, 0x0fe3002300000000
    %lsr = #rwd %r1 | %ctpr1 = #disp &kernel | %r2 = #addd @x | %r3 = #addd @y
    %b2 = #addd 0 | %r0 = #addd 0 | %ctpr3 = #return
    idle
    idle
    idle
    jump -> kernel
kernel: {kernel 4 rotates}
    %b1 = #ldd %r2, %b2 {speculative} | %b0 = #addd__2 %b2, 8 {speculative} | #std %r3, %b8, %b7 | %r0 = #addd__2 %r0, %b7 {speculative, hold 0} | #alc__2 %ctpr1 -> kernel
    jump -> done
done:
    #setbn 10, 12 | %r1 = #ldd %r3, 0
    %r0 = #addd__2 %r0, %r1
    #ct__2 %ctpr3
}";
    let program = program("elbrus", &format!("{DATA}\n{text}"));
    for trips in 1..=8 {
        assert_eq!(program.run(&[trips]).result, 1 << trips);
    }
}

#[test]
fn selected_code_runs_before_it_is_lowered() {
    let text = "selected func main(i64) -> i32 {
    #setwd &frame(window_size), &frame(locals), &frame(outgoing)
    v1: i64/general = #ord %r0, 0x0fe0002000000000
    %lsr = #rwd v1
    v2: i64/general = #addd 0
    jump -> body
body:
    %b0 = #addd v2
    %b0 = call @next(%b0)
    v2 = #addd %b0
    v3: i1/predicate = #cmpldb v2, 20
    if v3: jump -> body
    jump -> last
last:
    %lsr = #rwd v1
    jump -> counted
counted:
    v2 = #addd__2 v2, 1
    %lsr = #alc &counted, %lsr -> counted
    %r0 = #addd v2
    return %r0
}
selected func next(i64) -> i64 {
    v2: i64/general = #addd__2 %r0, 7
    %r0 = #addd v2
    return %r0
}";
    assert_eq!(program("elbrus", text).run(&[3]).result, 24);
}
