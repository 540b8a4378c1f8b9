; ModuleID = 'ctl_unionfind.c'
source_filename = "ctl_unionfind.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

%struct.link = type { i16, i16, i32 }

@main.links = internal global [900 x %struct.link] zeroinitializer, align 4
@main.parent = internal global [500 x i16] zeroinitializer, align 2
@main.rank = internal global [500 x i8] zeroinitializer, align 1
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(write, argmem: readwrite, inaccessiblemem: none)
define dso_local signext i32 @kernel(ptr nocapture noundef %0, i32 noundef signext %1, ptr nocapture noundef %2, ptr nocapture noundef %3) local_unnamed_addr #0 {
  %5 = zext nneg i32 %1 to i64
  br label %6

6:                                                ; preds = %4, %15
  %7 = phi i32 [ 121, %4 ], [ %16, %15 ]
  %8 = icmp slt i32 %7, %1
  br i1 %8, label %9, label %15

9:                                                ; preds = %6
  %10 = zext nneg i32 %7 to i64
  br label %18

11:                                               ; preds = %15
  %12 = icmp sgt i32 %1, 0
  br i1 %12, label %13, label %46

13:                                               ; preds = %11
  %14 = zext nneg i32 %1 to i64
  br label %48

15:                                               ; preds = %39, %6
  %16 = udiv i32 %7, 3
  %17 = icmp ult i32 %7, 3
  br i1 %17, label %11, label %6, !llvm.loop !6

18:                                               ; preds = %9, %39
  %19 = phi i64 [ %10, %9 ], [ %44, %39 ]
  %20 = getelementptr inbounds %struct.link, ptr %0, i64 %19
  %21 = load i32, ptr %20, align 4
  %22 = getelementptr inbounds i8, ptr %20, i64 4
  %23 = load i32, ptr %22, align 4, !tbaa !9
  %24 = icmp ult i64 %19, %10
  %25 = trunc nuw nsw i64 %19 to i32
  br i1 %24, label %39, label %26

26:                                               ; preds = %18, %34
  %27 = phi i32 [ %28, %34 ], [ %25, %18 ]
  %28 = sub nsw i32 %27, %7
  %29 = sext i32 %28 to i64
  %30 = getelementptr inbounds %struct.link, ptr %0, i64 %29
  %31 = getelementptr inbounds i8, ptr %30, i64 4
  %32 = load i32, ptr %31, align 4, !tbaa !13
  %33 = icmp sgt i32 %32, %23
  br i1 %33, label %34, label %39

34:                                               ; preds = %26
  %35 = zext nneg i32 %27 to i64
  %36 = getelementptr inbounds %struct.link, ptr %0, i64 %35
  %37 = load i64, ptr %30, align 4
  store i64 %37, ptr %36, align 4
  %38 = icmp slt i32 %28, %7
  br i1 %38, label %39, label %26, !llvm.loop !16

39:                                               ; preds = %26, %34, %18
  %40 = phi i32 [ %25, %18 ], [ %28, %34 ], [ %27, %26 ]
  %41 = sext i32 %40 to i64
  %42 = getelementptr inbounds %struct.link, ptr %0, i64 %41
  store i32 %21, ptr %42, align 4
  %43 = getelementptr inbounds i8, ptr %42, i64 4
  store i32 %23, ptr %43, align 4, !tbaa !9
  %44 = add nuw nsw i64 %19, 1
  %45 = icmp eq i64 %44, %5
  br i1 %45, label %15, label %18, !llvm.loop !17

46:                                               ; preds = %109, %11
  %47 = phi i32 [ 0, %11 ], [ %110, %109 ]
  ret i32 %47

48:                                               ; preds = %13, %109
  %49 = phi i64 [ 0, %13 ], [ %111, %109 ]
  %50 = phi i32 [ 0, %13 ], [ %110, %109 ]
  %51 = getelementptr inbounds %struct.link, ptr %0, i64 %49
  %52 = load i16, ptr %51, align 4, !tbaa !18
  %53 = sext i16 %52 to i64
  %54 = getelementptr inbounds i16, ptr %2, i64 %53
  %55 = load i16, ptr %54, align 2, !tbaa !19
  %56 = icmp eq i16 %55, %52
  br i1 %56, label %67, label %57

