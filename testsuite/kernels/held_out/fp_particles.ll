; ModuleID = 'fp_particles.c'
source_filename = "fp_particles.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

%struct.particle = type { double, double, double, double }

@main.particles = internal global [400 x %struct.particle] zeroinitializer, align 8
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local signext i32 @kernel(ptr nocapture noundef %0, i32 noundef signext %1, double noundef %2, double noundef %3, double noundef %4) local_unnamed_addr #0 {
  %6 = icmp sgt i32 %1, 0
  br i1 %6, label %7, label %9

7:                                                ; preds = %5
  %8 = zext nneg i32 %1 to i64
  br label %11

9:                                                ; preds = %34, %5
  %10 = phi i32 [ 0, %5 ], [ %44, %34 ]
  ret i32 %10

11:                                               ; preds = %7, %34
  %12 = phi i64 [ 0, %7 ], [ %45, %34 ]
  %13 = phi i32 [ 0, %7 ], [ %44, %34 ]
  %14 = getelementptr inbounds %struct.particle, ptr %0, i64 %12
  %15 = getelementptr inbounds i8, ptr %14, i64 16
  %16 = load double, ptr %15, align 8, !tbaa !6
  %17 = getelementptr inbounds i8, ptr %14, i64 24
  %18 = load double, ptr %17, align 8, !tbaa !11
  %19 = tail call double @llvm.fmuladd.f64(double %3, double %2, double %18)
  %20 = load double, ptr %14, align 8, !tbaa !12
  %21 = tail call double @llvm.fmuladd.f64(double %16, double %2, double %20)
  %22 = getelementptr inbounds i8, ptr %14, i64 8
  %23 = load double, ptr %22, align 8, !tbaa !13
  %24 = tail call double @llvm.fmuladd.f64(double %19, double %2, double %23)
  %25 = fcmp olt double %21, 0.000000e+00
  %26 = fcmp ogt double %21, %4
  %27 = or i1 %25, %26
  br i1 %27, label %28, label %34

28:                                               ; preds = %11
  %29 = fneg double %21
  %30 = tail call double @llvm.fmuladd.f64(double %4, double 2.000000e+00, double %29)
  %31 = select i1 %25, double %29, double %30
  %32 = fneg double %16
  %33 = add nsw i32 %13, 1
  br label %34

34:                                               ; preds = %11, %28
  %35 = phi double [ %31, %28 ], [ %21, %11 ]
  %36 = phi double [ %32, %28 ], [ %16, %11 ]
  %37 = phi i32 [ %33, %28 ], [ %13, %11 ]
  %38 = fcmp olt double %24, 0.000000e+00
  %39 = fneg double %24
  %40 = fmul double %19, -5.000000e-01
  %41 = select i1 %38, double %39, double %24
  %42 = select i1 %38, double %40, double %19
  %43 = zext i1 %38 to i32
  %44 = add nsw i32 %37, %43
  store double %35, ptr %14, align 8, !tbaa !14
  store double %41, ptr %22, align 8, !tbaa !14
  store double %36, ptr %15, align 8, !tbaa !14
  store double %42, ptr %17, align 8, !tbaa !14
  %45 = add nuw nsw i64 %12, 1
  %46 = icmp eq i64 %45, %8
  br i1 %46, label %9, label %11, !llvm.loop !15
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #2 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !18
  br label %4

2:                                                ; preds = %4
  store i32 %27, ptr @rnd.state, align 4, !tbaa !18
  %3 = load i32, ptr @checksum, align 4, !tbaa !18
  br label %35

