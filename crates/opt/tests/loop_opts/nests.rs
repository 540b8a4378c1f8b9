//! Passes over nests, by example and on random subscripts.

use super::{GAPS, Kernel, count, counted_loops, hot_loop, target};
use vliw_ir::Opcode;

/// `j` runs to `n` and `i` to `inner`, which may be `m`, the low bits of `n + 2`.
fn nest(inner: &str, [head, body, tail]: [&str; 3]) -> Kernel {
    Kernel::with_body(&format!(
        "j = copy.i64 0\n s = copy.i64 0\n m = add n, 2\n m = and m, 7\n if sle n, 0 goto done\nouter:\n {head}\n i = copy.i64 0\n\
         if sle.i64 {inner}, 0 goto tail\ninner:\n {body}\n i = add i, 1 {{nsw}}\n if slt i, {inner} goto inner\n\
         tail:\n {tail}\n j = add j, 1 {{nsw}}\n if slt j, n goto outer\ndone:\n return s"
    ))
}

const DOT: [&str; 3] = [
    "t = 0.0",
    "x = load.i32 [a + 4*j + 4*i]\n y = load.i32 [a + 4*i]\n x = xor x, y\n f = stof.f64 x\n t = fadd t, f",
    "store [b + 8*j], t",
];

#[test]
fn a_short_constant_loop_gives_way_to_the_outer_one() {
    let function = nest("3", DOT).checked("itanium");
    assert_eq!(
        count(hot_loop(&function), Opcode::FAdd),
        3 * count(hot_loop(&function), Opcode::Store)
    );
}

#[test]
fn floating_sums_run_side_by_side() {
    let function = nest("m", DOT).checked("itanium");
    assert!(counted_loops(&function).iter().any(|body| count(body, Opcode::FAdd) > 1
        && count(body, Opcode::Load) <= count(body, Opcode::FAdd) + 1));
}

#[test]
fn jammed_updates_of_one_vector_load_and_store_it_once() {
    let body = "k = mul j, m\n x = load.i64 [a + 8*k + 8*i]\n y = load.i64 [b + 8*i]\n y = sub x, y\n store [b + 8*i], y";
    let function = nest("m", ["", body, ""]).checked("elbrus");
    assert!(
        counted_loops(&function)
            .iter()
            .any(|body| [Opcode::Load, Opcode::Store].map(|op| count(body, op)) == [5, 1])
    );
}

#[test]
fn a_sum_over_both_loops_is_jammed() {
    let function =
        nest("m", ["", "x = load.i64 [a + 24*j + 8*i]\n s = add s, x", ""]).checked("itanium");
    assert!(
        counted_loops(&function).iter().any(|body| count(body, Opcode::Load) >= 4),
        "{function}"
    );
}

#[test]
fn a_dependence_that_jamming_would_reverse_forbids_it() {
    let body = "x = load.i64 [a + 32*j + 8*i - 24]\n x = mul x, x\n store [a + 32*j + 8*i], x";
    let function = nest("m", ["", body, ""]).checked("itanium");
    assert!(
        counted_loops(&function).iter().all(|body| count(body, Opcode::Store) == 1),
        "{function}"
    );
}

#[test]
fn rows_with_two_passes_each_are_jammed_if_they_are_apart() {
    let forward = "x = load.i64 [a + 8*row + 8*i]\n t = mul t, x\n store [a + 8*row + 8*i], t";
    let backward = "back:\n i = add i, -1 {nsw}\n x = load.i64 [a + 8*row + 8*i]\n t = mul t, x\n store [a + 8*row + 8*i], t\n if sgt i, 0 goto back";
    let kernel = Kernel::with_body(&format!(
        "j = copy.i64 0\n m = and n, 7\n m = add m, 1\n pitch = sub b, a\n pitch = ashr pitch, 3\n pitch = srem pitch, 10\nouter:\n row = mul j, pitch\n t = copy j\n i = copy.i64 0\n\
         inner:\n {forward}\n i = add i, 1 {{nsw}}\n if slt i, m goto inner\n i = copy m\n{backward}\n j = add j, 1 {{nsw}}\n if slt j, n goto outer\n return t"
    ));
    kernel.check(target("itanium"), 0..13, &[0, 8, 32, 40, 48, 72, -40, -48, -72]);
    let function = kernel.optimised(target("itanium"));
    assert_eq!(
        counted_loops(&function).iter().filter(|body| count(body, Opcode::Mul) == 4).count(),
        2
    );
}

