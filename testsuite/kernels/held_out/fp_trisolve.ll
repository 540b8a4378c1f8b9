; ModuleID = 'fp_trisolve.c'
source_filename = "fp_trisolve.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.lower = internal global [9216 x double] zeroinitializer, align 8
@main.rhs = internal global [96 x double] zeroinitializer, align 8
@main.x = internal global [96 x double] zeroinitializer, align 8
@main.orders = internal global [3 x i32] [i32 96, i32 12, i32 40], align 4
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @kernel(ptr nocapture noundef %0, ptr nocapture noundef readonly %1, ptr nocapture noundef readonly %2, i32 noundef signext %3) local_unnamed_addr #0 {
  %5 = icmp sgt i32 %3, 0
  br i1 %5, label %6, label %9

6:                                                ; preds = %4
  %7 = add nuw i32 %3, 1
  %8 = zext nneg i32 %3 to i64
  br label %10

9:                                                ; preds = %20, %4
  ret void

10:                                               ; preds = %6, %20
  %11 = phi i64 [ 0, %6 ], [ %29, %20 ]
  %12 = getelementptr inbounds double, ptr %2, i64 %11
  %13 = load double, ptr %12, align 8, !tbaa !6
  %14 = icmp eq i64 %11, 0
  br i1 %14, label %20, label %15

15:                                               ; preds = %10
  %16 = trunc i64 %11 to i32
  %17 = mul i32 %16, %3
  %18 = zext i32 %17 to i64
  %19 = getelementptr inbounds double, ptr %1, i64 %18
  br label %31

20:                                               ; preds = %31, %10
  %21 = phi double [ %13, %10 ], [ %39, %31 ]
  %22 = trunc nuw nsw i64 %11 to i32
  %23 = mul i32 %7, %22
  %24 = sext i32 %23 to i64
  %25 = getelementptr inbounds double, ptr %1, i64 %24
  %26 = load double, ptr %25, align 8, !tbaa !6
  %27 = fdiv double %21, %26
  %28 = getelementptr inbounds double, ptr %0, i64 %11
  store double %27, ptr %28, align 8, !tbaa !6
  %29 = add nuw nsw i64 %11, 1
  %30 = icmp eq i64 %29, %8
  br i1 %30, label %9, label %10, !llvm.loop !10

31:                                               ; preds = %15, %31
  %32 = phi i64 [ 0, %15 ], [ %40, %31 ]
  %33 = phi double [ %13, %15 ], [ %39, %31 ]
  %34 = getelementptr inbounds double, ptr %19, i64 %32
  %35 = load double, ptr %34, align 8, !tbaa !6
  %36 = getelementptr inbounds double, ptr %0, i64 %32
  %37 = load double, ptr %36, align 8, !tbaa !6
  %38 = fneg double %35
  %39 = tail call double @llvm.fmuladd.f64(double %38, double %37, double %33)
  %40 = add nuw nsw i64 %32, 1
  %41 = icmp eq i64 %40, %11
  br i1 %41, label %20, label %31, !llvm.loop !13
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

