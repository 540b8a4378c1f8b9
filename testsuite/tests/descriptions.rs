//! Machines other than the two real ones: built-in, random, partial, and the tutorial's.

use std::path::{Path, PathBuf};
use vliw::emit::Image;
use vliw::ir::Flags;
use vliw::report::RunReport;
use vliw::{Error, Options, Target};
use vliw_testsuite::{kernels, machines};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn load(name: &str, settings: &[&str]) -> Target {
    let path = root().join("targets").join(name).display().to_string();
    let name = if name.ends_with(".ron") { &path } else { name };
    vliw::load_target_with(name, &Vec::from_iter(settings.iter().map(|&own| own.to_owned())))
        .unwrap()
}

fn try_run(target: &Target, file: &str, text: &str) -> Result<(RunReport, Image), Error> {
    let options = Options { keep: vec!["main".into(), "kernel".into()], ..Options::default() };
    let compiled = vliw::compile(&vliw::parse(text, file, target)?, target, &options)?;
    Ok((compiled.run(&Default::default(), &Default::default())?, compiled.image()?))
}

fn run_kernels(target: &Target, kernels: &[kernels::Kernel]) -> Vec<Image> {
    let run = |kernel: &kernels::Kernel| {
        let outcome = try_run(target, &kernel.path.display().to_string(), &kernel.text);
        let (report, image) =
            outcome.unwrap_or_else(|error| panic!("{} on {}: {error}", kernel.name, target.name));
        assert_eq!(report.result, kernel.expected, "{} on {}", kernel.name, target.name);
        image
    };
    kernels.iter().map(run).collect()
}

fn is_pipelined(image: &Image) -> bool {
    image.routines.iter().flat_map(|routine| routine.code.values()).any(|wide| wide.pipelined)
}

#[test]
fn built_in_machines_are_complete() {
    for (name, _) in vliw::targets::BUILT_IN {
        let report = vliw::check_target(&load(name, &[])).unwrap();
        assert!(report.lacks.is_empty() && report.passed > 200, "{report}");
    }
}

#[test]
fn random_machines_run_the_kernels() {
    for seed in 0..8 {
        run_kernels(
            &Target::parse(&machines::description(seed), "random.ron").unwrap(),
            &kernels::all(),
        );
    }
}

#[test]
fn the_embedded_machine_pipelines_and_fills_its_delay_slots() {
    let images = run_kernels(&load("embedded", &[]), &kernels::all());
    assert!(images.iter().filter(|image| is_pipelined(image)).count() > images.len() / 2);
    let (mut slots, mut filled) = (0, 0);
    for routine in images.iter().flat_map(|image| &image.routines) {
        for (wide, next) in routine.code.values().zip(routine.code.values().skip(1)) {
            let is_delayed = wide.operations.iter().any(|op| op.flags.contains(Flags::DELAYED));
            slots += usize::from(is_delayed);
            filled += usize::from(is_delayed && !next.operations.is_empty());
        }
    }
    assert!(3 * filled > slots, "{filled} of {slots} are filled");
}

#[test]
fn the_simulator_runs_delay_slots_from_the_image() {
    let target = load("embedded", &[]);
    let (report, mut image) =
        try_run(&target, "slot.vir", "func main() -> i32 {\n return 7\n}").unwrap();
    assert_eq!((report.result, report.cycles), (7, 2));
    let code = image.routines[0].code.values_mut();
    code.flat_map(|wide| &mut wide.operations).for_each(|op| op.flags -= Flags::DELAYED);
    let undelayed = vliw::sim::simulate(&image, &target, &Default::default(), &Default::default());
    assert!(undelayed.is_err() || undelayed.is_ok_and(|run| run.cycles == 1));
}

