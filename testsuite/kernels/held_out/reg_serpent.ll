; ModuleID = 'reg_serpent.c'
source_filename = "reg_serpent.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.text = internal global [320 x i32] zeroinitializer, align 4
@main.keys = internal global [128 x i32] zeroinitializer, align 4
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local void @kernel(ptr nocapture noundef %0, i32 noundef signext %1, ptr noundef readonly %2, i32 noundef signext %3) local_unnamed_addr #0 {
  %5 = icmp sgt i32 %1, 0
  br i1 %5, label %6, label %124

6:                                                ; preds = %4
  %7 = shl nsw i32 %3, 2
  %8 = sext i32 %7 to i64
  %9 = getelementptr inbounds i32, ptr %2, i64 %8
  %10 = icmp sgt i32 %3, 0
  br label %11

11:                                               ; preds = %6, %29
  %12 = phi ptr [ %0, %6 ], [ %39, %29 ]
  %13 = phi i32 [ %1, %6 ], [ %38, %29 ]
  %14 = load i32, ptr %12, align 4, !tbaa !6
  %15 = getelementptr inbounds i8, ptr %12, i64 4
  %16 = load i32, ptr %15, align 4, !tbaa !6
  %17 = getelementptr inbounds i8, ptr %12, i64 8
  %18 = load i32, ptr %17, align 4, !tbaa !6
  %19 = getelementptr inbounds i8, ptr %12, i64 12
  %20 = load i32, ptr %19, align 4, !tbaa !6
  %21 = getelementptr inbounds i8, ptr %12, i64 16
  %22 = load i32, ptr %21, align 4, !tbaa !6
  %23 = getelementptr inbounds i8, ptr %12, i64 20
  %24 = load i32, ptr %23, align 4, !tbaa !6
  %25 = getelementptr inbounds i8, ptr %12, i64 24
  %26 = load i32, ptr %25, align 4, !tbaa !6
  %27 = getelementptr inbounds i8, ptr %12, i64 28
  %28 = load i32, ptr %27, align 4, !tbaa !6
  br i1 %10, label %41, label %29

29:                                               ; preds = %41, %11
  %30 = phi i32 [ %14, %11 ], [ %85, %41 ]
  %31 = phi i32 [ %16, %11 ], [ %77, %41 ]
  %32 = phi i32 [ %18, %11 ], [ %89, %41 ]
  %33 = phi i32 [ %20, %11 ], [ %82, %41 ]
  %34 = phi i32 [ %22, %11 ], [ %117, %41 ]
  %35 = phi i32 [ %24, %11 ], [ %109, %41 ]
  %36 = phi i32 [ %26, %11 ], [ %121, %41 ]
  %37 = phi i32 [ %28, %11 ], [ %114, %41 ]
  store i32 %30, ptr %12, align 4, !tbaa !6
  store i32 %31, ptr %15, align 4, !tbaa !6
  store i32 %32, ptr %17, align 4, !tbaa !6
  store i32 %33, ptr %19, align 4, !tbaa !6
  store i32 %34, ptr %21, align 4, !tbaa !6
  store i32 %35, ptr %23, align 4, !tbaa !6
  store i32 %36, ptr %25, align 4, !tbaa !6
  store i32 %37, ptr %27, align 4, !tbaa !6
  %38 = add nsw i32 %13, -1
  %39 = getelementptr inbounds i8, ptr %12, i64 32
  %40 = icmp sgt i32 %13, 1
  br i1 %40, label %11, label %124, !llvm.loop !10

