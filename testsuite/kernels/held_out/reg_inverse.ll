; ModuleID = 'reg_inverse.c'
source_filename = "reg_inverse.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.matrices = internal global [3200 x double] zeroinitializer, align 8
@main.out = internal global [3400 x double] zeroinitializer, align 8
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local void @kernel(ptr noalias nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, i32 noundef signext %2) local_unnamed_addr #0 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %5, label %156

5:                                                ; preds = %3, %5
  %6 = phi ptr [ %154, %5 ], [ %0, %3 ]
  %7 = phi ptr [ %153, %5 ], [ %1, %3 ]
  %8 = phi i32 [ %152, %5 ], [ %2, %3 ]
  %9 = load double, ptr %7, align 8, !tbaa !6
  %10 = getelementptr inbounds i8, ptr %7, i64 40
  %11 = load double, ptr %10, align 8, !tbaa !6
  %12 = getelementptr inbounds i8, ptr %7, i64 32
  %13 = load double, ptr %12, align 8, !tbaa !6
  %14 = getelementptr inbounds i8, ptr %7, i64 8
  %15 = load double, ptr %14, align 8, !tbaa !6
  %16 = fneg double %13
  %17 = fmul double %15, %16
  %18 = tail call double @llvm.fmuladd.f64(double %9, double %11, double %17)
  %19 = getelementptr inbounds i8, ptr %7, i64 48
  %20 = load double, ptr %19, align 8, !tbaa !6
  %21 = getelementptr inbounds i8, ptr %7, i64 16
  %22 = load double, ptr %21, align 8, !tbaa !6
  %23 = fmul double %22, %16
  %24 = tail call double @llvm.fmuladd.f64(double %9, double %20, double %23)
  %25 = getelementptr inbounds i8, ptr %7, i64 56
  %26 = load double, ptr %25, align 8, !tbaa !6
  %27 = getelementptr inbounds i8, ptr %7, i64 24
  %28 = load double, ptr %27, align 8, !tbaa !6
  %29 = fmul double %28, %16
  %30 = tail call double @llvm.fmuladd.f64(double %9, double %26, double %29)
  %31 = fneg double %11
  %32 = fmul double %22, %31
  %33 = tail call double @llvm.fmuladd.f64(double %15, double %20, double %32)
  %34 = fmul double %28, %31
  %35 = tail call double @llvm.fmuladd.f64(double %15, double %26, double %34)
  %36 = fneg double %20
  %37 = fmul double %28, %36
  %38 = tail call double @llvm.fmuladd.f64(double %22, double %26, double %37)
  %39 = getelementptr inbounds i8, ptr %7, i64 64
  %40 = load double, ptr %39, align 8, !tbaa !6
  %41 = getelementptr inbounds i8, ptr %7, i64 104
  %42 = load double, ptr %41, align 8, !tbaa !6
  %43 = getelementptr inbounds i8, ptr %7, i64 96
  %44 = load double, ptr %43, align 8, !tbaa !6
  %45 = getelementptr inbounds i8, ptr %7, i64 72
  %46 = load double, ptr %45, align 8, !tbaa !6
  %47 = fneg double %44
  %48 = fmul double %46, %47
  %49 = tail call double @llvm.fmuladd.f64(double %40, double %42, double %48)
  %50 = getelementptr inbounds i8, ptr %7, i64 112
  %51 = load double, ptr %50, align 8, !tbaa !6
  %52 = getelementptr inbounds i8, ptr %7, i64 80
  %53 = load double, ptr %52, align 8, !tbaa !6
  %54 = fmul double %53, %47
  %55 = tail call double @llvm.fmuladd.f64(double %40, double %51, double %54)
  %56 = getelementptr inbounds i8, ptr %7, i64 120
  %57 = load double, ptr %56, align 8, !tbaa !6
  %58 = getelementptr inbounds i8, ptr %7, i64 88
  %59 = load double, ptr %58, align 8, !tbaa !6
  %60 = fmul double %59, %47
  %61 = tail call double @llvm.fmuladd.f64(double %40, double %57, double %60)
  %62 = fneg double %42
  %63 = fmul double %53, %62
  %64 = tail call double @llvm.fmuladd.f64(double %46, double %51, double %63)
  %65 = fmul double %59, %62
  %66 = tail call double @llvm.fmuladd.f64(double %46, double %57, double %65)
  %67 = fneg double %51
  %68 = fmul double %59, %67
  %69 = tail call double @llvm.fmuladd.f64(double %53, double %57, double %68)
  %70 = fmul double %66, %36
  %71 = tail call double @llvm.fmuladd.f64(double %11, double %69, double %70)
  %72 = tail call double @llvm.fmuladd.f64(double %26, double %64, double %71)
  store double %72, ptr %6, align 8, !tbaa !6
  %73 = fneg double %15
  %74 = fmul double %69, %73
  %75 = tail call double @llvm.fmuladd.f64(double %22, double %66, double %74)
  %76 = fneg double %28
  %77 = tail call double @llvm.fmuladd.f64(double %76, double %64, double %75)
  %78 = getelementptr inbounds i8, ptr %6, i64 8
  store double %77, ptr %78, align 8, !tbaa !6
  %79 = fmul double %35, %67
  %80 = tail call double @llvm.fmuladd.f64(double %42, double %38, double %79)
  %81 = tail call double @llvm.fmuladd.f64(double %57, double %33, double %80)
  %82 = getelementptr inbounds i8, ptr %6, i64 16
  store double %81, ptr %82, align 8, !tbaa !6
  %83 = fneg double %46
  %84 = fmul double %38, %83
  %85 = tail call double @llvm.fmuladd.f64(double %53, double %35, double %84)
  %86 = fneg double %59
  %87 = tail call double @llvm.fmuladd.f64(double %86, double %33, double %85)
  %88 = getelementptr inbounds i8, ptr %6, i64 24
  store double %87, ptr %88, align 8, !tbaa !6
  %89 = fmul double %69, %16
  %90 = tail call double @llvm.fmuladd.f64(double %20, double %61, double %89)
  %91 = fneg double %26
  %92 = tail call double @llvm.fmuladd.f64(double %91, double %55, double %90)
  %93 = getelementptr inbounds i8, ptr %6, i64 32
  store double %92, ptr %93, align 8, !tbaa !6
  %94 = fneg double %22
  %95 = fmul double %61, %94
  %96 = tail call double @llvm.fmuladd.f64(double %9, double %69, double %95)
  %97 = tail call double @llvm.fmuladd.f64(double %28, double %55, double %96)
  %98 = getelementptr inbounds i8, ptr %6, i64 40
  store double %97, ptr %98, align 8, !tbaa !6
  %99 = fmul double %38, %47
  %100 = tail call double @llvm.fmuladd.f64(double %51, double %30, double %99)
  %101 = fneg double %57
  %102 = tail call double @llvm.fmuladd.f64(double %101, double %24, double %100)
  %103 = getelementptr inbounds i8, ptr %6, i64 48
  store double %102, ptr %103, align 8, !tbaa !6
  %104 = fneg double %53
  %105 = fmul double %30, %104
  %106 = tail call double @llvm.fmuladd.f64(double %40, double %38, double %105)
  %107 = tail call double @llvm.fmuladd.f64(double %59, double %24, double %106)
  %108 = getelementptr inbounds i8, ptr %6, i64 56
  store double %107, ptr %108, align 8, !tbaa !6
  %109 = fmul double %61, %31
  %110 = tail call double @llvm.fmuladd.f64(double %13, double %66, double %109)
  %111 = tail call double @llvm.fmuladd.f64(double %26, double %49, double %110)
  %112 = getelementptr inbounds i8, ptr %6, i64 64
  store double %111, ptr %112, align 8, !tbaa !6
  %113 = fneg double %9
  %114 = fmul double %66, %113
  %115 = tail call double @llvm.fmuladd.f64(double %15, double %61, double %114)
  %116 = tail call double @llvm.fmuladd.f64(double %76, double %49, double %115)
  %117 = getelementptr inbounds i8, ptr %6, i64 72
  store double %116, ptr %117, align 8, !tbaa !6
  %118 = fmul double %30, %62
  %119 = tail call double @llvm.fmuladd.f64(double %44, double %35, double %118)
  %120 = tail call double @llvm.fmuladd.f64(double %57, double %18, double %119)
  %121 = getelementptr inbounds i8, ptr %6, i64 80
  store double %120, ptr %121, align 8, !tbaa !6
  %122 = fneg double %40
  %123 = fmul double %35, %122
  %124 = tail call double @llvm.fmuladd.f64(double %46, double %30, double %123)
  %125 = tail call double @llvm.fmuladd.f64(double %86, double %18, double %124)
  %126 = getelementptr inbounds i8, ptr %6, i64 88
  store double %125, ptr %126, align 8, !tbaa !6
  %127 = fmul double %64, %16
  %128 = tail call double @llvm.fmuladd.f64(double %11, double %55, double %127)
  %129 = tail call double @llvm.fmuladd.f64(double %36, double %49, double %128)
  %130 = getelementptr inbounds i8, ptr %6, i64 96
  store double %129, ptr %130, align 8, !tbaa !6
  %131 = fmul double %55, %73
  %132 = tail call double @llvm.fmuladd.f64(double %9, double %64, double %131)
  %133 = tail call double @llvm.fmuladd.f64(double %22, double %49, double %132)
  %134 = getelementptr inbounds i8, ptr %6, i64 104
  store double %133, ptr %134, align 8, !tbaa !6
  %135 = fmul double %33, %47
  %136 = tail call double @llvm.fmuladd.f64(double %42, double %24, double %135)
  %137 = tail call double @llvm.fmuladd.f64(double %67, double %18, double %136)
  %138 = getelementptr inbounds i8, ptr %6, i64 112
  store double %137, ptr %138, align 8, !tbaa !6
  %139 = fmul double %24, %83
  %140 = tail call double @llvm.fmuladd.f64(double %40, double %33, double %139)
  %141 = tail call double @llvm.fmuladd.f64(double %53, double %18, double %140)
  %142 = getelementptr inbounds i8, ptr %6, i64 120
  store double %141, ptr %142, align 8, !tbaa !6
  %143 = fneg double %24
  %144 = fmul double %66, %143
  %145 = tail call double @llvm.fmuladd.f64(double %18, double %69, double %144)
  %146 = tail call double @llvm.fmuladd.f64(double %30, double %64, double %145)
  %147 = tail call double @llvm.fmuladd.f64(double %33, double %61, double %146)
  %148 = fneg double %35
  %149 = tail call double @llvm.fmuladd.f64(double %148, double %55, double %147)
  %150 = tail call double @llvm.fmuladd.f64(double %38, double %49, double %149)
  %151 = getelementptr inbounds i8, ptr %6, i64 128
  store double %150, ptr %151, align 8, !tbaa !6
  %152 = add nsw i32 %8, -1
  %153 = getelementptr inbounds i8, ptr %7, i64 128
  %154 = getelementptr inbounds i8, ptr %6, i64 136
  %155 = icmp ugt i32 %8, 1
  br i1 %155, label %5, label %156, !llvm.loop !10

