; ModuleID = 'dsp_mixer.c'
source_filename = "dsp_mixer.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

%struct.voice = type { i32, i32, i16, i16 }

@main.wave = internal global [1025 x i16] zeroinitializer, align 2
@main.out = internal global [512 x i16] zeroinitializer, align 2
@main.voices = internal global [6 x %struct.voice] zeroinitializer, align 4
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local void @kernel(ptr noalias nocapture noundef %0, i32 noundef signext %1, ptr noundef %2, i32 noundef signext %3, ptr nocapture noundef readonly %4) local_unnamed_addr #0 {
  %6 = sext i32 %3 to i64
  %7 = getelementptr inbounds %struct.voice, ptr %2, i64 %6
  %8 = icmp sgt i32 %3, 0
  br i1 %8, label %9, label %12

9:                                                ; preds = %5
  %10 = icmp sgt i32 %1, 0
  %11 = zext nneg i32 %1 to i64
  br label %13

12:                                               ; preds = %25, %5
  ret void

13:                                               ; preds = %9, %25
  %14 = phi ptr [ %2, %9 ], [ %27, %25 ]
  %15 = load i32, ptr %14, align 4, !tbaa !6
  br i1 %10, label %16, label %25

16:                                               ; preds = %13
  %17 = getelementptr inbounds i8, ptr %14, i64 8
  %18 = load i16, ptr %17, align 4, !tbaa !12
  %19 = sext i16 %18 to i32
  %20 = getelementptr inbounds i8, ptr %14, i64 10
  %21 = load i16, ptr %20, align 2, !tbaa !13
  %22 = sext i16 %21 to i32
  %23 = getelementptr inbounds i8, ptr %14, i64 4
  %24 = load i32, ptr %23, align 4, !tbaa !14
  br label %29

25:                                               ; preds = %29, %13
  %26 = phi i32 [ %15, %13 ], [ %67, %29 ]
  store i32 %26, ptr %14, align 4, !tbaa !6
  %27 = getelementptr inbounds i8, ptr %14, i64 12
  %28 = icmp ult ptr %27, %7
  br i1 %28, label %13, label %12, !llvm.loop !15

29:                                               ; preds = %16, %29
  %30 = phi i64 [ 0, %16 ], [ %66, %29 ]
  %31 = phi i32 [ %15, %16 ], [ %67, %29 ]
  %32 = lshr i32 %31, 12
  %33 = and i32 %32, 1023
  %34 = and i32 %31, 4095
  %35 = zext nneg i32 %33 to i64
  %36 = getelementptr inbounds i16, ptr %4, i64 %35
  %37 = load i16, ptr %36, align 2, !tbaa !18
  %38 = sext i16 %37 to i32
  %39 = getelementptr inbounds i8, ptr %36, i64 2
  %40 = load i16, ptr %39, align 2, !tbaa !18
  %41 = sext i16 %40 to i32
  %42 = sub nsw i32 %41, %38
  %43 = mul nsw i32 %42, %34
  %44 = ashr i32 %43, 12
  %45 = add nsw i32 %44, %38
  %46 = shl nuw nsw i64 %30, 1
  %47 = getelementptr inbounds i16, ptr %0, i64 %46
  %48 = load i16, ptr %47, align 2, !tbaa !18
  %49 = sext i16 %48 to i32
  %50 = mul nsw i32 %45, %19
  %51 = ashr i32 %50, 8
  %52 = add nsw i32 %51, %49
  %53 = tail call i32 @llvm.smax.i32(i32 %52, i32 -32768)
  %54 = tail call i32 @llvm.smin.i32(i32 %53, i32 32767)
  %55 = trunc nsw i32 %54 to i16
  store i16 %55, ptr %47, align 2, !tbaa !18
  %56 = or disjoint i64 %46, 1
  %57 = getelementptr inbounds i16, ptr %0, i64 %56
  %58 = load i16, ptr %57, align 2, !tbaa !18
  %59 = sext i16 %58 to i32
  %60 = mul nsw i32 %45, %22
  %61 = ashr i32 %60, 8
  %62 = add nsw i32 %61, %59
  %63 = tail call i32 @llvm.smax.i32(i32 %62, i32 -32768)
  %64 = tail call i32 @llvm.smin.i32(i32 %63, i32 32767)
  %65 = trunc nsw i32 %64 to i16
  store i16 %65, ptr %57, align 2, !tbaa !18
  %66 = add nuw nsw i64 %30, 1
  %67 = add i32 %24, %31
  %68 = icmp eq i64 %66, %11
  br i1 %68, label %25, label %29, !llvm.loop !19
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !20
  br label %2