57:                                               ; preds = %48, %57
  %58 = phi i16 [ %65, %57 ], [ %55, %48 ]
  %59 = phi ptr [ %64, %57 ], [ %54, %48 ]
  %60 = sext i16 %58 to i64
  %61 = getelementptr inbounds i16, ptr %2, i64 %60
  %62 = load i16, ptr %61, align 2, !tbaa !19
  store i16 %62, ptr %59, align 2, !tbaa !19
  %63 = sext i16 %62 to i64
  %64 = getelementptr inbounds i16, ptr %2, i64 %63
  %65 = load i16, ptr %64, align 2, !tbaa !19
  %66 = icmp eq i16 %62, %65
  br i1 %66, label %67, label %57, !llvm.loop !20

67:                                               ; preds = %57, %48
  %68 = phi i16 [ %52, %48 ], [ %62, %57 ]
  %69 = getelementptr inbounds i8, ptr %51, i64 2
  %70 = load i16, ptr %69, align 2, !tbaa !21
  %71 = sext i16 %70 to i64
  %72 = getelementptr inbounds i16, ptr %2, i64 %71
  %73 = load i16, ptr %72, align 2, !tbaa !19
  %74 = icmp eq i16 %73, %70
  br i1 %74, label %85, label %75

75:                                               ; preds = %67, %75
  %76 = phi i16 [ %83, %75 ], [ %73, %67 ]
  %77 = phi ptr [ %82, %75 ], [ %72, %67 ]
  %78 = sext i16 %76 to i64
  %79 = getelementptr inbounds i16, ptr %2, i64 %78
  %80 = load i16, ptr %79, align 2, !tbaa !19
  store i16 %80, ptr %77, align 2, !tbaa !19
  %81 = sext i16 %80 to i64
  %82 = getelementptr inbounds i16, ptr %2, i64 %81
  %83 = load i16, ptr %82, align 2, !tbaa !19
  %84 = icmp eq i16 %80, %83
  br i1 %84, label %85, label %75, !llvm.loop !20

85:                                               ; preds = %75, %67
  %86 = phi i16 [ %70, %67 ], [ %80, %75 ]
  %87 = icmp eq i16 %68, %86
  br i1 %87, label %109, label %88

88:                                               ; preds = %85
  %89 = sext i16 %68 to i64
  %90 = getelementptr inbounds i8, ptr %3, i64 %89
  %91 = load i8, ptr %90, align 1, !tbaa !22
  %92 = sext i16 %86 to i64
  %93 = getelementptr inbounds i8, ptr %3, i64 %92
  %94 = load i8, ptr %93, align 1, !tbaa !22
  %95 = icmp ult i8 %91, %94
  br i1 %95, label %96, label %98

96:                                               ; preds = %88
  %97 = getelementptr inbounds i16, ptr %2, i64 %89
  store i16 %86, ptr %97, align 2, !tbaa !19
  br label %105

98:                                               ; preds = %88
  %99 = getelementptr inbounds i16, ptr %2, i64 %92
  store i16 %68, ptr %99, align 2, !tbaa !19
  %100 = load i8, ptr %90, align 1, !tbaa !22
  %101 = load i8, ptr %93, align 1, !tbaa !22
  %102 = icmp eq i8 %100, %101
  %103 = zext i1 %102 to i8
  %104 = add i8 %100, %103
  store i8 %104, ptr %90, align 1, !tbaa !22
  br label %105

105:                                              ; preds = %98, %96
  %106 = getelementptr inbounds i8, ptr %51, i64 4
  %107 = load i32, ptr %106, align 4, !tbaa !13
  %108 = add nsw i32 %107, %50
  br label %109

109:                                              ; preds = %85, %105
  %110 = phi i32 [ %108, %105 ], [ %50, %85 ]
  %111 = add nuw nsw i64 %49, 1
  %112 = icmp eq i64 %111, %14
  br i1 %112, label %46, label %48, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: write, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !9
  br label %3

2:                                                ; preds = %3
  store i32 %19, ptr @rnd.state, align 4, !tbaa !9
  br label %32

