//! The register allocator, through the whole pipeline.

use std::collections::BTreeSet;
use std::fmt::Write;
use strum::{IntoEnumIterator, VariantNames};
use vliw::ir::{EntityRef, Function, Value};
use vliw::liveness::Mode;
use vliw::regalloc::{ALLOCATORS, Allocator, Colouring, Problem, Spill, Stats, demand};
use vliw::{Compiled, Error, MachineOptions, Options, Run, RunOptions, Target};
use vliw_sim::Arguments;
use vliw_testsuite::{kernels, random};

fn targets() -> [Target; 2] {
    ["elbrus", "itanium"].map(|name| vliw::load_target(name).unwrap())
}

fn options(pairs: &str) -> Options {
    Options { keep: vec!["f".into()], ..Options::from_pairs(pairs).unwrap() }
}

fn compile<'a>(text: &str, target: &'a Target, options: &Options) -> Result<Compiled<'a>, Error> {
    vliw::compile(&vliw::parse(text, "test.vir", target)?, target, options)
}

fn call(compiled: &Compiled, args: &[i64]) -> Run {
    let run = RunOptions {
        entry: "f".into(),
        args: Arguments::Integers(args.to_vec()),
        ..RunOptions::default()
    };
    vliw::sim::simulate(
        &compiled.image().unwrap(),
        compiled.target,
        &run,
        &MachineOptions::default(),
    )
    .unwrap()
}

fn stats<'a>(compiled: &'a Compiled) -> &'a Stats {
    &compiled.functions.iter().find(|report| report.name == "f").unwrap().allocation
}

fn agrees_with_interpreter(seed: u64, target: &Target, options: &Options, context: &str) {
    compile(&random::program(seed), target, options)
        .and_then(|compiled| compiled.run(&RunOptions::default(), &MachineOptions::default()))
        .unwrap_or_else(|error| panic!("seed {seed} on {} with {context}: {error}", target.name));
}

#[test]
fn every_allocator_strategy_and_order_is_right() {
    const LIMITS: [&str; 3] = [
        "registers=general=8 registers=predicate=4",
        "registers=general=16 registers=float=6",
        "registers=general=8",
    ];
    let mut seed = 0;
    for (allocator, spill) in ALLOCATORS
        .iter()
        .flat_map(|allocator| Spill::VARIANTS.iter().map(move |spill| (allocator.name(), spill)))
    {
        for order in ["both", "before", "after"] {
            seed += 1;
            let (limits, mode) = (LIMITS[(seed + seed / 3) % 3], Mode::VARIANTS[seed % 4]);
            let pairs = format!(
                "allocator={allocator} spill={spill} order={order} liveness={mode} {limits}"
            );
            targets().iter().for_each(|target| {
                agrees_with_interpreter(seed as u64, target, &options(&pairs), &pairs)
            });
        }
    }
}

/// Fitting moves the pieces of one web past each other, and packs writes that nothing reads.
#[test]
fn spill_code_fitted_into_a_schedule_can_be_spilled_again() {
    let programs = kernels::yardstick().into_iter().map(|(kernel, _)| kernel);
    for kernel in programs {
        let limit = match &*kernel.name {
            "dsp_dct" | "fp_project" => 8,
            "reg_arms" => 16,
            _ => continue,
        };
        for (target, order) in targets()
            .iter()
            .flat_map(|target| ["before", "integrated"].map(|order| (target, order)))
        {
            let program = vliw::parse(&kernel.text, "kernel.ll", target).unwrap();
            let options =
                Options::from_pairs(&format!("order={order} registers=general={limit}")).unwrap();
            let compiled = vliw::compile(&program, target, &options).unwrap();
            let run = compiled.run_image(
                &compiled.image().unwrap(),
                &RunOptions::default(),
                &MachineOptions::default(),
            );
            assert_eq!(
                run.unwrap().result,
                kernel.expected,
                "{} on {}, {order}",
                kernel.name,
                target.name
            );
        }
    }
}

const THREE_REGISTERS: &str = "func f(x: i64, y: i64) -> i64 {
    a = sdiv x, y\n b = mul a, 3\n b = add b, x\n b = add b, y\n b = add b, 5\n return b\n}";