41:                                               ; preds = %11, %41
  %42 = phi ptr [ %122, %41 ], [ %2, %11 ]
  %43 = phi i32 [ %114, %41 ], [ %28, %11 ]
  %44 = phi i32 [ %121, %41 ], [ %26, %11 ]
  %45 = phi i32 [ %109, %41 ], [ %24, %11 ]
  %46 = phi i32 [ %117, %41 ], [ %22, %11 ]
  %47 = phi i32 [ %82, %41 ], [ %20, %11 ]
  %48 = phi i32 [ %89, %41 ], [ %18, %11 ]
  %49 = phi i32 [ %77, %41 ], [ %16, %11 ]
  %50 = phi i32 [ %85, %41 ], [ %14, %11 ]
  %51 = load i32, ptr %42, align 4, !tbaa !6
  %52 = getelementptr inbounds i8, ptr %42, i64 4
  %53 = load i32, ptr %52, align 4, !tbaa !6
  %54 = getelementptr inbounds i8, ptr %42, i64 8
  %55 = load i32, ptr %54, align 4, !tbaa !6
  %56 = xor i32 %55, %48
  %57 = getelementptr inbounds i8, ptr %42, i64 12
  %58 = load i32, ptr %57, align 4, !tbaa !6
  %59 = xor i32 %58, %47
  %60 = and i32 %59, %56
  %61 = xor i32 %50, %60
  %62 = xor i32 %61, %51
  %63 = or i32 %62, %56
  %64 = xor i32 %49, %63
  %65 = xor i32 %64, %53
  %66 = xor i32 %65, -1
  %67 = and i32 %59, %66
  %68 = xor i32 %67, %56
  %69 = and i32 %65, %62
  %70 = or i32 %65, %59
  %71 = xor i32 %70, %62
  %72 = xor i32 %68, %71
  %73 = tail call i32 @llvm.fshl.i32(i32 %71, i32 %71, i32 13)
  %74 = tail call i32 @llvm.fshl.i32(i32 %72, i32 %72, i32 3)
  %75 = xor i32 %73, %65
  %76 = xor i32 %75, %74
  %77 = tail call i32 @llvm.fshl.i32(i32 %76, i32 %76, i32 1)
  %78 = shl i32 %73, 3
  %79 = xor i32 %69, %78
  %80 = xor i32 %79, %59
  %81 = xor i32 %80, %74
  %82 = tail call i32 @llvm.fshl.i32(i32 %81, i32 %81, i32 7)
  %83 = xor i32 %77, %73
  %84 = xor i32 %83, %82
  %85 = tail call i32 @llvm.fshl.i32(i32 %84, i32 %84, i32 5)
  %86 = shl i32 %77, 7
  %87 = xor i32 %86, %74
  %88 = xor i32 %87, %82
  %89 = tail call i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 22)
  %90 = xor i32 %55, %44
  %91 = xor i32 %58, %43
  %92 = and i32 %91, %90
  %93 = xor i32 %46, %92
  %94 = xor i32 %93, %51
  %95 = or i32 %94, %90
  %96 = xor i32 %45, %95
  %97 = xor i32 %96, %53
  %98 = xor i32 %97, -1
  %99 = and i32 %91, %98
  %100 = xor i32 %99, %90
  %101 = and i32 %97, %94
  %102 = or i32 %97, %91
  %103 = xor i32 %102, %94
  %104 = xor i32 %100, %103
  %105 = tail call i32 @llvm.fshl.i32(i32 %103, i32 %103, i32 13)
  %106 = tail call i32 @llvm.fshl.i32(i32 %104, i32 %104, i32 3)
  %107 = xor i32 %105, %97
  %108 = xor i32 %107, %106
  %109 = tail call i32 @llvm.fshl.i32(i32 %108, i32 %108, i32 1)
  %110 = shl i32 %105, 3
  %111 = xor i32 %101, %110
  %112 = xor i32 %111, %91
  %113 = xor i32 %112, %106
  %114 = tail call i32 @llvm.fshl.i32(i32 %113, i32 %113, i32 7)
  %115 = xor i32 %109, %105
  %116 = xor i32 %115, %114
  %117 = tail call i32 @llvm.fshl.i32(i32 %116, i32 %116, i32 5)
  %118 = shl i32 %109, 7
  %119 = xor i32 %118, %106
  %120 = xor i32 %119, %114
  %121 = tail call i32 @llvm.fshl.i32(i32 %120, i32 %120, i32 22)
  %122 = getelementptr inbounds i8, ptr %42, i64 16
  %123 = icmp ult ptr %122, %9
  br i1 %123, label %41, label %29, !llvm.loop !13

124:                                              ; preds = %29, %4
  ret void
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !6
  br label %2

2:                                                ; preds = %0, %2
  %3 = phi i64 [ 0, %0 ], [ %10, %2 ]
  %4 = phi i32 [ %1, %0 ], [ %6, %2 ]
  %5 = mul i32 %4, 1664525
  %6 = add i32 %5, 1013904223
  %7 = lshr i32 %6, 8
  %8 = mul i32 %7, 40503
  %9 = getelementptr inbounds [320 x i32], ptr @main.text, i64 0, i64 %3
  store i32 %8, ptr %9, align 4, !tbaa !6
  %10 = add nuw nsw i64 %3, 1
  %11 = icmp eq i64 %10, 320
  br i1 %11, label %14, label %2, !llvm.loop !14

12:                                               ; preds = %14
  store i32 %18, ptr @rnd.state, align 4, !tbaa !6
  tail call void @kernel(ptr noundef nonnull @main.text, i32 noundef signext 40, ptr noundef nonnull @main.keys, i32 noundef signext 32) #3
  %13 = load i32, ptr @checksum, align 4, !tbaa !6
  br label %26

14:                                               ; preds = %2, %14
  %15 = phi i64 [ %22, %14 ], [ 0, %2 ]
  %16 = phi i32 [ %18, %14 ], [ %6, %2 ]
  %17 = mul i32 %16, 1664525
  %18 = add i32 %17, 1013904223
  %19 = lshr i32 %18, 8
  %20 = mul i32 %19, 69069
  %21 = getelementptr inbounds [128 x i32], ptr @main.keys, i64 0, i64 %15
  store i32 %20, ptr %21, align 4, !tbaa !6
  %22 = add nuw nsw i64 %15, 1
  %23 = icmp eq i64 %22, 128
  br i1 %23, label %12, label %14, !llvm.loop !15

24:                                               ; preds = %26
  store i32 %34, ptr @checksum, align 4, !tbaa !6
  %25 = and i32 %34, 2147483647
  ret i32 %25

26:                                               ; preds = %12, %26
  %27 = phi i64 [ 0, %12 ], [ %35, %26 ]
  %28 = phi i32 [ %13, %12 ], [ %34, %26 ]
  %29 = getelementptr inbounds [320 x i32], ptr @main.text, i64 0, i64 %27
  %30 = load i32, ptr %29, align 4, !tbaa !6
  %31 = mul i32 %28, 31
  %32 = add i32 %31, %30
  %33 = lshr i32 %28, 19
  %34 = add i32 %32, %33
  %35 = add nuw nsw i64 %27, 1
  %36 = icmp eq i64 %35, 320
  br i1 %36, label %24, label %26, !llvm.loop !16
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #2

attributes #0 = { nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nobuiltin "no-builtins" }

!llvm.module.flags = !{!0, !1, !2, !4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"target-abi", !"lp64d"}
!2 = !{i32 6, !"riscv-isa", !3}
!3 = !{!"rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0_zmmul1p0"}
!4 = !{i32 8, !"SmallDataLimit", i32 8}
!5 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = distinct !{!13, !11, !12}
!14 = distinct !{!14, !11, !12}
!15 = distinct !{!15, !11, !12}
!16 = distinct !{!16, !11, !12}
