//! What `compile` and `explain` write.

use crate::Folder;

#[test]
fn a_failure_leaves_an_existing_output_file_alone() {
    let folder = Folder::new();
    folder.write("out.s", "precious");
    folder.write("bad.vir", "func main( {");
    for (arguments, status) in [
        ("bad.vir", 1),
        ("sum.vir --target missing.ron", 1),
        ("sum.vir --registers general=1", 1),
        ("sum.vir --stop-after select --emit asm", 2),
    ] {
        folder.fails(&format!("compile {arguments} -o out.s"), status, &["error"]);
        assert_eq!(folder.read("out.s"), "precious");
    }
    folder.fails("compile sum.vir -o missing/out.s", 1, &["cannot write missing/out.s"]);
    assert_eq!(folder.succeeds("compile sum.vir -o out.s"), "");
    assert_eq!(folder.read("out.s"), folder.succeeds("compile sum.vir"));
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn a_stopped_compilation_can_be_continued() {
    let folder = Folder::new();
    folder.succeeds("compile sum.vir --target itanium --stop-after pipeline -o half.vir");
    let output = folder.succeeds("run half.vir --target itanium --start-after pipeline");
    assert!(output.starts_with("hello\nresult  45\n"), "{output}");
    folder.fails("run half.vir --target itanium", 2, &["--start-after"]);
}

#[test]
fn explain_names_the_loop_and_its_fate() {
    let folder = Folder::new();
    let text = folder.succeeds("explain sum.vir");
    assert!(text.starts_with("sum.vir:8: loop in `kernel`"), "{text}");
    assert!(text.contains("  pipelined: II 1 (proved minimal)"), "{text}");
    let text = folder.succeeds("explain sum.vir --pipeline off");
    assert!(text.contains("not pipelined: pipelining is off\n  try: use --pipeline on"), "{text}");
}
