; ModuleID = 'ctl_utf8.c'
source_filename = "ctl_utf8.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.in = internal global [9004 x i8] zeroinitializer, align 1
@main.out = internal global [9004 x i16] zeroinitializer, align 2
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local signext i32 @kernel(ptr nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, i32 noundef signext %2) local_unnamed_addr #0 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %7, label %5

5:                                                ; preds = %64, %3
  %6 = phi i32 [ 0, %3 ], [ %69, %64 ]
  ret i32 %6

7:                                                ; preds = %3, %64
  %8 = phi i32 [ %65, %64 ], [ 0, %3 ]
  %9 = phi i32 [ %69, %64 ], [ 0, %3 ]
  %10 = add nsw i32 %8, 1
  %11 = sext i32 %8 to i64
  %12 = getelementptr inbounds i8, ptr %1, i64 %11
  %13 = load i8, ptr %12, align 1, !tbaa !6
  %14 = zext i8 %13 to i32
  %15 = icmp slt i8 %13, 0
  br i1 %15, label %16, label %64

16:                                               ; preds = %7
  %17 = icmp ugt i8 %13, -17
  br i1 %17, label %23, label %18

18:                                               ; preds = %16
  %19 = icmp ugt i8 %13, -33
  br i1 %19, label %23, label %20

20:                                               ; preds = %18
  %21 = icmp ugt i8 %13, -63
  %22 = zext i1 %21 to i32
  br label %23

23:                                               ; preds = %20, %18, %16
  %24 = phi i32 [ 3, %16 ], [ %22, %20 ], [ 2, %18 ]
  %25 = icmp ne i32 %24, 0
  %26 = icmp ult i8 %13, -11
  %27 = and i1 %26, %25
  br i1 %27, label %28, label %64

28:                                               ; preds = %23
  %29 = lshr i32 63, %24
  %30 = and i32 %29, %14
  br label %31

31:                                               ; preds = %28, %42
  %32 = phi i32 [ %48, %42 ], [ %24, %28 ]
  %33 = phi i32 [ %47, %42 ], [ %30, %28 ]
  %34 = phi i32 [ %44, %42 ], [ %10, %28 ]
  %35 = icmp slt i32 %34, %2
  br i1 %35, label %36, label %64

36:                                               ; preds = %31
  %37 = sext i32 %34 to i64
  %38 = getelementptr inbounds i8, ptr %1, i64 %37
  %39 = load i8, ptr %38, align 1, !tbaa !6
  %40 = and i8 %39, -64
  %41 = icmp eq i8 %40, -128
  br i1 %41, label %42, label %64

42:                                               ; preds = %36
  %43 = shl i32 %33, 6
  %44 = add nsw i32 %34, 1
  %45 = and i8 %39, 63
  %46 = zext nneg i8 %45 to i32
  %47 = or disjoint i32 %43, %46
  %48 = add nsw i32 %32, -1
  %49 = icmp ugt i32 %32, 1
  br i1 %49, label %31, label %50, !llvm.loop !9

50:                                               ; preds = %42
  %51 = and i32 %33, 67108832
  %52 = icmp eq i32 %51, 864
  br i1 %52, label %64, label %53

53:                                               ; preds = %50
  %54 = icmp ugt i32 %43, 65535
  br i1 %54, label %55, label %64

55:                                               ; preds = %53
  %56 = lshr i32 %43, 10
  %57 = trunc i32 %56 to i16
  %58 = add i16 %57, -10304
  %59 = add nsw i32 %9, 1
  %60 = sext i32 %9 to i64
  %61 = getelementptr inbounds i16, ptr %0, i64 %60
  store i16 %58, ptr %61, align 2, !tbaa !12
  %62 = and i32 %47, 1023
  %63 = or disjoint i32 %62, 56320
  br label %64

64:                                               ; preds = %31, %36, %23, %50, %7, %55, %53
  %65 = phi i32 [ %44, %55 ], [ %44, %53 ], [ %10, %7 ], [ %44, %50 ], [ %10, %23 ], [ %34, %36 ], [ %34, %31 ]
  %66 = phi i32 [ %59, %55 ], [ %9, %53 ], [ %9, %7 ], [ %9, %50 ], [ %9, %23 ], [ %9, %36 ], [ %9, %31 ]
  %67 = phi i32 [ %63, %55 ], [ %47, %53 ], [ %14, %7 ], [ 65533, %50 ], [ 65533, %23 ], [ 65533, %36 ], [ 65533, %31 ]
  %68 = trunc i32 %67 to i16
  %69 = add nsw i32 %66, 1
  %70 = sext i32 %66 to i64
  %71 = getelementptr inbounds i16, ptr %0, i64 %70
  store i16 %68, ptr %71, align 2, !tbaa !12
  %72 = icmp slt i32 %65, %2
  br i1 %72, label %7, label %5, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !15
  br label %8

2:                                                ; preds = %42
  %3 = trunc nsw i64 %54 to i32
  br label %4

