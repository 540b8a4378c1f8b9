//! Runs the `.vir` files in `testsuite/files/`, whose comments say what must hold. The README there
//! lists the directives.

mod calls;
mod directives;
mod driver;
mod facts;

use directives::{Directive, File};
use driver::Program;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use vliw::{Options, Target};

/// Each file is compiled with each of these options. Its facts are held against the first.
const SETTINGS: [&str; 5] = [
    "",
    "order=before",
    "order=after",
    "order=before registers=general=8 registers=float=6 registers=predicate=4",
    "order=after registers=general=16 registers=float=16 registers=predicate=8",
];

/// The directives of `file` that fail on one machine.
fn check(file: &File, machine: &str, target: &Target) -> Vec<String> {
    let report = |directive: &Directive, setting: &str, message: String| {
        format!("{}:{}: on {machine} {setting}: {message}", file.name, directive.line)
    };
    if let Some(directive) = file.directives("error", machine).next() {
        let outcome = facts::refusal(file, directive, target);
        return Vec::from_iter(outcome.err().map(|message| report(directive, "", message)));
    }
    let mut program = match Program::new(file, machine, target) {
        Ok(program) => program,
        Err(error) => return vec![error.to_string()],
    };
    let own: Vec<&str> = file.directives("options", machine).map(|own| own.text).collect();
    let more = file.directives("also", machine).map(|also| also.text);
    let mut failures = Vec::new();
    for setting in SETTINGS.into_iter().chain(more) {
        let options = Options::from_pairs(&format!("{} {setting}", own.join(" ")));
        let build = match options.and_then(|options| program.compile(options)) {
            Ok(build) => build,
            Err(error) => {
                failures.push(format!("{}: on {machine} {setting}: {error}", file.name));
                continue;
            }
        };
        for directive in file.all(machine) {
            let outcome = match directive.key {
                "run" => program.check_calls(&build, directive.text),
                "under" if setting.is_empty() => {
                    facts::under(directive, &own.join(" "), &mut program)
                }
                _ if setting.is_empty() => facts::check(file, directive, &program, &build),
                _ => Ok(()),
            };
            failures.extend(outcome.err().map(|message| report(directive, setting, message)));
        }
    }
    failures
}

fn check_folder(folder: &str) {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("files").join(folder));
    let mut names: Vec<_> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
    names.sort();
    assert!(!names.is_empty());
    let only = std::env::var("ONLY").unwrap_or_default();
    let (mut targets, mut failures) = (HashMap::new(), Vec::new());
    for path in names {
        let name = format!("{folder}/{}", path.file_name().unwrap().display());
        if !name.contains(&only) {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let file = File::parse(&name, &text);
        for machine in file.machines() {
            let target = targets
                .entry(machine.to_owned())
                .or_insert_with(|| crate::machines::named(machine));
            failures.extend(check(&file, machine, target));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! folders {
    ($($folder:ident),*) => {
        $(#[test]
        fn $folder() {
            check_folder(stringify!($folder));
        })*
    };
}

folders!(errors, explain, faults, liveness, loops, pipelining, schedule, select);

#[test]
fn a_false_directive_fails() {
    let text = "; run: sum(trips, a) == 1
                ; expect: ii=9
                ; expect: spills
                ; cycles: 9
                ; has: nothing
                ; lacks: ld8
                ; explain: nothing
                ; run: sum(1, a) faults
                ; run: sum(1, null)
                func sum(n: word, a: ptr) -> i64 {
                    s = 0
                    i = 0
                loop:
                    x = load [a + 8*i]  ; place: rises
                    s = add s, x
                    i = add i, 1        ; place: beside
                    if slt i, n goto loop
                    return s
                }";
    let failures =
        check(&File::parse("f.vir", text), "itanium", &crate::machines::named("itanium"));
    for line in (1..=9).chain([14, 16]) {
        let is_reported = |failure: &String| failure.starts_with(&format!("f.vir:{line}:"));
        assert!(failures.iter().any(is_reported), "line {line} is not among {failures:#?}");
    }
}
