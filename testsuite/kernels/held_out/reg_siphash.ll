; ModuleID = 'reg_siphash.c'
source_filename = "reg_siphash.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.words = internal global [2400 x i64] zeroinitializer, align 8
@main.hashes = internal global [150 x i64] zeroinitializer, align 8
@main.key = internal global [2 x i64] [i64 5, i64 77], align 8
@main.lengths = internal global [150 x i8] zeroinitializer, align 1
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none)
define dso_local void @kernel(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, ptr nocapture noundef readonly %2, i32 noundef signext %3, ptr nocapture noundef readonly %4) local_unnamed_addr #0 {
  %6 = icmp sgt i32 %3, 0
  br i1 %6, label %7, label %10

7:                                                ; preds = %5
  %8 = getelementptr inbounds i8, ptr %4, i64 8
  %9 = zext nneg i32 %3 to i64
  br label %11

10:                                               ; preds = %24, %5
  ret void

11:                                               ; preds = %7, %24
  %12 = phi i64 [ 0, %7 ], [ %87, %24 ]
  %13 = phi ptr [ %1, %7 ], [ %25, %24 ]
  %14 = load i64, ptr %4, align 8, !tbaa !6
  %15 = xor i64 %14, 81985529216486895
  %16 = load i64, ptr %8, align 8, !tbaa !6
  %17 = xor i64 %16, 1239428294625713663
  %18 = xor i64 %14, 1089357896855742840
  %19 = xor i64 %16, 8603657889541918976
  %20 = getelementptr inbounds i8, ptr %2, i64 %12
  %21 = load i8, ptr %20, align 1, !tbaa !10
  %22 = zext i8 %21 to i32
  %23 = icmp eq i8 %21, 0
  br i1 %23, label %24, label %89

24:                                               ; preds = %89, %11
  %25 = phi ptr [ %13, %11 ], [ %128, %89 ]
  %26 = phi i64 [ %15, %11 ], [ %126, %89 ]
  %27 = phi i64 [ %17, %11 ], [ %122, %89 ]
  %28 = phi i64 [ %18, %11 ], [ %125, %89 ]
  %29 = phi i64 [ %19, %11 ], [ %124, %89 ]
  %30 = xor i64 %28, 255
  %31 = add i64 %27, %26
  %32 = add i64 %30, %29
  %33 = tail call i64 @llvm.fshl.i64(i64 %27, i64 %27, i64 13)
  %34 = xor i64 %33, %31
  %35 = tail call i64 @llvm.fshl.i64(i64 %29, i64 %29, i64 16)
  %36 = xor i64 %35, %32
  %37 = tail call i64 @llvm.fshl.i64(i64 %31, i64 %31, i64 32)
  %38 = add i64 %32, %34
  %39 = add i64 %36, %37
  %40 = tail call i64 @llvm.fshl.i64(i64 %34, i64 %34, i64 17)
  %41 = xor i64 %38, %40
  %42 = tail call i64 @llvm.fshl.i64(i64 %36, i64 %36, i64 21)
  %43 = xor i64 %42, %39
  %44 = tail call i64 @llvm.fshl.i64(i64 %38, i64 %38, i64 32)
  %45 = add i64 %39, %41
  %46 = add i64 %43, %44
  %47 = tail call i64 @llvm.fshl.i64(i64 %41, i64 %41, i64 13)
  %48 = xor i64 %47, %45
  %49 = tail call i64 @llvm.fshl.i64(i64 %43, i64 %43, i64 16)
  %50 = xor i64 %49, %46
  %51 = tail call i64 @llvm.fshl.i64(i64 %45, i64 %45, i64 32)
  %52 = add i64 %46, %48
  %53 = add i64 %50, %51
  %54 = tail call i64 @llvm.fshl.i64(i64 %48, i64 %48, i64 17)
  %55 = xor i64 %54, %52
  %56 = tail call i64 @llvm.fshl.i64(i64 %50, i64 %50, i64 21)
  %57 = xor i64 %56, %53
  %58 = tail call i64 @llvm.fshl.i64(i64 %52, i64 %52, i64 32)
  %59 = add i64 %53, %55
  %60 = add i64 %57, %58
  %61 = tail call i64 @llvm.fshl.i64(i64 %55, i64 %55, i64 13)
  %62 = xor i64 %61, %59
  %63 = tail call i64 @llvm.fshl.i64(i64 %57, i64 %57, i64 16)
  %64 = xor i64 %63, %60
  %65 = tail call i64 @llvm.fshl.i64(i64 %59, i64 %59, i64 32)
  %66 = add i64 %60, %62
  %67 = add i64 %64, %65
  %68 = tail call i64 @llvm.fshl.i64(i64 %62, i64 %62, i64 17)
  %69 = xor i64 %68, %66
  %70 = tail call i64 @llvm.fshl.i64(i64 %64, i64 %64, i64 21)
  %71 = xor i64 %70, %67
  %72 = tail call i64 @llvm.fshl.i64(i64 %66, i64 %66, i64 32)
  %73 = add i64 %67, %69
  %74 = add i64 %71, %72
  %75 = tail call i64 @llvm.fshl.i64(i64 %69, i64 %69, i64 13)
  %76 = xor i64 %75, %73
  %77 = tail call i64 @llvm.fshl.i64(i64 %71, i64 %71, i64 16)
  %78 = xor i64 %77, %74
  %79 = add i64 %74, %76
  %80 = tail call i64 @llvm.fshl.i64(i64 %76, i64 %76, i64 17)
  %81 = tail call i64 @llvm.fshl.i64(i64 %78, i64 %78, i64 21)
  %82 = tail call i64 @llvm.fshl.i64(i64 %79, i64 %79, i64 32)
  %83 = xor i64 %80, %82
  %84 = xor i64 %83, %81
  %85 = xor i64 %84, %79
  %86 = getelementptr inbounds i64, ptr %0, i64 %12
  store i64 %85, ptr %86, align 8, !tbaa !6
  %87 = add nuw nsw i64 %12, 1
  %88 = icmp eq i64 %87, %9
  br i1 %88, label %10, label %11, !llvm.loop !11

