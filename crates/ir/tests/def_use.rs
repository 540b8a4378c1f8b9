use vliw_ir::{DefUse, EntityRef, Site, Value};

#[test]
fn finds_parameters_results_guards_and_edge_arguments() {
    let text = "func f(v0: i8, v1: i1) {\n v2 = add v0, v0\n if v1: v2 = 0\n goto l(v2)\nl(v3):\n}";
    let graph = DefUse::new(&crate::read(text).unwrap().functions[0]);
    let indices = |sites: &[Site]| Vec::from_iter(sites.iter().map(|site| site.index()));
    let v = Value::new;
    assert_eq!(indices(graph.uses(v(0))), [Some(0), Some(0)]);
    assert_eq!(indices(graph.uses(v(1))), [Some(1)]);
    assert_eq!(indices(graph.uses(v(2))), [Some(2)]);
    assert_eq!(indices(graph.definitions(v(2))), [Some(0), Some(1)]);
    assert_eq!(graph.definition(v(2)), None);
    assert_eq!(
        graph.definition(v(3)).map(|site| (site.block.index(), site.index())),
        Some((1, None))
    );
    assert!(graph.uses(v(3)).is_empty());
}
