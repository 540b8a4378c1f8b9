; ModuleID = 'ctl_dijkstra.c'
source_filename = "ctl_dijkstra.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

%struct.edge = type { i32, i32 }
%struct.entry = type { i32, i32 }

@main.distance = internal global [600 x i32] zeroinitializer, align 4
@main.first = internal global [601 x i32] zeroinitializer, align 4
@main.edges = internal global [4800 x %struct.edge] zeroinitializer, align 4
@main.heap = internal global [4801 x %struct.entry] zeroinitializer, align 4
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local signext i32 @kernel(ptr nocapture noundef %0, ptr nocapture noundef readonly %1, ptr nocapture noundef readonly %2, ptr nocapture noundef %3, i32 noundef signext %4) local_unnamed_addr #0 {
  %6 = icmp sgt i32 %4, 0
  br i1 %6, label %7, label %9

7:                                                ; preds = %5
  %8 = zext nneg i32 %4 to i64
  br label %11

9:                                                ; preds = %11, %5
  store i32 0, ptr %3, align 4, !tbaa !6
  %10 = getelementptr inbounds i8, ptr %3, i64 4
  store i32 0, ptr %10, align 4, !tbaa !6
  br label %18

11:                                               ; preds = %7, %11
  %12 = phi i64 [ 0, %7 ], [ %16, %11 ]
  %13 = icmp eq i64 %12, 0
  %14 = select i1 %13, i32 0, i32 2147483647
  %15 = getelementptr inbounds i32, ptr %0, i64 %12
  store i32 %14, ptr %15, align 4, !tbaa !6
  %16 = add nuw nsw i64 %12, 1
  %17 = icmp eq i64 %16, %8
  br i1 %17, label %9, label %11, !llvm.loop !10

18:                                               ; preds = %9, %117
  %19 = phi i32 [ 1, %9 ], [ %119, %117 ]
  %20 = phi i32 [ 0, %9 ], [ %118, %117 ]
  %21 = load i32, ptr %3, align 4, !tbaa !6
  %22 = load i32, ptr %10, align 4, !tbaa !6
  %23 = add nsw i32 %19, -1
  %24 = zext nneg i32 %23 to i64
  %25 = getelementptr inbounds %struct.entry, ptr %3, i64 %24
  %26 = load i32, ptr %25, align 4, !tbaa !6
  %27 = getelementptr inbounds i8, ptr %25, i64 4
  %28 = load i32, ptr %27, align 4, !tbaa !6
  %29 = icmp ugt i32 %19, 2
  br i1 %29, label %30, label %58

30:                                               ; preds = %18, %51
  %31 = phi i32 [ %46, %51 ], [ 0, %18 ]
  %32 = phi i32 [ %56, %51 ], [ 1, %18 ]
  %33 = add nsw i32 %32, 1
  %34 = icmp slt i32 %33, %23
  br i1 %34, label %35, label %43

35:                                               ; preds = %30
  %36 = sext i32 %33 to i64
  %37 = getelementptr inbounds %struct.entry, ptr %3, i64 %36
  %38 = load i32, ptr %37, align 4, !tbaa !13
  %39 = sext i32 %32 to i64
  %40 = getelementptr inbounds %struct.entry, ptr %3, i64 %39
  %41 = load i32, ptr %40, align 4, !tbaa !13
  %42 = icmp slt i32 %38, %41
  br label %43

43:                                               ; preds = %35, %30
  %44 = phi i1 [ false, %30 ], [ %42, %35 ]
  %45 = zext i1 %44 to i32
  %46 = add nsw i32 %32, %45
  %47 = sext i32 %46 to i64
  %48 = getelementptr inbounds %struct.entry, ptr %3, i64 %47
  %49 = load i32, ptr %48, align 4, !tbaa !13
  %50 = icmp slt i32 %49, %26
  br i1 %50, label %51, label %58

51:                                               ; preds = %43
  %52 = sext i32 %31 to i64
  %53 = getelementptr inbounds %struct.entry, ptr %3, i64 %52
  %54 = load i64, ptr %48, align 4
  store i64 %54, ptr %53, align 4
  %55 = shl nsw i32 %46, 1
  %56 = or disjoint i32 %55, 1
  %57 = icmp slt i32 %56, %23
  br i1 %57, label %30, label %58, !llvm.loop !15

