; ModuleID = 'dsp_sobel.c'
source_filename = "dsp_sobel.c"
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-unknown-elf"

@main.in = internal global [4000 x i8] zeroinitializer, align 1
@main.out = internal global [4000 x i8] zeroinitializer, align 1
@rnd.state = internal unnamed_addr global i32 20270102, align 4
@checksum = internal unnamed_addr global i32 0, align 4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local signext i32 @kernel(ptr noalias nocapture noundef writeonly %0, ptr nocapture noundef readonly %1, i32 noundef signext %2, i32 noundef signext %3, i32 noundef signext %4) local_unnamed_addr #0 {
  %6 = icmp sgt i32 %3, 2
  br i1 %6, label %7, label %18

7:                                                ; preds = %5
  %8 = sext i32 %2 to i64
  %9 = icmp sgt i32 %2, 2
  %10 = add i32 %2, -1
  %11 = add nsw i32 %3, -1
  %12 = zext nneg i32 %11 to i64
  %13 = zext nneg i32 %10 to i64
  br label %20

14:                                               ; preds = %34, %20
  %15 = phi i32 [ %22, %20 ], [ %77, %34 ]
  %16 = add nuw nsw i64 %21, 1
  %17 = icmp eq i64 %16, %12
  br i1 %17, label %18, label %20, !llvm.loop !6

18:                                               ; preds = %14, %5
  %19 = phi i32 [ 0, %5 ], [ %15, %14 ]
  ret i32 %19

20:                                               ; preds = %7, %14
  %21 = phi i64 [ 1, %7 ], [ %16, %14 ]
  %22 = phi i32 [ 0, %7 ], [ %15, %14 ]
  %23 = add nsw i64 %21, -1
  %24 = mul nsw i64 %23, %8
  %25 = getelementptr inbounds i8, ptr %1, i64 %24
  %26 = getelementptr inbounds i8, ptr %25, i64 %8
  %27 = getelementptr inbounds i8, ptr %26, i64 %8
  br i1 %9, label %28, label %14

28:                                               ; preds = %20
  %29 = mul nuw nsw i64 %21, %8
  %30 = load i8, ptr %25, align 1, !tbaa !9
  %31 = load i8, ptr %27, align 1, !tbaa !9
  %32 = getelementptr i8, ptr %26, i64 -1
  %33 = getelementptr i8, ptr %0, i64 %29
  br label %34