#[test]
fn three_registers_serve_the_dissertations_first_example() {
    let [elbrus, _] = targets();
    for allocator in ALLOCATORS {
        let options = Options { allocator, ..options("registers=general=3") };
        let compiled = compile(THREE_REGISTERS, &elbrus, &options).unwrap();
        assert_eq!((stats(&compiled).spills, stats(&compiled).fills), (0, 0));
        assert_eq!(call(&compiled, &[45, 7]).result, 6 * 3 + 45 + 7 + 5);
    }
}

#[test]
fn too_few_registers_end_in_a_message() {
    let [elbrus, _] = targets();
    for spill in Spill::iter() {
        let options = Options { spill, ..options("registers=general=1") };
        let message = compile(THREE_REGISTERS, &elbrus, &options).err().unwrap().to_string();
        assert!(
            message.contains("needs at least 2 `general` registers, but 1 can be used"),
            "{message}"
        );
    }
}

/// The first values of a loop fill its eight rotating registers, and eight others are left.
#[test]
fn a_wide_instruction_that_reads_nine_values_is_split() {
    let mut text = String::from(
        "widened selected func f(i64) -> i64 {\n frame {rotating 8 0}\n block0:
         #setwd &frame(window_size), &frame(locals), &frame(outgoing)\n %r8 = #getsp &frame(negated_stack_size)\n",
    );
    (0..8).for_each(|n| writeln!(text, "%b{n} = #addd__2 %r0, {n}").unwrap());
    (0..9).for_each(|n| writeln!(text, "v{n}: i64/general = #shld %r0, {n}").unwrap());
    text += "goto block1\n block1:\n";
    for (slot, args) in ["v0, v1", "v2, v3", "v4, v5", "v6, v7", "v8, 0"].iter().enumerate() {
        writeln!(text, "v1{slot}: i64/general = #addd__2 {args} {{cycle 0, slot {slot}}}").unwrap();
    }
    text += "goto block2 {cycle 1}\n block2:\n";
    (1..5).for_each(|n| writeln!(text, "v10 = #addd__2 v10, v1{n}").unwrap());
    (0..8).for_each(|n| writeln!(text, "v10 = #addd__2 v10, %b{n}").unwrap());
    text += "%r0 = #addd v10\n %ctpr3 = #return\n #ct__2 %ctpr3, %r0\n}";
    let [elbrus, _] = targets();
    for (limit, is_split) in [(16, true), (20, false)] {
        let options = Options {
            start_after: Some("schedule".into()),
            ..options(&format!("order=before registers=general={limit}"))
        };
        let compiled = compile(&text, &elbrus, &options).unwrap();
        assert_eq!(call(&compiled, &[3]).result, 3 * 511 + 8 * 3 + 28);
        let function = compiled.module.function("f").unwrap();
        assert_eq!(function.blocks[function.layout[1]].wide_instructions().count() > 2, is_split);
    }
}

fn edges(function: &Function, target: &Target, mode: Mode) -> BTreeSet<(Value, Value)> {
    let of_file = |file| {
        let graph = demand(function, target, mode, file).graph;
        let values: Vec<Value> = graph.values().map(|(value, _)| value).collect();
        let pairs = graph.values().flat_map(|(value, node)| {
            graph.neighbours(node).iter().map(move |other| (value, other.index()))
        });
        pairs.map(|(value, other)| (value, values[other])).collect::<Vec<_>>()
    };
    target.files.keys().flat_map(of_file).collect()
}

#[test]
fn each_mode_of_liveness_has_a_subset_of_the_weaker_modes_edges() {
    let mut totals = [0; 4];
    for (target, seed) in
        targets().iter().flat_map(|target| (0..12).map(move |seed| (target, seed)))
    {
        let stop_after = Some(if seed % 2 == 0 { "schedule" } else { "select" }.into());
        let compiled =
            compile(&random::program(seed), target, &Options { stop_after, ..Options::default() })
                .unwrap();
        for function in &compiled.module.functions {
            let sets: Vec<_> = Mode::iter().map(|mode| edges(function, target, mode)).collect();
            assert!(
                sets.is_sorted_by(|weaker, stronger| stronger.is_subset(weaker)),
                "seed {seed} on {}",
                target.name
            );
            totals.iter_mut().zip(&sets).for_each(|(total, set)| *total += set.len());
        }
    }
    assert!(totals.is_sorted_by(|weaker, stronger| stronger < weaker), "{totals:?}");
}