2:                                                ; preds = %0, %2
  %3 = phi i64 [ 0, %0 ], [ %12, %2 ]
  %4 = phi i32 [ %1, %0 ], [ %6, %2 ]
  %5 = mul i32 %4, 1664525
  %6 = add i32 %5, 1013904223
  %7 = lshr i32 %6, 8
  %8 = urem i32 %7, 30000
  %9 = trunc nuw nsw i32 %8 to i16
  %10 = add nsw i16 %9, -15000
  %11 = getelementptr inbounds [1025 x i16], ptr @main.wave, i64 0, i64 %3
  store i16 %10, ptr %11, align 2, !tbaa !18
  %12 = add nuw nsw i64 %3, 1
  %13 = icmp eq i64 %12, 1025
  br i1 %13, label %16, label %2, !llvm.loop !21

14:                                               ; preds = %16
  store i32 %27, ptr @rnd.state, align 4, !tbaa !20
  tail call void @kernel(ptr noundef nonnull @main.out, i32 noundef signext 256, ptr noundef nonnull @main.voices, i32 noundef signext 6, ptr noundef nonnull @main.wave) #3
  tail call void @kernel(ptr noundef nonnull @main.out, i32 noundef signext 32, ptr noundef nonnull @main.voices, i32 noundef signext 6, ptr noundef nonnull @main.wave) #3
  tail call void @kernel(ptr noundef nonnull @main.out, i32 noundef signext 200, ptr noundef nonnull @main.voices, i32 noundef signext 5, ptr noundef nonnull @main.wave) #3
  %15 = load i32, ptr @checksum, align 4, !tbaa !20
  br label %37

16:                                               ; preds = %2, %16
  %17 = phi i64 [ %33, %16 ], [ 0, %2 ]
  %18 = phi i32 [ %27, %16 ], [ %6, %2 ]
  %19 = mul i32 %18, 1664525
  %20 = add i32 %19, 1013904223
  %21 = lshr i32 %20, 8
  %22 = urem i32 %21, 9000
  %23 = add nuw nsw i32 %22, 1000
  %24 = getelementptr inbounds [6 x %struct.voice], ptr @main.voices, i64 0, i64 %17
  %25 = getelementptr inbounds i8, ptr %24, i64 4
  store i32 %23, ptr %25, align 4, !tbaa !14
  %26 = mul i32 %20, 1664525
  %27 = add i32 %26, 1013904223
  %28 = trunc i32 %27 to i16
  %29 = lshr i16 %28, 8
  %30 = getelementptr inbounds i8, ptr %24, i64 8
  store i16 %29, ptr %30, align 4, !tbaa !12
  %31 = xor i16 %29, 255
  %32 = getelementptr inbounds i8, ptr %24, i64 10
  store i16 %31, ptr %32, align 2, !tbaa !13
  %33 = add nuw nsw i64 %17, 1
  %34 = icmp eq i64 %33, 6
  br i1 %34, label %14, label %16, !llvm.loop !22

35:                                               ; preds = %37
  store i32 %46, ptr @checksum, align 4, !tbaa !20
  %36 = and i32 %46, 2147483647
  ret i32 %36

37:                                               ; preds = %14, %37
  %38 = phi i64 [ 0, %14 ], [ %47, %37 ]
  %39 = phi i32 [ %15, %14 ], [ %46, %37 ]
  %40 = getelementptr inbounds [512 x i16], ptr @main.out, i64 0, i64 %38
  %41 = load i16, ptr %40, align 2, !tbaa !18
  %42 = sext i16 %41 to i32
  %43 = mul i32 %39, 31
  %44 = add i32 %43, %42
  %45 = lshr i32 %39, 19
  %46 = add i32 %44, %45
  %47 = add nuw nsw i64 %38, 1
  %48 = icmp eq i64 %47, 512
  br i1 %48, label %35, label %37, !llvm.loop !23
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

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
!6 = !{!7, !8, i64 0}
!7 = !{!"voice", !8, i64 0, !8, i64 4, !11, i64 8, !11, i64 10}
!8 = !{!"int", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C/C++ TBAA"}
!11 = !{!"short", !9, i64 0}
!12 = !{!7, !11, i64 8}
!13 = !{!7, !11, i64 10}
!14 = !{!7, !8, i64 4}
!15 = distinct !{!15, !16, !17}
!16 = !{!"llvm.loop.mustprogress"}
!17 = !{!"llvm.loop.unroll.disable"}
!18 = !{!11, !11, i64 0}
!19 = distinct !{!19, !16, !17}
!20 = !{!8, !8, i64 0}
!21 = distinct !{!21, !16, !17}
!22 = distinct !{!22, !16, !17}
!23 = distinct !{!23, !16, !17}
