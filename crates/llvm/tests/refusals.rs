//! Input that cannot be imported gets its line and cause, and never a panic.

use crate::{facts, programs};
use vliw_llvm::import;

#[track_caller]
fn refused(text: &str, line: u32, cause: &str) {
    let error = import(text, "test.ll").expect_err(text);
    assert!(error.line == line && error.message.contains(cause), "{text}\n{error}");
}

#[test]
fn instructions() {
    for (instruction, cause) in [
        (r#"call void asm "nop", ""()"#, "inline assembly"),
        ("invoke void @f() to label %a unwind label %b", "-fno-exceptions"),
        ("%x = atomicrmw add ptr %p, i32 1 monotonic", "`atomicrmw`"),
        ("%x = load atomic i32, ptr %p acquire, align 4", "`acquire`"),
        ("%x = load x86_fp80, ptr %p", "-mlong-double-64"),
        ("%x = load <vscale x 4 x i32>, ptr %p", "scalable"),
        ("%x = load [5000 x i8], ptr %p", "4096 scalars"),
        ("%x = call ptr @llvm.returnaddress(i32 0)", "`llvm.returnaddress`"),
        ("%x = udiv i256 7, 3", "wider than 128"),
        ("call void (ptr, ...) @f(ptr %p, <4 x i32> undef)", "aligned to 16"),
        ("%x = add i32 %p, 1", "expected `i32`"),
        ("%x = fadd i32 1, 1", "floating point"),
        ("%x = add i32 %y, 1", "`%y` is not defined"),
        ("%p = add i32 1, 1", "defined twice"),
        ("call void @g()", "`@g`"),
        ("br label %nowhere", "`%nowhere` is not defined"),
        ("br label %0", "entry block"),
        ("ret i32 1", "result type"),
        ("%x = ad i32 1, 1", "`ad`"),
        ("store i32 1, ptr %p, align 3", "power of two"),
    ] {
        refused(&format!("define void @f(ptr %p, ...) {{\n{instruction}\nret void\n}}"), 2, cause);
    }
}

#[test]
fn modules() {
    for (line, cause) in [
        (r#"target datalayout = "E-p:64:64""#, "big-endian"),
        (r#"target datalayout = "e-p:16:16""#, "16-bit pointers"),
        ("@g = thread_local global i32 0", "thread-local"),
        ("@llvm.global_ctors = appending global [0 x ptr] []", "constructors"),
        ("@g = global [2 x i8] [i8 1]", "1 values"),
        ("@g = global i32 ptrtoint (ptr @g to i32)", "compute it in main"),
        ("@g = alias i8, ptr @g", "contains itself"),
        ("@g = global %t zeroinitializer\n%t = type { %t }", "contains itself"),
        ("@g = global { [9999999999 x i8], i8 } { [9999999999 x i8] undef, i8 1 }", "256 MiB"),
        ("@g = global [9999999999 x [9999999999 x i64]] undef", "larger than any memory"),
        ("define void @f() {", "the file ends"),
        ("int main() {}", "found `int`"),
        ("BC\u{fffd}", "llvm-dis"),
    ] {
        refused(&format!("; comment\n{line}"), 2, cause);
    }
}

#[test]
fn a_phi_needs_every_predecessor() {
    let text = "define i8 @f() {\nbr label %a\na:\n%x = phi i8 [ 1, %a ]\nbr label %a\n}";
    refused(text, 3, "no value for the block at line 2");
}

#[test]
fn a_host_s_va_list() {
    let text = "target triple = \"x86_64-pc-linux-gnu\"\ndefine void @f(ptr %p, ...) {
                call void @llvm.va_start(ptr %p)\nret void\n}";
    refused(text, 3, "--target=riscv64");
}

#[test]
fn debug_information_adds_the_original_line() {
    refused(&facts::WITH_LINES.replace("mul i32", "mul fp128"), 3, "(from inline.h:71)");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    refused(&format!("@g = global {}", "{".repeat(100_000)), 1, "200 deep");
    refused(&format!("@g = global i64 {}", "add (i64 ".repeat(100_000)), 1, "200 deep");
}

#[test]
fn damaged_programs_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, text) in programs::ALL {
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ',']).collect();
        for _ in 0..1000 {
            let mut damaged = words.clone();
            let at = random.usize(..words.len());
            match random.u8(..8) {
                0 => damaged.truncate(at),
                1 => damaged[at] = "",
                _ => damaged[at] = words[random.usize(..words.len())],
            }
            let damaged = damaged.concat();
            if let Err(error) = import(&damaged, name) {
                assert!((1..=damaged.lines().count() as u32).contains(&error.line), "{error}");
            }
        }
    }
}