#[test]
fn the_temporaries_of_two_arms_share_registers() {
    let mut body = String::from("p: i1/predicate = #cmpldb %r0, %r1\n var x: i64/general\n");
    let arms = [("p", 'a'), ("!p", 'b')];
    for (n, (guard, arm)) in (0..3).flat_map(|n| arms.map(|arm| (n, arm))) {
        writeln!(body, "if {guard}: {arm}{n}: i64/general = #addd__2 %r0, {n}").unwrap();
    }
    arms.iter().for_each(|(guard, arm)| {
        writeln!(body, "if {guard}: x = #add_addd {arm}0, {arm}1, {arm}2").unwrap()
    });
    let text = format!(
        "widened selected func f(i64, i64) -> i64 {{\n{body}%r0 = #addd x\n return %r0\n}}"
    );
    let [elbrus, _] = targets();
    let module = vliw::parse(&text, "arms.vir", &elbrus).unwrap();
    let needed = Mode::iter()
        .map(|mode| demand(&module.functions[0], &elbrus, mode, elbrus.general()).registers);
    assert_eq!(needed.collect::<Vec<_>>(), [7, 6, 6, 3]);
}

/// Were they to share a register, the assembler would see a write and a read in one group.
#[test]
fn a_write_under_a_guard_that_is_never_true_still_interferes() {
    let text = "widened selected func f(i64) -> i64 {\n x: i64/general = #mov %r32
        p: i1/predicate, %p0 = #cmp.ne\n if p: y: i64/general = #mov 1\n if p: #st8 x, y
        %r8 = #mov x\n return %r8\n}";
    let [_, itanium] = targets();
    let module = vliw::parse(text, "never.vir", &itanium).unwrap();
    assert_eq!(
        demand(&module.functions[0], &itanium, Mode::Partition, itanium.general()).registers,
        2
    );
}

/// On entry, parameters and preserved registers must not take all that a limit leaves.
#[test]
fn a_large_frame_opens_with_few_registers() {
    let text = "noinline func g(p: ptr) {\n store.i64 [p], 1\n}
        func f(a: i64, b: i64, c: i64, d: i64, e: i64, h: i64, k: i64) -> i64 {\n slot big: i64[9000]
        call @g($big)\n x = mul a, b\n x = mul x, c\n x = mul x, d\n x = mul x, e\n x = mul x, h
        x = mul x, k\n return x\n}";
    let scalar = vliw::load_target("scalar").unwrap();
    for limit in [6, 8, 12] {
        let compiled =
            compile(text, &scalar, &options(&format!("registers=general={limit}"))).unwrap();
        assert_eq!(call(&compiled, &[1, 2, 3, 4, 5, 6, 7]).result, 5040);
    }
}

#[test]
fn a_spilled_predicate_passes_through_no_chain_of_words() {
    let mut text = String::from("func f(x: i32) -> i32 {\n");
    (0..4).for_each(|n| writeln!(text, "p{n} = slt x, {n}").unwrap());
    (0..4).for_each(|n| writeln!(text, "if p{n} goto exit{n}").unwrap());
    (0..4).for_each(|n| writeln!(text, "return {}\n exit{n}:", n + 4).unwrap());
    let embedded = vliw::load_target("embedded").unwrap();
    let options = options("order=before registers=predicate=2");
    let compiled = compile(&(text + "return 9\n}"), &embedded, &options).unwrap();
    assert_eq!([-1, 0, 1, 2, 3].map(|x| call(&compiled, &[x]).result), [5, 6, 7, 9, 4]);
    assert!(compiled.module.functions[0].ops().count() < 60, "{}", compiled.ir());
}

