; Syntax that only some versions of LLVM, or only rustc, write.
; run: typed_pointers() == 7
; run: newest(5) == 1
; run: hidden_by_assembly(4) == 4
; run: without_prototype(4) == 4

%node = type { %node*, i64 }
$group = comdat any
@second = global %node { %node* null, i64 7 }, comdat($group), align 8
@first = global %node { %node* bitcast (i8* bitcast (%node* @second to i8*) to %node*), i64 1 }

define i64 @typed_pointers() {
  %next = load %node*, %node** getelementptr inbounds (%node, %node* @first, i32 0, i32 0)
  call void @llvm.dbg.value(metadata %node* %next, metadata !0, metadata !DIExpression()), !dbg !0
  %at = getelementptr %node, %node* %next, i32 0, i32 1
  %x = load i64, i64* %at
  ret i64 %x
}

define noundef range(i64 0, 2) i64 @newest(i64 noundef range(i64 0, 9) %a) unnamed_addr #0 {
start:
  %slot = alloca [16 x i8], align 8
    #dbg_declare(ptr %slot, !0, !DIExpression(), !0)
  call void @llvm.lifetime.start.p0(ptr nonnull %slot)
  %at = getelementptr inbounds nuw i8, ptr %slot, i64 8
  call fastcc void @"<T as core::Keep>::keep"(ptr noalias captures(address, read_provenance) initializes((0, 8)) %at, i64 %a) #0
  %x = load i64, ptr %at, align 8, !range !0, !noundef !{}
  %big = icmp samesign ugt i64 %x, 4
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %at) ]
  %wide = zext i1 %big to i64
  ret i64 %wide
}

define internal fastcc void @"<T as core::Keep>::keep"(ptr "odd"="one" %to, i64 %a) { store i64 %a, ptr %to  ret void }

define i64 @hidden_by_assembly(i64 %a) {
  %both = call { i32, i64 } asm sideeffect "", "=r,=r,1,~{memory}"(i64 %a)
  %x = extractvalue { i32, i64 } %both, 1
  ret i64 %x
}

define i64 @without_prototype(i64 %a) { %x = call i64 @hidden_by_assembly(i64 %a, i32 1) nounwind  ret i64 %x }

attributes #0 = { nocreateundeforpoison memory(argmem: read) "probe-stack"="inline-asm" }
!0 = !{}