#[test]
fn an_outer_step_that_is_not_constant_is_tested() {
    let kernel = Kernel::with_body(
        "d = sub b, a\n step = trunc.i16 d\n step2 = sext.i32 step\n last = trunc.i32 n\n j = copy.i32 0\n m = and n, 7\n s = copy.i64 1\nouter:\n t = copy.i64 1\n i = copy.i64 0\n\
         inner:\n x = load.i64 [a + j + 8*i] {align 1}\n t = mul t, x\n i = add i, 1 {nsw}\n if sle i, m goto inner\n\
         s = mul s, t\n s = add s, 1\n j = add j, step2 {nsw}\n if slt j, last goto outer\n return s",
    );
    kernel.check(target("elbrus"), (0..60).step_by(3), &[1, 2, 7, 8]);
    kernel.check(target("elbrus"), [-9, -3], &[0, -2]);
    assert!(
        counted_loops(&kernel.optimised(target("elbrus")))
            .iter()
            .any(|body| count(body, Opcode::Mul) >= 4)
    );
}

fn random_statements(random: &mut fastrand::Rng, count: usize, inner: &[&str]) -> String {
    let statement = |_| {
        let outer = ["", "", "+ 8*j", "- 8*j", "+ 24*j", "+ 8*row", "+ 8*row", "- 8*row", "+ 72*j"];
        let parts = [&["a", "a", "b"][..], &outer, inner, &["", "", "+ 8", "- 8", "+ 16"]];
        let address = parts.map(|choices| *random.choice(choices).unwrap()).join(" ");
        match random.u8(..10) {
            0..3 => format!("x = load.i64 [{address}]\n t = add t, x\n"),
            3 => format!("x = load.i64 [{address}]\n s = add s, x\n"),
            4 => format!("h = load.i32 [{address} + 4]\n x = sext.i64 h\n t = mul t, x\n"),
            5 | 6 => format!("x = load.i64 [{address}]\n x = sub j, x\n store [{address}], x\n"),
            7 => format!("if slt t, 0: store [{address}], j\n"),
            _ => format!("store [{address}], t\n"),
        }
    };
    (0..count).map(statement).collect()
}

#[test]
fn random_subscripts_keep_their_dependences() {
    for seed in 0..super::seeds(100) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let [head, body, tail] = [random.usize(..2), random.usize(1..4), random.usize(..2)];
        let head = format!(
            "pitch = srem n, 13\n row = mul j, m\n t = copy j\n{}",
            random_statements(random, head, &[""])
        );
        let body = random_statements(
            random,
            body,
            &["+ 8*i", "+ 8*i", "+ 8*i", "- 8*i", "+ 16*i", "", "+ 8*column"],
        );
        let body = format!("column = mul i, pitch\n{body}");
        let tail = random_statements(random, tail, &[""]) + ["s = xor s, t", ""][random.usize(..2)];
        let second = random_statements(random, 1, &["+ 8*i", "- 8*i"]);
        let second = format!(
            "{tail}\n i = copy.i64 0\nagain:\n {second}\n i = add i, 1\n if slt i, 40 goto again"
        );
        let tail = if seed % 3 == 0 { second } else { tail };
        let kernel = nest(random.choice(["m", "m", "n", "j", "3"]).unwrap(), [&head, &body, &tail]);
        kernel.check(
            target(["itanium", "elbrus"][seed as usize % 2]),
            [1, 4, 9, 13, 14],
            &GAPS[seed as usize % 4..],
        );
    }
}