/// The second write of `x` is dead, and the read that is listed after it needs the first.
#[test]
fn a_guarded_write_does_not_hide_a_value_from_a_read_beside_it() {
    let text = "widened selected func f(i64) -> i64 {
        #setwd &frame(window_size), &frame(locals), &frame(outgoing)
        x: i64/general = #addd__2 %r0, 5\n y: i64/general = #addd 1
        p: i1/predicate = #cmpldb %r0, 0\n goto block1\n block1:
        if p: x = #addd 7 {cycle 0, slot 0}\n if !p: y = #addd__2 x, 1 {cycle 0, slot 1}
        goto block2 {cycle 1}\n block2:\n %r0 = #addd y\n %ctpr3 = #return\n #ct__2 %ctpr3, %r0\n}";
    let [elbrus, _] = targets();
    let options = Options { start_after: Some("schedule".into()), ..options("") };
    let compiled = compile(text, &elbrus, &options).unwrap();
    assert_eq!([10, -1].map(|x| call(&compiled, &[x]).result), [16, 1]);
}

/// `count` values that are all live across a loop, and summed after it.
fn live_across_loop(count: usize) -> String {
    let mut text = String::from("func f(x: i64, n: i64) -> i64 {\n y = copy x\n");
    (0..count)
        .for_each(|n| writeln!(text, "y = mul y, y\n y = add y, {n}\n t{n} = copy y").unwrap());
    text += "again:\n";
    (0..8).for_each(|n| writeln!(text, "u{n} = mul y, y\n y = xor u{n}, n").unwrap());
    (0..8).for_each(|n| writeln!(text, "y = mul y, u{n}\n y = add y, 1").unwrap());
    text += "n = sub n, 1\n if sgt n, 0 goto again\n";
    (0..count).for_each(|n| writeln!(text, "y = mul y, t{n}\n y = add y, 1").unwrap());
    text + "return y\n}"
}

#[test]
fn values_that_a_loop_does_not_use_are_spilled_outside_it() {
    let [elbrus, _] = targets();
    for count in [6, 400] {
        let text = live_across_loop(count);
        let run = RunOptions {
            entry: "f".into(),
            args: Arguments::Integers(vec![3, 50]),
            ..RunOptions::default()
        };
        let expected =
            vliw::sim::interpret(&vliw::parse(&text, "test.vir", &elbrus).unwrap(), &run)
                .unwrap()
                .result;
        for spill in [Spill::Best, Spill::Split, Spill::Region] {
            let compiled = compile(
                &text,
                &elbrus,
                &Options { spill, ..options("pipeline=off order=after registers=general=12") },
            )
            .unwrap();
            let [few, many] = [2, 50].map(|trips| call(&compiled, &[3, trips]));
            assert!(
                many.executed_spill_ops > 0 && many.executed_spill_ops == few.executed_spill_ops,
                "{spill}"
            );
            assert_eq!(many.result, expected);
            assert!(
                stats(&compiled).files[0].edges < 40 * 12 * (count + 30),
                "the graph is bounded"
            );
        }
    }
}

#[test]
fn a_small_leaf_needs_neither_window_nor_stack() {
    let [_, itanium] = targets();
    let compiled = compile(THREE_REGISTERS, &itanium, &options("")).unwrap();
    let assembly = compiled.assembly().unwrap();
    assert!(!assembly.contains("alloc") && !assembly.contains("r12"), "{assembly}");
    assert_eq!(call(&compiled, &[45, 7]).result, 75);
}

#[test]
fn only_the_preserved_registers_that_are_needed_are_saved() {
    let text = "noinline func g(x: f64) -> f64 {\n y = fadd x, x\n return y\n}
        func f(n: i64) -> i64 {\n sum = copy.f64 0.0\n again:\n x = stof.f64 n\n y = call @g(x)\n sum = fadd sum, y
        n = sub n, 1\n if sgt n, 0 goto again\n total = ftos.i64 sum\n return total\n}";
    let [_, itanium] = targets();
    for order in ["both", "before", "after"] {
        let run =
            call(&compile(text, &itanium, &options(&format!("order={order}"))).unwrap(), &[10]);
        assert_eq!((run.result, run.executed_spill_ops), (110, 2), "{order}");
    }
}

