//! Trip counts and counted loops.

use super::{Kernel, count, counted_loops, hot_loop, optimise, result, target};
use crate::support::parse;
use vliw_ir::Opcode;
use vliw_target::Target;

/// Every relation and several steps on a byte, which may wrap, starting anywhere.
#[test]
fn wrapping_counters_are_counted_exactly_or_not_at_all() {
    let (mut random, mut counted) = (fastrand::Rng::with_seed(1), 0);
    for relation in ["ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        for (step, tested) in
            [1, -1, 2, -2, 3, -4].into_iter().flat_map(|step| [(step, "i"), (step, "next")])
        {
            for limit in ["last".to_owned(), random.i8(..).to_string()] {
                let module = parse(&format!(
                    "func main(first: i8, last: i8) -> i64 {{\n i = copy first\n sum = 0\nloop:\n sum = mul.i64 sum, 3\n sum = add sum, 1\n\
                     next = add i, {step}\n p = {relation} {tested}, {limit}\n i = copy next\n if p goto loop\n w = zext.i64 i\n sum = add sum, w\n return sum\n}}"
                ));
                let optimised = optimise(&module, target("itanium"), |_| true);
                let edges = [0, 1, -1, 127, -128, 126];
                let ends = edges.into_iter().flat_map(|a| edges.map(|b| [a, b]));
                let is_counted = !counted_loops(&optimised.functions[0]).is_empty();
                for args in ends
                    .chain((0..8).map(|_| [random.i64(-128..128), random.i64(-128..128)]))
                    .filter(|_| is_counted)
                {
                    assert_eq!(
                        result(&optimised, &args),
                        Ok(result(&module, &args).unwrap()),
                        "{args:?}\n{}",
                        module.functions[0]
                    );
                }
                counted += usize::from(is_counted);
            }
        }
    }
    assert!(counted > 50, "{counted}");
}

#[test]
fn promises_make_any_constant_step_countable() {
    for ty in ["i32", "i64"] {
        for (relation, step, flag) in [
            ("slt", 3, "nsw"),
            ("sle", 1, "nsw"),
            ("sge", -5, "nsw"),
            ("sgt", -2, "nsw"),
            ("ule", 4, "nuw"),
            ("ult", 7, "nuw"),
        ] {
            for guard in ["".to_owned(), format!("p = {relation} i, limit\n if !p goto done")] {
                let (first, limit) = if step > 0 { ("6", "m") } else { ("m", "6") };
                let kernel = Kernel::with_body(&format!(
                    "m = trunc.{ty} n\n i = copy.{ty} {first}\n limit = copy.{ty} {limit}\n {guard}\nloop:\n store [a + i], 1:i8\n\
                     i = add i, {step} {{{flag}}}\n if {relation} i, limit goto loop\ndone:\n r = sext.i64 i\n return r"
                ));
                kernel.check(target("elbrus"), 0..30, &[0]);
                assert!(
                    !counted_loops(&kernel.optimised(target("elbrus"))).is_empty(),
                    "{relation} {ty}"
                );
            }
        }
    }
}

#[test]
fn a_while_loop_over_records_is_counted_and_its_end_computed_outside() {
    let kernel = Kernel::with_body(
        "end = address [a + 24*n]\n p = copy a\n s = 0.0\nloop:\n if eq p, end goto done\n x = load.i32 [p + 4]\n f = stof.f64 x\n s = fadd s, f\n\
         p = address [p + 24]\n goto loop\ndone:\n store [b], s\n d = sub p, a\n return d",
    );
    let function = kernel.checked("itanium");
    let body = hot_loop(&function);
    assert_eq!((body.params.len(), count(body, Opcode::Add), count(body, Opcode::Eq)), (3, 2, 0));
}

#[test]
fn a_constant_count_sets_the_chance_of_the_back_edge() {
    let kernel = Kernel::with_body(
        "i = 0\nloop:\n n = mul n, n\n n = add n, 3\n i = add.i32 i, 1\n if ne i, 50 goto loop\n return n",
    );
    let function = kernel.checked("itanium");
    let back = hot_loop(&function).ops.iter().find_map(|op| op.edges.first());
    assert_eq!(back.unwrap().probability, Some(1.0 - 1.0 / 50.0));
}

#[test]
fn a_count_beyond_the_counter_runs_in_strips() {
    let source = vliw_targets::source("elbrus")
        .unwrap()
        .replace("bits: 32),\n    stages", "bits: 3),\n    stages");
    let small = Target::parse(&source, "small").unwrap();
    let kernel = Kernel::with_body(
        "i = 0\n s = 1\n if sle n, 0 goto done\nloop:\n x = load.i64 [a + 8*i]\n s = mul s, x\n s = add s, i\n store [b + 8*i], s\n\
         i = add i, 1 {nsw}\n if slt i, n goto loop\ndone:\n return s",
    );
    kernel.check(&small, 0..20, &[8, 1536]);
    let loops = |target| {
        vliw_loops::LoopTree::new(&vliw_cfg::Cfg::new(&kernel.optimised(target))).loops().len()
    };
    assert_eq!(loops(&small), 2 * loops(target("itanium")));
}