58:                                               ; preds = %51, %43, %18
  %59 = phi i32 [ 0, %18 ], [ %31, %43 ], [ %46, %51 ]
  %60 = sext i32 %59 to i64
  %61 = getelementptr inbounds %struct.entry, ptr %3, i64 %60
  store i32 %26, ptr %61, align 4, !tbaa !6
  %62 = getelementptr inbounds i8, ptr %61, i64 4
  store i32 %28, ptr %62, align 4, !tbaa !6
  %63 = sext i32 %22 to i64
  %64 = getelementptr inbounds i32, ptr %0, i64 %63
  %65 = load i32, ptr %64, align 4, !tbaa !6
  %66 = icmp sgt i32 %21, %65
  br i1 %66, label %117, label %67, !llvm.loop !16

67:                                               ; preds = %58
  %68 = add nsw i32 %20, 1
  %69 = getelementptr inbounds i32, ptr %1, i64 %63
  %70 = load i32, ptr %69, align 4, !tbaa !6
  %71 = getelementptr i8, ptr %69, i64 4
  %72 = load i32, ptr %71, align 4, !tbaa !6
  %73 = icmp slt i32 %70, %72
  br i1 %73, label %74, label %117

74:                                               ; preds = %67
  %75 = sext i32 %70 to i64
  br label %76

76:                                               ; preds = %74, %111
  %77 = phi i32 [ %72, %74 ], [ %112, %111 ]
  %78 = phi i64 [ %75, %74 ], [ %114, %111 ]
  %79 = phi i32 [ %23, %74 ], [ %113, %111 ]
  %80 = getelementptr inbounds %struct.edge, ptr %2, i64 %78
  %81 = getelementptr inbounds i8, ptr %80, i64 4
  %82 = load i32, ptr %81, align 4, !tbaa !17
  %83 = add nsw i32 %82, %21
  %84 = load i32, ptr %80, align 4, !tbaa !19
  %85 = sext i32 %84 to i64
  %86 = getelementptr inbounds i32, ptr %0, i64 %85
  %87 = load i32, ptr %86, align 4, !tbaa !6
  %88 = icmp slt i32 %83, %87
  br i1 %88, label %89, label %111

89:                                               ; preds = %76
  store i32 %83, ptr %86, align 4, !tbaa !6
  %90 = add nsw i32 %79, 1
  %91 = icmp sgt i32 %79, 0
  br i1 %91, label %92, label %105

92:                                               ; preds = %89, %100
  %93 = phi i32 [ %95, %100 ], [ %79, %89 ]
  %94 = add nsw i32 %93, -1
  %95 = lshr i32 %94, 1
  %96 = zext nneg i32 %95 to i64
  %97 = getelementptr inbounds %struct.entry, ptr %3, i64 %96
  %98 = load i32, ptr %97, align 4, !tbaa !13
  %99 = icmp sgt i32 %98, %83
  br i1 %99, label %100, label %105

100:                                              ; preds = %92
  %101 = zext nneg i32 %93 to i64
  %102 = getelementptr inbounds %struct.entry, ptr %3, i64 %101
  %103 = load i64, ptr %97, align 4
  store i64 %103, ptr %102, align 4
  %104 = icmp ult i32 %94, 2
  br i1 %104, label %105, label %92, !llvm.loop !20

105:                                              ; preds = %92, %100, %89
  %106 = phi i32 [ %79, %89 ], [ %95, %100 ], [ %93, %92 ]
  %107 = sext i32 %106 to i64
  %108 = getelementptr inbounds %struct.entry, ptr %3, i64 %107
  store i32 %83, ptr %108, align 4, !tbaa !6
  %109 = getelementptr inbounds i8, ptr %108, i64 4
  store i32 %84, ptr %109, align 4, !tbaa !6
  %110 = load i32, ptr %71, align 4, !tbaa !6
  br label %111

111:                                              ; preds = %76, %105
  %112 = phi i32 [ %110, %105 ], [ %77, %76 ]
  %113 = phi i32 [ %90, %105 ], [ %79, %76 ]
  %114 = add nsw i64 %78, 1
  %115 = sext i32 %112 to i64
  %116 = icmp slt i64 %114, %115
  br i1 %116, label %76, label %117, !llvm.loop !21

117:                                              ; preds = %111, %67, %58
  %118 = phi i32 [ %20, %58 ], [ %68, %67 ], [ %68, %111 ]
  %119 = phi i32 [ %23, %58 ], [ %23, %67 ], [ %113, %111 ]
  %120 = icmp sgt i32 %119, 0
  br i1 %120, label %18, label %121

121:                                              ; preds = %117
  ret i32 %118
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !6
  %2 = load i32, ptr @main.first, align 4, !tbaa !6
  br label %8