/// One allocator here knows nothing of pairs, and has them mended.
#[test]
fn register_pairs_survive_every_allocator_and_spilling() {
    let quad = concat!(env!("CARGO_MANIFEST_DIR"), "/../targets/examples/elbrus-quad.ron");
    for target in ["itanium", quad].map(|name| vliw::load_target(name).unwrap()) {
        let (mut pairs, mut in_kernels, mut beside_spills) = (0, 0, 0);
        for seed in 0..40 {
            let limits = ["", "registers=general=10 registers=float=8"][seed / 4 % 2];
            let order = ["both", "before", "after", "integrated"][seed / 10];
            let allocator = ALLOCATORS.get(seed % 4).copied().unwrap_or(&LastFree);
            let options = Options { allocator, ..options(&format!("order={order} {limits}")) };
            let compiled = compile(&random::pair_program(seed as u64), &target, &options).unwrap();
            let run = compiled.run(&RunOptions::default(), &MachineOptions::default()).unwrap();
            for block in compiled.module.functions.iter().flat_map(|own| own.blocks.values()) {
                let count = block.ops.iter().filter(|op| target.pair(op).is_some()).count();
                pairs += count;
                in_kernels += if block.kernel.is_some_and(|own| own.rotates) { count } else { 0 };
                beside_spills += if run.spills > 4 { count } else { 0 };
            }
        }
        let counts = [pairs, in_kernels, beside_spills];
        assert!(counts.iter().all(|&count| count >= 5), "{}: {counts:?}", target.name);
    }
}

/// `ldfpd` must not name two even registers, nor `ldq` an odd one first.
#[test]
fn a_broken_pair_is_rejected() {
    let quad = concat!(env!("CARGO_MANIFEST_DIR"), "/../targets/examples/elbrus-quad.ron");
    let text = "global a: f64[2]\n func f() -> i64 {\n x = load.f64 [@a]\n y = load.f64 [@a+8]
        z = fsub x, y\n n = ftos.i64 z\n return n\n}";
    for target in ["itanium", quad].map(|name| vliw::load_target(name).unwrap()) {
        let selected = Options { stop_after: Some("select".into()), ..options("") };
        let reference = compile(text, &target, &selected).unwrap().module.functions.remove(0);
        let mut compiled = compile(text, &target, &options("")).unwrap();
        compiled.module.functions[0].for_each_op_mut(|op| {
            if let Some([low, _]) = target.pair(op) {
                op.results[1] = low;
            }
        });
        let error = vliw::check::check(&reference, &compiled.module.functions[0], &target);
        assert_eq!(error.unwrap_err().cause, vliw::check::Cause::BrokenPair);
        let run = RunOptions { entry: "f".into(), ..RunOptions::default() };
        let image = compiled.image().unwrap();
        let fault =
            vliw::sim::simulate(&image, &target, &run, &MachineOptions::default()).unwrap_err();
        assert!(fault.to_string().contains("are not a pair"), "{fault}");
    }
}

/// Takes the last free register, in the order of the code.
struct LastFree;

impl Allocator for LastFree {
    fn name(&self) -> &str {
        "last-free"
    }

    fn colour(&self, Problem { graph, .. }: Problem<'_>) -> Colouring {
        let mut registers = vec![None; graph.nodes.len()];
        for (node, data) in &graph.nodes {
            let is_free = |reg: &_| {
                graph.neighbours(node).iter().all(|other| registers[other.index()] != Some(*reg))
            };
            registers[node.index()] = data.allowed.iter().rfind(is_free);
        }
        Colouring { registers, optimal: false }
    }
}

#[test]
fn an_allocator_of_ones_own_plugs_in() {
    for (target, limit) in
        targets().iter().flat_map(|target| ["", "registers=general=8"].map(|limit| (target, limit)))
    {
        agrees_with_interpreter(
            7,
            target,
            &Options { allocator: &LastFree, ..options(limit) },
            limit,
        );
    }
}