34:                                               ; preds = %28, %34
  %35 = phi i8 [ %31, %28 ], [ %61, %34 ]
  %36 = phi i8 [ %30, %28 ], [ %64, %34 ]
  %37 = phi i64 [ 1, %28 ], [ %82, %34 ]
  %38 = phi i64 [ 2, %28 ], [ %81, %34 ]
  %39 = phi i32 [ %22, %28 ], [ %77, %34 ]
  %40 = getelementptr inbounds i8, ptr %25, i64 %38
  %41 = load i8, ptr %40, align 1, !tbaa !9
  %42 = zext i8 %41 to i32
  %43 = zext i8 %36 to i32
  %44 = sub nsw i32 %42, %43
  %45 = getelementptr inbounds i8, ptr %26, i64 %38
  %46 = load i8, ptr %45, align 1, !tbaa !9
  %47 = zext i8 %46 to i32
  %48 = getelementptr i8, ptr %32, i64 %37
  %49 = load i8, ptr %48, align 1, !tbaa !9
  %50 = zext i8 %49 to i32
  %51 = sub nsw i32 %47, %50
  %52 = shl nsw i32 %51, 1
  %53 = getelementptr inbounds i8, ptr %27, i64 %38
  %54 = load i8, ptr %53, align 1, !tbaa !9
  %55 = zext i8 %54 to i32
  %56 = zext i8 %35 to i32
  %57 = add nsw i32 %44, %55
  %58 = add nsw i32 %57, %52
  %59 = sub nsw i32 %58, %56
  %60 = getelementptr inbounds i8, ptr %27, i64 %37
  %61 = load i8, ptr %60, align 1, !tbaa !9
  %62 = zext i8 %61 to i32
  %63 = getelementptr inbounds i8, ptr %25, i64 %37
  %64 = load i8, ptr %63, align 1, !tbaa !9
  %65 = zext i8 %64 to i32
  %66 = sub nsw i32 %62, %65
  %67 = shl nsw i32 %66, 1
  %68 = add nuw nsw i32 %43, %42
  %69 = sub nsw i32 %55, %68
  %70 = add nsw i32 %69, %56
  %71 = add nsw i32 %70, %67
  %72 = tail call i32 @llvm.abs.i32(i32 %59, i1 true)
  %73 = tail call i32 @llvm.abs.i32(i32 %71, i1 true)
  %74 = add nuw nsw i32 %73, %72
  %75 = icmp sgt i32 %74, %4
  %76 = zext i1 %75 to i32
  %77 = add nsw i32 %39, %76
  %78 = tail call i32 @llvm.umin.i32(i32 %74, i32 255)
  %79 = trunc nuw i32 %78 to i8
  %80 = getelementptr i8, ptr %33, i64 %37
  store i8 %79, ptr %80, align 1, !tbaa !9
  %81 = add nuw nsw i64 %38, 1
  %82 = add nuw nsw i64 %37, 1
  %83 = icmp eq i64 %82, %13
  br i1 %83, label %14, label %34, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext range(i32 0, -2147483648) i32 @main() local_unnamed_addr #1 {
  %1 = load i32, ptr @rnd.state, align 4, !tbaa !13
  br label %14

2:                                                ; preds = %14
  store i32 %21, ptr @rnd.state, align 4, !tbaa !13
  %3 = tail call signext i32 @kernel(ptr noundef nonnull @main.out, ptr noundef nonnull @main.in, i32 noundef signext 80, i32 noundef signext 50, i32 noundef signext 120) #3
  %4 = load i32, ptr @checksum, align 4, !tbaa !13
  %5 = mul i32 %4, 31
  %6 = add i32 %5, %3
  %7 = lshr i32 %4, 19
  %8 = add i32 %6, %7
  %9 = tail call signext i32 @kernel(ptr noundef nonnull @main.out, ptr noundef nonnull @main.in, i32 noundef signext 14, i32 noundef signext 90, i32 noundef signext 90) #3
  %10 = mul i32 %8, 31
  %11 = add i32 %10, %9
  %12 = lshr i32 %8, 19
  %13 = add i32 %11, %12
  br label %31

14:                                               ; preds = %0, %14
  %15 = phi i64 [ 0, %0 ], [ %27, %14 ]
  %16 = phi i32 [ %1, %0 ], [ %21, %14 ]
  %17 = trunc i64 %15 to i16
  %18 = urem i16 %17, 80
  %19 = zext nneg i16 %18 to i32
  %20 = mul i32 %16, 1664525
  %21 = add i32 %20, 1013904223
  %22 = lshr i32 %21, 8
  %23 = urem i32 %22, 60
  %24 = add nuw nsw i32 %23, %19
  %25 = trunc nuw i32 %24 to i8
  %26 = getelementptr inbounds [4000 x i8], ptr @main.in, i64 0, i64 %15
  store i8 %25, ptr %26, align 1, !tbaa !9
  %27 = add nuw nsw i64 %15, 1
  %28 = icmp eq i64 %27, 4000
  br i1 %28, label %2, label %14, !llvm.loop !15

29:                                               ; preds = %31
  store i32 %40, ptr @checksum, align 4, !tbaa !13
  %30 = and i32 %40, 2147483647
  ret i32 %30

