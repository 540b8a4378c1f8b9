; ModuleID = 'fp_kmeans.c'
source_filename = "fp_kmeans.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.points = internal global [1440 x float] zeroinitializer, align 4
@main.centres = internal global [216 x float] zeroinitializer, align 4
@main.nearest = internal global [120 x i32] zeroinitializer, align 4
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local double @kernel(ptr noalias nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, ptr nocapture noundef readonly %2, i32 noundef signext %3, i32 noundef signext %4, i32 noundef signext %5) local_unnamed_addr #0 {
  %7 = icmp sgt i32 %3, 0
  br i1 %7, label %8, label %22

8:                                                ; preds = %6
  %9 = icmp sgt i32 %4, 0
  %10 = icmp sgt i32 %5, 0
  %11 = zext i32 %5 to i64
  %12 = zext nneg i32 %3 to i64
  %13 = zext nneg i32 %4 to i64
  br label %14

14:                                               ; preds = %8, %31
  %15 = phi i64 [ 0, %8 ], [ %37, %31 ]
  %16 = phi double [ 0.000000e+00, %8 ], [ %36, %31 ]
  br i1 %9, label %17, label %31

17:                                               ; preds = %14
  %18 = trunc i64 %15 to i32
  %19 = mul i32 %18, %5
  %20 = zext i32 %19 to i64
  %21 = getelementptr inbounds float, ptr %1, i64 %20
  br label %24

22:                                               ; preds = %31, %6
  %23 = phi double [ 0.000000e+00, %6 ], [ %36, %31 ]
  ret double %23

24:                                               ; preds = %17, %39
  %25 = phi i64 [ 0, %17 ], [ %45, %39 ]
  %26 = phi i32 [ 0, %17 ], [ %44, %39 ]
  %27 = phi float [ 0x46293E5940000000, %17 ], [ %42, %39 ]
  br i1 %10, label %28, label %39

28:                                               ; preds = %24
  %29 = mul nuw nsw i64 %25, %11
  %30 = getelementptr inbounds float, ptr %2, i64 %29
  br label %47

31:                                               ; preds = %39, %14
  %32 = phi float [ 0x46293E5940000000, %14 ], [ %42, %39 ]
  %33 = phi i32 [ 0, %14 ], [ %44, %39 ]
  %34 = getelementptr inbounds i32, ptr %0, i64 %15
  store i32 %33, ptr %34, align 4, !tbaa !6
  %35 = fpext float %32 to double
  %36 = fadd double %16, %35
  %37 = add nuw nsw i64 %15, 1
  %38 = icmp eq i64 %37, %12
  br i1 %38, label %22, label %14, !llvm.loop !10

39:                                               ; preds = %47, %24
  %40 = phi float [ 0.000000e+00, %24 ], [ %55, %47 ]
  %41 = fcmp olt float %40, %27
  %42 = select i1 %41, float %40, float %27
  %43 = trunc nuw nsw i64 %25 to i32
  %44 = select i1 %41, i32 %43, i32 %26
  %45 = add nuw nsw i64 %25, 1
  %46 = icmp eq i64 %45, %13
  br i1 %46, label %31, label %24, !llvm.loop !13

47:                                               ; preds = %28, %47
  %48 = phi i64 [ 0, %28 ], [ %56, %47 ]
  %49 = phi float [ 0.000000e+00, %28 ], [ %55, %47 ]
  %50 = getelementptr inbounds float, ptr %21, i64 %48
  %51 = load float, ptr %50, align 4, !tbaa !14
  %52 = getelementptr inbounds float, ptr %30, i64 %48
  %53 = load float, ptr %52, align 4, !tbaa !14
  %54 = fsub float %51, %53
  %55 = tail call float @llvm.fmuladd.f32(float %54, float %54, float %49)
  %56 = add nuw nsw i64 %48, 1
  %57 = icmp eq i64 %56, %11
  br i1 %57, label %39, label %47, !llvm.loop !16
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #2 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !6
  br label %2