3:                                                ; preds = %8
  store i32 %14, ptr @rnd.state, align 4, !tbaa !6
  %4 = load i32, ptr getelementptr inbounds (i8, ptr @main.first, i64 2400), align 4, !tbaa !6
  %5 = icmp sgt i32 %4, 0
  br i1 %5, label %6, label %22

6:                                                ; preds = %3
  %7 = zext nneg i32 %4 to i64
  br label %29

8:                                                ; preds = %0, %8
  %9 = phi i32 [ %2, %0 ], [ %17, %8 ]
  %10 = phi i64 [ 0, %0 ], [ %18, %8 ]
  %11 = phi i32 [ %1, %0 ], [ %14, %8 ]
  %12 = add nsw i32 %9, 1
  %13 = mul i32 %11, 1664525
  %14 = add i32 %13, 1013904223
  %15 = lshr i32 %14, 8
  %16 = and i32 %15, 7
  %17 = add nsw i32 %12, %16
  %18 = add nuw nsw i64 %10, 1
  %19 = getelementptr inbounds [601 x i32], ptr @main.first, i64 0, i64 %18
  store i32 %17, ptr %19, align 4, !tbaa !6
  %20 = icmp eq i64 %18, 600
  br i1 %20, label %3, label %8, !llvm.loop !22

21:                                               ; preds = %29
  store i32 %38, ptr @rnd.state, align 4, !tbaa !6
  br label %22

22:                                               ; preds = %21, %3
  %23 = tail call signext i32 @kernel(ptr noundef nonnull @main.distance, ptr noundef nonnull @main.first, ptr noundef nonnull @main.edges, ptr noundef nonnull @main.heap, i32 noundef signext 600) #2
  %24 = load i32, ptr @checksum, align 4, !tbaa !6
  %25 = mul i32 %24, 31
  %26 = add i32 %25, %23
  %27 = lshr i32 %24, 19
  %28 = add i32 %26, %27
  br label %47

29:                                               ; preds = %6, %29
  %30 = phi i64 [ 0, %6 ], [ %43, %29 ]
  %31 = phi i32 [ %14, %6 ], [ %38, %29 ]
  %32 = mul i32 %31, 1664525
  %33 = add i32 %32, 1013904223
  %34 = lshr i32 %33, 8
  %35 = urem i32 %34, 600
  %36 = getelementptr inbounds [4800 x %struct.edge], ptr @main.edges, i64 0, i64 %30
  store i32 %35, ptr %36, align 4, !tbaa !19
  %37 = mul i32 %33, 1664525
  %38 = add i32 %37, 1013904223
  %39 = lshr i32 %38, 8
  %40 = urem i32 %39, 90
  %41 = add nuw nsw i32 %40, 1
  %42 = getelementptr inbounds i8, ptr %36, i64 4
  store i32 %41, ptr %42, align 4, !tbaa !17
  %43 = add nuw nsw i64 %30, 1
  %44 = icmp eq i64 %43, %7
  br i1 %44, label %21, label %29, !llvm.loop !23

45:                                               ; preds = %47
  store i32 %55, ptr @checksum, align 4, !tbaa !6
  %46 = and i32 %55, 2147483647
  ret i32 %46

47:                                               ; preds = %22, %47
  %48 = phi i64 [ 0, %22 ], [ %56, %47 ]
  %49 = phi i32 [ %28, %22 ], [ %55, %47 ]
  %50 = getelementptr inbounds [600 x i32], ptr @main.distance, i64 0, i64 %48
  %51 = load i32, ptr %50, align 4, !tbaa !6
  %52 = mul i32 %49, 31
  %53 = add i32 %52, %51
  %54 = lshr i32 %49, 19
  %55 = add i32 %53, %54
  %56 = add nuw nsw i64 %48, 1
  %57 = icmp eq i64 %56, 600
  br i1 %57, label %45, label %47, !llvm.loop !24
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
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
!13 = !{!14, !7, i64 0}
!14 = !{!"entry", !7, i64 0, !7, i64 4}
!15 = distinct !{!15, !11, !12}
!16 = distinct !{!16, !11, !12}
!17 = !{!18, !7, i64 4}
!18 = !{!"edge", !7, i64 0, !7, i64 4}
!19 = !{!18, !7, i64 0}
!20 = distinct !{!20, !11, !12}
!21 = distinct !{!21, !11, !12}
!22 = distinct !{!22, !11, !12}
!23 = distinct !{!23, !11, !12}
!24 = distinct !{!24, !11, !12}