31:                                               ; preds = %2, %31
  %32 = phi i64 [ 0, %2 ], [ %41, %31 ]
  %33 = phi i32 [ %13, %2 ], [ %40, %31 ]
  %34 = getelementptr inbounds [4000 x i8], ptr @main.out, i64 0, i64 %32
  %35 = load i8, ptr %34, align 1, !tbaa !9
  %36 = zext i8 %35 to i32
  %37 = mul i32 %33, 31
  %38 = add i32 %37, %36
  %39 = lshr i32 %33, 19
  %40 = add i32 %38, %39
  %41 = add nuw nsw i64 %32, 1
  %42 = icmp eq i64 %41, 4000
  br i1 %42, label %29, label %31, !llvm.loop !16
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #2

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic-rv64" "target-features"="+64bit,+a,+c,+d,+f,+m,+relax,+zicsr,+zifencei,+zmmul,-b,-e,-experimental-smmpm,-experimental-smnpm,-experimental-ssnpm,-experimental-sspm,-experimental-ssqosid,-experimental-supm,-experimental-zacas,-experimental-zalasr,-experimental-zicfilp,-experimental-zicfiss,-h,-shcounterenw,-shgatpa,-shtvala,-shvsatpa,-shvstvala,-shvstvecd,-smaia,-smcdeleg,-smcsrind,-smepmp,-smstateen,-ssaia,-ssccfg,-ssccptr,-sscofpmf,-sscounterenw,-sscsrind,-ssstateen,-ssstrict,-sstc,-sstvala,-sstvecd,-ssu64xl,-svade,-svadu,-svbare,-svinval,-svnapot,-svpbmt,-v,-xcvalu,-xcvbi,-xcvbitmanip,-xcvelw,-xcvmac,-xcvmem,-xcvsimd,-xsfcease,-xsfvcp,-xsfvfnrclipxfqf,-xsfvfwmaccqqq,-xsfvqmaccdod,-xsfvqmaccqoq,-xsifivecdiscarddlone,-xsifivecflushdlone,-xtheadba,-xtheadbb,-xtheadbs,-xtheadcmo,-xtheadcondmov,-xtheadfmemidx,-xtheadmac,-xtheadmemidx,-xtheadmempair,-xtheadsync,-xtheadvdot,-xventanacondops,-xwchc,-za128rs,-za64rs,-zaamo,-zabha,-zalrsc,-zama16b,-zawrs,-zba,-zbb,-zbc,-zbkb,-zbkc,-zbkx,-zbs,-zca,-zcb,-zcd,-zce,-zcf,-zcmop,-zcmp,-zcmt,-zdinx,-zfa,-zfbfmin,-zfh,-zfhmin,-zfinx,-zhinx,-zhinxmin,-zic64b,-zicbom,-zicbop,-zicboz,-ziccamoa,-ziccif,-zicclsm,-ziccrse,-zicntr,-zicond,-zihintntl,-zihintpause,-zihpm,-zimop,-zk,-zkn,-zknd,-zkne,-zknh,-zkr,-zks,-zksed,-zksh,-zkt,-ztso,-zvbb,-zvbc,-zve32f,-zve32x,-zve64d,-zve64f,-zve64x,-zvfbfmin,-zvfbfwma,-zvfh,-zvfhmin,-zvkb,-zvkg,-zvkn,-zvknc,-zvkned,-zvkng,-zvknha,-zvknhb,-zvks,-zvksc,-zvksed,-zvksg,-zvksh,-zvkt,-zvl1024b,-zvl128b,-zvl16384b,-zvl2048b,-zvl256b,-zvl32768b,-zvl32b,-zvl4096b,-zvl512b,-zvl64b,-zvl65536b,-zvl8192b" }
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
!6 = distinct !{!6, !7, !8}
!7 = !{!"llvm.loop.mustprogress"}
!8 = !{!"llvm.loop.unroll.disable"}
!9 = !{!10, !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !{!12, !7, !8}
!13 = !{!14, !14, i64 0}
!14 = !{!"int", !10, i64 0}
!15 = distinct !{!15, !7, !8}
!16 = distinct !{!16, !7, !8}
