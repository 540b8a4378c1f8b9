//! What the command makes of good, untidy and broken input.

use crate::{Folder, LLVM_PROGRAM, PROGRAM};

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for (arguments, part) in [
        ("", "Usage"),
        ("assemble sum.vir", "assemble"),
        ("run", "FILE"),
        ("run sum.vir --fast", "--fast"),
        ("run sum.vir --order sideways", "both, before, after"),
        ("run sum.vir --registers 16", "FILE=N"),
        ("run sum.vir --registers vector=4", "no register file `vector`"),
        ("run sum.vir --jobs 0", "--jobs"),
        ("run sum.vir --target vax", "elbrus, itanium"),
        ("compile sum.vir --stop-after lunch", "there is no pass `lunch`"),
        ("compile sum.vir --stop-after select --emit asm", "--emit ir"),
        ("compile sum.vir --start-after select", "is not selected"),
    ] {
        folder.fails(arguments, 2, &[part]);
    }
}

#[test]
fn a_broken_program_gets_its_file_line_and_cause() {
    let folder = Folder::new();
    folder.write("bad.vir", &PROGRAM.replace("add sum, x", "plus sum, x"));
    folder.write("bad.ll", &LLVM_PROGRAM.replace("ret i32 %x", "ret i32 %y"));
    for command in ["compile", "run", "explain"] {
        folder.fails(&format!("{command} bad.vir"), 1, &["bad.vir:9:", "plus"]);
        folder.fails(&format!("{command} bad.ll"), 1, &["bad.ll:3:", "%y"]);
    }
    folder.fails("run missing.vir", 1, &["cannot read missing.vir"]);
    folder.fails("run sum.vir sum.vir", 1, &["sum.vir", "greeting"]);
}

#[test]
fn a_broken_description_gets_its_file_line_and_cause() {
    let folder = Folder::new();
    let source = folder.succeeds("target show elbrus --source");
    for (old, new, cause) in [
        (r#"class: "merge""#, r#"class: "marge""#, "marge"),
        ("stack_pointer:", "stack_painter:", "stack_painter"),
        ("most_operations: 14", "most_operations: many", "integer"),
        ("d = select(p, b, a)", "d = choose(p, b, a)", "choose"),
    ] {
        let line = 1 + source.lines().position(|line| line.contains(old)).unwrap();
        folder.write("bad.ron", &source.replacen(old, new, 1));
        for command in ["target check bad.ron", "run sum.vir --target bad.ron"] {
            folder.fails(command, 1, &[&format!("bad.ron:{line}:"), cause]);
        }
    }
}

#[test]
fn untidy_files_read_the_same() {
    let folder = Folder::new();
    let description = folder.succeeds("target show itanium --source");
    let compile_all = |change: fn(&str, &str) -> String| {
        folder.write("p.vir", &change(PROGRAM, ";"));
        folder.write("p.ll", &change(LLVM_PROGRAM, ";"));
        folder.write("m.ron", &change(&description, "//"));
        ["p.vir", "p.ll"].map(|file| folder.succeeds(&format!("compile {file} --target m.ron")))
    };
    let clean = compile_all(|text, _| text.into());
    assert_eq!(compile_all(|text, _| text.replace('\n', "\r\n")), clean);
    assert_eq!(compile_all(|text, _| text.replace("    ", "\t")), clean);
    assert_eq!(compile_all(|text, _| format!("\u{feff}{}", text.trim_end())), clean);
    assert_eq!(
        compile_all(|text, mark| text.replacen('\n', &format!(" {mark} цикл 循环\n"), 2)),
        clean
    );
}

#[test]
fn files_of_different_kinds_link() {
    let folder = Folder::new();
    folder.write("answer.ll", &LLVM_PROGRAM.replace("@main", "@answer"));
    folder.write("main.vir", "func main() -> i32 {\n x = call @answer()\n return x\n}");
    assert!(folder.succeeds("run main.vir answer.ll").starts_with("result  42\n"));
}

#[test]
fn every_listed_machine_is_valid() {
    let folder = Folder::new();
    let list = folder.succeeds("target list");
    let names = Vec::from_iter(list.lines().filter_map(|line| line.split(' ').next()));
    assert!(names.contains(&"elbrus") && names.contains(&"itanium"));
    for name in names {
        assert!(folder.succeeds(&format!("target check {name}")).contains("valid"));
        assert!(folder.succeeds(&format!("target show {name}")).contains("latency"));
    }
}
