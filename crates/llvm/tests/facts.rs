//! What the optimiser and scheduler are told about imported code.

use vliw_ir::{Access, Flags, Function, Linkage, Op, Opcode, Operand, Type};

fn import(text: &str) -> Function {
    vliw_llvm::import(text, "test.ll").unwrap().functions.remove(0)
}

fn accesses(text: &str) -> Vec<Access> {
    import(text).ops().filter_map(|op| op.access).collect()
}

#[test]
fn an_address_adds_its_constant_offsets_last() {
    let function = import(
        "define ptr @f(ptr noalias %p, i64 %i) noinline {
           %q = getelementptr inbounds { i32, [5 x i64] }, ptr %p, i64 1, i32 1, i64 %i
           ret ptr %q
         }",
    );
    let ops: Vec<&Op> = function.ops().collect();
    let shapes: Vec<_> = ops[..3].iter().map(|op| (op.opcode, op.flags)).collect();
    let add = (Opcode::Add, Flags::POINTER);
    assert_eq!(shapes, [(Opcode::Shl, Flags::NSW), add, add]);
    assert_eq!(ops[1].args[0], function.blocks[function.entry()].params[0].into());
    assert_eq!(ops[2].args[..], [ops[1].result().into(), Operand::int(Type::I64, 56)]);
    assert_eq!((function.restrict, function.noinline), (vec![true, false], true));
}

#[test]
fn promises_about_wrapping_are_kept() {
    let function = import(
        "define i64 @f(i32 %a) {
           %b = shl nuw i32 %a, 1
           %c = or disjoint i32 %b, 1
           %d = zext nneg i32 %c to i64
           ret i64 %d
         }",
    );
    let flags: Vec<_> = function.ops().take(3).map(|op| (op.opcode, op.flags)).collect();
    let add = (Opcode::Add, Flags::NSW | Flags::NUW);
    assert_eq!(flags, [(Opcode::Shl, Flags::NUW), add, (Opcode::Zext, Flags::NNEG)]);
}

#[test]
fn split_accesses_keep_their_alignment_and_volatility() {
    let found =
        accesses("define void @f(ptr %p) { store volatile i56 0, ptr %p, align 8  ret void }");
    let found: Vec<_> = found.iter().map(|at| (at.bytes, at.align, at.volatile)).collect();
    assert_eq!(found, [(4, 8, true), (2, 4, true), (1, 2, true)]);
}

#[test]
fn type_based_facts_separate_only_what_cannot_overlap() {
    let loads: String = (10..18).map(|tag| format!("load i32, ptr %p, !tbaa !{tag}\n")).collect();
    let found = accesses(&format!(
        r#"define void @f(ptr %p) {{ {loads} ret void }}
        !0 = !{{!"Simple C/C++ TBAA"}}
        !1 = !{{!"omnipotent char", !0, i64 0}}
        !2 = !{{!"int", !1, i64 0}}
        !3 = !{{!"any pointer", !1, i64 0}}
        !4 = !{{!"p1 int", !3, i64 0}}
        !5 = !{{!"", !2, i64 0, !2, i64 4}}
        !6 = !{{!"", !2, i64 0, !5, i64 4}}
        !10 = !{{!1, !1, i64 0}}
        !11 = !{{!2, !2, i64 0}}
        !12 = !{{!3, !3, i64 0}}
        !13 = !{{!4, !4, i64 0}}
        !14 = !{{!5, !2, i64 0}}
        !15 = !{{!5, !2, i64 4}}
        !16 = !{{!6, !2, i64 4}}
        !17 = !{{!17, !17, i64 0}}"#
    ));
    let [char, int, pointer, int_pointer, first, second, outer, nonsense] = found[..] else {
        panic!("{found:?}");
    };
    for (a, b) in [(int, pointer), (first, second), (first, int_pointer)] {
        assert!(a.is_disjoint(&b), "{a:?} {b:?}");
    }
    for (a, b) in
        [(char, int), (pointer, int_pointer), (int, second), (first, outer), (nonsense, int)]
    {
        assert!(!a.is_disjoint(&b), "{a:?} {b:?}");
    }
}

#[test]
fn branch_weights_become_probabilities() {
    let function = import(
        r#"define void @f(i1 %c, i8 %n) {
             br i1 %c, label %a, label %b, !prof !0
           a:
             switch i8 %n, label %a [ i8 1, label %b ], !prof !1
           b:
             ret void
           }
           !0 = !{!"branch_weights", !"expected", i32 1, i32 3}
           !1 = !{!"branch_weights", i32 -2147483648, i32 -2147483648}"#,
    );
    let chances: Vec<_> =
        function.ops().flat_map(|op| &op.edges).map(|edge| edge.probability).collect();
    assert_eq!(chances, [Some(0.25), None, Some(0.5), Some(0.5)]);
}

pub const WITH_LINES: &str = r#"define i32 @f(i32 %a) !dbg !2 {
  %b = add i32 %a, 1, !dbg !4
  %c = mul i32 %b, 3, !dbg !5
  ret i32 %c, !dbg !4
}
!0 = !DIFile(filename: "caf\C3\A9.c", directory: ".")
!1 = !DIFile(filename: "inline.h", directory: ".")
!2 = distinct !DISubprogram(name: "line: 1", scope: !0, file: !0, line: 10)
!3 = distinct !DISubprogram(name: "g", scope: !1, file: !1, line: 70)
!4 = !DILocation(line: 11, column: 3, scope: !2)
!5 = !DILocation(line: 71, column: 3, scope: !3, inlinedAt: !6)
!6 = distinct !DILocation(line: 12, column: 3, scope: !2)"#;

#[test]
fn lines_are_those_of_the_function_s_own_source() {
    let lines = |function: Function| (function.ops().map(|op| op.line).collect(), function.source);
    assert_eq!(lines(import(WITH_LINES)), (vec![11, 12, 11], "café.c".to_owned()));
    let plain = WITH_LINES.replace("!dbg !2", "");
    assert_eq!(lines(import(&plain)), (vec![2, 3, 4], "test.ll".to_owned()));
}

#[test]
fn square_root_is_an_operation_only_without_errno() {
    let first = |attributes: &str| {
        let function = import(&format!(
            "define double @f(double %a) {{\n %b = call double @sqrt(double %a)\n ret double %b\n}}
             declare double @sqrt(double) #0
             attributes #0 = {{ nounwind {attributes} }}"
        ));
        function.ops().next().unwrap().opcode
    };
    assert_eq!([first("memory(none)"), first("memory(write)")], [Opcode::FSqrt, Opcode::Call]);
}

#[test]
fn globals_follow_the_data_layout() {
    let text = r#"target datalayout = "e-p:32:32-i64:32"
                  @g = weak constant { i8, i64, ptr } { i8 1, i64 2, ptr @g }, section "align", align 16"#;
    let module = vliw_llvm::import(text, "test.ll").unwrap();
    let global = &module.globals[0];
    assert_eq!((module.pointer, global.size, global.align), (Type::I32, 16, 16));
    assert_eq!((&global.bytes[..], global.relocations[0].offset), (&[1, 0, 0, 0, 2][..], 12));
    assert_eq!((module.symbols[global.symbol].linkage, global.constant), (Linkage::Weak, true));
}