89:                                               ; preds = %11, %89
  %90 = phi i32 [ %127, %89 ], [ 0, %11 ]
  %91 = phi i64 [ %124, %89 ], [ %19, %11 ]
  %92 = phi i64 [ %125, %89 ], [ %18, %11 ]
  %93 = phi i64 [ %122, %89 ], [ %17, %11 ]
  %94 = phi i64 [ %126, %89 ], [ %15, %11 ]
  %95 = phi ptr [ %128, %89 ], [ %13, %11 ]
  %96 = load i64, ptr %95, align 8, !tbaa !6
  %97 = xor i64 %96, %91
  %98 = add i64 %93, %94
  %99 = add i64 %97, %92
  %100 = tail call i64 @llvm.fshl.i64(i64 %93, i64 %93, i64 13)
  %101 = xor i64 %100, %98
  %102 = tail call i64 @llvm.fshl.i64(i64 %97, i64 %97, i64 16)
  %103 = xor i64 %102, %99
  %104 = tail call i64 @llvm.fshl.i64(i64 %98, i64 %98, i64 32)
  %105 = add i64 %99, %101
  %106 = add i64 %103, %104
  %107 = tail call i64 @llvm.fshl.i64(i64 %101, i64 %101, i64 17)
  %108 = xor i64 %105, %107
  %109 = tail call i64 @llvm.fshl.i64(i64 %103, i64 %103, i64 21)
  %110 = xor i64 %109, %106
  %111 = tail call i64 @llvm.fshl.i64(i64 %105, i64 %105, i64 32)
  %112 = add i64 %106, %108
  %113 = add i64 %110, %111
  %114 = tail call i64 @llvm.fshl.i64(i64 %108, i64 %108, i64 13)
  %115 = xor i64 %114, %112
  %116 = tail call i64 @llvm.fshl.i64(i64 %110, i64 %110, i64 16)
  %117 = xor i64 %116, %113
  %118 = tail call i64 @llvm.fshl.i64(i64 %112, i64 %112, i64 32)
  %119 = add i64 %113, %115
  %120 = add i64 %117, %118
  %121 = tail call i64 @llvm.fshl.i64(i64 %115, i64 %115, i64 17)
  %122 = xor i64 %121, %119
  %123 = tail call i64 @llvm.fshl.i64(i64 %117, i64 %117, i64 21)
  %124 = xor i64 %123, %120
  %125 = tail call i64 @llvm.fshl.i64(i64 %119, i64 %119, i64 32)
  %126 = xor i64 %120, %96
  %127 = add nuw nsw i32 %90, 1
  %128 = getelementptr inbounds i8, ptr %95, i64 8
  %129 = icmp eq i32 %127, %22
  br i1 %129, label %24, label %89, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !15
  br label %2