3:                                                ; preds = %0, %3
  %4 = phi i64 [ 0, %0 ], [ %23, %3 ]
  %5 = phi i32 [ %1, %0 ], [ %19, %3 ]
  %6 = mul i32 %5, 1664525
  %7 = add i32 %6, 1013904223
  %8 = lshr i32 %7, 8
  %9 = urem i32 %8, 500
  %10 = trunc nuw nsw i32 %9 to i16
  %11 = getelementptr inbounds [900 x %struct.link], ptr @main.links, i64 0, i64 %4
  store i16 %10, ptr %11, align 4, !tbaa !18
  %12 = mul i32 %7, 1664525
  %13 = add i32 %12, 1013904223
  %14 = lshr i32 %13, 8
  %15 = urem i32 %14, 500
  %16 = trunc nuw nsw i32 %15 to i16
  %17 = getelementptr inbounds i8, ptr %11, i64 2
  store i16 %16, ptr %17, align 2, !tbaa !21
  %18 = mul i32 %13, 1664525
  %19 = add i32 %18, 1013904223
  %20 = lshr i32 %19, 8
  %21 = urem i32 %20, 10000
  %22 = getelementptr inbounds i8, ptr %11, i64 4
  store i32 %21, ptr %22, align 4, !tbaa !13
  %23 = add nuw nsw i64 %4, 1
  %24 = icmp eq i64 %23, 900
  br i1 %24, label %2, label %3, !llvm.loop !24

25:                                               ; preds = %32
  %26 = tail call signext i32 @kernel(ptr noundef nonnull @main.links, i32 noundef signext 900, ptr noundef nonnull @main.parent, ptr noundef nonnull @main.rank) #2
  %27 = load i32, ptr @checksum, align 4, !tbaa !9
  %28 = mul i32 %27, 31
  %29 = add i32 %28, %26
  %30 = lshr i32 %27, 19
  %31 = add i32 %29, %30
  br label %40

32:                                               ; preds = %2, %32
  %33 = phi i64 [ 0, %2 ], [ %36, %32 ]
  %34 = trunc i64 %33 to i16
  %35 = getelementptr inbounds [500 x i16], ptr @main.parent, i64 0, i64 %33
  store i16 %34, ptr %35, align 2, !tbaa !19
  %36 = add nuw nsw i64 %33, 1
  %37 = icmp eq i64 %36, 500
  br i1 %37, label %25, label %32, !llvm.loop !25

38:                                               ; preds = %40
  store i32 %49, ptr @checksum, align 4, !tbaa !9
  %39 = and i32 %49, 2147483647
  ret i32 %39

40:                                               ; preds = %25, %40
  %41 = phi i64 [ 0, %25 ], [ %50, %40 ]
  %42 = phi i32 [ %31, %25 ], [ %49, %40 ]
  %43 = getelementptr inbounds [500 x i16], ptr @main.parent, i64 0, i64 %41
  %44 = load i16, ptr %43, align 2, !tbaa !19
  %45 = sext i16 %44 to i32
  %46 = mul i32 %42, 31
  %47 = add i32 %46, %45
  %48 = lshr i32 %42, 19
  %49 = add i32 %47, %48
  %50 = add nuw nsw i64 %41, 1
  %51 = icmp eq i64 %50, 500
  br i1 %51, label %38, label %40, !llvm.loop !26
}

attributes #0 = { nofree noinline norecurse nosync nounwind memory(write, argmem: readwrite, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: write, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #2 = { nobuiltin "no-builtins" }

!llvm.module.flags = !{!0, !1, !2, !4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"target-abi", !"lp64d"}
!2 = !{i32 6, !"riscv-isa", !3}
!3 = !{!"rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0_zmmul1p0"}
!4 = !{i32 8, !"SmallDataLimit", i32 8}
!5 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!6 = distinct !{!6, !7, !8}
!7 = !{!"llvm.loop.mustprogress"}
!8 = !{!"llvm.loop.unroll.disable"}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C/C++ TBAA"}
!13 = !{!14, !10, i64 4}
!14 = !{!"link", !15, i64 0, !15, i64 2, !10, i64 4}
!15 = !{!"short", !11, i64 0}
!16 = distinct !{!16, !7, !8}
!17 = distinct !{!17, !7, !8}
!18 = !{!14, !15, i64 0}
!19 = !{!15, !15, i64 0}
!20 = distinct !{!20, !7, !8}
!21 = !{!14, !15, i64 2}
!22 = !{!11, !11, i64 0}
!23 = distinct !{!23, !7, !8}
!24 = distinct !{!24, !7, !8}
!25 = distinct !{!25, !7, !8}
!26 = distinct !{!26, !7, !8}