#[test]
fn the_checker_knows_when_a_delayed_branch_reads_its_guard() {
    let (target, kernel) =
        (load("embedded", &[]), "func f(a: i32) -> i32 {\n if eq a, 5: trap\n return a\n}");
    let program = vliw::parse(kernel, "f.vir", &target).unwrap();
    let stage = |pass: &str| {
        let options = Options { stop_after: Some(pass.into()), ..Options::default() };
        vliw::compile(&program, &target, &options).unwrap().module.functions.remove(0)
    };
    let cause = |output: &_| {
        vliw::check::check(&stage("select"), output, &target).map_err(|error| error.cause)
    };
    assert_eq!(cause(&stage("delay")), Ok(()));
    assert_eq!(cause(&stage("pad")), Err(vliw::check::Cause::BadDelay));

    let mut hasty = stage("delay");
    let entry = hasty.entry();
    let ops = &mut hasty.blocks[entry].ops;
    let branch = ops.iter().position(|op| op.guard.is_some()).unwrap();
    ops[branch].place.as_mut().unwrap().cycle -= 1;
    assert_eq!(cause(&hasty), Err(vliw::check::Cause::EarlyRead));
}

#[test]
fn a_partial_machine_names_what_it_lacks() {
    let patmos = load("examples/patmos.ron", &[]);
    let report = vliw::check_target(&patmos).unwrap();
    let causes = Vec::from_iter(report.lacks.iter().map(|lack| &*lack.0));
    assert_eq!(
        causes,
        ["this machine has no way to hold an f32", "this machine has no way to hold an f64"]
    );

    let text = vliw::new_description("leaf").replace("call(", "jump(");
    let program = "noinline func f() {\n call @puts(@f)\n}\nfunc main() {\n call @f()\n}";
    let error = try_run(&Target::parse(&text, "leaf.ron").unwrap(), "f.vir", program).unwrap_err();
    assert_eq!(error.to_string(), "f.vir:2: in `f`: this machine has no way to call a function");
}

#[test]
fn the_six_issue_machine_runs_the_yardstick() {
    assert!(
        std::fs::read_to_string(root().join("targets/examples/six.ron")).unwrap().lines().count()
            < 100
    );
    let yardstick = Vec::from_iter(kernels::yardstick().into_iter().map(|pair| pair.0));
    let images = run_kernels(&load("examples/six.ron", &[]), &yardstick);
    let wides =
        images.iter().flat_map(|image| &image.routines).flat_map(|routine| routine.code.values());
    assert!(wides.into_iter().any(|wide| wide.rotating));
}

#[test]
fn the_tutorial_does_what_it_says() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("mine.ron"), vliw::new_description("mine")).unwrap();
    let page = std::fs::read_to_string(root().join("docs/new-machine.md")).unwrap();
    for (head, body) in
        page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if let Some((_, name)) = head.trim().split_once(" file=") {
            std::fs::write(path(name), body).unwrap();
        }
    }
    let run = |program: &str, machine: &str| {
        let target = vliw::load_target(&path(machine).display().to_string()).unwrap();
        try_run(&target, program, &std::fs::read_to_string(path(program)).unwrap())
    };
    let [first, wide, rotating] =
        ["mine.ron", "wide.ron", "rotating.ron"].map(|name| run("dot.vir", name).unwrap());
    assert_eq!([first.0.result, wide.0.result, rotating.0.result], [157; 3]);
    assert!(wide.0.cycles < first.0.cycles / 2);
    assert!(rotating.1.routines[0].code.values().any(|wide| wide.rotating));

    let (report, image) = run("distance.vir", "custom.ron").unwrap();
    assert!(report.result == 24 && is_pipelined(&image));
    std::fs::write(
        path("bad.vir"),
        "func main() -> i32 {\n x: i32 = call @absdiff(1:i32)\n return x\n}",
    )
    .unwrap();
    let error = run("bad.vir", "custom.ron").unwrap_err().to_string();
    assert!(
        error.starts_with("bad.vir:2: this call does not match `absdiff(i32, i32) -> i32`"),
        "{error}"
    );
}
