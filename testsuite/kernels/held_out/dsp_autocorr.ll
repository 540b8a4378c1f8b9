; ModuleID = 'dsp_autocorr.c'
source_filename = "dsp_autocorr.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.in = internal global [1600 x i16] zeroinitializer, align 2
@main.window = internal global [160 x i16] zeroinitializer, align 2
@main.work = internal global [160 x i16] zeroinitializer, align 2
@main.sums = internal global [11 x i64] zeroinitializer, align 8
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @kernel(ptr noalias nocapture noundef writeonly %0, ptr noalias nocapture noundef %1, ptr nocapture noundef readonly %2, ptr nocapture noundef readonly %3, i32 noundef signext %4, i32 noundef signext %5) local_unnamed_addr #0 {
  %7 = icmp sgt i32 %4, 0
  br i1 %7, label %8, label %10

8:                                                ; preds = %6
  %9 = zext nneg i32 %4 to i64
  br label %16

10:                                               ; preds = %16, %6
  %11 = icmp sgt i32 %5, 0
  br i1 %11, label %12, label %34

12:                                               ; preds = %10
  %13 = sext i32 %4 to i64
  %14 = zext nneg i32 %5 to i64
  %15 = zext i32 %4 to i64
  br label %31

16:                                               ; preds = %8, %16
  %17 = phi i64 [ 0, %8 ], [ %29, %16 ]
  %18 = getelementptr inbounds i16, ptr %2, i64 %17
  %19 = load i16, ptr %18, align 2, !tbaa !6
  %20 = sext i16 %19 to i32
  %21 = getelementptr inbounds i16, ptr %3, i64 %17
  %22 = load i16, ptr %21, align 2, !tbaa !6
  %23 = sext i16 %22 to i32
  %24 = mul nsw i32 %23, %20
  %25 = add nsw i32 %24, 16384
  %26 = lshr i32 %25, 15
  %27 = trunc i32 %26 to i16
  %28 = getelementptr inbounds i16, ptr %1, i64 %17
  store i16 %27, ptr %28, align 2, !tbaa !6
  %29 = add nuw nsw i64 %17, 1
  %30 = icmp eq i64 %29, %9
  br i1 %30, label %10, label %16, !llvm.loop !10

31:                                               ; preds = %12, %35
  %32 = phi i64 [ 0, %12 ], [ %38, %35 ]
  %33 = icmp slt i64 %32, %13
  br i1 %33, label %40, label %35

34:                                               ; preds = %35, %10
  ret void

35:                                               ; preds = %40, %31
  %36 = phi i64 [ 0, %31 ], [ %51, %40 ]
  %37 = getelementptr inbounds i64, ptr %0, i64 %32
  store i64 %36, ptr %37, align 8, !tbaa !13
  %38 = add nuw nsw i64 %32, 1
  %39 = icmp eq i64 %38, %14
  br i1 %39, label %34, label %31, !llvm.loop !15

40:                                               ; preds = %31, %40
  %41 = phi i64 [ %52, %40 ], [ %32, %31 ]
  %42 = phi i64 [ %51, %40 ], [ 0, %31 ]
  %43 = getelementptr inbounds i16, ptr %1, i64 %41
  %44 = load i16, ptr %43, align 2, !tbaa !6
  %45 = sext i16 %44 to i64
  %46 = sub nuw nsw i64 %41, %32
  %47 = getelementptr inbounds i16, ptr %1, i64 %46
  %48 = load i16, ptr %47, align 2, !tbaa !6
  %49 = sext i16 %48 to i64
  %50 = mul nsw i64 %49, %45
  %51 = add nsw i64 %50, %42
  %52 = add nuw nsw i64 %41, 1
  %53 = icmp eq i64 %52, %15
  br i1 %53, label %35, label %40, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !17
  br label %3

2:                                                ; preds = %3
  store i32 %7, ptr @rnd.state, align 4, !tbaa !17
  br label %17