4:                                                ; preds = %0, %4
  %5 = phi i64 [ 0, %0 ], [ %33, %4 ]
  %6 = phi i32 [ %1, %0 ], [ %27, %4 ]
  %7 = mul i32 %6, 1664525
  %8 = add i32 %7, 1013904223
  %9 = lshr i32 %8, 8
  %10 = and i32 %9, 63
  %11 = uitofp nneg i32 %10 to double
  %12 = getelementptr inbounds [400 x %struct.particle], ptr @main.particles, i64 0, i64 %5
  store double %11, ptr %12, align 8, !tbaa !12
  %13 = mul i32 %8, 1664525
  %14 = add i32 %13, 1013904223
  %15 = lshr i32 %14, 8
  %16 = and i32 %15, 63
  %17 = uitofp nneg i32 %16 to double
  %18 = getelementptr inbounds i8, ptr %12, i64 8
  store double %17, ptr %18, align 8, !tbaa !13
  %19 = mul i32 %14, 1664525
  %20 = add i32 %19, 1013904223
  %21 = lshr i32 %20, 8
  %22 = urem i32 %21, 65
  %23 = add nsw i32 %22, -32
  %24 = sitofp i32 %23 to double
  %25 = getelementptr inbounds i8, ptr %12, i64 16
  store double %24, ptr %25, align 8, !tbaa !6
  %26 = mul i32 %20, 1664525
  %27 = add i32 %26, 1013904223
  %28 = lshr i32 %27, 8
  %29 = urem i32 %28, 65
  %30 = add nsw i32 %29, -32
  %31 = sitofp i32 %30 to double
  %32 = getelementptr inbounds i8, ptr %12, i64 24
  store double %31, ptr %32, align 8, !tbaa !11
  %33 = add nuw nsw i64 %5, 1
  %34 = icmp eq i64 %33, 400
  br i1 %34, label %2, label %4, !llvm.loop !20

35:                                               ; preds = %2, %35
  %36 = phi i32 [ 0, %2 ], [ %46, %35 ]
  %37 = phi i32 [ %3, %2 ], [ %45, %35 ]
  %38 = and i32 %36, 1
  %39 = icmp eq i32 %38, 0
  %40 = select i1 %39, i32 150, i32 400
  %41 = tail call signext i32 @kernel(ptr noundef nonnull @main.particles, i32 noundef signext %40, double noundef 2.500000e-01, double noundef -8.000000e+00, double noundef 6.400000e+01) #3
  %42 = mul i32 %37, 31
  %43 = add i32 %42, %41
  %44 = lshr i32 %37, 19
  %45 = add i32 %43, %44
  %46 = add nuw nsw i32 %36, 1
  %47 = icmp eq i32 %46, 6
  br i1 %47, label %50, label %35, !llvm.loop !21

48:                                               ; preds = %50
  store i32 %67, ptr @checksum, align 4, !tbaa !18
  %49 = and i32 %67, 2147483647
  ret i32 %49

50:                                               ; preds = %35, %50
  %51 = phi i64 [ %68, %50 ], [ 0, %35 ]
  %52 = phi i32 [ %67, %50 ], [ %45, %35 ]
  %53 = getelementptr inbounds [400 x %struct.particle], ptr @main.particles, i64 0, i64 %51
  %54 = load double, ptr %53, align 8, !tbaa !12
  %55 = getelementptr inbounds i8, ptr %53, i64 8
  %56 = load double, ptr %55, align 8, !tbaa !13
  %57 = fadd double %54, %56
  %58 = getelementptr inbounds i8, ptr %53, i64 24
  %59 = load double, ptr %58, align 8, !tbaa !11
  %60 = fadd double %57, %59
  %61 = fmul double %60, 4.096000e+03
  %62 = fptosi double %61 to i64
  %63 = trunc i64 %62 to i32
  %64 = mul i32 %52, 31
  %65 = lshr i32 %52, 19
  %66 = add i32 %65, %64
  %67 = add i32 %66, %63
  %68 = add nuw nsw i64 %51, 1
  %69 = icmp eq i64 %68, 400
  br i1 %69, label %48, label %50, !llvm.loop !22
}

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #3 = { nobuiltin "no-builtins" }

!llvm.module.flags = !{!0, !1, !2, !4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"target-abi", !"lp64d"}
!2 = !{i32 6, !"riscv-isa", !3}
!3 = !{!"rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0_zmmul1p0"}
!4 = !{i32 8, !"SmallDataLimit", i32 8}
!5 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!6 = !{!7, !8, i64 16}
!7 = !{!"particle", !8, i64 0, !8, i64 8, !8, i64 16, !8, i64 24}
!8 = !{!"double", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C/C++ TBAA"}
!11 = !{!7, !8, i64 24}
!12 = !{!7, !8, i64 0}
!13 = !{!7, !8, i64 8}
!14 = !{!8, !8, i64 0}
!15 = distinct !{!15, !16, !17}
!16 = !{!"llvm.loop.mustprogress"}
!17 = !{!"llvm.loop.unroll.disable"}
!18 = !{!19, !19, i64 0}
!19 = !{!"int", !9, i64 0}
!20 = distinct !{!20, !16, !17}
!21 = distinct !{!21, !16, !17}
!22 = distinct !{!22, !16, !17}