2:                                                ; preds = %0, %2
  %3 = phi i64 [ 0, %0 ], [ %11, %2 ]
  %4 = phi i32 [ %1, %0 ], [ %6, %2 ]
  %5 = mul i32 %4, 1664525
  %6 = add i32 %5, 1013904223
  %7 = lshr i32 %6, 8
  %8 = and i32 %7, 63
  %9 = uitofp nneg i32 %8 to float
  %10 = getelementptr inbounds [1440 x float], ptr @main.points, i64 0, i64 %3
  store float %9, ptr %10, align 4, !tbaa !14
  %11 = add nuw nsw i64 %3, 1
  %12 = icmp eq i64 %11, 1440
  br i1 %12, label %27, label %2, !llvm.loop !17

13:                                               ; preds = %27
  store i32 %31, ptr @rnd.state, align 4, !tbaa !6
  %14 = tail call double @kernel(ptr noundef nonnull @main.nearest, ptr noundef nonnull @main.points, ptr noundef nonnull @main.centres, i32 noundef signext 60, i32 noundef signext 8, i32 noundef signext 24) #3
  %15 = fptoui double %14 to i32
  %16 = load i32, ptr @checksum, align 4, !tbaa !6
  %17 = mul i32 %16, 31
  %18 = add i32 %17, %15
  %19 = lshr i32 %16, 19
  %20 = add i32 %18, %19
  %21 = tail call double @kernel(ptr noundef nonnull @main.nearest, ptr noundef nonnull @main.points, ptr noundef nonnull @main.centres, i32 noundef signext 120, i32 noundef signext 9, i32 noundef signext 5) #3
  %22 = fptoui double %21 to i32
  %23 = mul i32 %20, 31
  %24 = add i32 %23, %22
  %25 = lshr i32 %20, 19
  %26 = add i32 %24, %25
  br label %40

27:                                               ; preds = %2, %27
  %28 = phi i64 [ %36, %27 ], [ 0, %2 ]
  %29 = phi i32 [ %31, %27 ], [ %6, %2 ]
  %30 = mul i32 %29, 1664525
  %31 = add i32 %30, 1013904223
  %32 = lshr i32 %31, 8
  %33 = and i32 %32, 63
  %34 = uitofp nneg i32 %33 to float
  %35 = getelementptr inbounds [216 x float], ptr @main.centres, i64 0, i64 %28
  store float %34, ptr %35, align 4, !tbaa !14
  %36 = add nuw nsw i64 %28, 1
  %37 = icmp eq i64 %36, 216
  br i1 %37, label %13, label %27, !llvm.loop !18

38:                                               ; preds = %40
  store i32 %48, ptr @checksum, align 4, !tbaa !6
  %39 = and i32 %48, 2147483647
  ret i32 %39

40:                                               ; preds = %13, %40
  %41 = phi i64 [ 0, %13 ], [ %49, %40 ]
  %42 = phi i32 [ %26, %13 ], [ %48, %40 ]
  %43 = getelementptr inbounds [120 x i32], ptr @main.nearest, i64 0, i64 %41
  %44 = load i32, ptr %43, align 4, !tbaa !6
  %45 = mul i32 %42, 31
  %46 = add i32 %45, %44
  %47 = lshr i32 %42, 19
  %48 = add i32 %46, %47
  %49 = add nuw nsw i64 %41, 1
  %50 = icmp eq i64 %49, 120
  br i1 %50, label %38, label %40, !llvm.loop !19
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
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = distinct !{!13, !11, !12}
!14 = !{!15, !15, i64 0}
!15 = !{!"float", !8, i64 0}
!16 = distinct !{!16, !11, !12}
!17 = distinct !{!17, !11, !12}
!18 = distinct !{!18, !11, !12}
!19 = distinct !{!19, !11, !12}
