//! The shape of addresses, and the facts stamped on them.

use super::{Kernel, count, counted_loops, hot_loop, target};
use vliw_ir::{Access, Block, Opcode};

/// `body` for `i` from 0 to `n`; `s` is returned.
pub fn for_each(body: &str) -> Kernel {
    Kernel::with_body(&format!(
        "i = copy.i64 0\n s = copy.i64 0\n if sle n, 0 goto done\nloop:\n {body}\n i = add i, 1 {{nsw}}\n if slt i, n goto loop\ndone:\n return s"
    ))
}

const DAXPY: &str =
    "x = load.f64 [a + 8*i]\n y = load.f64 [b + 8*i]\n z = fma x, 3.0, y\n store [b + 8*i], z";

fn accesses(block: &Block) -> Vec<Access> {
    block.ops.iter().filter_map(|op| op.access).collect()
}

#[test]
fn each_access_gets_a_pointer_to_post_increment() {
    let function = for_each(DAXPY).checked("itanium");
    let body = hot_loop(&function);
    for (access, step) in body.ops.iter().zip(&body.ops[1..]).filter(|(op, _)| op.access.is_some())
    {
        let pointer = access.args[0].value().unwrap();
        assert!(body.params.contains(&pointer));
        assert_eq!((step.opcode, step.args[0]), (Opcode::Add, pointer.into()));
        assert_eq!(
            body.ops.iter().flat_map(|op| op.uses()).filter(|&used| used == pointer).count(),
            2
        );
    }
}

#[test]
fn accesses_share_one_index_where_they_can_add_a_register() {
    let function = for_each(DAXPY).checked("elbrus");
    assert_eq!(hot_loop(&function).params.len(), 2);
}

#[test]
fn arrays_that_may_overlap_are_tested_once() {
    let function = for_each(DAXPY).checked("itanium");
    let is_free = |block: &&Block| accesses(block)[0].is_disjoint(accesses(block).last().unwrap());
    assert!(is_free(&hot_loop(&function)));
    assert!(!counted_loops(&function).iter().all(is_free));
}

#[test]
fn stores_to_neighbours_meet_one_trip_later() {
    let function = for_each("store [a + 8*i], n\n store [a + 8*i - 8], i").checked("itanium");
    for body in counted_loops(&function).into_iter().filter(|body| count(body, Opcode::Store) == 2)
    {
        let [own, previous] = accesses(body)[..] else { unreachable!() };
        assert_eq!(
            (own.first_overlap(&previous, 0), previous.first_overlap(&own, 0)),
            (Some(1), None)
        );
    }
}

#[test]
fn pointers_that_swap_roles_have_no_stride() {
    let function = for_each(
        "x = load.i64 [a]\n x = add x, i\n store [b], x\n t = copy a\n a = copy b\n b = copy t",
    )
    .checked("itanium");
    let [load, store] = accesses(hot_loop(&function))[..] else { panic!("{function}") };
    assert_eq!((load.affine.unwrap().stride, store.first_overlap(&load, 1)), (None, Some(1)));
}

#[test]
fn a_pointer_that_moves_back_and_forth_has_the_net_stride() {
    let kernel = for_each(
        "a = address [a - 8]\n x = load.i16 [a]\n a = address [a + 4]\n y = sext.i32 x\n store [a], y",
    );
    let function = kernel.checked("itanium");
    let body =
        counted_loops(&function).into_iter().find(|body| count(body, Opcode::Load) == 1).unwrap();
    let [load, store] = [0, 1].map(|index| accesses(body)[index].affine.unwrap());
    assert_eq!((store.base, store.offset - load.offset, load.stride), (load.base, 4, Some(-4)));
}

#[test]
fn a_loaded_base_has_no_stride() {
    let body = "k = load.i64 [a + 8*i]\n k = and k, 3\n x = load.i32 [b + 4*k]\n x = add x, 1\n store [b + 4*k + 4], x";
    let function = for_each(body).checked("elbrus");
    let [.., load, store] = accesses(hot_loop(&function))[..] else { panic!("{function}") };
    assert_eq!((load.may_overlap(&store, 0), store.first_overlap(&load, 1)), (false, Some(1)));
}

#[test]
fn a_step_that_is_not_constant_is_tested_for_size() {
    let body = "w = srem n, 5\n w = sub w, 2\n k = mul i, w\n x = load.i32 [a + 4*k + 4]\n x = mul x, x\n store [a + 4*k], x";
    let function = for_each(body).checked("itanium");
    let [load, store] = accesses(hot_loop(&function))[..] else { panic!("{function}") };
    assert_eq!(store.first_overlap(&load, 1), None);
}

#[test]
fn an_index_that_may_wrap_is_not_widened() {
    let function =
        for_each("k = trunc.i8 i\n k = add k, 120\n store [a + k], k").checked("itanium");
    assert!(
        accesses(hot_loop(&function)).iter().all(|access| access.affine.unwrap().stride.is_none())
    );
}

#[test]
fn products_of_the_trip_number_become_sums() {
    let function = for_each(
        "w = and n, 3\n k = mul i, w\n x = load.i64 [a + 8*k]\n x = xor x, k\n s = add s, x",
    )
    .checked("itanium");
    assert!(counted_loops(&function).iter().all(|body| count(body, Opcode::Mul) == 0));
}

#[test]
fn only_a_load_that_cannot_overrun_its_table_is_safe() {
    for (mask, expected) in [(511, true), (1023, false)] {
        let kernel = Kernel::with_body(&format!(
            "k = load.i64 [a]\n k = and k, {mask}\n x = load.i64 [@memory + 8*k]\n return x"
        ));
        let function = kernel.optimised(target("itanium"));
        assert_eq!(function.ops().filter_map(|op| op.access).last().unwrap().safe, expected);
    }
}