; Function Attrs: nofree norecurse nounwind memory(readwrite, argmem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #2 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !14
  %2 = load i32, ptr @checksum, align 4, !tbaa !14
  br label %5

3:                                                ; preds = %66
  %4 = and i32 %79, 2147483647
  ret i32 %4

5:                                                ; preds = %0, %66
  %6 = phi i64 [ 0, %0 ], [ %67, %66 ]
  %7 = phi i32 [ %1, %0 ], [ %32, %66 ]
  %8 = phi i32 [ %2, %0 ], [ %79, %66 ]
  %9 = getelementptr inbounds [3 x i32], ptr @main.orders, i64 0, i64 %6
  %10 = load volatile i32, ptr %9, align 4, !tbaa !14
  br label %11

11:                                               ; preds = %5, %11
  %12 = phi i64 [ 0, %5 ], [ %21, %11 ]
  %13 = phi i32 [ %7, %5 ], [ %15, %11 ]
  %14 = mul i32 %13, 1664525
  %15 = add i32 %14, 1013904223
  %16 = lshr i32 %15, 8
  %17 = urem i32 %16, 19
  %18 = add nsw i32 %17, -9
  %19 = sitofp i32 %18 to double
  %20 = getelementptr inbounds [96 x double], ptr @main.x, i64 0, i64 %12
  store double %19, ptr %20, align 8, !tbaa !6
  %21 = add nuw nsw i64 %12, 1
  %22 = icmp eq i64 %21, 96
  br i1 %22, label %28, label %11, !llvm.loop !16

23:                                               ; preds = %28
  store i32 %32, ptr @rnd.state, align 4, !tbaa !14
  %24 = icmp sgt i32 %10, 0
  br i1 %24, label %26, label %25

25:                                               ; preds = %45, %23
  br label %61

26:                                               ; preds = %23
  %27 = zext nneg i32 %10 to i64
  br label %40

28:                                               ; preds = %11, %28
  %29 = phi i64 [ %38, %28 ], [ 0, %11 ]
  %30 = phi i32 [ %32, %28 ], [ %15, %11 ]
  %31 = mul i32 %30, 1664525
  %32 = add i32 %31, 1013904223
  %33 = lshr i32 %32, 8
  %34 = urem i32 %33, 7
  %35 = add nuw nsw i32 %34, 1
  %36 = uitofp nneg i32 %35 to double
  %37 = getelementptr inbounds [9216 x double], ptr @main.lower, i64 0, i64 %29
  store double %36, ptr %37, align 8, !tbaa !6
  %38 = add nuw nsw i64 %29, 1
  %39 = icmp eq i64 %38, 9216
  br i1 %39, label %23, label %28, !llvm.loop !17

40:                                               ; preds = %26, %45
  %41 = phi i64 [ 0, %26 ], [ %46, %45 ]
  %42 = phi i64 [ 1, %26 ], [ %47, %45 ]
  %43 = getelementptr inbounds [96 x double], ptr @main.rhs, i64 0, i64 %41
  %44 = mul nuw nsw i64 %41, %27
  br label %49

45:                                               ; preds = %49
  store double %57, ptr %43, align 8, !tbaa !6
  %46 = add nuw nsw i64 %41, 1
  %47 = add nuw nsw i64 %42, 1
  %48 = icmp eq i64 %46, %27
  br i1 %48, label %25, label %40, !llvm.loop !18

49:                                               ; preds = %40, %49
  %50 = phi i64 [ 0, %40 ], [ %58, %49 ]
  %51 = phi double [ 0.000000e+00, %40 ], [ %57, %49 ]
  %52 = add nuw nsw i64 %50, %44
  %53 = getelementptr inbounds [9216 x double], ptr @main.lower, i64 0, i64 %52
  %54 = load double, ptr %53, align 8, !tbaa !6
  %55 = getelementptr inbounds [96 x double], ptr @main.x, i64 0, i64 %50
  %56 = load double, ptr %55, align 8, !tbaa !6
  %57 = tail call double @llvm.fmuladd.f64(double %54, double %56, double %51)
  %58 = add nuw nsw i64 %50, 1
  %59 = icmp eq i64 %58, %42
  br i1 %59, label %45, label %49, !llvm.loop !19

60:                                               ; preds = %61
  tail call void @kernel(ptr noundef nonnull @main.x, ptr noundef nonnull @main.lower, ptr noundef nonnull @main.rhs, i32 noundef signext %10) #3
  br label %69

61:                                               ; preds = %25, %61
  %62 = phi i64 [ %64, %61 ], [ 0, %25 ]
  %63 = getelementptr inbounds [96 x double], ptr @main.x, i64 0, i64 %62
  store double 0.000000e+00, ptr %63, align 8, !tbaa !6
  %64 = add nuw nsw i64 %62, 1
  %65 = icmp eq i64 %64, 96
  br i1 %65, label %60, label %61, !llvm.loop !20

66:                                               ; preds = %69
  store i32 %79, ptr @checksum, align 4, !tbaa !14
  %67 = add nuw nsw i64 %6, 1
  %68 = icmp eq i64 %67, 3
  br i1 %68, label %3, label %5, !llvm.loop !21

69:                                               ; preds = %60, %69
  %70 = phi i64 [ 0, %60 ], [ %80, %69 ]
  %71 = phi i32 [ %8, %60 ], [ %79, %69 ]
  %72 = getelementptr inbounds [96 x double], ptr @main.x, i64 0, i64 %70
  %73 = load double, ptr %72, align 8, !tbaa !6
  %74 = fptosi double %73 to i64
  %75 = trunc i64 %74 to i32
  %76 = mul i32 %71, 31
  %77 = add i32 %76, %75
  %78 = lshr i32 %71, 19
  %79 = add i32 %77, %78
  %80 = add nuw nsw i64 %70, 1
  %81 = icmp eq i64 %80, 96
  br i1 %81, label %66, label %69, !llvm.loop !22
}

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nounwind memory(readwrite, argmem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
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
!13 = distinct !{!13, !11, !12}
!14 = !{!15, !15, i64 0}
!15 = !{!"int", !8, i64 0}
!16 = distinct !{!16, !11, !12}
!17 = distinct !{!17, !11, !12}
!18 = distinct !{!18, !11, !12}
!19 = distinct !{!19, !11, !12}
!20 = distinct !{!20, !11, !12}
!21 = distinct !{!21, !11, !12}
!22 = distinct !{!22, !11, !12}