2:                                                ; preds = %0, %2
  %3 = phi i64 [ 0, %0 ], [ %11, %2 ]
  %4 = phi i32 [ %1, %0 ], [ %6, %2 ]
  %5 = mul i32 %4, 1664525
  %6 = add i32 %5, 1013904223
  %7 = lshr i32 %6, 8
  %8 = zext nneg i32 %7 to i64
  %9 = mul i64 %8, -7046029254386353131
  %10 = getelementptr inbounds [2400 x i64], ptr @main.words, i64 0, i64 %3
  store i64 %9, ptr %10, align 8, !tbaa !6
  %11 = add nuw nsw i64 %3, 1
  %12 = icmp eq i64 %11, 2400
  br i1 %12, label %15, label %2, !llvm.loop !17

13:                                               ; preds = %15
  store i32 %19, ptr @rnd.state, align 4, !tbaa !15
  tail call void @kernel(ptr noundef nonnull @main.hashes, ptr noundef nonnull @main.words, ptr noundef nonnull @main.lengths, i32 noundef signext 150, ptr noundef nonnull @main.key) #3
  %14 = load i32, ptr @checksum, align 4, !tbaa !15
  br label %28

15:                                               ; preds = %2, %15
  %16 = phi i64 [ %24, %15 ], [ 0, %2 ]
  %17 = phi i32 [ %19, %15 ], [ %6, %2 ]
  %18 = mul i32 %17, 1664525
  %19 = add i32 %18, 1013904223
  %20 = lshr i32 %19, 8
  %21 = trunc i32 %20 to i8
  %22 = and i8 %21, 15
  %23 = getelementptr inbounds [150 x i8], ptr @main.lengths, i64 0, i64 %16
  store i8 %22, ptr %23, align 1, !tbaa !10
  %24 = add nuw nsw i64 %16, 1
  %25 = icmp eq i64 %24, 150
  br i1 %25, label %13, label %15, !llvm.loop !18

26:                                               ; preds = %28
  store i32 %37, ptr @checksum, align 4, !tbaa !15
  %27 = and i32 %37, 2147483647
  ret i32 %27

28:                                               ; preds = %13, %28
  %29 = phi i64 [ 0, %13 ], [ %38, %28 ]
  %30 = phi i32 [ %14, %13 ], [ %37, %28 ]
  %31 = getelementptr inbounds [150 x i64], ptr @main.hashes, i64 0, i64 %29
  %32 = load i64, ptr %31, align 8, !tbaa !6
  %33 = trunc i64 %32 to i32
  %34 = mul i32 %30, 31
  %35 = add i32 %34, %33
  %36 = lshr i32 %30, 19
  %37 = add i32 %35, %36
  %38 = add nuw nsw i64 %29, 1
  %39 = icmp eq i64 %38, 150
  br i1 %39, label %26, label %28, !llvm.loop !19
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.fshl.i64(i64, i64, i64) #2

attributes #0 = { nofree noinline norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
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
!7 = !{!"long", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = !{!8, !8, i64 0}
!11 = distinct !{!11, !12, !13}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!"llvm.loop.unroll.disable"}
!14 = distinct !{!14, !12, !13}
!15 = !{!16, !16, i64 0}
!16 = !{!"int", !8, i64 0}
!17 = distinct !{!17, !12, !13}
!18 = distinct !{!18, !12, !13}
!19 = distinct !{!19, !12, !13}
