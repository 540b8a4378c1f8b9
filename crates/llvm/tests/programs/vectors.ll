; run: dot(2) == 40
; run: reversed(1) == 281474976710656
; run: mask(3) == 3
; run: variable_lane(2) == 99
; run: variable_lane(1) == 30
; run: packed_bits(5) == 5

define i64 @dot(i64 %a) {
  %one = insertelement <4 x i64> poison, i64 %a, i32 0
  %all = shufflevector <4 x i64> %one, <4 x i64> poison, <4 x i32> zeroinitializer
  %products = mul <4 x i64> %all, <i64 1, i64 2, i64 3, i64 4>
  %doubled = shl <4 x i64> %products, splat (i64 1)
  %sum = call i64 @llvm.vector.reduce.add.v4i64(<4 x i64> %doubled)
  ret i64 %sum
}

define i64 @reversed(i64 %a) {
  %lanes = bitcast i64 %a to <4 x i16>
  %turned = shufflevector <4 x i16> %lanes, <4 x i16> undef, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %x = bitcast <4 x i16> %turned to i64
  ret i64 %x
}

define i64 @mask(i64 %a) {
  %one = insertelement <4 x i64> <i64 0, i64 1, i64 5, i64 9>, i64 %a, i32 0
  %clamped = call <4 x i64> @llvm.umin.v4i64(<4 x i64> %one, <4 x i64> splat (i64 4))
  %small = icmp ult <4 x i64> %clamped, splat (i64 4)
  %bits = bitcast <4 x i1> %small to i4
  %x = zext i4 %bits to i64
  ret i64 %x
}

define i64 @variable_lane(i64 %index) {
  %changed = insertelement <3 x i64> <i64 10, i64 20, i64 30>, i64 99, i64 %index
  %x = extractelement <3 x i64> %changed, i64 2
  ret i64 %x
}

define i64 @packed_bits(i64 %a) {
  %memory = alloca i64
  store i64 %a, ptr %memory
  %bits = load <16 x i1>, ptr %memory
  %weights = select <16 x i1> %bits, <16 x i8> <i8 1, i8 2, i8 4, i8 8, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0>, <16 x i8> zeroinitializer
  %sum = call i8 @llvm.vector.reduce.or.v16i8(<16 x i8> %weights)
  %x = zext i8 %sum to i64
  ret i64 %x
}