3:                                                ; preds = %0, %3
  %4 = phi i64 [ 0, %0 ], [ %13, %3 ]
  %5 = phi i32 [ %1, %0 ], [ %7, %3 ]
  %6 = mul i32 %5, 1664525
  %7 = add i32 %6, 1013904223
  %8 = lshr i32 %7, 8
  %9 = urem i32 %8, 20000
  %10 = trunc nuw nsw i32 %9 to i16
  %11 = add nsw i16 %10, -10000
  %12 = getelementptr inbounds [1600 x i16], ptr @main.in, i64 0, i64 %4
  store i16 %11, ptr %12, align 2, !tbaa !6
  %13 = add nuw nsw i64 %4, 1
  %14 = icmp eq i64 %13, 1600
  br i1 %14, label %2, label %3, !llvm.loop !19

15:                                               ; preds = %17
  %16 = load i32, ptr @checksum, align 4, !tbaa !17
  br label %31

17:                                               ; preds = %2, %17
  %18 = phi i64 [ 0, %2 ], [ %26, %17 ]
  %19 = phi i32 [ 0, %2 ], [ %27, %17 ]
  %20 = sub nuw nsw i32 159, %19
  %21 = trunc i64 %18 to i32
  %22 = mul i32 %20, %21
  %23 = trunc nuw i32 %22 to i16
  %24 = mul i16 %23, 5
  %25 = getelementptr inbounds [160 x i16], ptr @main.window, i64 0, i64 %18
  store i16 %24, ptr %25, align 2, !tbaa !6
  %26 = add nuw nsw i64 %18, 1
  %27 = add nuw nsw i32 %19, 1
  %28 = icmp eq i64 %26, 160
  br i1 %28, label %15, label %17, !llvm.loop !20

29:                                               ; preds = %39
  %30 = and i32 %51, 2147483647
  ret i32 %30

31:                                               ; preds = %15, %39
  %32 = phi i64 [ 0, %15 ], [ %40, %39 ]
  %33 = phi i32 [ %16, %15 ], [ %51, %39 ]
  %34 = mul i64 %32, 320
  %35 = getelementptr inbounds i8, ptr @main.in, i64 %34
  %36 = and i64 %32, 1
  %37 = icmp eq i64 %36, 0
  %38 = select i1 %37, i32 40, i32 160
  tail call void @kernel(ptr noundef nonnull @main.sums, ptr noundef nonnull @main.work, ptr noundef nonnull %35, ptr noundef nonnull @main.window, i32 noundef signext %38, i32 noundef signext 11) #2
  br label %42

39:                                               ; preds = %42
  store i32 %51, ptr @checksum, align 4, !tbaa !17
  %40 = add nuw nsw i64 %32, 1
  %41 = icmp eq i64 %40, 10
  br i1 %41, label %29, label %31, !llvm.loop !21

42:                                               ; preds = %31, %42
  %43 = phi i64 [ 0, %31 ], [ %52, %42 ]
  %44 = phi i32 [ %33, %31 ], [ %51, %42 ]
  %45 = getelementptr inbounds [11 x i64], ptr @main.sums, i64 0, i64 %43
  %46 = load i64, ptr %45, align 8, !tbaa !13
  %47 = trunc i64 %46 to i32
  %48 = mul i32 %44, 31
  %49 = add i32 %48, %47
  %50 = lshr i32 %44, 19
  %51 = add i32 %49, %50
  %52 = add nuw nsw i64 %43, 1
  %53 = icmp eq i64 %52, 11
  br i1 %53, label %39, label %42, !llvm.loop !22
}

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #2 = { nobuiltin "no-builtins" }

!llvm.module.flags = !{!0, !1, !2, !4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"target-abi", !"lp64d"}
!2 = !{i32 6, !"riscv-isa", !3}
!3 = !{!"rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0_zmmul1p0"}
!4 = !{i32 8, !"SmallDataLimit", i32 8}
!5 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!6 = !{!7, !7, i64 0}
!7 = !{!"short", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = !{!14, !14, i64 0}
!14 = !{!"long", !8, i64 0}
!15 = distinct !{!15, !11, !12}
!16 = distinct !{!16, !11, !12}
!17 = !{!18, !18, i64 0}
!18 = !{!"int", !8, i64 0}
!19 = distinct !{!19, !11, !12}
!20 = distinct !{!20, !11, !12}
!21 = distinct !{!21, !11, !12}
!22 = distinct !{!22, !11, !12}