156:                                              ; preds = %5, %3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #2 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !13
  br label %4

2:                                                ; preds = %4
  store i32 %8, ptr @rnd.state, align 4, !tbaa !13
  tail call void @kernel(ptr noundef nonnull @main.out, ptr noundef nonnull @main.matrices, i32 noundef signext 200) #3
  tail call void @kernel(ptr noundef nonnull @main.out, ptr noundef nonnull getelementptr inbounds (i8, ptr @main.matrices, i64 128), i32 noundef signext 3) #3
  %3 = load i32, ptr @checksum, align 4, !tbaa !13
  br label %18

4:                                                ; preds = %0, %4
  %5 = phi i64 [ 0, %0 ], [ %14, %4 ]
  %6 = phi i32 [ %1, %0 ], [ %8, %4 ]
  %7 = mul i32 %6, 1664525
  %8 = add i32 %7, 1013904223
  %9 = lshr i32 %8, 8
  %10 = urem i32 %9, 41
  %11 = add nsw i32 %10, -20
  %12 = sitofp i32 %11 to double
  %13 = getelementptr inbounds [3200 x double], ptr @main.matrices, i64 0, i64 %5
  store double %12, ptr %13, align 8, !tbaa !6
  %14 = add nuw nsw i64 %5, 1
  %15 = icmp eq i64 %14, 3200
  br i1 %15, label %2, label %4, !llvm.loop !15

16:                                               ; preds = %18
  store i32 %28, ptr @checksum, align 4, !tbaa !13
  %17 = and i32 %28, 2147483647
  ret i32 %17

18:                                               ; preds = %2, %18
  %19 = phi i64 [ 0, %2 ], [ %29, %18 ]
  %20 = phi i32 [ %3, %2 ], [ %28, %18 ]
  %21 = getelementptr inbounds [3400 x double], ptr @main.out, i64 0, i64 %19
  %22 = load double, ptr %21, align 8, !tbaa !6
  %23 = fptosi double %22 to i64
  %24 = trunc i64 %23 to i32
  %25 = mul i32 %20, 31
  %26 = add i32 %25, %24
  %27 = lshr i32 %20, 19
  %28 = add i32 %26, %27
  %29 = add nuw nsw i64 %19, 1
  %30 = icmp eq i64 %29, 3400
  br i1 %30, label %16, label %18, !llvm.loop !16
}

attributes #0 = { nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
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
!7 = !{!"double", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = !{!14, !14, i64 0}
!14 = !{!"int", !8, i64 0}
!15 = distinct !{!15, !11, !12}
!16 = distinct !{!16, !11, !12}