4:                                                ; preds = %16, %2
  %5 = phi i32 [ %18, %16 ], [ %47, %2 ]
  %6 = phi i32 [ %24, %16 ], [ %3, %2 ]
  %7 = icmp slt i32 %6, 9000
  br i1 %7, label %8, label %56, !llvm.loop !17

8:                                                ; preds = %0, %4
  %9 = phi i32 [ 0, %0 ], [ %6, %4 ]
  %10 = phi i32 [ %1, %0 ], [ %5, %4 ]
  %11 = mul i32 %10, 1664525
  %12 = add i32 %11, 1013904223
  %13 = lshr i32 %12, 8
  %14 = urem i32 %13, 20
  %15 = icmp ult i32 %14, 12
  br i1 %15, label %16, label %25

16:                                               ; preds = %8
  %17 = mul i32 %12, 1664525
  %18 = add i32 %17, 1013904223
  %19 = lshr i32 %18, 8
  %20 = urem i32 %19, 133
  %21 = trunc nuw i32 %20 to i8
  %22 = sext i32 %9 to i64
  %23 = getelementptr inbounds [9004 x i8], ptr @main.in, i64 0, i64 %22
  store i8 %21, ptr %23, align 1, !tbaa !6
  %24 = add nsw i32 %9, 1
  br label %4

25:                                               ; preds = %8
  %26 = icmp ult i32 %14, 16
  %27 = icmp ult i32 %14, 19
  %28 = select i1 %27, i32 2, i32 3
  %29 = select i1 %26, i32 1, i32 %28
  %30 = lshr exact i32 65408, %29
  %31 = mul i32 %12, 1664525
  %32 = add i32 %31, 1013904223
  %33 = lshr i32 %32, 8
  %34 = urem i32 %33, 3
  %35 = add nuw nsw i32 %34, 1
  %36 = or disjoint i32 %30, %35
  %37 = trunc i32 %36 to i8
  %38 = sext i32 %9 to i64
  %39 = getelementptr inbounds [9004 x i8], ptr @main.in, i64 0, i64 %38
  store i8 %37, ptr %39, align 1, !tbaa !6
  %40 = add nsw i32 %9, 1
  %41 = sext i32 %40 to i64
  br label %42

42:                                               ; preds = %25, %42
  %43 = phi i64 [ %41, %25 ], [ %54, %42 ]
  %44 = phi i32 [ %29, %25 ], [ %53, %42 ]
  %45 = phi i32 [ %32, %25 ], [ %47, %42 ]
  %46 = mul i32 %45, 1664525
  %47 = add i32 %46, 1013904223
  %48 = lshr i32 %47, 8
  %49 = urem i32 %48, 65
  %50 = trunc nuw nsw i32 %49 to i8
  %51 = or disjoint i8 %50, -128
  %52 = getelementptr inbounds [9004 x i8], ptr @main.in, i64 0, i64 %43
  store i8 %51, ptr %52, align 1, !tbaa !6
  %53 = add nsw i32 %44, -1
  %54 = add nsw i64 %43, 1
  %55 = icmp ugt i32 %44, 1
  br i1 %55, label %42, label %2, !llvm.loop !18

56:                                               ; preds = %4
  store i32 %5, ptr @rnd.state, align 4, !tbaa !15
  %57 = tail call signext i32 @kernel(ptr noundef nonnull @main.out, ptr noundef nonnull @main.in, i32 noundef signext %6) #2
  %58 = load i32, ptr @checksum, align 4, !tbaa !15
  %59 = mul i32 %58, 31
  %60 = add i32 %59, %57
  %61 = lshr i32 %58, 19
  %62 = add i32 %60, %61
  br label %65

63:                                               ; preds = %65
  store i32 %74, ptr @checksum, align 4, !tbaa !15
  %64 = and i32 %74, 2147483647
  ret i32 %64

65:                                               ; preds = %56, %65
  %66 = phi i64 [ 0, %56 ], [ %75, %65 ]
  %67 = phi i32 [ %62, %56 ], [ %74, %65 ]
  %68 = getelementptr inbounds [9004 x i16], ptr @main.out, i64 0, i64 %66
  %69 = load i16, ptr %68, align 2, !tbaa !12
  %70 = zext i16 %69 to i32
  %71 = mul i32 %67, 31
  %72 = add i32 %71, %70
  %73 = lshr i32 %67, 19
  %74 = add i32 %72, %73
  %75 = add nuw nsw i64 %66, 1
  %76 = icmp eq i64 %75, 9004
  br i1 %76, label %63, label %65, !llvm.loop !19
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
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = distinct !{!9, !10, !11}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.disable"}
!12 = !{!13, !13, i64 0}
!13 = !{!"short", !7, i64 0}
!14 = distinct !{!14, !10, !11}
!15 = !{!16, !16, i64 0}
!16 = !{!"int", !7, i64 0}
!17 = distinct !{!17, !10, !11}
!18 = distinct !{!18, !10, !11}
!19 = distinct !{!19, !10, !11}
