//! Each kind of motion between blocks, and each that must be refused.

use vliw::ir::{BlockId, Flags, Op};
use vliw::{Options, RunOptions, Target};

/// A slow condition leaves idle slots above a branch. `{arm}` and `{join}` are filled in.
const DIAMOND: &str = "
global data: i64[4] = 5, 6, 7, 8
noinline func f(a: i64, b: i64, p: ptr) -> i64 {
    x = mul a, a
    x = mul x, b
    r = a
    if slt x, 100 goto arm chance 0.5
    r = add r, x
    {other}
    goto join
arm:
    {arm}
join:
    {join}
    return r
}
func main(a: i64) -> i64 {
    r = call @f(a, 3, @data)
    s = load.i64 [@data]
    r = add r, s
    return r
}";

/// The blocks and flags of the operations of `f` that come from the line marked `; this`.
fn marked(target: &Target, source: &str, after: &str) -> Vec<(BlockId, Flags)> {
    let program = vliw::parse(source, "motion.vir", target).unwrap();
    let options = Options::from_pairs("if-convert=off").unwrap();
    let whole = vliw::compile(&program, target, &options).unwrap();
    for a in [2, 50] {
        whole.run(&RunOptions::call("main", &[a]), &Default::default()).unwrap();
    }
    let options = Options { stop_after: Some(after.into()), ..options };
    let compiled = vliw::compile(&program, target, &options).unwrap();
    let function = compiled.module.function("f").unwrap();
    let line = source.lines().position(|line| line.contains("; this")).unwrap() as u32 + 1;
    let is_marked = |op: &&Op| op.line == line && target.role(op).is_none();
    let of_block = |&block: &BlockId| {
        function.blocks[block].ops.iter().filter(is_marked).map(move |op| (block, op.flags))
    };
    function.layout.iter().flat_map(of_block).collect()
}

type Marked = Vec<(BlockId, Flags)>;

/// What is marked before and after `move`.
fn moved(machine: &str, source: &str) -> (Marked, Marked) {
    let target = vliw::load_target(machine).unwrap();
    (marked(&target, source, "lower-control"), marked(&target, source, "move"))
}

fn diamond(arm: &str, other: &str, join: &str) -> String {
    let fill = |lines: &str| lines.replace(" | ", "\n");
    DIAMOND
        .replace("{arm}", &fill(arm))
        .replace("{other}", &fill(other))
        .replace("{join}", &fill(join))
}

fn blocks(ops: &[(BlockId, Flags)]) -> Vec<BlockId> {
    ops.iter().map(|op| op.0).collect()
}

fn entry() -> BlockId {
    BlockId::from_u32(0)
}

const SLOW: &str = "t = mul t, t | t = mul t, b | r = add r, t";

#[test]
fn a_safe_operation_rises_above_a_branch() {
    let (before, after) =
        moved("elbrus", &diamond(&format!("t = xor a, b ; this | {SLOW}"), "", ""));
    assert_ne!(blocks(&before), [entry()]);
    assert_eq!(blocks(&after), [entry()]);
}

#[test]
fn a_load_rises_only_in_its_non_faulting_form() {
    for machine in ["elbrus", "itanium"] {
        let source = diamond("u = load.f64 [p] ; this | u = fmul u, u | r = bitcast.i64 u", "", "");
        let (_, after) = moved(machine, &source);
        assert_eq!(after, [(entry(), Flags::SPECULATIVE)], "{machine}");
    }
}

#[test]
fn a_store_stays_below_its_branch() {
    let (before, after) = moved("elbrus", &diamond("store.i64 [p], b ; this", "", ""));
    assert_eq!(before, after);
    assert_ne!(blocks(&after), [entry()]);
}

#[test]
fn a_load_rises_to_a_control_equivalent_block_unless_a_store_lies_between() {
    let join = format!("t = load.i64 [p] ; this | {SLOW}");
    let (before, after) = moved("elbrus", &diamond("r = sub r, x", "", &join));
    assert!(blocks(&before).iter().all(|&block| block != entry()));
    assert_eq!(after, [(entry(), Flags::empty())]);
    let (_, after) =
        moved("elbrus", &diamond("store.i64 [p], x", "store.i64 [p], b | r = mul r, r", &join));
    assert!(after.iter().all(|op| !op.1.contains(Flags::SPECULATIVE)), "{after:?}");
}

#[test]
fn an_operation_of_a_join_gets_a_copy_in_each_predecessor() {
    let busy =
        "store.i64 [p], x | w = load.i64 [p + 8] {volatile} | w = mul w, w | store.i64 [p + 16], w";
    let join = format!("t = load.i64 [p + 24] ; this | {SLOW}");
    let (before, after) =
        moved("elbrus", &diamond(busy, &busy.replace("mul", "add").replace("w, w", "w, x"), &join));
    assert_eq!(before.len(), 1);
    assert_eq!(after.len(), 2, "{after:?}");
}

#[test]
fn what_only_a_rare_exit_needs_ends_up_there() {
    let source = "
noinline func f(a: i64, b: i64) -> i64 {
    t = xor a, 1234 ; this
    if eq a, 50 goto rare chance 0.01
    return b
rare:
    t = mul t, b
    return t
}
func main(a: i64) -> i64 {
    r = call @f(a, 3)
    return r
}";
    for machine in ["elbrus", "itanium"] {
        assert!(!blocks(&moved(machine, source).1).contains(&entry()), "{machine}");
    }
}
