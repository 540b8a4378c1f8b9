//! `cargo bench`: the readers, each pass, the printer and the engines, on the yardstick programs.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::time::Duration;
use vliw::ir::Module;
use vliw::{Compiled, Options, PASSES, Target};
use vliw_testsuite::kernels;

fn targets() -> impl Iterator<Item = Target> {
    let all = vliw::targets::BUILT_IN.iter().map(|entry| vliw::load_target(entry.0).unwrap());
    // The yardstick's LLVM IR has 64-bit pointers.
    all.filter(|target| target.word.bits() == 64)
}

fn yardstick() -> Vec<String> {
    kernels::yardstick().into_iter().map(|(kernel, _)| kernel.text).collect()
}

fn read(texts: &[String], file: &str, target: &Target) -> Vec<Module> {
    texts.iter().map(|text| vliw::parse(text, file, target).unwrap()).collect()
}

fn compile<'a>(programs: &[Module], target: &'a Target) -> Vec<Compiled<'a>> {
    let options = Options { jobs: 1, ..Options::default() };
    programs.iter().map(|program| vliw::compile(program, target, &options).unwrap()).collect()
}

fn readers(criterion: &mut Criterion) {
    let (target, ll) = (vliw::load_target(vliw::targets::DEFAULT).unwrap(), yardstick());
    let vir = read(&ll, "in.ll", &target).iter().map(|own| vliw::ir::print(own, None)).collect();
    let mut group = criterion.benchmark_group("read");
    for (file, texts) in [("in.ll", ll), ("in.vir", vir)] {
        group.throughput(Throughput::Bytes(texts.iter().map(|text| text.len() as u64).sum()));
        group.bench_function(file, |bencher| bencher.iter(|| read(&texts, file, &target)));
    }
    for (name, ..) in vliw::targets::BUILT_IN {
        group.throughput(Throughput::Elements(1));
        group.bench_function(*name, |bencher| bencher.iter(|| vliw::load_target(name).unwrap()));
    }
}

/// A pass may send a function back to an earlier one, so each is timed within the whole pipeline.
fn passes(criterion: &mut Criterion) {
    for target in targets() {
        let programs = read(&yardstick(), "in.ll", &target);
        let mut group = criterion.benchmark_group(format!("compile/{}", target.name));
        group.sample_size(10).warm_up_time(Duration::from_millis(500));
        for (index, pass) in PASSES.iter().enumerate() {
            let time = |_| -> Duration {
                compile(&programs, &target).iter().map(|compiled| compiled.times[index].1).sum()
            };
            group.bench_function(pass.name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(time).sum())
            });
        }
        let compiled = compile(&programs, &target);
        let print = || Vec::from_iter(compiled.iter().map(|own| own.assembly().unwrap()));
        group.bench_function("print", |bencher| bencher.iter(print));
    }
}

fn engines(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("run");
    group.sample_size(10);
    let (run, machine) = Default::default();
    for target in targets() {
        let compiled = compile(&read(&yardstick(), "in.ll", &target), &target);
        let images = Vec::from_iter(compiled.iter().map(|own| own.image().unwrap()));
        let simulate = |image| vliw::sim::simulate(image, &target, &run, &machine).unwrap().cycles;
        group.bench_function(format!("simulator/{}", target.name), |bencher| {
            bencher.iter(|| images.iter().map(simulate).sum::<u64>())
        });
        if target.name == vliw::targets::DEFAULT {
            let interpret = |own: &Compiled| vliw::sim::interpret(&own.source, &run).unwrap().steps;
            group.bench_function("interpreter", |bencher| {
                bencher.iter(|| compiled.iter().map(interpret).sum::<u64>())
            });
        }
    }
}

criterion_group!(benches, readers, passes, engines);
criterion_main!(benches);
